#include "models/plan/offered_settings.h"

#include "models/common/text.h"
#include "models/plan/launch_command.h"
#include "models/plan/reference_model.h"
#include "models/plan/secrets.h"
#include "models/plan/tuning_plan.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

enum class ServerKind { Other, LlamaServer, MlxLm, Ollama };

/// The phase whose speed a setting moves.
enum class Moves { Prefill, Both, DecodeOfRealText };

struct KnownSetting {
    ServerKind server;
    const char* tag;
    SettingPlace place;
    /// These two are lists with spaces between.
    const char* names;
    const char* values;
    /// The server's own value.
    const char* usual;
    Moves moves;
    const char* explanation;
    /// Another spelling of the first name.
    const char* longName = "";
};

constexpr const char* aboutBatches = "Tokens read in one step. More is often faster, and takes memory.";
constexpr const char* aboutAttention = "Changes both speeds in long contexts.";
constexpr const char* aboutCaches = "A smaller cache saves memory and changes the output, so its KL is measured.";

constexpr KnownSetting knownSettings[] = {
    {ServerKind::LlamaServer, "micro-batch", SettingPlace::Args, "-ub", "256 512 1024 2048 4096", "512", Moves::Prefill,
     aboutBatches, "--ubatch-size"},
    {ServerKind::LlamaServer, "flash attention", SettingPlace::Args, "-fa", "on off", "on", Moves::Both, aboutAttention,
     "--flash-attn"},
    // Metal's flash attention needs keys and values of one type.
    {ServerKind::LlamaServer, "cache type", SettingPlace::Args, "-ctk -ctv", "f16 q8_0", "f16", Moves::Both,
     aboutCaches, "--cache-type-k"},
    {ServerKind::LlamaServer, "speculation", SettingPlace::Args, "--spec-type", "none ngram-mod ngram-simple", "none",
     Moves::DecodeOfRealText, "Guesses ahead from earlier text. It gains where replies repeat their context."},
    {ServerKind::MlxLm, "prefill step", SettingPlace::Args, "--prefill-step-size", "512 1024 2048 4096 8192", "2048",
     Moves::Prefill, aboutBatches},
    {ServerKind::MlxLm, "cache bits", SettingPlace::Args, "--kv-bits", "8 4", "", Moves::Both, aboutCaches},
    {ServerKind::MlxLm, "draft tokens", SettingPlace::Args, "--num-draft-tokens", "2 3 5", "3", Moves::DecodeOfRealText,
     "How far the draft model guesses ahead."},
    {ServerKind::Ollama, "batch", SettingPlace::Request, "options num_batch", "256 512 1024 2048 4096", "512",
     Moves::Prefill, aboutBatches},
    {ServerKind::Ollama, "flash attention", SettingPlace::Env, "OLLAMA_FLASH_ATTENTION", "0 1", "", Moves::Both,
     aboutAttention},
    {ServerKind::Ollama, "cache type", SettingPlace::Env, "OLLAMA_KV_CACHE_TYPE", "f16 q8_0", "f16", Moves::Both,
     aboutCaches},
};

ServerKind kindOfServer(const Plan& plan, const QString& dialect)
{
    // A row's own program can have any name, so the server's usual one tells which kind it is.
    const QStringList launch = plan.servers.value(plan.rows.first().server).launch;
    return launchesLlamaServer(launch)                                           ? ServerKind::LlamaServer
           : launchesMlxServer(launch)                                           ? ServerKind::MlxLm
           : dialect == "ollama" || launch.value(0).section('/', -1) == "ollama" ? ServerKind::Ollama
                                                                                 : ServerKind::Other;
}

QStringList baselineArguments(const Plan& plan, const Setup& setup)
{
    const ServerSpec server = plan.serverOf(plan.rows.first());
    TextMap environment = server.env;
    environment.insert(setup.env);
    return withArgumentsFromEnvironment(server.launch + setup.args, environment);
}

QString baselineValue(const Plan& plan, const KnownSetting& known, const VariedSetting& setting)
{
    const Setup& setup = plan.rows.first().setup;
    if (known.place == SettingPlace::Args)
        return flagValue(baselineArguments(plan, setup), {setting.names.first(), known.longName}).value_or(known.usual);
    TextMap settings = plan.serverOf(plan.rows.first()).env;
    settings.insert(changedSettings({}, {.env = setup.env, .request = withOllamaOptionsInPlace(setup.request)}));
    return settings.value(setting.names.join('.'), known.usual);
}

bool helpNames(const QString& help, const QString& word)
{
    return help.contains(QRegularExpression(text(R"((?<![\w-])%1(?![\w-]))", QRegularExpression::escape(word))));
}

bool isWorthTrying(const KnownSetting& known, const QString& value, const Plan& plan, const QString& help)
{
    if (known.moves == Moves::Prefill) {
        // Two steps that both hold the whole prompt do the same. An agent's prompts grow.
        const int tokens = searchedCell(plan, {}).context * (plan.playsConversations() ? 2 : 1);
        return value.toInt() < 2 * tokens || value == known.usual;
    }
    if (known.server != ServerKind::LlamaServer)
        return true;
    // In older builds, -fa takes no value.
    return QString(known.names) == "-fa" ? help.contains("[on|off|auto]") : helpNames(help, value);
}

bool canJudgeSpeculation(const Plan& plan, ServerKind kind)
{
    const RowSpec& row = plan.rows.first();
    const bool hasDrafter =
        kind != ServerKind::MlxLm || flagValue(baselineArguments(plan, row.setup), {"--draft-model"});
    return hasDrafter && !row.id.startsWith(referencePrefix) && (!plan.playsConversations() || plan.playsTrace());
}

} // namespace

QStringList helpCommandOf(const Plan& plan)
{
    QStringList command = plan.serverOf(plan.rows.first()).launch;
    if (command.isEmpty() || kindOfServer(plan, {}) == ServerKind::Other)
        return {};
    // Up to the first flag of the server itself: "python -m mlx_lm.server", or "ollama serve".
    const auto isOwnFlag = [&](const QString& word) {
        return word.startsWith('-') && (word != "-m" || kindOfServer(plan, {}) != ServerKind::MlxLm);
    };
    return QStringList(command.begin(), std::ranges::find_if(command, isOwnFlag)) << "--help";
}

QList<OfferedSetting> offeredSettings(const Plan& plan, const InstalledServer& server)
{
    const ServerKind kind = kindOfServer(plan, server.dialect);
    const TuneGoal goal = plan.tune->goal;
    QList<OfferedSetting> offers;
    for (const KnownSetting& known : knownSettings) {
        VariedSetting setting{known.place, QString(known.names).split(' '), QString(known.values).split(' '),
                              known.tag};
        if (known.server != kind ||
            (known.place != SettingPlace::Request && !helpNames(server.help, setting.names.first())) ||
            (known.moves == Moves::DecodeOfRealText && !canJudgeSpeculation(plan, kind)))
            continue;
        setting.values.removeAll(baselineValue(plan, known, setting));
        setting.values.removeIf([&](const QString& value) { return !isWorthTrying(known, value, plan, server.help); });
        const bool suitsGoal = known.moves == Moves::Both || goal == TuneGoal::Turn ||
                               (known.moves == Moves::DecodeOfRealText) == (goal == TuneGoal::Decode);
        if (!setting.values.isEmpty())
            offers << OfferedSetting{setting, suitsGoal, known.explanation};
    }
    return offers;
}

Error nothingOnOffer(const Plan& plan)
{
    const QString goal = nameOf(plan.tune->goal);
    if (plan.serverOf(plan.rows.first()).isLaunched())
        return {text("Twinbench knows no setting of this server that bears on %1.", goal),
                "Name the settings to try, with vary in a plan."};
    return {text("The server is running already, and Twinbench knows no field of a request that changes its %1.", goal),
            "Choose the model's file, so that Twinbench starts the server, or name the fields with vary in a plan."};
}

Result<QList<Setup>> practicalCombinations(const Plan& plan, Variations variations)
{
    for (VariedSetting& setting : variations) {
        setting.values.prepend(unchangedValue);
        setting.values.removeDuplicates();
    }
    auto setups = candidatesOf(plan.rows.first().setup, variations);
    if (!setups)
        return setups;
    // A quantised cache of values needs flash attention.
    setups->removeIf([&](const Setup& setup) {
        const QStringList arguments = baselineArguments(plan, setup);
        return QStringList{"off", "0"}.contains(flagValue(arguments, {"-fa", "--flash-attn"}).value_or("")) &&
               flagValue(arguments, {"-ctv", "--cache-type-v"}).value_or("").contains('q');
    });
    // llama-server cuts the micro-batch down to the batch.
    for (Setup& setup : *setups) {
        const QString microBatch = changedSettings(plan.rows.first().setup, setup).value("-ub");
        if (microBatch.toInt() >
            flagValue(baselineArguments(plan, setup), {"-b", "--batch-size"}).value_or("2048").toInt()) {
            setup.args << "-b" << microBatch;
            setup.name += " -b " + microBatch;
        }
    }
    return setups;
}

} // namespace twinbench
