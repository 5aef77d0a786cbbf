#pragma once

#include "models/common/text.h"
#include "models/schedule/scheduler.h"
#include "tests/support/session_builder.h"

#include <functional>

namespace twinbench::test {

/// Plays the runner's part with recorded times, and lists what the scheduler asked for.
struct PlayedRun {
    explicit PlayedRun(const Plan& plan) : builder(plan)
    {
        state.now = builder.session().runs().last().startedAt;
        for (const RowSpec& row : plan.rows)
            state.rows << row.key;
    }

    /// Goes on until the scheduler finishes, or this many more rounds have been sent.
    QStringList play(int mostRounds = 1000)
    {
        steps.clear();
        const qsizetype limit = sent.size() + mostRounds;
        while (sent.size() < limit && steps.size() < 2000 && !(steps.size() > 0 && steps.last().startsWith("finish")))
            std::visit([this](const auto& step) { carryOut(step); }, nextStep(builder.session(), state));
        return steps;
    }

    void carryOut(const step::Open& open)
    {
        steps << (open.errand.isClosingCheck ? "reopen " : "open ") + open.row;
        state.triedClosingCheck |= open.errand.isClosingCheck;
        ServerRecord server{.row = open.row,
                            .dialect = "llama-server",
                            .version = "b1",
                            .label = builder.session().result(open.row).label,
                            .contextLimit = contextLimit,
                            .slotCount = 4};
        state.open = OpenRow{open.row, open.errand};
        if (onOpen)
            onOpen(server);
        if (!state.open->gaveUp)
            builder.add(server);
        state.open->prompts.kind = promptKind;
    }

    void carryOut(step::WarmUp)
    {
        steps << "warm up";
        state.open->warmedUp = true;
        if (onWarmUp)
            onWarmUp(state.open->key);
    }

    void carryOut(step::FitPrompt fit)
    {
        steps << text("fit %1", fit.tokens);
        state.open->fittedLengths << fit.tokens;
    }

    void carryOut(const step::Send& send)
    {
        const RoundRequest& request = send.request;
        const bool measured = request.role == Role::Measure;
        steps << (measured ? text("%1 %2 #%3%4", nameOf(request.cell.mode), request.cell.context, request.trial,
                                  request.attempt > 1 ? " again" : "")
                           : text("%1 %2", nameOf(request.role), request.cell.context));
        sent << request;
        std::vector<TrialRecord> streams = plays(request.cell.mode) ? turnsOf(request) : std::vector<TrialRecord>();
        for (const quint64 salt : streams.empty() ? request.salts : std::vector<quint64>()) {
            TrialRecord& trial = streams.emplace_back(trialOf(request.cell, request.expectedCachedTokens > 0 ? 5 : 40));
            trial.role = request.role;
            trial.trial = request.trial;
            trial.attempt = request.attempt;
            trial.salt = salt;
            trial.laterLaunch = request.launch > 1 ? std::optional(request.launch) : std::nullopt;
            trial.expectedCachedTokens = request.expectedCachedTokens;
            trial.textNumber = request.textNumber;
            if (alter)
                alter(trial);
        }
        const qint64 round = builder.addRound(streams);
        state.open->noteRound(*builder.session().result(request.cell.row).round(round));
        state.now = state.now.addSecs(measured ? secondsPerTrial : 0);
    }

    /// `QualityTest` plays these against servers.
    static void carryOut(const step::Score&) { qFatal("A played run scores no passages."); }

    void carryOut(const step::LeaveOut& leaveOut)
    {
        for (const auto& [cell, reason] : leaveOut.cells) {
            steps << text("leave out %1 %2: %3", nameOf(cell.mode), cell.context, nameOf(reason.code));
            state.leftOut.insert(cell);
            builder.add(SkipRecord{cell, nameOf(reason.code), reason.detail});
        }
    }

    void carryOut(const step::BeginStage& begin)
    {
        steps << nameOf(begin.stage.kind);
        builder.add(begin.stage);
    }

    void carryOut(step::Close)
    {
        steps << "close";
        state.open.reset();
    }

    /// Starts another run, with this plan.
    void resume(const Plan& plan)
    {
        RunRecord run = builder.session().runs().last();
        ++run.seed;
        run.startedAt = plan.tune ? state.now : run.startedAt;
        builder.add(PlanRecord{plan});
        builder.add(run);
        state = {.now = state.now, .rows = state.rows};
    }

    void carryOut(step::Finish finish) { steps << (finish.outOfTime ? "finish out of time" : "finish"); }

    SessionBuilder builder;
    RunState state;
    std::function<void(TrialRecord&)> alter;
    /// It may alter what the server says of itself, or give it up.
    std::function<void(ServerRecord&)> onOpen;
    std::function<void(const QString&)> onWarmUp;
    /// The records of a play.
    std::function<std::vector<TrialRecord>(const RoundRequest&)> turnsOf;
    int contextLimit = 1 << 20;
    PromptKind promptKind = PromptKind::TokenIds;
    int secondsPerTrial = 0;
    QStringList steps;
    QList<RoundRequest> sent;
};

inline Plan planIn(const QList<Mode>& modes, const QList<int>& tiers, int trials = 1, const QStringList& rows = {"a"})
{
    Plan plan = planOf(rows, tiers);
    plan.modes = modes;
    plan.trials = trials;
    return plan;
}

inline QString joined(const QStringList& steps)
{
    return steps.join(", ");
}

} // namespace twinbench::test
