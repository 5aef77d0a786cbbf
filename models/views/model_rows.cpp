#include "models/views/model_rows.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/views/setup_words.h"

#include <algorithm>

namespace twinbench {
namespace {

/// The ratio that a gap must exceed besides lying outside both intervals. The trials of one launch share its luck, so
/// their interval says nothing of the next launch, and a single trial has no interval at all.
double smallestClearGap(const CellResult& cell, const Estimate& figure)
{
    constexpr double ofSeveralLaunches = 1.02;
    constexpr double ofOneLaunch = 1.1;
    constexpr double ofOneTrial = 1.25;
    double gap = ofOneLaunch;
    if (cell.origin == Origin::Measured)
        gap = !figure.interval ? ofOneTrial : cell.launches > 1 ? ofSeveralLaunches : ofOneLaunch;
    // A machine that drifted can have made a gap as large as its drift.
    for (const Finding& finding : cell.findings)
        gap = std::max(gap, finding.factor);
    return gap;
}

/// Its interval, else all that its source's last digit could stand for.
Interval rangeOfFigure(const CellResult& cell, Metric metric)
{
    const Estimate& figure = *(cell.*metricInfo(metric).estimate);
    double step = 0;
    for (const auto& summary : cell.summaries)
        step = std::max(step, reportedFigure(*summary, metric).step.value_or(0));
    return figure.interval.value_or(Interval{figure.median - step / 2, figure.median + step / 2});
}

} // namespace

QString modelKey(const RowResult& row)
{
    QString key = row.modelName().toLower();
    // A point stays, since 1.5B is not 15B.
    key.removeIf([](QChar letter) { return !letter.isLetterOrNumber() && letter != '.'; });
    return key.isEmpty() ? '\n' + row.spec.key : key;
}

bool isQuotable(const CellResult* cell, Metric metric)
{
    const auto& figure = metricInfo(metric).estimate;
    return cell && cell->*figure && (cell->*figure)->median > 0 && !isImplausible(cell->findings);
}

std::vector<const CellResult*> quotableCells(const RowResult& row, CellKind kind, Metric metric)
{
    std::vector<const CellResult*> cells;
    for (const CellResult& cell : row.cells) {
        if (cell.key.mode == kind.mode && cell.key.concurrency == kind.concurrency && isQuotable(&cell, metric))
            cells.push_back(&cell);
    }
    return cells;
}

double timesAsFast(const CellResult& a, const CellResult& b, Metric metric)
{
    const MetricInfo& info = metricInfo(metric);
    const double ratio = (a.*info.estimate)->median / (b.*info.estimate)->median;
    return info.better == Better::Higher ? ratio : 1 / ratio;
}

int clearLead(const CellResult& a, const CellResult& b, Metric metric)
{
    const Estimate& ofA = *(a.*metricInfo(metric).estimate);
    const Estimate& ofB = *(b.*metricInfo(metric).estimate);
    const Interval rangeA = rangeOfFigure(a, metric);
    const Interval rangeB = rangeOfFigure(b, metric);
    if (rangeA.low <= rangeB.high && rangeB.low <= rangeA.high)
        return 0;
    const double ratio = timesAsFast(a, b, metric);
    const double gap = std::max(smallestClearGap(a, ofA), smallestClearGap(b, ofB));
    return ratio > gap ? 1 : ratio < 1 / gap ? -1 : 0;
}

bool leadStaysUnder(double ratio, const CellResult& a, const CellResult& b, Metric metric)
{
    const MetricInfo& info = metricInfo(metric);
    for (const CellResult* cell : {&a, &b}) {
        if (cell->origin == Origin::Measured && !(cell->*info.estimate)->interval)
            return false;
    }
    const bool isRate = info.better == Better::Higher;
    return rangeOfFigure(isRate ? a : b, metric).high < ratio * rangeOfFigure(isRate ? b : a, metric).low;
}

ModelRows::ModelRows(RowFamily rows) : m_rows(std::move(rows)), m_names(std::ssize(m_rows))
{
    const auto addPart = [&](const QString& joint, auto partOf) {
        QStringList parts;
        for (const RowResult* row : m_rows)
            parts << partOf(*row);
        for (qsizetype index = 0; parts.count(parts.first()) < parts.size() && index < parts.size(); ++index) {
            if (!parts[index].isEmpty())
                m_names[index] += (m_names[index].isEmpty() ? QString() : joint) + oneLine(parts[index], 100);
        }
    };
    addPart({}, [](const RowResult& row) { return row.label.quant; });
    const bool namesQuants = std::ranges::any_of(m_names, [](const QString& name) { return !name.isEmpty(); });
    addPart(" with ", [&](const RowResult& row) {
        return namesQuants ? setupParts(row).join(" and ") : setupAsSubject(setupParts(row));
    });
    addPart(" on ", [](const RowResult& row) { return row.serverName(); });
    addPart(" on ", [](const RowResult& row) { return row.machineName(); });
    if (m_rows.size() == 1)
        return;
    for (QString& name : m_names)
        name = name.isEmpty() ? "the default setup" : name;
    const QStringList plain = m_names;
    for (qsizetype index = 0; index < plain.size(); ++index) {
        if (plain.count(plain[index]) > 1)
            m_names[index] += text(" #%1", plain.first(index + 1).count(plain[index]));
    }
}

QString ModelRows::nameOf(const RowResult& row) const
{
    return m_names.value(std::find(m_rows.begin(), m_rows.end(), &row) - m_rows.begin());
}

QString contextWords(int context)
{
    return context == 0 ? "no context given" : text("%1 context", tierText(context));
}

QString atTier(int context)
{
    if (context == 0)
        return "with no context given";
    // "4K" is known to be a context, but a bare number could be anything.
    const QString tier = tierText(context);
    return text(tier.back().isDigit() ? "at %1 tokens" : "at %1", tier);
}

QString placeInWords(const CellKey& cell)
{
    QStringList parts;
    if (cell.mode != baselineMode)
        parts << modeName(cell.mode);
    if (cell.concurrency > 1)
        parts << counted(cell.concurrency, streamNoun(cell.mode));
    return atTier(cell.context) + (parts.isEmpty() ? QString() : text(" (%1)", parts.join(", ")));
}

QString openingFor(CellKind kind)
{
    QStringList parts;
    if (startsCold(kind.mode))
        parts << "from a cold start";
    else if (climbs(kind.mode))
        parts << "in one pass";
    else if (kind.mode != baselineMode && !plays(kind.mode))
        parts << "on a " + modeName(kind.mode);
    if (kind.concurrency > 1)
        parts << "with " + counted(kind.concurrency, streamNoun(kind.mode));
    return parts.isEmpty() ? QString() : capitalized(parts.join(' ')) + ", ";
}

} // namespace twinbench
