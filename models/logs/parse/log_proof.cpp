#include "models/logs/parse/log_proof.h"

#include "models/logs/parse/log_parser.h"

#include <QRegularExpression>

namespace twinbench {

void LogProofCounts::SoleCount::add(int count, bool mayRepeat)
{
    value = !isSeen || (mayRepeat && value == count) ? std::optional(count) : std::nullopt;
    isSeen = true;
}

LogProof LogProofCounts::result() const
{
    return {m_cached.value, m_timed.value ? m_timed.value : m_goal.value, m_heldCacheBytes};
}

LogProof readLogProof(const QString& lines)
{
    LogParser parser;
    parser.beginSource({});
    if (!parser.feed(lines.toUtf8()))
        return {};
    parser.endSource();
    return parser.proof();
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
