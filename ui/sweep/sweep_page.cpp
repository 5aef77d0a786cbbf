#include "ui/sweep/sweep_page.h"

#include "models/common/text.h"
#include "models/editor/faster_question.h"
#include "models/editor/readiness.h"
#include "models/views/wording.h"
#include "ui/common/banner.h"
#include "ui/common/layouts.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/evidence_panel.h"
#include "ui/sweep/plan_bar.h"
#include "ui/sweep/results_panel.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QLabel>

namespace twinbench {
namespace {

QComboBox* sliceChoice(const QString& accessibleName)
{
    auto* choice = new QComboBox;
    choice->setAccessibleName(accessibleName);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    choice->setMaxVisibleItems(20);
    return choice;
}

/// Leaves an equal list alone, so that an open popup survives a refresh.
template <class T, class Name>
void offerChoices(QComboBox* choice, const QList<T>& values, T current, Name name)
{
    bool same = choice->count() == values.size();
    for (int index = 0; same && index < values.size(); ++index)
        same = choice->itemData(index) == static_cast<int>(values[index]);
    if (!same) {
        choice->clear();
        for (const T value : values)
            choice->addItem(name(value), static_cast<int>(value));
    }
    if (const int index = choice->findData(static_cast<int>(current)); index != choice->currentIndex())
        choice->setCurrentIndex(index);
    choice->setVisible(values.size() > 1);
}

} // namespace

SweepPage::SweepPage(SweepDocument& document)
    : m_document(document), m_title(titleLabel(1.3)), m_byline(quietLabel()), m_figure(sliceChoice("Shown figure")),
      m_mode(sliceChoice("Shown mode")), m_streams(sliceChoice("Shown streams")),
      m_gridControls(across({quietLabel("Show"), m_figure, m_mode, m_streams}, 6)), m_state(new Banner("State")),
      m_answer(new Banner("Answer")), m_warning(new Banner("Warning")), m_refusal(new Banner("Refused edit")),
      m_planBar(new PlanBar(document)), m_grid(new GridView(document)), m_results(new ResultsPanel(document)),
      m_evidence(new EvidencePanel(document))
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    m_locate = m_state->addButton(
        addAction("Locate…", this, [this] { emit locateRequested(readinessOf(m_document).missingProgram); }));
    m_copy = m_state->addButton(addAction("Edit a Copy", this, &SweepPage::copyRequested));
    m_answer->addButton(addAction("Show Comparison", this, &SweepPage::answerRequested));
    m_ask = buttonFor(addAction("Is B Faster Than A?", this, &SweepPage::questionRequested));
    m_ask->setToolTip("Sets two builds, engines, quants or settings against each other.");
    m_warning->addDismissButton();
    m_refusal->addDismissButton();
    QSplitter* below = splitterOf("results", Qt::Horizontal, m_results, m_evidence);
    below->setStretchFactor(0, 1);
    below->setSizes({760, 320});
    m_split = splitterOf({}, Qt::Vertical, m_grid, below);
    m_split->setStretchFactor(1, 1);
    setLayout(down({m_state,
                    m_answer,
                    m_warning,
                    across({{down({m_title, m_byline}, 1), 1}, m_ask, m_gridControls}, 16, {16, 10, 16, 6}),
                    m_planBar,
                    m_refusal,
                    {m_split, 1}}));

    for (QComboBox* choice : {m_figure, m_mode, m_streams}) {
        connect(choice, &QComboBox::activated, this, [this] {
            m_document.setSlice({static_cast<Metric>(m_figure->currentData().toInt()),
                                 static_cast<Mode>(m_mode->currentData().toInt()), m_streams->currentData().toInt()});
        });
    }
    connect(m_split, &QSplitter::splitterMoved, this, [this] { m_splitByHand = true; });
    connect(&document, &SweepDocument::changed, this, &SweepPage::refresh);
    connect(&document, &SweepDocument::selectionChanged, this, &SweepPage::refreshSlice);
    connect(&document, &SweepDocument::replaced, this, [this] {
        m_splitByHand = false;
        m_warning->setMessage({});
        m_refusal->setMessage({});
    });
    connect(&document, &SweepDocument::refused, this, [this](const Error& error) {
        m_refusedAt = m_document.plan();
        m_refusal->setMessage(error.message());
    });
    refresh();
}

void SweepPage::setGridControls(const QList<QWidget*>& controls)
{
    for (int index = 0; index < controls.size(); ++index)
        m_gridControls->insertWidget(index, controls[index]);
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
    refreshSlice();
    refreshState();
    refreshQuestion();
    fitGrid();
}

void SweepPage::refreshSlice()
{
    const SweepDocument::Slice slice = m_document.slice();
    offerChoices(m_figure, m_document.metrics(), slice.figure, metricTitle);
    offerChoices(m_mode, m_document.modes(), slice.mode, nameOf<Mode>);
    offerChoices(m_streams, m_document.concurrencies(), slice.concurrency,
                 [](int count) { return counted(count, "stream"); });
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
    m_planBar->setVisible(!m_document.session().isImported());
}

void SweepPage::refreshQuestion()
{
    using State = SweepDocument::State;
    const State state = m_document.state();
    m_ask->setVisible(state == State::Draft);
    if (state == State::Draft || !m_document.session().plan().asksWhichIsFaster())
        return m_answer->setMessage({});
    const bool growing = state == State::Running || state == State::Watched;
    const QString answer = growing ? "The two rows are taking turns." : answerOfQuestion(m_document.session());
    m_answer->setMessage(answer.isEmpty() ? "Too few launches have been measured for an answer." : answer,
                         Banner::Tone::Note);
}

void SweepPage::fitGrid()
{
    const int whole = m_split->height() - m_split->handleWidth();
    const int wanted = std::clamp(m_grid->wholeHeight(), 90, std::max(90, whole / 3));
    if (!m_splitByHand && m_split->sizes().value(0) != wanted)
        m_split->setSizes({wanted, whole - wanted});
}

} // namespace twinbench
