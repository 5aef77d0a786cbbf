#pragma once

#include "models/editor/shown_figure.h"
#include "models/views/warnings.h"
#include "ui/common/exporting_page.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QSplitter;

namespace twinbench {

class AnswerBar;
class Banner;
class EvidencePanel;
class GridBar;
class GridView;
class PlanBar;
class ResultsArea;
class WinnerBar;

/// The Sweep page: the answer, the grid and one figure. Its widgets edit the document directly. Whatever needs files,
/// processes or the network is requested by a signal.
class SweepPage : public QWidget, public ExportingPage {
    Q_OBJECT

public:
    explicit SweepPage(SweepDocument& document);

    SweepSelection& selection() const { return *m_selection; }
    ShownFigure& figure() const { return *m_figure; }
    PlanBar& planBar() const { return *m_planBar; }
    GridView& grid() const { return *m_grid; }
    ResultsArea& results() const { return *m_results; }
    EvidencePanel& evidence() const;
    /// For the View menu.
    QList<QAction*> viewActions() const;
    /// Places them above the grid, from left to right, and owns them. Call it once.
    void setGridControls(const QList<QWidget*>& controls);
    /// Shows a warning until it is dismissed or another session is shown. Later warnings are added below it.
    void warn(const QString& message);
    PageExports exports() override;

signals:
    void locateRequested(const QString& program);
    void copyRequested();
    /// For the comparison of the open session's two rows.
    void answerRequested();
    /// For the winner of the open search, as a row of the draft.
    void winnerRequested();
    void remeasureRequested(const twinbench::Warning& warning);
    /// For the command that draws the figure.
    void commandRequested();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void connectParts();
    void refresh();
    void refreshState();
    void refreshResults();
    QString verdict() const;
    void showCells(const QList<CellKey>& cells);
    void fitGrid();

    SweepDocument& m_document;
    SweepSelection* m_selection;
    ShownFigure* m_figure;
    QLabel* m_title;
    QLabel* m_byline;
    Banner* m_state;
    Banner* m_warning;
    Banner* m_refusal;
    QWidget* m_locate;
    QWidget* m_copy;
    QPushButton* m_editPlan;
    AnswerBar* m_answer;
    WinnerBar* m_winner;
    PlanBar* m_planBar;
    GridBar* m_gridBar;
    GridView* m_grid;
    ResultsArea* m_results;
    QSplitter* m_split;
    QTimer m_resultsTimer;
    QStringList m_warnings;
    Plan m_refusedAt;
    bool m_splitByHand = false;
    bool m_isNewDocument = true;
};

} // namespace twinbench
