#include "app/desktop/compare/watched_session.h"

#include "app/storage/session_file.h"
#include "models/common/text.h"

#include <QFileInfo>

namespace twinbench {
namespace {

/// Every row is derived first, so that threads can share it without writing to it.
SharedSession sharedWhole(Session session)
{
    for (const RowSpec& row : session.rows())
        session.result(row.key);
    return SharedSession(std::move(session));
}

QByteArray bytesBefore(QFile& file, qint64 position)
{
    const qint64 start = std::max<qint64>(0, position - 512);
    return file.isOpen() && file.seek(start) ? file.read(position - start) : QByteArray();
}

} // namespace

bool WatchedSession::update(const std::atomic_bool& cancelled)
{
    const QFileInfo info(path);
    if (reader && !isBeingWritten(path))
        reader.reset();
    else if (info.size() == size && info.lastModified() == changedAt)
        return false;
    changedAt = info.lastModified();
    QFile file(path);
    if (file.open(QIODevice::ReadOnly) && reader && bytesBefore(file, size) == ending) {
        Session grown = *session;
        const QByteArray gained = file.readAll();
        if (reader->feed(gained, [&](Record record) { grown.apply(std::move(record)); })) {
            size += gained.size();
            ending = bytesBefore(file, size);
            session = sharedWhole(std::move(grown));
            return true;
        }
    }
    auto loaded = loadSession(path, &cancelled);
    size = loaded ? loaded->bytesRead : info.size();
    ending = bytesBefore(file, size);
    reader = loaded && loaded->beingWritten ? std::optional(loaded->reader) : std::nullopt;
    problem = !loaded                    ? loaded.error().message()
              : loaded->damage.isEmpty() ? QString()
                                         : text("%1: %2", info.fileName(), loaded->damage);
    session = loaded ? sharedWhole(std::move(loaded->session)) : SharedSession();
    return true;
}

} // namespace twinbench
