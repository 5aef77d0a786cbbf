#include "models/logs/parse/logged_offload.h"

#include "models/health/readings/gpu_devices.h"
#include "models/plan/secrets.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

bool asksForTensorsOnCpu(const QStringList& arguments)
{
    return arguments.contains("-cmoe") || arguments.contains("--cpu-moe") ||
           flagValue(arguments, {"-ncmoe", "--n-cpu-moe"}).value_or("0") != "0" ||
           flagValue(arguments, {"-ot", "--override-tensor"}).value_or("").contains("=CPU");
}

/// The last word of the search for a fit: "MTL0 (Apple M4): 49 layers (12 overflowing)".
bool fitLeftTensorsOnCpu(const QString& fitting)
{
    static const QRegularExpression overflow(R"(layers \( *(\d+) overflowing\))");
    QRegularExpressionMatch last;
    return fitting.lastIndexOf(overflow, &last) >= 0 && last.captured(1).toInt() > 0;
}

} // namespace

Offload readOffload(const QString& lines, const QStringList& arguments, std::optional<int> layers)
{
    static const QRegularExpression offloaded(R"(offloaded (\d+)/(\d+) layers to GPU)");
    // The search for a fit rehearses several loads, and logs each as if it were real.
    const qsizetype endOfFit = std::max<qsizetype>(0, lines.indexOf("fitting params to free memory took"));
    Offload offload{.tensorsOnCpu = asksForTensorsOnCpu(arguments) || fitLeftTensorsOnCpu(lines.first(endOfFit))};
    const bool listsDevices = lines.contains("device_info:");
    if ((listsDevices && !firstGpuIn(lines)) || flagValue(arguments, {"-dev", "--device"}) == "none")
        return {0, layers};
    // A second such line belongs to the draft model.
    if (const auto told = offloaded.match(lines, endOfFit); told.hasMatch()) {
        offload.gpuLayers = told.captured(1).toInt();
        offload.layers = told.captured(2).toInt();
        return offload;
    }
    if (!listsDevices)
        return offload;
    bool isCount = false;
    const int asked = flagValue(arguments, {"-ngl", "--gpu-layers", "--n-gpu-layers"}).value_or("").toInt(&isCount);
    offload.layers = layers;
    if (isCount && asked >= 0)
        offload.gpuLayers = layers ? std::optional(std::min(asked, *layers)) : std::nullopt;
    else if (lines.contains("fitting params to device memory"))
        offload.untold = true;
    else
        offload.gpuLayers = layers;
    return offload;
}

} // namespace twinbench
