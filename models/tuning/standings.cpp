#include "models/tuning/standings.h"

#include "models/plan/tuning_plan.h"
#include "models/tuning/search_fit.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

Standing::Status statusFor(Objection::Kind kind)
{
    using Status = Standing::Status;
    constexpr std::array statuses{Status::Failed, Status::NotApplied, Status::SameAsBaseline, Status::NotJudged};
    return statuses[static_cast<size_t>(kind)];
}

QString whyUnmeasured(const CellResult* cell)
{
    if (cell && cell->skip)
        return headingOf(cell->skip->code) + ". " + cell->skip->detail;
    if (!cell || cell->findings.isEmpty())
        return {};
    // Most findings only mark a figure. These take it away.
    const Finding& gravest = *std::ranges::max_element(cell->findings, {}, [](const Finding& finding) {
        return std::pair(infoOf(finding.code).effect,
                         finding.code == FindingCode::ShortOutput || finding.code == FindingCode::OneBlock);
    });
    return headingOf(gravest.code) + ". " + gravest.detail;
}

Standing standingInSearch(const Tuning& tuning, const SearchFit& fit, int row)
{
    using Status = Standing::Status;
    Standing standing{.row = row, .launches = fit.rows[row].launches};
    if (const std::optional<double> measured = fit.rows[row].measured) {
        standing.ratio = std::exp(*measured);
        standing.status = row == Search::baseline ? Status::Baseline : Status::Searched;
    } else if (tuning.search.rows[row].wasTried || (tuning.cells[row] && tuning.cells[row]->skip)) {
        standing.status = Status::NoFigure;
        standing.reason = whyUnmeasured(tuning.cells[row]);
    }
    if (row == Search::baseline && tuning.cells[row]) {
        standing.launches = tuning.cells[row]->launches;
        if (tuning.cells[row]->skip)
            standing.reason = whyUnmeasured(tuning.cells[row]);
    }
    if (const std::optional<Objection>& objection = tuning.objections[row]) {
        standing.status = statusFor(objection->kind);
        standing.reason = objection->reason;
    }
    return standing;
}

const CellResult* qualityCellOf(const RowResult& row)
{
    const auto cell = std::ranges::find_if(row.cells, [](const CellResult& each) { return scores(each.key.mode); });
    return cell == row.cells.end() ? nullptr : &*cell;
}

/// Without the settings that are as the baseline has them.
TextMap changedValues(const Tuning& tuning, int row)
{
    TextMap values = tuning.rows[row]->spec.setup.tags;
    values.removeIf(
        [&](TextMap::iterator tag) { return !tuning.search.rows[row].changes.contains(tag.key() + '=' + *tag); });
    return values;
}

bool alwaysChangesOutput(const TuningResult& result, const QString& tag, const QString& value)
{
    return std::ranges::all_of(result.standings, [&](const Standing& standing) {
        return standing.changesOutput || !standing.ratio ||
               changedValues(result.tuning, standing.row).value(tag) != value;
    });
}

using RatiosByValues = std::vector<std::pair<TextMap, double>>;

SettingEffect effectOf(const RatiosByValues& rows, const QString& tag, const QString& value, const QString& against)
{
    SettingEffect effect{tag, value, against};
    double sum = 0;
    for (const auto& [values, ratio] : rows) {
        TextMap wanted = values;
        if (wanted.take(tag) != value)
            continue;
        if (!against.isEmpty())
            wanted[tag] = against;
        if (const auto other = std::ranges::find(rows, wanted, &RatiosByValues::value_type::first);
            other != rows.end()) {
            sum += std::log(ratio / other->second);
            ++effect.pairs;
        }
    }
    effect.ratio = std::exp(sum / std::max(1, effect.pairs));
    return effect;
}

} // namespace

const Standing& TuningResult::standingOf(int row) const
{
    return *std::ranges::find(standings, row, &Standing::row);
}

int TuningResult::count(Standing::Status status) const
{
    return static_cast<int>(std::ranges::count_if(standings, [&](const Standing& standing) {
        return standing.status == status && standing.row != Search::baseline;
    }));
}

TuningResult tuningResultOf(const Session& session)
{
    using Status = Standing::Status;
    const Plan& plan = session.plan();
    TuningResult result{tuningOf(session)};
    const Tuning& tuning = result.tuning;
    const SearchFit fit = fitSearch(tuning.search);
    for (int row = 0; row < plan.rows.size(); ++row) {
        Standing& standing = result.standings.emplace_back(standingInSearch(tuning, fit, row));
        standing.changesOutput = !outputChangesOf(plan, plan.rows[row]).isEmpty() && !tuning.objections[row];
        if (const auto scored = standing.changesOutput ? scoredRowFor(tuning, plan, row) : std::nullopt)
            standing.quality = qualityCellOf(*tuning.rows[*scored]);
    }
    result.winner = winnerOf(tuning.search);
    for (const Confirmation& confirmation : confirmationsOf(tuning.search)) {
        Standing& standing = result.standings[confirmation.row];
        standing.status = result.winner && result.winner->row == confirmation.row ? Status::Winner
                          : confirmation.showsGain()                              ? Status::Searched
                                                                                  : Status::NotConfirmed;
        standing.ratio = std::exp(confirmation.ratio.mean);
        standing.interval = confirmation.ratio.interval();
        standing.launches = confirmation.pairs;
        result.confirmation = result.winner.value_or(confirmation);
    }
    const bool hasBaseline = result.standings.front().ratio.has_value();
    // If no candidate may run, the baseline is not launched either.
    result.isComplete = (hasBaseline || session.stages().isEmpty()) && !tuning.hasWorkLeft();
    const bool ranOutOfTime = hasBaseline && session.end() && session.end()->reason == RunEnd::OutOfTime;
    const bool allFailed = result.count(Status::Failed) == plan.rows.size() - 1;
    result.hasVerdict = result.winner || ((result.isComplete || ranOutOfTime) && !allFailed);
    const auto rank = [](const Standing& standing) {
        return standing.isRanked() ? std::pair(standing.status == Status::Winner ? -1 : 0, -*standing.ratio)
                                   : std::pair(static_cast<int>(standing.status), 0.0);
    };
    std::stable_sort(result.standings.begin(), result.standings.end(),
                     [&](const Standing& a, const Standing& b) { return rank(a) < rank(b); });
    return result;
}

std::vector<SettingEffect> settingEffects(const TuningResult& result)
{
    RatiosByValues rows;
    QMap<QString, QStringList> valuesOfTags;
    for (int row = 0; row < std::ssize(result.standings); ++row) {
        if (const std::optional<double> ratio = result.standingOf(row).ratio) {
            const TextMap& values = rows.emplace_back(changedValues(result.tuning, row), *ratio).first;
            for (auto tag = values.begin(); tag != values.end(); ++tag)
                valuesOfTags[tag.key()] << *tag;
        }
    }
    std::vector<SettingEffect> effects;
    for (auto tag = valuesOfTags.begin(); tag != valuesOfTags.end(); ++tag) {
        tag->removeDuplicates();
        // Where every combination sets it, its first value is all that the others can be held against.
        const auto meetsBaseline = [&](const QString& value) { return effectOf(rows, tag.key(), value, {}).pairs > 0; };
        const QString against = std::ranges::any_of(*tag, meetsBaseline) ? QString() : tag->first();
        for (const QString& value : std::as_const(*tag)) {
            SettingEffect effect = effectOf(rows, tag.key(), value, against);
            effect.changesOutput = alwaysChangesOutput(result, tag.key(), value);
            if (effect.pairs > 0 && value != against)
                effects.push_back(effect);
        }
    }
    return effects;
}

} // namespace twinbench
