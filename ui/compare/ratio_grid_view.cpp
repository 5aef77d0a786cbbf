#include "ui/compare/ratio_grid_view.h"

#include "models/compare/comparison_charts.h"
#include "ui/common/theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

#include <cmath>

namespace twinbench {
namespace {

class VerdictDelegate : public QStyledItemDelegate {
public:
    explicit VerdictDelegate(RatioGridView* view) : QStyledItemDelegate(view), m_view(view) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const CellRatio* cell = m_view->cellAt(index);
        if (!cell)
            return QStyledItemDelegate::paint(painter, option, index);
        const Theme theme(option.palette);
        const double gap = cell->differs() ? std::min(1.0, std::abs(std::log(*cell->ratio))) : 0;
        const double tint = !cell->ratio ? 0 : cell->differs() ? 0.16 + 0.18 * gap : 0.11;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(index == m_view->currentIndex() ? QPen(theme.accent, 2) : QPen(Qt::NoPen));
        painter->setBrush(blend(theme.background, theme.series(colourOf(*cell)), tint));
        painter->drawRoundedRect(option.rect.adjusted(2, 2, -2, -2), 4, 4);
        painter->setPen(cell->ratio ? theme.text : theme.mutedText);
        painter->drawText(option.rect.adjusted(4, 0, -9, 0), Qt::AlignRight | Qt::AlignVCenter,
                          index.data().toString());
        painter->restore();
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        return QStyledItemDelegate::sizeHint(option, index) + QSize(6, 0);
    }

private:
    RatioGridView* m_view;
};

} // namespace

RatioGridView::RatioGridView(QWidget* parent) : TableView(parent)
{
    setSortingEnabled(false);
    setAlternatingRowColors(false);
    setSelectionBehavior(SelectItems);
    setSelectionMode(NoSelection);
    setTextElideMode(Qt::ElideMiddle);
    setItemDelegate(new VerdictDelegate(this));
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 14);
    horizontalHeader()->setSectionsClickable(false);
    setEmptyHint("No cell has this figure yet.");
}

void RatioGridView::setGrid(RatioGrid grid)
{
    const QVariant selected = currentCell() ? cellPayload(*currentCell()) : QVariant();
    m_grid = std::move(grid);
    setTable(m_grid.table);
    if (!selectCell(selected) && !selectFirst(&CellRatio::differs))
        selectFirst([](const CellRatio&) { return true; });
}

const CellRatio* RatioGridView::cellAt(const QModelIndex& index) const
{
    const auto found = m_grid.cells.find({index.row(), index.column()});
    return found == m_grid.cells.end() ? nullptr : &found->second;
}

bool RatioGridView::selectCell(const QVariant& payload)
{
    return selectFirst([&](const CellRatio& cell) { return cellPayload(cell) == payload; });
}

void RatioGridView::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    TableView::currentChanged(current, previous);
    emit cellChosen();
}

bool RatioGridView::selectFirst(const std::function<bool(const CellRatio&)>& matches)
{
    for (const auto& [place, cell] : m_grid.cells) {
        if (matches(cell)) {
            setCurrentIndex(model()->index(place.first, place.second));
            return true;
        }
    }
    return false;
}

} // namespace twinbench
