#pragma once

#include "models/prompts/prompt.h"

namespace twinbench {

/// All that one streamed reply has shown so far.
struct StreamReport {
    TokenEvents events;
    Usage usage;
    /// Absent while the stream runs.
    std::optional<Ending> ending;
    QString finishReason;
    QString error;
    int httpStatus = 0;
    std::optional<double> prefillShare;
    PrefillReports prefill;
    Generated generated;
    /// The server's version, where its events tell it.
    QString fingerprint;
    /// The model that its events name.
    QString model;
    bool streamedReasoning = false;
    /// It told of a prefill that was part done, and not only of its start or end.
    bool showedPrefillSteps = false;
    /// How long the timing thread stood still meanwhile.
    qint64 suspendedUs = 0;
    /// t0, on the monotonic clock.
    std::optional<qint64> sentAtUs;
};

/// Reads the lines of one dialect's stream into a report. It owns no socket and no clock.
class StreamDecoder {
public:
    virtual ~StreamDecoder() = default;

    /// `atUs` is when the line's last byte was read, counted from t0.
    virtual void readLine(QByteArrayView line, qint64 atUs) = 0;
    /// The body has ended without the dialect's end marker. `whole` is set if HTTP saw nothing wrong with that.
    virtual void readEnd(bool whole) = 0;

    /// The first ending stands.
    void end(Ending ending, const QString& error = {});

    StreamReport report;

protected:
    /// `tokensSoFar` is the server's running count, if it sends one.
    void addEvent(qint64 atUs, QByteArrayView piece, std::optional<int> tokensSoFar = std::nullopt);
    int countedTokens() const { return m_countedTokens; }

private:
    qint64 m_lastEventUs = 0;
    int m_countedTokens = 0;
};

/// The message in an error reply, whichever of the usual shapes it has. Empty if it has none.
QString errorMessageIn(const QByteArray& body);

} // namespace twinbench
