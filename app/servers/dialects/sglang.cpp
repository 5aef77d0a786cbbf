#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// SGLang counts its cache only with --enable-cache-report, and never sends a zero.
class Sglang : public Dialect {
public:
    Sglang(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting) { traits.omitsZeroCached = true; }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "sglang"; }

    Task<QString> version() override
    {
        const Json info = co_await serverInfo();
        co_return textAt(info, "version");
    }

    Task<> describe(ServerRecord& record, const StreamReport&) override
    {
        const Json info = co_await serverInfo();
        record.speculative |= !textAt(info, "speculative_algorithm").isEmpty();
        for (const char* key : {"speculative_algorithm", "kv_cache_dtype", "attention_backend", "quantization"}) {
            if (const QString value = textAt(info, key); !value.isEmpty())
                record.settings[key] = value;
        }
    }

    /// Its gauges of running requests lag by seconds, so only the counter is read.
    Task<ServerState> state() override
    {
        const HttpReply metrics = co_await m_client.get("/metrics");
        co_return ServerState{.outputTokens = metricIn(metrics.body, "sglang:generation_tokens_total")};
    }

private:
    Task<Json> serverInfo()
    {
        Json info = co_await getJson("/server_info");
        if (info.is_null())
            info = co_await getJson("/get_server_info");
        co_return info;
    }
};

} // namespace

DialectEntry sglang()
{
    return entryOf<Sglang>("sglang");
}

} // namespace twinbench
