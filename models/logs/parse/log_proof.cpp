#include "models/logs/parse/log_proof.h"

#include <QRegularExpression>
#include <QSet>

namespace twinbench {
namespace {

/// The number that the pattern captures, if it matches exactly once. With `mayRepeat`, matches with the same number
/// count as one.
std::optional<int> soleCount(const QRegularExpression& pattern, const QString& lines, bool mayRepeat = false)
{
    QList<int> counts;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(lines)) {
        const int count = match.captured(1).remove(',').toInt();
        if (!mayRepeat || !counts.contains(count))
            counts << count;
    }
    return counts.size() == 1 ? std::optional(counts.first()) : std::nullopt;
}

} // namespace

LogProof readLogProof(const QString& lines)
{
    static const QRegularExpression cached(R"((?|Started · input [\d,]+ · cached ([\d,]+))"  // Splash
                                           R"(|msg="loading cache slot".* used=(\d+))"       // Ollama before 0.30
                                           R"re(|msg="cache (?:hit|miss)".* cached=(\d+))re" // Ollama's MLX runner
                                           R"(|Cache reuse summary: (\d+)/)"                 // LM Studio, GGUF
                                           R"(|Prompt cache: using (\d+)/)"                  // LM Studio, MLX
                                           R"(|(?:cache restore:|Prefill completed:.*) cached_tokens=(\d+)))");
    static const QRegularExpression llamaTimer(R"(prompt eval time\s*=\s*[\d.]+ ms /\s*(\d+) tokens)");
    static const QRegularExpression mlxProgress(R"(Prompt processing progress: \d+/(\d+))");
    static const QRegularExpression mlxCaches(R"(Prompt Cache: \d+ sequences, ([\d.]+) GB)");
    LogProof proof{soleCount(cached, lines), soleCount(llamaTimer, lines)};
    if (!proof.processedTokens)
        proof.processedTokens = soleCount(mlxProgress, lines, true);
    if (const auto held = mlxCaches.match(lines); held.hasMatch())
        proof.heldCacheBytes = static_cast<qint64>(held.captured(1).toDouble() * 1e9);
    return proof;
}

QMap<QString, QString> readLoggedSettings(const QString& lines)
{
    static const QRegularExpression setting(
        R"re((?|\b(n_batch|n_ubatch|flash_attn|kv_unified|n_threads)\s+= (\w+)|\b([KV]) \((\w+)\):))re");
    QMap<QString, QString> settings;
    // Keep the first value of each setting: a second one belongs to the draft model.
    for (const QRegularExpressionMatch& match : setting.globalMatch(lines)) {
        const QString name =
            match.capturedLength(1) == 1 ? "cache_type_" + match.captured(1).toLower() : match.captured(1);
        if (!settings.contains(name))
            settings[name] = match.captured(2);
    }
    return settings;
}

} // namespace twinbench
