#pragma once

#include "models/editor/sweep_document.h"
#include "models/session/mode_ratios.h"

#include <QWidget>

class QStackedWidget;

namespace twinbench {

class ChartView;
class CurvesPane;
class HostPane;
class Segments;
class TableView;

/// Under the grid: curves over the trace of one trial, the ratios between modes, and all findings.
class ResultsPanel : public QWidget {
    Q_OBJECT

public:
    explicit ResultsPanel(SweepDocument& document);

    void addTab(const QString& title, QWidget* tab);
    /// The charts that have something to show, brought up to date.
    QList<ChartView*> charts();

private:
    struct RatioPane {
        ModeRatioKind kind;
        ChartView* chart;
        TableView* table;
        QList<CellKey> cells;
    };

    void addRatioTab(RatioPane& pane, const QString& title);
    void refresh();
    void refreshRatios(RatioPane& pane);
    void refreshTrace();

    SweepDocument& m_document;
    Segments* m_tabs;
    QStackedWidget* m_stack;
    CurvesPane* m_curves;
    ChartView* m_trace;
    std::array<RatioPane, 2> m_ratios;
    TableView* m_findings;
    HostPane* m_host;
    QList<CellKey> m_findingCells;
    QTimer m_traceTimer;
};

} // namespace twinbench
