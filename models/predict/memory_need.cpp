#include "models/predict/memory_need.h"

#include "models/analysis/family.h"
#include "models/common/text.h"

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

} // namespace

std::optional<double> kvCacheBytes(const ModelShape& shape, int tokens, const QStringList& arguments)
{
    if (!shape.kvBytesPerToken)
        return std::nullopt;
    const double keyBits = cacheBits(arguments, {"-ctk", "--cache-type-k", "--kv-bits", "--kv-cache-dtype"});
    const double valueBits = cacheBits(arguments, {"-ctv", "--cache-type-v", "--kv-bits", "--kv-cache-dtype"});
    const double slidingTokens = std::min(tokens, shape.slidingWindow.value_or(0));
    const double bytes = static_cast<double>(*shape.kvBytesPerToken) * tokens +
                         static_cast<double>(shape.slidingKvBytesPerToken.value_or(0)) * slidingTokens;
    // The shape's sizes assume 16 bits for keys and 16 for values.
    return bytes * (keyBits + valueBits) / 32;
}

std::optional<double> usableMemoryBytes(const MachineIdentity& machine)
{
    if (!machine.memoryBytes)
        return std::nullopt;
    const auto total = static_cast<double>(*machine.memoryBytes);
    return total - std::min(total / 10, 8e9);
}

std::optional<Finding> MemoryBudget::excess(int tokens, int streams) const
{
    const auto usable = usableMemoryBytes(machine);
    const auto cache = kvCacheBytes(shape, tokens, arguments);
    // Other machines hold part of a model that is spread over RPC.
    if (!usable || !cache || !weightsBytes || arguments.contains("--rpc") ||
        static_cast<double>(*weightsBytes) + *cache * streams <= *usable)
        return std::nullopt;
    const auto size = [](double bytes) { return sizeText(std::llround(std::min(bytes, 1e18))); };
    return Finding{FindingCode::TooBig, text("%1 of weights and %2 of KV cache exceed the %3 of usable memory.",
                                             sizeText(weightsBytes), size(*cache * streams), size(*usable))};
}

MemoryBudget budgetOf(const ServerRecord& server, const MachineIdentity& machine)
{
    // A server on the network runs on another machine, whose memory is unknown.
    return {server.shape, server.weightsBytes, server.arguments, server.roundTripMs ? MachineIdentity() : machine};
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
    row.contexts->removeIf(
        [&](int tier) { return !row.runAnyway.contains(tier) && budget.excess(tier + plan.outputTokens, streams); });
    return row;
}

} // namespace twinbench
