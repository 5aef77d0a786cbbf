#include "models/editor/evidence.h"
#include "models/plan/default_plan.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/grid/grid_view.h"

#include <QAction>
#include <QComboBox>
#include <QLabel>
#include <QSpinBox>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class LaunchesInTheWindow : public QObject {
    Q_OBJECT

    std::optional<WindowFixture> m_app;

    const Plan& plan() const { return m_app->document().plan(); }

    void selectFirstCell() const { m_app->grid().setCurrentIndex(m_app->grid().gridModel().indexOf({"r1", 256})); }

private slots:
    void init() { m_app.emplace(); }
    void cleanup() { m_app.reset(); }

    void optionsSetLaunchesAndOrderAsOneStep()
    {
        m_app->document().resetDraft(defaultPlan(), false);
        m_app->trigger("Options…");
        const FormDialog& options = m_app->dialog("Sweep Options");
        named<QSpinBox>(options, "Launches").setValue(4);
        choose(options, "Order", "Finish each row before the next");
        click(options, "OK");
        QCOMPARE(plan().launches, 4);
        QVERIFY(plan().order == RowOrder::ByRow);
        QTRY_VERIFY(named<QLabel>(m_app->window(), "Cost estimate").text().contains("loads"));
        m_app->document().undo();
        QVERIFY(plan() == defaultPlan());
    }

    void aRowNamesItsProgramAndAMissingOneIsLocated()
    {
        Plan launching = defaultPlan();
        launching.servers.first().launch[0] = TWINBENCH_PROGRAM;
        m_app->document().resetDraft(launching, false);
        selectFirstCell();
        m_app->trigger("Edit Row…");
        type(m_app->dialog("Edit Row"), "Program", m_app->path("gone/llama-server"));
        click(m_app->dialog("Edit Row"), "OK");
        QVERIFY(m_app->banner("State").contains("gone/llama-server is not a program"));
        m_app->chooseFile(TWINBENCH_PROGRAM, [&] { click(m_app->window(), "Locate…"); });
        QCOMPARE(plan().rows[0].setup.program, TWINBENCH_PROGRAM);
        QVERIFY(m_app->action("Run").isEnabled());
    }

    void measureAgainAddsALaunchAndTheEvidenceNamesIt()
    {
        const ScriptedServer server;
        Plan launched = uncachedPlanOf({"scripted-7b-Q4_K_M"}, {256});
        launched.servers["local"].url = server.url();
        launched.trials = 1;
        launched.launches = 2;
        m_app->document().resetDraft(launched, false);
        m_app->runToEnd();
        selectFirstCell();
        QVERIFY(!m_app->action("Add One Trial").isEnabled());
        m_app->trigger("Measure Again");
        m_app->runToEnd("Resume");
        QCOMPARE(m_app->document().cell({"r1", 256})->launches, 3);

        m_app->document().selectTrial(evidenceOf(m_app->document()).trialNumbers.first());
        const Evidence evidence = evidenceOf(m_app->document());
        QCOMPARE(evidence.trials.at(0, "Trial").display(), "1, launch 1");
        QVERIFY(evidence.sentences.first().text.startsWith("Trial 1, launch 1"));
        QVERIFY(evidence.sentences.contains(
            Sentence{Sentence::Tone::Plain, "Medians, with 95% intervals across 3 launches."}));
        m_app->runToEnd("Run Again");
        QCOMPARE(m_app->document().cell({"r1", 256})->launches, 2);
    }
};

TWINBENCH_SUITE(LaunchesInTheWindow)
#include "launches_test.moc"
