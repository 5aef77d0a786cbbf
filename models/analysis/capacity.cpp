#include "models/analysis/capacity.h"

#include "models/analysis/judge_play.h"

#include <boost/math/special_functions/beta.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace twinbench {
namespace {

/// The prefill that a play's turns had done by each moment, counting each at its first token.
class PrefillLedger {
public:
    explicit PrefillLedger(const PlayResult& play)
    {
        for (const TurnResult& turn : play.turns)
            m_entries.push_back({turn.firstTokenMs, turn.prefillMs, turn.lostMs.value_or(0)});
        std::ranges::sort(m_entries, {}, &Entry::atMs);
        for (size_t index = 1; index < m_entries.size(); ++index) {
            m_entries[index].allMs += m_entries[index - 1].allMs;
            m_entries[index].lostMs += m_entries[index - 1].lostMs;
        }
    }

    /// The time of all prefills that ended in that stretch, and the part of it that went to rereading.
    std::pair<double, double> between(double fromMs, double toMs) const
    {
        const Entry from = by(fromMs);
        const Entry to = by(toMs);
        return {to.allMs - from.allMs, to.lostMs - from.lostMs};
    }

private:
    struct Entry {
        double atMs = 0;
        double allMs = 0;
        double lostMs = 0;
    };

    Entry by(double atMs) const
    {
        const auto after = std::ranges::upper_bound(m_entries, atMs, {}, &Entry::atMs);
        return after == m_entries.begin() ? Entry() : *std::prev(after);
    }

    std::vector<Entry> m_entries;
};

/// None if the turn kept to the limits.
std::optional<Bottleneck> missOf(const TrialResult& trial, const TurnResult& turn, const PrefillLedger& ledger,
                                 const TurnLimits& limits)
{
    if (trial.status == Status::Failed)
        return Bottleneck::Errors;
    const bool waitedTooLong = limits.maxWaitS && turn.waitMs() > *limits.maxWaitS * 1000;
    const std::optional<double> tps = trial.figures.decodeTps;
    if (!waitedTooLong && !(tps && tps < limits.minDecodeTps))
        return std::nullopt;
    const double fromMs = waitedTooLong ? turn.dueMs : turn.firstTokenMs;
    const double toMs = waitedTooLong ? turn.firstTokenMs : turn.endMs;
    const auto [prefillMs, lostMs] = ledger.between(fromMs, toMs);
    const Bottleneck reading = 2 * lostMs > prefillMs ? Bottleneck::Cache : Bottleneck::Prefill;
    // A wait in which little was read is a wait for other agents to finish writing.
    if (waitedTooLong)
        return 2 * prefillMs >= toMs - fromMs ? reading : Bottleneck::Slots;
    const bool isFastWithoutThem = *tps * (toMs - fromMs) >= *limits.minDecodeTps * (toMs - fromMs - prefillMs);
    return isFastWithoutThem ? reading : Bottleneck::Decode;
}

/// Exact binomial bounds, on as many turns as these are worth if they were independent.
Meets verdictOn(const Attainment& counts, int runsOfMisses, int agents)
{
    // One hold-up makes several agents miss together. Where few misses were seen, their runs do not show how many.
    const double seen = runsOfMisses > 0 ? 1.0 * counts.misses / runsOfMisses : 1;
    const double together = std::clamp(seen, std::sqrt(agents), static_cast<double>(agents));
    const double misses = counts.misses / together;
    const double kept = (counts.turns - counts.misses) / together;
    constexpr double confidence = 0.95;
    if (kept > 0 && boost::math::ibeta(misses + 1, kept, allowedMissShare) >= confidence)
        return Meets::Yes;
    if (misses > 0 && boost::math::ibeta(misses, kept + 1, allowedMissShare) <= 1 - confidence)
        return Meets::No;
    return Meets::Unresolved;
}

} // namespace

Attainment attainmentOf(const CellResult& cell, const TurnLimits& limits)
{
    Attainment attainment;
    int runsOfMisses = 0;
    std::map<Bottleneck, int> blame;
    for (const RoundResult& round : cell.rounds) {
        // A play that the server broke off counts, or only the survivors would.
        if (!round.play || round.status == Status::Excluded)
            continue;
        const std::vector<TurnResult>& turns = round.play->turns;
        const PrefillLedger ledger(*round.play);
        std::vector<size_t> order(turns.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](size_t index) { return turns[index].dueMs; });
        bool lastMissed = false;
        for (const size_t index : order) {
            const TrialResult& trial = round.streams[index];
            if (!wasPlayed(trial) || (!turns[index].isSteady && trial.status != Status::Failed))
                continue;
            const std::optional<Bottleneck> miss = missOf(trial, turns[index], ledger, limits);
            ++attainment.turns;
            runsOfMisses += miss && !lastMissed;
            lastMissed = miss.has_value();
            if (miss) {
                ++attainment.misses;
                ++blame[*miss];
            }
        }
    }
    attainment.meets = verdictOn(attainment, runsOfMisses, cell.key.concurrency);
    if (attainment.meets == Meets::No)
        attainment.givesWay = std::ranges::max_element(blame, {}, [](const auto& one) { return one.second; })->first;
    return attainment;
}

Capacity capacityOf(const std::vector<const CellResult*>& ladder, const TurnLimits& limits)
{
    Capacity capacity;
    for (const CellResult* cell : ladder) {
        const Attainment attainment = attainmentOf(*cell, limits);
        if (attainment.meets == Meets::No) {
            capacity.missed = cell->key.concurrency;
            capacity.givesWay = attainment.givesWay;
            break;
        }
        if (attainment.meets == Meets::Yes)
            capacity = {cell->key.concurrency};
        else
            capacity.unresolved << cell->key.concurrency;
    }
    return capacity;
}

bool wasTriedAsAgents(const CellResult& cell)
{
    return cell.key.mode == Mode::Agent && (cell.skip || !cell.rounds.empty());
}

std::vector<const CellResult*> agentLadderOf(const RowResult& row, int tier)
{
    std::vector<const CellResult*> ladder;
    for (const CellResult& cell : row.cells) {
        if (wasTriedAsAgents(cell) && cell.key.context == tier)
            ladder.push_back(&cell);
    }
    return ladder;
}

} // namespace twinbench
