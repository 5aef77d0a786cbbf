#pragma once

#include "app/servers/dialect.h"

namespace twinbench {

/// llama.cpp's server with one model. It takes token ids, counts its cache, and shows other traffic.
class LlamaServer : public Dialect {
public:
    LlamaServer(HttpClient& client, const Greeting& greeting);

    static bool recognises(const Greeting& greeting);
    static bool isRouter(const Greeting& greeting);

    Task<QString> version() override;
    Task<QList<ModelInfo>> models() override;
    Task<QString> modelPath() override;
    Task<> describe(ServerRecord& record, const StreamReport& firstReply) override;
    Task<ServerState> state() override;

protected:
    /// What a GET needs to reach the chosen model.
    virtual QString query() const { return {}; }

private:
    bool m_hasMetrics = true;
    bool m_hasSlots = true;
    bool m_canSleep = false;
};

} // namespace twinbench
