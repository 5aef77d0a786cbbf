#include "models/views/pass_words.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace twinbench {
namespace {

using Rows = std::vector<const RowResult*>;

int percentOff(double ratio)
{
    return qRound(std::abs(ratio - 1) * 100);
}

/// "3% longer", "2% shorter" or "the same".
QString percentApartText(double ratio, const char* more, const char* less)
{
    return percentOff(ratio) == 0 ? "the same" : text("%1% %2", percentOff(ratio), ratio > 1 ? more : less);
}

/// Follows "its": "TTFT is 3% longer and its decode the same".
QString checkText(const PassCheck& check)
{
    const QString ttft = "TTFT is " + percentApartText(check.ttftRatio, "longer", "shorter");
    if (!check.decodeRatio)
        return ttft;
    if (percentOff(check.ttftRatio) == 0 && percentOff(*check.decodeRatio) == 0)
        return "TTFT and decode are the same";
    return ttft + " and its decode " + percentApartText(*check.decodeRatio, "faster", "slower");
}

/// "by up to 3% in TTFT and 5% in decode".
QString largestDifferences(const std::vector<PassCheck>& checks)
{
    int ttft = 0;
    std::optional<int> decode;
    for (const PassCheck& check : checks) {
        ttft = std::max(ttft, percentOff(check.ttftRatio));
        if (check.decodeRatio)
            decode = std::max(decode.value_or(0), percentOff(*check.decodeRatio));
    }
    return text("by up to %1% in TTFT", ttft) + (decode ? text(" and %1% in decode", *decode) : QString());
}

/// Those that have figures which are sums of steps.
Rows rowsThatClimbed(Rows rows)
{
    std::erase_if(rows, [](const RowResult* row) {
        return std::ranges::none_of(row->steps,
                                    [](const PassStep& step) { return step.counts && step.evidence.keptAny; });
    });
    return rows;
}

std::vector<PassCheck> checksOf(const Rows& rows, std::optional<PassCheck> PassCurve::*member)
{
    std::vector<PassCheck> checks;
    for (const RowResult* row : rows) {
        if (const std::optional<PassCheck>& check = row->curve.*member)
            checks.push_back(*check);
    }
    return checks;
}

QString lackingRowsText(size_t checks, size_t rows)
{
    return checks < rows ? text(" %1 of the %2 rows had no such check.", rows - checks, rows) : QString();
}

/// A depth beside a cliff, no more exactly than the steps there tell it.
QString depthText(int depth, const Cliff& cliff)
{
    constexpr int k = 1024;
    const bool isCoarse = cliff.after - cliff.before >= k && cliff.before >= k;
    return isCoarse && (depth >= 10 * k || depth % k == 0) ? tierText((depth + k / 2) / k * k) : grouped(depth);
}

bool isJump(const Cliff& cliff)
{
    return cliff.shape == Cliff::Shape::Drop || cliff.shape == Cliff::Shape::Rise;
}

/// For cliffs that are alike.
QString clauseOfCliffs(const std::vector<Cliff>& cliffs)
{
    using Shape = Cliff::Shape;
    Cliff span = cliffs.front();
    std::set<Phase> phases;
    std::set<int> percents;
    std::vector<double> places;
    for (const Cliff& cliff : cliffs) {
        phases.insert(cliff.phase);
        percents.insert(percentOff(cliff.speedRatio));
        places.push_back(cliff.before);
        span.before = std::min(span.before, cliff.before);
        span.after = std::max(span.after, cliff.after);
    }
    const bool isOfBoth = phases.size() > 1;
    const QString subject = isOfBoth                       ? "prefill and decode"
                            : span.phase == Phase::Prefill ? "marginal prefill"
                                                           : "decode";
    constexpr std::array verbs{"drop%1", "rise%1", "fall%1 faster", "level%1 off"};
    const QString verb = text(verbs[static_cast<size_t>(span.shape)], isOfBoth ? "" : "s");
    const QString size =
        percents.size() > 1 ? text("%1 to %2", *percents.begin(), *percents.rbegin()) : grouped(*percents.begin());
    std::ranges::sort(places);
    const QString place =
        isJump(span) ? text("by %1% between %2 and %3", size, depthText(span.before, span), depthText(span.after, span))
                     : "from about " + depthText(static_cast<int>(places[places.size() / 2]), span);
    const std::array causes{span.shape == Shape::LevelsOff  ? "as happens beyond a sliding window"
                            : span.shape == Shape::Steepens ? "as when the KV cache outgrows a faster memory"
                                                            : "as when the server changes to another kernel",
                            "where memory ran short and the machine began swapping",
                            "where the machine got hot",
                            "where other programs began to use the CPU",
                            "but the first step changed alike when measured again, so the cause is the machine",
                            "at the model's sliding window"};
    return text("%1 %2 %3, %4", subject, verb, place, causes[static_cast<size_t>(span.cause)]);
}

} // namespace

QString cliffLabel(const Cliff& cliff)
{
    constexpr std::array causes{"", "swapping", "heat", "other load", "drift", "sliding window"};
    const QString size = text("%1%2%", cliff.speedRatio < 1 ? "−" : "+", percentOff(cliff.speedRatio));
    const QString shape = cliff.shape == Cliff::Shape::LevelsOff  ? "levels off"
                          : cliff.shape == Cliff::Shape::Steepens ? "falls faster"
                                                                  : size;
    return cliff.cause == Cliff::Cause::Unknown ? shape
                                                : text("%1, %2", shape, causes[static_cast<size_t>(cliff.cause)]);
}

QString cliffClause(const Cliff& cliff)
{
    return clauseOfCliffs({cliff});
}

std::vector<NamedCliff> namedCliffsOf(const Rows& rows)
{
    std::vector<std::pair<std::vector<Cliff>, Rows>> groups;
    for (const RowResult* row : rows) {
        for (const Cliff& cliff : row->curve.cliffs) {
            const auto alike =
                std::ranges::find_if(groups, [&](const auto& group) { return areAlike(group.first.front(), cliff); });
            auto& [cliffs, ofRows] = alike == groups.end() ? groups.emplace_back() : *alike;
            cliffs.push_back(cliff);
            if (ofRows.empty() || ofRows.back() != row)
                ofRows.push_back(row);
        }
    }
    std::vector<NamedCliff> named;
    for (const auto& [cliffs, ofRows] : groups)
        named.push_back({clauseOfCliffs(cliffs), ofRows});
    return named;
}

bool areAlike(const Cliff& one, const Cliff& other)
{
    // A bend cannot be placed as exactly as a jump.
    const double slack = isJump(one) ? 1 : 1.35;
    return one.shape == other.shape && one.cause == other.cause && one.before < other.after * slack &&
           other.before < one.after * slack;
}

bool gaveEachTierItsOwnPrompt(const Rows& rows)
{
    return rowsThatClimbed(rows).empty() && std::ranges::any_of(rows, [](const RowResult* row) {
               return !row->steps.empty() && row->steps.back().hasFallenBack();
           });
}

QString crossCheckSentence(const Rows& rows)
{
    const Rows climbed = rowsThatClimbed(rows);
    const std::vector<PassCheck> checks = checksOf(climbed, &PassCurve::crossCheck);
    if (gaveEachTierItsOwnPrompt(rows))
        return "The server did not keep the prompt between steps, so each tier had a prompt of its own.";
    if (checks.empty())
        return climbed.empty() ? QString() : "No ordinary trial has been held against the pass.";
    if (climbed.size() == 1) {
        return text("Against an ordinary trial at %1, the pass's %2.", tierText(checks.front().depth),
                    checkText(checks.front()));
    }
    return text("The passes differ from an ordinary trial of each row %1.", largestDifferences(checks)) +
           lackingRowsText(checks.size(), climbed.size());
}

QString firstStepSentence(const Rows& rows)
{
    const Rows climbed = rowsThatClimbed(rows);
    const std::vector<PassCheck> checks = checksOf(climbed, &PassCurve::firstStepAgain);
    if (checks.empty())
        return climbed.empty() ? QString() : "The first step has not been measured again, so heat would not show.";
    if (climbed.size() == 1)
        return text("Measured again at the end, the first step's %1.", checkText(checks.front()));
    return text("Measured again at the end, the first steps differ %1.", largestDifferences(checks)) +
           lackingRowsText(checks.size(), climbed.size());
}

} // namespace twinbench
