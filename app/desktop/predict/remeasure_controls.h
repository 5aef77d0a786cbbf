#pragma once

#include "models/views/warnings.h"

#include <QObject>

class QAbstractButton;
class QAction;

namespace twinbench {

class PageHost;
class SweepDocument;

/// A warning's "Measure These Again", and "Run Anyway" for a cell that was skipped on a prediction. Each revises the
/// plan of a saved session.
class RemeasureControls : public QObject {
public:
    explicit RemeasureControls(PageHost& host);

    /// The caller places them in the window. Each shows only while it applies.
    QList<QWidget*> buttons() const;

private:
    void measureAgain(const Warning& warning);
    void excludeReplacedTrials();
    void refresh();

    PageHost& m_host;
    SweepDocument& m_document;
    QAction* m_anyway;
    QAbstractButton* m_anywayButton;
    /// A cell's old trials are excluded only once it has a new one, so that a server that is down costs no figure.
    struct Replacement {
        qint64 lastOldRecord = 0;
        std::map<CellKey, QList<AnnotationRecord>> exclusions;
    };
    /// By the session's path.
    std::map<QString, Replacement> m_replacements;
};

} // namespace twinbench
