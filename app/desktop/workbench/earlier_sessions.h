#pragma once

#include "app/async/background.h"
#include "models/session/shared_session.h"

#include <functional>

namespace twinbench {

class PageHost;

/// This machine's latest sessions of a plan's models, from which the plan's time can be predicted.
class EarlierSessions {
public:
    using Done = std::function<void(const QList<SharedSession>&)>;

    explicit EarlierSessions(const PageHost& host) : m_host(host) {}

    /// Calls `done` at once if it has them, and else when it has read them, unless it is asked again before that.
    /// `ownPath` is the session that the plan goes into, which is left out.
    void find(const Plan& plan, const QString& ownPath, Done done);
    /// They are read again the next time.
    void forget() { m_paths.reset(); }

private:
    QStringList pathsFor(const Plan& plan, const QString& ownPath) const;

    const PageHost& m_host;
    /// Of the sessions that are in `m_sessions`, or are being loaded for it.
    std::optional<QStringList> m_paths = QStringList();
    QList<SharedSession> m_sessions;
    BackgroundJob m_loading;
    Done m_done;
};

} // namespace twinbench
