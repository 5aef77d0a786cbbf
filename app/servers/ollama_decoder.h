#pragma once

#include "app/transport/stream_decoder.h"

namespace twinbench {

/// The lines of JSON that Ollama's /api/generate streams.
class OllamaDecoder : public StreamDecoder {
public:
    /// `timerSpansFirstToken` is set for the MLX runner, whose decode timer starts a token earlier than the others'.
    explicit OllamaDecoder(bool timerSpansFirstToken = false) : m_timerSpansFirstToken(timerSpansFirstToken) {}

    void readLine(QByteArrayView line, qint64 atUs) override;
    void readEnd(bool whole) override;

private:
    bool m_timerSpansFirstToken;
    QString m_lastPiece;
    int m_repeats = 0;
};

} // namespace twinbench
