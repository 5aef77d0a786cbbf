#pragma once

#include "models/conversation/conversation.h"
#include "models/plan/plan.h"

#include <QDateTime>

#include <vector>

namespace twinbench {

/// Why a request was sent. Only `Measure` is ever pooled into a cell.
enum class Role {
    Measure,
    /// A few tokens, to find the request form that a server takes, or whether it is free again. Stored as "probe".
    FirstRequest,
    WarmUp,
    /// To learn how many tokens the server counts in a text.
    Calibration,
    /// To put a prompt into the prefix cache, for a trial that repeats it.
    Primer,
    /// The row's smallest tier once more, to show whether the machine has drifted.
    Sentinel,
    /// A step of a pass that ends between two tiers. One that ends at a tier is a `Measure`.
    Step,
    /// A request that adds next to nothing to a pass's prompt, to time what a step costs beside its new tokens.
    EmptyStep,
    /// An ordinary trial at a cheap tier, against which a row's passes are held.
    CrossCheck,
};

enum class Ending {
    Complete,
    /// The server ended the text early and left out its counts (Ollama's repeat guard).
    Abandoned,
    Cut,
    Stalled,
    ServerError,
    Unreachable,
};

/// How a prompt travels.
enum class PromptKind { TokenIds, Text, Chat };

template <>
struct EnumNames<Role> {
    static constexpr std::array names{"measure",  "probe", "warm-up",    "calibration", "primer",
                                      "sentinel", "step",  "empty-step", "cross-check"};
};

template <>
struct EnumNames<Ending> {
    static constexpr std::array names{"complete", "abandoned", "cut", "stalled", "error", "unreachable"};
};

template <>
struct EnumNames<PromptKind> {
    static constexpr std::array names{"token-ids", "text", "chat"};
};

/// The events that carried generated tokens, as parallel arrays.
struct TokenEvents {
    /// The first is counted from t0, each other from the event before.
    std::vector<qint64> gapsUs;
    std::vector<int> textBytes;
    /// Empty unless the server counted as it went.
    std::vector<int> tokens;

    bool operator==(const TokenEvents&) const = default;
};

/// What the server reported of a prefill while it ran, as parallel arrays. Each report has fewer tokens left.
struct PrefillReports {
    std::vector<int> tokensLeft;
    /// Counted from t0.
    std::vector<qint64> atUs;

    bool operator==(const PrefillReports&) const = default;
};

/// The server's own account of one request, with one meaning whatever the dialect.
struct Usage {
    /// The whole prompt, its cached part included.
    std::optional<int> promptTokens;
    std::optional<int> cachedTokens;
    std::optional<int> outputTokens;
    std::optional<double> prefillMs;
    std::optional<double> decodeMs;
    /// The tokens that `decodeMs` spans, where that is not all but the first.
    std::optional<int> decodeSteps;
    std::optional<double> loadMs;
    std::optional<int> draftTokens;
    std::optional<int> draftAccepted;
    /// Most servers count these among the output tokens, and some beside them.
    std::optional<int> reasoningTokens;

    bool operator==(const Usage&) const = default;
};

/// How the server's counters and slots moved across a round. A field that is absent was not checked.
struct ServerTraffic {
    std::optional<qint64> promptTokens;
    std::optional<qint64> outputTokens;
    std::optional<qint64> requests;
    std::optional<int> changedSlots;
    std::optional<int> busyBefore;
    std::optional<int> busyAfter;

    bool operator==(const ServerTraffic&) const = default;
};

/// How a play came to its last turn.
enum class PlayEnd {
    Whole,
    /// The next turn would not have fitted the context window.
    Cut,
    /// The server failed.
    Broken,
};

template <>
struct EnumNames<PlayEnd> {
    static constexpr std::array names{"whole", "cut", "broken"};
};

/// A request's place in its agent's conversation. It holds nothing of the text.
struct TurnRecord {
    /// From 1, among all that its agent sent in the play.
    int number = 1;
    int plannedTurns = 1;
    int conversation = 1;
    /// The number of the turn from which the last of its expected cached tokens comes.
    std::optional<int> base;
    /// It goes on from the end of that turn's reply, so the server has nothing to take back.
    bool keepsReply = false;
    /// The prompt is a trace's own text, so `sentTokens` is an estimate.
    bool hasOwnText = false;
    std::optional<AuditCase> auditCase;
    qint64 pauseMs = 0;
    /// Among several agents, how long after it was due the request was sent.
    qint64 lateUs = 0;
    /// Only on the last record of a play.
    std::optional<PlayEnd> end;

    bool operator==(const TurnRecord&) const = default;
};

/// One request and all that was observed around it.
struct TrialRecord {
    CellKey cell;
    Role role = Role::Measure;
    /// Counted within its launch.
    int trial = 1;
    int attempt = 1;
    int stream = 1;
    /// Shared by the streams that started together: the record number of the first.
    qint64 round = 0;
    quint64 salt = 0;
    QDateTime startedAt;
    /// This stream's t0, counted from the earliest in its round.
    qint64 offsetUs = 0;

    PromptKind promptKind = PromptKind::TokenIds;
    /// Exact for token ids; for text, what calibration aimed at.
    int sentTokens = 0;
    /// Ids, words or characters in the prompt: with the salt, this regenerates it.
    int promptUnits = 0;
    int askedTokens = 0;
    /// How many of the tokens sent should come from the prefix cache. Read it through `cacheExpectationOf`.
    std::optional<int> expectedCachedTokens;

    TokenEvents events;
    /// Kept only for the steps of a pass.
    PrefillReports prefill;
    Usage usage;
    Ending ending = Ending::Complete;
    QString finishReason;
    int httpStatus = 0;
    QString error;
    /// Some of the events carried text that the server called reasoning.
    bool streamedReasoning = false;
    /// The model that the reply named, where that is not the row's.
    QString otherModel;

    /// The prompt tokens that the server's log says it processed, or that it says it took from cache.
    std::optional<int> logProcessedTokens;
    std::optional<int> logCachedTokens;
    /// No completion has reached this model since it was loaded.
    bool freshLoad = false;
    std::optional<bool> loadedBefore;
    std::optional<qint64> loadUs;
    /// The share of the weights in the page cache before a cold start.
    std::optional<double> residentShare;
    ServerTraffic traffic;
    std::optional<qint64> sleptMs;
    /// How long Twinbench itself stood still, and so stamped nothing.
    std::optional<qint64> suspendedMs;
    std::optional<qint64> peakMemoryBytes;
    /// Another Twinbench was measuring on the same machine.
    bool machineShared = false;
    /// The analyst skipped the hardware check of its run; the warm-up before it.
    bool checkSkipped = false;
    bool warmUpSkipped = false;
    /// The prefill rate of the warm-up before it, and this machine's usual one for that warm-up. Both are absent if
    /// there was no earlier one to go by.
    std::optional<double> warmUpTps;
    std::optional<double> usualWarmUpTps;
    /// Which of its cell's launches it belongs to. Absent in the first.
    std::optional<int> laterLaunch;
    /// In a play. Its turns are one round, and `stream` is the agent.
    std::optional<TurnRecord> turn;
    /// In a search for settings: which of its real texts the prompt ended in.
    std::optional<int> textNumber;

    int launch() const { return laterLaunch.value_or(1); }
    /// If so, `trial` is the number of the pass.
    bool isStepOfPass() const { return climbs(cell.mode) && role != Role::Sentinel; }

    bool operator==(const TrialRecord&) const = default;
};

/// How a request's prompt was meant to divide between the server's prefix cache and its prefill.
struct CacheExpectation {
    int cachedTokens = 0;
    int newTokens = 0;

    bool isReplay() const { return cachedTokens > 0; }
    /// New tokens follow the part that is repeated.
    bool addsTurn() const { return isReplay() && newTokens > 0; }
};

inline CacheExpectation cacheExpectationOf(const TrialRecord& trial)
{
    // Trials that were stored without the field followed their mode.
    const ModeInfo& mode = modeInfo(trial.cell.mode);
    const int cached =
        trial.expectedCachedTokens.value_or(mode.repeatsPrompt ? trial.sentTokens - mode.addedTokens : 0);
    return {cached, trial.sentTokens - cached};
}

} // namespace twinbench
