#pragma once

#include "app/async/background.h"
#include "app/desktop/workbench/kept_additions.h"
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
    /// Gives up a session that is still being read, so that it does not take the place of what is shown next.
    void cancelOpening() { m_loading.cancel(); }
    void annotate(const QString& path, AnnotationRecord annotation);

signals:
    void libraryTouched();

private:
    void load(const QString& path, const std::function<void()>& then);
    /// While this window's own sweep writes the file, its records come from the runner instead.
    bool isFollowing() const;
    void follow();
    void keepAdditions();
    void restoreAdditions();

    WindowContext m_context;
    RunController& m_runs;
    KeptAdditions m_additions{m_context.settings};
    BackgroundJob m_loading;
    BackgroundJob m_following;
    SessionFollower m_follower;
    /// The open session's additions have been looked up, so that what the grid holds may replace them.
    bool m_additionsRestored = false;
    QTimer m_poll;
};

} // namespace twinbench
