#include "models/health/readings/text_fields.h"

#include <QHash>
#include <QRegularExpression>

namespace twinbench {

QString capturedIn(const QString& text, const QString& pattern)
{
    // Patterns are cached, because compiling one takes longer than all the rest of a host reading.
    thread_local QHash<QString, QRegularExpression> compiled;
    if (!compiled.contains(pattern))
        compiled.insert(pattern, QRegularExpression(pattern, QRegularExpression::MultilineOption));
    return compiled[pattern].match(text).captured(1).trimmed();
}

std::optional<double> readingOf(const QString& text)
{
    constexpr double largest = 4e12;
    bool readable = false;
    const double value = text.toDouble(&readable);
    return readable && value >= 0 && value < largest ? std::optional(value) : std::nullopt;
}

} // namespace twinbench
