#include "models/common/json.h"

#include "models/common/decoding.h"
#include "models/common/text.h"

#include <QRegularExpression>

#include <charconv>
#include <limits>
#include <set>

namespace twinbench {
namespace {

/// Copying and printing recurse, so depth is bounded before anything is built.
bool nestsTooDeep(QByteArrayView bytes)
{
    constexpr int deepest = 64;
    int depth = 0;
    bool quoted = false;
    for (qsizetype index = 0; index < bytes.size(); ++index) {
        const char byte = bytes[index];
        if (byte == '"')
            quoted = !quoted;
        else if (quoted)
            index += byte == '\\' ? 1 : 0;
        else if ((byte == '[' || byte == '{') && ++depth > deepest)
            return true;
        else if (byte == ']' || byte == '}')
            depth = std::max(0, depth - 1);
    }
    return false;
}

Error syntaxError(const QByteArray& bytes, qsizetype position)
{
    static const QRegularExpression trailingComma(R"(,\s*[\]}]$)");
    const QString before = QString::fromUtf8(bytes.left(position));
    const qsizetype line = before.chopped(before.isEmpty() ? 0 : 1).count('\n') + 1;
    const QString content = QString::fromUtf8(bytes).section('\n', line - 1, line - 1);
    QString remedy = "Check its quotes, commas and brackets.";
    if (bytes.startsWith("{\\rtf"))
        return {"It is saved as rich text, not as JSON.",
                "In TextEdit, choose Format ▸ Make Plain Text and save again."};
    if (content.contains(u'“') || content.contains(u'”'))
        remedy = "Replace the curly quotes with straight ones (\").";
    else if (content.trimmed().startsWith("```"))
        remedy = "Remove the lines of backticks: they are Markdown around the JSON, not part of it.";
    else if (trailingComma.match(before.right(200)).hasMatch())
        remedy = "Remove the comma before the closing bracket.";
    else if (position > bytes.size())
        return {text("It ends at line %1, before its brackets close.", line), "Check that the whole file was saved."};
    return {text("Line %1 is not valid JSON: %2", line, oneLine(content, 80)), remedy};
}

} // namespace

Json parseJson(QByteArrayView bytes)
{
    if (nestsTooDeep(bytes))
        return {};
    Json json = Json::parse(bytes.begin(), bytes.end(), nullptr, false);
    return json.is_discarded() ? Json() : std::move(json);
}

Result<Json> parseTypedJson(const QByteArray& bytes)
{
    DecodedText decoded = decodeText(bytes);
    const QByteArray utf8 = decoded.text.replace(QChar::Nbsp, ' ').replace("\r\n", "\n").replace('\r', '\n').toUtf8();
    if (utf8.trimmed().isEmpty())
        return Error{"It is empty.", "Write a JSON object in it."};
    if (nestsTooDeep(utf8))
        return Error{"Its brackets nest too deeply.", "Check that it is the right file."};
    std::vector<std::set<std::string>> keys;
    std::optional<std::string> repeated;
    const auto watchKeys = [&](int, Json::parse_event_t event, const Json& value) {
        if (event == Json::parse_event_t::object_start)
            keys.emplace_back();
        else if (event == Json::parse_event_t::object_end)
            keys.pop_back();
        else if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second)
            repeated = value.get<std::string>();
        return true;
    };
    try {
        Json json = Json::parse(utf8.begin(), utf8.end(), watchKeys, true, true);
        if (repeated)
            return Error{text("“%1” is given twice.", oneLine(QString::fromStdString(*repeated), 40)), "Remove one."};
        return json;
    } catch (const Json::parse_error& error) {
        const Error syntax = syntaxError(utf8, static_cast<qsizetype>(error.byte));
        // Bytes that did not decode may be the cause, and they cannot be seen in an editor.
        return decoded.warning.isEmpty() ? syntax : Error{syntax.cause, syntax.remedy + ' ' + decoded.warning};
    } catch (const Json::exception&) {
        return Error{"It holds a number too large to read.", "Correct that number."};
    }
}

QByteArray dumpJson(const Json& json, int indent)
{
    QByteArray bytes = QByteArray::fromStdString(json.dump(indent, ' ', false, Json::error_handler_t::replace));
    if (!bytes.contains('\xC2') && !bytes.contains('\xE2'))
        return bytes;
    // The library escapes only the control characters of ASCII. The others, which begin with those bytes, would act on
    // a terminal too.
    QString escaped;
    for (const QChar letter : QString::fromUtf8(bytes)) {
        if (letter.unicode() > 0x7F && isControlCharacter(letter))
            escaped += QString::asprintf("\\u%04x", letter.unicode());
        else
            escaped += letter;
    }
    return escaped.toUtf8();
}

const Json& jsonAt(const Json& json, std::string_view path)
{
    static const Json missing;
    const Json* current = &json;
    while (!path.empty()) {
        const std::string_view step = path.substr(0, path.find('.'));
        path.remove_prefix(std::min(path.size(), step.size() + 1));
        if (current->is_array()) {
            size_t index = current->size();
            std::from_chars(step.data(), step.data() + step.size(), index);
            current = index < current->size() ? &(*current)[index] : &missing;
        } else {
            const auto found = current->find(std::string(step));
            current = found == current->end() ? &missing : &*found;
        }
    }
    return *current;
}

QString textAt(const Json& json, std::string_view path)
{
    const Json& value = jsonAt(json, path);
    return value.is_string() ? QString::fromStdString(value.get_ref<const std::string&>()) : QString();
}

QStringList textsAt(const Json& json, std::string_view path)
{
    QStringList texts;
    for (const Json& item : listAt(json, path))
        texts << textAt(item, {});
    return texts;
}

std::optional<double> numberAt(const Json& json, std::string_view path)
{
    const Json& value = jsonAt(json, path);
    return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

std::optional<qint64> sizeAt(const Json& json, std::string_view path)
{
    const auto number = numberAt(json, path);
    return number && *number >= 0 && *number < 9e15 ? std::optional(static_cast<qint64>(*number)) : std::nullopt;
}

std::optional<int> countAt(const Json& json, std::string_view path)
{
    const auto size = sizeAt(json, path);
    return size && *size <= std::numeric_limits<int>::max() / 4 ? std::optional(static_cast<int>(*size)) : std::nullopt;
}

std::optional<bool> flagAt(const Json& json, std::string_view path)
{
    const Json& value = jsonAt(json, path);
    return value.is_boolean() ? std::optional(value.get<bool>()) : std::nullopt;
}

const Json& listAt(const Json& json, std::string_view path)
{
    static const Json none = Json::array();
    const Json& value = jsonAt(json, path);
    return value.is_array() ? value : none;
}

} // namespace twinbench
