#include "app/storage/file_lock.h"

#include <QThread>

#include <sys/file.h>

#include <cerrno>

namespace twinbench {

bool lockForWriting(const QFile& file)
{
    // `isBeingWritten` holds the lock for an instant, so one failure proves nothing.
    for (int attempt = 0; attempt < 20; ++attempt) {
        if (::flock(file.handle(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        QThread::msleep(5);
    }
    return false;
}

bool isBeingWritten(const QFile& file)
{
    const bool locked = ::flock(file.handle(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    ::flock(file.handle(), LOCK_UN);
    return locked;
}

bool isBeingWritten(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) && isBeingWritten(file);
}

} // namespace twinbench
