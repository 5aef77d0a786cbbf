#pragma once

#include "models/session/session.h"

#include <memory>

namespace twinbench {

/// A session that can no longer change, and so is the one kind that several threads may read at once. A plain
/// `Session` is not: it derives its rows when they are first read. Copies are cheap, and share the one session.
class SharedSession {
public:
    /// Holds none.
    SharedSession() = default;
    /// Derives every row, which takes a while in a large session.
    explicit SharedSession(Session session)
    {
        session.deriveAll();
        m_session = std::make_shared<const Session>(std::move(session));
    }

    const Session& operator*() const { return *m_session; }
    const Session* operator->() const { return m_session.get(); }
    const Session* get() const { return m_session.get(); }
    explicit operator bool() const { return m_session != nullptr; }
    /// Whether both hold the very same session.
    bool operator==(const SharedSession&) const = default;

private:
    std::shared_ptr<const Session> m_session;
};

} // namespace twinbench
