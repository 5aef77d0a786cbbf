#include "models/plan/launch_command.h"

#include "models/plan/default_plan.h"
#include "models/plan/plays.h"
#include "models/plan/secrets.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

constexpr const char* logLevelVariable = "LLAMA_LOG_VERBOSITY";

void fillPlaceholder(LaunchCommand& command, const QString& placeholder, const QString& value)
{
    command.arguments.replaceInStrings(placeholder, value);
    for (QString& variable : command.environment)
        variable.replace(placeholder, value);
}

void addMlxSettings(LaunchCommand& command, const Plan& plan, int streams)
{
    // By default mlx_lm.server keeps ten caches, and long ones press on memory for the rest of the row. A replay needs
    // two for each stream: a hybrid or sliding-window model stores one at the prompt's end and one at the reply's.
    // For an agent, it is the server's own cache that is being measured.
    if (!plan.playsConversations() && !flagValue(command.arguments, {"--prompt-cache-size"}))
        command.arguments << "--prompt-cache-size" << QString::number(2 * streams);
    // It would keep 16 bits up to 5,000 tokens, so the small tiers would not measure what the row says.
    if (flagValue(command.arguments, {"--kv-bits"}) && !flagValue(command.arguments, {"--quantized-kv-start"}))
        command.arguments += QStringList{"--quantized-kv-start", "0"};
    // Without this, it would download a model that is not on the disk.
    command.environment["HF_HUB_OFFLINE"] = "1";
}

} // namespace

LaunchCommand LaunchCommand::onPort(int port) const
{
    LaunchCommand command = *this;
    fillPlaceholder(command, "{port}", QString::number(port));
    return command;
}

QString LaunchCommand::shown() const
{
    static const QRegularExpression plain(R"(\A([\w@%+=:,./-]|\{[a-z]+\})+\z)");
    QStringList words;
    for (auto variable = environment.begin(); variable != environment.end(); ++variable)
        words << variable.key() + '=' + variable.value();
    words = withoutSecrets(words + arguments);
    for (QString& word : words) {
        if (!plain.match(word).hasMatch())
            word = '\'' + word.replace('\'', R"('\'')") + '\'';
    }
    return words.join(' ');
}

QStringList withArgumentsFromEnvironment(const QStringList& arguments, const TextMap& environment)
{
    QStringList implied;
    for (const auto& [variable, flag] : {std::pair("OLLAMA_KV_CACHE_TYPE", "-ctk"),
                                         {"OLLAMA_KV_CACHE_TYPE", "-ctv"},
                                         {"LLAMA_ARG_CACHE_TYPE_K", "-ctk"},
                                         {"LLAMA_ARG_CACHE_TYPE_V", "-ctv"},
                                         {"LLAMA_ARG_UBATCH", "-ub"},
                                         {"LLAMA_ARG_BATCH", "-b"},
                                         {"LLAMA_ARG_THREADS", "-t"},
                                         {"LLAMA_ARG_FLASH_ATTN", "-fa"},
                                         {"OLLAMA_FLASH_ATTENTION", "-fa"},
                                         {"LLAMA_ARG_CTX_CHECKPOINTS", "-ctxcp"},
                                         {"LLAMA_ARG_N_GPU_LAYERS", "-ngl"},
                                         {"LLAMA_ARG_N_CPU_MOE", "-ncmoe"},
                                         {"LLAMA_ARG_DEVICE", "-dev"},
                                         {"LLAMA_ARG_FIT", "--fit"},
                                         {"LLAMA_ARG_SPEC_DRAFT_MODEL", "-md"},
                                         {"LLAMA_ARG_MODEL_DRAFT", "-md"},
                                         {"LLAMA_ARG_MMPROJ", "--mmproj"}}) {
        if (environment.contains(variable))
            implied << flag << environment.value(variable);
    }
    for (const auto& [variable, flag] :
         {std::pair("LLAMA_ARG_SWA_FULL", "--swa-full"), {"LLAMA_ARG_CPU_MOE", "--cpu-moe"}}) {
        if (QStringList{"1", "true", "on", "enabled"}.contains(environment.value(variable)))
            implied << flag;
    }
    return arguments.mid(0, 1) + implied + arguments.mid(1);
}

bool launchesLlamaServer(const QStringList& arguments)
{
    return arguments.value(0).section('/', -1).startsWith("llama-server");
}

bool launchesMlxServer(const QStringList& arguments)
{
    // As a program or as Python's module, and not as a folder in a path.
    static const QRegularExpression name(R"((^|[ /])mlx_lm(\.server)?( |$))");
    return !launchesLlamaServer(arguments) && arguments.join(' ').contains(name);
}

int neededContextLimit(const Plan& plan, const RowSpec& row, std::optional<int> modelLimit)
{
    constexpr int step = 256;
    int longest = 0;
    for (const int tier : plan.tiersOf(row)) {
        if (tier <= modelLimit.value_or(tier))
            longest = tier;
    }
    int added = 0;
    for (const Mode mode : plan.modes)
        added = std::max(added, modeInfo(mode).addedTokens);
    longest += added;
    if (plan.playsConversations() && longest > 0) {
        // Over many turns, text and replies can come to notably more tokens than were planned.
        longest = longestTurnOf(plan, {row.key, longest, plan.modes.first(), std::ranges::max(plan.concurrency)});
        longest += longest / 8;
    }
    // The prompts of a search have one length in characters, and so differ in tokens.
    if (plan.tune && !plan.playsConversations())
        longest += longest / 6;
    // Text prompts may run 1% over, and a template adds a header.
    const int needed = longest + longest / 100 + plan.outputTokens + 64;
    const int contextLimit = std::max(4096, (needed + step - 1) / step * step);
    return std::min(contextLimit, modelLimit.value_or(contextLimit));
}

LaunchCommand launchCommand(const Plan& plan, const RowSpec& row, const QString& model, std::optional<int> modelLimit)
{
    const ServerSpec server = plan.serverOf(row);
    // A row's own program can have any name, so the server's usual one tells which kind it is.
    const QString usualProgram = plan.servers.value(row.server).launch.value(0);
    LaunchCommand command{server.launch + row.setup.args, server.env};
    // Twinbench's usual launch turns the host cache off, which an agent would have.
    if (const ServerSpec usual = launchedLlamaServer();
        plan.playsConversations() && server.env == usual.env && server.launch.mid(1) == usual.launch.mid(1))
        command.environment.clear();
    // At its usual level, llama-server no longer logs the settings that it applied.
    if (plan.tune && usualProgram.section('/', -1).startsWith("llama-server") && !server.env.contains(logLevelVariable))
        command.environment[logLevelVariable] = "4";
    command.environment.insert(row.setup.env);
    const int streams = *std::max_element(plan.concurrency.begin(), plan.concurrency.end());
    fillPlaceholder(command, "{parallel}", QString::number(streams));

    // llama-server divides its context among its slots.
    const int slotCount = flagValue(command.arguments, {"-np", "--parallel"}).value_or("").toInt();
    const bool isLlama = usualProgram.section('/', -1).startsWith("llama");
    const qint64 shares = !isLlama ? 1 : slotCount > 0 ? slotCount : streams;
    fillPlaceholder(command, "{context}", QString::number(neededContextLimit(plan, row, modelLimit) * shares));
    fillPlaceholder(command, "{model}", model);

    if (launchesMlxServer(plan.servers.value(row.server).launch) || launchesMlxServer(server.launch))
        addMlxSettings(command, plan, streams);
    return command;
}

} // namespace twinbench
