#pragma once

#include "app/servers/dialect.h"

namespace twinbench {

/// LM Studio answers 200 to every path, and has no cache counter on these routes. Loading and unloading came with its
/// 0.4 API.
class LmStudio : public Dialect {
public:
    LmStudio(HttpClient& client, const Greeting& greeting);

    static bool recognises(const Greeting& greeting);

    Task<QList<ModelInfo>> models() override;
    Result<ModelInfo> pick(const QList<ModelInfo>& listed, const QString& id) const override;
    Task<> describe(ServerRecord& record, const StreamReport& firstReply) override;
    Task<ServerState> state() override;
    Task<TextMap> identity() override;
    Task<QStringList> aliases() override;
    Task<Result<>> load() override;
    Task<Result<>> unload() override;

private:
    /// The chosen model's entry, as it is just now. Null before 0.4.
    Task<nlohmann::ordered_json> chosenEntry();
    Task<QList<ModelInfo>> olderModels();
    Result<> checkRestored(const nlohmann::ordered_json& config);

    /// Whether each variant, such as "key@q8_0", is the one that its model would load.
    QMap<QString, bool> m_isSelected;
    /// The JSON of the settings that the model had when it was unloaded, to load it with the same again.
    QByteArray m_unloadedConfig;
    bool m_askedForContext = false;
};

} // namespace twinbench
