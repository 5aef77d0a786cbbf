#include "models/compare/contract.h"

#include "models/common/text.h"
#include "models/compare/row_pairing.h"
#include "models/plan/default_plan.h"
#include "models/plan/plan_check.h"
#include "models/plan/reference_model.h"
#include "models/plan/spelling.h"
#include "models/plan/vocabulary.h"
#include "models/views/reference_rows.h"

#include <QCryptographicHash>

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

template <class T>
QList<T> sortedOnce(const QList<T>& values)
{
    const std::set<T> ordered(values.begin(), values.end());
    return {ordered.begin(), ordered.end()};
}

QString numbersText(const QList<int>& values)
{
    QStringList words;
    for (const int value : sortedOnce(values))
        words << QString::number(value);
    return words.join(',');
}

ContractRow contractRowOf(const Plan& plan, const RowSpec& spec, const ModelLabel& label)
{
    Setup setup = publicSetup(spec.setup, [](const QString&) { return "<removed>"; });
    setup.evict = false;
    setup.program.clear();
    const QString model =
        label.model.startsWith('/') || label.model.startsWith('~') ? lastPathPart(label.model) : label.model;
    return {
        {model.isEmpty() ? "unnamed model" : model, label.quant}, setup.label(), spec.setup.evict, plan.tiersOf(spec)};
}

Contract termsOf(const Plan& plan, const QString& promptHash, const std::function<ModelLabel(const RowSpec&)>& labelOf)
{
    Contract contract{plan.name,
                      definitionsVersion,
                      {},
                      sortedOnce(plan.modes),
                      plan.trials,
                      plan.outputTokens,
                      sortedOnce(plan.concurrency),
                      plan.cooldownS,
                      promptHash,
                      plan.play.turns,
                      plan.play.think,
                      {.positions = plan.quality.positions}};
    if (!plan.quality.reference.isEmpty() && !plan.rows.isEmpty()) {
        QHash<QString, ModelLabel> labels;
        for (const RowSpec& spec : plan.rows)
            labels[spec.key] = labelOf(spec);
        if (const auto references = chooseReferences(plan, Session(), labels)) {
            const RowSpec& reference = *plan.row(references->value(plan.rows.first().key));
            const ContractRow named = contractRowOf(plan, reference, labelOf(reference));
            contract.quality.reference =
                named.setup.isEmpty() && !named.label.quant.isEmpty() ? named.label.quant : named.title();
        }
    }
    // Rows that differ only in their server are one row of a contract.
    QHash<QString, qsizetype> places;
    for (const RowSpec& spec : plan.rows) {
        const ContractRow row = contractRowOf(plan, spec, labelOf(spec));
        const QString identity = row.identity();
        if (places.contains(identity)) {
            QList<int>& tiers = contract.rows[places[identity]].contexts;
            tiers = sortedOnce(tiers + row.contexts);
        } else if (!row.contexts.isEmpty()) {
            places[identity] = contract.rows.size();
            contract.rows << row;
        }
    }
    return contract;
}

QList<int> tiersOfAllRows(const Contract& contract)
{
    QList<int> tiers;
    for (const ContractRow& row : contract.rows)
        tiers << row.contexts;
    return sortedOnce(tiers);
}

} // namespace

QString ContractRow::title() const
{
    return oneLine(RowResult{{.setup = {.name = setup, .evict = evict}}, label}.title(), 120);
}

QString ContractRow::identity() const
{
    return QStringList{modelSpellingKey(label.model), quantSpellingKey(label.quant), setup.simplified().toLower(),
                       evict ? "evicted" : "resident"}
        .join('\t');
}

QString Contract::fingerprint() const
{
    QStringList lines;
    for (const ContractRow& row : rows)
        lines << row.identity() + '\t' + numbersText(row.contexts);
    lines.sort();
    QStringList modeNames;
    for (const Mode mode : sortedOnce(modes))
        modeNames << nameOf(mode);
    lines << QString::number(definitions) << modeNames.join(',') << QString::number(trials)
          << QString::number(outputTokens) << numbersText(concurrency) << QString::number(cooldownS) << promptHash;
    if (turns || think)
        lines << QString::number(turns.value_or(0)) << QString::number(think.value_or(-1));
    if (quality != QualityOptions())
        lines << quality.reference.toLower() << QString::number(quality.positions.value_or(0));
    const QString digest = QCryptographicHash::hash(lines.join('\n').toUtf8(), QCryptographicHash::Sha256).toHex();
    return digest.left(4) + '-' + digest.mid(4, 4);
}

QString Contract::summary() const
{
    QStringList tiers;
    for (const int tier : tiersOfAllRows(*this))
        tiers << tierText(tier);
    QStringList modeNames;
    for (const Mode mode : modes)
        modeNames << nameOf(mode);
    return text("%1 · %2 · %3 · %4 · %5 · %6", counted(rows.size(), "row"), tiers.join(", "), modeNames.join(", "),
                counted(trials, "trial"), counted(outputTokens, "output token"),
                promptHash.isEmpty() ? "synthetic prompts" : "prompts from a file");
}

Contract contractOf(const Plan& plan, const QString& promptHash)
{
    return termsOf(plan, promptHash, [](const RowSpec& row) {
        const ModelLabel stated = labelFromId(row.id);
        return ModelLabel{row.model.isEmpty() ? stated.model : row.model,
                          row.quant.isEmpty() ? stated.quant : row.quant};
    });
}

Contract contractOf(const Session& session)
{
    const RunRecord run = session.runs().value(0);
    Contract contract =
        termsOf(session.plan(), run.promptFileHash, [&](const RowSpec& row) { return session.result(row.key).label; });
    contract.definitions = run.definitions;
    return contract;
}

std::optional<RowMapping> builtInMapping(const ContractRow& row)
{
    for (const ReferenceSize size : {ReferenceSize::Small, ReferenceSize::Billion}) {
        for (const ReferenceModel& model : ReferenceModel::quantsOf(size)) {
            if (labelFromId(model.id()) == row.label)
                return RowMapping{llamaServerName, launchedLlamaServer(), model.id()};
        }
    }
    return std::nullopt;
}

Result<Plan> planFromContract(const Contract& contract, const QList<RowMapping>& mappings, const PromptSource& prompts)
{
    if (prompts.hash != contract.promptHash) {
        if (contract.promptHash.isEmpty())
            return Error{"The contract asks for synthetic prompts.", "Leave the prompt file out."};
        return Error{
            prompts.path.isEmpty() ? "The contract takes its prompts from a file."
                                   : text("%1 is not the contract's prompt file.", prompts.path),
            text("Get it from the contract's author: its SHA-256 begins with %1.", contract.promptHash.left(12))};
    }
    Plan plan{.name = contract.name.isEmpty() ? "Contract " + contract.fingerprint() : contract.name,
              .contexts = tiersOfAllRows(contract),
              .modes = contract.modes,
              .trials = contract.trials,
              .outputTokens = contract.outputTokens,
              .concurrency = contract.concurrency,
              .promptFile = prompts.path,
              .cooldownS = contract.cooldownS,
              .contract = serializeContract(contract),
              .play = {contract.turns, contract.think},
              .quality = contract.quality};
    for (qsizetype index = 0; index < contract.rows.size(); ++index) {
        const ContractRow& row = contract.rows[index];
        const RowMapping mapping = mappings.value(index);
        if (mapping.serverName.isEmpty())
            continue;
        QString server = mapping.serverName;
        for (int number = 2; plan.servers.value(server, mapping.server) != mapping.server; ++number)
            server = text("%1-%2", mapping.serverName, number);
        plan.servers[server] = mapping.server;
        // The contract's quant is not copied into the row. The server reports the real one, so other weights show as a
        // departure.
        plan.rows << RowSpec{.server = server,
                             .id = mapping.id,
                             .model = row.label.model,
                             .setup = {.name = row.setup, .evict = row.evict}};
        if (row.contexts != plan.contexts)
            plan.rows.last().contexts = row.contexts;
    }
    if (plan.rows.isEmpty())
        return Error{"No row of the contract is mapped to a model.", "Choose a model for at least one."};
    plan.assignRowKeys();
    if (const auto checked = checkPlan(plan); !checked)
        return Error{"The mapped plan cannot run: " + checked.error().cause, checked.error().remedy};
    return plan;
}

QStringList mappingNotes(const Contract& contract, const QList<RowMapping>& mappings)
{
    QStringList notes;
    for (qsizetype index = 0; index < contract.rows.size(); ++index) {
        const ContractRow& row = contract.rows[index];
        const RowMapping mapping = mappings.value(index);
        if (mapping.serverName.isEmpty()) {
            notes << text("%1 is left out, which departs from the contract.", row.title());
            continue;
        }
        const QString quant = labelFromId(mapping.id).quant;
        if (!quant.isEmpty() && quantSpellingKey(quant) != quantSpellingKey(row.label.quant))
            notes << text("%1 is mapped to %2 weights, which departs from the contract.", row.title(), oneLine(quant));
        if (!row.setup.isEmpty())
            notes << text("%1: give its setup the arguments or request fields that the name stands for.", row.title());
    }
    return notes;
}

} // namespace twinbench
