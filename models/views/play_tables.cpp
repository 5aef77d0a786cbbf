#include "models/views/play_tables.h"

#include "models/analysis/capacity.h"
#include "models/analysis/metrics.h"
#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/views/figure_text.h"
#include "models/views/play_words.h"
#include "models/views/table_lines.h"

#include <algorithm>

namespace twinbench {
namespace {

template <NamedEnum Enum>
Value namedValue(const std::optional<Enum>& value)
{
    return value ? Value(nameOf(*value)) : Value();
}

Value inSeconds(std::optional<double> ms)
{
    return ms ? Value(*ms / 1000) : Value();
}

Value judgedBy(const TrialResult& trial, const TurnResult& turn)
{
    return turn.isJudgedByTime ? Value("time") : turn.cachedTokens ? Value(nameOf(trial.cacheProof)) : Value();
}

/// A turn that went well has the status of its play.
QString statusOfTurn(const RoundResult& play, const TrialResult& turn)
{
    if (turn.status == Status::Failed || play.play->isOver)
        return nameOf(turn.status == Status::Failed ? Status::Failed : std::min(play.status, Status::Excluded));
    return "unfinished";
}

void addTurnLines(Table& table, const TableLine& identity, const RoundResult& play)
{
    for (size_t index = 0; play.play && index < play.streams.size(); ++index) {
        const TrialResult& trial = play.streams[index];
        const TrialRecord& sent = *trial.record;
        const TurnResult& turn = play.play->turns[index];
        const bool isAnswered = trial.status != Status::Failed;
        extend(table.rows.emplace_back(identity), {sent.cell.concurrency,
                                                   sent.trial,
                                                   sent.stream,
                                                   sent.turn->conversation,
                                                   sent.turn->number,
                                                   statusOfTurn(play, trial),
                                                   trial.figures.promptTokens,
                                                   isAnswered ? Value(turn.reusableTokens) : Value(),
                                                   turn.cachedTokens,
                                                   trial.figures.outputTokens,
                                                   trial.figures.ttftMs,
                                                   trial.figures.totalMs,
                                                   turn.lostMs,
                                                   namedValue(turn.cause),
                                                   causeClause(turn, sent.turn->pauseMs),
                                                   judgedBy(trial, turn),
                                                   sent.askedTokens,
                                                   trial.figures.decodeTps,
                                                   turn.longestGapMs,
                                                   turn.dueMs,
                                                   toMs(sent.turn->lateUs),
                                                   sent.turn->pauseMs,
                                                   turn.isSteady ? "yes" : "no",
                                                   sent.launch(),
                                                   sent.attempt,
                                                   codesOf(trial.findings).join(';')});
    }
}

/// What the accepted plays of a cell add up to, beyond its metrics.
struct PlayTotals {
    explicit PlayTotals(const CellResult& cell)
    {
        std::vector<double> times;
        for (const RoundResult& round : cell.rounds) {
            if (!round.play || round.status != Status::Accepted)
                continue;
            asked += round.play->askedTokens;
            written += round.play->writtenTokens;
            if (round.play->measuredMs && round.play->shape == cell.shapeOfPlays())
                times.push_back(*round.play->measuredMs);
            for (const TurnResult& turn : round.play->turns)
                longestGapMs = std::max(longestGapMs, turn.longestGapMs);
        }
        measuredMs = median(times);
    }

    std::optional<double> measuredMs;
    std::optional<double> longestGapMs;
    qint64 asked = 0;
    qint64 written = 0;
};

/// Calls `visit` with the trial and the result of each case of the play.
template <class Visit>
void forEachCase(const RoundResult& play, Visit visit)
{
    for (size_t index = 0; play.play && play.status == Status::Accepted && index < play.streams.size(); ++index) {
        if (play.streams[index].record->turn->auditCase)
            visit(play.streams[index], play.play->turns[index]);
    }
}

Table readableAudit(const std::vector<const RowResult*>& rows)
{
    Table table{{}, {"row", "context", "case", "reusable", "cached", "wait", "lost", "verdict"}};
    table.figureColumns = {"context", "wait", "lost"};
    for (const RowResult* row : rows) {
        for (const CellResult& cell : row->cells) {
            const auto add = [&](const TrialResult& trial, const TurnResult& turn) {
                table.rows.push_back({row->title(), tierText(cell.key.context), nameOf(*trial.record->turn->auditCase),
                                      turn.reusableTokens, turn.cachedTokens, durationText(trial.figures.ttftMs),
                                      turn.cause ? durationText(turn.lostMs) : QString(),
                                      nameOf(auditVerdictOf(turn))});
            };
            if (cell.roundsAccepted > 0) {
                forEachCase(*typicalPlayOf(cell), add);
            } else if (cell.skip || !cell.rounds.empty()) {
                table.rows.push_back({row->title(),
                                      tierText(cell.key.context),
                                      {},
                                      {},
                                      {},
                                      {},
                                      {},
                                      cell.hasFailed() ? "failed" : "skipped"});
            }
        }
    }
    return table;
}

Table readableAgents(const std::vector<const RowResult*>& rows, const TurnLimits& limits)
{
    Table table{
        {}, {"row", "start", "agents", "plays", "total", "median wait", "95% wait", "decode tok/s", "reuse", "lost"}};
    const bool hasSeveral = std::ranges::any_of(
        rows, [](const RowResult* row) { return !row->cells.empty() && row->cells.back().key.concurrency > 1; });
    if (hasSeveral)
        table.columns << "longest gap";
    table.figureColumns = table.columns.mid(1);
    if (limits.areSet())
        table.columns << "meets the limits";
    for (const RowResult* row : rows) {
        for (const CellResult& cell : row->cells) {
            if (!wasTriedAsAgents(cell))
                continue;
            TableLine& line = table.rows.emplace_back();
            extend(line, {row->title(), tierText(cell.key.context), cell.key.concurrency,
                          cell.rounds.empty() ? "skipped" : text("%1 of %2", cell.roundsAccepted, cell.rounds.size())});
            for (const Metric metric : {Metric::PlayTime, Metric::Ttft, Metric::TtftP95, Metric::Decode})
                line.emplace_back(figureText(cell, metric));
            extend(line, {cell.reuse ? Value(wholePercentText(*cell.reuse)) : Value(),
                          cell.lostMs == 0 ? "none" : figureText(cell, Metric::Lost)});
            if (hasSeveral)
                line.emplace_back(durationText(PlayTotals(cell).longestGapMs));
            if (const Attainment met = attainmentOf(cell, limits); limits.areSet())
                line.emplace_back(
                    text("%1: %2 of %3 missed", nameOf(met.meets), met.misses, counted(met.turns, "turn")));
        }
    }
    return table;
}

} // namespace

Table turnsTable(const Session& session, const QString& rowKey)
{
    Table table{"Turns",
                cellIdentityColumns() +
                    QString("agents play agent conversation turn status prompt_tokens reusable_tokens cached_tokens "
                            "output_tokens ttft_ms turn_ms lost_ms cause detail judged_by asked_tokens decode_tps "
                            "longest_gap_ms due_ms late_ms pause_ms steady launch attempt findings")
                        .split(' ')};
    for (const RowResult& row : rowsNamed(session, rowKey)) {
        for (const CellResult& cell : row.cells) {
            for (const auto* played : {&cell.rounds, &cell.unfinished}) {
                for (const RoundResult& play : *played)
                    addTurnLines(table, identityOf(session, row, cell.key, play.streams.front().visit.get()), play);
            }
        }
    }
    return table;
}

Table agentsTable(const Session& session, const QString& rowKey)
{
    Table table{
        "Agents",
        cellIdentityColumns() +
            QString("agents plays total_s total_s_low total_s_high wait_p50_ms wait_p95_ms decode_tps effective_tps "
                    "reuse lost_s meets judged_turns missed_turns gives_way longest_gap_ms measured_s "
                    "output_share findings")
                .split(' ')};
    const TurnLimits& limits = session.plan().play.limits;
    for (const RowResult& row : rowsNamed(session, rowKey)) {
        for (const CellResult& cell : row.cells) {
            if (!wasTriedAsAgents(cell))
                continue;
            const std::optional<Interval> range = cell.playMs ? cell.playMs->interval : std::nullopt;
            const PlayTotals totals(cell);
            TableLine& line = table.rows.emplace_back(identityOf(session, row, cell.key, cell.visit.get()));
            extend(line,
                   {cell.key.concurrency, cell.roundsAccepted, cell.playMs ? inSeconds(cell.playMs->median) : Value(),
                    range ? inSeconds(range->low) : Value(), range ? inSeconds(range->high) : Value(),
                    medianValue(cell.ttftMs), cell.ttftP95Ms, medianValue(cell.decodeTps),
                    medianValue(cell.effectiveTps), cell.reuse, inSeconds(cell.lostMs)});
            if (const Attainment met = attainmentOf(cell, limits); limits.areSet())
                extend(line, {nameOf(met.meets), met.turns, met.misses, namedValue(met.givesWay)});
            else
                extend(line, {{}, {}, {}, {}});
            extend(line,
                   {totals.longestGapMs, inSeconds(totals.measuredMs),
                    totals.asked > 0 ? Value(static_cast<double>(totals.written) / static_cast<double>(totals.asked))
                                     : Value(),
                    codesOf(cell.findings).join(';')});
        }
    }
    return table;
}

Table cacheAuditTable(const Session& session, const QString& rowKey)
{
    Table table{"Cache audit", cellIdentityColumns() +
                                   QString("case reusable_tokens cached_tokens ttft_ms verdict prompt_tokens lost_ms "
                                           "cause detail setting judged_by launch play")
                                       .split(' ')};
    for (const RowResult& row : rowsNamed(session, rowKey)) {
        for (const CellResult& cell : row.cells) {
            for (const RoundResult& play : cell.rounds) {
                forEachCase(play, [&](const TrialResult& trial, const TurnResult& turn) {
                    const TurnRecord& place = *trial.record->turn;
                    extend(table.rows.emplace_back(identityOf(session, row, cell.key, trial.visit.get())),
                           {nameOf(*place.auditCase), turn.reusableTokens, turn.cachedTokens, trial.figures.ttftMs,
                            nameOf(auditVerdictOf(turn)), trial.figures.promptTokens, turn.lostMs,
                            namedValue(turn.cause), causeClause(turn, place.pauseMs),
                            settingToTry(turn, place.pauseMs, trial.visit->server.dialect), judgedBy(trial, turn),
                            trial.record->launch(), trial.record->trial});
                });
            }
        }
    }
    return table;
}

Table readablePlays(const Session& session, const QStringList& rowKeys)
{
    std::vector<const RowResult*> rows = session.results();
    std::erase_if(rows, [&](const RowResult* row) { return !rowKeys.isEmpty() && !rowKeys.contains(row->spec.key); });
    return session.plan().workload() == WorkloadKind::CacheAudit ? readableAudit(rows)
                                                                 : readableAgents(rows, session.plan().play.limits);
}

} // namespace twinbench
