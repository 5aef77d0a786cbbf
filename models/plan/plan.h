#pragma once

#include "models/plan/modes.h"

#include <QByteArray>
#include <QList>
#include <QMap>
#include <QTime>

#include <array>
#include <optional>
#include <tuple>

namespace twinbench {

namespace limits {
constexpr int minTier = 16;
constexpr int maxTier = 2 * 1024 * 1024;
constexpr int maxCells = 10'000;
constexpr int maxTrials = 1000;
constexpr int maxLaunches = 100;
constexpr int maxOutputTokens = 32 * 1024;
constexpr int maxConcurrency = 64;
constexpr qint64 maxPlanBytes = 4 << 20;
constexpr qint64 maxPromptFileBytes = 64 << 20;
} // namespace limits

using TextMap = QMap<QString, QString>;

/// A server to attach to (`url`) or to start (`launch`).
struct ServerSpec {
    QString url;
    /// Program and arguments, with {model}, {context}, {parallel} and {port} filled in for each row.
    QStringList launch;
    TextMap env;
    /// The kind of server. If empty, it is recognised from its replies.
    QString dialect;
    QString apiKeyEnv;
    /// The log of an attached server, read for proof of the cache state.
    QString log;

    bool isLaunched() const { return !launch.isEmpty(); }
    bool operator==(const ServerSpec&) const = default;
};

/// What tells a program from other builds of it: "b6000" for "~/llama/b6000/bin/llama-server".
QString programLabel(const QString& program);

/// A named variation of a row.
struct Setup {
    QString name;
    QStringList args;
    TextMap env;
    /// A JSON object merged into every request, or empty.
    QByteArray request;
    TextMap tags;
    /// Drop the weights from the page cache before each cold start.
    bool evict = false;
    /// The row's own program, in place of the first word of its server's `launch`: another build, for example.
    QString program;

    /// The name, or else a short description of what it varies.
    QString label() const;
    bool operator==(const Setup&) const = default;
};

struct RowSpec {
    /// The stable id that records refer to. It survives revisions of the plan; labels do not.
    QString key;
    QString server;
    /// What the server calls the model, a path, or a reference model. Empty: the server's only model.
    QString id;
    QString model;
    QString quant;
    Setup setup;
    /// The ticked tiers; absent means all of the plan's.
    std::optional<QList<int>> contexts;
    /// Trials beyond the plan's count, by tier.
    QMap<int, int> moreTrials;
    /// Tiers to try even though they are predicted to be too slow or too big.
    QList<int> runAnyway;
    /// Launches beyond the plan's count, by tier.
    QMap<int, int> moreLaunches;

    bool operator==(const RowSpec&) const = default;
};

struct CellKey {
    QString row;
    int context = 0;
    Mode mode = Mode::Uncached;
    int concurrency = 1;

    bool operator==(const CellKey&) const = default;
    bool operator<(const CellKey& other) const
    {
        return std::tie(row, mode, concurrency, context) <
               std::tie(other.row, other.mode, other.concurrency, other.context);
    }
};

/// Keep adding trials to a cell until its intervals are this narrow.
struct RepeatUntil {
    double withinPercent = 0;
    int maxTrials = 0;

    bool operator==(const RepeatUntil&) const = default;
};

/// `ByRow` finishes each row before the next. `Alternate` goes in laps: one launch of each row, in a random order.
enum class RowOrder { ByRow, Alternate };

template <>
struct EnumNames<RowOrder> {
    static constexpr std::array names{"by-row", "alternate"};
};

/// What a plan measures: a grid of single requests, the conversation of one mode, or a grid with quality beside it.
enum class WorkloadKind { Grid, Agent, CacheAudit, Quality };

template <>
struct EnumNames<WorkloadKind> {
    static constexpr std::array names{"grid", "agent", "cache-audit", "quality"};
};

/// What an agent's turn must keep to, for the machine to count as carrying that agent.
struct TurnLimits {
    std::optional<double> maxWaitS;
    std::optional<double> minDecodeTps;

    bool areSet() const { return maxWaitS || minDecodeTps; }
    bool operator==(const TurnLimits&) const = default;
};

struct PlayOptions {
    /// Absent: the built-in conversation's usual number, or all of a trace.
    std::optional<int> turns;
    /// Multiplies the pauses between turns. Absent: 0 for one agent, and 1 for several and for the audit.
    std::optional<double> think;
    TurnLimits limits;

    bool operator==(const PlayOptions&) const = default;
};

struct QualityOptions {
    /// The reference row, as it was typed: a key, an id, a quant or a name. Empty: the widest quant of each model.
    QString reference;
    /// How many predictions are compared in each cell. Read it through `Plan::scoredPositions`.
    std::optional<int> positions;

    bool operator==(const QualityOptions&) const = default;
};

/// What a search for settings makes faster.
enum class TuneGoal { Decode, Prefill, Ttft, Turn };

template <>
struct EnumNames<TuneGoal> {
    static constexpr std::array names{"decode", "prefill", "ttft", "turn"};
};

struct TuneOptions {
    TuneGoal goal = TuneGoal::Decode;
    /// For all runs of the session together.
    double budgetMinutes = 60;

    bool operator==(const TuneOptions&) const = default;
};

struct Plan {
    QString name;
    QMap<QString, ServerSpec> servers;
    QList<RowSpec> rows;
    QList<int> contexts;
    QList<Mode> modes{Mode::Uncached, Mode::Cached};
    /// For each launch.
    int trials = 3;
    int launches = 1;
    /// Absent: `Alternate` if any row has several launches.
    std::optional<RowOrder> order;
    int outputTokens = 129;
    /// For the agent workload, the numbers of agents.
    QList<int> concurrency{1};
    std::optional<double> maxTtftS;
    /// The analyst's own prompt text, in place of synthetic prompts. For the agent workload, the trace.
    QString promptFile;
    double cooldownS = 0;
    std::optional<QTime> finishBy;
    std::optional<RepeatUntil> repeatUntil;
    /// Where relative paths start: the folder of the plan's file. A session stores it.
    QString folder;
    /// For a run on several machines: for each host, the paths and model ids to use there in place of the plan's.
    QMap<QString, TextMap> pathsOn;
    /// The contract that the plan was made from, as JSON, or empty. It changes nothing about the run.
    QByteArray contract;
    PlayOptions play;
    QualityOptions quality;
    /// Set if the rows are searched, and not all measured alike. The first is then the baseline, the others are
    /// candidates, and `launches` is how many of each side confirm the winner.
    std::optional<TuneOptions> tune;
    /// The context that the trace needs. Only a run that has read the trace knows it, and it is never stored.
    int traceTokens = 0;

    WorkloadKind workload() const;
    bool playsConversations() const { return std::ranges::any_of(modes, plays); }
    bool scoresQuality() const { return modes.contains(Mode::Quality); }
    bool playsTrace() const { return workload() == WorkloadKind::Agent && !promptFile.isEmpty(); }
    /// Whether later prompts hold what the server wrote. A trace's hold what was recorded.
    bool keepsReplies() const { return modes.contains(Mode::OnePass) || (playsConversations() && !playsTrace()); }
    /// How many predictions are compared in each cell of quality.
    int scoredPositions() const;
    const RowSpec* row(const QString& key) const;
    /// The row's ticked tiers, ascending.
    QList<int> tiersOf(const RowSpec& row) const;
    QList<CellKey> cellsOf(const RowSpec& row) const;
    /// In each launch.
    int trialsOf(const RowSpec& row, int context) const { return trials + row.moreTrials.value(context); }
    /// A search is sure of only one launch of each row. Its stages add the others.
    int launchesOf(const RowSpec& row, int context) const
    {
        return tune ? 1 : launches + row.moreLaunches.value(context);
    }
    int trialsInAll(const RowSpec& row, int context) const { return trialsOf(row, context) * launchesOf(row, context); }
    /// The same, or for a cell of quality its passages.
    int trialsInAll(const RowSpec& row, const CellKey& cell) const;
    /// Of its tier that has the most.
    int launchesOf(const RowSpec& row) const;
    bool hasSeveralLaunches() const;
    bool alternates() const { return order ? order == RowOrder::Alternate : hasSeveralLaunches(); }
    /// Two rows that take turns, as "Is B really faster than A?" plans them.
    bool asksWhichIsFaster() const { return !tune && rows.size() == 2 && hasSeveralLaunches() && alternates(); }
    /// Each row is measured in one stretch, so a change in the machine would pass for a difference between rows.
    bool wantsClosingCheck() const { return !finishBy && !(alternates() && hasSeveralLaunches()); }
    /// With the row's own program, if it names one.
    ServerSpec serverOf(const RowSpec& row) const;
    /// Gives each row without a key one that no other row has.
    void assignRowKeys();
    QString absolutePath(const QString& path) const;

    bool operator==(const Plan&) const = default;
};

} // namespace twinbench
