#pragma once

#include "app/transport/timed_streams.h"
#include "models/analysis/row_result.h"
#include "tests/support/http_server.h"

namespace twinbench::test {

using DecoderMaker = std::function<std::unique_ptr<StreamDecoder>()>;

std::unique_ptr<StreamDecoder> plainDecoder();

/// The reply as it would arrive with no delay at all, in reads of at most `readSize` bytes.
StreamReport readAtSendTimes(const Reply& reply, const DecoderMaker& decoder = plainDecoder,
                             qsizetype readSize = 1 << 30);

/// One request over a real socket.
StreamReport readFrom(const QString& url, StreamDeadlines deadlines = {60'000, 60'000}, const QString& apiKey = {});

/// That many at once.
QList<StreamReport> readTogether(const QString& url, int streams);

/// The verdict on an uncached trial of 1,000 prompt tokens that got this report.
TrialResult verdictOn(const StreamReport& report, int askedTokens);

} // namespace twinbench::test
