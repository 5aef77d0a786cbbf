#include "app/storage/files.h"
#include "tests/app/runner/launchable_server.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class LaunchTest : public QObject {
    Q_OBJECT

    static QByteArray logsOf(const SweepRun& sweep) { return serverLogsOf(sweep.request.sessionPath); }

private slots:
    void oneProcessARowWithItsSetupAndNoShell()
    {
        Plan plan = launchPlan({}, {256, 512});
        plan.rows << RowSpec{.server = "server",
                             .setup = {.args = {"$(touch x); a b"}, .env = {{"SCRIPTED_SETTING", "set by the setup"}}}};
        plan.assignRowKeys();
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        const QByteArray logs = logsOf(sweep);
        // The first row is launched once more, for the closing check.
        QCOMPARE(logs.count("pid "), 3);
        QCOMPARE(logs.count("|$(touch x); a b\nset by the setup\n"), 1);
        QCOMPARE(survivorsIn(logs), {});
        QVERIFY(sweep.cell(512, Mode::Uncached, 1, 1).peakMemoryGb > 0);
    }

    void stopEndsTheServer()
    {
        Plan plan = launchPlan();
        plan.trials = 1000;
        SweepRun sweep;
        sweep.onTrial = [](SweepJob& job, const TrialRecord&) { job.stop(); };
        sweep.run(plan);
        QCOMPARE(sweep.outcome.kind, RunOutcome::Kind::Stopped);
        QVERIFY(logsOf(sweep).contains("pid "));
        QVERIFY(survivorsIn(logsOf(sweep)).isEmpty());
    }

    void failedStartShowsTheLastLines()
    {
        const SweepRun sweep(launchPlan({"--fail-start"}));
        QCOMPARE(sweep.outcome.kind, RunOutcome::Kind::NotStarted);
        QVERIFY2(sweep.outcome.error.cause.contains("exited with code 3"), qPrintable(sweep.outcome.error.cause));
        QVERIFY(sweep.outcome.error.cause.contains("the weights are damaged"));
        QVERIFY(!QFile::exists(sweep.request.sessionPath));
    }

    void rowThatCannotStartDoesNotEndTheSweep()
    {
        Plan plan = launchPlan();
        plan.rows.prepend({.server = "server", .setup = {.args = {"--fail-start"}}});
        plan.assignRowKeys();
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QVERIFY(sweep.cell(256).hasFailed());
        QVERIFY(sweep.cell(256).skip->detail.contains("the weights are damaged"));
        QCOMPARE(sweep.cell(256, Mode::Uncached, 1, 1).roundsAccepted, 1);
    }

    void serverThatDiesIsRestarted()
    {
        SweepRun sweep;
        sweep.run(launchPlan({"--exit-once", sweep.folder.filePath("died")}, {256, 1000}));
        QVERIFY(hasCode(sweep.cell(1000).rounds.front().findings(), FindingCode::CutStream));
        QCOMPARE(sweep.cell(1000).roundsAccepted, 1);
        QCOMPARE(sweep.cell(1000, Mode::Cached).roundsAccepted, 1);
        QCOMPARE(logsOf(sweep).count("pid "), 2);
    }

    void outOfMemorySkipsLargerTiersAndMeasuresTheSmallestAgain()
    {
        for (const char* fault : {"--oom-at", "--kill-at"}) {
            const SweepRun sweep(launchPlan({fault, "4000"}, {256, 4096, 8192}));
            VERIFY_FINISHED(sweep);
            QVERIFY(hasCode(sweep.cell(4096).findings, FindingCode::OutOfMemory));
            QVERIFY(sweep.cell(4096).hasFailed());
            QVERIFY(sweep.cell(8192).rounds.empty());
            QVERIFY(sweep.cell(8192).skip->detail.contains("out of memory at 4K"));
            QCOMPARE(sweep.trials.last().role, Role::Sentinel);
            QCOMPARE(sweep.trials.last().ending, Ending::Complete);
        }
    }

    void anAttachedServerThatStaysBrokenIsNotMeasuredOn()
    {
        std::atomic_bool isBroken = false;
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            if (completion.promptTokens >= 4000)
                isBroken = true;
            if (isBroken)
                reply =
                    Reply::plain(R"({"error":"[METAL] Command buffer execution failed: Insufficient Memory"})", 500);
        }});
        const SweepRun sweep(planFor(server.url(), {256, 4096, 8192}));
        const QString said = sweep.warnings + sweep.outcome.error.message();
        QVERIFY2(said.contains("ran out of memory at 4K, and has refused every request since"), qPrintable(said));
        QVERIFY(said.contains("Restart it"));
        QVERIFY(sweep.cell(8192).rounds.empty());
    }

    void tierThatKillsTheServerCostsOnlyItself()
    {
        Plan plan = launchPlan({"--exit-at", "300"}, {128, 300, 400});
        plan.trials = 2;
        const SweepRun sweep(plan);
        QVERIFY(sweep.cell(300).hasFailed());
        QVERIFY(sweep.cell(300, Mode::Cached).hasFailed());
        QCOMPARE(sweep.cell(400).roundsAccepted, 2);
        QCOMPARE(logsOf(sweep).count("pid "), 3);
    }

    void fileToBeReplacedSurvivesAFailedStart()
    {
        SweepRun sweep;
        sweep.request.replace = true;
        QVERIFY(writeFile(sweep.folder.filePath("test.twinbench"), "precious"));
        sweep.run(launchPlan({"--fail-start"}));
        QCOMPARE(*readFile(sweep.request.sessionPath, 100), "precious");
    }

    void logProvesWhatNoCounterShows()
    {
        const SweepRun sweep(launchPlan({"--no-counter", "--log-cache"}));
        QCOMPARE(sweep.cell(256).cacheProof, CacheProof::Log);
        QCOMPARE(sweep.cell(256, Mode::Cached).rounds.back().streams[0].figures.cachedTokens, 255);
    }

    void eachColdTrialHasAProcessOfItsOwn()
    {
        Plan plan = launchPlan({"--no-counter"});
        plan.modes = {Mode::ColdStart};
        plan.trials = 2;
        const SweepRun sweep(plan);
        const CellResult cell = sweep.cell(256, Mode::ColdStart);
        QCOMPARE(cell.roundsAccepted, 2);
        QCOMPARE(logsOf(sweep).count("pid "), std::ssize(cell.rounds) + 1);
        QCOMPARE(cell.cacheProof, CacheProof::FreshLoad);
        const TrialFigures figures = cell.rounds.back().streams[0].figures;
        QVERIFY(figures.loadMs > 0);
        QVERIFY(figures.firstPrefillMs >= 2);
        QVERIFY(!figures.prefillTps);
        QCOMPARE(*figures.ttftMs, *figures.loadMs + *figures.firstPrefillMs);
    }

    /// Host readings are matched with a trial by `startedAt`, so the time that the old server takes to go is not in it.
    void coldTrialStartsAtItsLaunch()
    {
        constexpr int exitMs = 300;
        Plan plan = launchPlan({"--exit-slowly", QString::number(exitMs)});
        plan.modes = {Mode::ColdStart};
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        const TrialRecord onOldServer = sweep.trialsAs(Role::FirstRequest).last();
        const qint64 oldServerDoneMs = timeStream(onOldServer.events, std::nullopt).lastUs / 1000;
        const qint64 coldStartMs = onOldServer.startedAt.msecsTo(sweep.trialsAs(Role::Measure).first().startedAt);
        constexpr int roundingMs = 3;
        QVERIFY2(coldStartMs >= oldServerDoneMs + exitMs - roundingMs, qPrintable(QString::number(coldStartMs)));
    }

    void keyInTheCommandReachesNoFile()
    {
        const SweepRun sweep(launchPlan({"--api-key", "sk-launched-secret"}));
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        QVERIFY(logsOf(sweep).contains("--api-key|<redacted>"));
        QVERIFY(!(logsOf(sweep) + *readFile(sweep.request.sessionPath, 1 << 20)).contains("launched-secret"));
    }

    void missingProgramIsNamed()
    {
        Plan plan = launchPlan();
        plan.servers["server"].launch[0] = "no-such-server";
        QCOMPARE(SweepRun(plan).outcome.error.cause, "no-such-server was not found.");
    }
};

TWINBENCH_SUITE(LaunchTest)

} // namespace twinbench::test

#include "launch_test.moc"
