#pragma once

#include "models/compare/compare_side.h"

namespace twinbench {

/// Over both sides. One session a side allows `mostComparedSessions`.
constexpr int mostJoinedSessions = 40;

/// Two sides of one or more sessions each. It refuses a session that is there twice, which would count twice.
Result<QList<CompareSide>> joinedSides(const QList<const Session*>& a, const QList<const Session*>& b);

} // namespace twinbench
