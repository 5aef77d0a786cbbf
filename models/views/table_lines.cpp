#include "models/views/table_lines.h"

namespace twinbench {

QStringList cellIdentityColumns()
{
    return {"machine", "server", "model", "quant", "setup", "context", "mode", "concurrency"};
}

TableLine identityOf(const Session& session, const RowResult& row, const CellKey& cell, const Visit* visit)
{
    const QString machine = visit ? visit->run.machine.name : session.machine().name;
    // A session that was resumed elsewhere has cells from another machine than the one that was renamed.
    const bool isRenamed = !row.given.machine.isEmpty() && (!row.visit || row.visit->run.machine.name == machine);
    return {isRenamed ? row.given.machine : machine,
            row.serverName(),
            row.modelName(),
            row.label.quant,
            row.setupName(),
            cell.context,
            nameOf(cell.mode),
            cell.concurrency};
}

Value medianValue(const std::optional<Estimate>& figure)
{
    return figure ? Value(figure->median) : Value();
}

void extend(TableLine& line, std::initializer_list<Value> values)
{
    line.insert(line.end(), values);
}

std::vector<std::reference_wrapper<const RowResult>> rowsNamed(const Session& session, const QString& rowKey)
{
    if (!rowKey.isEmpty())
        return {session.result(rowKey)};
    std::vector<std::reference_wrapper<const RowResult>> rows;
    for (const RowSpec& spec : session.rows())
        rows.emplace_back(session.result(spec.key));
    return rows;
}

} // namespace twinbench
