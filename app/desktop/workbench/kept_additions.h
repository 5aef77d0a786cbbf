#pragma once

#include "models/plan/plan.h"

namespace twinbench {

class Settings;

/// What the analyst has added to the plans of sessions and not yet run. It is kept in the settings, because in the
/// session's own file it would count as planned, and make a finished sweep an unfinished one.
class KeptAdditions {
public:
    explicit KeptAdditions(Settings& settings) : m_settings(settings) {}

    /// `stored` is the plan in the session's file. If `edited` is the same, the session's additions are forgotten.
    void keep(const QString& path, const Plan& stored, const Plan& edited);
    /// The edited plan, unless the session's own has changed since.
    std::optional<Plan> find(const QString& path, const Plan& stored) const;

private:
    Settings& m_settings;
};

} // namespace twinbench
