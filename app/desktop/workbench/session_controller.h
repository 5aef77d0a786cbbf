#pragma once

#include "app/async/background.h"
#include "app/desktop/workbench/desk.h"
#include "models/records/session_reader.h"

namespace twinbench {

class RunController;

/// Opens sessions, follows the open one's file as anyone appends to it, and appends the analyst's annotations.
class SessionController : public QObject {
    Q_OBJECT

public:
    SessionController(Desk desk, RunController& runs);

    /// An empty path is the draft. `then` follows once the session is shown, and not if it cannot be.
    void open(const QString& path, std::function<void()> then = {});
    void annotate(const QString& path, AnnotationRecord annotation);

signals:
    void libraryTouched();

private:
    void followFromEnd();
    void follow();
    void writeNextAnnotation();

    Desk m_desk;
    RunController& m_runs;
    BackgroundJob m_loading;
    BackgroundJob m_writing;
    QList<std::pair<QString, AnnotationRecord>> m_annotations;
    SessionReader m_reader;
    qint64 m_bytesRead = 0;
    QTimer m_poll;
};

} // namespace twinbench
