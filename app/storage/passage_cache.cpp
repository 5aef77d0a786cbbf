#include "app/storage/passage_cache.h"

#include "app/platform/paths.h"
#include "app/storage/files.h"

#include <QDateTime>
#include <QDir>
#include <QRandomGenerator>

namespace twinbench {

PassageCache::PassageCache() : PassageCache(cacheFolder() + "/passages", usualLimitBytes) {}

Result<quint64> PassageCache::keep(const Passage& passage) const
{
    const QByteArray bytes = serializePassage(passage);
    QDir().mkpath(m_folder);
    QFile::setPermissions(m_folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    qint64 total = bytes.size();
    for (const QFileInfo& newestFirst : QDir(m_folder).entryInfoList({"*.passage"}, QDir::Files, QDir::Time)) {
        total += newestFirst.size();
        if (total > m_limitBytes)
            QFile::remove(newestFirst.filePath());
    }
    const quint64 name = QRandomGenerator::system()->generate64();
    const Result<> written = writeFile(pathOf(name), bytes);
    return written ? Result<quint64>(name) : written.error();
}

std::optional<Passage> PassageCache::find(quint64 name) const
{
    if (!holds(name))
        return std::nullopt;
    const Result<QByteArray> bytes = readFile(pathOf(name), m_limitBytes);
    std::optional<Passage> passage = bytes ? parsePassage(*bytes) : std::nullopt;
    if (!passage)
        QFile::remove(pathOf(name));
    return passage;
}

bool PassageCache::holds(quint64 name) const
{
    QFile file(pathOf(name));
    if (!file.open(QIODevice::ReadOnly))
        return false;
    file.setFileTime(QDateTime::currentDateTimeUtc(), QFile::FileModificationTime);
    return true;
}

QString PassageCache::pathOf(quint64 name) const
{
    return m_folder + '/' + QString::number(name, 16) + ".passage";
}

} // namespace twinbench
