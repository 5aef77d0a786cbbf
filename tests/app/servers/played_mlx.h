#pragma once

#include "tests/app/servers/played_server.h"

// What the servers that are built on MLX tell of themselves. `folder` is their model's.

namespace twinbench::test {

inline QMap<QByteArray, QByteArray> mlxLmRoutes(const QByteArray& folder)
{
    return {{"/health", R"({"status":"ok"})"},
            {"/v1/models", R"({"data":[{"id":"org/other"},{"id":")" + folder + R"("}]})"}};
}

inline QMap<QByteArray, QByteArray> mlxVlmRoutes(const QByteArray& folder)
{
    return {{"/v1/models", R"({"data":[{"id":"org/other","loaded":false},{"id":")" + folder + R"(","loaded":true}]})"},
            {"/health",
             R"({"apc_enabled":true,"loaded_adapter":null,"loaded_models":{"text_generation":{}},"loaded_model":")" +
                 folder + R"("})"}};
}

inline QMap<QByteArray, QByteArray> omlxRoutes(const QByteArray& folder)
{
    const QByteArray facts = R"("estimated_size":7,"model_path":")" + folder + '"';
    return {{"/v1/models", R"({"data":[{"id":"fast","owned_by":"omlx"},{"id":"fast:cold"},{"id":"other"}]})"},
            {"/api/status", R"({"version":"0.4.5","loaded_models":["Qwen-4bit"]})"},
            {"/v1/models/Qwen-4bit/load", "{}"},
            {"/v1/models/status", R"({"models":[{"id":"Qwen-4bit","model_alias":"fast",)" + facts +
                                      R"(},{"id":"fast:cold","source_model_id":"Qwen-4bit",)" + facts +
                                      R"(},{"id":"other"}]})"}};
}

inline QMap<QByteArray, QByteArray> exoRoutes()
{
    return {{"/v1/models", R"({"data":[{"id":"org/card","owned_by":"exo"},{"id":"org/running"}]})"},
            {"/ollama/api/ps", R"({"models":[{"name":"org/running"}]})"},
            {"/node_id", R"("n1")"},
            {"/state/nodeIdentities", R"({"n1":{"chipId":"Apple M3 Ultra"},"n2":{"chipId":"Apple M4 Max"}})"},
            {"/state/instances",
             R"({"i":{"MlxJacclInstance":{"shardAssignments":{"modelId":"org/running",)"
             R"("runnerToShard":{"r1":{"TensorShardMetadata":{}}},"nodeToRunner":{"n1":"r1","n2":"r2"}}}}})"}};
}

/// exo's benchmark route, with a cache only for the requests that ask for it.
struct PlayedExo {
    ChangingRoutes told{exoRoutes()};
    ScriptedServer server{{.route = [this](const Request& request) -> std::optional<Reply> {
        if (request.path != "/bench/chat/completions")
            return told.route()(request);
        Completion completion = server.admit(request.json());
        if (!completion.body["use_prefix_cache"].toBool())
            completion.cachedTokens = 0;
        return Reply{.pieces = {{1, textEvent("a", true)}, {2, closingEvents(completion, 1)}}};
    }}};
};

inline QMap<QByteArray, QByteArray> rapidMlxRoutes(const QByteArray& folder)
{
    return {
        {"/v1/models", R"({"data":[{"id":")" + folder +
                           R"(","owned_by":"rapid-mlx","context_window":4096},{"id":"short"},{"id":"org/second"}]})"},
        {"/health", R"({"ready":true,"model_name":"m","engine_type":"batched"})"},
        {"/v1/status", R"({"status":"idle","num_running":0,"model":")" + folder + R"("})"},
        {"/metrics",
         "rapid_mlx_build_info{version=\"0.16.10\",model=\"m\"} 1\nrapid_mlx_pflash_compressed_tokens_total 0\n"}};
}

} // namespace twinbench::test
