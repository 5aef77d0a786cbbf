#pragma once

// Heavy: include it from source files only.

#include "models/common/result.h"

#include <QByteArrayView>
#include <QStringList>

#include <nlohmann/json.hpp>

#include <optional>

namespace twinbench {

using Json = nlohmann::ordered_json;

/// Null if the bytes are not JSON, or nest deeper than any reply or record does.
Json parseJson(QByteArrayView bytes);

/// For files that people type: decoded by `decodeText`, comments allowed, and errors with their line. If it parses
/// although some bytes did not decode, whoever read the file shows the warning of `decodeText`.
Result<Json> parseTypedJson(const QByteArray& bytes);

QByteArray dumpJson(const Json& json, int indent = -1);

/// The value at a path such as "usage.prompt_tokens" or "choices.0.text"; null if any step is missing.
const Json& jsonAt(const Json& json, std::string_view path);

/// Each is empty, or absent, unless the value is there and of its type.
QString textAt(const Json& json, std::string_view path);
QStringList textsAt(const Json& json, std::string_view path);
std::optional<double> numberAt(const Json& json, std::string_view path);
/// A count is never negative.
std::optional<qint64> sizeAt(const Json& json, std::string_view path);
std::optional<int> countAt(const Json& json, std::string_view path);
std::optional<bool> flagAt(const Json& json, std::string_view path);
/// An empty array unless the value is one.
const Json& listAt(const Json& json, std::string_view path);

inline Json jsonText(const QString& text)
{
    return text.toStdString();
}

} // namespace twinbench
