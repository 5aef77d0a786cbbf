#include "models/common/text.h"
#include "models/figures/figure_forms.h"
#include "models/figures/figure_words.h"
#include "models/figures/quality_readings.h"
#include "models/figures/turn_parts.h"
#include "models/plan/spelling.h"
#include "models/quality/starts.h"
#include "models/views/figure_text.h"
#include "models/views/heat_scale.h"
#include "models/views/play_words.h"
#include "models/views/quality_words.h"

#include <QCollator>

#include <algorithm>
#include <deque>

namespace twinbench {
namespace {

/// A reading with its place among labelled groups.
struct GroupedReading {
    const FigureReading* reading = nullptr;
    QString group;
    QString label;
    int colour = 0;
};

/// What tells readings of one row apart: "4K", "repeated prompt".
class CellWords {
public:
    explicit CellWords(const FigureReadings& readings, bool withStreams = true)
        : m_hasTiers(readings.spanOf(&CellKey::context).size() > 1),
          m_hasModes(readings.spanOf(&CellKey::mode).size() > 1),
          m_hasStreams(withStreams && readings.spanOf(&CellKey::concurrency).size() > 1)
    {
    }

    QString after(const QString& label, const CellKey& key) const
    {
        QStringList parts{label, m_hasTiers ? tierText(key.context) : QString(),
                          m_hasModes ? modeName(key.mode) : QString(),
                          m_hasStreams ? counted(key.concurrency, streamNoun(key.mode)) : QString()};
        parts.removeAll(QString());
        return parts.join(", ");
    }

private:
    bool m_hasTiers;
    bool m_hasModes;
    bool m_hasStreams;
};

/// The values of a tag come in their natural order, 2 before 10. Others keep the order of the rows.
void sortByGroup(std::vector<GroupedReading>& members, bool naturally)
{
    QHash<QString, qsizetype> places;
    for (const GroupedReading& member : members)
        places.insert(member.group, places.value(member.group, places.size()));
    QCollator collator(QLocale::English);
    collator.setNumericMode(true);
    std::stable_sort(members.begin(), members.end(), [&](const GroupedReading& a, const GroupedReading& b) {
        return naturally ? collator.compare(a.group, b.group) < 0 : places[a.group] < places[b.group];
    });
}

std::vector<GroupedReading> groupedBy(const FigureReadings& readings, std::optional<Facet> facet)
{
    const RowFacets& facets = readings.facets;
    Facets telling = facets.varying(readings.shownRows);
    if (facet)
        telling.erase(*facet);
    const auto labels = facets.labels(readings.shownRows, telling, facet);
    const auto colours = facets.colours(readings.shownRows, telling);
    const CellWords cellWords(readings);
    std::vector<GroupedReading> members;
    for (const FigureReading& reading : readings.all) {
        const QString group = facet ? facets.of(reading.row, *facet) : QString();
        members.push_back({&reading,
                           facet && group.isEmpty() ? (facet == Facet::Setup ? "default" : "not stated") : group,
                           cellWords.after(labels[reading.row], reading.cell->key), colours[reading.row]});
    }
    const auto isNumbered = [&](const GroupedReading& member) {
        return member.group.front().isDigit() || member.group.back().isDigit();
    };
    sortByGroup(members, facet == Facet::Tag && std::all_of(members.begin(), members.end(), isNumbered));
    return members;
}

Bar barOf(const FigureReadings& readings, const FigureMarks& marks, const GroupedReading& member)
{
    const FigureReading& reading = *member.reading;
    const QString label =
        member.label.isEmpty() ? readings.facets.words(reading.row, {Facet::Model, Facet::Quant}) : member.label;
    return {.label = label,
            .value = reading.estimate.median,
            .interval = reading.estimate.interval,
            .colour = member.colour,
            .note = marks.isMarked(reading.cell) ? reading.text + " †" : reading.text,
            .tip = readings.tipOf(reading),
            .group = member.group,
            .payload = QVariant::fromValue(reading.cell->key)};
}

/// Groups of one bar each need no headings.
std::vector<GroupedReading> barMembers(const FigureReadings& readings, std::optional<Facet> facet)
{
    if (facet && !readings.facets.varying(readings.shownRows).contains(*facet) && readings.shownRows.size() > 1)
        return groupedBy(readings, std::nullopt);
    std::vector<GroupedReading> members = groupedBy(readings, facet);
    const auto areTogether = [](const GroupedReading& a, const GroupedReading& b) { return a.group == b.group; };
    if (!facet || std::adjacent_find(members.begin(), members.end(), areTogether) != members.end())
        return members;
    const auto colours = readings.facets.colours(readings.shownRows, readings.facets.varying(readings.shownRows));
    for (GroupedReading& member : members) {
        const QString group = std::exchange(member.group, {});
        member.label =
            member.label.isEmpty() ? group : text(facet == Facet::Model ? "%1 %2" : "%1, %2", group, member.label);
        member.colour = colours[member.reading->row];
    }
    return members;
}

std::vector<GroupedReading> barMembers(const FigureReadings& readings, const Figure& figure)
{
    const bool hasModels = readings.facets.varying(readings.shownRows).contains(Facet::Model);
    const auto facet = facetOf(figure.across);
    return barMembers(readings, facet && facet != Facet::Quant ? facet
                                : hasModels                    ? std::optional(Facet::Model)
                                                               : std::nullopt);
}

BarSpec barsOf(const FigureReadings& readings, const std::vector<GroupedReading>& members)
{
    BarSpec spec{.axisLabel = readings.axis.label, .isDuration = readings.axis.isDuration};
    const FigureMarks marks(readings.all);
    for (const GroupedReading& member : members)
        spec.bars.push_back(barOf(readings, marks, member));
    return spec;
}

/// Under load, the median can be a wait that no request had. Returns the readings that the new members point to.
std::deque<FigureReading> addSlowEnds(std::vector<GroupedReading>& members)
{
    std::deque<FigureReading> readings;
    for (const GroupedReading& member : std::exchange(members, {})) {
        const CellResult& cell = *member.reading->cell;
        for (const auto& [metric, name] :
             {std::pair(Metric::Ttft, "median"), {Metric::TtftP95, "95th percentile"}, {Metric::TtftMax, "worst"}}) {
            if (!hasFigure(cell, metric))
                continue;
            const QString queued = metric == Metric::TtftMax && cell.queued ? ", queued" : "";
            readings.push_back(
                {member.reading->row, &cell, *figureOf(cell, metric), figureText(cell, metric) + queued});
            members.push_back({&readings.back(), member.group,
                               member.label.isEmpty() ? capitalized(name) : text("%1, %2", member.label, name)});
        }
    }
    return readings;
}

Result<> addRatioOfOuterColumns(FigureGrid& grid, GridRatio ratio)
{
    if (ratio == GridRatio::None)
        return {};
    const qsizetype last = grid.table.columns.size() - 1;
    if (ratio == GridRatio::Change || last < 2)
        return Error{"A grid with --across takes only a ratio of two columns.",
                     "Choose first/last or last/first, and rows that fill two columns."};
    const qsizetype over = ratio == GridRatio::FirstOverLast ? 1 : last;
    const qsizetype under = 1 + last - over;
    const QString heading = grid.table.columns[over] + " / " + grid.table.columns[under];
    grid.table.columns << heading;
    grid.table.figureColumns << heading;
    grid.numbers.columns << heading;
    for (size_t line = 0; line < grid.table.rows.size(); ++line) {
        const auto above = grid.numbers.rows[line][over].number();
        const auto below = grid.numbers.rows[line][under].number();
        const bool isKnown = above && below > 0;
        grid.numbers.rows[line].push_back(isKnown ? Value(*above / *below) : Value());
        grid.table.rows[line].push_back(isKnown ? Value(text("%1×", *above / *below)) : Value());
        grid.heat[line].emplace_back();
    }
    return {};
}

} // namespace

BarSpec barForm(const FigureReadings& readings, const Figure& figure)
{
    BarSpec spec = barsOf(readings, barMembers(readings, figure));
    const auto facet = facetOf(figure.across);
    const bool goesAcross = facet && readings.facets.varying(readings.shownRows).contains(*facet);
    wordsOf(readings, figure,
            {goesAcross ? text("%1 by %2", readings.quantity, acrossWords(readings, figure)) : readings.quantity,
             directionWords(readings.better), "Whiskers"})
        .writeInto(spec);
    return spec;
}

Result<BarSpec> rankingForm(const FigureReadings& readings, const Figure& figure)
{
    if (const qsizetype machines = readings.facets.valuesOf(Facet::Machine, readings.shownRows).size();
        machines > mostRankedMachines)
        return Error{text("A ranking takes up to %1 machines, not %2.", mostRankedMachines, machines),
                     "Choose fewer sessions or rows."};
    std::vector<GroupedReading> members = groupedBy(readings, std::nullopt);
    const auto takeOut = [&](auto isUnranked) {
        QStringList labels;
        std::erase_if(members, [&](const GroupedReading& member) {
            if (isUnranked(*member.reading))
                labels << member.label;
            return isUnranked(*member.reading);
        });
        return oneLine(labels.join("; "));
    };
    const std::set<const CellResult*> apart = cellsScoredApart(readings);
    const QString withinNoise = takeOut(isWithinNoise);
    const QString unlike = takeOut([&](const FigureReading& reading) { return apart.contains(reading.cell); });
    if (members.empty())
        return Error{"There is nothing to rank: no row is clearly further from its reference than that is from itself.",
                     "Add a narrower quant, or choose another chart."};
    const double sign = readings.better == Better::Higher ? -1 : 1;
    std::stable_sort(members.begin(), members.end(), [&](const GroupedReading& a, const GroupedReading& b) {
        return sign * a.reading->estimate.median < sign * b.reading->estimate.median;
    });
    // A hue for each of dozens of machines would tell nothing, so colour is left to the quant.
    const auto colours = readings.facets.colours(readings.shownRows, {});
    bool neighboursOverlap = false;
    for (size_t place = 0; place < members.size(); ++place) {
        members[place].colour = colours[members[place].reading->row];
        const auto own = members[place].reading->estimate.interval;
        const auto above = place > 0 ? members[place - 1].reading->estimate.interval : std::nullopt;
        neighboursOverlap |= own && above && own->low <= above->high && above->low <= own->high;
    }
    BarSpec spec = barsOf(readings, members);
    FormWords words{text("%1, ranked", readings.quantity), directionWords(readings.better), "Whiskers"};
    if (!withinNoise.isEmpty())
        words.notes << text("Not ranked, as references or within their noise: %1.", withinNoise);
    if (!unlike.isEmpty())
        words.notes << text("Not ranked, as scored differently: %1.", unlike);
    if (neighboursOverlap)
        words.notes << (isQuality(readings.slice.figure())
                            ? "Where whiskers overlap, Compare may still tell two rows apart, position by position."
                            : "Where whiskers overlap, the order is not settled.");
    wordsOf(readings, figure, words).writeInto(spec);
    return spec;
}

BarSpec waitForm(const FigureReadings& readings, const Figure& figure)
{
    const std::vector<GroupedReading> members = barMembers(readings, figure);
    BarSpec spec = barsOf(readings, members);
    spec.axisLabel = "Time to the last token";
    std::set<int> lengths;
    for (size_t index = 0; index < members.size(); ++index) {
        const CellResult& cell = *members[index].reading->cell;
        Bar& bar = spec.bars[index];
        bar.interval.reset();
        if (!cell.rounds.empty())
            lengths.insert(cell.rounds.back().first().askedTokens);
        if (!cell.ttftMs) {
            bar.parts = {{"Not split", chartColour::neutral, bar.value}};
            continue;
        }
        const double firstTokenMs = std::min(cell.ttftMs->median, bar.value);
        const bool isCold = startsCold(cell.key.mode);
        const double loadMs = isCold && cell.loadMs ? std::min(cell.loadMs->median, firstTokenMs) : 0;
        if (loadMs > 0)
            bar.parts.push_back({"Load", 2, loadMs});
        bar.parts.push_back(isCold && !cell.loadMs ? BarPart{"Load and prefill", 3, firstTokenMs}
                                                   : BarPart{"Prefill", 0, firstTokenMs - loadMs});
        bar.parts.push_back({"Decode", 1, bar.value - firstTokenMs});
        QStringList terms;
        for (const BarPart& part : bar.parts) {
            bar.tip += text("\n%1: %2", part.name, durationText(part.value));
            terms << durationText(part.value);
        }
        bar.note += text(" (%1)", terms.join(" + "));
    }
    wordsOf(readings, figure,
            {"where the wait goes",
             lengths.size() == 1 ? text("a reply of %1", counted(*lengths.begin(), "token")) : QString()})
        .writeInto(spec);
    return spec;
}

BarSpec conversationForm(const FigureReadings& readings, const Figure& figure)
{
    const std::vector<GroupedReading> members = barMembers(readings, figure);
    BarSpec spec = barsOf(readings, members);
    for (size_t index = 0; index < members.size(); ++index) {
        const RoundResult& play = *typicalPlayOf(*members[index].reading->cell);
        TurnParts parts;
        for (const TurnResult& turn : play.play->turns)
            parts.add(turn);
        parts.splitUp(spec.bars[index]);
        if (const double share = parts.wastedMs() / parts.totalMs(); share >= 0.005)
            spec.bars[index].note += text(" (%1 wasted)", wholePercentText(share));
    }
    wordsOf(readings, figure, {"the whole conversation", directionWords(readings.better), "Whiskers"}).writeInto(spec);
    return spec;
}

Result<BarSpec> byTextForm(const FigureReadings& readings, const Figure& figure)
{
    const Metric metric = readings.slice.figure();
    std::deque<FigureReading> ofKinds;
    std::map<TextKind, std::vector<GroupedReading>> byKind;
    for (const GroupedReading& member : groupedBy(readings, std::nullopt)) {
        for (const auto& [kind, agreement] : agreementByKind(*member.reading->cell)) {
            if (agreement.isOfReference)
                continue;
            const CellResult part{.top1 = agreement.top1,
                                  .kl = readings.usesCommonAlternatives ? agreement.commonKl : agreement.kl};
            FigureReading& reading = ofKinds.emplace_back(*member.reading);
            reading.estimate = *figureOf(part, metric);
            reading.text = qualityText(metric, reading.estimate.median,
                                       readings.usesCommonAlternatives || agreement.isLowerBound());
            reading.detail = estimateText(metric, reading.estimate);
            byKind[kind].push_back({&reading, capitalized(textKindName(kind)), member.label, member.colour});
        }
    }
    std::vector<GroupedReading> members;
    for (const auto& entry : byKind)
        members.insert(members.end(), entry.second.begin(), entry.second.end());
    if (members.empty())
        return Error{"There is nothing to draw: no row here has been scored against a reference.",
                     "Choose other rows."};
    BarSpec spec = barsOf(readings, members);
    wordsOf(readings, figure,
            {text("%1 by kind of text", readings.quantity), directionWords(readings.better), "Whiskers"})
        .writeInto(spec);
    return spec;
}

Result<FigureGrid> crossTableForm(const FigureReadings& readings, const Figure& figure)
{
    const auto facet = facetOf(figure.across);
    std::vector<GroupedReading> members = groupedBy(readings, facet);
    if (!facet) {
        const auto labels = readings.facets.labels(readings.shownRows, readings.facets.varying(readings.shownRows));
        const CellWords cellWords(readings, false);
        for (GroupedReading& member : members) {
            member.group = counted(member.reading->cell->key.concurrency, streamNoun(member.reading->cell->key.mode));
            member.label = cellWords.after(labels[member.reading->row], member.reading->cell->key);
        }
        sortByGroup(members, true);
    }
    const bool showsSlowEnd = !facet && readings.slice.figure() == Metric::Ttft && readings.all.front().cell->ttftMaxMs;
    const std::deque<FigureReading> slowEnds = showsSlowEnd ? addSlowEnds(members) : std::deque<FigureReading>();
    QStringList lines;
    QStringList columns{"Row"};
    for (GroupedReading& member : members) {
        if (member.label.isEmpty())
            member.label = readings.facets.words(member.reading->row, {Facet::Model, Facet::Quant});
        lines << member.label;
        columns << member.group;
    }
    lines.removeDuplicates();
    columns.removeDuplicates();
    FigureGrid grid{{{}, columns, {}, columns.mid(1)}, {{}, columns}};
    grid.table.columns.first().clear();
    for (const QString& line : std::as_const(lines)) {
        grid.table.rows.emplace_back(columns.size()).front() = line;
        grid.numbers.rows.push_back(grid.table.rows.back());
        grid.heat.emplace_back(columns.size());
    }
    const FigureMarks marks(readings.all);
    HeatScale heat(readings.better);
    for (const GroupedReading& member : members)
        heat.include(member.reading->estimate.median);
    for (const GroupedReading& member : members) {
        const qsizetype line = lines.indexOf(member.label);
        const qsizetype column = columns.lastIndexOf(member.group);
        const FigureReading& reading = *member.reading;
        grid.table.rows[line][column] = marks.isMarked(reading.cell) ? "† " + reading.text : reading.text;
        grid.numbers.rows[line][column] = reading.estimate.median;
        grid.heat[line][column] = heat.of(reading.estimate.median);
    }
    if (const auto added = addRatioOfOuterColumns(grid, figure.slice.ratio); !added)
        return added.error();
    wordsOf(readings, figure,
            {text("%1 by %2", readings.quantity, acrossWords(readings, figure)), unitWords(readings.slice.figure())})
        .writeInto(grid);
    return grid;
}

} // namespace twinbench
