#include "ui/health/health_view.h"

#include "models/common/text.h"
#include "models/health/probe_series.h"
#include "models/health/reference.h"
#include "models/views/health_charts.h"
#include "models/views/probe_tables.h"
#include "ui/charts/bar_chart.h"
#include "ui/charts/chart_view.h"
#include "ui/common/banner.h"
#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/health/verdict_panel.h"
#include "ui/tables/table_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QStackedWidget>

namespace twinbench {
namespace {

enum HealthTab { ProbeTab, ReadingsTab, HistoryTab, WarmUpsTab };

} // namespace

HealthView::HealthView()
    : m_quick(new QPushButton(glyphIcon(Glyph::Play), "Check Now")), m_sustained(new QPushButton("Sustained Check")),
      m_stop(new QPushButton(glyphIcon(Glyph::Stop), "Stop Check")), m_twinButton(new QPushButton),
      m_toolsButton(new QPushButton("More")), m_twinMenu(new QMenu(this)), m_toolsMenu(new QMenu(this)),
      m_beforeSweep(new QCheckBox("Check before each sweep")), m_banner(new Banner("Health notice")),
      m_verdict(new VerdictPanel), m_tabs(new Segments("Health details", {"Probe", "Readings", "History", "Warm-ups"})),
      m_microbenchmark(new QComboBox), m_bars(new BarChart), m_trace(new ChartView), m_readings(new TableView),
      m_host(new TableView), m_historyChart(new ChartView), m_history(new TableView), m_warmUps(new ChartView)
{
    setAccessibleName("Health");
    m_banner->addDismissButton();
    QSplitter* halves = splitterOf("health", Qt::Horizontal, m_verdict, makeDetails());
    halves->setSizes({400, 600});
    setLayout(down({makeToolbar(), hairline(), m_banner, {halves, 1}}));
    setWarmUps({});
    setTwin(std::nullopt);
    refreshButtons();
}

QLayout* HealthView::makeToolbar()
{
    m_quick->setToolTip("Measures compute and memory bandwidth for about ten seconds, with no server involved.");
    m_sustained->setToolTip("Keeps up the load for a minute, to show throttling as a curve.");
    m_twinButton->setToolTip(
        "The machine to judge this one by. Without a twin, its own healthy past is the reference.");
    m_twinButton->setAccessibleName("Twin");
    m_twinButton->setMenu(m_twinMenu);
    m_toolsButton->setMenu(m_toolsMenu);
    connect(m_quick, &QPushButton::clicked, this, [this] { emit checkRequested(false); });
    connect(m_sustained, &QPushButton::clicked, this, [this] { emit checkRequested(true); });
    connect(m_stop, &QPushButton::clicked, this, &HealthView::stopRequested);
    return across({m_quick, m_stop, m_sustained, m_twinButton, m_toolsButton, BoxItem::space(), m_beforeSweep}, 8,
                  {14, 10, 14, 10});
}

QWidget* HealthView::makeDetails()
{
    m_microbenchmark->setAccessibleName("Reading");
    m_microbenchmark->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_microbenchmark->setMinimumContentsLength(14);
    m_readings->setAccessibleName("Probe readings");
    m_host->setAccessibleName("Host facts");
    m_host->wrapLastColumn();
    m_history->setAccessibleName("Hardware checks");
    m_history->setEmptyHint("Every check is listed here, with those of the open session.");
    m_readings->setEmptyHint("The medians of a check appear here.");

    auto* stack = new QStackedWidget;
    stack->addWidget(panelOf(down({m_bars, {m_trace, 1}})));
    QSplitter* tables = splitterOf("health-readings", Qt::Vertical, m_readings, m_host);
    tables->setSizes({360, 640});
    stack->addWidget(tables);
    QSplitter* history = splitterOf("health-history", Qt::Vertical, m_historyChart, m_history);
    history->setSizes({500, 500});
    stack->addWidget(history);
    stack->addWidget(m_warmUps);
    connect(m_tabs, &Segments::currentChanged, this, [this, stack](int tab) {
        stack->setCurrentIndex(tab);
        refreshCharts();
    });
    connect(m_microbenchmark, &QComboBox::activated, this, &HealthView::refreshCharts);
    connect(m_history, &TableView::rowChosen, this, &HealthView::showRow);
    connect(m_historyChart, &ChartView::pointClicked, this, [this](const QVariant& row) { showRow(row.toInt()); });
    QSizePolicy kept = m_microbenchmark->sizePolicy();
    kept.setRetainSizeWhenHidden(true);
    m_microbenchmark->setSizePolicy(kept);
    return panelOf(down({across({m_tabs, BoxItem::space(), m_microbenchmark}, 8, {12, 10, 14, 6}), {stack, 1}}));
}

void HealthView::setProbes(QList<ProbeRecord> probes)
{
    // An older probe that is shown stays selected. If the newest was shown, the view moves on to the new newest.
    const QDateTime shown = m_row > 0 && shownProbe() ? shownProbe()->startedAt : QDateTime();
    m_probes = std::move(probes);
    m_history->setTable(probeHistoryTable(m_probes));
    selectProbe(shown);
}

void HealthView::selectProbe(const QDateTime& startedAt)
{
    const auto found = std::find_if(m_probes.cbegin(), m_probes.cend(),
                                    [&](const ProbeRecord& probe) { return probe.startedAt == startedAt; });
    showRow(found == m_probes.cend() ? 0 : static_cast<int>(found - m_probes.cbegin()));
}

const ProbeRecord* HealthView::shownProbe() const
{
    return m_row < m_probes.size() ? &m_probes[m_row] : nullptr;
}

void HealthView::setTwin(std::optional<ProbeRecord> twin)
{
    m_twin = std::move(twin);
    m_twinButton->setText(m_twin ? "Twin: " + oneLine(m_twin->machine.name, 24).replace('&', "&&") : "Twin: none");
    refresh();
}

void HealthView::setWarmUps(const QList<WarmUp>& warmUps)
{
    m_warmUps->setSpec(warmUpChart(warmUps));
}

void HealthView::showActivity(const QString& title, const QString& words)
{
    m_active = !title.isEmpty();
    refreshButtons();
    if (m_active)
        m_verdict->showNotice(title, words);
    else
        refresh();
}

void HealthView::showGrowing(const ProbeRecord& soFar, Microbenchmark microbenchmark)
{
    m_tabs->setCurrentIndex(ProbeTab);
    m_bars->hide();
    m_microbenchmark->hide();
    m_trace->setSpec(traceChart(soFar, microbenchmark));
}

void HealthView::setSweepRunning(bool running)
{
    m_sweepRunning = running;
    refreshButtons();
}

void HealthView::showEvent(QShowEvent* event)
{
    QWidget::showEvent(event);
    emit opened();
}

void HealthView::showRow(int row)
{
    m_row = row;
    m_history->selectSourceRow(shownProbe() ? row : -1);
    refresh();
}

void HealthView::refresh()
{
    const ProbeRecord* probe = shownProbe();
    if (m_active)
        return;
    if (probe) {
        m_verdict->showProbe(*probe);
    } else {
        m_verdict->showNotice("Not checked yet",
                              "A machine can sit at a third of its clock and look perfectly normal. Check Now measures "
                              "compute and memory bandwidth in about ten seconds, and judges them by a twin or by this "
                              "machine's own past.");
    }
    m_readings->setTable(probe ? readingsTable(*probe) : Table());
    m_host->setTable(probe ? hostTable(*probe) : Table());

    const QVariant chosen = m_microbenchmark->currentData();
    m_microbenchmark->clear();
    if (probe) {
        for (const ProbeSeries& series : probe->series)
            m_microbenchmark->addItem(titleOf(series), static_cast<int>(series.microbenchmark));
        const ProbeSeries* compute = computeSeries(*probe);
        const int kept = m_microbenchmark->findData(chosen);
        m_microbenchmark->setCurrentIndex(kept >= 0 ? kept
                                          : compute
                                              ? m_microbenchmark->findData(static_cast<int>(compute->microbenchmark))
                                              : 0);
    }
    refreshCharts();
}

void HealthView::refreshCharts()
{
    const ProbeRecord* probe = shownProbe();
    const auto microbenchmark = m_microbenchmark->count() > 0
                                    ? static_cast<Microbenchmark>(m_microbenchmark->currentData().toInt())
                                    : Microbenchmark::CpuMatmul;
    const int tab = m_tabs->currentIndex();
    m_microbenchmark->setVisible(probe && (tab == ProbeTab || tab == HistoryTab));
    if (tab == HistoryTab) {
        m_historyChart->setSpec(probeHistoryChart(m_probes, microbenchmark));
        m_historyChart->setSelectedPayload(m_row);
    }
    // The charts normally draw the reference that the verdict used. A twin that was refused as the reference, because
    // its own probe is bad, is drawn instead, so that the analyst can see why.
    const bool sickTwin = m_twin && probe && !probe->reference.twin && !canBeBaseline(*m_twin);
    const ProbeRecord* twin = sickTwin && m_twin->startedAt != probe->startedAt ? &*m_twin : nullptr;
    m_bars->setSpec(probe ? probeBars(*probe, twin) : BarSpec());
    m_bars->setVisible(probe != nullptr);
    m_trace->setSpec(probe ? traceChart(*probe, microbenchmark, twin)
                           : ChartSpec{.emptyHint = "Every sample of a check appears here."});
}

void HealthView::refreshButtons()
{
    m_quick->setVisible(!m_active);
    m_stop->setVisible(m_active);
    m_quick->setEnabled(!m_sweepRunning);
    m_sustained->setEnabled(!m_active && !m_sweepRunning);
    m_twinButton->setEnabled(!m_active);
    m_toolsButton->setEnabled(!m_active);
}

} // namespace twinbench
