#pragma once

#include "models/session/session.h"

namespace twinbench {

/// Why a candidate cannot win.
struct Objection {
    enum class Kind {
        /// It did not start, or ran out of memory.
        Failed,
        NotApplied,
        /// The server ran it with the very settings that it gives the baseline.
        SameAsBaseline,
        /// Its speculation would be judged on text or weights that are not real.
        NotJudged,
    };

    Kind kind = Kind::Failed;
    /// One or two sentences.
    QString reason;
};

/// What is known against a candidate of the session's search, before or after it was launched.
std::optional<Objection> objectionTo(const Session& session, const RowResult& row);

/// The candidate's settings of which its server did not say whether it applied them.
QStringList unverifiedSettings(const Session& session, const RowResult& row);

/// Whether it is the reference model, which predicts nothing.
bool hasRandomWeights(const RowResult& row);

} // namespace twinbench
