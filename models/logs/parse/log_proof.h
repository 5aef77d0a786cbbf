#pragma once

#include <QMap>
#include <QString>

#include <optional>

namespace twinbench {

/// What a server wrote to its log about one request's use of the prefix cache.
struct LogProof {
    std::optional<int> cachedTokens;
    std::optional<int> processedTokens;
    /// The total size of the prompt caches that mlx_lm.server says it holds.
    std::optional<qint64> heldCacheBytes;

    bool provesCache() const { return cachedTokens || processedTokens; }
};

/// Reads the lines written during one request. If they hold counts of several requests, none is returned, since it is
/// unknown which is this request's.
LogProof readLogProof(const QString& lines);

/// The settings that llama.cpp says it applied when it loaded a model, by the names it prints.
QMap<QString, QString> readLoggedSettings(const QString& lines);

} // namespace twinbench
