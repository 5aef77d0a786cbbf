#pragma once

#include "models/common/result.h"
#include "models/plan/inventory.h"

#include <QObject>

#include <functional>

namespace twinbench {

/// TWINBENCH_PORTS, else the setting, else the usual ones. "none" gives no port.
Result<QList<int>> discoveryPorts();

/// `source` names the list in the error.
Result<QList<int>> parsePorts(const QString& typed, const QString& source);

// Both work in the background, load no model, and call back on `context`'s thread unless it is gone by then.

void findServers(const QList<int>& ports, QObject* context, std::function<void(QList<FoundServer>)> done);

void describeServer(const QString& url, const QString& apiKey, QObject* context,
                    std::function<void(Result<FoundServer>)> done);

} // namespace twinbench
