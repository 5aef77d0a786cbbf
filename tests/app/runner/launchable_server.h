#pragma once

#include "models/plan/plan.h"

namespace twinbench::test {

/// A plan whose server is this test program, playing a scripted server with these options:
/// --fail-start, --no-counter, --log-cache, --exit-once FILE (at 1,000 prompt tokens, unless the file exists),
/// --exit-at TOKENS, --oom-at TOKENS, --kill-at TOKENS, --api-key KEY, --ignore-term, --exit-slowly MS,
/// --first-token-ms MS.
/// With --hang-from N it answers no request from its Nth on, and with --listen-once FILE it listens only if the file is
/// not there yet. Either prints "hanging" when it begins to.
Plan launchPlan(const QStringList& options = {}, const QList<int>& contexts = {256});

/// It prints "pid N" and its arguments first.
int serveUntilEnded(const QStringList& arguments);

/// The processes that wrote these logs and are still there.
QList<int> survivorsIn(const QByteArray& logs);

QByteArray serverLogsOf(const QString& sessionPath);

} // namespace twinbench::test
