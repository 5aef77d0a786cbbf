#include "models/compare/comparison.h"

#include "models/common/text.h"
#include "models/compare/cell_evidence.h"
#include "models/compare/differences.h"
#include "models/compare/disturbances.h"
#include "models/compare/headline.h"
#include "models/compare/pattern_hint.h"
#include "models/compare/quality_comparison.h"
#include "models/compare/verdicts.h"
#include "models/plan/spelling.h"
#include "models/views/pass_words.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

bool wasTried(const CellResult& cell)
{
    return !scores(cell.key.mode) && (cell.skip || !cell.rounds.empty() || hasComparedFigure(cell));
}

const CellResult* pairedCell(const RowResult* row, CellKey key)
{
    if (!row)
        return nullptr;
    key.row = row->spec.key;
    return row->cell(key);
}

/// A measured cell of `other` at the same tier, in a mode that `own` does not have at that tier.
const CellResult* cellInOtherMode(const RowResult& own, const RowResult* other, CellKey key)
{
    for (const Mode mode : allModes) {
        key.mode = mode;
        const CellResult* cell = pairedCell(other, key);
        if (cell && hasComparedFigure(*cell) && !pairedCell(&own, key))
            return cell;
    }
    return nullptr;
}

QString whyNoFigure(const QString& side, const RowResult* row, const CellResult* cell)
{
    if (!row)
        return text("No row of %1 pairs with this one.", side);
    if (!cell)
        return text("%1 does not have this cell.", side);
    if (!wasTried(*cell))
        return text("%1 has not measured this cell.", side);
    const QString codes = codesOf(cell->findings).join(", ");
    return text(hasComparedFigure(*cell) ? "%1 has no such figure here%2." : "%1 has no accepted trial here%2.", side,
                codes.isEmpty() ? QString() : " (" + codes + ')');
}

/// A speed that one side lacks is listed, with the reason. Other metrics need instruments that many machines lack,
/// so they are listed only where both sides have them.
bool deservesLine(Metric metric, const CellKey& key, const CellResult* a, const CellResult* b)
{
    const bool inA = a && hasFigure(*a, metric);
    const bool inB = b && hasFigure(*b, metric);
    return appliesTo(metric, key) && (isSpeed(metric) ? inA || inB : inA && inB);
}

QString passBesideOrdinaryTrials(const RowResult& climbed)
{
    return ("A pass sums its steps, so it stands beside ordinary trials without a verdict. " +
            crossCheckSentence({&climbed}))
        .trimmed();
}

/// Adds the lines of one compared row.
struct CellMatcher {
    SessionComparison& comparison;
    int index;
    const RowResult* rowA;
    const RowResult* rowB;

    CellRatio& addLine(const CellKey& key, Metric metric, const CellResult* a, const CellResult* b) const
    {
        return comparison.cells.emplace_back(CellRatio{{key.mode, metric},
                                                       index,
                                                       key.context,
                                                       key.concurrency,
                                                       a ? figureOf(*a, metric) : std::nullopt,
                                                       b ? figureOf(*b, metric) : std::nullopt});
    }

    void explainRatio(CellRatio& line, const CellResult& a, const CellResult& b) const
    {
        const bool speculatesA = hasCode(a.findings, FindingCode::Speculative);
        const bool decodes =
            line.metric == Metric::Decode || line.metric == Metric::Aggregate || line.metric == Metric::DecodeEnergy;
        line.servingResult = decodes && speculatesA != hasCode(b.findings, FindingCode::Speculative);
        if (line.servingResult) {
            line.reasons << text("Only %1 speculates: a serving result, not a kernel one.",
                                 speculatesA ? comparison.nameA : comparison.nameB);
        }
        if (comparison.rows[index].differentWeights)
            line.reasons << "Different weights.";
        line.disturbancesOfA = disturbancesOf(a);
        line.disturbancesOfB = disturbancesOf(b);
        Findings ofBoth = line.disturbancesOfA;
        mergeFindings(ofBoth, line.disturbancesOfB);
        for (const Finding& mark : std::as_const(ofBoth)) {
            line.reasons << text("%1 on %2 (%3).", disturbanceWords(mark.code),
                                 comparison.sidesText(hasCode(line.disturbancesOfA, mark.code),
                                                      hasCode(line.disturbancesOfB, mark.code)),
                                 nameOf(mark.code));
        }
    }

    void addCell(const CellKey& key, const CellResult* a, const CellResult* b) const
    {
        const bool measured = (a && hasComparedFigure(*a)) || (b && hasComparedFigure(*b));
        for (const Metric metric : comparedMetrics()) {
            // A cell with no figure on either side still gets one line, to carry the reasons.
            if (measured ? !deservesLine(metric, key, a, b) : metric != Metric::Ttft)
                continue;
            CellRatio& line = addLine(key, metric, a, b);
            if (!line.a && (rowA || measured))
                line.reasons << whyNoFigure(comparison.nameA, rowA, a);
            if (!line.b && (rowB || measured))
                line.reasons << whyNoFigure(comparison.nameB, rowB, b);
            line.failedOnA = line.b && a && a->hasFailed() && !hasComparedFigure(*a);
            line.failedOnB = line.a && b && b->hasFailed() && !hasComparedFigure(*b);
            const bool isWanted = !comparison.rows[index].isLeftOut;
            line.missingOnA = isWanted && line.b && !line.failedOnA && !(a && hasComparedFigure(*a));
            line.missingOnB = isWanted && line.a && !line.failedOnB && !(b && hasComparedFigure(*b));
            line.isOtherConversation = line.a && line.b && a->shapeOfPlays() != b->shapeOfPlays();
            if (line.isOtherConversation)
                line.reasons
                    << "The sides played different conversations: other turns or pauses, or one was cut short.";
            else if (line.a && line.b)
                explainRatio(line, *a, *b);
        }
    }

    void addModeClash(const CellResult& a, const CellResult& b) const
    {
        for (const Metric metric : comparedMetrics()) {
            // The speeds that every kind of cell has are enough to show the clash.
            if (!isSpeed(metric) || !appliesTo(metric, {}) || !deservesLine(metric, a.key, &a, &b))
                continue;
            CellRatio& line = addLine(a.key, metric, &a, &b);
            line.otherMode = b.key.mode;
            line.missingOnB = !pairedCell(rowB, a.key);
            line.reasons << text("Different modes: %1 on %2, %3 on %4.", nameOf(a.key.mode), comparison.nameA,
                                 nameOf(b.key.mode), comparison.nameB);
            if (modeInfo(a.key.mode).timesNewPrompt() && modeInfo(b.key.mode).timesNewPrompt())
                line.reasons << passBesideOrdinaryTrials(climbs(a.key.mode) ? *rowA : *rowB);
        }
    }

    void addAll() const
    {
        static const RowResult noRow;
        QSet<const CellResult*> seenInB;
        for (const CellResult& a : (rowA ? *rowA : noRow).cells) {
            const CellResult* b = pairedCell(rowB, a.key);
            const CellResult* clash = b || !hasComparedFigure(a) ? nullptr : cellInOtherMode(*rowA, rowB, a.key);
            seenInB << b << clash;
            if (clash)
                addModeClash(a, *clash);
            else if (wasTried(a) || (b && wasTried(*b)))
                addCell(a.key, &a, b);
        }
        for (const CellResult& b : (rowB ? *rowB : noRow).cells) {
            if (seenInB.contains(&b) || !wasTried(b))
                continue;
            if (const CellResult* clash = hasComparedFigure(b) ? cellInOtherMode(*rowB, rowA, b.key) : nullptr)
                addModeClash(*clash, b);
            else
                addCell(b.key, nullptr, &b);
        }
    }
};

QList<RowPair> withUnpairedRows(QList<RowPair> pairs, const CompareSide& a, const CompareSide& b)
{
    for (const auto key : {&RowPair::a, &RowPair::b}) {
        QSet<QString> paired;
        for (const RowPair& pair : std::as_const(pairs))
            paired << pair.*key;
        for (const RowResult* row : (key == &RowPair::a ? a : b).rows()) {
            if (!paired.contains(row->spec.key))
                pairs.emplace_back().*key = row->spec.key;
        }
    }
    return pairs;
}

/// The rows of each side that have no partner because the analyst left them, or their usual partner, out.
std::pair<QSet<QString>, QSet<QString>> rowsLeftOut(const CompareSide& a, const CompareSide& b,
                                                    const QList<RowPair>& chosen)
{
    std::pair<QSet<QString>, QSet<QString>> keys;
    const QList<RowPair> byHand = chosen + storedPairs(*a.session, *b.session);
    for (const RowPair& pair : byHand) {
        if (pair.a.isEmpty() || pair.b.isEmpty()) {
            keys.first << pair.a;
            keys.second << pair.b;
        }
    }
    for (const RowPair& usual : keys.first.isEmpty() ? QList<RowPair>() : pairRowsByLikeness(a, b)) {
        if (keys.first.contains(usual.a) || keys.second.contains(usual.b)) {
            keys.first << usual.a;
            keys.second << usual.b;
        }
    }
    return keys;
}

/// A shorter time is a higher speed, so the ratio of times is inverted to give the ratio of speeds.
bool isInverted(Metric metric)
{
    return isSpeed(metric) && metricInfo(metric).better == Better::Lower;
}

} // namespace

bool hasComparedFigure(const CellResult& cell)
{
    return std::any_of(comparedMetrics().begin(), comparedMetrics().end(),
                       [&](Metric metric) { return hasFigure(cell, metric); });
}

QString comparedTitle(Metric metric)
{
    const MetricInfo& info = metricInfo(metric);
    return info.compared.title ? info.compared.title : info.name;
}

void JudgedRatio::setRatio(const LaunchRatio& judged, double margin)
{
    logRatio = judged.shown(margin);
    ratio = std::exp(logRatio->mean);
    basis = judged.basis;
    launches = judged.launches;
    isPaired = judged.isPaired;
}

std::optional<Interval> JudgedRatio::interval() const
{
    return logRatio ? std::optional(logRatio->interval()) : std::nullopt;
}

std::optional<double> JudgedRatio::multiple() const
{
    return ratio && isInverted(metric) ? 1 / *ratio : ratio;
}

std::optional<Interval> JudgedRatio::multipleInterval() const
{
    const auto ofRatio = interval();
    return ofRatio && isInverted(metric) ? Interval{1 / ofRatio->high, 1 / ofRatio->low} : ofRatio;
}

bool JudgedRatio::differs() const
{
    return verdict == RatioVerdict::Faster || verdict == RatioVerdict::Slower || verdict == RatioVerdict::Higher ||
           verdict == RatioVerdict::Lower;
}

bool JudgedRatio::seemsToDiffer(double margin) const
{
    const auto range = interval();
    return range && (range->low > 1 || range->high < 1) && std::abs(logRatio->mean) > std::log1p(margin);
}

bool JudgedRatio::isBetter() const
{
    const bool wantsMore = metricInfo(metric).better == Better::Higher;
    return verdict == RatioVerdict::Faster || verdict == (wantsMore ? RatioVerdict::Higher : RatioVerdict::Lower);
}

QString CellRatio::tier() const
{
    return concurrency > 1 ? text("%1 ×%2", tierText(context), concurrency) : tierText(context);
}

QString ComparedRow::title() const
{
    if (!isPair())
        return a.isEmpty() ? nameB : nameA;
    const QString names = alike || nameA == nameB ? nameA : text("%1 ↔ %2", nameA, nameB);
    return differentWeights ? names + " (different weights)" : names;
}

bool SessionComparison::hasRatios() const
{
    return !overallSpeeds().empty();
}

std::vector<const PooledRatio*> SessionComparison::overallSpeeds() const
{
    std::vector<const PooledRatio*> speeds;
    for (const PooledRatio& pool : pooled) {
        if (pool.model.isEmpty() && isSpeed(pool.metric))
            speeds.push_back(&pool);
    }
    return speeds;
}

const PooledRatio* SessionComparison::overall(Mode mode, Metric metric) const
{
    const auto found = std::find_if(pooled.begin(), pooled.end(), [&](const PooledRatio& pool) {
        return pool.model.isEmpty() && pool.mode == mode && pool.metric == metric;
    });
    return found == pooled.end() ? nullptr : &*found;
}

std::vector<const CellRatio*> SessionComparison::cellsThatAre(bool CellRatio::*flag) const
{
    const auto place = [](const CellRatio& cell) {
        return std::tie(cell.row, cell.mode, cell.context, cell.concurrency);
    };
    std::vector<const CellRatio*> flagged;
    for (const CellRatio& cell : cells) {
        if (cell.*flag && (flagged.empty() || place(*flagged.back()) != place(cell)))
            flagged.push_back(&cell);
    }
    return flagged;
}

QString SessionComparison::shownModel(const QString& model) const
{
    const auto row =
        std::find_if(rows.begin(), rows.end(), [&](const ComparedRow& each) { return each.label.model == model; });
    return row == rows.end() || row->modelName.isEmpty() ? model : row->modelName;
}

QString SessionComparison::sidesText(bool onA, bool onB) const
{
    return onA && onB ? "both sides" : onA ? nameA : nameB;
}

std::vector<const CellRatio*> SessionComparison::ratiosOf(Mode mode, Metric metric) const
{
    std::vector<const CellRatio*> ratios;
    for (const CellRatio& cell : cells) {
        if (cell.ratio && cell.mode == mode && cell.metric == metric)
            ratios.push_back(&cell);
    }
    return ratios;
}

SessionComparison compareSides(const CompareSide& a, const CompareSide& b, const CompareOptions& options)
{
    SessionComparison comparison{a.name, b.name, a.session->machine().name, b.session->machine().name, options.margin};
    comparison.ofRows = !a.row.isEmpty();
    comparison.machineNameA = a.session->machineName();
    comparison.machineNameB = b.session->machineName();
    const auto [leftOutOfA, leftOutOfB] = rowsLeftOut(a, b, options.pairs);
    for (const RowPair& pair : withUnpairedRows(pairRows(a, b, options.pairs), a, b)) {
        const RowResult* rowA = pair.a.isEmpty() ? nullptr : &a.result(pair.a);
        const RowResult* rowB = pair.b.isEmpty() ? nullptr : &b.result(pair.b);
        const RowResult& named = rowA ? *rowA : *rowB;
        comparison.rows << ComparedRow{pair,
                                       named.label,
                                       named.setupName(),
                                       rowA ? a.nameOfRow(pair.a) : QString(),
                                       rowB ? b.nameOfRow(pair.b) : QString(),
                                       rowA && rowB && haveDifferentWeights(*rowA, *rowB)};
        ComparedRow& row = comparison.rows.last();
        row.alike = rowA && rowB && !comparison.ofRows && !row.byHand && !row.differentWeights &&
                    rowA->spec.setup.label() == rowB->spec.setup.label() &&
                    modelSpellingKey(rowA->label.model) == modelSpellingKey(rowB->label.model);
        row.modelName = named.modelName();
        row.isLeftOut = !row.isPair() && (rowA ? leftOutOfA.contains(pair.a) : leftOutOfB.contains(pair.b));
        CellMatcher{comparison, static_cast<int>(comparison.rows.size() - 1), rowA, rowB}.addAll();
    }
    comparison.differences = differencesBetween(a, b, comparison.rows);
    gatherEvidence(comparison, a, b, options.history);
    judgeRatios(comparison);
    comparison.verdict = overallVerdict(comparison);
    comparison.quality = qualityPairsOf(comparison, a, b);
    comparison.answer = answerOf(comparison);
    comparison.headline = headlineOf(comparison);
    comparison.hint = patternHint(comparison);
    if (a.row.isEmpty())
        comparison.contract = contractVerdict(*a.session, a.name, *b.session, b.name);
    return comparison;
}

} // namespace twinbench
