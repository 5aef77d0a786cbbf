#include "tests/desktop/window_fixture.h"
#include "tests/support/energy_sessions.h"
#include "tests/support/test_main.h"
#include "ui/export/export_dialog.h"
#include "ui/grid/grid_view.h"

#include <QAction>
#include <QComboBox>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class EnergyTest : public QObject {
    Q_OBJECT

private slots:
    void theGridAndTheCurvesOfferItOnlyWithReadings()
    {
        WindowFixture app;
        app.open(app.write("metered.twinbench", sessionDrawing(64).bytes()));
        auto& shown = named<QComboBox>(app.window(), "Shown metric");
        choose(app.window(), "Shown metric", "Decode energy (J/token)");
        const QAbstractItemModel& grid = *app.grid().model();
        const auto lastCell = [&] { return grid.index(0, grid.columnCount() - 1).data().toString(); };
        waitUntil([&] { return lastCell().contains("2.00"); }, "energy in the grid");
        QCOMPARE(std::get<BarSpec>(app.picture()).bars.at(0).value, 2.0);

        app.open(app.write("unmetered.twinbench", sessionDrawing(std::nullopt).bytes()));
        QCOMPARE(shown.findText("energy", Qt::MatchContains), -1);
        QCOMPARE(shown.currentText(), "Decode (tok/s)");
    }

    void theExportDialogOffersIt()
    {
        WindowFixture app;
        app.open(app.write("metered.twinbench", sessionDrawing(64).bytes()));
        app.trigger("Save Figure…");
        waitUntil([&] { return app.window().findChild<ExportDialog*>() != nullptr; }, "the dialog");
        const ExportDialog& dialog = *app.window().findChild<ExportDialog*>();
        auto& figure = named<QComboBox>(dialog, "Metric");
        waitUntil([&] { return figure.findText("Prefill energy") >= 0; }, "energy in the dialog");
        choose(dialog, "Metric", "Prefill energy");
        QCOMPARE(dialog.form().request()->figure.slice.figure(), Metric::PrefillEnergy);
    }
};

TWINBENCH_SUITE(EnergyTest)
#include "energy_test.moc"
