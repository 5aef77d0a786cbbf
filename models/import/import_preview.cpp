#include "models/import/import_preview.h"

#include "models/plan/spelling.h"
#include "models/session/session.h"
#include "models/views/figure_text.h"
#include "models/views/metric_columns.h"
#include "models/views/setup_words.h"

#include <algorithm>

namespace twinbench {

Table previewOf(const Import& imported)
{
    constexpr size_t mostRecords = 500;
    Session session;
    for (size_t index = 0; index < std::min(imported.records.size(), mostRecords); ++index)
        session.apply({session.lastNumber() + 1, imported.records[index]});
    QList<const RowResult*> results;
    for (const RowSpec& spec : session.rows())
        results << &session.result(spec.key);
    const QList<Metric> metrics = QList{Metric::Ttft, Metric::Prefill, Metric::Decode} + extraMetrics(results);
    const bool hasSeveralMachines = std::any_of(results.cbegin(), results.cend(), [&](const RowResult* result) {
        return result->visit && result->machineName() != results.first()->machineName();
    });
    Table table{"Preview", {"Machine", "Model", "Quant", "Context", "Mode", "Streams"}, {}, {"Context"}};
    for (const Metric metric : metrics) {
        table.columns << columnHeading(metric);
        table.figureColumns << columnHeading(metric);
    }
    table.columns << "Setup";
    for (const RowResult* result : std::as_const(results)) {
        const RowSpec& spec = result->spec;
        Setup setup = spec.setup;
        if (hasSeveralMachines)
            setup.tags.remove(machineTag);
        for (const CellResult& cell : result->cells) {
            std::vector<Value> line{hasSeveralMachines ? result->machineName() : QString(),
                                    spec.model,
                                    spec.quant,
                                    tierText(cell.key.context),
                                    modeName(cell.key.mode),
                                    cell.key.concurrency};
            for (const Metric metric : metrics)
                line.push_back(hasFigure(cell, metric) ? Value(figureText(cell, metric)) : Value());
            line.emplace_back(setup.label());
            table.rows.push_back(std::move(line));
        }
    }
    // A column is dropped if it is empty throughout, or says only that there is one stream.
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
