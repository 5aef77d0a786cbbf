#include "app/storage/moved_files.h"

#include "app/storage/files.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFileInfo>

#include <algorithm>

namespace twinbench {
namespace {

/// Where `oldPath` would be now if a folder that holds both it and the session had been moved or renamed: each ending
/// of the old path, longest first, under the session's folder and under those just above it.
QStringList placesAfterAMove(const QString& oldPath, const QString& sessionPath)
{
    constexpr int levelsUp = 3;
    const QStringList steps = oldPath.split('/', Qt::SkipEmptyParts);
    QStringList places;
    QDir folder = QFileInfo(sessionPath).absoluteDir();
    for (int level = 0; level <= levelsUp; ++level, folder.cdUp()) {
        for (qsizetype first = 0; first <= steps.size(); ++first)
            places << QDir::cleanPath(folder.filePath(steps.mid(first).join('/')));
    }
    return places;
}

bool isTheMeasuredPromptFile(const QString& path, const Session& session)
{
    if (!QFileInfo(path).isFile())
        return false;
    const auto bytes = readFile(path, limits::maxPromptFileBytes);
    const QString measured = session.runs().isEmpty() ? QString() : session.runs().last().promptFileHash;
    return bytes &&
           (measured.isEmpty() || QCryptographicHash::hash(*bytes, QCryptographicHash::Sha256).toHex() == measured);
}

/// Model ids and program names are among them, so not all of them need exist.
QStringList relativePathsIn(const Plan& plan)
{
    QStringList paths{plan.promptFile};
    for (const RowSpec& row : plan.rows)
        paths << row.id << (row.setup.program.contains('/') ? row.setup.program : QString());
    for (const ServerSpec& server : plan.servers)
        paths << server.launch << server.log;
    paths.removeIf([](const QString& path) { return path.isEmpty() || !QDir::isRelativePath(path); });
    return paths;
}

} // namespace

Plan withMovedFilesFound(Plan plan, const Session& session, const QString& sessionPath)
{
    const QString promptFile = plan.promptFile.isEmpty() ? QString() : plan.absolutePath(plan.promptFile);
    const bool lacksPrompts = !promptFile.isEmpty() && !QFileInfo::exists(promptFile);
    const bool hasRelativePrompts = !promptFile.isEmpty() && plan.promptFile != promptFile;
    const bool lacksFolder = !plan.folder.isEmpty() && !QFileInfo(plan.folder).isDir();
    if (lacksFolder || (lacksPrompts && hasRelativePrompts)) {
        const QStringList relative = relativePathsIn(plan);
        const QStringList places = placesAfterAMove(plan.folder, sessionPath);
        const auto found = std::find_if(places.begin(), places.end(), [&](const QString& place) {
            const auto at = [&](const QString& path) { return QDir(place).filePath(path); };
            return lacksPrompts && hasRelativePrompts
                       ? isTheMeasuredPromptFile(at(plan.promptFile), session)
                       : std::any_of(relative.begin(), relative.end(),
                                     [&](const QString& path) { return QFileInfo::exists(at(path)); });
        });
        const bool launches = std::any_of(plan.servers.cbegin(), plan.servers.cend(),
                                          [](const ServerSpec& server) { return server.isLaunched(); });
        if (found != places.end())
            plan.folder = *found;
        else if (lacksFolder && launches && !lacksPrompts)
            plan.folder = QFileInfo(sessionPath).absolutePath(); // A server cannot start in a folder that is gone.
    }
    if (lacksPrompts && !QFileInfo::exists(plan.absolutePath(plan.promptFile))) {
        const QStringList places = placesAfterAMove(promptFile, sessionPath);
        const auto found = std::find_if(places.begin(), places.end(),
                                        [&](const QString& place) { return isTheMeasuredPromptFile(place, session); });
        if (found != places.end())
            plan.promptFile = *found;
    }
    return plan;
}

} // namespace twinbench
