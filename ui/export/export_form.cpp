#include "ui/export/export_form.h"

#include "models/common/text.h"
#include "models/export/export_content.h"
#include "models/export/figure_options.h"
#include "models/plan/spelling.h"
#include "ui/common/metric_choice.h"
#include "ui/export/check_list.h"
#include "ui/export/heading_fields.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListView>
#include <QPlainTextEdit>
#include <QSpinBox>

namespace twinbench {
namespace {

template <class Enum>
Enum chosen(const QComboBox* choice)
{
    return static_cast<Enum>(choice->currentIndex());
}

template <class Enum>
void hideChoice(QComboBox* choice, Enum value)
{
    static_cast<QListView*>(choice->view())->setRowHidden(static_cast<int>(value), true);
}

QPlainTextEdit* textBox(int lines, const QString& placeholder)
{
    auto* box = new QPlainTextEdit;
    box->setPlaceholderText(placeholder);
    box->setTabChangesFocus(true);
    box->setFixedHeight(lines * box->fontMetrics().height() + 12);
    return box;
}

} // namespace

template <class Widget>
Widget* ExportForm::addField(const QString& label, Widget* field)
{
    if (!label.isEmpty())
        field->setAccessibleName(label);
    m_form->addRow(label.isEmpty() ? label : label + ':', field);
    return field;
}

ExportForm::ExportForm(ExportSubject subject, const ExportRequest& initial)
    : m_subject(subject), m_kind(initial.kind), m_initial(initial.figure),
      m_headings(new HeadingFields(this, initial.figure)), m_form(new QFormLayout(this))
{
    m_form->setContentsMargins({});
    m_form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    m_form->setLabelAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_form->setVerticalSpacing(7);
    addContentFields(initial);
    addFileFields(initial);
    setKind(initial.kind);
    m_anonymize->setChecked(initial.kind == ExportKind::Session);

    const auto listColumns = [this] {
        if (m_subject == ExportSubject::View)
            return;
        m_columns->setNames({});
        setColumns(columnsOf(chosen<TableKind>(m_table)));
    };
    listColumns();
    connect(m_table, &QComboBox::currentIndexChanged, this, listColumns);
    for (QComboBox* choice : findChildren<QComboBox*>())
        connect(choice, &QComboBox::currentTextChanged, this, &ExportForm::updateFields);
    connect(m_tiers, &QLineEdit::textChanged, this, &ExportForm::changed);
    connect(m_headings, &HeadingFields::changed, this, &ExportForm::changed);
    for (QPlainTextEdit* box : {m_notes, m_footer})
        connect(box, &QPlainTextEdit::textChanged, this, &ExportForm::changed);
    for (CheckList* list : {m_rows, m_columns})
        connect(list, &CheckList::itemChanged, this, &ExportForm::changed);
    for (QCheckBox* tick : {m_changesContent, m_appendix, m_decimalComma, m_anonymize})
        connect(tick, &QCheckBox::toggled, this, &ExportForm::updateFields);
    connect(m_streams, &QSpinBox::valueChanged, this, &ExportForm::changed);
}

QComboBox* ExportForm::addChoice(const QString& label, const QStringList& titles, int current)
{
    auto* choice = addField(label, new QComboBox);
    choice->addItems(titles);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choice->setCurrentIndex(current);
    return choice;
}

void ExportForm::addContentFields(const ExportRequest& initial)
{
    const FigureSlice& slice = initial.figure.slice;
    // A figure comes here as the page showed it, so its many choices stay out of the way until they are asked for.
    m_changesContent = addField({}, new QCheckBox("Change what it shows"));
    m_changesContent->setChecked(m_subject == ExportSubject::Comparison);
    m_chart = addChoice("Chart",
                        {"Curves or bars", "Table", "Cache saving", "Cold-start penalty", "Ratio to the baseline",
                         "Ranking", "Where the wait goes", "A conversation, turn by turn", "The whole conversation",
                         "Quality by kind of text", "Settings ranked", "What each setting did"},
                        static_cast<int>(initial.figure.chart));
    m_table = addChoice("Table",
                        {"Cells", "Trials", "Per-token times", "Comparison", "Grid of figures", "Cache saving",
                         "Cold-start penalty", "Curve of a pass", "Turns", "Agents", "Cache audit", "Quality",
                         "Quality by kind of text", "Search for settings"},
                        static_cast<int>(initial.table));
    if (m_subject != ExportSubject::Comparison) {
        hideChoice(m_chart, ChartKind::Ratio);
        hideChoice(m_table, TableKind::Comparison);
    }
    m_figure = addChoice("Metric", {}, -1);
    // Until the sessions have been read, nothing says whether they have any extra metric but the one asked for.
    QList<Metric> metrics = offeredMetrics({});
    if (!metrics.contains(slice.figure()))
        metrics << slice.figure();
    offerMetrics(m_figure, metrics);
    m_figure->setCurrentText(metricName(slice.figure()));
    m_figures =
        addChoice("Metrics", {"decode", "prefill", "ttft", "prefill, ttft", "decode@1K, decode@32K, ttft@32K"}, 0);
    m_figures->setEditable(true);
    m_figures->setCurrentText(slice.figures.isEmpty() ? "decode" : figuresOption(slice.figures));
    m_across = addChoice("Across", {"Context", "Quant", "Streams", "Model", "Machine", "Server", "Setup"}, 0);
    if (initial.figure.across == Across::Tag)
        setTags({initial.figure.tag});
    m_across->setCurrentIndex(static_cast<int>(initial.figure.across));
    m_against = addChoice("Against", {"No other metric"}, 0);
    offerMetrics(m_against, initial.figure.x ? QList{*initial.figure.x} : QList<Metric>());
    m_against->setCurrentIndex(m_against->count() - 1);
    m_panels = addChoice("Panels", {"Automatic", "One for each model", "One for each machine", "None"},
                         static_cast<int>(initial.figure.panels));
    QStringList modes{"Any"};
    for (const Mode mode : allModes)
        modes << capitalized(modePlural(mode));
    m_mode = addChoice("Mode", modes, slice.mode ? static_cast<int>(*slice.mode) + 1 : 0);
    m_streams = addField("Streams", new QSpinBox);
    m_streams->setRange(0, limits::maxConcurrency);
    m_streams->setSpecialValueText("Any");
    m_streams->setValue(slice.concurrency.value_or(0));
    m_tiers = addField("Tiers", new QLineEdit(tiersOption(slice.tiers)));
    m_tiers->setPlaceholderText("All, or such as 1K, 32K");
    m_down = addChoice("Down the side", {"Rows", "Tiers", "Metrics"}, static_cast<int>(slice.down));
    m_ratio =
        addChoice("Added column", {"None", "First column ÷ last", "Last column ÷ first", "Change from the first line"},
                  static_cast<int>(slice.ratio));
    m_timeUnit = addChoice("Times in", {"ms, s or min", "ms", "s", "min"}, static_cast<int>(slice.timeUnit));
    m_rows = addField("Rows", new CheckList);
    m_columns = addField("Columns", new CheckList);
}

void ExportForm::addFileFields(const ExportRequest& initial)
{
    for (const auto& [label, field] : m_headings->labelled())
        addField(label, field);
    m_footer = addField("Footer text", textBox(4, {}));
    m_notes = addField("Notes", textBox(8, "Plain text, printed after the answers"));
    m_appendix = addField({}, new QCheckBox("With the appendix"));
    m_appendix->setToolTip("Adds the method, every cell with its interval, and every trial that was dropped.");
    m_appendix->setChecked(initial.appendix);
    m_size = addChoice("Size", {"Blog, 800 px wide", "Slide, 16:9", "Paper column, 3.5 in"}, 0);
    m_theme = addChoice("Appearance", {"Light", "Dark"}, 0);
    m_format = addChoice("Format", {}, -1);
    m_scale = addChoice("Resolution", {"1×", "2×", "3×"}, 1);
    m_decimalComma = addField({}, new QCheckBox("Decimal commas"));
    m_anonymize = addField({}, new QCheckBox("Anonymize"));
    m_anonymize->setToolTip("Removes host and user names, addresses, paths, process names and notes.");
}

void ExportForm::setKind(ExportKind kind)
{
    constexpr std::array titles{"CSV", "Tab-separated", "JSON", "Markdown",         "PNG",
                                "SVG", "PDF",           "HTML", "Twinbench session"};
    m_kind = kind;
    {
        const QSignalBlocker quiet(m_format);
        m_format->clear();
        for (const FileFormat format : formatsOf(kind))
            m_format->addItem(titles[static_cast<size_t>(format)]);
    }
    updateFields();
}

void ExportForm::setFormat(FileFormat format)
{
    m_format->setCurrentIndex(static_cast<int>(formatsOf(m_kind).indexOf(format)));
}

void ExportForm::updateFields()
{
    const bool ofSessions = m_subject != ExportSubject::View;
    const bool report = m_kind == ExportKind::Report;
    const bool chart = m_kind == ExportKind::Chart;
    const bool table = m_kind == ExportKind::Table;
    const auto isChart = [&](ChartKind kind) { return ofSessions && chart && chosen<ChartKind>(m_chart) == kind; };
    const bool grid =
        isChart(ChartKind::Grid) || (ofSessions && table && chosen<TableKind>(m_table) == TableKind::Grid);
    const bool curves = isChart(ChartKind::Curves);
    const bool ratio = isChart(ChartKind::Ratio);
    const bool modeRatio = isChart(ChartKind::CacheSaving) || isChart(ChartKind::ColdStartPenalty);
    const bool tradeOff = curves && m_against->currentIndex() > 0;
    const bool gridByContext = grid && m_across->currentIndex() == 0;
    const bool sliced =
        ofSessions && (table || chart) && !ratio && !isChart(ChartKind::Tuning) && !isChart(ChartKind::Settings);
    const FileFormat format = formatsOf(m_kind).value(m_format->currentIndex());
    const bool headed = chart || (grid && format == FileFormat::Markdown);
    const auto headings = m_headings->labelled();
    const std::initializer_list<std::pair<QWidget*, bool>> content{
        {m_chart, ofSessions && chart},
        {m_table, ofSessions && table},
        {m_figure, curves || ratio || isChart(ChartKind::Ranking) || isChart(ChartKind::ByText)},
        {m_figures, grid},
        {m_across,
         (curves && !tradeOff) || grid || modeRatio || isChart(ChartKind::Wait) || isChart(ChartKind::Conversation)},
        {m_against, curves},
        {m_panels, (curves && !tradeOff) || modeRatio},
        {m_mode, (sliced && !modeRatio) || ratio},
        {m_streams, sliced},
        {m_tiers, sliced},
        {m_down, gridByContext},
        {m_ratio, grid},
        {m_timeUnit, gridByContext},
        {m_rows, (chart || table || (report && m_subject == ExportSubject::Session)) && m_rows->count() > 0},
        {m_columns, table && !grid},
    };
    const std::initializer_list<std::pair<QWidget*, bool>> others{
        {m_changesContent, ofSessions && chart},
        {headings[0].second, report || headed},
        {headings[1].second, headed},
        {headings[2].second, headed},
        {headings[3].second, headed && ofSessions},
        {m_footer, chart && !ofSessions},
        {m_notes, report && !anonymizes()},
        {m_appendix, report},
        {m_size, chart},
        {m_theme, chart || report},
        {m_scale, format == FileFormat::Png},
        {m_decimalComma, format == FileFormat::Csv || format == FileFormat::Tsv},
        {m_anonymize, ofSessions},
    };
    const bool showsContent = !ofSessions || !chart || m_changesContent->isChecked();
    m_applying.clear();
    for (const auto& [field, doesApply] : content) {
        m_form->setRowVisible(field, doesApply && showsContent);
        if (doesApply)
            m_applying << field;
    }
    for (const auto& [field, doesApply] : others)
        m_form->setRowVisible(field, doesApply);
    emit changed();
}

void ExportForm::setRows(const QStringList& names, const QStringList& ids)
{
    const bool isFirst = std::exchange(m_rowIds, ids).isEmpty();
    m_rows->setNames(names, m_subject == ExportSubject::View);
    const QSignalBlocker quiet(m_rows);
    for (int index = 0; isFirst && !m_initial.rows.isEmpty() && index < ids.size(); ++index)
        m_rows->item(index)->setCheckState(m_initial.rows.contains(ids[index]) ? Qt::Checked : Qt::Unchecked);
    updateFields();
}

void ExportForm::setTags(const QStringList& tags)
{
    for (const QString& tag : tags) {
        if (m_across->findData(tag) < 0)
            m_across->addItem(oneLine(tag, 40), tag);
    }
}

void ExportForm::setAutomaticHeadings(const PictureHeadings& headings)
{
    m_headings->setAutomatic(headings);
}

void ExportForm::setMetrics(const QList<Metric>& metrics)
{
    offerMetrics(m_figure, metrics);
    offerMetrics(m_against, metrics);
    const QSignalBlocker quiet(m_figures);
    for (const Metric metric : metrics) {
        if (const MetricInfo& info = metricInfo(metric); !info.alwaysOffered && m_figures->findText(info.option) < 0)
            m_figures->addItem(info.option);
    }
}

void ExportForm::setColumns(const QStringList& columns)
{
    m_columns->setNames(columns);
}

void ExportForm::setFooter(const QString& footer)
{
    m_footer->setPlainText(footer);
}

Result<FigureSlice> ExportForm::slice() const
{
    FigureSlice slice;
    if (applies(m_figure))
        slice.figures = {{chosenMetric(m_figure)}};
    if (applies(m_figures)) {
        const auto figures = parseFigures(m_figures->currentText());
        if (!figures)
            return figures.error();
        slice.figures = *figures;
    }
    if (applies(m_down)) {
        slice.down = chosen<GridDown>(m_down);
        slice.timeUnit = chosen<TimeUnit>(m_timeUnit);
    }
    if (applies(m_ratio))
        slice.ratio = chosen<GridRatio>(m_ratio);
    if (applies(m_mode) && m_mode->currentIndex() > 0)
        slice.mode = allModes[m_mode->currentIndex() - 1];
    if (applies(m_streams) && m_streams->value() > 0)
        slice.concurrency = m_streams->value();
    for (const QString& typed : applies(m_tiers) ? splitList(m_tiers->text()) : QStringList()) {
        const auto tier = parseTier(typed);
        if (!tier)
            return tier.error();
        slice.tiers << *tier;
    }
    return slice;
}

Result<Figure> ExportForm::figure() const
{
    const auto chosenSlice = slice();
    if (!chosenSlice)
        return chosenSlice.error();
    Figure figure{.chart = chosen<ChartKind>(m_chart), .slice = *chosenSlice};
    if (applies(m_across)) {
        figure.across = std::min(chosen<Across>(m_across), Across::Tag);
        figure.tag = m_across->currentData().toString();
    }
    if (applies(m_against) && m_against->currentIndex() > 0)
        figure.x = chosenMetric(m_against);
    if (applies(m_panels))
        figure.panels = chosen<Panels>(m_panels);
    if (applies(m_against) && !figure.x) {
        figure.singleTrials = m_initial.singleTrials;
        figure.predictedTiers = figure.across == Across::Context ? m_initial.predictedTiers : QList<int>();
    }
    const QList<int> ticked = m_rows->ticked();
    if (applies(m_rows) && ticked.isEmpty())
        return Error{"No row is ticked.", "Tick at least one."};
    for (const int index : applies(m_rows) && ticked.size() < m_rows->count() ? ticked : QList<int>())
        figure.rows << m_rowIds[index];
    // The page lists rows in the grid's order, and the figure stays the page's own while the same rows are ticked.
    if (std::is_permutation(figure.rows.begin(), figure.rows.end(), m_initial.rows.begin(), m_initial.rows.end()))
        figure.rows = m_initial.rows;
    return m_headings->applyTo(figure);
}

Result<ExportRequest> ExportForm::request() const
{
    const auto chosenFigure = figure();
    if (!chosenFigure)
        return chosenFigure.error();
    ExportRequest request{
        .kind = m_kind,
        .format = formatsOf(m_kind).value(m_format->currentIndex()),
        .table = chosen<TableKind>(m_table),
        .figure = *chosenFigure,
        .decimalComma = m_decimalComma->isChecked(),
        .style = {chosen<PictureSize>(m_size), m_theme->currentIndex() == 1, m_scale->currentIndex() + 1},
        .notes = m_notes->toPlainText(),
        .appendix = m_appendix->isChecked()};
    const QList<int> ticked = m_columns->ticked();
    if (!applies(m_columns) || ticked.size() == m_columns->count())
        return request;
    if (ticked.isEmpty())
        return Error{"No column is ticked.", "Tick at least one."};
    for (const int index : ticked)
        request.columns << m_columns->item(index)->text();
    return request;
}

bool ExportForm::anonymizes() const
{
    return m_anonymize->isChecked();
}

QStringList ExportForm::rowNames() const
{
    QStringList names;
    for (int index = 0; index < m_rows->count(); ++index)
        names << m_rows->item(index)->text();
    return names;
}

QString ExportForm::footer() const
{
    return m_footer->toPlainText();
}

} // namespace twinbench
