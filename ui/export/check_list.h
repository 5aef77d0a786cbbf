#pragma once

#include <QListWidget>

namespace twinbench {

/// Names to tick. Alt-clicking one ticks it alone.
class CheckList : public QListWidget {
    Q_OBJECT

public:
    CheckList();

    /// All are ticked at first. If the number of names is unchanged, as after anonymizing, the ticks are kept.
    void setNames(const QStringList& names, bool editable = false);
    QList<int> ticked() const;
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {120, 44}; }
};

} // namespace twinbench
