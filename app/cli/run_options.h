#pragma once

#include "app/runner/run_request.h"

#include <QCommandLineParser>

namespace twinbench {

void declareRunOptions(QCommandLineParser& parser);

/// What `tune` takes beside the options of `run`.
struct SearchOptions {
    std::optional<TuneGoal> goal;
    std::optional<double> budgetMinutes;
    bool printsJson = false;
};

Result<SearchOptions> searchOptionsFrom(const QCommandLineParser& parser);

/// The run that the options ask for. Its `sessionPath` is empty if none is named.
/// `resumed` is the session that --resume names, or one in the folder that it names. `search` is null for `run`.
Result<RunRequest> runRequestFrom(const QCommandLineParser& parser, const SearchOptions* search,
                                  const QString& resumed);

} // namespace twinbench
