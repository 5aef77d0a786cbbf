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
        return {
            excluded, true, "The server reused part of an earlier prompt, so prefill would read too fast.",
            "If it keeps happening, look for a proxy or chat template that puts the same text before every prompt."};
    case FindingCode::CacheUnproven:
        return {marked, false, "The server does not report cached tokens, or reports none even for a repeated prompt.",
                "Turn on the server's report of cached tokens, or name its log file in the plan. Ollama before 0.30 "
                "logs them only with OLLAMA_DEBUG=1."};
    case FindingCode::ReplayNotCached:
        return {excluded, true, "The server's prompt cache is off or too small, or does not work for this model.",
                "Turn the cache on, or measure new prompts only."};
    case FindingCode::Truncated:
        return {excluded, false, "The prompt was longer than the server's context window.",
                "Raise the server's context length, or choose a shorter context."};
    case FindingCode::OffTier:
        return {marked, false,
                "The text could not be cut to that many tokens, or the context window left too little room.",
                "Select a trial to see its true length, and raise the server's context length if it is tight."};
    case FindingCode::ShortOutput:
        return {marked, true, "The model stopped early, or too few tokens were asked for.",
                "Ask for 16 tokens or more. If the server cannot be told to keep going, use a prompt file that invites "
                "a long reply."};
    case FindingCode::BufferedStream:
        return {excluded, true, "The server or a proxy held the reply back and sent it at once.",
                "Connect to the server directly, or turn response buffering off."};
    case FindingCode::EarlyEvent:
        return {excluded, true,
                "The server sent fixed text, such as a think tag, before it ran the model, so the wait would read too "
                "short.",
                "Turn that text off, or use the server's completions endpoint."};
    case FindingCode::MultiTokenEvents:
        return {marked, false, "The server sends tokens in groups, as it does with a draft model or a stream interval.",
                "Speeds use the server's own token count. If it counts tokens that it does not send, such as hidden "
                "reasoning, turn those off, or decode reads too high."};
    case FindingCode::Speculative:
        return {marked, false, "With speculative decoding, speed depends on how easy the text is to guess.",
                "Compare it only with rows that use a draft model too."};
    case FindingCode::SyntheticPrompt:
        return {marked, false, "A draft model guesses random words at another rate than real text.",
                "Give the plan a prompt file with text like your own work."};
    case FindingCode::TokensEstimated:
        return {marked, false, "The server sent no token counts.",
                "Turn on its usage report, or read the speeds as estimates."};
    case FindingCode::Contended:
        return {excluded, true, "The server worked on someone else's request during the trial.",
                "Stop the other client, or let Twinbench launch a server of its own."};
    case FindingCode::ModelReloaded:
        return {excluded, true,
                "The server had unloaded the model: it was idle, needed the memory, or was asked for other settings.",
                "Keep the model loaded, and other clients away."};
    case FindingCode::ServerOverhead:
        return {marked, false, "The server spent time queueing, tokenising or saving its cache.",
                "Its own timer gives the prefill speed without that time. Start an attached llama-server with "
                "--cache-ram 0; for others, the log may say where the time went."};
    case FindingCode::OtherModel:
        return {failed, true,
                "The server was restarted or reloaded with other weights, or it passes requests on to another model.",
                "Put the row's model back and resume, or let Twinbench launch a server of its own."};
    case FindingCode::EmptyReply:
        return {failed, true,
                "Some servers answer so when a prompt exceeds their context window or their memory guard.",
                "Look in the server's log. Raise its context length or memory limit, or choose a shorter context."};
    case FindingCode::Suspended:
        return {excluded, true, "It was stopped, or its machine was frozen, so it could not see when tokens arrived.",
                "Leave it running during a sweep, and use Pause instead."};
    case FindingCode::HiddenReasoning:
        return {excluded, false,
                "The first text comes only after the model has reasoned unseen, so the wait is not the time to the "
                "first token.",
                "Make the server stream its reasoning, or turn reasoning off in the setup's request fields."};
    case FindingCode::CountMismatch:
        return {marked, false,
                "Some servers leave reasoning or the last token out of their count, and some cut tokens into several "
                "pieces.",
                "Decode speed uses the count that other evidence bears out, and is withheld if there is none."};
    case FindingCode::TimerMismatch:
        return {
            marked, false,
            "The server or a proxy delays tokens after they are made, or the server's timer leaves work out.",
            "Twinbench's figure is what a client gets. Connect directly, and set it beside the server's own figure."};
    case FindingCode::CacheMismatch:
        return {marked, false,
                "The server counts tokens as cached and still reads them again, or its cache is slow to restore.",
                "Look in the server's log for the tokens that it processed, and try without its disk cache."};
    case FindingCode::Bursts:
        return {marked, false,
                "A proxy or the server collects tokens before it sends them, the server speculates without saying so, "
                "or a busy machine held Twinbench up for a moment.",
                "If most trials have it, connect to the server directly, or turn response buffering off."};
    case FindingCode::LongGap:
        return {marked, false,
                "Swapping, another program or another request held the server up in the middle of a reply.",
                "Quit other programs, and measure again."};
    case FindingCode::OneBlock:
        return {marked, false,
                "The model writes a block of tokens at a time, as diffusion models do, or the server does not really "
                "stream.",
                "Ask for several blocks, such as 1,024 output tokens, to get a decode speed."};
    case FindingCode::TrialsDisagree:
        return {marked, false,
                "The server or the machine switches between speeds, or something disturbed some of the trials.",
                "Look at its single trials, and measure more of them."};
    case FindingCode::FlatTtft:
        return {marked, false,
                "The server probably cut the prompt short or took it from a cache, whatever its counts say.",
                "Check the server's context length, and look in its log for the tokens that it processed."};
    case FindingCode::OverContext:
        return {failed, false, "Prompt and reply together are longer than the server allows.",
                "Raise the server's context length, or choose a shorter context."};
    case FindingCode::ServerError:
        return {failed, false, "It refused the request, crashed or did not start.", "Look in the server's log."};
    case FindingCode::CutStream:
        return {failed, true, "The server crashed, or something closed the connection.", "Look in the server's log."};
    case FindingCode::Stalled:
        return {failed, false, "The server hung, or the machine is swapping.",
                "Look in the server's log, and at how much memory is free."};
    case FindingCode::OutOfMemory:
        return {failed, false, "The weights and the KV cache did not fit in memory together.",
                "Choose a shorter context, a smaller quant or a quantised KV cache."};
    case FindingCode::TooSlow:
        return {skipped, false,
                "Going by the shorter contexts, the first token would take longer than the plan allows.",
                "Raise or remove the plan's limit on the wait (max_ttft_s in a plan file)."};
    case FindingCode::TooBig:
        return {skipped, false, "Twinbench does not try what it expects not to fit.",
                "Raise that limit and run it again, or choose a smaller quant or a shorter context."};
    case FindingCode::NoColdStart:
        return {skipped, false, "Twinbench can neither restart this server nor make it unload its model.",
                "Let Twinbench launch the server itself."};
    case FindingCode::NotEvicted:
        return {excluded, true,
                "Another program has the weights open, or Twinbench cannot find or does not own their file.",
                "Quit other servers that use this model, or allow a start from memory."};
    case FindingCode::Slept:
        return {excluded, true, "The lid was closed, or the machine was told to sleep.",
                "Keep it awake and plugged in."};
    case FindingCode::Drift:
        return {marked, false, "Heat, memory or other programs changed the machine's speed while the sweep ran.",
                "Let the machine rest, then measure again with a pause between trials or with several launches."};
    case FindingCode::OffCurve:
        return {marked, false,
                "Swapping, other programs, or memory that a killed server never gave back can do that to one cell.",
                "Measure it again. If a server was killed, restart the machine first."};
    case FindingCode::MachineUnhealthy:
        return {excluded, true,
                "It passed one hardware check and failed the next, so the trials between them are in doubt.",
                "Follow the advice on the Health page, then resume: these trials are measured again."};
    case FindingCode::MachineSuspect:
        return {marked, false, "The sweep went on although the machine had not passed its check.",
                "Follow the advice on the Health page, and measure again once the check passes."};
    case FindingCode::MachineBusy:
        return {marked, false, "They compete with the server for cores and memory bandwidth.",
                "Quit them, and measure again."};
    case FindingCode::MemoryPressure:
        return {marked, false, "The system had to compress memory or swap it to disk.",
                "Quit other programs and servers, or choose a shorter context or a smaller quant."};
    case FindingCode::Thermal:
        return {marked, false, "A hot machine lowers its clock speed.",
                "Let it cool, then measure again with a pause between trials."};
    case FindingCode::RanInTurn:
        return {
            marked, false, "The server has too few slots, or each reply was over before the next prompt had been read.",
            "Give it more slots (-np for llama-server, OLLAMA_NUM_PARALLEL for Ollama), or ask for longer replies."};
    case FindingCode::RoundIncomplete:
        return {excluded, false, "With one stream missing, the others ran under a lighter load than planned.",
                "See what went wrong with that stream."};
    case FindingCode::ContextLimitChanged:
        return {excluded, false, "The server was restarted with another context length, which changes its speed.",
                "Only the trials with the latest context length count."};
    case FindingCode::ServerChanged:
        return {marked, false, "The server, its weights or the prompt file changed between two parts of the session.",
                "Run the plan again as a new session."};
    case FindingCode::MachineChanged:
        return {marked, false, "The session was resumed on another machine or system version.",
                "Run the plan again as a new session."};
    case FindingCode::SlowWarmUp:
        return {marked, false, "The machine or the server has become slower since earlier sweeps.",
                "Check the hardware in Health, or with “twinbench probe”."};
    case FindingCode::WarmUpSkipped:
        return {marked, false, "A server's first long prompts are often slower than the rest.",
                "Measure these again, and let the warm-up finish."};
    case FindingCode::CheckSkipped:
        return {marked, false, "A hot, busy or faulty machine would have gone unnoticed.",
                "Check the hardware in Health, or measure these again with the check."};
    case FindingCode::HashSkipped:
        return {marked, false, "Another file of the same name and size would have gone unnoticed.",
                "Measure these again if a comparison depends on equal weights."};
    case FindingCode::OnCpu:
        return {marked, false,
                "The server found no GPU, its arguments ask for it, or the model did not fit the GPU's memory.",
                "See that “llama-server --list-devices” names a GPU, and take out -ngl, --cpu-moe and --fit."};
    case FindingCode::OffloadUntold:
        return {
            marked, false,
            "With --fit on, llama-server moves what does not fit to the CPU, and at its usual log level says nothing.",
            "Add “-lv 4” to its arguments, so that it tells, or “--fit off”."};
    case FindingCode::SpeculationUnknown:
        return {marked, false,
                "Ollama's MLX runner drafts tokens whenever a model comes with a draft head, and no reply says so.",
                "Look for “speculative decode stats” in its log. If that is there, measure with a prompt file."};
    case FindingCode::DraftedReplay:
        return {marked, false, "The server keeps n-grams between requests, so it can draft its whole earlier answer.",
                "Take decode speed from new prompts."};
    case FindingCode::PartialReplay:
        return {marked, false, "The server caches whole blocks only, and reads what follows the last one again.",
                "Choose a context a few percent above a multiple of the block, such as 4,200 for 4,096."};
    case FindingCode::CoarseStart:
        return {marked, false, "llama-swap notices only once a second that its server is ready.",
                "Let Twinbench launch that server itself."};
    case FindingCode::PromptCompressed:
        return {marked, false, "Lossy prompt compression drops most of a long prompt before the model reads it.",
                "Start the server with “--pflash off”."};
    case FindingCode::OtherMachines:
        return {marked, false,
                "The server is one node of a cluster, and the session describes and watches only that node.",
                "Compare the row only with rows on the same cluster."};
    case FindingCode::PrefixNotKept:
        return {marked, false, "The server's prompt cache is off or too small, or does not work for this model.",
                "Turn the cache on to get the points between the tiers, and the saving in time."};
    case FindingCode::PassGap:
        return {marked, false, "A step of the pass was excluded after later steps had built on it.",
                "Measure another pass, or undo the exclusion."};
    case FindingCode::PassDiffers:
        return {marked, false,
                "The server reads a prompt in steps at another speed than in one piece, or something disturbed one of "
                "the two.",
                "Measure new prompts too, at the tiers that you mean to quote."};
    case FindingCode::SlowStep:
        return {marked, false, "Something held the server up for a while, and every later TTFT includes that time.",
                "Measure three passes, whose median leaves one such delay out."};
    case FindingCode::ConversationCut:
        return {marked, false, "The conversation grew beyond the server's context window.",
                "Raise the server's context length, or give every row the same number of turns that fit."};
    case FindingCode::ShortReplies:
        return {marked, false, "This server cannot be made to write on once the model has ended its reply.",
                "The corrected time takes the missing tokens at the measured decode speed, which needs replies of 8 "
                "tokens."};
    case FindingCode::TurnsFailed:
        return {marked, false, "The server refused or dropped some requests, as one does when it is overloaded.",
                "See the server's log, or try fewer agents."};
    case FindingCode::NoReference:
        return {skipped, false, "A row is scored on the passages that its reference has read.",
                "Mend what stopped the reference and resume, or choose a smaller reference in a new session."};
    case FindingCode::OtherTokenizer:
        return {failed, false,
                "Probabilities can be compared only between models that split a text into the same tokens.",
                "Choose a reference that is the same model, converted with the same tokenizer."};
    case FindingCode::NoProbabilities:
        return {failed, false, "Quality needs the likeliest next tokens with their log-probabilities.",
                "Serve the model with a current llama-server, mlx_lm.server, Ollama or vLLM."};
    case FindingCode::SpeculationOn:
        return {failed, false, "Tokens that are taken from a draft come without probabilities.",
                "Score a row of the same weights that has no draft model."};
    case FindingCode::RandomWeights:
        return {failed, false, "How closely a quant follows random weights says nothing about a real model.",
                "Choose two or more quants of a trained model."};
    case FindingCode::TextTooShort:
        return {failed, false,
                "Each passage needs a whole context of text, and positions that no other passage scores.",
                "Give a longer file, fewer positions or a shorter context."};
    case FindingCode::KlLowerBound:
        return {marked, false, "The server lists only a few likeliest tokens, and the rest are counted as one.",
                "Go by top-1 agreement, which is exact. For the whole divergence, serve both rows with llama-server."};
    case FindingCode::FewerPositions:
        return {marked, false,
                "A position is left out if its token is only part of a character, if the server gives no "
                "probabilities there, or if it splits the text before it into other tokens.",
                "Compare takes only the positions that two rows both scored. If the reference lost them too, start "
                "a new session with text in a script that the model knows better."};
    case FindingCode::Hoarding:
        return {marked, false, "They take memory that this model may need.",
                "Unload them, or restart the server with a smaller cache."};
    case FindingCode::OverNetwork:
        return {marked, false,
                "Every time includes the network's delay, and Twinbench cannot watch the server's machine.",
                "Run Twinbench on that machine."};
    case FindingCode::ExcludedByHand:
        return {excluded, false, "It stays on record, but counts toward no figure.",
                "Undo the exclusion to count it again."};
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
    case FindingCode::OtherModel:
        return "Another model answered";
    case FindingCode::EmptyReply:
        return "The reply was empty";
    case FindingCode::Suspended:
        return "Twinbench itself stood still";
    case FindingCode::HiddenReasoning:
        return "The server did not send its reasoning";
    case FindingCode::CountMismatch:
        return "The server's token count does not fit its stream";
    case FindingCode::TimerMismatch:
        return "The server's timer disagrees with the clock";
    case FindingCode::CacheMismatch:
        return "A cached prompt took as long as a new one";
    case FindingCode::Bursts:
        return "Tokens arrived in bursts";
    case FindingCode::LongGap:
        return "The reply paused";
    case FindingCode::OneBlock:
        return "The whole reply came as one block";
    case FindingCode::TrialsDisagree:
        return "Trials of one cell disagree";
    case FindingCode::FlatTtft:
        return "The wait did not grow with the prompt";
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
        return "A figure does not fit its neighbours";
    case FindingCode::MachineUnhealthy:
        return "The machine slowed down during the sweep";
    case FindingCode::MachineSuspect:
        return "The machine did not pass its hardware check";
    case FindingCode::MachineBusy:
        return "Other programs were using the CPU";
    case FindingCode::MemoryPressure:
        return "Memory ran short";
    case FindingCode::Thermal:
        return "The machine was hot";
    case FindingCode::RanInTurn:
        return "Streams had to take turns";
    case FindingCode::RoundIncomplete:
        return "Another stream of the same trial was dropped";
    case FindingCode::ContextLimitChanged:
        return "The context window changed part-way";
    case FindingCode::ServerChanged:
        return "The server changed part-way";
    case FindingCode::MachineChanged:
        return "The machine changed part-way";
    case FindingCode::SlowWarmUp:
        return "The warm-up was far slower than usual";
    case FindingCode::WarmUpSkipped:
        return "The warm-up was skipped";
    case FindingCode::CheckSkipped:
        return "The hardware check was skipped";
    case FindingCode::HashSkipped:
        return "The weights were not identified";
    case FindingCode::OnCpu:
        return "Weights ran on the CPU";
    case FindingCode::OffloadUntold:
        return "Weights may have run on the CPU";
    case FindingCode::SpeculationUnknown:
        return "The server may have drafted tokens";
    case FindingCode::DraftedReplay:
        return "A repeated prompt's answer could be drafted from memory";
    case FindingCode::PartialReplay:
        return "Part of a repeated prompt was read again";
    case FindingCode::CoarseStart:
        return "Cold starts come in steps of a second";
    case FindingCode::PromptCompressed:
        return "The server shortens long prompts";
    case FindingCode::OtherMachines:
        return "The model ran on other machines";
    case FindingCode::PrefixNotKept:
        return "The server did not keep the prompt between steps";
    case FindingCode::PassGap:
        return "Part of the wait is estimated";
    case FindingCode::PassDiffers:
        return "The pass and an ordinary trial disagree";
    case FindingCode::SlowStep:
        return "A step of the pass was held up";
    case FindingCode::ConversationCut:
        return "The conversation was cut short";
    case FindingCode::ShortReplies:
        return "Replies were shorter than asked for";
    case FindingCode::TurnsFailed:
        return "Some turns failed";
    case FindingCode::NoReference:
        return "The reference was not scored there";
    case FindingCode::OtherTokenizer:
        return "The row has other tokens than its reference";
    case FindingCode::NoProbabilities:
        return "The server tells no probabilities";
    case FindingCode::SpeculationOn:
        return "A row that speculates cannot be scored";
    case FindingCode::RandomWeights:
        return "A model with random weights has no quality";
    case FindingCode::TextTooShort:
        return "The text is too short";
    case FindingCode::KlLowerBound:
        return "KL divergence is a lower bound";
    case FindingCode::FewerPositions:
        return "Some positions could not be scored";
    case FindingCode::Hoarding:
        return "The server held other models or old caches";
    case FindingCode::OverNetwork:
        return "The server was reached over the network";
    case FindingCode::ExcludedByHand:
        return "A trial was excluded on request";
    }
    Q_UNREACHABLE();
}

bool hasCode(const Findings& findings, FindingCode code)
{
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) { return finding.code == code; });
}

bool isImplausible(const Findings& ofCell)
{
    return hasCode(ofCell, FindingCode::OffCurve) || hasCode(ofCell, FindingCode::FlatTtft);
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
