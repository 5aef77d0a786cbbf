// How punctual the requests of many agents are, and how long Twinbench itself takes between two turns.

#include "models/plan/plays.h"
#include "tests/bench/report.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"

#include <QCoreApplication>

using namespace twinbench;
using namespace twinbench::test;

namespace {

/// Answers without reading the prompt, so that the server takes next to nothing from the two cores that it shares.
Script quickScript(int tokens, double gapMs)
{
    return {.route = [=](const Request& request) -> std::optional<Reply> {
        if (request.path != "/v1/completions")
            return std::nullopt;
        Reply reply;
        for (int index = 0; index < tokens; ++index)
            reply.pieces << Piece{20 + index * gapMs, R"(data: {"choices":[{"text":" ab","token_ids":[1234]}]})"
                                                      "\n\n"};
        reply.pieces << Piece{reply.pieces.last().atMs, R"(data: {"choices":[{"finish_reason":"stop"}]})"
                                                        "\n\ndata: [DONE]\n\n"};
        return reply;
    }};
}

QList<TrialRecord> turnsPlayed(const ScriptedServer& server, int tier, int agents, bool asText)
{
    Plan plan = withWorkload(planFor(server.url(), {tier}), WorkloadKind::Agent);
    plan.concurrency = {agents};
    plan.trials = 1;
    plan.outputTokens = 40;
    plan.play.turns = 40;
    const SweepRun sweep(plan);
    const QList<TrialRecord> turns = sweep.trialsAs(Role::Measure);
    if (!sweep.finished() || turns.size() != 40 * agents || (turns.first().promptKind == PromptKind::Text) != asText)
        qFatal("The play did not go as planned. %s", qPrintable(sweep.outcome.error.message()));
    return turns;
}

void measureLateness(bench::Report& report)
{
    const ScriptedServer server(quickScript(40, 30));
    std::vector<double> lateMs;
    for (const TrialRecord& turn : turnsPlayed(server, 4096, 32, false))
        lateMs.push_back(toMs(turn.turn->lateUs));
    report.note("32 agents: the median request is late by", median(lateMs).value(), "ms");
    report.note("the latest by", quantile(lateMs, 1).value(), "ms");
    report.atMost("the 99th percentile", quantile(lateMs, 0.99).value(), 1, "ms");
}

void measureOwnTime(bench::Report& report, bool asText)
{
    Script script = quickScript(10, 2);
    script.route = [asText, quick = script.route](const Request& request) {
        return asText && request.body.endsWith("]}") ? Reply::plain("prompt must be a string", 400) : quick(request);
    };
    const QList<TrialRecord> turns = turnsPlayed(ScriptedServer(script), 128 * 1024, 1, asText);
    std::vector<double> ownMs;
    for (qsizetype index = 1; index < turns.size(); ++index) {
        const TrialRecord& last = turns[index - 1];
        if (turns[index].sentTokens >= 128 * 1024)
            ownMs.push_back(toMs(turns[index].offsetUs - last.offsetUs - timeStream(last.events, {}).lastUs));
    }
    report.atMost(asText ? "from a reply to the next request of 128K or more, as text: median"
                         : "from a reply to the next request of 128K or more, as ids: median",
                  median(ownMs).value(), 20, "ms");
    report.note("the longest", quantile(ownMs, 1).value(), "ms");
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    bench::Report report;
    measureLateness(report);
    measureOwnTime(report, false);
    measureOwnTime(report, true);
    return report.exitCode();
}
