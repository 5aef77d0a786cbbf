#include "app/remote/remote_paths.h"

#include <QDir>

#include <functional>

namespace twinbench {
namespace {

void forEachPath(Plan& plan, const std::function<void(QString&)>& visit)
{
    const auto visitAll = [&](auto& values) {
        for (QString& value : values)
            visit(value);
    };
    for (ServerSpec& server : plan.servers) {
        visit(server.url);
        visit(server.log);
        visitAll(server.launch);
        visitAll(server.env);
    }
    for (RowSpec& row : plan.rows) {
        visit(row.id);
        visit(row.setup.program);
        visitAll(row.setup.args);
        visitAll(row.setup.env);
    }
    visit(plan.promptFile);
    visit(plan.folder);
}

/// Matches whole path components only: "/models" is not the start of "/models-old".
bool replaceStart(QString& path, QString from, QString to)
{
    for (QString* folder : {&from, &to}) {
        if (folder->endsWith('/'))
            folder->chop(1);
    }
    if (from.isEmpty() || (path != from && !path.startsWith(from + '/')))
        return false;
    path.replace(0, from.size(), to);
    return true;
}

} // namespace

Plan planOnHost(Plan plan, const QString& host)
{
    const TextMap paths = plan.pathsOn.value(host, plan.pathsOn.value(host.section('@', -1)));
    const Plan original = plan;
    forEachPath(plan, [&](QString& path) {
        // A folder sorts before the paths inside it, so going backwards finds the longest matching prefix first.
        for (auto entry = paths.end(); entry != paths.begin();) {
            --entry;
            if (replaceStart(path, entry.key(), *entry) ||
                replaceStart(path, original.absolutePath(entry.key()), *entry))
                return;
        }
    });
    return plan;
}

Plan planAtHome(Plan plan, const QString& askingHome)
{
    forEachPath(plan, [&](QString& path) {
        if (!QFileInfo::exists(path))
            replaceStart(path, askingHome, QDir::homePath());
        replaceStart(path, "~", QDir::homePath());
    });
    return plan;
}

} // namespace twinbench
