#include "models/figures/picture.h"

#include "models/common/text.h"
#include "models/figures/figure_forms.h"
#include <numeric>

namespace twinbench {
namespace {

bool hasSeveralPlaces(const FigureReadings& readings, Across across)
{
    if (across == Across::Quant)
        return readings.facets.varyingWithin(Facet::Model, readings.shownRows).contains(Facet::Quant) &&
               readings.facets.varying(readings.shownRows).size() > 1;
    std::set<int> places = readings.spanOf(across == Across::Context ? &CellKey::context : &CellKey::concurrency);
    places.erase(0);
    return places.size() > 1;
}

/// By model and quant, unless the order of the rows was typed or decides what is divided by what.
SourceRows inReadingOrder(const SourceRows& rows, const Figure& figure)
{
    if (figure.rows.size() > 1 || figure.slice.ratio != GridRatio::None)
        return rows;
    QList<int> indexes(rows.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    SourceRows sorted;
    for (const int index : RowFacets(rows).inOrder(indexes))
        sorted << rows[index];
    return sorted;
}

Result<> checkChoices(const SourceRows& rows, const Figure& figure)
{
    const QStringList tags = varyingTags(rows);
    if (figure.across == Across::Tag && !tags.contains(figure.tag)) {
        return Error{text("The rows do not differ in anything called “%1”.", oneLine(figure.tag, 40)),
                     text("Choose from %1.",
                          oneLine((namesOf<Across>().first(static_cast<int>(Across::Tag)) + tags).join(", ")))};
    }
    const bool isCurveAtOneTier =
        figure.chart == ChartKind::Curves && (figure.across == Across::Quant || figure.across == Across::Concurrency);
    if ((isCurveAtOneTier || figure.x || figure.chart == ChartKind::Ranking || figure.chart == ChartKind::ByText) &&
        figure.slice.tiers.size() > 1)
        return Error{"This chart shows one tier.", "Choose one."};
    return {};
}

} // namespace

Result<Picture> pictureOf(const SourceRows& rows, const Figure& figure)
{
    if (const auto allowed = checkChoices(rows, figure); !allowed)
        return allowed.error();
    if (figure.chart == ChartKind::Grid && figure.across == Across::Context)
        return asPicture(figureGrid(inReadingOrder(rows, figure), figure));
    if (figure.chart == ChartKind::Turns)
        return asPicture(turnsForm(rows, figure));
    if (showsSearch(figure.chart))
        return asPicture(searchForm(rows, figure));
    const auto readings = readingsOf(rows, figure);
    if (!readings)
        return readings.error();
    if (figure.chart == ChartKind::Grid)
        return asPicture(crossTableForm(*readings, figure));
    if (figure.chart == ChartKind::Ranking)
        return asPicture(rankingForm(*readings, figure));
    if (figure.chart == ChartKind::Wait)
        return Picture(waitForm(*readings, figure));
    if (figure.chart == ChartKind::Conversation)
        return Picture(conversationForm(*readings, figure));
    if (figure.chart == ChartKind::ByText)
        return asPicture(byTextForm(*readings, figure));
    if (figure.x)
        return Picture(tradeOffForm(*readings, figure));
    if (figure.across == Across::Context && !figure.slice.concurrency &&
        readings->spanOf(&CellKey::context).size() == 1) {
        // At one tier, a ladder of streams is what there is to see.
        Figure byStreams = figure;
        byStreams.across = Across::Concurrency;
        if (const auto ladder = readingsOf(rows, byStreams); ladder && hasSeveralPlaces(*ladder, Across::Concurrency))
            return asPicture(curveForm(*ladder, byStreams));
    }
    const bool hasOrder =
        figure.across == Across::Context || figure.across == Across::Quant || figure.across == Across::Concurrency;
    if (hasOrder && hasSeveralPlaces(*readings, figure.across))
        return asPicture(curveForm(*readings, figure));
    return Picture(barForm(*readings, figure));
}

PictureHeadings headingsOf(const Picture& picture)
{
    const auto headings = [](const auto& spec) -> PictureHeadings {
        if constexpr (requires { spec.table; })
            return {spec.table.title, spec.subtitle, spec.credit};
        else
            return {spec.title, spec.subtitle, spec.credit};
    };
    return std::visit(headings, picture);
}

} // namespace twinbench
