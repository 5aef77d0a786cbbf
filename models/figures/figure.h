#pragma once

#include "models/analysis/metrics.h"
#include "models/common/result.h"

namespace twinbench {

/// `Curves` are drawn as bars where there is one place along the x axis, or where the places have no order.
enum class ChartKind {
    Curves,
    Grid,
    CacheSaving,
    ColdStartPenalty,
    Ratio,
    Ranking,
    Wait,
    Turns,
    Conversation,
    ByText,
    Tuning,
    Settings
};

template <>
struct EnumNames<ChartKind> {
    static constexpr std::array names{"curves",       "grid",    "cache-saving", "cold-start-penalty",
                                      "ratio",        "ranking", "wait",         "turns",
                                      "conversation", "by-text", "tuning",       "settings"};
};

/// Its bars are times, split into what they went to.
constexpr bool isSplitIntoParts(ChartKind chart)
{
    return chart == ChartKind::Wait || chart == ChartKind::Turns || chart == ChartKind::Conversation;
}

/// It shows a whole search for settings, so it has no metric, tier or mode to choose.
constexpr bool showsSearch(ChartKind chart)
{
    return chart == ChartKind::Tuning || chart == ChartKind::Settings;
}

/// What changes along the x axis, or from one group of bars to the next.
enum class Across { Context, Quant, Concurrency, Model, Machine, Server, Setup, Tag };

template <>
struct EnumNames<Across> {
    static constexpr std::array names{"context", "quant", "concurrency", "model", "machine", "server", "setup", "tag"};
};

/// `Auto` gives each model a panel where one chart would be crowded.
enum class Panels { Auto, Model, Machine, None };

template <>
struct EnumNames<Panels> {
    static constexpr std::array names{"auto", "model", "machine", "none"};
};

/// `Short` is one plain line. `Full` adds a line of provenance for each session.
enum class Footer { Short, Full, None };

template <>
struct EnumNames<Footer> {
    static constexpr std::array names{"short", "full", "none"};
};

/// What the lines of a grid are.
enum class GridDown { Rows, Tiers, Figures };

template <>
struct EnumNames<GridDown> {
    static constexpr std::array names{"rows", "tiers", "figures"};
};

/// An added column: one column of the first figure over another, or its change since the first line.
enum class GridRatio { None, FirstOverLast, LastOverFirst, Change };

template <>
struct EnumNames<GridRatio> {
    static constexpr std::array names{"none", "first/last", "last/first", "change"};
};

enum class TimeUnit { Auto, Milliseconds, Seconds, Minutes };

template <>
struct EnumNames<TimeUnit> {
    static constexpr std::array names{"auto", "ms", "s", "min"};
};

struct FigureChoice {
    Metric figure = Metric::Decode;
    /// Absent: at every chosen tier.
    std::optional<int> tier;

    bool operator==(const FigureChoice&) const = default;
};

/// Reads a metric's name on the command line, or its column.
Result<Metric> parseMetric(const QString& name);

/// Reads "decode, ttft@32K". A figure may also be named by its column.
Result<QList<FigureChoice>> parseFigures(const QString& typed);

/// Which figures a chart or grid shows, and how a grid is arranged.
struct FigureSlice {
    /// Empty: decode.
    QList<FigureChoice> figures;
    /// Empty: all.
    QList<int> tiers;
    /// Absent: the first that has the figure; curves of TTFT then show every mode.
    std::optional<Mode> mode;
    /// Absent: the fewest streams that were measured.
    std::optional<int> concurrency;
    GridDown down = GridDown::Rows;
    GridRatio ratio = GridRatio::None;
    TimeUnit timeUnit = TimeUnit::Auto;
    /// Absent: three significant digits.
    std::optional<int> decimals;

    Metric figure() const { return figures.value(0).figure; }
    bool operator==(const FigureSlice&) const = default;
};

/// A chart or grid as the analyst chose it. The window shows it, a session keeps it, and the command line takes it.
struct Figure {
    ChartKind chart = ChartKind::Curves;
    /// Keys or parts of names, in the order to show them. Empty: all.
    QStringList rows;
    FigureSlice slice;
    Across across = Across::Context;
    /// With `Across::Tag`, the tag's name.
    QString tag;
    /// Another metric along the x axis, in place of `across`. Each row is then one point.
    std::optional<Metric> x;
    Panels panels = Panels::Auto;
    /// Curves go on to these tiers as predictions.
    QList<int> predictedTiers;
    bool singleTrials = false;
    /// Absent: what the figure says of itself. Empty: none.
    std::optional<QString> title;
    std::optional<QString> subtitle;
    std::optional<QString> credit;
    Footer footer = Footer::Short;

    /// Whether both show the same figures in the same form, whatever their titles and footers.
    bool showsTheSameAs(const Figure& other) const;
    bool operator==(const Figure&) const = default;
};

} // namespace twinbench
