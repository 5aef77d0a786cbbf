#include "models/views/wording.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

namespace twinbench {

QStringList rowTitles(const Session& session)
{
    QStringList titles;
    for (const RowSpec& row : session.rows()) {
        const QString title = oneLine(session.result(row.key).title(), 120);
        titles << (title.isEmpty() ? oneLine(row.server, 60) : title);
    }
    for (const bool byServer : {true, false}) {
        const QStringList before = titles;
        for (int index = 0; index < titles.size(); ++index) {
            if (before.count(before[index]) > 1)
                titles[index] +=
                    byServer ? " on " + oneLine(session.rows()[index].server, 60) : text(" #%1", index + 1);
        }
    }
    return titles;
}

QString cellPlace(const CellKey& cell)
{
    if (cell.mode == Mode::Agent)
        return tierText(cell.context) + ", " + counted(cell.concurrency, "agent");
    const QString place = tierText(cell.context) + ", " + modeName(cell.mode);
    return cell.concurrency > 1 ? place + ", " + counted(cell.concurrency, "stream") : place;
}

QString trialNumberText(const TrialRecord& trial)
{
    return trial.launch() > 1 ? text("%1 of launch %2", trial.trial, trial.launch()) : grouped(trial.trial);
}

QString sessionByline(const Session& session)
{
    const QDateTime started = session.runs().value(0).startedAt.toLocalTime();
    QStringList parts{oneLine(session.machineName(), 60), oneLine(session.machine().chip, 60),
                      session.isImported() ? started.toString("'imported' d MMM yyyy")
                                           : started.toString("d MMM yyyy, HH:mm")};
    parts.removeAll(QString());
    return parts.join(" · ");
}

QString progressText(const Progress& progress)
{
    QStringList parts{progress.activity.isEmpty() ? "Starting" : oneLine(progress.activity, 80)};
    if (progress.roundsPlanned > 0)
        parts << text("%1 of %2", progress.roundsDone, counted(progress.roundsPlanned, "trial"));
    if (progress.secondsLeft)
        parts << roughDuration(*progress.secondsLeft) + " left";
    return parts.join(" · ");
}

QString outcomeText(const Session& session, double seconds)
{
    qint64 failed = 0;
    for (const RowSpec& row : session.rows()) {
        const std::vector<CellResult>& cells = session.result(row.key).cells;
        failed += std::count_if(cells.begin(), cells.end(), [](const CellResult& cell) { return cell.hasFailed(); });
    }
    const bool late = session.end() && session.end()->reason == RunEnd::OutOfTime;
    return (late ? "Out of time after " : "Finished in ") + roughDuration(seconds) +
           (failed > 0 ? text(" · %1 failed", counted(failed, "cell")) : QString());
}

QString planSummary(const Plan& plan)
{
    if (plan.tune) {
        return text("A search of %1 for %2 · a budget of %3",
                    counted(std::max<qsizetype>(0, plan.rows.size() - 1), "candidate"), nameOf(plan.tune->goal),
                    roughDuration(plan.tune->budgetMinutes * 60));
    }
    qint64 ticks = 0;
    qint64 trials = 0;
    qint64 passages = 0;
    for (const RowSpec& row : plan.rows) {
        ticks += plan.tiersOf(row).size();
        for (const CellKey& cell : plan.cellsOf(row))
            (scores(cell.mode) ? passages : trials) += plan.trialsInAll(row, cell);
    }
    // It counts the cells that the grid shows, and says what they are multiplied by.
    QStringList parts{counted(plan.rows.size(), "row"), counted(ticks * plan.concurrency.size(), "cell"),
                      counted(trials, plan.playsConversations() ? "play" : "trial")};
    if (passages > 0)
        parts.last() = (trials > 0 ? parts.last() + " · " : QString()) + counted(passages, "passage");
    if (plan.modes.size() > 1)
        parts[1] += text(" in %1", counted(plan.modes.size(), "mode"));
    if (plan.launches > 1)
        parts << text("%1 a row", counted(plan.launches, "launch"));
    return parts.join(" · ");
}

QString listWithAnd(QStringList items)
{
    const QString last = items.takeLast();
    return items.isEmpty() ? last : items.join(", ") + " and " + last;
}

QString countRangeWords(const std::set<int>& counts, const QString& noun)
{
    const QString most = counted(*counts.rbegin(), noun);
    return counts.size() > 1 ? text("%1 to %2", *counts.begin(), most) : most;
}

} // namespace twinbench
