#pragma once

#include <QtGlobal>

namespace twinbench {

/// How long the runner waits for a server, in milliseconds.
struct Timeouts {
    /// Without progress, a prefill may take this, plus `prefillPerTokenMs` a token, but 5 to 20 times its forecast. A
    /// server that reports the steps of a prefill gets only as long as one step may take.
    qint64 prefillMs = 60'000;
    double prefillPerTokenMs = 20;
    qint64 betweenTokensMs = 60'000;
    /// For a request of one token after a stall. A server that cannot answer even that has hung.
    qint64 afterStallMs = 10'000;
    /// For a first request, which may have to load the model.
    qint64 firstRequestMs = 15 * 60'000;
    qint64 launchMs = 30 * 60'000;
    /// For an attached server to unload a model: at the end of a row, and after Stop.
    qint64 unloadMs = 60'000;
    qint64 unloadAfterStopMs = 3000;
    /// For other people's requests to end.
    qint64 idleMs = 60'000;
    /// For an attached server that has gone away.
    qint64 comebackMs = 30'000;
};

} // namespace twinbench
