#pragma once

#include "models/plan/labels.h"
#include "models/plan/model_shape.h"

#include <QList>

#include <optional>

namespace twinbench {

/// A model that a server or a disk holds.
struct ModelInfo {
    /// What a row's `id` must be to measure it.
    QString id;
    ModelLabel label;
    std::optional<qint64> bytes;
    std::optional<int> contextLimit;
    std::optional<bool> loaded;
    ModelShape shape;
};

struct FoundServer {
    QString url;
    QString dialect;
    QString version;
    QList<ModelInfo> models;
    /// Why its models could not be listed, such as a missing API key.
    QString problem;
    /// It has no call to unload a model, so it gives no cold start.
    bool staysWarm = false;
};

struct LocalModel {
    ModelInfo info;
    /// The program that serves it: `llamaServerName` or `mlxServerName`.
    QString program;
};

} // namespace twinbench
