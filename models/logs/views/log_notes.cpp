#include "models/logs/views/log_notes.h"

#include "models/common/text.h"
#include "models/logs/views/log_words.h"

#include <algorithm>
#include <map>

namespace twinbench {
namespace {

QString missingTimingsText(const ServerLog& log)
{
    const auto is = [&](LogKind kind) { return log.kinds.contains(kind); };
    if (log.tally.hiddenLines > 0)
        return "The log holds no request timings.";
    if (is(LogKind::vllm))
        return "vLLM logs no request timings. Its throughput figures are averages over intervals of about 10 s, for "
               "all "
               "requests together and with idle time: they are not the speed of a request.";
    if (is(LogKind::mlxLm))
        return "mlx_lm.server logs prefill progress, but neither decode times nor cached tokens. Prefill that "
               "overlapped "
               "another is given no rate.";
    if (log.isAllPartial())
        return "The log shows no decoding, so it gives no decode rate and no throughput.";
    if (is(LogKind::oMlx))
        return "oMLX logs a decode rate only for a streamed chat or completion, and this log has none.";
    if (is(LogKind::vllmMlx) || is(LogKind::rapidMlx))
        return "The rate that this server logs includes prefill. Decode speed can be had only for streams of over a "
               "second, with continuous batching, and this log has none.";
    if (is(LogKind::llamaServer) || is(LogKind::splash) || is(LogKind::mlxVlm))
        return "No request in this log ran to its timing lines, so it gives no rates.";
    if (is(LogKind::ollama))
        return "This Ollama log holds no decode timings: it has them only from version 0.30 on, for GGUF models.";
    if (is(LogKind::llamaSwap))
        return "This log holds llama-swap's own lines, but not the timings of the servers behind it. Save their "
               "output, "
               "which llama-swap serves at /logs/stream/upstream.";
    return "This LM Studio log holds no decode timings: it has them only from version 0.4 on, for GGUF models, in "
           "DEBUG "
           "records.";
}

void noteCopies(const ServerLog& log, QStringList& notes)
{
    std::map<std::pair<qint64, QByteArray>, QString> names;
    for (size_t index = 0; index < log.sources.size(); ++index) {
        const LogSource& source = log.sources[index];
        const qint64 end = index + 1 < log.sources.size() ? log.sources[index + 1].linesBefore : log.tally.lines;
        const auto [entry, isFirst] = names.try_emplace({end - source.linesBefore, source.head}, source.name);
        if (!isFirst && source.isKnownKind)
            notes << text("%1 begins like %2 and has as many lines. If it is a copy, all of it counts twice.",
                          source.name, entry->second);
    }
}

void noteDamage(const ServerLog& log, QStringList& notes)
{
    notes << log.damage << log.undecoded;
    noteCopies(log, notes);
    for (const LogSource& source : log.sources) {
        if (!source.isKnownKind && !source.continues)
            notes << text("%1 is %2, and adds no figures.", source.name,
                          source.head.isEmpty() ? "empty" : "no known server log");
    }
    const LogTally& tally = log.tally;
    if (tally.hiddenLines > 0)
        notes << text("journalctl replaced %1 with “blob data”. Save the log again with journalctl --all.",
                      counted(tally.hiddenLines, "line"));
    if (tally.unreadableTimings > 0)
        notes << text("%1 could not be read, being cut or garbled.", counted(tally.unreadableTimings, "timing line"));
    if (tally.commandLineTimings > 0)
        notes << text("Left out: %1 of llama.cpp's command-line tools, which are not server requests.",
                      counted(tally.commandLineTimings, "timing"));
}

void noteClock(const ServerLog& log, const LogAxis& axis, const LogSummary& summary, QStringList& notes)
{
    if (!summary.delivery)
        return;
    if (!axis.clockChanges().empty())
        notes << text(
            "The log runs on %1 unrelated clocks, which are laid end to end. What lay between them is not known.",
            axis.clockChanges().size() + 1);
    if (std::any_of(log.runs.begin(), log.runs.end(), [](const LogRun& run) { return run.isCoarse; }))
        notes << "Requests are dated only to the second, so the best 1 s and the overlap are rough.";
    notes << "The duty cycle and delivered throughput are floors: cancelled and failed requests log no timing.";
}

void notePooling(const ServerLog& log, const LogSummary& summary, QStringList& notes)
{
    std::vector<bool> hasRequests(log.runs.size());
    for (const LogRequest& request : log.requests)
        hasRequests[request.run] = true;
    const auto processes = std::count(hasRequests.begin(), hasRequests.end(), true);
    const LogTroubleSum* reloads = summary.find(LogTrouble::modelReload);
    if (processes > 1)
        notes << text("The rates pool %1 server runs, whose models or settings may differ.", processes);
    else if (log.tally.namedModels > 1)
        notes << text("The rates pool %1 models.", log.tally.namedModels);
    else if (processes == 1 && log.tally.modelLoads - (reloads ? reloads->count : 0) > 1)
        notes << "Several models were loaded, and the rates pool them.";
}

void noteRequests(const ServerLog& log, const LogSummary& summary, QStringList& notes)
{
    if (log.untimedRequests() > 0)
        notes << text("%1 began but logged no timing: cancelled, failed or still running.",
                      counted(log.untimedRequests(), "request"));
    if (summary.partials.count > 0 && !summary.partials.areAll)
        notes << text("Only progress was logged for %1. The requests' table marks these as partial, and the other "
                      "figures leave them out.",
                      counted(summary.partials.count, "request"));
    if (summary.shortDecodes > 0)
        notes << text("Decode rates leave out %1 of under %2 output tokens: so few steps give no steady rate.",
                      counted(summary.shortDecodes, "request"), fewestTokensForLogRate);
    if (summary.shortPrefills > 0)
        notes << text("Prefill rates leave out %1 of under %2 uncached tokens: their time is mostly fixed overhead.",
                      counted(summary.shortPrefills, "request"), fewestTokensForLogRate);
    const qint64 uncounted = summary.requests - summary.requestsWithCacheCount;
    if (summary.cachedShare && summary.cachedShareIsFloor)
        notes << text("The cache share is a floor: the log does not give the cached tokens of %1.",
                      counted(uncounted, "request"));
    else if (summary.decodeTps && uncounted > 0 && !summary.cachedShareIsFloor && !summary.partials.areAll)
        notes << text("The cache share and rates by context leave out %1 whose whole prompt length is not logged.",
                      counted(uncounted, "request"));
}

/// How the figures were come by, on a server that has no timers for prefill and decode.
void noteMethod(const ServerLog& log, const LogSummary& summary, QStringList& notes)
{
    const auto is = [&](LogKind kind) { return log.kinds.contains(kind); };
    if (summary.decodeTps && (is(LogKind::splash) || is(LogKind::oMlx) || is(LogKind::mlxVlm)))
        notes << "Decode is the rate that the server printed, since it logs no timer. That may count the first token, "
                 "which makes a short reply read a little fast.";
    if (summary.prefillTps && (is(LogKind::splash) || summary.ttftIncludesQueue))
        notes << "Prefill is uncached tokens ÷ TTFT, so a request that waited in a queue reads slow.";
    if (summary.ttftStepMs > 0)
        notes << text("TTFT is only exact to %1, so a prefill of under %2 is given no rate.",
                      durationText(summary.ttftStepMs), durationText(10 * summary.ttftStepMs));
}

/// What a reader must know before taking the rates for those of all requests.
void noteLimitsOfRates(const LogSummary& summary, QStringList& notes)
{
    if (summary.promptOverTtftTps)
        notes << text("The log does not say how much of %1 came from the cache. Prompt ÷ TTFT stands in for prefill "
                      "speed there, and a cache hit makes it far higher.",
                      counted(summary.promptOverTtftTps->count, "prompt"));
    if (summary.decodeTps && summary.untimedDecodes > 0)
        notes << text("Decode rates and throughput leave out %1 whose decode time is not logged, or too short for the "
                      "log's clock.",
                      counted(summary.untimedDecodes, "request"));
}

} // namespace

QString noDeliveryText(const ServerLog& log, const LogSummary& summary)
{
    if (!summary.decodeMs && !summary.decodeTps && (summary.shortDecodes == 0 || summary.untimedDecodes > 0))
        return missingTimingsText(log);
    if (summary.undatedRequests == 0)
        return "No request decoded more than one token, so there is no throughput over time.";
    const auto is = [&](LogKind kind) { return log.kinds.contains(kind); };
    return "The log has no clock, so throughput over time and the duty cycle cannot be had. " +
           QString(is(LogKind::ollama) ? "Save it with journalctl -o short-precise, or docker logs -t."
                   : is(LogKind::llamaServer)
                       ? "Start llama-server with --log-prefix --log-timestamps, or save a journal with -o "
                         "short-iso-precise."
                       : "Pipe the server's output through “ts '%F %.T'”, from moreutils.");
}

QStringList logWarnings(const ServerLog& log, const LogAxis& axis, const LogSummary& summary)
{
    QStringList notes;
    if (summary.partials.areAll)
        notes << "No request is in this log from start to end, so the figures are partial: they come from progress "
                 "lines.";
    if (!summary.delivery)
        notes << noDeliveryText(log, summary);
    noteLimitsOfRates(summary, notes);
    noteDamage(log, notes);
    if (summary.delivery && summary.undatedRequests > 0)
        notes << text("Throughput over time leaves out %1 without a time.",
                      counted(summary.undatedRequests, "request"));
    if (summary.delivery && axis.hasOverlap())
        notes << "Several processes or files cover the same time, and throughput is their sum. If the files repeat "
                 "each other, read only one.";
    if (summary.delivery && *summary.seconds < logPeakSeconds.back())
        notes << text("The log covers only %1, so the rate of its best minute reads low.",
                      logSpanText(*summary.seconds));
    notePooling(log, summary, notes);
    return notes;
}

QStringList logNotes(const ServerLog& log, const LogAxis& axis, const LogSummary& summary)
{
    QStringList notes = logWarnings(log, axis, summary);
    noteClock(log, axis, summary, notes);
    noteRequests(log, summary, notes);
    noteMethod(log, summary, notes);
    if (!summary.trouble.empty())
        notes << soughtTroubleText(log);
    return notes;
}

} // namespace twinbench
