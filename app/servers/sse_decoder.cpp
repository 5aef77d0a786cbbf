#include "app/servers/sse_decoder.h"

#include "models/common/json.h"
#include "models/common/text.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

template <class T>
void update(std::optional<T>& value, const std::optional<T>& latest)
{
    if (latest)
        value = latest;
}

std::string generatedText(const Json& choice)
{
    std::string generated;
    for (const char* path : {"text", "delta.content", "delta.reasoning_content", "delta.reasoning",
                             "delta.tool_calls.0.function.arguments"}) {
        // Some servers send the same reasoning under both names.
        if (const Json& part = jsonAt(choice, path); part.is_string() && part != generated)
            generated += part.get_ref<const std::string&>();
    }
    return generated;
}

void readOutputDetails(const Json& counts, Usage& usage)
{
    const Json& details = jsonAt(counts, "completion_tokens_details");
    for (const auto reasoning : {countAt(counts, "reasoning_tokens"), countAt(details, "reasoning_tokens")}) {
        if (reasoning > 0)
            usage.reasoningTokens = reasoning;
    }
    // SGLang reports its drafts under the names that OpenAI gives to predicted output.
    const int accepted = countAt(details, "accepted_prediction_tokens").value_or(0);
    if (const int drafted = accepted + countAt(details, "rejected_prediction_tokens").value_or(0); drafted > 0) {
        usage.draftTokens = drafted;
        usage.draftAccepted = accepted;
    }
}

QString failureIn(const QByteArray& body)
{
    const QString message = errorMessageIn(body);
    return message.isEmpty() ? "The server reported an error." : text("The server reported: %1", message);
}

} // namespace

void SseDecoder::readLine(QByteArrayView line, qint64 atUs)
{
    constexpr qsizetype mostUnframed = 1 << 20;
    if (line.startsWith("\xEF\xBB\xBF"))
        line = line.sliced(3);
    if (line.startsWith("data:"))
        readEvent(line.sliced(5).trimmed(), atUs);
    else if (line.startsWith(':'))
        readComment(line, atUs);
    else if (line.startsWith("error:"))
        end(Ending::ServerError, failureIn(line.sliced(6).toByteArray()));
    else if (line.startsWith("event:"))
        m_errorFollows = line.sliced(6).trimmed() == "error";
    else if (!line.startsWith("id:") && m_unframed.size() < mostUnframed)
        m_unframed.append(line);
}

void SseDecoder::readEnd(bool whole)
{
    const Json body = parseJson(m_unframed);
    if (!jsonAt(body, "error").is_null())
        end(Ending::ServerError, failureIn(m_unframed));
    else if (!jsonAt(body, "choices").is_null())
        end(Ending::ServerError, "The server answered in one piece instead of streaming, so no token can be timed.");
    else if (report.events.gapsUs.empty() && !errorMessageIn(m_unframed).isEmpty())
        end(Ending::ServerError, failureIn(m_unframed));
    else if (!report.finishReason.isEmpty() || (whole && report.events.gapsUs.empty()))
        complete();
    else
        end(Ending::Cut, text("The stream ended after %1, without its end marker.",
                              counted(std::ssize(report.events.gapsUs), "token event")));
}

void SseDecoder::readComment(QByteArrayView line, qint64 atUs)
{
    static const QRegularExpression keepAlive(R"(^: ?keepalive (\d{1,9})/(\d{1,9}))");
    if (const auto match = keepAlive.match(QString::fromLatin1(line.first(std::min<qsizetype>(line.size(), 40))));
        match.hasMatch()) {
        m_keepAliveTotal = match.captured(2).toInt();
        advancePrefill(match.captured(1).toInt(), m_keepAliveTotal, atUs);
    } else if (const QByteArrayView exo = ": prefill_progress"; line.startsWith(exo)) {
        const Json comment = parseJson(line.sliced(exo.size()));
        const Json& wrapped = jsonAt(comment, "PrefillProgressChunk");
        const Json& progress = wrapped.is_object() ? wrapped : comment;
        advancePrefill(numberAt(progress, "processed_tokens"), numberAt(progress, "total_tokens"), atUs);
    }
}

void SseDecoder::readEvent(QByteArrayView data, qint64 atUs)
{
    if (data.isEmpty())
        return;
    if (data == "[DONE]")
        return complete();
    Json event = parseJson(data);
    const bool isPlainText = !data.startsWith('{') && !data.startsWith('[');
    if (m_errorFollows || isPlainText)
        return end(Ending::ServerError, failureIn(data.toByteArray()));
    if (!event.is_object())
        return end(Ending::Cut, "An event of the stream is not valid JSON.");
    if (!jsonAt(event, "error").is_null() || jsonAt(event, "object") == "error")
        return end(Ending::ServerError, failureIn(data.toByteArray()));
    if (jsonAt(event, "model") == "keepalive")
        return;
    if (m_quirks.reshape)
        m_quirks.reshape(event);
    if (report.model.isEmpty())
        report.model = oneLine(textAt(event, "model"), 1000);
    if (report.fingerprint.isEmpty())
        report.fingerprint = oneLine(textAt(event, "system_fingerprint"), 200);
    if (const Json& progress = jsonAt(event, "prompt_progress"); progress.is_object()) {
        advancePrefill(numberAt(progress, "processed"), numberAt(progress, "total"), atUs);
        if (generatedText(jsonAt(event, "choices.0")).empty())
            return;
    }
    readTokens(event, atUs);
    readCounts(event);
}

void SseDecoder::readTokens(const Json& event, qint64 atUs)
{
    const Json& choice = jsonAt(event, "choices.0");
    if (!choice.is_object())
        return;
    const QString finishReason = textAt(choice, "finish_reason");
    const bool last = !finishReason.isEmpty();
    if (last)
        report.finishReason = oneLine(finishReason, 40);
    if (finishReason == "error" || finishReason == "abort")
        return end(Ending::ServerError, text("The server ended the reply with the reason “%1”.", finishReason));

    std::optional<int> soFar = countAt(event, "timings.predicted_n");
    if (!soFar)
        soFar = countAt(event, "usage.completion_tokens");
    // A count that first appears in the last chunk is the reply's total, not a running count.
    if (last && countedTokens() == 0)
        soFar.reset();
    const std::string generated = generatedText(choice);
    if (m_quirks.ownPrefix && report.events.gapsUs.empty() && QByteArrayView(generated).trimmed() == m_quirks.ownPrefix)
        return;
    const bool silentToken = m_quirks.countsAsItGoes && soFar
                                 ? *soFar > countedTokens()
                                 : m_quirks.emptyChunkIsToken && !last && jsonAt(choice, "text").is_string();
    if (!report.streamedReasoning && choice.contains("delta"))
        report.streamedReasoning =
            !(textAt(choice, "delta.reasoning_content") + textAt(choice, "delta.reasoning")).isEmpty();
    if (!generated.empty() || silentToken)
        addEvent(atUs, QByteArrayView(generated), soFar);
    for (const Json& id : listAt(choice, "token_ids"))
        report.generated.ids.push_back(countAt(id, {}).value_or(0));
}

void SseDecoder::readCounts(const Json& event)
{
    Usage& usage = report.usage;
    if (const Json& timings = jsonAt(event, "timings"); timings.is_object()) {
        update(usage.cachedTokens, countAt(timings, "cache_n"));
        update(usage.outputTokens, countAt(timings, "predicted_n"));
        update(usage.prefillMs, numberAt(timings, "prompt_ms"));
        update(usage.decodeMs, numberAt(timings, "predicted_ms"));
        update(usage.draftTokens, countAt(timings, "draft_n"));
        update(usage.draftAccepted, countAt(timings, "draft_n_accepted"));
    }
    if (const Json& counts = jsonAt(event, "usage"); counts.is_object()) {
        // No real request has zero prompt or output tokens, so a zero is only a placeholder.
        if (const auto prompt = countAt(counts, "prompt_tokens"); prompt > 0)
            usage.promptTokens = prompt;
        if (const auto output = countAt(counts, "completion_tokens"); output > 0)
            usage.outputTokens = output;
        update(usage.cachedTokens, countAt(counts, "cached_tokens"));
        update(usage.cachedTokens, countAt(counts, "prompt_tokens_details.cached_tokens"));
        readOutputDetails(counts, usage);
    }
    if (m_quirks.readMore)
        m_quirks.readMore(event, usage);
}

void SseDecoder::advancePrefill(std::optional<double> done, std::optional<double> total, qint64 atUs)
{
    if (!done || total.value_or(0) <= 0)
        return;
    report.prefillShare = std::clamp(*done / *total, report.prefillShare.value_or(0), 1.0);
    report.showedPrefillSteps |= report.prefillShare > 0.05 && report.prefillShare < 0.9;
    constexpr size_t mostReports = 4096;
    PrefillReports& reports = report.prefill;
    const auto left = static_cast<int>(std::clamp(*total - *done, 0.0, 2.0 * limits::maxTier));
    if ((reports.tokensLeft.empty() || left < reports.tokensLeft.back()) && reports.tokensLeft.size() < mostReports) {
        reports.tokensLeft.push_back(left);
        reports.atUs.push_back(atUs);
    }
}

void SseDecoder::complete()
{
    Usage& usage = report.usage;
    if (m_quirks.keepAliveCountsUncached && !usage.cachedTokens && usage.promptTokens && m_keepAliveTotal)
        usage.cachedTokens = std::max(0, *usage.promptTokens - *m_keepAliveTotal);
    end(Ending::Complete);
}

} // namespace twinbench
