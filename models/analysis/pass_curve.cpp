#include "models/analysis/pass_curve.h"

#include "models/analysis/cliffs.h"
#include "models/analysis/pass_checks.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace twinbench {
namespace {

using CurvePoints = std::vector<PassCurve::Point>;
using SamplesAtDepth = std::vector<std::pair<const PassStep*, const DepthSample*>>;

template <class ValueOf>
std::optional<Estimate> pooledOverPasses(const SamplesAtDepth& samples, ValueOf valueOf)
{
    std::vector<double> values;
    std::vector<int> launches;
    for (const auto& [step, sample] : samples) {
        if (const std::optional<double> value = std::invoke(valueOf, *sample); value > 0) {
            values.push_back(*value);
            launches.push_back(step->trial.record->launch());
        }
    }
    return estimate(std::move(values), std::move(launches));
}

PassCurve::Point pointOf(const RowResult& row, const SamplesAtDepth& samples)
{
    const auto& [latest, sample] = samples.back();
    const bool endsStep = sample == &latest->samples.back();
    PassCurve::Point point{.cell = {.key = {row.spec.key, endsStep ? latest->place() : sample->depth, Mode::OnePass},
                                    .roundsAccepted = static_cast<int>(samples.size()),
                                    .visit = latest->trial.visit},
                           .newTokens = sample->newTokens};
    CellResult& cell = point.cell;
    cell.ttftMs = pooledOverPasses(samples, &DepthSample::ttftMs);
    cell.prefillTps = pooledOverPasses(samples, [](const DepthSample& one) {
        return one.ttftMs ? std::optional(one.depth * 1000.0 / *one.ttftMs) : std::nullopt;
    });
    cell.marginalPrefillTps = pooledOverPasses(samples, &DepthSample::marginalPrefillTps);
    cell.decodeTps = pooledOverPasses(samples, &DepthSample::decodeTps);
    std::set<int> launches;
    for (const auto& each : samples) {
        mergeFindings(cell.findings, each.first->findings);
        launches.insert(each.first->trial.record->launch());
        point.isTier |= endsStep && each.first->trial.record->role == Role::Measure;
    }
    cell.launches = static_cast<int>(launches.size());
    return point;
}

CurvePoints measuredPoints(const RowResult& row)
{
    // Passes keep replies of different lengths, so a report's depth varies a little between them.
    constexpr int sameDepth = 256;
    std::map<std::pair<int, int>, SamplesAtDepth> byPlace;
    for (const PassStep& step : row.steps) {
        for (const DepthSample& sample : step.samples) {
            const int tokensLeft = step.depth - sample.depth;
            byPlace[{step.place(), -((tokensLeft + sameDepth - 1) / sameDepth)}].emplace_back(&step, &sample);
        }
    }
    CurvePoints points;
    for (const auto& [place, samples] : byPlace)
        points.push_back(pointOf(row, samples));
    std::ranges::stable_sort(points, {}, [](const PassCurve::Point& point) { return point.cell.key.context; });
    return points;
}

CurvePoints importedPoints(const RowResult& row)
{
    CurvePoints points;
    for (const CellResult& cell : row.cells) {
        if (climbs(cell.key.mode) && cell.origin == Origin::Imported)
            points.push_back({cell, true, cell.key.context - (points.empty() ? 0 : points.back().cell.key.context)});
    }
    return points;
}

std::vector<SpeedAtDepth> speedsOf(const CurvePoints& points, Phase phase)
{
    std::vector<double> lengths;
    for (const PassCurve::Point& point : points)
        lengths.push_back(point.newTokens);
    // A short step fills its batches less well, which is no cliff.
    const double shortest = median(std::move(lengths)).value_or(0) / 3;
    std::vector<SpeedAtDepth> speeds;
    for (const auto& [cell, isTier, newTokens] : points) {
        const int depth = cell.key.context;
        if (phase == Phase::Prefill && cell.marginalPrefillTps && newTokens >= shortest)
            speeds.push_back({depth, depth - newTokens / 2.0, cell.marginalPrefillTps->median});
        // With a draft model, the speed depends on the text.
        if (phase == Phase::Decode && cell.decodeTps && !hasCode(cell.findings, FindingCode::Speculative))
            speeds.push_back({depth, static_cast<double>(depth), cell.decodeTps->median});
    }
    return speeds;
}

/// Whether the machine showed this at the steps just after the cliff, and not at the one before.
bool setsInAt(const RowResult& row, const Cliff& cliff, FindingCode code)
{
    const auto isAfter = [&](const PassCurve::Point& point) { return point.cell.key.context >= cliff.after; };
    const CurvePoints& points = row.curve.points;
    const auto after = std::ranges::find_if(points, isAfter);
    const auto shows = [&](const PassCurve::Point& point) { return hasCode(point.cell.findings, code); };
    // Memory runs short some time before the speed suffers.
    const bool isNew = code == FindingCode::MemoryPressure || after == points.begin() || !shows(*std::prev(after));
    return isNew && std::any_of(after, after + std::min<qsizetype>(2, points.end() - after), shows);
}

Cliff::Cause causeOf(const RowResult& row, const Cliff& cliff)
{
    using Cause = Cliff::Cause;
    if (cliff.speedRatio < 1) {
        for (const auto& [code, cause] : {std::pair(FindingCode::MemoryPressure, Cause::Swapping),
                                          {FindingCode::Thermal, Cause::Heat},
                                          {FindingCode::MachineBusy, Cause::OtherLoad}}) {
            if (setsInAt(row, cliff, code))
                return cause;
        }
    }
    // If the first step changed alike, it is the machine that changed.
    if (const auto& again = row.curve.firstStepAgain;
        again && std::log(1 / again->ttftRatio) / std::log(cliff.speedRatio) > 0.5)
        return Cause::Drift;
    const int reach = 2 * (cliff.after - cliff.before);
    const std::optional<int> window = row.visit ? row.visit->server.shape.slidingWindow : std::nullopt;
    return window >= cliff.before - reach && window <= cliff.after + reach ? Cause::SlidingWindow : Cause::Unknown;
}

/// What holds for a whole visit or row is put on cells only. A point between tiers takes it from the tier above.
void shareCellMarks(RowResult& row)
{
    auto above = row.cells.begin();
    for (PassCurve::Point& point : row.curve.points) {
        const auto isAbove = [&](const CellResult& cell) {
            return !(cell.key < point.cell.key) && climbs(cell.key.mode);
        };
        above = std::find_if(above, row.cells.end(), isAbove);
        const auto measured =
            std::find_if(std::make_reverse_iterator(above == row.cells.end() ? above : above + 1), row.cells.rend(),
                         [](const CellResult& cell) { return climbs(cell.key.mode) && cell.roundsAccepted > 0; });
        if (measured == row.cells.rend())
            continue;
        for (const Finding& finding : measured->findings) {
            const auto hasIt = [&](const RoundResult& round) { return round.hasFinding(finding.code); };
            const bool isOfCellAlone = isImplausible({finding}) || finding.code == FindingCode::TrialsDisagree ||
                                       finding.code == FindingCode::SlowStep;
            if (!isOfCellAlone && infoOf(finding.code).effect == Status::Accepted &&
                std::ranges::none_of(measured->rounds, hasIt))
                mergeFindings(point.cell.findings, {finding});
        }
    }
}

} // namespace

void deriveCurve(RowResult& row)
{
    row.curve = {row.steps.empty() ? importedPoints(row) : measuredPoints(row)};
    if (!row.steps.empty()) {
        checkPasses(row);
        shareCellMarks(row);
    }
    for (const Phase phase : {Phase::Prefill, Phase::Decode}) {
        CurveShape shape = shapeOf(phase, speedsOf(row.curve.points, phase));
        (phase == Phase::Prefill ? row.curve.lastPrefill : row.curve.lastDecode) = shape.last;
        for (Cliff& cliff : shape.cliffs) {
            cliff.cause = causeOf(row, cliff);
            row.curve.cliffs.push_back(cliff);
        }
    }
}

} // namespace twinbench
