#include "app/remote/preflight.h"

#include "app/remote/host_request.h"
#include "app/remote/remote_link.h"
#include "app/remote/remote_paths.h"
#include "models/common/text.h"
#include "models/compare/differences.h"
#include "models/plan/launch_command.h"
#include "models/plan/spelling.h"

#include <QDir>

namespace twinbench {
namespace {

ResolvedRow answerFor(const MachineAnswer& answer, const QString& key)
{
    for (const ResolvedRow& row : answer.resolution->rows) {
        if (row.row == key)
            return row;
    }
    return {.row = key, .error = Error{"It says nothing of this row."}};
}

QString plannedRowName(const RowSpec& row)
{
    const QString name = row.id.isEmpty() ? row.server : row.id.section('/', -1, -1, QString::SectionSkipEmpty);
    return oneLine(row.setup.label().isEmpty() ? name : text("%1 (%2)", name, row.setup.label()), 100);
}

ServerRecord asServer(const ResolvedRow& row)
{
    return {.version = row.serverVersion, .label = row.label, .weightsBytes = row.weightsBytes, .digest = row.digest};
}

QString resolvedText(const ResolvedRow& row)
{
    QStringList parts{row.label.quant, row.weightsBytes ? sizeText(row.weightsBytes) : QString(), row.serverVersion};
    parts.removeAll(QString());
    return row.error ? "missing" : parts.isEmpty() ? "found" : parts.join(", ");
}

QString busyText(const QString& host, const Resolution& resolution)
{
    const QString holder = resolution.busyWith.isEmpty() ? QString() : ": " + resolution.busyWith;
    return text("%1 is measuring already%2. Two measurements at once slow each other down.", host, holder);
}

void addMachineWarnings(QStringList& warnings, const std::vector<MachineAnswer>& answers)
{
    for (auto answer = answers.begin(); answer != answers.end(); ++answer) {
        const Resolution& own = *answer->resolution;
        const Resolution& first = *answers.front().resolution;
        if (own.busy)
            warnings << busyText(answer->host, own);
        if (own.promptFileHash != first.promptFileHash)
            warnings << text("The prompt file differs between %1 and %2.", answers.front().host, answer->host);
        if (own.programVersion != first.programVersion) {
            warnings << text("Twinbench differs: %1 on %2, %3 on %4.", first.programVersion, answers.front().host,
                             own.programVersion, answer->host);
        }
        const auto namesake = std::find_if(answers.begin(), answer, [&](const MachineAnswer& other) {
            return other.resolution->machine == own.machine;
        });
        if (namesake != answer) {
            warnings << text(
                "%1 and %2 both call themselves %3. If they are one machine, the sweeps will slow each other.",
                namesake->host, answer->host, own.machine);
        }
    }
}

/// Collects remarks about rows, so that a remark that applies to several rows is made once, naming them all.
struct RowRemarks {
    std::map<QString, QStringList> rowsByRemark;

    QStringList sentences(qsizetype rowCount) const
    {
        QStringList all;
        for (const auto& [remark, rows] : rowsByRemark)
            all << text("%1 %2", rows.size() > 1 && rows.size() == rowCount ? "Every row" : oneLine(rows.join(", ")),
                        remark);
        return all;
    }
};

void addRows(PreflightResult& checked, const Plan& plan, const std::vector<MachineAnswer>& answers)
{
    RowRemarks missing;
    RowRemarks differing;
    for (const RowSpec& spec : plan.rows) {
        const QString name = plannedRowName(spec);
        auto& line = checked.rows.rows.emplace_back(1, name);
        const MachineAnswer* first = nullptr;
        for (const MachineAnswer& answer : answers) {
            const ResolvedRow row = answerFor(answer, spec.key);
            const bool runs = !plan.cellsOf(spec).isEmpty();
            line.emplace_back(runs ? resolvedText(row) : "no tier ticked");
            if (runs && row.error)
                missing.rowsByRemark[text("cannot run on %1: %2", answer.host, row.error->message())] << name;
            if (!runs || row.error)
                continue;
            first = first ? first : &answer;
            for (const SideDifference& one : serverDifferences(asServer(answerFor(*first, spec.key)), asServer(row))) {
                differing.rowsByRemark[text("differs in %1: %2 on %3, %4 on %5.", one.what, one.a, first->host, one.b,
                                            answer.host)]
                    << name;
            }
        }
    }
    checked.obstacles << missing.sentences(plan.rows.size());
    if (!missing.rowsByRemark.empty())
        checked.obstacles.last() += " Where a path differs by machine, the plan's paths_on can say so.";
    checked.warnings << differing.sentences(plan.rows.size());
}

void addServers(PreflightResult& checked, const Plan& plan, const std::vector<MachineAnswer>& answers)
{
    QMap<QString, QSet<QString>> hostsByNetworkUrl;
    for (const MachineAnswer& answer : answers) {
        const Plan there = planOnHost(plan, answer.host);
        for (const RowSpec& row : there.rows) {
            const ServerSpec server = there.servers.value(row.server);
            if (server.isLaunched())
                checked.launches << launchCommand(there, row, "{model}", std::nullopt).shown();
            else if (const auto endpoint = parseEndpoint(server.url); endpoint && !endpoint->isLoopback())
                hostsByNetworkUrl[endpoint->url()] << answer.host;
        }
    }
    checked.launches.removeDuplicates();
    for (auto url = hostsByNetworkUrl.begin(); url != hostsByNetworkUrl.end(); ++url) {
        if (url->size() > 1)
            checked.warnings << text(
                "Several machines would measure the one server at %1 at once. Use 127.0.0.1 for each machine's own.",
                url.key());
    }
}

} // namespace

PreflightResult preflightResultOf(const Plan& plan, const std::vector<MachineAnswer>& answers)
{
    PreflightResult checked{{"The rows on each machine", {"row"}}};
    std::vector<MachineAnswer> reached;
    for (const MachineAnswer& answer : answers) {
        if (!answer.resolution) {
            checked.obstacles << answer.resolution.error().message();
            continue;
        }
        reached.push_back(answer);
        checked.rows.columns << answer.host;
    }
    if (reached.empty())
        return checked;
    addRows(checked, plan, reached);
    addMachineWarnings(checked.warnings, reached);
    addServers(checked, plan, reached);
    return checked;
}

void checkMachines(const RunRequest& sweep, const QStringList& hosts, QObject* context,
                   std::function<void(PreflightResult)> done)
{
    struct Gathering {
        std::vector<MachineAnswer> answers;
        qsizetype awaited;
    };
    const auto gathering = std::make_shared<Gathering>(Gathering{{}, hosts.size()});
    for (const QString& host : hosts) {
        const size_t index = gathering->answers.size();
        gathering->answers.push_back({host, Error()});
        auto* link = new RemoteLink(host, context);
        const auto answered = [=, plan = *sweep.plan](Result<Resolution> resolution) {
            link->close();
            link->deleteLater();
            gathering->answers[index].resolution = std::move(resolution);
            if (--gathering->awaited == 0)
                QTimer::singleShot(0, context, [=] { done(preflightResultOf(plan, gathering->answers)); });
        };
        QObject::connect(link, &RemoteLink::failed, context,
                         [=](const LinkFailure& failure) { answered(failure.error); });
        const RunRequest request = sweepOnHost(sweep, host);
        QObject::connect(link, &RemoteLink::replied, context, [=](const RemoteReply& reply) {
            const auto* resolution = std::get_if<Resolution>(&reply);
            if (resolution && resolution->busy && request.needsIdleMachine)
                answered(Error{busyText(host, *resolution), text("Let it finish, or leave out “%1”.", host)});
            else if (resolution)
                answered(*resolution);
        });
        link->open({.kind = RemoteRequest::Kind::Resolve, .sweep = request, .home = QDir::homePath()});
    }
}

} // namespace twinbench
