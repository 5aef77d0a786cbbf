#include "app/settings/settings.h"
#include "app/storage/session_file.h"
#include "tests/desktop/compare/compare_steps.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"
#include "ui/compare/ratio_grid_view.h"
#include "ui/dialogs/form_dialog.h"

#include <QComboBox>
#include <QSignalSpy>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class SettleIt : public QObject, CompareSteps {
    Q_OBJECT

    const ScriptedServer m_server{{.models = {"m-Q4_0", "m-Q8_0", "m-F16"}}};

    Plan servedPlan(const QStringList& models) const
    {
        Plan plan = uncachedPlanOf(models, {256, 512});
        plan.servers["local"].url = m_server.url();
        plan.trials = 1;
        // A busy machine may receive a longer reply in one read. The trial is then rejected as buffered, and its
        // launch is missing from the counts that these tests compare.
        plan.outputTokens = 4;
        return plan;
    }

    /// A single trial leaves every ratio unresolved.
    static QByteArray measured(const Plan& plan, const QString& machine)
    {
        return twinSession(plan, machine, {.trials = 1}).bytes();
    }

    void runSettling()
    {
        const QSignalSpy ended(&m_app->workbench(), &PageHost::sweepEnded);
        click(m_app->dialog("Settle It"), "Run");
        waitUntil([&] { return !ended.isEmpty(); }, "the end of the launches");
    }

    QComboBox& sideBox(const QString& name) { return named<QComboBox>(*find<CompareView>(), name); }

private slots:
    void init()
    {
        m_app.emplace();
        m_app->workbench().settings().set(setting::machineName, "studio-a");
    }

    void cleanup() { m_app.reset(); }

    void twoOfManyRowsGetLaunchesAndStayChosen()
    {
        const QString path = saved("a", measured(servedPlan({"m-Q4_0", "m-Q8_0", "m-F16"}), "studio-a"));
        open({path});
        QTRY_COMPARE(sideBox("Compared").count(), 3);
        QTest::keyClick(&sideBox("Compared"), Qt::Key_End);
        QTRY_VERIFY2(label("headline").contains("F16"), qPrintable(label("headline")));
        press("Settle It…");
        const QString words = wordsOf(m_app->dialog("Settle It"));
        QVERIFY2(words.contains("launches each of m Q4_0 and m F16"), qPrintable(words));
        QVERIFY2(words.contains(" to run"), qPrintable(words));
        runSettling();

        const Session session = loadSession(path)->session;
        QVERIFY(session.cell({"r1", 256})->launches > 1);
        QCOMPARE(session.cell({"r2", 256})->launches, 1);
        QCOMPARE(session.cell({"r3", 256})->launches, session.cell({"r1", 256})->launches);
        QVERIFY(find<CompareView>()->isVisible());
        QTRY_VERIFY(find<RatioGridView>()->currentCell()->isPaired);
        QCOMPARE(sideBox("Compared").currentIndex(), 2);
    }

    void oneRatioAloneGetsLaunchesAtItsTier()
    {
        const QString path = saved("a", measured(servedPlan({"m-Q4_0", "m-Q8_0", "m-F16"}), "studio-a"));
        open({path});
        QTRY_COMPARE(sideBox("Compared").count(), 3);
        QTest::keyClick(&sideBox("Compared"), Qt::Key_End);
        QTRY_VERIFY2(label("headline").contains("F16"), qPrintable(label("headline")));
        press("Settle This One…");
        runSettling();
        const Session session = loadSession(path)->session;
        QVERIFY(session.cell({"r3", 256})->launches > 1);
        QCOMPARE(session.cell({"r3", 512})->launches, 1);
    }

    void twoSessionsOfThisMachineTakeTurnsInANewOne()
    {
        const Plan before = servedPlan({"m-Q4_0"});
        Plan after = before;
        after.rows[0].setup.request = R"({"draft":4})";
        const QStringList paths{saved("a", measured(before, "studio-a"), 1),
                                saved("b", measured(after, "studio-a"), 2)};
        open(paths);
        press("Settle It…");
        QVERIFY(wordsOf(m_app->dialog("Settle It")).contains("one new session"));
        runSettling();

        QCOMPARE(find<ComparePage>()->chosenPaths(), QStringList{m_app->document().path()});
        QVERIFY(!paths.contains(m_app->document().path()));
        QTRY_COMPARE(sideBox("Baseline").currentText(), "m Q4_0 (default)");
        QTRY_VERIFY(find<RatioGridView>()->currentCell()->isPaired);
        QCOMPARE(loadSession(paths[1])->session.runs().size(), 1);
    }

    void thePastCannotBeMeasuredAgain()
    {
        const Plan plan = servedPlan({"m-Q4_0"});
        open({saved("a", measured(plan, "studio-a"), 1), saved("b", measured(plan, "studio-a"), 2)});
        press("Settle It…");
        QVERIFY(m_app->takeProblem().contains("the past cannot be measured again"));
    }

    void otherMachinesAreToldHow()
    {
        const Plan plan = servedPlan({"m-Q4_0"});
        open({saved("b", measured(plan, "studio-b")), saved("c", measured(plan, "studio-c"))});
        press("Settle It…");
        const QString problem = m_app->takeProblem();
        QVERIFY2(problem.contains("On studio-b, run “twinbench run --resume b.twinbench --launches "),
                 qPrintable(problem));
        QVERIFY(problem.contains("On studio-c"));
    }

    void sidesOfSeveralSessionsAreToldToGrow()
    {
        const Plan plan = servedPlan({"m-Q4_0"});
        open();
        find<ComparePage>()->compare({saved("a", measured(plan, "studio-a"), 1),
                                      saved("a2", measured(plan, "studio-a"), 2),
                                      saved("b", measured(plan, "studio-b"), 3)},
                                     2);
        press("Settle It…");
        QVERIFY(m_app->takeProblem().contains("add the new sessions to their sides"));
    }
};

TWINBENCH_SUITE(SettleIt)
#include "settle_it_test.moc"
