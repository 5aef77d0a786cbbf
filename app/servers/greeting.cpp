#include "app/servers/greeting.h"

#include "models/common/json.h"
#include "models/common/text.h"

namespace twinbench {

bool saysStillLoading(const HttpReply& health)
{
    const Json body = parseJson(health.body);
    return flagAt(body, "preload_in_progress") == true ||
           (flagAt(body, "ready") == false && body.contains("model_name"));
}

Error notReady(const HttpClient& client)
{
    return {text("%1 is not ready.", client.endpoint().url()), "Try again when it has loaded its model."};
}

Task<Greeting> greet(HttpClient& client, qint64 timeoutMs)
{
    Greeting greeting;
    greeting.models = co_await client.get("/v1/models", timeoutMs);
    if (greeting.models.status == 0)
        co_return greeting;
    const Json listing = parseJson(greeting.models.body);
    greeting.listsModels = greeting.models.ok() && jsonAt(listing, "data").is_array();
    greeting.owner = textAt(listing, "data.0.owned_by");
    greeting.root = co_await client.get("/", timeoutMs);
    greeting.lmStudio = co_await client.get("/lmstudio-greeting", timeoutMs);
    greeting.props = co_await client.get("/props?autoload=false", timeoutMs);
    greeting.status = co_await client.get("/status", timeoutMs);
    // Asked only where it is needed: on SGLang, /health runs the model.
    if (greeting.owner.isEmpty())
        greeting.health = co_await client.get("/health", timeoutMs);
    co_return greeting;
}

} // namespace twinbench
