#include "models/editor/grid_model.h"

#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/plan/spelling.h"
#include "models/schedule/pass_cost.h"

#include <algorithm>
#include <set>

namespace twinbench {

GridModel::GridModel(SweepSelection& selection, QObject* parent)
    : QAbstractTableModel(parent), m_selection(selection), m_document(selection.document())
{
    connect(&m_document, &SweepDocument::changed, this, &GridModel::refresh);
    connect(&m_document, &SweepDocument::selectionChanged, this, [this] {
        if (m_slice.figure != m_document.slice().figure || m_slice.mode != m_document.slice().mode)
            refresh();
    });
    connect(&m_document, &SweepDocument::progressChanged, this, &GridModel::showProgress);
    connect(&selection, &SweepSelection::viewChanged, this, &GridModel::refresh);
    refresh();
}

const GridCell* GridModel::cellAt(const QModelIndex& index) const
{
    if (index.column() < FirstTierColumn)
        return nullptr;
    return &m_cells[index.row() * m_columns.size() + index.column() - FirstTierColumn];
}

std::optional<CellKey> GridModel::keyAt(const QModelIndex& index) const
{
    if (index.column() < FirstTierColumn || m_lines[index.row()].isFolded())
        return std::nullopt;
    const GridColumn& column = m_columns[index.column() - FirstTierColumn];
    return CellKey{m_lines[index.row()].rows.first().key, column.tier, m_slice.mode, column.streams};
}

std::optional<int> GridModel::tierAt(int column) const
{
    return column < FirstTierColumn ? std::nullopt : std::optional(m_columns[column - FirstTierColumn].tier);
}

int GridModel::lineOf(const QString& rowKey) const
{
    for (int line = 0; line < m_lines.size(); ++line) {
        const QList<RowSpec>& rows = m_lines[line].rows;
        if (std::any_of(rows.begin(), rows.end(), [&](const RowSpec& row) { return row.key == rowKey; }))
            return line;
    }
    return -1;
}

QModelIndex GridModel::indexOf(const CellKey& cell) const
{
    const auto column = static_cast<int>(m_columns.indexOf({cell.context, cell.concurrency}));
    return column < 0 ? QModelIndex() : index(lineOf(cell.row), FirstTierColumn + column);
}

bool GridModel::hasStreamColumns() const
{
    return std::any_of(m_columns.begin(), m_columns.end(), [](const GridColumn& column) { return column.streams > 1; });
}

bool GridModel::hasDetails() const
{
    return std::any_of(m_cells.begin(), m_cells.end(), [](const GridCell& cell) { return !cell.detail.isEmpty(); });
}

bool GridModel::hasFolds() const
{
    return std::any_of(m_lines.begin(), m_lines.end(), [](const GridLine& line) { return line.canFold; });
}

bool GridModel::hasBoxes() const
{
    return isEditable() &&
           std::any_of(m_cells.begin(), m_cells.end(), [](const GridCell& cell) { return cell.hasBox(); });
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

QList<GridSpot> GridModel::spotsAmong(const QModelIndexList& indexes) const
{
    std::set<std::pair<QString, int>> seen;
    QList<GridSpot> spots;
    for (const QModelIndex& cell : cellsAmong(indexes)) {
        for (const RowSpec& row : m_lines[cell.row()].rows) {
            if (const int tier = *tierAt(cell.column()); seen.emplace(row.key, tier).second)
                spots << GridSpot{row.key, tier};
        }
    }
    return spots;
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
    QModelIndexList boxes = cellsAmong(indexes);
    boxes.removeIf([this](const QModelIndex& one) { return !cellAt(one)->hasBox(); });
    const QList<GridSpot> spots = spotsAmong(boxes);
    const bool tick = ticksOf(indexes) != Qt::Checked;
    if (!spots.isEmpty())
        m_document.edit(tick ? "Tick" : "Untick", withTicks(m_document.plan(), spots, tick));
}

QString GridModel::linesAsText(const QList<int>& lines) const
{
    QList<RowSpec> rows;
    for (const int line : lines)
        rows << m_lines[line].rows;
    Table table{{}, {"model", "quant", "setup", "server", "id"}};
    for (int column = FirstTierColumn; column < columnCount(); ++column)
        table.columns << headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
    const auto cells = gridCellsOf(m_document, rows, m_columns);
    for (const RowSpec& row : std::as_const(rows)) {
        auto& line = table.rows.emplace_back();
        line = {oneLine(m_document.modelNameOf(row)), oneLine(m_document.labelOf(row).quant), row.setup.label(),
                row.server, row.id};
        for (const GridCell& cell : cells[row.key]) {
            line.push_back(cell.value       ? Value(cell.value)
                           : !cell.hasBox() ? Value(cell.text)
                                            : Value(cell.ticked ? "x" : ""));
        }
    }
    return toTabSeparated(table);
}

int GridModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_lines.size());
}

int GridModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : FirstTierColumn + static_cast<int>(m_columns.size());
}

QVariant GridModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const GridLine& line = m_lines[index.row()];
    const GridCell* cell = cellAt(index);
    if (role == Qt::DisplayRole)
        return cell ? cell->text : oneLine(QStringList{line.model, line.quant, line.setup}[index.column()]);
    if (const auto key = keyAt(index); key && (role == Qt::AccessibleDescriptionRole || role == Qt::AccessibleTextRole))
        return describeCell(m_document, line.rows.first(), *key, *cell);
    return role == Qt::AccessibleDescriptionRole ? describeLine(line) : QVariant();
}

QString GridModel::describeLine(const GridLine& line) const
{
    if (line.isFolded())
        return text("%1: the range of its %2. Unfold it to see each.", oneLine(line.model), line.quant);
    const RowSpec& row = line.rows.first();
    const ServerSpec server = m_document.plan().serverOf(row);
    QStringList lines{oneLine(QStringList{line.model, line.quant, line.setup}.join(' ')).trimmed()};
    if (!m_document.session().isImported())
        lines << oneLine(row.id)
              << (server.isLaunched() ? "Launched with " + oneLine(server.launch[0]) : "On " + oneLine(server.url));
    return lines.join('\n');
}

QVariant GridModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount() || role != Qt::DisplayRole)
        return {};
    if (section < FirstTierColumn)
        return QStringList{"Model", "Quant", "Setup"}[section];
    const GridColumn& column = m_columns[section - FirstTierColumn];
    if (column.tier == 0)
        return "not given";
    return hasStreamColumns() ? text("%1, %2", tierText(column.tier), counted(column.streams, streamNoun(m_slice.mode)))
                              : tierText(column.tier);
}

QList<GridLine> GridModel::linesInView() const
{
    const QHash<QString, QString> setups = setupLabelsOf(m_document);
    QList<GridLine> lines;
    for (const ModelGroup& group : m_selection.groups()) {
        const bool canFold = group.rows.size() > 1 && m_document.state() != SweepDocument::State::Draft;
        if (canFold && m_selection.isFolded(group.model)) {
            lines << GridLine{group.rows, group.model, counted(group.rows.size(), "row"), {}, 1, true};
            continue;
        }
        const qsizetype first = lines.size();
        for (const RowSpec& row : group.rows)
            lines << GridLine{{row}, group.model, m_document.labelOf(row).quant, setups[row.key]};
        lines[first].linesOfModel = static_cast<int>(group.rows.size());
        lines[first].canFold = canFold;
    }
    return lines;
}

void GridModel::refresh()
{
    const QList<GridLine> lines = linesInView();
    const QList<GridColumn> columns = gridColumnsOf(m_document);
    QList<RowSpec> rows;
    for (const GridLine& line : lines)
        rows << line.rows;
    const auto cellsOfRows = gridCellsOf(m_document, rows, columns);
    std::vector<GridCell> cells;
    for (const GridLine& line : lines) {
        for (qsizetype column = 0; column < columns.size(); ++column) {
            QList<GridCell> held;
            for (const RowSpec& row : line.rows)
                held << cellsOfRows[row.key][column];
            cells.push_back(line.isFolded() ? foldedCell(held) : held.first());
        }
    }
    m_slice = m_document.slice();
    const auto looksTheSame = [](const GridLine& a, const GridLine& b) {
        return std::tie(a.model, a.quant, a.setup, a.canFold) == std::tie(b.model, b.quant, b.setup, b.canFold);
    };
    if (columns == m_columns && std::equal(lines.begin(), lines.end(), m_lines.begin(), m_lines.end(), looksTheSame)) {
        m_lines = lines;
        return setCells(std::move(cells));
    }
    beginResetModel();
    m_lines = lines;
    m_columns = columns;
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
    const auto width = static_cast<int>(m_columns.size());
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
    const QModelIndex at = progress.cell ? indexOf(*progress.cell) : QModelIndex();
    if (!at.isValid())
        return;
    GridCell& cell = cells[at.row() * m_columns.size() + at.column() - FirstTierColumn];
    cell.running = true;
    double read = 0;
    bool reading = false;
    for (const LiveStream& stream : progress.streams) {
        reading |= stream.prefillShare && stream.events.gapsUs.empty();
        read += stream.events.gapsUs.empty() ? stream.prefillShare.value_or(0) : 1;
    }
    if (reading)
        cell.prefillShare = read / static_cast<double>(progress.streams.size());
    // In a pass, it is the way to the tier that counts, and not the step.
    const RowResult* row = climbs(progress.cell->mode) ? m_document.result(progress.cell->row) : nullptr;
    if (row && climbedMsOf(*row) > 0 && row->steps.back().place() < progress.cell->context)
        cell.prefillShare = 1.0 * row->steps.back().place() / progress.cell->context;
}

} // namespace twinbench
