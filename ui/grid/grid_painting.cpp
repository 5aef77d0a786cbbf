#include "ui/grid/grid_painting.h"

#include "models/views/quant_order.h"
#include "ui/charts/markers.h"
#include "ui/common/glyphs.h"

#include <QMouseEvent>
#include <QPainter>

namespace twinbench {
namespace {

constexpr int boxSide = 14;
constexpr int gridMargin = 16;
constexpr int foldWidth = 16;
constexpr int quantDotWidth = 18;
constexpr double detailScale = 0.84;

/// The room before a model's name, for the row's check box and the triangle.
int nameLead(const GridModel& model)
{
    return gridMargin + (model.hasBoxes() ? boxSide + 6 : 0) + (model.hasFolds() ? foldWidth : 0);
}

int labelLead(const GridModel& model, int column)
{
    return column == GridModel::ModelColumn   ? nameLead(model)
           : column == GridModel::QuantColumn ? 8 + quantDotWidth
                                              : 8;
}

QRect squareAt(int left, const QRect& place, int side = boxSide)
{
    return {left, place.top() + (place.height() - side) / 2, side, side};
}

/// Native styles have no quiet variant, which the box of a whole row or column needs, and that of a locked cell.
void paintBox(QPainter& painter, const QRect& box, Qt::CheckState state, const Theme& theme, bool strong)
{
    const bool filled = state != Qt::Unchecked;
    const QColor ink = strong ? theme.background : theme.accent;
    painter.setPen(filled ? theme.accent : blend(theme.background, theme.text, 0.35));
    painter.setBrush(filled && strong ? theme.accent : theme.background);
    painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 3.5, 3.5);
    if (state == Qt::Checked)
        paintGlyph(painter, Glyph::Proven, box.adjusted(1, 1, -1, -1), ink);
    else if (filled)
        painter.fillRect(QRect(box.left() + 3, box.center().y(), boxSide - 6, 2), ink);
}

std::optional<Glyph> glyphOf(const GridCell& cell)
{
    constexpr std::array<std::optional<Glyph>, 3> marks{std::nullopt, Glyph::Unproven, Glyph::Flagged};
    return cell.kind == GridCell::Kind::Failed ? Glyph::Failed : marks[static_cast<size_t>(cell.mark)];
}

QColor fillOf(const GridCell& cell, const Theme& theme)
{
    if (cell.heat)
        return heatColour(theme, *cell.heat);
    if (cell.kind == GridCell::Kind::Failed || cell.kind == GridCell::Kind::Blocked)
        return blend(theme.background, cell.kind == GridCell::Kind::Failed ? theme.bad : theme.warning, 0.13);
    return blend(theme.background, theme.text, 0.04);
}

void paintActivity(QPainter& painter, const GridCell& cell, const QRectF& tile, const Theme& theme)
{
    const QRectF track(tile.left() + 5, tile.bottom() - 4.5, tile.width() - 10, 2.5);
    painter.fillRect(track, blend(theme.background, theme.accent, cell.prefillShare ? 0.3 : 1));
    painter.fillRect(QRectF(track.topLeft(), QSizeF(track.width() * cell.prefillShare.value_or(0), 2.5)), theme.accent);
}

void paintFoldTriangle(QPainter& painter, const QRect& place, bool isFolded, const Theme& theme)
{
    const QPolygonF shape =
        isFolded ? QPolygonF({{-2, -4}, {3.5, 0}, {-2, 4}}) : QPolygonF({{-4, -2}, {4, -2}, {0, 3.5}});
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme.mutedText);
    painter.drawPolygon(shape.translated(QRectF(place).center() - QPointF(2, 0)));
}

} // namespace

QRect boxRect(const GridModel& model, const QModelIndex& index, const QRect& place)
{
    const GridCell* cell = model.cellAt(index);
    if (!cell) {
        const bool has = index.column() == GridModel::ModelColumn && model.isEditable() && model.ticksOf({index});
        return has ? squareAt(place.left() + gridMargin, place) : QRect();
    }
    if (!cell->hasBox() || cell->running)
        return {};
    return squareAt(place.left() + 9, place);
}

QRect foldRect(const GridModel& model, const QModelIndex& index, const QRect& place)
{
    if (index.column() != GridModel::ModelColumn || !model.lineAt(index.row()).canFold)
        return {};
    return {place.left() + nameLead(model) - foldWidth, place.top(), foldWidth, place.height()};
}

void GridDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const GridCell* cell = m_model.cellAt(index);
    const Theme theme(option.palette);
    const bool selected = option.state & QStyle::State_Selected;
    // Covers the style's own highlight of a selection, which would distort the colours of the heat map.
    painter->fillRect(option.rect, theme.background);
    if (index.row() > 0 && m_model.lineAt(index.row()).linesOfModel > 0 && m_model.hasFolds())
        painter->fillRect(QRect(option.rect.topLeft(), QSize(option.rect.width(), 1)), theme.hairline);
    painter->setRenderHint(QPainter::Antialiasing);
    const QRectF tile = QRectF(option.rect).adjusted(2, 2.5, -2, -1.5);
    if (cell) {
        painter->setPen(selected ? QPen(theme.accent, 1.4) : Qt::NoPen);
        painter->setBrush(fillOf(*cell, theme));
        painter->drawRoundedRect(tile, 4, 4);
        if (cell->running)
            paintActivity(*painter, *cell, tile, theme);
        const QRect box = boxRect(m_model, index, option.rect);
        if (!box.isNull())
            paintBox(*painter, box, cell->ticked ? Qt::Checked : Qt::Unchecked, theme, m_model.isEditable());
        paintFigure(*painter, option, *cell, !box.isNull());
    } else {
        paintLabel(*painter, option, index);
    }
    if (option.state & QStyle::State_HasFocus) {
        painter->setPen(QPen(theme.accent, 2.2));
        painter->setBrush(Qt::NoBrush);
        painter->drawRoundedRect(tile, 4, 4);
    }
}

void GridDelegate::paintFigure(QPainter& painter, const QStyleOptionViewItem& option, const GridCell& cell,
                               bool hasBox) const
{
    const Theme theme(option.palette);
    QRect line = option.rect;
    if (!cell.detail.isEmpty()) {
        line.setHeight(option.fontMetrics.height() + 8);
        painter.setFont(scaledFont(option.font, detailScale));
        painter.setPen(theme.text);
        painter.drawText(option.rect.adjusted(7, 0, -10, -4), Qt::AlignBottom | Qt::AlignRight, cell.detail);
    }
    const auto glyph = glyphOf(cell);
    const bool showsPlus = cell.awaitsMore && m_model.isEditable();
    if (glyph)
        paintGlyph(painter, *glyph, squareAt(line.left() + 7, line, 12), glyphColour(*glyph, theme));
    if (showsPlus)
        paintGlyph(painter, Glyph::Plus, squareAt(line.left() + (glyph ? 21 : 7), line, 11), theme.accent);

    const bool measured = cell.kind == GridCell::Kind::Measured;
    QString words = cell.text;
    if (cell.running && !measured)
        words = cell.prefillShare ? QString::number(qRound(*cell.prefillShare * 100)) + '%' : "running";
    const QRect room = line.adjusted(hasBox ? 26 : glyph ? 21 : 7, 0, -10, 0);
    painter.setFont(measured ? option.font : scaledFont(option.font, 0.9));
    painter.setPen(measured ? theme.text : theme.mutedText);
    painter.drawText(room, Qt::AlignVCenter | Qt::AlignRight,
                     painter.fontMetrics().elidedText(words, Qt::ElideRight, room.width()));
}

void GridDelegate::paintLabel(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const Theme theme(option.palette);
    const GridLine& line = m_model.lineAt(index.row());
    const int column = index.column();
    if (option.state & QStyle::State_Selected)
        painter.fillRect(option.rect.adjusted(0, 1, 0, 0), blend(theme.background, theme.accent, 0.14));
    if (const QRect box = boxRect(m_model, index, option.rect); !box.isNull())
        paintBox(painter, box, *m_model.ticksOf({index}), theme, false);
    if (const QRect fold = foldRect(m_model, index, option.rect); !fold.isNull())
        paintFoldTriangle(painter, fold, line.isFolded(), theme);
    if (const auto step = column == GridModel::QuantColumn && !line.isFolded() ? quantStep(line.quant) : std::nullopt) {
        const QPointF centre(option.rect.left() + 14, QRectF(option.rect).center().y());
        painter.fillPath(markerPath(chartColour::shade(*step), 8).translated(centre),
                         theme.series(chartColour::shade(*step)));
    }
    // A model is named on its first line, and again on the top line in view once that one has scrolled away.
    const bool isName = column == GridModel::ModelColumn;
    const bool repeats = isName && line.linesOfModel == 0;
    if (repeats && option.rect.top() > 0)
        return;
    const QRect room = option.rect.adjusted(labelLead(m_model, column), 0, -4, 0);
    painter.setFont(isName && !repeats ? scaledFont(option.font, 1, QFont::DemiBold) : option.font);
    painter.setPen(repeats || (!isName && line.isFolded()) ? theme.mutedText : theme.text);
    painter.drawText(room, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(index.data().toString(), Qt::ElideMiddle, room.width()));
}

QSize GridDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const QString words = index.data().toString();
    if (const GridCell* cell = m_model.cellAt(index)) {
        const int detail = cell->detail.isEmpty()
                               ? 0
                               : QFontMetrics(scaledFont(option.font, detailScale)).horizontalAdvance(cell->detail);
        return {std::max(option.fontMetrics.horizontalAdvance(words) + 38, detail + 20), 0};
    }
    const QFontMetrics metrics(
        scaledFont(option.font, 1, index.column() == GridModel::ModelColumn ? QFont::DemiBold : QFont::Normal));
    return {metrics.horizontalAdvance(words) + labelLead(m_model, index.column()) + 12, 0};
}

GridHeader::GridHeader(GridModel& model) : QHeaderView(Qt::Horizontal), m_model(model)
{
    setSectionsClickable(true);
    setSectionResizeMode(Fixed);
    setAccessibleName("Tiers");
    setFont(scaledFont(font(), 0.92, QFont::DemiBold));
}

QSize GridHeader::sizeHint() const
{
    return {0, fontMetrics().height() * (m_model.hasStreamColumns() ? 2 : 1) + 10};
}

QRect GridHeader::boxRect(int column) const
{
    if (column < GridModel::FirstTierColumn || !m_model.isEditable() || !m_model.ticksOf(m_model.columnCells(column)))
        return {};
    const QRect firstLine(0, 0, 0, fontMetrics().height() + 10);
    return squareAt(sectionViewportPosition(column) + 9, firstLine);
}

void GridHeader::paintSection(QPainter* painter, const QRect& place, int column) const
{
    const Theme theme(palette());
    const QRect box = boxRect(column);
    painter->setRenderHint(QPainter::Antialiasing);
    painter->fillRect(place, theme.background);
    if (!box.isNull())
        paintBox(*painter, box, *m_model.ticksOf(m_model.columnCells(column)), theme, false);
    painter->setPen(theme.mutedText);
    painter->setFont(font());
    QString words = m_model.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
    // A heading stands over its figures, or beside its box.
    const bool isLabel = column < GridModel::FirstTierColumn;
    const bool isLeft = isLabel || !box.isNull();
    painter->drawText(place.adjusted(isLabel  ? labelLead(m_model, column)
                                     : isLeft ? 15 + boxSide
                                              : 0,
                                     0, isLeft ? 0 : -10, -5),
                      Qt::AlignBottom | (isLeft ? Qt::AlignLeft : Qt::AlignRight), words.replace(", ", "\n"));
}

void GridHeader::paintEvent(QPaintEvent* event)
{
    QHeaderView::paintEvent(event);
    QPainter(viewport()).fillRect(rect().adjusted(length() - offset(), 0, 0, 0), Theme(palette()).background);
}

void GridHeader::mousePressEvent(QMouseEvent* event)
{
    const int column = logicalIndexAt(event->pos());
    if (event->button() == Qt::LeftButton && boxRect(column).adjusted(-4, -4, 4, 4).contains(event->pos()))
        m_model.toggle(m_model.columnCells(column));
    else
        QHeaderView::mousePressEvent(event);
}

} // namespace twinbench
