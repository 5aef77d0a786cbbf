#pragma once

#include "models/plan/plan_json.h"
#include "tests/models/schedule/played_run.h"

namespace twinbench::test {

/// A search on llama-server at 1K, of the plan with these further fields.
inline Plan searchPlan(const QByteArray& fields, const QByteArray& row = R"("m-Q4_0.gguf")")
{
    const auto plan = parsePlan(R"({"contexts": ["1K"], "output_tokens": 65, "rows": [)" + row + "], " + fields + "}",
                                "/plans", {.tunes = true});
    if (!plan)
        qFatal("%s", qPrintable(plan.error().message()));
    return *plan;
}

/// Each trial takes ten seconds, and decodes at the speed that its setup's name has in `speeds`, or else at 100 tok/s.
struct PlayedSearch : PlayedRun {
    explicit PlayedSearch(const Plan& plan, const QMap<QString, double>& speeds = {}) : PlayedRun(plan)
    {
        secondsPerTrial = 10;
        promptKind = PromptKind::Text;
        alter = [this, speeds](TrialRecord& trial) {
            // A little scatter, as launches have.
            const double speed = speeds.value(nameOfRow(trial.cell.row), 100) *
                                 (1 + 0.005 * ((trial.launch() + (trial.cell.row == "r1")) % 3));
            trial.events = trialOf(trial.cell, 9360, speed).events;
            trial.startedAt = state.now;
            trial.promptKind = promptKind;
            if (spoil)
                spoil(trial);
        };
    }

    QString nameOfRow(const QString& key) const { return builder.session().plan().row(key)->setup.name; }

    int launchesOf(const QString& name) const
    {
        return static_cast<int>(std::ranges::count_if(sent, [&](const RoundRequest& request) {
            return request.trial == 1 && nameOfRow(request.cell.row) == name;
        }));
    }

    /// As the runner does when the scheduler has finished.
    void playToEnd()
    {
        play();
        builder.add(EndRecord{steps.last() == "finish" ? RunEnd::Finished : RunEnd::OutOfTime, state.now});
    }

    std::function<void(TrialRecord&)> spoil;
};

} // namespace twinbench::test
