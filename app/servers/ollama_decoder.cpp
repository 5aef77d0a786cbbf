#include "app/servers/ollama_decoder.h"

#include "models/common/json.h"
#include "models/common/text.h"

namespace twinbench {
namespace {

std::optional<double> millisecondsAt(const Json& event, const char* key)
{
    const auto nanoseconds = numberAt(event, key);
    return nanoseconds ? std::optional(*nanoseconds / 1e6) : std::nullopt;
}

} // namespace

void OllamaDecoder::readLine(QByteArrayView line, qint64 atUs)
{
    if (line.isEmpty())
        return;
    const Json event = parseJson(line);
    if (!event.is_object())
        return end(Ending::Cut, "A line of the stream is not valid JSON.");
    if (event.contains("error")) {
        const QString message = errorMessageIn(line.toByteArray());
        if (message.contains("token repeat limit"))
            return end(Ending::Abandoned);
        return end(Ending::ServerError, text("The server reported: %1", message));
    }
    if (const QString piece = textAt(event, "response") + textAt(event, "thinking"); !piece.isEmpty()) {
        addEvent(atUs, piece.toUtf8());
        m_repeats = piece.trimmed() == m_lastPiece ? m_repeats + 1 : 0;
        m_lastPiece = piece.trimmed();
    }
    if (report.model.isEmpty())
        report.model = oneLine(textAt(event, "model"), 1000);
    report.streamedReasoning |= !textAt(event, "thinking").isEmpty();
    // Some proxies drop the flag from the last line, and keep its reason and counts.
    if (flagAt(event, "done") != true && textAt(event, "done_reason").isEmpty() && !event.contains("eval_count"))
        return;
    report.finishReason = oneLine(textAt(event, "done_reason"), 40);
    report.usage = {.promptTokens = countAt(event, "prompt_eval_count"),
                    .cachedTokens = countAt(event, "prompt_eval_cached_count"),
                    .outputTokens = countAt(event, "eval_count"),
                    .prefillMs = millisecondsAt(event, "prompt_eval_duration"),
                    .decodeMs = millisecondsAt(event, "eval_duration"),
                    .decodeSteps = m_timerSpansFirstToken ? countAt(event, "eval_count") : std::nullopt,
                    .loadMs = millisecondsAt(event, "load_duration")};
    end(Ending::Complete);
}

void OllamaDecoder::readEnd(bool whole)
{
    // Older releases have a repeat guard that, after about 30 repeats, closes the stream in good order and in silence.
    constexpr int guardRepeats = 25;
    if (whole && m_repeats >= guardRepeats)
        end(Ending::Abandoned);
    else
        end(Ending::Cut, "The stream ended without its last line.");
}

} // namespace twinbench
