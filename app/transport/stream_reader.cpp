#include "app/transport/stream_reader.h"

#include "models/common/text.h"

namespace twinbench {

void StreamReader::read(const WireEvent& event)
{
    StreamReport& report = m_decoder->report;
    if (report.ending)
        return;
    switch (event.kind) {
    case WireEvent::Kind::Connected:
        return;
    case WireEvent::Kind::Sent:
        report.sentAtUs = event.atUs;
        return;
    case WireEvent::Kind::Suspended:
        report.suspendedUs += event.atUs;
        return;
    case WireEvent::Kind::Data:
        return readBytes(event);
    case WireEvent::Kind::Closed:
        m_parser.close();
        return finish(event.atUs - report.sentAtUs.value_or(0));
    case WireEvent::Kind::Failed:
        if (awaitsOnlyItsEnd())
            return m_decoder->readEnd(false);
        return m_decoder->end(report.sentAtUs ? Ending::Cut : Ending::Unreachable,
                              text("The connection failed: %1.", QString::fromUtf8(event.bytes)));
    }
}

void StreamReader::giveUp(const QString& why)
{
    if (awaitsOnlyItsEnd())
        m_decoder->readEnd(false);
    else
        m_decoder->end(Ending::Stalled, why);
}

void StreamReader::readBytes(const WireEvent& event)
{
    StreamReport& report = m_decoder->report;
    const qint64 atUs = event.atUs - report.sentAtUs.value_or(event.atUs);
    const auto body = m_parser.feed(event.bytes);
    if (!body)
        return m_decoder->end(Ending::Cut, text("The stream broke: %1.", body.error().cause));
    if (report.httpStatus == 0 && m_parser.status() >= 200) {
        report.httpStatus = m_parser.status();
        if (const QByteArray coding = m_parser.header("Content-Encoding"); !coding.isEmpty() && coding != "identity")
            return m_decoder->end(Ending::ServerError,
                                  "The reply is compressed though that was declined, which hides when tokens arrive.");
    }
    if (report.httpStatus == 200)
        readLines(*body, atUs);
    else
        m_pending += *body;
    if (m_pending.size() > maxLineBytes)
        return m_decoder->end(Ending::ServerError,
                              text("A line of the reply is longer than the limit of %1 MiB.", maxLineBytes >> 20));
    if (m_parser.isDone())
        finish(atUs);
}

void StreamReader::readLines(QByteArrayView body, qint64 atUs)
{
    const StreamReport& report = m_decoder->report;
    for (qsizetype end = body.indexOf('\n'); end >= 0 && !report.ending; end = body.indexOf('\n')) {
        m_pending.append(body.first(end));
        body = body.sliced(end + 1);
        m_decoder->readLine(QByteArrayView(m_pending).trimmed(), atUs);
        m_pending.resize(0);
        if (std::ssize(report.events.gapsUs) > 8 * m_askedTokens + 4096)
            m_decoder->end(Ending::ServerError,
                           text("The server went on far beyond the %1 tokens asked for.", m_askedTokens));
    }
    m_pending.append(body);
}

void StreamReader::finish(qint64 atUs)
{
    const int status = m_decoder->report.httpStatus;
    if (status == 0)
        return m_decoder->end(Ending::Cut, "The server closed the connection without a reply.");
    if (status != 200) {
        const QString message = errorMessageIn(m_pending);
        return m_decoder->end(Ending::ServerError, message.isEmpty()
                                                       ? text("The server answered %1.", status)
                                                       : text("The server answered %1: %2", status, message));
    }
    if (!m_pending.isEmpty() && !m_decoder->report.ending)
        m_decoder->readLine(QByteArrayView(m_pending).trimmed(), atUs);
    m_decoder->readEnd(m_parser.isDone());
}

} // namespace twinbench
