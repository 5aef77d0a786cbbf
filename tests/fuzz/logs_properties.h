#pragma once

#include "models/logs/parse/log_parser.h"
#include "models/logs/views/log_overview.h"
#include "models/logs/views/log_timeline.h"

#include <algorithm>
#include <cmath>

namespace twinbench::test {

/// Reads any bytes as a log and derives all that is shown of it. Null, or what should have held and did not.
inline const char* brokenLogProperty(QByteArrayView bytes)
{
    auto whole = parseServerLog(bytes, "log");
    if (!whole)
        return nullptr;
    LogParser parser;
    parser.beginSource("log");
    for (qsizetype at = 0; at < bytes.size(); at += 61) {
        if (!parser.feed(bytes.sliced(at, std::min<qsizetype>(61, bytes.size() - at))))
            return "It is refused when it comes in pieces.";
    }
    parser.endSource();
    if (parser.copyLog() != *whole)
        return "It reads differently when it comes in pieces.";

    const LogReport report(std::move(*whole));
    if (report.log.untimedRequests() < 0)
        return "A count is negative.";
    if (const auto& delivery = report.summary.delivery) {
        if (!std::isfinite(delivery->bestTps[0]) || delivery->bestTps[2] > delivery->bestTps[0] * 1.001)
            return "The best minute beats the best second.";
        if (!(delivery->dutyCycle >= 0 && delivery->dutyCycle <= 1 && delivery->overlap > 0.999))
            return "The duty cycle or overlap is out of range.";
    }
    for (const LogQuote& quote : report.log.quotes) {
        if (report.log.incidents.at(quote.incident).trouble != LogTrouble::unreadError)
            return "A quoted error is not an unread one.";
    }
    const LogOverview overview = logOverview(report);
    const LogTimeline timeline = logTimeline(report, std::nullopt);
    if (timeline.requests.allRows != report.log.requests.size())
        return "The table loses requests.";
    std::optional<LogComparison> comparison;
    for (const QString& where : {QString("restart"), overview.middleTime}) {
        if (const auto split = splitLog(report.log, report.axis, where)) {
            comparison = *split;
            if (split->before.requests + split->after.requests != report.summary.requests)
                return "A split loses requests.";
        }
    }
    return logText(report, comparison).isEmpty() || logJson(report, comparison).isEmpty() ? "There is no report."
                                                                                          : nullptr;
}

} // namespace twinbench::test
