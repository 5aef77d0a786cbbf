#include "models/logs/parse/llama_task.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr int mostLlamaSlots = 4096;

} // namespace

LlamaTaskLine::LlamaTaskLine(LogRecorder& recorder, int slot, std::optional<int> task)
    : m_recorder(recorder), m_process(recorder.process()), m_slot(slot < mostLlamaSlots ? slot : -1),
      m_task(m_process.tasks[m_slot])
{
    if (m_task.firstLine == 0 || (task && *task != *m_task.id)) {
        m_task.id = task;
        begin();
    }
}

bool LlamaTaskLine::read(LogCursor message)
{
    if (message.rest.empty()) {
        m_process.timingSlot = m_slot;
        m_task.headerTime = m_recorder.here().time;
    } else if (message.skip("prompt eval time")) {
        if (const auto timing = readTiming(message))
            onPrefillTiming(*timing);
    } else if (message.skip("eval time") || message.skip("generation eval time")) {
        if (const auto timing = readTiming(message))
            onDecodeTiming(*timing);
    } else if (message.skip("total time")) {
        if (const auto timing = readTiming(message))
            onTotalTiming(*timing);
    } else if (message.skip("draft acceptance")) {
        const auto drafted = message.decimalAfter("accepted /", "generated");
        const auto accepted = message.countAfter("(");
        if (m_task.request && drafted && accepted && *accepted <= *drafted) {
            LogRequest& request = m_recorder.log.requests[*m_task.request];
            request.draftedTokens = message.countAfter("accepted /");
            request.acceptedTokens = request.draftedTokens ? accepted : std::nullopt;
            request.lastLine = m_recorder.here().lastLine;
        }
    } else if (message.skip("processing task") || message.skip("slot is processing task") ||
               message.skip("is processing")) {
        launch();
    } else if (message.skip("stop processing") || message.skip("slot released") || message.skip("released")) {
        release(message);
    } else if (message.skip("new prompt")) {
        m_task.promptTokens =
            message.countAfter(message.contains("n_prompt_tokens") ? "n_prompt_tokens =" : "n_tokens =");
    } else if (message.skip("prompt processing, ")) {
        onPrefillProgress(message);
    } else if (message.skip("n_decoded =") || message.skip("n_gen =")) {
        onDecodeProgress(message);
    } else if (message.skip("forcing full prompt re-processing")) {
        m_recorder.addIncident(LogTrouble::reprocessing, m_task.reprocessing);
    } else if (message.skip("input truncated") || message.skip("slot context shift") ||
               message.skip("context shift -")) {
        shift();
    } else {
        return false;
    }
    return true;
}

std::optional<LlamaTaskLine::Timing> LlamaTaskLine::readTiming(LogCursor message)
{
    const auto milliseconds = message.skipSpaces().skip("=") ? message.decimal() : std::nullopt;
    if (!milliseconds || !message.skipSpaces().skip("ms")) {
        ++m_recorder.log.tally.unreadableTimings;
        return std::nullopt;
    }
    const auto tokens = message.skipSpaces().skip("/") ? message.count() : std::nullopt;
    const bool isWhole = message.skipSpaces().skip("token") || message.skip("run");
    return Timing{*milliseconds, isWhole ? tokens : std::nullopt};
}

void LlamaTaskLine::begin()
{
    m_recorder.addPartial(m_task.progress, m_task.wasLaunched);
    m_task = {.id = m_task.id, .firstLine = m_recorder.here().firstLine};
}

void LlamaTaskLine::launch()
{
    if (m_task.wasLaunched || m_task.request || m_task.progress)
        begin();
    m_task.wasLaunched = m_process.isServing = true;
    m_process.timingSlot = m_slot;
    m_process.exceeded = m_process.exhaustion = m_process.errors.incident = std::nullopt;
    ++m_recorder.log.tally.untimedRequests;
}

void LlamaTaskLine::onPrefillTiming(const Timing& timing)
{
    if (m_task.request) {
        // The slot's task already has its timings, and no header line named a new one. So these timings belong to
        // another task, whose id is unknown.
        m_task.id = {};
        begin();
    }
    m_process.timingSlot = m_slot;
    if (!timing.tokens) {
        ++m_recorder.log.tally.unreadableTimings;
        return;
    }
    m_recorder.proof.addProcessed(*timing.tokens);
    m_task.prefillMs = timing.milliseconds;
    m_task.processedTokens = timing.tokens;
    judgePrefill(timing.milliseconds, *timing.tokens);
    if (m_task.reprocessing) {
        LogIncident& incident = m_recorder.log.incidents[*m_task.reprocessing];
        incident.costMs = static_cast<float>(timing.milliseconds);
        incident.amount = static_cast<float>(*timing.tokens);
    }
}

void LlamaTaskLine::onDecodeTiming(const Timing& timing)
{
    if (!timing.tokens) {
        ++m_recorder.log.tally.unreadableTimings;
        return;
    }
    if (m_task.request) {
        m_task.id = {};
        begin();
    }
    LogRequest request{m_recorder.here(), m_slot, m_task.id, m_task.processedTokens};
    request.firstLine = m_task.firstLine;
    if (m_task.headerTime)
        request.time = m_task.headerTime;
    request.outputTokens = timing.tokens;
    request.prefillMs = m_task.prefillMs;
    request.decodeMs = timing.milliseconds;
    m_task.progress.reset();
    m_task.request = m_recorder.addRequest(request);
    m_recorder.log.tally.untimedRequests -= m_task.wasLaunched ? 1 : 0;
    countCached();
}

void LlamaTaskLine::onTotalTiming(const Timing& timing)
{
    // The total is prefill plus decode, so a missing decode line can be reconstructed from it.
    if (!m_task.request && m_task.prefillMs && timing.tokens > *m_task.processedTokens &&
        timing.milliseconds >= *m_task.prefillMs)
        onDecodeTiming({timing.milliseconds - *m_task.prefillMs, *timing.tokens - *m_task.processedTokens});
    if (m_task.request)
        m_recorder.log.requests[*m_task.request].lastLine = m_recorder.here().lastLine;
}

void LlamaTaskLine::release(LogCursor message)
{
    m_process.exhaustion.reset();
    m_process.timingSlot = m_slot;
    if (message.contains("truncated = 1") || message.contains("truncated=true"))
        m_recorder.addIncident(LogTrouble::truncation, m_task.truncation);
    if (message.skip(": n_tokens =") || message.skip(": n_past =")) {
        if (const auto tokens = message.count(); message.skip(","))
            m_task.releasedTokens = tokens;
    }
    if (m_task.request) {
        m_recorder.log.requests[*m_task.request].lastLine = m_recorder.here().lastLine;
        countCached();
    }
}

void LlamaTaskLine::shift()
{
    m_task.wasShifted = true;
    m_recorder.addIncident(LogTrouble::truncation, m_task.truncation);
}

LogRequest& LlamaTaskLine::progress()
{
    if (!m_task.progress)
        m_task.progress = LogRequest{{}, m_slot, m_task.id};
    LogRequest& request = *m_task.progress;
    static_cast<LogPlace&>(request) = m_recorder.here();
    request.firstLine = m_task.firstLine;
    request.wholePromptTokens = m_task.promptTokens;
    return request;
}

void LlamaTaskLine::onPrefillProgress(LogCursor message)
{
    const auto seconds = message.decimalAfter(" t =", "s");
    const auto tokens = message.countAfter("n_tokens =");
    if (!seconds || tokens < fewestTokensForLogRate)
        return;
    judgePrefill(*seconds * 1000, *tokens);
    LogRequest& request = progress();
    request.processedTokens = tokens;
    request.prefillMs = *seconds * 1000;
}

void LlamaTaskLine::onDecodeProgress(LogCursor message)
{
    // "tg" is the mean since the first token. The line gives no time, so that is worked back from the rate.
    const auto tokens = message.count();
    const auto rate = message.skip(", tg =") ? message.decimal() : std::nullopt;
    if (tokens.value_or(0) < 2 || rate.value_or(0) < 0.01 || !message.skip(" t"))
        return;
    LogRequest& request = progress();
    request.outputTokens = tokens;
    request.decodeMs = (*tokens - 1) * 1000.0 / *rate;
}

void LlamaTaskLine::judgePrefill(double milliseconds, int tokens)
{
    // After a cache hit only a token or two are processed, and they take as long as a decode step. That is not a slow
    // prefill.
    const bool isSlow = tokens > 0 && milliseconds / tokens >= slowPrefillMsPerToken &&
                        (tokens >= fewestTokensForLogRate || milliseconds >= 1000);
    if (!isSlow)
        return;
    LogIncident& incident = m_recorder.addIncident(LogTrouble::slowPrefill, m_task.slowPrefill);
    incident.costMs = static_cast<float>(milliseconds);
    incident.amount = static_cast<float>(milliseconds / tokens);
}

void LlamaTaskLine::countCached()
{
    LogRequest& request = m_recorder.log.requests[*m_task.request];
    if (!request.processedTokens || m_task.wasShifted)
        return;
    if (m_task.promptTokens) {
        request.cachedTokens = *m_task.promptTokens - *request.processedTokens;
    } else if (m_task.releasedTokens) {
        // The released slot holds the prompt and all output but the last token, which gives the cached count.
        // Speculative decoding can make it a few tokens too low, so a small negative count means 0; a larger one means
        // unknown.
        const int cached = *m_task.releasedTokens + 1 - *request.processedTokens - *request.outputTokens;
        request.cachedTokens = cached > -16 ? std::max(cached, 0) : -1;
    }
}

} // namespace twinbench
