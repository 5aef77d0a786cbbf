#include "models/analysis/identity.h"

#include "models/common/text.h"

namespace twinbench {
namespace {

/// An earlier release recorded no identity, and knew less of some models' names and quants than this one does.
bool hasOtherLabel(const ServerRecord& before, const ServerRecord& now)
{
    const bool wasNamedAlike =
        !before.identity.isEmpty() || (before.label.model != "default_model" && before.dialect != "omlx");
    const QString& quant = before.label.quant;
    const bool isFinerQuant = before.identity.isEmpty() && (quant.isEmpty() || now.label.quant.startsWith(quant + '-'));
    return (wasNamedAlike && before.label.model != now.label.model) || (!isFinerQuant && quant != now.label.quant);
}

} // namespace

std::optional<QString> identityChange(const TextMap& before, const TextMap& now)
{
    constexpr int mostNamed = 2;
    QStringList changes;
    for (auto fact = before.begin(); fact != before.end() && changes.size() < mostNamed; ++fact) {
        if (const QString value = now.value(fact.key(), *fact); value != *fact)
            changes << text("%1 from “%2” to “%3”", oneLine(fact.key(), 40), oneLine(*fact, 200), oneLine(value, 200));
    }
    if (changes.isEmpty())
        return std::nullopt;
    return text("What the server serves has changed: its %1.", changes.join(", and its "));
}

std::optional<QString> weightsChange(const ServerRecord& before, const ServerRecord& now)
{
    // Where the earlier server's record was damaged, it is blank, and its weights are unknown.
    if (before == ServerRecord{.row = before.row})
        return std::nullopt;
    const bool hasDigests = !before.digest.isEmpty() && !now.digest.isEmpty();
    if (hasDigests ? before.digest != now.digest : hasOtherLabel(before, now)) {
        return text("The row was measured on %1 %2, and the server now has other weights (%3 %4).", before.label.model,
                    before.label.quant, now.label.model, now.label.quant);
    }
    // A new build of the same server is only marked, as `server-changed`.
    TextMap facts = before.identity;
    facts.remove("version");
    facts.remove("build");
    return hasDigests ? std::nullopt : identityChange(facts, now.identity);
}

std::optional<Finding> identityFinding(const LoggedTrial& trial, const RowLog& log)
{
    for (const auto& [number, reading] : log.changedIdentities) {
        if (trial.number <= reading.confirmedThrough || trial.number > number)
            continue;
        const QString change = identityChange(trial.visit->server.identity, reading.identity)
                                   .value_or("The server's weights or engine changed.");
        return Finding{FindingCode::OtherModel, change + " This trial may have come after that."};
    }
    return std::nullopt;
}

} // namespace twinbench
