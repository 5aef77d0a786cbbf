#pragma once

#include "models/common/result.h"
#include "models/plan/labels.h"
#include "models/plan/plan.h"

#include <QObject>

#include <functional>

namespace twinbench {

struct ResolvedRow {
    /// The row's key.
    QString row;
    ModelLabel label;
    std::optional<qint64> weightsBytes;
    QString digest;
    QString serverVersion;
    std::optional<Error> error;
};

/// Finds each row's program, server and model as a run would, without starting a server or loading a model.
void resolveRows(const Plan& plan, const TextMap& apiKeys, QObject* context,
                 std::function<void(QList<ResolvedRow>)> done);

} // namespace twinbench
