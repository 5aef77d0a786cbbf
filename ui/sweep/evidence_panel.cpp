#include "ui/sweep/evidence_panel.h"

#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/dialogs/questions.h"
#include "ui/tables/table_view.h"

#include <QAction>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScrollBar>
#include <QTextEdit>

namespace twinbench {
namespace {

constexpr int sentenceIndent = 19;

std::optional<Glyph> glyphOfTone(Sentence::Tone tone)
{
    switch (tone) {
    case Sentence::Tone::Proven:
        return Glyph::Proven;
    case Sentence::Tone::Unknown:
        return Glyph::Unproven;
    case Sentence::Tone::Warning:
        return Glyph::Flagged;
    case Sentence::Tone::Bad:
        return Glyph::Failed;
    default:
        return std::nullopt;
    }
}

void insertGlyph(QTextCursor& cursor, Glyph glyph, const QWidget& widget)
{
    QTextImageFormat image;
    image.setName("glyph" + QString::number(static_cast<int>(glyph)));
    image.setWidth(12);
    image.setHeight(12);
    image.setVerticalAlignment(QTextCharFormat::AlignMiddle);
    cursor.document()->addResource(QTextDocument::ImageResource, image.name(),
                                   glyphIcon(glyph).pixmap(QSize(12, 12), widget.devicePixelRatioF()));
    cursor.insertImage(image);
    cursor.insertText("\t", {});
}

/// Just right of the longest figure's name, so that the values form a column.
int placeOfValues(const QList<Sentence>& sentences, const QFontMetrics& metrics)
{
    int widest = 0;
    for (const Sentence& sentence : sentences) {
        if (sentence.tone == Sentence::Tone::Figure)
            widest = std::max(widest, metrics.horizontalAdvance(sentence.text.section('\t', 0, 0)));
    }
    return widest + 10;
}

} // namespace

EvidencePanel::EvidencePanel(SweepDocument& document)
    : m_document(document), m_title(titleLabel(1)), m_subtitle(quietLabel()), m_sentences(new QTextEdit),
      m_trials(new TableView), m_exclude(new QAction(this)), m_showTrials(new QPushButton("Trials"))
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    setMinimumWidth(210);
    m_sentences->setAccessibleName("Evidence");
    m_sentences->setReadOnly(true);
    m_sentences->setUndoRedoEnabled(false);
    m_sentences->setFrameShape(QFrame::NoFrame);
    m_sentences->setFont(scaledFont(font(), 0.95));
    m_sentences->document()->setDocumentMargin(12);
    m_trials->setAccessibleName("Trials");
    m_trials->setFont(tabularFont(scaledFont(font(), 0.92)));
    m_trials->setSelectionMode(TableView::SingleSelection);
    m_trials->addAction(m_exclude);
    m_trials->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_showTrials->setCheckable(true);
    m_showTrials->setToolTip("Lists every trial of this cell. Select one to see its details, or to exclude it.");
    m_trialPane = panelOf(down({{m_trials, 1}, across({BoxItem::space(), buttonFor(m_exclude)}, 0, {8, 4, 8, 6})}));
    QSplitter* panes = splitterOf("evidence", Qt::Vertical, m_sentences, m_trialPane);
    panes->setStretchFactor(0, 1);
    panes->setSizes({300, 156});
    setLayout(down({across({{down({m_title, m_subtitle}, 1), 1}, m_showTrials}, 6, {12, 8, 8, 2}), {panes, 1}}));

    connect(m_showTrials, &QPushButton::clicked, this, [this](bool shown) {
        if (!shown)
            m_document.selectTrial(0);
        refresh();
    });
    connect(m_exclude, &QAction::triggered, this, &EvidencePanel::excludeOrRestore);
    connect(m_trials, &TableView::rowChosen, this,
            [this](int row) { m_document.selectTrial(m_evidence.trialNumbers.value(row)); });
    connect(&document, &SweepDocument::changed, this, &EvidencePanel::refresh);
    connect(&document, &SweepDocument::selectionChanged, this, &EvidencePanel::refresh);
    refresh();
}

void EvidencePanel::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        writeSentences();
}

void EvidencePanel::refresh()
{
    const Evidence before = std::exchange(m_evidence, evidenceOf(m_document));
    m_title->setText(m_evidence.title);
    m_subtitle->setText(m_evidence.subtitle);
    m_subtitle->setVisible(!m_evidence.subtitle.isEmpty());
    if (before.sentences != m_evidence.sentences) {
        const bool sameStart =
            before.sentences.value(0) == m_evidence.sentences.value(0) && before.title == m_evidence.title;
        const int place = sameStart ? m_sentences->verticalScrollBar()->value() : 0;
        writeSentences();
        m_sentences->verticalScrollBar()->setValue(place);
    }
    m_trials->setTable(m_evidence.trials);
    // The trial's name gives way, so that the figures and the status always show.
    if (QHeaderView* header = m_trials->horizontalHeader(); header->count() > 0) {
        header->setStretchLastSection(false);
        header->setSectionResizeMode(0, QHeaderView::Stretch);
    }
    m_trials->selectSourceRow(static_cast<int>(m_evidence.trialNumbers.indexOf(m_document.selectedTrial())));
    const TrialResult* trial = chosenTrial(m_document);
    m_showTrials->setVisible(!m_evidence.trialNumbers.isEmpty());
    m_showTrials->setChecked(m_showTrials->isChecked() || trial);
    m_trialPane->setVisible(!m_evidence.trialNumbers.isEmpty() && m_showTrials->isChecked());

    const bool writable = m_document.isEditable() || m_document.state() == SweepDocument::State::Running;
    m_exclude->setText(trial && trial->exclusion ? "Undo Exclusion" : "Exclude Trial…");
    m_exclude->setEnabled(writable && trial && (trial->exclusion || trial->status == Status::Accepted));
    m_exclude->setToolTip(writable ? "Keeps the selected trial on record, but out of every figure."
                                   : "This session cannot be changed here.");
}

void EvidencePanel::writeSentences()
{
    using Tone = Sentence::Tone;
    const Theme theme(palette());
    m_sentences->clear();
    QTextCursor cursor(m_sentences->document());
    cursor.beginEditBlock();
    const int valuesAt = placeOfValues(m_evidence.sentences, m_sentences->fontMetrics());
    bool marked = false;
    for (const Sentence& sentence : std::as_const(m_evidence.sentences)) {
        const auto glyph = glyphOfTone(sentence.tone);
        const bool heading = sentence.tone == Tone::Heading;
        const bool aside = sentence.tone == Tone::Aside;
        const bool figure = sentence.tone == Tone::Figure;
        marked = aside ? marked : glyph.has_value();
        QTextBlockFormat block;
        block.setTopMargin(cursor.atStart() ? 0 : heading ? 12 : aside ? 1 : figure ? 3 : 5);
        block.setLeftMargin(marked ? sentenceIndent : 0);
        block.setTextIndent(glyph ? -sentenceIndent : 0);
        block.setTabPositions({{static_cast<double>(figure ? valuesAt : sentenceIndent), QTextOption::LeftTab}});
        if (cursor.atStart())
            cursor.setBlockFormat(block);
        else
            cursor.insertBlock(block);
        if (glyph)
            insertGlyph(cursor, *glyph, *this);
        QTextCharFormat letters;
        letters.setForeground(aside ? theme.mutedText : theme.text);
        letters.setFontWeight(heading ? QFont::DemiBold : QFont::Normal);
        if (!figure) {
            cursor.insertText(QString(sentence.text).replace('\n', QChar::LineSeparator), letters);
            continue;
        }
        const QStringList parts = sentence.text.split('\t');
        cursor.insertText(parts.value(0) + '\t', letters);
        letters.setFontWeight(QFont::DemiBold);
        cursor.insertText(parts.value(1), letters);
        letters.setFontWeight(QFont::Normal);
        letters.setForeground(theme.mutedText);
        cursor.insertText(parts.size() > 2 ? "  " + parts[2] : QString(), letters);
    }
    cursor.endEditBlock();
    // When it is first shown, the view scrolls to its cursor, which the text has pushed to the end.
    m_sentences->moveCursor(QTextCursor::Start);
}

void EvidencePanel::excludeOrRestore()
{
    const TrialResult* trial = chosenTrial(m_document);
    if (trial->exclusion) {
        emit annotationRequested(m_document.path(), {AnnotationKind::Undo, *trial->exclusion});
        return;
    }
    askForLine(
        this, "Exclude Trial",
        "The trial stays in the session with your reason, and every export shows it as excluded. You can undo this.",
        "Reason", {}, [this, path = m_document.path(), number = trial->number](const QString& reason) {
            emit annotationRequested(path, {AnnotationKind::Exclude, number, reason});
        });
}

} // namespace twinbench
