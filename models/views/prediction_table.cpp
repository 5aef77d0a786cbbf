#include "models/views/prediction_table.h"

#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/plan/spelling.h"
#include "models/predict/memory_need.h"
#include "models/views/explanation.h"

#include <algorithm>

namespace twinbench {
namespace {

/// What would keep the cell from being measured.
Findings obstaclesAt(const Session& session, const RowResult& row, int context)
{
    if (!row.visit)
        return {};
    const ServerRecord& server = row.visit->server;
    const auto excess = budgetOf(server, row.visit->run.machine, environmentOf(session.plan(), row.spec))
                            .excess(context + session.plan().outputTokens, 1);
    return excess ? Findings{*excess} : Findings();
}

QString meetsText(SpeedRequirement requirement, const RowResult& row, int context, const Prediction& predicted)
{
    requirement.context = context;
    return nameOf(fulfilmentOf(requirement, row, predicted));
}

QString knownText(const CellResult* cell)
{
    QStringList figures;
    if (cell && cell->decodeTps)
        figures << text("%1 tok/s", cell->decodeTps->median);
    if (cell && cell->ttftMs)
        figures << durationText(cell->ttftMs->median);
    return figures.isEmpty() ? QString() : text("%1: %2", nameOf(cell->origin), figures.join(", "));
}

QStringList remarksOn(const Session& session, const Predictor& predictor, const RowResult& row, int longest)
{
    QStringList remarks;
    for (const CellResult& cell : row.cells) {
        for (const Finding& finding : cell.findings) {
            if (finding.code == FindingCode::OffCurve)
                remarks << text("off-curve at %1: %2 It is left out of the fit; measure it again.",
                                tierText(cell.key.context), finding.detail);
        }
    }
    const Prediction predicted = predictor.at(row, longest);
    if (predicted.isEmpty())
        remarks << text("Too few points for %1. %2", tierText(longest), tooFewPoints);
    for (const QString& sentence : predicted.caveats() + explainCell(session, predictor, row, longest))
        remarks << text("At %1: %2", tierText(longest), sentence);
    for (const Finding& finding : obstaclesAt(session, row, longest))
        remarks << text("too-big at %1: %2", tierText(longest), finding.detail);
    remarks << explainQuant(predictor, row, longest);
    remarks.removeAll(QString());
    return remarks;
}

} // namespace

Table predictionTable(const Session& session, const QList<int>& contexts,
                      const std::optional<SpeedRequirement>& requirement)
{
    Table table{
        "Predictions",
        QString("model quant setup context decode_tps decode_tps_low decode_tps_high ttft_ms ttft_ms_low ttft_ms_high "
                "prefill_tps prefill_tps_low prefill_tps_high machine server findings origin")
            .split(' ')};
    if (requirement)
        table.columns << "meets";
    const Predictor predictor(session);
    for (const RowSpec& spec : session.rows()) {
        const RowResult& row = session.result(spec.key);
        for (const int context : contexts) {
            const Prediction predicted = predictor.at(row, context);
            auto& line =
                table.rows.emplace_back(std::vector<Value>{row.modelName(), row.label.quant, row.setupName(), context});
            for (const auto& figure : {predicted.decodeTps, predicted.ttftMs, predicted.prefillTps}) {
                line.insert(line.end(),
                            {figure ? Value(figure->median) : Value(), figure ? Value(figure->interval->low) : Value(),
                             figure ? Value(figure->interval->high) : Value()});
            }
            line.insert(line.end(), {row.visit ? row.machineName() : session.machineName(), row.serverName(),
                                     codesOf(obstaclesAt(session, row, context)).join(';'), nameOf(Origin::Predicted)});
            if (requirement)
                line.emplace_back(meetsText(*requirement, row, context, predicted));
        }
    }
    return table;
}

QString predictionReport(const Session& session, const QList<int>& contexts,
                         const std::optional<SpeedRequirement>& requirement)
{
    Table table{"Predicted (~) for unseen prompts in one stream, with ranges",
                {"row", "context", "decode tok/s", "TTFT", "prefill tok/s"},
                {},
                {"context"}};
    if (requirement)
        table.columns << "meets";
    table.columns << QString();
    const Predictor predictor(session);
    const auto shown = [](const std::optional<Estimate>& figure, bool isTime) {
        return figure ? Value(predictionText(*figure, isTime)) : Value();
    };
    QString remarks;
    for (const RowSpec& spec : session.rows()) {
        const RowResult& row = session.result(spec.key);
        const QString title =
            oneLine(row.title() + (session.plan().servers.size() > 1 ? " on " + row.serverName() : QString()));
        for (const int context : contexts) {
            const Prediction predicted = predictor.at(row, context);
            auto& line = table.rows.emplace_back(
                std::vector<Value>{title, tierText(context), shown(predicted.decodeTps, false),
                                   shown(predicted.ttftMs, true), shown(predicted.prefillTps, false)});
            if (requirement)
                line.emplace_back(meetsText(*requirement, row, context, predicted));
            line.emplace_back(knownText(row.cell({spec.key, context})));
        }
        if (const QStringList own =
                remarksOn(session, predictor, row, *std::max_element(contexts.begin(), contexts.end()));
            !own.isEmpty())
            remarks += '\n' + title + "\n  " + own.join("\n  ") + '\n';
    }
    QString answers;
    for (const int context : requirement ? contexts : QList<int>())
        answers += filterRows(session, {context, requirement->leastDecodeTps, requirement->mostTtftS}).summary + ".\n";
    return answers + (answers.isEmpty() ? "" : "\n") + toPlainText(table) + remarks;
}

} // namespace twinbench
