#include "app/desktop/workbench/run_controller.h"

#include "app/desktop/workbench/catalogue_controller.h"
#include "app/platform/paths.h"
#include "app/runner/sweep_job.h"
#include "app/settings/settings.h"
#include "models/common/text.h"
#include "models/editor/readiness.h"
#include "models/library/library_model.h"
#include "models/views/wording.h"
#include "ui/dialogs/questions.h"
#include "ui/health/health_dialogs.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/run_bar.h"

#include <QFile>

namespace twinbench {
namespace {

constexpr int mostApprovals = 2000;
constexpr qint64 longSweepMs = 30'000;

} // namespace

RunController::RunController(WindowContext context, const CatalogueController& catalogue)
    : m_context(context), m_catalogue(catalogue)
{
    const RunBar* bar = &context.window.runBar();
    connect(bar, &RunBar::runRequested, this, &RunController::requestRun);
    connect(bar, &RunBar::pauseRequested, this, [this](bool paused) { m_job->setPaused(paused); });
    connect(bar, &RunBar::stopRequested, this, [this] { m_job->stop(); });
    connect(bar, &RunBar::skipRequested, this, [this](int step) { m_job->skip(step); });
}

void RunController::requestRun()
{
    SweepDocument& document = m_context.document;
    if (readinessOf(document).action == Readiness::Action::RunAgain)
        document.replaceDraft("Run Again", planToRunAgain(document.plan(), document.name()),
                              document.history().now().fromFile);
    emit runRequested();
}

Result<> RunController::checkRunnable() const
{
    if (isRunning())
        return Error{"A sweep is running.", "Let it finish, or stop it first."};
    if (const auto blocker = readinessOf(m_context.document).blocker)
        return *blocker;
    return {};
}

std::optional<Plan> RunController::revisedPlan() const
{
    const SweepDocument& document = m_context.document;
    return document.plan() == document.session().plan() ? std::nullopt : std::optional(document.plan());
}

void RunController::showRunning()
{
    m_context.document.showSession(m_live, path(), SweepDocument::State::Running);
    m_context.document.setProgress(m_progress);
}

bool RunController::mayClose()
{
    if (isRunning() && !m_closeWhenStopped) {
        askToConfirm(&m_context.window, "Stop the sweep and quit?",
                     "Every finished trial is saved. You can resume the session when you come back.", "Stop and Quit",
                     [this] {
                         m_closeWhenStopped = true;
                         if (isRunning())
                             m_job->stop();
                         else
                             QTimer::singleShot(0, &m_context.window, &QWidget::close);
                     });
    }
    return !isRunning();
}

void RunController::askToApproveLaunches(std::function<void()> proceed)
{
    const SweepDocument& document = m_context.document;
    QStringList approved = m_context.settings.get(setting::approvedLaunches);
    QStringList commands;
    for (const Launch& launch : launchesOf(document.plan(), document.catalogue())) {
        if (approved.removeAll(launch.fingerprint) == 0)
            commands << launch.command;
        approved.prepend(launch.fingerprint);
    }
    // Commands of a plan that was built in this window are approved without asking, and remembered, so that resuming
    // its session from the file does not ask either.
    const auto approve = [this, approved, proceed] {
        m_context.settings.set(setting::approvedLaunches, approved.mid(0, mostApprovals));
        proceed();
    };
    if (commands.isEmpty() || !document.history().now().fromFile)
        approve();
    else
        askToLaunch(&m_context.window, commands, approve);
}

void RunController::start()
{
    SweepDocument& document = m_context.document;
    const bool resumes = document.state() == SweepDocument::State::Saved;
    m_request = {.plan = resumes ? revisedPlan() : document.plan(),
                 .sessionPath = resumes ? document.path() : newSessionPath(document.name()),
                 .resume = resumes,
                 .startedFrom = "in the window",
                 .needsIdleMachine = true,
                 .machineName = m_context.settings.get(setting::machineName),
                 .apiKeys = m_catalogue.apiKeysFor(document.plan())};
    m_request.watchHost = true;
    m_request.canAsk = true;
    m_request.keepsEmptySession = false;
    m_request.probe = m_context.settings.get(setting::probeBeforeSweep);
    m_live = document.session();
    m_request.lastKnownRecord = m_live.lastNumber();
    m_name = oneLine(document.name(), 80);
    m_progress = {.preparing = true};
    m_clock.start();
    m_job = new SweepJob(m_request, this);
    connect(m_job, &SweepJob::recorded, this, &RunController::take);
    connect(m_job, &SweepJob::warned, this,
            [this](const QString& message) { m_context.window.sweepPage().warn(aboutTheSweep(message)); });
    connect(m_job, &SweepJob::asked, this, [this](const QString& why) {
        askWhetherToGoOn(&m_context.window, why, m_job, [job = m_job](GoOn answer) {
            if (answer == GoOn::CheckAgain)
                job->checkAgain();
            else if (answer == GoOn::Yes)
                job->setPaused(false);
            else
                job->stop();
        });
        m_context.window.notify("The sweep is paused", why);
    });
    connect(m_job, &SweepJob::finished, this, &RunController::finish);
    connect(m_job, &SweepJob::progressed, this, [this](const Progress& progress) {
        m_progress = progress;
        m_context.window.runBar().setProgress(progress);
        if (isShown())
            m_context.document.setProgress(progress);
    });
    m_context.library.setRunningPath(path());
    document.beginRun(path());
    m_context.window.runBar().setSweepName(m_name);
    m_context.window.runBar().setProgress(m_progress);
    m_job->start();
}

QString RunController::aboutTheSweep(const QString& words) const
{
    return isShown() ? words : m_name + ": " + words;
}

void RunController::take(const Record& record)
{
    m_live.apply(record);
    if (isShown())
        m_context.document.apply(record);
    if (std::holds_alternative<RunRecord>(record.body) || std::holds_alternative<AnnotationRecord>(record.body))
        emit libraryTouched();
    if (std::holds_alternative<RunRecord>(record.body))
        emit began(path(), m_request.plan.value_or(m_live.plan()));
}

void RunController::finish(const RunOutcome& outcome)
{
    using Kind = RunOutcome::Kind;
    std::exchange(m_job, nullptr)->deleteLater();
    const Session session = std::exchange(m_live, {});
    const bool noFile = !m_request.resume && !QFile::exists(m_request.sessionPath);
    const QString summary = outcome.kind == Kind::NotStarted ? "Could not start"
                            : outcome.kind == Kind::Broken   ? "Could not go on"
                            : outcome.kind == Kind::Stopped
                                ? (noFile ? "Stopped before the first trial, so no session was saved" : "Stopped")
                                : outcomeText(session, static_cast<double>(m_clock.elapsed()) / 1000);
    m_context.library.setRunningPath({});
    m_context.window.runBar().setProgress(std::nullopt);
    const QString status = aboutTheSweep(summary);
    if (isShown() && noFile)
        m_context.document.showDraft();
    else if (isShown())
        m_context.document.setState(SweepDocument::State::Saved);
    m_context.window.runBar().setOutcome(status);
    if (outcome.kind == Kind::NotStarted || outcome.kind == Kind::Broken)
        m_context.showError(outcome.error);
    if (outcome.kind != Kind::Stopped && m_clock.hasExpired(longSweepMs))
        m_context.window.notify(oneLine(session.name(), 80), summary);
    emit ended(m_request.sessionPath);
    if (outcome.kind == Kind::Finished)
        emit finished(m_request.sessionPath);
    if (m_closeWhenStopped)
        m_context.window.close();
}

} // namespace twinbench
