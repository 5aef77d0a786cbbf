#pragma once

#include "app/async/background.h"
#include "app/desktop/workbench/window_context.h"
#include "app/storage/session_follower.h"

namespace twinbench {

class RunController;

/// Opens sessions, follows the open one's file as anyone appends to it, and appends the analyst's annotations.
class SessionController : public QObject {
    Q_OBJECT

public:
    SessionController(WindowContext context, RunController& runs);

    /// An empty path is the draft. `then` follows once the session is shown, and not if it cannot be.
    void open(const QString& path, std::function<void()> then = {});
    void annotate(const QString& path, AnnotationRecord annotation);

signals:
    void libraryTouched();

private:
    void load(const QString& path, const std::function<void()>& then);
    /// While this window's own sweep writes the file, its records come from the runner instead.
    bool isFollowing() const;
    void follow();

    WindowContext m_context;
    RunController& m_runs;
    BackgroundJob m_loading;
    BackgroundJob m_following;
    SessionFollower m_follower;
    QTimer m_poll;
};

} // namespace twinbench
