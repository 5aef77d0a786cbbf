#pragma once

#include "models/plan/plan.h"

namespace twinbench {

/// What a row's server is started with. An argument list: no shell ever sees it.
struct LaunchCommand {
    QStringList arguments;
    TextMap environment;

    /// With {port} filled in.
    LaunchCommand onPort(int port) const;
    /// As one would type it, for showing only. Keys are hidden.
    QString shown() const;
};

/// The context limit that the row's largest request needs. Tiers beyond the model's own limit do not count.
int neededContextLimit(const Plan& plan, const RowSpec& row, std::optional<int> modelLimit);

/// The row's command with its setup and every placeholder but {port} filled in.
LaunchCommand launchCommand(const Plan& plan, const RowSpec& row, const QString& model, std::optional<int> modelLimit);

/// The arguments, after those that llama-server and Ollama take from these variables, so that the arguments win.
QStringList withArgumentsFromEnvironment(const QStringList& arguments, const TextMap& environment);

/// Whether it is llama.cpp's server, by the name of its program.
bool launchesLlamaServer(const QStringList& arguments);

/// The same for mlx_lm.server, which may also be started through Python.
bool launchesMlxServer(const QStringList& arguments);

} // namespace twinbench
