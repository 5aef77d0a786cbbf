#include "app/async/clock.h"
#include "models/plan/default_plan.h"
#include "tests/support/http_server.h"
#include "tests/support/real_ollama.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <atomic>

namespace twinbench::test {

class SwappedWeightsTest : public QObject {
    Q_OBJECT

    /// Makes the second cool-down last until the test has done its work.
    struct HeldCoolDown : Clock {
        Task<> rest(qint64) override
        {
            if (++rests == 2) {
                while (!swapped)
                    co_await sleepFor(20);
            }
        }

        int rests = 0;
        std::atomic_bool swapped = false;
    };

    /// Measures three trials, with `swap` done in the cool-down after the first.
    static void checkThatOnlyTheFirstTrialCounts(Plan plan, const std::function<void()>& swap)
    {
        plan.modes = {Mode::Uncached};
        plan.trials = 3;
        plan.cooldownS = 1;
        const auto clock = std::make_shared<HeldCoolDown>();
        SweepRun sweep;
        sweep.request.clock = clock;
        sweep.onProgress = [&](SweepJob&, const Progress& progress) {
            if (progress.activity == "Cooling down" && !sweep.trialsAs(Role::Measure).isEmpty() && !clock->swapped) {
                swap();
                clock->swapped = true;
            }
        };
        sweep.run(plan);
        const CellResult cell = sweep.cell(64);
        QCOMPARE(cell.roundsAccepted, 1);
        QCOMPARE(cell.rounds.front().status, Status::Accepted);
        QVERIFY(cell.rounds.back().hasFinding(FindingCode::OtherModel));
        QCOMPARE(cell.skip.value().code, FindingCode::OtherModel);
        QCOMPARE(sweep.server().label.quant, "Q8_0");
    }

private slots:
    void llamaServerRestartedWithAnotherQuantUnderItsAlias()
    {
        REQUIRE_FOUND(findProgram(llamaServerName));
        const QString port = QString::number(unusedPort());
        std::optional<QProcess> server;
        const auto serve = [&](ReferenceQuant quant) {
            if (server) {
                server->kill();
                server->waitForFinished();
            }
            server.emplace().setProcessChannelMode(QProcess::MergedChannels);
            server->start(*findProgram(llamaServerName), {"-t", "1", "-c", "512", "--host", "127.0.0.1", "--port", port,
                                                          "--alias", "model", "-m", referenceFile(quant)});
            QByteArray log;
            while (!log.contains("listening on") && server->waitForReadyRead(120'000))
                log += server->readAll();
        };
        serve(ReferenceQuant::Q8);
        checkThatOnlyTheFirstTrialCounts(planFor("http://127.0.0.1:" + port, {64}), [&] { serve(ReferenceQuant::Q4); });
    }

    void ollamasTagGetsOtherWeights()
    {
        REQUIRE_FOUND(findProgram("ollama"));
        const RealOllama ollama;
        QVERIFY(ollama.create("reference", referenceFile(ReferenceQuant::Q8)));
        checkThatOnlyTheFirstTrialCounts(planFor(ollama.server.url(), {64}, "reference"),
                                         [&] { QVERIFY(ollama.create("reference", referenceFile())); });
    }
};

TWINBENCH_SUITE(SwappedWeightsTest)

} // namespace twinbench::test

#include "swapped_weights_test.moc"
