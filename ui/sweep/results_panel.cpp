#include "ui/sweep/results_panel.h"

#include "models/common/text.h"
#include "models/editor/evidence.h"
#include "models/export/export_request.h"
#include "models/views/trace_charts.h"
#include "models/views/wording.h"
#include "ui/charts/chart_view.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/health/host_pane.h"
#include "ui/sweep/curves_pane.h"
#include "ui/tables/table_view.h"

#include <QStackedWidget>

namespace twinbench {
namespace {

enum ResultsTab { CurvesTab, SavingTab, PenaltyTab, FindingsTab };

/// The live trace is redrawn only this often, because drawing takes CPU time from the server that is being measured.
constexpr int traceIntervalMs = 330;

} // namespace

ResultsPanel::ResultsPanel(SweepDocument& document)
    : m_document(document), m_tabs(new Segments("Results")), m_stack(new QStackedWidget),
      m_curves(new CurvesPane(document)),
      m_trace(new ChartView), m_ratios{{{ModeRatioKind::CacheSaving, new ChartView, new TableView},
                                        {ModeRatioKind::ColdStartPenalty, new ChartView, new TableView}}},
      m_findings(new TableView), m_host(new HostPane(1))
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    QSplitter* curves = splitterOf("trace", Qt::Vertical, m_curves, panelOf(across({{m_trace, 2}, {m_host, 1}}, 0)));
    curves->setSizes({680, 300});
    m_trace->setZoomsOnlyX(true);
    addTab("Curves", curves);
    addRatioTab(m_ratios[0], "Cache saving");
    addRatioTab(m_ratios[1], "Cold start");
    addTab("Findings", m_findings);
    m_findings->setAccessibleName("Findings");
    m_findings->wrapLastColumn();
    QSizePolicy kept = m_curves->controls()->sizePolicy();
    kept.setRetainSizeWhenHidden(true);
    m_curves->controls()->setSizePolicy(kept);
    setLayout(down({across({m_tabs, BoxItem::space(), m_curves->controls()}, 8, {12, 8, 10, 2}), {m_stack, 1}}));

    m_traceTimer.setSingleShot(true);
    m_traceTimer.setInterval(traceIntervalMs);
    connect(&m_traceTimer, &QTimer::timeout, this, &ResultsPanel::refreshTrace);
    connect(&document, &SweepDocument::progressChanged, this, [this] {
        if (!m_traceTimer.isActive())
            m_traceTimer.start();
    });
    connect(m_tabs, &Segments::currentChanged, this, &ResultsPanel::refresh);
    connect(m_findings, &TableView::rowChosen, this,
            [this](int row) { m_document.selectCell(m_findingCells.value(row)); });
    connect(&document, &SweepDocument::changed, this, &ResultsPanel::refresh);
    connect(&document, &SweepDocument::selectionChanged, this, &ResultsPanel::refresh);
    refresh();
}

void ResultsPanel::addTab(const QString& title, QWidget* tab)
{
    m_stack->addWidget(tab);
    m_tabs->addTab(title);
    // Without this, a tab bar that is not yet shown would keep its old width.
    m_tabs->updateGeometry();
}

QList<ChartView*> ResultsPanel::charts()
{
    QList<ChartView*> charts = m_curves->charts();
    for (RatioPane& pane : m_ratios) {
        refreshRatios(pane);
        charts << pane.chart;
    }
    charts << m_trace;
    charts.removeIf([](const ChartView* chart) { return chart->spec().isEmpty(); });
    return charts;
}

void ResultsPanel::addRatioTab(RatioPane& pane, const QString& title)
{
    QSplitter* halves = splitterOf(nameOf(pane.kind), Qt::Vertical, pane.chart, pane.table);
    halves->setSizes({580, 420});
    pane.table->setAccessibleName(title);
    addTab(title, halves);
    pane.chart->setExportRequest({.kind = ExportKind::Chart, .figure = {*fromName<ChartKind>(nameOf(pane.kind))}});
    connect(pane.table, &TableView::rowChosen, this,
            [this, &pane](int row) { m_document.selectCell(pane.cells.value(row)); });
    connect(pane.chart, &ChartView::pointClicked, this,
            [this](const QVariant& payload) { m_document.selectCell(payload.value<CellKey>()); });
}

void ResultsPanel::refresh()
{
    const int tab = m_tabs->currentIndex();
    m_stack->setCurrentIndex(tab);
    m_curves->controls()->setVisible(tab == CurvesTab);
    m_host->showSession(m_document.session());
    m_host->setVisible(!m_document.session().machineLog().host.isEmpty());
    const FindingList findings = findingsOf(m_document.session());
    const QString title = findings.cells.isEmpty() ? "Findings" : text("Findings (%1)", findings.cells.size());
    if (m_tabs->tabText(FindingsTab) != title)
        m_tabs->setTabText(FindingsTab, title);
    if (tab == FindingsTab) {
        m_findingCells = findings.cells;
        m_findings->setTable(findings.table);
        m_findings->setEmptyHint(m_document.session().runs().isEmpty()
                                     ? "Whatever could make a number wrong is listed here as the sweep runs."
                                     : "No trial or cell has a finding.");
    } else if (tab == SavingTab || tab == PenaltyTab) {
        refreshRatios(m_ratios[tab - SavingTab]);
    } else if (m_document.state() != SweepDocument::State::Running || m_document.selectedTrial() != 0) {
        refreshTrace();
    }
}

void ResultsPanel::refreshRatios(RatioPane& pane)
{
    const Session& session = m_document.session();
    const auto cell = m_document.selectedCell();
    pane.cells.clear();
    for (const ModeRatio& ratio : modeRatios(session, pane.kind))
        pane.cells << ratio.cell;
    pane.chart->setSpec(modeRatioChart(session, pane.kind));
    pane.chart->setSelectedPayload(cell ? QVariant::fromValue(*cell) : QVariant());
    pane.table->setTable(modeRatioSummary(session, pane.kind));
    pane.table->setVisible(!pane.cells.isEmpty());
}

void ResultsPanel::refreshTrace()
{
    // Imported figures have no trials to trace.
    m_trace->setHidden(m_document.session().isImported());
    const Session& session = m_document.session();
    if (m_document.state() == SweepDocument::State::Running && m_document.selectedTrial() == 0) {
        const Progress& progress = m_document.progress();
        m_trace->setSpec(liveChart(progress, std::max(0, placeOfRow(session, progress.row))));
    } else if (const RoundResult* round = chosenRound(m_document)) {
        m_trace->setSpec(roundChart(*round, chosenTrial(m_document), placeOfRow(session, round->first().cell.row)));
    } else {
        m_trace->setSpec({.emptyHint = "The running trial's speed appears here, and afterwards the gaps between the "
                                       "selected trial's tokens."});
    }
}

} // namespace twinbench
