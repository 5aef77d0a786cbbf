#include "models/views/pass_words.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

using Rows = std::vector<const RowResult*>;

int percentOff(double ratio)
{
    return qRound(std::abs(ratio - 1) * 100);
}

/// "3% longer", "2% shorter" or "the same".
QString differenceText(double ratio, const char* more, const char* less)
{
    return percentOff(ratio) == 0 ? "the same" : text("%1% %2", percentOff(ratio), ratio > 1 ? more : less);
}

QString checkText(const PassCheck& check)
{
    const QString ttft = "TTFT " + differenceText(check.ttftRatio, "longer", "shorter");
    return check.decodeRatio ? ttft + " and decode " + differenceText(*check.decodeRatio, "faster", "slower") : ttft;
}

/// "TTFT by up to 3% and decode by up to 5%".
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
    using Shape = Cliff::Shape;
    const QString subject = cliff.phase == Phase::Prefill ? "marginal prefill" : "decode";
    const QString before = depthText(cliff.before, cliff);
    const bool jumps = cliff.shape == Shape::Drop || cliff.shape == Shape::Rise;
    const QString what =
        jumps ? text("%1 by %2% between %3 and %4", cliff.shape == Shape::Drop ? "drops" : "rises",
                     percentOff(cliff.speedRatio), before, depthText(cliff.after, cliff))
              : text("%1 from about %2", cliff.shape == Shape::Steepens ? "falls faster" : "levels off", before);
    const std::array causes{cliff.shape == Shape::LevelsOff  ? "as it does beyond a sliding window"
                            : cliff.shape == Shape::Steepens ? "as when the KV cache outgrows a faster memory"
                                                             : "as when the server changes to another kernel",
                            "where memory ran short and the machine began swapping",
                            "where the machine got hot",
                            "where other programs began to use the CPU",
                            "but the first step changed alike when measured again, so the cause is the machine",
                            "at the model's sliding window"};
    return text("%1 %2, %3", subject, what, causes[static_cast<size_t>(cliff.cause)]);
}

QString crossCheckSentence(const Rows& rows)
{
    const Rows climbed = rowsThatClimbed(rows);
    const std::vector<PassCheck> checks = checksOf(climbed, &PassCurve::crossCheck);
    if (checks.empty())
        return climbed.empty() ? QString() : "No ordinary trial has been held against the pass.";
    if (climbed.size() == 1) {
        return text("Against an ordinary trial at %1, the pass has %2.", tierText(checks.front().depth),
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
        return text("Measured again at the end, the first step has %1.", checkText(checks.front()));
    return text("Measured again at the end, the first steps differ %1.", largestDifferences(checks)) +
           lackingRowsText(checks.size(), climbed.size());
}

} // namespace twinbench
