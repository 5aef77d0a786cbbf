#pragma once

#include "app/servers/greeting.h"
#include "app/servers/sse_decoder.h"
#include "models/plan/inventory.h"
#include "models/prompts/prompt.h"
#include "models/records/records.h"

namespace twinbench {

/// The ways in which servers tell the probabilities of the next token.
enum class ProbabilityApi { None, LlamaCpp, MlxLm, Ollama, Vllm };

/// What a server can do and prove. The defaults are those of an unknown OpenAI-compatible one.
struct DialectTraits {
    /// Tried in this order.
    QList<PromptKind> promptKinds{PromptKind::TokenIds, PromptKind::Text, PromptKind::Chat};
    /// Request fields beyond OpenAI's. They are dropped if the server refuses them.
    QByteArray ownFields = R"({"ignore_eos": true})";
    QString chatPath = "/v1/chat/completions";
    /// Its chat route takes OpenAI's messages and tools as they are.
    bool takesRecordedChat = true;
    /// How to ask for the ids of the generated tokens. A server that does not tell them gets text where a prompt holds
    /// earlier replies.
    QString replyIdsPath = "/v1/completions";
    const char* replyIdsField = "return_token_ids";
    SseQuirks stream;
    bool omitsZeroCached = false;
    bool cacheOutlivesLoad = false;
    /// Its prefix cache keeps only whole blocks, of 256 tokens or more.
    bool cachesLargeBlocks = false;
    /// `unload` works, so an attached server can make cold starts.
    bool canUnload = false;
    /// The first completion loads the model, and nothing shows when that part is over.
    bool loadsByRequest = false;
    /// It has no `ignore_eos` but takes `logit_bias`, so the end-of-text tokens are banned where they are known.
    bool bansEos = false;
    /// The field of /tokenize that takes the text; empty if there is no such route.
    QByteArray tokenizeField;
    ProbabilityApi probabilities = ProbabilityApi::None;
};

/// Which optional fields a request carries: the server's own and OpenAI's, only OpenAI's, or none.
enum class RequestFields { All, Standard, Least };

struct ChosenModel {
    ModelInfo info;
    /// For servers that are told how large a context to load.
    int wantedContextLimit = 0;
    /// The setup's JSON object, merged into every request.
    QByteArray requestFields;
    /// Known where the model's files are on this machine.
    QList<int> eosTokens;
    /// What requests call it, where that is not its id.
    QString requestName;
    /// Whether the next prompt may be sent again. A server that caches only on request need not keep the others.
    bool promptMayRecur = true;
};

/// A reading between trials. Whatever is absent, the server does not show.
struct ServerState {
    std::optional<qint64> promptTokens;
    std::optional<qint64> outputTokens;
    std::optional<qint64> requests;
    std::optional<qint64> draftTokens;
    std::optional<qint64> draftAccepted;
    std::optional<int> busy;
    /// The last task of each slot.
    QList<qint64> slotTasks;
    std::optional<bool> loaded;
};

/// How to talk to one kind of server. This base is plain OpenAI; each file in dialects/ states where a server differs.
class Dialect {
public:
    static constexpr qint64 loadTimeoutMs = 30 * 60 * 1000;

    Dialect(HttpClient& client, Greeting greeting) : m_client(client), m_greeting(std::move(greeting)) {}
    virtual ~Dialect() = default;

    // These load no model.
    virtual Task<QString> version();
    virtual Task<QList<ModelInfo>> models();
    /// The listed model that `id` means. Without an id: the only one, or the only one loaded.
    virtual Result<ModelInfo> pick(const QList<ModelInfo>& listed, const QString& id) const;
    /// The same for a server that Twinbench launched with this model.
    virtual ModelInfo pickLaunched(const QList<ModelInfo>& listed, const QString& id) const;
    /// Called once `model` is set, to look up what its id stands for. Fails if that cannot be measured as one model.
    virtual Task<Result<>> resolve();
    /// The chosen model's file or folder on the server's machine; empty if it does not tell.
    virtual Task<QString> modelPath();

    /// Adds what a server with the model loaded tells of it and of its settings.
    virtual Task<> describe(ServerRecord& record, const StreamReport& firstReply);
    virtual Task<ServerState> state();
    /// What the server says just now of the engine and the weights behind the chosen model, each fact under a name fit
    /// for a sentence, such as "digest". A fact that it does not tell, or not at the moment, is left out.
    virtual Task<TextMap> identity();
    /// The other names by which the server knows the chosen model. A reply may carry any of them.
    virtual Task<QStringList> aliases();
    /// Returns once the chosen model is in memory, where the server has a call for that.
    virtual Task<Result<>> load();
    /// Only asks; `state` shows when the model is gone.
    virtual Task<Result<>> unload();
    virtual Task<std::optional<int>> vocabularySize();
    Task<std::optional<int>> countTokens(QString text);

    virtual HttpRequest completion(const Prompt& prompt, int maxTokens, RequestFields fields) const;
    virtual std::unique_ptr<StreamDecoder> decoder() const;

    const Greeting& greeting() const { return m_greeting; }

    QString name;
    DialectTraits traits;
    ChosenModel model;
    /// What `describe` found that the analyst should be told. The runner shows and removes them.
    QStringList notices;

protected:
    /// Null unless the reply is a 200 with JSON.
    Task<nlohmann::ordered_json> getJson(QString path);
    /// Posts `{key: value}` and whatever `more` holds. Fails on any refusal, also one inside a 200.
    Task<Result<nlohmann::ordered_json>> postJson(QString path, const char* key, QString value, QByteArray more = {},
                                                  qint64 timeoutMs = HttpClient::usualTimeoutMs);
    /// The same for a call that takes as long as loading a model, and whose reply only says whether it worked.
    Task<Result<>> postAndWait(QString path, const char* key, QString value, QByteArray more = {});
    /// The command line of the process that listens, if it is on this machine and holds `program`. Else empty.
    Task<QStringList> listenerArguments(QString program);
    /// The folder of a path or of a downloaded hub id. Empty if the server is on another machine, or there is none.
    QString localFolder(const QString& id) const;
    /// One spelling for all paths and hub ids that lead to the same weights on this machine.
    QString steadyPath(const QString& id) const;

    HttpClient& m_client;
    Greeting m_greeting;
};

/// Whether a name is one of the usual ways to write a model's id: its file without the folder, say, or without
/// ":latest".
bool isSpellingOf(const QString& name, const QString& id);
/// A model's id as a part of a URL.
QString escapedId(const QString& id);

/// Without the facts that are empty.
TextMap toldFacts(TextMap facts);

/// A size or count as a fact: empty if it is unknown or zero.
QString countFact(std::optional<qint64> count);

/// The first item of a list whose `key` has this value; null if there is none.
const nlohmann::ordered_json& itemWith(const nlohmann::ordered_json& list, const char* key, const QString& value);

/// The sum of a Prometheus metric over its labels.
std::optional<qint64> metricIn(const QByteArray& metrics, QByteArrayView name);

} // namespace twinbench
