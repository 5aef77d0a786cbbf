#include "ui/compare/ratio_grid_view.h"

#include "models/compare/comparison_charts.h"
#include "models/compare/disturbances.h"
#include "ui/common/glyphs.h"

#include <QHeaderView>
#include <QHelpEvent>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QToolTip>

#include <cmath>

namespace twinbench {
namespace {

constexpr int phrasePadding = 8;
constexpr int flagWidth = 12;

bool isDisturbed(const CellRatio& cell)
{
    return !cell.disturbancesOfA.isEmpty() || !cell.disturbancesOfB.isEmpty();
}

int widthOfLines(const QString& lines, const QFontMetrics& metrics)
{
    return std::max(metrics.horizontalAdvance(lines.section('\n', 0, 0)),
                    metrics.horizontalAdvance(lines.section('\n', 1)));
}

/// Broken at the space that makes it narrowest.
QString inTwoLines(const QString& phrase, const QFontMetrics& metrics)
{
    QString narrowest = phrase;
    for (qsizetype space = phrase.indexOf(' '); space >= 0; space = phrase.indexOf(' ', space + 1)) {
        const QString broken = QString(phrase).replace(space, 1, '\n');
        if (widthOfLines(broken, metrics) < widthOfLines(narrowest, metrics))
            narrowest = broken;
    }
    return narrowest;
}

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
        painter->setPen(index == m_view->currentIndex() ? QPen(m_view->hasFocus() ? theme.accent : theme.mutedText, 2)
                                                        : QPen(Qt::NoPen));
        painter->setBrush(blend(theme.background, theme.series(colourOf(*cell)), tint));
        painter->drawRoundedRect(option.rect.adjusted(2, 2, -2, -2), 4, 4);
        const QRect room = option.rect.adjusted(phrasePadding, 0, -phrasePadding, 0);
        if (isDisturbed(*cell)) {
            paintGlyph(*painter, Glyph::Flagged, QRectF(room.left() - 2, room.center().y() - 5, 12, 12), theme.warning);
        }
        const QString phrase = index.data().toString();
        const bool fits =
            option.fontMetrics.horizontalAdvance(phrase) <= room.width() - (isDisturbed(*cell) ? flagWidth : 0);
        painter->setPen(cell->ratio ? theme.text : theme.mutedText);
        painter->drawText(room, Qt::AlignRight | Qt::AlignVCenter,
                          fits ? phrase : inTwoLines(phrase, option.fontMetrics));
        painter->restore();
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
    setVerticalScrollMode(ScrollPerPixel);
    horizontalHeader()->setSectionsClickable(false);
    setEmptyHint("Neither side has measured this yet.");
}

void RatioGridView::setGrid(RatioGrid grid)
{
    const QVariant selected = currentCell() ? cellPayload(*currentCell()) : QVariant();
    m_grid = std::move(grid);
    setTable(m_grid.table);
    fitPhrases();
    if (!selectCell(selected) && !selectFirst(&CellRatio::differs))
        selectFirst([](const CellRatio&) { return true; });
}

const CellRatio* RatioGridView::cellAt(const QModelIndex& index) const
{
    const auto found = m_grid.cells.find({index.row(), index.column()});
    return found == m_grid.cells.end() ? nullptr : &found->second;
}

int RatioGridView::currentComparedRow() const
{
    const auto first = m_grid.cells.lower_bound({currentIndex().row(), 0});
    return first == m_grid.cells.end() ? -1 : first->second.row;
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

void RatioGridView::resizeEvent(QResizeEvent* event)
{
    TableView::resizeEvent(event);
    fitPhrases();
}

bool RatioGridView::viewportEvent(QEvent* event)
{
    const auto* help = event->type() == QEvent::ToolTip ? static_cast<QHelpEvent*>(event) : nullptr;
    const CellRatio* cell = help ? cellAt(indexAt(help->pos())) : nullptr;
    if (!cell)
        return TableView::viewportEvent(event);
    QStringList lines;
    for (const Finding& finding : cell->disturbancesOfA + cell->disturbancesOfB)
        lines << disturbanceWords(finding.code) + '.';
    lines.removeDuplicates();
    QToolTip::showText(help->globalPos(), lines.isEmpty() ? QString() : plainTip(lines.join('\n')), this);
    return true;
}

void RatioGridView::fitPhrases()
{
    constexpr int leastNameWidth = 140;
    constexpr int mostNameWidth = 420;
    const int tiers = model()->columnCount() - 1;
    if (tiers < 1)
        return;
    const QFontMetrics metrics = fontMetrics();
    QHash<QString, int> flagWidthOfPhrases;
    for (const auto& [place, cell] : m_grid.cells) {
        int& flag = flagWidthOfPhrases[model()->index(place.first, place.second).data().toString()];
        flag = std::max(flag, isDisturbed(cell) ? flagWidth : 0);
    }
    int whole = 0;
    int broken = 0;
    for (auto phrase = flagWidthOfPhrases.begin(); phrase != flagWidthOfPhrases.end(); ++phrase) {
        const int around = 2 * phrasePadding + *phrase;
        whole = std::max(whole, metrics.horizontalAdvance(phrase.key()) + around);
        broken = std::max(broken, widthOfLines(inTwoLines(phrase.key(), metrics), metrics) + around);
    }
    // The scroll bar's room is always set aside, so that its coming and going cannot change the layout.
    const int room = width() - style()->pixelMetric(QStyle::PM_ScrollBarExtent);
    const int title = horizontalHeader()->fontMetrics().horizontalAdvance(table().columns[0]) + 22;
    const int name = std::min(mostNameWidth, std::max(title, sizeHintForColumn(0) + 12));
    const int tier = std::clamp((room - name) / tiers, broken, whole);
    horizontalHeader()->setStretchLastSection(false);
    setColumnWidth(0, std::min(name, std::max(leastNameWidth, room - tiers * tier)));
    for (int column = 1; column <= tiers; ++column)
        setColumnWidth(column, tier);
    verticalHeader()->setDefaultSectionSize(tier < whole ? 2 * metrics.height() + 8 : metrics.height() + 10);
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
