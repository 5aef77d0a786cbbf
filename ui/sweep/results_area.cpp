#include "ui/sweep/results_area.h"

#include "models/editor/evidence.h"
#include "models/views/trace_charts.h"
#include "ui/charts/chart_view.h"
#include "ui/common/layouts.h"
#include "ui/health/host_pane.h"
#include "ui/sweep/evidence_panel.h"
#include "ui/sweep/figure_pane.h"
#include "ui/sweep/reading_panes.h"

#include <QAbstractButton>
#include <QAction>
#include <QLabel>
#include <QStackedWidget>

namespace twinbench {
namespace {

/// The live trace is redrawn only this often, because drawing takes CPU time from the server that is being measured.
constexpr int traceIntervalMs = 330;

} // namespace

ResultsArea::ResultsArea(ShownFigure& figure, SweepSelection& selection)
    : m_figure(figure), m_document(selection.document()), m_figurePane(new FigurePane(figure, selection)),
      m_answers(new AnswersPane), m_warnings(new WarningsPane), m_trace(new ChartView), m_prefill(new ChartView),
      m_host(new HostPane(4)), m_details(new QStackedWidget), m_detailTitle(titleLabel(1.05)),
      m_zoomHint(quietLabel(zoomHint())), m_evidence(new EvidencePanel(m_document)),
      m_showTokens(addAction("Token by Token", Qt::CTRL | Qt::ALT | Qt::Key_T, this, [this] { toggle(View::Tokens); })),
      m_showLoad(
          addAction("Load on the Machine", Qt::CTRL | Qt::ALT | Qt::Key_L, this, [this] { toggle(View::MachineLoad); }))
{
    m_trace->setZoomsOnlyX(true);
    m_zoomHint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    for (QWidget* detail : std::initializer_list<QWidget*>{m_answers, m_warnings, m_trace, m_host})
        m_details->addWidget(detail);
    m_backAction = new QAction("Back to the Figure", this);
    m_backAction->setShortcut(Qt::Key_Escape);
    m_backAction->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    connect(m_backAction, &QAction::triggered, this, [this] { toggle(View::Figure); });
    m_back = buttonFor(m_backAction);
    m_detailPane = panelOf(down(
        {across({m_detailTitle, {m_zoomHint, 100}, BoxItem::space(), m_back}, 8, {16, 6, 16, 0}), {m_details, 1}}));
    m_figurePane->setFurtherActions(actions());
    m_prefill->setAccessibleName("Running prefill");
    m_prefill->hide();
    QWidget* figures = panelOf(across({{down({m_figurePane, m_detailPane}), 2}, {m_prefill, 1}}, 0));
    QSplitter* halves = splitterOf("figure", Qt::Horizontal, figures, m_evidence);
    halves->setStretchFactor(0, 1);
    halves->setSizes({760, 330});
    setLayout(down({halves}));

    m_traceTimer.setSingleShot(true);
    m_traceTimer.setInterval(traceIntervalMs);
    connect(&m_traceTimer, &QTimer::timeout, this, &ResultsArea::refreshTrace);
    connect(&m_document, &SweepDocument::progressChanged, this, [this] {
        if (m_shown == View::Tokens && !m_traceTimer.isActive())
            m_traceTimer.start();
        refreshPrefill();
    });
    connect(&m_document, &SweepDocument::replaced, this, [this] { m_asked = View::Figure; });
}

ChartView* ResultsArea::shownTrace() const
{
    return m_shown == View::Tokens ? m_trace : nullptr;
}

void ResultsArea::toggle(View view)
{
    m_asked = view == m_shown ? View::Figure : view;
    if (m_asked == View::Figure && m_document.selectedTrial() != 0)
        m_document.selectTrial(0);
    emit viewChanged();
}

ResultsArea::View ResultsArea::viewToShow(bool hasAnswers, bool hasWarnings) const
{
    const bool isGone = (m_asked == View::Answers && !hasAnswers) || (m_asked == View::Warnings && !hasWarnings);
    if (m_asked != View::Figure && !isGone)
        return m_asked;
    // Picking a trial in the evidence asks for its tokens.
    return m_document.selectedTrial() != 0 && m_document.isCellPicked() ? View::Tokens : View::Figure;
}

void ResultsArea::refresh(const QList<ModelAnswers>& answers, const QList<Warning>& warnings)
{
    using State = SweepDocument::State;
    const Session& session = m_document.session();
    const bool isRunning = m_document.state() == State::Running;
    const bool hasFigure = !m_figure.offers().isEmpty();
    m_shown = viewToShow(!answers.isEmpty(), !warnings.isEmpty());
    // Until there is a figure, the running trial is what there is to see, or else why nothing was measured.
    if (m_shown == View::Figure && !hasFigure && (isRunning || !warnings.isEmpty()))
        m_shown = isRunning ? View::Tokens : View::Warnings;
    m_showTokens->setEnabled(isRunning || (hasFigure && !session.isImported()));
    m_showLoad->setEnabled(!session.machineLog().host.isEmpty());
    setVisible(hasFigure || m_shown != View::Figure);
    m_evidence->setVisible(m_document.isCellPicked());
    m_figurePane->setVisible(m_shown == View::Figure);
    refreshPrefill();
    m_detailPane->setVisible(m_shown != View::Figure);
    m_zoomHint->setVisible(m_shown == View::Tokens || m_shown == View::MachineLoad);
    m_back->setVisible(hasFigure);
    m_backAction->setEnabled(hasFigure && m_shown != View::Figure);
    m_details->setCurrentIndex(static_cast<int>(m_shown) - 1);
    m_detailTitle->setText(
        QStringList{{}, "Answers", "Warnings", "Token by token", "Load on the machine"}[static_cast<int>(m_shown)]);
    if (m_shown == View::Figure)
        m_figurePane->refresh();
    else if (m_shown == View::Answers)
        m_answers->setAnswers(answers);
    else if (m_shown == View::Warnings)
        m_warnings->setWarnings(warnings,
                                m_document.state() == State::Saved && !session.isImported() && !session.plan().tune);
    else if (m_shown == View::MachineLoad)
        m_host->showSession(session);
    else
        refreshTrace();
}

/// A long prefill leaves the figure standing for minutes. Once shown, the curve stays until the run ends, so that the
/// figure does not change its width with each trial.
void ResultsArea::refreshPrefill()
{
    constexpr double shortestShownSeconds = 2;
    const Progress& progress = m_document.progress();
    const bool isRunning = m_document.state() == SweepDocument::State::Running;
    // A pass grows in the figure itself.
    const bool isLong = progress.cell && !climbs(progress.cell->mode) && !progress.streams.isEmpty() &&
                        !progress.streams.first().prefill.atUs.empty() &&
                        toMs(progress.streams.first().prefill.atUs.back()) >= 1000 * shortestShownSeconds;
    if (const ChartSpec spec = isRunning && isLong ? livePrefillChart(progress, 0) : ChartSpec();
        (!spec.isEmpty() || !isRunning) && spec != m_prefill->spec())
        m_prefill->setSpec(spec);
    m_prefill->setVisible(!m_prefill->spec().isEmpty() && m_shown == View::Figure && m_evidence->isHidden());
}

void ResultsArea::refreshTrace()
{
    if (m_document.state() == SweepDocument::State::Running && m_document.selectedTrial() == 0)
        m_trace->setSpec(liveChart(m_document.progress(), 0));
    else if (const RoundResult* round = chosenRound(m_document))
        m_trace->setSpec(roundChart(*round, chosenTrial(m_document), 0));
    else
        m_trace->setSpec({.emptyHint = "Select a measured cell to see the gaps between its tokens."});
}

} // namespace twinbench
