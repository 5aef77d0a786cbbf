#include "ui/import/import_dialog.h"

#include "models/common/text.h"
#include "models/input/raw_table.h"
#include "ui/common/banner.h"
#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"
#include "ui/tables/table_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTableWidget>
#include <utility>

namespace twinbench {

ImportDialog::ImportDialog(QWidget* parent, const QString& source)
    : FormDialog(
          parent, "Import Results", "Import",
          text("From %1. Twinbench did not measure these figures, and marks them as imported.", oneLine(source, 80))),
      m_source(source), m_title(new QLineEdit), m_credit(new QLineEdit), m_machine(new QLineEdit),
      m_server(new QLineEdit), m_model(new QLineEdit), m_context(new QLineEdit), m_join(new QCheckBox),
      m_decimalMark(new QComboBox), m_columns(new QTableWidget(0, 3)), m_mapping(new QWidget), m_preview(new TableView),
      m_report(new Banner("Import report")), m_restOfReport(new QPlainTextEdit)
{
    addWide("Names", nameFields());
    m_title->setFocus();
    m_decimalMark->setAccessibleName("Decimal mark");
    m_decimalMark->addItems({"Automatic", "Point: 1,234.5", "Comma: 1.234,5"});
    m_columns->setAccessibleName("Columns");
    m_columns->setHorizontalHeaderLabels({"Column", "First value", "Holds"});
    m_columns->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_columns->horizontalHeader()->setSectionResizeMode(2, QHeaderView::Fixed);
    m_columns->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    m_columns->verticalHeader()->hide();
    m_columns->setShowGrid(false);
    m_columns->setWordWrap(false);
    m_columns->setTabKeyNavigation(false);
    m_columns->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_columns->setSelectionMode(QAbstractItemView::NoSelection);
    m_mapping->setLayout(
        down({{m_columns, 1}, across({new PlainLabel("Decimal mark:"), m_decimalMark, BoxItem::space()})}, 8));
    m_mapping->setFixedWidth(410);
    m_mapping->hide();
    m_preview->setAccessibleName("Preview");
    m_preview->setEmptyHint("Reading…");
    m_restOfReport->setAccessibleName("Further guesses and notes");
    m_restOfReport->setReadOnly(true);
    m_restOfReport->setTabChangesFocus(true);
    m_restOfReport->setFixedHeight(5 * fontMetrics().lineSpacing());
    m_restOfReport->hide();
    m_join->hide();
    connect(m_join, &QCheckBox::clicked, this, &ImportDialog::optionsChanged);
    auto* tables = new QWidget;
    tables->setLayout(
        down({{across({m_mapping, {m_preview, 1}}, 12), 1}, m_join, m_report, m_restOfReport}, 10, {0, 4, 0, 0}));
    tables->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    addWide("What it becomes", tables);
    acceptButton()->setEnabled(false);
    resize(1040, 640);

    for (const QLineEdit* line : {m_machine, m_server, m_model, m_context})
        connect(line, &QLineEdit::textChanged, this, &ImportDialog::optionsChanged);
    connect(m_decimalMark, &QComboBox::currentIndexChanged, this, &ImportDialog::optionsChanged);
}

QWidget* ImportDialog::nameFields()
{
    auto* fields = new QWidget;
    auto* grid = new QGridLayout(fields);
    grid->setContentsMargins({});
    grid->setSpacing(8);
    int place = 0;
    const auto add = [&](const QString& label, QLineEdit* line, const QString& placeholder) {
        line->setAccessibleName(label);
        line->setPlaceholderText(placeholder);
        grid->addWidget(new PlainLabel(label + ':'), place / 2, place % 2 * 2, Qt::AlignRight);
        grid->addWidget(line, place / 2, place % 2 * 2 + 1);
        ++place;
    };
    add("Title", m_title, oneLine(m_source));
    add("Credit", m_credit, "Whose figures these are. Charts and reports say so.");
    add("Machine", m_machine, {});
    add("Server", m_server, "Such as MLX or llama.cpp");
    add("Model", m_model, {});
    add("Context", m_context, "Such as 4K, if the file gives no prompt length");
    return fields;
}

Result<ImportOptions> ImportDialog::options() const
{
    ImportOptions options{.source = m_source,
                          .machine = m_machine->text(),
                          .model = m_model->text(),
                          .server = m_server->text(),
                          .title = m_title->text(),
                          .credit = m_credit->text(),
                          .roles = m_roles,
                          .decimalMark = QList<QChar>{{}, '.', ','}[m_decimalMark->currentIndex()]};
    if (!m_context->text().trimmed().isEmpty()) {
        const auto context = parseImportContext(m_context->text());
        if (!context)
            return errorIn(m_context, context.error());
        options.context = *context;
    }
    return options;
}

void ImportDialog::offerJoin(const QString& sessionName, bool byDefault)
{
    if (m_join->isHidden())
        m_join->setChecked(byDefault);
    m_join->setText(text("Join its quality to the rows of “%1”", oneLine(sessionName, 60).replace('&', "&&")));
    m_join->setVisible(!sessionName.isEmpty());
}

bool ImportDialog::joins() const
{
    return !m_join->isHidden() && m_join->isChecked();
}

void ImportDialog::showProblem(const Error& problem)
{
    m_report->setMessage(problem.message(), Banner::Tone::Warning);
    m_restOfReport->hide();
    acceptButton()->setEnabled(false);
}

void ImportDialog::showPreview(const Import& imported, Table preview)
{
    const QString unnamed = "The file does not say. Name it here.";
    m_machine->setPlaceholderText(imported.machine.isEmpty() ? unnamed : oneLine(imported.machine));
    if (m_model->text().isEmpty())
        m_model->setPlaceholderText(imported.lacksModel ? unnamed : "As the file names it");
    showColumns(imported.columns);
    m_preview->setEmptyHint("Nothing can be imported yet.");
    m_preview->setTable(std::move(preview));
    showReport(imported);
    acceptButton()->setEnabled(!imported.problem);
}

void ImportDialog::showReport(const Import& imported)
{
    constexpr qsizetype mostLines = 4;
    const QStringList report = imported.problem ? QStringList{imported.problem->message()} : imported.report();
    const bool needsALook =
        imported.problem || !imported.leftOut.isEmpty() || !imported.guesses.isEmpty() || !imported.warning.isEmpty();
    m_report->setMessage(report.mid(0, mostLines).join('\n'), needsALook ? Banner::Tone::Warning : Banner::Tone::Note);
    m_restOfReport->setPlainText(report.mid(mostLines).join('\n'));
    m_restOfReport->setVisible(report.size() > mostLines);
}

void ImportDialog::showColumns(const QList<ImportColumn>& columns)
{
    m_mapping->setVisible(!columns.isEmpty());
    QStringList names;
    for (const ImportColumn& column : columns)
        names << column.name;
    if (std::exchange(m_columnNames, names) != names)
        m_columns->setRowCount(0);
    for (int row = 0; row < columns.size(); ++row) {
        const ImportColumn& column = columns[row];
        if (row == m_columns->rowCount()) {
            auto* choice = new QComboBox;
            choice->setAccessibleName("Role of " + oneLine(column.name));
            for (const ColumnRole role : allColumnRoles())
                choice->addItem(role.title());
            choice->setMaxVisibleItems(choice->count());
            connect(choice, &QComboBox::activated, this, [this, key = columnKey(column.name)](int role) {
                m_roles[key] = allColumnRoles()[role];
                emit optionsChanged();
            });
            m_columns->insertRow(row);
            m_columns->setItem(row, 0, new QTableWidgetItem(oneLine(column.name)));
            m_columns->setItem(row, 1, new QTableWidgetItem(oneLine(column.example)));
            m_columns->setCellWidget(row, 2, choice);
            m_columns->setColumnWidth(2, choice->sizeHint().width());
        }
        static_cast<QComboBox*>(m_columns->cellWidget(row, 2))
            ->setCurrentIndex(static_cast<int>(allColumnRoles().indexOf(column.role)));
    }
}

} // namespace twinbench
