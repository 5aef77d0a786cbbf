#include "app/cli/run_options.h"

#include "app/async/run_to_completion.h"
#include "app/cli/command.h"
#include "app/servers/installed_server.h"
#include "app/storage/files.h"
#include "app/storage/model_files.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/plan/default_plan.h"
#include "models/plan/plan_check.h"
#include "models/plan/plays.h"
#include "models/plan/quality_plan.h"
#include "models/plan/spelling.h"
#include "models/plan/tuning_plan.h"

#include <QDir>

#include <algorithm>

namespace twinbench {
namespace {

Result<double> typedNumber(const QString& typed)
{
    bool valid = false;
    const double number = typed.toDouble(&valid);
    if (valid && std::abs(number) < 1e9)
        return number;
    return Error{text("“%1” is not a number.", oneLine(typed, 40)), "Write it like 3 or 0.5."};
}

Result<int> typedCount(const QString& typed)
{
    bool valid = false;
    const int count = typed.toInt(&valid);
    if (valid)
        return count;
    return Error{text("“%1” is not a whole number.", oneLine(typed, 40)), "Write it like 3."};
}

/// Sets a plan's fields from the options that were given, and keeps the first error.
class PlanOverrides {
public:
    explicit PlanOverrides(const QCommandLineParser& parser) : m_parser(parser) {}

    template <class Field, class T>
    void one(const QString& option, Field& field, Result<T> (*parse)(const QString&))
    {
        if (const auto value = m_parser.isSet(option) ? parsed(option, parse(m_parser.value(option))) : std::nullopt)
            field = *value;
    }

    template <class T>
    void list(const QString& option, QList<T>& field, Result<T> (*parse)(const QString&))
    {
        if (!m_parser.isSet(option))
            return;
        field.clear();
        for (const QString& word : splitList(m_parser.values(option).join(','))) {
            if (const auto value = parsed(option, parse(word)); value && !field.contains(*value))
                field << *value;
        }
        std::sort(field.begin(), field.end());
    }

    Result<> outcome;

private:
    template <class T>
    std::optional<T> parsed(const QString& option, const Result<T>& value)
    {
        if (!value && outcome)
            outcome = Error{text("--%1: %2", option, value.error().cause), value.error().remedy};
        return value ? std::optional(*value) : std::nullopt;
    }

    const QCommandLineParser& m_parser;
};

/// An option of another workload would be taken for something else, or for nothing.
Result<> checkOptionsFitWorkload(const QCommandLineParser& parser, WorkloadKind workload)
{
    for (const char* option : {"trace", "agents"}) {
        if (parser.isSet(option) && workload != WorkloadKind::Agent)
            return Error{text("--%1 is only for the agent workload.", option), "Add --workload agent."};
    }
    for (const char* option : {"modes", "concurrency", "prompt-file"}) {
        if (parser.isSet(option) && workload != WorkloadKind::Grid && workload != WorkloadKind::Quality) {
            return Error{text("--%1 does not go with the workload %2.", option, nameOf(workload)),
                         "Leave it out. The agent workload takes --agents and --trace instead."};
        }
    }
    return {};
}

Result<> applyOverrides(const QCommandLineParser& parser, const SearchOptions* search, Plan& plan)
{
    PlanOverrides overrides(parser);
    WorkloadKind workload = plan.workload();
    overrides.one("workload", workload, parseWorkload);
    if (!overrides.outcome)
        return overrides.outcome;
    if (search && search->goal == TuneGoal::Turn && !parser.isSet("workload"))
        workload = WorkloadKind::Agent;
    if (auto fitting = checkOptionsFitWorkload(parser, workload); !fitting)
        return fitting;
    plan = withWorkload(plan, workload);
    for (const char* option : {"prompt-file", "trace"}) {
        if (parser.isSet(option))
            plan.promptFile = QFileInfo(parser.value(option)).absoluteFilePath();
    }
    if (search) {
        const TuneGoal usual = workload == WorkloadKind::Agent ? TuneGoal::Turn
                               : plan.tune                     ? plan.tune->goal
                                                               : TuneGoal::Decode;
        plan = withTuneGoal(plan, search->goal.value_or(usual));
        plan.tune->budgetMinutes = search->budgetMinutes.value_or(plan.tune->budgetMinutes);
    }
    overrides.list("agents", plan.concurrency, typedCount);
    overrides.one("turns", plan.play.turns, typedCount);
    overrides.one("think", plan.play.think, typedNumber);
    overrides.one("max-wait", plan.play.limits.maxWaitS, typedNumber);
    overrides.one("min-decode", plan.play.limits.minDecodeTps, typedNumber);
    overrides.list("contexts", plan.contexts, parseTier);
    overrides.list("modes", plan.modes, parseMode);
    if (workload == WorkloadKind::Quality && !plan.playsConversations())
        plan = withWorkload(plan, workload);
    overrides.one("positions", plan.quality.positions, typedCount);
    if (parser.isSet("reference"))
        plan.quality.reference = parser.value("reference").trimmed();
    overrides.list("concurrency", plan.concurrency, typedCount);
    overrides.one("trials", plan.trials, typedCount);
    overrides.one("launches", plan.launches, typedCount);
    overrides.one("order", plan.order, parseRowOrder);
    overrides.one("output-tokens", plan.outputTokens, typedCount);
    overrides.one("max-ttft", plan.maxTtftS, typedNumber);
    overrides.one("cooldown", plan.cooldownS, typedNumber);
    overrides.one("finish-by", plan.finishBy, parseTimeOfDay);
    if (parser.isSet("name"))
        plan.name = parser.value("name");
    for (RowSpec& row : plan.rows) {
        if (parser.isSet("contexts"))
            row.contexts.reset();
    }
    for (ServerSpec& server : plan.servers) {
        if (parser.isSet("api-key-env"))
            server.apiKeyEnv = parser.value("api-key-env");
    }
    if (plan.tune && plan.contexts.size() > 1 && parser.isSet("contexts"))
        printNote(text("A search is at one context, so it takes the largest, %1.", tierText(plan.contexts.last())));
    if (plan.tune)
        plan = withOneCell(plan);
    return overrides.outcome ? checkPlan(plan) : overrides.outcome;
}

/// For a search that names no settings of its own.
Result<Plan> withOfferedCandidates(const Plan& plan)
{
    const QString key = qEnvironmentVariable(plan.serverOf(plan.rows.first()).apiKeyEnv.toLatin1().constData());
    const auto server = runToCompletion<Result<InstalledServer>>(
        [&](QObject* context, auto done) { askInstalledServer(plan, key, context, done); });
    if (!server)
        return server.error();
    Variations variations;
    for (const OfferedSetting& offer : offeredSettings(plan, *server)) {
        if (offer.suitsGoal)
            variations << offer.setting;
    }
    if (variations.isEmpty())
        return nothingOnOffer(plan);
    const auto setups = practicalCombinations(plan, variations);
    return setups ? withCandidates(plan, *setups) : setups.error();
}

Result<Plan> planOfModels(const QCommandLineParser& parser)
{
    Plan plan{.contexts = {1024, 4096}, .folder = QDir::currentPath()};
    // Quality needs a speed beside it, and new prompts are enough for that.
    if (const auto workload = parseWorkload(parser.value("workload")); workload && *workload == WorkloadKind::Quality)
        plan.modes = {baselineMode};
    QStringList models = parser.values("model");
    models.removeDuplicates();
    QString attached;
    if (parser.isSet("url")) {
        const auto endpoint = parseEndpoint(parser.value("url"));
        if (!endpoint)
            return Error{"--url: " + endpoint.error().cause, endpoint.error().remedy};
        attached = endpoint->authority();
        plan.servers[attached] = {.url = endpoint->url()};
    }
    for (const QString& id : models.isEmpty() ? QStringList{QString()} : models) {
        const bool isMlx = QFileInfo(plan.absolutePath(id)).isDir() || !hubSnapshot(id).isEmpty();
        const QString server = !attached.isEmpty() ? attached : isMlx ? mlxServerName : llamaServerName;
        if (attached.isEmpty())
            plan.servers[server] = isMlx ? launchedMlxServer() : launchedLlamaServer();
        plan.rows << RowSpec{.server = server, .id = id};
    }
    const QString model = labelFromId(models.value(0)).model;
    plan.name = model.isEmpty() ? "Sweep of " + attached : model;
    plan.assignRowKeys();
    return plan;
}

Result<Plan> basePlan(const QCommandLineParser& parser, const SearchOptions* search, const QString& resumed)
{
    const QStringList files = parser.positionalArguments();
    const bool namesModels = parser.isSet("url") || parser.isSet("model");
    if (files.size() > 1)
        return Error{text("“%1” is one argument too many.", oneLine(files[1], 60)),
                     "Name one plan, and join lists with commas."};
    if (parser.values("url").size() > 1)
        return Error{"--url is given more than once.", "Put several servers in a plan."};
    if (namesModels && (!files.isEmpty() || parser.isSet("resume")))
        return Error{"--url and --model cannot go with a plan or --resume.",
                     "Name the servers and models in the plan."};
    if (!files.isEmpty()) {
        PlanOverrides overrides(parser);
        PlanDefaults defaults{.tunes = search != nullptr, .goal = search ? search->goal : std::nullopt};
        overrides.list("contexts", defaults.contexts, parseTier);
        return overrides.outcome ? loadPlan(files.first(), printNote, defaults) : overrides.outcome.error();
    }
    if (parser.isSet("resume")) {
        const auto loaded = loadSession(resumed);
        return loaded ? Result<Plan>(loaded->session.plan()) : loaded.error();
    }
    auto plan = namesModels ? planOfModels(parser) : defaultPlan();
    if (plan && search) {
        plan->rows = namesModels ? plan->rows : QList{plan->rows.last()};
        plan->name = namesModels ? "Settings for " + plan->name : "Settings for the reference model";
    }
    return plan;
}

} // namespace

void declareRunOptions(QCommandLineParser& parser)
{
    parser.addPositionalArgument("[PLAN]",
                                 "A plan file. With no plan, --url or --model: the reference model on llama-server.");
    parser.addOptions({
        {"url", "A running server, such as 127.0.0.1:8080.", "URL"},
        {"model", "A model of that server; without --url, a GGUF file or MLX folder to launch. May be repeated.", "ID"},
        {"contexts", "Prompt lengths, such as 1K,4K.", "TIERS"},
        {"modes", text("Any of %1.", gridModeNames().join(", ")), "MODES"},
        {"workload", "grid (the default), agent, cache-audit or quality.", "NAME"},
        {"trace", "Agent: play this trace of agentperf-local, WEKA or Mooncake, not the built-in conversation.",
         "FILE"},
        {"turns", "Agent: the length of the conversation.", "N"},
        {"agents", "Agent: how many play at once, such as 1,2,4.", "COUNTS"},
        {"think", "Agent and cache audit: multiplies the pauses between turns. 0 leaves them out.", "SCALE"},
        {"max-wait", "Agent: the longest wait for a first token that is acceptable.", "SECONDS"},
        {"min-decode", "Agent: the lowest decode speed that is acceptable.", "TOK/S"},
        {"reference", "Quality: the row to hold the others against, such as Q8_0. Without it, the widest quant.",
         "ROW"},
        {"positions", text("Quality: how many predictions to compare at each tier. Without it, %1.", usualPositions),
         "N"},
        {"trials", "Trials of each cell, in each launch. For a conversation, plays.", "N"},
        {"launches", "Times to start and measure each row. A verdict on a small difference needs about 5.", "N"},
        {"order", "by-row, or alternate: the rows take turns. With several launches, the default is alternate.",
         "ORDER"},
        {"output-tokens", "Tokens to generate in each trial.", "N"},
        {"concurrency", "Streams at once, such as 1,4.", "COUNTS"},
        {"max-ttft", "Skip cells that are predicted to take longer to the first token.", "SECONDS"},
        {"prompt-file", "Take prompts from this text.", "FILE"},
        {"cooldown", "Rest before each trial.", "SECONDS"},
        {"finish-by", "Measure every cell once, then its further trials until this time, such as 07:00.", "TIME"},
        {"api-key-env", "The environment variable that holds the API key.", "NAME"},
        {"name", "The session's name.", "NAME"},
        {"machine", "This machine's name in the session.", "NAME"},
        {"on", "Run on these machines at once through ssh, such as studio-a,local. -o is then a folder.", "HOSTS"},
        {"no-probe", "Skip the hardware check."},
        {"no-warm-up", "Skip the warm-ups. The figures are marked."},
        {"resume", "Go on with a session. A plan or further options revise it.", "SESSION"},
        {{"o", "output"}, "The session file to write. Without it, a new one in the library.", "SESSION"},
        {"force", "Replace that file if it exists."},
    });
}

Result<SearchOptions> searchOptionsFrom(const QCommandLineParser& parser)
{
    SearchOptions search;
    PlanOverrides overrides(parser);
    overrides.one("for", search.goal, parseTuneGoal);
    overrides.one("budget", search.budgetMinutes, typedNumber);
    return overrides.outcome ? Result<SearchOptions>(search) : overrides.outcome.error();
}

Result<RunRequest> runRequestFrom(const QCommandLineParser& parser, const SearchOptions* search, const QString& resumed)
{
    RunRequest request;
    request.resume = parser.isSet("resume");
    if (request.resume && parser.isSet("output"))
        return Error{"--resume adds to its own file, so it takes no -o.",
                     "Copy the session first if you want to keep it as it is."};
    if (const QString plan = parser.positionalArguments().value(0);
        !plan.isEmpty() && QFileInfo(plan) == QFileInfo(parser.value("output")))
        return Error{"-o names the plan itself.", "Name a session file, such as sweep.twinbench."};
    const auto base = basePlan(parser, search, resumed);
    if (!base)
        return base.error();
    if (search && !base->tune && request.resume)
        return Error{text("%1 is no search for settings.", resumed), "Go on with it through “twinbench run --resume”."};
    Plan plan = *base;
    if (const auto applied = applyOverrides(parser, search, plan); !applied && !(request.resume && plan == *base))
        return applied.error();
    if (plan.tune && plan.rows.size() == 1) {
        const auto offered = withOfferedCandidates(plan);
        if (!offered)
            return offered.error();
        plan = *offered;
    }
    if (!request.resume || plan != *base || !parser.positionalArguments().isEmpty())
        request.plan = plan;
    request.sessionPath = request.resume ? resumed : parser.value("output");
    request.replace = parser.isSet("force");
    request.probe = !parser.isSet("no-probe");
    request.skipsWarmUps = parser.isSet("no-warm-up");
    request.watchHost = true;
    request.machineName = parser.value("machine");
    return request;
}

} // namespace twinbench
