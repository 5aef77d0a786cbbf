#pragma once

#include "models/views/answers.h"
#include "models/views/warnings.h"

#include <QScrollArea>

class QBoxLayout;

namespace twinbench {

/// Every answer, under the name of its model.
class AnswersPane : public QScrollArea {
    Q_OBJECT

public:
    AnswersPane();

    void setAnswers(const QList<ModelAnswers>& answers);

private:
    QList<ModelAnswers> m_answers;
};

/// One entry for each cause, with what can be done about it.
class WarningsPane : public QScrollArea {
    Q_OBJECT

public:
    WarningsPane();

    void setWarnings(const QList<Warning>& warnings, bool canMeasure);

signals:
    void cellsRequested(const QList<twinbench::CellKey>& cells);
    void remeasureRequested(const twinbench::Warning& warning);

private:
    QBoxLayout* entryFor(const Warning& warning);

    QList<Warning> m_warnings;
    bool m_canMeasure = false;
};

} // namespace twinbench
