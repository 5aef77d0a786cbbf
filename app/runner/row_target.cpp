#include "app/runner/row_target.h"

#include "app/async/offload.h"
#include "app/platform/platform.h"
#include "app/process/programs.h"
#include "app/servers/dialect_list.h"
#include "app/servers/meet_server.h"
#include "models/common/text.h"
#include "models/plan/clashing_names.h"
#include "models/plan/secrets.h"
#include "models/predict/memory_need.h"

#include <QFileInfo>

#include <QProcessEnvironment>
#include <algorithm>

namespace twinbench {
namespace {

Result<QString> keyOf(const QString& name, const ServerSpec& server, const TextMap& typedKeys)
{
    if (const QString typed = typedKeys.value(name); !typed.isEmpty() || server.apiKeyEnv.isEmpty())
        return typed;
    if (const QString key = qEnvironmentVariable(server.apiKeyEnv.toLatin1().constData()); !key.isEmpty())
        return key;
    return Error{text("The environment variable %1, which is to hold the API key, is not set.", server.apiKeyEnv),
                 "Set it, or type the key in the window. An app that was opened from Finder does not see your shell's "
                 "variables."};
}

/// A session's plan is stored without its API keys, so a resume has to find them again.
Result<> restoreKeys(RowTarget& target)
{
    LaunchCommand& command = target.command;
    command.environment.removeIf([](TextMap::iterator variable) { return variable->contains(redactedMark); });
    if (const qsizetype flag = command.arguments.indexOf("--api-key");
        flag >= 0 && command.arguments.value(flag + 1) == redactedMark && !target.apiKey.isEmpty())
        command.arguments[flag + 1] = target.apiKey;
    if (command.arguments.join(' ').contains(redactedMark)) {
        return Error{"The launch command held a key, which is never stored.",
                     "Give the plan again beside --resume, or keep the key in an environment variable."};
    }
    if (target.apiKey.isEmpty()) {
        const QString inEnvironment = command.environment.value("LLAMA_API_KEY", qEnvironmentVariable("LLAMA_API_KEY"));
        target.apiKey = flagValue(command.arguments, {"--api-key"}).value_or(inEnvironment).section(',', 0, 0);
    }
    return {};
}

/// The file or folder of a launched row's model. Empty for a name that only its server understands.
Task<Result<QString>> modelOnDisk(const Plan& plan, const RowTarget& target, const WriteAnnouncer& announce)
{
    const QString id = target.spec.id;
    if (const auto reference = ReferenceModel::fromId(id)) {
        const std::optional<WriteNotice> notice = noticeOfWriting(*reference);
        if (notice && announce)
            announce(*notice);
        else if (notice && notice->isLarge)
            co_return QString();
        const auto write = [model = *reference](const std::atomic_bool& cancelled) {
            return ensureReferenceModel(model, cancelled);
        };
        const Result<> written = co_await offload(write);
        co_return written ? Result<QString>(referenceModelPath(*reference)) : written.error();
    }
    for (const QString& path : {plan.absolutePath(id), hubSnapshot(id)}) {
        if (!path.isEmpty() && QFileInfo::exists(path))
            co_return path;
    }
    const QString command = target.server.launch.join(' ');
    const bool readsDisk = target.server.launch.first().endsWith("llama-server") ||
                           launchesMlxServer(target.server.launch) || command.contains("vllm");
    if (!readsDisk && !id.endsWith(".gguf"))
        co_return QString();
    co_return Error{text("There is no model at %1.", oneLine(plan.absolutePath(id))),
                    "Correct the id, download the model first, or name the running server that has it (--url)."};
}

MemoryBudget memoryOf(const RowTarget& target, const ModelInfo& model)
{
    const bool isHere = target.server.isLaunched() || target.endpoint.isLoopback();
    return {model.shape,
            model.bytes,
            target.allArguments(),
            isHere ? target.machine : MachineIdentity(),
            target.helperWeightsBytes,
            launchesLlamaServer(target.server.launch)};
}

RowSpec rowInMemory(const Plan& plan, const RowTarget& target, const ModelInfo& model)
{
    return withFittingTiers(plan, target.spec, memoryOf(target, model));
}

qint64 helperWeightsBytesOf(const Plan& plan, const QStringList& arguments)
{
    qint64 bytes = 0;
    for (const QStringList& flags :
         {QStringList{"-md", "--model-draft", "--spec-draft-model", "--draft-model"}, {"-mm", "--mmproj"}}) {
        if (const auto path = flagValue(arguments, flags)) {
            const auto files = inspectModel(plan.absolutePath(*path));
            bytes += files ? files->info.bytes.value_or(0) : QFileInfo(plan.absolutePath(*path)).size();
        }
    }
    return bytes;
}

Task<Result<>> planLaunch(const Plan& plan, RowTarget& target, const WriteAnnouncer& announce)
{
    const QString named = target.server.launch.first();
    const auto program = findProgram(named.contains('/') ? plan.absolutePath(named) : named);
    if (!program)
        co_return program.error();
    target.launchedWithModel = (target.server.launch + target.server.env.values()).join(' ').contains("{model}");
    target.model = {target.spec.id, labelFromId(target.spec.id)};
    if (target.launchedWithModel) {
        const auto path = co_await modelOnDisk(plan, target, announce);
        if (!path)
            co_return path.error();
        // A file that cannot be read here may still suit its server.
        if (const auto files = inspectModel(*path)) {
            target.files = *files;
            target.model = files->info;
        } else if (!path->isEmpty() && (named.endsWith("llama-server") || launchesMlxServer(target.server.launch))) {
            co_return files.error();
        }
        target.model.id = path->isEmpty() ? target.spec.id : *path;
    }
    target.helperWeightsBytes = helperWeightsBytesOf(plan, target.allArguments());
    const MemoryBudget budget = memoryOf(target, target.model);
    if (target.spec.runAnyway.isEmpty() && budget.excess(plan.tiersOf(target.spec).value(0) + plan.outputTokens, 1))
        target.exceededBudget = budget;
    target.command =
        launchCommand(plan, rowInMemory(plan, target, target.model), target.model.id, target.model.contextLimit);
    target.command.arguments.first() = *program;
    // Left to itself, llama-server moves layers to the CPU in silence when they come within 1 GiB of Metal's limit.
    // Builds without that habit would refuse the flag, so it goes through the environment.
    if (platform::macRoot() && launchesLlamaServer(target.server.launch) &&
        !flagValue(target.allArguments(), {"-fit", "--fit"}))
        target.command.environment["LLAMA_ARG_FIT"] = "off";
    target.endpoint = {false, "127.0.0.1"};
    co_return restoreKeys(target);
}

Task<Result<>> askServer(TimingThread& thread, const Plan& plan, RowTarget& target)
{
    target.endpoint = *parseEndpoint(target.server.url);
    HttpClient client(thread, target.endpoint, target.apiKey);
    const auto met = co_await meetServer(client, target.server.dialect, true, target.spec.id);
    if (!met)
        co_return met.error();
    Dialect& dialect = **met;
    const Result<> chosen = co_await chooseModel(dialect, plan, target);
    target.serverVersion = co_await dialect.version();
    if (!dialect.traits.canUnload)
        target.noColdStart =
            text("%1 was not launched by Twinbench and has no call to unload its model.", target.endpoint.url());
    co_return chosen;
}

void addFileFacts(ModelInfo& model, const ModelFiles& files)
{
    // Ollama's files are named by their hash, and its own names are the ones people know.
    const QString path = files.info.id;
    if (!files.isGguf || path.endsWith(".gguf"))
        model.label = files.info.label;
    else if (model.label.quant.isEmpty())
        model.label.quant = files.info.label.quant;
    model.bytes = files.info.bytes;
    model.shape = files.info.shape;
    if (!model.contextLimit)
        model.contextLimit = files.info.contextLimit;
}

} // namespace

QStringList RowTarget::allArguments() const
{
    if (!server.isLaunched())
        return {};
    TextMap environment;
    const QProcessEnvironment inherited = QProcessEnvironment::systemEnvironment();
    for (const QString& name : inherited.keys())
        environment[name] = inherited.value(name);
    environment.insert(server.env);
    environment.insert(spec.setup.env);
    return withArgumentsFromEnvironment(server.launch + spec.setup.args, environment);
}

Task<Result<RowTarget>> findTarget(TimingThread& thread, Plan plan, RowSpec row, TextMap apiKeys,
                                   MachineIdentity machine, WriteAnnouncer announce)
{
    RowTarget target{.spec = row, .server = plan.serverOf(row), .machine = std::move(machine)};
    if (!target.server.dialect.isEmpty() && !dialectNames().contains(target.server.dialect)) {
        co_return Error{
            text("servers.%1.dialect is “%2”.", oneLine(row.server, 40), oneLine(target.server.dialect, 40)),
            text("Choose from %1, or leave it out.", dialectNames().join(", "))};
    }
    if (const QString log = plan.absolutePath(target.server.log);
        !target.server.log.isEmpty() && !QFileInfo(log).isFile())
        co_return Error{text("servers.%1.log: there is no file at %2.", oneLine(row.server, 40), oneLine(log)),
                        "Correct the path, or leave it out."};
    const auto key = keyOf(row.server, target.server, apiKeys);
    if (!key)
        co_return key.error();
    target.apiKey = *key;
    Task<Result<>> finding =
        target.server.isLaunched() ? planLaunch(plan, target, announce) : askServer(thread, plan, target);
    const Result<> found = co_await std::move(finding);
    if (!found)
        co_return found.error();
    co_return target;
}

void tellRowsApart(const QList<RowTarget>& targets, Plan& plan)
{
    for (RowSpec& row : plan.rows) {
        const auto own = std::find_if(targets.begin(), targets.end(),
                                      [&](const RowTarget& target) { return target.spec.key == row.key; });
        if (own == targets.end() || !row.model.isEmpty())
            continue;
        QStringList clashing;
        for (const RowTarget& other : targets) {
            if (other.spec.id != row.id && other.spec.server == row.server && other.spec.quant == row.quant &&
                other.model.label == own->model.label && other.spec.setup.label() == row.setup.label())
                clashing << other.spec.id;
        }
        if (!clashing.isEmpty())
            row.model = nameApartFrom(row.id, clashing);
    }
}

Task<Result<>> chooseModel(Dialect& dialect, const Plan& plan, RowTarget& target)
{
    const QList<ModelInfo> listed = co_await dialect.models();
    const auto picked =
        target.launchedWithModel ? dialect.pickLaunched(listed, target.model.id) : dialect.pick(listed, target.spec.id);
    if (!picked)
        co_return picked.error();
    dialect.model = {*picked, 0, target.spec.setup.request};
    const Result<> resolved = co_await dialect.resolve();
    if (!resolved)
        co_return resolved;
    if (!target.launchedWithModel && target.endpoint.isLoopback()) {
        const QString path = co_await dialect.modelPath();
        const auto files = inspectModel(path.startsWith('/') ? path : QString());
        target.files = files ? std::optional(*files) : std::nullopt;
    }
    if (target.files) {
        addFileFacts(dialect.model.info, *target.files);
        dialect.model.eosTokens = target.files->eosTokens;
    }
    dialect.model.wantedContextLimit =
        neededContextLimit(plan, rowInMemory(plan, target, dialect.model.info), dialect.model.info.contextLimit);
    if (!target.launchedWithModel)
        target.model = dialect.model.info;
    co_return Result<>();
}

} // namespace twinbench
