#include "models/logs/views/log_words.h"

#include "models/common/text.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

QString mebibytesText(double mebibytes)
{
    return mebibytes < 1000 ? text("%1 MiB", mebibytes) : text("%1 GiB", mebibytes / 1024);
}

QString amountText(const LogTroubleSum& sum)
{
    const Interval range = *sum.amountRange;
    const qint64 total = std::llround(sum.amountSum);
    switch (sum.trouble) {
    case LogTrouble::reprocessing:
        return counted(total, "token") + " processed";
    case LogTrouble::checkpoint:
        return sum.count == 1
                   ? mebibytesText(range.high)
                   : text("%1 copied, up to %2 each", mebibytesText(sum.amountSum), mebibytesText(range.high));
    case LogTrouble::kvExhaustion:
        return text("%1, batch down to %2", counted(sum.lines, "retry line"), std::llround(range.low));
    case LogTrouble::outOfMemory:
    case LogTrouble::contextExceeded:
        return counted(total, "request") + " failed";
    case LogTrouble::oversizePrompt:
        return text("up to %1 tokens", std::llround(range.high));
    case LogTrouble::truncation:
        return counted(total, "token") + " dropped";
    case LogTrouble::slowPrefill:
        return text("up to %1 ms a token", range.high);
    default:
        return {};
    }
}

QString waitText(std::optional<double> seconds, std::optional<qint64> requests)
{
    QStringList parts;
    if (seconds)
        parts << roughDuration(*seconds);
    if (requests)
        parts << counted(*requests, "request");
    return parts.join(" and ");
}

QString exposureText(const LogSummary& side)
{
    const QString requests = counted(std::max(side.requests, side.httpRequests), "request");
    return side.seconds ? text("%1 (%2)", logSpanText(*side.seconds), requests) : requests;
}

QString memoryAdvice(const ServerLog& log)
{
    static constexpr std::pair<LogKind, const char*> settings[]{
        {LogKind::ollama, "Lower num_ctx, OLLAMA_NUM_PARALLEL or OLLAMA_MAX_LOADED_MODELS"},
        {LogKind::lmStudio, "Lower the model's context length, unload other models"},
        {LogKind::llamaServer, "Lower --ctx-size, --parallel or --ubatch-size"},
        {LogKind::mlxLm, "Lower --prompt-cache-size or --prefill-step-size"},
        {LogKind::oMlx, "Shorten the prompts, unload other models"},
        {LogKind::vllmMlx, "Lower --max-num-seqs or --cache-memory-percent"},
        {LogKind::rapidMlx, "Lower --max-num-seqs or --cache-memory-percent"},
        {LogKind::vllm, "Lower --max-model-len or --max-num-seqs"}};
    const auto* own = std::find_if(std::begin(settings), std::end(settings),
                                   [&](const auto& setting) { return log.kinds.contains(setting.first); });
    return text("The model, its caches and the work in hand did not fit. %1, or use a smaller quant. On a Mac, “sudo "
                "sysctl iogpu.wired_limit_mb=N” lets the GPU use more. Restart the server: it may fail every request "
                "until then.",
                own != std::end(settings) ? own->second : "Shorten the prompts");
}

/// Whether a server's log has a line that tells of this trouble.
bool logCanShow(LogKind kind, LogTrouble trouble)
{
    const auto isAnyOf = [&](std::initializer_list<LogKind> kinds) {
        return kind == LogKind::llamaServer || std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
    };
    switch (trouble) {
    case LogTrouble::outOfMemory:
        return true;
    case LogTrouble::oversizePrompt:
        return isAnyOf({LogKind::vllm, LogKind::splash, LogKind::oMlx});
    case LogTrouble::truncation:
        return isAnyOf({LogKind::ollama});
    case LogTrouble::modelReload:
        return isAnyOf({LogKind::vllm, LogKind::ollama, LogKind::llamaSwap, LogKind::oMlx});
    default:
        return isAnyOf({});
    }
}

} // namespace

QString logTtftText(const LogSummary& summary, double milliseconds)
{
    return milliseconds < summary.ttftStepMs ? "under " + durationText(summary.ttftStepMs) : durationText(milliseconds);
}

QString logQueueText(const LogSummary& summary)
{
    return summary.ttftIncludesQueue ? "with any wait in a queue" : "without any wait in a queue";
}

QString logSpanText(double seconds)
{
    return seconds < 3600 ? durationText(seconds * 1000) : roughDuration(seconds);
}

QStringList logKindNames(const ServerLog& log)
{
    QStringList names;
    for (const LogKind kind : log.kinds)
        names << nameOf(kind);
    return names;
}

QString logTitle(const ServerLog& log)
{
    QStringList names;
    for (const LogSource& source : log.sources)
        names << source.name;
    names.removeDuplicates();
    return names.size() > 3 ? text("%1 and %2 more files", names.first(), names.size() - 1) : names.join(", ");
}

QString logCaption(const ServerLog& log)
{
    return text("From %1's log, %2.", logKindNames(log).join(", "), logTitle(log));
}

QString logLinesText(const ServerLog& log, const LogPlace& place)
{
    const LogSource& source = log.sourceOf(place.lastLine);
    const quint32 first = std::max(place.firstLine, source.linesBefore + 1) - source.linesBefore;
    const quint32 last = place.lastLine - source.linesBefore;
    const QString lines = QString::number(first) + (last > first ? "–" + QString::number(last) : QString());
    return log.sources.size() > 1 ? source.name + ':' + lines : lines;
}

QString troubleTitle(LogTrouble trouble)
{
    static constexpr std::array titles{"Out of memory",       "Context exceeded",   "Oversize prompt",
                                       "Truncation",          "KV cache exhausted", "Slow prefill",
                                       "Prompt re-processed", "Slow cache update",  "Model reloaded",
                                       "Other error",         "Context checkpoint"};
    static_assert(titles.size() == EnumNames<LogTrouble>::names.size());
    return titles[static_cast<size_t>(trouble)];
}

QString troubleCost(const LogTroubleSum& sum)
{
    QStringList parts;
    if (sum.trouble == LogTrouble::oversizePrompt)
        parts << counted(sum.count, "request") + " refused";
    if (sum.trouble == LogTrouble::unreadError)
        parts << counted(sum.lines, "line") + " not understood";
    if (sum.costMs)
        parts << logSpanText(*sum.costMs / 1000);
    if (sum.amountRange)
        parts << amountText(sum);
    return parts.isEmpty() ? "cost unknown" : parts.join(", ");
}

QString incidentCost(const LogIncident& incident)
{
    const double amount = *incident.amount;
    return troubleCost({incident.trouble, 1, incident.lines, incident.costMs.get(),
                        incident.amount ? std::optional(Interval{amount, amount}) : std::nullopt, amount});
}

QString troubleAdvice(LogTrouble trouble, const ServerLog& log)
{
    const auto is = [&](LogKind kind) { return log.kinds.contains(kind); };
    const QString context = is(LogKind::ollama)     ? "num_ctx or OLLAMA_CONTEXT_LENGTH"
                            : is(LogKind::lmStudio) ? "the model's context length"
                            : is(LogKind::vllm)     ? "--max-model-len"
                            : is(LogKind::oMlx)     ? "the model's context window"
                            : is(LogKind::splash)   ? "--max-context"
                                                    : "--ctx-size";
    const QString parallel = is(LogKind::ollama) ? "OLLAMA_NUM_PARALLEL" : "--parallel";
    switch (trouble) {
    case LogTrouble::outOfMemory:
        return memoryAdvice(log);
    case LogTrouble::unreadError:
        return "These lines look like errors, but are of no kind that Twinbench knows. Read them in the log.";
    case LogTrouble::reprocessing:
        return "The cache could not be rolled back to where the prompt changed. Try --swa-full on a sliding-window "
               "model, "
               "or more --ctx-checkpoints on a hybrid one, and keep the start of prompts the same.";
    case LogTrouble::checkpoint:
        return "Each copies state to memory during prefill, and pays only if it is restored. If prompts are "
               "re-processed "
               "all the same, or memory is short, try --ctx-checkpoints 2.";
    case LogTrouble::slowCacheUpdate:
        return text("Moving a prompt to or from the host cache took %1 ms or more, which no prefill timer shows. "
                    "Try --cache-ram 2048, or 0 to turn it off.",
                    slowCacheUpdateMs);
    case LogTrouble::kvExhaustion:
        return text("The slots' prompts did not fit the KV cache together, so the batch was halved again and again. "
                    "Raise %1, or lower %2.",
                    context, parallel);
    case LogTrouble::contextExceeded:
        return text("Even a batch of one did not fit, and the running requests failed. Raise %1 to what all slots need "
                    "together, or lower %2.",
                    context, parallel);
    case LogTrouble::oversizePrompt:
        return text("The prompt was longer than a request may be. Raise %1, or shorten the prompt.", context);
    case LogTrouble::truncation:
        return text("A prompt or its answer was cut to fit, and the caller saw no error. Raise %1.", context);
    case LogTrouble::slowPrefill:
        return text("Prefill took %1 ms a token or more. It may have waited for another slot's prompt, or for a halved "
                    "batch. If not, check that the model fits in GPU memory (--n-gpu-layers) and that the machine is "
                    "not swapping.",
                    slowPrefillMsPerToken);
    case LogTrouble::modelReload:
        return "A model that had been loaded was loaded again. " +
               QString(is(LogKind::ollama) ? "Raise OLLAMA_KEEP_ALIVE and OLLAMA_MAX_LOADED_MODELS, and have all "
                                             "callers send the same num_ctx."
                       : is(LogKind::oMlx) ? "Pin the model, or raise its TTL or the memory limit."
                       : is(LogKind::llamaSwap)
                           ? "Raise the model's ttl, or put models that fit together into one group."
                       : is(LogKind::llamaServer) ? "Unless you restarted the server, look for a crash, or raise "
                                                    "--models-max or --sleep-idle-seconds."
                                                  : "Unless you restarted the server, look for a crash just before.");
    }
    return {};
}

QString soughtTroubleText(const ServerLog& log)
{
    static constexpr std::pair<LogTrouble, const char*> names[]{
        {LogTrouble::outOfMemory, "running out of memory"}, {LogTrouble::contextExceeded, "an exceeded context"},
        {LogTrouble::oversizePrompt, "oversize prompts"},   {LogTrouble::truncation, "truncation"},
        {LogTrouble::kvExhaustion, "a full KV cache"},      {LogTrouble::slowPrefill, "slow prefill"},
        {LogTrouble::reprocessing, "re-processed prompts"}, {LogTrouble::slowCacheUpdate, "slow cache updates"},
        {LogTrouble::modelReload, "model reloads"}};
    QStringList sought;
    for (const auto& name : names) {
        if (std::any_of(log.kinds.begin(), log.kinds.end(), [&](LogKind kind) { return logCanShow(kind, name.first); }))
            sought << name.second;
    }
    return text("Twinbench looked for %1 and any other line that looks like an error.%2", sought.join(", "),
                sought.size() < std::ssize(names) ? " It reads no other trouble from this kind of log." : "");
}

QString noTroubleText(const ServerLog& log, const LogSummary& summary)
{
    const QString but = summary.failedHttpRequests == 0
                            ? QString()
                            : text(" that would explain %1", counted(summary.failedHttpRequests, "failed request"));
    return text("No trouble was found%1. %2", but, soughtTroubleText(log));
}

QString logVerdictText(const LogTroubleChange& change)
{
    if (change.verdict == LogVerdict::tooEarly)
        return "too early: wait " + waitText(change.waitSeconds, change.waitRequests);
    return change.verdict == LogVerdict::unresolved ? "no clear change" : nameOf(change.verdict);
}

QStringList logCautions(const LogComparison& comparison)
{
    std::optional<double> seconds;
    std::optional<qint64> requests;
    for (const LogTroubleChange& change : comparison.changes) {
        seconds = std::max(seconds, change.waitSeconds);
        requests = std::max(requests, change.waitRequests);
    }
    if (!seconds && !requests)
        return comparison.cautions;
    const QString wait =
        text("Zero counts prove little yet: %1 after stand against %2 before. At the earlier rates a stretch this "
             "short can be clean by luck. Wait at least another %3.",
             exposureText(comparison.after), exposureText(comparison.before), waitText(seconds, requests));
    return QStringList{wait} + comparison.cautions;
}

} // namespace twinbench
