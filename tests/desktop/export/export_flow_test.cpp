#include "models/compare/contract.h"
#include "models/plan/default_plan.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/export_sessions.h"
#include "tests/support/recorded_probes.h"
#include "tests/support/test_main.h"
#include "ui/charts/chart_view.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/export/check_list.h"
#include "ui/export/export_dialog.h"
#include "ui/export/picture_pane.h"
#include "ui/health/health_view.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QFile>
#include <QMenu>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPointer>
#include <QPushButton>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class ExportFlowTest : public QObject {
    Q_OBJECT

    static QByteArray contentsOf(const QString& path)
    {
        QFile file(path);
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    static QString openSession(const WindowFixture& fixture)
    {
        const QString path =
            fixture.write("sweep.twinbench", labelledSession({"first", "second"}, "adas-studio").bytes());
        fixture.open(path);
        return path;
    }

    template <class Button>
    static Button& button(const QWidget& parent, const QString& words)
    {
        for (Button* one : parent.findChildren<Button*>()) {
            if (one->text() == words)
                return *one;
        }
        throw std::runtime_error("no button says " + words.toStdString());
    }

    static ExportDialog& readyPreview(const WindowFixture& fixture)
    {
        auto* dialog = fixture.window().findChild<ExportDialog*>();
        waitUntil([&] { return dialog && button<QPushButton>(*dialog, "Save…").isEnabled(); }, "the preview");
        return *dialog;
    }

    static QByteArray saved(const WindowFixture& fixture, const QString& name)
    {
        const QPointer dialog = &readyPreview(fixture);
        fixture.chooseFile(fixture.path(name), [&] { click(*dialog, "Save…"); });
        waitUntil([&] { return !dialog; }, "the export");
        return contentsOf(fixture.path(name));
    }

    /// A chart that is not derived from the open session, like those of Compare and Logs.
    static ChartView& chartOfTwoRows(const WindowFixture& fixture)
    {
        ChartSpec spec{.title = "Speed"};
        for (const char* name : {"first", "second"})
            spec.series.push_back({.name = name, .points = {{1, 10}, {2, 20}}});
        auto* view = new ChartView(&fixture.window());
        view->setSpec(spec);
        return *view;
    }

    static void exportSmallTable(const WindowFixture& fixture)
    {
        requestExport(&fixture.window(), Table{"Names", {"name"}, {{QString("first")}}});
    }

private slots:
    void oneClickWritesTheReport()
    {
        const WindowFixture fixture;
        emit fixture.window().menus().exports->aboutToShow();
        QVERIFY(!fixture.action("Save HTML Report…").isEnabled());
        emit fixture.window().menus().exports->aboutToHide();
        openSession(fixture);
        fixture.chooseFile(fixture.path("report.html"), [&] { fixture.trigger("Save HTML Report…"); });
        waitUntil([&] { return QFile::exists(fixture.path("report.html")); }, "the report");
        const QByteArray page = contentsOf(fixture.path("report.html"));
        QVERIFY(page.contains("<svg "));
        QVERIFY(page.contains("What this does not prove"));
    }

    void thePreviewSavesAPdfReport()
    {
        const WindowFixture fixture;
        openSession(fixture);
        fixture.trigger("Report…");
        readyPreview(fixture).form().setFormat(FileFormat::Pdf);
        QVERIFY(saved(fixture, "report.pdf").count("/Type /Page\n") > 0);
    }

    void aChartOnShowExportsAnonymizedWithTheChosenRows()
    {
        const WindowFixture fixture;
        openSession(fixture);
        choose(fixture.window(), "Shown metric", "Prefill (tok/s)");
        fixture.trigger("Save Figure…");
        ExportDialog& dialog = readyPreview(fixture);
        dialog.form().setFormat(FileFormat::Svg);
        named<CheckList>(dialog, "Rows").item(0)->setCheckState(Qt::Unchecked);
        readyPreview(fixture);
        button<QCheckBox>(dialog, "Anonymize").click();
        QVERIFY2(!button<QPushButton>(dialog, "Save…").isEnabled(),
                 "what was derived before the tick must not be saved");
        QVERIFY(named<QPlainTextEdit>(readyPreview(fixture), "What remains").toPlainText().contains("machine-1"));
        const QByteArray svg = saved(fixture, "chart.svg");
        QVERIFY(svg.contains("Prefill (tok/s)"));
        QVERIFY(svg.contains("second"));
        QVERIFY(svg.contains("machine-1"));
        QVERIFY(!svg.contains("first"));
        QVERIFY(!svg.contains("adas-studio"));
    }

    void aViewsPreviewCopiesTheChosenRowsUnderTheirNewNames()
    {
        const WindowFixture fixture;
        chartOfTwoRows(fixture).exportPicture();
        ExportDialog& dialog = readyPreview(fixture);
        auto& rows = named<CheckList>(dialog, "Rows");
        rows.item(0)->setCheckState(Qt::Unchecked);
        rows.item(1)->setText("renamed");
        click(dialog, "Copy");
        const QMimeData* copied = QApplication::clipboard()->mimeData();
        QCOMPARE(copied->imageData().value<QImage>().width(), 1600);
        const QByteArray svg = copied->data("image/svg+xml");
        QVERIFY(svg.contains(">renamed<"));
        QVERIFY(!svg.contains("first"));
        QVERIFY(!svg.contains("second"));
    }

    void aViewsChartAndTableAreSavedAsShown()
    {
        const WindowFixture fixture;
        chartOfTwoRows(fixture).exportPicture();
        readyPreview(fixture).form().setFormat(FileFormat::Svg);
        QVERIFY(saved(fixture, "chart.svg").contains(">second<"));
        exportSmallTable(fixture);
        QCOMPARE(saved(fixture, "table.csv").replace("\r", ""), "name\nfirst\n");
    }

    void noExportReplacesTheOpenSession_data()
    {
        QTest::addColumn<QString>("what");
        for (const char* what : {"Table…", "a view's chart", "a view's table", "Contract…", "Save Check as a File…"})
            QTest::newRow(what) << what;
    }

    void noExportReplacesTheOpenSession()
    {
        QFETCH(QString, what);
        const WindowFixture fixture;
        const QString path = openSession(fixture);
        const QByteArray before = contentsOf(path);
        QString refusal;
        if (what == "Contract…") {
            fixture.trigger(what);
            FormDialog& dialog = fixture.dialog({});
            fixture.chooseFile(path, [&] { click(dialog, "Save…"); });
            refusal = dialog.problem();
        } else if (what == "Save Check as a File…") {
            auto& health = named<HealthView>(fixture.window(), "Health");
            health.setProbes({studioProbe({}, 1)});
            emit health.toolsMenu().aboutToShow();
            fixture.chooseFile(path, [&] { fixture.trigger(what); });
            refusal = fixture.takeProblem();
        } else {
            if (what == "a view's chart")
                chartOfTwoRows(fixture).exportPicture();
            else if (what == "a view's table")
                exportSmallTable(fixture);
            else
                fixture.trigger(what);
            const ExportDialog& dialog = readyPreview(fixture);
            fixture.chooseFile(path, [&] { click(dialog, "Save…"); });
            refusal = fixture.takeProblem();
        }
        QVERIFY2(refusal.contains("so that the original stays"), qPrintable(refusal));
        QCOMPARE(contentsOf(path), before);
    }

    void barsAreCopiedAndExportedWithTheChosenRows()
    {
        const WindowFixture fixture;
        PicturePane pane("Bars");
        pane.setParent(&fixture.window());
        pane.setPicture(BarSpec{"Speed-up", "ratio", {{"same", 1, {}, 0, "first"}, {"same", 2, {}, 0, "second"}}});
        QApplication::clipboard()->clear();
        pane.exports().copyFigure();
        QVERIFY(QApplication::clipboard()->mimeData()->data("image/svg+xml").contains(">first<"));

        pane.exports().saveFigure();
        ExportDialog& dialog = readyPreview(fixture);
        dialog.form().setFormat(FileFormat::Svg);
        named<CheckList>(dialog, "Rows").item(0)->setCheckState(Qt::Unchecked);
        named<CheckList>(dialog, "Rows").item(1)->setText("renamed");
        const QByteArray svg = saved(fixture, "bars.svg");
        QVERIFY(svg.contains(">renamed<"));
        QVERIFY(svg.contains(">second<"));
        QVERIFY(!svg.contains(">first<"));
    }

    void aCopiedTableHasTabs()
    {
        const WindowFixture fixture;
        openSession(fixture);
        QApplication::clipboard()->clear();
        fixture.trigger("Table…");
        click(readyPreview(fixture), "Copy");
        waitUntil([] { return !QApplication::clipboard()->text().isEmpty(); }, "the clipboard");
        QVERIFY(QApplication::clipboard()->text().startsWith("machine\tserver\t"));
    }

    void theMenuSavesAnAnonymizedCopy()
    {
        const WindowFixture fixture;
        openSession(fixture);
        fixture.trigger("Anonymized Session…");
        const QByteArray copy = saved(fixture, "shared.twinbench");
        QVERIFY(copy.contains("machine-1"));
        QVERIFY(!copy.contains("adas-studio"));
        QVERIFY(contentsOf(fixture.path("sweep.twinbench")).contains("adas-studio"));
    }

    void anOpenedContractBecomesAPlanThatKeepsIt()
    {
        const WindowFixture fixture;
        Plan plan = defaultPlan();
        plan.trials = 7;
        const Contract contract = contractOf(plan, {});
        fixture.workbench().openFile(fixture.write("theirs.json", serializeContract(contract)));
        click(fixture.dialog("Contract " + contract.fingerprint()), "Make Plan");
        QCOMPARE(fixture.workbench().currentPlan().trials, 7);
        QCOMPARE(fixture.workbench().currentPlan().rows.last().id, plan.rows.last().id);

        fixture.trigger("Contract…");
        fixture.chooseFile(fixture.path("mine.json"),
                           [&] { click(fixture.dialog("Contract " + contract.fingerprint()), "Save…"); });
        QCOMPARE(parseContract(contentsOf(fixture.path("mine.json")))->fingerprint(), contract.fingerprint());
    }
};

TWINBENCH_SUITE(ExportFlowTest)
#include "export_flow_test.moc"
