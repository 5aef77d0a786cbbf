#pragma once

#include "models/compare/comparison_charts.h"
#include "ui/common/exporting_page.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QStackedWidget;

namespace twinbench {

class PicturePane;
class RatioGridView;
class TableOverFigure;
class Segments;
class TableView;

/// The tabs under a comparison's answer, for one metric at a time.
class CompareDetails : public QWidget {
    Q_OBJECT

public:
    explicit CompareDetails(QWidget* parent = nullptr);

    void setContent(std::shared_ptr<const SideBySide> content, bool growing);
    void showHistory(const CellHistory& history);
    /// The figure of the tab that is shown, and its table if the tab is one.
    PageExports exports();

signals:
    /// `session` is an index into the content's sessions.
    void historyRequested(int session, const twinbench::CellKey& cell, twinbench::Metric metric);
    void cellOpened(int session, const twinbench::CellKey& cell);
    void settlingRequested(const twinbench::CellRatio* only);

private:
    void connectParts();
    /// Until the analyst chooses, the metric is the one that the answer is about, and the scope a readable one.
    void chooseDefaults();
    std::pair<Mode, Metric> chosenFigure() const;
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
    bool m_hasChosenFigure = false;
    bool m_hasChosenScope = false;
    Segments* m_tabs;
    QComboBox* m_figure;
    QStackedWidget* m_stack;
    RatioGridView* m_grid;
    QLabel* m_cell;
    QPushButton* m_settle;
    QComboBox* m_scope;
    PicturePane* m_curves;
    TableOverFigure* m_curvesTab;
    PicturePane* m_ratioBars;
    TableView* m_differences;
    TableView* m_unpaired;
    TableView* m_passes;
    TableView* m_holdings;
    QComboBox* m_historySide;
    QLabel* m_changes;
    PicturePane* m_history;
    QComboBox* m_study;
    QLabel* m_studySummary;
    TableView* m_factorTable;
    PicturePane* m_factorBars;
    TableOverFigure* m_factorsTab;
    TableView* m_answers;
    TableView* m_quality;
    /// What the history chart was last asked to show.
    QVariantList m_historyAsked;
};

} // namespace twinbench
