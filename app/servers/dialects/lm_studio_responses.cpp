#include "app/servers/dialect_list.h"
#include "app/servers/dialects/lm_studio.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// Restates the events of /v1/responses as those of a chat completion, so that one decoder judges both.
class ResponsesDecoder : public SseDecoder {
public:
    void readLine(QByteArrayView line, qint64 atUs) override
    {
        const Json event = line.startsWith("data:") ? parseJson(line.sliced(5)) : Json();
        const QString type = textAt(event, "type");
        const Json& response = jsonAt(event, "response");
        if (type.isEmpty()) {
            SseDecoder::readLine(line, atUs);
        } else if (type == "error" || type == "response.failed") {
            const Json& error = jsonAt(type == "error" ? event : response, "error");
            restate({{"error", error.is_null() ? event : error}}, atUs);
        } else if (type.endsWith(".delta")) {
            Json chunk;
            chunk["choices"][0]["delta"][type.contains("reasoning") ? "reasoning" : "content"] = jsonAt(event, "delta");
            restate(chunk, atUs);
        } else if (type == "response.completed" || type == "response.incomplete") {
            Json chunk{{"model", jsonAt(response, "model")}};
            chunk["choices"][0]["finish_reason"] = textAt(response, "status") == "incomplete" ? "length" : "stop";
            chunk["usage"] = {{"prompt_tokens", jsonAt(response, "usage.input_tokens")},
                              {"completion_tokens", jsonAt(response, "usage.output_tokens")},
                              {"prompt_tokens_details", jsonAt(response, "usage.input_tokens_details")},
                              {"completion_tokens_details", jsonAt(response, "usage.output_tokens_details")}};
            restate(chunk, atUs);
            SseDecoder::readLine("data: [DONE]", atUs);
        }
    }

private:
    void restate(const Json& chunk, qint64 atUs) { SseDecoder::readLine(QByteArray("data: " + dumpJson(chunk)), atUs); }
};

/// LM Studio through /v1/responses, which counts cached tokens but puts every prompt into the chat template.
class LmStudioResponses : public LmStudio {
public:
    LmStudioResponses(HttpClient& client, const Greeting& greeting) : LmStudio(client, greeting)
    {
        traits.promptKinds = {PromptKind::Chat};
        traits.takesRecordedChat = false;
    }

    /// Only a plan chooses it.
    static bool recognises(const Greeting&) { return false; }

    HttpRequest completion(const Prompt& prompt, int maxTokens, RequestFields fields) const override
    {
        Json body = parseJson(LmStudio::completion(prompt, maxTokens, fields).body);
        const Json input = prompt.earlierMessages.isEmpty() ? jsonText(prompt.text) : body["messages"];
        for (const char* key : {"messages", "max_tokens", "stream_options"})
            body.erase(key);
        body.merge_patch({{"input", input}, {"max_output_tokens", maxTokens}, {"store", false}});
        return {"/v1/responses", dumpJson(body)};
    }

    std::unique_ptr<StreamDecoder> decoder() const override { return std::make_unique<ResponsesDecoder>(); }
};

} // namespace

DialectEntry lm_studio_responses()
{
    return entryOf<LmStudioResponses>("lm-studio-responses");
}

} // namespace twinbench
