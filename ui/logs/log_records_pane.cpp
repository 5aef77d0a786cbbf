#include "ui/logs/log_records_pane.h"

#include "models/common/text.h"
#include "ui/common/banner.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/common/theme.h"
#include "ui/tables/table_view.h"

#include <QFontDatabase>
#include <QLabel>
#include <QPlainTextEdit>
#include <QStackedWidget>

#include <algorithm>

namespace twinbench {
namespace {

enum LogRecordsTab { TroubleTab, IncidentsTab, RequestsTab };

} // namespace

LogRecordsPane::LogRecordsPane()
    : m_tabs(new Segments("Tables of the log", {"Trouble", "Incidents", "Requests"})), m_caption(quietLabel()),
      m_advice(new Banner("What to try")), m_linesTitle(quietLabel()), m_lines(new QPlainTextEdit)
{
    auto* stack = new QStackedWidget;
    for (Listing& listing : m_listings) {
        listing.view = new TableView;
        stack->addWidget(listing.view);
        connect(listing.view, &TableView::rowChosen, this, [this, &listing](int row) {
            if (&listing == &m_listings[TroubleTab])
                m_advice->setMessage(listing.view->table().at(row, "Try").display(), Banner::Tone::Note);
            emit linesChosen(listing.lines[row]);
        });
    }
    m_listings[TroubleTab].view->setAccessibleName("Trouble");
    m_listings[IncidentsTab].view->setAccessibleName("Incidents");
    m_listings[RequestsTab].view->setAccessibleName("Requests");
    m_listings[IncidentsTab].view->setEmptyHint("No incidents here.");
    m_listings[RequestsTab].view->setEmptyHint("No requests with timings here.");
    connect(m_tabs, &Segments::currentChanged, this, [this, stack](int index) {
        stack->setCurrentIndex(index);
        m_advice->setMessage({});
        showCaption();
    });

    QFont fixed = scaledFont(font(), 0.9);
    fixed.setFamilies(QFontDatabase::systemFont(QFontDatabase::FixedFont).families());
    fixed.setStyleHint(QFont::TypeWriter);
    m_lines->setFont(fixed);
    m_lines->setAccessibleName("Log lines");
    m_lines->setReadOnly(true);
    m_lines->setUndoRedoEnabled(false);
    m_lines->setFrameShape(QFrame::NoFrame);
    m_lines->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_lines->setPlaceholderText("Select a row here, or a point in the chart, to see its lines of the log.");
    m_linesTitle->setMinimumHeight(m_tabs->sizeHint().height());
    QSplitter* sides = splitterOf(
        "log lines", Qt::Horizontal,
        panelOf(down({across({m_tabs, {m_caption, 1}}, 12, {12, 8, 12, 6}), {stack, 1}, m_advice})),
        panelOf(down({across({{m_linesTitle, 1}}, 0, {12, 8, 12, 6}), across({{m_lines, 1}}, 0, {8, 0, 0, 0})})));
    sides->setSizes({520, 480});
    setLayout(down({sides}));
}

void LogRecordsPane::setOverview(const LogOverview& overview)
{
    m_listings[TroubleTab].view->setTable(overview.trouble);
    m_listings[TroubleTab].view->setEmptyHint(overview.noTroubleHint);
    // These two columns are hidden, because choosing a row shows them beside and under the table. Exports keep them.
    for (const char* column : {"Lines", "Try"})
        m_listings[TroubleTab].view->hideColumn(static_cast<int>(overview.trouble.columns.indexOf(column)));
    m_listings[TroubleTab].lines = overview.troubleLines;
    m_listings[TroubleTab].caption = overview.troubleLines.empty() ? "" : "Select one to see what to try.";
}

void LogRecordsPane::setTimeline(const LogTimeline& timeline, bool isZoomed)
{
    setListing(IncidentsTab, timeline.incidents, isZoomed);
    setListing(RequestsTab, timeline.requests, isZoomed);
    showCaption();
}

void LogRecordsPane::setListing(size_t index, const LogListing& listing, bool isZoomed)
{
    Listing& shown = m_listings[index];
    const int row = shown.view->currentSourceRow();
    const auto chosen =
        std::find(listing.lines.begin(), listing.lines.end(), row < 0 ? LogLineRange() : shown.lines[row]);
    shown.lines = listing.lines;
    shown.view->setTable(listing.table);
    if (chosen != listing.lines.end() && chosen - listing.lines.begin() != shown.view->currentSourceRow())
        shown.view->selectSourceRow(static_cast<int>(chosen - listing.lines.begin()));
    shown.caption = listing.allRows > listing.lines.size()
                        ? text("The last %1 of %2. Zoom in for others.", listing.lines.size(), listing.allRows)
                        : text(isZoomed ? "%1 in the stretch shown" : "%1 in all", listing.allRows);
}

TableView* LogRecordsPane::table() const
{
    return m_listings[m_tabs->currentIndex()].view;
}

void LogRecordsPane::showCaption()
{
    m_caption->setText(m_listings[m_tabs->currentIndex()].caption);
}

void LogRecordsPane::startOver()
{
    m_lines->clear();
    m_linesTitle->setText("Log lines");
    m_advice->setMessage({});
    m_listings[TroubleTab].view->selectionModel()->clear();
    for (const size_t index : {IncidentsTab, RequestsTab})
        setListing(index, {}, false);
    m_tabs->setCurrentIndex(m_listings[TroubleTab].lines.empty() ? RequestsTab : TroubleTab);
}

void LogRecordsPane::showLines(const QString& title, const Result<LogExcerpt>& excerpt)
{
    m_linesTitle->setText(title);
    m_lines->setPlainText(excerpt ? QString() : excerpt.error().cause + '\n' + excerpt.error().remedy);
    if (!excerpt)
        return;
    QTextCharFormat muted;
    muted.setForeground(QColor(Qt::gray));
    const int digits = static_cast<int>(QString::number(excerpt->back().number).size());
    QTextCursor cursor(m_lines->document());
    cursor.beginEditBlock();
    for (const LogExcerptLine& line : *excerpt) {
        cursor.insertText((line.number > 0 ? QString::number(line.number) : QString()).rightJustified(digits) + "  ",
                          muted);
        cursor.insertText(line.words + '\n', line.isOwn ? QTextCharFormat() : muted);
    }
    cursor.endEditBlock();
    // A request's timings are in its last lines, so its excerpt is scrolled to the end.
    m_lines->moveCursor(m_tabs->currentIndex() == RequestsTab ? QTextCursor::End : QTextCursor::Start);
}

} // namespace twinbench
