#include "ui/sweep/reading_panes.h"

#include "models/common/text.h"
#include "ui/common/layouts.h"
#include "ui/common/theme.h"
#include "ui/common/widget_parts.h"

#include <QPushButton>
#include <QScrollBar>

namespace twinbench {
namespace {

void prepareForReading(QScrollArea& pane, const QString& name)
{
    pane.setAccessibleName(name);
    pane.setFrameShape(QFrame::NoFrame);
    pane.setWidgetResizable(true);
    pane.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void showEntries(QScrollArea& pane, QList<BoxItem> entries)
{
    const int scrolled = pane.verticalScrollBar()->value();
    // One of its buttons may be what caused the change.
    if (QWidget* old = pane.takeWidget())
        old->deleteLater();
    pane.setWidget(panelOf(down(entries << BoxItem::space(), 16, {16, 8, 16, 16})));
    pane.verticalScrollBar()->setValue(scrolled);
}

QLabel* entryHeading(const QString& words)
{
    QLabel* heading = paragraph("Heading", words);
    heading->setFont(scaledFont(heading->font(), 1, QFont::DemiBold));
    return heading;
}

} // namespace

AnswersPane::AnswersPane()
{
    prepareForReading(*this, "Answers");
}

void AnswersPane::setAnswers(const QList<ModelAnswers>& answers)
{
    if (std::exchange(m_answers, answers) == answers)
        return;
    QList<BoxItem> entries;
    for (const ModelAnswers& model : answers)
        entries << down({entryHeading(model.model.isEmpty() ? "The selected rows" : oneLine(model.model)),
                         paragraph("Sentences", model.sentences.join('\n'))},
                        3);
    showEntries(*this, entries);
}

WarningsPane::WarningsPane()
{
    prepareForReading(*this, "Warnings");
}

void WarningsPane::setWarnings(const QList<Warning>& warnings, bool canMeasure)
{
    if (warnings == m_warnings && canMeasure == m_canMeasure)
        return;
    m_warnings = warnings;
    m_canMeasure = canMeasure;
    QList<BoxItem> entries;
    for (const Warning& warning : warnings)
        entries << entryFor(warning);
    showEntries(*this, entries);
}

QBoxLayout* WarningsPane::entryFor(const Warning& warning)
{
    QBoxLayout* words = down({entryHeading(warning.heading), paragraph("Extent", warning.extent),
                              quietParagraph("Advice", (warning.example + ' ' + warning.advice).trimmed())},
                             3);
    QList<BoxItem> buttons;
    if (m_canMeasure && warning.measuringAgainHelps) {
        auto* again = new QPushButton("Measure These Again");
        again->setToolTip("Measures as many new trials now. They replace the old ones, which stay on record.");
        connect(again, &QPushButton::clicked, this, [this, warning] { emit remeasureRequested(warning); });
        buttons << again;
    }
    if (!warning.cells.isEmpty()) {
        auto* show = new QPushButton("Show in Grid");
        connect(show, &QPushButton::clicked, this, [this, cells = warning.cells] { emit cellsRequested(cells); });
        buttons << show;
    }
    return across({{words, 1}, down(buttons << BoxItem::space(), 4)}, 20);
}

} // namespace twinbench
