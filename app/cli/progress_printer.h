#pragma once

#include "app/cli/command.h"
#include "app/runner/work_left_estimator.h"
#include "models/common/text.h"
#include "models/records/progress.h"
#include "models/schedule/step_words.h"
#include "models/views/session_text.h"

#include <QElapsedTimer>
#include <QTimer>

#include <unistd.h>

#include <cstdio>

namespace twinbench {

/// A line for each measured round. A terminal also gets a status line, which is redrawn in place.
class ProgressPrinter {
public:
    explicit ProgressPrinter(Session session) : m_session(std::move(session))
    {
        m_ticker.setInterval(1000);
        m_ticker.callOnTimeout([this] { drawStep(); });
    }

    const Session& session() const { return m_session; }
    /// A status line is read by a person. Elsewhere only the start of a row is printed, which is reported at once.
    int progressMs() const { return m_isTerminal ? 500 : 2500; }

    void add(const Record& record)
    {
        m_session.apply(record);
        const auto* trial = std::get_if<TrialRecord>(&record.body);
        if (const auto* passage = std::get_if<PassageRecord>(&record.body))
            sayDone(passageText(m_session, *passage));
        if (const auto* stage = std::get_if<StageRecord>(&record.body))
            say(stageText(m_session, *stage));
        if (trial && trial->role == Role::Step)
            sayStep(*trial);
        if (trial && trial->turn && !trial->turn->end)
            sayTurn(*trial);
        if (!trial || trial->role != Role::Measure ||
            (trial->turn ? !trial->turn->end : trial->stream != trial->cell.concurrency))
            return;
        sayDone(roundText(m_session, *m_session.result(trial->cell.row).round(trial->round)));
    }

    void show(const Progress& progress)
    {
        followSteps(progress);
        const bool preparing = !progress.cell && !progress.row.isEmpty();
        const QString subject =
            progress.cell ? cellTitle(m_session, *progress.cell) : oneLine(m_session.result(progress.row).title(), 50);
        if (m_isTerminal && progress.preparing) {
            drawStep();
        } else if (m_isTerminal) {
            const auto share = progress.streams.isEmpty() ? std::nullopt : progress.streams.first().prefillShare;
            const QString prefill = share && *share < 1 ? text(" · prefill %1%", qRound(*share * 100)) : QString();
            redraw((progress.activity + (subject.isEmpty() ? "" : ": ") + subject + prefill +
                    timeLeft(progress.secondsLeft))
                       .left(79));
        } else if (preparing && std::exchange(m_announcedRow, progress.row) != progress.row) {
            say(text("Preparing %1",
                     m_session.result(progress.row).label.model.isEmpty() ? "the server's model" : subject));
        }
        if (!m_isTerminal && progress.preparing)
            nameStep(progress);
    }

    void say(const QString& line)
    {
        redraw({});
        printNote(line);
        m_sinceLine.start();
    }

    void redraw(const QString& status)
    {
        if (m_isTerminal)
            std::fputs(("\r\x1b[K" + status).toUtf8().constData(), stderr);
    }

private:
    void sayDone(const QString& what)
    {
        const WorkLeft left = m_workLeft.of(m_session);
        const bool more = left.roundsDone < left.roundsPlanned;
        say(text("[%1/%2] %3%4", left.roundsDone, left.roundsPlanned, what,
                 more ? timeLeft(left.secondsLeft) : QString()));
    }

    /// A pass or a play would otherwise be minutes of silence.
    bool hasBeenQuiet() const
    {
        constexpr qint64 quietMs = 5000;
        return !m_sinceLine.isValid() || m_sinceLine.elapsed() >= quietMs;
    }

    void sayTurn(const TrialRecord& turn)
    {
        if (hasBeenQuiet() && !turn.events.gapsUs.empty()) {
            say(text("  … %1: turn %2 of %3 waited %4", cellTitle(m_session, turn.cell), turn.turn->number,
                     turn.turn->plannedTurns, durationText(toMs(turn.events.gapsUs.front() + turn.turn->lateUs))));
        }
    }

    void sayStep(const TrialRecord& step)
    {
        if (!hasBeenQuiet())
            return;
        const RoundResult& round = *m_session.result(step.cell.row).round(step.round);
        if (round.figure(&TrialFigures::decodeTps))
            say("  … " + roundText(m_session, round) + timeLeft(m_workLeft.of(m_session).secondsLeft));
    }

    /// Checking the plan gets no line, so that a run that cannot start prints only why.
    void nameStep(const Progress& progress)
    {
        const bool hasBegun = !progress.row.isEmpty() || progress.skippable > 0 || !progress.detail.isEmpty();
        if (hasBegun && !m_namedSteps.contains(progress.activity)) {
            m_namedSteps << progress.activity;
            say(progress.activity + "…");
        }
    }

    /// A terminal counts the seconds of each step before the first trial.
    void followSteps(const Progress& progress)
    {
        if (m_step.preparing && !progress.preparing)
            say(preparationText(progress.steps));
        m_step = progress;
        m_sinceStep.start();
        if (m_isTerminal && progress.preparing)
            m_ticker.start();
        else
            m_ticker.stop();
    }

    void drawStep()
    {
        const double seconds = m_step.activitySeconds + static_cast<double>(m_sinceStep.elapsed()) / 1000;
        redraw(runningStepText(m_step.activity, seconds).left(79));
    }

    static QString timeLeft(std::optional<double> seconds)
    {
        return seconds ? text(" · %1 left", roughDuration(*seconds)) : QString();
    }

    Session m_session;
    WorkLeftEstimator m_workLeft;
    QString m_announcedRow;
    Progress m_step;
    QStringList m_namedSteps;
    QElapsedTimer m_sinceStep;
    QElapsedTimer m_sinceLine;
    QTimer m_ticker;
    bool m_isTerminal = ::isatty(STDERR_FILENO) != 0 && qgetenv("TERM") != "dumb";
};

} // namespace twinbench
