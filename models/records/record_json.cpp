#include "models/records/record_json.h"

#include "models/common/json.h"
#include "models/plan/plan_json.h"
#include "models/records/record_fields.h"

#include <charconv>
#include <limits>

namespace twinbench {
namespace {

template <class T>
constexpr bool isOptional = false;
template <class T>
constexpr bool isOptional<std::optional<T>> = true;

template <class T>
constexpr bool isList = std::is_same_v<T, QStringList>;
template <class T>
constexpr bool isList<std::vector<T>> = true;

/// Far beyond any real time or count, and small enough that sums of them cannot overflow.
template <class T>
constexpr qint64 largestStored = sizeof(T) == sizeof(int) ? 1LL << 28 : 1LL << 42;

/// Leaves out what is unknown or empty.
struct FieldWriter {
    Json& object;

    template <class T>
    void operator()(const char* name, T& value)
    {
        if (Json json = write(value); !json.is_null())
            object[name] = std::move(json);
    }

    template <class T>
    static Json write(T& value)
    {
        Json json;
        if constexpr (isOptional<T>) {
            if constexpr (!std::is_arithmetic_v<typename T::value_type>)
                return value ? write(*value) : json;
            else
                return value ? Json(*value) : json;
        } else if constexpr (std::is_same_v<T, quint64>) {
            return jsonText("0x" + QString::number(value, 16).rightJustified(16, '0'));
        } else if constexpr (std::is_same_v<T, bool>) {
            return value ? Json(true) : json;
        } else if constexpr (std::is_arithmetic_v<T>) {
            return value;
        } else if constexpr (NamedEnum<T>) {
            return jsonText(nameOf(value));
        } else if constexpr (std::is_same_v<T, QString>) {
            return value.isEmpty() ? json : jsonText(value);
        } else if constexpr (std::is_same_v<T, QDateTime>) {
            return value.isValid() ? jsonText(value.toUTC().toString(Qt::ISODateWithMs)) : json;
        } else if constexpr (std::is_same_v<T, Plan>) {
            return planToJson(value);
        } else if constexpr (std::is_same_v<T, TextMap>) {
            for (auto entry = value.begin(); entry != value.end(); ++entry)
                json[entry.key().toStdString()] = jsonText(*entry);
        } else if constexpr (std::is_same_v<T, QStringList>) {
            for (const QString& item : value)
                json.push_back(jsonText(item));
        } else if constexpr (isList<T>) {
            for (auto& item : value)
                json.push_back(write(item));
        } else {
            FieldWriter inner{json};
            fields(inner, value);
        }
        return json;
    }
};

/// An absent field keeps its default. A field of the wrong type marks the record as damaged. An unknown name of an enum
/// value marks it as coming from a later release.
struct FieldReader {
    const Json& object;
    bool damaged = false;
    bool fromLaterRelease = false;

    template <class T>
    void operator()(const char* name, T& value)
    {
        if (const auto found = object.find(name); found != object.end() && !found->is_null())
            damaged |= !read(*found, value);
    }

    template <class T>
    bool read(const Json& json, T& value)
    {
        if constexpr (isOptional<T>) {
            return read(json, value.emplace());
        } else if constexpr (std::is_same_v<T, quint64>) {
            bool readable = false;
            value = textAt(json, {}).toULongLong(&readable, 16);
            return readable;
        } else if constexpr (std::is_same_v<T, bool>) {
            value = json == true;
            return json.is_boolean();
        } else if constexpr (std::is_same_v<T, short>) {
            value = static_cast<short>(std::clamp(numberAt(json, {}).value_or(0), -1000.0, 1000.0));
            return json.is_number();
        } else if constexpr (std::is_arithmetic_v<T>) {
            const double number = numberAt(json, {}).value_or(-1);
            const bool inRange = number >= 0 && number <= static_cast<double>(largestStored<T>);
            value = inRange ? static_cast<T>(number) : T();
            return inRange;
        } else if constexpr (NamedEnum<T>) {
            const auto known = fromName<T>(textAt(json, {}));
            fromLaterRelease |= !known;
            value = known.value_or(value);
            return json.is_string();
        } else if constexpr (std::is_same_v<T, QString>) {
            value = textAt(json, {});
            return json.is_string();
        } else if constexpr (std::is_same_v<T, QDateTime>) {
            value = QDateTime::fromString(textAt(json, {}), Qt::ISODateWithMs);
            return value.isValid();
        } else if constexpr (std::is_same_v<T, Plan>) {
            const auto plan = planFromJson(json, PlanSource::Stored);
            value = plan ? *plan : Plan();
            return static_cast<bool>(plan);
        } else if constexpr (std::is_same_v<T, TextMap>) {
            for (const auto& entry : json.items())
                value[QString::fromStdString(entry.key())] = textAt(entry.value(), {});
            return json.is_object();
        } else if constexpr (isList<T>) {
            return json.is_array() && std::all_of(json.begin(), json.end(),
                                                  [&](const Json& item) { return read(item, value.emplace_back()); });
        } else {
            FieldReader inner{json};
            fields(inner, value);
            fromLaterRelease |= inner.fromLaterRelease;
            return json.is_object() && !inner.damaged;
        }
    }
};

bool skipText(std::string_view& rest, std::string_view expected)
{
    const bool found = rest.starts_with(expected);
    rest.remove_prefix(found ? expected.size() : 0);
    return found;
}

template <class T>
bool readIntegers(std::string_view& rest, std::vector<T>& values)
{
    do {
        T value = 0;
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
        if (error != std::errc() || value < 0 || value > largestStored<T>)
            return false;
        values.push_back(value);
        rest.remove_prefix(end - rest.data());
    } while (skipText(rest, ","));
    values.shrink_to_fit();
    return skipText(rest, "]");
}

/// Events are nine tenths of a session, and a general parser spends most of its time building nodes for them.
/// This reads them straight from a line as Twinbench writes it, and returns where they begin.
std::optional<size_t> readEventsAtEnd(std::string_view line, TokenEvents& events)
{
    constexpr std::string_view opening = R"(,"events":{"gaps_us":[)";
    const size_t start = line.find(opening);
    if (start == std::string_view::npos)
        return std::nullopt;
    std::string_view rest = line.substr(start + opening.size());
    const bool read = readIntegers(rest, events.gapsUs) && skipText(rest, R"(,"text_bytes":[)") &&
                      readIntegers(rest, events.textBytes) &&
                      (!skipText(rest, R"(,"tokens":[)") || readIntegers(rest, events.tokens));
    return read && rest == "}}" ? std::optional(start) : std::nullopt;
}

template <size_t Index = 0>
std::optional<RecordBody> readBody(const QString& type, const Json& json, QByteArrayView line)
{
    if constexpr (Index < recordTypes.size()) {
        if (type != QLatin1String(recordTypes[Index]))
            return readBody<Index + 1>(type, json, line);
        std::variant_alternative_t<Index, RecordBody> body;
        FieldReader reader{json};
        fields(reader, body);
        if (reader.damaged)
            return std::nullopt;
        if (!reader.fromLaterRelease)
            return body;
    }
    return UnknownRecord{line.toByteArray()};
}

} // namespace

QByteArray serializeRecord(Record record)
{
    return std::visit(
        [&]<class Body>(Body& body) -> QByteArray {
            if constexpr (std::is_same_v<Body, UnknownRecord>) {
                return body.line + '\n';
            } else {
                Json json = Json::object();
                // An object that grows copies its members.
                json.get_ref<Json::object_t&>().reserve(16);
                json["n"] = record.number;
                json["type"] = recordTypes[record.body.index()];
                FieldWriter writer{json};
                fields(writer, body);
                return dumpJson(json) + '\n';
            }
        },
        record.body);
}

std::optional<Record> parseRecord(QByteArrayView line)
{
    TokenEvents events;
    const auto eventsStart = readEventsAtEnd({line.data(), static_cast<size_t>(line.size())}, events);
    const Json json =
        eventsStart ? parseJson(line.first(static_cast<qsizetype>(*eventsStart)).toByteArray() + '}') : parseJson(line);
    const QString type = textAt(json, "type");
    const auto number = sizeAt(json, "n");
    if (type.isEmpty())
        return std::nullopt;
    auto body = readBody(type, json, line);
    if (!body || (!number && !std::holds_alternative<UnknownRecord>(*body)))
        return std::nullopt;
    static const QStringList typesOfARow{"server", "trial", "identity", "skip", "summary", "passage"};
    if (typesOfARow.contains(type) && textAt(json, "row").isEmpty())
        return std::nullopt;
    if (auto* trial = std::get_if<TrialRecord>(&*body)) {
        if (eventsStart)
            trial->events = std::move(events);
        if (trial->cell.context < 1 || trial->cell.concurrency < 1 || scores(trial->cell.mode) ||
            (plays(trial->cell.mode) && (!trial->turn || trial->role != Role::Measure)))
            return std::nullopt;
    }
    if (const auto* passage = std::get_if<PassageRecord>(&*body);
        passage && !(passage->isWhole() && scores(passage->cell.mode) && passage->cell.context > 0))
        return std::nullopt;
    return Record{number.value_or(0), std::move(*body)};
}

} // namespace twinbench
