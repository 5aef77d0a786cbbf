#pragma once

#include "models/analysis/finding.h"
#include "models/analysis/row_result.h"
#include "models/records/row_log.h"

namespace twinbench {

/// What the server's account of itself says about every trial of a visit, and what has changed since the first.
Findings visitFindings(const Visit& visit, const Visit& first);

/// What that account says only about rounds of one kind: cold starts, or repeated prompts.
Findings modeFindings(const RoundResult& round);

/// How two machines differ, if they do, as a sentence.
std::optional<QString> machineChange(const MachineIdentity& before, const MachineIdentity& now);

} // namespace twinbench
