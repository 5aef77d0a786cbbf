#include "models/compare/launch_history.h"

#include "models/compare/disturbances.h"
#include "models/compare/row_pairing.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

QString machineKey(const MachineIdentity& machine)
{
    return machine.name + '\n' + machine.chip;
}

QString modelKey(const QString& machine, const RowResult& row)
{
    return QStringList{machine, row.visit->server.dialect, modelSpellingKey(row.label.model)}.join('\n');
}

/// Launches are repeats of one another only if nothing on record sets them apart.
QString subjectKey(const Plan& plan, const RowResult& row, const Visit& visit)
{
    const ServerRecord& server = visit.server;
    const TextMap environment = plan.servers.value(row.spec.server).env;
    return (QStringList{row.spec.id, row.label.quant, row.spec.setup.label(), server.version, server.digest,
                        visit.run.machine.os, visit.run.machine.powerMode, visit.run.promptFileHash,
                        QString::number(plan.outputTokens)} +
            server.arguments + server.settings.values() + environment.values() + row.spec.setup.env.values())
        .join('\n');
}

} // namespace

void LaunchHistory::addCompared(const RunRecord& firstRun)
{
    m_machineOfSession[sessionAnchor(firstRun)] = machineKey(firstRun.machine);
    m_seenSessions << sessionAnchor(firstRun);
}

void LaunchHistory::addRepeats(const Session& session)
{
    const QString anchor = sessionAnchor(session.runs().value(0));
    if (session.isImported() || m_seenSessions.contains(anchor))
        return;
    m_seenSessions << anchor;
    for (const RowResult* row : session.results()) {
        for (const CellResult& cell : row->cells) {
            if (!cell.visit || wasMachineUnwell(cell))
                continue;
            const QString model = modelKey(machineKey(cell.visit->run.machine), *row);
            const QString subject = subjectKey(session.plan(), *row, *cell.visit);
            for (const Metric metric : comparedMetrics()) {
                const Place place{model, cell.key.context, cell.key.mode, cell.key.concurrency, metric};
                for (const auto& [launch, samples] : figureOf(cell, metric).value_or(Estimate()).samplesByLaunch())
                    m_launches[place][subject].push_back(std::log(*median(samples)));
            }
        }
    }
}

Spread LaunchHistory::spreadOf(const Session& session, const RowResult& row, const CellKey& cell, Metric metric) const
{
    constexpr double leastFreedom = 2;
    if (m_launches.empty() || !row.visit)
        return {};
    const QString machine =
        m_machineOfSession.value(sessionAnchor(session.runs().value(0)), machineKey(session.machine()));
    const auto subjects = m_launches.find({modelKey(machine, row), cell.context, cell.mode, cell.concurrency, metric});
    if (subjects == m_launches.end())
        return {};
    std::vector<Spread> spreads;
    for (const auto& [subject, logs] : subjects->second)
        spreads.push_back(usualSpreadOf(logs));
    const Spread pooled = pooledSpread(spreads);
    return pooled.degreesOfFreedom >= leastFreedom ? pooled : Spread();
}

Spread usualSpreadOf(std::vector<double> logs)
{
    // Eight median deviations are about five standard deviations of normal noise.
    constexpr double mostDeviations = 8;
    const double leastOutlier = std::log(1.5);
    const double centre = median(logs).value_or(0);
    std::vector<double> deviations;
    for (const double log : logs)
        deviations.push_back(std::abs(log - centre));
    const double limit = std::max(leastOutlier, mostDeviations * median(deviations).value_or(0));
    std::erase_if(logs, [&](double log) { return std::abs(log - centre) > limit; });
    for (double& value : logs)
        value = std::exp(value);
    const LogSample kept = logSample(logs);
    return {kept.variance, std::max(0.0, kept.count - 1)};
}

} // namespace twinbench
