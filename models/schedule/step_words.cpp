#include "models/schedule/step_words.h"

#include "models/common/text.h"

namespace twinbench {
namespace {

QString stepTimeText(double seconds)
{
    return seconds < 60 ? QString::number(seconds, 'f', 1) + " s" : durationText(seconds * 1000);
}

QString stepOutcomeText(const TimedStep& step)
{
    return (step.skipped ? "skipped after " : "") + stepTimeText(step.seconds);
}

} // namespace

QString runningStepText(const QString& activity, double seconds)
{
    const auto whole = static_cast<qint64>(seconds);
    const QString time = whole < 60 ? text("%1 s", whole) : text("%1 min %2 s", whole / 60, whole % 60);
    return (activity.isEmpty() ? "Starting" : oneLine(activity, 80)) + " · " + time;
}

QString stepDetailText(const Progress& progress)
{
    if (!progress.detail.isEmpty())
        return progress.detail;
    if (progress.paused)
        return "No trial has begun yet.";
    if (progress.skippable == 0)
        return "Getting ready for the first trial. This step cannot be skipped.";
    return "If you skip this, " + progress.costOfSkipping.left(1).toLower() + progress.costOfSkipping.mid(1);
}

QString timedStepText(const TimedStep& step)
{
    return step.activity + ": " + stepOutcomeText(step);
}

QString preparationText(const QList<TimedStep>& steps)
{
    constexpr double shortestSeconds = 0.05;
    double total = 0;
    QStringList parts;
    for (const TimedStep& step : steps) {
        total += step.seconds;
        if (step.skipped || step.seconds >= shortestSeconds)
            parts << step.activity.left(1).toLower() + step.activity.mid(1) + ' ' + stepOutcomeText(step);
    }
    return "Ready after " + stepTimeText(total) + (parts.isEmpty() ? "" : ": ") + parts.join(", ") + '.';
}

} // namespace twinbench
