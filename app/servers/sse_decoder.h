#pragma once

#include "app/transport/stream_decoder.h"

#include <nlohmann/json_fwd.hpp>

namespace twinbench {

/// Where a server's OpenAI-style stream departs from the usual.
struct SseQuirks {
    /// A completion chunk without text or finish reason stands for a token. Elsewhere it is a keep-alive.
    bool emptyChunkIsToken = false;
    /// Every chunk counts the tokens so far, so a rise is a token even without text.
    bool countsAsItGoes = false;
    /// The total in ": keepalive done/total" is the uncached part of the prompt.
    bool keepAliveCountsUncached = false;
    /// Text that the server sends by itself, ahead of the model's.
    const char* ownPrefix = nullptr;
    /// Reads further fields of an event.
    void (*readMore)(const nlohmann::ordered_json& event, Usage& usage) = nullptr;
    /// Gives an event of the server's own API the shape of OpenAI's.
    void (*reshape)(nlohmann::ordered_json& event) = nullptr;
};

/// Server-sent events of /v1/completions and /v1/chat/completions.
class SseDecoder : public StreamDecoder {
public:
    explicit SseDecoder(SseQuirks quirks = {}) : m_quirks(quirks) {}

    void readLine(QByteArrayView line, qint64 atUs) override;
    void readEnd(bool whole) override;

private:
    void readComment(QByteArrayView line, qint64 atUs);
    void readEvent(QByteArrayView data, qint64 atUs);
    void readCounts(const nlohmann::ordered_json& event);
    void readTokens(const nlohmann::ordered_json& event, qint64 atUs);
    void advancePrefill(std::optional<double> done, std::optional<double> total, qint64 atUs);
    void complete();

    SseQuirks m_quirks;
    std::optional<int> m_keepAliveTotal;
    /// The next event was announced as an error.
    bool m_errorFollows = false;
    /// The body, if it turns out not to be a stream.
    QByteArray m_unframed;
};

} // namespace twinbench
