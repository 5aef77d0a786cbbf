#include "models/anonymize/anonymizer.h"

#include "models/analysis/failure.h"
#include "models/anonymize/private_words.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/compare/contract.h"
#include "models/plan/plan_json.h"
#include "models/plan/reference_model.h"
#include "models/plan/spelling.h"
#include "models/plan/vocabulary.h"
#include "models/records/record_fields.h"

#include <set>

namespace twinbench {
namespace {

template <class T>
constexpr bool isVector = false;
template <class T>
constexpr bool isVector<std::vector<T>> = true;

/// Hands `handle` every field that holds text, under the name of its object and its own: "machine.name".
template <class Handle>
struct TextFields {
    const char* object;
    Handle& handle;

    template <class T>
    void operator()(const char* name, T& value)
    {
        if constexpr (std::is_same_v<T, QString> || std::is_same_v<T, QStringList> || std::is_same_v<T, TextMap> ||
                      std::is_same_v<T, Plan>) {
            if (value != T())
                handle(QByteArray(object) + '.' + name, value);
        } else if constexpr (isVector<T>) {
            if constexpr (std::is_class_v<typename T::value_type>) {
                for (auto& item : value)
                    (*this)(name, item);
            }
        } else if constexpr (requires { fields(*this, value); }) {
            TextFields inner{name, handle};
            fields(inner, value);
        } else if constexpr (requires { fields(*this, *value); }) {
            if (value)
                (*this)(name, *value);
        } else {
            static_assert(
                !std::is_class_v<T> || std::is_same_v<T, QDateTime> || requires { +*value; } ||
                    requires { nameOf(*value); },
                "Teach the anonymizer this type: it may hold text.");
        }
    }
};

template <class Handle>
void forEachText(Record& record, Handle& handle)
{
    std::visit(
        [&]<class Body>(Body& body) {
            if constexpr (!std::is_same_v<Body, UnknownRecord>) {
                TextFields<Handle> visitor{recordTypes[record.body.index()], handle};
                fields(visitor, body);
            }
        },
        record.body);
}

/// Calls `take(field, words)` for each string in a record, those inside its plan included.
struct TextReader {
    std::function<void(const QByteArray&, const QString&)> take;

    void operator()(const QByteArray& field, const QString& words) { take(field, words); }
    void operator()(const QByteArray& field, const QStringList& list)
    {
        for (const QString& words : list)
            take(field, words);
    }
    void operator()(const QByteArray& field, const TextMap& map)
    {
        for (auto entry = map.begin(); entry != map.end(); ++entry)
            take(field, entry.key() + '=' + *entry);
    }
    void operator()(const QByteArray&, const Plan& plan)
    {
        const Json json = planToJson(plan);
        for (const auto& entry : json.items())
            readJson("plan." + QByteArray::fromStdString(entry.key()), entry.value());
    }
    void readJson(const QByteArray& field, const Json& json)
    {
        if (json.is_string())
            take(field, textAt(json, {}));
        if (!json.is_structured())
            return;
        for (const auto& entry : json.items()) {
            const bool hasOwnNames = field.endsWith("env") || field.endsWith("tags") || field.endsWith("request") ||
                                     field.endsWith("request.*") || field == "plan.servers" || field == "plan.paths_on";
            if (json.is_object() && hasOwnNames)
                take(field, QString::fromStdString(entry.key()));
            const bool descends = json.is_object() && !hasOwnNames;
            const QByteArray inside = hasOwnNames && !field.endsWith(".*") ? field + ".*" : field;
            readJson(descends ? field + '.' + entry.key().c_str() : inside, entry.value());
        }
    }
};

enum class Rule {
    Label,
    Model,
    System,
    Value,
    Identifier,
    Hash,
    Machine,
    Row,
    Process,
    Other,
    Arguments,
    Settings,
    Failure,
    Remark
};

/// The allow-list.
const QHash<QByteArray, Rule> textRules{
    {"machine.name", Rule::Machine},
    {"machine.chip", Rule::System},
    {"machine.os", Rule::System},
    {"machine.power_mode", Rule::Value},
    {"run.program_version", Rule::System},
    {"run.prompt_file_sha256", Rule::Hash},
    {"run.imported_from", Rule::Other},
    {"server.row", Rule::Row},
    {"server.dialect", Rule::Identifier},
    {"server.version", Rule::Label},
    {"server.model", Rule::Model},
    {"server.quant", Rule::Label},
    {"server.digest", Rule::Hash},
    {"server.arguments", Rule::Arguments},
    {"server.settings", Rule::Settings},
    {"server.other_models", Rule::Other},
    {"server.ignored_fields", Rule::Label},
    {"stage.rows", Rule::Row},
    {"trial.row", Rule::Row},
    {"trial.finish_reason", Rule::Value},
    {"trial.error", Rule::Failure},
    {"trial.other_model", Rule::Model},
    {"passage.row", Rule::Row},
    {"passage.reference", Rule::Row},
    {"identity.row", Rule::Row},
    {"skip.row", Rule::Row},
    {"skip.code", Rule::Identifier},
    {"skip.detail", Rule::Remark},
    {"summary.row", Rule::Row},
    {"summary.findings", Rule::Identifier},
    {"summary.caveat", Rule::Label},
    {"summary.joined_from", Rule::Other},
    {"other_figures.metric", Rule::Identifier},
    {"annotation.row", Rule::Row},
    {"processes.name", Rule::Process},
    {"series.kind", Rule::System},
    {"series.version", Rule::System},
    {"reference.name", Rule::Machine},
};

class Anonymizer {
public:
    void addPrivateName(const QString& name) { m_private.addName(name); }
    void learn(Record& record);
    void rewrite(Record& record);

    void operator()(const QByteArray& field, QString& words)
    {
        words = textRules.contains(field) ? kept(textRules[field], words) : QString();
    }
    void operator()(const QByteArray& field, QStringList& list);
    void operator()(const QByteArray& field, TextMap& map);
    void operator()(const QByteArray&, Plan& plan) { plan = keptPlan(plan); }

private:
    QString kept(Rule rule, const QString& words);
    QString label(const QString& words) { return m_private.cleaned(words, m_aliases); }
    QStringList labels(QStringList list);
    TextMap labels(const TextMap& map);
    QString keptId(const QString& id);
    RowSpec keptRow(const RowSpec& row);
    Plan keptPlan(const Plan& plan);
    QString serverName(const QString& name);

    Aliases m_aliases;
    PrivateWords m_private;
    const Replace m_remove = [this](const QString& word) { return m_aliases.removed(word); };
};

void Anonymizer::learn(Record& record)
{
    TextReader reader{[this](const QByteArray& field, const QString& words) {
        if (field == "machine.name" || field == "plan.paths_on" || field == "reference.name")
            m_private.addName(words);
        else if (const auto endpoint = field.endsWith(".url") ? parseEndpoint(words) : Result<Endpoint>(Error()))
            m_private.addName(endpoint->host);
        else
            m_private.learnFrom(words);
    }};
    forEachText(record, reader);
    if (const auto* given = std::get_if<AnnotationRecord>(&record.body);
        given && given->subject == LabelSubject::Machine)
        m_private.addName(given->text);
    const auto* revision = std::get_if<PlanRecord>(&record.body);
    for (const RowSpec& row : revision ? revision->plan.rows : QList<RowSpec>()) {
        for (auto tag = row.setup.tags.begin(); tag != row.setup.tags.end(); ++tag)
            m_private.addName(namesAddress(tag.key()) ? *tag : QString());
    }
}

void Anonymizer::rewrite(Record& record)
{
    static const QRegularExpression pairing(R"(\A([\dTZ:.-]+/[0-9a-f]+/)(.*)\z)");
    auto* annotation = std::get_if<AnnotationRecord>(&record.body);
    // The analyst's own names for a model or a setup are labels like any other. Those of servers and machines are not.
    const bool isKeptLabel = annotation && annotation->kind == AnnotationKind::Label &&
                             (annotation->subject == LabelSubject::Model || annotation->subject == LabelSubject::Setup);
    const bool isNote = annotation && !isKeptLabel && annotation->kind != AnnotationKind::Exclude &&
                        annotation->kind != AnnotationKind::Undo && annotation->kind != AnnotationKind::Pair;
    if (isNote || std::holds_alternative<UnknownRecord>(record.body)) {
        // A placeholder keeps the record's number, since a reader takes a missing number for damage.
        record.body = UnknownRecord{dumpJson({{"n", record.number}, {"type", "removed"}})};
        return;
    }
    const QString before = annotation ? annotation->text : QString();
    forEachText(record, *this);
    if (annotation && annotation->kind == AnnotationKind::Exclude)
        annotation->text = kept(Rule::Remark, before);
    else if (isKeptLabel)
        annotation->text = label(before);
    else if (const auto pair = annotation ? pairing.match(before) : QRegularExpressionMatch(); pair.hasMatch())
        annotation->text = pair.captured(1) + kept(Rule::Row, pair.captured(2));
    if (auto* run = std::get_if<RunRecord>(&record.body))
        run->anonymized = true;
}

void Anonymizer::operator()(const QByteArray& field, QStringList& list)
{
    if (!textRules.contains(field)) {
        list.clear();
    } else if (textRules[field] == Rule::Arguments) {
        list = labels(publicArguments(list, m_remove));
    } else {
        for (QString& words : list)
            (*this)(field, words);
    }
}

void Anonymizer::operator()(const QByteArray& field, TextMap& map)
{
    map = textRules.contains(field) ? labels(publicSettings(map, m_remove)) : TextMap();
}

QString Anonymizer::kept(Rule rule, const QString& words)
{
    static const QRegularExpression code(R"(\A[a-z][a-z0-9_-]{0,31}\z)");
    static const QRegularExpression hash(R"(\A((sha256|sampled)[:-])?[0-9a-f]{8,128}\z)");
    static const QRegularExpression rowKey(R"(\A(r\d+)?\z)");
    switch (rule) {
    case Rule::Label:
        return label(words);
    case Rule::Model:
        return label(lastPathPart(words));
    case Rule::System:
        return withoutAddresses(words, m_aliases);
    case Rule::Value:
        return publicValue(words, m_remove);
    case Rule::Identifier:
        return code.match(words).hasMatch() ? words : m_remove(words);
    case Rule::Hash:
        // A malformed hash is dropped, not given an alias: another export could use the same alias for other weights.
        return hash.match(words).hasMatch() ? words : QString();
    case Rule::Machine:
        return m_aliases.of("machine", words);
    case Rule::Row:
        return rowKey.match(words).hasMatch() ? words : m_aliases.of("row", words);
    case Rule::Process:
        return m_aliases.of("process", words);
    case Rule::Failure:
        // The trial's finding is derived from this message, so its replacement must lead to the same finding.
        return suggestsOutOfMemory(words) ? "The server ran out of memory; its message was removed."
               : saysOverContext(words)   ? "The prompt exceeded the context window; the message was removed."
                                          : "The message was removed.";
    case Rule::Remark:
        return "The details were removed.";
    default:
        return m_remove(words);
    }
}

QStringList Anonymizer::labels(QStringList list)
{
    for (QString& words : list)
        words = label(words);
    return list;
}

TextMap Anonymizer::labels(const TextMap& map)
{
    TextMap cleaned;
    for (auto entry = map.begin(); entry != map.end(); ++entry)
        cleaned[label(entry.key())] = label(*entry);
    return cleaned;
}

QString Anonymizer::keptId(const QString& id)
{
    if (id.isEmpty() || ReferenceModel::fromId(id))
        return id;
    const ModelLabel stated = labelFromId(id);
    return label(stated.quant.isEmpty() ? stated.model : stated.model + '-' + stated.quant);
}

/// Where they stand by themselves, or on one side of "=". The longest go first, since one may hold another.
QString withWordsReplaced(QString name, const TextMap& replacements)
{
    QStringList words = replacements.keys();
    std::stable_sort(words.begin(), words.end(),
                     [](const QString& a, const QString& b) { return a.size() > b.size(); });
    for (const QString& word : std::as_const(words)) {
        if (!word.isEmpty() && name.contains(word))
            name.replace(QRegularExpression(text(R"((?<![^\s="])%1(?![^\s="]))", QRegularExpression::escape(word))),
                         replacements[word]);
    }
    return name;
}

RowSpec Anonymizer::keptRow(const RowSpec& row)
{
    TextMap removed;
    Setup setup = publicSetup(row.setup, [&](const QString& word) { return removed[word] = m_remove(word); });
    // The names and tags that `vary` makes repeat the setup's values.
    setup.name = withWordsReplaced(setup.name, removed);
    setup.tags.clear();
    for (auto tag = row.setup.tags.begin(); tag != row.setup.tags.end(); ++tag)
        setup.tags[removed.value(tag.key(), tag.key())] = withWordsReplaced(*tag, removed);
    return {.key = kept(Rule::Row, row.key),
            .server = serverName(row.server),
            .id = keptId(row.id),
            .model = kept(Rule::Model, row.model),
            .quant = label(row.quant),
            .setup = {label(setup.name), labels(setup.args), labels(setup.env),
                      label(QString::fromUtf8(setup.request)).toUtf8(), labels(setup.tags), setup.evict, setup.program},
            .contexts = row.contexts,
            .moreTrials = row.moreTrials,
            .runAnyway = row.runAnyway,
            .moreLaunches = row.moreLaunches};
}

QString Anonymizer::serverName(const QString& name)
{
    static const QRegularExpression generic(
        R"(\A(local|server|llama|llama-server|llama\.cpp|ollama|mlx|mlx[_-]lm(\.server)?|lm-?studio|vllm|sglang|openai|llama-bench)\z)");
    return generic.match(name).hasMatch() ? name : m_aliases.of("server", name);
}

Plan Anonymizer::keptPlan(const Plan& plan)
{
    Plan result{.name = "Anonymized session",
                .contexts = plan.contexts,
                .modes = plan.modes,
                .trials = plan.trials,
                .launches = plan.launches,
                .order = plan.order,
                .outputTokens = plan.outputTokens,
                .concurrency = plan.concurrency,
                .maxTtftS = plan.maxTtftS,
                .promptFile = plan.promptFile.isEmpty() ? QString() : m_remove(plan.promptFile),
                .cooldownS = plan.cooldownS,
                .finishBy = plan.finishBy,
                .repeatUntil = plan.repeatUntil,
                .play = plan.play,
                // Each passage names its reference by key. What was typed may be a path.
                .quality = {.positions = plan.quality.positions},
                .tune = plan.tune};
    for (auto server = plan.servers.begin(); server != plan.servers.end(); ++server) {
        result.servers[serverName(server.key())] = {
            .url = server->url.isEmpty() ? QString() : m_remove(server->url),
            .launch = labels(publicArguments(server->launch, m_remove)),
            .env = labels(publicEnvironment(server->env, m_remove)),
            .dialect = server->dialect.isEmpty() ? QString() : kept(Rule::Identifier, server->dialect)};
    }
    for (const RowSpec& row : plan.rows)
        result.rows << keptRow(row);
    // Compare takes paths by host as the sign of a multi-machine run, whose rows it pairs by key. So they stay, as
    // aliases.
    for (auto host = plan.pathsOn.begin(); host != plan.pathsOn.end(); ++host) {
        for (auto path = host->begin(); path != host->end(); ++path)
            result.pathsOn[kept(Rule::Machine, host.key())][m_remove(path.key())] = m_remove(*path);
    }
    if (auto contract = parseContract(plan.contract)) {
        contract->name.clear();
        for (ContractRow& row : contract->rows)
            row = {{label(row.label.model), label(row.label.quant)}, label(row.setup), row.evict, row.contexts};
        result.contract = serializeContract(*contract);
    }
    return result;
}

} // namespace

Table anonymize(std::vector<Records>& sessions, const QStringList& privateWords)
{
    Anonymizer anonymizer;
    for (const QString& word : privateWords)
        anonymizer.addPrivateName(word);
    for (Records& records : sessions) {
        for (Record& record : records)
            anonymizer.learn(record);
    }
    std::map<QByteArray, std::set<QString>> remaining;
    TextReader reader{[&](const QByteArray& field, const QString& words) { remaining[field].insert(words); }};
    for (Records& records : sessions) {
        for (Record& record : records) {
            anonymizer.rewrite(record);
            forEachText(record, reader);
        }
    }
    Table table{"What remains, beside numbers, dates and times", {"field", "text"}};
    for (const auto& [field, values] : remaining)
        table.rows.push_back({QString::fromUtf8(field), QStringList(values.begin(), values.end()).join(", ")});
    return table;
}

QString remainsText(const Table& remains)
{
    QString lines = remains.title + ':';
    for (const auto& row : remains.rows)
        lines += text("\n  %1: %2", row[0].display(), oneLine(row[1].display(), 1 << 20));
    return lines;
}

} // namespace twinbench
