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
    Task<TextMap> identity() override;
    Task<QStringList> aliases() override;

protected:
    /// Where a GET reaches this path of the chosen model's own server.
    virtual QString routeTo(const QString& path) const { return path; }
    /// "Q4_K_M" for "Q4_K - Medium". Empty if the server only guessed the type.
    static QString quantOfFileType(const QString& type);
    /// The facts in a reply of /props, and in the model's entry of /v1/models.
    TextMap factsIn(const nlohmann::ordered_json& props, const nlohmann::ordered_json& item) const;

private:
    bool m_hasMetrics = true;
    bool m_hasSlots = true;
    bool m_canSleep = false;
};

} // namespace twinbench
