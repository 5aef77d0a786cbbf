#include "app/servers/dialect_list.h"
#include "app/servers/dialects/vllm_mlx.h"
#include "models/common/json.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

/// Rapid-MLX began as a fork of vllm-mlx. It counts its cache, but leaves a zero out.
class RapidMlx : public VllmMlx {
public:
    RapidMlx(HttpClient& client, const Greeting& greeting) : VllmMlx(client, greeting)
    {
        traits.ownFields.clear();
        traits.omitsZeroCached = true;
    }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "rapid-mlx"; }

    Task<QString> version() override
    {
        static const QRegularExpression build(R"re(rapid_mlx_build_info\{version="([^"]+)")re");
        const HttpReply metrics = co_await m_client.get("/metrics");
        co_return build.match(QString::fromUtf8(metrics.body)).captured(1);
    }

    /// It lists its model while it still warms up and reads its saved cache.
    Task<Result<>> resolve() override
    {
        const HttpReply health = co_await m_client.get("/health");
        co_return saysStillLoading(health) ? Result<>(notReady(m_client)) : Result<>();
    }

    Task<> describe(ServerRecord& record, const StreamReport& firstReply) override
    {
        co_await VllmMlx::describe(record, firstReply);
        const Json listing = co_await getJson("/v1/models");
        const Json& drafting = jsonAt(itemWith(listAt(listing, "data"), "id", model.info.id), "speculative_decoding");
        record.speculative |=
            flagAt(drafting, "configured") == true && textAt(drafting, "runtime_state") != "unavailable";
        // Prompt compression shows on its command line, and over HTTP only once it has been at work.
        if (record.arguments.isEmpty())
            record.arguments = co_await listenerArguments("mlx");
        const HttpReply metrics = co_await m_client.get("/metrics");
        if (metricIn(metrics.body, "rapid_mlx_pflash_compressed_tokens_total") > 0)
            record.settings["pflash"] = "on";
    }

    Task<QStringList> aliases() override
    {
        const QString served = co_await source();
        co_return QStringList{served};
    }

private:
    /// It lists each model by its path or hub id, followed by its short names. Its status tells only of the main one.
    Task<QString> source() override
    {
        const Json listing = co_await getJson("/v1/models");
        const QString served = co_await VllmMlx::source();
        QString latest = model.info.id;
        for (const Json& item : listAt(listing, "data")) {
            const QString id = textAt(item, "id");
            if (id == served || id.contains('/'))
                latest = id;
            if (id == model.info.id)
                co_return latest;
        }
        co_return served;
    }
};

} // namespace

DialectEntry rapid_mlx()
{
    return entryOf<RapidMlx>("rapid-mlx");
}

} // namespace twinbench
