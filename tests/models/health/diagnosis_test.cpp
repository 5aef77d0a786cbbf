#include "models/common/random.h"
#include "models/health/chip_table.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_files.h"
#include "models/health/probe_series.h"
#include "models/health/reference.h"
#include "models/views/health_charts.h"
#include "models/views/probe_tables.h"
#include "tests/support/recorded_probes.h"
#include "tests/support/test_main.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include <cmath>

using namespace twinbench;
using namespace twinbench::test;

#define COMPARE_VERDICT(probe, name) QCOMPARE(nameOf(diagnose(probe).verdict), QString(name))
#define VERIFY_SAYS(words, part) QVERIFY2(QString(words).contains(part), qPrintable(words))

class DiagnosisTest : public QObject {
    Q_OBJECT

    static void addTelemetry(ProbeRecord& probe, const QList<int>& endSeconds, double mhz, double watts)
    {
        for (const int second : endSeconds)
            probe.telemetry.push_back(
                {.at = probe.startedAt.addSecs(second), .spanMs = 1000, .gpuMhz = mhz, .gpuWatts = watts});
    }

    /// The GPU's matmul over a minute, each sample scaled by `shape(second)`.
    template <class Shape>
    static ProbeRecord sustained(Shape shape)
    {
        ProbeRecord probe = besideHealthyTwin(studioProbe());
        ProbeSeries& series = probe.series.front();
        series.values.clear();
        series.endSeconds.clear();
        for (int index = 0; index < 120; ++index) {
            series.values.push_back(23'800 * shape(index / 2.0) * (1 + 0.004 * (index * 7 % 5)));
            series.endSeconds.push_back(5.5 + index / 2.0);
        }
        probe.sustained = true;
        return probe;
    }

    static ProbeRecord judgedByPast(ProbeRecord probe, const QList<ProbeRecord>& history)
    {
        probe.reference = ownPastReference(probe, history);
        return probe;
    }

private slots:
    void aSlowMachineWithOtherLoadIsBusyNotWedged()
    {
        ProbeRecord probe = besideHealthyTwin(studioProbe({4.7, 2.4, 2.2}));
        const std::vector<double> jitter{1,   0.5, 1.3,  1.4,  0.7, 1,   0.6, 0.8, 1.35, 0.55,
                                         1.2, 1,   1.45, 0.75, 0.6, 1.3, 1.1, 0.9, 1,    1.25};
        for (size_t index = 0; index < jitter.size(); ++index)
            probe.series.front().values[index] *= jitter[index];
        probe.host.back().processes = {{4242, "mlx_lm.server", 0.0, 96'000'000'000}};
        addTelemetry(probe, {6, 7, 8}, 0, 0);
        const Diagnosis diagnosis = diagnose(probe);
        QCOMPARE(nameOf(diagnosis.verdict), "busy");
        VERIFY_SAYS(diagnosis.summary, "erratic");
        VERIFY_SAYS(diagnosis.summary, "mlx_lm.server");
        VERIFY_SAYS(diagnosis.evidence.join(' '), "mlx_lm.server (pid 4242, 96.0 GB)");
        VERIFY_SAYS(diagnosis.nextStep, "check again before you conclude");
    }

    void recognisesABadVerdictFromCpuReadingsAlone()
    {
        ProbeRecord dipped = besideHealthyTwin(studioProbe());
        QVERIFY(!failsOnlyOnCpuReadings(dipped));
        dipped.series.back() = steadySeries(Microbenchmark::CpuBandwidth, 120, false, 1);
        QVERIFY(failsOnlyOnCpuReadings(dipped));
        QVERIFY(!failsOnlyOnCpuReadings(besideHealthyTwin(studioProbe({1, 1, 2}))));
        QVERIFY(!failsOnlyOnCpuReadings(wedgedProbe()));
    }

    void aDeficitThatMovesBetweenTwoTriesIsNoWedgedClock()
    {
        ProbeRecord probe = wedgedProbe();
        probe.series.front().firstTry = probe.series.front().values;
        COMPARE_VERDICT(probe, "wedged-clock");
        for (double& value : probe.series.front().firstTry)
            value *= 1.5;
        COMPARE_VERDICT(probe, "slow");
    }

    void aTwinThatIsFarSlowerIsPointedOut()
    {
        ProbeRecord probe = studioProbe();
        probe.reference = {"studio-b", true, studioProbe({3, 1, 1}).series};
        VERIFY_SAYS(diagnose(probe).nextStep, "Check studio-b: its compute is 3.00× slower");
    }

    void aSlowIdleMachineIsWedged()
    {
        ProbeRecord probe = wedgedProbe();
        addTelemetry(probe, {6, 7, 8}, 0, 0);
        const Diagnosis diagnosis = diagnose(probe);
        QCOMPARE(nameOf(diagnosis.verdict), "wedged-clock");
        VERIFY_SAYS(diagnosis.summary,
                    "3.30× down and flat, bandwidth is normal, the CPU is 2.40× slow too. Confirmed");
        VERIFY_SAYS(diagnosis.ruledOut.join('\n'), "7.23 TFLOP/s against the CPU's 3.10 TFLOP/s");
        VERIFY_SAYS(diagnosis.nextStep, "warm reboot");
    }

    void afterTheRebootItIsHealthy()
    {
        ProbeRecord probe = besideHealthyTwin(studioProbe({3.3 / 3.2, 1, 1}));
        addTelemetry(probe, {2, 3, 4}, 0, 0);
        addTelemetry(probe, {6, 7, 8}, 1380, 90);
        COMPARE_VERDICT(probe, "healthy");
    }

    void zerosConfirmOnlyDuringProvenWork()
    {
        ProbeRecord idle = wedgedProbe();
        addTelemetry(idle, {1, 2, 3, 4, 5, 6, 7, 10}, 0, 0);
        VERIFY_SAYS(diagnose(idle).summary, "has not confirmed");

        ProbeRecord unproven = wedgedProbe();
        addTelemetry(unproven, {6, 7, 8}, 0, 0);
        unproven.series.erase(unproven.series.begin() + 2);
        VERIFY_SAYS(diagnose(unproven).summary, "has not confirmed");

        // Telemetry that reads zero while the machine runs at full speed is a fault of the telemetry.
        ProbeRecord fast = besideHealthyTwin(studioProbe());
        addTelemetry(fast, {6, 7, 8}, 0, 0);
        COMPARE_VERDICT(fast, "healthy");
    }

    void heavyProcessesAreNamed()
    {
        ProbeRecord probe = wedgedProbe();
        for (HostRecord& reading : probe.host) {
            reading.otherCores = 8.1;
            reading.processes = {{77, "ffmpeg", 8.0}};
        }
        COMPARE_VERDICT(probe, "busy");
        VERIFY_SAYS(diagnose(probe).summary, "CPU cores, led by ffmpeg.");
        QVERIFY(!diagnose(probe).summary.contains("pid"));
        VERIFY_SAYS(diagnose(probe).evidence.join(' '), "ffmpeg (pid 77, 8.0 CPU cores)");
        QVERIFY(!diagnose(probe).ruledOut.join("").contains("Competing"));
    }

    void anotherGpuJobIsBusy()
    {
        ProbeRecord probe = wedgedProbe();
        probe.host.front().gpuActive = 0.97;
        probe.host.front().gpuMhz = 1380;
        COMPARE_VERDICT(probe, "busy");
    }

    void aGpuThatOnlyDrawsHidesNoFault()
    {
        ProbeRecord probe = wedgedProbe();
        probe.host.front().gpuActive = 0.67;
        COMPARE_VERDICT(probe, "wedged-clock");
        probe.host.front().gpuMhz = 338;
        probe.host.front().gpuWatts = 0.27;
        COMPARE_VERDICT(probe, "wedged-clock");
    }

    void withoutAReferenceOnlyAWedgedClockPausesASweep()
    {
        ProbeRecord probe = studioProbe({1, 1, 1});
        probe.machine.powerMode = "low";
        COMPARE_VERDICT(probe, "low-power");
        QVERIFY(!isWorthPausingFor(probe));
        QVERIFY(isWorthPausingFor(besideHealthyTwin(probe)));
        QVERIFY(isWorthPausingFor(wedgedProbe()));
    }

    void throttlingRampsOrOscillates()
    {
        COMPARE_VERDICT(sustained([](double) { return 1; }), "healthy");
        COMPARE_VERDICT(sustained([](double second) { return 1 - second / 200; }), "throttling");
        COMPARE_VERDICT(sustained([](double second) { return 0.6 + 0.4 * std::exp(-second / 5); }), "throttling");
        COMPARE_VERDICT(sustained([](double second) { return 0.8 + 0.2 * std::sin(second); }), "throttling");
        COMPARE_VERDICT(sustained([](double second) { return std::fmod(second, 14) < 7 ? 1 : 0.6; }), "throttling");
        Random random(1);
        COMPARE_VERDICT(sustained([&](double) { return 0.4 + static_cast<double>(random.below(60)) / 100; }), "busy");
        VERIFY_SAYS(probeText(sustained([](double second) { return 1 - second / 200; })), "  60 s  ██");
    }

    void theOtherVerdicts()
    {
        COMPARE_VERDICT(besideHealthyTwin(studioProbe({1.5, 1, 1})), "slow");
        COMPARE_VERDICT(besideHealthyTwin(studioProbe({2, 1, 1})), "slow");
        COMPARE_VERDICT(besideHealthyTwin(studioProbe({12, 12, 12})), "busy");
        COMPARE_VERDICT(besideHealthyTwin(studioProbe({3.2, 1, 1})), "cpu-fallback");

        ProbeRecord probe = studioProbe();
        probe.series.front().onGpu = false;
        COMPARE_VERDICT(probe, "cpu-fallback");
        probe.machine = {"linux", "Xeon", 2};
        COMPARE_VERDICT(probe, "no-reference");

        probe = wedgedProbe();
        probe.machine.powerMode = "low";
        COMPARE_VERDICT(probe, "low-power");
        probe.host[3].swappedBytes = 900'000'000;
        COMPARE_VERDICT(probe, "swapping");
    }

    void aMachineWithoutGpuMayVaryMore()
    {
        const auto onCpuAlone = [](double slowdown) {
            ProbeRecord probe = besideHealthyTwin(studioProbe({1, slowdown, 1}));
            probe.series.erase(probe.series.begin(), probe.series.begin() + 3);
            return probe;
        };
        COMPARE_VERDICT(onCpuAlone(1.4), "healthy");
        COMPARE_VERDICT(onCpuAlone(1.8), "slow");
        COMPARE_VERDICT(onCpuAlone(3), "wedged-clock");
    }

    void theChipTableIsOnlyABand()
    {
        const auto band = chipBand(studioProbe().machine);
        QVERIFY(band->gflops->low < 23'800);
        QVERIFY(band->gflops->high > 23'800);
        QVERIFY(band->gflops->high < 30'000);
        QVERIFY(!chipBand({.chip = "Apple M4 Ultra"}));
        QVERIFY(!chipBand({.chip = "Apple M5 Max"})->gflops);

        ProbeRecord sick = studioProbe({3.3, 2.4, 1});
        COMPARE_VERDICT(sick, "no-reference");
        VERIFY_SAYS(diagnose(sick).summary, "No reference yet, but");
        QVERIFY(!canBeBaseline(sick));
        addTelemetry(sick, {6, 7, 8}, 0, 0);
        COMPARE_VERDICT(sick, "wedged-clock");
    }

    void aSickProbeNeverBecomesTheBaseline()
    {
        QList<ProbeRecord> history{studioProbe()};
        for (int day = 2; day < 12; ++day) {
            history << judgedByPast(studioProbe({3.3, 2.4, 1}, day), history);
            COMPARE_VERDICT(history.last(), "wedged-clock");
        }
        COMPARE_VERDICT(judgedByPast(studioProbe({}, 12), history), "healthy");
    }

    void aFirstProbeThatWasSickIsDroppedOnceAFasterOneExists()
    {
        const QList<ProbeRecord> history{studioProbe({1.6, 1, 1}, 1), studioProbe({1.6, 1, 1}, 2), studioProbe({}, 3)};
        COMPARE_VERDICT(judgedByPast(studioProbe({1.6, 1, 1}, 4), history), "slow");
    }

    void kindsAndChipsAreNeverMixed()
    {
        ProbeRecord other = studioProbe({}, 1, "studio-b");
        other.series.front().kind = "another size";
        const ProbeRecord partly = judgedByPast(studioProbe({1.6, 1, 1}, 2), {other});
        COMPARE_VERDICT(partly, "healthy");
        VERIFY_SAYS(diagnose(partly).summary, "the GPU could not be compared");

        for (ProbeSeries& series : other.series)
            series.kind = "another size";
        COMPARE_VERDICT(judgedByPast(studioProbe({}, 2), {other}), "no-reference");
        VERIFY_SAYS(twinReference(studioProbe(), other).error().cause, "another kind");
        QVERIFY(probeBars(studioProbe(), &other).bars.empty());

        other = studioProbe({}, 1, "studio-b");
        other.machine.gpuCores = 60;
        VERIFY_SAYS(twinReference(studioProbe(), other).error().cause, "no twin");
        VERIFY_SAYS(twinReference(studioProbe(), wedgedProbe()).error().cause, "wedged-clock");
    }

    void whatWasNotReadIsUnavailableAndRulesNothingOut()
    {
        ProbeRecord probe = wedgedProbe();
        probe.host.clear();
        const QString ruledOut = diagnose(probe).ruledOut.join('\n');
        QVERIFY(!ruledOut.contains("Memory"));
        QVERIFY(!ruledOut.contains("Competing"));
        VERIFY_SAYS(probeText(probe).simplified(), "Swap traffic unavailable");
        VERIFY_SAYS(probeText(probe).simplified(), "Servers in memory unavailable");
        VERIFY_SAYS(probeText({}), "compute could not be measured");
    }

    void twinsStandSideBySide()
    {
        const BarSpec bars = probeBars(wedgedProbe());
        QCOMPARE(bars.bars.size(), size_t{8});
        QCOMPARE(bars.bars[0].note, "7.23 TFLOP/s");
        QCOMPARE(qRound(bars.bars[0].value), 30);
        QCOMPARE(bars.bars[1].group, "GPU matmul");
        QCOMPARE(bars.bars[1].label, "studio-b");
        const ChartSpec traces = traceChart(wedgedProbe(), Microbenchmark::GpuMatmul);
        QCOMPARE(traces.series.size(), size_t{2});
        QCOMPARE(traces.series[1].points.size(), size_t{20});
    }

    void aProbeFileReadsBack()
    {
        ProbeRecord probe = wedgedProbe();
        probe.host.front().serverNice = -5;
        const QByteArray bytes = probeJson(probe);
        const QJsonObject json = QJsonDocument::fromJson(bytes).object();
        QCOMPARE(json["verdict"].toString(), "wedged-clock");
        QCOMPARE(json["cpu_gflops"].toDouble(), 1666.7);
        QCOMPARE(json["bandwidth_gbs"].toDouble(), 250.0);
        QVERIFY(json["model_decode_tps"].isNull());
        QVERIFY(*parseProbeJson(bytes) == probe);
        QVERIFY(*parseProbeJson("\xEF\xBB\xBF" + QByteArray(bytes).replace("\n", "\r\n")) == probe);
        QVERIFY(!parseProbeJson(bytes.left(bytes.size() / 2)));
        VERIFY_SAYS(parseProbeJson(QByteArray(bytes).replace("probe/1", "probe/2")).error().remedy, "Update");
    }

    void pastedPowermetricsCountsOnlyInsideTheLoad()
    {
        const auto output = [](int firstSecond) {
            QString samples;
            for (int second = firstSecond; second < firstSecond + 3; ++second) {
                samples +=
                    QString("*** Sampled system activity (Mon Mar  2 21:30:%1 2026 +0930) (1000.00ms elapsed) ***\r\n"
                            "GPU HW active frequency: 0 MHz\r\nGPU idle residency: 100.00%\r\nGPU Power: 0 mW\r\n")
                        .arg(second, 2, 10, QChar('0'));
            }
            return samples;
        };
        VERIFY_SAYS(diagnose(*withPowermetrics(wedgedProbe(), output(6))).summary, "Confirmed");
        VERIFY_SAYS(withPowermetrics(wedgedProbe(), output(30)).error().cause, "idle GPU");
        VERIFY_SAYS(withPowermetrics(wedgedProbe(), "Password:").error().cause, "no sample");
    }
};

TWINBENCH_SUITE(DiagnosisTest)

#include "diagnosis_test.moc"
