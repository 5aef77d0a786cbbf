#pragma once

#include "models/compare/comparison_charts.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QPushButton;
class QSplitter;
class QTabBar;

namespace twinbench {

class BarChart;
class ChartView;
class RatioGridView;
class TableView;
class LinkedChartsView;

/// The tabs under a comparison's headline, for one figure at a time.
class CompareDetails : public QWidget {
    Q_OBJECT

public:
    explicit CompareDetails(QWidget* parent = nullptr);

    void setContent(std::shared_ptr<const SideBySide> content, bool growing);
    void showHistory(const CellHistory& history);

signals:
    /// `session` is an index into the content's sessions.
    void historyRequested(int session, const twinbench::CellKey& cell, twinbench::Metric metric);
    void cellOpened(int session, const twinbench::CellKey& cell);
    void settlingRequested(const twinbench::CellRatio* only);

private:
    QWidget* makeCurvesTab();
    QWidget* makeFactorsTab();
    QWidget* makeHistoryTab();
    void showTab();
    void showCell();
    void showFactors();
    void askForHistory();
    /// The session's index and the key of the selected cell, on side b or on the baseline a. If that side lacks the
    /// cell, it is taken from the other. Of a side's several sessions, it is the first that has the cell.
    std::optional<std::pair<int, CellKey>> selectedCell(bool inB) const;

    std::shared_ptr<const SideBySide> m_content;
    /// Settling one ratio is offered only where that is less than settling all.
    bool m_offersSettling = false;
    QTabBar* m_tabs;
    QComboBox* m_figure;
    QCheckBox* m_overlay;
    LinkedChartsView* m_curves;
    RatioGridView* m_grid;
    QSplitter* m_split = nullptr;
    QLabel* m_cell;
    QPushButton* m_settle;
    BarChart* m_ratioBars;
    TableView* m_differences;
    TableView* m_unpaired;
    TableView* m_holdings;
    QComboBox* m_study;
    QLabel* m_studySummary;
    TableView* m_factorTable;
    BarChart* m_factorBars;
    QComboBox* m_historySide;
    ChartView* m_history;
    QLabel* m_changes;
    /// What the history chart was last asked to show.
    QVariantList m_historyAsked;
};

} // namespace twinbench
