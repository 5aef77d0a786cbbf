#include "app/storage/machine_lock.h"

#include "app/platform/paths.h"
#include "models/common/text.h"

#include <QCoreApplication>
#include <QDir>
#include <QUuid>

#include <sys/file.h>

#include <filesystem>

// Each holder keeps a file of its own in one folder, and has the kernel's lock on it. The kernel drops that lock
// when the process ends, so a file that nobody has locked was left by a crash.

namespace twinbench {
namespace {

QString holderFolder()
{
    return cacheFolder() + "/measuring";
}

/// A sweep asks before and after every round, so it lists the folder the cheap way, without QDir.
QString holdersExcept(const QString& ownPath)
{
    constexpr int longestDescription = 1000;
    QStringList holders;
    std::error_code unreadable;
    const QByteArray folder = QFile::encodeName(holderFolder());
    for (const auto& entry : std::filesystem::directory_iterator(folder.constData(), unreadable)) {
        const QString path = QFile::decodeName(entry.path().c_str());
        if (path == ownPath || !path.endsWith(".holder"))
            continue;
        QFile file(path);
        if (!file.open(QIODevice::ReadOnly))
            continue;
        if (::flock(file.handle(), LOCK_SH | LOCK_NB) == 0)
            file.remove();
        else
            holders << oneLine(QString::fromUtf8(file.read(longestDescription)), longestDescription);
    }
    holders.sort();
    return holders.join(" and ");
}

Result<> refusalFor(const QString& holders)
{
    if (holders.isEmpty())
        return {};
    return Error{text("This machine is already measuring: %1.", holders),
                 "Two measurements at once slow each other down. Wait for it to end, or stop it."};
}

} // namespace

MachineLock::MachineLock(const QString& holder)
{
    // A folder that cannot be written must not keep anyone from measuring, so failures here are passed over.
    QDir().mkpath(holderFolder());
    const QString draftPath = holderFolder() + '/' + QUuid::createUuid().toString(QUuid::Id128);
    m_file.setFileName(draftPath);
    if (!m_file.open(QIODevice::WriteOnly | QIODevice::Unbuffered))
        return;
    ::flock(m_file.handle(), LOCK_EX);
    m_file.write(text("%1 (process %2)", holder, QString::number(QCoreApplication::applicationPid())).toUtf8());
    // It gets its visible name only now: before it was locked, another Twinbench would have taken it for a leftover.
    QFile::rename(draftPath, draftPath + ".holder");
}

MachineLock::~MachineLock()
{
    QFile::remove(m_file.fileName() + ".holder");
}

QString MachineLock::others() const
{
    return holdersExcept(m_file.fileName() + ".holder");
}

Result<> MachineLock::checkAlone() const
{
    return refusalFor(others());
}

QString machineHolders()
{
    return holdersExcept({});
}

Result<> checkMachineIdle()
{
    return refusalFor(machineHolders());
}

} // namespace twinbench
