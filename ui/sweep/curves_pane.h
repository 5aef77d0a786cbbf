#pragma once

#include "models/editor/sweep_document.h"
#include "models/views/sweep_charts.h"

#include <QWidget>

class QComboBox;
class QScrollArea;

namespace twinbench {

class ChartLegend;
class ChartView;

/// The figures against context, quant or streams, over one legend.
class CurvesPane : public QWidget {
    Q_OBJECT

public:
    explicit CurvesPane(SweepDocument& document);

    /// The choice of figure and axis, which the page puts beside its tabs.
    QWidget* controls() const { return m_controls; }
    /// The charts of the chosen figures, brought up to date even if the pane is hidden.
    QList<ChartView*> charts();

protected:
    void showEvent(QShowEvent*) override { refresh(); }
    void resizeEvent(QResizeEvent*) override { fitLegend(); }

private:
    QWidget* optionsButton();
    void refresh();
    void fitLegend();

    SweepDocument& m_document;
    QList<ChartView*> m_charts;
    ChartLegend* m_legend;
    QScrollArea* m_legendArea;
    QComboBox* m_figure;
    QComboBox* m_across;
    QAction* m_singleTrials;
    QAction* m_fade;
    QWidget* m_controls;
    ChartLegend* m_modeKey;
    QString m_emphasised;
    bool m_fadeChosen = false;
};

} // namespace twinbench
