#pragma once

// What follows from a plan whose workload is a conversation.

#include "models/common/result.h"
#include "models/conversation/conversation.h"
#include "models/plan/plan.h"

namespace twinbench {

Result<WorkloadKind> parseWorkload(const QString& typed);

/// With that workload's modes and defaults, and without what only the other workloads take.
Plan withWorkload(Plan plan, WorkloadKind workload);

/// A trace has its own lengths, so the plan gets one tier: about where the trace starts.
Plan withLengthsOf(Plan plan, const Conversation& trace);

/// What one agent of the cell plays, where the plan has no trace. Agents count from 1.
Conversation conversationOf(const Plan& plan, const CellKey& cell, int agent);

/// The most tokens that one request of the cell holds, with its reply. For a trace, only as far as the plan knows it.
int longestTurnOf(const Plan& plan, const CellKey& cell);

/// How long the agent really rests before that turn.
qint64 pauseBefore(const Turn& turn, const Plan& plan, const CellKey& cell);

/// The part of `checkPlan` that is about workloads.
Result<> checkWorkload(const Plan& plan);

} // namespace twinbench
