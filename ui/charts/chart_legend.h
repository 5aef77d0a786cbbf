#pragma once

#include "models/display/chart_spec.h"

#include <QSet>
#include <QWidget>

namespace twinbench {

/// The names of a chart's series, wrapped into lines. A click hides or shows one; hovering highlights it.
class ChartLegend : public QWidget {
    Q_OBJECT

public:
    explicit ChartLegend(QWidget* parent = nullptr);

    void setSpec(const ChartSpec& spec);
    bool isEmpty() const { return m_entries.empty(); }

    int heightForWidth(int width) const override;
    QSize sizeHint() const override { return {200, heightForWidth(width())}; }
    QSize minimumSizeHint() const override { return {60, 0}; }

signals:
    void hiddenChanged(const QSet<QString>& names);
    /// Empty when the pointer leaves.
    void pointedAt(const QString& name);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int lineHeight() const { return fontMetrics().height() + 4; }
    QList<QRect> places(int width) const;
    int entryAt(QPoint position) const;
    void point(int entry);
    void toggle(int entry, bool alone);

    /// The first series of each name, without its points.
    std::vector<ChartSeries> m_entries;
    QList<int> m_nameWidths;
    QSet<QString> m_hidden;
    int m_pointed = -1;
};

} // namespace twinbench
