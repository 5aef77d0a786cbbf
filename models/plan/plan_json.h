#pragma once

#include "models/common/result.h"
#include "models/plan/plan.h"

#include <nlohmann/json_fwd.hpp>

namespace twinbench {

/// Reads and checks a plan file. Relative paths in it start at `folder`.
Result<Plan> parsePlan(const QByteArray& bytes, const QString& folder);

/// The plan as a file, without its keys.
QByteArray serializePlan(const Plan& plan);

/// A typed plan refuses unknown fields, which are likely slips; a stored one ignores them, as a later release's.
enum class PlanSource { Typed, Stored };

Result<Plan> planFromJson(const nlohmann::ordered_json& json, PlanSource source);
nlohmann::ordered_json planToJson(const Plan& plan);

constexpr const char* planFormat = "twinbench-plan/1";

} // namespace twinbench
