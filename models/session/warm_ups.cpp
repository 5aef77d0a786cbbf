#include "models/session/warm_ups.h"

#include "models/analysis/preparation_findings.h"
#include "models/common/json.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

QString minuteText(const QDateTime& time)
{
    return time.toLocalTime().toString("yyyy-MM-dd HH:mm");
}

} // namespace

bool WarmUp::isLike(const WarmUp& other) const
{
    return machine == other.machine && model == other.model && tokens == other.tokens && digest == other.digest;
}

QList<WarmUp> warmUpsOf(const RowResult& row)
{
    QList<WarmUp> warmUps;
    const Visit* lastVisit = nullptr;
    for (const RoundResult& round : row.preparation) {
        const TrialResult& trial = round.streams.front();
        if (trial.record->role != Role::WarmUp || round.status != Status::Accepted || !trial.figures.prefillTps)
            continue;
        const WarmUp warmUp{trial.record->startedAt,
                            trial.visit->run.machine.name,
                            text("%1 on %2", RowResult{row.spec, row.label}.title(), trial.visit->server.dialect),
                            trial.record->cell.context,
                            *trial.figures.prefillTps,
                            trial.visit->server.digest};
        if (std::exchange(lastVisit, trial.visit.get()) != trial.visit.get())
            warmUps << warmUp;
        else if (warmUp.tokens > warmUps.last().tokens)
            warmUps.last() = warmUp;
    }
    return warmUps;
}

QList<WarmUp> warmUpsOf(const Session& session)
{
    QList<WarmUp> warmUps;
    for (const RowSpec& row : session.rows())
        warmUps << warmUpsOf(session.result(row.key));
    return warmUps;
}

QList<WarmUp> mergedWarmUps(QList<WarmUp> warmUps)
{
    std::sort(warmUps.begin(), warmUps.end(), [](const WarmUp& a, const WarmUp& b) {
        return std::tie(a.at, a.machine, a.model, b.digest) < std::tie(b.at, b.machine, b.model, a.digest);
    });
    // An older history lacks the digest that the session has. The copy with it sorts first, and is kept.
    const auto isRepeat = [](const WarmUp& a, const WarmUp& b) {
        return std::tie(a.at, a.machine, a.model, a.tokens) == std::tie(b.at, b.machine, b.model, b.tokens);
    };
    warmUps.erase(std::unique(warmUps.begin(), warmUps.end(), isRepeat), warmUps.end());
    return warmUps;
}

std::optional<double> usualRate(const WarmUp& latest, const QList<WarmUp>& history)
{
    std::vector<double> rates;
    for (const WarmUp& past : history) {
        if (past.isLike(latest) && past.at < latest.at)
            rates.push_back(past.prefillTps);
    }
    // Warm-ups far below the best are left out, so that a long fault does not become the usual rate.
    const double best = rates.empty() ? 0 : *std::max_element(rates.begin(), rates.end());
    std::erase_if(rates, [&](double rate) { return rate < slowWarmUpShare * best; });
    return rates.size() < 2 ? std::nullopt : median(rates);
}

std::optional<QString> warmUpWarning(const WarmUp& latest, const QList<WarmUp>& history)
{
    const auto usual = usualRate(latest, history);
    if (!usual || latest.prefillTps >= slowWarmUpShare * *usual)
        return std::nullopt;
    QDateTime lastGood;
    QDateTime firstBad = latest.at;
    for (const WarmUp& past : history) {
        if (!past.isLike(latest) || past.at >= latest.at)
            continue;
        if (past.prefillTps >= slowWarmUpShare * *usual) {
            lastGood = past.at;
            firstBad = latest.at;
        } else {
            firstBad = std::min(firstBad, past.at);
        }
    }
    return text("%1 warmed up at %2 tok/s at %3 tokens; on %4 it usually does %5. That changed between %6 and %7.",
                oneLine(latest.model), latest.prefillTps, latest.tokens, oneLine(latest.machine, 60), *usual,
                minuteText(lastGood), minuteText(firstBad));
}

QByteArray warmUpLine(const WarmUp& warmUp)
{
    return dumpJson({{"at", jsonText(warmUp.at.toUTC().toString(Qt::ISODateWithMs))},
                     {"machine", jsonText(warmUp.machine)},
                     {"model", jsonText(warmUp.model)},
                     {"tokens", warmUp.tokens},
                     {"prefill_tps", warmUp.prefillTps},
                     {"digest", jsonText(warmUp.digest)}}) +
           '\n';
}

QList<WarmUp> parseWarmUps(const QByteArray& lines)
{
    QList<WarmUp> warmUps;
    for (const QByteArray& line : lines.split('\n')) {
        const Json json = parseJson(line);
        const WarmUp warmUp{QDateTime::fromString(textAt(json, "at"), Qt::ISODateWithMs),
                            textAt(json, "machine"),
                            textAt(json, "model"),
                            countAt(json, "tokens").value_or(0),
                            numberAt(json, "prefill_tps").value_or(0),
                            textAt(json, "digest")};
        if (warmUp.at.isValid() && warmUp.tokens > 0 && warmUp.prefillTps > 0)
            warmUps << warmUp;
    }
    return mergedWarmUps(warmUps);
}

} // namespace twinbench
