#pragma once

#include "models/analysis/agreement.h"
#include "models/analysis/finding.h"
#include "models/analysis/pass_result.h"
#include "models/analysis/play_result.h"
#include "models/analysis/trial_progress.h"
#include "models/common/statistics.h"
#include "models/records/row_log.h"

namespace twinbench {

/// Ordered from strongest to weakest.
enum class CacheProof { Counter, Log, FreshLoad, None };

template <>
struct EnumNames<CacheProof> {
    static constexpr std::array names{"counter", "log", "fresh-load", "none"};
};

struct TrialFigures {
    std::optional<int> promptTokens;
    std::optional<int> cachedTokens;
    std::optional<int> outputTokens;
    std::optional<double> ttftMs;
    std::optional<double> prefillTps;
    std::optional<double> decodeTps;
    std::optional<double> loadMs;
    std::optional<double> firstPrefillMs;
    std::optional<double> serverPrefillTps;
    std::optional<double> serverDecodeTps;
    std::optional<double> totalMs;
    std::optional<double> effectiveTps;
    std::optional<double> marginalPrefillTps;
};

struct TrialResult : LoggedTrial {
    Status status = Status::Accepted;
    Findings findings;
    CacheProof cacheProof = CacheProof::None;
    /// False where the server cannot show other traffic.
    bool trafficChecked = false;
    TrialFigures figures;
    /// The annotation that excluded it by hand.
    std::optional<qint64> exclusion;
};

/// The streams that started together. At concurrency 1, one trial. In a play, all turns of all agents, as they ended.
struct RoundResult {
    std::vector<TrialResult> streams;
    Status status = Status::Accepted;
    std::optional<double> aggregateTps;
    std::optional<double> overlap;
    /// The GPU's energy, where its power was read.
    std::optional<double> prefillJoulesPerToken;
    std::optional<double> decodeJoulesPerToken;
    /// Some stream got its first token only after another had got its last.
    bool queued = false;
    /// Of a play. Its two times are those of one agent, on average.
    std::optional<PlayResult> play;
    std::optional<double> playMs;
    std::optional<double> lostMs;
    std::optional<double> reuse;

    const TrialRecord& first() const { return *streams.front().record; }
    /// The median over its streams. It allocates nothing.
    std::optional<double> figure(std::optional<double> TrialFigures::*member) const;
    Findings findings() const;
    bool hasFinding(FindingCode code) const;
    bool worthRetrying() const;
};

struct CellResult {
    CellKey key;
    /// The session's plan asks for it. False for one that a revision dropped after it was measured.
    bool planned = false;
    /// Every attempt, in order.
    std::vector<RoundResult> rounds;
    /// Plays that were stopped, and the one under way. They are no attempts, and give the cell no figure.
    std::vector<RoundResult> unfinished;
    /// Of a cell of quality, which has no rounds: the latest scoring of each passage, and what they show together.
    ScoredPassages passages;
    std::optional<Agreement> agreement;
    /// Why it was left out, unless it has been measured since.
    std::optional<Finding> skip;
    TrialProgress progress;
    int roundsAccepted = 0;
    int roundsDropped = 0;
    /// Those that have an accepted round.
    int launches = 0;
    /// The findings of all its trials, dropped ones too, and of the cell itself. No code appears twice.
    Findings findings;
    /// The weakest among the accepted trials.
    CacheProof cacheProof = CacheProof::None;

    /// One member for each row of the table in metrics.cpp.
    std::optional<Estimate> ttftMs;
    std::optional<Estimate> prefillTps;
    std::optional<Estimate> decodeTps;
    std::optional<Estimate> loadMs;
    std::optional<Estimate> firstPrefillMs;
    std::optional<Estimate> aggregateTps;
    std::optional<double> overlap;
    std::optional<double> serverPrefillTps;
    std::optional<double> serverDecodeTps;
    std::optional<double> peakMemoryGb;
    std::optional<double> weightsGb;
    std::optional<double> draftAcceptance;
    std::optional<Estimate> prefillJoulesPerToken;
    std::optional<Estimate> decodeJoulesPerToken;
    std::optional<Estimate> totalMs;
    std::optional<Estimate> effectiveTps;
    std::optional<double> ttftP95Ms;
    std::optional<double> ttftMaxMs;
    std::optional<Estimate> marginalPrefillTps;
    std::optional<Estimate> playMs;
    std::optional<double> lostMs;
    std::optional<double> reuse;
    std::optional<Estimate> top1;
    std::optional<Estimate> kl;
    std::optional<double> klP99;
    std::optional<Estimate> perplexity;
    /// Streams queued in at least half of the accepted rounds.
    bool queued = false;

    /// The server as it was for the latest trial; null before the first.
    std::shared_ptr<const Visit> visit;
    /// An imported cell has figures and no rounds. A predicted one exists only in what `Predictor` returns.
    Origin origin = Origin::Measured;
    /// What an imported cell's figures come from.
    std::vector<std::shared_ptr<const SummaryRecord>> summaries;

    /// Twinbench sent something for it, whatever came of that.
    bool wasAttempted() const { return !rounds.empty() || !passages.empty(); }
    /// It has something to show: attempts, imported figures, or why it was left out.
    bool hasOutcome() const { return wasAttempted() || skip || origin == Origin::Imported; }
    /// It was tried and has no accepted round, or it was left out because its server broke.
    bool hasFailed() const;
    /// The `PlayResult::shape` of the plays that give it its figures. 0 for a cell that has none.
    quint64 shapeOfPlays() const;
};

/// What a row's passes show together.
struct PassCurve {
    /// A cell of its own for each depth that has a figure, by rising depth. It has no rounds.
    struct Point {
        CellResult cell;
        /// Otherwise it lies between tiers, and `RowResult::cells` has nothing for it.
        bool isTier = false;
        /// The tokens that its marginal prefill spans.
        int newTokens = 0;
    };

    std::vector<Point> points;
    std::vector<Cliff> cliffs;
    /// The course that each phase was on at the deepest point.
    std::optional<TokenCost> lastPrefill;
    std::optional<TokenCost> lastDecode;
    /// The pass beside ordinary trials: the row's own check, or an uncached cell if one lies deeper.
    std::optional<PassCheck> crossCheck;
    /// The first step of a pass beside the same step at its end. Of several passes, the one that changed most.
    std::optional<PassCheck> firstStepAgain;
};

/// What the analyst has renamed since the run. An empty name stands for the recorded one.
struct GivenNames {
    QString model;
    QString setup;
    QString server;
    QString machine;

    bool operator==(const GivenNames&) const = default;
};

struct RowResult {
    RowSpec spec;
    /// See `rowLabel`.
    ModelLabel label;
    /// The planned cells and any others that were measured, ordered by mode, concurrency and tier.
    std::vector<CellResult> cells;
    /// First requests, warm-ups, calibration, primers, checks and steps between tiers: judged like the rest, and never
    /// pooled into a cell.
    std::vector<RoundResult> preparation;
    /// The row's latest visit; null before the row has begun.
    std::shared_ptr<const Visit> visit;
    GivenNames given;
    /// Of all its passes, in the order in which they were sent.
    std::vector<PassStep> steps;
    PassCurve curve;

    // The names to show. Pairing, history and contracts go by the recorded ones, so a new name changes no verdict.
    QString modelName() const { return given.model.isEmpty() ? label.model : given.model; }
    QString setupName() const { return given.setup.isEmpty() ? spec.setup.label() : given.setup; }
    QString serverName() const { return given.server.isEmpty() ? spec.server : given.server; }
    /// Empty before the row has begun.
    QString machineName() const { return given.machine.isEmpty() && visit ? visit->run.machine.name : given.machine; }

    const CellResult* cell(const CellKey& key) const;
    /// Looks a round up by the round number that its trials carry.
    const RoundResult* round(qint64 number) const;
    /// "Qwen 32B Q4_K_M", with the setup in brackets if there is one.
    QString title() const;
};

/// The model and quant as the plan names them, else as the server does, else as the row's id states them. `visit` is
/// null before the row has begun.
ModelLabel rowLabel(const RowSpec& spec, const Visit* visit);

} // namespace twinbench
