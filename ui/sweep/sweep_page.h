#pragma once

#include "models/editor/sweep_document.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QLabel;
class QSplitter;

namespace twinbench {

class Banner;
class EvidencePanel;
class GridView;
class PlanBar;
class ResultsPanel;

/// The Sweep page. Its widgets edit the document directly. Whatever needs files, processes or the network is requested
/// by a signal.
class SweepPage : public QWidget {
    Q_OBJECT

public:
    explicit SweepPage(SweepDocument& document);

    PlanBar& planBar() const { return *m_planBar; }
    GridView& grid() const { return *m_grid; }
    ResultsPanel& results() const { return *m_results; }
    EvidencePanel& evidence() const { return *m_evidence; }
    /// Places them from left to right, before the choice of what the grid shows, and owns them. Call it once.
    void setGridControls(const QList<QWidget*>& controls);
    /// Shows a warning until it is dismissed or another session is shown. Later warnings are added below it.
    void warn(const QString& message);

signals:
    void locateRequested(const QString& program);
    void copyRequested();
    void questionRequested();
    /// For the comparison of the open session's two rows.
    void answerRequested();

protected:
    void resizeEvent(QResizeEvent*) override { fitGrid(); }

private:
    void refresh();
    void refreshSlice();
    void refreshState();
    void refreshQuestion();
    void fitGrid();

    SweepDocument& m_document;
    QLabel* m_title;
    QLabel* m_byline;
    QComboBox* m_figure;
    QComboBox* m_mode;
    QComboBox* m_streams;
    QBoxLayout* m_gridControls;
    Banner* m_state;
    Banner* m_answer;
    Banner* m_warning;
    Banner* m_refusal;
    QWidget* m_locate;
    QWidget* m_copy;
    QWidget* m_ask;
    PlanBar* m_planBar;
    GridView* m_grid;
    ResultsPanel* m_results;
    EvidencePanel* m_evidence;
    QSplitter* m_split;
    QStringList m_warnings;
    Plan m_refusedAt;
    bool m_splitByHand = false;
};

} // namespace twinbench
