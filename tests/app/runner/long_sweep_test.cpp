#include "app/async/clock.h"
#include "app/storage/annotations.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QTest>

#include <atomic>

namespace twinbench::test {

/// Time passes only when the runner rests or a test says so.
struct StillClock : Clock {
    QDateTime now() const override { return QDateTime({2026, 1, 2}, {6, 0}).addMSecs(restedMs); }
    qint64 asleepMs() const override { return sleptMs; }
    Task<> rest(qint64 milliseconds) override
    {
        restedMs += milliseconds;
        co_return;
    }

    std::atomic<qint64> restedMs = 0;
    std::atomic<qint64> sleptMs = 0;
};

class LongSweepTest : public QObject {
    Q_OBJECT

    static Plan uncachedPlan(const QString& url, const QList<int>& contexts, int trials)
    {
        Plan plan = planFor(url, contexts);
        plan.modes = {Mode::Uncached};
        plan.trials = trials;
        return plan;
    }

private slots:
    void resumeKeepsFinishedTrialsAndFlagsAChangedServer()
    {
        std::atomic_bool updated = false;
        const ScriptedServer server({.ownedBy = "vllm",
                                     .alter =
                                         [&](const Completion& completion, Reply& reply) {
                                             if (completion.promptTokens == 400 && !updated)
                                                 reply = {.finish = Reply::Finish::StaySilent};
                                         },
                                     .route =
                                         [&](const Request& request) {
                                             return request.path == "/version"
                                                        ? std::optional(Reply::json({{"version", updated ? "2" : "1"}}))
                                                        : std::nullopt;
                                         }});
        SweepRun sweep;
        sweep.onProgress = [&](SweepJob& job, const Progress& progress) {
            if (!updated && progress.cell && progress.cell->context == 400)
                job.stop();
        };
        sweep.run(uncachedPlan(server.url(), {200, 300, 400}, 2));
        QCOMPARE(sweep.outcome.kind, RunOutcome::Kind::Stopped);
        QCOMPARE(sweep.session.end()->reason, RunEnd::Stopped);
        QVERIFY(sweep.cell(400).rounds.empty());
        const quint64 firstSalt = sweep.cell(300).rounds.front().first().salt;

        updated = true;
        sweep.resume();
        VERIFY_FINISHED(sweep);
        for (const int tier : {200, 300, 400})
            QCOMPARE(sweep.cell(tier).roundsAccepted, 2);
        QCOMPARE(sweep.cell(300).rounds.front().first().salt, firstSalt);
        QCOMPARE(sweep.session.runs().size(), 2);
        QVERIFY(sweep.session.runs()[0].seed != sweep.session.runs()[1].seed);
        QVERIFY(hasCode(sweep.cell(300).findings, FindingCode::ServerChanged));
        QVERIFY(sweep.warnings.contains("went on with vllm 2"));

        const qint64 records = sweep.session.lastNumber();
        sweep.resume();
        QCOMPARE(sweep.session.lastNumber(), records);
    }

    void revisionAddsWorkButCannotMixKinds()
    {
        const ScriptedServer server;
        Plan plan = uncachedPlan(server.url(), {200}, 1);
        SweepRun sweep(plan);
        plan.contexts << 300;
        plan.rows[0].moreTrials[200] = 2;
        sweep.resume(plan);
        QCOMPARE(sweep.cell(200).roundsAccepted, 3);
        QCOMPARE(sweep.cell(300).roundsAccepted, 1);
        plan.outputTokens = 5;
        sweep.resume(plan);
        QCOMPARE(sweep.outcome.kind, RunOutcome::Kind::NotStarted);
        QVERIFY(sweep.outcome.error.cause.contains("4 output tokens"));
        QCOMPARE(loadSession(sweep.request.sessionPath)->session.plan().outputTokens, 4);
    }

    void resumeTakesNeitherAnotherServerNorOtherWeights()
    {
        auto server = std::make_unique<ScriptedServer>();
        const int port = server->port();
        Plan plan = uncachedPlan(server->url(), {200}, 1);
        SweepRun sweep(plan);
        const ScriptedServer other;
        sweep.resume(uncachedPlan(other.url(), {200}, 2));
        QVERIFY(sweep.outcome.error.cause.contains("another model, server or setup"));
        server.reset();
        const ScriptedServer swapped({.models = {"big-70b-Q8_0"}, .port = port});
        plan.trials = 2;
        sweep.resume(plan);
        QVERIFY(sweep.outcome.error.cause.contains("other weights"));
        QCOMPARE(sweep.session.result("r1").label.model, "scripted-7b");
        QCOMPARE(sweep.cell(200).roundsAccepted, 1);
    }

    void rowsWithOneLabelAreToldApart()
    {
        const ScriptedServer server({.models = {"one/m-4bit", "two/m-4bit"}});
        Plan plan = uncachedPlan(server.url(), {200}, 1);
        plan.rows = {{"r1", "server", "one/m-4bit"}, {"r2", "server", "two/m-4bit"}};
        const SweepRun sweep(plan);
        QVERIFY(sweep.session.result("r1").title() != sweep.session.result("r2").title());
    }

    void pauseSendsNothingUntilItEnds()
    {
        const ScriptedServer server;
        SweepRun sweep;
        qsizetype sentAtPause = -1;
        bool asked = false;
        sweep.onTrial = [&](SweepJob& job, const TrialRecord&) {
            if (!std::exchange(asked, true))
                job.setPaused(true);
        };
        sweep.onProgress = [&](SweepJob& job, const Progress& progress) {
            if (progress.paused) {
                sentAtPause = server.completions().size();
                QCOMPARE(sentAtPause, sweep.trials.size());
                AnnotationQueue::instance().add(sweep.request.sessionPath, {AnnotationKind::Note, 0, "while paused"});
                job.setPaused(false);
            }
        };
        sweep.run(uncachedPlan(server.url(), {200}, 100));
        QVERIFY(sentAtPause > 0);
        QVERIFY(sentAtPause < 100);
        QCOMPARE(sweep.cell(200).roundsAccepted, 100);
        QCOMPARE(sweep.session.note(), "while paused");
    }

    void finishByMeasuresEveryCellBeforeItRepeats()
    {
        const ScriptedServer server({.models = {"a", "b"}});
        Plan plan = uncachedPlan(server.url(), {200, 300}, 50);
        plan.rows = {{.server = "server", .id = "a"}, {.server = "server", .id = "b"}};
        plan.assignRowKeys();
        plan.cooldownS = 600;
        plan.finishBy = QTime(6, 55);
        SweepRun sweep;
        sweep.request.clock = std::make_shared<StillClock>();
        sweep.run(plan);
        QCOMPARE(sweep.session.end()->reason, RunEnd::OutOfTime);
        QCOMPARE(sweep.trialsAs(Role::Measure).size(), 6);
        QVERIFY(!sweep.cell(300, Mode::Uncached, 1, 1).rounds.empty());
    }

    void repeatsUntilTheIntervalIsNarrowOrTheCapIsReached()
    {
        // Two trials that took the same time to the microsecond would give an interval of no width.
        const ScriptedServer server({.alter = [](const Completion& completion, Reply& reply) {
            for (Piece& piece : reply.pieces)
                piece.atMs += completion.index % 2;
        }});
        Plan plan = uncachedPlan(server.url(), {200}, 1);
        plan.repeatUntil = {1e-9, 5};
        const SweepRun capped(plan);
        QCOMPARE(capped.cell(200).roundsAccepted, 5);
        QVERIFY2(capped.warnings.contains("1 cell did not come within"), qPrintable(capped.warnings));
        plan.repeatUntil = {1e30, 5};
        const SweepRun reached(plan);
        QCOMPARE(reached.cell(200).roundsAccepted, 2);
        QVERIFY(!reached.warnings.contains("did not come within"));
    }

    void sleepExcludesTheTrialAndCostsARetry()
    {
        const auto clock = std::make_shared<StillClock>();
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply&) {
            if (completion.promptTokens == 200)
                clock->sleptMs = 90'000;
        }});
        SweepRun sweep;
        sweep.request.clock = clock;
        sweep.run(uncachedPlan(server.url(), {200}, 1));
        QVERIFY(hasCode(sweep.cell(200).rounds.front().findings(), FindingCode::Slept));
        QCOMPARE(sweep.cell(200).rounds.front().status, Status::Excluded);
        QCOMPARE(sweep.cell(200).roundsAccepted, 1);
    }

    void serverThatGoesAwayLeavesItsCellsForAResume()
    {
        auto server = std::make_unique<ScriptedServer>(Script{.alter = [](const Completion& completion, Reply& reply) {
            if (completion.promptTokens == 300)
                reply = {.finish = Reply::Finish::StaySilent};
        }});
        const int port = server->port();
        SweepRun sweep;
        sweep.request.timeouts.comebackMs = 0;
        sweep.onProgress = [&](SweepJob&, const Progress& progress) {
            if (progress.cell && progress.cell->context == 300)
                server.reset();
        };
        sweep.run(uncachedPlan(server->url(), {200, 300, 400}, 1));
        QVERIFY(sweep.cell(400).hasFailed());
        QVERIFY(sweep.cell(400).rounds.empty());
        QVERIFY(sweep.warnings.contains("stopped answering"));

        sweep.onProgress = {};
        const ScriptedServer again({.port = port});
        sweep.resume();
        QCOMPARE(sweep.cell(400).roundsAccepted, 1);
    }

    void coldStartIsRefusedWhereNothingCanBeRestarted()
    {
        const ScriptedServer server;
        Plan plan = planFor(server.url());
        plan.modes = {Mode::ColdStart};
        const SweepRun refused(plan);
        QCOMPARE(refused.outcome.kind, RunOutcome::Kind::NotStarted);
        QVERIFY(refused.outcome.error.cause.contains("no call to unload"));
        QVERIFY(!QFile::exists(refused.request.sessionPath));
        plan.modes << Mode::Uncached;
        QCOMPARE(SweepRun(plan).cell(256, Mode::ColdStart).skip->code, FindingCode::NoColdStart);
    }
};

TWINBENCH_SUITE(LongSweepTest)

} // namespace twinbench::test

#include "long_sweep_test.moc"
