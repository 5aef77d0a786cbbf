#include "models/plan/default_plan.h"

#include "models/plan/reference_model.h"

namespace twinbench {

ServerSpec launchedLlamaServer()
{
    // With the host-memory cache on, saving the last prompt is paid inside the next trial's TTFT.
    // It is set through the environment because builds without that cache refuse the flag.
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
