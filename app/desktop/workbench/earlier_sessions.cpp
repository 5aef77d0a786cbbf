#include "app/desktop/workbench/earlier_sessions.h"

#include "app/desktop/workbench/page_host.h"
#include "app/settings/settings.h"
#include "app/storage/session_file.h"
#include "models/plan/labels.h"

namespace twinbench {

void EarlierSessions::find(const Plan& plan, const QString& ownPath, Done done)
{
    const QStringList paths = pathsFor(plan, ownPath);
    if (paths == m_paths && !m_loading.isRunning())
        return done(m_sessions);
    m_done = std::move(done);
    if (std::exchange(m_paths, paths) == paths)
        return;
    m_loading.start(
        [paths](const std::atomic_bool& cancelled) {
            QList<SharedSession> sessions;
            for (const QString& path : paths) {
                if (auto loaded = loadSession(path, &cancelled); loaded && !loaded->session.isImported())
                    sessions << SharedSession(std::move(loaded->session));
            }
            return sessions;
        },
        [this](QList<SharedSession> sessions) {
            m_sessions = std::move(sessions);
            std::exchange(m_done, {})(m_sessions);
        });
}

QStringList EarlierSessions::pathsFor(const Plan& plan, const QString& ownPath) const
{
    constexpr qsizetype mostSessions = 5;
    const QStringList ownNames = namesOfThisMachine();
    QStringList paths;
    for (const SessionEntry& entry : m_host.librarySessions()) {
        // The start of a model's name is enough to pick the files worth loading; the prediction matches rows exactly.
        const auto isIn = [&](const RowSpec& row) {
            return !row.id.isEmpty() && entry.models.contains(labelFromId(row.id).model.left(5), Qt::CaseInsensitive);
        };
        if (paths.size() < mostSessions && !entry.example && entry.path != ownPath &&
            ownNames.contains(entry.machine) && std::any_of(plan.rows.begin(), plan.rows.end(), isIn))
            paths << entry.path;
    }
    return paths;
}

} // namespace twinbench
