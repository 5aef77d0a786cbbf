#include "models/editor/play_evidence.h"

#include "models/common/text.h"
#include "models/views/play_words.h"

namespace twinbench {

QStringList playFacts(const CellResult& cell, const Plan& plan)
{
    if (!plays(cell.key.mode) || cell.roundsAccepted == 0)
        return {};
    QStringList facts;
    if (const TurnLimits& limits = plan.play.limits; limits.areSet()) {
        const Attainment met = attainmentOf(cell, limits);
        facts << text(
            "%1 of %2 missed %3. Each agent's first turn is not judged, nor any before all had begun or after "
            "one had finished.",
            met.misses, counted(met.turns, "turn"), limitsText(limits));
    }
    const RoundResult& play = *typicalPlayOf(cell);
    std::optional<double> longestGapMs;
    std::map<QString, std::pair<int, double>> losses;
    for (size_t index = 0; index < play.streams.size(); ++index) {
        const TurnResult& turn = play.play->turns[index];
        const qint64 pauseMs = play.streams[index].record->turn->pauseMs;
        longestGapMs = std::max(longestGapMs, turn.longestGapMs);
        if (turn.cause) {
            auto& [count, ms] =
                losses[causeClause(turn, pauseMs) + ". " + settingToTry(turn, pauseMs, cell.visit->server.dialect)];
            ++count;
            ms += *turn.lostMs;
        }
    }
    if (longestGapMs)
        facts << text("While another agent's prompt was read, a reply stood still for up to %1.",
                      durationText(longestGapMs));
    for (const auto& [why, loss] : losses)
        facts << text("In a typical play, %1 lost %2, because %3", counted(loss.first, "turn"),
                      durationText(loss.second), why);
    return facts << historySentence(plan);
}

QStringList turnFacts(const RoundResult& round, const TrialResult& trial)
{
    if (!round.play || trial.status == Status::Failed)
        return {};
    const TurnResult& turn = round.play->turns.at(static_cast<size_t>(&trial - round.streams.data()));
    QStringList facts{text("%1 could have been reused.", counted(turn.reusableTokens, "token"))};
    if (turn.cause) {
        facts << text("%1%2 went to reading them again, because %3.", turn.isJudgedByTime ? "Judged by time, " : "",
                      durationText(turn.lostMs), causeClause(turn, trial.record->turn->pauseMs));
    }
    return facts;
}

} // namespace twinbench
