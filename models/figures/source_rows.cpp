#include "models/figures/source_rows.h"

#include "models/common/text.h"
#include "models/views/row_lookup.h"
#include "models/views/wording.h"

namespace twinbench {

SourceRows sourceRowsOf(const QList<CompareSide>& sides)
{
    SourceRows rows;
    const bool several = sides.size() > 1;
    int sessionIndex = 0;
    for (const CompareSide& side : sides) {
        const QString prefix = several ? text("%1:", sessionIndex + 1) : QString();
        const QStringList names = rowTitles(*side.session);
        for (qsizetype index = 0; index < names.size(); ++index) {
            const QString key = side.session->rows()[index].key;
            rows << SourceRow{
                side.session, &side.session->result(key),    prefix + key, several ? side.name : QString(),
                names[index], static_cast<int>(rows.size()), sessionIndex};
        }
        ++sessionIndex;
    }
    return rows;
}

QList<const RowResult*> resultsOf(const SourceRows& rows)
{
    QList<const RowResult*> results;
    for (const SourceRow& row : rows)
        results << row.result;
    return results;
}

Result<SourceRows> chosenRows(const SourceRows& all, const QStringList& typed)
{
    if (typed.isEmpty())
        return all;
    QList<RowNames> names;
    for (const SourceRow& row : all)
        names << RowNames{row.id, row.result->spec.key, row.name, row.title()};
    SourceRows chosen;
    QSet<qsizetype> taken;
    for (const QString& word : typed) {
        const auto matches = rowsMatching(names, word);
        if (!matches)
            return matches.error();
        for (const qsizetype index : *matches) {
            if (!taken.contains(index))
                chosen << all[index];
            taken << index;
        }
    }
    return chosen;
}

QString provenanceOf(const SourceRows& rows, const CellFilter& shown)
{
    std::map<std::pair<int, const Session*>, QSet<QString>> keys;
    for (const SourceRow& row : rows)
        keys[{row.sessionIndex, row.session}] << row.result->spec.key;
    QStringList lines;
    for (const auto& entry : keys)
        lines << provenanceOf(*entry.first.second,
                              [&](const CellKey& cell) { return entry.second.contains(cell.row) && shown(cell); });
    return lines.join('\n');
}

} // namespace twinbench
