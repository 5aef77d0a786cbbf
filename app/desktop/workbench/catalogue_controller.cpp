#include "app/desktop/workbench/catalogue_controller.h"

#include "app/process/programs.h"
#include "app/servers/discovery.h"
#include "app/settings/settings.h"
#include "app/storage/local_models.h"
#include "models/common/text.h"
#include "models/editor/readiness.h"
#include "models/plan/default_plan.h"
#include "models/plan/spelling.h"
#include "ui/common/appearance.h"
#include "ui/dialogs/program_field.h"
#include "ui/dialogs/questions.h"
#include "ui/sweep/plan_bar.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/sidebar.h"

#include <QAction>
#include <QFileInfo>

namespace twinbench {
namespace {

QString canonicalUrl(const QString& url)
{
    const auto endpoint = parseEndpoint(url);
    return endpoint ? endpoint->url() : url;
}

} // namespace

CatalogueController::CatalogueController(WindowContext context) : m_context(context)
{
    MainWindow& window = context.window;
    const MainWindow::Actions& commands = window.commands();
    connect(commands.refreshServers, &QAction::triggered, this, &CatalogueController::search);
    connect(commands.addServer, &QAction::triggered, this, [this] { addServer({}); });
    connect(commands.locateLlama, &QAction::triggered, this, [this] { locate(llamaServerName); });
    connect(commands.locateMlx, &QAction::triggered, this, [this] { locate(mlxServerName); });
    connect(commands.settings, &QAction::triggered, this, &CatalogueController::editSettings);
    connect(&window.sidebar(), &Sidebar::keyRequested, this, &CatalogueController::addServer);
    connect(&window.sidebar(), &Sidebar::forgetRequested, this, &CatalogueController::forgetServer);
    connect(&window.sweepPage(), &SweepPage::locateRequested, this, &CatalogueController::locate);
    connect(&window.sweepPage().planBar(), &PlanBar::modelPathChosen, this, &CatalogueController::addModelAt);
    // The analyst may have installed a program meanwhile.
    connect(&window, &MainWindow::activated, this, [this] { checkPrograms(true); });
    connect(&context.document, &SweepDocument::changed, this, [this] { checkPrograms(false); });
}

void CatalogueController::search()
{
    const QStringList added = m_context.settings.get(setting::addedServers);
    const auto ports = discoveryPorts();
    if (!ports)
        m_context.window.sweepPage().warn(ports.error().message());
    m_search = std::make_unique<QObject>();
    m_partsLeft = 2 + static_cast<int>(added.size());
    m_catalogue.searching = true;
    checkPrograms(true);
    publish();

    findServers(ports ? *ports : QList<int>(), m_search.get(), [this](const QList<FoundServer>& found) {
        // Servers that the analyst added are left alone here: they are asked below, with their API keys.
        const QStringList own = m_context.settings.get(setting::addedServers);
        m_catalogue.servers.removeIf(
            [&](const FoundServer& server) { return !own.contains(canonicalUrl(server.url)); });
        for (const FoundServer& server : found) {
            if (!own.contains(canonicalUrl(server.url)))
                keep(server);
        }
        finishSearchPart();
    });
    for (const QString& url : added) {
        describeServer(url, m_keys.value(url), m_search.get(), [this, url](const Result<FoundServer>& server) {
            keep(server ? *server : FoundServer{.url = url, .problem = server.error().cause});
            finishSearchPart();
        });
    }
    m_disk.start([folders = modelFolders()](const std::atomic_bool&) { return findLocalModels(folders); },
                 [this](QList<LocalModel> models) {
                     m_catalogue.onDisk = std::move(models);
                     finishSearchPart();
                 });
}

void CatalogueController::addModelAt(const QString& path)
{
    const auto model = describeLocalModel(path);
    if (!model) {
        return m_context.showError({text("%1 is not a model that Twinbench can launch.", path),
                                    "Choose a GGUF file, or a folder with an MLX model's config.json and weights."});
    }
    m_catalogue.onDisk.removeIf([&](const LocalModel& other) { return other.info.id == model->info.id; });
    m_catalogue.onDisk << *model;
    publish();
    m_context.document.edit("Add Model", withModels(m_context.document.plan(), {choiceOf(*model)}));
}

TextMap CatalogueController::apiKeysFor(const Plan& plan) const
{
    TextMap keys;
    for (auto server = plan.servers.begin(); server != plan.servers.end(); ++server) {
        if (const QString key = m_keys.value(canonicalUrl(server->url)); !key.isEmpty())
            keys[server.key()] = key;
    }
    return keys;
}

void CatalogueController::finishSearchPart()
{
    m_catalogue.searching = --m_partsLeft > 0;
    publish();
    if (!m_catalogue.searching)
        emit searched();
}

void CatalogueController::keep(const FoundServer& server)
{
    QList<FoundServer>& servers = m_catalogue.servers;
    servers.removeIf([&](const FoundServer& other) { return canonicalUrl(other.url) == canonicalUrl(server.url); });
    servers << server;
    std::sort(servers.begin(), servers.end(), [](const FoundServer& a, const FoundServer& b) { return a.url < b.url; });
}

void CatalogueController::publish()
{
    m_context.document.setCatalogue(m_catalogue);
}

void CatalogueController::checkPrograms(bool force)
{
    const Plan& plan = m_context.document.plan();
    QStringList programs{llamaServerName, mlxServerName};
    for (const RowSpec& row : plan.rows)
        programs << programOf(plan, row);
    programs.removeDuplicates();
    programs.removeAll(QString());
    if (std::exchange(m_programs, programs) == programs && !force)
        return;
    const QStringList before = std::exchange(m_catalogue.missingPrograms, {}).keys();
    for (const QString& program : programs) {
        if (const auto found = findProgram(program); !found)
            m_catalogue.missingPrograms[program] = found.error();
    }
    if (before != m_catalogue.missingPrograms.keys())
        publish();
}

void CatalogueController::addServer(const QString& url)
{
    askForServer(&m_context.window, url,
                 [this](const QString& typed, const QString& key, QObject* dialog, const ServerAnswer& answer) {
                     const auto endpoint = parseEndpoint(typed);
                     if (!endpoint)
                         return answer(endpoint.error());
                     describeServer(endpoint->url(), key, dialog, [=, this](const Result<FoundServer>& server) {
                         if (!server || !server->problem.isEmpty())
                             return answer(server ? Error{server->problem} : server.error());
                         QStringList added = m_context.settings.get(setting::addedServers) << endpoint->url();
                         added.removeDuplicates();
                         m_context.settings.set(setting::addedServers, added);
                         m_keys[endpoint->url()] = key;
                         keep(*server);
                         publish();
                         answer({});
                     });
                 });
}

void CatalogueController::forgetServer(const QString& url)
{
    QStringList added = m_context.settings.get(setting::addedServers);
    added.removeAll(canonicalUrl(url));
    m_context.settings.set(setting::addedServers, added);
    m_keys.remove(canonicalUrl(url));
    m_catalogue.servers.removeIf([&](const FoundServer& server) { return server.url == url; });
    publish();
}

void CatalogueController::locate(const QString& program)
{
    const QString path = askForProgram(&m_context.window, "Locate " + oneLine(program.section('/', -1), 60));
    if (path.isEmpty())
        return;
    if (const auto runs = findProgram(path); !runs)
        return m_context.showError(runs.error());
    if (!program.contains('/')) {
        rememberProgram(program, path);
        return checkPrograms(true);
    }
    // The plan gives this program by its path and not by its name, so the new path goes into the plan.
    m_context.document.edit("Locate Program", withProgramMoved(m_context.document.plan(), program, path));
}

void CatalogueController::editSettings()
{
    Settings& settings = m_context.settings;
    const Preferences now{settings.get(setting::machineName), settings.get(setting::serverPorts).join(", "),
                          settings.get(setting::modelFolders), settings.get(setting::appearance)};
    askForPreferences(&m_context.window, now, [this, &settings, now](const Preferences& chosen) -> Result<> {
        for (const QString& folder : chosen.modelFolders) {
            if (!now.modelFolders.contains(folder) && !QFileInfo(folder).isDir())
                return Error{text("There is no folder %1.", oneLine(folder)), "Give its full path, or use Add Folder."};
        }
        settings.set(setting::serverPorts, {chosen.ports});
        if (const auto ports = discoveryPorts(); !ports) {
            settings.set(setting::serverPorts, {now.ports});
            return ports.error();
        }
        settings.set(setting::machineName, chosen.machineName);
        settings.set(setting::modelFolders, chosen.modelFolders);
        settings.set(setting::appearance, chosen.appearance);
        applyAppearance(chosen.appearance);
        search();
        return {};
    });
}

} // namespace twinbench
