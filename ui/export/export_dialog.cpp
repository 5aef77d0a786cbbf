#include "ui/export/export_dialog.h"

#include "models/common/text.h"
#include "models/input/text_tables.h"
#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"
#include "ui/common/segments.h"
#include "ui/export/picture_files.h"
#include "ui/export/report_preview.h"
#include "ui/tables/table_view.h"

#include <QClipboard>
#include <QDialogButtonBox>
#include <QEvent>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>
#include <QTextBrowser>

namespace twinbench {
namespace {

/// The file read back, so that the preview shows the very fields that a spreadsheet will get.
std::optional<Table> tableInText(const QString& delimited)
{
    const auto tables = delimitedTables(delimited, [](const QString&) { return true; });
    if (tables.size() != 1)
        return std::nullopt;
    Table table{{}, tables.front().columns};
    for (const RawRow& row : tables.front().rows) {
        table.rows.emplace_back(row.cells.begin(), row.cells.end());
        table.rows.back().resize(table.columns.size(), "");
    }
    return table;
}

} // namespace

ExportDialog::ExportDialog(QWidget* parent, ExportSubject subject, const ExportRequest& initial)
    : QDialog(parent->window()), m_form(new ExportForm(subject, initial)), m_preview(new QStackedWidget),
      m_message(new PlainLabel), m_picture(new QLabel), m_text(new QTextBrowser), m_report(new ReportPreview),
      m_table(new TableView), m_remains(new QPlainTextEdit), m_status(quietLabel())
{
    setWindowTitle("Export");
    setAttribute(Qt::WA_DeleteOnClose);
    auto* kinds = new Segments("What to export", QStringList{"Report", "Chart", "Table", "Session"}.first(
                                                     subject == ExportSubject::Session ? 4 : 3));
    kinds->setCurrentIndex(static_cast<int>(initial.kind));
    connect(kinds, &Segments::currentChanged, this,
            [this](int index) { m_form->setKind(static_cast<ExportKind>(index)); });
    auto* scrolled = new QWidget;
    scrolled->setLayout(down({m_form, BoxItem::space()}, 0, {0, 0, 6, 0}));
    auto* fields = new QScrollArea;
    fields->setWidget(scrolled);
    fields->setWidgetResizable(true);
    fields->setFrameShape(QFrame::NoFrame);
    fields->setFocusPolicy(Qt::NoFocus);
    fields->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    fields->setFixedWidth(24 * fontMetrics().height());

    m_message->setWordWrap(true);
    m_message->setMargin(40);
    m_picture->setAccessibleName("Picture preview");
    m_picture->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_picture->installEventFilter(this);
    for (QLabel* label : {m_message, m_picture})
        label->setAlignment(Qt::AlignCenter);
    m_text->setAccessibleName("Text preview");
    m_text->setOpenLinks(false);
    m_table->setAccessibleName("Table preview");
    m_table->setContextMenuPolicy(Qt::NoContextMenu);
    for (QWidget* page : std::initializer_list<QWidget*>{m_message, m_picture, m_text, m_report, m_table})
        m_preview->addWidget(page);
    m_remains->setAccessibleName("What remains");
    m_remains->setReadOnly(true);

    auto* buttons = new QDialogButtonBox;
    m_copy = buttons->addButton("Copy", QDialogButtonBox::ActionRole);
    m_save = buttons->addButton("Save…", QDialogButtonBox::AcceptRole);
    buttons->addButton("Close", QDialogButtonBox::RejectRole);
    setLayout(down({{across({down({across({kinds, BoxItem::space()}), {fields, 1}}, 14),
                             {down({{m_preview, 5}, {m_remains, 2}}, 10), 1}},
                            20),
                     1},
                    across({{m_status, 1}, buttons})},
                   14, {20, 18, 20, 16}));
    m_save->setDefault(true);
    kinds->setVisible(subject != ExportSubject::View);
    m_remains->hide();
    resize(1080, 660);

    const auto forget = [this] {
        m_content.reset();
        setBusy(false);
    };
    forget();
    showMessage("Reading…");
    connect(m_form, &ExportForm::changed, this, forget);
    connect(m_copy, &QPushButton::clicked, this, &ExportDialog::copy);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this,
            [this] { emit saveRequested(ExportContent(*m_content), *m_form->request()); });
}

void ExportDialog::showContent(Result<ExportContent> content, const std::optional<Table>& remains)
{
    const bool copies = std::exchange(m_copyWhenReady, false);
    m_remains->setVisible(remains.has_value());
    m_remains->setPlainText(remains ? remainsText(*remains) : QString());
    if (!content)
        return showMessage(content.error().message());
    m_content = std::move(*content);
    setBusy(false);
    if (const auto* report = std::get_if<Report>(&*m_content)) {
        m_form->setAutomaticHeadings({report->title});
        m_report->setReport(*report, m_form->request()->style.dark);
        m_preview->setCurrentWidget(m_report);
    } else if (const auto* bytes = std::get_if<QByteArray>(&*m_content)) {
        showBytes(*bytes);
        if (copies)
            copy();
    } else {
        m_form->setAutomaticHeadings(headingsOf(std::get<Picture>(*m_content)));
        showPicture();
    }
}

void ExportDialog::setBusy(bool busy)
{
    m_form->setEnabled(!busy);
    m_save->setEnabled(m_content && !busy);
    m_copy->setEnabled(m_content && !std::holds_alternative<Report>(*m_content) &&
                       m_form->request()->kind != ExportKind::Session);
    m_status->setText(busy ? "Writing…" : QString());
}

bool ExportDialog::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::Resize && m_content && std::holds_alternative<Picture>(*m_content))
        showPicture();
    return false;
}

void ExportDialog::showMessage(const QString& message)
{
    m_content.reset();
    setBusy(false);
    m_message->setText(message);
    m_preview->setCurrentWidget(m_message);
}

void ExportDialog::showPicture()
{
    const ExportRequest request = *m_form->request();
    const PicturePage page(std::get<Picture>(*m_content), request.style);
    if (const auto fits = page.check(); !fits)
        return showMessage(fits.error().message());
    const QSize shown =
        page.outputSize().scaled(m_preview->size().boundedTo(page.outputSize() * 1.5), Qt::KeepAspectRatio);
    QPixmap pixmap = QPixmap::fromImage(
        pictureImage(page, 2).scaled(shown * devicePixelRatioF(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
    pixmap.setDevicePixelRatio(devicePixelRatioF());
    m_picture->setPixmap(pixmap);
    const QSize size = page.outputSize() * (request.format == FileFormat::Png ? request.style.scale : 1);
    m_status->setText(text(request.format == FileFormat::Png ? "%1 × %2 pixels" : "%1 × %2, vectors with real text",
                           size.width(), size.height()));
    m_preview->setCurrentWidget(m_picture);
}

void ExportDialog::showBytes(const QByteArray& bytes)
{
    constexpr qsizetype mostShown = 60'000;
    const bool cut = bytes.size() > mostShown;
    m_text->setLineWrapMode(QTextEdit::NoWrap);
    m_text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_text->setHtml({});
    m_text->document()->setDocumentMargin(10);
    const QString start =
        QString::fromUtf8(cut ? bytes.left(bytes.lastIndexOf('\n', mostShown) + 1).left(mostShown) : bytes);
    m_text->setPlainText(start);
    m_status->setText(text("%1, %2%3", counted(bytes.count('\n'), "line"), sizeText(bytes.size()),
                           cut ? "; the preview shows the start" : ""));
    const FileFormat format = m_form->request()->format;
    const auto table = format == FileFormat::Csv || format == FileFormat::Tsv ? tableInText(QString(start).remove('\r'))
                                                                              : std::nullopt;
    m_table->setTable(table.value_or(Table()));
    m_preview->setCurrentWidget(table ? static_cast<QWidget*>(m_table) : m_text);
}

void ExportDialog::copy()
{
    const ExportRequest request = *m_form->request();
    if (const auto* picture = std::get_if<Picture>(&*m_content)) {
        const auto copied = copyPicture(*picture, request.style);
        m_status->setText(copied ? "Copied." : copied.error().message());
    } else if (request.format == FileFormat::Csv) {
        // Spreadsheets paste commas into one cell, so the same table is asked for with tabs.
        m_copyWhenReady = true;
        m_form->setFormat(FileFormat::Tsv);
    } else {
        QGuiApplication::clipboard()->setText(QString::fromUtf8(std::get<QByteArray>(*m_content)));
        m_status->setText("Copied.");
    }
}

} // namespace twinbench
