#include "app/platform/paths.h"

#include <QDateTime>
#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

namespace twinbench {
namespace {

QString ownFolder(QStandardPaths::StandardLocation location)
{
    const QString home = qEnvironmentVariable("TWINBENCH_HOME");
    return home.isEmpty() ? QStandardPaths::writableLocation(location) + "/twinbench" : QDir(home).absolutePath();
}

} // namespace

QString libraryFolder()
{
    return ownFolder(QStandardPaths::GenericDataLocation) + "/sessions";
}

QString settingsFile()
{
    return ownFolder(QStandardPaths::GenericConfigLocation) + "/settings.ini";
}

QString cacheFolder()
{
    return ownFolder(QStandardPaths::GenericCacheLocation);
}

QString toolsFolder()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/twinbench";
}

QString newSessionPath(const QString& name)
{
    static const QRegularExpression unsafe(R"([^\p{L}\p{N}]+)");
    const QString slug = name.toLower().split(unsafe, Qt::SkipEmptyParts).join('-').left(48);
    const QString stem = libraryFolder() + '/' + QDateTime::currentDateTime().toString("yyyy-MM-dd-HHmmss") +
                         (slug.isEmpty() ? QString() : '-' + slug);
    QString path = stem + ".twinbench";
    for (int copy = 2; QFileInfo::exists(path); ++copy)
        path = stem + '-' + QString::number(copy) + ".twinbench";
    return path;
}

QString serverLogFolder(const QString& sessionPath)
{
    return QFileInfo(sessionPath).absoluteFilePath() + ".logs";
}

QString serverLogPath(const QString& sessionPath, const QString& rowKey)
{
    static const QRegularExpression unsafe(R"([^\w-])");
    return serverLogFolder(sessionPath) + '/' + QString(rowKey).replace(unsafe, "_").left(100) + ".log";
}

} // namespace twinbench
