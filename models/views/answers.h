#pragma once

#include "models/analysis/metrics.h"
#include "models/session/session.h"

namespace twinbench {

/// What an analyst would write about one model, a sentence each, the most telling first.
struct ModelAnswers {
    /// As it is shown. The sentences need not repeat it. Empty for those that set models against each other.
    QString model;
    QStringList sentences;

    bool operator==(const ModelAnswers&) const = default;
};

/// What the analyst is looking at. The sentences about it come first.
struct AnswerFocus {
    Metric metric = Metric::Decode;
    Mode mode = baselineMode;
    /// Only these are spoken of. Empty: all.
    QList<int> tiers;
    /// The rows were picked by hand, so if each is of another model, they are there to be set against each other.
    bool arePicked = false;
};

/// For each model among these rows that has figures, in the order of the rows. No key: all rows. It says no more than
/// the intervals allow. The window, the report and `run` all lead with these.
QList<ModelAnswers> answersOf(const Session& session, const QStringList& rowKeys = {}, const AnswerFocus& focus = {});

} // namespace twinbench
