#include "models/figures/figure_offers.h"

#include "models/common/text.h"
#include "models/figures/readings.h"
#include "models/tuning/tuning.h"

#include <algorithm>

namespace twinbench {
namespace {

/// What the cells with figures span.
struct HeldCells {
    QList<int> rows;
    std::set<int> tiers;
    std::set<int> streams;
    std::set<Mode> modesWithTtft;
    std::set<Metric> metrics;
    std::set<TextKind> kindsOfText;
};

HeldCells heldCellsOf(const SourceRows& rows, std::optional<Mode> mode = {})
{
    HeldCells held;
    for (int index = 0; index < rows.size(); ++index) {
        std::vector<std::reference_wrapper<const CellResult>> cells(rows[index].result->cells.begin(),
                                                                    rows[index].result->cells.end());
        // A pass has a curve before it reaches its first tier.
        if (const auto& points = rows[index].result->curve.points; !points.empty())
            cells.insert(cells.end(), {points.front().cell, points.back().cell});
        for (const CellResult& cell : cells) {
            if (!hasFigures(cell) || cell.key.mode != mode.value_or(cell.key.mode))
                continue;
            if (held.rows.isEmpty() || held.rows.last() != index)
                held.rows << index;
            held.tiers.insert(cell.key.context);
            held.streams.insert(cell.key.concurrency);
            for (const auto& [number, passage] : cell.passages) {
                if (!passage.record->isOfReference())
                    held.kindsOfText.insert(passage.record->kind);
            }
            if (cell.ttftMs)
                held.modesWithTtft.insert(cell.key.mode);
            for (const Metric metric : allMetrics()) {
                if (hasFigure(cell, metric) && appliesTo(metric, cell.key))
                    held.metrics.insert(metric);
            }
        }
    }
    return held;
}

/// A play has turns to show before it gives its cell a figure.
QList<FigureOffer> offersOfPlays(const SourceRows& rows, const HeldCells& held)
{
    QList<FigureOffer> offers;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells) {
            if (offers.isEmpty() && plays(cell.key.mode) && (cell.roundsAccepted > 0 || !cell.unfinished.empty()))
                offers << FigureOffer{cell.key.mode == Mode::Agent ? "turn by turn" : "case by case", ChartKind::Turns};
        }
    }
    if (held.metrics.contains(Metric::PlayTime))
        offers << FigureOffer{"the whole conversation", ChartKind::Conversation};
    return offers;
}

/// A ranking of the cells' own medians would put the luckiest first, so the search's stands in its place.
QList<FigureOffer> offersOfSearch(const SourceRows& rows, const HeldCells& held)
{
    QList<FigureOffer> offers{{"settings ranked", ChartKind::Tuning}};
    if (!varyingTags(rows).isEmpty())
        offers << FigureOffer{"what each setting did", ChartKind::Settings};
    offers << FigureOffer{.title = "by setup", .across = Across::Setup};
    if (held.rows.size() > 1)
        offers << FigureOffer{.title = "trade-off against", .isTradeOff = true};
    return offers + offersOfPlays(rows, held);
}

} // namespace

bool FigureOffer::isAtOneTier() const
{
    return across != Across::Context || isTradeOff || chart == ChartKind::Ranking || chart == ChartKind::ByText ||
           (isSplitIntoParts(chart) && chart != ChartKind::Turns);
}

QList<FigureOffer> figureOffers(const SourceRows& rows)
{
    const HeldCells held = heldCellsOf(rows);
    if (!held.rows.isEmpty() && holdsSearch(*rows.first().session))
        return offersOfSearch(rows, held);
    QList<FigureOffer> offers = offersOfPlays(rows, held);
    if (held.rows.isEmpty())
        return offers;
    const bool hasPlays = !offers.isEmpty();
    const RowFacets facets(rows);
    const Facets varying = facets.varying(held.rows);
    offers << FigureOffer{held.tiers.size() > 1 ? "by context" : "by row"};
    if (held.streams.size() > 1)
        offers << FigureOffer{.title = hasPlays ? "by agents" : "by streams", .across = Across::Concurrency};
    for (const Across across : {Across::Quant, Across::Model, Across::Machine, Across::Server, Across::Setup}) {
        if (varying.contains(*facetOf(across)))
            offers << FigureOffer{.title = "by " + nameOf(across), .across = across};
    }
    for (const QString& tag : varyingTags(rows))
        offers << FigureOffer{.title = "by " + oneLine(tag, 40), .across = Across::Tag, .tag = tag};
    if (held.rows.size() > 2)
        offers << FigureOffer{"ranked", ChartKind::Ranking};
    if (held.rows.size() > 1 && held.metrics.size() > 1)
        offers << FigureOffer{.title = "trade-off against", .isTradeOff = true};
    if (held.kindsOfText.size() > 1)
        offers << FigureOffer{"by kind of text", ChartKind::ByText};
    if (held.metrics.contains(Metric::Total) && !hasPlays)
        offers << FigureOffer{"where the wait goes", ChartKind::Wait};
    if (held.modesWithTtft.size() > 1)
        offers << FigureOffer{.title = "TTFT in every mode", .showsEveryMode = true};
    if (held.modesWithTtft.contains(baselineMode) && held.modesWithTtft.contains(Mode::Cached))
        offers << FigureOffer{"cache saving", ChartKind::CacheSaving};
    if (held.modesWithTtft.contains(baselineMode) && held.modesWithTtft.contains(Mode::ColdStart))
        offers << FigureOffer{"cold-start penalty", ChartKind::ColdStartPenalty};
    return offers;
}

QList<Metric> metricsHeld(const SourceRows& rows, Mode mode)
{
    std::set<Metric> metrics = heldCellsOf(rows, mode).metrics;
    for (const Metric metric : heldCellsOf(rows).metrics) {
        if (isQuality(metric) != scores(mode))
            metrics.insert(metric);
    }
    return {metrics.begin(), metrics.end()};
}

} // namespace twinbench
