// Searches on a real llama-server, with the reference model: one from a baseline that is set badly, and several among
// settings that do nothing.

#include "app/process/programs.h"
#include "models/editor/settings_question.h"
#include "models/plan/default_plan.h"
#include "models/tuning/standings.h"
#include "tests/bench/report.h"
#include "tests/support/run_sweep.h"

#include <QCoreApplication>

#include <cmath>

using namespace twinbench;
using namespace twinbench::test;

namespace {

Plan searchOf(const QStringList& baseline, TuneGoal goal, const QString& settings)
{
    Plan plan = baselinePlan({llamaServerName, launchedLlamaServer(), {"reference:small:Q4_0"}},
                             QStringList{"-t", "1"} + baseline, goal, 256);
    plan.outputTokens = 33;
    return *planOfSearch(plan, *parseOtherSettings(settings));
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    qputenv("TWINBENCH_GUARD", TWINBENCH_PROGRAM);
    if (const auto found = findProgram(llamaServerName); !found) {
        std::puts(qPrintable(found.error().message()));
        return 1;
    }
    bench::Report report;
    const SweepRun bad(searchOf({"-ub", "8"}, TuneGoal::Prefill, "-ub 4,16,256 --timeout 500"));
    const auto winner = tuningResultOf(bad.session).winner;
    report.atLeast("From -ub 8: the winner's prefill speed, at the low end", winner ? winner->ratio.interval().low : 0,
                   1.03, "×");
    report.note("The same, as confirmed", winner ? std::exp(winner->ratio.mean) : 0, "×");

    const int searches = argc > 1 ? QByteArray(argv[1]).toInt() : 6;
    int gains = 0;
    int confirmed = 0;
    int unfinished = 0;
    double luckiest = 1;
    for (int number = 0; number < searches; ++number) {
        const SweepRun idle(searchOf({}, number % 2 == 0 ? TuneGoal::Decode : TuneGoal::Prefill,
                                     "--timeout 501,502,503,504,505,506,507,508"));
        const TuningResult result = tuningResultOf(idle.session);
        gains += result.winner.has_value();
        confirmed += result.confirmation.has_value();
        unfinished += !result.isComplete;
        luckiest = std::max(luckiest, result.standings.front().ratio.value_or(1));
    }
    report.note("Searches among eight settings that do nothing", searches, "");
    report.note("Of those, with a finalist that had to be tested", confirmed, "");
    report.note("The best figure in any of their rankings", luckiest, "×");
    report.atMost("False gains, and searches that did not finish", gains + unfinished, 0, "");
    return report.exitCode();
}
