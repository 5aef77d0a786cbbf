#include "tests/desktop/window_fixture.h"
#include "tests/support/energy_sessions.h"
#include "tests/support/test_main.h"
#include "ui/charts/chart_view.h"
#include "ui/export/export_dialog.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/curves_pane.h"

#include <QAction>
#include <QComboBox>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class EnergyTest : public QObject {
    Q_OBJECT

    static void choose(QComboBox& choice, const QString& item)
    {
        choice.setCurrentText(item);
        emit choice.activated(choice.currentIndex());
    }

private slots:
    void theGridAndTheCurvesOfferItOnlyWithReadings()
    {
        WindowFixture app;
        app.open(app.write("metered.twinbench", sessionDrawing(64).bytes()));
        auto& shown = named<QComboBox>(app.window(), "Shown figure");
        auto& plotted = named<QComboBox>(app.window(), "Plotted figure");
        waitUntil([&] { return plotted.findText("Decode energy") >= 0; }, "energy in the curves' menu");
        choose(shown, "Decode energy (J/token)");
        const QAbstractItemModel& grid = *app.grid().model();
        const auto lastCell = [&] { return grid.index(0, grid.columnCount() - 1).data().toString(); };
        waitUntil([&] { return lastCell().contains("2.00"); }, "energy in the grid");
        choose(plotted, "Decode energy");
        QCOMPARE(app.window().findChild<CurvesPane*>()->charts().first()->spec().series.at(0).points.at(0).y, 2.0);

        app.open(app.write("unmetered.twinbench", sessionDrawing(std::nullopt).bytes()));
        waitUntil([&] { return plotted.findText("Decode energy") < 0; }, "the curves' menu without energy");
        QCOMPARE(plotted.currentText(), "Overview");
        QCOMPARE(shown.findText("energy", Qt::MatchContains), -1);
        QCOMPARE(shown.currentText(), "Decode (tok/s)");
    }

    void theExportDialogOffersIt()
    {
        WindowFixture app;
        app.open(app.write("metered.twinbench", sessionDrawing(64).bytes()));
        app.trigger("Chart…");
        waitUntil([&] { return app.window().findChild<ExportDialog*>() != nullptr; }, "the dialog");
        const ExportDialog& dialog = *app.window().findChild<ExportDialog*>();
        auto& figure = named<QComboBox>(dialog, "Figure");
        waitUntil([&] { return figure.findText("Prefill energy") >= 0; }, "energy in the dialog");
        choose(figure, "Prefill energy");
        QCOMPARE(dialog.form().request()->figure.slice.figure(), Metric::PrefillEnergy);
    }
};

TWINBENCH_SUITE(EnergyTest)
#include "energy_test.moc"
