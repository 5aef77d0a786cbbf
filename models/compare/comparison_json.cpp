#include "models/compare/comparison_tables.h"

#include "models/compare/quality_comparison.h"
#include "models/display/table_json.h"

namespace twinbench {
namespace {

Json wordsJson(const QStringList& words)
{
    Json list = Json::array();
    for (const QString& word : words)
        list.push_back(jsonText(word));
    return list;
}

void putInterval(Json& object, const std::string& name, const std::optional<Interval>& interval)
{
    object[name + "_low"] = interval ? Json(interval->low) : Json();
    object[name + "_high"] = interval ? Json(interval->high) : Json();
}

Json poolJson(const PooledRatio& pool)
{
    Json json{{"model", pool.model.isEmpty() ? Json() : jsonText(pool.model)},
              {"mode", jsonText(nameOf(pool.mode))},
              {"metric", jsonText(nameOf(pool.metric))},
              {"cells", pool.cells},
              {"ratio", valueJson(pool.ratio)}};
    putInterval(json, "ratio", pool.interval());
    json["verdict"] = jsonText(nameOf(pool.verdict));
    json["basis"] = pool.logRatio ? jsonText(nameOf(pool.basis)) : Json();
    return json;
}

Json oneComparisonJson(const SessionComparison& comparison)
{
    Json json{{"a", jsonText(comparison.nameA)},
              {"b", jsonText(comparison.nameB)},
              {"margin", comparison.margin},
              {"verdict", jsonText(nameOf(comparison.verdict))},
              {"headline", jsonText(comparison.headline)},
              {"differences", Json::array()},
              {"hint", Json()},
              {"contract",
               comparison.contract.sentence.isEmpty()
                   ? Json()
                   : Json{{"kept", comparison.contract.kept}, {"sentence", jsonText(comparison.contract.sentence)}}},
              {"pooled", Json::array()},
              {"cells", tableJson(comparisonTable({comparison}))}};
    for (const SideDifference& one : comparison.differences) {
        json["differences"].push_back({{"what", jsonText(one.what)},
                                       {"a", jsonText(one.a)},
                                       {"b", jsonText(one.b)},
                                       {"rows", wordsJson(one.rows)}});
    }
    if (const auto& hint = comparison.hint) {
        json["hint"] = {{"code", jsonText(hint->code)},
                        {"reading", jsonText(hint->reading)},
                        {"next_check", jsonText(hint->nextCheck)}};
    }
    for (const PooledRatio& pool : comparison.pooled)
        json["pooled"].push_back(poolJson(pool));
    for (size_t index = 0; index < comparison.cells.size(); ++index) {
        const CellRatio& cell = comparison.cells[index];
        const auto more = cell.moreLaunches;
        const auto trialsPerLaunch = [&] {
            return std::max<qint64>(1, std::ssize(cell.b->samples) / cell.b->launchCount());
        };
        json["cells"][index]["more_trials"] = more ? Json(*more * trialsPerLaunch()) : Json();
        json["cells"][index]["more_launches"] = more ? Json(*more) : Json();
    }
    json["answer"] = jsonText(comparison.answer);
    json["quality"] = tableJson(qualityPairsTable(comparison));
    return json;
}

Json studyJson(const QString& side, const FactorStudy& study)
{
    Json json{{"session", jsonText(side)},         {"model", jsonText(study.model)},
              {"context", study.context},          {"mode", jsonText(nameOf(study.mode))},
              {"concurrency", study.concurrency},  {"metric", jsonText(nameOf(study.metric))},
              {"summary", jsonText(study.summary)}};
    for (const FactorLine& line : study.lines) {
        Json& entry = json["rows"].emplace_back();
        for (const QString& factor : study.factors)
            entry["tags"][factor.toStdString()] = jsonText(line.levels[factor]);
        entry["value"] = line.value;
        entry["speed_up"] = line.speedUp;
        putInterval(entry, "speed_up", line.interval);
        entry["efficiency"] = valueJson(line.efficiency);
        entry["if_independent"] = valueJson(line.ifIndependent);
        entry["interaction"] = valueJson(line.interaction());
    }
    return json;
}

} // namespace

QByteArray comparisonJson(const SessionComparisons& comparisons, const QList<CompareSide>& sides)
{
    Json json{{"format", "twinbench-comparison/1"},
              {"comparisons", Json::array()},
              {"factors", Json::array()},
              {"holdings", tableJson(holdingsTable(sides))},
              {"caveat", launchCaveat}};
    for (const SessionComparison& comparison : comparisons)
        json["comparisons"].push_back(oneComparisonJson(comparison));
    for (const CompareSide& side : sides) {
        for (const FactorStudy& study : side.row.isEmpty() ? factorStudies(*side.session) : std::vector<FactorStudy>())
            json["factors"].push_back(studyJson(side.name, study));
    }
    return dumpJson(json, 2) + '\n';
}

} // namespace twinbench
