#pragma once

#include <QByteArray>

#include <functional>

namespace twinbench {

/// Sends bytes to the asking side, and says whether it is still there.
using ReplySink = std::function<bool(const QByteArray& bytes)>;

/// `twinbench remote`: answers one request. A sweep runs in a process of its own, which outlives the connection.
/// False if the request was refused.
bool serveRemoteRequest(const QByteArray& line, const ReplySink& send);

/// `twinbench remote --sweep`: that process. It inherits its run's lock, and is given the same line.
bool sweepForRemoteRequest(const QByteArray& line, int lockDescriptor);

} // namespace twinbench
