#pragma once

#include "models/analysis/row_result.h"
#include "models/common/result.h"
#include "models/plan/laps.h"
#include "models/predict/memory_need.h"
#include "models/prompts/prompt_maker.h"

#include <QHash>
#include <QSet>

namespace twinbench {

/// What a row's server is opened for.
struct Errand {
    /// The trials of this lap, up to this number.
    Lap lap;
    int lastTrial = 0;
    /// For its drift checks and for the progress line. Cells can differ in the number that a lap's launch has for them.
    int launch = 1;
    /// No trial, only the closing check.
    bool isClosingCheck = false;
    /// No trial, only the row's passages.
    bool scores = false;
    /// In a search for settings: the launch's `Tuning::Launch::textRound`.
    int textRound = 0;
};

/// What is known of the row whose server is up, beyond what the session records. The runner keeps it up to date, and
/// the scheduler reads it.
struct OpenRow {
    QString key;
    Errand errand;
    PromptMaker prompts{QString()};
    /// Why this server cannot make cold starts; empty if it can.
    QString noColdStart;

    /// Since the server last started.
    bool warmedUp = false;
    /// Set if the warm-up showed that the server does not cache a repeated prompt: the evidence.
    std::optional<QString> replayNotCached;
    /// The prompt lengths, in tokens, for which the text has been fitted to the server's count.
    QSet<int> fittedLengths;
    /// The last round that the scheduler asked for.
    std::optional<RoundResult> lastRound;
    bool failedSinceDriftCheck = false;
    QHash<int, int> deathsAtTier;
    /// By tier, why a passage could not be scored.
    std::map<int, Finding> unscored;
    /// Set once the server is beyond recovery.
    std::optional<Error> gaveUp;
    FindingCode gaveUpAs = FindingCode::ServerError;
    /// Set if the server was not launched, because the model does not fit.
    std::optional<MemoryBudget> exceededBudget;

    /// Takes in a round that the scheduler asked for.
    void noteRound(const RoundResult& round)
    {
        const TrialRecord& trial = round.first();
        failedSinceDriftCheck =
            trial.role != Role::Sentinel && (failedSinceDriftCheck || round.status == Status::Failed);
        warmedUp = warmedUp && !modeInfo(trial.cell.mode).startsCold;
        lastRound = round;
    }
};

} // namespace twinbench
