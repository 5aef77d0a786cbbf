#include "app/platform/paths.h"
#include "tests/desktop/page_checks.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/imported.h"
#include "tests/support/llama_log.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"
#include "ui/charts/chart_view.h"
#include "ui/common/banner.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/export/export_dialog.h"
#include "ui/export/picture_view.h"
#include "ui/logs/logs_view.h"
#include "ui/tables/table_view.h"

#include <QComboBox>
#include <QDir>
#include <QDropEvent>
#include <QLabel>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTest>

namespace twinbench::test {

class LogsPageTest : public QObject {
    Q_OBJECT

    static LogsView& pageOf(const WindowFixture& app) { return *app.window().findChild<LogsView*>(); }

    static void waitForFigure(const LogsView& page, const QString& name, const QString& figure)
    {
        waitUntil([&] { return page.findChild<QLabel*>(name) && page.findChild<QLabel*>(name)->text() == figure; },
                  qPrintable(name + ' ' + figure));
    }

    static QByteArray requestAt(int minute) { return LoggedRequest{.end = 60.0 * minute, .task = minute}.lines(); }

    static void drop(QWidget& page, const QString& path)
    {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(path)});
        QDragEnterEvent enter({}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&page, &enter);
        QDropEvent event({}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&page, &event);
    }

private slots:
    void troubleLeadsToItsLinesAndAnUnknownFileLosesNothing()
    {
        const WindowFixture app;
        LogsView& page = pageOf(app);
        app.workbench().openFile(TWINBENCH_FIXTURES "/logs/llama-trouble.log");
        waitForFigure(page, "Median decode", "20.0 tok/s");
        QVERIFY(page.isVisible());
        QVERIFY(page.findChild<QLabel*>("answer")->text().endsWith("8 kinds of trouble: context exceeded, once."));
        auto& trouble = named<TableView>(page, "Trouble");
        QVERIFY(!trouble.isVisible());
        click(page, "Show trouble and requests");
        QVERIFY(trouble.isVisible());
        QCOMPARE(sizeWhenSmall(app), QSize(1100, 700));
        trouble.setCurrentIndex(trouble.model()->index(3, 0));
        const auto& lines = named<QPlainTextEdit>(page, "Log lines");
        waitUntil([&] { return lines.toPlainText().contains("17  0.21.000.000 W srv  update_slots: failed to find"); },
                  "the lines");
        QVERIFY(named<Banner>(page, "What to try").message().contains("--ctx-size"));

        drop(page, app.write("notes.txt", "hello\n"));
        waitUntil([&] { return named<Banner>(page, "Problem with the log").message().contains("no known server log"); },
                  "the refusal");
        QCOMPARE(trouble.table().rows.size(), 9);

        drop(page, TWINBENCH_FIXTURES "/logs/llama-no-clock.log");
        waitUntil([&] { return named<Banner>(page, "Limits of the log").message().contains("--log-timestamps"); },
                  "the note");
        QVERIFY(std::get<ChartSpec>(copiedFigure(page, page)).title.startsWith("Decode speed"));
        QTest::keyClick(&named<QTabBar>(page, "Metric"), Qt::Key_Right);
        QTest::keyClick(&named<QTabBar>(page, "Metric"), Qt::Key_Right);
        QVERIFY(std::get<ChartSpec>(copiedFigure(page, page)).title.startsWith("TTFT"));
    }

    void zoomingNarrowsTheRequestsAndASplitComparesThem()
    {
        const WindowFixture app;
        LogsView& page = pageOf(app);
        app.workbench().openFile(app.write("a.log", requestAt(1) + requestAt(10) + requestAt(60)));
        waitForFigure(page, "Requests", "3");
        const auto& requests = named<TableView>(page, "Requests");
        waitUntil([&] { return requests.table().rows.size() == 3; }, "the table");
        auto& chart = named<ChartView>(page, "Output of all requests together");
        const QPoint at = chart.positionOf(10, 50);
        QWheelEvent wheel(at, chart.canvas()->mapToGlobal(at), {}, {0, 120 * 12}, Qt::NoButton, Qt::ControlModifier,
                          Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(chart.canvas(), &wheel);
        waitUntil([&] { return requests.table().rows.size() == 1; }, "the zoomed table");
        QCOMPARE(requests.table().at(0, "Task").number(), 10.0);
        const Interval zoomed = chart.xRange();
        named<QTabBar>(page, "What the timeline shows").setCurrentIndex(1);
        const auto copied = std::get<ChartSpec>(copiedFigure(page, page));
        QCOMPARE(copied.title, "Requests at once");
        QCOMPARE(copied.x.label, "Minutes since the server started");
        QCOMPARE(copied.x.covers.value(), zoomed);

        named<QTabBar>(page, "Views of the log").setCurrentIndex(3);
        click(page, "Split at…");
        FormDialog& dialog = app.dialog("Split the Log");
        type(dialog, "Split at", "5h");
        click(dialog, "Split");
        waitUntil([&] { return dialog.problem().contains("lies outside the log"); }, "the refusal");
        type(dialog, "Split at", "30m");
        click(dialog, "Split");
        waitUntil([&] { return chart.spec().marks.size() == 1; }, "the mark");
        const Table& sides = named<TableView>(page, "Before and after, split at 0:30:00").table();
        QCOMPARE(sides.rows.at(1), (std::vector<Value>{"Requests with timings", 2, 1}));
    }

    void theReportHasTheAnswerTheChartsAndWhatToTry()
    {
        const WindowFixture app;
        LogsView& page = pageOf(app);
        QVERIFY(!page.exports().saveReport);
        app.workbench().openFile(TWINBENCH_FIXTURES "/logs/llama-trouble.log");
        waitForFigure(page, "Median decode", "20.0 tok/s");
        page.exports().saveReport();
        waitUntil([&] { return app.window().findChild<ExportDialog*>(); }, "the preview");
        const QString path = app.path("log.html");
        app.chooseFile(path, [&] { click(*app.window().findChild<ExportDialog*>(), "Save…"); });
        waitUntil([&] { return !app.window().findChild<ExportDialog*>(); }, "the file");
        const QString report = bytesOfFile(path);
        for (const char* words : {"decoded at 20.0 tok/s", "Time to first token", "<svg", "--ctx-size"})
            QVERIFY2(report.contains(words), words);
    }

    void progressLinesOpenAsALogAndNotAsResults()
    {
        const WindowFixture app;
        QByteArray lines;
        for (int step = 1; step <= 5; ++step)
            lines += llamaLogLine(3.0 * step,
                                  "slot print_timing: id  0 | task 1 | n_gen = " + QByteArray::number(120 * step) +
                                      ", tg =  40.00 t/s, tg_3s =  40.00 t/s");
        app.workbench().openFile(app.write("paste.txt", lines + "0.16.000.000 E the disk is full\n"));
        waitForFigure(pageOf(app), "Median decode", "40.0 tok/s");
        QVERIFY(pageOf(app).findChild<QLabel*>("answer")->text().startsWith("An unfinished request"));
        QVERIFY(
            named<QPlainTextEdit>(pageOf(app), "Notes on the log").toPlainText().contains("Line 6: the disk is full"));
    }

    void followsAFileThroughRotation()
    {
        const WindowFixture app;
        LogsView& page = pageOf(app);
        const QString path = app.write("live.log", requestAt(1));
        app.workbench().openFile(path);
        waitForFigure(page, "Requests", "1");
        app.write("live.log", requestAt(1) + requestAt(2));
        click(page, "Follow");
        waitForFigure(page, "Requests", "2");
        QVERIFY(QFile::rename(path, path + ".1"));
        app.write("live.log", requestAt(3));
        waitForFigure(page, "Requests", "3");
    }

    void turningToThePageShowsTheOpenSessionsLog()
    {
        const WindowFixture app;
        LogsView& page = pageOf(app);
        const QString session = app.write("run.twinbench", SessionBuilder(planOf({"a", "b"}, {1024})).bytes());
        QVERIFY(QDir().mkpath(serverLogFolder(session)));
        app.write("run.twinbench.logs/r1.log", requestAt(1));
        app.write("run.twinbench.logs/r2.log", requestAt(1) + requestAt(2));
        app.open(session);
        app.workbench().showPage(&page);
        waitForFigure(page, "Requests", "1");
        auto& rows = named<QComboBox>(page, "Server logs of the session");
        QCOMPARE(rows.currentText(), app.document().session().result("r1").title());
        QTest::keyClick(&rows, Qt::Key_Down);
        waitForFigure(page, "Requests", "2");
    }
};

TWINBENCH_SUITE(LogsPageTest)

} // namespace twinbench::test

#include "logs_page_test.moc"
