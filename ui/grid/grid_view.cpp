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

#include <algorithm>
#include <numeric>
#include <set>

namespace twinbench {

GridView::GridView(SweepSelection& selection)
    : m_selection(selection), m_document(selection.document()), m_model(new GridModel(selection, this))
{
    setAccessibleName("Grid");
    setAccessibleDescription("Rows are models and columns are tiers. Space ticks or unticks the selected cells. "
                             "On a model's name, Left and Right fold and unfold it.");
    setHorizontalHeader(new GridHeader(*m_model));
    setModel(m_model);
    setItemDelegate(new GridDelegate(*m_model, this));
    setFont(tabularFont(font()));
    setShowGrid(false);
    setFrameShape(NoFrame);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    setVerticalScrollMode(ScrollPerItem);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    addActions();

    const auto refresh = [this] {
        followDocument();
        fitColumns();
        enableActions();
    };
    connect(&m_document, &SweepDocument::selectionChanged, this, refresh);
    connect(&selection, &SweepSelection::viewChanged, this, refresh);
    connect(&selection, &SweepSelection::choiceChanged, this, &GridView::showChoice);
    connect(m_model, &GridModel::modelReset, this, &GridView::showChoice);
    connect(&m_document, &SweepDocument::replaced, this, [this] {
        const QScopedValueRollback following(m_following, true);
        selectionModel()->clear();
        scrollToTop();
    });
    connect(&m_document, &SweepDocument::changed, this, [this, refresh] {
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
    const int bar = horizontalHeader()->length() > viewport()->width() ? horizontalScrollBar()->sizeHint().height() : 0;
    return horizontalHeader()->sizeHint().height() + std::max(verticalHeader()->length(), 40) + bar + 8;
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
    // A search decides for itself what it measures again.
    const auto measured = [this, chosen] {
        return chosen() && m_document.state() == SweepDocument::State::Saved && !m_document.plan().tune;
    };
    const auto ofOneLaunch = [this, measured] {
        const Plan& plan = m_document.plan();
        const QList<GridSpot> spots = measured() && plan.hasSeveralLaunches() ? chosenSpots() : QList<GridSpot>();
        return measured() && std::none_of(spots.begin(), spots.end(),
                                          [&](const GridSpot& spot) { return hasSeveralLaunches(plan, spot); });
    };

    add(
        "Copy Rows", {QKeySequence::Copy}, [this] { return selectionModel()->hasSelection(); },
        [this] { QApplication::clipboard()->setText(m_model->linesAsText(chosenLines())); });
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
    add("Edit Row…", {Qt::CTRL | Qt::Key_I}, oneRow, [this] { editRow(chosenRows().first(), false); });
    add("Duplicate as New Setup…", {Qt::CTRL | Qt::Key_D}, oneRow, [this] { editRow(chosenRows().first(), true); });
    add("Remove Rows", {Qt::Key_Backspace, Qt::Key_Delete}, chosen, [this] { removeRows(); });
    add(
        "Remove Tiers", {Qt::SHIFT | Qt::Key_Backspace, Qt::SHIFT | Qt::Key_Delete},
        [this, chosen] { return chosen() && m_model->tierAt(currentIndex().column()); }, [this] { removeTiers(); });
    separate();
    const auto canFold = [this] { return m_model->hasFolds(); };
    add("Fold All Models", {Qt::ALT | Qt::Key_Left}, canFold, [this] { foldAll(true); });
    add("Unfold All Models", {Qt::ALT | Qt::Key_Right}, canFold, [this] { foldAll(false); });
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
    const QModelIndex index = m_document.isCellPicked() ? m_model->indexOf(*m_document.selectedCell()) : QModelIndex();
    const bool onItsLabel = currentIndex().isValid() && !m_model->keyAt(currentIndex());
    if (m_choosing || !index.isValid() || index == currentIndex() || (onItsLabel && hasFocus()))
        return;
    // A click on a point of the figure must not change the rows that the figure shows.
    const SweepSelection::Choice& choice = m_selection.choice();
    const bool keepsChoice = !choice.isAroundCell && choice != SweepSelection::Choice();
    const QScopedValueRollback following(m_following, true);
    selectionModel()->setCurrentIndex(index, keepsChoice ? QItemSelectionModel::NoUpdate
                                                         : QItemSelectionModel::ClearAndSelect);
}

void GridView::showChoice()
{
    const SweepSelection::Choice& choice = m_selection.choice();
    if (m_choosing || choice.isAroundCell)
        return;
    QItemSelection wanted;
    for (int line = 0; line < m_model->rowCount() && choice != SweepSelection::Choice(); ++line) {
        if (!choice.rows.isEmpty() && !choice.rows.contains(m_model->lineAt(line).rows.first().key))
            continue;
        for (int column = 0; column < m_model->columnCount(); ++column) {
            const auto tier = m_model->tierAt(column);
            if (tier ? choice.tiers.contains(*tier) : choice.tiers.isEmpty())
                wanted.select(m_model->index(line, column), m_model->index(line, column));
        }
    }
    const QScopedValueRollback following(m_following, true);
    selectionModel()->select(wanted, QItemSelectionModel::ClearAndSelect);
    if (!wanted.isEmpty() && !selectionModel()->isSelected(currentIndex())) {
        selectionModel()->setCurrentIndex(wanted.first().topLeft(), QItemSelectionModel::NoUpdate);
        scrollTo(currentIndex(), PositionAtTop);
    }
}

void GridView::announceChoice()
{
    const QScopedValueRollback choosing(m_choosing, true);
    const QModelIndexList selected = selectedIndexes();
    if (const auto key = selected.size() == 1 ? m_model->keyAt(selected.first()) : std::nullopt) {
        m_selection.chooseAround(key->row);
        return m_document.selectCell(*key);
    }
    SweepSelection::Choice choice;
    for (const GridSpot& spot : m_model->spotsAmong(selected)) {
        choice.rows << spot.row;
        if (!choice.tiers.contains(spot.tier))
            choice.tiers << spot.tier;
    }
    choice.rows.removeDuplicates();
    std::sort(choice.tiers.begin(), choice.tiers.end());
    if (choice.tiers == m_document.tiers())
        choice.tiers.clear();
    m_selection.choose(choice);
    // Columns of one number of streams are a choice of that number.
    std::set<int> streams;
    for (const QModelIndex& index : selected) {
        if (const auto key = m_model->keyAt(index))
            streams.insert(key->concurrency);
    }
    if (const auto slice = m_document.slice(); streams.size() == 1 && slice.concurrency != *streams.begin())
        m_document.setSlice({slice.figure, slice.mode, *streams.begin()});
    if (m_document.isCellPicked())
        m_document.unpickCell();
}

void GridView::foldAll(bool folded)
{
    for (const ModelGroup& group : m_selection.groups())
        m_selection.setFolded(group.model, folded);
}

bool GridView::foldAt(const QModelIndex& index, bool folded)
{
    if (index.column() != GridModel::ModelColumn)
        return false;
    const GridLine line = m_model->lineAt(index.row());
    if (!line.canFold || line.isFolded() == folded)
        return false;
    const int scrolled = verticalScrollBar()->value();
    const int place = index.row();
    m_selection.setFolded(line.model, folded);
    const QScopedValueRollback following(m_following, true);
    selectionModel()->setCurrentIndex(m_model->index(place, GridModel::ModelColumn), QItemSelectionModel::NoUpdate);
    verticalScrollBar()->setValue(scrolled);
    return true;
}

int GridView::sizeHintForColumn(int column) const
{
    // Measuring the text of every cell would be the slowest part of a refresh, so a tier's width comes from its longest
    // text.
    const auto lengthOf = [this](const QModelIndex& index) {
        const GridCell* cell = m_model->cellAt(index);
        return cell ? std::max(cell->text.size() + 3, cell->detail.size()) : 0;
    };
    qsizetype longest = 0;
    const QModelIndexList cells = m_model->columnCells(column);
    for (const QModelIndex& cell : cells)
        longest = std::max(longest, lengthOf(cell));
    QSet<QString> measured;
    int width = 0;
    for (const QModelIndex& cell : cells) {
        const QString words = cell.data().toString();
        const bool isLabel = column < GridModel::FirstTierColumn;
        if (isLabel ? !measured.contains(words) : measured.isEmpty() && lengthOf(cell) == longest) {
            measured << words;
            width = std::max(width, sizeHintForIndex(cell).width() + (isLabel ? 0 : 2));
        }
    }
    return width;
}

void GridView::fitColumns()
{
    verticalHeader()->setDefaultSectionSize(m_model->hasDetails() ? 2 * fontMetrics().height() + 9
                                                                  : fontMetrics().height() + 9);
    const int tiers = m_model->columnCount() - GridModel::FirstTierColumn;
    int room = viewport()->width() - 14;
    for (int column = 0; column < GridModel::FirstTierColumn; ++column) {
        bool empty = column != GridModel::ModelColumn;
        for (int row = 0; row < m_model->rowCount() && empty; ++row)
            empty = m_model->index(row, column).data().toString().isEmpty();
        setColumnHidden(column, empty);
        // Names that differ only far inside need their room, so the figures give way first.
        if (!empty)
            setColumnWidth(column, std::clamp(sizeHintForColumn(column),
                                              column == 0 ? 110 : std::min(5 * fontMetrics().height(), 200),
                                              std::max(200, viewport()->width() * 2 / 5)));
        room -= columnWidth(column);
    }
    QList<int> needed;
    for (int column = GridModel::FirstTierColumn; column < m_model->columnCount(); ++column)
        needed << std::max(m_model->hasStreamColumns() ? 106 : 60, sizeHintForColumn(column));
    // Each column gets an equal share of what is to spare, so that the last tier stays in view.
    const int spare = std::max(0, room - std::accumulate(needed.begin(), needed.end(), 0)) / std::max(tiers, 1);
    const int even = std::min(room / std::max(tiers, 1), 124);
    const bool canBeEven = std::ranges::all_of(needed, [&](int width) { return width <= even; });
    for (int tier = 0; tier < tiers; ++tier) {
        const int shared = std::max(needed[tier], std::min(needed[tier] + spare, 124));
        setColumnWidth(GridModel::FirstTierColumn + tier, canBeEven ? even : shared);
    }
    if (horizontalHeader()->height() != horizontalHeader()->sizeHint().height())
        updateGeometries();
}

bool GridView::isOnBox(QPoint position) const
{
    const QModelIndex index = indexAt(position);
    const QRect box = index.isValid() ? boxRect(*m_model, index, visualRect(index)) : QRect();
    return !box.isNull() && m_document.isEditable() && box.adjusted(-7, -7, 7, 7).contains(position);
}

QList<int> GridView::chosenLines() const
{
    std::set<int> rows;
    for (const QModelIndex& index : selectedIndexes())
        rows.insert(index.row());
    return {rows.begin(), rows.end()};
}

QList<RowSpec> GridView::chosenRows() const
{
    QList<RowSpec> rows;
    for (const int line : chosenLines())
        rows << m_model->lineAt(line).rows;
    return rows;
}

QList<GridSpot> GridView::chosenSpots() const
{
    return m_model->spotsAmong(selectedIndexes());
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

void GridView::editRow(const RowSpec& row, bool asCopy)
{
    openRowDialog(this, m_document, asCopy ? copyAsNewSetup(row) : row);
}

void GridView::removeRows()
{
    QStringList keys;
    for (const RowSpec& row : chosenRows())
        keys << row.key;
    const QModelIndex was = currentIndex();
    const QPoint place(was.column(), chosenLines().value(0));
    if (m_document.edit("Remove Rows", withoutRows(m_document.plan(), keys)))
        setCurrentIndex(m_model->index(std::min(place.y(), m_model->rowCount() - 1), place.x()));
}

void GridView::removeTiers()
{
    QList<int> tiers;
    for (const QModelIndex& index : selectedIndexes()) {
        if (const auto tier = m_model->tierAt(index.column()))
            tiers << *tier;
    }
    const QPoint place(currentIndex().column(), currentIndex().row());
    if (m_document.edit("Remove Tiers", withoutTiers(m_document.plan(), tiers)) && !currentIndex().isValid())
        setCurrentIndex(m_model->index(place.y(), std::min(place.x(), m_model->columnCount() - 1)));
}

void GridView::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QTableView::currentChanged(current, previous);
    enableActions();
}

void GridView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected)
{
    QTableView::selectionChanged(selected, deselected);
    if (!m_following)
        announceChoice();
    enableActions();
}

void GridView::setSelection(const QRect& area, QItemSelectionModel::SelectionFlags command)
{
    // A model's name stands for all of its rows.
    QRect whole = area.normalized();
    const QModelIndex last = indexAt(whole.bottomLeft());
    if (!m_pressedOnBox && last.column() == GridModel::ModelColumn && m_model->lineAt(last.row()).canFold) {
        whole.setBottom(
            visualRect(last.siblingAtRow(last.row() + m_model->lineAt(last.row()).linesOfModel - 1)).center().y());
        whole.setRight(std::max(whole.right(), columnViewportPosition(GridModel::FirstTierColumn) - 2));
        return QTableView::setSelection(whole, command);
    }
    QTableView::setSelection(area, command);
}

void GridView::scrollContentsBy(int dx, int dy)
{
    QTableView::scrollContentsBy(dx, dy);
    // The top line in view repeats its model's name, so scrolling cannot just move the pixels.
    viewport()->update();
}

void GridView::mousePressEvent(QMouseEvent* event)
{
    const QModelIndex index = indexAt(event->pos());
    if (index.isValid() && event->button() == Qt::LeftButton &&
        foldRect(*m_model, index, visualRect(index)).contains(event->pos())) {
        foldAt(index, !m_model->lineAt(index.row()).isFolded());
        return;
    }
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
    if (isOnBox(event->pos()) || !index.isValid() || !m_document.isEditable() ||
        m_model->lineAt(index.row()).isFolded() || !foldRect(*m_model, index, visualRect(index)).isNull())
        mousePressEvent(event);
    else if (m_model->cellAt(index))
        m_model->toggle({index});
    else
        editRow(m_model->lineAt(index.row()).rows.first(), false);
}

void GridView::keyPressEvent(QKeyEvent* event)
{
    const bool isFoldKey = event->key() == Qt::Key_Left || event->key() == Qt::Key_Right;
    if (isFoldKey && !(event->modifiers() & Qt::ShiftModifier) && foldAt(currentIndex(), event->key() == Qt::Key_Left))
        return;
    if (event->key() == Qt::Key_Escape)
        return m_selection.clear();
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
                     m_document.rows().isEmpty() ? "Add models, or paste rows from a spreadsheet."
                                                 : "No row passes the filter.");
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
