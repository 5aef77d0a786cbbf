#include "models/views/session_tables.h"

#include "models/analysis/metrics.h"
#include "models/views/figure_text.h"
#include "models/views/pass_words.h"
#include "models/views/table_lines.h"

namespace twinbench {
namespace {

/// Scripts rely on the places of these columns. Any other column, such as a new metric's, follows them.
constexpr const char* releasedCellColumns =
    "trials_accepted trials_dropped findings cache_proof ttft_ms ttft_ms_low ttft_ms_high prefill_tps prefill_tps_low "
    "prefill_tps_high decode_tps decode_tps_low decode_tps_high load_ms first_prefill_ms aggregate_tps overlap "
    "peak_memory_gb weights_gb window server_version draft_acceptance origin server_prefill_tps server_decode_tps "
    "exclusion_reason prefill_j_per_token decode_j_per_token";
constexpr const char* releasedTrialColumns =
    "trial stream status findings cache_proof salt started_at prompt_tokens cached_tokens output_tokens ttft_ms "
    "prefill_tps decode_tps load_ms server_prefill_tps server_decode_tps attempt other_traffic page_cache_share "
    "exclusion_reason";

Table withReleasedColumnsFirst(Table table, const char* released)
{
    QStringList order = cellIdentityColumns() + QString(released).split(' ') + table.columns;
    order.removeDuplicates();
    std::vector<qsizetype> sources;
    for (const QString& column : std::as_const(order))
        sources.push_back(table.columns.indexOf(column));
    TableLine ordered(sources.size());
    for (TableLine& line : table.rows) {
        for (size_t place = 0; place < sources.size(); ++place)
            ordered[place] = std::move(line[sources[place]]);
        line.swap(ordered);
    }
    table.columns = order;
    return table;
}

QString exclusionReasons(const Findings& findings)
{
    QStringList reasons;
    for (const Finding& finding : findings) {
        if (finding.code == FindingCode::ExcludedByHand)
            reasons << finding.detail;
    }
    reasons.removeDuplicates();
    return reasons.join("; ");
}

QStringList cellColumns()
{
    QStringList columns = cellIdentityColumns() + QString("trials_accepted trials_dropped findings cache_proof window "
                                                          "server_version origin exclusion_reason launches")
                                                      .split(' ');
    for (const Metric metric : allMetrics()) {
        columns << nameOf(metric);
        if (metricInfo(metric).estimate)
            columns << nameOf(metric) + "_low" << nameOf(metric) + "_high";
    }
    return columns;
}

/// In the order of `cellColumns`.
TableLine cellLine(const Session& session, const RowResult& row, const CellResult& cell)
{
    // A cell that was skipped has no visit of its own, so the row's latest describes the server.
    const Visit* visit = cell.visit ? cell.visit.get() : row.visit.get();
    const ServerRecord server = visit ? visit->server : ServerRecord();
    Findings ofTrials;
    for (const RoundResult& round : cell.rounds)
        ofTrials << round.findings();
    TableLine line = identityOf(session, row, cell.key, cell.visit.get());
    extend(line, {cell.agreement ? cell.agreement->passages : cell.roundsAccepted, cell.roundsDropped,
                  codesOf(cell.findings).join(';'), nameOf(cell.cacheProof), server.contextLimit, server.version,
                  nameOf(cell.origin), exclusionReasons(ofTrials),
                  cell.origin == Origin::Imported || scores(cell.key.mode) ? Value() : Value(cell.launches)});
    for (const Metric metric : allMetrics()) {
        const MetricInfo& info = metricInfo(metric);
        if (metric == Metric::Weights && server.weightsBytes) {
            line.emplace_back(static_cast<double>(*server.weightsBytes) / 1e9);
        } else if (info.value) {
            line.emplace_back(cell.*info.value);
        } else {
            const std::optional<Estimate>& figure = cell.*info.estimate;
            const std::optional<Interval> interval = figure ? figure->interval : std::nullopt;
            const bool keepsDigits = cell.origin == Origin::Imported && !isDuration(metric) && !isQuality(metric);
            extend(line, {figure ? Value(figure->median, keepsDigits ? figureText(cell, metric) : QString()) : Value(),
                          interval ? Value(interval->low) : Value(), interval ? Value(interval->high) : Value()});
        }
    }
    return line;
}

QStringList trialColumns()
{
    QStringList columns =
        cellIdentityColumns() +
        QString("trial stream status findings cache_proof salt started_at prompt_tokens cached_tokens "
                "output_tokens attempt other_traffic page_cache_share exclusion_reason launch")
            .split(' ');
    for (const Metric metric : allMetrics()) {
        if (metricInfo(metric).ofTrial || metricInfo(metric).ofRound)
            columns << nameOf(metric);
    }
    return columns;
}

/// In the order of `trialColumns`. A figure of the whole round is repeated on the line of each of its streams.
TableLine trialLine(const Session& session, const RowResult& row, const RoundResult& round, const TrialResult& trial)
{
    const TrialRecord& record = *trial.record;
    const TrialFigures& figures = trial.figures;
    TableLine line = identityOf(session, row, record.cell, trial.visit.get());
    const QString traffic = hasCode(trial.findings, FindingCode::Contended) ? "seen"
                            : trial.trafficChecked                          ? "none"
                                                                            : "not checked";
    extend(line, {record.trial, record.stream, nameOf(trial.status), codesOf(trial.findings).join(';'),
                  nameOf(trial.cacheProof), saltText(record.salt), record.startedAt.toUTC().toString(Qt::ISODateWithMs),
                  figures.promptTokens, figures.cachedTokens, figures.outputTokens, record.attempt, traffic,
                  record.residentShare, exclusionReasons(trial.findings), record.launch()});
    for (const Metric metric : allMetrics()) {
        if (const MetricInfo& info = metricInfo(metric); info.ofTrial || info.ofRound)
            line.emplace_back(info.ofTrial ? figures.*info.ofTrial : round.*info.ofRound);
    }
    return line;
}

void addTokenLines(Table& table, const TableLine& identity, const TrialResult& trial)
{
    const TrialRecord& record = *trial.record;
    const TokenEvents& events = record.events;
    const auto at = [](const std::vector<int>& values, size_t index) {
        return index < values.size() ? Value(values[index]) : Value();
    };
    const QString status = nameOf(trial.status);
    qint64 elapsedUs = 0;
    for (size_t index = 0; index < events.gapsUs.size(); ++index) {
        elapsedUs += events.gapsUs[index];
        extend(table.rows.emplace_back(identity),
               {record.trial, record.attempt, record.stream, status, static_cast<qint64>(index + 1),
                static_cast<double>(elapsedUs) / 1000,
                index == 0 ? Value() : static_cast<double>(events.gapsUs[index]) / 1000, at(events.tokens, index),
                at(events.textBytes, index), record.launch()});
    }
}

/// The cliffs whose first depth this is, or lies among the tokens that were read to get here.
QString cliffsAt(const RowResult& row, const DepthSample& sample, int place)
{
    QStringList clauses;
    for (const Cliff& cliff : row.curve.cliffs) {
        if (cliff.after == place || (cliff.after <= sample.depth && cliff.after > sample.depth - sample.newTokens / 2))
            clauses << cliffClause(cliff);
    }
    return clauses.join("; ");
}

/// Its own, and those that only the checks of the whole pass show.
Findings findingsOfStep(const RowResult& row, const PassStep& step)
{
    Findings findings = step.findings;
    const auto point = std::ranges::lower_bound(row.curve.points, step.place(), {},
                                                [](const PassCurve::Point& one) { return one.cell.key.context; });
    for (const Finding& finding : point == row.curve.points.end() ? Findings() : point->cell.findings) {
        if (finding.code == FindingCode::SlowStep || finding.code == FindingCode::PassDiffers ||
            finding.code == FindingCode::Drift)
            mergeFindings(findings, {finding});
    }
    return findings;
}

void addCurveLines(Table& table, const Session& session, const RowResult& row)
{
    // A line belongs to the tier that its pass was climbing to, so that a table can be cut down to some tiers.
    const QList<int> tiers = session.plan().tiersOf(row.spec);
    const auto add = [&](const Visit* visit, int place, Value launch, int pass, const DepthSample& sample,
                         const char* source, const Findings& findings) {
        const auto tier = std::lower_bound(tiers.begin(), tiers.end(), place);
        const CellKey cell{row.spec.key, tier == tiers.end() ? place : *tier, Mode::OnePass};
        extend(table.rows.emplace_back(identityOf(session, row, cell, visit)),
               {launch, pass, sample.depth, sample.newTokens > 0 ? Value(sample.newTokens) : Value(),
                sample.marginalPrefillTps, sample.ttftMs, sample.decodeTps, source, codesOf(findings).join(';'),
                cliffsAt(row, sample, qstrcmp(source, "progress") == 0 ? sample.depth : place)});
    };
    for (const PassStep& step : row.steps) {
        const TrialRecord& trial = *step.trial.record;
        const Findings findings = findingsOfStep(row, step);
        for (const DepthSample& sample : step.samples) {
            const bool endsStep = &sample == &step.samples.back();
            const bool isTier = endsStep && trial.role == Role::Measure;
            add(step.trial.visit.get(), step.place(), trial.launch(), trial.trial, sample,
                isTier     ? "tier"
                : endsStep ? "step"
                           : "progress",
                findings);
        }
    }
    const auto medianOf = [](const std::optional<Estimate>& figure) {
        return figure ? std::optional(figure->median) : std::nullopt;
    };
    for (const auto& [cell, isTier, newTokens] : row.curve.points) {
        if (cell.origin == Origin::Imported) {
            add(cell.visit.get(), cell.key.context, Value(), 1,
                {cell.key.context, newTokens, medianOf(cell.marginalPrefillTps), medianOf(cell.ttftMs),
                 medianOf(cell.decodeTps)},
                "imported", cell.findings);
        }
    }
}

} // namespace

QString saltText(quint64 salt)
{
    return "0x" + QString::number(salt, 16).rightJustified(16, '0');
}

Table cellsTable(const Session& session, const QString& rowKey)
{
    Table table{"Cells", cellColumns()};
    for (const RowResult& row : rowsNamed(session, rowKey)) {
        for (const CellResult& cell : row.cells) {
            if (cell.hasOutcome())
                table.rows.push_back(cellLine(session, row, cell));
        }
    }
    return withReleasedColumnsFirst(std::move(table), releasedCellColumns);
}

Table trialsTable(const Session& session, const QString& rowKey)
{
    Table table{"Trials", trialColumns()};
    for (const RowResult& row : rowsNamed(session, rowKey)) {
        for (const CellResult& cell : row.cells) {
            for (const RoundResult& round : cell.rounds) {
                for (const TrialResult& trial : round.streams)
                    table.rows.push_back(trialLine(session, row, round, trial));
            }
            if (cell.skip) {
                TableLine line = identityOf(session, row, cell.key, nullptr);
                extend(line,
                       {Value(), Value(),
                        nameOf(infoOf(cell.skip->code).effect == Status::Failed ? Status::Failed : Status::Skipped),
                        nameOf(cell.skip->code), nameOf(CacheProof::None)});
                line.resize(table.columns.size());
                table.rows.push_back(std::move(line));
            }
        }
    }
    return withReleasedColumnsFirst(std::move(table), releasedTrialColumns);
}

Table tokensTable(const Session& session, const QString& rowKey)
{
    Table table{"Tokens",
                cellIdentityColumns() +
                    QString("trial attempt stream status event time_ms gap_ms tokens text_bytes launch").split(' ')};
    for (const RowResult& row : rowsNamed(session, rowKey)) {
        for (const CellResult& cell : row.cells) {
            for (const RoundResult& round : cell.rounds) {
                for (const TrialResult& trial : round.streams)
                    addTokenLines(table, identityOf(session, row, cell.key, trial.visit.get()), trial);
            }
        }
    }
    return table;
}

Table curveTable(const Session& session, const QString& rowKey)
{
    Table table{"Curve",
                cellIdentityColumns() + QString("launch pass depth new_tokens marginal_prefill_tps ttft_ms decode_tps "
                                                "source findings cliff")
                                            .split(' ')};
    for (const RowResult& row : rowsNamed(session, rowKey))
        addCurveLines(table, session, row);
    return table;
}

Table modeRatioTable(const Session& session, ModeRatioKind kind, const QString& rowKey)
{
    const bool saving = kind == ModeRatioKind::CacheSaving;
    Table table{saving ? "Cache saving (uncached ÷ cached TTFT)" : "Cold-start penalty (cold-start ÷ uncached TTFT)",
                cellIdentityColumns()};
    table.columns << "uncached_ttft_ms" << (saving ? "cached_ttft_ms" : "cold_start_ttft_ms")
                  << (saving ? "cache_saving" : "cold_start_penalty") << (saving ? "each_replay" : "each_launch")
                  << "findings";
    for (const ModeRatio& ratio : modeRatios(session, kind)) {
        if (!rowKey.isEmpty() && ratio.cell.row != rowKey)
            continue;
        QStringList points;
        for (const double point : ratio.points)
            points << QString::number(point, 'f', 2);
        TableLine line =
            identityOf(session, session.result(ratio.cell.row), ratio.cell, session.cell(ratio.cell)->visit.get());
        extend(line,
               {ratio.uncachedMs, ratio.otherMs, ratio.ratio, points.join(';'), codesOf(ratio.findings).join(';')});
        table.rows.push_back(std::move(line));
    }
    return table;
}

} // namespace twinbench
