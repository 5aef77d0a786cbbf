#pragma once

#include "models/session/session.h"

namespace twinbench {

/// What an analyst would write about one model, a sentence each, the most telling first.
struct ModelAnswers {
    /// As it is shown. The sentences need not repeat it.
    QString model;
    QStringList sentences;

    bool operator==(const ModelAnswers&) const = default;
};

/// For each model among these rows that has figures, in the order of the rows. No key: all rows. It says no more than
/// the intervals allow. The window, the report and `run` all lead with these.
QList<ModelAnswers> answersOf(const Session& session, const QStringList& rowKeys = {});

} // namespace twinbench
