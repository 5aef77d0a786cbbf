#include "models/compare/contract_verdict.h"

#include "models/common/text.h"
#include "models/compare/row_pairing.h"
#include "models/plan/quality_plan.h"
#include "models/plan/spelling.h"

#include <algorithm>

namespace twinbench {
namespace {

template <class T, class Spell>
QString spelledList(const QList<T>& values, Spell spell)
{
    QStringList words;
    for (const T& value : values)
        words << spell(value);
    return words.join(", ");
}

QString promptsText(const Contract& contract)
{
    return contract.promptHash.isEmpty() ? "synthetic" : "from file " + contract.promptHash.left(12);
}

QStringList rowDepartures(const Contract& agreed, QList<ContractRow> others)
{
    QMap<QString, ContractRow> kept;
    for (const ContractRow& row : std::as_const(others))
        kept[row.identity()] = row;
    QMap<QString, QStringList> rowsByTiers;
    QList<ContractRow> lacking;
    for (const ContractRow& row : agreed.rows) {
        const auto found = kept.constFind(row.identity());
        if (found == kept.cend()) {
            lacking << row;
            continue;
        }
        others.removeOne(*found);
        if (found->contexts != row.contexts)
            rowsByTiers[text("tiers %1 instead of %2", spelledList(found->contexts, tierText),
                             spelledList(row.contexts, tierText))]
                << row.title();
    }
    const auto titles = [](const QList<ContractRow>& rows) {
        return oneLine(spelledList(rows, std::mem_fn(&ContractRow::title)), 400);
    };
    QStringList clauses;
    if (!lacking.isEmpty() && !others.isEmpty())
        clauses << text("%1 instead of %2", titles(others), titles(lacking));
    else if (!lacking.isEmpty() || !others.isEmpty())
        clauses << (others.isEmpty() ? "without " + titles(lacking) : titles(others) + " as well");
    for (auto entry = rowsByTiers.cbegin(); entry != rowsByTiers.cend(); ++entry)
        clauses << (entry->size() == agreed.rows.size()
                        ? entry.key()
                        : text("%1 for %2", entry.key(), oneLine(entry->join(", "), 200)));
    return clauses;
}

/// What the plan asked for and the session does not hold.
QStringList shortfalls(const Session& session)
{
    int planned = 0;
    int lacking = 0;
    for (const RowSpec& row : session.plan().rows) {
        for (const CellKey& key : session.plan().cellsOf(row)) {
            ++planned;
            const CellResult& cell = *session.cell(key);
            lacking += scores(key.mode)
                           ? !cell.agreement || cell.progress.finished < session.plan().trialsInAll(row, key)
                           : cell.roundsAccepted < session.plan().trials;
        }
    }
    if (lacking == 0)
        return {};
    return {text("fewer than %1 in %2 of %3", counted(session.plan().trials, "accepted trial"), lacking,
                 counted(planned, "cell"))};
}

/// A row that was mapped from a contract carries the contract's model name. This lists the rows whose server reported
/// another name.
QString mappedNames(const Session& session, const QString& name)
{
    QStringList pairs;
    for (const RowSpec& spec : session.plan().contract.isEmpty() ? QList<RowSpec>() : session.plan().rows) {
        const RowResult& row = session.result(spec.key);
        const QString own = row.visit ? row.visit->server.label.model : QString();
        if (!own.isEmpty() && modelSpellingKey(own) != modelSpellingKey(row.label.model))
            pairs << text("“%1” for “%2”", oneLine(own, 80), oneLine(row.label.model, 80));
    }
    pairs.removeDuplicates();
    return pairs.isEmpty() ? QString() : text(" %1 measured %2.", name, pairs.join(", "));
}

ContractVerdict heldTo(const QList<std::pair<const Session*, QString>>& sides)
{
    std::optional<Contract> agreed;
    for (const auto& [session, name] : sides) {
        if (session->isImported())
            return {false, text("%1 was imported, so it kept no contract.", name), text("%1 was imported.", name)};
        agreed = agreed ? agreed : agreedContract(*session);
    }
    const Contract contract = agreed ? *agreed : contractOf(*sides.first().first);
    const QString fingerprint = contract.fingerprint();
    ContractVerdict verdict{true};
    QStringList sentences;
    QString remarks;
    for (const auto& [session, name] : sides) {
        const QStringList departures = departuresFrom(contract, contractOf(*session)) + shortfalls(*session);
        verdict.kept &= departures.isEmpty();
        if (!departures.isEmpty()) {
            const QString terms = agreed || sides.size() == 1 ? "contract " + fingerprint : "the baseline's plan";
            sentences << text("%1 departed from %2: %3.", name, terms, departures.join("; "));
        } else if (agreed || sides.size() == 1) {
            sentences << text("%1 kept contract %2.", name, fingerprint);
        }
        remarks += mappedNames(*session, name);
    }
    verdict.sentence =
        (verdict.kept && sides.size() > 1 ? text("Both kept contract %1.", fingerprint) : sentences.join(' ')) +
        remarks;
    verdict.inPlainWords = verdict.kept && !agreed && sides.size() > 1 ? "Both ran the same plan." : verdict.sentence;
    return verdict;
}

} // namespace

QStringList departuresFrom(const Contract& agreed, const Contract& kept)
{
    QStringList clauses;
    const auto check = [&](const char* term, auto spell) {
        if (spell(kept) != spell(agreed))
            clauses << text("%1 %2 instead of %3", term, spell(kept), spell(agreed));
    };
    check("definitions", [](const Contract& terms) { return grouped(terms.definitions); });
    check("output tokens", [](const Contract& terms) { return grouped(terms.outputTokens); });
    check("trials", [](const Contract& terms) { return grouped(terms.trials); });
    check("prompts", promptsText);
    check("modes", [](const Contract& terms) { return spelledList(terms.modes, nameOf<Mode>); });
    check("streams", [](const Contract& terms) { return spelledList(terms.concurrency, grouped); });
    check("turns", [](const Contract& terms) { return terms.turns ? grouped(*terms.turns) : QString("unset"); });
    check("positions", [](const Contract& terms) { return grouped(terms.quality.positions.value_or(usualPositions)); });
    check("reference", [](const Contract& terms) {
        return terms.quality.reference.isEmpty() ? "the widest quant" : terms.quality.reference;
    });
    check("pauses", [](const Contract& terms) { return terms.think ? text("× %1", *terms.think) : QString("unset"); });
    check("cool-down", [](const Contract& terms) { return QString(QString::number(terms.cooldownS) + " s"); });
    return clauses + rowDepartures(agreed, kept.rows);
}

std::optional<Contract> agreedContract(const Session& session)
{
    const auto agreed = parseContract(session.plan().contract);
    return agreed ? std::optional(*agreed) : std::nullopt;
}

ContractVerdict contractVerdict(const Session& a, const QString& nameA, const Session& b, const QString& nameB)
{
    return heldTo({{&a, nameA}, {&b, nameB}});
}

ContractVerdict contractVerdict(const Session& session)
{
    return heldTo({{&session, "The session"}});
}

} // namespace twinbench
