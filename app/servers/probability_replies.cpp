#include "app/servers/probability_replies.h"

#include "app/transport/stream_decoder.h"
#include "models/common/json.h"

#include <cmath>

namespace twinbench {
namespace {

/// From a list of numbers, as llama-server and Ollama give a token's bytes.
quint32 spellingIn(const Json& token)
{
    QByteArray bytes;
    for (const Json& byte : listAt(token, "bytes"))
        bytes += static_cast<char>(byte.is_number_integer() ? byte.get<qint64>() : 0);
    return spellingOf(bytes.isEmpty() ? textAt(token, "token").toUtf8() : bytes);
}

float logprobAt(const Json& json, std::string_view path)
{
    // Far below anything that counts, and within what a float holds.
    constexpr double lowest = -1e4;
    return static_cast<float>(std::clamp(numberAt(json, path).value_or(NAN), lowest, 1.0));
}

template <class Spell>
std::vector<Alternative> alternativesIn(const Json& entry, Spell spell)
{
    std::vector<Alternative> alternatives;
    for (const Json& token : listAt(entry, "top_logprobs"))
        alternatives.push_back(
            {countAt(token, "id").value_or(Alternative::noId), spell(token), logprobAt(token, "logprob")});
    return alternatives;
}

/// The entry's own token is only the first of its unsorted list, so it is not read.
Distribution distributionOfMlx(const Json& reply)
{
    const auto spell = [](const Json& token) { return spellingOf(bytesOfVocabularyEntry(textAt(token, "token"))); };
    return Distribution::ofRounded(alternativesIn(jsonAt(reply, "choices.0.logprobs.content.0"), spell));
}

/// Asked to, it writes each token as "token_id:123".
Distribution distributionOfVllm(const Json& reply)
{
    std::vector<Alternative> alternatives;
    for (const auto& entry : jsonAt(reply, "choices.0.logprobs.top_logprobs.0").items()) {
        const QByteArray name = QByteArray::fromStdString(entry.key());
        constexpr QByteArrayView prefix = "token_id:";
        const float logprob = logprobAt(entry.value(), {});
        alternatives.push_back(name.startsWith(prefix)
                                   ? Alternative{.id = name.mid(prefix.size()).toInt(), .logprob = logprob}
                                   : Alternative{.spelling = spellingOf(name), .logprob = logprob});
    }
    return Distribution::of(std::move(alternatives));
}

Error brokenReply(const QByteArray& body)
{
    const bool holdsError = !jsonAt(parseJson(body), "error").is_null();
    return {holdsError ? "The server reported: " + errorMessageIn(body) : "The reply broke off, or is not JSON."};
}

/// The server leaves some events out, such as that of a token which ends inside a character. So each is placed by its
/// count of tokens.
Result<ProbabilityReply> readLlamaStream(const QByteArray& body, int positions)
{
    constexpr QByteArrayView dataPrefix = "data: ";
    ProbabilityReply reply{.distributions = std::vector<Distribution>(positions),
                           .chosenIds = std::vector(positions, Alternative::noId)};
    for (qsizetype start = 0, end = 0; start < body.size(); start = end + 1) {
        end = body.indexOf('\n', start) < 0 ? body.size() : body.indexOf('\n', start);
        const QByteArrayView line = QByteArrayView(body).sliced(start, end - start);
        if (!line.startsWith(dataPrefix))
            continue;
        const Json event = parseJson(line.sliced(dataPrefix.size()));
        if (!event.is_object() || event.contains("error"))
            return brokenReply(line.sliced(dataPrefix.size()).toByteArray());
        if (flagAt(event, "stop") == true) {
            reply.promptTokens = countAt(event, "tokens_evaluated");
            reply.drafted = countAt(event, "timings.draft_n") > 0;
            return reply;
        }
        const Json& entry = jsonAt(event, "completion_probabilities.0");
        if (const int index = countAt(event, "tokens_predicted").value_or(0) - 1;
            entry.is_object() && index >= 0 && index < positions) {
            reply.distributions[index] = Distribution::of(alternativesIn(entry, spellingIn));
            reply.chosenIds[index] = countAt(entry, "id").value_or(Alternative::noId);
        }
    }
    return brokenReply({});
}

} // namespace

Result<ProbabilityReply> readProbabilities(ProbabilityApi api, const QByteArray& body, int positions)
{
    if (api == ProbabilityApi::LlamaCpp)
        return readLlamaStream(body, positions);
    const Json reply = parseJson(body);
    if (!reply.is_object() || !jsonAt(reply, "error").is_null())
        return brokenReply(body);
    if (api == ProbabilityApi::Ollama) {
        return ProbabilityReply{countAt(reply, "prompt_eval_count"),
                                {Distribution::of(alternativesIn(jsonAt(reply, "logprobs.0"), spellingIn))}};
    }
    return ProbabilityReply{countAt(reply, "usage.prompt_tokens"),
                            {api == ProbabilityApi::MlxLm ? distributionOfMlx(reply) : distributionOfVllm(reply)}};
}

} // namespace twinbench
