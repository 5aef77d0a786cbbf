#include "app/async/clock.h"
#include "app/async/wakeup.h"
#include "app/health/take_probe.h"
#include "app/storage/machine_lock.h"
#include "tests/app/runner/launchable_server.h"
#include "tests/app/servers/played_ollama.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QTest>
#include <QTimer>

namespace twinbench::test {

/// Presses Stop at each point where the runner waits. Every wait here is endless unless Stop ends it, so a Stop that
/// does not get through makes the test run out of time.
class StopTest : public QObject {
    Q_OBJECT

    static Plan inEveryMode(Plan plan)
    {
        plan.modes = {Mode::Uncached, Mode::Cached, Mode::ColdStart};
        return plan;
    }

    static void waitWithoutEnd(SweepRun& sweep)
    {
        constexpr qint64 dayMs = 24 * 3600 * 1000;
        sweep.request.timeouts = {.prefillMs = dayMs,
                                  .betweenTokensMs = dayMs,
                                  .firstRequestMs = dayMs,
                                  .launchMs = dayMs,
                                  .unloadMs = dayMs,
                                  .unloadAfterStopMs = 20,
                                  .idleMs = dayMs,
                                  .comebackMs = dayMs};
    }

    /// Runs the plan, and presses Stop once `isWaiting` says so. False if the sweep ended before that.
    static bool stopWhen(SweepRun& sweep, const Plan& plan, const std::function<bool()>& isWaiting)
    {
        bool stopped = false;
        QTimer looking;
        connect(&looking, &QTimer::timeout, [&] {
            if (sweep.running && !stopped && isWaiting()) {
                stopped = true;
                sweep.running->stop();
            }
        });
        looking.start(2);
        waitWithoutEnd(sweep);
        sweep.run(plan);
        return stopped;
    }

    static bool launchedServerHangs(const SweepRun& sweep)
    {
        return serverLogsOf(sweep.request.sessionPath).contains("hanging");
    }

    /// Empty if the run was stopped, its file holds all that it reported, and nothing of it is left running.
    static QString faultAfterStop(const SweepRun& sweep)
    {
        if (sweep.outcome.kind != RunOutcome::Kind::Stopped)
            return "It did not end as stopped: " + sweep.outcome.error.message();
        if (!machineHolders().isEmpty())
            return "The machine is still locked.";
        if (!survivorsIn(serverLogsOf(sweep.request.sessionPath)).isEmpty())
            return "A server is still running.";
        if (!QFile::exists(sweep.request.sessionPath))
            return sweep.trials.isEmpty() ? QString() : "The session is gone.";
        const auto loaded = loadSession(sweep.request.sessionPath);
        if (!loaded || !loaded->damage.isEmpty() || loaded->session.lastNumber() != sweep.session.lastNumber())
            return "The session is not whole.";
        const auto end = loaded->session.end();
        return end && end->reason == RunEnd::Stopped ? QString() : "The session does not say that it was stopped.";
    }

private slots:
    /// From the greeting through load, warm-up, trials and cold start to the unload. Once it hangs, it stays hung, so
    /// the unload after Stop gets no answer either.
    void attachedServerHangsAtEachRequestInTurn()
    {
        QSet<QString> kinds;
        for (int first = 1;; ++first) {
            std::atomic_int requests = 0;
            const PlayedOllama ollama({}, [&](const Request&) { return ++requests >= first; });
            SweepRun sweep;
            if (!stopWhen(sweep, inEveryMode(planFor(ollama.server.url(), {256}, "qwen3")),
                          [&] { return requests >= first; })) {
                VERIFY_FINISHED(sweep);
                break;
            }
            const Request hung = ollama.server.requests().value(first - 1);
            const QJsonObject body = hung.json();
            kinds << (hung.path != "/api/generate" ? QString(hung.path)
                      : body.contains("prompt")    ? "completion"
                      : body["keep_alive"] == 0    ? "unload"
                                                   : "load");
            const QString fault = faultAfterStop(sweep);
            QVERIFY2(fault.isEmpty(), qPrintable(QString("At request %1, %2: %3").arg(first).arg(hung.path, fault)));
        }
        for (const char* kind : {"/api/tags", "/api/ps", "load", "completion", "unload"})
            QVERIFY2(kinds.contains(kind), kind);
    }

    void launchedServerHangsAtEachRequestInTurn()
    {
        int mostTrials = 0;
        for (int first = 1;; ++first) {
            SweepRun sweep;
            if (!stopWhen(sweep, launchPlan({"--hang-from", QString::number(first)}),
                          [&] { return launchedServerHangs(sweep); })) {
                VERIFY_FINISHED(sweep);
                break;
            }
            const QString fault = faultAfterStop(sweep);
            QVERIFY2(fault.isEmpty(), qPrintable(QString("At request %1: %2").arg(first).arg(fault)));
            mostTrials = std::max(mostTrials, static_cast<int>(sweep.trialsAs(Role::Measure).size()));
        }
        // The last request, which checks for drift, follows both trials.
        QCOMPARE(mostTrials, 2);
    }

    void coldStartNeverListens()
    {
        SweepRun sweep;
        const Plan plan = inEveryMode(launchPlan({"--listen-once", sweep.folder.filePath("listened")}));
        QVERIFY(stopWhen(sweep, plan, [&] { return launchedServerHangs(sweep); }));
        QCOMPARE(faultAfterStop(sweep), QString());
        QCOMPARE(sweep.trialsAs(Role::Measure).size(), 2);
    }

    void serverIgnoresTheSignalToEnd()
    {
        SweepRun sweep;
        QVERIFY(stopWhen(sweep, launchPlan({"--ignore-term", "--hang-from", "1"}),
                         [&] { return launchedServerHangs(sweep); }));
        QCOMPARE(faultAfterStop(sweep), QString());
    }

    void duringTheHardwareCheck()
    {
        static std::atomic_bool checking;
        checking = false;
        SweepRun sweep;
        sweep.request.probe = true;
        sweep.request.prober = [](ProbeOptions) -> Task<ProbeRecord> {
            checking = true;
            Wakeup never;
            co_await never.wait();
            co_return ProbeRecord();
        };
        QVERIFY(stopWhen(sweep, launchPlan(), [] { return checking.load(); }));
        QCOMPARE(faultAfterStop(sweep), QString());
    }

    void whileCoolingDownOrPaused_data()
    {
        QTest::addColumn<QString>("activity");
        QTest::newRow("cooling down") << "Cooling down";
        QTest::newRow("paused") << "Paused";
    }

    void whileCoolingDownOrPaused()
    {
        QFETCH(QString, activity);
        SweepRun sweep;
        Plan plan = launchPlan();
        plan.trials = limits::maxTrials;
        plan.cooldownS = activity == "Paused" ? 0 : 3600;
        QString doing;
        sweep.onProgress = [&](SweepJob&, const Progress& progress) { doing = progress.activity; };
        sweep.onTrial = [&](SweepJob& job, const TrialRecord&) { job.setPaused(activity == "Paused"); };
        QVERIFY(stopWhen(sweep, plan, [&] { return doing == activity; }));
        QCOMPARE(faultAfterStop(sweep), QString());
    }

    void whileWaitingForAServerToComeBack()
    {
        std::atomic_bool inTrial = false;
        auto server = std::make_unique<ScriptedServer>(Script{.alter = [&](const Completion& completion, Reply& reply) {
            if (completion.promptTokens == 256) {
                reply = {.finish = Reply::Finish::StaySilent};
                inTrial = true;
            }
        }});
        SweepRun sweep;
        QVERIFY(stopWhen(sweep, planFor(server->url()), [&] {
            if (inTrial)
                server.reset();
            // The small request that follows a broken trial has found nobody there.
            return !sweep.trials.isEmpty() && sweep.trials.last().ending == Ending::Unreachable;
        }));
        QCOMPARE(faultAfterStop(sweep), QString());
    }

    void hungUnloadDoesNotHoldUpAnUnattendedSweep()
    {
        const PlayedOllama ollama({}, [](const Request& request) { return request.json()["keep_alive"] == 0; });
        SweepRun sweep;
        sweep.request.timeouts.unloadMs = 20;
        sweep.run(planFor(ollama.server.url(), {256}, "qwen3"));
        VERIFY_FINISHED(sweep);
        QVERIFY2(sweep.warnings.contains("was asked to unload qwen3:latest"), qPrintable(sweep.warnings));
    }
};

TWINBENCH_SUITE(StopTest)

} // namespace twinbench::test

#include "stop_test.moc"
