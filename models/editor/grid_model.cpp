#include "models/editor/grid_model.h"

#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <set>

namespace twinbench {

GridModel::GridModel(SweepDocument& document, QObject* parent) : QAbstractTableModel(parent), m_document(document)
{
    connect(&document, &SweepDocument::changed, this, &GridModel::refresh);
    connect(&document, &SweepDocument::selectionChanged, this, &GridModel::refresh);
    connect(&document, &SweepDocument::progressChanged, this, &GridModel::showProgress);
    refresh();
}

const GridCell* GridModel::cellAt(const QModelIndex& index) const
{
    if (index.column() < FirstTierColumn)
        return nullptr;
    return &m_cells[index.row() * m_tiers.size() + index.column() - FirstTierColumn];
}

std::optional<GridSpot> GridModel::spotAt(const QModelIndex& index) const
{
    if (index.column() < FirstTierColumn)
        return std::nullopt;
    return GridSpot{m_rows[index.row()].key, m_tiers[index.column() - FirstTierColumn]};
}

QModelIndex GridModel::indexOf(const GridSpot& spot) const
{
    const auto row =
        std::find_if(m_rows.begin(), m_rows.end(), [&](const RowSpec& one) { return one.key == spot.row; });
    const auto tier = static_cast<int>(m_tiers.indexOf(spot.tier));
    return tier < 0 ? QModelIndex() : index(static_cast<int>(row - m_rows.begin()), FirstTierColumn + tier);
}

QModelIndexList GridModel::columnCells(int column) const
{
    QModelIndexList cells;
    for (int row = 0; row < rowCount(); ++row)
        cells << index(row, column);
    return cells;
}

QModelIndexList GridModel::cellsAmong(const QModelIndexList& indexes) const
{
    std::set<QModelIndex> cells;
    for (const QModelIndex& chosen : indexes) {
        const bool wholeRow = chosen.column() < FirstTierColumn;
        const int last = wholeRow ? columnCount() - 1 : chosen.column();
        for (int column = wholeRow ? FirstTierColumn : last; column <= last; ++column)
            cells.insert(chosen.siblingAtColumn(column));
    }
    return {cells.begin(), cells.end()};
}

std::optional<Qt::CheckState> GridModel::ticksOf(const QModelIndexList& indexes) const
{
    std::optional<Qt::CheckState> state;
    for (const QModelIndex& one : cellsAmong(indexes)) {
        const Qt::CheckState own = cellAt(one)->ticked ? Qt::Checked : Qt::Unchecked;
        if (cellAt(one)->hasBox())
            state = state.value_or(own) == own ? own : Qt::PartiallyChecked;
    }
    return state;
}

void GridModel::toggle(const QModelIndexList& indexes)
{
    QList<GridSpot> spots;
    for (const QModelIndex& one : cellsAmong(indexes)) {
        if (cellAt(one)->hasBox())
            spots << *spotAt(one);
    }
    const bool tick = ticksOf(indexes) != Qt::Checked;
    if (!spots.isEmpty())
        m_document.edit(tick ? "Tick" : "Untick", withTicks(m_document.plan(), spots, tick));
}

QString GridModel::rowsAsText(const QList<int>& rows) const
{
    Table table{{}, {"model", "quant", "setup", "server", "id"}};
    for (const int tier : m_tiers)
        table.columns << tierText(tier);
    for (const int row : rows) {
        const QStringList& labels = m_labels[row];
        auto& line = table.rows.emplace_back();
        line = {labels[ModelColumn], labels[QuantColumn], m_rows[row].setup.label(), m_rows[row].server,
                m_rows[row].id};
        for (int column = FirstTierColumn; column < columnCount(); ++column) {
            const GridCell& cell = *cellAt(index(row, column));
            line.push_back(cell.value       ? Value(cell.value)
                           : !cell.hasBox() ? Value(cell.text)
                                            : Value(cell.ticked ? "x" : ""));
        }
    }
    return toTabSeparated(table);
}

int GridModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int GridModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : FirstTierColumn + static_cast<int>(m_tiers.size());
}

QVariant GridModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const RowSpec& row = m_rows[index.row()];
    const GridCell* cell = cellAt(index);
    if (role == Qt::DisplayRole)
        return cell ? cell->text : m_labels[index.row()][index.column()];
    if (cell && (role == Qt::AccessibleDescriptionRole || role == Qt::AccessibleTextRole))
        return describeCell(m_document, row, spotAt(index)->tier, *cell);
    if (role == Qt::AccessibleDescriptionRole) {
        const ServerSpec server = m_document.plan().serverOf(row);
        return text("%1\n%2\n%3", m_labels[index.row()].join(' ').trimmed(), oneLine(row.id),
                    server.isLaunched() ? "Launched with " + oneLine(server.launch[0]) : "On " + oneLine(server.url));
    }
    return {};
}

QVariant GridModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(section < FirstTierColumn ? Qt::AlignLeft | Qt::AlignVCenter : Qt::AlignCenter);
    if (role != Qt::DisplayRole)
        return {};
    return section < FirstTierColumn ? QStringList{"Model", "Quant", "Setup"}[section]
                                     : tierText(m_tiers[section - FirstTierColumn]);
}

void GridModel::refresh()
{
    const QList<RowSpec> rows = m_document.rows();
    const bool severalServers =
        std::any_of(rows.begin(), rows.end(), [&](const RowSpec& row) { return row.server != rows[0].server; });
    QList<QStringList> labels;
    for (const RowSpec& row : rows) {
        const ModelLabel label = m_document.labelOf(row);
        QStringList setup{severalServers ? row.server : QString(), row.setup.label()};
        setup.removeAll(QString());
        labels << QStringList{oneLine(label.model), oneLine(label.quant), oneLine(setup.join(" · "))};
    }
    std::vector<GridCell> cells = gridCellsOf(m_document);
    const QList<int> tiers = m_document.tiers();
    if (tiers == m_tiers && labels == m_labels) {
        m_rows = rows;
        return setCells(std::move(cells));
    }
    beginResetModel();
    m_rows = rows;
    m_labels = labels;
    m_tiers = tiers;
    markRunning(cells);
    m_cells = std::move(cells);
    endResetModel();
}

void GridModel::showProgress()
{
    std::vector<GridCell> cells = m_cells;
    for (GridCell& cell : cells) {
        cell.running = false;
        cell.prefillShare.reset();
    }
    setCells(std::move(cells));
}

void GridModel::setCells(std::vector<GridCell> cells)
{
    markRunning(cells);
    std::swap(cells, m_cells);
    const auto width = static_cast<int>(m_tiers.size());
    for (int place = 0; place < std::ssize(cells); ++place) {
        if (cells[place] != m_cells[place]) {
            const QModelIndex changed = index(place / width, FirstTierColumn + place % width);
            emit dataChanged(changed, changed);
        }
    }
}

void GridModel::markRunning(std::vector<GridCell>& cells) const
{
    const Progress& progress = m_document.progress();
    const QModelIndex at = progress.cell ? indexOf({progress.cell->row, progress.cell->context}) : QModelIndex();
    if (!at.isValid())
        return;
    GridCell& cell = cells[at.row() * m_tiers.size() + at.column() - FirstTierColumn];
    cell.running = true;
    double read = 0;
    bool reading = false;
    for (const LiveStream& stream : progress.streams) {
        reading |= stream.prefillShare && stream.events.gapsUs.empty();
        read += stream.events.gapsUs.empty() ? stream.prefillShare.value_or(0) : 1;
    }
    if (reading)
        cell.prefillShare = read / static_cast<double>(progress.streams.size());
}

} // namespace twinbench
