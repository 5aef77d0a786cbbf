#pragma once

#include <QTabBar>

namespace twinbench {

/// A row of segments of which one is chosen. It is a tab bar to the keyboard and to screen readers.
class Segments : public QTabBar {
    Q_OBJECT

public:
    explicit Segments(const QString& accessibleName, const QStringList& titles = {});

    /// In place of `setTabVisible`, after which Qt keeps the old width.
    void setOffered(int index, bool offered);

    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    QSize tabSizeHint(int index) const override;
    void paintEvent(QPaintEvent* event) override;
    /// Ignores the wheel, so that scrolling the page does not change the choice.
    void wheelEvent(QWheelEvent* event) override;
};

} // namespace twinbench
