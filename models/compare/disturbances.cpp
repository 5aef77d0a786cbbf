#include "models/compare/disturbances.h"

#include "models/views/provenance.h"

#include <algorithm>

namespace twinbench {
namespace {

struct Disturbance {
    FindingCode code;
    const char* words;
    bool isAboutTheMachine = false;
};

constexpr Disturbance disturbances[] = {
    {FindingCode::MachineBusy, "Other programs were using the CPU", true},
    {FindingCode::MemoryPressure, "Memory ran short", true},
    {FindingCode::Thermal, "The machine was hot", true},
    {FindingCode::MachineSuspect, "The hardware check found a fault", true},
    {FindingCode::SlowWarmUp, "The warm-up was far slower than usual"},
    {FindingCode::WarmUpSkipped, "The warm-up was skipped"},
    {FindingCode::Drift, "Speed drifted during the sweep"},
    {FindingCode::OffCurve, "A figure lies off its curve"},
    {FindingCode::FlatTtft, "The wait did not grow with the prompt"},
    {FindingCode::TrialsDisagree, "Trials of one cell disagree"},
    {FindingCode::LongGap, "A reply paused"},
    {FindingCode::Bursts, "Tokens arrived in bursts"},
    {FindingCode::ServerChanged, "The server changed part-way"},
    {FindingCode::MachineChanged, "The machine changed part-way"},
};

const Disturbance* disturbanceOf(FindingCode code)
{
    const auto* found = std::find_if(std::begin(disturbances), std::end(disturbances),
                                     [&](const Disturbance& each) { return each.code == code; });
    return found == std::end(disturbances) ? nullptr : found;
}

} // namespace

Findings disturbancesOf(const CellResult& cell)
{
    const auto isHarmless = [](const Finding& finding) { return !disturbanceOf(finding.code); };
    Findings marks = std::all_of(cell.findings.begin(), cell.findings.end(), isHarmless) ? Findings() : marksOf(cell);
    marks.removeIf(isHarmless);
    return marks;
}

bool wasMachineUnwell(const CellResult& cell)
{
    const Findings marks = disturbancesOf(cell);
    return std::any_of(marks.begin(), marks.end(), [](const Finding& mark) { return isAboutTheMachine(mark.code); });
}

bool isAboutTheMachine(FindingCode disturbance)
{
    return disturbanceOf(disturbance)->isAboutTheMachine;
}

QString disturbanceWords(FindingCode disturbance)
{
    return disturbanceOf(disturbance)->words;
}

double gapExplainedBy(const Findings& ofSlowerSide, const Findings& ofFasterSide)
{
    // A server that shares its cores evenly with other programs runs at half its speed.
    constexpr double explainedByLoad = 2.5;
    // Drift is measured at one tier and with few trials, so it may have been larger.
    constexpr double allowance = 1.25;
    double gap = hasCode(ofSlowerSide, FindingCode::MachineBusy) ? explainedByLoad : 1;
    for (const Finding& finding : ofSlowerSide + ofFasterSide) {
        if (finding.code == FindingCode::Drift)
            gap = std::max(gap, finding.factor * allowance);
    }
    return gap;
}

} // namespace twinbench
