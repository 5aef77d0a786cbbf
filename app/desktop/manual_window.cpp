#include "app/desktop/manual_window.h"

#include "ui/common/layouts.h"
#include "ui/common/notice.h"
#include "ui/common/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QAction>
#include <QDesktopServices>
#include <QDir>
#include <QImageReader>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace twinbench {
namespace {

constexpr auto manualFolder = ":/docs/";
constexpr int widestManualPicture = 680;

QString manualText(const QString& file)
{
    QFile page(manualFolder + file);
    return page.open(QIODevice::ReadOnly) ? QString::fromUtf8(page.readAll()) : QString();
}

/// What a newcomer reads first, and then the rest by name.
QStringList manualFiles()
{
    QStringList files{"guide.md",  "window.md",    "sweeps.md", "one-pass.md", "agents.md", "quality.md",
                      "tuning.md", "comparing.md", "health.md", "logs.md",     "import.md", "export.md"};
    files << QDir(manualFolder).entryList({"*.md"});
    files.removeDuplicates();
    return files;
}

/// As GitHub spells a heading in a link.
QString anchorOfHeading(const QString& heading)
{
    static const QRegularExpression punctuation(R"([^\w\- ])");
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

/// Scales them here, since Qt's own scaling makes small text in them unreadable.
void fitPictures(QTextDocument& document, const QTextBlock& block, double pixelRatio)
{
    QList<QTextFragment> pictures;
    for (auto part = block.begin(); !part.atEnd(); ++part) {
        if (part.fragment().charFormat().isImageFormat())
            pictures << part.fragment();
    }
    for (const QTextFragment& fragment : std::as_const(pictures)) {
        QTextImageFormat picture = fragment.charFormat().toImageFormat();
        QImageReader reader(manualFolder + picture.name());
        const QSize size = reader.size().scaled(std::min(widestManualPicture, reader.size().width()),
                                                reader.size().height(), Qt::KeepAspectRatio);
        reader.setScaledSize(size * pixelRatio);
        document.addResource(QTextDocument::ImageResource, QUrl(picture.name()), reader.read());
        picture.setWidth(size.width());
        picture.setHeight(size.height());
        QTextCursor cursor(block);
        cursor.setPosition(fragment.position());
        cursor.setPosition(fragment.position() + fragment.length(), QTextCursor::KeepAnchor);
        cursor.setCharFormat(picture);
    }
}

/// Qt sets Markdown without room around paragraphs, and with heavy lines in tables.
void typeset(QTextDocument& document, const Theme& theme, double pixelRatio)
{
    QTextCursor editing(&document);
    editing.beginEditBlock();
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        fitPictures(document, block, pixelRatio);
        QTextBlockFormat format = block.blockFormat();
        if (!QTextCursor(block).currentTable() && !format.hasProperty(QTextFormat::BlockCodeLanguage)) {
            format.setTopMargin(format.headingLevel() > 1 ? 22 : 8);
            format.setBottomMargin(8);
            QTextCursor(block).setBlockFormat(format);
        }
    }
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorder(1);
            format.setBorderBrush(theme.hairline);
            format.setCellSpacing(0);
            format.setCellPadding(5);
            format.setTopMargin(6);
            format.setBottomMargin(10);
            table->setFormat(format);
        }
    }
    editing.endEditBlock();
}

} // namespace

ManualWindow::ManualWindow(QWidget* parent)
    : QWidget(parent, Qt::Window), m_pages(new QListWidget), m_text(new QTextBrowser)
{
    setWindowTitle("Twinbench Help");
    m_pages->setAccessibleName("Pages of the manual");
    m_pages->setFrameShape(QFrame::NoFrame);
    m_pages->setSpacing(2);
    m_pages->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_text->setAccessibleName("Manual");
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setOpenLinks(false);
    m_text->document()->setDocumentMargin(24);
    for (const QString& file : manualFiles()) {
        const QString title = manualText(file).section('\n', 0, 0).mid(2).remove('`');
        (new QListWidgetItem(title, m_pages))->setData(Qt::UserRole, file);
    }
    QSplitter* halves = splitterOf({}, Qt::Horizontal, panelOf(down({m_pages}, 0, {8, 12, 8, 8})), m_text);
    halves->setStretchFactor(1, 1);
    halves->setSizes({220, 780});
    setLayout(down({halves}));
    resize(1000, 680);

    addAction("Close Help", QKeySequence::Close, this, &QWidget::close);
    connect(m_pages, &QListWidget::currentItemChanged, this,
            [this](const QListWidgetItem* item) { showPage(item->data(Qt::UserRole).toString()); });
    connect(m_text, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        if (!link.isRelative())
            QDesktopServices::openUrl(link);
        else if (!follow(link))
            showNotice(this, "That file is not in the manual. It comes with Twinbench's source.");
    });
    m_pages->setCurrentRow(0);
}

void ManualWindow::showFor(QWidget* parent)
{
    auto* manual = parent->findChild<ManualWindow*>();
    if (!manual)
        manual = new ManualWindow(parent);
    manual->showNormal();
    manual->raise();
    manual->activateWindow();
}

bool ManualWindow::follow(const QUrl& link)
{
    const auto row = link.path().isEmpty() ? m_pages->currentRow() : manualFiles().indexOf(link.path());
    if (row < 0)
        return false;
    m_pages->setCurrentRow(static_cast<int>(row));
    return !link.hasFragment() || scrollToHeading(link.fragment());
}

void ManualWindow::showPage(const QString& file)
{
    m_text->setMarkdown(manualText(file));
    typeset(*m_text->document(), Theme(palette()), devicePixelRatioF());
}

bool ManualWindow::scrollToHeading(const QString& anchor)
{
    const QTextDocument* document = m_text->document();
    for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() == 0 || anchorOfHeading(block.text()) != anchor)
            continue;
        // A long page is laid out bit by bit, and cannot scroll further than that has come.
        document->documentLayout()->blockBoundingRect(document->lastBlock());
        m_text->verticalScrollBar()->setValue(qRound(document->documentLayout()->blockBoundingRect(block).top()) - 12);
        return true;
    }
    return false;
}

} // namespace twinbench
