#include "app/platform/paths.h"
#include "app/storage/annotations.h"
#include "app/storage/files.h"
#include "app/storage/import_file.h"
#include "app/storage/session_file.h"
#include "tests/app/runner/launchable_server.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QDir>
#include <QSignalSpy>
#include <QTest>
#include <QThreadPool>

using namespace twinbench;
using namespace twinbench::test;

/// Creating, replacing, following and annotating a session, while other programs do things to its file.
class SessionFileTest : public QObject {
    Q_OBJECT

    using Change = SessionFollower::Change;

    static QByteArray bytesOf(const QString& path)
    {
        const auto bytes = readFile(path, 1 << 24);
        return bytes ? *bytes : QByteArray();
    }

    static void overwriteInPlace(const QString& path, const QByteArray& bytes)
    {
        QFile file(path);
        QVERIFY(file.open(QIODevice::WriteOnly));
        QCOMPARE(file.write(bytes), bytes.size());
    }

    static QByteArray sessionOf(const QString& machine, int trials)
    {
        return twinSession(uncachedPlanOf({"m"}, {1024}), machine, {.trials = trials}).bytes();
    }

    static Plan uncachedTrials(Plan plan, int trials)
    {
        plan.modes = {Mode::Uncached};
        plan.trials = trials;
        return plan;
    }

    static int acceptedIn(const QString& path, int tier = 256)
    {
        const auto loaded = loadSession(path);
        const CellResult* cell = loaded ? loaded->session.cell({"r1", tier}) : nullptr;
        return cell ? cell->roundsAccepted : -1;
    }

    static QStringList namesIn(const QTemporaryDir& folder)
    {
        return QDir(folder.path()).entryList(QDir::AllEntries | QDir::NoDotAndDotDot, QDir::Name);
    }

    /// Runs 8 trials into `path`, and calls `disturb` while the server holds back a reply in their midst.
    static ProgramRun runDisturbed(const QString& path, const std::function<void()>& disturb)
    {
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply&) {
            if (completion.index == 7)
                disturb();
        }});
        return runTwinbench({"run", "--no-probe", "--url", server.url(), "--contexts", "256", "--modes", "uncached",
                             "--output-tokens", "4", "--trials", "8", "-o", path});
    }

private slots:
    void aFailedStartCostsNeitherTheOldSessionNorItsLogs()
    {
        SweepRun sweep;
        const QString path = sweep.folder.filePath("test.twinbench");
        QVERIFY(QDir().mkpath(serverLogFolder(path)));
        // With what killed runs of this release and of an earlier one leave behind.
        for (const QString& name : {path, serverLogPath(path, "r1"), QString(path + ".replaced"), draftPathOf(path)})
            QVERIFY(writeFile(name, "old"));
        sweep.request.replace = true;
        sweep.run(launchPlan({"--fail-start"}));
        QCOMPARE(sweep.outcome.kind, RunOutcome::Kind::NotStarted);
        QCOMPARE(bytesOf(path), "old");
        QCOMPARE(serverLogsOf(path), "old");
        QCOMPARE(namesIn(sweep.folder),
                 (QStringList{"test.twinbench", "test.twinbench.logs", "test.twinbench.replaced"}));

        sweep.run(launchPlan());
        VERIFY_FINISHED(sweep);
        QCOMPARE(acceptedIn(path), 1);
        QVERIFY(serverLogsOf(path).startsWith("pid "));
        QCOMPARE(namesIn(sweep.folder).size(), 3);
    }

    void theOldSessionStaysUntilTheFirstMeasuredTrial()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        QVERIFY(writeFile(folder.filePath("real"), "old"));
        QVERIFY(QFile::link(folder.filePath("real"), path));
        const auto file = SessionFile::create(path, true);
        TrialRecord trial = trialOf({"r1", 1024}, 100);
        trial.role = Role::WarmUp;
        TrialRecord failed = trialOf({"r1", 1024}, 100);
        failed.ending = Ending::Cut;
        QVERIFY((*file)->append({PlanRecord{planOf({"m"}, {1024})}, RunRecord(), trial, failed}));
        QCOMPARE(bytesOf(path), "old");
        QVERIFY(!SessionFile::create(path, true));
        QVERIFY(!saveImport({}, path));
        QVERIFY((*file)->append({trialOf({"r1", 1024}, 100)}));
        QCOMPARE(loadSession(folder.filePath("real"))->session.lastNumber(), 5);
        QVERIFY(QFileInfo(path).isSymLink());
        QVERIFY(isBeingWritten(path));
    }

    void thePathHoldsEveryTrialAtTheEnd_data()
    {
        QTest::addColumn<QString>("what");
        for (const char* what : {"deleted", "moved", "swapped for a copy", "emptied", "overwritten by an older copy"})
            QTest::newRow(what) << what;
    }
    void thePathHoldsEveryTrialAtTheEnd()
    {
        QFETCH(QString, what);
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        const ProgramRun run = runDisturbed(path, [&] {
            if (what == "deleted")
                QFile::remove(path);
            else if (what == "moved")
                QFile::rename(path, folder.filePath("elsewhere"));
            else if (what == "swapped for a copy")
                std::ignore = writeFile(path, bytesOf(path));
            else
                QFile::resize(path, what == "emptied" ? 0 : 700);
        });
        QVERIFY2(run.exitCode == 0, qPrintable(run.err));
        QVERIFY2(run.err.contains("written there again"), qPrintable(run.err));
        QCOMPARE(acceptedIn(path), 8);
        QCOMPARE(loadSession(path)->damage, "");
    }

    void anEditThatKeepsTheLengthIsNoticedAtTheEnd()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        const ProgramRun run =
            runDisturbed(path, [&] { overwriteInPlace(path, bytesOf(path).replace("\"measure\"", "\"warm-up\"")); });
        QCOMPARE(run.exitCode, 1);
        QCOMPARE(acceptedIn(folder.filePath("s-rescued.twinbench")), 8);
    }

    void anotherFileAtThePathIsLeftAloneAndTheRunSaysWhereItsTrialsAre()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        const ProgramRun run = runDisturbed(path, [&] { std::ignore = writeFile(path, "someone else's"); });
        QCOMPARE(run.exitCode, 1);
        QCOMPARE(bytesOf(path), "someone else's");
        const QString rescued = folder.filePath("s-rescued.twinbench");
        QVERIFY2(run.err.contains("Every trial is in " + rescued), qPrintable(run.err));
        QCOMPARE(acceptedIn(rescued), 8);
    }

    void aSessionWithAnyOneLineDamagedResumesWithoutFalseFindings()
    {
        const ScriptedServer server;
        const Plan plan = uncachedTrials(planFor(server.url()), 2);
        const SweepRun whole(plan);
        const QByteArrayList wholeLines = bytesOf(whole.request.sessionPath).split('\n');
        for (const char* damaged : {"format", R"("type":"plan")", R"("type":"run")", R"("type":"server")"}) {
            QByteArrayList lines = wholeLines;
            for (QByteArray& line : lines)
                line = line.left(30).contains(damaged) ? line.left(12) : line;
            QVERIFY2(lines != wholeLines, damaged);
            SweepRun sweep;
            const QString path = sweep.folder.filePath("test.twinbench");
            QVERIFY(writeFile(path, lines.join('\n')));
            const ProgramRun run = runTwinbench({"run", "--no-probe", "--resume", path});
            QVERIFY2(run.exitCode == (lines[1] == wholeLines[1] ? 0 : 2), qPrintable(run.err));
            sweep.resume(uncachedTrials(plan, 3));
            VERIFY_FINISHED(sweep);
            QVERIFY2(!sweep.warnings.contains("went on with"), qPrintable(sweep.warnings));
            QCOMPARE(acceptedIn(path), 3);
            const Findings findings = loadSession(path)->session.cell({"r1", 256})->findings;
            QVERIFY2(!hasCode(findings, FindingCode::MachineChanged), damaged);
            QVERIFY2(!hasCode(findings, FindingCode::ServerChanged), damaged);
        }
    }

    void nothingIsAddedToTwoJoinedSessions()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        QVERIFY(writeFile(path, sessionOf("a", 2) + sessionOf("b", 9)));
        QCOMPARE(acceptedIn(path, 1024), 2);
        QVERIFY(SessionFile::open(path).error().cause.contains("second session"));
    }

    void aFolderMovedWithItsPlanAndPromptsResumes()
    {
        const ScriptedServer server;
        const QTemporaryDir folder;
        for (const char* name : {"before/plans", "before/out"})
            QVERIFY(QDir().mkpath(folder.filePath(name)));
        QVERIFY(writeFile(folder.filePath("before/plans/text.txt"), QByteArray("Some words to read. ").repeated(2000)));
        QVERIFY(writeFile(folder.filePath("before/out/text.txt"), "Another text of the same name."));
        QVERIFY(writeFile(folder.filePath("before/plans/plan.json"),
                          R"({"servers": {"s": ")" + server.url().toUtf8() +
                              R"("}, "rows": ["scripted-7b-Q4_K_M"], "contexts": [256], "modes": ["uncached"],
                              "trials": 1, "output_tokens": 4, "prompt_file": "text.txt"})"));
        QCOMPARE(runTwinbench({"run", "--no-probe", folder.filePath("before/plans/plan.json"), "-o",
                               folder.filePath("before/out/s.twinbench")})
                     .exitCode,
                 0);
        QVERIFY(QDir(folder.path()).rename("before", "after"));
        const QString path = folder.filePath("after/out/s.twinbench");
        const ProgramRun run = runTwinbench({"run", "--no-probe", "--resume", path, "--trials", "2"});
        QVERIFY2(run.exitCode == 0, qPrintable(run.err));
        QCOMPARE(acceptedIn(path), 2);
        QCOMPARE(loadSession(path)->session.plan().folder, folder.filePath("after/plans"));
    }

    void aReadErrorIsNotTheEndOfTheFile()
    {
        // Reading its first page, which is never mapped, fails with an input/output error.
        const QString failing = "/proc/self/mem";
        if (!QFile::exists(failing))
            QSKIP("Only Linux has a file that is sure to fail.");
        QVERIFY(!readFile(failing, 1 << 20));
        QVERIFY(loadSession(failing).error().cause.startsWith("Cannot read"));
    }

    void aHugeFileIsRefusedAtAStatedLimit()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        QVERIFY(writeFile(path, sessionOf("a", 2)));
        QVERIFY(QFile::resize(path, 6LL << 30));
        QVERIFY(loadSession(path).error().cause.contains("limit of 4 GiB"));
        QVERIFY(QFile::resize(path, 3LL << 30));
        QVERIFY(loadSession(path)->damage.contains("limit of 64 MiB"));
        QCOMPARE(acceptedIn(path, 1024), 2);
    }

    void aFollowerTellsGrowthFromReplacement()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        QVERIFY(writeFile(path, sessionOf("a", 20)));
        SessionFollower follower(path);
        Session session;
        const auto read = [&] {
            const Change change = *follower.read([&](Record record) { session.apply(std::move(record)); });
            session = change == Change::Replaced ? Session() : session;
            return change;
        };
        QCOMPARE(read(), Change::Grew);
        QCOMPARE(read(), Change::None);
        QVERIFY(writeFile(path, sessionOf("a", 22)));
        QCOMPARE(read(), Change::Grew);
        QCOMPARE(session.cell({"r1", 1024})->roundsAccepted, 22);

        // Longer, and different only in one letter near its start.
        const QByteArray other = sessionOf("b", 25);
        overwriteInPlace(path, other.chopped(50));
        QCOMPARE(read(), Change::Replaced);
        QCOMPARE(read(), Change::Grew);
        QCOMPARE(session.machine().name, "b");
        // The copy that was under way completes its last line.
        overwriteInPlace(path, other);
        QCOMPARE(read(), Change::Replaced);
        QCOMPARE(read(), Change::Grew);
        QCOMPARE(session.cell({"r1", 1024})->roundsAccepted, 25);
        QCOMPARE(follower.reader().damage(), "");
    }

    void annotationsMadeJustBeforeAResumeAllCountInIt()
    {
        const ScriptedServer server;
        SweepRun sweep(uncachedTrials(planFor(server.url()), 20));
        const QSignalSpy failures(&AnnotationQueue::instance(), &AnnotationQueue::failed);
        sweep.request.lastKnownRecord = sweep.session.lastNumber();
        for (const TrialRecord& trial : sweep.trialsAs(Role::Measure))
            AnnotationQueue::instance().add(sweep.request.sessionPath, {AnnotationKind::Exclude, trial.round, "why"});
        sweep.resume(uncachedTrials(planFor(server.url()), 22));
        VERIFY_FINISHED(sweep);
        QThreadPool::globalInstance()->waitForDone();
        QCOMPARE(failures.size(), 0);
        QCOMPARE(sweep.session.annotations().size(), 20U);
        const Session stored = loadSession(sweep.request.sessionPath)->session;
        QVERIFY(stored.annotations() == sweep.session.annotations());
        QCOMPARE(acceptedIn(sweep.request.sessionPath), sweep.cell(256).roundsAccepted);
    }

    void annotationsThatAHolderLeavesAreStillWritten()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        QVERIFY(writeFile(path, sessionOf("a", 2)));
        {
            const AnnotationInbox inbox(path);
            const auto file = SessionFile::open(path);
            for (const char* note : {"first", "second"})
                AnnotationQueue::instance().add(folder.path() + "/./s.twinbench", {.text = note});
        }
        QThreadPool::globalInstance()->waitForDone();
        QCOMPARE(loadSession(path)->session.annotations().size(), 2U);
        QCOMPARE(loadSession(path)->session.note(), "second");
    }
};

TWINBENCH_SUITE(SessionFileTest)
#include "session_file_test.moc"
