#include "models/predict/memory_need.h"

#include "models/analysis/family.h"
#include "models/common/text.h"
#include "models/plan/launch_command.h"
#include "models/plan/plays.h"
#include "models/plan/secrets.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// The bits per value of the KV cache, as set by the last of these flags; 16 without one.
double cacheBits(const QStringList& arguments, const QStringList& flags)
{
    double bits = 16;
    for (qsizetype index = 0; index < arguments.size(); ++index) {
        const QString& argument = arguments[index];
        if (flags.contains(argument.section('=', 0, 0)))
            bits = bitsPerWeight(argument.contains('=') ? argument.section('=', 1) : arguments.value(index + 1))
                       .value_or(16);
    }
    return bits;
}

QString roundedSize(double bytes)
{
    return sizeText(std::llround(std::min(bytes, 1e18)));
}

int countAfter(const QStringList& arguments, const QStringList& flags, int usual)
{
    bool isCount = false;
    const int count = flagValue(arguments, flags).value_or("").toInt(&isCount);
    return isCount && count >= 0 ? count : usual;
}

/// A rough figure: published logs show about 500 MiB at the usual 512 tokens a step.
double computeBufferBytes(const QStringList& arguments)
{
    return countAfter(arguments, {"-ub", "--ubatch-size"}, 512) * double{1 << 20};
}

/// A sliding-window cache cannot be rewound, so the server copies it every 8,192 tokens and twice near a prompt's end.
/// The copies are not the GPU's.
double checkpointBytes(const ModelShape& shape, int tokens, const QStringList& arguments)
{
    if (arguments.contains("--swa-full"))
        return 0;
    const int copies =
        std::min(countAfter(arguments, {"-ctxcp", "--ctx-checkpoints", "--swa-checkpoints"}, 32), 2 + tokens / 8192);
    ModelShape sliding = shape;
    sliding.kvBytesPerToken = 0;
    return copies * *kvCacheBytes(sliding, tokens, arguments);
}

/// mlx_lm.server keeps the caches of earlier requests beside those at work. The trials of a cell leave at least two
/// for each stream, unless it keeps fewer or evicts them by size.
int keptCaches(const QStringList& arguments, int streams)
{
    if (flagValue(arguments, {"--prompt-cache-bytes"}))
        return 0;
    return std::min(countAfter(arguments, {"--prompt-cache-size"}, 0), 2 * streams);
}

/// Whether the arguments give part of the work to the CPU on purpose. How much then stays with the GPU is unknown.
bool sharesWithCpu(const QStringList& arguments)
{
    // People write 99 or more to mean all layers.
    constexpr int allLayers = 99;
    return countAfter(arguments, {"-ngl", "--gpu-layers", "--n-gpu-layers"}, allLayers) < allLayers ||
           arguments.contains("-cmoe") || arguments.contains("--cpu-moe") ||
           flagValue(arguments, {"-dev", "--device"}) == "none" ||
           flagValue(arguments, {"-ncmoe", "--n-cpu-moe", "-ot", "--override-tensor"}).value_or("0") != "0" ||
           flagValue(arguments, {"-fit", "--fit"}) == "on";
}

} // namespace

std::optional<double> kvCacheBytes(const ModelShape& shape, int tokens, const QStringList& arguments)
{
    if (!shape.kvBytesPerToken)
        return std::nullopt;
    const double keyBits = cacheBits(arguments, {"-ctk", "--cache-type-k", "--kv-bits", "--kv-cache-dtype"});
    const double valueBits = cacheBits(arguments, {"-ctv", "--cache-type-v", "--kv-bits", "--kv-cache-dtype"});
    const double slidingTokens =
        arguments.contains("--swa-full") ? tokens : std::min(tokens, shape.slidingWindow.value_or(0));
    const double bytes = static_cast<double>(*shape.kvBytesPerToken) * tokens +
                         static_cast<double>(shape.slidingKvBytesPerToken.value_or(0)) * slidingTokens;
    // The shape's sizes assume 16 bits for keys and 16 for values.
    return tokens < countAfter(arguments, {"--quantized-kv-start"}, 0) ? bytes : bytes * (keyBits + valueBits) / 32;
}

std::optional<double> usableMemoryBytes(const MachineIdentity& machine)
{
    if (!machine.memoryBytes)
        return std::nullopt;
    const auto total = static_cast<double>(*machine.memoryBytes);
    return total - std::min(total / 10, 8e9);
}

std::optional<double> MemoryBudget::cacheBytes(int tokens) const
{
    const auto estimate = kvCacheBytes(shape, tokens, arguments);
    if (!estimate || !logged.cacheBytes || !(logged.cacheTokens >= slotCount))
        return estimate;
    const double told = static_cast<double>(*logged.cacheBytes) / slotCount;
    const double expected = *kvCacheBytes(shape, *logged.cacheTokens / slotCount, arguments);
    if (expected <= 0)
        return estimate;
    // The log gives the size at one window. What it holds beyond the estimate may be padding, which does not grow.
    return std::min(*estimate * told / expected, *estimate + std::max(0.0, told - expected));
}

std::optional<Finding> MemoryBudget::excess(int tokens, int streams) const
{
    const auto usable = usableMemoryBytes(machine);
    const auto ofStream = cacheBytes(tokens);
    // Other machines hold part of a model that is spread over RPC.
    if (!ofStream || !weightsBytes || arguments.contains("--rpc"))
        return std::nullopt;
    const int kept = keptCaches(arguments, streams);
    const double cache = *ofStream * (streams + kept);
    const auto weights = static_cast<double>(*weightsBytes - shape.lookupTableBytes.value_or(0) + helperWeightsBytes);
    const double buffers = logged.bufferBytes ? static_cast<double>(*logged.bufferBytes)
                           : isLlamaCpp       ? computeBufferBytes(arguments)
                                              : 0;
    const double checkpoints = isLlamaCpp ? checkpointBytes(shape, tokens, arguments) * streams : 0;
    const auto needs = [&](double more, double limit) {
        const QString caches =
            text("%1 of KV cache", roundedSize(cache)) +
            (kept > 0 ? text(" (with %1 kept by --prompt-cache-size)", counted(kept, "earlier prompt")) : QString());
        const bool buffersTipIt = weights + cache <= limit;
        return buffersTipIt
                   ? text("%1 of weights, %2 and about %3 of buffers", roundedSize(weights), caches, roundedSize(more))
                   : text("%1 of weights and %2", roundedSize(weights), caches);
    };
    const double onGpu = weights + cache + buffers;
    if (usable && onGpu + checkpoints > *usable) {
        return Finding{FindingCode::TooBig, text("%1 exceed the %2 of usable memory.",
                                                 needs(buffers + checkpoints, *usable), roundedSize(*usable))};
    }
    if (!machine.gpuMemoryBytes || sharesWithCpu(arguments) || onGpu <= static_cast<double>(*machine.gpuMemoryBytes))
        return std::nullopt;
    return Finding{FindingCode::TooBig,
                   text("%1 exceed the GPU's share of memory. %2",
                        needs(buffers, static_cast<double>(*machine.gpuMemoryBytes)), gpuLimitAdvice(machine, onGpu))};
}

MemoryBudget budgetOf(const ServerRecord& server, const MachineIdentity& machine, const TextMap& environment)
{
    QStringList arguments = withArgumentsFromEnvironment(server.arguments, environment);
    // What the server says it applied is surer than what it was asked for.
    for (const auto& [setting, flag] : {std::pair("cache_type_k", "-ctk"), {"cache_type_v", "-ctv"}}) {
        if (server.settings.contains(setting))
            arguments << flag << server.settings.value(setting);
    }
    // A server on the network runs on another machine, whose memory is unknown.
    return {server.shape,
            server.weightsBytes,
            arguments,
            server.roundTripMs ? MachineIdentity() : machine,
            server.helperWeightsBytes.value_or(0),
            launchesLlamaServer(server.arguments),
            server.loggedMemory,
            std::max(1, server.slotCount.value_or(1))};
}

TextMap environmentOf(const Plan& plan, const RowSpec& row)
{
    TextMap environment = plan.servers.value(row.server).env;
    environment.insert(row.setup.env);
    return environment;
}

bool hasMoreGpuMemory(const MachineIdentity& now, const MachineIdentity& before)
{
    return before.gpuMemoryBytes && now.gpuMemoryBytes > before.gpuMemoryBytes;
}

QString gpuLimitAdvice(const MachineIdentity& machine, double neededBytes)
{
    if (!machine.gpuMemoryBytes)
        return {};
    const QString limit = text("Metal lets the GPU use %1", sizeText(machine.gpuMemoryBytes));
    constexpr double headroom = 1 << 30;
    // The advice stops at the usable memory: the system must keep its share, or the Mac stops responding.
    const double usable = usableMemoryBytes(machine).value_or(neededBytes);
    const double wanted = neededBytes > 0 ? std::min(neededBytes + headroom, usable) : usable;
    if (wanted <= static_cast<double>(*machine.gpuMemoryBytes))
        return limit + '.';
    return text("%1; “sudo sysctl iogpu.wired_limit_mb=%2” raises that until the Mac restarts.", limit,
                QString::number(std::llround(wanted / (1 << 20))));
}

int tokensHeld(const CellKey& cell, int outputTokens)
{
    return cell.context + modeInfo(cell.mode).addedTokens + outputTokens;
}

RowSpec withFittingTiers(const Plan& plan, RowSpec row, const MemoryBudget& budget)
{
    const int streams =
        plan.concurrency.isEmpty() ? 1 : *std::max_element(plan.concurrency.begin(), plan.concurrency.end());
    row.contexts = plan.tiersOf(row);
    row.contexts->removeIf([&](int tier) {
        // A trace is not left out for the length of its last turns, since it can be cut.
        const bool grows = plan.playsConversations() && !plan.playsTrace();
        const int tokens =
            grows ? longestTurnOf(plan, {row.key, tier, plan.modes.first(), streams}) : tier + plan.outputTokens;
        return !row.runAnyway.contains(tier) && budget.excess(tokens, streams);
    });
    return row;
}

} // namespace twinbench
