#include "app/remote/protocol.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/plan_json.h"
#include "models/plan/plan_transfer.h"
#include "models/records/record_json.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

constexpr std::array knownFeatures{"launches", "program", "one-pass", "agent", "cache-audit", "quality", "tune"};

Json errorJson(const Error& error)
{
    return {{"cause", jsonText(error.cause)}, {"remedy", jsonText(error.remedy)}};
}

/// Text from another machine is shown in a terminal and in labels, so it is cut to one line without control characters.
QString displayTextAt(const Json& json, std::string_view path)
{
    return oneLine(textAt(json, path), 2000);
}

Error errorFrom(const Json& json)
{
    return {displayTextAt(json, "cause"), displayTextAt(json, "remedy")};
}

Json replyJson(const Resolution& resolution)
{
    Json json{{"reply", "resolved"},
              {"machine", jsonText(resolution.machine)},
              {"version", jsonText(resolution.programVersion)},
              {"prompt_file_hash", jsonText(resolution.promptFileHash)},
              {"busy", resolution.busy},
              {"busy_with", jsonText(resolution.busyWith)}};
    for (const ResolvedRow& row : resolution.rows) {
        json["rows"].push_back({{"row", jsonText(row.row)},
                                {"model", jsonText(row.label.model)},
                                {"quant", jsonText(row.label.quant)},
                                {"weights_bytes", row.weightsBytes ? Json(*row.weightsBytes) : Json()},
                                {"digest", jsonText(row.digest)},
                                {"server_version", jsonText(row.serverVersion)},
                                {"error", row.error ? errorJson(*row.error) : Json()}});
    }
    return json;
}

Resolution resolutionFrom(const Json& json)
{
    Resolution resolution{displayTextAt(json, "machine"),
                          displayTextAt(json, "version"),
                          {},
                          displayTextAt(json, "prompt_file_hash"),
                          flagAt(json, "busy").value_or(false),
                          displayTextAt(json, "busy_with")};
    for (const Json& entry : listAt(json, "rows")) {
        ResolvedRow& row = resolution.rows.emplace_back();
        row.row = textAt(entry, "row");
        row.label = {displayTextAt(entry, "model"), displayTextAt(entry, "quant")};
        row.weightsBytes = sizeAt(entry, "weights_bytes");
        row.digest = displayTextAt(entry, "digest");
        row.serverVersion = displayTextAt(entry, "server_version");
        if (const Json& error = jsonAt(entry, "error"); error.is_object())
            row.error = errorFrom(error);
    }
    return resolution;
}

Json replyJson(const Record& record)
{
    return {{"reply", "record"}, {"line", serializeRecord(record).trimmed().toStdString()}};
}

Json replyJson(const RemoteStatus& status)
{
    const Progress& progress = status.progress;
    Json json{{"reply", "status"},
              {"activity", jsonText(progress.activity)},
              {"rounds_done", progress.roundsDone},
              {"rounds_planned", progress.roundsPlanned},
              {"seconds_left", progress.secondsLeft ? Json(*progress.secondsLeft) : Json()}};
    for (const QString& warning : status.warnings)
        json["warnings"].push_back(jsonText(warning));
    if (status.outcome) {
        json["outcome"] = errorJson(status.outcome->error);
        json["outcome"]["kind"] = jsonText(nameOf(status.outcome->kind));
    }
    return json;
}

RemoteStatus statusFrom(const Json& json)
{
    RemoteStatus status{{.activity = displayTextAt(json, "activity"),
                         .roundsDone = countAt(json, "rounds_done").value_or(0),
                         .roundsPlanned = countAt(json, "rounds_planned").value_or(0),
                         .secondsLeft = numberAt(json, "seconds_left")}};
    for (const QString& warning : textsAt(json, "warnings"))
        status.warnings << oneLine(warning, 2000);
    if (const Json& outcome = jsonAt(json, "outcome"); outcome.is_object()) {
        status.outcome = RunOutcome{
            fromName<RunOutcome::Kind>(textAt(outcome, "kind")).value_or(RunOutcome::Kind::Broken), errorFrom(outcome)};
    }
    return status;
}

Json replyJson(const Error& error)
{
    return {{"reply", "refused"}, {"error", errorJson(error)}};
}

Result<RunRequest> sweepFrom(const Json& json)
{
    RunRequest sweep;
    sweep.resume = flagAt(json, "resume").value_or(false);
    sweep.probe = flagAt(json, "probe").value_or(false);
    sweep.watchHost = flagAt(json, "watch_host").value_or(true);
    sweep.needsIdleMachine = flagAt(json, "needs_idle_machine").value_or(false);
    sweep.machineName = textAt(json, "machine");
    bool hasSeed = false;
    if (const quint64 seed = textAt(json, "seed").toULongLong(&hasSeed, 16); hasSeed)
        sweep.seed = seed;
    for (const Json& key : listAt(json, "api_keys"))
        sweep.apiKeys[textAt(key, "server")] = textAt(key, "key");
    if (const Json& planJson = jsonAt(json, "plan"); !planJson.is_null()) {
        // Unknown fields are refused, as in a plan file: ignoring one of a newer release could change what is measured.
        const auto plan = planFromJson(planJson, PlanSource::Typed);
        if (!plan)
            return Error{"It cannot read the plan: " + plan.error().cause,
                         "Install the same Twinbench on both machines."};
        sweep.plan = *plan;
        sweep.plan->folder = textAt(json, "folder");
    }
    return sweep;
}

} // namespace

QStringList featuresNeededBy(const Plan& plan)
{
    QStringList needed;
    if (plan.hasSeveralLaunches() || plan.alternates())
        needed << "launches";
    if (std::any_of(plan.rows.begin(), plan.rows.end(),
                    [](const RowSpec& row) { return !row.setup.program.isEmpty(); }))
        needed << "program";
    if (plan.modes.contains(Mode::OnePass))
        needed << nameOf(Mode::OnePass);
    if (plan.workload() != WorkloadKind::Grid)
        needed << nameOf(plan.workload());
    if (plan.tune)
        needed << "tune";
    return needed;
}

QStringList greetedFeatures(QByteArrayView line)
{
    return textsAt(parseJson(line), "features");
}

QByteArray remoteGreeting()
{
    return '\n' + dumpJson({{"greeting", remoteFormat}, {"version", TWINBENCH_VERSION}, {"features", knownFeatures}}) +
           '\n';
}

std::optional<QString> greetedFormat(QByteArrayView line)
{
    const QString format = displayTextAt(parseJson(line), "greeting");
    return format.startsWith("twinbench-remote/") ? std::optional(format) : std::nullopt;
}

QByteArray serializeRequest(const RemoteRequest& request)
{
    const RunRequest& sweep = request.sweep;
    Json json{{"format", remoteFormat},       {"request", jsonText(nameOf(request.kind))},
              {"run", jsonText(request.run)}, {"after", request.after},
              {"library", request.inLibrary}, {"home", jsonText(request.home)},
              {"resume", sweep.resume},       {"machine", jsonText(sweep.machineName)},
              {"probe", sweep.probe},         {"watch_host", sweep.watchHost}};
    if (sweep.needsIdleMachine)
        json["needs_idle_machine"] = true;
    if (sweep.seed)
        json["seed"] = jsonText("0x" + QString::number(*sweep.seed, 16));
    for (auto key = sweep.apiKeys.begin(); key != sweep.apiKeys.end(); ++key)
        json["api_keys"].push_back({{"server", jsonText(key.key())}, {"key", jsonText(*key)}});
    if (sweep.plan) {
        json["plan"] = planToJsonWithKeys(*sweep.plan);
        json["folder"] = jsonText(sweep.plan->folder);
    }
    return dumpJson(json) + '\n';
}

Result<RemoteRequest> parseRequest(const QByteArray& line)
{
    using Kind = RemoteRequest::Kind;
    static const QRegularExpression runName(R"(\A[A-Za-z0-9][A-Za-z0-9-]{0,199}\z)");
    const Json json = parseJson(line);
    const auto kind = fromName<Kind>(textAt(json, "request"));
    if (textAt(json, "format") != remoteFormat || !kind) {
        return Error{text("The request is not one of %1.", remoteFormat),
                     "Use “twinbench run --on HOST”, with the same Twinbench on both machines."};
    }
    const auto sweep = sweepFrom(json);
    if (!sweep)
        return sweep.error();
    const RemoteRequest request{*kind,  textAt(json, "run"),  sizeAt(json, "after").value_or(0),
                                *sweep, textAt(json, "home"), flagAt(json, "library").value_or(true)};
    if (*kind != Kind::Resolve && !runName.match(request.run).hasMatch())
        return Error{"The request does not name its run.", "Give “run” up to 200 letters, digits and hyphens."};
    if (!sweep->plan && (*kind == Kind::Resolve || (*kind == Kind::Start && !sweep->resume)))
        return Error{"The request has no plan.", "Give “plan”."};
    if (*kind == Kind::Start && !sweep->seed)
        return Error{"The request has no seed.", "Give “seed” as hexadecimal text."};
    return request;
}

QByteArray serializeReply(const RemoteReply& reply)
{
    return dumpJson(std::visit([](const auto& body) { return replyJson(body); }, reply)) + '\n';
}

std::optional<RemoteReply> parseReply(QByteArrayView line)
{
    const Json json = parseJson(line);
    const QString kind = textAt(json, "reply");
    if (kind == "resolved")
        return resolutionFrom(json);
    if (kind == "status")
        return statusFrom(json);
    if (kind == "refused")
        return errorFrom(jsonAt(json, "error"));
    if (auto record = kind == "record" ? parseRecord(textAt(json, "line").toUtf8()) : std::nullopt)
        return std::move(*record);
    return std::nullopt;
}

} // namespace twinbench
