#include "models/editor/catalogue.h"

#include "models/common/text.h"
#include "models/plan/clashing_names.h"
#include "models/plan/default_plan.h"
#include "models/plan/reference_model.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <map>

namespace twinbench {
namespace {

/// "ollama-11434", so that two servers of one kind are told apart as the sidebar tells them.
QString planNameOf(const FoundServer& server)
{
    const auto endpoint = parseEndpoint(server.url);
    const QString kind = server.dialect.isEmpty() ? "server" : server.dialect;
    return !endpoint ? kind : kind + '-' + (endpoint->isLoopback() ? QString::number(endpoint->port) : endpoint->host);
}

/// Fine-tunes and requantised files often keep the name in their original's header.
void tellChoicesApart(QList<ModelChoice>& choices)
{
    const auto shownAs = [](const ModelChoice& choice) {
        return std::tuple(choice.source, choice.info.label.model.toCaseFolded(), choice.info.label.quant);
    };
    std::map<std::tuple<QString, QString, QString>, QStringList> ids;
    for (const ModelChoice& choice : choices)
        ids[shownAs(choice)] << choice.info.id;
    for (ModelChoice& choice : choices) {
        if (const QStringList& alike = ids[shownAs(choice)]; alike.size() > 1)
            choice.info.label.model = nameApartFrom(choice.info.id, alike);
    }
}

} // namespace

const FoundServer* Catalogue::serverAt(const QString& url) const
{
    const auto wanted = parseEndpoint(url);
    for (const FoundServer& server : servers) {
        if (const auto endpoint = parseEndpoint(server.url); wanted && endpoint && *endpoint == *wanted)
            return &server;
    }
    return nullptr;
}

std::optional<ModelInfo> Catalogue::modelOf(const Plan& plan, const RowSpec& row) const
{
    const ServerSpec server = plan.servers.value(row.server);
    if (server.isLaunched()) {
        if (ReferenceModel::fromId(row.id))
            return ModelInfo{.id = row.id, .label = labelFromId(row.id), .contextLimit = ReferenceModel::contextLimit};
        const QString path = plan.absolutePath(row.id);
        for (const LocalModel& model : onDisk) {
            if (model.info.id == path)
                return model.info;
        }
    } else if (const FoundServer* found = serverAt(server.url)) {
        for (const ModelInfo& model : found->models) {
            if (model.id == row.id || (row.id.isEmpty() && found->models.size() == 1))
                return model;
        }
    }
    return std::nullopt;
}

ModelChoice choiceOf(const LocalModel& model)
{
    return {model.program, model.program == mlxServerName ? launchedMlxServer() : launchedLlamaServer(), model.info,
            "on disk, by " + model.program};
}

QList<ModelChoice> modelChoices(const Catalogue& catalogue)
{
    QList<ModelChoice> choices;
    for (const FoundServer& server : catalogue.servers) {
        for (const ModelInfo& model : server.models)
            choices << ModelChoice{planNameOf(server), {server.url}, model, serverTitle(server)};
    }
    for (const LocalModel& model : catalogue.onDisk)
        choices << choiceOf(model);
    tellChoicesApart(choices);
    const auto order = [](const ModelChoice& choice) {
        return std::tuple(choice.info.label.model.toCaseFolded(), !choice.info.bytes, choice.info.bytes,
                          choice.info.label.quant);
    };
    std::stable_sort(choices.begin(), choices.end(), [&](const auto& a, const auto& b) { return order(a) < order(b); });
    for (const ReferenceSize size : {ReferenceSize::Small, ReferenceSize::Billion}) {
        for (const ReferenceQuant quant : {ReferenceQuant::Q4, ReferenceQuant::Q8, ReferenceQuant::F16}) {
            const QString id = ReferenceModel{size, quant}.id();
            choices << ModelChoice{llamaServerName,
                                   launchedLlamaServer(),
                                   {.id = id, .label = labelFromId(id), .contextLimit = ReferenceModel::contextLimit},
                                   "built in: real timing, meaningless text"};
        }
    }
    return choices;
}

QList<ModelChoice> ownModels(const Catalogue& catalogue)
{
    QList<ModelChoice> own = modelChoices(catalogue);
    own.removeIf([&](const ModelChoice& choice) {
        const bool runs = !choice.server.isLaunched() || !catalogue.missingPrograms.contains(choice.server.launch[0]);
        // Embedding models are often the smallest, and generate nothing.
        return !runs || choice.info.id.startsWith(referencePrefix) ||
               choice.info.id.contains("embed", Qt::CaseInsensitive);
    });
    std::stable_sort(own.begin(), own.end(), [](const ModelChoice& a, const ModelChoice& b) {
        return a.info.bytes && (!b.info.bytes || a.info.bytes < b.info.bytes);
    });
    return own;
}

std::optional<ModelChoice> smallestOwnModel(const Catalogue& catalogue)
{
    const QList<ModelChoice> own = ownModels(catalogue);
    return own.isEmpty() ? std::nullopt : std::optional(own.first());
}

QString serverTitle(const FoundServer& server)
{
    const QString kind = server.dialect.isEmpty() ? "Server" : server.dialect;
    const auto endpoint = parseEndpoint(server.url);
    if (endpoint && endpoint->isLoopback())
        return text("%1 on port %2", kind, QString::number(endpoint->port));
    return text("%1 at %2", kind, endpoint ? endpoint->authority() : oneLine(server.url, 60));
}

bool matchesSearch(const QString& text, const QString& search)
{
    const QStringList words = search.simplified().split(' ', Qt::SkipEmptyParts);
    return std::all_of(words.begin(), words.end(),
                       [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

QString choiceTitle(const ModelChoice& choice)
{
    const ModelLabel& label = choice.info.label;
    return text("%1 — %2", oneLine(label.model + ' ' + label.quant, 80).trimmed(),
                oneLine(choice.server.isLaunched() ? choice.serverName : choice.source, 60));
}

int indexOfPlannedModel(const QList<ModelChoice>& choices, const Plan& plan)
{
    for (const RowSpec& row : plan.rows) {
        for (int index = 0; index < choices.size(); ++index) {
            if (choices[index].info.id == row.id && choices[index].server.url == plan.serverOf(row).url)
                return index;
        }
    }
    return 0;
}

} // namespace twinbench
