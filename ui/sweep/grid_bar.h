#pragma once

#include "models/editor/sweep_selection.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QLineEdit;

namespace twinbench {

/// The line above the grid: which rows are in view, and which metric and mode the grid and the figure show.
class GridBar : public QWidget {
    Q_OBJECT

public:
    explicit GridBar(SweepSelection& selection);

    /// Places it at the right, after those that are there, and owns it.
    void addControl(QWidget* control);

signals:
    /// Return or Down was pressed in the filter.
    void gridWanted();

private:
    void refresh();

    SweepSelection& m_selection;
    SweepDocument& m_document;
    QLineEdit* m_filter;
    QComboBox* m_metric;
    QComboBox* m_mode;
    QBoxLayout* m_layout;
};

} // namespace twinbench
