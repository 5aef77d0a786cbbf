#include "models/views/session_text.h"

#include "models/analysis/judge_play.h"
#include "models/analysis/metrics.h"
#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/plan/quality_plan.h"
#include "models/plan/reference_model.h"
#include "models/plan/spelling.h"
#include "models/session/mode_ratios.h"
#include "models/views/answers.h"
#include "models/views/play_tables.h"
#include "models/views/play_words.h"
#include "models/views/quality_tables.h"
#include "models/views/quality_words.h"
#include "models/views/tuning_tables.h"
#include "models/views/tuning_words.h"
#include "models/views/warnings.h"
#include "models/views/winner_command.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A narrow interval is nearly symmetric about the median, so it is written as ± a percentage.
Value figureValue(const std::optional<Estimate>& figure, QString (*format)(std::optional<double>))
{
    if (!figure)
        return {};
    const double middle = figure->median;
    if (!figure->interval)
        return format(middle);
    const auto [low, high] = *figure->interval;
    const double spread = std::max(high - middle, middle - low) / middle;
    if (spread > 0.3)
        return text("%1 (%2–%3)", format(middle), format(low), format(high));
    return text("%1 ±%2%", format(middle), QString::number(spread * 100, 'f', spread < 0.1 ? 1 : 0));
}

Value rateValue(const std::optional<Estimate>& rate)
{
    return figureValue(rate, significant);
}

Value timeValue(const std::optional<Estimate>& time)
{
    return figureValue(time, durationText);
}

void dropColumnIf(Table& table, const QString& column, const Value& blank)
{
    const qsizetype index = table.columns.indexOf(column);
    if (!std::all_of(table.rows.begin(), table.rows.end(), [&](const auto& row) { return row[index] == blank; }))
        return;
    table.columns.removeAt(index);
    for (auto& row : table.rows)
        row.erase(row.begin() + index);
}

Table readableCells(const Session& session)
{
    Table table{{},
                {"row", "tier", "mode", "streams", "trials", "TTFT", "load", "prefill tok/s", "decode tok/s",
                 "aggregate tok/s", "overlap", "cache proof", "warnings"}};
    table.figureColumns = {"tier", "trials", "TTFT", "load", "prefill tok/s", "decode tok/s", "aggregate tok/s"};
    for (const RowSpec& spec : session.rows()) {
        const RowResult& row = session.result(spec.key);
        for (const CellResult& cell : row.cells) {
            if ((cell.rounds.empty() && !cell.skip) || scores(cell.key.mode))
                continue;
            const bool loaded = cell.key.concurrency > 1;
            table.rows.push_back(
                {row.title(), tierText(cell.key.context), nameOf(cell.key.mode), cell.key.concurrency,
                 cell.rounds.empty() ? "skipped" : text("%1 of %2", cell.roundsAccepted, cell.rounds.size()),
                 timeValue(cell.ttftMs), timeValue(cell.loadMs), rateValue(cell.prefillTps), rateValue(cell.decodeTps),
                 loaded ? rateValue(cell.aggregateTps) : Value(), loaded ? Value(cell.overlap) : Value(),
                 cell.roundsAccepted > 0 ? nameOf(cell.cacheProof) : Value(), codesOf(cell.findings).join(", ")});
        }
    }
    for (const char* column : {"load", "aggregate tok/s", "overlap"})
        dropColumnIf(table, column, {});
    dropColumnIf(table, "streams", 1);
    dropColumnIf(table, "warnings", "");
    return table;
}

QString ratiosText(const Session& session, ModeRatioKind kind)
{
    const bool saving = kind == ModeRatioKind::CacheSaving;
    Table table{saving ? "Cache saving (uncached ÷ cached TTFT)" : "Cold-start penalty (cold-start ÷ uncached TTFT)",
                {"cell", "uncached", saving ? "cached" : "cold start", "ratio"}};
    table.figureColumns = table.columns.mid(1);
    for (const ModeRatio& ratio : modeRatios(session, kind)) {
        table.rows.push_back({cellTitle(session, ratio.cell), durationText(ratio.uncachedMs),
                              durationText(ratio.otherMs), significant(ratio.ratio) + "×"});
    }
    return table.rows.empty() ? QString() : '\n' + toPlainText(table);
}

QString curvesText(const Session& session)
{
    qsizetype between = 0;
    for (const RowResult* row : session.results())
        between += std::ranges::count(row->curve.points, false, &PassCurve::Point::isTier);
    return between == 0
               ? QString()
               : text("“twinbench export --table curve” has %1 between the tiers.\n", counted(between, "point"));
}

QString turnsText(const Session& session)
{
    const auto turns = std::ssize(turnsTable(session).rows);
    if (turns == 0)
        return {};
    return text("%1 “twinbench export --table turns” has all %2.\n", historySentence(session.plan()),
                counted(turns, "turn"));
}

QString qualityTablesText(const Session& session)
{
    QString lines;
    for (const Table& table : {readableQuality(session), readableQualityByText(session)}) {
        if (!table.rows.empty())
            lines += toPlainText(table) + '\n';
    }
    return lines;
}

QString answersText(const Session& session)
{
    // Such a run ends with a verdict across launches, which a second opinion would only blur.
    if (session.plan().asksWhichIsFaster())
        return {};
    QString lines;
    for (const ModelAnswers& answers : answersOf(session))
        lines += text("%1\n  %2\n\n", answers.model, answers.sentences.join("\n  "));
    return lines;
}

QString searchText(const Session& session)
{
    const TuningResult result = tuningResultOf(session);
    const QString note = unconfirmedNote(result);
    const QString command = result.winner ? bestCommand(session, result) : QString();
    return (command.isEmpty() ? QString() : text("To use it, at that context:\n  %1\n\n", command)) +
           toPlainText(readableTuning(session)) + (note.isEmpty() ? note : note + '\n');
}

/// The code ties each warning to the table's last column, and to the manual.
QString warningsText(const Session& session)
{
    QString lines;
    for (const Warning& warning : warningsOf(session)) {
        lines += text("%1 (%2)\n  %3\n  %4\n  %5\n", warning.heading, nameOf(warning.code), warning.extent,
                      warning.example, warning.advice);
    }
    return lines.isEmpty() ? lines : "\nWarnings\n" + lines;
}

QString caveats(const Session& session)
{
    std::set<int> launchCounts;
    bool hasSingles = false;
    bool unchecked = false;
    bool reference = false;
    for (const RowSpec& spec : session.rows()) {
        reference |= spec.id.startsWith(referencePrefix);
        for (const CellResult& cell : session.result(spec.key).cells) {
            if (cell.roundsAccepted > 1)
                launchCounts.insert(cell.launches);
            hasSingles |= cell.roundsAccepted == 1;
            for (const RoundResult& round : cell.rounds)
                unchecked |= round.status == Status::Accepted && !round.streams.front().trafficChecked;
        }
    }
    return (launchCounts.empty() ? QString()
                                 : text("Figures are medians of the accepted trials, with 95% intervals %1.\n",
                                        intervalScope(launchCounts))) +
           (hasSingles ? "A figure from one trial has no interval.\n" : "") +
           (unchecked ? "Other traffic was not checked where the server cannot show it.\n" : "") +
           (reference ? "The reference model has random weights: real timing, meaningless text.\n" : "");
}

} // namespace

QString sessionText(const Session& session)
{
    const Table cells = session.plan().playsConversations() ? readablePlays(session) : readableCells(session);
    const QString heading = text("%1, on %2\n\n", oneLine(session.name()), oneLine(session.machineName()));
    if (holdsSearch(session))
        return heading + answersText(session) + searchText(session) + warningsText(session);
    const QString quality = qualityTablesText(session);
    if (cells.rows.empty() && !quality.isEmpty())
        return heading + answersText(session) + quality.chopped(1) + warningsText(session);
    if (cells.rows.empty())
        return heading + "No cell was measured.\n" + curvesText(session) + turnsText(session);
    if (session.plan().playsConversations())
        return heading + answersText(session) + toPlainText(cells) + turnsText(session) + warningsText(session);
    return heading + answersText(session) + quality + toPlainText(cells) + caveats(session) + curvesText(session) +
           ratiosText(session, ModeRatioKind::CacheSaving) + ratiosText(session, ModeRatioKind::ColdStartPenalty) +
           warningsText(session);
}

QString cellTitle(const Session& session, const CellKey& cell)
{
    return text("%1 · %2 %3%4", oneLine(session.result(cell.row).title(), 100), tierText(cell.context),
                nameOf(cell.mode), cell.concurrency > 1 ? text(" ×%1", cell.concurrency) : QString());
}

QString stageText(const Session& session, const StageRecord& stage)
{
    QStringList names;
    for (const QString& key : stage.rows) {
        if (key != session.plan().rows.value(0).key)
            names << text("“%1”", oneLine(session.result(key).setupName(), 80));
    }
    names.removeDuplicates();
    if (stage.kind == StageKind::Screen)
        return text("Trying %1, in turn with the baseline.", counted(names.size(), "candidate"));
    return stage.kind == StageKind::Narrow
               ? text("Still in the running: %1.", names.join(", "))
               : text("Confirming %1 on %2 of fresh launches.", names.value(0), counted(stage.rows.size() / 2, "pair"));
}

QString passageText(const Session& session, const PassageRecord& passage)
{
    const QString title = text("%1, passage %2 of %3", cellTitle(session, passage.cell), passage.passage,
                               passageCount(session.plan(), passage.cell.context));
    const CellResult* cell = session.cell(passage.cell);
    if (!cell || !cell->agreement)
        return title + ": no position could be scored";
    if (passage.isOfReference())
        return title + ": read as the reference";
    return text("%1: top-1 agreement %2 so far, KL %3", title, agreementText(cell->agreement->top1.median),
                divergenceText(*cell->agreement));
}

QString roundText(const Session& session, const RoundResult& round)
{
    const TrialRecord& trial = round.first();
    const QString title = cellTitle(session, trial.cell) +
                          (session.plan().hasSeveralLaunches() ? text(", launch %1", trial.launch()) : QString());
    if (round.status != Status::Accepted)
        return text("%1: %2 (%3)", title, nameOf(round.status), codesOf(round.findings()).join(", "));
    if (round.play) {
        return text("%1: %2, median wait %3%4", title, counted(std::ranges::count_if(round.streams, wasPlayed), "turn"),
                    durationText(round.figure(&TrialFigures::ttftMs)),
                    round.playMs ? ", total " + durationText(round.playMs) : QString());
    }
    const auto decode = round.figure(&TrialFigures::decodeTps);
    return text("%1: TTFT %2, %3", title, durationText(round.figure(&TrialFigures::ttftMs)),
                decode ? text("decode %1 tok/s", *decode) : "too short for a decode rate");
}

} // namespace twinbench
