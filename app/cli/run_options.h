#pragma once

#include "app/runner/run_request.h"

#include <QCommandLineParser>

namespace twinbench {

void declareRunOptions(QCommandLineParser& parser);

/// The run that the options ask for. Its `sessionPath` is empty if none is named.
Result<RunRequest> runRequestFrom(const QCommandLineParser& parser);

} // namespace twinbench
