#include "app/runner/passage_scorer.h"

#include "app/platform/monotonic_clock.h"
#include "models/analysis/failure.h"
#include "models/common/text.h"
#include "models/plan/quality_plan.h"
#include "models/plan/secrets.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A prefix that ends inside a word is now and then split in another way than within the whole text. Other tokenizers
/// differ nearly everywhere.
std::optional<Finding> countsDisagree(const Passage& passage, const std::vector<int>& promptTokens)
{
    constexpr int fewestDiffering = 4;
    int asked = 0;
    int differing = 0;
    size_t example = 0;
    for (size_t index = 0; index < promptTokens.size(); ++index) {
        asked += promptTokens[index] > 0;
        if (promptTokens[index] > 0 && promptTokens[index] != passage.positions[index].tokens) {
            ++differing;
            example = index;
        }
    }
    if (differing * 2 <= asked || (differing < fewestDiffering && differing < std::ssize(promptTokens)))
        return std::nullopt;
    return Finding{FindingCode::OtherTokenizer,
                   text("It counts %1 in a text in which the reference counts %2.",
                        counted(promptTokens[example], "token"), passage.positions[example].tokens)};
}

std::optional<Finding> vocabulariesDisagree(const Passage& passage, const std::vector<Distribution>& predictions)
{
    VocabularyMatch match;
    int unmatchable = 0;
    int compared = 0;
    for (size_t index = 0; index < predictions.size(); ++index) {
        const Distribution& reference = passage.positions[index].distribution;
        if (reference.isEmpty() || predictions[index].isEmpty())
            continue;
        ++compared;
        unmatchable += !canMatchTokens(reference, predictions[index]);
        match.add(reference, predictions[index]);
    }
    if (unmatchable * 2 > compared) {
        return Finding{FindingCode::OtherTokenizer,
                       "One of the two servers names tokens only by their ids, and the other only by their text."};
    }
    if (!match.showsOtherVocabulary())
        return std::nullopt;
    return Finding{FindingCode::OtherTokenizer,
                   text("%1 of %2 tokens have another id than in the reference.", match.clashing, match.shared)};
}

Finding noProbabilitiesInReplies()
{
    return {FindingCode::NoProbabilities, "Its replies list no alternatives."};
}

} // namespace

PassageScorer::PassageScorer(Sweep& sweep, RowServer& server)
    : m_sweep(sweep), m_client(server.client(), server.dialect()),
      m_writer(m_client, scoresOwnText(sweep.plan) ? sweep.promptText.toUtf8() : QByteArray()),
      m_serverName(server.dialect().name), m_process(server.process())
{
}

Task<PassageScorer::Outcome> PassageScorer::score(step::Score step)
{
    if (m_client.alternatives() == 0)
        co_return Finding{FindingCode::NoProbabilities,
                          text("Twinbench cannot ask %1 for the probabilities of tokens.", m_serverName)};
    // No progress shows while the server reads, so a request gets the longest time that a timed prefill could.
    constexpr int leeway = 5;
    const Timeouts& timeouts = m_sweep.request().timeouts;
    m_client.patienceMs = leeway * (timeouts.prefillMs + qRound64(timeouts.prefillPerTokenMs * step.tokens));
    const qint64 beganUs = monotonicUs();
    const DuePassage& due = step.due;
    Task<Outcome> scoring = due.reference == due.cell.row ? scoreReference(step) : scoreOther(step);
    Outcome outcome = co_await std::move(scoring);
    if (auto* record = std::get_if<PassageRecord>(&outcome)) {
        record->cell = due.cell;
        record->reference = due.reference;
        record->passage = due.passage;
        record->offeredPositions = positionsInPassage(m_sweep.plan, due.cell.context, due.passage);
        record->durationMs = (monotonicUs() - beganUs) / 1000;
    } else if (std::get<Finding>(outcome).code == FindingCode::ServerError && m_process) {
        constexpr qint64 exitReportedWithinMs = 500;
        const bool died = co_await m_process->diesWithin(exitReportedWithinMs);
        if (died)
            outcome = findingOf({std::get<Finding>(outcome).detail, m_process->exitReport()});
    }
    co_return outcome;
}

Task<PassageScorer::Outcome> PassageScorer::scoreReference(step::Score step)
{
    const Plan& plan = m_sweep.plan;
    const int tier = step.due.cell.context;
    const PassageOrder order{step.due.passage, passageCount(plan, tier), step.tokens,
                             positionsInPassage(plan, tier, step.due.passage), positionsInPassage(plan, tier, 1)};
    Result<Passage> written = co_await m_writer.write(order);
    if (!written)
        co_return m_writer.failure ? Finding{*m_writer.failure, written.error().cause} : findingOf(written.error());
    Passage& passage = *written;
    Reading first = co_await read(passage);
    if (first.failure)
        co_return *first.failure;
    if (!passage.positions.empty() && std::ranges::all_of(first.predictions, &Distribution::isEmpty))
        co_return noProbabilitiesInReplies();
    for (size_t index = 0; index < passage.positions.size(); ++index) {
        passage.positions[index].distribution = std::move(first.predictions[index]);
        if (!readsTokens(passage))
            passage.positions[index].tokens = first.promptTokens[index];
    }
    if (!passage.positions.empty() && looksUntrained(passage))
        co_return Finding{FindingCode::RandomWeights, "At no position does it give any token a chance of 1%."};

    // Read in the same way, a model would repeat itself to the last digit. So this time the end of the lead-in is read
    // in small steps and not in a batch. That rounds a little differently, and all later positions inherit the
    // difference.
    const Passage runUp{.text = passage.text, .ids = passage.ids, .positions = passage.runUp};
    const Reading passedOver = co_await read(runUp);
    if (passedOver.failure)
        co_return *passedOver.failure;
    const Reading second = co_await read(passage);
    if (second.failure)
        co_return *second.failure;
    noteNoiseFloor(passage, second.predictions);
    const Result<quint64> name = m_cache.keep(passage);
    if (!name)
        co_return Finding{FindingCode::NoReference, name.error().message()};
    PassageRecord record = scoreOf(passage, second.predictions, m_client.alternatives());
    record.heldAs = *name;
    co_return record;
}

Task<PassageScorer::Outcome> PassageScorer::scoreOther(step::Score step)
{
    const std::optional<Passage> passage = m_cache.find(*step.due.heldAs);
    if (!passage)
        co_return Finding{FindingCode::NoReference, "The cache has lost its passages. A resume scores it again."};
    if (readsTokens(*passage)) {
        const auto own = co_await m_client.tokenize(passage->text);
        if (!own)
            co_return findingOf(own.error());
        if (own->ids != passage->ids) {
            co_return Finding{FindingCode::OtherTokenizer,
                              text("It splits the reference's %1 into %2 that are not the same.",
                                   counted(std::ssize(passage->ids), "token"), own->ids.size())};
        }
    }
    Reading reading = co_await read(*passage);
    if (reading.failure)
        co_return *reading.failure;
    if (!passage->positions.empty() && std::ranges::all_of(reading.predictions, &Distribution::isEmpty))
        co_return noProbabilitiesInReplies();
    if (const auto clash = vocabulariesDisagree(*passage, reading.predictions))
        co_return *clash;
    for (size_t index = 0; index < passage->positions.size(); ++index) {
        if (reading.promptTokens[index] != passage->positions[index].tokens)
            reading.predictions[index] = {};
    }
    PassageRecord record = scoreOf(*passage, reading.predictions, m_client.alternatives());
    record.heldAs = *step.due.heldAs;
    co_return record;
}

Task<PassageScorer::Reading> PassageScorer::read(const Passage& passage)
{
    // Each position brings about 180 kB of JSON, so this bounds what a reply takes in memory.
    constexpr size_t mostInRequest = 32;
    const size_t count = passage.positions.size();
    Reading reading{std::vector<Distribution>(count), std::vector<int>(count)};
    for (size_t first = 0, end = 1; first < count && !reading.failure; first = end++) {
        while (readsTokens(passage) && end < std::min(count, first + mostInRequest) &&
               passage.positions[end].tokens == passage.positions[end - 1].tokens + 1)
            ++end;
        co_await readInto(reading, passage, first, static_cast<int>(end - first));
    }
    co_return reading;
}

Task<> PassageScorer::readInto(Reading& reading, const Passage& passage, size_t first, int count)
{
    const Position& position = passage.positions[first];
    const bool byTokens = readsTokens(passage);
    Task<Result<ProbabilityReply>> asking = byTokens ? m_client.along(passage.ids, position.tokens, count)
                                                     : m_client.after(passage.text.left(position.bytes));
    Result<ProbabilityReply> reply = co_await std::move(asking);
    if (!reply) {
        reading.failure = findingOf(reply.error());
        co_return;
    }
    for (int index = 0; index < count; ++index) {
        const bool isAstray = byTokens && !reply->distributions[index].isEmpty() &&
                              reply->chosenIds[index] != passage.ids[position.tokens + index];
        if (isAstray) {
            reading.failure =
                Finding{FindingCode::NoProbabilities,
                        "It wrote other tokens than the passage's. A llama-server from before 2026 cannot "
                        "be told which tokens to write."};
        }
        reading.predictions[first + index] = std::move(reply->distributions[index]);
        reading.promptTokens[first + index] = reply->promptTokens ? *reply->promptTokens + index : 0;
    }
    if (reply->drafted)
        reading.failure = Finding{FindingCode::SpeculationOn, "Its reply says that it drafted tokens."};
    // On its first reading, a reference that takes only text has no token counts yet to be checked against.
    else if (!reading.failure && position.tokens > 0)
        reading.failure = countsDisagree(passage, reading.promptTokens);
}

Finding PassageScorer::findingOf(const Error& error) const
{
    const QString words = redacted(error.message(), m_sweep.secrets);
    const bool refusesFields = words.contains("logprobs") || words.contains("grammar");
    return {suggestsOutOfMemory(words) ? FindingCode::OutOfMemory
            : saysOverContext(words)   ? FindingCode::OverContext
            : refusesFields            ? FindingCode::NoProbabilities
                                       : FindingCode::ServerError,
            words};
}

} // namespace twinbench
