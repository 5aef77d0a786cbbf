#include "models/compare/quality_join.h"

#include "models/common/text.h"
#include "models/compare/compare_side.h"
#include "models/compare/row_pairing.h"
#include "models/import/import.h"
#include "models/views/figure_text.h"

#include <algorithm>

namespace twinbench {
namespace {

using RowList = std::vector<const RowResult*>;

bool hasQualityCell(const RowResult* row)
{
    return std::ranges::any_of(row->cells, [](const CellResult& cell) { return scores(cell.key.mode); });
}

/// One name may leave out words of the other, such as "Instruct".
bool mayBeSameModel(const QString& imported, const QString& own)
{
    const QString a = ' ' + modelSpellingKey(imported) + ' ';
    const QString b = ' ' + modelSpellingKey(own) + ' ';
    return imported == unnamedModel || (!own.isEmpty() && (a.contains(b) || b.contains(a)));
}

/// Narrows the rows down, unless that would leave none.
template <class Test>
void prefer(RowList& rows, Test isPreferred)
{
    if (std::ranges::any_of(rows, isPreferred))
        std::erase_if(rows, std::not_fn(isPreferred));
}

Result<const RowResult*> counterpartIn(const Session& session, const RowResult& imported)
{
    if (imported.label.quant.isEmpty())
        return Error{"it names no quant"};
    RowList rows = session.results();
    std::erase_if(rows, [&](const RowResult* row) {
        return quantSpellingKey(row->label.quant) != quantSpellingKey(imported.label.quant) ||
               !(mayBeSameModel(imported.label.model, row->label.model) ||
                 mayBeSameModel(imported.label.model, row->modelName()));
    });
    if (rows.empty())
        return Error{"the session has no such row"};
    prefer(rows, [&](const RowResult* row) {
        return modelSpellingKey(row->label.model) == modelSpellingKey(imported.label.model);
    });
    // A setup can change the output, so figures of one are never put beside another.
    std::erase_if(rows, [&](const RowResult* row) {
        return row->setupName().compare(imported.setupName(), Qt::CaseInsensitive) != 0;
    });
    if (rows.size() != 1)
        return Error{rows.empty() ? "the session has that quant only with another setup" : "it fits several rows"};
    return rows.front();
}

QString replacedWords(const CellResult& earlier)
{
    QStringList figures;
    for (const Metric metric : allMetrics()) {
        if (isQuality(metric) && hasFigure(earlier, metric))
            figures << text("%1 %2", metricName(metric), figureText(earlier, metric));
    }
    return text(", in place of what was imported before (%1)", figures.join("; "));
}

} // namespace

bool holdsQuality(const std::vector<RecordBody>& imported)
{
    return std::ranges::any_of(imported, [](const RecordBody& body) {
        const auto* summary = std::get_if<SummaryRecord>(&body);
        return summary && scores(summary->cell.mode);
    });
}

Result<QualityJoin> joinQuality(const Session& session, const std::vector<RecordBody>& imported, const QString& rowKey)
{
    constexpr qsizetype mostLines = 40;
    Session source;
    for (const RecordBody& body : imported)
        source.apply({source.lastNumber() + 1, body});
    RowList rows = source.results();
    std::erase_if(rows, std::not_fn(hasQualityCell));
    if (rows.empty())
        return Error{"It has no KL divergence and no perplexity, and only those can be joined to a session.",
                     "Import it as a session of its own, and compare the two."};
    if (!rowKey.isEmpty() && rows.size() > 1)
        return Error{text("It has results for %1 rows, and one was named.", rows.size()), "Import them one by one."};

    QualityJoin join;
    std::set<CellKey> taken;
    for (const RowResult* row : rows) {
        const QString name = oneLine(row->title(), 100);
        const auto target = rowKey.isEmpty() ? counterpartIn(session, *row) : &session.result(rowKey);
        if (!target) {
            join.report << text("Left out %1: %2.", name, target.error().cause);
            continue;
        }
        const QString targetName = rowName(session, (*target)->spec.key);
        if (!row->label.quant.isEmpty() && !(*target)->label.quant.isEmpty() &&
            quantSpellingKey(row->label.quant) != quantSpellingKey((*target)->label.quant)) {
            return Error{text("The result is of %1, not of %2.", name, targetName),
                         "Name the row that has that quant, or correct the file."};
        }
        for (const CellResult& cell : row->cells) {
            const CellKey key{(*target)->spec.key, cell.key.context, Mode::Quality};
            const CellResult* own = session.cell(key);
            if (!scores(cell.key.mode))
                continue;
            if ((own && (own->planned || own->wasAttempted())) || !taken.insert(key).second) {
                join.report << text("Left out %1: %2 has figures of its own for that context.", name, targetName);
                continue;
            }
            SummaryRecord summary = *cell.summaries.back();
            summary.cell = key;
            summary.joinedFrom = source.runs().value(0).importedFrom;
            join.records.emplace_back(std::move(summary));
            join.report << text("Joined to %1%2.", targetName, own ? replacedWords(*own) : QString());
        }
    }
    join.report.removeDuplicates();
    if (join.report.size() > mostLines)
        join.report = join.report.first(mostLines) << text("And %1 more.", join.report.size() - mostLines);
    if (join.records.empty())
        return Error{"Nothing was joined. " + join.report.join(' '),
                     !rowKey.isEmpty() ? "Import it as a session of its own."
                                       : "Give the model and its quant as the session names them, such as “Qwen3 8B "
                                         "Q4_K_M”, or name the row."};
    return join;
}

} // namespace twinbench
