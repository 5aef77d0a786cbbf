#include "ui/tables/table_view.h"

#include "models/display/table_formats.h"
#include "ui/common/column_gaps.h"
#include "ui/common/export_event.h"
#include "ui/common/theme.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QHelpEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QToolTip>

namespace twinbench {

TableView::TableView(QWidget* parent) : QTableView(parent), m_model(new TableModel(this))
{
    setHorizontalHeader(headerWithGaps(this));
    horizontalHeader()->setSectionsClickable(true);
    setItemDelegate(cellsWithGaps(this));
    setModel(m_model);
    setSelectionBehavior(SelectRows);
    setAlternatingRowColors(true);
    setShowGrid(false);
    setWordWrap(false);
    setFrameShape(NoFrame);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setResizeContentsPrecision(60);
    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);

    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("Copy", QKeySequence::Copy, this, &TableView::copy)->setShortcutContext(Qt::WidgetShortcut);
    addAction("Export…", this, [this] { requestExport(this, m_model->sorted()); });
    connect(this, &QTableView::activated, this,
            [this](const QModelIndex& index) { emit rowActivated(m_model->sourceRow(index.row())); });
}

void TableView::setTable(Table table)
{
    if (table == m_model->table())
        return;
    const QScopedValueRollback quiet(m_quiet, true);
    m_model->setTable(std::move(table));
    if (!this->table().title.isEmpty())
        setAccessibleName(this->table().title);
    fitColumns();
}

void TableView::setEmptyHint(const QString& hint)
{
    m_emptyHint = hint;
    viewport()->update();
}

void TableView::wrapLastColumn()
{
    setWordWrap(true);
    connect(
        horizontalHeader(), &QHeaderView::sectionResized, this,
        [this](int column) {
            if (column == m_model->columnCount() - 1)
                fitRows();
        },
        Qt::QueuedConnection);
}

int TableView::currentSourceRow() const
{
    return currentIndex().isValid() ? m_model->sourceRow(currentIndex().row()) : -1;
}

void TableView::selectSourceRow(int row)
{
    const QScopedValueRollback quiet(m_quiet, true);
    selectionModel()->setCurrentIndex(m_model->index(m_model->shownRow(row), 0),
                                      QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void TableView::copy() const
{
    Table copied = m_model->sorted();
    if (selectionModel()->hasSelection()) {
        auto all = std::exchange(copied.rows, {});
        for (int row = 0; row < std::ssize(all); ++row) {
            if (selectionModel()->isRowSelected(row))
                copied.rows.push_back(std::move(all[row]));
        }
    }
    QGuiApplication::clipboard()->setText(toTabSeparated(copied));
}

void TableView::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QTableView::currentChanged(current, previous);
    if (!m_quiet && current.isValid() && current.row() != previous.row())
        emit rowChosen(m_model->sourceRow(current.row()));
}

void TableView::paintEvent(QPaintEvent* event)
{
    QTableView::paintEvent(event);
    if (m_model->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(Theme(palette()).mutedText);
    painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, m_emptyHint);
}

bool TableView::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QTableView::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QModelIndex index = indexAt(help->pos());
    const QString words = index.data().toString();
    const bool cut = fontMetrics().horizontalAdvance(words) + 8 > (visualRect(index) & viewport()->rect()).width();
    QToolTip::showText(help->globalPos(), cut ? plainTip(words) : QString(), this);
    return true;
}

void TableView::fitColumns()
{
    constexpr int widest = 420;
    const int last = m_model->columnCount() - 1;
    horizontalHeader()->setStretchLastSection(false);
    for (int column = 0; column <= last; ++column) {
        const int title = horizontalHeader()->fontMetrics().horizontalAdvance(table().columns[column]) + 22;
        setColumnWidth(column, std::min(widest, std::max(title, sizeHintForColumn(column) + 12)));
    }
    horizontalHeader()->setStretchLastSection(last >= 0 && !table().isNumeric(last) && !wordWrap());
    if (wordWrap() && last >= 0) {
        horizontalHeader()->setSectionResizeMode(last, QHeaderView::Stretch);
        fitRows();
    }
}

void TableView::fitRows()
{
    // Wrapping needs a text layout for each row, so only the first rows wrap. The others have the whole sentence in a
    // tooltip.
    constexpr int mostWrapped = 60;
    for (int row = 0; row < std::min(m_model->rowCount(), mostWrapped); ++row)
        setRowHeight(row, std::max(verticalHeader()->defaultSectionSize(), sizeHintForRow(row) + 4));
}

} // namespace twinbench
