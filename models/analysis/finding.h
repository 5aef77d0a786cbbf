#pragma once

#include "models/common/names.h"

#include <QList>

#include <array>

namespace twinbench {

enum class FindingCode {
    CacheHit,
    CacheUnproven,
    ReplayNotCached,
    Truncated,
    OffTier,
    ShortOutput,
    BufferedStream,
    EarlyEvent,
    MultiTokenEvents,
    Speculative,
    SyntheticPrompt,
    TokensEstimated,
    Contended,
    ModelReloaded,
    ServerOverhead,
    OtherModel,
    EmptyReply,
    Suspended,
    HiddenReasoning,
    CountMismatch,
    TimerMismatch,
    CacheMismatch,
    Bursts,
    LongGap,
    OneBlock,
    TrialsDisagree,
    FlatTtft,
    OverContext,
    ServerError,
    CutStream,
    Stalled,
    OutOfMemory,
    TooSlow,
    TooBig,
    NoColdStart,
    NotEvicted,
    Slept,
    Drift,
    OffCurve,
    MachineUnhealthy,
    MachineSuspect,
    MachineBusy,
    MemoryPressure,
    Thermal,
    RanInTurn,
    RoundIncomplete,
    ContextLimitChanged,
    ServerChanged,
    MachineChanged,
    Hoarding,
    OverNetwork,
    ExcludedByHand,
    SlowWarmUp,
    WarmUpSkipped,
    CheckSkipped,
    HashSkipped,
    OnCpu,
    OffloadUntold,
    SpeculationUnknown,
    DraftedReplay,
    PartialReplay,
    CoarseStart,
    PromptCompressed,
    OtherMachines,
    PrefixNotKept,
    PassGap,
    PassDiffers,
    SlowStep,
    ConversationCut,
    ShortReplies,
    TurnsFailed,
    NoReference,
    OtherTokenizer,
    NoProbabilities,
    SpeculationOn,
    RandomWeights,
    TextTooShort,
    KlLowerBound,
    FewerPositions,
};

template <>
struct EnumNames<FindingCode> {
    static constexpr std::array names{"cache-hit",
                                      "cache-unproven",
                                      "replay-not-cached",
                                      "truncated",
                                      "off-tier",
                                      "short-output",
                                      "buffered-stream",
                                      "early-event",
                                      "multi-token-events",
                                      "speculative",
                                      "synthetic-prompt",
                                      "tokens-estimated",
                                      "contended",
                                      "model-reloaded",
                                      "server-overhead",
                                      "other-model",
                                      "empty-reply",
                                      "suspended",
                                      "hidden-reasoning",
                                      "count-mismatch",
                                      "timer-mismatch",
                                      "cache-mismatch",
                                      "bursts",
                                      "long-gap",
                                      "one-block",
                                      "trials-disagree",
                                      "flat-ttft",
                                      "over-context",
                                      "server-error",
                                      "cut-stream",
                                      "stalled",
                                      "out-of-memory",
                                      "too-slow",
                                      "too-big",
                                      "no-cold-start",
                                      "not-evicted",
                                      "slept",
                                      "drift",
                                      "off-curve",
                                      "machine-unhealthy",
                                      "machine-suspect",
                                      "machine-busy",
                                      "memory-pressure",
                                      "thermal",
                                      "ran-in-turn",
                                      "round-incomplete",
                                      "window-changed",
                                      "server-changed",
                                      "machine-changed",
                                      "hoarding",
                                      "over-network",
                                      "excluded-by-hand",
                                      "slow-warm-up",
                                      "warm-up-skipped",
                                      "check-skipped",
                                      "hash-skipped",
                                      "on-cpu",
                                      "offload-untold",
                                      "speculation-unknown",
                                      "drafted-replay",
                                      "partial-replay",
                                      "coarse-start",
                                      "prompt-compressed",
                                      "other-machines",
                                      "prefix-not-kept",
                                      "pass-gap",
                                      "pass-differs",
                                      "slow-step",
                                      "conversation-cut",
                                      "short-replies",
                                      "turns-failed",
                                      "no-reference",
                                      "other-tokenizer",
                                      "no-probabilities",
                                      "speculation-on",
                                      "random-weights",
                                      "text-too-short",
                                      "kl-lower-bound",
                                      "fewer-positions"};
};

/// Ordered from best to worst.
enum class Status { Accepted, Excluded, Failed, Skipped };

template <>
struct EnumNames<Status> {
    static constexpr std::array names{"accepted", "excluded", "failed", "skipped"};
};

/// What holds for every finding of one code.
struct CodeInfo {
    /// `Accepted` means that the trial is only marked.
    Status effect;
    bool retryHelps;
    const char* likelyCause;
    const char* nextStep;
};

CodeInfo infoOf(FindingCode code);

/// What happened, as a colleague would say it, without a full stop: "Other programs were using the CPU". The code
/// itself is for CSV, JSON and the manual.
QString headingOf(FindingCode code);

struct Finding {
    FindingCode code;
    /// What was observed, with its numbers, as a sentence.
    QString detail;
    /// For drift, a pause or trials that disagree: by how many times the speed changed.
    double factor = 1;

    bool operator==(const Finding&) const = default;
};

using Findings = QList<Finding>;

bool hasCode(const Findings& findings, FindingCode code);
/// Whether the cell does not fit the others, so that answers and predictions leave it out.
bool isImplausible(const Findings& ofCell);
/// Adds those whose code is not there yet.
void mergeFindings(Findings& into, const Findings& more);
Status statusOf(const Findings& findings);
QStringList codesOf(const Findings& findings);

} // namespace twinbench
