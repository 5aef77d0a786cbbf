#include "ui/charts/bar_chart.h"

#include "ui/charts/bar_drawing.h"
#include "ui/common/export_event.h"
#include "ui/common/theme.h"

#include <QAction>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace twinbench {
namespace {

constexpr int barPadding = 12;

} // namespace

BarChart::BarChart(QWidget* parent) : QWidget(parent)
{
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("Copy Chart", this, [this] { requestChartCopy(this, m_spec); });
    addAction("Export…", this, [this] { requestExport(this, m_spec); });
    rebuild();
}

BarChart::~BarChart() = default;

void BarChart::setSpec(BarSpec spec)
{
    if (spec == m_spec)
        return;
    m_spec = std::move(spec);
    QStringList spoken;
    for (const Bar& bar : m_spec.bars)
        spoken << bar.label + ": " + bar.note;
    setAccessibleName(m_spec.title);
    setAccessibleDescription(spoken.join("; "));
    rebuild();
}

QRectF BarChart::barRect(int index) const
{
    return m_drawing ? m_drawing->barRect(index) : QRectF();
}

QSize BarChart::sizeHint() const
{
    const int height = m_drawing ? m_drawing->preferredSize().height() : 4 * fontMetrics().height();
    return {480, height + drawingMargins().top() + drawingMargins().bottom()};
}

bool BarChart::event(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) {
        rebuild();
    } else if (event->type() == QEvent::Resize && m_drawing) {
        m_drawing->setGeometry(rect() - drawingMargins());
    } else if (event->type() == QEvent::MouseButtonPress) {
        if (const int index = barAt(static_cast<QMouseEvent*>(event)->position()); index >= 0)
            emit barClicked(index);
    } else if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const int index = barAt(help->pos());
        const Bar bar = index < 0 ? Bar() : m_spec.bars[index];
        QToolTip::showText(help->globalPos(),
                           plainTip(bar.tip.isEmpty() ? (bar.label + '\n' + bar.note).trimmed() : bar.tip), this);
        return true;
    }
    return QWidget::event(event);
}

void BarChart::paintEvent(QPaintEvent*)
{
    const Theme theme(palette());
    const QRect inner = rect().adjusted(barPadding, 0, -barPadding, 0);
    QPainter painter(this);
    painter.fillRect(rect(), theme.background);
    painter.setPen(theme.text);
    painter.setFont(scaledFont(font(), 0.95, QFont::DemiBold));
    painter.drawText(inner.adjusted(0, 8, 0, 0), Qt::AlignLeft | Qt::AlignTop,
                     painter.fontMetrics().elidedText(m_spec.title.simplified(), Qt::ElideMiddle, inner.width()));
    if (m_drawing)
        return m_drawing->paint(painter);
    painter.setFont(font());
    painter.setPen(theme.mutedText);
    painter.drawText(inner, Qt::AlignCenter | Qt::TextWordWrap, m_spec.emptyHint);
}

void BarChart::rebuild()
{
    m_drawing.reset();
    if (!m_spec.bars.empty()) {
        m_drawing = std::make_unique<BarDrawing>(m_spec, Theme(palette()), font());
        m_drawing->setGeometry(rect() - drawingMargins());
    }
    for (QAction* action : actions())
        action->setEnabled(m_drawing != nullptr);
    updateGeometry();
    update();
}

QMargins BarChart::drawingMargins() const
{
    const int line = fontMetrics().height();
    return {barPadding, m_spec.title.isEmpty() ? line / 2 : 2 * line, barPadding, 4};
}

int BarChart::barAt(QPointF position) const
{
    return m_drawing ? m_drawing->barAt(position.y()) : -1;
}

} // namespace twinbench
