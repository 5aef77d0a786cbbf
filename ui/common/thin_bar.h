#pragma once

#include <QProgressBar>

namespace twinbench {

/// A progress bar without text, a few pixels high. It paints itself, since a native bar has a height of its own.
class ThinBar : public QProgressBar {
public:
    /// Without a width it takes the room that there is.
    explicit ThinBar(int width = 0);

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace twinbench
