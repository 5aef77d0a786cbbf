#include "ui/window/run_bar.h"

#include "models/editor/readiness.h"
#include "models/views/wording.h"
#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"

#include <QAbstractButton>
#include <QAction>
#include <QLabel>
#include <QProgressBar>

namespace twinbench {

RunBar::RunBar(SweepDocument& document)
    : m_document(document),
      m_run(addAction(glyphIcon(Glyph::Play), "Run", Qt::CTRL | Qt::Key_R, this, &RunBar::runRequested)),
      m_pause(addAction(glyphIcon(Glyph::Pause), "Pause", Qt::CTRL | Qt::SHIFT | Qt::Key_P)),
      m_stop(addAction(glyphIcon(Glyph::Stop), "Stop", Qt::CTRL | Qt::Key_Period, this, &RunBar::stopRequested)),
      m_status(quietLabel()), m_bar(new QProgressBar)
{
    m_pause->setToolTip("Takes effect after the running trial.");
    m_stop->setToolTip("Drops the running trial. The session can be resumed.");
    m_status->setAccessibleName("Status");
    m_status->setFont(tabularFont(m_status->font()));
    m_status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_bar->setAccessibleName("Progress");
    m_bar->setTextVisible(false);
    m_bar->setFixedHeight(6);
    QAbstractButton* run = buttonFor(m_run);
    run->setMinimumWidth(fontMetrics().horizontalAdvance("Run Again") + 44);
    QBoxLayout* status = down({m_status, m_bar}, 3, {10, 0, 10, 0});
    setLayout(across({run, buttonFor(m_pause), buttonFor(m_stop), {status, 1}}, 6));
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
        if (!m_running)
            setOutcome({});
    });
    setProgress(std::nullopt);
    refreshRun();
}

void RunBar::setProgress(const std::optional<Progress>& progress)
{
    const bool changed = std::exchange(m_running, progress.has_value()) != m_running;
    m_pause->setEnabled(m_running);
    m_stop->setEnabled(m_running);
    m_bar->setVisible(m_running);
    if (changed) {
        m_pausing = false;
        showPause();
        refreshRun();
    }
    if (!progress)
        return;
    // The runner pauses by itself when the machine needs attention, and goes on when the analyst has answered.
    if (m_paused != progress->paused) {
        m_pausing = m_paused = progress->paused;
        showPause();
    }
    Progress shown = *progress;
    if (m_pausing && !m_paused)
        shown.activity = "Pausing after this trial";
    m_status->setText(progressText(shown));
    m_bar->setMaximum(std::max(1, progress->roundsPlanned));
    m_bar->setValue(progress->roundsDone);
}

void RunBar::setOutcome(const QString& outcome)
{
    m_status->setText(outcome);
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
