#include "app/desktop/export/contract_files.h"

#include "app/desktop/workbench/page_host.h"
#include "app/export/export_files.h"
#include "app/storage/files.h"
#include "models/common/decoding.h"
#include "models/common/text.h"
#include "ui/common/save_dialog.h"
#include "ui/export/contract_dialog.h"

#include <QCheckBox>
#include <QTimer>

namespace twinbench {
namespace {

/// The contract of the open session, else of the plan in the grid.
Result<Contract> currentContract(PageHost& host, bool anonymized)
{
    if (!host.openSession())
        return contractOfPlan(host.currentPlan(), anonymized);
    if (!anonymized)
        return exportedContract(*host.openSession());
    const auto source = loadExportSource({host.openSessionPath()}, {true});
    return source ? exportedContract(*source->sessions.front()) : source.error();
}

} // namespace

void saveContract(PageHost& host)
{
    const auto shown = currentContract(host, false);
    if (!shown)
        return host.showError(shown.error());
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
        if (path.isEmpty())
            return {};
        return writeExportFiles(path, {{{}, serializeContract(*contract)}}, {host.openSessionPath()});
    });
}

bool looksLikeContractFile(const QString& path)
{
    const auto bytes = path.endsWith(".json", Qt::CaseInsensitive) ? readFile(path, limits::maxPlanBytes) : Error();
    return bytes && looksLikeContract(*bytes);
}

void openContract(PageHost& host, const QString& path)
{
    const auto bytes = readFile(path, limits::maxPlanBytes);
    if (!bytes)
        return host.showError(bytes.error());
    const auto contract = parseContract(*bytes);
    if (!contract)
        return host.showError(aboutFile(path, contract.error()));
    if (const QString warning = decodeText(*bytes).warning; !warning.isEmpty())
        host.showError(aboutFile(path, {warning}));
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
}

} // namespace twinbench
