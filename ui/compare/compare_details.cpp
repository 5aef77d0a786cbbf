#include "ui/compare/compare_details.h"

#include "models/common/text.h"
#include "models/compare/settlement.h"
#include "ui/charts/bar_chart.h"
#include "ui/charts/chart_view.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/common/widget_parts.h"
#include "ui/compare/linked_charts_view.h"
#include "ui/compare/ratio_grid_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>

namespace twinbench {
namespace {

enum CompareTab {
    CompareCurvesTab,
    CompareIntervalsTab,
    CompareDifferencesTab,
    CompareUnpairedTab,
    CompareHistoryTab,
    CompareFactorsTab
};

QScrollArea* inScrollArea(QWidget* content)
{
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    return area;
}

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
      m_tabs(new Segments("Comparison details", {"Side by Side", "Intervals", {}, {}, "History", "Factors"})),
      m_figure(choiceBox("Figure", 15)), m_overlay(new QCheckBox("Overlay")), m_curves(new LinkedChartsView),
      m_grid(new RatioGridView), m_cell(paragraph("cell")), m_settle(new QPushButton("Settle This One…")),
      m_ratioBars(new BarChart), m_differences(new TableView), m_unpaired(new TableView), m_holdings(new TableView),
      m_study(choiceBox("Factor study", 52)), m_studySummary(paragraph("factors")), m_factorTable(new TableView),
      m_factorBars(new BarChart), m_historySide(choiceBox("History of", 20)), m_history(new ChartView),
      m_changes(paragraph("changes"))
{
    m_differences->setEmptyHint(nothingDiffers);
    m_unpaired->setEmptyHint("Every measured cell was compared.");
    auto* stack = new QStackedWidget;
    QLabel* holds = titleLabel(1);
    holds->setText("What each side holds");
    for (QWidget* tab : {makeCurvesTab(), tabOf({inScrollArea(m_ratioBars)}), tabOf({m_differences}),
                         tabOf({{m_unpaired, 1}, holds, {m_holdings, 1}}), makeHistoryTab(), makeFactorsTab()})
        stack->addWidget(tab);
    setLayout(down({across({m_tabs, BoxItem::space(), m_overlay, m_figure}, 10, {16, 8, 16, 8}), {stack, 1}}));

    connect(m_tabs, &QTabBar::currentChanged, stack, &QStackedWidget::setCurrentIndex);
    connect(m_tabs, &QTabBar::currentChanged, this, &CompareDetails::showTab);
    connect(m_figure, &QComboBox::activated, this, &CompareDetails::showTab);
    connect(m_overlay, &QCheckBox::toggled, this, &CompareDetails::showTab);
}

QWidget* CompareDetails::makeCurvesTab()
{
    m_split = splitterOf("compareCurves", Qt::Vertical, m_curves, m_grid);
    m_split->setSizes({2000, 1000});
    connect(m_curves, &LinkedChartsView::pointClicked, m_grid, &RatioGridView::selectCell);
    connect(m_grid, &RatioGridView::cellChosen, this, &CompareDetails::showCell);
    connect(m_grid, &TableView::rowActivated, this, [this] {
        if (const auto cell = selectedCell(true))
            emit cellOpened(cell->first, cell->second);
    });
    connect(m_settle, &QPushButton::clicked, this, [this] { emit settlingRequested(m_grid->currentCell()); });
    return tabOf({{m_split, 1}, across({{m_cell, 1}, m_settle}, 12, {2, 0, 2, 0})});
}

QWidget* CompareDetails::makeFactorsTab()
{
    connect(m_study, &QComboBox::activated, this, &CompareDetails::showFactors);
    return tabOf(
        {across({m_study, BoxItem::space()}), m_studySummary, {m_factorTable, 1}, {inScrollArea(m_factorBars), 1}});
}

QWidget* CompareDetails::makeHistoryTab()
{
    connect(m_historySide, &QComboBox::activated, this, &CompareDetails::askForHistory);
    return tabOf(
        {across({new PlainLabel("The selected cell in"), m_historySide, BoxItem::space()}), {m_history, 1}, m_changes});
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

    m_differences->setTable(differencesTable(comparison));
    m_unpaired->setTable(unpairedTable(comparison));
    m_holdings->setTable(holdingsTable({m_content->a(), m_content->b()}));
    m_tabs->setTabText(CompareDifferencesTab, titleWithCount("What Differs", m_differences->table().rows.size()));
    m_tabs->setTabText(CompareUnpairedTab, titleWithCount("Not Compared", m_unpaired->table().rows.size()));
    m_tabs->setTabVisible(CompareFactorsTab, !studies.isEmpty());
    if (isOther && !growing && !comparison.hasRatios())
        m_tabs->setCurrentIndex(CompareUnpairedTab);
    // Many curves cannot be told apart, and it is the grid that gets read.
    constexpr int manyRows = 8;
    if (isOther && comparison.rows.size() > manyRows)
        m_split->setSizes({2000, 2500});
    showTab();
}

void CompareDetails::showHistory(const CellHistory& history)
{
    m_history->setSpec(historyChart(history));
    const QStringList sentences = history.sentences();
    setTextOrHide(m_changes, sentences.mid(std::max<qsizetype>(0, sentences.size() - 4)).join('\n'));
}

void CompareDetails::showTab()
{
    if (!m_content)
        return;
    const int tab = m_tabs->currentIndex();
    const auto [mode, metric] = m_content->figures().value(m_figure->currentIndex(), {baselineMode, Metric::Prefill});
    m_overlay->setVisible(tab == CompareCurvesTab);
    m_figure->setEnabled(m_figure->count() > 0 &&
                         (tab == CompareCurvesTab || tab == CompareIntervalsTab || tab == CompareHistoryTab));
    m_grid->setGrid(ratioGrid(*m_content->comparison(), mode, metric));
    if (tab == CompareCurvesTab)
        m_curves->setSpecs(sideBySideCurves(*m_content, mode, metric, m_overlay->isChecked()));
    else if (tab == CompareIntervalsTab)
        m_ratioBars->setSpec(ratioBars(*m_content->comparison(), mode, metric));
    else if (tab == CompareFactorsTab)
        showFactors();
    if (tab == CompareHistoryTab)
        askForHistory();
    else
        m_historyAsked.clear();
    showCell();
}

void CompareDetails::showCell()
{
    const CellRatio* cell = m_grid->currentCell();
    m_curves->setSelectedPayload(cell ? cellPayload(*cell) : QVariant());
    const QString opening = m_content->isJoined() ? " Opening it shows the trials of one session only." : "";
    m_cell->setText(cell ? cellSentence(*m_content->comparison(), *cell) + opening
                         : "Select a cell to read its figures.");
    m_settle->setVisible(m_offersSettling && cell && settlementOf(*m_content->comparison(), cell).settled > 0);
}

void CompareDetails::showFactors()
{
    if (m_study->currentIndex() < 0)
        return;
    const FactorStudy& study = m_content->studies[m_study->currentIndex()].second;
    m_studySummary->setText(capitalized(study.summary) + '.');
    m_factorTable->setTable(factorTable(study));
    m_factorBars->setSpec(factorBars(study));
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
    m_history->setSpec(
        {.emptyHint = cell ? "Reading this machine's sessions…"
                           : "Select a cell under Side by Side to follow it across a machine's sessions."});
    setTextOrHide(m_changes, {});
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
