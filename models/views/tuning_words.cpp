#include "models/views/tuning_words.h"

#include "models/common/text.h"
#include "models/plan/secrets.h"
#include "models/plan/tuning_plan.h"
#include "models/tuning/budget.h"
#include "models/views/gap_words.h"
#include "models/views/model_rows.h"
#include "models/views/quality_words.h"
#include "models/views/winner_command.h"
#include "models/views/wording.h"

#include <cmath>

namespace twinbench {
namespace {

QString quotedSetup(const TuningResult& result, int row)
{
    return text("“%1”", oneLine(result.tuning.rows[row]->setupName(), 100));
}

QString baselineWords(const Plan& plan)
{
    return changedSettings({}, plan.rows.first().setup).isEmpty() ? "the defaults" : "the baseline";
}

QString contextOfSearch(const Plan& plan)
{
    const CellKey cell = searchedCell(plan, {});
    const QString streams =
        cell.concurrency > 1 ? " with " + counted(cell.concurrency, streamNoun(cell.mode)) : QString();
    return (plays(cell.mode) ? "starting " : "") + atTier(cell.context) + streams;
}

QString confirmedGap(const LogRatio& ratio)
{
    const Interval range = ratio.interval();
    if (ratio.isWithin(defaultMargin))
        return text("the same within %1", percentText(defaultMargin));
    if (range.low <= 1 && range.high >= 1)
        return text("unresolved (%1)", signedRange(range, "speed"));
    return gapWithInterval(std::exp(ratio.mean), range, ratio.mean > 0 ? "faster" : "slower");
}

QString gainSentence(const Plan& plan, const TuningResult& result)
{
    constexpr std::array verbs{"decodes", "prefills", "reaches the first token", "gets through an agent's turns"};
    const LogRatio& ratio = result.winner->ratio;
    return text("%1 %2 %3 than %4, %5.", quotedSetup(result, result.winner->row),
                verbs[static_cast<size_t>(plan.tune->goal)],
                gapWithInterval(std::exp(ratio.mean), ratio.interval(), "faster", true), baselineWords(plan),
                contextOfSearch(plan));
}

QString progressSentence(const Session& session, const TuningResult& result)
{
    const Search& search = result.tuning.search;
    if (const Standing& baseline = result.standingOf(Search::baseline); baseline.status == Standing::Status::NoFigure)
        return text("The baseline gave no figure, so no setting can be held against it. %1", oneLine(baseline.reason));
    if (const QString reason = result.standingOf(Search::baseline).reason; !reason.isEmpty())
        return text("The baseline could not go on, so nothing is confirmed. %1", oneLine(reason));
    if (!search.stages.empty() && search.stages.back().kind == StageKind::Confirm && !search.stages.back().isOver) {
        const auto pairs = std::ssize(search.stages.back().rows) / 2;
        return text("%1 is being confirmed on fresh launches: %2 of %3 pairs so far.",
                    quotedSetup(result, std::ranges::max(search.stages.back().rows)),
                    pairs - (std::ssize(result.tuning.dueLaunches()) + 1) / 2, pairs);
    }
    const auto candidates = session.plan().rows.size() - 1;
    const int leader = result.standings.front().row;
    return text("%1 of %2 tried%3. Nothing is confirmed yet.", candidates - result.count(Standing::Status::Untried),
                counted(candidates, "candidate"),
                leader == Search::baseline || !result.standings.front().isRanked()
                    ? QString()
                    : text(", and %1 leads", quotedSetup(result, leader)));
}

QStringList noGainSentences(const Plan& plan, const TuningResult& result)
{
    using Status = Standing::Status;
    if (!result.confirmation && !result.isComplete)
        return {"The budget ran out before any setting could be confirmed."};
    if (result.count(Status::Searched) + result.count(Status::NotConfirmed) + result.count(Status::SameAsBaseline) == 0)
        return {text("No candidate could be held against %1.", baselineWords(plan))};
    QStringList sentences{text("Nothing %1beat %2 for %3, %4.",
                               result.count(Status::Untried) > 0 ? "that was tried " : "", baselineWords(plan),
                               goalWords(plan.tune->goal), contextOfSearch(plan))};
    if (const auto& last = result.confirmation) {
        const Interval range = last->ratio.interval();
        // A wide interval rules out little, and "nothing" must not hide that.
        constexpr double gainWorthKnowing = 1.1;
        sentences << text(
            "On %1 of fresh launches the likeliest, %2, came out at %3 (%4).%5", counted(last->pairs, "pair"),
            quotedSetup(result, last->row), signedGap(std::exp(last->ratio.mean)), signedRange(range, "speed"),
            range.high > gainWorthKnowing ? " Launches scatter widely here, so a gain may have gone unseen." : "");
    }
    return sentences;
}

QString costSentence(const Plan& plan, const TuningResult& result)
{
    const TuneGoal goal = plan.tune->goal;
    QStringList parts;
    for (const auto& [metric, noun, isOther] : {std::tuple(Metric::Decode, "decode", goal != TuneGoal::Decode),
                                                {Metric::Prefill, "prefill", goal == TuneGoal::Decode},
                                                {Metric::Ttft, "the first token", goal == TuneGoal::Turn}}) {
        if (const auto ratio = isOther ? confirmedRatio(result.tuning, *result.winner, metric) : std::nullopt)
            parts << text("%1 is %2", noun, confirmedGap(*ratio));
    }
    const std::optional<double> own = result.tuning.cells[result.winner->row]->peakMemoryGb;
    const std::optional<double> ofBaseline = result.tuning.cells[Search::baseline]->peakMemoryGb;
    parts << (own && ofBaseline ? text("peak memory is %1 against %2", metricText(Metric::PeakMemory, own),
                                       metricText(Metric::PeakMemory, ofBaseline))
                                : "memory could not be read");
    return text("With it, %1.", parts.join("; "));
}

QString outputSentence(const TuningResult& result)
{
    const Standing& winner = result.standingOf(result.winner->row);
    const CellResult* cell = winner.quality;
    if (cell && cell->agreement) {
        const Agreement& agreement = *cell->agreement;
        const QString figures =
            text("KL %1 from the baseline, and the same top token %2 of the time, %3", divergenceText(agreement),
                 agreementText(agreement.top1.median), atTier(cell->key.context));
        return text(agreement.isWithinNoise()
                        ? "It can change the output, but no more than the baseline's own rounding does: %1."
                        : "It changes the output: %1.",
                    figures);
    }
    const QString why = cell && cell->skip                                        ? headingOf(cell->skip->code) + '.'
                        : hasRandomWeights(*result.tuning.rows[Search::baseline]) ? "That takes a trained model."
                                                                                  : QString();
    return ("It changes the output, and its KL divergence has not been measured. " + why).trimmed();
}

QStringList winnerSentences(const Session& session, const TuningResult& result)
{
    const Plan& plan = session.plan();
    const RowResult& row = *result.tuning.rows[result.winner->row];
    QStringList sentences{gainSentence(plan, result), costSentence(plan, result)};
    if (result.standingOf(result.winner->row).changesOutput)
        sentences << outputSentence(result);
    if (const Standing& next = result.standings.at(1);
        next.isRanked() && *next.ratio > result.winner->ratio.interval().high) {
        sentences << text("%1 looked faster in the search, from %2, but is not confirmed.",
                          quotedSetup(result, next.row), counted(next.launches, "launch"));
    }
    if (changesSpeculation(plan, row.spec))
        sentences << "What speculation gains depends on the text.";
    if (const QStringList settings = unverifiedSettings(session, row); !settings.isEmpty())
        sentences << text("The server does not say whether it applied %1.", oneLine(listWithAnd(settings), 120));
    if (plan.serverOf(row.spec).isLaunched() && !row.spec.setup.request.isEmpty())
        sentences << text("Each request needs %1.", oneLine(QString::fromUtf8(row.spec.setup.request), 200));
    if (bestCommand(session, result).contains(redactedMark))
        sentences << text("In its command, put your key in place of %1.", redactedMark);
    return sentences << text("The figure rests on %1 of fresh launches.", counted(result.winner->pairs, "pair"));
}

} // namespace

QStringList tuningAnswers(const Session& session, const TuningResult& result)
{
    const Plan& plan = session.plan();
    QStringList sentences = result.winner                            ? winnerSentences(session, result)
                            : result.hasVerdict || result.isComplete ? noGainSentences(plan, result)
                                                                     : QStringList{progressSentence(session, result)};
    if (const QString unranked = unrankedSentence(result); !unranked.isEmpty())
        sentences << unranked;
    if (const int untried = result.count(Standing::Status::Untried);
        session.end() && session.end()->reason == RunEnd::OutOfTime) {
        sentences << text(
            "%1A resume with a budget of about %2 would finish the search.",
            untried > 0 ? text("There was no time for %1 of %2. ", untried, counted(plan.rows.size() - 1, "candidate"))
                        : QString(),
            counted(minutesToFinish(session, result.tuning), "minute"));
    }
    constexpr double overrunWorthSaying = 0.1;
    if (const double over = -budgetOf(session, result.tuning).secondsLeft;
        over > overrunWorthSaying * plan.tune->budgetMinutes * 60)
        sentences << text("Slow launches took it %1 over its budget.", roughDuration(over));
    return sentences;
}

QString unconfirmedNote(const TuningResult& result)
{
    return result.count(Standing::Status::Searched) == 0
               ? QString()
               : "Figures with “about” steered the search, and are not confirmed.";
}

QString goalWords(TuneGoal goal)
{
    constexpr std::array words{"decode speed", "prefill speed", "the time to first token", "an agent's turns"};
    return words[static_cast<size_t>(goal)];
}

QString standingWords(const Standing& standing)
{
    using Status = Standing::Status;
    if (standing.status == Status::Baseline)
        return "baseline";
    if (!standing.isRanked())
        return nameOf(standing.status).replace('-', ' ');
    if (standing.status == Status::NotConfirmed)
        return text("not confirmed (%1)", signedRange(*standing.interval, "speed"));
    return standing.interval ? gapWithInterval(*standing.ratio, standing.interval, "faster", true)
                             : "about " + signedGap(*standing.ratio);
}

QString outputChangeWords(const Standing& standing)
{
    if (standing.quality && standing.quality->agreement)
        return "KL " + divergenceText(*standing.quality->agreement);
    return standing.changesOutput ? "changes the output" : QString();
}

QString unrankedSentence(const TuningResult& result)
{
    using Status = Standing::Status;
    QStringList parts;
    for (const auto& [status, words] : {std::pair(Status::Failed, "failed"),
                                        {Status::NotApplied, "the server did not apply"},
                                        {Status::SameAsBaseline, "ran just like the baseline"},
                                        {Status::NotJudged, "would speculate on text or weights that are not real"},
                                        {Status::NoFigure, "gave no figure"}}) {
        if (const int count = result.count(status); count > 0)
            parts << text("%1 that %2", count, words);
    }
    return parts.isEmpty() ? QString() : text("Not ranked: %1.", listWithAnd(parts));
}

} // namespace twinbench
