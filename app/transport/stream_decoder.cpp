#include "app/transport/stream_decoder.h"

#include "models/common/json.h"
#include "models/common/text.h"

namespace twinbench {

void StreamDecoder::end(Ending ending, const QString& error)
{
    if (report.ending)
        return;
    report.ending = ending;
    report.error = error;
}

void StreamDecoder::addEvent(qint64 atUs, QByteArrayView piece, std::optional<int> tokensSoFar)
{
    TokenEvents& events = report.events;
    // Running counts are kept only if every event has one, and each is above the last.
    if (events.tokens.size() == events.gapsUs.size() && tokensSoFar > m_countedTokens)
        events.tokens.push_back(*tokensSoFar - std::exchange(m_countedTokens, *tokensSoFar));
    else
        events.tokens.clear();
    events.gapsUs.push_back(atUs - std::exchange(m_lastEventUs, atUs));
    events.textBytes.push_back(static_cast<int>(piece.size()));
    report.generated.text.append(piece);
}

QString errorMessageIn(const QByteArray& body)
{
    const Json json = parseJson(body);
    for (const char* path :
         {"error.message", "error", "message", "detail", "detail.0.msg", "error.code", "error.type"}) {
        if (const QString message = textAt(json, path); !message.isEmpty())
            return oneLine(message);
    }
    // A web page says nothing that fits in a sentence, and unknown JSON may repeat the prompt.
    return json.is_structured() || body.trimmed().startsWith('<') ? QString()
                                                                  : oneLine(QString::fromUtf8(body.left(2000)), 200);
}

} // namespace twinbench
