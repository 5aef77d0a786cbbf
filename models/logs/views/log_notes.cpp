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
    if (is(LogKind::llamaServer) || is(LogKind::splash))
        return "No request in this log ran to its timing lines, so it gives no rates.";
    if (is(LogKind::ollama))
        return "This Ollama log holds no decode timings: it has them only from version 0.30 on, for GGUF models.";
    if (is(LogKind::llamaSwap))
        return "This log holds llama-swap's own lines, but not the timings of the servers behind it. Save their "
               "output, "
               "which llama-swap serves at /logs/stream/upstream.";
    return "This LM Studio log holds no token timings: it has them only from version 0.4 on, for GGUF models, in DEBUG "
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
            notes << text("%1 is %2, and adds nothing.", source.name,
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
    else if (processes == 1 && log.tally.modelLoads - (reloads ? reloads->count : 0) > 1)
        notes << "Several models were loaded, and the rates pool them.";
}

void noteRequests(const ServerLog& log, const LogSummary& summary, QStringList& notes)
{
    if (log.tally.untimedRequests > 0)
        notes << text("%1 began but logged no timing: cancelled, failed or still running.",
                      counted(log.tally.untimedRequests, "request"));
    if (summary.shortDecodes > 0)
        notes << text("Decode rates leave out %1 of under %2 output tokens: so few steps give no steady rate.",
                      counted(summary.shortDecodes, "request"), fewestTokensForLogRate);
    if (summary.shortPrefills > 0)
        notes << text("Prefill rates leave out %1 of under %2 uncached tokens: their time is mostly fixed overhead.",
                      counted(summary.shortPrefills, "request"), fewestTokensForLogRate);
    if (summary.decodeTps && summary.requestsWithCacheCount < summary.requests)
        notes << text("The cache share and rates by context leave out %1 whose whole prompt length is not logged.",
                      counted(summary.requests - summary.requestsWithCacheCount, "request"));
    if (log.kinds.contains(LogKind::splash) && summary.requests > 0)
        notes << "Splash logs TTFT and a decode rate, not timers: prefill is taken from a TTFT of 1 s or more, and "
                 "decode is its own figure.";
}

} // namespace

QString noDeliveryText(const ServerLog& log, const LogSummary& summary)
{
    if (!summary.decodeMs && !summary.decodeTps && summary.shortDecodes == 0)
        return missingTimingsText(log);
    if (summary.undatedRequests == 0)
        return "No request decoded more than one token, so there is no throughput over time.";
    return "The log has no clock, so throughput over time and the duty cycle cannot be had. " +
           QString(log.kinds.contains(LogKind::ollama) ? "Save it with journalctl -o short-precise, or docker logs -t."
                                                       : "Start llama-server with --log-prefix --log-timestamps, or "
                                                         "save a journal with -o short-iso-precise.");
}

QStringList logWarnings(const ServerLog& log, const LogAxis& axis, const LogSummary& summary)
{
    QStringList notes;
    if (!summary.delivery)
        notes << noDeliveryText(log, summary);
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
    if (const QString unseen = unseenTroubleText(log); !unseen.isEmpty() && !summary.trouble.empty())
        notes << unseen;
    return notes;
}

} // namespace twinbench
