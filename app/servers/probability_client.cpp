#include "app/servers/probability_client.h"

#include "app/transport/stream_decoder.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/quality/text_cuts.h"
#include "models/records/passage_record.h"

namespace twinbench {
namespace {

Prompt textPrompt(const QByteArray& words)
{
    return {.kind = PromptKind::Text, .text = QString::fromUtf8(words)};
}

/// The fields that ask for the model's own probabilities. A null removes what a setup may have added to change them.
Json probabilityFields(ProbabilityApi api, int alternatives)
{
    Json fields = parseJson(R"({"stream": false, "logit_bias": null, "repetition_penalty": null,
                                "presence_penalty": null, "frequency_penalty": null, "stop": null})");
    if (api == ProbabilityApi::LlamaCpp) {
        // Streamed, the server writes each list once; otherwise it copies them all into the last reply.
        fields.update({{"stream", true},
                       {"n_probs", alternatives},
                       {"post_sampling_probs", false},
                       {"cache_prompt", true},
                       {"ignore_eos", false}});
    } else if (api == ProbabilityApi::Vllm) {
        fields.update({{"logprobs", alternatives}, {"return_tokens_as_token_ids", true}});
    } else {
        fields.update({{"logprobs", true}, {"top_logprobs", alternatives}});
    }
    // mlx_lm.server caches each prompt with its reply, and stops serving for good if a later prompt is exactly that.
    // So it must not reply with the passage's next token, but with two tokens drawn evenly from its whole vocabulary.
    // It takes the probabilities before it applies the temperature.
    if (api == ProbabilityApi::MlxLm)
        fields.update(parseJson(R"({"max_tokens": 2, "temperature": 1e6, "top_k": 0, "top_p": 1, "min_p": 0})"));
    return fields;
}

} // namespace

int ProbabilityClient::alternatives() const
{
    // In the order of `ProbabilityApi`. llama-server has no limit; from about this many on, more hardly change the
    // divergence. The others refuse more.
    constexpr std::array most{0, 2048, commonAlternatives, 20, 20};
    return most[static_cast<size_t>(api())];
}

Task<Result<TokenizedText>> ProbabilityClient::tokenize(QByteArray text)
{
    const Json body{{"model", jsonText(m_dialect.model.info.id)},
                    {"content", text.toStdString()},
                    {"add_special", true},
                    {"parse_special", false},
                    {"with_pieces", true}};
    const HttpRequest request{"/tokenize", dumpJson(body)};
    const Result<QByteArray> reply = co_await post(request);
    if (!reply)
        co_return reply.error();
    const Json answer = parseJson(*reply);
    const Json& tokens = listAt(answer, "tokens");
    TokenizedText tokenized{std::vector<int>(tokens.size()), std::vector<int>(tokens.size())};
    // Counted from the end, since the first pieces may spell a start token or a space that the text does not hold.
    qint64 start = text.size();
    for (size_t index = tokens.size(); index-- > 0;) {
        const std::optional<int> id = countAt(tokens[index], "id");
        const Json& piece = jsonAt(tokens[index], "piece");
        if (!id)
            co_return Error{"The server's /tokenize does not spell its tokens.", "Update llama.cpp."};
        start -= static_cast<qint64>(piece.is_string() ? piece.get_ref<const std::string&>().size() : piece.size());
        tokenized.ids[index] = *id;
        tokenized.starts[index] = static_cast<int>(std::max<qint64>(0, start));
    }
    co_return tokenized;
}

Task<Result<ProbabilityReply>> ProbabilityClient::after(QByteArray text)
{
    return askFor(probabilityRequest(textPrompt(text), 1, {}), 1);
}

Task<Result<ProbabilityReply>> ProbabilityClient::along(std::span<const int> ids, int first, int count)
{
    // A grammar that allows only these tokens makes the server go through them, and leaves its probabilities alone.
    QByteArray grammar = "root ::=";
    for (const int id : ids.subspan(first, count))
        grammar += " <[" + QByteArray::number(id) + "]>";
    const Prompt prompt{.kind = PromptKind::TokenIds, .ids = {ids.begin(), ids.begin() + first}};
    return askFor(probabilityRequest(prompt, count, grammar), count);
}

Task<Result<QByteArray>> ProbabilityClient::continueText(QByteArray text, int tokens, int seed)
{
    HttpRequest request = m_dialect.completion(textPrompt(text), tokens, RequestFields::All);
    Json body = parseJson(request.body);
    body.merge_patch({{"stream", false}, {"stream_options", nullptr}});
    const bool isOllama = api() == ProbabilityApi::Ollama;
    // Greedy text soon repeats itself, and any quant predicts a repetition.
    (isOllama ? body["options"] : body).update({{"temperature", 0.8}, {"top_p", 0.95}, {"seed", seed}});
    request.body = dumpJson(body);
    const Result<QByteArray> reply = co_await post(request);
    if (!reply)
        co_return reply.error();
    const QByteArray written = textAt(parseJson(*reply), isOllama ? "response" : "choices.0.text").toUtf8();
    // The text may be sent again to be continued further, so mlx_lm.server must not have cached exactly that.
    co_return api() == ProbabilityApi::MlxLm ? withoutLastWord(written) : written;
}

HttpRequest ProbabilityClient::probabilityRequest(const Prompt& prompt, int positions, const QByteArray& grammar) const
{
    const HttpRequest usual = m_dialect.completion(prompt, positions, RequestFields::Least);
    Json body = parseJson(usual.body);
    body.merge_patch(probabilityFields(api(), alternatives()));
    if (!takesTokens())
        return {usual.path, dumpJson(body)};
    body["n_predict"] = positions;
    if (!grammar.isEmpty())
        body["grammar"] = grammar.toStdString();
    return {"/completion", dumpJson(body)};
}

Task<Result<QByteArray>> ProbabilityClient::post(HttpRequest request)
{
    const HttpReply reply = co_await m_client.post(request.path, request.body, patienceMs);
    if (reply.ok())
        co_return reply.body;
    co_return Error{reply.status == 0 ? text("The request failed: %1.", reply.failure)
                                      : text("The server answered %1: %2", reply.status, errorMessageIn(reply.body))};
}

Task<Result<ProbabilityReply>> ProbabilityClient::askFor(HttpRequest request, int positions)
{
    const Result<QByteArray> reply = co_await post(request);
    co_return reply ? readProbabilities(api(), *reply, positions) : reply.error();
}

} // namespace twinbench
