#include "models/analysis/visit_findings.h"

#include "models/common/text.h"

namespace twinbench {
namespace {

QString describeMachine(const MachineIdentity& machine)
{
    QStringList parts{machine.chip, machine.os};
    if (machine.cores)
        parts << counted(*machine.cores, "core");
    if (machine.memoryBytes)
        parts << sizeText(machine.memoryBytes);
    parts.removeAll("");
    return parts.isEmpty() ? machine.name : text("%1 (%2)", machine.name, parts.join(", "));
}

std::optional<QString> serverChange(const Visit& first, const Visit& visit)
{
    const ServerRecord& before = first.server;
    const ServerRecord& now = visit.server;
    // Nothing is known of a server whose record was damaged.
    if (before == ServerRecord{.row = before.row})
        return std::nullopt;
    if (before.dialect != now.dialect || before.version != now.version)
        return text("The row began on %1 %2 and went on with %3 %4.", before.dialect, before.version, now.dialect,
                    now.version);
    const bool hasOtherDigest = before.digest != now.digest && !before.digestSkipped && !now.digestSkipped;
    if (hasOtherDigest || before.weightsBytes != now.weightsBytes || before.label != now.label)
        return "The row went on with other weights than it began with.";
    if (before.slotCount != now.slotCount || before.settings != now.settings || before.speculative != now.speculative)
        return "The row went on with other server settings than it began with.";
    const bool runIsKnown = first.run.machine != MachineIdentity();
    if (runIsKnown && first.run.promptFileHash != visit.run.promptFileHash)
        return "The row went on with another prompt text than it began with.";
    return std::nullopt;
}

std::optional<Finding> offloadFinding(const Visit& visit)
{
    const Offload& offload = visit.server.offload;
    if (offload.untold)
        return Finding{FindingCode::OffloadUntold, "The server's log does not say which layers are on the GPU."};
    if (offload.gpuLayers == 0) {
        // Without a GPU, that is where they belong.
        return visit.run.machine.hasGpu() ? std::optional(Finding{FindingCode::OnCpu, "No layer was on the GPU."})
                                          : std::nullopt;
    }
    if (offload.gpuLayers && offload.gpuLayers < offload.layers)
        return Finding{FindingCode::OnCpu,
                       text("Only %1 of %2 layers were on the GPU.", *offload.gpuLayers, *offload.layers)};
    if (offload.tensorsOnCpu)
        return Finding{FindingCode::OnCpu, "Experts or other tensors were kept on the CPU."};
    // Ollama tells the share itself.
    if (const QString share = visit.server.settings.value("on_gpu");
        !share.isEmpty() && share != "100%" && (share != "0%" || visit.run.machine.hasGpu()))
        return Finding{FindingCode::OnCpu, text("Only %1 of the model was on the GPU.", oneLine(share, 10))};
    return std::nullopt;
}

} // namespace

std::optional<QString> machineChange(const MachineIdentity& before, const MachineIdentity& now)
{
    // A session whose run record was damaged does not know its machine.
    if (before == MachineIdentity() || now == MachineIdentity() || describeMachine(before) == describeMachine(now))
        return std::nullopt;
    return text("The session began on %1 and went on with %2.", describeMachine(before), describeMachine(now));
}

Findings visitFindings(const Visit& visit, const Visit& first)
{
    constexpr qint64 largeCacheBytes = 2'000'000'000;
    const ServerRecord& server = visit.server;
    Findings findings;
    if (const auto change = serverChange(first, visit))
        findings << Finding{FindingCode::ServerChanged, *change};
    if (!server.otherModels.isEmpty())
        findings << Finding{FindingCode::Hoarding,
                            text("The server also held %1 in memory.", server.otherModels.join(", "))};
    else if (server.heldCacheBytes > largeCacheBytes)
        findings << Finding{FindingCode::Hoarding,
                            text("The server held %1 of old prompt caches.", sizeText(server.heldCacheBytes))};
    if (const auto offloaded = offloadFinding(visit))
        findings << *offloaded;
    if (server.digestSkipped)
        findings << Finding{FindingCode::HashSkipped, "Hashing the weights was skipped."};
    if (server.roundTripMs) {
        findings << Finding{FindingCode::OverNetwork, text("It was measured over the network, with a round trip of %1.",
                                                           durationText(server.roundTripMs))};
    }
    return findings;
}

} // namespace twinbench
