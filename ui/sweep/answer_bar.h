#pragma once

#include "models/views/answers.h"

#include <QWidget>

class QAbstractButton;
class QLabel;

namespace twinbench {

/// The sentence at the top of the Sweep page, and the way to the other answers and to the warnings.
class AnswerBar : public QWidget {
    Q_OBJECT

public:
    AnswerBar();

    /// `verdict` answers "Is B faster than A?", and takes the place of the others if there is one.
    void setAnswers(const QString& verdict, const QList<ModelAnswers>& answers, bool namesModel, qsizetype warnings);

signals:
    void answersRequested();
    void comparisonRequested();
    void warningsRequested();

private:
    QLabel* m_sentence;
    QAbstractButton* m_all;
    QAbstractButton* m_comparison;
    QAbstractButton* m_warnings;
};

} // namespace twinbench
