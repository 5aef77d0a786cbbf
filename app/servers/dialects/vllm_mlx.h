#pragma once

#include "app/servers/dialect.h"

namespace twinbench {

/// vllm-mlx takes only text and cannot be kept from stopping. It counts no cached tokens, saves its cache when it ends,
/// and shows other traffic.
class VllmMlx : public Dialect {
public:
    VllmMlx(HttpClient& client, const Greeting& greeting);

    static bool recognises(const Greeting& greeting);

    Task<QList<ModelInfo>> models() override;
    Task<QString> modelPath() override;
    Task<> describe(ServerRecord& record, const StreamReport& firstReply) override;
    Task<ServerState> state() override;
    Task<TextMap> identity() override;

protected:
    /// The path or hub id that answers to the chosen name just now. Empty if the server does not tell.
    virtual Task<QString> source();
};

} // namespace twinbench
