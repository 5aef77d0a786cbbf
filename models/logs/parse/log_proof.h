#pragma once

#include <QMap>
#include <QString>

#include <optional>

namespace twinbench {

/// What a server wrote to its log about one request's use of the prefix cache.
struct LogProof {
    std::optional<int> cachedTokens;
    std::optional<int> processedTokens;
    /// mlx_lm.server's account of the caches that it keeps.
    std::optional<qint64> heldCacheBytes;

    bool provesCache() const { return cachedTokens || processedTokens; }
};

/// Reads the lines written during one request. If they tell of several, they prove nothing.
LogProof readLogProof(const QString& lines);

/// The settings that llama.cpp says it applied when it loaded a model, by the names it prints.
QMap<QString, QString> readLoggedSettings(const QString& lines);

} // namespace twinbench
