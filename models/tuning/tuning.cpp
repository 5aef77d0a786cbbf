#include "models/tuning/tuning.h"

#include "models/plan/tuning_plan.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

QStringList changedTags(const Setup& baseline, const Setup& setup)
{
    QStringList changes;
    for (auto tag = setup.tags.begin(); tag != setup.tags.end(); ++tag) {
        if (*tag != unchangedValue && *tag != baseline.tags.value(tag.key()))
            changes << tag.key() + '=' + *tag;
    }
    return changes;
}

bool hasHadAllTrials(const CellResult* cell, int launch, int trials)
{
    if (!cell || !cell->progress.byLaunch.contains(launch))
        return false;
    const LaunchProgress& progress = cell->progress.byLaunch.at(launch);
    return progress.firstUntried > trials && progress.retries.empty();
}

void addStages(Tuning& tuning, const Session& session)
{
    const Plan& plan = session.plan();
    // A server that stays up may remember a prompt from another row's visit.
    const bool sharesPrompts = plan.serverOf(plan.rows.first()).isLaunched();
    std::vector<int> launchCounts(tuning.rows.size());
    int textRound = 0;
    for (const StageRecord& record : session.stages()) {
        const auto stage = static_cast<int>(tuning.search.stages.size());
        tuning.search.stages.push_back({.kind = record.kind, .isOver = true});
        for (int place = 0; place < record.rows.size(); ++place) {
            const bool opensPair = record.kind == StageKind::Confirm && place % 2 == 0;
            textRound += !sharesPrompts || place == 0 || opensPair;
            const RowSpec* spec = plan.row(record.rows[place]);
            if (!spec)
                continue;
            const auto row = static_cast<int>(spec - plan.rows.data());
            const int number = ++launchCounts[row];
            tuning.search.stages.back().rows.push_back(row);
            tuning.launches.push_back(
                {row, stage, place, number, textRound - 1, hasHadAllTrials(tuning.cells[row], number, plan.trials)});
        }
    }
}

void addSpeeds(Tuning& tuning, const Session& session)
{
    const Metric metric = metricOf(session.plan().tune->goal);
    for (const Tuning::Launch& launch : tuning.launches) {
        if (!launch.isFinished)
            continue;
        tuning.search.rows[launch.row].wasTried = true;
        const RoundResult& last = *tuning.lastRoundOf(launch);
        std::optional<Objection>& objection = tuning.objections[launch.row];
        const std::optional<double> speed = tuning.logSpeedOf(launch, metric);
        // A setting that works only now and then is no winner.
        if (!speed && last.status == Status::Failed && launch.row != Search::baseline && !objection)
            objection = {Objection::Kind::Failed, "All trials of a launch failed. " + last.first().error};
        if (speed && (!objection || objection->kind == Objection::Kind::SameAsBaseline)) {
            const auto run = static_cast<int>(session.runs().indexOf(last.streams.front().visit->run));
            tuning.search.launches.push_back({launch.row, launch.stage, launch.place, run, *speed});
        }
    }
}

} // namespace

std::vector<Tuning::Launch> Tuning::dueLaunches() const
{
    const auto latest = static_cast<int>(search.stages.size()) - 1;
    std::vector<Launch> due = launches;
    std::erase_if(due, [&](const Launch& launch) {
        return launch.stage != latest || launch.isFinished || objections[launch.row].has_value();
    });
    // Once the finalist is out, the baseline has nothing to be held against.
    const auto isOut = [&](int row) { return objections[row].has_value(); };
    if (latest >= 0 && search.stages.back().kind == StageKind::Confirm &&
        std::ranges::any_of(search.stages.back().rows, isOut))
        due.clear();
    return due;
}

const RoundResult* Tuning::lastRoundOf(const Launch& launch) const
{
    const CellResult* cell = cells[launch.row];
    if (!cell)
        return nullptr;
    const auto last = std::find_if(cell->rounds.rbegin(), cell->rounds.rend(),
                                   [&](const RoundResult& round) { return round.first().launch() == launch.number; });
    return last == cell->rounds.rend() ? nullptr : &*last;
}

std::optional<double> Tuning::logSpeedOf(const Launch& launch, Metric metric) const
{
    const std::optional<Estimate> figure = cells[launch.row] ? figureOf(*cells[launch.row], metric) : std::nullopt;
    const std::vector<double> samples = figure ? figure->samplesByLaunch()[launch.number] : std::vector<double>();
    if (samples.empty())
        return std::nullopt;
    // It is times that are averaged. A mean of rates would let one text that speculation guesses well outweigh the
    // rest.
    double time = 0;
    for (const double sample : samples)
        time += metricInfo(metric).better == Better::Higher ? 1 / sample : sample;
    const double speed = -std::log(time / static_cast<double>(samples.size()));
    return std::isfinite(speed) ? std::optional(speed) : std::nullopt;
}

bool Tuning::hasWorkLeft() const
{
    return !dueLaunches().empty() || nextStage(search, {.confirmingPairs = 1}, 0);
}

Tuning tuningOf(const Session& session)
{
    const Plan& plan = session.plan();
    Tuning tuning;
    for (const RowSpec& spec : plan.rows) {
        const RowResult& row = session.result(spec.key);
        tuning.objections.push_back(tuning.rows.empty() ? std::nullopt : objectionTo(session, row));
        tuning.rows.push_back(&row);
        tuning.cells.push_back(row.cell(searchedCell(plan, spec.key)));
        tuning.search.rows.push_back({changedTags(plan.rows.first().setup, spec.setup)});
    }
    addStages(tuning, session);
    addSpeeds(tuning, session);
    for (size_t row = 0; row < tuning.rows.size(); ++row)
        tuning.search.rows[row].canWin = !tuning.objections[row];
    if (!tuning.dueLaunches().empty())
        tuning.search.stages.back().isOver = false;
    return tuning;
}

Metric metricOf(TuneGoal goal)
{
    constexpr std::array metrics{Metric::Decode, Metric::Prefill, Metric::Ttft, Metric::PlayTime};
    return metrics[static_cast<size_t>(goal)];
}

std::optional<LogRatio> confirmedRatio(const Tuning& tuning, const Confirmation& confirmation, Metric metric)
{
    Search inMetric{tuning.search.rows, tuning.search.stages};
    for (const Tuning::Launch& launch : tuning.launches) {
        const auto speed = launch.stage == confirmation.stage ? tuning.logSpeedOf(launch, metric) : std::nullopt;
        if (speed)
            inMetric.launches.push_back({launch.row, launch.stage, launch.place, 0, *speed});
    }
    const std::vector<Confirmation> confirmations = confirmationsOf(inMetric);
    return confirmations.empty() ? std::nullopt : std::optional(confirmations.front().ratio);
}

std::optional<int> scoredRowFor(const Tuning& tuning, const Plan& plan, int row)
{
    const TextMap changes = outputChangesOf(plan, plan.rows[row]);
    if (changes.isEmpty() || hasRandomWeights(*tuning.rows[Search::baseline]))
        return std::nullopt;
    std::optional<int> simplest;
    for (int other = 1; other < plan.rows.size(); ++other) {
        const auto& visit = tuning.rows[other]->visit;
        const bool isSimpler =
            !simplest || tuning.search.rows[other].changes.size() < tuning.search.rows[*simplest].changes.size();
        if (visit && !visit->server.speculative && !tuning.objections[other] && isSimpler &&
            outputChangesOf(plan, plan.rows[other]) == changes)
            simplest = other;
    }
    return simplest;
}

} // namespace twinbench
