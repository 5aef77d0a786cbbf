#include "models/analysis/cell_shape.h"

#include "models/analysis/family.h"
#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// Below this, a difference in time may be the jitter of the machine.
constexpr double leastTellingMs = 50;

/// Two values, the lower first, that each stand for a good part of the samples and lie far apart.
std::optional<std::pair<double, double>> twoCamps(std::vector<double> samples)
{
    // Close-knit camps need not be as far apart as scattered samples.
    constexpr double farApart = 1.8;
    constexpr double apart = 1.2;
    constexpr double gapOverSpread = 8;
    const auto [least, most] = std::minmax_element(samples.begin(), samples.end());
    if (samples.size() < 2 || *most < apart * *least)
        return std::nullopt;
    std::sort(samples.begin(), samples.end());
    // A few stray trials among many do not move the median.
    const size_t low = (samples.size() - 1) / 4;
    const size_t high = samples.size() - 1 - low;
    if (samples[high] > farApart * samples[low])
        return std::pair(samples[low], samples[high]);
    for (size_t split = std::max<size_t>(low + 1, 2); split <= high && split + 2 <= samples.size(); ++split) {
        const double gap = samples[split] / samples[split - 1];
        const double spread = std::max(samples[split - 1] / samples.front(), samples.back() / samples[split]);
        if (gap >= apart && std::log(gap) > gapOverSpread * std::log(spread))
            return std::pair(samples[split - 1], samples[split]);
    }
    return std::nullopt;
}

/// Launches may differ, and their interval shows that. `msOf` gives the time that a sample stands for.
template <class MsOf>
std::optional<std::pair<double, double>> campsWithinALaunch(const std::optional<Estimate>& figure, MsOf msOf)
{
    // A phase of a few tens of milliseconds runs wholly on a fast or on a slow core, as the system chooses.
    constexpr double leastDifferenceMs = 100;
    const auto campsOf = [&](const std::vector<double>& samples) {
        const auto camps = twoCamps(samples);
        return camps && std::abs(msOf(camps->first) - msOf(camps->second)) >= leastDifferenceMs ? camps : std::nullopt;
    };
    if (!figure)
        return std::nullopt;
    if (figure->launches.empty())
        return campsOf(figure->samples);
    for (const auto& [launch, samples] : figure->samplesByLaunch()) {
        if (const auto camps = campsOf(samples))
            return camps;
    }
    return std::nullopt;
}

struct Wait {
    int tokens = 0;
    double ms = 0;
};

/// Shorter prompts do not fill a GPU's batches, so their rate says little about a long one's.
constexpr int shortestFullBatch = 1024;

std::optional<Wait> longWarmUpOf(const RowResult& row)
{
    constexpr size_t mostRoundsToSearch = 12;
    for (size_t index = 0; index < std::min(row.preparation.size(), mostRoundsToSearch); ++index) {
        const TrialResult& trial = row.preparation[index].streams.front();
        const CellKey& cell = trial.record->cell;
        if (trial.record->role == Role::WarmUp && isCurveCell(cell) && cell.context >= shortestFullBatch &&
            trial.status == Status::Accepted && trial.figures.ttftMs)
            return Wait{cell.context, *trial.figures.ttftMs};
    }
    return std::nullopt;
}

bool grows(const Wait& shorter, const Wait& longer)
{
    return longer.ms / shorter.ms > std::sqrt(static_cast<double>(longer.tokens) / shorter.tokens);
}

/// Four times the prompt, and all but the same wait. This needs no estimate of a request's fixed cost.
bool standsStill(const Wait& shorter, const Wait& own)
{
    return own.tokens >= 4 * shorter.tokens && shorter.ms >= leastTellingMs && own.ms < 1.2 * shorter.ms;
}

/// Prefill slows with length once the batches are full, so a rate far above all shorter prompts' is not real.
bool outruns(const std::vector<Wait>& shorter, const Wait& own, double fixedMs)
{
    const double lengthRatio = static_cast<double>(own.tokens) / shorter.back().tokens;
    // The fixed cost may be larger than the first requests showed, so the wait itself must hardly have grown.
    if (own.ms > shorter.back().ms * std::pow(lengthRatio, 0.3))
        return false;
    const double leastJump = std::max(1.6, std::sqrt(lengthRatio));
    return std::all_of(shorter.begin(), shorter.end(), [&](const Wait& other) {
        const double prefillMs = other.ms - fixedMs;
        return prefillMs >= leastTellingMs && (own.ms - fixedMs) * leastJump / own.tokens < prefillMs / other.tokens;
    });
}

/// The shorter prompt beside which the wait is too short, if there is one. `shorter` is in rising order.
std::optional<Wait> flatBeside(const std::vector<Wait>& shorter, const Wait& own, const RowResult& row, double fixedMs)
{
    if (shorter.empty()) {
        const std::optional<Wait> warmUp = longWarmUpOf(row);
        return warmUp && standsStill(*warmUp, own) ? warmUp : std::nullopt;
    }
    if (outruns(shorter, own, fixedMs))
        return shorter.back();
    const auto quickest =
        std::min_element(shorter.begin(), shorter.end(), [](const Wait& a, const Wait& b) { return a.ms < b.ms; });
    return standsStill({shorter.front().tokens, quickest->ms}, own) ? std::optional(shorter.front()) : std::nullopt;
}

} // namespace

std::optional<Finding> disagreementIn(const CellResult& cell)
{
    if (const auto waits = campsWithinALaunch(cell.ttftMs, [](double ms) { return ms; })) {
        return Finding{FindingCode::TrialsDisagree,
                       text("The first token took %1 in some trials and %2 in others.", durationText(waits->first),
                            durationText(waits->second)),
                       waits->second / waits->first};
    }
    // With a draft model, each prompt has its own decode speed.
    if (!cell.decodeTps || hasCode(cell.findings, FindingCode::Speculative))
        return std::nullopt;
    const int tokens = cell.rounds.back().first().askedTokens;
    const auto rates = campsWithinALaunch(cell.decodeTps, [&](double rate) { return tokens * 1000 / rate; });
    if (!rates)
        return std::nullopt;
    return Finding{FindingCode::TrialsDisagree,
                   text("Decode ran at %1 tok/s in some trials and %2 in others.", rates->first, rates->second),
                   rates->second / rates->first};
}

void markFlatWaits(RowResult& row, Mode mode, const CacheEvidence& cache)
{
    std::vector<std::pair<CellResult*, Wait>> waits;
    for (CellResult& cell : row.cells) {
        if (cell.rounds.empty() || cell.key.mode != mode || !isCurveCell(cell.key) ||
            cell.key.context < shortestFullBatch)
            continue;
        cell.findings.removeIf([](const Finding& finding) { return finding.code == FindingCode::FlatTtft; });
        // The wait for a block of tokens includes writing it. An off-tier prompt has another length.
        const bool waitsForABlock = cell.rounds.back().streams.front().timing.firstTokens >= fewestTokensForRate;
        if (cell.ttftMs && !waitsForABlock && !hasCode(cell.findings, FindingCode::OffTier))
            waits.emplace_back(&cell, Wait{cell.key.context, cell.ttftMs->median});
    }
    std::vector<Wait> shorter;
    for (size_t index = 0; index < waits.size(); ++index) {
        const auto [cell, own] = waits[index];
        // If the wait grows again from here, no limit was reached: one cell is off the curve, and may be the shorter.
        const bool growsAgain = index + 1 < waits.size() && grows(own, waits[index + 1].second);
        if (const auto other = flatBeside(shorter, own, row, toMs(cache.fixedUs(cell->visit.get())));
            other && !growsAgain) {
            cell->findings << Finding{FindingCode::FlatTtft,
                                      text("The first token took %1 at %2, and %3 at %4.", durationText(own.ms),
                                           tierText(own.tokens), durationText(other->ms), tierText(other->tokens))};
        } else {
            shorter.push_back(own);
        }
    }
}

} // namespace twinbench
