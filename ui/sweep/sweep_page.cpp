#include "ui/sweep/sweep_page.h"

#include "models/common/text.h"
#include "models/editor/faster_question.h"
#include "models/editor/readiness.h"
#include "models/views/wording.h"
#include "ui/charts/chart_view.h"
#include "ui/common/banner.h"
#include "ui/common/export_event.h"
#include "ui/common/layouts.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/answer_bar.h"
#include "ui/sweep/figure_pane.h"
#include "ui/sweep/grid_bar.h"
#include "ui/sweep/plan_bar.h"
#include "ui/sweep/reading_panes.h"
#include "ui/sweep/results_area.h"
#include "ui/sweep/winner_bar.h"

#include <QAction>
#include <QEvent>
#include <QLabel>
#include <QPushButton>

namespace twinbench {
namespace {

/// While a session grows, its answer and figure are made only this often, since that takes CPU time from the server.
constexpr int growingResultsMs = 1000;

bool isGrowing(const SweepDocument& document)
{
    return document.state() == SweepDocument::State::Running || document.state() == SweepDocument::State::Watched;
}

} // namespace

SweepPage::SweepPage(SweepDocument& document)
    : m_document(document), m_selection(new SweepSelection(document, this)),
      m_figure(new ShownFigure(*m_selection, this)), m_title(titleLabel(1.05)), m_byline(quietLabel()),
      m_state(new Banner("State")), m_warning(new Banner("Warning")), m_refusal(new Banner("Refused edit")),
      m_editPlan(new QPushButton("Edit Plan")), m_answer(new AnswerBar), m_winner(new WinnerBar),
      m_planBar(new PlanBar(document)), m_gridBar(new GridBar(*m_selection)), m_grid(new GridView(*m_selection)),
      m_results(new ResultsArea(*m_figure, *m_selection))
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    m_locate = m_state->addButton(
        addAction("Locate…", this, [this] { emit locateRequested(readinessOf(m_document).missingProgram); }));
    m_copy = m_state->addButton(addAction("Edit a Copy", this, &SweepPage::copyRequested));
    m_editPlan->setCheckable(true);
    m_editPlan->setToolTip("Add models, tiers or modes to this session. Resume then measures them.");
    m_warning->addDismissButton();
    m_refusal->addDismissButton();
    m_split = splitterOf({}, Qt::Vertical, m_grid, m_results);
    m_split->setStretchFactor(1, 1);
    m_split->installEventFilter(this);
    setLayout(down({m_state,
                    m_warning,
                    across({{down({m_title, m_byline}, 1), 1}, m_editPlan}, 8, {16, 8, 16, 4}),
                    m_answer,
                    m_winner,
                    m_planBar,
                    m_refusal,
                    m_gridBar,
                    {m_split, 1}}));
    connectParts();
    refresh();
}

void SweepPage::connectParts()
{
    using View = ResultsArea::View;
    m_resultsTimer.setSingleShot(true);
    m_resultsTimer.setInterval(growingResultsMs);
    connect(&m_resultsTimer, &QTimer::timeout, this, &SweepPage::refreshResults);
    connect(m_figure, &ShownFigure::changed, this, &SweepPage::refreshResults);
    connect(m_results, &ResultsArea::viewChanged, this, &SweepPage::refreshResults);
    connect(m_answer, &AnswerBar::answersRequested, this, [this] { m_results->toggle(View::Answers); });
    connect(m_answer, &AnswerBar::warningsRequested, this, [this] { m_results->toggle(View::Warnings); });
    connect(m_answer, &AnswerBar::comparisonRequested, this, &SweepPage::answerRequested);
    connect(m_winner, &WinnerBar::rowRequested, this, &SweepPage::winnerRequested);
    connect(&m_results->figurePane(), &FigurePane::commandRequested, this, &SweepPage::commandRequested);
    connect(&m_results->warningsPane(), &WarningsPane::remeasureRequested, this, &SweepPage::remeasureRequested);
    connect(&m_results->warningsPane(), &WarningsPane::cellsRequested, this, &SweepPage::showCells);
    addAction(&m_results->backAction());
    connect(m_editPlan, &QPushButton::toggled, this, &SweepPage::refreshState);
    connect(m_planBar, &PlanBar::wanted, this, [this] { m_editPlan->setChecked(true); });
    connect(m_planBar, &PlanBar::modelsAdded, m_grid, qOverload<>(&QWidget::setFocus));
    connect(m_gridBar, &GridBar::gridWanted, m_grid, qOverload<>(&QWidget::setFocus));
    connect(m_split, &QSplitter::splitterMoved, this, [this] { m_splitByHand = true; });
    connect(&m_document, &SweepDocument::changed, this, &SweepPage::refresh);
    connect(&m_document, &SweepDocument::replaced, this, [this] {
        m_splitByHand = false;
        m_editPlan->setChecked(false);
        m_warning->setMessage({});
        m_refusal->setMessage({});
        m_isNewDocument = true;
    });
    connect(&m_document, &SweepDocument::refused, this, [this](const Error& error) {
        m_refusedAt = m_document.plan();
        m_refusal->setMessage(error.message());
    });
}

EvidencePanel& SweepPage::evidence() const
{
    return m_results->evidence();
}

QList<QAction*> SweepPage::viewActions() const
{
    return m_gridBar->actions() + m_results->actions();
}

void SweepPage::setGridControls(const QList<QWidget*>& controls)
{
    for (QWidget* control : controls)
        m_gridBar->addControl(control);
}

PageExports SweepPage::exports()
{
    if (m_document.state() == SweepDocument::State::Draft)
        return {};
    const auto asking = [this](ExportKind kind) {
        return [this, kind] {
            // Both start from the selection, which the preview can change.
            Figure figure = m_figure->figure();
            const bool isGrid = kind == ExportKind::Table && figure.chart == ChartKind::Grid;
            if (!isGrid)
                figure = {.rows = figure.rows, .slice = {.tiers = m_selection->choice().tiers}};
            constexpr std::array usualTables{TableKind::Cells, TableKind::Agents, TableKind::CacheAudit,
                                             TableKind::Quality};
            const TableKind table = isGrid ? TableKind::Grid
                                    : m_document.plan().tune
                                        ? TableKind::Tuning
                                        : usualTables[static_cast<size_t>(m_document.plan().workload())];
            requestExport(this, ExportRequest{kind, formatsOf(kind).first(), table, figure});
        };
    };
    PageExports exports{.saveReport = asking(ExportKind::Report), .saveTable = asking(ExportKind::Table)};
    FigurePane* pane = &m_results->figurePane();
    if (ChartView* trace = m_results->shownTrace(); trace && !trace->spec().isEmpty()) {
        exports.copyFigure = [trace] { trace->copyImage(); };
        exports.saveFigure = [trace] { trace->exportPicture(); };
    } else if (pane->isVisibleTo(this) && pane->hasPicture()) {
        exports.copyFigure = [pane] { pane->copyPicture(); };
        exports.saveFigure = [pane] { pane->savePicture(); };
    }
    return exports;
}

void SweepPage::warn(const QString& message)
{
    constexpr int mostWarnings = 3;
    if (m_warning->message().isEmpty())
        m_warnings.clear();
    m_warnings.removeAll(oneLine(message, 500));
    m_warnings << oneLine(message, 500);
    m_warning->setMessage(m_warnings.mid(std::max<qsizetype>(0, m_warnings.size() - mostWarnings)).join('\n'));
}

void SweepPage::refresh()
{
    const Session& session = m_document.session();
    QStringList byline{sessionByline(session),
                       session.isImported() ? counted(session.rows().size(), "row") : planSummary(m_document.plan()),
                       // An example's note is in its banner.
                       m_document.path().startsWith(':') ? QString() : oneLine(session.note(), 200)};
    byline.removeAll(QString());
    m_title->setText(oneLine(m_document.name(), 200));
    m_byline->setText(byline.join(" · "));
    if (m_document.plan() != m_refusedAt)
        m_refusal->setMessage({});
    refreshState();
    if (std::exchange(m_isNewDocument, false) || !isGrowing(m_document) || m_results->isHidden())
        refreshResults();
    else if (!m_resultsTimer.isActive())
        m_resultsTimer.start();
}

void SweepPage::refreshState()
{
    const Readiness readiness = readinessOf(m_document);
    const QString note = stateNote(m_document, readiness);
    // A finished session gets no warning about a missing program. That matters only for Run Again, whose tooltip says
    // so.
    const bool blocked =
        readiness.blocker && m_document.isEditable() && readiness.action != Readiness::Action::RunAgain;
    m_state->setMessage(blocked ? readiness.blocker->message() : note,
                        blocked ? Banner::Tone::Warning : Banner::Tone::Note);
    m_locate->setVisible(blocked && !readiness.missingProgram.isEmpty());
    m_copy->setVisible(!m_document.isEditable());
    const bool isDraft = m_document.state() == SweepDocument::State::Draft;
    const bool canAdd = m_document.state() == SweepDocument::State::Saved && !m_document.session().isImported();
    m_editPlan->setVisible(canAdd);
    m_planBar->setVisible(isDraft || (canAdd && m_editPlan->isChecked()));
}

QString SweepPage::verdict() const
{
    if (m_document.state() == SweepDocument::State::Draft || !m_document.session().plan().asksWhichIsFaster())
        return {};
    const QString answer =
        isGrowing(m_document) ? "The two rows are taking turns." : answerOfQuestion(m_document.session());
    return answer.isEmpty() ? "Too few launches have been measured for an answer." : answer;
}

void SweepPage::refreshResults()
{
    m_resultsTimer.stop();
    const Session& session = m_document.session();
    const QStringList rows = m_selection->chosenRows();
    const bool showsSaving = m_figure->form().offer->chart == ChartKind::CacheSaving;
    const AnswerFocus focus{m_document.slice().figure, showsSaving ? Mode::Cached : m_document.slice().mode,
                            m_selection->choice().tiers, !m_selection->choice().rows.isEmpty()};
    const QList<ModelAnswers> answers = rows.isEmpty() ? QList<ModelAnswers>() : answersOf(session, rows, focus);
    const QList<Warning> warnings = warningsOf(session);
    const QList<RowSpec> all = m_document.rows();
    const bool hasSeveralModels = std::any_of(all.begin(), all.end(), [&](const RowSpec& row) {
        return m_document.modelNameOf(row) != m_document.modelNameOf(all.first());
    });
    // All that a search has to say stands under its first sentence.
    const QStringList ofSearch = session.plan().tune ? answers.value(0).sentences : QStringList();
    m_answer->setAnswers(verdict(), ofSearch.isEmpty() ? answers : QList{ModelAnswers{{}, ofSearch.first(1)}},
                         hasSeveralModels, warnings.size());
    m_winner->showSearch(session, ofSearch.mid(1));
    m_results->refresh(answers, warnings);
    fitGrid();
}

void SweepPage::showCells(const QList<CellKey>& cells)
{
    SweepSelection::Choice choice;
    for (const CellKey& cell : cells) {
        choice.rows << cell.row;
        if (!choice.tiers.contains(cell.context))
            choice.tiers << cell.context;
        m_selection->setFolded(m_document.modelNameOf(m_document.session().result(cell.row).spec), false);
    }
    choice.rows.removeDuplicates();
    std::sort(choice.tiers.begin(), choice.tiers.end());
    m_selection->setNameFilter({});
    m_selection->choose(choice);
    m_document.selectCell(cells.first());
}

bool SweepPage::eventFilter(QObject*, QEvent* event)
{
    // Queued, so that the splitter has first laid its panes out for its new size.
    if (event->type() == QEvent::Resize)
        QMetaObject::invokeMethod(this, &SweepPage::fitGrid, Qt::QueuedConnection);
    return false;
}

void SweepPage::fitGrid()
{
    // The figure is the larger part, and the grid scrolls. A search's ranking lists the rows itself.
    const int whole = m_split->height() - m_split->handleWidth();
    const int wanted = std::min(m_grid->wholeHeight(), std::max(90, whole * (m_document.plan().tune ? 20 : 36) / 100));
    if (!m_splitByHand && !m_results->isHidden() && m_split->sizes().value(0) != wanted)
        m_split->setSizes({wanted, whole - wanted});
}

} // namespace twinbench
