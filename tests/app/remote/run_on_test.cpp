#include "app/remote/multi_machine_run.h"
#include "app/storage/annotations.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "tests/support/test_machines.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QJsonArray>
#include <QRegularExpression>
#include <QTest>

#include <csignal>

using namespace twinbench;
using namespace twinbench::test;

/// `twinbench run --on`, as a process, through a real ssh and sshd.
class RunOnTest : public QObject {
    Q_OBJECT

    static constexpr int patienceMs = 60'000;
    /// After the warm-up, and before the last trial.
    static constexpr int midSweep = 6;

    std::optional<TestMachines> m_machines;
    std::optional<QProcess> m_program;
    QString m_notes;
    QString m_starts;

    void start(const QStringList& arguments)
    {
        m_notes.clear();
        m_program.emplace().start(m_starts, QStringList{"run", "--no-probe"} + arguments);
    }

    void startOn(const QString& hosts, const QJsonObject& changes = {})
    {
        start({m_machines->writePlan(changes), "--on", hosts, "-o", m_machines->path("out")});
    }

    QString notes() { return m_notes += m_program->readAllStandardError(); }

    int exitCode()
    {
        m_program->waitForFinished(patienceMs);
        return m_program->state() == QProcess::NotRunning ? m_program->exitCode() : -1;
    }

    QString copyOf(const QString& host) const { return m_machines->path("out/" + host + ".twinbench"); }
    static QByteArray bytesOf(const QString& path)
    {
        return QFile::exists(path) ? *readFile(path, 1 << 24) : QByteArray();
    }
    static bool hasEnded(const QString& path) { return bytesOf(path).contains("ended_at") && !isBeingWritten(path); }

    void startAndHoldMidSweep()
    {
        m_machines->holdAt(midSweep);
        startOn("studio-a,studio-b");
        QTRY_VERIFY2_WITH_TIMEOUT(m_machines->bothAreHeld(), qPrintable(notes()), patienceMs);
        QTRY_VERIFY2_WITH_TIMEOUT(bytesOf(copyOf("studio-b")).contains("\"salt\""), qPrintable(notes()), patienceMs);
    }

    void checkWholeCopies(RunEnd end = RunEnd::Finished)
    {
        for (const char* host : {"studio-a", "studio-b"}) {
            QCOMPARE(m_machines->sessionsOn(host).size(), 1);
            QCOMPARE(bytesOf(copyOf(host)), bytesOf(m_machines->sessionsOn(host).first()));
            const Session session = loadSession(copyOf(host))->session;
            QCOMPARE(session.machine().name, host);
            QVERIFY(session.end());
            QVERIFY(session.end()->reason == end);
            if (end == RunEnd::Finished)
                QCOMPARE(session.cell({"r1", 512})->roundsAccepted, 3);
        }
    }

private slots:
    void init()
    {
        m_starts = TWINBENCH_PROGRAM;
        m_machines.emplace();
        TWINBENCH_NEED(*m_machines);
    }

    void cleanup()
    {
        m_program.reset();
        m_machines.reset();
    }

    void twinsGetTheSamePromptsAndAreCompared()
    {
        const QString name = "it's $(touch " + m_machines->path("ran") + ")";
        startOn("studio-a,studio-b", {{"name", name}});
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        checkWholeCopies();
        QVERIFY(m_program->readAll().startsWith("studio-b "));
        const Session a = loadSession(copyOf("studio-a"))->session;
        const Session b = loadSession(copyOf("studio-b"))->session;
        QCOMPARE(b.name(), name);
        QVERIFY(b.machine().cores);
        QCOMPARE(a.cell({"r1", 512})->rounds[0].first().salt, b.cell({"r1", 512})->rounds[0].first().salt);
        const auto promptOn = [&](const char* host) {
            return m_machines->server(host).completions().value(midSweep).body.value("prompt");
        };
        QVERIFY(promptOn("studio-a").isArray() || promptOn("studio-a").isString());
        QCOMPARE(promptOn("studio-a"), promptOn("studio-b"));
        QVERIFY(!QFile::exists(m_machines->path("ran")));
        const QByteArrayList calls =
            bytesOf(m_machines->path("ssh_calls")).replace("studio-b", "studio-a").trimmed().split('\n');
        QCOMPARE(calls, QByteArrayList(4, calls.first()));
    }

    void aCutConnectionLosesAndDoublesNothing()
    {
        startAndHoldMidSweep();
        m_machines->cutNetwork("studio-b");
        QTRY_VERIFY_WITH_TIMEOUT(notes().contains("reconnecting"), patienceMs);
        m_machines->release();
        QTRY_VERIFY_WITH_TIMEOUT(hasEnded(m_machines->sessionsOn("studio-b").value(0)), patienceMs);
        QVERIFY(!bytesOf(copyOf("studio-b")).contains("ended_at"));
        m_machines->mendNetwork();
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        checkWholeCopies();
    }

    void theSweepsOutliveTheLaptop()
    {
        startAndHoldMidSweep();
        m_program->kill();
        m_program->waitForFinished();
        m_machines->cutNetwork("studio-a");
        m_machines->cutNetwork("studio-b");
        m_machines->release();
        QTRY_VERIFY_WITH_TIMEOUT(hasEnded(m_machines->sessionsOn("studio-b").value(0)), patienceMs);
        start({"--resume", m_machines->path("out")});
        QCOMPARE(exitCode(), 2);
        QVERIFY2(notes().contains("may still be running"), qPrintable(notes()));
        m_machines->mendNetwork();
        start({"--resume", m_machines->path("out")});
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        checkWholeCopies();
        QCOMPARE(loadSession(copyOf("studio-b"))->session.runs().size(), 1);
    }

    void stopStopsThemAndResumeGoesOnThere()
    {
        startAndHoldMidSweep();
        ::kill(static_cast<pid_t>(m_program->processId()), SIGINT);
        QVERIFY2(exitCode() == 130, qPrintable(notes()));
        checkWholeCopies(RunEnd::Stopped);
        m_machines->release();
        start({"--resume", m_machines->path("out")});
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        checkWholeCopies();
    }

    void forceKeepsTheOldSessionsIfTheServersDoNotStart()
    {
        startOn("studio-a");
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        const QByteArray session = bytesOf(copyOf("studio-a"));
        const QByteArray origin = bytesOf(copyOf("studio-a") + ".remote");
        const QStringList forced{"--on", "studio-a", "-o", m_machines->path("out"), "--force"};
        const QJsonObject failing{{"launch", QJsonArray{"sh", "-c", "exit 3", "{port}"}}};
        start(forced + QStringList(m_machines->writePlan({{"servers", QJsonObject{{"own", failing}}}})));
        QCOMPARE(exitCode(), 2);
        QVERIFY2(notes().contains("Ctrl-C stops every machine"), qPrintable(notes()));
        QCOMPARE(bytesOf(copyOf("studio-a")), session);
        QCOMPARE(bytesOf(copyOf("studio-a") + ".remote"), origin);
        QCOMPARE(QDir(m_machines->path("out")).entryList(QDir::Files).size(), 2);

        start(forced + QStringList(m_machines->writePlan({{"name", "Again"}})));
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        QCOMPARE(loadSession(copyOf("studio-a"))->session.name(), "Again");
        QVERIFY(mirrorOrigin(copyOf("studio-a")));
        QCOMPARE(QDir(m_machines->path("out")).entryList(QDir::Files).size(), 2);
    }

    void mirrorsThatAreDeletedOrDamagedBecomeWholeAgain()
    {
        startAndHoldMidSweep();
        QVERIFY(QFile::remove(copyOf("studio-b")));
        QVERIFY(QFile::remove(copyOf("studio-b") + ".remote"));
        m_machines->release();
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        checkWholeCopies();
        QVERIFY(writeFile(copyOf("studio-b"), bytesOf(copyOf("studio-b")).replace(R"({"n":7,)", R"({"n"?7,)")));
        start({"--resume", m_machines->path("out")});
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        checkWholeCopies();
    }

    void aBusyMachineSaysWhatItIsMeasuring()
    {
        startAndHoldMidSweep();
        QProcess second;
        second.start(TWINBENCH_PROGRAM, {"run", "--no-probe", m_machines->path("plan.json"), "--on", "studio-a", "-o",
                                         m_machines->path("second")});
        QString said;
        QTRY_VERIFY2_WITH_TIMEOUT((said += second.readAllStandardError()).contains("Ctrl-C"), qPrintable(said),
                                  patienceMs);
        m_machines->release();
        QVERIFY(second.waitForFinished(patienceMs));
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        QVERIFY2(said.contains(QRegularExpression("studio-a is measuring already: .*over ssh")), qPrintable(said));
    }

    void aBacklogIsStoredWhileTheCallersThreadIsBusy()
    {
        m_machines->holdAt(midSweep);
        const auto plan = loadPlan(m_machines->writePlan());
        const auto run = MultiMachineRun::start({.plan = *plan}, {"studio-a"}, m_machines->path("out"));
        // No events are processed on this thread until the mirror is whole.
        const auto blockUntil = [](const std::function<bool()>& done) {
            for (const QDeadlineTimer deadline(patienceMs); !done() && !deadline.hasExpired();)
                QThread::msleep(5);
            return done();
        };
        QVERIFY(blockUntil([&] { return bytesOf(copyOf("studio-a")).contains("salt"); }));
        AnnotationQueue::instance().add(copyOf("studio-a"), {.text = "made here"});
        QVERIFY(blockUntil([&] { return bytesOf(copyOf("studio-a")).contains("made here"); }));
        m_machines->release();
        QVERIFY(blockUntil([&] { return hasEnded(copyOf("studio-a")); }));
        QTRY_VERIFY_WITH_TIMEOUT(!(*run)->isRunning(), patienceMs);
        QCOMPARE((*run)->machines().first()->session().cell({"r1", 512})->roundsAccepted, 3);
        QCOMPARE(loadSession(copyOf("studio-a"))->damage, "");
    }

    /// TWINBENCH_OTHER_RELEASE names the program of another release.
    void anotherReleaseWorksAtEitherEnd()
    {
        const QString other = qEnvironmentVariable("TWINBENCH_OTHER_RELEASE");
        if (other.isEmpty())
            QSKIP("Set TWINBENCH_OTHER_RELEASE to the program of another release.");
        const QString installed = m_machines->path("studio-b/.local/bin/twinbench");
        QVERIFY(QFile::remove(installed));
        QVERIFY(QFile::link(other, installed));
        // studio-a has this release and studio-b the other. Here, one starts the run and the other resumes it.
        for (const bool otherStarts : {true, false}) {
            for (const char* folder : {"out", "studio-a/sessions", "studio-b/sessions"})
                QDir(m_machines->path(folder)).removeRecursively();
            m_machines->holdAt(static_cast<int>(std::max(m_machines->server("studio-a").completions().size(),
                                                         m_machines->server("studio-b").completions().size())) +
                               midSweep);
            m_starts = otherStarts ? other : TWINBENCH_PROGRAM;
            startOn("studio-a,studio-b");
            QTRY_VERIFY2_WITH_TIMEOUT(m_machines->bothAreHeld(), qPrintable(notes()), patienceMs);
            ::kill(static_cast<pid_t>(m_program->processId()), SIGINT);
            QVERIFY2(exitCode() == 130, qPrintable(notes()));
            m_machines->release();
            m_starts = otherStarts ? TWINBENCH_PROGRAM : other;
            start({"--resume", m_machines->path("out")});
            QVERIFY2(exitCode() == 0, qPrintable(notes()));
            // An older release drops the fields that it does not know, so the copies need not be equal in bytes.
            for (const char* host : {"studio-a", "studio-b"})
                QCOMPARE(loadSession(copyOf(host))->session.cell({"r1", 512})->roundsAccepted, 3);
        }
    }

    void twinsRunTheirLaunchesAtOnceAndAreComparedInPairs()
    {
        startOn("studio-a,studio-b", {{"launches", 3}, {"trials", 1}});
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        for (const char* host : {"studio-a", "studio-b"})
            QCOMPARE(loadSession(copyOf(host))->session.cell({"r1", 512})->launches, 3);
        QVERIFY(m_program->readAllStandardOutput().contains("From 3 launches a side, taken in turn."));
    }

    void aTwinThatDoesNotKnowLaunchesIsToldToUpdate()
    {
        QVERIFY(QFile::remove(m_machines->path("studio-b/.local/bin/twinbench")));
        m_machines->write(
            "studio-b/.local/bin/twinbench",
            "#!/bin/sh\necho\necho '{\"greeting\":\"twinbench-remote/1\",\"version\":\"0.1.0\"}'\nread request\n",
            true);
        startOn("studio-a,studio-b", {{"launches", 3}});
        QCOMPARE(exitCode(), 2);
        QVERIFY2(notes().contains("Update Twinbench on studio-b."), qPrintable(notes()));
        QVERIFY(m_machines->server("studio-a").completions().isEmpty());
    }

    void localNeedsNoSsh()
    {
        startOn("local");
        QVERIFY2(exitCode() == 0, qPrintable(notes()));
        QVERIFY(hasEnded(copyOf("local")));
        QVERIFY(!QFile::exists(m_machines->path("ssh_calls")));
    }

    void eachObstacleGetsItsFixAndNothingRuns_data()
    {
        QTest::addColumn<QString>("host");
        QTest::addColumn<QByteArray>("farProgram");
        QTest::addColumn<QString>("said");
        const auto row = [](const char* name, const char* host, const char* program, const char* said) {
            QTest::newRow(name) << host << QByteArray(program) << said;
        };
        row("unknown key", "stranger", "", "The host key of stranger is not known yet. Run “ssh stranger” once");
        row("changed key", "rebuilt", "", "The host key of rebuilt has changed.");
        row("refused key", "locked", "", "locked refused your ssh key. Install it with “ssh-copy-id locked”");
        row("no sshd", "closed", "", "Remote Login");
        row("option", "-v", "", "“-v” is not a host name.");
        row("missing", "studio-a", "none", "Twinbench is not installed on studio-a");
        row("incompatible", "studio-a", R"(printf '\n{"greeting": "twinbench-remote/9"}\n'; cat)",
            "speaks twinbench-remote/9");
    }
    void eachObstacleGetsItsFixAndNothingRuns()
    {
        QFETCH(QString, host);
        QFETCH(QByteArray, farProgram);
        QFETCH(QString, said);
        if (!farProgram.isEmpty())
            m_machines->write("studio-a/.local/bin/twinbench", "#!/bin/sh\n" + farProgram, true);
        if (farProgram == "none") {
            QFile::remove(m_machines->path("studio-a/.local/bin/twinbench"));
            for (const char* folder : {"/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"}) {
                if (QFile::exists(QString(folder) + "/twinbench"))
                    QSKIP("Twinbench is installed for all users.");
            }
        }
        startOn("studio-b," + host);
        QCOMPARE(exitCode(), 2);
        QVERIFY2(notes().contains(said), qPrintable(notes()));
        QVERIFY(m_machines->server("studio-b").completions().isEmpty());
        QVERIFY(!QFile::exists(m_machines->path("out")));
    }

    void aMissingModelShowsBeforeAnythingRuns()
    {
        startOn("studio-a,studio-b",
                {{"servers", QJsonObject{{"own", QJsonObject{{"launch", QJsonArray{"sh", "{model}", "{port}"}}}}}},
                 {"rows", QJsonArray{"~/absent.gguf"}}});
        QCOMPARE(exitCode(), 2);
        QVERIFY2(notes().contains("absent.gguf cannot run on studio-b"), qPrintable(notes()));
        QVERIFY2(notes().contains(m_machines->path("studio-b/absent.gguf")), qPrintable(notes()));
    }
};

TWINBENCH_SUITE(RunOnTest)
#include "run_on_test.moc"
