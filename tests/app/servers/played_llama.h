#pragma once

#include "tests/app/servers/played_server.h"

// What llama-server and llama-swap tell of themselves.

namespace twinbench::test {

inline QByteArray llamaProps(const QByteArray& path, const QByteArray& fileType = "Q4_K - Medium")
{
    return R"({"default_generation_settings":{"n_ctx":2048},"total_slots":2,"build_info":"b11400","model_path":")" +
           path + R"(","model_ftype":")" + fileType + R"("})";
}

inline QMap<QByteArray, QByteArray> llamaServerRoutes()
{
    return {{"/props", llamaProps("/models/a.gguf")},
            {"/v1/models", R"({"data":[{"id":"first","owned_by":"llamacpp","meta":{"size":500}}]})"}};
}

inline QMap<QByteArray, QByteArray> llamaSwapRoutes()
{
    return {{"/v1/models",
             R"({"data":[{"id":"m","owned_by":"llama-swap","meta":{"llamaswap":{"type":"model","aliases":["fast"]}}},)"
             R"({"id":"fast","meta":{"llamaswap":{"type":"alias","modelID":"m"}}},{"id":"n"},)"
             R"({"id":"far/m","meta":{"llamaswap":{"type":"peer","peerID":"far"}}},)"
             R"({"id":"any","meta":{"llamaswap":{"type":"selector","targets":["m","n"]}}}]})"},
            {"/running",
             R"({"running":[{"model":"m","state":"ready","proxy":"http://localhost:5800",)"
             R"("cmd":"llama-server --port 5800 \\\n  # a note\n  -m \"/my models/a.gguf\" --api-key sk-hidden\n"}]})"},
            {"/upstream/m/props", llamaProps("/my models/a.gguf")},
            {"/upstream/m/metrics", "llamacpp:tokens_predicted_total 7\n"}};
}

} // namespace twinbench::test
