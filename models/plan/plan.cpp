#include "models/plan/plan.h"

#include "models/plan/quality_plan.h"

#include <QDir>
#include <QSet>

#include <algorithm>

namespace twinbench {

QString programLabel(const QString& program)
{
    static const QStringList commonWords{"llama-server", "mlx_lm.server", "ollama", "bin", "build", ".venv",
                                         "venv",         "Release",       ".",      "..",  "~"};
    const QStringList parts = program.split('/', Qt::SkipEmptyParts);
    const auto telling =
        std::find_if(parts.rbegin(), parts.rend(), [](const QString& part) { return !commonWords.contains(part); });
    return telling == parts.rend() ? program : *telling;
}

QString Setup::label() const
{
    QStringList parts;
    if (!name.isEmpty()) {
        parts << name;
    } else if (!tags.isEmpty()) {
        for (auto tag = tags.begin(); tag != tags.end(); ++tag)
            parts << tag.key() + '=' + tag.value();
    } else {
        parts = args;
        if (!program.isEmpty())
            parts.prepend(programLabel(program));
        for (auto variable = env.begin(); variable != env.end(); ++variable)
            parts << variable.key() + '=' + variable.value();
        if (!request.isEmpty())
            parts << QString::fromUtf8(request);
    }
    if (evict && !name.contains("evict", Qt::CaseInsensitive))
        parts << "evicted";
    return parts.join(' ');
}

WorkloadKind Plan::workload() const
{
    return modes.contains(Mode::Agent)        ? WorkloadKind::Agent
           : modes.contains(Mode::CacheAudit) ? WorkloadKind::CacheAudit
           : scoresQuality()                  ? WorkloadKind::Quality
                                              : WorkloadKind::Grid;
}

int Plan::scoredPositions() const
{
    // A search only has to tell a setting that harms from one that does not, and its time is better spent on launches.
    return quality.positions.value_or(tune ? usualPositions / 3 : usualPositions);
}

const RowSpec* Plan::row(const QString& key) const
{
    // Row N usually has the key "rN". Trying that first spares a search through a large import.
    if (const int index = QStringView(key).mid(1).toInt() - 1;
        index >= 0 && index < rows.size() && rows[index].key == key)
        return &rows[index];
    const auto found = std::find_if(rows.begin(), rows.end(), [&](const RowSpec& row) { return row.key == key; });
    return found == rows.end() ? nullptr : &*found;
}

QList<int> Plan::tiersOf(const RowSpec& row) const
{
    QList<int> tiers = row.contexts.value_or(contexts);
    std::sort(tiers.begin(), tiers.end());
    return tiers;
}

QList<CellKey> Plan::cellsOf(const RowSpec& row) const
{
    QList<CellKey> cells;
    const QList<int> tiers = tiersOf(row);
    for (const Mode mode : modes) {
        for (const int streams : scores(mode) ? QList{1} : concurrency) {
            for (const int tier : scores(mode) ? scoredTiersOf(*this, row) : tiers)
                cells << CellKey{row.key, tier, mode, streams};
        }
    }
    return cells;
}

int Plan::trialsInAll(const RowSpec& row, const CellKey& cell) const
{
    return scores(cell.mode) ? passageCount(*this, cell.context) : trialsInAll(row, cell.context);
}

int Plan::launchesOf(const RowSpec& row) const
{
    int most = launches;
    for (const int tier : row.contexts.value_or(contexts))
        most = std::max(most, launchesOf(row, tier));
    return most;
}

bool Plan::hasSeveralLaunches() const
{
    return launches > 1 || std::any_of(rows.begin(), rows.end(), [&](const RowSpec& row) {
               return !row.moreLaunches.isEmpty() && launchesOf(row) > 1;
           });
}

ServerSpec Plan::serverOf(const RowSpec& row) const
{
    ServerSpec server = servers.value(row.server);
    if (server.isLaunched() && !row.setup.program.isEmpty())
        server.launch.first() = row.setup.program;
    return server;
}

void Plan::assignRowKeys()
{
    QSet<QString> taken;
    for (const RowSpec& row : rows)
        taken << row.key;
    int number = 0;
    for (RowSpec& row : rows) {
        while (row.key.isEmpty()) {
            const QString key = 'r' + QString::number(++number);
            if (!taken.contains(key))
                row.key = key;
        }
    }
}

QString Plan::absolutePath(const QString& path) const
{
    if (path.startsWith("~/"))
        return QDir::homePath() + path.mid(1);
    return QDir::cleanPath(QDir(folder).absoluteFilePath(path));
}

} // namespace twinbench
