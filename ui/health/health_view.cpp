#include "ui/health/health_view.h"

#include "models/common/text.h"
#include "models/health/probe_series.h"
#include "models/health/reference.h"
#include "models/views/health_charts.h"
#include "models/views/probe_tables.h"

#include "models/views/warm_up_views.h"
#include "ui/common/banner.h"
#include "ui/common/export_event.h"
#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/common/widget_parts.h"
#include "ui/export/picture_pane.h"
#include "ui/export/picture_view.h"
#include "ui/health/evidence_pane.h"
#include "ui/health/first_check_guide.h"
#include "ui/health/verdict_panel.h"
#include "ui/tables/table_over_figure.h"
#include "ui/tables/table_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QStackedWidget>

namespace twinbench {
namespace {

enum HealthTab { ProbeTab, CheckEvidenceTab, MachineTab, HistoryTab, WarmUpsTab, GuideInPlaceOfProbe };
enum HealthForm { AgainstReference, EverySample };

} // namespace

HealthView::HealthView()
    : m_quick(new QPushButton(glyphIcon(Glyph::Play), "Check Now")), m_sustained(new QPushButton("Sustained Check")),
      m_stop(new QPushButton(glyphIcon(Glyph::Stop), "Stop Check")), m_twinButton(new QPushButton),
      m_toolsButton(new QPushButton("More")), m_twinMenu(new QMenu(this)), m_toolsMenu(new QMenu(this)),
      m_beforeSweep(new QCheckBox("Check before each sweep")), m_banner(new Banner("Health notice")),
      m_verdict(new VerdictPanel),
      m_tabs(new Segments("Health details", {"This Check", "Evidence", "Machine", "History", "Warm-ups"})),
      m_stack(new QStackedWidget), m_readings(new TableView),
      m_form(new Segments("What the figure shows", {"Against the Reference", "Every Sample"})),
      m_figure(new PicturePane("Figure of the check", {m_form, BoxItem::space()})),
      m_checkTab(new TableOverFigure(m_readings, m_figure)), m_evidence(new CheckEvidencePane), m_host(new TableView),
      m_history(new TableView), m_microbenchmark(choiceBox("Test", 16)),
      m_historyChart(new PicturePane("Figure of all checks", {m_microbenchmark, BoxItem::space()})),
      m_historyTab(new TableOverFigure(m_history, m_historyChart)), m_warmUpTable(new TableView),
      m_warmUpChart(new PicturePane("Figure of the warm-ups")),
      m_warmUpTab(new TableOverFigure(m_warmUpTable, m_warmUpChart))
{
    setAccessibleName("Health");
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    m_banner->addDismissButton();
    setLayout(down({makeToolbar(), m_banner, m_verdict, hairline(), {makeDetails(), 1}}));
    setWarmUps({});
    setTwin(std::nullopt);
    refreshButtons();
}

QLayout* HealthView::makeToolbar()
{
    m_quick->setToolTip("Measures compute and memory bandwidth for about ten seconds, with no server involved.");
    m_sustained->setToolTip("Keeps up the load for a minute, to show whether the machine slows down as it heats up.");
    m_twinButton->setToolTip(
        "Another machine of this kind, to judge this one by. Without one, its own earlier checks are used.");
    m_twinButton->setAccessibleName("Twin");
    m_twinButton->setMenu(m_twinMenu);
    m_toolsButton->setMenu(m_toolsMenu);
    connect(m_quick, &QPushButton::clicked, this, [this] { emit checkRequested(false); });
    connect(m_sustained, &QPushButton::clicked, this, [this] { emit checkRequested(true); });
    connect(m_stop, &QPushButton::clicked, this, &HealthView::stopRequested);
    return across({m_quick, m_stop, m_sustained, m_twinButton, m_toolsButton, BoxItem::space(), m_beforeSweep}, 8,
                  {16, 8, 16, 6});
}

QWidget* HealthView::makeDetails()
{
    m_readings->setAccessibleName("Readings");
    m_readings->setSelectionMode(QAbstractItemView::SingleSelection);
    m_host->wrapLastColumn();
    m_history->setAccessibleName("Hardware checks");

    for (QWidget* tab : QList<QWidget*>{m_checkTab, m_evidence, panelOf(across({m_host}, 0, {12, 0, 12, 0})),
                                        m_historyTab, m_warmUpTab, firstCheckGuide()})
        m_stack->addWidget(tab);

    connect(m_tabs, &Segments::currentChanged, this, &HealthView::refreshCharts);
    connect(m_form, &Segments::currentChanged, this, &HealthView::refreshCharts);
    connect(m_readings, &TableView::rowChosen, this, [this] {
        m_form->setCurrentIndex(EverySample);
        refreshCharts();
    });
    connect(m_microbenchmark, &QComboBox::activated, this, &HealthView::refreshCharts);
    connect(m_history, &TableView::rowChosen, this, &HealthView::showRow);
    connect(&m_historyChart->view(), &PictureView::spotClicked, this,
            [this](const QVariant& row) { showRow(row.toInt()); });
    connect(m_warmUpTable, &TableView::rowChosen, this, &HealthView::showWarmUp);
    return panelOf(down({across({m_tabs, BoxItem::space()}, 8, {16, 6, 16, 4}), {m_stack, 1}}));
}

PageExports HealthView::exports()
{
    const auto* tab = m_stack->currentWidget();
    auto* pane = tab->findChild<PicturePane*>();
    PageExports offered = pane ? pane->exports() : PageExports();
    if (auto* table = tab->findChild<TableView*>(); table && !table->table().rows.empty())
        offered.saveTable = [table] { requestExport(table, table->table()); };
    return offered;
}

void HealthView::setProbes(QList<ProbeRecord> probes)
{
    // An older probe that is shown stays selected. If the newest was shown, the view moves on to the new newest.
    const QDateTime shown = m_row > 0 && shownProbe() ? shownProbe()->startedAt : QDateTime();
    m_probes = std::move(probes);
    m_history->setTable(probeHistoryTable(m_probes));
    m_history->setVisible(!m_probes.isEmpty());
    m_historyTab->fitTable();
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
    m_warmUps = warmUps;
    m_latestWarmUps = latestWarmUps(warmUps);
    m_warmUpTable->setTable(warmUpTable(m_latestWarmUps, warmUps));
    if (m_warmUpTable->currentSourceRow() < 0 && !warmUps.isEmpty())
        m_warmUpTable->selectSourceRow(0);
    m_warmUpTable->setVisible(!warmUps.isEmpty());
    m_warmUpTab->fitTable();
    showWarmUp();
}

void HealthView::showWarmUp()
{
    m_warmUpChart->setPicture(warmUpChart(m_latestWarmUps.value(m_warmUpTable->currentSourceRow()), m_warmUps));
}

void HealthView::expect(int seconds)
{
    m_verdict->expect(seconds);
}

void HealthView::showActivity(const QString& title, const QString& words)
{
    m_active = !title.isEmpty();
    refreshButtons();
    if (!m_active)
        m_verdict->expect(0);
    if (m_active)
        m_verdict->showNotice(title, words);
    else
        refresh();
}

void HealthView::showGrowing(const ProbeRecord& soFar, Microbenchmark microbenchmark)
{
    m_tabs->setCurrentIndex(ProbeTab);
    m_stack->setCurrentIndex(ProbeTab);
    m_readings->hide();
    m_form->hide();
    m_figure->setPicture(traceChart(soFar, microbenchmark));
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
        m_evidence->showProbe(*probe);
    } else {
        m_verdict->showNotice(
            "Not checked yet",
            "A machine can run at a third of its speed and look normal. Check Now measures its compute "
            "and memory bandwidth, and compares them with its earlier checks or with a twin.");
    }
    for (const int tab : {CheckEvidenceTab, MachineTab})
        m_tabs->setOffered(tab, probe != nullptr);
    const Table readings = probe ? readingsTable(*probe) : Table();
    const bool isOther = readings != m_readings->table();
    m_readings->setTable(readings);
    m_readings->setVisible(probe != nullptr);
    m_checkTab->fitTable();
    m_host->setTable(probe ? hostTable(*probe) : Table());
    const bool hasBars = probe && !probeBars(*probe, sickTwin()).bars.empty();
    m_form->setVisible(hasBars);
    if (probe && isOther)
        offerTests(*probe);
    // Where the speed fell or swung, the samples show it and the medians do not.
    if (isOther || !hasBars)
        m_form->setCurrentIndex(hasBars && verdictOf(*probe) != Health::Throttling ? AgainstReference : EverySample);
    refreshCharts();
}

void HealthView::offerTests(const ProbeRecord& probe)
{
    const ProbeSeries* compute = computeSeries(probe);
    const int first = compute ? static_cast<int>(compute - probe.series.data()) : 0;
    const QVariant chosen = m_microbenchmark->currentData();
    m_microbenchmark->clear();
    for (const ProbeSeries& series : probe.series)
        m_microbenchmark->addItem(titleOf(series), static_cast<int>(series.microbenchmark));
    const int kept = m_microbenchmark->findData(chosen);
    m_microbenchmark->setCurrentIndex(kept >= 0 ? kept : first);
    m_readings->selectSourceRow(probe.series.empty() ? -1 : first);
}

const ProbeRecord* HealthView::sickTwin() const
{
    const ProbeRecord* probe = shownProbe();
    const bool isSick = m_twin && probe && !probe->reference.twin && !canBeBaseline(*m_twin);
    return isSick && m_twin->startedAt != probe->startedAt ? &*m_twin : nullptr;
}

void HealthView::refreshCharts()
{
    const ProbeRecord* probe = shownProbe();
    const int tab = m_tabs->currentIndex();
    m_stack->setCurrentIndex(tab == ProbeTab && !probe ? GuideInPlaceOfProbe : tab);
    m_microbenchmark->setVisible(probe != nullptr);
    if (m_tabs->currentIndex() == HistoryTab) {
        m_historyChart->setPicture(
            probeHistoryChart(m_probes, static_cast<Microbenchmark>(m_microbenchmark->currentData().toInt())));
        m_historyChart->view().setSelectedPayload(m_row);
    }
    // The figures normally draw the reference that the verdict used. A sick twin is drawn instead, so that the analyst
    // can see why it was refused.
    const int row = std::max(0, m_readings->currentSourceRow());
    if (!probe || row >= std::ssize(probe->series))
        m_figure->setPicture(ChartSpec{.emptyHint = "The readings of a check appear here."});
    else if (m_form->currentIndex() == AgainstReference)
        m_figure->setPicture(probeBars(*probe, sickTwin()));
    else
        m_figure->setPicture(traceChart(*probe, probe->series[row].microbenchmark, sickTwin()));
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
