#include "models/common/text.h"
#include "models/compare/factors.h"
#include "models/compare/headline.h"
#include "models/export/report_parts.h"
#include "models/figures/figure_words.h"
#include "models/views/answers.h"
#include "models/views/model_rows.h"
#include "models/views/play_tables.h"
#include "models/views/quality_tables.h"
#include "models/views/setup_words.h"
#include "models/views/tuning_tables.h"
#include "models/views/winner_command.h"

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

/// What a group of rows was measured for.
struct MeasuredSpan {
    /// For each kind of cell and each metric, how many cells have it.
    std::map<CellKind, std::map<Metric, int>> counts;
    std::map<CellKind, std::set<int>> tiers;

    /// What the report's headline is about, if it is a verdict.
    std::optional<Metric> leading;

    MeasuredSpan(const SourceRows& rows, std::optional<Metric> leadingMetric) : leading(leadingMetric)
    {
        for (const SourceRow& row : rows) {
            for (const CellResult& cell : row.result->cells) {
                if (!hasFigures(cell) || scores(cell.key.mode))
                    continue;
                const CellKind kind{cell.key.mode, cell.key.concurrency};
                tiers[kind].insert(cell.key.context);
                for (const Metric metric : {Metric::Decode, Metric::Prefill, Metric::Ttft, Metric::Aggregate})
                    counts[kind][metric] += hasFigure(cell, metric);
            }
        }
    }

    CellKind usual() const { return tiers.begin()->first; }

    bool hasSeveralStreamCounts() const
    {
        return std::count_if(tiers.begin(), tiers.end(),
                             [&](const auto& one) { return one.first.mode == usual().mode; }) > 1;
    }

    /// The speeds that the usual cells have, the leading one and then the commonest first.
    QList<Metric> speeds() const
    {
        const auto& held = counts.at(usual());
        QList<Metric> metrics{Metric::Decode, Metric::Ttft, Metric::Prefill};
        if (usual().concurrency > 1)
            metrics.prepend(Metric::Aggregate);
        metrics.removeIf([&](Metric metric) { return held.at(metric) == 0; });
        std::stable_sort(metrics.begin(), metrics.end(), [&](Metric a, Metric b) { return held.at(a) > held.at(b); });
        std::stable_partition(metrics.begin(), metrics.end(), [&](Metric metric) { return metric == leading; });
        return metrics;
    }
};

/// The heading and the chart above a grid have named model, machine and source. Only what its own marks mean stays.
void addPlainGrid(Report& report, FigureGrid grid, const QString& title, bool followsChart)
{
    const auto isMarked = [](const std::vector<Value>& line) {
        return std::any_of(line.begin(), line.end(),
                           [](const Value& value) { return value.display().startsWith("†"); });
    };
    grid.table.title = title;
    if (followsChart) {
        grid.subtitle.clear();
        grid.credit.clear();
        if (std::none_of(grid.table.rows.begin(), grid.table.rows.end(), isMarked))
            grid.caption.clear();
    }
    report.add(std::move(grid));
}

QString headingOfModel(const SourceRows& rows)
{
    const QString name = oneLine(rows.first().result->modelName(), 120);
    return name.isEmpty() ? rows.first().name : name;
}

/// It names the model, since a grid may stand on a later page than its heading.
QString plainGridTitle(const SourceRows& rows, const QString& topic)
{
    return rowsByModel(rows).size() == 1 ? text("%1: %2", headingOfModel(rows), topic) : capitalized(topic);
}

QString plainGridTitle(const SourceRows& rows, Metric metric, const QString& place = {})
{
    const QString unit = unitWords(metric);
    return plainGridTitle(rows, (metricPhrase(metric) + ' ' + place).trimmed() + (unit.isEmpty() ? unit : ", " + unit));
}

void addSpeedGrids(Report& report, const SourceRows& rows, const MeasuredSpan& span, bool followsChart)
{
    const CellKind kind = span.usual();
    const QList<Metric> speeds = span.speeds();
    FigureSlice slice{.mode = kind.mode, .concurrency = kind.concurrency};
    if (speeds.size() > 1 && (rows.size() == 1 || span.tiers.at(kind).size() == 1)) {
        // With one row or one tier, one grid has room for every speed.
        for (const Metric metric : speeds)
            slice.figures << FigureChoice{metric};
        slice.down = rows.size() == 1 ? GridDown::Tiers : GridDown::Rows;
        for (FigureGrid& grid : gridsOf(rows, slice)) {
            // The title names the row or the tier, so the columns need not.
            for (qsizetype index = 0; grid.table.columns.size() == speeds.size() + 1 && index < speeds.size(); ++index)
                grid.table.columns[index + 1] = metricName(speeds[index]);
            grid.table.figureColumns = grid.table.columns.mid(1);
            const QString topic =
                rows.size() == 1 ? "speeds by context" : "speeds " + atTier(*span.tiers.at(kind).begin());
            addPlainGrid(report, std::move(grid), plainGridTitle(rows, topic), followsChart);
        }
        return;
    }
    // Prefill speed and the wait tell the same, so the third speed is left to the appendix.
    for (const Metric metric : speeds.mid(0, 2)) {
        slice.figures = {{metric}};
        // The answers quote a lone figure.
        const bool isLone = metric != speeds.first() && span.counts.at(kind).at(metric) == 1;
        for (FigureGrid& grid : isLone ? std::vector<FigureGrid>() : gridsOf(rows, slice))
            addPlainGrid(report, std::move(grid), plainGridTitle(rows, metric), followsChart);
    }
}

void addStreamFigures(Report& report, const SourceRows& rows, const MeasuredSpan& span, bool withChart)
{
    const Mode mode = span.usual().mode;
    int tier = 0;
    for (const auto& [kind, tiers] : span.tiers)
        tier = kind.mode == mode ? *tiers.rbegin() : tier;
    const auto byStreams = [&](ChartKind chart, Metric metric) {
        return Figure{.chart = chart, .slice = {{{metric}}, {tier}, mode}, .across = Across::Concurrency};
    };
    const bool hasChart = withChart && (addFigure(report, rows, byStreams(ChartKind::Curves, Metric::Ttft)) ||
                                        addFigure(report, rows, byStreams(ChartKind::Curves, Metric::Aggregate)));
    for (const Metric metric : {Metric::Ttft, Metric::Aggregate, Metric::Decode}) {
        if (const auto grid = pictureOf(rows, byStreams(ChartKind::Grid, metric)))
            addPlainGrid(report, std::get<FigureGrid>(*grid), plainGridTitle(rows, metric, atTier(tier)), hasChart);
    }
}

/// Two settings that cross at one tier, such as workers and speculation, make groups of bars and a grid of their own.
bool addCrossedSettings(Report& report, const SourceRows& rows, const MeasuredSpan& span, bool withChart)
{
    const QStringList tags = varyingTags(rows);
    const CellKind usual = span.usual();
    if (tags.size() != 2 || span.tiers.at(usual).size() != 1 || span.speeds().size() != 1)
        return false;
    const Metric metric = span.speeds().first();
    Figure figure{.slice = {{{metric}}, {}, usual.mode, usual.concurrency}, .across = Across::Tag, .tag = tags.last()};
    const bool hasChart = withChart && addFigure(report, rows, figure);
    figure.chart = ChartKind::Grid;
    const auto grid = pictureOf(rows, figure);
    if (grid)
        addPlainGrid(report, std::get<FigureGrid>(*grid), plainGridTitle(rows, metric), hasChart);
    return static_cast<bool>(grid);
}

/// That table of each session, for those of its rows that are among these.
void addTableOfEachSession(Report& report, const SourceRows& rows, Table (*tableOf)(const Session&, const QStringList&))
{
    for (qsizetype first = 0; first < rows.size();) {
        QStringList keys;
        for (qsizetype index = first; index < rows.size() && rows[index].session == rows[first].session; ++index)
            keys << rows[index].result->spec.key;
        Table table = tableOf(*rows[first].session, keys);
        const QString side = rows[first].side;
        table.title = side.isEmpty() || table.title.isEmpty() ? side + table.title : text("%1: %2", side, table.title);
        report.add(std::move(table));
        first += keys.size();
    }
}

/// The rows side by side, the turns of the first, and each session's figures.
void addPlayFigures(Report& report, const SourceRows& rows, bool withCharts)
{
    if (withCharts) {
        addFigure(report, rows, {.chart = ChartKind::Conversation});
        addFigure(report, rows, {.chart = ChartKind::Turns});
    }
    addTableOfEachSession(report, rows, readablePlays);
}

void addSearchFigures(Report& report, const SourceRows& rows, bool withCharts)
{
    const Session& session = *rows.first().session;
    if (const TuningResult result = tuningResultOf(session); result.winner && !session.runs().value(0).anonymized) {
        report.add(ReportText::Kind::Paragraph, "To use it, at that context:");
        report.add(ReportText::Kind::Code, bestCommand(session, result));
    }
    if (withCharts) {
        addFigure(report, rows, {.chart = ChartKind::Tuning});
        if (varyingTags(rows).size() > 1)
            addFigure(report, rows, {.chart = ChartKind::Settings});
    }
    // Also the rows that have no figure, since it says why.
    report.add(readableTuning(session));
}

/// The best figure of quality that the rows have, against their speed if they have one.
void addQualityFigures(Report& report, const SourceRows& rows, bool withCharts)
{
    for (const Metric metric : {Metric::Top1, Metric::Kl, Metric::Perplexity}) {
        const FigureSlice slice{{{metric}}};
        if (!withCharts || rows.size() < 2 || addFigure(report, rows, {.slice = slice, .x = Metric::Decode}) ||
            addFigure(report, rows, {.slice = slice}))
            break;
    }
    addTableOfEachSession(report, rows, readableQuality);
    addTableOfEachSession(report, rows, readableQualityByText);
}

/// A chart and a grid for what the rows were measured for. Streams and cold starts come first, as in the answers.
void addFiguresOf(Report& report, const SourceRows& rows, bool withCharts, std::optional<Metric> leading)
{
    if (holdsSearch(*rows.first().session))
        return addSearchFigures(report, rows, withCharts);
    addQualityFigures(report, rows, withCharts);
    const MeasuredSpan span(rows, leading);
    if (span.tiers.empty())
        return;
    const CellKind usual = span.usual();
    if (plays(usual.mode))
        return addPlayFigures(report, rows, withCharts);
    if (span.hasSeveralStreamCounts()) {
        addStreamFigures(report, rows, span, withCharts);
        if (span.tiers.at(usual).size() == 1)
            return;
    }
    if (span.tiers.size() == 1 && addCrossedSettings(report, rows, span, withCharts))
        return;
    const bool hasColdStart =
        std::any_of(span.tiers.begin(), span.tiers.end(), [](const auto& one) { return startsCold(one.first.mode); });
    bool hasChart = withCharts && hasColdStart && addFigure(report, rows, {.chart = ChartKind::Wait});
    if (const QList<Metric> speeds = span.speeds();
        withCharts && !speeds.isEmpty() && !(hasChart && startsCold(usual.mode))) {
        Figure figure{.slice = {{{speeds.first()}}, {}, usual.mode, usual.concurrency}};
        const bool isBetterRanked = rows.size() > mostChartedModels && span.tiers.at(usual).size() == 1;
        hasChart = !isBetterRanked && addFigure(report, rows, figure);
        figure.chart = ChartKind::Ranking;
        hasChart = hasChart || addFigure(report, rows, figure);
    }
    addSpeedGrids(report, rows, span, hasChart);
    for (FigureGrid& grid : gridsOf(rows, {{{Metric::DecodeEnergy}}, {}, usual.mode, usual.concurrency}))
        addPlainGrid(report, std::move(grid), plainGridTitle(rows, Metric::DecodeEnergy), hasChart);
}

/// What workers, speculation and the like each bring, at the first tier that shows it.
void addFactorStudy(Report& report, const SourceRows& rows, const std::vector<FactorStudy>& studies)
{
    for (const FactorStudy& study : studies) {
        const auto isStudied = [&](const SourceRow& row) {
            const QString name = (row.result->modelName() + ' ' + row.result->label.quant).trimmed();
            return study.model == name || study.model == text("%1 on %2", name, row.result->serverName());
        };
        if (holdsSearch(*rows.first().session) || study.metric != Metric::Decode ||
            study.factors.contains(machineTag) || std::none_of(rows.begin(), rows.end(), isStudied))
            continue;
        Table table = withoutEmptyColumns(factorTable(study));
        table.title = text("What each setting brings to decode speed %1", atTier(study.context));
        report.add(std::move(table));
        if (study.lines.back().efficiency)
            report.add(ReportText::Kind::Aside, text("Efficiency is 100% where twice the %1 give twice the speed.",
                                                     oneLine(study.factors.first(), 40)));
        return;
    }
}

/// The answers about one model's rows. Where a verdict compares the sides, each side only speaks for itself.
QStringList answersAbout(const ReportFacts& facts, const SourceRows& rows)
{
    QStringList sentences;
    const auto addOf = [&](const Session& session, const QStringList& keys, const QString& side) {
        const QStringList own = keys.isEmpty() ? QStringList() : answersOf(session, keys).value(0).sentences;
        if (side.isEmpty())
            sentences << own;
        else if (!own.isEmpty())
            sentences << text("%1: %2", side, own.mid(0, 2).join(' '));
    };
    if (facts.sides.size() == 1 && !facts.comparisons.empty()) {
        for (const SourceRow& row : rows)
            addOf(*row.session, {row.result->spec.key}, row.name);
        return sentences;
    }
    for (const CompareSide& side : facts.sides) {
        QStringList keys;
        for (const SourceRow& row : rows) {
            if (row.session == side.session)
                keys << row.result->spec.key;
        }
        addOf(*side.session, keys, facts.sides.size() > 1 ? side.name : QString());
    }
    return sentences;
}

/// Models of one row each have nothing to compare within them: they were measured to be set against each other.
bool comparesModels(const QList<SourceRows>& models)
{
    return models.size() > 1 && std::all_of(models.begin(), models.end(), [](auto& rows) { return rows.size() == 1; });
}

} // namespace

void addAnswers(Report& report, const ReportFacts& facts)
{
    using Kind = ReportText::Kind;
    const QList<SourceRows> models = rowsByModel(facts.rows);
    if (!facts.comparisons.empty() || models.isEmpty())
        return;
    if (models.size() == 1) {
        const QStringList sentences = answersAbout(facts, models.first());
        report.add(Kind::Lead, text("%1: %2", headingOfModel(models.first()), sentences.value(0)));
        report.add(Kind::Bullets, sentences.mid(1));
        return;
    }
    QStringList lines;
    for (const SourceRows& rows : models) {
        // A model with a part of its own has the rest of its answers there.
        const QStringList sentences = answersAbout(facts, rows).mid(0, comparesModels(models) ? 2 : 1);
        if (!sentences.isEmpty())
            lines << text("%1: %2", headingOfModel(rows), sentences.join(' '));
    }
    report.add(Kind::Bullets, lines);
}

void addModels(Report& report, const ReportFacts& facts)
{
    using Kind = ReportText::Kind;
    const QList<SourceRows> models = rowsByModel(facts.rows);
    const PooledRatio* focus = facts.comparisons.empty() ? nullptr : ratioInFocus(facts.comparisons.front());
    const auto leading = focus ? std::optional(focus->metric) : std::nullopt;
    if (comparesModels(models)) {
        report.add(Kind::Heading, "The models side by side");
        addFiguresOf(report, facts.rows, true, leading);
        return;
    }
    const std::vector<FactorStudy> studies =
        facts.comparisons.empty() ? factorStudies(*facts.sides.first().session) : std::vector<FactorStudy>();
    for (qsizetype index = 0; index < models.size(); ++index) {
        const SourceRows& rows = models[index];
        if (models.size() > 1 || !facts.comparisons.empty()) {
            report.add(Kind::Heading, headingOfModel(rows));
            report.add(Kind::Bullets, answersAbout(facts, rows));
        }
        if (index == mostChartedModels)
            report.add(Kind::Aside, text("Only the first %1 models have charts.", mostChartedModels));
        addFiguresOf(report, rows, index < mostChartedModels, leading);
        addFactorStudy(report, rows, studies);
    }
}

} // namespace twinbench
