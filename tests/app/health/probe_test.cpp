#include "app/health/gpu_device.h"
#include "app/health/health_store.h"
#include "app/health/mlx_python.h"
#include "app/health/remote_probe.h"
#include "app/health/take_probe.h"
#include "app/host/gpu_meter.h"
#include "app/host/host_readings.h"
#include "app/host/host_sampler.h"
#include "app/storage/files.h"
#include "app/storage/machine_lock.h"
#include "models/health/probe_files.h"
#include "models/health/probe_series.h"
#include "tests/support/played_tools.h"
#include "tests/support/real_servers.h"
#include "tests/support/recorded_probes.h"
#include "tests/support/run_program.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QTcpServer>

namespace twinbench::test {

class ProbeTest : public QObject {
    Q_OBJECT

    std::optional<QTemporaryDir> m_home;
    QByteArray m_formerHome = qgetenv("TWINBENCH_HOME");

    static QString endingOf(const QStringList& command, qint64 timeoutMs)
    {
        ToolProcess tool(command, [](const QByteArray&) { return false; });
        return runToCompletion(tool.finish({timeoutMs, timeoutMs, timeoutMs})) ? "succeeded" : tool.failureReport();
    }

private slots:
    void init() { qputenv("TWINBENCH_HOME", m_home.emplace().path().toUtf8()); }
    void cleanup() { qputenv("TWINBENCH_HOME", m_formerHome); }

    void besideHogsItIsBusyAndNamesThem()
    {
        QProcess cpuHog;
        QProcess memoryHog;
        cpuHog.setStandardOutputFile(QProcess::nullDevice());
        cpuHog.start("yes", QStringList());
        memoryHog.start("dd", {"if=/dev/zero", "of=/dev/null", "bs=268435456"});
        const QString saved = m_home->filePath("probe.json");
        const ProgramRun run = runTwinbench({"probe", "--gpu", "none", "--format", "json", "-o", saved});
        const QJsonObject json = QJsonDocument::fromJson(run.out.toUtf8()).object();
        const QString summary = json["summary"].toString();
        const QString evidence = json["evidence"].toVariant().toStringList().join(' ');
        for (QProcess* hog : {&cpuHog, &memoryHog}) {
            const bool named = evidence.contains(QString("%1 (pid %2,").arg(hog->program()).arg(hog->processId()));
            const bool leftRunning = !hog->waitForFinished(0);
            hog->kill();
            hog->waitForFinished();
            QVERIFY2(named, qPrintable(summary + run.err));
            QVERIFY2(leftRunning, qPrintable(summary + run.err));
        }
        QCOMPARE(json["verdict"].toString(), "busy");
        QCOMPARE(run.exitCode, 1);
        QVERIFY(json["cpu_gflops"].toDouble() > 0);
        QVERIFY(json["bandwidth_gbs"].toDouble() > 0);
        QVERIFY(json["gpu_gflops"].isNull());

        const QList<ProbeRecord> history = loadProbeHistory();
        QCOMPARE(history.size(), 1);
        QVERIFY(*loadProbe(saved) == history[0]);
        QVERIFY(findSeries(history[0].series, Microbenchmark::CpuMatmul)->values.size() >= fewestRepeats);
        ProbeRecord next = history[0];
        next.startedAt = next.startedAt.addDays(1);
        chooseReference(next, std::nullopt);
        QVERIFY(next.reference.series.empty());
    }

    void aToolThatMisbehavesCostsItsReadingOnly()
    {
        playTool(m_home->path(), "macmon", "echo '{\"gpu_power\":'; exec sleep 600");
        playTool(m_home->path(), mlxPythonName,
                 "echo Warning; repeats gpu-matmul 9000; repeats gpu-bandwidth 500 | head -3; repeats gpu-dispatch -1; "
                 "echo '{\"gauge\":\"gpu-4bit-matmul\",\"error\":\"no kernel\"}'; kill -SEGV $$");
        const ProbeRecord probe = runToCompletion(takeProbe({.timeoutMs = 60'000}));
        QCOMPARE(probe.series.size(), size_t{3});
        QCOMPARE(medianOf(*computeSeries(probe)), 9000.0);
        QCOMPARE(probe.unavailable.keys(),
                 (QStringList{"gpu-4bit-matmul", "gpu-bandwidth", "gpu-dispatch", "gpu-telemetry", "mlx-cpu-matmul"}));
        QCOMPARE(probe.unavailable["gpu-4bit-matmul"], "no kernel");
        QVERIFY(probe.unavailable["gpu-bandwidth"].contains("ended by signal 11"));
        QVERIFY(probe.telemetry.empty());
        QVERIFY(probe.host.back().availableBytes);
        QVERIFY(probe.bootedAt < probe.startedAt);
    }

    void aToolThatIsMissingHangsOrFloodsIsStopped()
    {
        QVERIFY(endingOf({m_home->filePath("missing")}, 60'000).contains("No such file"));
        QVERIFY(endingOf({"sleep", "600"}, 100).contains("gave no reading for"));
        QVERIFY(endingOf({"yes"}, 60'000).contains("printed rubbish"));
        QVERIFY(endingOf({"cat", "/dev/zero"}, 60'000).contains("printed rubbish"));
        QCOMPARE(toolOutput({"sleep", "600"}, 50), "");
    }

    void onAMacTheUsualFoldersComeBeforeApples()
    {
        const QByteArray path = qgetenv("PATH");
        qputenv("PATH", "/chosen/venv/bin:/usr/bin:/bin");
        qputenv("TWINBENCH_MAC_ROOT", m_home->path().toUtf8());
        const QStringList folders = searchPath();
        qunsetenv("TWINBENCH_MAC_ROOT");
        qputenv("PATH", path);
        QCOMPARE(folders.first(2), QStringList({"/chosen/venv/bin", "/opt/homebrew/bin"}));
        QCOMPARE(folders.last(2), QStringList({"/usr/bin", "/bin"}));
    }

    void aDeviceListThatComesTooLateIsUnknownAndAnEmptyOneIsNoGpu()
    {
        playTool(m_home->path(), "llama-server", hangScript(m_home->filePath("pids")));
        QVERIFY(runToCompletion(askLlamaServerForGpu(100)).error().cause.contains("did not list its devices within"));
        playTool(m_home->path(), "llama-server", "echo 'Available devices:'");
        const auto gpu = runToCompletion(askLlamaServerForGpu(60'000));
        QVERIFY(gpu);
        QVERIFY(!*gpu);
    }

    void theSamplerTakesTheMetersReadingsAndTheServersNice()
    {
        playTool(m_home->path(), "macmon",
                 R"(while echo '{"gpu_freq_mhz":1380,"gpu_power":41.5}'; do sleep 0.4; done)");
        QProcess server;
        server.start("nice", {"-n", "19", "sh", "-c", "echo; exec cat"});
        QVERIFY(server.waitForReadyRead());
        HostRecord latest;
        HostSampler sampler([&](const HostRecord& reading) { latest = reading; });
        sampler.watchServer({server.processId(), true});
        const GpuMeter meter(400, [&](const HostRecord& gpu) { sampler.addGpuReading(gpu); });
        QTRY_VERIFY_WITH_TIMEOUT(latest.gpuWatts == 41.5, 60'000);
        QCOMPARE(latest.serverNice, short{19});
        QVERIFY(latest.otherCores);
        QVERIFY(latest.load);
        QVERIFY(latest.spanMs >= 300);
        server.closeWriteChannel();
        server.waitForFinished();

        QTcpServer listener;
        QVERIFY(listener.listen(QHostAddress::LocalHost));
        QCOMPARE(platform::listenerOn(listener.serverPort()), QCoreApplication::applicationPid());
    }

    void historySurvivesATornLineAndTwinsComeFromSessions()
    {
        QVERIFY(keepProbe(studioProbe({}, 1)));
        QFile history(healthFolder() + "/probes.jsonl");
        QVERIFY(history.open(QIODevice::Append | QIODevice::Unbuffered));
        QVERIFY(history.write("{\"n\":1,\"type\":\"pro") > 0);
        QVERIFY(keepProbe(studioProbe({}, 2)));
        QCOMPARE(loadProbeHistory().size(), 2);

        SessionBuilder twin(planOf({"model"}, {1024}), "studio-b");
        const QString path = m_home->filePath("twin.twinbench");
        QVERIFY(writeFile(path, twin.bytes()));
        QVERIFY(loadProbe(path).error().cause.contains("holds no hardware check"));
        twin.add(studioProbe({}, 3, "studio-b"));
        twin.add(wedgedProbe(4));
        QVERIFY(writeFile(path, twin.bytes()));
        ProbeRecord probe = studioProbe({}, 5);
        chooseReference(probe, *loadProbe(path));
        QCOMPARE(probe.reference.name, "studio-b");
        chooseReference(probe, wedgedProbe());
        QVERIFY(probe.reference.name.startsWith("its own past (2 healthy probes"));
        QVERIFY(probe.unavailable.contains("twin"));
    }

    void badOptionsAreRefusedBeforeAnyLoad()
    {
        const QString taken = m_home->filePath("taken.json");
        QVERIFY(writeFile(taken, "{}"));
        const QString studio = m_home->filePath("studio.json");
        ProbeRecord other = studioProbe();
        other.machine.chip = "Another chip";
        QVERIFY(writeFile(studio, probeJson(other)));
        const QList<std::pair<QStringList, QString>> cases{{{"--against", studio}, "is no twin"},
                                                           {{"-o", m_home->path(), "--force"}, "is a folder"},
                                                           {{"--against", taken}, "not a whole probe file"},
                                                           {{"-o", taken}, "--force"},
                                                           {{"--seconds", "1h"}, "from 5 to 3600"},
                                                           {{"--python", "/bin/sh"}, "not a Python that has MLX"}};
        for (const auto& [options, words] : cases) {
            const ProgramRun run = runTwinbench(QStringList{"probe"} + options);
            QVERIFY2(run.exitCode == 2, qPrintable(run.err));
            QVERIFY2(run.err.contains(words), qPrintable(run.err));
        }
        QVERIFY(loadProbeHistory().isEmpty());
    }

    void theCommandWarnsOfAnotherMeasurementAndGoesOn()
    {
        // The played tool copies the lock files, to show who held the machine while it ran.
        const QString holders = m_home->filePath("holders");
        const QString copy = QString("cat '%1'/measuring/* > '%2'\n").arg(m_home->path(), holders);
        const PlayedCpuProbe cpu(m_home->path(), copy.toUtf8() + PlayedCpuProbe::readings());
        const ProgramRun alone = runTwinbench({"probe", "--gpu", "none"});
        QVERIFY2(!alone.err.contains("already measuring"), qPrintable(alone.err));
        QVERIFY(readFile(holders, 1000)->startsWith("a hardware check on the command line"));

        const MachineLock other("a sweep in the window");
        const ProgramRun beside = runTwinbench({"probe", "--gpu", "none"});
        QVERIFY2(beside.err.contains("already measuring: a sweep in the window (process"), qPrintable(beside.err));
        QCOMPARE(loadProbeHistory().size(), 2);
        QCOMPARE(other.others(), "");
    }

    void aSweepsOwnProbeIsNoSecondHolder()
    {
        const PlayedCpuProbe cpu(m_home->path(), PlayedCpuProbe::readings());
        const MachineLock sweep("a sweep");
        QString others;
        const ProbeOptions options{.occasion = ProbeOccasion::BeforeSweep,
                                   .gpu = GpuProbe::None,
                                   .timeoutMs = 60'000,
                                   .progress = [&](const ProbeRecord&, auto) { others += sweep.others(); }};
        QCOMPARE(runToCompletion(takeProbe(options)).series.size(), size_t{2});
        QCOMPARE(others, "");
    }

    void aProbeOverSshIsReadFromAmongOtherOutput()
    {
        const QString json = m_home->filePath("twin.json");
        QVERIFY(writeFile(json, probeJson(studioProbe({}, 1, "studio-b"))));
        playTool(m_home->path(), "ssh", "echo '{Welcome}'; echo Checking >&2; cat '" + json.toUtf8() + "'; echo Bye");
        const Result<ProbeRecord> twin = runToCompletion(probeOverSsh("studio-b"));
        QVERIFY2(twin, twin ? "" : qPrintable(twin.error().message()));
        QCOMPARE(twin->machine.name, "studio-b");

        playTool(m_home->path(), "ssh", "echo 'ssh: connect to host studio-b: Connection refused' >&2; exit 255");
        QCOMPARE(runToCompletion(probeOverSsh("studio-b")).error().cause, "studio-b refused the ssh connection.");
    }

    void doctorShowsToolsAndRawReadings()
    {
        const QString meter = playTool(m_home->path(), "nvidia-smi", "echo '1980, 212.5, 97'; exec sleep 600");
        const ProgramRun run = runTwinbench({"doctor"});
        QCOMPARE(run.exitCode, 0);
        for (const QString& part :
             {meter.section('/', -2), QString("Raw readings"), QString("Available memory"), QString("BLAS")})
            QVERIFY2(run.out.contains(part), qPrintable(run.out));
    }
};

TWINBENCH_SUITE(ProbeTest)

} // namespace twinbench::test

#include "probe_test.moc"
