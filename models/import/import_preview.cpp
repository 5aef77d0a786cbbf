#include "models/import/import_preview.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/session/session.h"

#include <algorithm>

namespace twinbench {

Table previewOf(const Import& imported)
{
    constexpr size_t mostRecords = 500;
    Session session;
    for (size_t index = 0; index < std::min(imported.records.size(), mostRecords); ++index)
        session.apply({session.lastNumber() + 1, imported.records[index]});
    Table table{"Preview",
                {"Model", "Quant", "Context", "Mode", "Streams", "TTFT", "Prefill tok/s", "Decode tok/s", "Setup"},
                {},
                {"Context", "TTFT"}};
    const auto medianOf = [](const std::optional<Estimate>& figure) {
        return figure ? Value(figure->median) : Value();
    };
    for (const RowSpec& spec : session.rows()) {
        for (const CellResult& cell : session.result(spec.key).cells) {
            table.rows.push_back({spec.model, spec.quant, tierText(cell.key.context), nameOf(cell.key.mode),
                                  cell.key.concurrency,
                                  cell.ttftMs ? Value(durationText(cell.ttftMs->median)) : Value(),
                                  medianOf(cell.prefillTps), medianOf(cell.decodeTps), spec.setup.label()});
        }
    }
    for (qsizetype column = table.columns.size() - 1; column >= 0; --column) {
        if (std::all_of(table.rows.begin(), table.rows.end(), [&](const auto& row) {
                return row[column] == Value() || row[column] == Value("") || row[column] == Value(1);
            })) {
            table.columns.removeAt(column);
            for (auto& row : table.rows)
                row.erase(row.begin() + column);
        }
    }
    return table;
}

} // namespace twinbench
