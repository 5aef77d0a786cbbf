#pragma once

#include "models/editor/grid_model.h"

#include <QTableView>

namespace twinbench {

/// The grid that is both the editor of a plan and the heat map of its results.
class GridView : public QTableView {
    Q_OBJECT

public:
    explicit GridView(SweepSelection& selection);

    GridModel& gridModel() const { return *m_model; }
    /// The height that shows every row.
    int wholeHeight() const;
    /// The selected cells. Selecting a row's label selects every tier of that row.
    QList<GridSpot> chosenSpots() const;
    void addRowsFromText(const QString& pasted);

signals:
    /// Pasted into the grid, or dropped on the window. It may name models, or hold another tool's results.
    void textPasted(const QString& pasted);

protected:
    int sizeHintForColumn(int column) const override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void setSelection(const QRect& area, QItemSelectionModel::SelectionFlags command) override;
    void scrollContentsBy(int dx, int dy) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void addActions();
    void enableActions();
    void followDocument();
    void showChoice();
    void announceChoice();
    void foldAll(bool folded);
    bool foldAt(const QModelIndex& index, bool folded);
    void fitColumns();
    bool isOnBox(QPoint position) const;
    QList<int> chosenLines() const;
    QList<RowSpec> chosenRows() const;
    void measureAgain();
    void addOneTrial();
    void editRow(const RowSpec& row, bool asCopy);
    void removeRows();
    void removeTiers();

    SweepSelection& m_selection;
    SweepDocument& m_document;
    GridModel* m_model;
    QList<std::pair<QAction*, std::function<bool()>>> m_conditions;
    /// While set, the view is catching up with the document or the selection, and tells them nothing.
    bool m_following = false;
    bool m_choosing = false;
    bool m_wasEditable = true;
    bool m_pressedOnBox = false;
};

} // namespace twinbench
