#pragma once

#include "models/common/result.h"
#include "models/plan/plan.h"

#include <nlohmann/json_fwd.hpp>

namespace twinbench {

/// What the command line says that decides how a plan file is read.
struct PlanDefaults {
    /// They stand in if the file has none.
    QList<int> contexts;
    /// It is to be searched, so its row stays beside the combinations of `vary`, as their baseline.
    bool tunes = false;
    std::optional<TuneGoal> goal;
};

/// Reads and checks a plan file, and expands its `vary` into rows. Relative paths in it start at `folder`.
Result<Plan> parsePlan(const QByteArray& bytes, const QString& folder, const PlanDefaults& defaults = {});

/// The plan as a file, without its API keys.
QByteArray serializePlan(const Plan& plan);

/// An unknown field in a plan that a person typed is probably a typo, and is refused. In a stored plan it comes from a
/// later release, and is ignored.
enum class PlanSource { Typed, Stored };

Result<Plan> planFromJson(const nlohmann::ordered_json& json, PlanSource source);
nlohmann::ordered_json planToJson(const Plan& plan);

constexpr const char* planFormat = "twinbench-plan/1";

} // namespace twinbench
