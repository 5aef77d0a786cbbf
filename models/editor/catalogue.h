#pragma once

#include "models/common/result.h"
#include "models/plan/inventory.h"
#include "models/plan/plan.h"

namespace twinbench {

/// The servers and models that have been found on this machine so far.
struct Catalogue {
    QList<FoundServer> servers;
    QList<LocalModel> onDisk;
    /// Programs that were looked for and not found, by name.
    QMap<QString, Error> missingPrograms;
    bool searching = false;

    /// The found server that a plan's server is, if any.
    const FoundServer* serverAt(const QString& url) const;
    std::optional<ModelInfo> modelOf(const Plan& plan, const RowSpec& row) const;
};

/// A model, and how to reach it.
struct ModelChoice {
    QString serverName;
    ServerSpec server;
    ModelInfo info;
    /// "ollama on port 11434", or "on disk, by llama-server".
    QString source;
};

ModelChoice choiceOf(const LocalModel& model);

/// Everything on offer, the reference models last: by model, then by size.
QList<ModelChoice> modelChoices(const Catalogue& catalogue);

/// "Qwen 32B Q4_K_M — llama-server", for a list to choose from.
QString choiceTitle(const ModelChoice& choice);

/// Of the first of the plan's models that is among the choices; else 0.
int indexOfPlannedModel(const QList<ModelChoice>& choices, const Plan& plan);

/// The analyst's models that can run: the smallest first, and those of unknown size last.
QList<ModelChoice> ownModels(const Catalogue& catalogue);
std::optional<ModelChoice> smallestOwnModel(const Catalogue& catalogue);

/// "ollama on port 11434", or with its host when it is not this machine.
QString serverTitle(const FoundServer& server);

/// Whether every word of the search occurs in the text, in any case.
bool matchesSearch(const QString& text, const QString& search);

} // namespace twinbench
