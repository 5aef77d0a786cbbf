#include "app/servers/dialect_list.h"
#include "models/common/json.h"

namespace twinbench {
namespace {

/// exo has only chat. Its benchmark route bans EOS, and skips the prefix cache unless told otherwise.
class Exo : public Dialect {
public:
    Exo(HttpClient& client, const Greeting& greeting) : Dialect(client, greeting)
    {
        traits.promptKinds = {PromptKind::Chat};
        traits.chatPath = "/bench/chat/completions";
        traits.ownFields.clear();
    }

    static bool recognises(const Greeting& greeting) { return greeting.owner == "exo"; }

    /// Its list is a catalogue. A request for a model that is not running fails, and invites the user to download it.
    Task<QList<ModelInfo>> models() override
    {
        QList<ModelInfo> listed = co_await Dialect::models();
        const Json running = co_await getJson("/ollama/api/ps");
        if (!running.contains("models"))
            co_return listed;
        listed.removeIf(
            [&](const ModelInfo& info) { return itemWith(listAt(running, "models"), "name", info.id).is_null(); });
        for (ModelInfo& info : listed)
            info.loaded = true;
        co_return listed;
    }

    Task<> describe(ServerRecord& record, const StreamReport&) override
    {
        const TextMap facts = co_await placement();
        record.settings.insert(facts);
    }

    Task<TextMap> identity() override
    {
        const TextMap facts = co_await placement();
        co_return toldFacts({{"number of nodes", facts.value("nodes")},
                             {"chips", facts.value("chips")},
                             {"sharding", facts.value("sharding")},
                             {"link", facts.value("link")}});
    }

    /// It saves a prompt before the first token and keeps it until memory is nearly full, so only those that are needed
    /// are cached.
    HttpRequest completion(const Prompt& prompt, int maxTokens, RequestFields fields) const override
    {
        const HttpRequest request = Dialect::completion(prompt, maxTokens, fields);
        if (fields != RequestFields::All || !model.promptMayRecur)
            return request;
        Json body = parseJson(request.body);
        body.emplace("use_prefix_cache", true);
        return {request.path, dumpJson(body)};
    }

private:
    /// exo wraps each object in another, whose one key is the name of its kind.
    static QString kindOf(const Json& wrapped, const char* suffix)
    {
        return wrapped.is_object() && !wrapped.empty()
                   ? QString::fromStdString(wrapped.begin().key()).remove(suffix).toLower()
                   : QString();
    }

    /// Where the chosen model runs. The nodes' ids are left out, since a restart may change them.
    Task<TextMap> placement()
    {
        const Json instances = co_await getJson("/state/instances");
        const Json identities = co_await getJson("/state/nodeIdentities");
        const Json asked = co_await getJson("/node_id");
        TextMap facts;
        TextMap chipOfNode;
        for (const Json& wrapped : instances) {
            const Json& shards = wrapped.empty() ? wrapped : jsonAt(wrapped.front(), "shardAssignments");
            const Json& runners = jsonAt(shards, "runnerToShard");
            if (textAt(shards, "modelId") != model.info.id || runners.empty())
                continue;
            facts = {{"link", kindOf(wrapped, "Instance")}, {"sharding", kindOf(runners.front(), "ShardMetadata")}};
            for (const auto& node : jsonAt(shards, "nodeToRunner").items())
                chipOfNode[QString::fromStdString(node.key())] = textAt(jsonAt(identities, node.key()), "chipId");
        }
        if (chipOfNode.isEmpty())
            co_return TextMap();
        QStringList chips = chipOfNode.values();
        chips.sort();
        facts["nodes"] = QString::number(chips.size());
        facts["chips"] = chips.contains(QString()) || chips.contains("Unknown") ? QString() : chips.join(", ");
        const bool takesPart = !asked.is_string() || chipOfNode.contains(textAt(asked, {}));
        facts["other_nodes"] = QString::number(chips.size() - (takesPart ? 1 : 0));
        co_return toldFacts(facts);
    }
};

} // namespace

DialectEntry exo()
{
    return entryOf<Exo>("exo");
}

} // namespace twinbench
