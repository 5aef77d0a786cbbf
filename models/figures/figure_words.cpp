#include "models/figures/figure_words.h"

#include "models/common/text.h"
#include "models/figures/quality_readings.h"
#include "models/plan/spelling.h"
#include "models/views/model_rows.h"
#include "models/views/pass_words.h"
#include "models/views/probe_tables.h"
#include "models/views/wording.h"

#include <algorithm>

namespace twinbench {
namespace {

std::set<FindingCode> markCodesOf(const FigureReading& reading)
{
    std::set<FindingCode> codes;
    for (const CellResult* cell : {reading.cell, reading.base, reading.cellOfX}) {
        for (const Finding& mark : cell && !cell->findings.isEmpty() ? marksOf(*cell) : Findings()) {
            // A divergence has its own sign for that, and agreement is exact.
            if (mark.code == FindingCode::KlLowerBound)
                continue;
            // The footer says that a figure is imported, which is all that this finding means there.
            if (mark.code != FindingCode::CacheUnproven || cell->origin != Origin::Imported)
                codes.insert(mark.code);
        }
    }
    return codes;
}

/// "A", "A and B", or "5 models".
QString namedOrCounted(const QStringList& names, const QString& noun)
{
    constexpr qsizetype longestPair = 44;
    const QString both = names.join(" and ");
    return names.size() < 2 || (names.size() == 2 && both.size() <= longestPair) ? both : counted(names.size(), noun);
}

QString defaultTitle(const FigureReadings& readings, const QString& topic)
{
    const RowFacets& facets = readings.facets;
    const QList<int>& rows = readings.shownRows;
    const QStringList models = facets.valuesOf(Facet::Model, rows);
    QString subject = namedOrCounted(models, "model");
    if (models.size() == 1 && !facets.varying(rows).contains(Facet::Quant))
        subject = facets.words(rows.first(), {Facet::Model, Facet::Quant});
    if (const QString machines = namedOrCounted(facets.valuesOf(Facet::Machine, rows), "machine"); !machines.isEmpty())
        subject = subject.isEmpty() ? machines : text("%1 on %2", subject, machines);
    return subject.isEmpty() ? capitalized(topic) : text("%1: %2", subject, topic);
}

/// What all readings have in common and the title does not say.
QString defaultSubtitle(const FigureReadings& readings, const QString& lead)
{
    const RowFacets& facets = readings.facets;
    const Facets varying = facets.varying(readings.shownRows);
    const auto common = [&](Facet facet) {
        return varying.contains(facet) ? QString() : facets.of(readings.shownRows.first(), facet);
    };
    const auto tiers = readings.spanOf(&CellKey::context);
    const auto streams = readings.spanOf(&CellKey::concurrency);
    const auto modes = readings.spanOf(&CellKey::mode);
    QStringList servers;
    QStringList hardware;
    bool isImported = true;
    bool hasStreams = false;
    for (const int row : readings.shownRows) {
        const Visit& visit = *readings.rows[row].result->visit;
        servers << (facets.of(row, Facet::Server) + ' ' + oneLine(visit.server.version, 30)).trimmed();
        hardware << oneLine(visit.run.machine.chip + ' ' + memoryText(visit.run.machine), 60);
        isImported &= readings.rows[row].session->isImported();
        hasStreams |= std::ranges::any_of(readings.rows[row].result->cells,
                                          [](const CellResult& cell) { return cell.key.concurrency > 1; });
    }
    servers.removeDuplicates();
    hardware.removeDuplicates();
    // Nothing shows that another tool's prompts were new, and a ratio of two modes is of neither.
    const bool namesMode = modes.size() == 1 && !readings.all.front().base && !scores(*modes.begin()) &&
                           !(isImported && *modes.begin() == baselineMode);
    const bool isAgent = *modes.begin() == Mode::Agent;
    QStringList parts{
        lead, tiers.size() == 1 ? (isAgent ? "starting from " : "") + contextWords(*tiers.begin()) : QString(),
        namesMode && !isAgent ? modePlural(*modes.begin()) : QString(),
        streams.size() == 1 && (hasStreams || isAgent) ? counted(*streams.begin(), streamNoun(*modes.begin()))
                                                       : QString()};
    parts.removeAll(QString());
    // Names keep their case.
    parts = {capitalized(parts.join(" · ")), varying.contains(Facet::Model) ? common(Facet::Quant) : QString(),
             common(Facet::Setup),
             servers.size() == 1 || !varying.contains(Facet::Server) ? namedOrCounted(servers, "server version")
                                                                     : QString(),
             hardware.size() == 1 ? hardware.first() : QString()};
    parts.removeAll(QString());
    return parts.join(" · ");
}

QStringList originSentences(const FigureReadings& readings, const QString& intervals)
{
    std::set<int> trials;
    std::set<int> launches;
    std::set<Mode> modes;
    bool anyImported = false;
    bool anyMeasured = false;
    bool anyInterval = false;
    std::vector<const RowResult*> climbed;
    for (const FigureReading& reading : readings.all) {
        const RowResult* row = readings.rows[reading.row].result;
        if (climbs(reading.cell->key.mode) && (climbed.empty() || climbed.back() != row))
            climbed.push_back(row);
        anyInterval |= reading.estimate.interval.has_value();
        for (const CellResult* cell : {reading.cell, reading.cellOfX}) {
            anyImported |= cell && cell->origin == Origin::Imported;
            anyMeasured |= cell && cell->origin != Origin::Imported;
        }
        const CellResult* timed = scores(reading.cell->key.mode) ? reading.cellOfX : reading.cell;
        if (!timed || timed->origin == Origin::Imported || scores(timed->key.mode) ||
            (reading.isBetweenTiers && !trials.empty()))
            continue;
        trials.insert(timed->roundsAccepted);
        modes.insert(timed->key.mode);
        // Each cold start is a launch of its own.
        if (!startsCold(timed->key.mode))
            launches.insert(timed->launches);
    }
    QStringList sentences;
    if (!trials.empty()) {
        const QString noun = trialNoun(modes.size() == 1 ? *modes.begin() : baselineMode);
        sentences << (*trials.rbegin() == 1
                          ? text(noun == "pass" && climbed.size() == 1 ? "One %1." : "One %1 each.", noun)
                      : launches.empty() ? text("Medians of %1.", countRangeWords(trials, "cold start"))
                                         : text("Medians of %1 in %2.", countRangeWords(trials, noun),
                                                countRangeWords(launches, "launch")));
    }
    sentences << qualitySentences(readings);
    if (const QString check = crossCheckSentence(climbed); !check.isEmpty())
        sentences << check;
    std::map<std::pair<int, int>, std::set<quint64>> shapes;
    for (const FigureReading& reading : readings.all)
        shapes[{reading.cell->key.context, reading.cell->key.concurrency}].insert(reading.cell->shapeOfPlays());
    if (std::ranges::any_of(shapes, [](const auto& ofCell) { return ofCell.second.size() > 1; }))
        sentences << "The rows played different conversations, so their times are not comparable.";
    if (anyImported)
        sentences << (!anyMeasured ? "Imported figures, not measured by Twinbench." : "Some figures are imported.");
    if (anyInterval && !intervals.isEmpty())
        sentences << text("%1 are 95% intervals.", intervals);
    return sentences;
}

QString footerText(const FigureReadings& readings, const FormWords& form, Footer footer)
{
    if (footer == Footer::None)
        return {};
    QStringList sentences = form.countsTrials ? originSentences(readings, form.intervals) + form.notes : form.notes;
    sentences << FigureMarks(readings.all).sentences(form.markSign);
    SourceRows shown;
    for (const int row : readings.shownRows) {
        const bool isNewSession = shown.isEmpty() || shown.last().session != readings.rows[row].session;
        shown << readings.rows[row];
        if (const QString ailment = isNewSession ? sessionAilment(*shown.last().session) : QString();
            !ailment.isEmpty())
            sentences << text("The hardware check of %1 said: %2.", readings.facets.of(row, Facet::Machine), ailment);
    }
    if (readings.lostCells > 0)
        sentences << text("Not shown: %1 that failed or had to be skipped.", counted(readings.lostCells, "cell"));
    if (readings.rowsElsewhere > 0)
        sentences << text("Not shown: %1 with no figure at this context.", counted(readings.rowsElsewhere, "row"));
    sentences.removeDuplicates();
    if (footer == Footer::Short)
        return sentences.join(' ');
    std::set<CellKey> cells;
    for (const FigureReading& reading : readings.all)
        cells.insert(reading.cell->key);
    return sentences.join(' ') + '\n' + provenanceOf(shown, [&](const CellKey& cell) { return cells.contains(cell); });
}

QString defaultCredit(const FigureReadings& readings)
{
    QStringList credits;
    for (const int row : readings.shownRows)
        credits << oneLine(readings.rows[row].session->runs().value(0).credit);
    credits.removeDuplicates();
    credits.removeAll(QString());
    return credits.isEmpty() ? QString() : "Source: " + credits.join("; ");
}

} // namespace

FigureMarks::FigureMarks(const std::vector<FigureReading>& readings)
{
    std::map<FindingCode, std::vector<const CellResult*>> cellsByCode;
    for (const FigureReading& reading : readings) {
        for (const FindingCode code : markCodesOf(reading))
            cellsByCode[code].push_back(reading.cell);
    }
    for (const auto& [code, cells] : cellsByCode) {
        (cells.size() == readings.size() ? m_onAll : m_onSome).insert(code);
        if (cells.size() < readings.size())
            m_marked.insert(cells.begin(), cells.end());
    }
}

QStringList FigureMarks::sentences(const QString& sign) const
{
    QStringList sentences;
    for (const FindingCode code : m_onAll)
        sentences << headingOf(code) + '.';
    QStringList causes;
    for (const FindingCode code : m_onSome)
        causes << headingOf(code).left(1).toLower() + headingOf(code).mid(1);
    if (!causes.isEmpty())
        sentences << text("%1: %2.", sign, causes.join(", or "));
    return sentences;
}

FigureWords wordsOf(const FigureReadings& readings, const Figure& figure, const FormWords& form)
{
    return {figure.title.value_or(defaultTitle(readings, form.topic)),
            figure.subtitle.value_or(defaultSubtitle(readings, form.lead)), footerText(readings, form, figure.footer),
            figure.credit.value_or(defaultCredit(readings))};
}

QString unitWords(Metric metric)
{
    const QString unit = metricInfo(metric).unit;
    return isDuration(metric) ? QString() : unit == "tok/s" ? "tokens per second" : "in " + unit;
}

QString directionWords(Better better)
{
    return better == Better::Higher ? "higher is better" : "lower is better";
}

QString acrossWords(const FigureReadings& readings, const Figure& figure)
{
    return figure.across == Across::Tag           ? oneLine(figure.tag, 40)
           : figure.across == Across::Concurrency ? streamNoun(readings.all.front().cell->key.mode) + 's'
                                                  : nameOf(figure.across);
}

} // namespace twinbench
