#pragma once

#include "models/session/session.h"

namespace twinbench {

/// For each of the plan's rows, the key of the row that it is held against; for a reference, its own. That is the row
/// that the plan names, or else the widest quant of the row's model. What the session has scored keeps its reference,
/// and a row that is added later joins it.
///
/// `labels` are what the rows' files or servers call them, by key, as far as that is known.
Result<QHash<QString, QString>> chooseReferences(const Plan& plan, const Session& session,
                                                 const QHash<QString, ModelLabel>& labels = {});

bool hasScoredPassages(const Session& session);

/// `checkRevision` for the rows that the session has measured. It also refuses other positions or references for
/// quality that has been scored.
Result<> checkRevisionOf(const Session& session, const Plan& revised);

} // namespace twinbench
