#pragma once

#include "app/async/run_to_completion.h"
#include "app/runner/row_target.h"
#include "app/servers/meet_server.h"

namespace twinbench::test {

/// A running server's dialect with its model chosen, as at the start of a row, for questions that need no sweep.
class MetServer {
public:
    explicit MetServer(const QString& url, const QString& id = {}) : m_client(m_thread, *parseEndpoint(url), {})
    {
        chosen = runToCompletion(meet(id));
    }

    TextMap identity() const { return runToCompletion(dialect->identity()); }
    QStringList aliases() const { return runToCompletion(dialect->aliases()); }

    QStringList listedIds() const
    {
        QStringList ids;
        for (const ModelInfo& model : runToCompletion(dialect->models()))
            ids << model.id;
        return ids;
    }

    /// The names of the facts that differ from an earlier reading, among those that both have.
    QStringList changesSince(const TextMap& before) const
    {
        const TextMap now = identity();
        QStringList names = now.keys();
        names.removeIf([&](const QString& name) { return before.value(name, now[name]) == now[name]; });
        return names;
    }

    std::unique_ptr<Dialect> dialect;
    Result<> chosen;

private:
    Task<Result<>> meet(QString id)
    {
        auto met = co_await meetServer(m_client, QString(), false);
        if (!met)
            qFatal("%s", qPrintable(met.error().message()));
        dialect = std::move(*met);
        const Plan plan{.contexts = {256}};
        RowTarget target{.spec = {.id = id}, .endpoint = m_client.endpoint()};
        co_return co_await chooseModel(*dialect, plan, target);
    }

    TimingThread m_thread;
    HttpClient m_client;
};

} // namespace twinbench::test
