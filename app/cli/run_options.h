#pragma once

#include "app/runner/run_request.h"

#include <QCommandLineParser>

namespace twinbench {

void declareRunOptions(QCommandLineParser& parser);

/// The run that the options ask for. Its `sessionPath` is empty if none is named.
/// `resumed` is the session that --resume names, or one in the folder that it names.
Result<RunRequest> runRequestFrom(const QCommandLineParser& parser, const QString& resumed);

} // namespace twinbench
