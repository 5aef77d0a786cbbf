#include "models/views/probe_tables.h"

#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_signs.h"
#include "models/health/reference.h"
#include "models/views/provenance.h"

#include <QHash>
#include <algorithm>

namespace twinbench {
namespace {

QString localMinute(const QDateTime& time)
{
    return time.toLocalTime().toString("yyyy-MM-dd HH:mm");
}

Value figureOf(const ProbeSeries* series)
{
    return series ? Value(probeValueText(series->microbenchmark, medianOf(*series))) : Value();
}

QString listedUnder(const QString& heading, const QStringList& lines)
{
    return lines.isEmpty() ? QString() : '\n' + heading + "\n  " + lines.join("\n  ") + '\n';
}

QString unavailableTitle(const QString& key)
{
    static const QHash<QString, QString> titles{
        {"gpu-telemetry", "GPU clock and power"}, {"mlx", "GPU tests"}, {"twin", "Twin"}};
    const auto microbenchmark = fromName<Microbenchmark>(key);
    return microbenchmark ? infoOf(*microbenchmark).title : titles.value(key, key);
}

/// A bar for each twelfth of the series.
QStringList curveLines(const ProbeSeries& series)
{
    constexpr int width = 40;
    const auto count = static_cast<qsizetype>(std::min(series.values.size(), series.endSeconds.size()));
    const qsizetype parts = std::min<qsizetype>(12, count);
    const double most = *quantile(series.values, 1);
    QStringList lines;
    for (qsizetype part = 0; part < parts; ++part) {
        const qsizetype end = count * (part + 1) / parts;
        const double value = *median({series.values.begin() + count * part / parts, series.values.begin() + end});
        lines << text("%1 s  %2 %3",
                      QString::number(series.endSeconds[end - 1] - series.startSeconds, 'f', 0).rightJustified(4),
                      QString(qRound(value / most * width), u'█').leftJustified(width),
                      probeValueText(series.microbenchmark, value));
    }
    return lines;
}

} // namespace

Table readingsTable(const ProbeRecord& probe)
{
    Table table{.title = "Readings",
                .columns = {"test", "median", "reference", "speed", "spread", "samples", "method"},
                .figureColumns = {"median", "reference", "speed", "spread"}};
    for (const ProbeSeries& series : probe.series) {
        const auto ratio = speedRatio(series, probe.reference.series);
        table.rows.push_back(
            {titleOf(series), figureOf(&series), figureOf(findComparable(probe.reference.series, series)),
             ratio ? Value(text("%1%", qRound(*ratio * 100))) : Value(), text("%1%", qRound(spreadOf(series) * 100)),
             static_cast<qint64>(series.values.size()), series.kind});
    }
    return table;
}

Table hostTable(const ProbeRecord& probe)
{
    const ProbeSigns signs(probe);
    const HostState& host = signs.host;
    const MachineIdentity& machine = probe.machine;
    Table table{.title = "Machine", .columns = {"fact", "value"}};
    const auto add = [&](const QString& name, const QString& value) {
        table.rows.push_back({name, value.isEmpty() ? "unavailable" : oneLine(value, 600)});
    };
    const auto addKnown = [&](const char* name, const auto& value, const auto& write) {
        add(name, value ? write(*value) : QString());
    };
    const auto withUnit = [](const char* unit, double factor = 1) {
        return [=](double value) { return text("%1%2", value * factor, QString(unit)); };
    };
    const auto orNone = [&](const QString& names) { return names.isEmpty() && host.otherCores ? "none" : names; };
    add("Chip", machine.chip);
    addKnown("CPU cores", machine.cores, grouped);
    addKnown("GPU cores", machine.gpuCores, grouped);
    // It is sold in binary units, and every other size here is decimal.
    addKnown("Memory", machine.memoryBytes, [](qint64 bytes) {
        return text("%1 GiB (%2)", qRound64(static_cast<double>(bytes) / (1 << 30)), sizeText(bytes));
    });
    addKnown("GPU memory limit", machine.gpuMemoryBytes, sizeText);
    add("System", machine.os);
    add("Power mode", machine.powerMode);
    add("Booted", localMinute(probe.bootedAt));
    addKnown("Load average", host.load, withUnit(""));
    addKnown("Other programs", host.otherCores, coresText);
    add("Busiest", orNone(namesByLoad(host.heaviest)));
    add("Servers in memory", orNone(namesByMemory(host.servers)));
    addKnown("Memory pressure", host.memoryPressure, pressureName);
    addKnown("Available memory", host.availableBytes, sizeText);
    addKnown("Wired memory", host.wiredBytes, sizeText);
    addKnown("Swap traffic", host.swapBytesPerSecond, withUnit(" MB/s", 1e-6));
    addKnown("Thermal state", host.thermalLevel, thermalName);
    const bool atWork = signs.gpuAtWork.gpuMhz || signs.gpuAtWork.gpuWatts;
    const HostState gpu = atWork ? signs.gpuAtWork : stateOf(probe.telemetry);
    addKnown("GPU frequency", gpu.gpuMhz, withUnit(atWork ? " MHz under load" : " MHz, not under load"));
    addKnown("GPU power", gpu.gpuWatts, withUnit(" W"));
    addKnown("GPU time active", gpu.gpuActive, withUnit("%", 100));
    return table;
}

Table probeHistoryTable(const QList<ProbeRecord>& probes)
{
    Table table{.title = "Hardware checks",
                .columns = {"when", "machine", "verdict", "occasion", "compute", "CPU", "bandwidth"},
                .figureColumns = {"compute", "CPU", "bandwidth"}};
    for (const ProbeRecord& probe : probes) {
        table.rows.push_back({localMinute(probe.startedAt), probe.machine.name, titleOf(verdictOf(probe)),
                              probe.sustained ? "sustained" : nameOf(probe.occasion).replace('-', ' '),
                              figureOf(computeSeries(probe)),
                              figureOf(findSeries(probe.series, Microbenchmark::CpuMatmul)),
                              figureOf(findSeries(probe.series, Microbenchmark::CpuBandwidth))});
    }
    // Without a GPU, compute is the CPU's.
    constexpr int cpu = 5;
    if (std::all_of(table.rows.begin(), table.rows.end(), [](const auto& row) { return row[cpu] == row[cpu - 1]; })) {
        table.columns.removeAt(cpu);
        for (std::vector<Value>& row : table.rows)
            row.erase(row.begin() + cpu);
    }
    return table;
}

QStringList unavailableLines(const ProbeRecord& probe)
{
    QStringList lines;
    for (auto entry = probe.unavailable.begin(); entry != probe.unavailable.end(); ++entry)
        lines << oneLine(unavailableTitle(entry.key()) + ": " + entry.value(), 600);
    return lines;
}

QString probeText(const ProbeRecord& probe)
{
    const Diagnosis diagnosis = diagnose(probe);
    QString out = text("%1: %2\n%3\nNext step: %4\n", probeLabel(probe), nameOf(diagnosis.verdict), diagnosis.summary,
                       diagnosis.nextStep);
    out += listedUnder("Evidence", diagnosis.evidence) + listedUnder("Ruled out", diagnosis.ruledOut);
    if (const ProbeSeries* compute = computeSeries(probe); compute && probe.sustained)
        out += listedUnder(titleOf(*compute) + " over time", curveLines(*compute));
    out += '\n' + toPlainText(readingsTable(probe));
    QStringList facts;
    for (const std::vector<Value>& row : hostTable(probe).rows)
        facts << row[0].display().leftJustified(18) + row[1].display();
    return out + listedUnder("Host", facts) + listedUnder("Unavailable", unavailableLines(probe));
}

QString probeLabel(const ProbeRecord& probe)
{
    return text("%1, %2", oneLine(probe.machine.name, 60), localMinute(probe.startedAt));
}

QString sessionAilment(const Session& session)
{
    const ProbeRecord* probe = mostRelevantProbe(session.machineLog());
    return probe && !isFine(verdictOf(*probe)) ? nameOf(verdictOf(*probe)) : QString();
}

QString serverNiceText(const Session& session)
{
    std::optional<short> nice;
    for (const HostRecord& reading : session.machineLog().host)
        nice = std::max(nice, reading.serverNice);
    return nice ? QString::number(*nice) : QString();
}

QString sessionHealthText(const Session& session)
{
    const ProbeRecord* probe = mostRelevantProbe(session.machineLog());
    if (!probe)
        return {};
    const Diagnosis diagnosis = diagnose(*probe);
    return nameOf(diagnosis.verdict) + (isFine(diagnosis.verdict) ? QString() : ": " + diagnosis.summary);
}

} // namespace twinbench
