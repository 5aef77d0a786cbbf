#include "app/platform/paths.h"
#include "app/settings/settings.h"
#include "app/storage/machine_lock.h"
#include "app/storage/session_file.h"
#include "models/plan/plan_json.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"
#include "ui/common/banner.h"
#include "ui/compare/machines_strip.h"
#include "ui/compare/run_on_dialog.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/health/health_view.h"

#include <QAbstractButton>
#include <QDir>
#include <QLabel>
#include <QProcess>
#include <QTest>

namespace twinbench::test {

/// What holds for every way in which the window measures this machine: Run, "Run on… local" and a hardware check.
class ThisMachineTest : public QObject {
    Q_OBJECT

    std::optional<WindowFixture> m_app;

    static Plan endlessPlanOn(const ScriptedServer& server)
    {
        Plan plan = planFor(server.url(), {256, 512}, "scripted-7b-Q4_K_M");
        plan.trials = 1000;
        return plan;
    }

    static QStringList sessionFiles() { return QDir(libraryFolder()).entryList({"*.twinbench"}); }

    static Session onlySession() { return loadSession(libraryFolder() + '/' + sessionFiles().value(0))->session; }

    static bool offers(const QWidget& parent, const QString& words)
    {
        const auto buttons = parent.findChildren<QAbstractButton*>();
        return std::any_of(buttons.begin(), buttons.end(), [&](const QAbstractButton* button) {
            return button->text() == words && button->isVisible() && button->isEnabled();
        });
    }

    static QString notesOf(const RunOnDialog& dialog) { return dialog.findChild<QLabel*>("notes")->text(); }

    MachinesStrip& strip() const { return *m_app->window().findChild<MachinesStrip*>(); }

    RunOnDialog& checkLocal() const
    {
        m_app->trigger("Run on…");
        RunOnDialog& dialog = *m_app->window().findChildren<RunOnDialog*>().last();
        type(dialog, "Machines", "local");
        click(dialog, "Check");
        waitUntil([&] { return !notesOf(dialog).isEmpty(); }, "the check");
        return dialog;
    }

    void runOnLocalUntilItMeasures(const ScriptedServer& server) const
    {
        m_app->document().resetDraft(endlessPlanOn(server), false);
        click(checkLocal(), "Run");
        waitUntil([&] { return server.completions().size() > 8; }, "trials");
    }

    void stopAll() const
    {
        click(strip(), "Stop All");
        waitUntil([&] { return offers(strip(), "Resume") && machineHolders().isEmpty(); }, "the stop");
    }

    /// Presses Check Now, and returns what the Health page says against it.
    QString refusalOfHardwareCheck() const
    {
        auto& view = named<HealthView>(m_app->window(), "Health");
        m_app->workbench().showPage(&view);
        click(view, "Check Now");
        return view.banner().message();
    }

private slots:
    void init() { m_app.emplace(); }
    void cleanup() { m_app.reset(); }

    void aCommandLineRunKeepsTheWindowFromMeasuring()
    {
        const ScriptedServer theirs;
        QProcess command;
        command.start(TWINBENCH_PROGRAM, {"run", m_app->write("plan.json", serializePlan(endlessPlanOn(theirs))),
                                          "--no-probe", "-o", m_app->path("theirs.twinbench")});
        waitUntil([&] { return !theirs.completions().isEmpty(); }, "the command's first request");
        const QString holder = QString("on the command line (process %1)").arg(command.processId());

        const ScriptedServer ours;
        m_app->document().resetDraft(planFor(ours.url()), false);
        click(m_app->window(), "Run");
        const QString ofRun = m_app->takeProblem();
        QVERIFY2(ofRun.contains(holder), qPrintable(ofRun));
        RunOnDialog& dialog = checkLocal();
        QVERIFY2(notesOf(dialog).contains(holder), qPrintable(notesOf(dialog)));
        QVERIFY(!offers(dialog, "Run"));
        QVERIFY(!offers(dialog, "Run Anyway"));
        dialog.reject();
        const QString ofCheck = refusalOfHardwareCheck();
        QVERIFY2(ofCheck.contains(holder), qPrintable(ofCheck));
        QVERIFY(ours.completions().isEmpty());
        QCOMPARE(sessionFiles(), QStringList());

        command.kill();
        QVERIFY(command.waitForFinished());
        m_app->runToEnd();
        QCOMPARE(onlySession().end().value().reason, RunEnd::Finished);
    }

    void aRunOnLocalKeepsRunAndTheHardwareCheckOut()
    {
        const ScriptedServer server;
        runOnLocalUntilItMeasures(server);
        QWidget* compare = strip().parentWidget();
        click(m_app->window(), "Run");
        QVERIFY(m_app->takeProblem().contains("this window's run on “local”"));
        QVERIFY(!m_app->workbench().isSweepRunning());
        QVERIFY(refusalOfHardwareCheck().contains("already measuring"));
        m_app->workbench().showPage(compare);
        stopAll();
    }

    void aHardwareCheckKeepsARunOnLocalOut()
    {
        const ScriptedServer server;
        m_app->document().resetDraft(planFor(server.url()), false);
        auto& view = named<HealthView>(m_app->window(), "Health");
        m_app->workbench().showPage(&view);
        click(view, "Sustained Check");
        const RunOnDialog& dialog = checkLocal();
        QVERIFY2(notesOf(dialog).contains("a hardware check in the window"), qPrintable(notesOf(dialog)));
        QVERIFY(!offers(dialog, "Run"));
    }

    void aMeasurementThatBeginsAfterTheCheckStillCounts()
    {
        const ScriptedServer server;
        m_app->document().resetDraft(planFor(server.url()), false);
        const RunOnDialog& dialog = checkLocal();
        const MachineLock other("a latecomer");
        click(dialog, "Run");
        QVERIFY(m_app->takeProblem().contains("a latecomer"));
        QCOMPARE(sessionFiles(), QStringList());
    }

    void resumeUnderCompareWaitsForTheWindowsSweep()
    {
        const ScriptedServer first;
        runOnLocalUntilItMeasures(first);
        stopAll();
        const qsizetype sent = first.completions().size();

        const ScriptedServer second;
        m_app->document().resetDraft(endlessPlanOn(second), false);
        click(m_app->window(), "Run");
        waitUntil([&] { return !second.completions().isEmpty(); }, "the window's sweep");
        m_app->workbench().showPage(strip().parentWidget());
        click(strip(), "Resume");
        QVERIFY(m_app->takeProblem().contains("this window's sweep"));
        m_app->runToEnd("Stop");
        QCOMPARE(first.completions().size(), sent);
    }

    void runUsesTheMachinesName()
    {
        const ScriptedServer server;
        m_app->workbench().settings().set(setting::machineName, "north-desk");
        m_app->document().resetDraft(planFor(server.url()), false);
        m_app->runToEnd();
        QCOMPARE(onlySession().machine().name, "north-desk");
    }

    void aRunOnLocalAndItsResumeUseTheTypedKeyAndTheMachinesName()
    {
        const ScriptedServer server({.apiKey = "typed-key-0123456789"});
        m_app->workbench().settings().set(setting::machineName, "north-desk");
        m_app->trigger("Add Server…");
        FormDialog& dialog = m_app->dialog("Add Server");
        type(dialog, "URL", server.url());
        type(dialog, "API key", "typed-key-0123456789");
        click(dialog, "Connect");
        waitUntil([&] { return !m_app->document().catalogue().servers.isEmpty(); }, "the server");

        runOnLocalUntilItMeasures(server);
        stopAll();
        const qsizetype sent = server.completions().size();
        click(strip(), "Resume");
        waitUntil([&] { return server.completions().size() > sent + 8 || offers(strip(), "Resume"); }, "more trials");
        QVERIFY2(offers(strip(), "Stop All"), "the resume ended by itself");
        stopAll();
        const Session session = onlySession();
        QCOMPARE(session.runs().size(), 2);
        for (const RunRecord& run : session.runs())
            QCOMPARE(run.machine.name, "north-desk");
    }
};

TWINBENCH_SUITE(ThisMachineTest)

} // namespace twinbench::test

#include "this_machine_test.moc"
