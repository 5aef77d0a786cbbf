#include "models/views/provenance.h"

#include "models/common/text.h"
#include "models/views/probe_tables.h"

#include <cmath>
#include <set>

namespace twinbench {
namespace {

QString machineWithHardware(const Session& session, MachineIdentity machine)
{
    if (machine.name == session.machine().name)
        machine.name = session.machineName();
    QStringList hardware{oneLine(machine.chip, 60), memoryText(machine)};
    hardware.removeAll(QString());
    const QString name = machine.name.isEmpty() ? "unnamed machine" : oneLine(machine.name, 60);
    return hardware.isEmpty() ? name : text("%1 (%2)", name, hardware.join(", "));
}

QString countRangeText(const std::set<int>& counts, const QString& noun)
{
    const QString most = counted(*counts.rbegin(), noun);
    return counts.size() > 1 ? text("%1 to %2", *counts.begin(), most) : most;
}

QString trialCountText(const std::set<int>& trials, const std::set<int>& launches)
{
    const QString each = countRangeText(trials, "trial") + " each";
    return *launches.rbegin() > 1 ? text("%1, in %2", each, countRangeText(launches, "launch")) : each;
}

} // namespace

QString provenanceOf(const Session& session, const CellFilter& shown)
{
    QStringList machines;
    QStringList servers;
    QStringList modes;
    std::set<int> trials;
    std::set<int> launches;
    bool isCacheProven = true;
    for (const RowSpec& row : session.rows()) {
        for (const CellResult& cell : session.result(row.key).cells) {
            if (!hasFigures(cell) || (shown && !shown(cell.key)))
                continue;
            const Visit& visit = cell.visit ? *cell.visit : *session.result(row.key).visit;
            machines << machineWithHardware(session, visit.run.machine);
            // An import from a plain table has the dialect "table", which is not the name of a server.
            const QString named = oneLine(session.result(row.key).serverName(), 60);
            servers << (visit.server.dialect != "table" ? serverText(visit.server)
                        : named != "table"              ? named
                                                        : "server not stated");
            if (!session.isImported() || cell.key.mode != baselineMode)
                modes << modePlural(cell.key.mode);
            if (scores(cell.key.mode))
                continue;
            trials.insert(cell.roundsAccepted);
            launches.insert(cell.launches);
            isCacheProven &= cell.cacheProof != CacheProof::None;
        }
    }
    if (machines.isEmpty())
        return machineWithHardware(session, session.machine()) + " · no accepted trial";
    machines.removeDuplicates();
    servers.removeDuplicates();
    modes.removeDuplicates();
    const RunRecord run = session.runs().value(0);
    QStringList parts{machines.join(", "),
                      servers.join(", "),
                      modes.join(", "),
                      session.isImported() ? "imported from " + oneLine(run.importedFrom, 80)
                      : trials.empty()     ? QString()
                                           : trialCountText(trials, launches),
                      trials.empty()  ? ""
                      : isCacheProven ? "cache state proven"
                                      : "cache state not proven",
                      session.isImported() ? QString() : run.startedAt.toUTC().toString("yyyy-MM-dd")};
    if (const QString ailment = sessionAilment(session); !ailment.isEmpty())
        parts.insert(1, "hardware check: " + ailment);
    parts.removeAll(QString());
    return parts.join(" · ");
}

bool hasFigures(const CellResult& cell)
{
    return cell.ttftMs || cell.prefillTps || cell.decodeTps || cell.aggregateTps || cell.marginalPrefillTps ||
           cell.playMs || cell.reuse || cell.top1 || cell.kl || cell.perplexity;
}

Findings marksOf(const CellResult& cell)
{
    Findings ofAccepted;
    Findings ofDropped;
    for (const RoundResult& round : cell.rounds)
        mergeFindings(round.status == Status::Accepted ? ofAccepted : ofDropped, round.findings());
    Findings marks = cell.findings;
    marks.removeIf([&](const Finding& finding) {
        return infoOf(finding.code).effect != Status::Accepted || hasCode(ofDropped, finding.code);
    });
    mergeFindings(marks, ofAccepted);
    return marks;
}

QString memoryText(const MachineIdentity& machine)
{
    return machine.memoryBytes ? text("%1 GB", std::llround(static_cast<double>(*machine.memoryBytes) / (1 << 30)))
                               : QString();
}

QString serverText(const ServerRecord& server)
{
    return text("%1 %2", server.dialect.isEmpty() ? "unknown server" : oneLine(server.dialect, 40),
                server.version.isEmpty() ? "(version unknown)" : oneLine(server.version, 40));
}

} // namespace twinbench
