#include "models/common/text.h"
#include "models/figures/figure_forms.h"
#include "models/figures/figure_words.h"
#include "models/views/figure_text.h"
#include "models/views/pass_words.h"
#include "models/views/predicted_views.h"
#include "models/views/quant_order.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr int mostPanels = 24;

/// Plain dashes are kept for predictions.
Dash dashOfMode(Mode mode)
{
    const ModeInfo& info = modeInfo(mode);
    if (info.startsCold)
        return Dash::DashDotDot;
    if (info.climbs)
        return Dash::DashDot;
    if (!info.repeatsPrompt)
        return Dash::Solid;
    return info.addedTokens > 0 ? Dash::DashDot : Dash::Dotted;
}

std::optional<Facet> panelFacetOf(const FigureReadings& readings, const Figure& figure)
{
    if (figure.panels != Panels::Auto)
        return figure.panels == Panels::None
                   ? std::nullopt
                   : std::optional(figure.panels == Panels::Model ? Facet::Model : Facet::Machine);
    // A few passes, such as one's own and a published one, are there to be laid over each other.
    constexpr int mostOverlaidPasses = 4;
    if (readings.shownRows.size() <= mostOverlaidPasses && readings.spanOf(&CellKey::mode).contains(Mode::OnePass))
        return std::nullopt;
    Facets withinModels = readings.facets.varyingWithin(Facet::Model, readings.shownRows);
    if (figure.across == Across::Quant)
        withinModels.erase(Facet::Quant);
    const qsizetype models = readings.facets.valuesOf(Facet::Model, readings.shownRows).size();
    return models > 1 && models <= mostPanels && !withinModels.empty() ? std::optional(Facet::Model) : std::nullopt;
}

class CurveBuilder {
public:
    CurveBuilder(const FigureReadings& readings, const Figure& figure);
    Result<ChartSpec> build();

private:
    ChartAxis xAxis() const;
    double xOf(const FigureReading& reading) const;
    /// The series of the row that has this ending to its name. It is added if it is new.
    ChartSeries& seriesOf(int row, const QString& ending, SeriesKind kind, Dash dash);
    QString cliffLabelOf(const FigureReading& reading);
    void addReading(const FigureReading& reading);
    void addSlowEnd(const FigureReading& reading);
    void addPredictions();

    const FigureReadings& m_readings;
    const Figure& m_figure;
    const FigureMarks m_marks;
    const std::optional<Facet> m_panelFacet;
    const bool m_hasSeveralModes;
    QHash<int, QString> m_names;
    QHash<int, int> m_colours;
    std::map<std::tuple<int, QString, SeriesKind>, size_t> m_places;
    QHash<QString, std::vector<Cliff>> m_labelled;
    ChartSpec m_spec;
    FormWords m_words{.markSign = "Hollow points"};
};

CurveBuilder::CurveBuilder(const FigureReadings& readings, const Figure& figure)
    : m_readings(readings), m_figure(figure), m_marks(readings.all), m_panelFacet(panelFacetOf(readings, figure)),
      m_hasSeveralModes(readings.spanOf(&CellKey::mode).size() > 1)
{
    const RowFacets& facets = readings.facets;
    const QList<int>& rows = readings.shownRows;
    Facets telling = m_panelFacet ? facets.varyingWithin(*m_panelFacet, rows) : facets.varying(rows);
    if (figure.across != Across::Quant) {
        m_names = facets.labels(rows, telling, m_panelFacet);
        m_colours = facets.colours(rows, telling);
        return;
    }
    // A line joins the rows that differ only in quant.
    telling.erase(Facet::Quant);
    QStringList lines;
    for (const int row : rows) {
        m_names[row] = facets.words(row, telling);
        if (!lines.contains(m_names[row]))
            lines << m_names[row];
        m_colours[row] = static_cast<int>(lines.indexOf(m_names[row]));
    }
}

ChartAxis CurveBuilder::xAxis() const
{
    if (m_figure.across == Across::Quant) {
        QStringList quants;
        for (const int row : m_readings.shownRows)
            quants << m_readings.facets.of(row, Facet::Quant);
        quants.removeDuplicates();
        std::stable_sort(quants.begin(), quants.end(), [](auto& a, auto& b) { return quantWidth(a) < quantWidth(b); });
        return {"Quant", AxisScale::Category, quants};
    }
    const bool byContext = m_figure.across == Across::Context;
    std::set<int> span = m_readings.spanOf(byContext ? &CellKey::context : &CellKey::concurrency);
    span.erase(0);
    return {.label = byContext ? "Context (tokens)" : capitalized(acrossWords(m_readings, m_figure)) + " at once",
            .scale = AxisScale::Tier,
            .covers = Interval{static_cast<double>(*span.begin()), static_cast<double>(*span.rbegin())}};
}

double CurveBuilder::xOf(const FigureReading& reading) const
{
    if (m_figure.across == Across::Quant)
        return static_cast<double>(m_spec.x.categories.indexOf(m_readings.facets.of(reading.row, Facet::Quant)));
    return m_figure.across == Across::Context ? reading.cell->key.context : reading.cell->key.concurrency;
}

ChartSeries& CurveBuilder::seriesOf(int row, const QString& ending, SeriesKind kind, Dash dash)
{
    const int panel =
        m_panelFacet ? std::max(0, static_cast<int>(m_spec.panels.indexOf(m_readings.facets.of(row, *m_panelFacet))))
                     : 0;
    QStringList name{m_names[row], ending};
    name.removeAll(QString());
    const auto [entry, isNew] = m_places.try_emplace({panel, name.join(", "), kind}, m_spec.series.size());
    if (isNew) {
        m_spec.series.push_back({.name = kind == SeriesKind::Dots ? QString() : name.join(", "),
                                 .kind = kind,
                                 .colour = m_colours[row],
                                 .dash = dash,
                                 .panel = panel});
    }
    return m_spec.series[entry->second];
}

QString CurveBuilder::cliffLabelOf(const FigureReading& reading)
{
    const Metric metric = m_readings.slice.figure();
    const bool showsPrefill = metric == Metric::Prefill || metric == Metric::MarginalPrefill || metric == Metric::Ttft;
    if (!climbs(reading.cell->key.mode) || m_figure.across != Across::Context)
        return {};
    for (const Cliff& cliff : m_readings.rows[reading.row].result->curve.cliffs) {
        if (cliff.after != reading.cell->key.context ||
            (cliff.phase == Phase::Prefill ? !showsPrefill : metric != Metric::Decode))
            continue;
        // Rows of one panel that share a cliff share its label.
        const QString panel = m_panelFacet ? m_readings.facets.of(reading.row, *m_panelFacet) : QString();
        if (std::ranges::any_of(m_labelled[panel], [&](const Cliff& other) { return areAlike(cliff, other); }))
            return {};
        m_labelled[panel].push_back(cliff);
        // An average shows only a bend where the marginal rate has its cliff.
        const char* subject = metric == Metric::Ttft ? "prefill " : metric == Metric::Prefill ? "marginal " : "";
        return subject + cliffLabel(cliff);
    }
    return {};
}

void CurveBuilder::addReading(const FigureReading& reading)
{
    const CellKey& key = reading.cell->key;
    const double x = xOf(reading);
    const QVariant payload = reading.isBetweenTiers ? QVariant() : QVariant::fromValue(key);
    const bool showsSlowEnd = m_figure.across == Across::Concurrency && m_readings.slice.figure() == Metric::Ttft &&
                              m_readings.shownRows.size() <= 2 * std::max<qsizetype>(1, m_spec.panels.size()) &&
                              reading.cell->ttftMaxMs && !reading.base;
    const QString ending = m_hasSeveralModes ? modeName(key.mode) : showsSlowEnd ? "median" : "";
    seriesOf(reading.row, ending, SeriesKind::Curve, m_hasSeveralModes ? dashOfMode(key.mode) : Dash::Solid)
        .points.push_back({x, reading.estimate.median, reading.estimate.interval, m_marks.isMarked(reading.cell),
                           m_readings.tipOf(reading), payload, cliffLabelOf(reading), reading.isBetweenTiers});
    if (showsSlowEnd)
        addSlowEnd(reading);
    // A ratio of two modes has no interval, so its single trials show how much it varies.
    const std::vector<double>& singles = reading.estimate.samples;
    if ((!m_figure.singleTrials && !reading.base) || singles.size() < 2 || reading.isBetweenTiers)
        return;
    m_words.notes << "Small dots are single trials.";
    for (const double single : singles) {
        const QString value = reading.base ? timesAsText(single) : metricText(m_readings.slice.figure(), single);
        seriesOf(reading.row, {}, SeriesKind::Dots, Dash::Solid)
            .points.push_back({x, single, {}, false, "One trial: " + value, payload});
    }
}

/// Under load, the median can be a wait that no request had.
void CurveBuilder::addSlowEnd(const FigureReading& reading)
{
    for (const auto& [metric, ending, dash] :
         {std::tuple(Metric::TtftP95, "95th percentile", Dash::Dashed), {Metric::TtftMax, "worst", Dash::Dotted}}) {
        seriesOf(reading.row, ending, SeriesKind::Trace, dash)
            .points.push_back({xOf(reading),
                               figureOf(*reading.cell, metric)->median,
                               {},
                               false,
                               text("%1: %2", metricName(metric), figureText(*reading.cell, metric)),
                               QVariant::fromValue(reading.cell->key)});
    }
}

void CurveBuilder::addPredictions()
{
    const FigureSlice& slice = m_readings.slice;
    if (m_figure.predictedTiers.isEmpty() || m_figure.across != Across::Context || m_readings.all.front().base ||
        !isCurveCell({.mode = slice.mode.value_or(baselineMode), .concurrency = *slice.concurrency}))
        return;
    std::set<int> tiers = m_readings.spanOf(&CellKey::context);
    for (const FigureReading& reading : m_readings.all) {
        if (reading.isBetweenTiers)
            tiers.erase(reading.cell->key.context);
    }
    tiers.insert(m_figure.predictedTiers.begin(), m_figure.predictedTiers.end());
    std::map<const Session*, Predictor> predictors;
    for (const int row : m_readings.shownRows) {
        const SourceRow& source = m_readings.rows[row];
        const Predictor& predictor = predictors.try_emplace(source.session, *source.session).first->second;
        std::vector<ChartPoint> points =
            predictedLine(predictor, *source.result, slice.figure(), {tiers.begin(), tiers.end()});
        if (points.empty())
            continue;
        ChartSeries& line = seriesOf(row, "predicted", SeriesKind::Trace, Dash::Dashed);
        line.name.clear();
        line.points = std::move(points);
        m_words.notes << "Dashed lines are predicted, not measured.";
    }
}

Result<ChartSpec> CurveBuilder::build()
{
    if (m_panelFacet)
        m_spec.panels = m_readings.facets.valuesOf(*m_panelFacet, m_readings.shownRows);
    if (m_spec.panels.size() > mostPanels)
        return Error{text("That would be %1 panels; the limit is %2.", m_spec.panels.size(), mostPanels),
                     "Choose fewer rows, no panels, or a ranking."};
    if (m_spec.panels.size() == 1)
        m_spec.panels.clear();
    // Models differ many times over in speed, which would flatten all but one on a shared linear axis.
    m_spec.panelsShareY = m_panelFacet == Facet::Machine || m_readings.axis.isLogarithmic();
    m_spec.x = xAxis();
    m_spec.y = m_readings.axis;
    for (const FigureReading& reading : m_readings.all) {
        if (reading.cell->key.context == 0 && m_figure.across == Across::Context)
            m_words.notes << "Context 0 cannot stand on this axis; the grid shows it.";
        else
            addReading(reading);
    }
    for (ChartSeries& series : m_spec.series)
        std::stable_sort(series.points.begin(), series.points.end(), [](auto& a, auto& b) { return a.x < b.x; });
    addPredictions();
    if (m_readings.all.front().base)
        m_spec.marks.push_back({1, {}, chartColour::neutral, true});
    if (!m_spec.panels.isEmpty() && !m_spec.panelsShareY)
        m_words.notes << "Each panel has its own scale.";
    m_words.topic = text("%1 by %2", m_readings.quantity, acrossWords(m_readings, m_figure));
    m_words.lead = directionWords(m_readings.better);
    m_words.intervals = m_figure.across == Across::Quant ? "Whiskers" : "Bands";
    wordsOf(m_readings, m_figure, m_words).writeInto(m_spec);
    return m_spec;
}

} // namespace

Result<ChartSpec> curveForm(const FigureReadings& readings, const Figure& figure)
{
    return CurveBuilder(readings, figure).build();
}

} // namespace twinbench
