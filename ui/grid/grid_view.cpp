#include "ui/grid/grid_view.h"

#include "models/editor/pasted_rows.h"
#include "ui/common/theme.h"
#include "ui/dialogs/plan_dialogs.h"
#include "ui/grid/grid_painting.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QHelpEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QToolTip>

#include <set>

namespace twinbench {

GridView::GridView(SweepDocument& document) : m_document(document), m_model(new GridModel(document, this))
{
    setAccessibleName("Grid");
    setAccessibleDescription("Rows are models and columns are tiers. Space ticks or unticks the selected cells.");
    setHorizontalHeader(new GridHeader(*m_model));
    setModel(m_model);
    setItemDelegate(new GridDelegate(*m_model, this));
    setFont(tabularFont(font()));
    setShowGrid(false);
    setFrameShape(NoFrame);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    setVerticalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 14);
    addActions();

    const auto refresh = [this] {
        hideRows(m_hiddenRows);
        followDocument();
        fitColumns();
        enableActions();
    };
    connect(&document, &SweepDocument::selectionChanged, this, refresh);
    connect(&document, &SweepDocument::replaced, this, [this] { selectionModel()->clear(); });
    connect(&document, &SweepDocument::changed, this, [this, refresh] {
        refresh();
        // The check boxes of whole rows and columns, and whether boxes are locked, are not in the model. It announces
        // no change for them, so they are repainted here.
        if (std::exchange(m_wasEditable, m_document.isEditable()) || m_wasEditable) {
            viewport()->update();
            horizontalHeader()->viewport()->update();
        }
    });
    refresh();
}

int GridView::wholeHeight() const
{
    return horizontalHeader()->sizeHint().height() + verticalHeader()->length() + 12;
}

void GridView::hideRows(const QSet<QString>& keys)
{
    m_hiddenRows = keys;
    for (int row = 0; row < m_model->rowCount(); ++row)
        setRowHidden(row, keys.contains(m_model->rowAt(row).key));
}

void GridView::addRowsFromText(const QString& pasted)
{
    m_document.edit("Paste Rows", withPastedRows(m_document.plan(), pasted, m_document.catalogue()));
}

void GridView::addActions()
{
    const auto add = [this](const QString& title, const QList<QKeySequence>& keys, std::function<bool()> condition,
                            auto act) {
        QAction* action = addAction(title, this, act);
        action->setShortcuts(keys);
        action->setShortcutContext(Qt::WidgetShortcut);
        m_conditions.append({action, std::move(condition)});
    };
    const auto separate = [this] { addAction(QString())->setSeparator(true); };
    const auto chosen = [this] { return m_document.isEditable() && selectionModel()->hasSelection(); };
    const auto oneRow = [this] { return m_document.isEditable() && chosenRows().size() == 1; };
    const auto measured = [this, chosen] { return chosen() && m_document.state() == SweepDocument::State::Saved; };
    const auto ofOneLaunch = [this, measured] {
        const Plan& plan = m_document.plan();
        const QList<GridSpot> spots = measured() && plan.hasSeveralLaunches() ? chosenSpots() : QList<GridSpot>();
        return measured() && std::none_of(spots.begin(), spots.end(),
                                          [&](const GridSpot& spot) { return hasSeveralLaunches(plan, spot); });
    };

    add(
        "Copy Rows", {QKeySequence::Copy}, [this] { return selectionModel()->hasSelection(); },
        [this] { QApplication::clipboard()->setText(m_model->rowsAsText(chosenRows())); });
    add(
        "Paste", {QKeySequence::Paste}, [] { return true; },
        [this] { emit textPasted(QApplication::clipboard()->text()); });
    separate();
    add(
        "Tick or Untick", {Qt::Key_Space},
        [this] { return m_document.isEditable() && m_model->ticksOf(selectedIndexes()); },
        [this] { m_model->toggle(selectedIndexes()); });
    add("Measure Again", {Qt::CTRL | Qt::SHIFT | Qt::Key_R}, measured, [this] { measureAgain(); });
    add("Add One Trial", {Qt::Key_Plus}, ofOneLaunch, [this] { addOneTrial(); });
    separate();
    add("Edit Row…", {Qt::CTRL | Qt::Key_I}, oneRow, [this] { editRow(false); });
    add("Duplicate as New Setup…", {Qt::CTRL | Qt::Key_D}, oneRow, [this] { editRow(true); });
    add("Remove Rows", {Qt::Key_Backspace, Qt::Key_Delete}, chosen, [this] { removeRows(); });
    add(
        "Remove Tiers", {Qt::SHIFT | Qt::Key_Backspace, Qt::SHIFT | Qt::Key_Delete},
        [this, chosen] { return chosen() && m_model->spotAt(currentIndex()); }, [this] { removeTiers(); });
    setContextMenuPolicy(Qt::ActionsContextMenu);

    horizontalHeader()->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(horizontalHeader(), &QWidget::customContextMenuRequested, this, [this](QPoint position) {
        selectColumn(horizontalHeader()->logicalIndexAt(position));
        QContextMenuEvent asked(QContextMenuEvent::Mouse, position, horizontalHeader()->mapToGlobal(position));
        QWidget::event(&asked);
    });
}

void GridView::enableActions()
{
    for (const auto& [action, condition] : std::as_const(m_conditions))
        action->setEnabled(condition());
}

void GridView::followDocument()
{
    const auto cell = m_document.selectedCell();
    const QModelIndex index = cell ? m_model->indexOf({cell->row, cell->context}) : QModelIndex();
    const bool onItsLabel = !m_model->spotAt(currentIndex()) && currentIndex().isValid();
    if (!index.isValid() || index == currentIndex() || (onItsLabel && hasFocus()))
        return;
    const QScopedValueRollback following(m_following, true);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
}

int GridView::sizeHintForColumn(int column) const
{
    // Measuring the text of every cell would be the slowest part of a refresh, so a tier's width comes from its longest
    // text.
    qsizetype longest = 0;
    const QModelIndexList cells = m_model->columnCells(column);
    for (const QModelIndex& cell : cells)
        longest = std::max(longest, cell.data().toString().size());
    QSet<QString> measured;
    int width = 0;
    for (const QModelIndex& cell : cells) {
        const QString words = cell.data().toString();
        const bool isLabel = column < GridModel::FirstTierColumn;
        if (isLabel ? !measured.contains(words) : measured.isEmpty() && words.size() == longest) {
            measured << words;
            width = std::max(width, sizeHintForIndex(cell).width() + (isLabel ? 0 : 2));
        }
    }
    return width;
}

void GridView::fitColumns()
{
    const int tiers = m_model->columnCount() - GridModel::FirstTierColumn;
    int room = viewport()->width() - 14;
    for (int column = 0; column < GridModel::FirstTierColumn; ++column) {
        bool empty = column != GridModel::ModelColumn;
        for (int row = 0; row < m_model->rowCount() && empty; ++row)
            empty = m_model->index(row, column).data().toString().isEmpty();
        setColumnHidden(column, empty);
        if (!empty)
            setColumnWidth(column,
                           std::clamp(sizeHintForColumn(column), column == 0 ? 130 : 70, column == 0 ? 300 : 200));
        room -= columnWidth(column);
    }
    const int even = std::clamp(room / std::max(tiers, 1), 76, 124);
    for (int column = GridModel::FirstTierColumn; column < m_model->columnCount(); ++column)
        setColumnWidth(column, std::max(even, sizeHintForColumn(column)));
}

bool GridView::isOnBox(QPoint position) const
{
    const QModelIndex index = indexAt(position);
    const QRect box = index.isValid() ? boxRect(*m_model, index, visualRect(index)) : QRect();
    return !box.isNull() && m_document.isEditable() && box.adjusted(-7, -7, 7, 7).contains(position);
}

QList<int> GridView::chosenRows() const
{
    std::set<int> rows;
    for (const QModelIndex& index : selectedIndexes())
        rows.insert(index.row());
    return {rows.begin(), rows.end()};
}

QList<GridSpot> GridView::chosenSpots() const
{
    QList<GridSpot> spots;
    for (const QModelIndex& index : m_model->cellsAmong(selectedIndexes()))
        spots << *m_model->spotAt(index);
    return spots;
}

void GridView::measureAgain()
{
    m_document.edit("Measure Again",
                    withMeasuredAgain(m_document.plan(), m_document.session(), chosenSpots(), Repeat::OneLaunch));
}

void GridView::addOneTrial()
{
    m_document.edit("Add Trial", withMoreTrials(m_document.plan(), m_document.session(), chosenSpots(), 1));
}

void GridView::editRow(bool asCopy)
{
    const RowSpec row = m_model->rowAt(chosenRows().value(0));
    openRowDialog(this, m_document, asCopy ? copyAsNewSetup(m_document.plan(), row) : row);
}

void GridView::removeRows()
{
    QStringList keys;
    for (const int row : chosenRows())
        keys << m_model->rowAt(row).key;
    const QModelIndex was = currentIndex();
    const QPoint place(was.column(), chosenRows().value(0));
    if (m_document.edit("Remove Rows", withoutRows(m_document.plan(), keys)))
        setCurrentIndex(m_model->index(std::min(place.y(), m_model->rowCount() - 1), place.x()));
}

void GridView::removeTiers()
{
    QList<int> tiers;
    for (const QModelIndex& index : selectedIndexes()) {
        if (const auto spot = m_model->spotAt(index))
            tiers << spot->tier;
    }
    const QPoint place(currentIndex().column(), currentIndex().row());
    if (m_document.edit("Remove Tiers", withoutTiers(m_document.plan(), tiers)) && !currentIndex().isValid())
        setCurrentIndex(m_model->index(place.y(), std::min(place.x(), m_model->columnCount() - 1)));
}

void GridView::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QTableView::currentChanged(current, previous);
    if (const auto spot = m_model->spotAt(current); spot && !m_following)
        m_document.selectCell(m_document.keyOf(*spot));
    enableActions();
}

void GridView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    QTableView::selectionChanged(selected, deselected);
    enableActions();
}

void GridView::mousePressEvent(QMouseEvent* event)
{
    m_pressedOnBox = event->button() == Qt::LeftButton && !event->modifiers() && isOnBox(event->pos());
    if (m_pressedOnBox)
        clearSelection();
    QTableView::mousePressEvent(event);
}

void GridView::mouseReleaseEvent(QMouseEvent* event)
{
    QTableView::mouseReleaseEvent(event);
    // A drag that began on a box toggles all that it covered.
    if (std::exchange(m_pressedOnBox, false))
        m_model->toggle(selectedIndexes());
}

void GridView::mouseDoubleClickEvent(QMouseEvent* event)
{
    const QModelIndex index = indexAt(event->pos());
    if (isOnBox(event->pos()) || !index.isValid() || !m_document.isEditable())
        mousePressEvent(event);
    else if (m_model->spotAt(index))
        m_model->toggle({index});
    else
        editRow(false);
}

void GridView::keyPressEvent(QKeyEvent* event)
{
    // As in a spreadsheet: Shift-Space selects the row, and Alt-Space the column.
    if (event->key() == Qt::Key_Space && event->modifiers() == Qt::ShiftModifier)
        selectionModel()->select(currentIndex(), QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    else if (event->key() == Qt::Key_Space && event->modifiers() & (Qt::AltModifier | Qt::ControlModifier))
        selectionModel()->select(currentIndex(), QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Columns);
    else
        QTableView::keyPressEvent(event);
}

void GridView::paintEvent(QPaintEvent* event)
{
    QTableView::paintEvent(event);
    if (m_model->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(Theme(palette()).mutedText);
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                     "Add models, or paste rows from a spreadsheet.");
}

void GridView::resizeEvent(QResizeEvent* event)
{
    QTableView::resizeEvent(event);
    fitColumns();
}

bool GridView::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QTableView::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), plainTip(indexAt(help->pos()).data(Qt::AccessibleDescriptionRole).toString()),
                       this);
    return true;
}

} // namespace twinbench
