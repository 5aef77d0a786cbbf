#include "models/input/json_objects.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// The position just past the object that opens at `start`. If the object is cut off, the position where it breaks off.
qsizetype endOfObject(QByteArrayView bytes, qsizetype start)
{
    std::string open;
    char previous = ':';
    bool quoted = false;
    for (qsizetype at = start; at < bytes.size(); ++at) {
        const char byte = bytes[at];
        if (quoted && byte == '\n')
            return at;
        if (quoted || byte == '"') {
            quoted ^= byte == '"';
            at += byte == '\\' ? 1 : 0;
        } else if (byte == '{' && at > start && open.back() == '{' && previous != ':') {
            return at;
        } else if (byte == '{' || byte == '[') {
            open += byte;
        } else if (byte == '}' || byte == ']') {
            open.pop_back();
            if (open.empty())
                return at + 1;
        }
        previous = byte > ' ' ? byte : previous;
    }
    return bytes.size();
}

/// Python writes NaN and Infinity, which JSON does not allow.
QByteArray withoutNonNumbers(QByteArray object)
{
    return object.replace(": NaN", ": null").replace(": Infinity", ": \"inf\"");
}

} // namespace

void forEachJsonObject(const QString& text,
                       const std::function<void(const Json& object, int firstLine, int lastLine)>& visit)
{
    if (!text.contains('{'))
        return;
    const QByteArray bytes = text.toUtf8();
    int line = 1;
    bool lineIsBlank = true;
    for (qsizetype at = 0; at < bytes.size();) {
        const char byte = bytes.at(at);
        const qsizetype lookAhead = std::min<qsizetype>(200, bytes.size() - at - 1);
        if (byte == '{' && lineIsBlank && QByteArrayView(bytes).sliced(at + 1, lookAhead).trimmed().startsWith('"')) {
            const QByteArrayView span = QByteArrayView(bytes).sliced(at, endOfObject(bytes, at) - at);
            Json object = parseJson(span);
            if (object.is_null())
                object = parseJson(withoutNonNumbers(span.toByteArray()));
            const int lastLine = line + static_cast<int>(std::count(span.begin(), span.end(), '\n'));
            visit(object, line, lastLine);
            line = lastLine;
            at += span.size();
            continue;
        }
        line += byte == '\n' ? 1 : 0;
        lineIsBlank = byte == '\n' || (lineIsBlank && std::string_view(" \t[],").find(byte) != std::string_view::npos);
        ++at;
    }
}

QString cellAt(const Json& json, std::string_view path)
{
    // Some converters put every number in quotes.
    const double number = numberAt(json, path).value_or(textAt(json, path).toDouble());
    return std::isfinite(number) ? cellOf(number) : QString();
}

QString cellOf(std::optional<double> number)
{
    return number > 0 ? QString::number(*number, 'g', 10) : QString();
}

} // namespace twinbench
