#include "ui/window/run_bar.h"

#include "models/common/text.h"
#include "models/editor/readiness.h"
#include "models/schedule/step_words.h"
#include "models/views/wording.h"
#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"
#include "ui/common/thin_bar.h"

#include <QAbstractButton>
#include <QAction>
#include <QLabel>

namespace twinbench {

RunBar::RunBar(SweepDocument& document)
    : m_document(document),
      m_run(addAction(glyphIcon(Glyph::Play), "Run", Qt::CTRL | Qt::Key_R, this, &RunBar::runRequested)),
      m_pause(addAction(glyphIcon(Glyph::Pause), "Pause", Qt::CTRL | Qt::SHIFT | Qt::Key_P)),
      m_stop(addAction(glyphIcon(Glyph::Stop), "Stop", Qt::CTRL | Qt::Key_Period, this, &RunBar::stopRequested)),
      m_skip(addAction("Skip This Step", Qt::CTRL | Qt::SHIFT | Qt::Key_K, this,
                       [this] { emit skipRequested(m_progress.skippable); })),
      m_runButton(buttonFor(m_run)), m_pauseButton(buttonFor(m_pause)), m_stopButton(buttonFor(m_stop)),
      m_skipButton(buttonFor(m_skip)), m_status(quietLabel()), m_detail(new PlainLabel), m_bar(new ThinBar)
{
    m_pause->setToolTip("Wait for the running trial to end, then pause.");
    m_stop->setToolTip("Stop at once. Finished trials are kept, and you can resume later.");
    m_status->setAccessibleName("Status");
    m_status->setFont(tabularFont(m_status->font()));
    m_status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_bar->setAccessibleName("Progress");
    m_detail->setAccessibleName("About this step");
    m_detail->setWordWrap(true);
    m_detail->setContentsMargins(16, 0, 16, 9);
    m_runButton->setMinimumWidth(fontMetrics().horizontalAdvance("Run Again") + 44);
    QBoxLayout* status = down({m_status, m_bar}, 3, {10, 0, 10, 0});
    // Skip comes and goes, so it is the last button, and moves no other under the pointer.
    setLayout(across({m_runButton, m_pauseButton, m_stopButton, m_skipButton, {status, 1}}, 6));
    m_ticker.setInterval(1000);
    connect(&m_ticker, &QTimer::timeout, this, &RunBar::showProgress);
    for (QAction* action : actions())
        action->setIconVisibleInMenu(false);

    connect(m_pause, &QAction::triggered, this, [this] {
        m_pausing = !m_pausing;
        showPause();
        emit pauseRequested(m_pausing);
    });
    connect(&document, &SweepDocument::changed, this, &RunBar::refreshRun);
    // The last sweep's outcome is cleared when another session is shown, since it would seem to describe that one.
    connect(&document, &SweepDocument::replaced, this, [this] {
        if (m_running)
            showProgress();
        else
            setOutcome({});
    });
    setProgress(std::nullopt);
    refreshRun();
}

void RunBar::setProgress(const std::optional<Progress>& progress)
{
    const bool changed = std::exchange(m_running, progress.has_value()) != m_running;
    m_progress = progress.value_or(Progress());
    m_sinceProgress.start();
    // The keyboard's focus must not fall on Stop when the button that has it goes.
    const bool hadFocus = m_runButton->hasFocus() || m_pauseButton->hasFocus() || m_stopButton->hasFocus();
    const bool skipHadFocus = m_skipButton->hasFocus() && m_progress.skippable == 0;
    m_pause->setEnabled(m_running);
    m_stop->setEnabled(m_running);
    m_skip->setEnabled(m_progress.skippable > 0);
    m_skip->setToolTip(plainTip(m_progress.costOfSkipping));
    m_runButton->setVisible(!m_running);
    m_pauseButton->setVisible(m_running);
    m_stopButton->setVisible(m_running);
    m_skipButton->setVisible(m_skip->isEnabled());
    if (changed) {
        m_pausing = m_paused = false;
        showPause();
        refreshRun();
    }
    if ((changed && hadFocus) || skipHadFocus)
        (m_running ? m_pauseButton : m_runButton)->setFocus();
    // The runner pauses by itself when the machine needs attention, and goes on when the analyst has answered.
    if (m_paused != m_progress.paused) {
        m_pausing = m_paused = m_progress.paused;
        showPause();
    }
    if (m_progress.preparing && !m_paused)
        m_ticker.start();
    else
        m_ticker.stop();
    showProgress();
}

void RunBar::showProgress()
{
    const bool isStep = m_progress.preparing && !m_paused;
    m_detail->setText(stepDetailText(m_progress));
    m_detail->setVisible(m_progress.preparing);
    m_bar->setVisible(m_running && !m_progress.preparing);
    if (!m_running)
        return;
    Progress shown = m_progress;
    if (m_pausing && !m_paused)
        shown.activity = isStep ? shown.activity + ", then pausing" : "Pausing after this trial";
    const double seconds = shown.activitySeconds + static_cast<double>(m_sinceProgress.elapsed()) / 1000;
    const bool isShown = m_document.state() == SweepDocument::State::Running;
    m_status->setText((isShown ? QString() : oneLine(m_sweepName, 40) + ": ") +
                      (isStep ? runningStepText(shown.activity, seconds) : progressText(shown)));
    QStringList steps;
    for (const TimedStep& step : std::as_const(shown.steps))
        steps << timedStepText(step);
    m_status->setToolTip(steps.isEmpty() ? QString() : plainTip("Before the first trial:\n" + steps.join('\n')));
    m_bar->setMaximum(std::max(1, shown.roundsPlanned));
    m_bar->setValue(shown.roundsDone);
}

void RunBar::setOutcome(const QString& outcome)
{
    m_status->setText(outcome);
    if (outcome.isEmpty())
        m_status->setToolTip({});
}

void RunBar::refreshRun()
{
    constexpr std::array titles{"Run", "Resume", "Run Again"};
    constexpr std::array tips{"Measure the ticked cells.", "Keep what is measured, and measure the rest.",
                              "Measure the same plan as a new session."};
    const Readiness readiness =
        m_running ? Readiness{.blocker = Error{"A sweep is running.", "Two at once would slow each other."}}
                  : readinessOf(m_document);
    const auto action = static_cast<size_t>(readiness.action);
    m_run->setText(titles[action]);
    m_run->setEnabled(!readiness.blocker);
    m_run->setToolTip(plainTip(readiness.blocker ? readiness.blocker->message() : tips[action]));
}

void RunBar::showPause()
{
    m_pause->setText(m_pausing ? "Continue" : "Pause");
    m_pause->setIcon(glyphIcon(m_pausing ? Glyph::Play : Glyph::Pause));
}

} // namespace twinbench
