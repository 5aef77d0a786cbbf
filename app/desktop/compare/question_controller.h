#pragma once

#include "app/desktop/workbench/earlier_sessions.h"
#include "models/common/result.h"

#include <QPointer>

namespace twinbench {

class ComparePage;
class QuestionDialog;

/// "Is B really faster than A?": asks for the two, runs them, and turns to the answer.
class QuestionController : public QObject {
public:
    QuestionController(PageHost& host, ComparePage& compare);

private:
    void ask();
    void estimate();
    Result<> run();

    PageHost& m_host;
    ComparePage& m_compare;
    EarlierSessions m_earlier;
    QPointer<QuestionDialog> m_dialog;
    /// The session of this window's latest sweep, if that asks the question.
    QString m_asking;
};

} // namespace twinbench
