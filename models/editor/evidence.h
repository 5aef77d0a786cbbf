#pragma once

#include "models/display/table.h"
#include "models/editor/sweep_document.h"

namespace twinbench {

struct Sentence {
    /// A `Figure` is a name, a value and perhaps an interval, with tabs between them.
    enum class Tone { Plain, Heading, Figure, Aside, Proven, Unknown, Warning, Bad };

    Tone tone;
    QString text;

    bool operator==(const Sentence&) const = default;
};

/// All that is known of one cell, in plain sentences.
struct Evidence {
    QString title;
    QString subtitle;
    QList<Sentence> sentences;
    /// A line for each stream of each attempt, and its record number.
    Table trials;
    QList<qint64> trialNumbers;
};

/// For the selected cell, with the particulars of the selected trial.
Evidence evidenceOf(const SweepDocument& document);

/// The selected trial, else null.
const TrialResult* chosenTrial(const SweepDocument& document);
/// The round of the selected trial, else the selected cell's latest that has events, else null.
const RoundResult* chosenRound(const SweepDocument& document);

} // namespace twinbench
