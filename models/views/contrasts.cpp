#include "models/views/contrasts.h"

#include "models/common/text.h"
#include "models/views/figure_text.h"
#include "models/views/setup_words.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A gain below this is not worth a smaller quant.
constexpr double worthwhileGain = 1.1;

const CellResult* quotableCell(const RowResult& row, CellKind kind, int context, Metric metric)
{
    const CellResult* cell = row.cell({row.spec.key, context, kind.mode, kind.concurrency});
    return isQuotable(cell, metric) ? cell : nullptr;
}

QString verbFor(Metric metric)
{
    return metric == Metric::Ttft        ? "reaches the first token"
           : metric == Metric::PlayTime  ? "gets through the conversation"
           : metric == Metric::Prefill   ? "prefills"
           : metric == Metric::Aggregate ? "decodes, in total,"
                                         : "decodes";
}

QString nounFor(Metric metric)
{
    return metric == Metric::Ttft        ? "the wait for the first token"
           : metric == Metric::PlayTime  ? "the conversation's time"
           : metric == Metric::Aggregate ? "total decode speed"
                                         : metricName(metric).toLower() + " speed";
}

/// Two rows at the shortest and the longest tier that they share.
struct Contrast {
    const RowResult* a = nullptr;
    const RowResult* b = nullptr;
    Metric metric = Metric::Decode;
    CellKind kind;
    /// Of `a` and of `b`, by rising tier.
    std::vector<std::pair<const CellResult*, const CellResult*>> cells;

    Contrast(const RowResult* first, const RowResult* second, Metric ofMetric, CellKind ofKind)
        : a(first), b(second), metric(ofMetric), kind(ofKind)
    {
        for (const CellResult* own : quotableCells(*a, kind, metric)) {
            if (const CellResult* other = quotableCell(*b, kind, own->key.context, metric))
                cells.emplace_back(own, other);
        }
    }

    int leadAt(size_t index) const { return clearLead(*cells[index].first, *cells[index].second, metric); }
    double ratioAt(size_t index) const { return timesAsFast(*cells[index].first, *cells[index].second, metric); }
    QString placeAt(size_t index) const { return atTier(cells[index].first->key.context); }
    size_t last() const { return cells.size() - 1; }
    bool isClear() const { return leadAt(0) != 0 || leadAt(last()) != 0; }
    double widestGap() const { return std::max({ratioAt(0), 1 / ratioAt(0), ratioAt(last()), 1 / ratioAt(last())}); }
};

/// A name keeps its case at the start of a sentence, unless it is our own description.
QString startingWith(const QString& opening, const QString& name)
{
    return opening.isEmpty() && name.startsWith("the ") ? capitalized(name) : opening + name;
}

QString contrastAtTheEnds(const Contrast& contrast, const QString& a, const QString& b)
{
    const size_t last = contrast.last();
    const int atFirst = contrast.leadAt(0);
    const int atLast = contrast.leadAt(last);
    if ((atFirst != 0 ? atFirst : atLast) < 0)
        return contrastAtTheEnds({contrast.b, contrast.a, contrast.metric, contrast.kind}, b, a);
    const QString subject = startingWith(openingFor(contrast.kind), a);
    if (!contrast.isClear()) {
        const bool isNoisy = contrast.widestGap() > gapThatNoiseHides;
        return text(isNoisy ? "%1 and %2 were measured with too much noise to tell them apart in %3 %4."
                            : "%1 and %2 show no clear difference in %3 %4.",
                    subject, b, nounFor(contrast.metric),
                    last > 0 ? contrast.placeAt(0) + " or " + contrast.placeAt(last) : contrast.placeAt(0));
    }
    const size_t clear = atFirst != 0 ? 0 : last;
    const QString claim = text("%1 %2 %3 as fast as %4 %5", subject, verbFor(contrast.metric),
                               timesAsText(contrast.ratioAt(clear)), b, contrast.placeAt(clear));
    if (last == 0) {
        return text("%1: %2 against %3.", claim, figureTextWithUnit(*contrast.cells[0].first, contrast.metric),
                    figureTextWithUnit(*contrast.cells[0].second, contrast.metric));
    }
    if (atFirst == atLast)
        return text("%1, and %2 %3.", claim, timesAsText(contrast.ratioAt(last)), contrast.placeAt(last));
    if (atFirst == 0 || atLast == 0)
        return text("%1; %2 there is no clear difference.", claim, contrast.placeAt(last - clear));
    return text("%1, but %2 is %3 as fast %4.", claim, b, timesAsText(1 / contrast.ratioAt(last)),
                contrast.placeAt(last));
}

/// A lead between the ends is told if neither end shows it.
QString contrastText(const Contrast& contrast, const QString& a, const QString& b)
{
    const QString sentences = contrastAtTheEnds(contrast, a, b);
    for (size_t index = 1; index < contrast.last(); ++index) {
        const int lead = contrast.leadAt(index);
        if (lead == 0 || lead == contrast.leadAt(0) || lead == contrast.leadAt(contrast.last()))
            continue;
        const double ratio = contrast.ratioAt(index);
        return text("%1 But %2, %3 is %4 as fast as %5.", sentences, contrast.placeAt(index), lead > 0 ? a : b,
                    timesAsText(lead > 0 ? ratio : 1 / ratio), lead > 0 ? b : a);
    }
    return sentences;
}

QString contrastText(const Contrast& contrast, const ModelRows& model)
{
    return contrastText(contrast, model.nameOf(*contrast.a), model.nameOf(*contrast.b));
}

/// The rows that have the figure at one tier, the fastest first. It is the tier that most of them have.
struct QuantStanding {
    int context = 0;
    std::vector<std::pair<const RowResult*, const CellResult*>> places;
};

QuantStanding standingOf(const RowFamily& rows, CellKind kind, Metric metric, bool prefersLongest = false)
{
    std::map<int, QuantStanding> byTier;
    for (const RowResult* row : rows) {
        for (const CellResult* cell : quotableCells(*row, kind, metric))
            byTier[cell->key.context].places.emplace_back(row, cell);
    }
    QuantStanding best;
    for (auto& [context, standing] : byTier) {
        if (standing.places.size() + (prefersLongest ? 1 : 0) > best.places.size())
            best = {context, std::move(standing.places)};
    }
    std::stable_sort(best.places.begin(), best.places.end(),
                     [&](const auto& a, const auto& b) { return timesAsFast(*a.second, *b.second, metric) > 1; });
    return best;
}

std::optional<Contrast> fastestAgainstSlowest(const RowFamily& rows, CellKind kind, Metric metric)
{
    const auto extremesOf = [&](const QuantStanding& standing) {
        return Contrast(standing.places.front().first, standing.places.back().first, metric, kind);
    };
    const QuantStanding standing = standingOf(rows, kind, metric);
    if (standing.places.size() < 2)
        return std::nullopt;
    // Rows that are alike at a short context may part at a long one, and in another order.
    const Contrast atShortest = extremesOf(standing);
    const Contrast atLongest = extremesOf(standingOf(rows, kind, metric, true));
    const bool tellsMore = atLongest.isClear() || atLongest.widestGap() > atShortest.widestGap();
    return !atShortest.isClear() && tellsMore ? atLongest : atShortest;
}

/// Prefill and the wait tell the same, so one of them is enough.
std::optional<Contrast> promptContrast(const RowFamily& rows, CellKind kind)
{
    const auto prefill = fastestAgainstSlowest(rows, kind, Metric::Prefill);
    return prefill ? prefill : fastestAgainstSlowest(rows, kind, Metric::Ttft);
}

/// Of the groups of rows that share a key, the first of the largest.
template <class KeyOf>
RowFamily largestGroup(const RowFamily& rows, KeyOf keyOf)
{
    QHash<QString, RowFamily> groups;
    QString largest;
    size_t most = 0;
    for (const RowResult* row : rows) {
        const QString key = keyOf(*row);
        groups[key].push_back(row);
        if (groups[key].size() > most) {
            most = groups[key].size();
            largest = key;
        }
    }
    return groups.value(largest);
}

/// One row for each quant that was run in the same way, the largest weights first. Empty if their sizes are unknown.
RowFamily quantLadder(const ModelRows& model)
{
    const RowFamily family = largestGroup(
        model.rows(), [](const RowResult& row) { return familyKey(row.spec, {"any"}) + '\n' + row.machineName(); });
    const auto sizes = weightSizes(family);
    std::multimap<double, const RowResult*, std::greater<>> bySize;
    QSet<QString> quants;
    for (size_t index = 0; index < family.size(); ++index) {
        const QString& quant = family[index]->label.quant;
        if (sizes[index] && !quant.isEmpty() && !quants.contains(quant))
            bySize.emplace(*sizes[index], family[index]);
        quants << quant;
    }
    RowFamily ladder;
    for (const auto& [size, row] : bySize)
        ladder.push_back(row);
    return ladder;
}

/// The largest quant that the smaller ones clearly beat at the shortest tier, and hardly beat at the longest.
QStringList endOfTheGain(const ModelRows& model, const RowFamily& ladder, CellKind kind)
{
    for (auto row = ladder.begin(); row + 1 < ladder.end(); ++row) {
        const Contrast smallest(ladder.back(), *row, Metric::Decode, kind);
        if (smallest.cells.size() < 2 || smallest.leadAt(0) <= 0)
            continue;
        const CellResult& own = *smallest.cells.back().second;
        const bool ends = std::all_of(row + 1, ladder.end(), [&](const RowResult* smaller) {
            const CellResult* cell = quotableCell(*smaller, kind, own.key.context, Metric::Decode);
            return cell && leadStaysUnder(worthwhileGain, *cell, own, Metric::Decode);
        });
        if (ends) {
            return {capitalized(text("%1%3, going below %2 gains less than %4.", openingFor(kind), model.nameOf(**row),
                                     atTier(own.key.context), percentText(worthwhileGain - 1)))};
        }
    }
    return {};
}

QStringList promptByQuant(const ModelRows& model, const RowFamily& ladder, CellKind kind)
{
    const QuantStanding waits = standingOf(ladder, kind, Metric::Ttft, true);
    if (waits.places.size() > 1) {
        const CellResult& shortest = *waits.places.front().second;
        const CellResult& longest = *waits.places.back().second;
        if (leadStaysUnder(worthwhileGain, shortest, longest, Metric::Ttft)) {
            return {capitalized(text("%1the wait for the first token is much the same for each quant %2: %3 to %4.",
                                     openingFor(kind), atTier(waits.context), figureText(shortest, Metric::Ttft),
                                     figureText(longest, Metric::Ttft)))};
        }
    }
    const auto contrast = promptContrast(ladder, kind);
    return contrast && contrast->isClear() ? QStringList{contrastText(*contrast, model)} : QStringList();
}

/// The ways in which a row was run, by name: its server, its machine, and its tags or else its setup.
TextMap factorsOf(const RowResult& row)
{
    TextMap factors = row.spec.setup.tags;
    // No tag has a line break in its name.
    if (factors.isEmpty())
        factors["\nsetup"] = row.setupName().isEmpty() ? "the default setup" : row.setupName();
    if (row.visit && factors.value(machineTag) == row.visit->run.machine.name)
        factors.remove(machineTag);
    factors["\nserver"] = row.serverName();
    factors["\nmachine"] = row.machineName();
    return factors;
}

/// Where rows cross two or more factors, what each one brings with the others held fixed: the value that the fastest
/// row has against that of the slowest.
QStringList effectsOfFactors(const RowFamily& rows, CellKind kind, Metric metric)
{
    const QuantStanding standing = standingOf(rows, kind, metric);
    QList<TextMap> factors;
    for (const auto& [row, cell] : standing.places)
        factors << factorsOf(*row);
    std::multimap<double, QString, std::greater<>> effects;
    for (const QString& factor : factors.value(0).keys()) {
        const QString best = factors.constFirst().value(factor);
        const QString worst = factors.constLast().value(factor);
        std::vector<double> ratios;
        bool allClear = true;
        for (qsizetype index = 0; best != worst && index < factors.size(); ++index) {
            TextMap counterpart = factors.at(index);
            if (std::exchange(counterpart[factor], worst) != best)
                continue;
            if (const qsizetype other = factors.indexOf(counterpart); other >= 0) {
                const CellResult& own = *standing.places[index].second;
                ratios.push_back(timesAsFast(own, *standing.places[other].second, metric));
                allClear &= clearLead(own, *standing.places[other].second, metric) > 0;
            }
        }
        if (ratios.size() < 2 || !allClear)
            continue;
        const auto [least, most] = std::minmax_element(ratios.begin(), ratios.end());
        const auto named = [&](const QString& value) {
            return oneLine(factor.startsWith('\n') ? value : setupAsSubject({tagWords(factor, value)}), 80);
        };
        const QString low = timesAsText(*least);
        const QString high = timesAsText(*most);
        effects.emplace(*most, text("%1 %2 %3 as fast as %4 %5, all else being equal.",
                                    startingWith(openingFor(kind), named(best)), verbFor(metric),
                                    low == high ? low : low + " to " + high, named(worst), atTier(standing.context)));
    }
    QStringList sentences;
    for (const auto& [ratio, sentence] : effects)
        sentences << sentence;
    return sentences;
}

} // namespace

QStringList quantContrasts(const ModelRows& model, CellKind kind)
{
    const RowFamily all = quantLadder(model);
    const QuantStanding standing = standingOf(all, kind, Metric::Decode);
    RowFamily ladder = all;
    std::erase_if(ladder, [&](auto* row) { return !quotableCell(*row, kind, standing.context, Metric::Decode); });
    QStringList sentences;
    if (ladder.size() > 1) {
        // The fastest of the smaller quants against the largest.
        const RowResult* fastest = standing.places[standing.places.front().first == ladder.front() ? 1 : 0].first;
        sentences << contrastText({fastest, ladder.front(), Metric::Decode, kind}, model);
        if (const Contrast upset(fastest, ladder.back(), Metric::Decode, kind); upset.leadAt(0) > 0) {
            sentences << contrastText(upset, model.nameOf(*fastest), "the smaller " + model.nameOf(*ladder.back()));
        } else {
            sentences << endOfTheGain(model, ladder, kind);
        }
    }
    return sentences + promptByQuant(model, all, kind);
}

QStringList setupContrasts(const ModelRows& model, CellKind kind)
{
    RowFamily rows = largestGroup(model.rows(), [](const RowResult& row) { return row.label.quant; });
    if (rows.size() < 2 && quantLadder(model).size() < model.rows().size())
        rows = model.rows();
    std::vector<Contrast> contrasts;
    for (const auto& contrast : {fastestAgainstSlowest(rows, kind, Metric::Decode), promptContrast(rows, kind)}) {
        if (contrast)
            contrasts.push_back(*contrast);
    }
    // A clear difference leads, then the one that more tiers show, then the larger.
    std::stable_sort(contrasts.begin(), contrasts.end(), [](const Contrast& a, const Contrast& b) {
        return std::tuple(a.isClear(), a.cells.size(), a.isClear() ? a.widestGap() : 0) >
               std::tuple(b.isClear(), b.cells.size(), b.isClear() ? b.widestGap() : 0);
    });
    QStringList sentences;
    for (const Contrast& contrast : contrasts) {
        const QStringList effects = sentences.isEmpty() ? effectsOfFactors(rows, kind, contrast.metric) : QStringList();
        sentences << effects << contrastText(contrast, model);
    }
    return sentences;
}

QStringList widestContrast(const ModelRows& model, CellKind kind, Metric metric)
{
    const auto contrast = fastestAgainstSlowest(model.rows(), kind, metric);
    return contrast ? QStringList{contrastText(*contrast, model)} : QStringList();
}

QStringList promptContrasts(const ModelRows& model, CellKind kind, Metric metric)
{
    const RowFamily ladder = quantLadder(model);
    const QStringList byQuant = metric == Metric::Ttft && ladder.size() == model.rows().size()
                                    ? promptByQuant(model, ladder, kind)
                                    : QStringList();
    return byQuant.isEmpty() ? widestContrast(model, kind, metric) : byQuant;
}

QStringList modelContrast(const RowFamily& rows, CellKind kind, Metric metric)
{
    const auto contrast = fastestAgainstSlowest(rows, kind, metric);
    if (!contrast)
        return {};
    return {contrastText(*contrast, oneLine(contrast->a->title(), 100), oneLine(contrast->b->title(), 100))};
}

} // namespace twinbench
