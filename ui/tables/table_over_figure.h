#pragma once

#include <QWidget>

namespace twinbench {

class TableView;

/// A table with its figure below it. The table is as tall as its rows, as far as that leaves the figure its room.
class TableOverFigure : public QWidget {
public:
    TableOverFigure(TableView* table, QWidget* figure);

    /// Call it when the table's rows have changed.
    void fitTable();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent*) override { fitTable(); }

private:
    TableView* m_table;
    QWidget* m_line;
};

} // namespace twinbench
