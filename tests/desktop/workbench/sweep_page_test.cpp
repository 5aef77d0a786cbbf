#include "app/cli/export_options.h"
#include "app/settings/settings.h"
#include "app/storage/session_file.h"
#include "models/editor/typed_fields.h"
#include "models/export/figure_options.h"
#include "tests/desktop/page_checks.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/imported.h"
#include "tests/support/quant_grid.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"
#include "ui/common/segments.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/export/export_dialog.h"
#include "ui/export/picture_view.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/evidence_panel.h"
#include "ui/sweep/sweep_page.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QProcess>
#include <QScrollBar>
#include <QTest>
#include <QTextEdit>

using namespace twinbench;
using namespace twinbench::test;

class SweepPageTest : public QObject {
    Q_OBJECT

    static constexpr int firstTier = GridModel::FirstTierColumn;
    std::unique_ptr<WindowFixture> m_app;

    SweepPage& page() const { return m_app->window().sweepPage(); }
    ChartSpec chart() const { return std::get<ChartSpec>(m_app->picture()); }
    QString shown(int line, int column) const { return m_app->grid().model()->index(line, column).data().toString(); }
    QString answer() const { return page().findChild<QLabel*>("Answer")->text(); }

    /// Three models of three quants, which the grid sorts to F16, Q8_0, Q4_K_M.
    QString openGrid() const
    {
        SessionBuilder builder = measuredQuantGrid(quantGridPlan(3, {"Q4_K_M", "F16", "Q8_0"}, {1024, 4096, 131072}));
        builder.add(EndRecord{});
        const QString path = m_app->write("a grid.twinbench", builder.bytes());
        m_app->open(path);
        return path;
    }

    void clickCell(int line, int column, Qt::KeyboardModifiers modifiers = {}) const
    {
        GridView& grid = m_app->grid();
        grid.scrollTo(grid.model()->index(line, column));
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, modifiers,
                          grid.visualRect(grid.model()->index(line, column)).center());
    }

private slots:
    void init() { m_app = std::make_unique<WindowFixture>(); }
    void cleanup() { m_app.reset(); }

    void oneSelectionDrivesAnswerFigureAndExport()
    {
        openGrid();
        QCOMPARE(chart().panels, QStringList({"Alpha", "Beta", "Gamma"}));
        QVERIFY2(answer().startsWith("Alpha: "), qPrintable(answer()));
        QVERIFY(!page().evidence().isVisible());

        clickCell(3, GridModel::ModelColumn);
        QCOMPARE(chart().title, "Beta on studio-a: decode speed by context");
        QCOMPARE(chart().seriesNames(), QStringList({"F16", "Q8_0", "Q4_K_M"}));
        QVERIFY2(answer().startsWith("Beta: "), qPrintable(answer()));
        m_app->trigger("Copy Figure");
        const QByteArray svg = QApplication::clipboard()->mimeData()->data("image/svg+xml");
        QVERIFY(svg.contains("Beta on studio-a"));
        QVERIFY(!svg.contains("Alpha"));

        m_app->trigger("Save Figure…");
        const ExportDialog& dialog = *m_app->window().findChild<ExportDialog*>();
        waitUntil([&] { return !named<QLineEdit>(dialog, "Title").text().isEmpty(); }, "the preview");
        QCOMPARE(optionsOf(dialog.form().request()->figure), optionsOf(page().figure().figure()));
    }

    void aRangeChoosesRowsAndTiersAndEscapeClearsIt()
    {
        openGrid();
        clickCell(0, firstTier + 2);
        QCOMPARE(m_app->document().selectedCell(), CellKey({"r2", 131072}));
        QVERIFY(page().evidence().isVisible());
        QCOMPARE(chart().series.size(), 3U);
        clickCell(1, firstTier + 2, Qt::ShiftModifier);
        QCOMPARE(std::get<BarSpec>(m_app->picture()).bars.size(), 2U);
        QVERIFY(!page().evidence().isVisible());
        QTest::keyClick(&m_app->grid(), Qt::Key_Escape);
        QCOMPARE(chart().series.size(), 9U);
        QVERIFY(!m_app->grid().selectionModel()->hasSelection());
    }

    void aClickOnAPointShowsItsEvidenceAndKeepsTheRows()
    {
        openGrid();
        clickCell(3, GridModel::ModelColumn);
        QCoreApplication::processEvents();
        auto& view = named<PictureView>(page(), "Figure");
        const PictureSpot spot = view.spots().first();
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, spot.area.center().toPoint());
        QCOMPARE(m_app->document().selectedCell(), spot.payload.value<CellKey>());
        QVERIFY(page().evidence().isVisible());
        QCOMPARE(chart().title, "Beta on studio-a: decode speed by context");
    }

    void rowsFilterByNameAndFoldByKeys()
    {
        openGrid();
        type(page(), "Filter rows", "gamma q4, alpha F16");
        QCOMPARE(m_app->grid().model()->rowCount(), 2);
        QCOMPARE(chart().seriesNames(), QStringList({"Alpha F16", "Gamma Q4_K_M"}));
        type(page(), "Filter rows", "nothing");
        QCOMPARE(m_app->grid().model()->rowCount(), 0);
        QVERIFY(!named<PictureView>(page(), "Figure").isVisible());
        named<QLineEdit>(page(), "Filter rows").clear();

        GridView& grid = m_app->grid();
        grid.setCurrentIndex(grid.model()->index(0, GridModel::ModelColumn));
        QTest::keyClick(&grid, Qt::Key_Left);
        QCOMPARE(grid.model()->rowCount(), 7);
        QCOMPARE(shown(0, firstTier), "10.0–30.0");
        QTest::keyClick(&grid, Qt::Key_Right);
        QCOMPARE(shown(2, GridModel::QuantColumn), "Q4_K_M");
    }

    void theMetricChangesGridAndFigureAlike()
    {
        openGrid();
        choose(page(), "Shown metric", "TTFT");
        QCOMPARE(shown(0, firstTier + 2), "4.37 min");
        QVERIFY(chart().title.contains("time to first token"));
        // A stronger colour is better in every metric.
        const auto heat = [&](int column) {
            return m_app->grid().gridModel().cellAt(m_app->grid().model()->index(0, column))->heat;
        };
        QVERIFY(heat(firstTier) > heat(firstTier + 2));
        choose(page(), "Form of the figure", "Ranked");
        choose(page(), "Tier of the figure", "at 128K");
        QCOMPARE(std::get<BarSpec>(m_app->picture()).bars.at(0).note, "4.37 min");
    }

    void aFigureKeepsItsWordsAndItsCommandRedrawsIt()
    {
        const QString path = openGrid();
        const QString title = "It's $(fast) & `cheap` <b>";
        clickCell(3, GridModel::ModelColumn);
        choose(page(), "Shown metric", "Prefill (tok/s)");
        m_app->trigger("Title and Credit…");
        FormDialog& dialog = m_app->dialog("Title and Credit");
        type(dialog, "Title", title);
        type(dialog, "Credit", "--my blog");
        click(dialog, "Keep");
        waitUntil([&] { return !m_app->document().session().annotations().empty(); }, "the kept figure");
        const ChartSpec kept = chart();
        QCOMPARE(kept.title, title);
        clickCell(6, GridModel::ModelColumn);
        QVERIFY(chart().title.startsWith("Gamma"));

        m_app->restart();
        m_app->open(path);
        QVERIFY(chart() == kept);
        m_app->trigger("Copy Figure");
        const QByteArray onScreen = QApplication::clipboard()->mimeData()->data("image/svg+xml");
        m_app->trigger("Copy the Command That Draws It");
        QProcess shell;
        shell.setWorkingDirectory(m_app->path({}));
        shell.start(
            "/bin/sh",
            {"-c",
             shellCommandText({TWINBENCH_PROGRAM}) +
                 QApplication::clipboard()->text().mid(qstrlen("twinbench")).replace("figure.png", "figure.svg")});
        QVERIFY(shell.waitForFinished(120'000));
        QCOMPARE(shell.readAllStandardError(), "");
        QFile redrawn(m_app->path("figure.svg"));
        QVERIFY(redrawn.open(QIODevice::ReadOnly));
        QCOMPARE(redrawn.readAll().split('\n'), onScreen.split('\n'));
    }

    void everyOfferedFormSurvivesBeingKept()
    {
        openGrid();
        ShownFigure& figure = page().figure();
        QVERIFY(figure.offers().size() >= 6);
        for (const FigureOffer& offer : figure.offers()) {
            for (const bool asTable : {false, true}) {
                figure.setForm({.offer = offer, .asTable = asTable, .panels = Panels::None, .singleTrials = true});
                QVERIFY2(figure.picture(), qPrintable(offer.title));
                const auto read = figureOfOptions(optionsOf(figure.figure()));
                QVERIFY2(read, qPrintable(offer.title));
                QVERIFY2(*read == figure.figure(), qPrintable(offer.title));
            }
        }
    }

    void streamsAreColumnsWithTheirSlowEnd()
    {
        Plan plan = uncachedPlanOf({"m"}, {1024});
        plan.concurrency = {1, 2};
        SessionBuilder builder(plan);
        builder.addTrial(trialOf({"r1", 1024}, 30));
        builder.addRound({trialOf({"r1", 1024, Mode::Uncached, 2}, 30), trialOf({"r1", 1024, Mode::Uncached, 2}, 800)});
        m_app->open(m_app->write("s.twinbench", builder.bytes()));
        const GridModel& grid = m_app->grid().gridModel();
        QCOMPARE(grid.headerData(firstTier + 1, Qt::Horizontal, Qt::DisplayRole), "1K, 2 streams");
        const QString detail = grid.cellAt(grid.index(0, firstTier + 1))->detail;
        QVERIFY2(detail.startsWith("queued · p95 "), qPrintable(detail));
        QVERIFY2(detail.endsWith("worst 800 ms"), qPrintable(detail));
        QCOMPARE(chart().seriesNames(), QStringList({"median", "95th percentile", "worst"}));
    }

    void noDataMeansNoChart()
    {
        QVERIFY(!named<PictureView>(page(), "Figure").isVisible());
        m_app->document().showSession(importedSession("model,context,decode_tps\na,1K,9.8\nb,1K,20\nc,1K,33\n"),
                                      m_app->path("s.twinbench"), SweepDocument::State::ReadOnly);
        QCOMPARE(named<QComboBox>(page(), "Shown metric").count(), 1);
        QCOMPARE(shown(0, firstTier), "9.8");
        m_app->trigger("Rows Fast Enough…");
        click(m_app->dialog("Rows Fast Enough"), "Show");
        QCOMPARE(m_app->grid().model()->rowCount(), 2);
    }

    void aColdPresetIsNotCaptionedWarm()
    {
        m_app->document().edit("Cold", withMode(withCold(m_app->document().plan(), true), Mode::Uncached, true));
        QCOMPARE(m_app->document().slice().mode, Mode::ColdStart);
        m_app->document().undo();
        QCOMPARE(m_app->document().slice().mode, Mode::Uncached);
    }

    void aWarningsCellsAreMeasuredAgainAndOnlyThenReplaced()
    {
        const ScriptedServer server;
        Plan plan = uncachedPlanOf({"scripted-7b-Q4_K_M"}, {256, 512, 1024, 2048});
        plan.servers["local"].url = server.url();
        plan.trials = 1;
        plan.outputTokens = 5;
        SessionBuilder builder(plan, thisMachineName());
        for (const int tier : plan.contexts)
            builder.addTrial(trialOf({"r1", tier}, tier, tier == 1024 ? 5 : 50));
        builder.add(EndRecord());
        m_app->open(m_app->write("s.twinbench", builder.bytes()));
        click(page(), "1 Warning");
        m_app->runToEnd("Measure These Again");
        const auto rounds = [&](int tier) { return m_app->document().cell({"r1", tier})->rounds; };
        waitUntil([&] { return rounds(1024).front().status == Status::Excluded; }, "the exclusion");
        QCOMPARE(rounds(1024).back().status, Status::Accepted);
        QCOMPARE(rounds(512).size(), 1U);
    }

    void theEvidenceOpensAtItsTop()
    {
        auto& evidence = named<QTextEdit>(page(), "Evidence");
        evidence.setMaximumHeight(100);
        m_app->open(":/examples/0-m3-ultra.twinbench");
        clickCell(0, firstTier);
        const QScrollBar* bar = evidence.verticalScrollBar();
        QTRY_VERIFY(bar->maximum() > 0);
        QCOMPARE(bar->value(), 0);
    }

    void thePageFitsASmallWindow()
    {
        openGrid();
        clickCell(0, firstTier);
        click(page(), "Edit Plan");
        QCOMPARE(sizeWhenSmall(*m_app), QSize(1100, 700));
        if (hasUsualFont())
            QVERIFY(page().minimumSizeHint().width() <= 880);
        QVERIFY(page().minimumSizeHint().height() <= 620);
    }
};

TWINBENCH_SUITE(SweepPageTest)
#include "sweep_page_test.moc"
