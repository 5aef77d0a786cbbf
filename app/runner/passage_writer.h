#pragma once

#include "app/servers/probability_client.h"
#include "models/analysis/finding.h"
#include "models/quality/passage.h"
#include "models/quality/text_cuts.h"

namespace twinbench {

/// Which passage is wanted.
struct PassageOrder {
    /// From 1, of `passages`.
    int passage = 1;
    int passages = 1;
    int tokens = 0;
    int positions = 0;
    /// Of the tier's longest passage.
    int mostPositions = 0;
};

/// Makes a passage's text and chooses its positions, with the help of the reference's server. A server that tells its
/// tokens has a position before each of the last ones. Any other has them at the ends of words.
class PassageWriter {
public:
    /// Without `ownText`, the reference continues the built-in starts.
    PassageWriter(ProbabilityClient& server, QByteArray ownText) : m_server(server), m_file(std::move(ownText)) {}

    /// Its positions have no distribution yet.
    Task<Result<Passage>> write(PassageOrder order);

    /// What kind of failure the last error of `write` was, if not the server's.
    std::optional<FindingCode> failure;

private:
    Task<Result<Passage>> continueStart(PassageOrder order);
    Task<Result<Passage>> takeFromFile(PassageOrder order);
    /// Goes on through the file until so many of its tokens are known, or it ends.
    Task<Result<>> findFileTokens(qint64 count);
    /// The end of the text, as much as makes a prompt of at most so many tokens.
    Task<Result<QByteArray>> lastTokensOf(QByteArray text, int tokens);
    Task<Result<int>> countTokens(QByteArray text);
    /// With up to `count` positions, from that byte on.
    Task<Result<Passage>> withPositions(QByteArray text, qsizetype from, int count);
    /// The tokens that so many positions span.
    int spanOf(int positions, int passageTokens) const;

    ProbabilityClient& m_server;
    QByteArray m_file;
    /// The byte at which each of the file's first tokens starts. Estimates, if the server does not tell its tokens.
    std::vector<int> m_tokenStarts;
    qsizetype m_bytesTokenized = 0;
    /// How many tokens the server puts before every prompt.
    int m_addedTokens = 0;
    double m_bytesPerToken = 0;
};

} // namespace twinbench
