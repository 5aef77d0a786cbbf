#pragma once

#include <QObject>

class QAbstractButton;
class QAction;

namespace twinbench {

class PageHost;
class SweepDocument;

/// "Measure Off-Curve Cells Again" and "Run Anyway". Each revises the plan of a saved session, and its button shows
/// only while it applies. Resume then does the measuring.
class RemeasureControls : public QObject {
public:
    explicit RemeasureControls(PageHost& host);

    /// The caller places them in the window.
    QList<QWidget*> buttons() const;

private:
    void planOffCurveCellsAgain();
    void refresh();

    PageHost& m_host;
    SweepDocument& m_document;
    QAction* m_again;
    QAction* m_anyway;
    QAbstractButton* m_againButton;
    QAbstractButton* m_anywayButton;
};

} // namespace twinbench
