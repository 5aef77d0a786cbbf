#pragma once

#include "app/transport/response_parser.h"
#include "app/transport/stream_decoder.h"
#include "app/transport/wire.h"

namespace twinbench {

constexpr qsizetype maxLineBytes = 16 << 20;

/// Takes one stream from stamped bytes to a report: HTTP framing, then lines, then the dialect's decoder.
class StreamReader {
public:
    StreamReader(std::unique_ptr<StreamDecoder> decoder, int askedTokens)
        : m_decoder(std::move(decoder)), m_askedTokens(askedTokens)
    {
    }

    void read(const WireEvent& event);
    /// Stops waiting. The stream has stalled, unless it lacks only its end.
    void giveUp(const QString& why);
    /// The server has said why the reply finished. Its counts and the end marker may follow, or never come.
    bool awaitsOnlyItsEnd() const { return !report().ending && !report().finishReason.isEmpty(); }
    const StreamReport& report() const { return m_decoder->report; }

private:
    void readBytes(const WireEvent& event);
    void readLines(QByteArrayView body, qint64 atUs);
    void finish(qint64 atUs);

    std::unique_ptr<StreamDecoder> m_decoder;
    int m_askedTokens;
    ResponseParser m_parser;
    /// The unfinished line, or the body of an error reply.
    QByteArray m_pending;
};

} // namespace twinbench
