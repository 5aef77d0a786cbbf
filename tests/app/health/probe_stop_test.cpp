#include "app/async/task_thread.h"
#include "app/health/doctor.h"
#include "app/health/mlx_python.h"
#include "app/health/remote_probe.h"
#include "app/health/take_probe.h"
#include "app/storage/files.h"
#include "app/storage/model_files.h"
#include "tests/support/played_tools.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <QThreadPool>

#include <csignal>

namespace twinbench::test {

/// Stops a probe at each step where it waits. The tool of that step hangs for ten minutes, and no timeout is
/// shorter, so a stop that waits for either fails the test.
class ProbeStopTest : public QObject {
    Q_OBJECT

    static constexpr int waitMs = 60'000;
    static constexpr ReferenceModel probedModel{ReferenceSize::Billion, ReferenceQuant::Q4};

    static constexpr auto listNoDevices = "[ $1 = --list-devices ] && exec echo 'Available devices:'\n";

    std::optional<QTemporaryDir> m_home;
    QByteArray m_suiteHome = qgetenv("TWINBENCH_HOME");

    QString stalledIds() const { return m_home->filePath("stalled"); }
    QString meterIds() const { return m_home->filePath("meter"); }
    QByteArray hang() const { return hangScript(stalledIds()); }
    void play(const QString& name, const QByteArray& script) const { playTool(m_home->path(), name, script); }

    /// The played servers never read the model, so a GGUF header without tensors saves writing 700 MB.
    static bool placeEmptyModel()
    {
        const QString path = referenceModelPath(probedModel);
        QDir().mkpath(QFileInfo(path).path());
        return writeFile(path, QByteArray("GGUF\3", 5) + QByteArray(19, '\0')) && inspectModel(path);
    }

    template <class MakeTask>
    void stopOnce(const std::function<bool()>& hasStalled, MakeTask makeTask)
    {
        bool completed = false;
        TaskThread thread([makeTask](TaskThread&) { return makeTask(); }, [&](const auto&) { completed = true; });
        QTRY_VERIFY_WITH_TIMEOUT(hasStalled(), waitMs);
        thread.cancel();
        QVERIFY(thread.wait(waitMs));
        QVERIFY(QThreadPool::globalInstance()->waitForDone(waitMs));
        QCoreApplication::processEvents();
        QVERIFY(!completed);
        QCOMPARE(ownChildren(), QList<qint64>());
        QTRY_COMPARE(stillRunning(stalledIds()) + stillRunning(meterIds()), QStringList());
    }

    template <class MakeTask>
    void stopOnceStalled(MakeTask makeTask)
    {
        stopOnce([this] { return !processIdsIn(stalledIds()).isEmpty(); }, makeTask);
    }

    void stopProbeOnceStalled(ProbeOptions options)
    {
        options.timeoutMs = 600'000;
        stopOnceStalled([options] { return takeProbe(options); });
    }

private slots:
    void init()
    {
        qputenv("TWINBENCH_HOME", m_home.emplace().path().toUtf8());
        play("macmon", hangScript(meterIds()));
    }

    void cleanup() { qputenv("TWINBENCH_HOME", m_suiteHome); }

    void duringTheCpuProbe()
    {
        const PlayedCpuProbe cpu(m_home->path(), hang());
        stopProbeOnceStalled({});
    }

    void duringTheSustainedCpuProbe()
    {
        const PlayedCpuProbe cpu(m_home->path(), "[ $2 = 0 ] || " + hang() + '\n' + PlayedCpuProbe::readings());
        stopProbeOnceStalled({.sustainSeconds = 60, .gpu = GpuProbe::None});
    }

    void duringTheSearchForAPython()
    {
        const PlayedCpuProbe cpu(m_home->path(), PlayedCpuProbe::readings());
        // The first candidate, since it lies beside mlx_lm.server.
        play("mlx_lm.server", {});
        play("python", hang());
        stopProbeOnceStalled({.gpu = GpuProbe::Mlx});
    }

    void duringTheMlxScriptThatIgnoresSigterm()
    {
        const PlayedCpuProbe cpu(m_home->path(), PlayedCpuProbe::readings());
        play(mlxPythonName, "trap '' TERM; repeats gpu-matmul 900; " + hang());
        stopProbeOnceStalled({.gpu = GpuProbe::Mlx});
    }

    void whileTheReferenceModelIsWritten()
    {
        const PlayedCpuProbe cpu(m_home->path(), PlayedCpuProbe::readings());
        play("llama-server", listNoDevices + hang());
        const QString folder = QFileInfo(referenceModelPath(probedModel)).path();
        stopOnce([&] { return QFileInfo::exists(folder); },
                 [] { return takeProbe({.gpu = GpuProbe::Model, .timeoutMs = 600'000}); });
        QCOMPARE(QDir(folder).entryList(QDir::Files | QDir::Hidden), QStringList());
    }

    void whileLlamaServer_data()
    {
        QTest::addColumn<QByteArray>("step");
        QTest::newRow("lists its devices") << QByteArray("devices");
        QTest::newRow("starts") << QByteArray("start");
        QTest::newRow("loads") << QByteArray("health");
        QTest::newRow("answers") << QByteArray("request");
        QTest::newRow("exits") << QByteArray("exit");
    }

    void whileLlamaServer()
    {
        QFETCH(QByteArray, step);
        const PlayedCpuProbe cpu(m_home->path(), PlayedCpuProbe::readings());
        QVERIFY(placeEmptyModel());
        const QString script = TWINBENCH_FIXTURES "/stalling_server.py";
        const QByteArray serve = QString("exec python3 '%1' %2 '%3' \"$@\"").arg(script, step, stalledIds()).toUtf8();
        play("llama-server", step == "devices" ? hang() : listNoDevices + (step == "start" ? hang() : serve));
        stopProbeOnceStalled({.gpu = GpuProbe::Model});
    }

    void whileATwinIsProbedOverSsh()
    {
        play("ssh", hang());
        stopOnceStalled([] { return probeOverSsh("studio-b"); });
    }

    void whileMlxIsInstalled_data()
    {
        QTest::addColumn<QByteArray>("word");
        QTest::newRow("making the venv") << QByteArray("venv");
        QTest::newRow("running pip") << QByteArray("pip");
        QTest::newRow("checking the result") << QByteArray("import");
    }

    void whileMlxIsInstalled()
    {
        QFETCH(QByteArray, word);
        // It hangs if its second argument starts with the word, and makes a venv by copying itself.
        play("python3", "case $2 in " + word + "*) " + hang() + ";; venv) mkdir -p $4/bin; cp $0 $4/bin/python;; esac");
        stopOnceStalled(installMlx);
    }

    void whileDoctorReadsTheMeter()
    {
        play(mlxPythonName, {});
        play("macmon", hang());
        // It ends by itself after two seconds, so the stop is made from its own thread, where it cannot come late.
        Task<QString> report = doctorReport();
        report.start();
        QVERIFY(!ownChildren().isEmpty());
        report = {};
        QCOMPARE(ownChildren(), QList<qint64>());
        QTRY_COMPARE(stillRunning(stalledIds()), QStringList());
    }

    void whenTheCommandIsSignalled_data()
    {
        QTest::addColumn<int>("signal");
        QTest::newRow("SIGTERM") << SIGTERM;
        QTest::newRow("SIGKILL") << SIGKILL;
    }

    void whenTheCommandIsSignalled()
    {
        QFETCH(int, signal);
        const PlayedCpuProbe cpu(m_home->path(), hang());
        QProcess probe;
        probe.start(TWINBENCH_PROGRAM, {"probe"});
        QTRY_COMPARE_WITH_TIMEOUT((stillRunning(stalledIds()) + stillRunning(meterIds())).size(), 4, waitMs);
        QVERIFY(probe.processId() > 0);
        ::kill(static_cast<pid_t>(probe.processId()), signal);
        QVERIFY(probe.waitForFinished(waitMs));
        QTRY_COMPARE_WITH_TIMEOUT(stillRunning(stalledIds()) + stillRunning(meterIds()), QStringList(), waitMs);
    }
};

TWINBENCH_SUITE(ProbeStopTest)

} // namespace twinbench::test

#include "probe_stop_test.moc"
