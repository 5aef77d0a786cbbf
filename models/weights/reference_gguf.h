#pragma once

#include "models/plan/reference_model.h"

#include <functional>

namespace twinbench {

/// Changes whenever the bytes do, so that a cached file of another release is not mistaken for this one's.
constexpr int referenceRevision = 1;

/// The size of the file that `writeReferenceGguf` writes.
qint64 referenceFileBytes(const ReferenceModel& model);

/// Hands the file to `sink` piece by piece, and stops if that returns false. The bytes are the same on every machine.
bool writeReferenceGguf(const ReferenceModel& model, const std::function<bool(const QByteArray&)>& sink);

} // namespace twinbench
