#pragma once

#include "models/session/session.h"
#include "models/views/model_rows.h"

namespace twinbench {

/// Which of a model's rows to run, how they rank, and where they depart from their reference. Nothing if no row has a
/// figure of quality. The model's rows may have been cut down to some tiers; their quality is read from the session.
QStringList qualityAnswers(const Session& session, const ModelRows& model);

} // namespace twinbench
