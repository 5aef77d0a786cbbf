#include "app/servers/dialect_list.h"

namespace twinbench {

#define TWINBENCH_DIALECT(file) DialectEntry file();
#include "dialect_list.inc"
#undef TWINBENCH_DIALECT

namespace {

QList<DialectEntry> dialectEntries()
{
#define TWINBENCH_DIALECT(file) file(),
    return {
#include "dialect_list.inc"
    };
#undef TWINBENCH_DIALECT
}

} // namespace

QStringList dialectNames()
{
    QStringList names{plainDialectName};
    for (const DialectEntry& entry : dialectEntries())
        names << entry.name;
    return names;
}

std::unique_ptr<Dialect> dialectFor(HttpClient& client, const Greeting& greeting, const QString& name)
{
    for (const DialectEntry& entry : dialectEntries()) {
        if (name.isEmpty() ? entry.recognises(greeting) : name == entry.name) {
            auto dialect = entry.create(client, greeting);
            dialect->name = entry.name;
            return dialect;
        }
    }
    auto plain = std::make_unique<Dialect>(client, greeting);
    plain->name = plainDialectName;
    return plain;
}

} // namespace twinbench
