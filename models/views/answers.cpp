#include "models/views/answers.h"

#include "models/common/text.h"
#include "models/session/mode_ratios.h"
#include "models/views/contrasts.h"
#include "models/views/figure_text.h"
#include "models/views/pass_answers.h"
#include "models/views/play_answers.h"
#include "models/views/quality_answers.h"
#include "models/views/tuning_words.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

namespace twinbench {
namespace {

using QuotedCells = std::vector<const CellResult*>;

/// Ends a sentence that is about one row, naming the row if the model has others.
QString aboutRow(const QString& clause, const ModelRows& model, const RowResult& row)
{
    const QString name = model.nameOf(row);
    return capitalized(clause) + (name.isEmpty() ? "." : text(" (%1).", name));
}

/// The row that speaks for the model: the one with the most cells to show, and among those the nearest to four bits,
/// which most people run.
template <class CellsOf>
std::pair<const RowResult*, QuotedCells> spokesmanOf(const ModelRows& model, CellsOf cellsOf)
{
    const auto distance = [](const RowResult* row) {
        return std::abs(std::log(bitsPerWeight(row->label.quant).value_or(16) / 4.5));
    };
    std::pair<const RowResult*, QuotedCells> best;
    for (const RowResult* row : model.rows()) {
        QuotedCells cells = cellsOf(*row);
        if (cells.size() > best.second.size() ||
            (best.first && cells.size() == best.second.size() && distance(row) < distance(best.first)))
            best = {row, std::move(cells)};
    }
    return best;
}

QStringList changeWithContext(const ModelRows& model, CellKind kind, Metric metric)
{
    const auto [row, cells] = spokesmanOf(model, [&](const RowResult& one) {
        return climbs(kind.mode) ? withDeepestPoint(quotableCells(one, kind, metric), one, metric)
                                 : quotableCells(one, kind, metric);
    });
    if (!row)
        return {};
    const bool waits = metric == Metric::Ttft;
    const QString subject = openingFor(kind) + (waits ? "the wait for the first token" : metricName(metric).toLower());
    const auto quoted = [&](const CellResult* cell) {
        return figureTextWithUnit(*cell, metric) + ' ' + atTier(cell->key.context);
    };
    if (cells.size() == 1)
        return {aboutRow(text("%1 is %2", subject, quoted(cells.front())), model, *row)};
    const double ratio = timesAsFast(*cells.front(), *cells.back(), metric);
    const bool slowsSteadily =
        climbs(kind.mode) && ratio > 1.05 && slowsAllAlong(*row, *cells.front(), *cells.back(), metric);
    const int lead = slowsSteadily ? 1 : clearLead(*cells.front(), *cells.back(), metric);
    const bool isNoisy = std::max(ratio, 1 / ratio) > gapThatNoiseHides;
    const char* pattern = lead == 0 && isNoisy
                              ? "%1 is %2 and %3, but the measurements are too noisy to say how much it changes"
                          : lead == 0           ? "%1 is %2 and %3, which is no clear change"
                          : (lead > 0) != waits ? "%1 falls from %2 to %3"
                                                : "%1 rises from %2 to %3";
    return {aboutRow(text(pattern, subject, quoted(cells.front()), quoted(cells.back())), model, *row)};
}

QStringList speedByContext(const ModelRows& model, CellKind kind)
{
    const QStringList wait = changeWithContext(model, kind, Metric::Ttft);
    return changeWithContext(model, kind, Metric::Decode) +
           (wait.isEmpty() ? changeWithContext(model, kind, Metric::Prefill) : wait);
}

const CellResult* baselineOf(const RowResult& row, const CellKey& key)
{
    return row.cell({key.row, key.context, baselineMode, key.concurrency});
}

/// The row's cells that a ratio sets against the baseline, with the fewest streams, by rising tier.
QuotedCells cellsWithRatio(const RowResult& row, const std::vector<ModeRatio>& ratios)
{
    QuotedCells cells;
    for (const ModeRatio& ratio : ratios) {
        if (ratio.cell.row == row.spec.key && row.cell(ratio.cell) && !isImplausible(ratio.findings) &&
            (cells.empty() || cells.front()->key.concurrency == ratio.cell.concurrency))
            cells.push_back(row.cell(ratio.cell));
    }
    return cells;
}

QStringList cacheSavingAnswer(const ModelRows& model, const std::vector<ModeRatio>& ratios)
{
    const auto [row, cells] = spokesmanOf(model, [&](const RowResult& one) { return cellsWithRatio(one, ratios); });
    if (!row)
        return {};
    const CellResult& cached = *cells.back();
    const CellResult& fresh = *baselineOf(*row, cached.key);
    const QString opening = openingFor({baselineMode, cached.key.concurrency});
    const QString place = atTier(cached.key.context);
    const QString before = figureText(fresh, Metric::Ttft);
    const QString after = figureText(cached, Metric::Ttft);
    const int lead = clearLead(cached, fresh, Metric::Ttft);
    return {aboutRow(lead > 0 ? text("%1the cache cuts the wait for a repeated prompt %2 %3, from %4 to %5", opening,
                                     timesAsText(timesAsFast(cached, fresh, Metric::Ttft)), place, before, after)
                              : text("%1the cache brings %2 %3: a repeated prompt waits %4, and a new one %5", opening,
                                     lead < 0 ? "a loss" : "no clear gain", place, after, before),
                     model, *row)};
}

QStringList coldStartAnswers(const ModelRows& model, CellKind kind, const std::vector<ModeRatio>& ratios)
{
    auto chosen = spokesmanOf(model, [&](const RowResult& one) { return cellsWithRatio(one, ratios); });
    const bool hasWarm = chosen.first;
    if (!hasWarm)
        chosen = spokesmanOf(model, [&](const RowResult& one) { return quotableCells(one, kind, Metric::Ttft); });
    if (!chosen.first)
        return {};
    const RowResult& row = *chosen.first;
    const CellResult& cold = *chosen.second.front();
    QString clause =
        text("%1a cold start takes %2 to the first token %3", openingFor({baselineMode, cold.key.concurrency}),
             figureText(cold, Metric::Ttft), atTier(cold.key.context));
    if (const CellResult* warm = hasWarm ? baselineOf(row, cold.key) : nullptr) {
        clause += clearLead(*warm, cold, Metric::Ttft) > 0
                      ? text(", %1 the %2 of a warm server", timesAsText(timesAsFast(*warm, cold, Metric::Ttft)),
                             figureText(*warm, Metric::Ttft))
                      : text(", not clearly more than the %1 of a warm server", figureText(*warm, Metric::Ttft));
    }
    QStringList sentences{aboutRow(clause, model, row)};
    sentences << widestContrast(model, kind, Metric::Ttft);
    if (cold.loadMs) {
        sentences << aboutRow(text("loading the model takes %1 of a cold start's %2", figureText(cold, Metric::Load),
                                   figureText(cold, Metric::Ttft)),
                              model, row);
    }
    return sentences;
}

/// The row's warm cells at the tier that has the most stream counts, by rising count. Of several such tiers it is the
/// longest, where the waits are worst. Empty if the row ran single streams.
QuotedCells streamLadder(const RowResult& row)
{
    if (std::none_of(row.cells.begin(), row.cells.end(), [](const auto& cell) { return cell.key.concurrency > 1; }))
        return {};
    std::map<std::pair<Mode, int>, QuotedCells> ladders;
    for (const CellResult& cell : row.cells) {
        if (!startsCold(cell.key.mode) && (isQuotable(&cell, Metric::Ttft) || isQuotable(&cell, Metric::Aggregate) ||
                                           isQuotable(&cell, Metric::Decode)))
            ladders[{cell.key.mode, cell.key.context}].push_back(&cell);
    }
    QuotedCells longest;
    for (const auto& [place, ladder] : ladders) {
        const bool ties = ladder.size() == longest.size() && place.first == longest.front()->key.mode;
        if (ladder.back()->key.concurrency > 1 && (ladder.size() > longest.size() || ties))
            longest = ladder;
    }
    return longest;
}

/// Empty where the trials cannot show queueing: an import has none, and a reply of a few tokens is over too soon.
QString queueingClause(QuotedCells ladder)
{
    std::erase_if(ladder, [](const CellResult* cell) { return !cell->ttftMaxMs || !cell->decodeTps; });
    if (ladder.empty() || ladder.back()->key.concurrency == 1)
        return {};
    const auto worst = [](const CellResult* cell) { return durationText(cell->ttftMaxMs); };
    const QString opening = openingFor({ladder.front()->key.mode});
    const QString place = atTier(ladder.front()->key.context);
    const auto first = std::find_if(ladder.begin(), ladder.end(), [](const CellResult* cell) { return cell->queued; });
    if (first == ladder.end()) {
        return text("%1up to %2 streams run without queueing %3, and the worst wait is then %4%5", opening,
                    ladder.back()->key.concurrency, place, worst(ladder.back()),
                    ladder.size() > 1
                        ? text(", against %1 with %2", worst(ladder.front()), ladder.front()->key.concurrency)
                        : QString());
    }
    if (first == ladder.begin()) {
        return text("%1%2 streams already queue %3, and the worst wait is %4", opening, (*first)->key.concurrency,
                    place, worst(*first));
    }
    return text("%1queueing begins with %2 streams %3: the worst wait is %4, against %5 with %6", opening,
                (*first)->key.concurrency, place, worst(*first), worst(*(first - 1)), (*(first - 1))->key.concurrency);
}

/// For figures without trials, which cannot show queueing.
QString medianWaitClause(QuotedCells ladder)
{
    std::erase_if(ladder, [](const CellResult* cell) { return !isQuotable(cell, Metric::Ttft); });
    if (ladder.size() < 2)
        return {};
    const auto quoted = [](const CellResult* cell) {
        return text("%1 with %2", figureText(*cell, Metric::Ttft), counted(cell->key.concurrency, "stream"));
    };
    return text("%1the wait for the first token %2 is %3, and %4", openingFor({ladder.front()->key.mode}),
                atTier(ladder.front()->key.context), quoted(ladder.front()), quoted(ladder.back()));
}

QString throughputClause(QuotedCells ladder)
{
    std::erase_if(ladder, [](const CellResult* cell) { return !isQuotable(cell, Metric::Aggregate); });
    if (ladder.empty())
        return {};
    const CellResult& fewest = *ladder.front();
    const CellResult& best = **std::max_element(ladder.begin(), ladder.end(), [](const auto* a, const auto* b) {
        return a->aggregateTps->median < b->aggregateTps->median;
    });
    const QString opening = openingFor({fewest.key.mode});
    const auto quoted = [](const CellResult& cell) {
        return text("%1 with %2", figureTextWithUnit(cell, Metric::Aggregate), counted(cell.key.concurrency, "stream"));
    };
    if (ladder.size() == 1)
        return text("%1total decode speed is %2", opening, quoted(fewest));
    const bool rises = clearLead(best, fewest, Metric::Aggregate) > 0;
    const bool falls = clearLead(best, *ladder.back(), Metric::Aggregate) > 0;
    if (rises) {
        return text("%1total decode speed rises from %2 to %3%4", opening, quoted(fewest), quoted(best),
                    falls ? ", and falls to " + quoted(*ladder.back()) : QString());
    }
    if (falls)
        return text("%1total decode speed falls from %2 to %3", opening, quoted(best), quoted(*ladder.back()));
    return text("%1more streams bring no clear gain in total decode speed: %2, and %3", opening, quoted(fewest),
                quoted(*ladder.back()));
}

QStringList streamAnswers(const ModelRows& model)
{
    constexpr size_t mostRowsToldSingly = 3;
    const auto [spokesman, ladder] = spokesmanOf(model, streamLadder);
    if (!spokesman)
        return {};
    QStringList sentences;
    for (const RowResult* row : model.rows().size() <= mostRowsToldSingly ? model.rows() : RowFamily{spokesman}) {
        if (const QString clause = queueingClause(streamLadder(*row)); !clause.isEmpty())
            sentences << aboutRow(clause, model, *row);
    }
    if (const QString clause = sentences.isEmpty() ? medianWaitClause(ladder) : QString(); !clause.isEmpty())
        sentences << aboutRow(clause, model, *spokesman);
    if (const QString clause = throughputClause(ladder); !clause.isEmpty())
        sentences << aboutRow(clause, model, *spokesman);
    const CellKey& busiest = ladder.back()->key;
    return sentences + widestContrast(model, {busiest.mode, busiest.concurrency}, Metric::Aggregate);
}

/// The kinds of cell for which the row has a speed to quote.
std::set<CellKind> quotableKinds(const RowResult& row)
{
    std::set<CellKind> kinds;
    for (const CellResult& cell : row.cells) {
        if (isQuotable(&cell, Metric::Decode) || isQuotable(&cell, Metric::Ttft) ||
            isQuotable(&cell, Metric::Prefill) || isQuotable(&cell, Metric::Aggregate) ||
            (plays(cell.key.mode) && cell.roundsAccepted > 0))
            kinds.insert({cell.key.mode, cell.key.concurrency});
    }
    return kinds;
}

/// Another engine may spell a model's name differently, so a scored row goes with its reference.
QString groupKeyOf(const Session& session, const RowResult& row)
{
    for (const CellResult& cell : session.result(row.spec.key).cells) {
        if (cell.agreement)
            return modelKey(session.result(cell.agreement->reference));
    }
    return modelKey(row);
}

bool hasQuality(const RowResult& row)
{
    return std::ranges::any_of(row.cells, [](const CellResult& cell) { return cell.kl || cell.perplexity; });
}

bool isAboutThePrompt(Metric metric)
{
    return metric == Metric::Ttft || metric == Metric::Prefill;
}

RowResult atTiers(const RowResult& row, const QList<int>& tiers)
{
    RowResult narrowed{.spec = row.spec, .label = row.label, .visit = row.visit, .given = row.given};
    std::ranges::copy_if(row.cells, std::back_inserter(narrowed.cells),
                         [&](const CellResult& cell) { return tiers.contains(cell.key.context); });
    // The checks of a pass hold for all its tiers. Its points and cliffs count only within those that were chosen.
    const auto [lowest, highest] = std::ranges::minmax(tiers);
    const auto isOutside = [lowest = lowest, highest = highest](int depth) {
        return depth < lowest || depth > highest;
    };
    narrowed.steps = row.steps;
    narrowed.curve = row.curve;
    std::erase_if(narrowed.curve.points,
                  [&](const PassCurve::Point& point) { return isOutside(point.cell.key.context); });
    std::erase_if(narrowed.curve.cliffs, [&](const Cliff& cliff) { return isOutside(cliff.after); });
    return narrowed;
}

/// The ratios of two modes, for the whole session.
struct ModeRatios {
    std::vector<ModeRatio> savings;
    std::vector<ModeRatio> penalties;
};

QStringList answersOfPlays(const ModelRows& model, const TurnLimits& limits)
{
    const auto playedCells = [](const RowResult& row) {
        QuotedCells cells;
        for (const CellResult& cell : row.cells) {
            if (cell.roundsAccepted > 0)
                cells.push_back(&cell);
        }
        return cells;
    };
    return playAnswers(model, *spokesmanOf(model, playedCells).first, limits);
}

QStringList answersOfModel(const ModelRows& model, const std::set<CellKind>& kinds, const ModeRatios& ratios,
                           const AnswerFocus& focus)
{
    const CellKind usual = climbs(focus.mode) && kinds.contains({focus.mode}) ? CellKind{focus.mode} : *kinds.begin();
    const CellKind next{Mode::FollowUp, usual.concurrency};
    const QStringList saving = cacheSavingAnswer(model, ratios.savings);
    const QStringList followUp =
        next != usual && kinds.contains(next) ? changeWithContext(model, next, Metric::Ttft) : QStringList();
    QStringList sentences = focus.mode == Mode::Cached     ? saving
                            : focus.mode == Mode::FollowUp ? followUp
                                                           : QStringList();
    // Streams, cold starts and follow-ups are measured only on purpose, so they are what the analyst asked about.
    sentences << streamAnswers(model);
    const auto cold = std::find_if(kinds.begin(), kinds.end(), [](CellKind kind) { return startsCold(kind.mode); });
    if (cold != kinds.end())
        sentences << coldStartAnswers(model, *cold, ratios.penalties);
    // An imported pass has its steps as follow-ups too.
    if (!followUp.isEmpty() && !climbs(usual.mode))
        sentences << saving << followUp;
    if (startsCold(usual.mode)) {
        sentences << changeWithContext(model, usual, Metric::Decode);
    } else {
        if (isAboutThePrompt(focus.metric))
            sentences << promptContrasts(model, usual, focus.metric) << changeWithContext(model, usual, focus.metric);
        else if (focus.metric == Metric::MarginalPrefill)
            sentences << changeWithContext(model, usual, focus.metric);
        sentences << setupContrasts(model, usual) << quantContrasts(model, usual) << speedByContext(model, usual);
    }
    sentences << passAnswers(model) << saving;
    sentences.removeDuplicates();
    return withPassNamedOnce(sentences, model);
}

} // namespace

QList<ModelAnswers> answersOf(const Session& session, const QStringList& rowKeys, const AnswerFocus& focus)
{
    // A search has one answer. Any other sentence about its rows would quote the luckiest of them.
    if (holdsSearch(session) && !session.runs().isEmpty()) {
        const TuningResult result = tuningResultOf(session);
        return {{oneLine(result.tuning.rows.front()->modelName(), 120), tuningAnswers(session, result)}};
    }
    struct Group {
        RowFamily rows;
        std::set<CellKind> kinds;
    };
    std::vector<Group> groups;
    QHash<QString, size_t> groupOfModel;
    RowFamily all;
    std::deque<RowResult> narrowed;
    const QSet<QString> wanted(rowKeys.begin(), rowKeys.end());
    for (const RowResult* row : session.results()) {
        if (!wanted.isEmpty() && !wanted.contains(row->spec.key))
            continue;
        if (!focus.tiers.isEmpty())
            row = &narrowed.emplace_back(atTiers(*row, focus.tiers));
        auto kinds = quotableKinds(*row);
        if (kinds.empty() && !hasQuality(*row))
            continue;
        const QString key = groupKeyOf(session, *row);
        if (!groupOfModel.contains(key)) {
            groupOfModel[key] = groups.size();
            groups.emplace_back();
        }
        groups[groupOfModel[key]].rows.push_back(row);
        groups[groupOfModel[key]].kinds.merge(kinds);
        all.push_back(row);
    }
    QList<ModelAnswers> answers;
    if (focus.arePicked && groups.size() > 1 && groups.size() == all.size() && !session.plan().playsConversations() &&
        !groups.front().kinds.empty()) {
        const QStringList sentences = modelContrast(all, *groups.front().kinds.begin(),
                                                    isAboutThePrompt(focus.metric) ? focus.metric : Metric::Decode);
        if (!sentences.isEmpty())
            answers << ModelAnswers{{}, sentences};
    }
    const ModeRatios ratios{modeRatios(session, ModeRatioKind::CacheSaving),
                            modeRatios(session, ModeRatioKind::ColdStartPenalty)};
    for (const auto& [rows, kinds] : groups) {
        const ModelRows model(rows);
        const QStringList ofSpeed = kinds.empty()                ? QStringList()
                                    : plays(kinds.begin()->mode) ? answersOfPlays(model, session.plan().play.limits)
                                                                 : answersOfModel(model, kinds, ratios, focus);
        // The choice of a quant is made by decode speed, so it leads there too.
        const QStringList ofQuality = qualityAnswers(session, model);
        const bool qualityLeads = isQuality(focus.metric) || (focus.metric == Metric::Decode &&
                                                              session.plan().scoresQuality() && !session.isImported());
        const QStringList sentences = qualityLeads ? ofQuality + ofSpeed : ofSpeed + ofQuality;
        if (!sentences.isEmpty())
            answers << ModelAnswers{oneLine(rows.front()->modelName(), 120), sentences};
    }
    return answers;
}

} // namespace twinbench
