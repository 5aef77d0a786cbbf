#include "models/logs/parse/logged_offload.h"

#include "models/health/readings/gpu_devices.h"
#include "models/plan/secrets.h"

#include <QHash>
#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <numeric>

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

/// The search for a fit rehearses several loads, and logs each as if it were real.
qsizetype startOfRealLoad(const QString& lines)
{
    return std::max<qsizetype>(0, lines.indexOf("fitting params to free memory took"));
}

struct SizeWording {
    /// The line that begins a model's sizes, with the tokens of its cache.
    QRegularExpression window;
    QRegularExpression size;
};

/// Ollama's own engine has other words than llama.cpp, and logs its rehearsals at another level. Where Ollama runs
/// llama.cpp, its own words give only an estimate.
const SizeWording& wordingOf(const QString& lines)
{
    static const SizeWording ofLlama{
        QRegularExpression(R"(llama_context: n_ctx += (\d{1,8})\b)"),
        QRegularExpression(
            R"((?<!\S)(?<device>\S{1,60}) (?<kind>KV|RS|compute) buffer size = +(?<size>[\d.]+) (?<unit>M)iB)")};
    static const SizeWording ofOllama{
        QRegularExpression(R"(Operation:commit .{0,500}? KvSize:(\d{1,8})\b)"),
        QRegularExpression(R"re(level=INFO \S+ msg="(?<kind>kv cache|compute graph)" )re"
                           R"re(device=(?<device>\S+) size="(?<size>[\d.]+) (?<unit>[KMG])iB")re")};
    return lines.contains(ofLlama.window) ? ofLlama : ofOllama;
}

struct LoggedContext {
    double cacheBytes = 0;
    double otherBytes = 0;
};

/// From the lines about one model.
LoggedContext sizesOfContext(const QString& lines, const SizeWording& wording)
{
    LoggedContext context;
    QHash<QString, double> computeBytes;
    for (const QRegularExpressionMatch& match : wording.size.globalMatch(lines)) {
        const auto power = static_cast<double>(QString("KMG").indexOf(match.captured("unit")) + 1);
        const double bytes = match.captured("size").toDouble() * std::pow(1024, power);
        const QString kind = match.captured("kind");
        // A compute buffer is logged anew whenever it is set up again.
        if (double& largest = computeBytes[match.captured("device")]; kind.startsWith("compute"))
            largest = std::max(largest, bytes);
        else
            (kind == "RS" ? context.otherBytes : context.cacheBytes) += bytes;
    }
    // Beside a GPU's, the CPU's buffer is small, and takes nothing of the GPU's share.
    const double onCpu = computeBytes.take("CPU");
    const double onGpu = std::accumulate(computeBytes.cbegin(), computeBytes.cend(), 0.0);
    context.otherBytes += onGpu > 0 ? onGpu : onCpu;
    return context;
}

} // namespace

LoggedMemory readLoggedMemory(const QString& lines)
{
    const SizeWording& wording = wordingOf(lines);
    constexpr double mostBytes = 4e12;
    QList<QRegularExpressionMatch> starts;
    for (const QRegularExpressionMatch& match : wording.window.globalMatch(lines, startOfRealLoad(lines)))
        starts << match;
    if (starts.isEmpty())
        return {};
    const auto sizesAt = [&](qsizetype index) {
        const qsizetype end = index + 1 < starts.size() ? starts[index + 1].capturedStart() : lines.size();
        return sizesOfContext(lines.first(end).mid(starts[index].capturedStart()), wording);
    };
    // The model comes first, and then its draft model.
    const LoggedContext own = sizesAt(0);
    const LoggedContext draft = starts.size() > 1 ? sizesAt(1) : LoggedContext();
    const double buffers = own.otherBytes + draft.cacheBytes + draft.otherBytes;
    if (own.cacheBytes <= 0 || own.cacheBytes + buffers > mostBytes)
        return {};
    return {std::llround(own.cacheBytes), starts.first().captured(1).toInt(),
            buffers > 0 ? std::optional<qint64>(std::llround(buffers)) : std::nullopt};
}

Offload readOffload(const QString& lines, const QStringList& arguments, std::optional<int> layers)
{
    static const QRegularExpression offloaded(R"(offloaded (\d+)/(\d+) layers to GPU)");
    const qsizetype endOfFit = startOfRealLoad(lines);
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
