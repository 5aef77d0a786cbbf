#include "models/tuning/objections.h"

#include "models/common/text.h"
#include "models/plan/reference_model.h"
#include "models/plan/tuning_plan.h"

#include <algorithm>
#include <functional>

namespace twinbench {
namespace {

/// The name under which a server logs the setting that it applied; empty if none does.
QString loggedNameOf(const QString& setting)
{
    static const QHash<QString, QString> names = [] {
        QHash<QString, QString> all;
        for (const auto& [logged, spellings] :
             {std::pair("n_ubatch", "-ub --ubatch-size LLAMA_ARG_UBATCH"),
              {"n_batch", "-b --batch-size LLAMA_ARG_BATCH"},
              {"n_threads", "-t --threads LLAMA_ARG_THREADS"},
              {"flash_attn", "-fa --flash-attn LLAMA_ARG_FLASH_ATTN OLLAMA_FLASH_ATTENTION"},
              {"cache_type_k", "-ctk --cache-type-k LLAMA_ARG_CACHE_TYPE_K OLLAMA_KV_CACHE_TYPE"},
              {"cache_type_v", "-ctv --cache-type-v LLAMA_ARG_CACHE_TYPE_V"}}) {
            for (const QString& spelling : QString(spellings).split(' '))
                all[spelling] = logged;
        }
        return all;
    }();
    return names.value(setting);
}

/// Servers take a switch in one spelling, and log it in another.
QString comparable(const QString& loggedName, const QString& value)
{
    if (loggedName != "flash_attn")
        return value.toLower();
    return QStringList{"", "1", "on", "true", "enabled"}.contains(value, Qt::CaseInsensitive)  ? "on"
           : QStringList{"0", "off", "false", "disabled"}.contains(value, Qt::CaseInsensitive) ? "off"
                                                                                               : value;
}

QString appliedValue(const RowResult& row, const QString& setting)
{
    const QString name = loggedNameOf(setting);
    const QString value = row.visit && !name.isEmpty() ? row.visit->server.settings.value(name) : QString();
    return value.isEmpty() ? value : comparable(name, value);
}

TextMap changesOf(const Session& session, const RowResult& row)
{
    return changedSettings(session.plan().rows.first().setup, row.spec.setup);
}

bool anyRound(const CellResult* cell, const std::function<bool(const RoundResult&)>& holds)
{
    return cell && std::ranges::any_of(cell->rounds, holds);
}

std::optional<QString> whyFailed(const RowResult& row, const CellResult* cell)
{
    if (cell && cell->skip)
        return text("%1. %2", headingOf(cell->skip->code), cell->skip->detail);
    const auto ranOut = [](const RoundResult& round) { return round.hasFinding(FindingCode::OutOfMemory); };
    if (anyRound(cell, ranOut) || std::ranges::any_of(row.preparation, ranOut))
        return headingOf(FindingCode::OutOfMemory) + '.';
    return std::nullopt;
}

std::optional<QString> whyNotApplied(const Session& session, const RowResult& row, const CellResult* cell)
{
    const TextMap changes = changesOf(session, row);
    for (auto change = changes.begin(); change != changes.end(); ++change) {
        const QString applied = appliedValue(row, change.key());
        const bool leavesItToServer = QStringList{unchangedValue, "auto", "-1"}.contains(*change);
        // What a server chose by itself, it does not log.
        if (!applied.isEmpty() && applied != "auto" && !leavesItToServer &&
            applied != comparable(loggedNameOf(change.key()), *change))
            return text("The server ran with %1 %2, not %3.", change.key(), oneLine(applied, 20), oneLine(*change, 20));
        if (row.visit->server.ignoredFields.contains(change.key()))
            return text("The server did not apply the request's %1.", oneLine(change.key(), 40));
    }
    // Only llama-server counts its drafts in every reply.
    const auto drafted = [](const RoundResult& round) {
        return std::ranges::any_of(round.streams,
                                   [](const TrialResult& one) { return one.record->usage.draftTokens > 0; });
    };
    const ServerRecord& server = row.visit->server;
    if (server.dialect == "llama-server" && server.speculative && changesSpeculation(session.plan(), row.spec) &&
        cell && cell->progress.finished >= session.plan().trials && !anyRound(cell, drafted))
        return "It never drafted a token on these texts.";
    return std::nullopt;
}

bool runsLikeBaseline(const Session& session, const RowResult& row)
{
    const RowResult& baseline = session.result(session.plan().rows.first().key);
    const QStringList settings = changesOf(session, row).keys();
    return !settings.isEmpty() && std::ranges::all_of(settings, [&](const QString& setting) {
        const QString applied = appliedValue(row, setting);
        return !applied.isEmpty() && applied != "auto" && applied == appliedValue(baseline, setting);
    });
}

std::optional<QString> whySpeculationIsNotJudged(const Session& session, const RowResult& row, const CellResult* cell)
{
    const Plan& plan = session.plan();
    if (!changesSpeculation(plan, row.spec))
        return std::nullopt;
    if (hasRandomWeights(session.result(plan.rows.first().key)))
        return "Speculation says nothing with random weights. Tune a trained model.";
    const auto hadRandomWords = [](const RoundResult& round) {
        return round.first().turn && !round.first().turn->hasOwnText;
    };
    if (plan.playsConversations() && (!plan.playsTrace() || anyRound(cell, hadRandomWords)))
        return "Speculation needs real text. Give a trace that holds its own, or tune for decode.";
    return std::nullopt;
}

} // namespace

std::optional<Objection> objectionTo(const Session& session, const RowResult& row)
{
    using Kind = Objection::Kind;
    const CellResult* cell = row.cell(searchedCell(session.plan(), row.spec.key));
    if (const auto reason = whyFailed(row, cell))
        return Objection{Kind::Failed, *reason};
    if (const auto reason = whySpeculationIsNotJudged(session, row, cell))
        return Objection{Kind::NotJudged, *reason};
    if (!row.visit)
        return std::nullopt;
    if (const auto reason = whyNotApplied(session, row, cell))
        return Objection{Kind::NotApplied, *reason};
    if (runsLikeBaseline(session, row))
        return Objection{Kind::SameAsBaseline, "The server gives the baseline the same settings."};
    return std::nullopt;
}

QStringList unverifiedSettings(const Session& session, const RowResult& row)
{
    QStringList settings = changesOf(session, row).keys();
    const bool countsDrafts = row.visit && row.visit->server.dialect == "llama-server";
    settings.removeIf([&](const QString& setting) {
        return !appliedValue(row, setting).isEmpty() || (countsDrafts && setting == "--spec-type");
    });
    return settings;
}

bool hasRandomWeights(const RowResult& row)
{
    const QString model = row.visit ? row.visit->server.label.model : QString();
    return ReferenceModel::fromId(row.spec.id) || model == ReferenceModel{ReferenceSize::Small}.name() ||
           model == ReferenceModel{ReferenceSize::Billion}.name();
}

} // namespace twinbench
