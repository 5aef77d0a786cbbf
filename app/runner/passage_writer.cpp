#include "app/runner/passage_writer.h"

#include "models/common/text.h"
#include "models/quality/starts.h"

#include <algorithm>

namespace twinbench {

Task<Result<Passage>> PassageWriter::write(PassageOrder order)
{
    failure.reset();
    if (m_server.takesTokens()) {
        const auto empty = co_await m_server.tokenize(QByteArray());
        if (!empty)
            co_return empty.error();
        m_addedTokens = static_cast<int>(empty->ids.size());
    } else if (m_bytesPerToken == 0) {
        // Short enough for any context window.
        const QByteArray sample =
            sliceOfText(m_file.isEmpty() ? builtInStart(1).text : m_file, 0, 2 * order.tokens).left(4000);
        const Result<int> tokens = co_await countTokens(sample);
        if (!tokens)
            co_return tokens.error();
        m_bytesPerToken = std::max(1.0, static_cast<double>(sample.size()) / *tokens);
    }
    Task<Result<Passage>> writing = m_file.isEmpty() ? continueStart(order) : takeFromFile(order);
    co_return co_await std::move(writing);
}

Task<Result<Passage>> PassageWriter::continueStart(PassageOrder order)
{
    const Start start = builtInStart(order.passage);
    const int span = spanOf(order.positions, order.tokens);
    const Result<QByteArray> lead = co_await lastTokensOf(start.text, order.tokens - span);
    if (!lead)
        co_return lead.error();
    // A model may end its text early. Some of its tokens also merge when the text is read again.
    constexpr int mostTries = 4;
    constexpr int spareTokens = 2;
    Result<Passage> passage = Passage{.text = *lead};
    for (int tries = 0; passage && tries < mostTries && std::ssize(passage->positions) < order.positions; ++tries) {
        const int missing = spanOf(order.positions - static_cast<int>(passage->positions.size()), order.tokens);
        const Result<QByteArray> more =
            co_await m_server.continueText(passage->text, missing + spareTokens, order.passage * mostTries + tries);
        if (!more)
            co_return more.error();
        const QByteArray longer = passage->text + (more->isEmpty() ? QByteArray("\n") : *more);
        passage = co_await withPositions(longer, lead->size(), order.positions);
    }
    if (passage)
        passage->kind = start.kind;
    co_return passage;
}

Task<Result<Passage>> PassageWriter::takeFromFile(PassageOrder order)
{
    const FileLayout layout{order.passages, order.tokens, order.tokens - m_addedTokens,
                            spanOf(order.mostPositions, order.tokens)};
    const Result<> found = co_await findFileTokens(layout.mostTokens() + 1);
    if (!found)
        co_return found.error();
    const qint64 fileTokens = std::ssize(m_tokenStarts);
    if (fileTokens < layout.leastTokens()) {
        failure = FindingCode::TextTooShort;
        co_return Error{text("The file holds about %1, and %2 at this context need %3.", counted(fileTokens, "token"),
                             counted(order.passages, "passage"), layout.leastTokens())};
    }
    const auto byteOf = [&](qint64 token) { return token < fileTokens ? m_tokenStarts[token] : m_bytesTokenized; };
    const qint64 first = layout.startOf(order.passage, fileTokens);
    const int span = spanOf(order.positions, order.tokens);
    const qsizetype scoredFrom = byteOf(first + layout.length - span);
    Result<QByteArray> lead = sliceOfText(m_file, byteOf(first), scoredFrom);
    if (!m_server.takesTokens())
        lead = co_await lastTokensOf(*lead, order.tokens - span);
    if (!lead)
        co_return lead.error();
    const QByteArray whole = *lead + sliceOfText(m_file, scoredFrom, byteOf(first + layout.length));
    co_return co_await withPositions(whole, lead->size(), order.positions);
}

Task<Result<>> PassageWriter::findFileTokens(qint64 count)
{
    constexpr qsizetype blockBytes = 64 << 10;
    while (std::ssize(m_tokenStarts) < count && m_bytesTokenized < m_file.size()) {
        const qsizetype from = m_bytesTokenized;
        const qsizetype to = endOfBlock(m_file, from, blockBytes);
        if (m_server.takesTokens()) {
            const auto block = co_await m_server.tokenize(m_file.sliced(from, to - from));
            if (!block)
                co_return block.error();
            for (auto index = static_cast<size_t>(m_addedTokens); index < block->starts.size(); ++index)
                m_tokenStarts.push_back(static_cast<int>(from) + block->starts[index]);
        } else {
            for (int token = 0; token * m_bytesPerToken < static_cast<double>(to - from); ++token)
                m_tokenStarts.push_back(static_cast<int>(from) + static_cast<int>(token * m_bytesPerToken));
        }
        m_bytesTokenized = to;
    }
    co_return Result<>();
}

Task<Result<QByteArray>> PassageWriter::lastTokensOf(QByteArray text, int tokens)
{
    if (m_server.takesTokens()) {
        const auto tokenized = co_await m_server.tokenize(text);
        if (!tokenized)
            co_return tokenized.error();
        const qint64 first = std::ssize(tokenized->starts) - std::max(1, tokens - m_addedTokens);
        co_return first > 0 ? sliceOfText(text, tokenized->starts[first], text.size()) : text;
    }
    // Each count costs a prefill, so it aims a little short, and tries again only if that is too long.
    constexpr int mostTries = 4;
    constexpr double aim = 0.95;
    double bytes = std::min(static_cast<double>(text.size()), aim * tokens * m_bytesPerToken);
    for (int tries = 0; tries < mostTries; ++tries) {
        text = sliceOfText(text, text.size() - std::max<qsizetype>(4, qRound64(bytes)), text.size());
        const Result<int> counted = co_await countTokens(text);
        if (!counted)
            co_return counted.error();
        if (*counted <= tokens)
            break;
        bytes *= aim * tokens / *counted;
    }
    co_return text;
}

Task<Result<int>> PassageWriter::countTokens(QByteArray text)
{
    const auto reply = co_await m_server.after(text);
    if (!reply)
        co_return reply.error();
    if (reply->promptTokens > 0)
        co_return *reply->promptTokens;
    failure = FindingCode::NoProbabilities;
    co_return Error{"It does not count a prompt's tokens, so nothing would show that two rows read the same ones."};
}

Task<Result<Passage>> PassageWriter::withPositions(QByteArray text, qsizetype from, int count)
{
    constexpr int runUpSteps = 8;
    Passage passage{.text = text, .alternatives = m_server.alternatives()};
    if (!m_server.takesTokens()) {
        for (const int end : wordEnds(text.left(from), from - qRound64(runUpSteps * m_bytesPerToken), runUpSteps))
            passage.runUp.push_back({.bytes = end});
        for (const int end : wordEnds(text, from, count))
            passage.positions.push_back({.bytes = end});
        co_return passage;
    }
    const auto tokenized = co_await m_server.tokenize(text);
    if (!tokenized)
        co_return tokenized.error();
    passage.ids = tokenized->ids;
    const std::vector<int>& starts = tokenized->starts;
    const int first = static_cast<int>(std::ranges::lower_bound(starts, from) - starts.begin());
    for (int index = std::max(1, first - runUpSteps);
         index < std::ssize(starts) && std::ssize(passage.positions) < count; ++index) {
        // llama-server aborts if a grammar forces a token that is only part of a character.
        if (holdsWholeCharacters(text, starts[index], index + 1 < std::ssize(starts) ? starts[index + 1] : text.size()))
            (index < first ? passage.runUp : passage.positions).push_back({.tokens = index, .bytes = starts[index]});
    }
    co_return passage;
}

int PassageWriter::spanOf(int positions, int passageTokens) const
{
    // A word is often more than one token.
    return m_server.takesTokens() ? positions : std::min(2 * positions, passageTokens * 3 / 4);
}

} // namespace twinbench
