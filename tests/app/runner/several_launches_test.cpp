#include "app/storage/files.h"
#include "models/compare/comparison.h"
#include "models/plan/plan_check.h"
#include "models/plan/plan_json.h"
#include "models/views/session_tables.h"
#include "tests/app/runner/launchable_server.h"
#include "tests/app/servers/played_ollama.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

/// What a launch is for each kind of server.
class SeveralLaunchesTest : public QObject {
    Q_OBJECT

    static Plan withLaunches(Plan plan, int launches)
    {
        plan.modes = {Mode::Uncached};
        plan.launches = launches;
        return plan;
    }

    static QList<int> launchesIn(const SweepRun& sweep)
    {
        QList<int> launches;
        for (const TrialRecord& trial : sweep.trialsAs(Role::Measure))
            launches << trial.launch();
        return launches;
    }

private slots:
    void aLaunchedServerIsStartedForEachAndARowCanNameItsProgram()
    {
        Plan plan = withLaunches(launchPlan(), 3);
        SweepRun sweep;
        const QString wrapper = sweep.folder.filePath("new-build");
        const QString calls = sweep.folder.filePath("calls");
        const QString usual = plan.servers.first().launch.first();
        QVERIFY(writeFile(wrapper, QString("#!/bin/sh\necho >> '%1'\nexec '%2' \"$@\"\n").arg(calls, usual).toUtf8()));
        QVERIFY(QFile::setPermissions(wrapper, QFile::ReadOwner | QFile::ExeOwner));
        plan.rows << plan.rows.first();
        plan.rows.last().key = "r2";
        plan.rows.last().setup.program = wrapper;
        sweep.run(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(launchesIn(sweep), QList({1, 1, 2, 2, 3, 3}));
        QCOMPARE(readFile(calls, 100)->size(), 3);
        const QByteArray logs = serverLogsOf(sweep.request.sessionPath);
        QCOMPARE(logs.count("pid "), 6);
        QCOMPARE(survivorsIn(logs), QList<int>());
        QCOMPARE(sweep.session.result("r2").spec.setup.label(), "new-build");
        QCOMPARE(cellsTable(sweep.session).at(0, "launches").number(), 3);
        QCOMPARE(trialsTable(sweep.session).at(2, "launch").number(), 3);
        const auto comparison = compareSides(rowSide(sweep.session, "r1"), rowSide(sweep.session, "r2"));
        QVERIFY2(comparison.headline.endsWith("From 3 launches a side, taken in turn."),
                 qPrintable(comparison.headline));
    }

    void aModelThatWasInMemoryIsLoadedAnewForEachAndIsLeftThere()
    {
        std::atomic_int unloads = 0;
        PlayedOllama ollama({}, [&](const Request& request) {
            unloads += request.path == "/api/generate" && request.json()["keep_alive"] == 0;
            return false;
        });
        ollama.contextLimit = 4096;
        const SweepRun sweep(withLaunches(planFor(ollama.server.url(), {256}, "qwen3"), 3));
        VERIFY_FINISHED(sweep);
        QCOMPARE(launchesIn(sweep), QList({1, 2, 3}));
        QCOMPARE(unloads, 3);
        QVERIFY(ollama.contextLimit > 0);
    }

    void anAttachedServerIsVisitedForEachAndARunResumes()
    {
        const ScriptedServer server;
        SweepRun sweep;
        sweep.onTrial = [](SweepJob& job, const TrialRecord& trial) {
            if (trial.role == Role::Measure && trial.launch() == 2)
                job.stop();
        };
        sweep.run(withLaunches(planFor(server.url()), 4));
        sweep.onTrial = {};
        sweep.resume();
        VERIFY_FINISHED(sweep);
        QCOMPARE(launchesIn(sweep), QList({1, 2, 3, 4}));
        QVERIFY(sweep.trialsAs(Role::FirstRequest).size() >= 4);
        QCOMPARE(sweep.cell(256).roundsDropped, 0);
        QCOMPARE(loadSession(sweep.request.sessionPath)->session.cell({"r1", 256})->launches, 4);
    }

    void aPlanKeepsItsLaunchesOrderAndProgramsAndNamesMistakes()
    {
        const auto planWith = [](const QByteArray& fields) {
            return parsePlan(R"({"contexts": ["1K"], )" + fields + "}", {});
        };
        const auto plan = planWith(R"("launches": "5", "order": "By Row", "rows": ["m.gguf",
            {"id": "m.gguf", "program": "~/llama/b6000/build/bin/llama-server", "more_launches": {"1K": 2}}])");
        QVERIFY2(plan, plan ? "" : qPrintable(plan.error().message()));
        QCOMPARE(plan->launchesOf(plan->rows[1]), 7);
        QVERIFY(!plan->alternates());
        QCOMPARE(plan->rows[1].setup.label(), "b6000");
        QCOMPARE(*parsePlan(serializePlan(*plan), {}), *plan);
        QCOMPARE(planWith(R"("launches": 0, "rows": ["m.gguf"])").error().message(),
                 "launches is 0. Choose from 1 to 100.");
        QVERIFY(planWith(R"("order": "random", "rows": ["m.gguf"])").error().message().contains("by-row, alternate"));
        QVERIFY(planWith(R"("servers": {"s": "127.0.0.1:1"}, "rows": [{"program": "x"}])")
                    .error()
                    .cause.contains("already running"));
    }
};

TWINBENCH_SUITE(SeveralLaunchesTest)

} // namespace twinbench::test

#include "several_launches_test.moc"
