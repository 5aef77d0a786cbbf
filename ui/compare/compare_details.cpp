#include "ui/compare/compare_details.h"

#include "models/common/text.h"
#include "models/compare/comparison_figure.h"
#include "models/compare/comparison_tables.h"
#include "models/compare/headline.h"
#include "models/compare/quality_comparison.h"
#include "models/compare/settlement.h"
#include "ui/common/export_event.h"
#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"
#include "ui/common/segments.h"
#include "ui/common/widget_parts.h"
#include "ui/compare/ratio_grid_view.h"
#include "ui/export/picture_pane.h"
#include "ui/export/picture_view.h"
#include "ui/tables/table_over_figure.h"

#include <QComboBox>
#include <QPushButton>
#include <QStackedWidget>

#include <utility>

namespace twinbench {
namespace {

enum CompareTab {
    CompareCurvesTab,
    CompareIntervalsTab,
    CompareDifferencesTab,
    CompareUnpairedTab,
    CompareHistoryTab,
    CompareFactorsTab,
    CompareAnswersTab,
    CompareQualityTab,
};

QWidget* tabOf(const QList<BoxItem>& parts)
{
    return panelOf(down(parts, 8, {14, 0, 14, 8}));
}

QString titleWithCount(const QString& title, size_t count)
{
    return count > 0 ? text("%1 (%2)", title, count) : title;
}

} // namespace

CompareDetails::CompareDetails(QWidget* parent)
    : QWidget(parent),
      m_tabs(new Segments("Comparison details",
                          {"Side by Side", "Ratios", {}, {}, "History", "Factors", "All Answers", "Quality"})),
      m_figure(choiceBox("Metric", 15)), m_stack(new QStackedWidget), m_grid(new RatioGridView),
      m_cell(paragraph("cell")), m_settle(new QPushButton("Settle This One…")),
      m_scope(choiceBox("Rows in the figure", 11)),
      m_curves(new PicturePane("Figure of the comparison", {{m_cell, 1}, m_settle, m_scope})),
      m_curvesTab(new TableOverFigure(m_grid, m_curves)), m_ratioBars(new PicturePane("Figure of the ratios")),
      m_differences(new TableView), m_unpaired(new TableView), m_passes(new TableView), m_holdings(new TableView),
      m_historySide(choiceBox("History of", 14)), m_changes(paragraph("changes")),
      m_history(new PicturePane("Figure of the history", {m_historySide, {m_changes, 1}})),
      m_study(choiceBox("Factor study", 24)), m_studySummary(paragraph("factors")), m_factorTable(new TableView),
      m_factorBars(new PicturePane("Figure of the factors", {{m_studySummary, 1}, m_study})),
      m_factorsTab(new TableOverFigure(m_factorTable, m_factorBars)), m_answers(new TableView), m_quality(new TableView)
{
    m_scope->addItems({"All models", "Selected model", "Selected row"});
    // A fixed height keeps the figure still while the selection moves.
    m_cell->setFixedHeight(fontMetrics().size(0, "two\nlines").height());
    m_cell->setAlignment(Qt::AlignLeft | Qt::AlignTop);
    m_settle->setToolTip("Measures more, until this one has a verdict. It says first how long that takes.");
    m_differences->setEmptyHint(nothingDiffers);
    m_unpaired->setEmptyHint("Everything that was measured was compared.");
    m_unpaired->wrapLastColumn();
    m_answers->wrapLastColumn();
    m_quality->wrapLastColumn();
    QLabel* holds = titleLabel(1);
    holds->setText("What each side measured");
    for (QWidget* tab : QList<QWidget*>{m_curvesTab, m_ratioBars, tabOf({m_differences}),
                                        tabOf({{m_passes, 2}, {m_unpaired, 1}, holds, {m_holdings, 1}}), m_history,
                                        m_factorsTab, tabOf({m_answers}), tabOf({m_quality})})
        m_stack->addWidget(tab);
    setLayout(down({across({m_tabs, BoxItem::space(), m_figure}, 10, {16, 6, 16, 4}), {m_stack, 1}}));
    connectParts();
}

void CompareDetails::connectParts()
{
    connect(m_tabs, &QTabBar::currentChanged, m_stack, &QStackedWidget::setCurrentIndex);
    connect(m_tabs, &QTabBar::currentChanged, this, &CompareDetails::showTab);
    connect(m_figure, &QComboBox::activated, this, [this] {
        m_hasChosenFigure = true;
        showTab();
    });
    connect(m_scope, &QComboBox::activated, this, [this] {
        m_hasChosenScope = true;
        showCell();
    });
    connect(&m_curves->view(), &PictureView::spotClicked, m_grid, &RatioGridView::selectCell);
    connect(m_grid, &RatioGridView::cellChosen, this, &CompareDetails::showCell);
    connect(m_grid, &TableView::rowActivated, this, [this] {
        if (const auto cell = selectedCell(true))
            emit cellOpened(cell->first, cell->second);
    });
    connect(m_settle, &QPushButton::clicked, this, [this] { emit settlingRequested(m_grid->currentCell()); });
    connect(m_study, &QComboBox::activated, this, &CompareDetails::showFactors);
    connect(m_historySide, &QComboBox::activated, this, &CompareDetails::askForHistory);
}

void CompareDetails::setContent(std::shared_ptr<const SideBySide> content, bool growing)
{
    const bool isOther = !m_content || m_content->choices != content->choices;
    m_content = std::move(content);
    const SessionComparison& comparison = *m_content->comparison();
    m_offersSettling = !growing && settlementOf(comparison).settled > 1;
    QStringList figures;
    for (const auto& [mode, metric] : m_content->figures())
        figures << ratioTitle(mode, metric);
    offerChoices(m_figure, figures);
    offerChoices(m_historySide, {comparison.nameB, comparison.nameA});
    QStringList studies;
    for (const auto& [side, study] : m_content->studies)
        studies << text("%1: %2", side, study.title());
    offerChoices(m_study, studies);
    m_study->setVisible(studies.size() > 1);
    m_scope->setVisible(comparison.rows.size() > 1);
    m_differences->setTable(differencesTable(comparison));
    m_unpaired->setTable(unpairedTable(comparison));
    m_passes->setTable(passBesideTrialsTable(comparison));
    m_passes->setVisible(!m_passes->table().rows.empty());
    m_holdings->setTable(holdingsTable({m_content->a(), m_content->b()}));
    m_answers->setTable(answersTable(m_content->comparisons));
    m_tabs->setTabText(CompareDifferencesTab, titleWithCount("What Differs", m_differences->table().rows.size()));
    m_tabs->setTabText(CompareUnpairedTab, titleWithCount("Not Compared", m_unpaired->table().rows.size()));
    m_tabs->setOffered(CompareUnpairedTab, !m_unpaired->table().rows.empty() || !comparison.hasRatios());
    m_quality->setTable(qualityComparisonTable(comparison));
    m_tabs->setOffered(CompareQualityTab, !comparison.quality.empty());
    m_tabs->setOffered(CompareFactorsTab, !studies.isEmpty());
    m_tabs->setOffered(CompareAnswersTab, m_content->comparisons.size() > 1);
    if (isOther) {
        m_hasChosenFigure = m_hasChosenScope = false;
        m_tabs->setCurrentIndex(growing || comparison.hasRatios() ? CompareCurvesTab
                                : comparison.quality.empty()      ? CompareUnpairedTab
                                                                  : CompareQualityTab);
    }
    chooseDefaults();
    showTab();
}

void CompareDetails::chooseDefaults()
{
    if (const PooledRatio* pool = ratioInFocus(*m_content->comparison()); pool && !m_hasChosenFigure)
        m_figure->setCurrentText(ratioTitle(pool->mode, pool->metric));
    if (!m_hasChosenScope)
        m_scope->setCurrentIndex(static_cast<int>(readableScope(*m_content)));
}

std::pair<Mode, Metric> CompareDetails::chosenFigure() const
{
    return m_content->figures().value(m_figure->currentIndex(), {baselineMode, Metric::Prefill});
}

PageExports CompareDetails::exports()
{
    QWidget* tab = m_stack->currentWidget();
    auto* pane = qobject_cast<PicturePane*>(tab) ? static_cast<PicturePane*>(tab) : tab->findChild<PicturePane*>();
    PageExports offered = pane ? pane->exports() : PageExports();
    // The table of passes comes first on its tab, but is mostly hidden.
    auto* table = tab->findChild<TableView*>();
    table = table == m_passes && m_passes->isHidden() ? m_unpaired : table;
    if (table && table != m_grid && !table->table().rows.empty())
        offered.saveTable = [table] { requestExport(table, table->table()); };
    return offered;
}

void CompareDetails::showHistory(const CellHistory& history)
{
    m_history->setPicture(historyChart(history));
    const QStringList sentences = history.sentences();
    m_changes->setText(sentences.mid(std::max<qsizetype>(0, sentences.size() - 3)).join('\n'));
}

void CompareDetails::showTab()
{
    if (!m_content)
        return;
    const int tab = m_tabs->currentIndex();
    const auto [mode, metric] = chosenFigure();
    m_figure->setEnabled(m_figure->count() > 0 &&
                         (tab == CompareCurvesTab || tab == CompareIntervalsTab || tab == CompareHistoryTab));
    m_grid->setGrid(ratioGrid(*m_content->comparison(), mode, metric));
    m_curvesTab->fitTable();
    if (tab == CompareIntervalsTab) {
        BarSpec bars = ratioBars(*m_content->comparison(), mode, metric);
        bars.credit = creditOf({m_content->a(), m_content->b()});
        m_ratioBars->setPicture(std::move(bars));
    } else if (tab == CompareFactorsTab) {
        showFactors();
    }
    if (tab == CompareHistoryTab)
        askForHistory();
    else
        m_historyAsked.clear();
    showCell();
}

void CompareDetails::showCell()
{
    const CellRatio* cell = m_grid->currentCell();
    const SessionComparison& comparison = *m_content->comparison();
    const QString opening = m_content->isJoined() ? " Opening it shows the trials of one session only." : "";
    m_cell->setText(cell ? cellSentence(comparison, *cell) + opening : "Select a cell to read its figures.");
    m_cell->setToolTip(plainTip(cell ? cell->reasons.join('\n') : QString()));
    m_settle->setVisible(m_offersSettling && cell && settlementOf(comparison, cell).settled > 0);
    if (m_tabs->currentIndex() != CompareCurvesTab)
        return;
    const auto [mode, metric] = chosenFigure();
    const ComparedFigure figure{mode, metric, static_cast<ComparedScope>(m_scope->currentIndex()),
                                cell ? cell->row : std::max(0, m_grid->currentComparedRow())};
    m_curves->setPicture(
        std::visit([](auto shown) { return Picture(std::move(shown)); }, comparisonFigure(*m_content, figure)));
    m_curves->view().setSelectedPayload(cell ? cellPayload(*cell) : QVariant());
}

void CompareDetails::showFactors()
{
    if (m_study->currentIndex() < 0)
        return;
    const auto& [side, study] = m_content->studies[m_study->currentIndex()];
    m_studySummary->setText(capitalized(study.summary) + '.');
    m_factorTable->setTable(factorTable(study));
    m_factorsTab->fitTable();
    BarSpec bars = factorBars(study);
    bars.subtitle = side;
    bars.credit = creditOf(m_content->sides);
    m_factorBars->setPicture(std::move(bars));
}

void CompareDetails::askForHistory()
{
    const auto cell = selectedCell(m_historySide->currentIndex() == 0);
    const QVariantList asked = cell ? QVariantList{m_content->choices,      cell->first,
                                                   cell->second.row,        cellPayload(*m_grid->currentCell()),
                                                   m_figure->currentText(), m_content->choice.margin}
                                    : QVariantList{false};
    if (std::exchange(m_historyAsked, asked) == asked)
        return;
    m_history->setPicture(
        ChartSpec{.emptyHint = cell ? "Reading this machine's sessions…"
                                    : "Select a cell under Side by Side to follow it across a machine's sessions."});
    m_changes->clear();
    if (cell)
        emit historyRequested(cell->first, cell->second, m_grid->currentCell()->metric);
}

std::optional<std::pair<int, CellKey>> CompareDetails::selectedCell(bool inB) const
{
    const CellRatio* cell = m_grid->currentCell();
    if (!cell)
        return std::nullopt;
    const ComparedRow& row = m_content->comparison()->rows[cell->row];
    inB = inB ? !row.b.isEmpty() : row.a.isEmpty();
    const Mode mode = inB ? cell->otherMode.value_or(cell->mode) : cell->mode;
    return m_content->originOf(inB ? m_content->b() : m_content->a(),
                               {inB ? row.b : row.a, cell->context, mode, cell->concurrency});
}

} // namespace twinbench
