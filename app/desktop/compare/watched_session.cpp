#include "app/desktop/compare/watched_session.h"

#include "models/common/text.h"

#include <QFileInfo>

namespace twinbench {

bool WatchedSession::update(const std::atomic_bool& cancelled)
{
    const bool wasBeingMeasured = isBeingMeasured();
    // Copied only when the first new record comes, since most updates find none.
    std::optional<Session> grown;
    const auto apply = [&](Record record) {
        if (!grown)
            grown = session ? *session : Session();
        grown->apply(std::move(record));
    };
    auto change = follower.read(apply, &cancelled);
    if (change && *change == SessionFollower::Change::Replaced) {
        grown.emplace();
        change = follower.read(apply, &cancelled);
    }
    if (!change) {
        follower = SessionFollower(path);
        session = {};
        return std::exchange(problem, change.error().message()) != change.error().message();
    }
    const QString damage = follower.reader().damage();
    problem = damage.isEmpty() ? QString() : text("%1: %2", QFileInfo(path).fileName(), damage);
    const bool isNew = grown || !session;
    if (isNew)
        session = SharedSession(grown ? std::move(*grown) : Session());
    return isNew || *change != SessionFollower::Change::None || wasBeingMeasured != isBeingMeasured();
}

} // namespace twinbench
