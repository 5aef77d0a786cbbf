#include "ui/sweep/curves_pane.h"

#include "models/export/export_request.h"
#include "models/views/wording.h"
#include "ui/charts/chart_legend.h"
#include "ui/charts/chart_view.h"
#include "ui/common/layouts.h"
#include "ui/common/metric_choice.h"

#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>

namespace twinbench {
namespace {

/// With more rows than this, all but the selected one fade until the analyst says otherwise.
constexpr int mostRowsAtOnce = 8;

QList<Metric> mainFigures(Mode shown, Across across)
{
    if (startsCold(shown))
        return {Metric::Ttft, Metric::Load, Metric::Decode};
    return {Metric::Ttft, across == Across::Concurrency ? Metric::Aggregate : Metric::Prefill, Metric::Decode};
}

} // namespace

CurvesPane::CurvesPane(SweepDocument& document)
    : m_document(document), m_legend(new ChartLegend), m_legendArea(new QScrollArea), m_figure(new QComboBox),
      m_across(new QComboBox), m_controls(new QWidget), m_modeKey(new ChartLegend)
{
    QList<BoxItem> columns;
    for (int index = 0; index < 3; ++index) {
        auto* chart = new ChartView;
        chart->useLegend(m_legend);
        connect(chart, &ChartView::pointClicked, this,
                [this](const QVariant& payload) { m_document.selectCell(payload.value<CellKey>()); });
        m_charts << chart;
        columns << BoxItem(chart, 1);
    }
    m_legendArea->setWidget(m_legend);
    m_legendArea->setWidgetResizable(true);
    m_legendArea->setFrameShape(QFrame::NoFrame);
    m_legendArea->setFocusPolicy(Qt::NoFocus);
    m_legendArea->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_modeKey->setAccessibleName("Modes");
    auto* legends = across({{m_legendArea, 1}, m_modeKey}, 0);
    legends->setAlignment(m_modeKey, Qt::AlignTop);
    setLayout(down({{across(columns, 0), 1}, legends}));

    m_figure->setAccessibleName("Plotted figure");
    m_figure->addItem("Overview");
    offerMetrics(m_figure, document.metrics());
    m_figure->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_figure->setMinimumContentsLength(7);
    m_across->setAccessibleName("X axis");
    m_across->addItems({"by context", "by quant", "by streams"});
    m_controls->setLayout(across({m_figure, m_across, optionsButton()}, 6));

    const auto refreshIfShown = [this] {
        if (isVisible())
            refresh();
    };
    for (QComboBox* choice : {m_figure, m_across})
        connect(choice, &QComboBox::currentIndexChanged, this, &CurvesPane::refresh);
    connect(m_modeKey, &ChartLegend::hiddenChanged, this, &CurvesPane::refresh, Qt::QueuedConnection);
    connect(m_legend, &ChartLegend::pointedAt, this, [this](const QString& name) {
        if (name.isEmpty())
            refresh();
    });
    connect(&document, &SweepDocument::changed, this, refreshIfShown);
    connect(&document, &SweepDocument::selectionChanged, this, refreshIfShown);
    connect(&document, &SweepDocument::replaced, this, [this] {
        const bool ladder = m_document.concurrencies().size() > 1 && m_document.tiers().size() == 1;
        m_across->setCurrentIndex(static_cast<int>(ladder ? Across::Concurrency : Across::Context));
        for (ChartView* chart : std::as_const(m_charts))
            chart->resetZoom();
    });
}

QList<ChartView*> CurvesPane::charts()
{
    refresh();
    return m_figure->currentIndex() == 0 ? m_charts : m_charts.first(1);
}

QWidget* CurvesPane::optionsButton()
{
    m_singleTrials = addAction("Single Trials", this, &CurvesPane::refresh);
    m_fade = addAction("Fade All but the Selected Row", this, [this] {
        m_fadeChosen = true;
        refresh();
    });
    m_singleTrials->setCheckable(true);
    m_fade->setCheckable(true);
    addAction("Reset Zoom", Qt::CTRL | Qt::Key_0, this, [this] {
        for (ChartView* chart : std::as_const(m_charts))
            chart->resetZoom();
    });
    auto* button = new QPushButton("View");
    button->setMenu(new QMenu(button));
    button->menu()->addActions(actions());
    return button;
}

void CurvesPane::refresh()
{
    offerMetrics(m_figure, m_document.metrics());
    const Session& session = m_document.session();
    const auto cell = m_document.selectedCell();
    CurveOptions options{.across = static_cast<Across>(m_across->currentIndex()),
                         .tier = cell ? cell->context : m_document.tiers().value(0),
                         .concurrency = m_document.slice().concurrency,
                         .singleTrials = m_singleTrials->isChecked(),
                         .predictedTiers = m_document.tiers()};
    ChartSpec modes;
    for (const Mode mode : m_document.modes()) {
        modes.series.push_back({nameOf(mode), SeriesKind::Trace, chartColour::neutral, dashOf(mode)});
        if (m_modeKey->hiddenNames().contains(nameOf(mode)))
            options.hiddenModes << mode;
    }
    if (!m_fadeChosen)
        m_fade->setChecked(session.rows().size() > mostRowsAtOnce);
    const bool fades = cell && m_fade->isChecked() && options.across != Across::Quant;
    const QString emphasised = fades ? rowTitles(session).value(placeOfRow(session, cell->row)) : QString();

    const QList<Metric> figures = m_figure->currentIndex() > 0 ? QList{chosenMetric(m_figure)}
                                                               : mainFigures(m_document.slice().mode, options.across);
    ChartSpec names;
    for (int index = 0; index < m_charts.size(); ++index) {
        m_charts[index]->setVisible(index < figures.size());
        if (index >= figures.size())
            continue;
        options.figure = figures[index];
        ChartSpec spec = curveChart(session, options);
        if (fades) {
            std::erase_if(spec.series, [row = placeOfRow(session, cell->row)](const ChartSeries& series) {
                return series.name.startsWith('~') && series.colour != row;
            });
        }
        for (const ChartSeries& series : spec.series)
            names.series.push_back(
                {series.name, series.kind, series.colour, series.dash == Dash::Dashed ? Dash::Dashed : Dash::Solid});
        m_charts[index]->setSpec(std::move(spec));
        m_charts[index]->setExportRequest({.kind = ExportKind::Chart, .figure = {.slice = {{{options.figure}}}}});
        m_charts[index]->setSelectedPayload(cell ? QVariant::fromValue(*cell) : QVariant());
        m_charts[index]->setEmphasised(emphasised);
    }
    m_legend->setSpec(names);
    m_modeKey->setSpec(modes);
    m_modeKey->setFixedWidth(m_modeKey->oneLineWidth());
    m_modeKey->setVisible(!m_legend->isEmpty() || !options.hiddenModes.isEmpty());
    fitLegend();
    if (std::exchange(m_emphasised, emphasised) != emphasised)
        m_legendArea->verticalScrollBar()->setValue(m_legend->entryRect(emphasised).top() - 2);
}

void CurvesPane::fitLegend()
{
    const int room = width() - m_modeKey->width() - m_legendArea->verticalScrollBar()->sizeHint().width();
    m_legendArea->setFixedHeight(
        std::min(m_legend->heightForWidth(room), 2 * (m_legend->fontMetrics().height() + 4) + 5));
}

} // namespace twinbench
