#include "ui/charts/chart_legend.h"

#include "ui/charts/markers.h"
#include "ui/common/theme.h"

#include <QMouseEvent>
#include <QPainter>

namespace twinbench {
namespace {

constexpr int legendSwatch = 28;
constexpr int legendMargin = 10;

} // namespace

ChartLegend::ChartLegend(QWidget* parent) : QWidget(parent)
{
    QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
    setFont(scaledFont(font(), 0.9));
    setMouseTracking(true);
    setFocusPolicy(Qt::TabFocus);
    setAccessibleName("Legend");
    setToolTip("Click to hide or show. Alt-click to show one alone.");
}

void ChartLegend::setSpec(const ChartSpec& spec)
{
    std::vector<ChartSeries> entries;
    QSet<QString> names;
    for (const ChartSeries& series : spec.series) {
        if (!series.name.isEmpty() && !names.contains(series.name))
            entries.push_back({series.name, series.kind, series.colour, series.dash});
        names << series.name;
    }
    if (entries == m_entries)
        return;
    m_entries = std::move(entries);
    m_nameWidths.clear();
    for (const ChartSeries& entry : m_entries)
        m_nameWidths << fontMetrics().horizontalAdvance(entry.name);
    m_pointed = -1;
    if (!names.contains(m_hidden))
        emit hiddenChanged(m_hidden.intersect(names));
    updateGeometry();
    update();
}

int ChartLegend::heightForWidth(int width) const
{
    return m_entries.empty() ? 0 : places(width).last().bottom() + 4;
}

QList<QRect> ChartLegend::places(int width) const
{
    const int line = lineHeight();
    QList<QRect> places;
    QPoint next(legendMargin, 2);
    for (const int words : m_nameWidths) {
        const int wanted = std::min(legendSwatch + words + 4, width - 2 * legendMargin);
        if (next.x() > legendMargin && next.x() + wanted > width - legendMargin)
            next = {legendMargin, next.y() + line};
        places << QRect(next, QSize(wanted, line));
        next.rx() += wanted + 10;
    }
    return places;
}

int ChartLegend::entryAt(QPoint position) const
{
    const QList<QRect> all = places(width());
    const auto found = std::find_if(all.begin(), all.end(), [&](const QRect& one) { return one.contains(position); });
    return found == all.end() ? -1 : static_cast<int>(found - all.begin());
}

void ChartLegend::paintEvent(QPaintEvent* event)
{
    const Theme theme(palette());
    QPainter painter(this);
    painter.fillRect(rect(), theme.background);
    painter.setRenderHint(QPainter::Antialiasing);
    const QList<QRect> all = places(width());
    for (int index = 0; index < all.size(); ++index) {
        if (!event->rect().intersects(all[index]))
            continue;
        const ChartSeries& entry = m_entries[index];
        const bool hidden = m_hidden.contains(entry.name);
        if (index == m_pointed)
            painter.fillRect(all[index], theme.hairline);
        paintSwatch(painter, entry, QPointF(all[index].left() + 13, all[index].center().y() + 1),
                    blend(theme.series(entry.colour), theme.background, hidden ? 0.75 : 0));
        QFont struck = font();
        struck.setStrikeOut(hidden);
        painter.setFont(struck);
        painter.setPen(hidden ? theme.mutedText : theme.text);
        const QRect words = all[index].adjusted(legendSwatch, 0, 0, 0);
        painter.drawText(words, Qt::AlignVCenter | Qt::TextSingleLine,
                         fontMetrics().elidedText(entry.name, Qt::ElideMiddle, words.width()));
    }
}

void ChartLegend::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton)
        toggle(entryAt(event->pos()), event->modifiers() & Qt::AltModifier);
}

void ChartLegend::mouseMoveEvent(QMouseEvent* event)
{
    point(entryAt(event->pos()));
}

void ChartLegend::leaveEvent(QEvent*)
{
    point(-1);
}

void ChartLegend::keyPressEvent(QKeyEvent* event)
{
    const int last = static_cast<int>(m_entries.size()) - 1;
    if (event->key() == Qt::Key_Right)
        point(std::min(m_pointed + 1, last));
    else if (event->key() == Qt::Key_Left)
        point(std::max(m_pointed - 1, -1));
    else if (event->key() == Qt::Key_Space)
        toggle(m_pointed, event->modifiers() & Qt::AltModifier);
    else
        QWidget::keyPressEvent(event);
}

void ChartLegend::point(int entry)
{
    if (std::exchange(m_pointed, entry) == entry)
        return;
    emit pointedAt(entry < 0 ? QString() : m_entries[entry].name);
    update();
}

void ChartLegend::toggle(int entry, bool alone)
{
    if (entry < 0)
        return;
    const QString name = m_entries[entry].name;
    if (alone) {
        QSet<QString> others;
        for (const ChartSeries& other : m_entries)
            others << other.name;
        others.remove(name);
        m_hidden = m_hidden == others ? QSet<QString>() : others;
    } else if (!m_hidden.remove(name)) {
        m_hidden << name;
    }
    emit hiddenChanged(m_hidden);
    update();
}

} // namespace twinbench
