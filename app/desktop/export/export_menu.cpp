#include "app/desktop/export/export_menu.h"

#include "app/desktop/export/export_controller.h"
#include "app/desktop/workbench/page_host.h"
#include "app/export/export_files.h"
#include "app/storage/files.h"
#include "models/common/text.h"
#include "ui/common/save_dialog.h"
#include "ui/export/contract_dialog.h"
#include "ui/export/view_exports.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QCheckBox>
#include <QTimer>

namespace twinbench {
namespace {

/// That of the open session, else of the plan in the grid.
Result<Contract> currentContract(PageHost& host, bool anonymized)
{
    if (!host.openSession())
        return contractOfPlan(host.currentPlan(), anonymized);
    if (!anonymized)
        return exportedContract(*host.openSession());
    const auto source = loadExportSource({host.openSessionPath()}, {true});
    return source ? exportedContract(source->sessions.front()) : source.error();
}

void saveContract(PageHost& host)
{
    const auto shown = currentContract(host, false);
    if (!shown)
        return showProblem(host.window(), shown.error().cause, shown.error().remedy);
    auto* dialog =
        new FormDialog(host.window(), "Contract " + shown->fingerprint(), "Save…",
                       shown->summary() + ".\n\nIt names no server and no path. Whoever opens it maps its rows to "
                                          "their own models, and Compare then says whether both of you kept it.");
    auto* anonymize = new QCheckBox("Anonymize: leave out the plan's name, and host and user names in its labels");
    dialog->addWide("Anonymize", anonymize);
    dialog->ask([&host, dialog, anonymize]() -> Result<> {
        const auto contract = currentContract(host, anonymize->isChecked());
        if (!contract)
            return contract.error();
        const QString path = askSavePath(dialog, "Save Contract", text("contract-%1.json", contract->fingerprint()));
        return path.isEmpty() ? Result<>() : writeFile(path, serializeContract(*contract));
    });
}

bool openContract(PageHost& host, const QString& path)
{
    const auto bytes = path.endsWith(".json", Qt::CaseInsensitive) ? readFile(path, limits::maxPlanBytes) : Error();
    if (!bytes || !looksLikeContract(*bytes))
        return false;
    const auto contract = parseContract(*bytes);
    if (!contract) {
        showProblem(host.window(), aboutFile(path, contract.error()).cause, contract.error().remedy);
        return true;
    }
    auto* dialog = new ContractDialog(host.window(), *contract);
    // The search for servers and models may still be under way.
    auto* poll = new QTimer(dialog);
    poll->callOnTimeout(dialog, [&host, dialog] { dialog->setCatalogue(host.catalogue()); });
    poll->start(500);
    dialog->setCatalogue(host.catalogue());
    dialog->ask([&host, dialog, terms = *contract]() -> Result<> {
        const auto prompts = promptSourceAt(dialog->promptFile());
        const auto plan = prompts ? planFromContract(terms, dialog->mappings(), *prompts) : prompts.error();
        if (!plan)
            return plan.error();
        host.showPlan(*plan);
        return {};
    });
    return true;
}

} // namespace

void addExportMenu(PageHost& host)
{
    const auto add = [&host](const QString& title, const std::function<void()>& act, bool needsSession = true) {
        auto* action = new QAction(title, host.window());
        QObject::connect(action, &QAction::triggered, &host, act);
        const auto follow = [&host, action, needsSession] { action->setEnabled(!needsSession || host.openSession()); };
        QObject::connect(&host, &PageHost::sessionChanged, action, follow);
        follow();
        host.addAction(PageHost::Menu::Export, action);
        return action;
    };
    const auto open = [&host](const ExportRequest& request) {
        openExportDialog(host.window(), {host.openSessionPath()}, request);
    };
    add("Save HTML Report…", [&host] {
        saveReportOf(host.window(), host.openSessionPath());
    })->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_E);
    add(
        {}, [] {}, false)
        ->setSeparator(true);
    add("Report…", [=] { open({ExportKind::Report}); })->setShortcut(Qt::CTRL | Qt::Key_E);
    add("Chart…", [=] { open({ExportKind::Chart}); });
    add("Heat-Map Grid…", [=] { open({.kind = ExportKind::Chart, .chart = ChartKind::Grid}); });
    add("Table…", [=] { open({ExportKind::Table}); });
    add(
        {}, [] {}, false)
        ->setSeparator(true);
    add("Anonymized Session…", [=] { open({ExportKind::Session}); });
    add(
        "Contract…", [&host] { saveContract(host); }, false);
    const auto* window = static_cast<MainWindow*>(host.window());
    QObject::connect(window, &MainWindow::chartCopyRequested, &host, copyChart);
    QObject::connect(window, &MainWindow::exportRequested, &host, [open](QWidget* view, const ViewExport& content) {
        if (const auto* chart = std::get_if<ChartSpec>(&content))
            exportChart(view, *chart);
        else if (const auto* table = std::get_if<Table>(&content))
            exportTable(view, *table);
        else
            open(std::get<ExportRequest>(content));
    });
    host.addFileTaker([&host](const QString& path) { return openContract(host, path); });
}

} // namespace twinbench
