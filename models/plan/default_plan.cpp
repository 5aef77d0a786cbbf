#include "models/plan/default_plan.h"

#include "models/plan/reference_model.h"

namespace twinbench {

ServerSpec launchedLlamaServer()
{
    // llama-server can save each finished prompt to a cache in host memory. It does so when the next request arrives,
    // which would add to that trial's TTFT, so that cache is turned off. That goes through the environment, because
    // builds without the cache refuse the flag.
    return {.launch = {llamaServerName, "-m", "{model}", "-c", "{context}", "-np", "{parallel}", "--metrics", "--host",
                       "127.0.0.1", "--port", "{port}"},
            .env = {{"LLAMA_ARG_CACHE_RAM", "0"}}};
}

ServerSpec launchedMlxServer()
{
    return {.launch = {mlxServerName, "--model", "{model}", "--host", "127.0.0.1", "--port", "{port}"}};
}

Plan defaultPlan()
{
    Plan plan;
    plan.name = "Reference model by quant";
    plan.servers[llamaServerName] = launchedLlamaServer();
    for (const ReferenceModel& model : ReferenceModel::quantsOf(ReferenceSize::Small))
        plan.rows << RowSpec{.server = llamaServerName, .id = model.id()};
    plan.contexts = {256, 512, 1024};
    plan.outputTokens = 65;
    plan.assignRowKeys();
    return plan;
}

} // namespace twinbench
