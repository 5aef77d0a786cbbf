#include "app/health/doctor.h"

#include "app/health/cpu_probe.h"
#include "app/health/gpu_device.h"
#include "app/health/health_store.h"
#include "app/health/mlx_python.h"
#include "app/host/gpu_meter.h"
#include "app/host/host_readings.h"
#include "app/host/host_sampler.h"
#include "app/host/machine.h"
#include "app/platform/paths.h"
#include "app/process/programs.h"
#include "models/common/text.h"
#include "models/health/readings/gpu_telemetry.h"
#include "models/health/readings/macos_text.h"
#include "models/views/probe_tables.h"

#include <QDir>
#include <QElapsedTimer>

namespace twinbench {
namespace {

QString doctorLine(const QString& name, const QString& value)
{
    return "  " + name.leftJustified(18) + value + '\n';
}

QString toolLines(const Result<QString>& mlxPython)
{
    const auto line = [](const QString& name, const Result<QString>& path) {
        return doctorLine(name, path ? *path : "not found");
    };
    QString lines;
    for (const char* name :
         {"llama-server", "ollama", "mlx_lm.server", "lms", "macmon", "nvidia-smi", "powermetrics", "ssh", "python3"})
        lines += line(name, findProgram(name));
    const QString blas = foundBlas();
    return lines + line("Python with MLX", mlxPython) + doctorLine("BLAS", blas.isEmpty() ? "not found" : blas);
}

QString rawBlock(const platform::RawReading& reading)
{
    const QString shown = withoutSerialNumbers(reading.text).trimmed();
    return text("\n$ %1\n%2\n", reading.source, shown.isEmpty() ? "unavailable" : shown);
}

} // namespace

Task<QString> doctorReport()
{
    const Result<QString> mlxPython = co_await findMlxPython();
    ProbeRecord state{.machine = thisMachine(), .bootedAt = platform::bootTime()};
    QElapsedTimer asking;
    asking.start();
    const auto gpu = co_await askLlamaServerForGpu(gpuStartMs);
    const platform::RawReading devices{"llama-server --list-devices, as read",
                                       text("%1 after %2",
                                            !gpu   ? gpu.error().cause
                                            : *gpu ? text("%1 with %2", (*gpu)->backend, sizeText((*gpu)->memoryBytes))
                                                   : "no GPU",
                                            durationText(static_cast<double>(asking.elapsed())))};
    state.machine.gpuMemoryBytes = co_await askForGpuMemoryLimit(gpuStartMs);
    HostSampler sampler([&](const HostRecord& reading) { state.host.push_back(reading); }, {}, 1);
    const auto meterCommand = gpuMeterCommand(500);
    platform::RawReading telemetry{meterCommand ? meterCommand->join(' ') : "macmon pipe, or nvidia-smi"};
    std::optional<ToolProcess> meter;
    if (meterCommand) {
        meter.emplace(*meterCommand, [&](const QByteArray& line) {
            const auto reading = parseGpuMeterLine(line);
            if (reading) {
                telemetry.text = QString::fromUtf8(line);
                state.telemetry = {*reading};
            }
            return reading.has_value();
        });
    }
    co_await sleepFor(meter ? 2200 : 1200);
    sampler.finishSpan();
    state.host.push_back({.processes = sampler.residentServers()});
    if (meter && telemetry.text.isEmpty())
        telemetry.text = "unavailable: " + meter->failureReport();

    QString report = text("Twinbench %1, Qt %2\n\nTools\n%3\nFolders\n", QString(TWINBENCH_VERSION),
                          QString(qVersion()), toolLines(mlxPython));
    report += doctorLine("Sessions", libraryFolder()) + doctorLine("Health history", healthFolder()) +
              doctorLine("Cache", cacheFolder()) + doctorLine("Settings", settingsFile());
    report += "\nReadings, as understood\n";
    for (const std::vector<Value>& row : hostTable(state).rows)
        report += doctorLine(row[0].display(), row[1].display());
    report += "\nRaw readings\n";
    for (const platform::RawReading& reading : platform::rawReadings())
        report += rawBlock(reading);
    report += rawBlock(devices) + rawBlock(telemetry);
    co_return QDir::homePath().size() > 1 ? report.replace(QDir::homePath() + '/', "~/") : report;
}

} // namespace twinbench
