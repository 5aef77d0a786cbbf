#pragma once

#include "models/analysis/metrics.h"

#include <compare>

namespace twinbench {

/// What a column of a table holds: something that says which cell a line is of, or a figure of some metric.
struct ColumnRole {
    enum Kind {
        Ignored,
        /// Rows that differ in it become setups.
        Setting,
        Machine,
        Server,
        Model,
        Quant,
        Setup,
        Context,
        Mode,
        Concurrency,
        OutputTokens,
        /// The newest tokens of the context, which alone were prefilled.
        PrefillTokens,
        /// The oldest tokens of the context, which were in the cache.
        CachedTokens,
        Status,
        WeightsGb,
        /// Any importable metric, in its own unit.
        Figure,
        /// TTFT in seconds.
        TtftS,
        /// Decode as milliseconds for each token.
        TokenMs,
    };

    constexpr ColumnRole(Kind held = Ignored) : kind(held) {}
    constexpr ColumnRole(Metric held) : kind(Figure), metric(held) {}

    Kind kind;
    /// It counts only for a `Figure`.
    Metric metric = Metric::Ttft;

    /// Its word after `--column`: "context" or "decode_tps".
    QString name() const;
    /// For a menu: "Context" or "Decode (tok/s)".
    QString title() const;
    /// A speed that a request has in any mode. A table needs at least one column of this or the next kind.
    bool isRequestSpeed() const;
    /// KL divergence or perplexity. Without either, a column called "top1" may as well be a task's accuracy.
    bool isQualityResult() const;

    auto operator<=>(const ColumnRole&) const = default;
};

/// In the order that menus list them.
const QList<ColumnRole>& allColumnRoles();
QStringList columnRoleNames();

/// What a column's name alone says.
struct ColumnGuess {
    ColumnRole role = ColumnRole::Ignored;
    Statistic statistic = Statistic::Unstated;
    /// Among columns of one role, the lowest wins.
    int rank = 0;
    /// A TTFT whose name states no unit, or a length that may be the server's context limit.
    bool doubtful = false;
};

/// For a name as `columnKey` spells it. None if it is not known.
std::optional<ColumnGuess> guessColumn(const QString& key);

/// "tok/s" and the like, which do not say what is that fast.
bool isBareRate(const QString& key);

/// The gigabytes in one "mb", "gib" or the like. None if the word is no unit of size.
std::optional<double> gigabytesIn(const QString& unit);

/// The tokens that 1 stands for in a column of lengths: 1,024 under "Context (K)".
int tokensPerUnit(const QString& key);

/// A speed whose column's name holds a length too: "pp512", "Prompt (2048) tok/sec" or "Decode @ 32K".
struct SpeedAtLength {
    /// The name without the lengths.
    QString speed;
    ColumnRole role;
    /// The prompt's for prefill and TTFT, and the reply's for decode.
    std::optional<int> length;
    /// After "@" or "at".
    std::optional<int> context;
    /// It is spelled as llama-bench names its tests, each of which starts from the cache that `context` gives.
    bool isBenchTest = false;
};

std::optional<SpeedAtLength> speedAtLength(const QString& name);

} // namespace twinbench
