#include "tests/desktop/window_tour.h"

#include "app/desktop/manual_window.h"
#include "app/health/health_store.h"
#include "models/plan/plays.h"
#include "tests/support/recorded_probes.h"
#include "ui/compare/compare_view.h"
#include "ui/export/export_dialog.h"
#include "ui/grid/grid_view.h"
#include "ui/health/health_view.h"
#include "ui/logs/logs_view.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/run_bar.h"

#include <QAbstractButton>
#include <QApplication>
#include <QCheckBox>
#include <QDialog>
#include <QLabel>
#include <QPointer>
#include <QTabBar>
#include <QThreadPool>

namespace twinbench::test {
namespace {

/// A change reaches the outer layouts one posted event at a time.
void settleLayouts()
{
    QThreadPool::globalInstance()->waitForDone();
    for (int round = 0; round < 8; ++round)
        QCoreApplication::processEvents();
}

void waitForButton(const QWidget& page, const QString& title)
{
    waitUntil(
        [&] {
            return std::ranges::any_of(page.findChildren<QAbstractButton*>(), [&](const QAbstractButton* button) {
                return button->text() == title && button->isVisible() && button->isEnabled();
            });
        },
        qPrintable(title));
}

void showComparedTwins(const WindowFixture& app)
{
    app.trigger("Twins Compared");
    waitForButton(named<CompareView>(app.window(), "Compare"), "Report…");
}

void showExampleLog(const WindowFixture& app)
{
    app.trigger("A llama-server Log");
    waitForButton(*app.window().findChild<LogsView*>(), "Report…");
}

void pickFirstCell(const WindowFixture& app)
{
    app.grid().setCurrentIndex(app.grid().model()->index(0, GridModel::FirstTierColumn));
}

void tourSweepPage(const WindowFixture& app, const std::function<void(const QString&)>& show)
{
    app.workbench().showPage(&app.window().sweepPage());
    show("plan");
    named<QTabBar>(app.window(), "Warm or cold").setCurrentIndex(1);
    show("plan, cold");
    app.trigger("Undo Choose Cold");
    app.open(":/examples/0-m3-ultra.twinbench");
    show("imported session");
    pickFirstCell(app);
    show("imported session, one cell");
    app.open(":/examples/3-streams.twinbench");
    show("streams");
    app.open(":/examples/1-quants.twinbench");
    pickFirstCell(app);
    show("measured session, one cell");
    app.trigger("Token by Token");
    show("token by token");
    app.window().runBar().setSweepName("Another sweep");
    app.window().runBar().setProgress(Progress{.roundsDone = 4, .roundsPlanned = 9});
    app.trigger("Load on the Machine");
    show("load on the machine, while running");
    app.window().runBar().setProgress(std::nullopt);
    app.window().runBar().setOutcome({});
}

} // namespace

void tourPages(const WindowFixture& app, const TourStop& stop)
{
    const auto show = [&](const QString& name) {
        settleLayouts();
        stop(name, app.window());
    };
    const auto showTabs = [&](const QString& page, const QString& tabsName) {
        auto& tabs = named<QTabBar>(app.window(), tabsName);
        for (int tab = 0; tab < tabs.count(); ++tab) {
            if (!tabs.isTabVisible(tab))
                continue;
            tabs.setCurrentIndex(tab);
            show(page + ", " + tabs.tabText(tab));
        }
    };
    app.window().showStartPage();
    show("start");
    for (const QString page : {"Compare", "Logs"}) {
        app.trigger(page);
        show("empty " + page);
    }
    app.trigger("Health");
    showTabs("empty Health", "Health details");
    if (!keepProbe(studioProbe()) || !keepProbe(wedgedProbe()))
        throw std::runtime_error("cannot keep the probes");
    app.workbench().refreshLibrary();
    waitUntil([&] { return named<HealthView>(app.window(), "Health").shownProbe() != nullptr; }, "the checks");
    showTabs("Health", "Health details");
    tourSweepPage(app, show);
    showComparedTwins(app);
    showTabs("Compare", "Comparison details");
    showExampleLog(app);
    showTabs("Logs", "Views of the log");
    named<QTabBar>(app.window(), "Views of the log").setCurrentIndex(0);
    for (QCheckBox* box : app.window().shownPage()->findChildren<QCheckBox*>()) {
        if (box->isVisible() && box->text() != "Follow")
            box->setChecked(true);
    }
    show("Logs, with its tables");
}

void tourDialogs(const WindowFixture& app, const TourStop& stop)
{
    const auto visit = [&](const QString& name) {
        QPointer<QDialog> dialog;
        waitUntil([&] { return (dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget())) != nullptr; },
                  qPrintable(name));
        if (qobject_cast<ExportDialog*>(dialog))
            waitForButton(*dialog, "Save…");
        settleLayouts();
        stop(name, *dialog);
        dialog->reject();
        settleLayouts();
    };
    const auto visitActions = [&](const QStringList& titles) {
        for (const QString& title : titles) {
            app.trigger(title);
            visit(title);
        }
    };
    app.document().showDraft();
    app.workbench().showPage(&app.window().sweepPage());
    pickFirstCell(app);
    visitActions({"Add Models…", "Options…", "Edit Row…", "Add Server…", "Settings…", "Is B Really Faster Than A?",
                  "Which Settings?", "Run on…", "Rename Session…"});
    app.document().edit("Agents", withWorkload(app.document().plan(), WorkloadKind::Agent));
    app.trigger("Options…");
    visit("Options… of agents");
    app.document().undo();
    app.open(":/examples/1-quants.twinbench");
    visitActions({"Save Figure…", "Report…", "Table…", "Anonymized Session…", "Contract…", "Title and Credit…",
                  "Predict Tiers…", "Rows Fast Enough…", "Rename Models, Servers and Machines…",
                  "Confirm with powermetrics…"});
    app.workbench().openFile(TWINBENCH_FIXTURES "/import/grid.txt");
    visit("Import");
    showComparedTwins(app);
    click(app.window(), "Sessions…");
    visit("Sessions…");
    click(app.window(), "Pair Rows…");
    visit("Pair Rows…");
    showExampleLog(app);
    visitActions({"Split at…"});
    app.trigger("Twinbench Help");
    settleLayouts();
    stop("Help", *app.window().findChild<ManualWindow*>());
}

} // namespace twinbench::test
