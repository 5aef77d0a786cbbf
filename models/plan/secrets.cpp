#include "models/plan/secrets.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

bool namesSecret(const QString& name)
{
    static const QRegularExpression pattern(
        R"((^|[-_])(api[-_]?keys?|key|token|secret|password|authorization)$|^-hft$)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(name).hasMatch();
}

void hide(QString& value, QStringList& found)
{
    if (!value.isEmpty() && value != redactedMark)
        found << value << value.split(',', Qt::SkipEmptyParts);
    value = redactedMark;
}

void hideCaptured(QString& value, const QRegularExpression& pattern, QStringList& found)
{
    for (auto match = pattern.match(value); match.hasMatch();
         match = pattern.match(value, match.capturedStart(1) + 1)) {
        QString secret = match.captured(1);
        hide(secret, found);
        value.replace(match.capturedStart(1), match.capturedLength(1), secret);
    }
}

void hideInside(QString& value, QStringList& found)
{
    static const QRegularExpression inText(
        R"((?|://([^/@\s]+)@|(?:api[-_]?key|[-_?&]token|[?&]key|password|secret)[= ]([^&\s]+)|Bearer (\S+)))",
        QRegularExpression::CaseInsensitiveOption);
    hideCaptured(value, inText, found);
}

void hideIn(QStringList& arguments, QStringList& found)
{
    for (int index = 0; index < arguments.size(); ++index) {
        const bool afterFlag = index > 0 && arguments[index - 1].startsWith('-') && namesSecret(arguments[index - 1]);
        if (afterFlag)
            hide(arguments[index], found);
        else
            hideInside(arguments[index], found);
    }
}

void hideIn(TextMap& environment, QStringList& found)
{
    for (auto variable = environment.begin(); variable != environment.end(); ++variable) {
        if (namesSecret(variable.key()))
            hide(*variable, found);
        else
            hideInside(*variable, found);
    }
}

QStringList hideIn(Plan& plan)
{
    static const QRegularExpression inJson(R"re("(?:api_?key|authorization|password|secret)"\s*:\s*"([^"]+)")re",
                                           QRegularExpression::CaseInsensitiveOption);
    QStringList found;
    for (ServerSpec& server : plan.servers) {
        hideIn(server.launch, found);
        hideIn(server.env, found);
    }
    for (RowSpec& row : plan.rows) {
        hideIn(row.setup.args, found);
        hideIn(row.setup.env, found);
        QString request = QString::fromUtf8(row.setup.request);
        hideCaptured(request, inJson, found);
        row.setup.request = request.toUtf8();
    }
    found.removeDuplicates();
    return found;
}

} // namespace

Plan withoutSecrets(Plan plan)
{
    hideIn(plan);
    return plan;
}

QStringList secretsIn(const Plan& plan)
{
    Plan copy = plan;
    return hideIn(copy);
}

QStringList withoutSecrets(QStringList arguments)
{
    QStringList found;
    hideIn(arguments, found);
    return arguments;
}

QString redacted(QString text, const QStringList& secrets)
{
    for (const QString& secret : secrets) {
        // A very short key, such as "x", is a placeholder. Replacing it everywhere would only garble the text.
        if (secret.size() >= 4)
            text.replace(secret, redactedMark);
    }
    return text;
}

std::optional<QString> flagValue(const QStringList& arguments, const QStringList& spellings)
{
    std::optional<QString> value;
    for (int index = 0; index < arguments.size(); ++index) {
        const QString& argument = arguments[index];
        if (spellings.contains(argument) && index + 1 < arguments.size())
            value = arguments[index + 1];
        else if (argument.contains('=') && spellings.contains(argument.section('=', 0, 0)))
            value = argument.section('=', 1);
    }
    return value;
}

} // namespace twinbench
