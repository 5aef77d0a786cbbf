#include "models/plan/spelling.h"

#include "models/common/text.h"

#include <QLocale>
#include <QRegularExpression>
#include <QUrl>

#include <cmath>

namespace twinbench {

Result<int> parseTier(const QString& typed)
{
    static const QRegularExpression thousands(R"(^\d{1,3}([,_ ']\d{3})+$)");
    static const QRegularExpression scaled(R"(^(\d+(?:\.\d+)?) ?([KM]?)$)");
    QString tier = typed.simplified().toUpper();
    if (thousands.match(tier).hasMatch())
        tier.removeIf([](QChar letter) { return !letter.isDigit(); });
    const auto match = scaled.match(tier);
    const QString unit = match.captured(2);
    const double tokens = match.captured(1).toDouble() * (unit == "M" ? 1024 * 1024 : unit == "K" ? 1024 : 1);
    if (!match.hasMatch() || (unit.isEmpty() && tokens != std::floor(tokens)))
        return Error{text("“%1” is not a prompt length.", oneLine(typed, 40)), "Write it like 4K or 4096."};
    if (tokens < limits::minTier || tokens > limits::maxTier) {
        return Error{
            text("A prompt of “%1” tokens is outside the limits.", oneLine(typed, 40)),
            text("Choose from %1 to %2 tokens (%3).", limits::minTier, limits::maxTier, tierText(limits::maxTier))};
    }
    return static_cast<int>(std::lround(tokens));
}

QString tierText(int tokens)
{
    if (tokens > 0 && tokens % (1024 * 1024) == 0)
        return QString::number(tokens / (1024 * 1024)) + 'M';
    return tokens > 0 && tokens % 1024 == 0 ? QString::number(tokens / 1024) + 'K' : grouped(tokens);
}

Result<Mode> parseMode(const QString& typed)
{
    const QString name = typed.simplified().toLower().replace('_', '-').replace(' ', '-');
    if (const auto mode = fromName<Mode>(name == "followup" ? "follow-up" : name))
        return *mode;
    if (name == "cold") {
        return Error{"“cold” can mean two things.",
                     "Write uncached for an unseen prompt on a warm server, or cold-start for a fresh launch."};
    }
    return Error{text("“%1” is not a mode.", oneLine(typed, 40)), text("Choose from %1.", gridModeNames().join(", "))};
}

Result<RowOrder> parseRowOrder(const QString& typed)
{
    if (const auto order = fromName<RowOrder>(typed.simplified().toLower().replace('_', '-').replace(' ', '-')))
        return *order;
    return Error{text("“%1” is not an order.", oneLine(typed, 40)),
                 text("Choose from %1.", namesOf<RowOrder>().join(", "))};
}

Result<QTime> parseTimeOfDay(const QString& typed)
{
    for (const char* format : {"H:mm", "H:mm:ss", "h:mm AP", "h:mmAP", "h AP", "hAP"}) {
        const QTime time = QLocale::c().toTime(typed.simplified().toUpper(), format);
        if (time.isValid())
            return time;
    }
    return Error{text("“%1” is not a time of day.", oneLine(typed, 40)), "Write it like 07:00."};
}

QStringList splitList(const QString& typed)
{
    static const QRegularExpression separators(R"([,;\s]+)");
    return typed.split(separators, Qt::SkipEmptyParts);
}

QString Endpoint::authority() const
{
    return (host.contains(':') ? '[' + host + ']' : host) + ':' + QString::number(port);
}

QString Endpoint::url() const
{
    return (tls ? "https://" : "http://") + authority() + prefix;
}

bool Endpoint::isLoopback() const
{
    static const QRegularExpression loopback(R"(^(localhost|::1|0\.0\.0\.0|127(\.\d+){3})$)");
    return loopback.match(host).hasMatch();
}

Result<Endpoint> parseEndpoint(const QString& typed)
{
    static const QRegularExpression barePort(R"(^:?(\d+)(/.*)?$)");
    static const QRegularExpression apiTail(
        R"((/v1(/models|/completions|/chat/completions)?|/api(/generate|/chat|/tags)?)?/*$)");
    QString address = typed.trimmed();
    // The text is not repeated in this message: it is likely to hold the key.
    if (address.contains('@') || address.contains('?')) {
        return Error{"A server's URL cannot hold a password or a query.",
                     "Put the API key in an environment variable and name it with api_key_env or --api-key-env."};
    }
    if (const auto match = barePort.match(address); match.hasMatch())
        address = "127.0.0.1:" + match.captured(1) + match.captured(2);
    const QUrl url(address.contains("://") ? address : "http://" + address, QUrl::StrictMode);
    const bool tls = url.scheme() == "https";
    if (!url.isValid() || url.host().isEmpty() || url.port() == 0 || (!tls && url.scheme() != "http")) {
        return Error{text("“%1” is not a server address.", oneLine(typed, 80)), "Write it like http://127.0.0.1:8080."};
    }
    return Endpoint{tls, url.host(QUrl::FullyEncoded), url.port(tls ? 443 : 80),
                    url.path(QUrl::FullyEncoded).remove(apiTail)};
}

} // namespace twinbench
