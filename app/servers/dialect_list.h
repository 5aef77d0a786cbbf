#pragma once

#include "app/servers/dialect.h"

namespace twinbench {

constexpr const char* plainDialectName = "openai";

/// What a file in dialects/ offers, from a function of the file's name.
struct DialectEntry {
    const char* name;
    /// No two dialects recognise the same greeting.
    bool (*recognises)(const Greeting& greeting);
    std::unique_ptr<Dialect> (*create)(HttpClient& client, const Greeting& greeting);
};

template <class Kind>
DialectEntry entryOf(const char* name)
{
    return {name, Kind::recognises, [](HttpClient& client, const Greeting& greeting) -> std::unique_ptr<Dialect> {
                return std::make_unique<Kind>(client, greeting);
            }};
}

QStringList dialectNames();

/// The dialect of that name, or without a name the one that recognises the greeting; else plain OpenAI.
std::unique_ptr<Dialect> dialectFor(HttpClient& client, const Greeting& greeting, const QString& name = {});

} // namespace twinbench
