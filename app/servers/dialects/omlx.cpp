#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// oMLX keeps its cache on disk, so not even a fresh load proves that a prompt was new.
class Omlx : public Dialect {
public:
    Omlx(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.promptKinds = {PromptKind::Text, PromptKind::Chat};
        traits.ownFields.clear();
        traits.cacheOutlivesLoad = true;
        traits.cachesLargeBlocks = true;
        traits.canUnload = true;
        // Its other timers are rounded to 10 ms, too coarse to stand beside ours.
        traits.stream.readMore = [](const Json& event, Usage& usage) {
            if (const auto seconds = numberAt(event, "usage.model_load_duration"))
                usage.loadMs = *seconds * 1000;
        };
    }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "omlx"; }

    Task<QString> version() override
    {
        const Json status = co_await getJson("/api/status");
        co_return textAt(status, "version");
    }

    Task<QList<ModelInfo>> models() override
    {
        QList<ModelInfo> listed = co_await Dialect::models();
        const Json status = co_await getJson("/api/status");
        const Json details = co_await getJson("/v1/models/status");
        for (ModelInfo& info : listed) {
            const Json& entry = entryIn(details, info.id);
            const QString folder = folderIdOf(entry, info.id);
            info.label = labelFromId(folder);
            info.loaded = holds(status, folder);
            if (const auto bytes = sizeAt(entry, "estimated_size"); bytes > 0)
                info.bytes = bytes;
            if (!info.contextLimit)
                info.contextLimit = countAt(entry, "max_context_window");
        }
        co_return listed;
    }

    Task<Result<>> resolve() override
    {
        const Json details = co_await getJson("/v1/models/status");
        const Json& entry = entryIn(details, model.info.id);
        m_folderId = folderIdOf(entry, model.info.id);
        m_path = textAt(entry, "model_path");
        co_return Result<>();
    }

    Task<QString> modelPath() override { co_return m_path; }

    Task<TextMap> identity() override
    {
        const Json details = co_await getJson("/v1/models/status");
        const QString release = co_await version();
        const Json& entry = entryIn(details, model.info.id);
        co_return toldFacts({{"weights", steadyPath(textAt(entry, "model_path"))},
                             {"size in bytes", countFact(sizeAt(entry, "estimated_size"))},
                             {"version", release}});
    }

    Task<QStringList> aliases() override
    {
        const Json details = co_await getJson("/v1/models/status");
        QStringList names{m_folderId};
        for (const Json& entry : listAt(details, "models")) {
            if (folderIdOf(entry, {}) == m_folderId)
                names << textAt(entry, "id") << textAt(entry, "model_alias");
        }
        names.removeAll(QString());
        co_return names;
    }

    Task<ServerState> state() override
    {
        const Json status = co_await getJson("/api/status");
        ServerState state{.requests = sizeAt(status, "total_requests"), .loaded = holds(status, m_folderId)};
        if (const auto active = countAt(status, "active_requests"))
            state.busy = *active + countAt(status, "waiting_requests").value_or(0);
        co_return state;
    }

    Task<Result<>> load() override
    {
        return postAndWait("/v1/models/" + escapedId(m_folderId) + "/load", "model", m_folderId);
    }
    Task<Result<>> unload() override
    {
        return postAndWait("/v1/models/" + escapedId(m_folderId) + "/unload", "model", m_folderId);
    }

private:
    /// /v1/models lists aliases and profiles, while loading, unloading and the status go by the folder's id.
    static const Json& entryIn(const Json& details, const QString& id)
    {
        const Json& aliased = itemWith(listAt(details, "models"), "model_alias", id);
        return aliased.is_null() ? itemWith(listAt(details, "models"), "id", id) : aliased;
    }

    static QString folderIdOf(const Json& entry, const QString& listedId)
    {
        const QString source = textAt(entry, "source_model_id");
        return entry.is_null() ? listedId : source.isEmpty() ? textAt(entry, "id") : source;
    }

    static std::optional<bool> holds(const Json& status, const QString& id)
    {
        return status.contains("loaded_models") ? std::optional(textsAt(status, "loaded_models").contains(id))
                                                : std::nullopt;
    }

    QString m_folderId;
    QString m_path;
};

} // namespace

DialectEntry omlx()
{
    return entryOf<Omlx>("omlx");
}

} // namespace twinbench
