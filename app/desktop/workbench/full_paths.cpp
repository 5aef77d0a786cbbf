#include "app/desktop/workbench/full_paths.h"

#include <QFileInfo>

#include <algorithm>

namespace twinbench {

Plan withFullPaths(Plan plan)
{
    const auto complete = [&](QString& word) {
        const bool looksLikePath = word.contains('/') || word.contains('.');
        if (looksLikePath && !word.startsWith('~') && QFileInfo::exists(plan.absolutePath(word)))
            word = plan.absolutePath(word);
    };
    complete(plan.promptFile);
    for (ServerSpec& server : plan.servers) {
        complete(server.log);
        std::for_each(server.launch.begin(), server.launch.end(), complete);
    }
    for (RowSpec& row : plan.rows) {
        complete(row.setup.program);
        std::for_each(row.setup.args.begin(), row.setup.args.end(), complete);
        if (plan.servers.value(row.server).isLaunched() && !row.id.isEmpty() &&
            QFileInfo::exists(plan.absolutePath(row.id)))
            row.id = plan.absolutePath(row.id);
    }
    return plan;
}

} // namespace twinbench
