#include "models/views/tuning_tables.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/plan_json.h"
#include "models/plan/tuning_plan.h"
#include "models/views/table_lines.h"
#include "models/views/tuning_words.h"
#include "models/views/winner_command.h"

#include <cmath>

namespace twinbench {
namespace {

std::optional<double> divergenceOf(const Standing& standing)
{
    return standing.quality && standing.quality->kl ? std::optional(standing.quality->kl->median) : std::nullopt;
}

std::optional<double> peakMemoryOf(const TuningResult& result, int row)
{
    return result.tuning.cells[row] ? result.tuning.cells[row]->peakMemoryGb : std::nullopt;
}

Json numberOrNull(std::optional<double> number)
{
    return number ? Json(*number) : Json();
}

Json settingsJson(const TuningResult& result, int row)
{
    const Setup& setup = result.tuning.rows[row]->spec.setup;
    const Standing& standing = result.standingOf(row);
    Json json{{"name", jsonText(result.tuning.rows[row]->setupName())},
              {"args", Json::array()},
              {"env", Json::object()},
              {"request", setup.request.isEmpty() ? Json::object() : parseJson(setup.request)},
              {"changes_output", standing.changesOutput},
              {"kl", numberOrNull(divergenceOf(standing))},
              {"peak_memory_gb", numberOrNull(peakMemoryOf(result, row))}};
    for (const QString& argument : setup.args)
        json["args"].push_back(jsonText(argument));
    for (auto variable = setup.env.begin(); variable != setup.env.end(); ++variable)
        json["env"][variable.key().toStdString()] = jsonText(*variable);
    return json;
}

Json ratioFields(const std::optional<LogRatio>& ratio)
{
    return {{"ratio", ratio ? Json(std::exp(ratio->mean)) : Json()},
            {"ratio_low", ratio ? Json(ratio->interval().low) : Json()},
            {"ratio_high", ratio ? Json(ratio->interval().high) : Json()}};
}

} // namespace

Table tuningTable(const Session& session, const QString& rowKey)
{
    Table table{"Search for settings",
                cellIdentityColumns() +
                    QString("rank standing launches ratio ratio_low ratio_high kl peak_memory_gb reason").split(' ')};
    if (!holdsSearch(session))
        return table;
    const TuningResult result = tuningResultOf(session);
    int rank = 0;
    for (const Standing& standing : result.standings) {
        const RowResult& row = *result.tuning.rows[standing.row];
        const bool isRanked = standing.isRanked();
        rank += isRanked;
        if (!rowKey.isEmpty() && row.spec.key != rowKey)
            continue;
        TableLine line = identityOf(session, row, searchedCell(session.plan(), row.spec.key), row.visit.get());
        const auto& range = standing.interval;
        extend(line, {isRanked ? Value(rank) : Value(), nameOf(standing.status), standing.launches,
                      isRanked ? Value(standing.ratio) : Value(), range ? Value(range->low) : Value(),
                      range ? Value(range->high) : Value(), divergenceOf(standing), peakMemoryOf(result, standing.row),
                      oneLine(standing.reason, 1000)});
        table.rows.push_back(std::move(line));
    }
    return table;
}

Table readableTuning(const Session& session)
{
    if (!holdsSearch(session))
        return {};
    const TuningResult result = tuningResultOf(session);
    Table table{"Ranking by " + goalWords(session.plan().tune->goal),
                {"setup", "against the baseline", "launches", "peak memory", "remark"}};
    table.figureColumns = {"peak memory"};
    for (const Standing& standing : result.standings) {
        const RowResult& row = *result.tuning.rows[standing.row];
        const std::optional<double> memory = peakMemoryOf(result, standing.row);
        const QString remark = standing.reason.isEmpty() ? outputChangeWords(standing) : oneLine(standing.reason, 120);
        table.rows.push_back({oneLine(row.setupName(), 80), standingWords(standing),
                              standing.isRanked() ? Value(standing.launches) : Value(),
                              memory ? Value(metricText(Metric::PeakMemory, memory)) : Value(), remark});
    }
    return withoutEmptyColumns(table);
}

QByteArray tuningJson(const Session& session, const QString& path)
{
    const Plan& plan = session.plan();
    const TuningResult result = tuningResultOf(session);
    const auto& confirmation = result.confirmation;
    Json json{{"format", "twinbench-tuning/1"},
              {"verdict", !result.hasVerdict ? Json() : Json(result.winner ? "gain" : "no-gain")},
              {"complete", result.isComplete},
              {"for", jsonText(nameOf(plan.tune->goal))},
              {"context", searchedCell(plan, {}).context},
              {"answer", jsonText(tuningAnswers(session, result).join(' '))},
              {"winner", result.winner ? settingsJson(result, result.winner->row) : Json()},
              {"finalist", confirmation ? jsonText(result.tuning.rows[confirmation->row]->setupName()) : Json()}};
    json.update(ratioFields(confirmation ? std::optional(confirmation->ratio) : std::nullopt));
    json["command"] = jsonText(bestCommand(session, result));
    Json row = planToJson(plan)["rows"][static_cast<size_t>(result.bestRow())];
    row.erase("key");
    json["row"] = row;
    json["metrics"] = Json::object();
    for (const Metric metric : {Metric::Decode, Metric::Prefill, Metric::Ttft, Metric::PlayTime}) {
        if (const auto ratio = result.winner ? confirmedRatio(result.tuning, *result.winner, metric) : std::nullopt)
            json["metrics"][metricInfo(metric).id] = ratioFields(ratio);
    }
    json["launches"] = std::ranges::count(result.tuning.launches, true, &Tuning::Launch::isFinished);
    for (const Standing& standing : result.standings) {
        Json line = settingsJson(result, standing.row);
        line["standing"] = jsonText(nameOf(standing.status));
        line["launches"] = standing.launches;
        line["ratio"] = standing.isRanked() ? numberOrNull(standing.ratio) : Json();
        line["reason"] = standing.reason.isEmpty() ? Json() : jsonText(standing.reason.trimmed());
        json["ranking"].push_back(line);
    }
    json["session"] = jsonText(path);
    return dumpJson(json, 2) + '\n';
}

} // namespace twinbench
