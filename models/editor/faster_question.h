#pragma once

#include "models/editor/catalogue.h"
#include "models/session/session.h"

namespace twinbench {

// "Is B really faster than A?" is an ordinary plan of two rows that take turns.

/// Enough for the launches themselves to show how far they scatter.
constexpr int launchesOfAQuestion = 5;

struct Contender {
    ModelChoice model;
    Setup setup;
};

/// A is the first row, and so the baseline.
Result<Plan> planOfQuestion(const Contender& a, const Contender& b, const QList<int>& tiers);

/// Whether the two rows start the same command or reach the same server, and ask the same of it.
bool runsAlike(const Plan& plan, const RowSpec& a, const RowSpec& b);

/// Gives two rows of the plan the setup names that tell them apart, where their own titles would not.
void nameByDifference(const Plan& plan, RowSpec& a, RowSpec& b);

/// What Compare answers for the two rows of a session that asks which is faster. Empty until launches of both carry the
/// answer, since before that it depends on the machine's other sessions.
QString answerOfQuestion(const Session& session);

} // namespace twinbench
