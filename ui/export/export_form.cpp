#include "ui/export/export_form.h"

#include "models/export/export_content.h"
#include "models/plan/spelling.h"
#include "ui/common/metric_choice.h"
#include "ui/export/check_list.h"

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
    : m_subject(subject), m_kind(initial.kind), m_form(new QFormLayout(this))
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
    for (QLineEdit* line : {m_tiers, m_title})
        connect(line, &QLineEdit::textChanged, this, &ExportForm::changed);
    for (QPlainTextEdit* box : {m_notes, m_footer})
        connect(box, &QPlainTextEdit::textChanged, this, &ExportForm::changed);
    for (CheckList* list : {m_rows, m_columns})
        connect(list, &CheckList::itemChanged, this, &ExportForm::changed);
    for (QCheckBox* tick : {m_decimalComma, m_anonymize})
        connect(tick, &QCheckBox::toggled, this, &ExportForm::updateFields);
    connect(m_streams, &QSpinBox::valueChanged, this, &ExportForm::changed);
}

QComboBox* ExportForm::addChoice(const QString& label, const QStringList& titles, int current)
{
    auto* choice = addField(label, new QComboBox);
    choice->addItems(titles);
    choice->setCurrentIndex(current);
    return choice;
}

void ExportForm::addContentFields(const ExportRequest& initial)
{
    const FigureSlice& slice = initial.figure.slice;
    m_chart =
        addChoice("Chart", {"Curves", "Heat-map grid", "Cache saving", "Cold-start penalty", "Ratio to the baseline"},
                  static_cast<int>(initial.figure.chart));
    m_table = addChoice(
        "Table",
        {"Cells", "Trials", "Per-token times", "Comparison", "Grid of figures", "Cache saving", "Cold-start penalty"},
        static_cast<int>(initial.table));
    if (m_subject != ExportSubject::Comparison) {
        hideChoice(m_chart, ChartKind::Ratio);
        hideChoice(m_table, TableKind::Comparison);
    }
    m_figure = addChoice("Figure", {}, -1);
    // Until the sessions have been read, nothing says whether they have any extra metric but the one asked for.
    QList<Metric> metrics = offeredMetrics({});
    if (!metrics.contains(slice.figure()))
        metrics << slice.figure();
    offerMetrics(m_figure, metrics);
    m_figure->setCurrentText(metricName(slice.figure()));
    m_figures =
        addChoice("Figures", {"decode", "prefill", "ttft", "prefill, ttft", "decode@1K, decode@32K, ttft@32K"}, 0);
    m_figures->setEditable(true);
    m_figures->setCurrentText(metricInfo(slice.figure()).option);
    m_figures->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_across = addChoice("Across", {"Context", "Quant", "Streams"}, static_cast<int>(initial.figure.across));
    m_mode =
        addChoice("Mode", QStringList{"Any"} + namesOf<Mode>(), slice.mode ? static_cast<int>(*slice.mode) + 1 : 0);
    m_streams = addField("Streams", new QSpinBox);
    m_streams->setRange(0, limits::maxConcurrency);
    m_streams->setSpecialValueText("Any");
    m_streams->setValue(slice.concurrency.value_or(0));
    m_tiers = addField("Tiers", new QLineEdit(slice.tiers.isEmpty() ? QString() : tierText(slice.tiers.first())));
    m_tiers->setPlaceholderText("All, or such as 1K, 32K");
    m_down = addChoice("Down the side", {"Rows", "Tiers", "Figures"}, 0);
    m_ratio = addChoice("Added column",
                        {"None", "First column ÷ last", "Last column ÷ first", "Change from the first line"}, 0);
    m_timeUnit = addChoice("Times in", {"ms, s or min", "ms", "s", "min"}, 0);
    m_rows = addField("Rows", new CheckList);
    m_columns = addField("Columns", new CheckList);
}

void ExportForm::addFileFields(const ExportRequest& initial)
{
    m_title = addField("Title", new QLineEdit(initial.figure.title.value_or(QString())));
    m_title->setPlaceholderText("Automatic");
    m_footer = addField("Footer", textBox(5, {}));
    m_notes = addField("Notes", textBox(8, "Plain text, printed after the findings"));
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
    const bool sliced = grid || isChart(ChartKind::Curves) || (ofSessions && table);
    const FileFormat format = formatsOf(m_kind).value(m_format->currentIndex());
    const std::initializer_list<std::pair<QWidget*, bool>> shown{
        {m_chart, ofSessions && chart},
        {m_table, ofSessions && table},
        {m_figure, isChart(ChartKind::Curves) || isChart(ChartKind::Ratio)},
        {m_figures, grid},
        {m_across, isChart(ChartKind::Curves)},
        {m_mode, sliced || isChart(ChartKind::Ratio)},
        {m_streams, sliced},
        {m_tiers, sliced},
        {m_down, grid},
        {m_ratio, grid},
        {m_timeUnit, grid},
        {m_rows, (chart || table) && m_rows->count() > 0},
        {m_columns, table && !grid},
        {m_title, report || chart || (grid && format == FileFormat::Markdown)},
        {m_footer, chart && !ofSessions},
        {m_notes, report && !anonymizes()},
        {m_size, chart},
        {m_theme, chart || report},
        {m_scale, format == FileFormat::Png},
        {m_decimalComma, format == FileFormat::Csv || format == FileFormat::Tsv},
        {m_anonymize, ofSessions},
    };
    for (const auto& [field, visible] : shown)
        m_form->setRowVisible(field, visible);
    emit changed();
}

void ExportForm::setRows(const QStringList& names, const QStringList& ids)
{
    m_rowIds = ids;
    m_rows->setNames(names, m_subject == ExportSubject::View);
    updateFields();
}

void ExportForm::setMetrics(const QList<Metric>& metrics)
{
    offerMetrics(m_figure, metrics);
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

/// Hidden fields are ignored, whatever they still hold.
Result<FigureSlice> ExportForm::slice() const
{
    FigureSlice slice{{{chosenMetric(m_figure)}}};
    if (!m_figures->isHidden()) {
        const auto figures = parseFigures(m_figures->currentText());
        if (!figures)
            return figures.error();
        slice = {.figures = *figures,
                 .down = chosen<GridDown>(m_down),
                 .ratio = chosen<GridRatio>(m_ratio),
                 .timeUnit = chosen<TimeUnit>(m_timeUnit)};
    }
    if (!m_mode->isHidden())
        slice.mode = fromName<Mode>(m_mode->currentText());
    if (!m_streams->isHidden() && m_streams->value() > 0)
        slice.concurrency = m_streams->value();
    for (const QString& typed : m_tiers->isHidden() ? QStringList() : splitList(m_tiers->text())) {
        const auto tier = parseTier(typed);
        if (!tier)
            return tier.error();
        slice.tiers << *tier;
    }
    return slice;
}

Result<ExportRequest> ExportForm::request() const
{
    const auto figures = slice();
    if (!figures)
        return figures.error();
    ExportRequest request{
        .kind = m_kind,
        .format = formatsOf(m_kind).value(m_format->currentIndex()),
        .table = chosen<TableKind>(m_table),
        .figure = {.chart = chosen<ChartKind>(m_chart), .slice = *figures, .across = chosen<Across>(m_across)},
        .decimalComma = m_decimalComma->isChecked(),
        .style = {chosen<PictureSize>(m_size), m_theme->currentIndex() == 1, m_scale->currentIndex() + 1},
        .notes = m_notes->toPlainText()};
    if (const QString title = m_title->text().trimmed(); !title.isEmpty())
        request.figure.title = title;
    for (const CheckList* list : {m_rows, m_columns}) {
        const QList<int> ticked = list->ticked();
        if (list->isHidden() || ticked.size() == list->count())
            continue;
        if (ticked.isEmpty())
            return Error{list == m_rows ? "No row is ticked." : "No column is ticked.", "Tick at least one."};
        for (const int index : ticked) {
            if (list == m_rows)
                request.figure.rows << m_rowIds[index];
            else
                request.columns << list->item(index)->text();
        }
    }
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
