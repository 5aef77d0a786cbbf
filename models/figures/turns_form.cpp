#include "models/analysis/judge_play.h"
#include "models/common/text.h"
#include "models/figures/figure_forms.h"
#include "models/figures/figure_words.h"
#include "models/figures/turn_parts.h"
#include "models/views/play_words.h"

#include <algorithm>
#include <span>

namespace twinbench {
namespace {

/// A play under way is what there is to watch. One that was stopped is shown only if the cell has no other.
const RoundResult* playToShow(const Session& session, const CellResult& cell)
{
    const bool isUnderWay = !session.end() && !cell.unfinished.empty() &&
                            (cell.rounds.empty() ||
                             cell.rounds.back().streams.back().number < cell.unfinished.back().streams.back().number);
    return isUnderWay ? &cell.unfinished.back() : typicalPlayOf(cell);
}

QString labelOfTurn(const TurnRecord& turn, Mode mode)
{
    if (mode == Mode::CacheAudit)
        return turn.auditCase ? auditCaseTitle(*turn.auditCase) : "The first prompt";
    return turn.conversation > 1 ? text("Turn %1 (conversation %2)", turn.number, turn.conversation)
                                 : text("Turn %1", turn.number);
}

QString tipOfTurn(const TrialResult& trial, const TurnResult& turn)
{
    const QString counts = text("%1 prompt tokens, %2 reusable, %3 cached; %4 written",
                                trial.figures.promptTokens.value_or(trial.record->sentTokens), turn.reusableTokens,
                                turn.cachedTokens ? grouped(*turn.cachedTokens) : "no count of those",
                                trial.figures.outputTokens.value_or(trial.timing.tokens));
    return turn.cause ? text("%1\nRead again, because %2.", counts, causeClause(turn, trial.record->turn->pauseMs))
                      : counts;
}

/// Of these turns of the play, which follow each other.
Bar barOfTurns(const RoundResult& play, std::span<const size_t> indexes)
{
    TurnParts parts;
    bool anyFailed = false;
    for (const size_t index : indexes) {
        anyFailed |= play.streams[index].status == Status::Failed;
        if (play.streams[index].status != Status::Failed)
            parts.add(play.play->turns[index]);
    }
    const TrialResult& first = play.streams[indexes.front()];
    const TurnRecord& last = *play.streams[indexes.back()].record->turn;
    Bar bar{.label = indexes.size() == 1 ? labelOfTurn(last, first.record->cell.mode)
                                         : text("Turns %1–%2", first.record->turn->number, last.number),
            .value = parts.totalMs()};
    QStringList notes{bar.value > 0 ? durationText(bar.value) : QString(),
                      parts.wastedMs() > 0 ? durationText(parts.wastedMs()) + " wasted" : QString(),
                      anyFailed ? "failed" : ""};
    notes.removeAll(QString());
    bar.note = notes.join(", ");
    bar.tip = indexes.size() == 1 ? bar.label + '\n' + tipOfTurn(first, play.play->turns[indexes.front()]) : bar.label;
    parts.splitUp(bar);
    return bar;
}

std::vector<Bar> barsOfFirstAgent(const RoundResult& play)
{
    constexpr size_t mostBars = 30;
    std::vector<size_t> own;
    for (size_t index = 0; index < play.streams.size(); ++index) {
        if (play.streams[index].record->stream == play.first().stream && wasPlayed(play.streams[index]))
            own.push_back(index);
    }
    // By the planned length, so that the bars keep their turns while a play grows.
    const size_t planned =
        play.play->isOver ? own.size() : std::max<size_t>(own.size(), play.first().turn->plannedTurns);
    const size_t turnsInBar = (planned + mostBars - 1) / mostBars;
    std::vector<Bar> bars;
    for (size_t start = 0; start < own.size(); start += turnsInBar)
        bars.push_back(barOfTurns(play, std::span(own).subspan(start, std::min(turnsInBar, own.size() - start))));
    return bars;
}

QString whichPlaySentence(const CellResult& cell, const RoundResult& play)
{
    const QString agent = cell.key.concurrency > 1 ? text("One of the %1 agents. ", cell.key.concurrency) : QString();
    if (!play.play->isOver)
        return agent + "The play is not over.";
    if (play.status != Status::Accepted)
        return agent + "The play does not count.";
    return agent + (cell.roundsAccepted > 1 ? text("The median of %1 plays.", cell.roundsAccepted) : "One play.");
}

BarSpec chartOfPlay(const SourceRows& rows, int row, const CellResult& cell, const RoundResult& play,
                    const Figure& figure)
{
    const bool isAudit = cell.key.mode == Mode::CacheAudit;
    BarSpec spec{.axisLabel = "Time to the last token", .bars = barsOfFirstAgent(play), .isDuration = true};
    const FigureReadings readings{.rows = rows, .facets = RowFacets(rows), .all = {{row, &cell}}, .shownRows = {row}};
    FormWords words{.topic = isAudit ? "what the cache survives" : "the conversation, turn by turn",
                    .notes = {whichPlaySentence(cell, play), historySentence(rows[row].session->plan())},
                    .countsTrials = false};
    if (std::ranges::any_of(play.play->turns, &TurnResult::isJudgedByTime))
        words.notes << "Wasted prefill is judged by time.";
    wordsOf(readings, figure, words).writeInto(spec);
    return spec;
}

} // namespace

Result<BarSpec> turnsForm(const SourceRows& rows, const Figure& figure)
{
    const FigureSlice& slice = figure.slice;
    for (int row = 0; row < rows.size(); ++row) {
        for (const CellResult& cell : rows[row].result->cells) {
            const bool isChosen = (slice.tiers.isEmpty() || slice.tiers.contains(cell.key.context)) &&
                                  cell.key.concurrency == slice.concurrency.value_or(cell.key.concurrency);
            if (const RoundResult* play = isChosen ? playToShow(*rows[row].session, cell) : nullptr)
                return chartOfPlay(rows, row, cell, *play, figure);
        }
    }
    return Error{"There is nothing to draw: no conversation has been played here.",
                 "Choose another cell, or run the workload agent or cache-audit."};
}

} // namespace twinbench
