#include "tests/app/servers/played_ollama.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QTest>

#include <atomic>

namespace twinbench::test {

/// The faults of Ollama that a real one does not show on demand.
class OllamaTest : public QObject {
    Q_OBJECT

    static bool isTier(const Completion& completion) { return std::abs(completion.promptTokens - 1024) < 12; }

private slots:
    void requestsAreRawWithOneContextLimitAndTheModelIsUnloadedAfter()
    {
        const PlayedOllama ollama;
        const SweepRun sweep(planFor(ollama.server.url(), {1024, 8192}, "qwen3"));
        VERIFY_FINISHED(sweep);
        for (const Completion& completion : ollama.server.completions()) {
            QVERIFY(completion.body["raw"] == true);
            QVERIFY(completion.body["truncate"] == false);
            QVERIFY(completion.body["shift"] == false);
            QCOMPARE(completion.body["options"]["num_ctx"].toInt(), 8448);
        }
        QCOMPARE(sweep.server().contextLimit, 8448);
        QCOMPARE(ollama.contextLimit, 0);
        QVERIFY(hasCode(sweep.cell(1024).findings, FindingCode::CacheUnproven));
        QVERIFY(!hasCode(sweep.cell(1024).findings, FindingCode::ModelReloaded));
        QVERIFY(!sweep.cell(1024, Mode::Cached).serverPrefillTps);
    }

    void cachedCountIsUsedWhereItIsSent()
    {
        const PlayedOllama ollama([](const Completion& completion, QJsonObject& last, Reply&) {
            last["prompt_eval_cached_count"] = completion.cachedTokens;
        });
        const CellResult cell = SweepRun(planFor(ollama.server.url(), {1024})).cell(1024);
        QCOMPARE(cell.cacheProof, CacheProof::Counter);
        const TrialFigures figures = cell.rounds.back().streams[0].figures;
        QCOMPARE(figures.serverPrefillTps, (*figures.promptTokens - *figures.cachedTokens) * 500.0);
    }

    void repeatGuardCostsARetryAndNotTheTtft()
    {
        std::atomic_bool struck = false;
        const PlayedOllama ollama([&](const Completion& completion, QJsonObject& last, Reply& reply) {
            if (isTier(completion) && reply.pieces.size() == 65 && !struck.exchange(true)) {
                reply.pieces.resize(31);
                // Slowly, or a short stall on a busy machine looks like a buffer or an early event, which have no TTFT.
                for (int index = 0; index < reply.pieces.size(); ++index)
                    reply.pieces[index].atMs = 300 + 50 * index;
                last = {};
            }
        });
        Plan plan = planFor(ollama.server.url(), {1024});
        plan.outputTokens = 65;
        const CellResult cell = SweepRun(plan).cell(1024);
        const TrialResult first = cell.rounds.front().streams[0];
        QVERIFY(first.record->ending == Ending::Abandoned);
        QVERIFY(first.figures.ttftMs);
        QVERIFY(!first.figures.decodeTps);
        QVERIFY(cell.rounds.size() >= 2);
        QVERIFY(cell.decodeTps);
    }

    void loadInsideAWarmTrialIsExcluded()
    {
        const PlayedOllama ollama([](const Completion& completion, QJsonObject& last, Reply&) {
            last["load_duration"] = isTier(completion) ? 2e9 : 110e6;
        });
        const CellResult cell = SweepRun(planFor(ollama.server.url(), {1024})).cell(1024);
        QVERIFY(cell.hasFailed());
        QVERIFY(hasCode(cell.findings, FindingCode::ModelReloaded));
    }

    void trialsUnderAnotherWindowAreMeasuredAgainNotPooled()
    {
        const PlayedOllama ollama;
        Plan plan = planFor(ollama.server.url(), {1024});
        SweepRun sweep(plan);
        plan.contexts << 8192;
        plan.trials = 2;
        sweep.resume(plan);
        QVERIFY(hasCode(sweep.cell(1024).rounds.front().findings(), FindingCode::ContextLimitChanged));
        for (const RoundResult& round : sweep.cell(1024).rounds)
            QVERIFY(round.status != Status::Accepted || round.streams[0].visit->server.contextLimit == 8448);
        QCOMPARE(sweep.cell(1024).roundsAccepted, 2);
    }

    void stopUnloadsWhatWasLoaded()
    {
        const PlayedOllama ollama;
        Plan plan = planFor(ollama.server.url());
        plan.trials = 1000;
        SweepRun sweep;
        sweep.onTrial = [](SweepJob& job, const TrialRecord&) { job.stop(); };
        sweep.run(plan);
        QVERIFY(sweep.outcome.kind == RunOutcome::Kind::Stopped);
        QVERIFY(ollama.contextLimit == 0);
    }

    void cloudModelsAreNotOffered()
    {
        const PlayedOllama ollama;
        QCOMPARE(SweepRun(planFor(ollama.server.url(), {256}, "big:cloud")).outcome.error.remedy,
                 "Choose from qwen3:latest.");
    }
};

TWINBENCH_SUITE(OllamaTest)

} // namespace twinbench::test

#include "ollama_test.moc"
