#include "models/plan/vocabulary.h"

#include "models/common/json.h"
#include "models/plan/reference_model.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

QString valueOf(const QString& name, const QString& value, const Replace& replace)
{
    return namesAddress(name) && value != "{port}" ? replace(value) : publicValue(value, replace);
}

QString publicName(const QString& name, const Replace& replace)
{
    static const QRegularExpression identifier(R"(\A([A-Za-z][A-Za-z0-9_ -]{0,47}|speculative\.types?)\z)");
    return identifier.match(name).hasMatch() ? name : replace(name);
}

/// The keys of a request are the server's words, and so are those inside these fields. Inside any other, such as
/// `metadata`, they may be the analyst's own.
bool holdsServersKeys(const QString& field)
{
    static const QStringList fields{"options", "chat_template_kwargs", "stream_options", "reasoning", "thinking"};
    return fields.contains(field);
}

Json publicJson(const Json& json, const QString& name, bool keepsKeys, const Replace& replace)
{
    if (!json.is_structured()) {
        const bool isWord = json.is_string() || namesAddress(name);
        return isWord ? jsonText(valueOf(name, json.is_string() ? textAt(json, {}) : QString::fromUtf8(dumpJson(json)),
                                         replace))
                      : json;
    }
    Json kept = json.is_array() ? Json::array() : Json::object();
    for (const auto& entry : json.items()) {
        const QString key = QString::fromStdString(entry.key());
        if (json.is_array())
            kept.push_back(publicJson(entry.value(), name, false, replace));
        else
            kept[(keepsKeys ? publicName(key, replace) : replace(key)).toStdString()] =
                publicJson(entry.value(), key, keepsKeys && holdsServersKeys(key), replace);
    }
    return kept;
}

} // namespace

bool namesAddress(const QString& name)
{
    static const QRegularExpression pattern(
        R"((^|[-_])(host|hosts|hostname|node|machine|owner|username|port|addr|address|ip|url|rpc|user|uid)$|^-p$)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(name).hasMatch();
}

QString publicValue(const QString& value, const Replace& replace)
{
    static const QRegularExpression known(
        R"(\A(|-?\d{1,15}(\.\d+){0,2}(e-?\d+)?[KMG%]?(,\d{1,9}(\.\d+)?)*|\{(model|context|parallel|port)\}|<redacted>|)"
        R"(on|off|auto|true|false|yes|no|none|all|default|enabled|disabled|low|medium|high|automatic|cpu|gpu|metal|cuda|vulkan|)"
        R"(layer|row|tensor|linear|yarn|mmap|stop|length|eos|limit|word|load|draft|draft-mtp|mtp|ngram|eagle3?|dflash|)"
        R"(unknown|(none,)?ngram[-_](mod|simple|cache)|mlx|llamacpp|ggml|gguf|safetensors|simple|batched|pipeline|mlxring|mlxjaccl|)"
        R"(b?fp?(4|8|16|32)|b?float(16|32)|fp8_e[45]m[23]|(mx|nv)fp[48]|int[2-8]|i?q\d(_[a-z0-9]{1,2}){0,2}|\d{1,2}bit)\z)",
        QRegularExpression::CaseInsensitiveOption);
    return known.match(value).hasMatch() || ReferenceModel::fromId(value) ? value : replace(value);
}

QStringList publicArguments(const QStringList& arguments, const Replace& replace)
{
    // A short flag can have a private value joined to it, so only the short flags that are listed here count as public.
    static const QRegularExpression flag(
        R"(\A(--[a-z][a-z0-9_-]{0,47}|-(m|c|t|b|a|p|s|v|n|ub|tb|np|fa|cb|nocb|ngl|ngld|ctk|ctv|ctkd|ctvd|)"
        R"(md|cd|sm|ts|mg|ot|nkvo|kvu|cram|cmoe|ncmoe|dev|hf|tp|pp))\z)");
    static const QRegularExpression program(
        R"(\A(llama-server|mlx_lm\.server|mlx_lm|mlx\.launch|ollama|vllm|lms|serve|server|python[\d.]*)\z)");
    QStringList kept;
    QString lastFlag;
    for (const QString& argument : arguments) {
        const QString name = argument.section('=', 0, 0);
        const QString before = std::exchange(lastFlag, {});
        if (flag.match(argument).hasMatch())
            kept << (lastFlag = argument);
        else if (flag.match(name).hasMatch())
            kept << name + '=' + valueOf(name, argument.section('=', 1), replace);
        else if (program.match(lastPathPart(argument)).hasMatch())
            kept << lastPathPart(argument);
        else
            kept << valueOf(before, argument, replace);
    }
    return kept;
}

TextMap publicEnvironment(const TextMap& environment, const Replace& replace)
{
    static const QRegularExpression known(
        R"(\A(LLAMA|GGML|MLX|OLLAMA|VLLM|SGLANG|OMP|OPENBLAS|VECLIB|CUDA|HIP|HF)_[A-Z0-9_]{1,40}\z)");
    TextMap kept;
    for (auto entry = environment.begin(); entry != environment.end(); ++entry) {
        if (known.match(entry.key()).hasMatch())
            kept[entry.key()] = valueOf(entry.key(), *entry, replace);
        else
            kept[replace(entry.key())] = replace(*entry);
    }
    return kept;
}

TextMap publicSettings(const TextMap& settings, const Replace& replace)
{
    TextMap kept;
    for (auto entry = settings.begin(); entry != settings.end(); ++entry)
        kept[publicName(entry.key(), replace)] = valueOf(entry.key(), *entry, replace);
    return kept;
}

Setup publicSetup(const Setup& setup, const Replace& replace)
{
    return {setup.name,
            publicArguments(setup.args, replace),
            publicEnvironment(setup.env, replace),
            setup.request.isEmpty() ? QByteArray() : dumpJson(publicJson(parseJson(setup.request), {}, true, replace)),
            setup.tags,
            setup.evict,
            setup.program.isEmpty() ? QString() : replace(setup.program)};
}

QString lastPathPart(const QString& path)
{
    return path.section('/', -1, -1, QString::SectionSkipEmpty);
}

} // namespace twinbench
