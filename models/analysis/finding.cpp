#include "models/analysis/finding.h"

#include <algorithm>

namespace twinbench {

CodeInfo infoOf(FindingCode code)
{
    constexpr Status marked = Status::Accepted;
    constexpr Status excluded = Status::Excluded;
    constexpr Status failed = Status::Failed;
    constexpr Status skipped = Status::Skipped;
    switch (code) {
    case FindingCode::CacheHit:
        return {excluded, true, "The server reused part of an earlier prompt.",
                "If it keeps happening, look for a proxy or template that adds a fixed prefix."};
    case FindingCode::CacheUnproven:
        return {
            marked, false, "The server has no cache counter, it never rose on a replay, or the figure is imported.",
            "Turn on its cached-token report, or name its log in the plan (Ollama before 0.30 needs OLLAMA_DEBUG=1)."};
    case FindingCode::ReplayNotCached:
        return {excluded, true, "The prefix cache is off, too small, or cannot serve this model or length.",
                "Turn prefix caching on, or measure only the uncached mode."};
    case FindingCode::Truncated:
        return {excluded, false, "The server cut the prompt to fit its context window.",
                "Raise the server's context length."};
    case FindingCode::OffTier:
        return {marked, false, "The text could not be fitted to the tier, or the context window left too little room.",
                "Read the true length in prompt_tokens; choose a larger tier or context window."};
    case FindingCode::ShortOutput:
        return {
            marked, true, "The model stopped early, or too few tokens were asked for.",
            "Ask for 16 or more tokens; where EOS cannot be turned off, try a prompt file that invites a long reply."};
    case FindingCode::BufferedStream:
        return {excluded, true, "The server or a proxy held the reply back and sent it at once.",
                "Connect to the server directly, or turn response buffering off."};
    case FindingCode::EarlyEvent:
        return {excluded, true, "The server sent fixed text, such as a think tag, before it ran the model.",
                "Turn that prefix off, or use the server's completions endpoint."};
    case FindingCode::MultiTokenEvents:
        return {marked, false, "Speculation, a stream interval or partial characters put several tokens in one event.",
                "Rates use the server's count. If it hides some tokens, such as reasoning, turn that off: decode would "
                "read too high."};
    case FindingCode::Speculative:
        return {marked, false, "A draft model is at work, so decode depends on the text.",
                "Compare it only with rows that speculate too."};
    case FindingCode::SyntheticPrompt:
        return {marked, false, "Drafts are accepted at another rate on random prompts than on real text.",
                "Set prompt_file to text like your own work."};
    case FindingCode::TokensEstimated:
        return {marked, false, "The server sent no token counts.",
                "Treat the rates as estimates, or turn its usage report on."};
    case FindingCode::Contended:
        return {excluded, true, "Another client used the server.",
                "Stop the other client, or measure a server of your own."};
    case FindingCode::ModelReloaded:
        return {excluded, true, "The model was evicted, had gone to sleep, or another client asked for other settings.",
                "Keep the model loaded and other clients away."};
    case FindingCode::ServerOverhead:
        return {marked, false, "Time went to queueing, tokenising or saving caches.",
                "Read the server's own prefill rate beside ours, and check its log."};
    case FindingCode::OverContext:
        return {failed, false, "Prompt and output do not fit the server's context window.",
                "Raise the server's context length, or choose a smaller tier."};
    case FindingCode::ServerError:
        return {failed, false, "The server refused the request, broke down or did not start.",
                "Check the server's log."};
    case FindingCode::CutStream:
        return {failed, true, "The server crashed, or something closed the connection.", "Check the server's log."};
    case FindingCode::Stalled:
        return {failed, false, "The server hung, or is swapping.", "Check its log and the machine's memory."};
    case FindingCode::OutOfMemory:
        return {failed, false, "Weights and KV cache did not fit in memory.",
                "Choose a smaller tier or quant, or a quantised KV cache."};
    case FindingCode::TooSlow:
        return {skipped, false, "The smaller tiers predict a TTFT above the plan's limit.",
                "Raise or remove max_ttft_s."};
    case FindingCode::TooBig:
        return {skipped, false,
                "The cell is beyond the server's context window, the machine's memory or the prompt file.",
                "Raise that limit, or choose a smaller tier or quant."};
    case FindingCode::NoColdStart:
        return {skipped, false, "This server can be neither restarted nor made to unload its model.",
                "Let Twinbench launch it, with launch in place of url."};
    case FindingCode::NotEvicted:
        return {excluded, true, "Another process holds the weights in memory, or their file is not known or not yours.",
                "Quit other servers that use this model, or measure without evicting."};
    case FindingCode::Slept:
        return {excluded, true, "The lid was closed, or the machine was told to sleep.",
                "Keep it awake and on mains power."};
    case FindingCode::Drift:
        return {marked, false, "Heat, memory pressure or other load changed while the sweep ran.",
                "Let the machine rest and measure again, with a cool-down between trials or with several launches."};
    case FindingCode::OffCurve:
        return {marked, false, "Memory left wired by a killed server, swapping, or other load while this cell ran.",
                "Measure it again, after a restart if a server was killed. It is left out of predictions."};
    case FindingCode::MachineUnhealthy:
        return {excluded, true, "The machine slowed down at some time between two hardware checks.",
                "Follow the next step in Health, then resume: these trials are measured again."};
    case FindingCode::MachineSuspect:
        return {marked, false, "The machine was not well when the sweep went on, so the figures may be low.",
                "Follow the next step in Health, and measure again after a clean check."};
    case FindingCode::MachineBusy:
        return {marked, false, "Other processes competed with the server.", "Quit them and measure again."};
    case FindingCode::MemoryPressure:
        return {marked, false, "Memory ran short, so the system compressed or swapped it.",
                "Quit other programs and servers, or choose a smaller tier or quant."};
    case FindingCode::Thermal:
        return {marked, false, "The machine was hot enough to lower its clocks.",
                "Let it cool, and measure again with a cool-down between trials."};
    case FindingCode::RanInTurn:
        return {marked, false,
                "The server has too few slots, or prefill took so long that the streams never decoded together.",
                "Give it more slots (-np, OLLAMA_NUM_PARALLEL), or ask for more output tokens."};
    case FindingCode::RoundIncomplete:
        return {excluded, false, "The load was not the one planned, since another stream of the round was dropped.",
                "See that stream's findings."};
    case FindingCode::ContextLimitChanged:
        return {excluded, false, "The server was restarted with another context length, which changes its speed.",
                "Only the trials under the latest context window are pooled."};
    case FindingCode::ServerChanged:
        return {marked, false, "The server, its weights or the prompt file changed between two parts of the session.",
                "Run the plan again as a new session."};
    case FindingCode::MachineChanged:
        return {marked, false, "The session was resumed on another machine or system version.",
                "Run the plan again as a new session."};
    case FindingCode::Hoarding:
        return {marked, false, "Other models or old caches take memory that this one may need.",
                "Unload them, or restart the server with a smaller cache."};
    case FindingCode::OverNetwork:
        return {marked, false, "The network is inside every time, and nothing is known of the server's machine.",
                "Run Twinbench on that machine."};
    case FindingCode::ExcludedByHand:
        return {excluded, false, "The analyst left it out.", "Undo the exclusion to pool it again."};
    }
    Q_UNREACHABLE();
}

QString headingOf(FindingCode code)
{
    switch (code) {
    case FindingCode::CacheHit:
        return "Part of a new prompt came from the cache";
    case FindingCode::CacheUnproven:
        return "Nothing shows whether the cache was used";
    case FindingCode::ReplayNotCached:
        return "A repeated prompt was not in the cache";
    case FindingCode::Truncated:
        return "The server cut the prompt short";
    case FindingCode::OffTier:
        return "The prompt was not the planned length";
    case FindingCode::ShortOutput:
        return "The reply was too short";
    case FindingCode::BufferedStream:
        return "The reply was held back and sent at once";
    case FindingCode::EarlyEvent:
        return "Text arrived before the model had run";
    case FindingCode::MultiTokenEvents:
        return "Several tokens arrived at a time";
    case FindingCode::Speculative:
        return "A draft model was at work";
    case FindingCode::SyntheticPrompt:
        return "A draft model ran on a random prompt";
    case FindingCode::TokensEstimated:
        return "Token counts are estimates";
    case FindingCode::Contended:
        return "Another client was using the server";
    case FindingCode::ModelReloaded:
        return "The model had to be loaded again";
    case FindingCode::ServerOverhead:
        return "Much of the wait was not spent on the prompt";
    case FindingCode::OverContext:
        return "The prompt did not fit the context window";
    case FindingCode::ServerError:
        return "The server failed";
    case FindingCode::CutStream:
        return "The reply broke off";
    case FindingCode::Stalled:
        return "The server stopped answering";
    case FindingCode::OutOfMemory:
        return "The server ran out of memory";
    case FindingCode::TooSlow:
        return "Left out as too slow";
    case FindingCode::TooBig:
        return "Left out as too big";
    case FindingCode::NoColdStart:
        return "This server cannot be started cold";
    case FindingCode::NotEvicted:
        return "The weights stayed in memory";
    case FindingCode::Slept:
        return "The machine went to sleep";
    case FindingCode::Drift:
        return "Speed drifted during the sweep";
    case FindingCode::OffCurve:
        return "A figure lies off its curve";
    case FindingCode::MachineUnhealthy:
        return "The machine slowed down during the sweep";
    case FindingCode::MachineSuspect:
        return "The hardware check found a fault";
    case FindingCode::MachineBusy:
        return "Other programs were using the CPU";
    case FindingCode::MemoryPressure:
        return "Memory ran short";
    case FindingCode::Thermal:
        return "The machine was hot";
    case FindingCode::RanInTurn:
        return "Streams had to take turns";
    case FindingCode::RoundIncomplete:
        return "Another stream of the round was dropped";
    case FindingCode::ContextLimitChanged:
        return "The context window changed part-way";
    case FindingCode::ServerChanged:
        return "The server changed part-way";
    case FindingCode::MachineChanged:
        return "The machine changed part-way";
    case FindingCode::Hoarding:
        return "The server held other models or old caches";
    case FindingCode::OverNetwork:
        return "The server was reached over the network";
    case FindingCode::ExcludedByHand:
        return "You excluded a trial";
    }
    Q_UNREACHABLE();
}

bool hasCode(const Findings& findings, FindingCode code)
{
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) { return finding.code == code; });
}

void mergeFindings(Findings& into, const Findings& more)
{
    for (const Finding& finding : more) {
        if (!hasCode(into, finding.code))
            into << finding;
    }
}

Status statusOf(const Findings& findings)
{
    Status status = Status::Accepted;
    for (const Finding& finding : findings)
        status = std::max(status, infoOf(finding.code).effect);
    return status;
}

QStringList codesOf(const Findings& findings)
{
    QStringList codes;
    for (const Finding& finding : findings)
        codes << nameOf(finding.code);
    return codes;
}

} // namespace twinbench
