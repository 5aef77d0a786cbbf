#include "models/analysis/finding.h"

#include <algorithm>

namespace twinbench {

CodeInfo infoOf(Code code)
{
    constexpr Status marked = Status::Accepted;
    constexpr Status excluded = Status::Excluded;
    constexpr Status failed = Status::Failed;
    constexpr Status skipped = Status::Skipped;
    switch (code) {
    case Code::CacheHit:
        return {excluded, true, "The server reused part of an earlier prompt.",
                "If it keeps happening, look for a proxy or template that adds a fixed prefix."};
    case Code::CacheUnproven:
        return {
            marked, false, "The server has no cache counter, it never rose on a replay, or the figure is imported.",
            "Turn on its cached-token report, or name its log in the plan (Ollama before 0.30 needs OLLAMA_DEBUG=1)."};
    case Code::ReplayNotCached:
        return {excluded, true, "The prefix cache is off, too small, or cannot serve this model or length.",
                "Turn prefix caching on, or measure only the uncached mode."};
    case Code::Truncated:
        return {excluded, false, "The server cut the prompt to fit its window.", "Raise the server's context length."};
    case Code::OffTier:
        return {marked, false, "The text could not be fitted to the tier, or the window left too little room.",
                "Read the true length in prompt_tokens; choose a larger tier or window."};
    case Code::ShortOutput:
        return {
            marked, true, "The model stopped early, or too few tokens were asked for.",
            "Ask for 16 or more tokens; where EOS cannot be turned off, try a prompt file that invites a long reply."};
    case Code::BufferedStream:
        return {excluded, true, "The server or a proxy held the reply back and sent it at once.",
                "Connect to the server directly, or turn response buffering off."};
    case Code::EarlyEvent:
        return {excluded, true, "The server sent fixed text, such as a think tag, before it ran the model.",
                "Turn that prefix off, or use the server's completions endpoint."};
    case Code::MultiTokenEvents:
        return {marked, false, "Speculation, a stream interval or partial characters put several tokens in one event.",
                "Rates use the server's count. If it hides some tokens, such as reasoning, turn that off: decode would "
                "read too high."};
    case Code::Speculative:
        return {marked, false, "A draft model is at work, so decode depends on the text.",
                "Compare it only with rows that speculate too."};
    case Code::SyntheticPrompt:
        return {marked, false, "Drafts are accepted at another rate on random prompts than on real text.",
                "Set prompt_file to text like your own work."};
    case Code::TokensEstimated:
        return {marked, false, "The server sent no token counts.",
                "Treat the rates as estimates, or turn its usage report on."};
    case Code::Contended:
        return {excluded, true, "Another client used the server.",
                "Stop the other client, or measure a server of your own."};
    case Code::ModelReloaded:
        return {excluded, true, "The model was evicted, had gone to sleep, or another client asked for other settings.",
                "Keep the model loaded and other clients away."};
    case Code::ServerOverhead:
        return {marked, false, "Time went to queueing, tokenising or saving caches.",
                "Read the server's own prefill rate beside ours, and check its log."};
    case Code::OverContext:
        return {failed, false, "Prompt and output do not fit the server's window.",
                "Raise the server's context length, or choose a smaller tier."};
    case Code::ServerError:
        return {failed, false, "The server refused the request, broke down or did not start.",
                "Check the server's log."};
    case Code::CutStream:
        return {failed, true, "The server crashed, or something closed the connection.", "Check the server's log."};
    case Code::Stalled:
        return {failed, false, "The server hung, or is swapping.", "Check its log and the machine's memory."};
    case Code::OutOfMemory:
        return {failed, false, "Weights and KV cache did not fit in memory.",
                "Choose a smaller tier or quant, or a quantised KV cache."};
    case Code::TooSlow:
        return {skipped, false, "The smaller tiers predict a TTFT above the plan's limit.",
                "Raise or remove max_ttft_s."};
    case Code::TooBig:
        return {skipped, false, "The cell is beyond the server's window, the machine's memory or the prompt file.",
                "Raise that limit, or choose a smaller tier or quant."};
    case Code::NoColdStart:
        return {skipped, false, "This server can be neither restarted nor made to unload its model.",
                "Let Twinbench launch it, with launch in place of url."};
    case Code::NotEvicted:
        return {excluded, true, "Another process holds the weights in memory, or their file is not known or not yours.",
                "Quit other servers that use this model, or measure without evicting."};
    case Code::Slept:
        return {excluded, true, "The lid was closed, or the machine was told to sleep.",
                "Keep it awake and on mains power."};
    case Code::Drift:
        return {marked, false, "Heat, memory pressure or other load grew while the row ran.",
                "Let the machine rest and measure again, with a cool-down between trials."};
    case Code::OffCurve:
        return {marked, false, "Memory left wired by a killed server, swapping, or other load while this cell ran.",
                "Measure it again, after a restart if a server was killed. It is left out of predictions."};
    case Code::MachineUnhealthy:
        return {excluded, true, "The machine slowed down at some time between two hardware checks.",
                "Follow the next step in Health, then resume: these trials are measured again."};
    case Code::MachineSuspect:
        return {marked, false, "The machine was not well when the sweep went on, so the figures may be low.",
                "Follow the next step in Health, and measure again after a clean check."};
    case Code::MachineBusy:
        return {marked, false, "Other processes competed with the server.", "Quit them and measure again."};
    case Code::MemoryPressure:
        return {marked, false, "Memory ran short, so the system compressed or swapped it.",
                "Quit other programs and servers, or choose a smaller tier or quant."};
    case Code::Thermal:
        return {marked, false, "The machine was hot enough to lower its clocks.",
                "Let it cool, and measure again with a cool-down between trials."};
    case Code::RanInTurn:
        return {marked, false,
                "The server has too few slots, or prefill took so long that the streams never decoded together.",
                "Give it more slots (-np, OLLAMA_NUM_PARALLEL), or ask for more output tokens."};
    case Code::RoundIncomplete:
        return {excluded, false, "The load was not the one planned, since another stream of the round was dropped.",
                "See that stream's findings."};
    case Code::WindowChanged:
        return {excluded, false, "The server was restarted with another context length, which changes its speed.",
                "Only the trials under the latest window are pooled."};
    case Code::ServerChanged:
        return {marked, false, "The server, its weights or the prompt file changed between two parts of the session.",
                "Run the plan again as a new session."};
    case Code::MachineChanged:
        return {marked, false, "The session was resumed on another machine or system version.",
                "Run the plan again as a new session."};
    case Code::Hoarding:
        return {marked, false, "Other models or old caches take memory that this one may need.",
                "Unload them, or restart the server with a smaller cache."};
    case Code::OverNetwork:
        return {marked, false, "The network is inside every time, and nothing is known of the server's machine.",
                "Run Twinbench on that machine."};
    case Code::ExcludedByHand:
        return {excluded, false, "The analyst left it out.", "Undo the exclusion to pool it again."};
    }
    Q_UNREACHABLE();
}

bool hasCode(const Findings& findings, Code code)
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
