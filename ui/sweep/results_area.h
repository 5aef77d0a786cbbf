#pragma once

#include "models/editor/shown_figure.h"
#include "models/views/answers.h"
#include "models/views/warnings.h"

#include <QWidget>

class QLabel;
class QStackedWidget;

namespace twinbench {

class AnswersPane;
class ChartView;
class EvidencePanel;
class FigurePane;
class HostPane;
class WarningsPane;

/// Under the grid: the figure, or a detail that the analyst opened in its place, beside the evidence for a picked cell.
class ResultsArea : public QWidget {
    Q_OBJECT

public:
    enum class View { Figure, Answers, Warnings, Tokens, MachineLoad };

    ResultsArea(ShownFigure& figure, SweepSelection& selection);

    FigurePane& figurePane() const { return *m_figurePane; }
    WarningsPane& warningsPane() const { return *m_warnings; }
    EvidencePanel& evidence() const { return *m_evidence; }
    /// The chart of the tokens, while it is the one in view.
    ChartView* shownTrace() const;
    /// Returns to the figure. The page adds it, so that Esc works wherever its focus is.
    QAction& backAction() const { return *m_backAction; }
    /// Opens that view, or returns to the figure if it is open.
    void toggle(View view);
    /// Hides the area while it has nothing to show.
    void refresh(const QList<ModelAnswers>& answers, const QList<Warning>& warnings);

signals:
    void viewChanged();

private:
    View viewToShow(bool hasAnswers, bool hasWarnings) const;
    void refreshPrefill();
    void refreshTrace();

    ShownFigure& m_figure;
    SweepDocument& m_document;
    FigurePane* m_figurePane;
    AnswersPane* m_answers;
    WarningsPane* m_warnings;
    ChartView* m_trace;
    ChartView* m_prefill;
    HostPane* m_host;
    QStackedWidget* m_details;
    QLabel* m_detailTitle;
    QLabel* m_zoomHint;
    QWidget* m_back;
    QWidget* m_detailPane;
    EvidencePanel* m_evidence;
    QAction* m_showTokens;
    QAction* m_showLoad;
    QAction* m_backAction = nullptr;
    View m_asked = View::Figure;
    View m_shown = View::Figure;
    QTimer m_traceTimer;
};

} // namespace twinbench
