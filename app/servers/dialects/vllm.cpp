#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// vLLM counts its cache only with --enable-prompt-tokens-details, and older builds leave a zero out.
class Vllm : public Dialect {
public:
    Vllm(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.ownFields = R"({"ignore_eos": true, "stream_options": {"continuous_usage_stats": true}})";
        traits.stream.countsAsItGoes = true;
        traits.stream.emptyChunkIsToken = true;
        traits.omitsZeroCached = true;
        traits.tokenizeField = "prompt";
        traits.probabilities = ProbabilityApi::Vllm;
    }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "vllm"; }

    Task<QString> version() override
    {
        const Json reply = co_await getJson("/version");
        co_return textAt(reply, "version");
    }

    Task<> describe(ServerRecord& record, const StreamReport&) override
    {
        const HttpReply metrics = co_await m_client.get("/metrics");
        record.speculative |= metricIn(metrics.body, "vllm:spec_decode_num_draft_tokens_total").has_value();
    }

    Task<ServerState> state() override
    {
        const HttpReply metrics = co_await m_client.get("/metrics");
        ServerState state{.outputTokens = metricIn(metrics.body, "vllm:generation_tokens_total"),
                          .draftTokens = metricIn(metrics.body, "vllm:spec_decode_num_draft_tokens_total"),
                          .draftAccepted = metricIn(metrics.body, "vllm:spec_decode_num_accepted_tokens_total")};
        if (const auto running = metricIn(metrics.body, "vllm:num_requests_running"))
            state.busy = static_cast<int>(*running + metricIn(metrics.body, "vllm:num_requests_waiting").value_or(0));
        co_return state;
    }
};

} // namespace

DialectEntry vllm()
{
    return entryOf<Vllm>("vllm");
}

} // namespace twinbench
