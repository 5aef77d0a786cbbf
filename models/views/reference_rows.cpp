#include "models/views/reference_rows.h"

#include "models/common/text.h"
#include "models/plan/launch_command.h"
#include "models/plan/quality_plan.h"
#include "models/plan/revision.h"
#include "models/plan/secrets.h"
#include "models/views/model_rows.h"
#include "models/views/quant_order.h"
#include "models/views/row_lookup.h"

#include <algorithm>

namespace twinbench {
namespace {

/// Only the spec and the label are set.
using NamedRows = std::vector<RowResult>;

NamedRows namedRowsOf(const Plan& plan, const Session& session, const QHash<QString, ModelLabel>& labels)
{
    NamedRows rows;
    for (const RowSpec& spec : plan.rows) {
        const Visit known{{.label = labels.value(spec.key)}};
        rows.push_back(
            {spec, rowLabel(spec, labels.contains(spec.key) ? &known : session.result(spec.key).visit.get())});
    }
    return rows;
}

/// The rows that the plan's `reference` stands for. A quant's name may stand for one row of each model.
Result<QList<qsizetype>> rowsNamedAsReference(const QString& typed, const NamedRows& rows)
{
    QList<RowNames> names;
    QList<qsizetype> exact;
    for (const RowResult& row : rows) {
        const QStringList own{row.spec.id, row.label.quant, row.spec.setup.name};
        if (own.contains(typed, Qt::CaseInsensitive))
            exact << names.size();
        names << RowNames{row.spec.key, row.spec.key, row.title(), row.title(), row.spec.id};
    }
    const bool isKey = std::ranges::any_of(names, [&](const RowNames& row) { return row.key == typed; });
    const auto matching = exact.isEmpty() || isKey ? rowsMatching(names, typed) : exact;
    if (!matching)
        return Error{"reference: " + matching.error().cause, matching.error().remedy};
    QList<RowNames> fitting;
    QSet<QString> quants;
    for (const qsizetype index : *matching) {
        fitting << names[index];
        quants << rows[index].label.quant.toUpper();
    }
    if (exact.isEmpty() && quants.size() > 1)
        return Error{text("reference: “%1” fits several quants.", oneLine(typed, 60)), rowChoicesText(fitting)};
    return matching;
}

/// The widest weights first. Among equals, no setup that could change the output, and then the server that lists the
/// most alternatives.
auto fitnessAsReference(const Plan& plan, const RowResult& row)
{
    return std::tuple(quantWidth(row.label.quant), row.spec.setup.args.isEmpty() && row.spec.setup.env.isEmpty(),
                      row.spec.setup.label().isEmpty(),
                      launchesLlamaServer(plan.servers.value(row.spec.server).launch));
}

const RowResult* fittestOf(const Plan& plan, const std::vector<const RowResult*>& rows)
{
    const RowResult* fittest = nullptr;
    for (const RowResult* row : rows) {
        if (!fittest || fitnessAsReference(plan, *row) > fitnessAsReference(plan, *fittest))
            fittest = row;
    }
    return fittest;
}

QString recordedReferenceOf(const RowResult& row)
{
    for (const CellResult& cell : row.cells) {
        if (!cell.passages.empty())
            return cell.passages.begin()->second.record->reference;
    }
    return {};
}

Result<> checkScoringRevision(const Session& session, const Plan& revised)
{
    const QualityOptions& before = session.plan().quality;
    if (!revised.scoresQuality() || !session.plan().scoresQuality() || !hasScoredPassages(session))
        return {};
    const QString remedy = "Keep it as it was, or start a new session.";
    const int positions = session.plan().scoredPositions();
    if (positions != revised.scoredPositions())
        return Error{text("The session's quality was scored at %1.", counted(positions, "position")), remedy};
    if (revised.quality.reference.isEmpty() || revised.quality.reference == before.reference)
        return {};
    QHash<QString, ModelLabel> labels;
    for (const RowResult* row : session.results())
        labels[row->spec.key] = row->label;
    const auto named = chooseReferences(revised, Session(), labels);
    if (!named)
        return named.error();
    for (const RowResult* row : session.results()) {
        const QString recorded = recordedReferenceOf(*row);
        if (!recorded.isEmpty() && named->value(row->spec.key, recorded) != recorded) {
            return Error{text("The session's quality was scored against another reference, %1.",
                              oneLine(session.result(recorded).title(), 100)),
                         remedy};
        }
    }
    return {};
}

} // namespace

Result<QHash<QString, QString>> chooseReferences(const Plan& plan, const Session& session,
                                                 const QHash<QString, ModelLabel>& labels)
{
    const NamedRows rows = namedRowsOf(plan, session, labels);
    QHash<QString, QString> references;
    QHash<QString, QString> ofModel;
    for (const RowResult* scored : session.results()) {
        if (const QString reference = recordedReferenceOf(*scored); !reference.isEmpty())
            references[scored->spec.key] = ofModel[modelKey({scored->spec, scored->label})] = reference;
    }
    QHash<QString, std::vector<const RowResult*>> ticked;
    for (const RowResult& row : rows) {
        if (!plan.tiersOf(row.spec).isEmpty())
            ticked[modelKey(row)].push_back(&row);
    }

    QHash<QString, std::vector<const RowResult*>> named;
    QString forAll;
    if (const QString typed = plan.quality.reference; !typed.isEmpty()) {
        const auto matching = rowsNamedAsReference(typed, rows);
        // A reference that has been scored need not stay in the plan.
        if (!matching && references.isEmpty())
            return matching.error();
        for (const qsizetype index : matching ? *matching : QList<qsizetype>())
            named[modelKey(rows[index])].push_back(&rows[index]);
        if (named.size() == 1)
            forAll = fittestOf(plan, *named.cbegin())->spec.key;
    }
    for (const RowResult& row : rows) {
        const QString model = modelKey(row);
        const RowResult* fittest = fittestOf(plan, named.value(model, ticked.value(model, {&row})));
        if (!references.contains(row.spec.key))
            references[row.spec.key] = ofModel.value(model, forAll.isEmpty() ? fittest->spec.key : forAll);
    }
    return references;
}

bool hasScoredPassages(const Session& session)
{
    return std::ranges::any_of(session.results(),
                               [](const RowResult* row) { return !recordedReferenceOf(*row).isEmpty(); });
}

Result<> checkRevisionOf(const Session& session, const Plan& revised)
{
    QList<RowSpec> measured = session.rows();
    measured.removeIf([&](const RowSpec& row) { return !session.result(row.key).visit; });
    const Result<> checked = checkRevision(session.plan(), measured, withoutSecrets(revised));
    return checked ? checkScoringRevision(session, revised) : checked;
}

} // namespace twinbench
