#include "models/analysis/visit_findings.h"

#include "models/common/text.h"
#include "models/plan/secrets.h"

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

/// The settings that only one kind of server has.
Findings particularFindings(const ServerRecord& server)
{
    Findings findings;
    if (server.settings.value("speculation") == "unknown" && !server.speculative)
        findings << Finding{FindingCode::SpeculationUnknown, "The server does not say whether it speculates."};
    if (flagValue(server.arguments, {"--pflash"}).value_or(server.settings.value("pflash", "off")) != "off")
        findings << Finding{FindingCode::PromptCompressed, "The server is set up to compress long prompts."};
    if (const int others = server.settings.value("other_nodes").toInt(); others > 0) {
        findings << Finding{FindingCode::OtherMachines,
                            text("The model ran on %1, with %2 other than the one that was asked.",
                                 counted(server.settings.value("nodes").toInt(), "node"), others)};
    }
    return findings;
}

bool poolsNgrams(const ServerRecord& server)
{
    const QString kinds = server.settings.value("speculative.types") + server.settings.value("speculative.type") +
                          flagValue(server.arguments, {"--spec-type"}).value_or(QString());
    return kinds.contains("ngram-mod") || kinds.contains("ngram_mod");
}

std::optional<Finding> partialReplay(const TrialResult& stream)
{
    // Every server reads the last few tokens again, and many round down to a small block.
    constexpr int smallBlock = 256;
    const TrialFigures& figures = stream.figures;
    if (stream.cacheProof == CacheProof::None || !figures.promptTokens || !figures.cachedTokens)
        return std::nullopt;
    const int repeated = *figures.promptTokens - cacheExpectationOf(*stream.record).newTokens;
    const int readAgain = repeated - *figures.cachedTokens;
    if (readAgain <= std::max(smallBlock, repeated / 20))
        return std::nullopt;
    return Finding{FindingCode::PartialReplay, text("%1 of %2 repeated tokens were read again.", readAgain, repeated)};
}

} // namespace

Findings modeFindings(const RoundResult& round)
{
    const TrialResult& stream = round.streams.front();
    const ServerRecord& server = stream.visit->server;
    const CacheExpectation expected = cacheExpectationOf(*stream.record);
    Findings findings;
    if (round.status != Status::Accepted || stream.record->isStepOfPass())
        return findings;
    if (startsCold(stream.record->cell.mode) && server.dialect == "llama-swap")
        findings << Finding{FindingCode::CoarseStart, "The model was started through llama-swap."};
    if (expected.isReplay() && !expected.addsTurn() && poolsNgrams(server))
        findings << Finding{FindingCode::DraftedReplay, "The server speculates with ngram-mod."};
    if (const auto partial = expected.isReplay() ? partialReplay(stream) : std::nullopt)
        findings << *partial;
    return findings;
}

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
    Findings findings = particularFindings(server);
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
