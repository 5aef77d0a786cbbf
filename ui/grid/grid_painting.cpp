#include "ui/grid/grid_painting.h"

#include "ui/charts/markers.h"
#include "ui/common/glyphs.h"

#include <QMouseEvent>
#include <QPainter>

namespace twinbench {
namespace {

constexpr int boxSide = 14;
constexpr int gridMargin = 16;
constexpr int rowLead = gridMargin + boxSide + 26;

QRect squareAt(int left, const QRect& place, int side = boxSide)
{
    return {left, place.top() + (place.height() - side) / 2, side, side};
}

/// Paints a check box. Native styles have no muted variant, which the box of a whole row and that of a locked cell
/// need.
void paintBox(QPainter& painter, const QRect& box, Qt::CheckState state, const Theme& theme, bool strong)
{
    const bool filled = state != Qt::Unchecked;
    const QColor fill = !filled ? theme.background : strong ? theme.accent : blend(theme.background, theme.text, 0.16);
    const QColor ink = strong ? theme.background : theme.mutedText;
    painter.setPen(filled ? fill : blend(theme.background, theme.text, 0.35));
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 3.5, 3.5);
    if (state == Qt::Checked)
        paintGlyph(painter, Glyph::Proven, box.adjusted(1, 1, -1, -1), ink);
    else if (filled)
        painter.fillRect(QRect(box.left() + 3, box.center().y(), boxSide - 6, 2), ink);
}

std::optional<Glyph> glyphOf(const GridCell& cell)
{
    constexpr std::array<std::optional<Glyph>, 4> marks{std::nullopt, Glyph::Proven, Glyph::Unproven, Glyph::Flagged};
    return cell.kind == GridCell::Kind::Failed ? Glyph::Failed : marks[static_cast<size_t>(cell.mark)];
}

QColor fillOf(const GridCell& cell, const Theme& theme)
{
    if (cell.heat)
        return blend(theme.background, theme.accent, 0.07 + 0.33 * *cell.heat);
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

class MarkKey : public QWidget {
public:
    MarkKey()
    {
        setFont(scaledFont(font(), 0.92));
        setAccessibleName("Marks");
        setToolTip("Proven: the server showed the state of its cache.\nUnproven: nothing shows it.\n"
                   "Flagged: the cell has a finding. Select it to read why.");
        setFixedSize(fontMetrics().horizontalAdvance(m_names.join("")) + 3 * 28, fontMetrics().height());
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        const Theme theme(palette());
        QPainter painter(this);
        painter.setPen(theme.mutedText);
        int left = 0;
        for (const Glyph glyph : {Glyph::Proven, Glyph::Unproven, Glyph::Flagged}) {
            const QString name = m_names[static_cast<int>(glyph)];
            paintGlyph(painter, glyph, squareAt(left + 12, rect(), 12), glyphColour(glyph, theme));
            painter.drawText(rect().adjusted(left + 27, 0, 0, 0), Qt::AlignVCenter, name);
            left += 28 + fontMetrics().horizontalAdvance(name);
        }
    }

private:
    QStringList m_names{"proven", "unproven", "flagged"};
};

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
    // The check boxes of a column line up. They are centred, unless one of them has text beside it.
    const QModelIndexList column = model.columnCells(index.column());
    const bool centred = std::none_of(column.begin(), column.end(), [&](const QModelIndex& other) {
        return model.cellAt(other)->hasBox() && !model.cellAt(other)->text.isEmpty();
    });
    return squareAt(centred ? place.center().x() - boxSide / 2 + 1 : place.left() + 9, place);
}

void GridDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const GridCell* cell = m_model.cellAt(index);
    const Theme theme(option.palette);
    // Covers the style's own highlight of a selection, which would distort the colours of the heat map.
    painter->fillRect(option.rect, theme.background);
    painter->setRenderHint(QPainter::Antialiasing);
    if (!cell)
        return paintLabel(*painter, option, index);
    const bool selected = option.state & QStyle::State_Selected;
    const QRectF tile = QRectF(option.rect).adjusted(2, 2, -2, -2);
    painter->setPen(selected ? QPen(theme.accent, option.state & QStyle::State_HasFocus ? 2 : 1.4) : Qt::NoPen);
    painter->setBrush(fillOf(*cell, theme));
    painter->drawRoundedRect(tile, 5, 5);
    if (cell->running)
        paintActivity(*painter, *cell, tile, theme);
    const QRect box = boxRect(m_model, index, option.rect);
    if (!box.isNull())
        paintBox(*painter, box, cell->ticked ? Qt::Checked : Qt::Unchecked, theme, m_model.isEditable());
    const auto glyph = glyphOf(*cell);
    if (glyph)
        paintGlyph(*painter, *glyph, squareAt(option.rect.right() - 20, option.rect, 12), glyphColour(*glyph, theme));
    if (cell->awaitsMore && m_model.isEditable())
        paintGlyph(*painter, Glyph::Plus, squareAt(option.rect.left() + 7, option.rect, 11), theme.accent);
    else if (cell->alsoUnproven)
        paintGlyph(*painter, Glyph::Unproven, squareAt(option.rect.left() + 6, option.rect, 12), theme.mutedText);

    const bool measured = cell->kind == GridCell::Kind::Measured;
    QString words = cell->text;
    if (cell->running && !measured)
        words = cell->prefillShare ? QString::number(qRound(*cell->prefillShare * 100)) + '%' : "running";
    const QRect room = option.rect.adjusted(box.isNull() ? 7 : 26, 0, glyph ? -26 : -8, 0);
    painter->setFont(measured ? option.font : scaledFont(option.font, 0.9));
    painter->setPen(measured ? theme.text : theme.mutedText);
    painter->drawText(room, Qt::AlignVCenter | (glyph ? Qt::AlignRight : Qt::AlignHCenter),
                      painter->fontMetrics().elidedText(words, Qt::ElideRight, room.width()));
}

void GridDelegate::paintLabel(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const Theme theme(option.palette);
    const bool first = index.column() == GridModel::ModelColumn;
    if (option.state & QStyle::State_Selected) {
        painter.fillRect(option.rect.adjusted(0, 2, 0, -2),
                         blend(theme.background, theme.accent, option.state & QStyle::State_HasFocus ? 0.22 : 0.13));
    }
    if (const QRect box = boxRect(m_model, index, option.rect); !box.isNull())
        paintBox(painter, box, *m_model.ticksOf({index}), theme, false);
    if (first) {
        const QPointF centre(option.rect.left() + rowLead - 12, QRectF(option.rect).center().y());
        painter.fillPath(markerPath(index.row(), 8).translated(centre), theme.series(index.row()));
    }
    const QString words = index.data().toString();
    const bool repeats = first && index.siblingAtRow(index.row() - 1).data().toString() == words;
    const QRect room = option.rect.adjusted(first ? rowLead : 8, 0, -4, 0);
    painter.setFont(option.font);
    painter.setPen(repeats || index.column() == GridModel::SetupColumn ? theme.mutedText : theme.text);
    painter.drawText(room, Qt::AlignVCenter, option.fontMetrics.elidedText(words, Qt::ElideMiddle, room.width()));
}

QSize GridDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const GridCell* cell = m_model.cellAt(index);
    const int around = cell ? 36 : index.column() == GridModel::ModelColumn ? rowLead + 12 : 22;
    return {option.fontMetrics.horizontalAdvance(index.data().toString()) + around, 0};
}

GridHeader::GridHeader(GridModel& model) : QHeaderView(Qt::Horizontal), m_model(model)
{
    setSectionsClickable(true);
    setSectionResizeMode(Fixed);
    setAccessibleName("Tiers");
    setFont(scaledFont(font(), 0.92, QFont::DemiBold));
}

QRect GridHeader::boxRect(int column) const
{
    if (column < GridModel::FirstTierColumn || !m_model.isEditable() || !m_model.ticksOf(m_model.columnCells(column)))
        return {};
    const int words = fontMetrics().horizontalAdvance(m_model.headerData(column, Qt::Horizontal, 0).toString());
    return squareAt(sectionViewportPosition(column) + (sectionSize(column) - words - boxSide - 6) / 2, rect());
}

void GridHeader::paintSection(QPainter* painter, const QRect& place, int column) const
{
    const Theme theme(palette());
    const QRect box = boxRect(column);
    painter->setRenderHint(QPainter::Antialiasing);
    painter->fillRect(place, theme.background);
    if (!box.isNull())
        paintBox(*painter, box, *m_model.ticksOf(m_model.columnCells(column)), theme, false);
    const bool tier = column >= GridModel::FirstTierColumn;
    const int lead = tier ? (box.isNull() ? 0 : boxSide + 6) : column == GridModel::ModelColumn ? rowLead : 8;
    painter->setPen(theme.mutedText);
    painter->setFont(font());
    painter->drawText(place.adjusted(lead, 0, 0, 0), tier ? Qt::AlignCenter : Qt::AlignVCenter,
                      m_model.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString());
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

QWidget* markKey()
{
    return new MarkKey;
}

} // namespace twinbench
