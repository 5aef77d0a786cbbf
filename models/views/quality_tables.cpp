#include "models/views/quality_tables.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/quality/starts.h"
#include "models/views/figure_text.h"
#include "models/views/provenance.h"
#include "models/views/quality_words.h"
#include "models/views/table_lines.h"
#include "models/views/wording.h"

namespace twinbench {
namespace {

QStringList agreementColumns()
{
    return QString("reference positions kl kl_low kl_high top1 top1_low top1_high kl_p99 alternatives mass_covered "
                   "kl_floor passages kl_is_lower_bound within_noise kl_top11")
        .split(' ');
}

void addEstimate(TableLine& line, const std::optional<Estimate>& figure)
{
    const auto interval = figure ? figure->interval : std::nullopt;
    extend(line, {medianValue(figure), interval ? Value(interval->low) : Value(),
                  interval ? Value(interval->high) : Value()});
}

/// In the order of `agreementColumns`.
void addAgreement(TableLine& line, const Session& session, const Agreement& agreement)
{
    const auto yesOrNo = [](bool holds) { return holds ? "yes" : "no"; };
    extend(line, {session.result(agreement.reference).title(), agreement.positions});
    addEstimate(line, agreement.kl);
    addEstimate(line, agreement.top1);
    extend(line, {agreement.klP99, agreement.alternatives, agreement.massCovered, agreement.klFloor, agreement.passages,
                  yesOrNo(agreement.isLowerBound()), yesOrNo(agreement.isWithinNoise()), agreement.commonKl.median});
}

void addImportedFigures(TableLine& line, const CellResult& cell)
{
    const size_t whole = line.size() + static_cast<size_t>(agreementColumns().size());
    extend(line, {Value(), Value()});
    addEstimate(line, cell.kl);
    addEstimate(line, cell.top1);
    line.emplace_back(cell.klP99);
    line.resize(whole);
}

/// Each with its row's title.
template <class Visit>
void forEachScoredCell(const Session& session, const QStringList& rowKeys, Visit visit)
{
    const QStringList titles = rowTitles(session);
    for (qsizetype index = 0; index < titles.size(); ++index) {
        const RowResult& row = session.result(session.rows()[index].key);
        for (const CellResult& cell : row.cells) {
            if (scores(cell.key.mode) && cell.hasOutcome() && (rowKeys.isEmpty() || rowKeys.contains(row.spec.key)))
                visit(titles[index], row, cell);
        }
    }
}

QString remarkOn(const Session& session, const RowResult& row, const CellResult& cell)
{
    if (cell.skip)
        return nameOf(cell.skip->code);
    if (!cell.agreement)
        return cell.origin == Origin::Imported ? "imported" : "no position";
    const QString reference = referenceName(session, row, *cell.agreement);
    return cell.agreement->isOfReference     ? "itself"
           : cell.agreement->isWithinNoise() ? reference + ", within its noise"
                                             : reference;
}

} // namespace

Table qualityTable(const Session& session, const QString& rowKey)
{
    Table table{"Quality", cellIdentityColumns() + agreementColumns() +
                               QString("perplexity decode_tps peak_memory_gb weights_gb origin findings").split(' ')};
    for (const RowResult& row : rowsNamed(session, rowKey)) {
        for (const CellResult& cell : row.cells) {
            if (!scores(cell.key.mode) || !hasFigures(cell))
                continue;
            TableLine line = identityOf(session, row, cell.key, cell.visit.get());
            if (cell.agreement)
                addAgreement(line, session, *cell.agreement);
            else
                addImportedFigures(line, cell);
            // A speed from another tier would pass for this one's.
            const CellResult* timed = cellBeside(row, cell, Metric::Decode);
            const bool isAtTier = timed && timed->key.context == cell.key.context;
            extend(line, {medianValue(cell.perplexity), isAtTier ? medianValue(timed->decodeTps) : Value(),
                          isAtTier ? Value(timed->peakMemoryGb) : Value(), cell.weightsGb, nameOf(cell.origin),
                          codesOf(cell.findings).join(';')});
            table.rows.push_back(std::move(line));
        }
    }
    return table;
}

Table qualityByTextTable(const Session& session, const QString& rowKey)
{
    Table table{"Quality by kind of text", cellIdentityColumns() + QStringList{"text_kind"} + agreementColumns()};
    for (const RowResult& row : rowsNamed(session, rowKey)) {
        for (const CellResult& cell : row.cells) {
            for (const auto& [kind, agreement] : agreementByKind(cell)) {
                TableLine& line = table.rows.emplace_back(identityOf(session, row, cell.key, cell.visit.get()));
                line.emplace_back(nameOf(kind));
                addAgreement(line, session, agreement);
            }
        }
    }
    return table;
}

Table readableQuality(const Session& session, const QStringList& rowKeys)
{
    Table table{"Quality",
                {"row", "tier", "held against", "positions", "top-1 agreement", "KL divergence", "KL, 99th percentile",
                 "perplexity", "decode tok/s", "memory"}};
    table.figureColumns = QStringList{"tier"} + table.columns.mid(3);
    forEachScoredCell(session, rowKeys, [&](const QString& title, const RowResult& row, const CellResult& cell) {
        const auto shown = [&](Metric metric) {
            return hasFigure(cell, metric) ? Value(figureText(cell, metric)) : Value();
        };
        const CellResult* timed = cellBeside(row, cell, Metric::Decode);
        const QString elsewhere =
            timed && timed->key.context != cell.key.context ? " at " + tierText(timed->key.context) : QString();
        const QString memory = memoryWords(row, cell);
        table.rows.push_back({title, cell.key.context > 0 ? Value(tierText(cell.key.context)) : Value(),
                              remarkOn(session, row, cell), cell.agreement ? Value(cell.agreement->positions) : Value(),
                              cell.top1 ? Value(agreementText(*cell.top1)) : Value(), shown(Metric::Kl),
                              shown(Metric::KlP99), shown(Metric::Perplexity),
                              timed ? Value(figureText(*timed, Metric::Decode) + elsewhere) : Value(),
                              memory.isEmpty() ? Value() : Value(memory)});
    });
    return withoutEmptyColumns(std::move(table));
}

Table readableQualityByText(const Session& session, const QStringList& rowKeys)
{
    Table table{"Top-1 agreement by kind of text", {"row", "tier"}};
    const auto firstKind = static_cast<size_t>(table.columns.size());
    for (size_t kind = 0; kind < EnumNames<TextKind>::names.size(); ++kind)
        table.columns << textKindName(static_cast<TextKind>(kind));
    table.figureColumns = table.columns.mid(1);
    forEachScoredCell(session, rowKeys, [&](const QString& title, const RowResult&, const CellResult& cell) {
        const auto kinds = agreementByKind(cell);
        if (kinds.size() < 2 || cell.agreement->isOfReference)
            return;
        TableLine& line = table.rows.emplace_back(TableLine{title, tierText(cell.key.context)});
        line.resize(static_cast<size_t>(table.columns.size()));
        for (const auto& [kind, agreement] : kinds)
            line[firstKind + static_cast<size_t>(kind)] = agreementText(agreement.top1.median);
    });
    return withoutEmptyColumns(std::move(table));
}

} // namespace twinbench
