#include "models/import/cached_prompts.h"

#include "models/analysis/metrics.h"

namespace twinbench {

bool CachedPrompts::add(ImportedResult whole, int cachedTokens, std::vector<ImportedResult>& results)
{
    SummaryRecord& decode = whole.summary;
    const int newTokens = decode.cell.context - cachedTokens;
    // Even an unseen prompt finds the opening of the chat template in the cache.
    if (!m_meaning.isOnePass && !m_meaning.decodesFirst && cachedTokens <= decode.cell.context / 20) {
        results.push_back(std::move(whole));
        return true;
    }
    const size_t before = results.size();
    ImportedResult step = whole;
    SummaryRecord& prefill = step.summary;
    prefill.decodeTps = prefill.aggregateTps = {};
    prefill.decodeRule = DecodeRule::Unstated;
    prefill.outputTokens.reset();
    prefill.promptTokens = newTokens;
    if (newTokens <= 1) {
        // A server evaluates the last token of a repeated prompt again, which is no rate.
        prefill.cell.mode = Mode::Cached;
        prefill.promptTokens = decode.cell.context;
        prefill.prefillTps = {};
    } else if (cachedTokens > 0) {
        prefill.cell.mode = Mode::FollowUp;
        prefill.cell.context = cachedTokens;
    }
    if (m_meaning.isOnePass && prefill.prefillTps.value)
        addStep(std::move(step), cachedTokens, results);
    else if (prefill.prefillTps.isKnown() || prefill.ttftMs.isKnown())
        results.push_back(std::move(step));
    decode.ttftMs = decode.prefillTps = {};
    if (m_meaning.isOnePass && decode.cell.concurrency == 1)
        decode.cell.mode = Mode::OnePass;
    if (m_meaning.decodesFirst)
        decode.cell.context = cachedTokens;
    if (decode.decodeTps.isKnown() || decode.aggregateTps.isKnown())
        results.push_back(std::move(whole));
    for (size_t index = before + 1; index < results.size(); ++index)
        results[index].continuesLast = true;
    return results.size() > before;
}

/// A server prefills a long prompt in just such steps, so their times add up to that of the whole prompt.
void CachedPrompts::addStep(ImportedResult step, int cachedTokens, std::vector<ImportedResult>& results)
{
    constexpr double longestMs = 1e12;
    if (cachedTokens > 0)
        results.push_back(step);
    Pass& pass = m_passes[step.subject];
    if (cachedTokens == 0)
        pass = {};
    SummaryRecord& sum = step.summary;
    const bool continues = pass.tokens == cachedTokens;
    const int depth = cachedTokens + *sum.promptTokens;
    pass = {continues ? depth : -1, pass.ms + *sum.promptTokens * 1000.0 / *sum.prefillTps.value};
    if (depth > limits::maxTier)
        return;
    sum.cell = {{}, depth, Mode::OnePass, sum.cell.concurrency};
    sum.promptTokens = depth;
    setReportedFigure(sum, Metric::MarginalPrefill, sum.prefillTps);
    if (!continues || pass.ms > longestMs) {
        sum.ttftMs = sum.prefillTps = {};
        results.push_back(std::move(step));
        return;
    }
    sum.ttftMs = {pass.ms};
    if (cachedTokens > 0)
        sum.prefillTps = {depth * 1000.0 / pass.ms};
    sum.caveat =
        "The tool prefills in steps. TTFT and prefill come from the sum of the steps' times up to this context.";
    results.push_back(std::move(step));
}

} // namespace twinbench
