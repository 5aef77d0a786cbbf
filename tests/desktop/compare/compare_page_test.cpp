#include "app/desktop/compare/compare_page.h"
#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/test_machines.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"
#include "ui/charts/bar_chart.h"
#include "ui/charts/chart_view.h"
#include "ui/common/banner.h"
#include "ui/compare/compare_details.h"
#include "ui/compare/compare_view.h"
#include "ui/compare/linked_charts_view.h"
#include "ui/compare/pairing_dialog.h"
#include "ui/compare/ratio_grid_view.h"
#include "ui/compare/run_on_dialog.h"
#include "ui/compare/session_chooser.h"
#include "ui/dialogs/form_dialog.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QDir>
#include <QLabel>
#include <QTabBar>
#include <QTest>
#include <QTreeWidget>

using namespace twinbench;
using namespace twinbench::test;

class ComparePageTest : public QObject {
    Q_OBJECT

    const Plan m_plan = uncachedPlanOf({"qwen-32b-Q4_K_M", "qwen-32b-Q8_0"}, {1024, 4096, 16384});
    std::optional<WindowFixture> m_app;

    template <class Widget>
    Widget* find()
    {
        return m_app->window().findChild<Widget*>();
    }

    bool offers(const QString& text)
    {
        const auto buttons = m_app->window().findChildren<QAbstractButton*>();
        return std::any_of(buttons.begin(), buttons.end(), [&](const QAbstractButton* button) {
            return button->text() == text && button->isVisible() && button->isEnabled();
        });
    }

    void press(const QString& text)
    {
        waitUntil([&] { return offers(text); }, qPrintable(text));
        click(m_app->window(), text);
    }

    QString label(const char* name)
    {
        const auto* found = find<CompareView>()->findChild<QLabel*>(name);
        return found && found->isVisible() ? found->text() : QString();
    }

    void turnTo(int tab) { find<CompareDetails>()->findChild<QTabBar*>()->setCurrentIndex(tab); }

    static QString saved(const QString& name, const QByteArray& bytes, int day = 0)
    {
        const QString path = libraryFolder() + '/' + name + ".twinbench";
        QDir().mkpath(libraryFolder());
        const auto dated = editedBytes(bytes, [&](RecordBody& body) {
            if (auto* run = std::get_if<RunRecord>(&body))
                run->startedAt = run->startedAt.addDays(day);
        });
        return writeFile(path, dated) ? path : QString();
    }

    void open(const QStringList& compared = {})
    {
        m_app->restart();
        m_app->workbench().showPage(find<CompareView>());
        if (!compared.isEmpty())
            find<ComparePage>()->compare(compared);
    }

    void startTwins(const TestMachines& machines)
    {
        m_app->workbench().showPlan(*loadPlan(machines.writePlan({{"trials", 1}})));
        m_app->trigger("Run on…");
        type(*find<RunOnDialog>(), "Machines", "studio-a, studio-b");
        press("Check");
        // Both are this machine, and the check says so.
        press("Run Anyway");
        waitUntil([&] { return offers("Stop All"); }, "the start");
    }

    void awaitEnd()
    {
        waitUntil([&] { return !offers("Stop All"); }, "the end");
    }

private slots:
    void init() { m_app.emplace(); }
    void cleanup() { m_app.reset(); }

    void chosenSessionsStandSideBySide()
    {
        saved("a", twinSession(m_plan, "studio-a").bytes(), 1);
        saved("b", twinSession(m_plan, "studio-b", {.prefillTps = 118}).bytes());
        open();
        press("Sessions…");
        for (const char* machine : {"studio-a", "studio-b"})
            find<SessionChooser>()
                ->findChild<QTreeWidget*>()
                ->findItems(machine, Qt::MatchExactly, 1)
                .first()
                ->setCheckState(0, Qt::Checked);
        find<SessionChooser>()->accept();
        QTRY_COMPARE(label("headline"), "studio-b prefills 3.2× slower at every tier; decode is within 3%.");
        QVERIFY(named<Banner>(*find<CompareView>(), "Hint").message().contains("compute or clocks"));

        const auto charts = find<LinkedChartsView>()->findChildren<ChartView*>();
        QCOMPARE(charts.size(), 2);
        QVERIFY(charts[0]->spec().yRange() == charts[1]->spec().yRange());
        emit charts[0]->xRangeChanged(2000, 5000);
        QCOMPARE(charts[1]->xRange().high, 5000.0);
        emit charts[1]->pointClicked(charts[1]->spec().series[1].points[2].payload);
        QVERIFY2(label("cell").startsWith("qwen-32b Q8_0 at 16K: 11"), qPrintable(label("cell")));
        press("Overlay");
        QCOMPARE(charts[0]->spec().series.size(), 4U);
        QVERIFY(!charts[1]->isVisible());
        turnTo(1);
        QCOMPARE(named<BarChart>(*find<CompareView>(), "Prefill, uncached").spec().bars.size(), 7U);

        QTest::keyClick(&named<QComboBox>(*find<CompareView>(), "Baseline"), Qt::Key_Down);
        QTRY_VERIFY(label("headline").startsWith("studio-a prefills 3.2× faster"));
    }

    void aPairingByHandIsKeptInTheSession()
    {
        const QString a = saved("a", twinSession(m_plan, "studio-a").bytes(), 1);
        const QString b = saved("b", twinSession(uncachedPlanOf({"<b>mine</b>"}, {1024}), "studio-b").bytes());
        m_app->workbench().openFiles({a, b});
        QTRY_VERIFY(label("headline").contains("no cell in common"));
        QVERIFY(named<TableView>(*find<CompareView>(), "What each holds").isVisible());
        press("Pair Rows…");
        find<PairingDialog>()->findChild<QComboBox*>()->setCurrentIndex(2);
        find<PairingDialog>()->accept();
        QTRY_VERIFY(label("headline").contains("is the same as"));
        QTRY_COMPARE(loadSession(b)->session.annotations().size(), 1U);
        open();
        QTRY_VERIFY(label("headline").contains("is the same as"));
    }

    void oneSessionComparesItsRowsAndShowsItsFactors()
    {
        Plan plan = uncachedPlanOf({"m-Q8_0", "m-Q8_0"}, {1024});
        plan.rows[0].setup.tags = {{"workers", "1"}};
        plan.rows[1].setup.tags = {{"workers", "2"}};
        open({saved("a", twinSession(plan, "studio-a", {.noise = 0.0001}).bytes())});
        QTRY_VERIFY(label("headline").startsWith("m Q8_0 (workers=2) is the same as m Q8_0 (workers=1)"));
        turnTo(5);
        QCOMPARE(label("factors"), "Workers give 1.00× (50%).");
    }

    void historyMarksTheNightThatItChanged()
    {
        saved("monday", twinSession(m_plan, "studio-b", {.seed = 2}).bytes(), 1);
        open({saved("tuesday", twinSession(m_plan, "studio-b").bytes(), 2),
              saved("wednesday", twinSession(m_plan, "studio-b", {.prefillTps = 118}).bytes(), 3)});
        QTRY_VERIFY(!label("headline").isEmpty());
        turnTo(4);
        QTRY_VERIFY(label("changes").endsWith("× slower."));
        const ChartSpec chart =
            named<ChartView>(*find<CompareView>(), "Prefill of qwen-32b Q4_K_M at 1K, uncached, on studio-b").spec();
        QCOMPARE(chart.series[0].points.size(), 3U);
        QCOMPARE(chart.marks.at(0).at, chart.series[0].points[2].x);
    }

    void aFileThatCannotBeReadSaysSo()
    {
        open({saved("a", twinSession(m_plan, "studio-a").bytes()), m_app->path("gone.twinbench")});
        QTRY_VERIFY(label("message").startsWith("Choose other sessions"));
        QCOMPARE(label("headline"), "");
        QVERIFY(named<Banner>(*find<CompareView>(), "Problems with the files").message().contains("There is no file"));
    }

    void aRunOnTwoMachinesGrowsLiveAndTakesMoreTrials()
    {
        TestMachines machines;
        TWINBENCH_NEED(machines);
        startTwins(machines);
        awaitEnd();
        QTRY_VERIFY2(label("footnote").startsWith("6 ratios are unresolved"), qPrintable(label("footnote")));
        press("Run More Trials…");
        click(m_app->dialog("Run More Trials"), "Run");
        QVERIFY(offers("Stop All"));
        awaitEnd();
        for (const char* host : {"studio-a", "studio-b"})
            QCOMPARE(loadSession(machines.sessionsOn(host).value(0))->session.cell({"r1", 512})->roundsAccepted, 3);
        QTRY_COMPARE(find<RatioGridView>()->currentCell()->b->samples.size(), 3U);
    }

    void aReopenedWindowTakesUpTheRunAndCanStopIt()
    {
        TestMachines machines;
        TWINBENCH_NEED(machines);
        machines.holdAt(4);
        startTwins(machines);
        waitUntil([&] { return machines.bothAreHeld() && !label("headline").isEmpty(); }, "results in mid-sweep");
        open();
        press("Stop All");
        awaitEnd();
        QVERIFY(offers("Resume"));
        QCOMPARE(loadSession(machines.sessionsOn("studio-b").value(0))->session.end().value().reason, RunEnd::Stopped);
    }
};

TWINBENCH_SUITE(ComparePageTest)
#include "compare_page_test.moc"
