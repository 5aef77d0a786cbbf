#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "tests/desktop/compare/compare_steps.h"
#include "tests/desktop/page_checks.h"
#include "tests/support/test_machines.h"
#include "tests/support/test_main.h"
#include "ui/common/banner.h"
#include "ui/compare/pairing_dialog.h"
#include "ui/compare/ratio_grid_view.h"
#include "ui/compare/run_on_dialog.h"
#include "ui/compare/session_chooser.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/export/export_dialog.h"
#include "ui/export/picture_view.h"
#include "ui/sweep/sweep_page.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QScrollBar>
#include <QTest>
#include <QTreeWidget>

using namespace twinbench;
using namespace twinbench::test;

class ComparePageTest : public QObject, CompareSteps {
    Q_OBJECT

    const Plan m_plan = uncachedPlanOf({"qwen-32b-Q4_K_M", "qwen-32b-Q8_0"}, {1024, 4096, 16384});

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
        press("Choose Sessions…");
        for (const char* machine : {"studio-a", "studio-b"})
            find<SessionChooser>()
                ->findChild<QTreeWidget*>()
                ->findItems(machine, Qt::MatchExactly, 1)
                .first()
                ->setCheckState(0, Qt::Checked);
        find<SessionChooser>()->accept();
        QTRY_COMPARE(label("headline"), "studio-b prefills 3.2× slower at every tier; decode is the same within 3%.");
        QVERIFY2(label("caveats").contains("assumed"), qPrintable(label("caveats")));
        QVERIFY(named<Banner>(*find<CompareView>(), "Hint").message().contains("compute or clocks"));

        QCOMPARE(
            label("differences"),
            "The hardware, server, model and settings match, as far as they were recorded. Both ran the same plan.");

        auto& figure = named<PictureView>(*find<CompareView>(), "Figure of the comparison");
        const ChartSpec chart = std::get<ChartSpec>(figure.picture());
        QCOMPARE(chart.title, "qwen-32b on studio-a and studio-b: prefill speed by context");
        QCOMPARE(chart.series.size(), 4U);
        emit figure.spotClicked(chart.series[3].points[2].payload);
        QVERIFY2(label("cell").startsWith("qwen-32b Q8_0 at 16K: 11"), qPrintable(label("cell")));
        QTest::keyClick(&named<QComboBox>(*find<CompareView>(), "Rows in the figure"), Qt::Key_End);
        QCOMPARE(std::get<ChartSpec>(figure.picture()).seriesNames(), (QStringList{"studio-a", "studio-b"}));
        QVERIFY(std::get<ChartSpec>(figure.picture()).title.startsWith("qwen-32b Q8_0 on"));
        QVERIFY(copiedFigure(*find<CompareView>(), *find<CompareView>()) == figure.picture());
        QApplication::clipboard()->clear();
        click(*find<CompareView>(), "Copy");
        QVERIFY(!QApplication::clipboard()->image().isNull());

        turnTo(1);
        QCOMPARE(std::get<BarSpec>(copiedFigure(*find<CompareView>(), *find<CompareView>())).bars.size(), 7U);
        QTest::keyClick(&named<QComboBox>(*find<CompareView>(), "Baseline"), Qt::Key_End);
        QTRY_VERIFY(label("headline").startsWith("studio-a prefills 3.2× faster"));
    }

    void theGridAndFigureOpenOnWhatTheAnswerIsAbout()
    {
        open({saved("a", twinSession(m_plan, "studio-a").bytes(), 1),
              saved("b", twinSession(m_plan, "studio-b", {.decodeTps = 10}).bytes())});
        QTRY_VERIFY2(label("headline").startsWith("studio-b decodes"), qPrintable(label("headline")));
        QCOMPARE(find<RatioGridView>()->currentCell()->metric, Metric::Decode);
        QVERIFY(std::get<ChartSpec>(copiedFigure(*find<CompareView>(), *find<CompareView>())).title.contains("decode"));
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
        QTRY_VERIFY(label("headline").contains("no difference shows in the rest"));
        QTRY_COMPARE(loadSession(b)->session.annotations().size(), 1U);
        open();
        QTRY_VERIFY(label("headline").contains("no difference shows in the rest"));
    }

    void oneSessionComparesItsRowsAndShowsItsFactors()
    {
        Plan plan = uncachedPlanOf({"m-Q8_0", "m-Q8_0"}, {1024});
        plan.rows[0].setup.tags = {{"workers", "1"}};
        plan.rows[1].setup.tags = {{"workers", "2"}};
        open({saved("a", twinSession(plan, "studio-a", {.noise = 0.0001}).bytes())});
        QTRY_VERIFY(label("headline").startsWith("m Q8_0 (workers=2) against m Q8_0 (workers=1): "));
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
        const auto chart = std::get<ChartSpec>(copiedFigure(*find<CompareView>(), *find<CompareView>()));
        QCOMPARE(chart.title, "Prefill of qwen-32b Q4_K_M at 1K, new prompt, on studio-b");
        QCOMPARE(chart.series[0].points.size(), 3U);
        QCOMPARE(chart.marks.at(0).at, chart.series[0].points[2].x);
    }

    void repeatsThatReachTheLibraryReplaceTheAssumedSpread()
    {
        open({saved("a", twinSession(m_plan, "studio-a").bytes(), 1),
              saved("b", twinSession(m_plan, "studio-a", {.seed = 2}).bytes(), 2)});
        QTRY_VERIFY(!label("headline").isEmpty());
        QCOMPARE(find<RatioGridView>()->currentCell()->basis, Basis::Assumed);
        for (int day = 3; day < 11; ++day)
            saved(QString::number(day), twinSession(m_plan, "studio-a", {.seed = quint64(day)}).bytes(), day);
        m_app->workbench().refreshLibrary();
        QTRY_COMPARE(find<RatioGridView>()->currentCell()->basis, Basis::History);
    }

    void severalSessionsStandOnASideAndAreRemembered()
    {
        for (int day = 1; day <= 10; ++day) {
            const TwinSpeeds speeds{.prefillTps = day > 5 ? 415.0 : 377.0, .seed = quint64(day)};
            saved(QString::number(day), twinSession(m_plan, day > 5 ? "studio-b" : "studio-a", speeds).bytes(), day);
        }
        open();
        press("Choose Sessions…");
        auto* list = find<SessionChooser>()->findChild<QTreeWidget*>();
        const auto ofA = list->findItems("studio-a", Qt::MatchExactly, 1);
        for (QTreeWidgetItem* item : list->findItems("studio-b", Qt::MatchExactly, 1) + ofA)
            item->setCheckState(0, Qt::Checked);
        QVERIFY(!offers("Compare"));
        press("Pool them into two sides, A and B");
        for (QTreeWidgetItem* item : list->findItems("studio", Qt::MatchStartsWith, 1))
            list->itemWidget(item, 3)->findChild<QTabBar*>()->setCurrentIndex(ofA.contains(item) ? 0 : 1);
        press("Compare");
        const QString answer = "studio-b + 4 sessions prefills 10% faster";
        QTRY_VERIFY2(label("headline").startsWith(answer), qPrintable(label("headline")));
        open();
        QTRY_VERIFY(label("headline").startsWith(answer));
        QTest::keyClick(&named<QComboBox>(*find<CompareView>(), "Baseline"), Qt::Key_End);
        QTRY_VERIFY2(label("headline").startsWith("studio-a + 4 sessions prefills 9"), qPrintable(label("headline")));
    }

    void aRowThatOnlyALaterSessionHasOpensInThatSession()
    {
        const Plan fewer = uncachedPlanOf({"qwen-32b-Q8_0"}, {1024});
        const QString later = saved("b2", twinSession(m_plan, "studio-b").bytes(), 3);
        open();
        find<ComparePage>()->compare({saved("a", twinSession(m_plan, "studio-a").bytes(), 1),
                                      saved("b1", twinSession(fewer, "studio-b").bytes(), 2), later},
                                     1);
        QTRY_VERIFY(!label("headline").isEmpty());
        QVERIFY(!offers("Pair Rows…"));
        QVERIFY(!offers("Report…"));
        press("Export Table…");
        QVERIFY(find<ExportDialog>());
        find<ExportDialog>()->reject();

        auto* grid = find<RatioGridView>();
        grid->setCurrentIndex(grid->model()->index(0, 2));
        turnTo(4);
        QTRY_VERIFY(!label("changes").isEmpty());
        turnTo(0);
        emit grid->activated(grid->currentIndex());
        QTRY_COMPARE(m_app->document().path(), later);
        QVERIFY(m_app->document().selectedCell() == CellKey({"r1", 4096}));
    }

    void twoRowsOfTheGridAreCompared()
    {
        const Plan plan = uncachedPlanOf({"m-F16", "m-Q8_0", "m-Q4_0"}, {1024});
        m_app->open(saved("a", twinSession(plan, "studio-a").bytes()));
        QVERIFY(!m_app->action("Compare the Two Rows").isEnabled());
        m_app->window().sweepPage().selection().choose({{"r2", "r3"}});
        m_app->trigger("Compare the Two Rows");
        QTRY_VERIFY2(label("headline").startsWith("m Q4_0 against m Q8_0"), qPrintable(label("headline")));
    }

    void aCopyCannotJoinASide()
    {
        const QByteArray twice = twinSession(m_plan, "studio-b").bytes();
        open();
        find<ComparePage>()->compare(
            {saved("a", twinSession(m_plan, "studio-a").bytes()), saved("b", twice), saved("copy", twice)}, 1);
        QTRY_VERIFY(named<Banner>(*find<CompareView>(), "Problems with the files").message().contains("named twice"));
    }

    void thirtyRowsAndEightTiersFitTheWindow()
    {
        QStringList models;
        for (int size = 1; size <= 30; ++size)
            models << QString("a-model-with-a-long-name-%1b-Q4_K_M").arg(size);
        const Plan plan = uncachedPlanOf(models, {1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072});
        open({saved("a", twinSession(plan, "studio-a").bytes()), saved("b", twinSession(plan, "studio-b").bytes())});
        QTRY_VERIFY(!label("headline").isEmpty());
        const auto* grid = find<RatioGridView>();
        QCOMPARE(grid->model()->columnCount(), 9);
        QCOMPARE(sizeWhenSmall(*m_app), QSize(1100, 700));
        if (hasUsualFont())
            QTRY_VERIFY(grid->horizontalHeader()->length() <= grid->viewport()->width());
        auto& figure = named<PictureView>(*find<CompareView>(), "Figure of the comparison");
        QCOMPARE(std::get<ChartSpec>(figure.picture()).series.size(), 2U);
        QCOMPARE(figure.verticalScrollBar()->maximum(), 0);
        QCOMPARE(tabStopsOf(*find<CompareView>()),
                 (QStringList{"Sessions…", "Compared", "Baseline", "Margin", "Pair Rows…", "Report…",
                              "Comparison details", "Metric", grid->accessibleName(), "Rows in the figure", "Copy",
                              "Save…", "Figure of the comparison", "Settle It…"}));
    }

    void aFileThatCannotBeReadSaysSo()
    {
        open({saved("a", twinSession(m_plan, "studio-a").bytes()), m_app->path("gone.twinbench")});
        QTRY_VERIFY(label("message").startsWith("Choose other sessions"));
        QCOMPARE(label("headline"), "");
        QVERIFY(named<Banner>(*find<CompareView>(), "Problems with the files").message().contains("There is no file"));
    }

    void aRunOnTwoMachinesGrowsLiveAndIsSettledOnBoth()
    {
        TestMachines machines;
        TWINBENCH_NEED(machines);
        startTwins(machines);
        awaitEnd();
        QTRY_VERIFY2(label("footnote").contains("unresolved"), qPrintable(label("footnote")));
        press("Settle It…");
        QVERIFY(wordsOf(m_app->dialog("Settle It")).contains("on both machines at once"));
        click(m_app->dialog("Settle It"), "Run");
        QVERIFY(offers("Stop All"));
        awaitEnd();
        for (const char* host : {"studio-a", "studio-b"})
            QVERIFY(loadSession(machines.sessionsOn(host).value(0))->session.cell({"r1", 512})->launches > 1);
        QTRY_COMPARE(find<RatioGridView>()->currentCell()->basis, Basis::Launches);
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
