#include "models/predict/requirement.h"

#include "models/common/text.h"
#include "models/input/typed_numbers.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <cmath>

namespace twinbench {

Fulfilment fulfilmentOf(const SpeedRequirement& requirement, const RowResult& row, const Prediction& predicted)
{
    const CellResult* cell = row.cell({row.spec.key, requirement.context});
    const auto failedToFit = [&](const Findings& findings) {
        return hasCode(findings, FindingCode::TooBig) || hasCode(findings, FindingCode::OutOfMemory) ||
               hasCode(findings, FindingCode::OverContext);
    };
    if (cell && cell->roundsAccepted == 0 && cell->origin == Origin::Measured && failedToFit(cell->findings))
        return Fulfilment::Fails;
    if (cell && isImplausible(cell->findings))
        cell = nullptr;
    const auto judge = [](std::optional<double> known, const std::optional<Estimate>& expected, const auto& passes) {
        if (known)
            return passes(*known) ? Fulfilment::Meets : Fulfilment::Fails;
        if (!expected)
            return Fulfilment::Unknown;
        const bool lowPasses = passes(expected->interval->low);
        return lowPasses != passes(expected->interval->high) ? Fulfilment::Borderline
               : lowPasses                                   ? Fulfilment::Predicted
                                                             : Fulfilment::Fails;
    };
    Fulfilment worst = Fulfilment::Meets;
    if (const auto least = requirement.leastDecodeTps) {
        const auto known = cell && cell->decodeTps ? std::optional(cell->decodeTps->median) : std::nullopt;
        worst = judge(known, predicted.decodeTps, [&](double rate) { return rate >= *least; });
    }
    if (const auto most = requirement.mostTtftS) {
        std::optional<double> known;
        if (const auto ms = cell ? tokenMs(Phase::Prefill, *cell) : std::nullopt)
            known = cell->ttftMs ? cell->ttftMs->median : *ms * requirement.context;
        worst = std::max(worst, judge(known, predicted.ttftMs, [&](double ms) { return ms <= *most * 1000; }));
    }
    return worst;
}

RowFilter filterRows(const Session& session, const SpeedRequirement& requirement)
{
    const Predictor predictor(session);
    RowFilter filter;
    std::map<Fulfilment, int> counts;
    for (const RowSpec& spec : session.rows()) {
        const RowResult& row = session.result(spec.key);
        const Fulfilment fulfilment = fulfilmentOf(requirement, row, predictor.at(row, requirement.context));
        ++counts[fulfilment];
        if (fulfilment >= Fulfilment::Unknown)
            filter.hidden << spec.key;
    }
    QStringList limits;
    if (requirement.leastDecodeTps)
        limits << QString::number(*requirement.leastDecodeTps) + " tok/s";
    if (requirement.mostTtftS)
        limits << QString::number(*requirement.mostTtftS) + " s";
    filter.summary = text("%1 of %2 keep %3 at %4", counts[Fulfilment::Meets] + counts[Fulfilment::Predicted],
                          session.rows().size(), limits.join(" and "), tierText(requirement.context));
    for (const Fulfilment undecided : {Fulfilment::Borderline, Fulfilment::Unknown}) {
        if (counts[undecided] > 0)
            filter.summary += text(", %1 %2", counts[undecided], nameOf(undecided));
    }
    return filter;
}

SpeedRequirement suggestedRequirement(const Session& session)
{
    std::map<int, std::vector<double>> decodes;
    std::map<int, std::vector<double>> waits;
    for (const RowResult* row : session.results()) {
        for (const CellResult& cell : row->cells) {
            if (isCurveCell(cell.key) && cell.decodeTps)
                decodes[cell.key.context].push_back(cell.decodeTps->median);
            if (isCurveCell(cell.key) && cell.ttftMs)
                waits[cell.key.context].push_back(cell.ttftMs->median / 1000);
        }
    }
    const auto& held = decodes.empty() ? waits : decodes;
    if (held.empty())
        return {32 * 1024};
    std::vector<double> values = held.rbegin()->second;
    std::sort(values.begin(), values.end());
    const double middle = values[(values.size() - 1) / 2];
    // Rounded to two digits, in the direction that keeps the middle row.
    const double step = std::pow(10, std::floor(std::log10(middle)) - 1);
    return decodes.empty() ? SpeedRequirement{held.rbegin()->first, {}, std::ceil(middle / step) * step}
                           : SpeedRequirement{held.rbegin()->first, std::floor(middle / step) * step};
}

Result<std::optional<SpeedRequirement>> parseRequirement(const QString& leastDecodeTps, const QString& mostTtftS)
{
    std::optional<double> limits[2];
    for (const int index : {0, 1}) {
        const QString typed = (index == 0 ? leastDecodeTps : mostTtftS).trimmed();
        const auto number = readNumber(typed);
        if (number && (number->unit.isEmpty() || number->unit == (index == 0 ? "tok/s" : "s")))
            limits[index] = number->value;
        else if (!typed.isEmpty())
            return Error{
                text("“%1” is not a %2.", oneLine(typed, 40), index == 0 ? "rate in tok/s" : "time in seconds"),
                "Write a number above 0."};
    }
    return limits[0] || limits[1] ? std::optional(SpeedRequirement{0, limits[0], limits[1]}) : std::nullopt;
}

Result<QList<int>> parsePredictedTiers(const QString& typed)
{
    constexpr qsizetype mostTiers = 100;
    const QStringList items = splitList(typed);
    if (items.size() > mostTiers)
        return Error{text("At most %1 tiers can be predicted at once.", mostTiers), "Name fewer."};
    QList<int> tiers;
    for (const QString& item : items) {
        const auto tier = parseTier(item);
        if (!tier)
            return tier.error();
        if (!tiers.contains(*tier))
            tiers << *tier;
    }
    return tiers;
}

} // namespace twinbench
