#include "models/views/setup_words.h"

#include <QRegularExpression>

namespace twinbench {

QString tagWords(const QString& name, const QString& value)
{
    static const QRegularExpression bare(R"(\A([\d.,]+[km]?|on|off|yes|no|true|false|none|auto)\z)",
                                         QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression count(R"(\A\d+ [a-z ]{3,}[^s]s\z)");
    if (const QString words = value + ' ' + name; words.contains(count))
        return value == "1" ? words.chopped(1) : words;
    return value.contains(bare) ? name + ' ' + value : value;
}

QStringList setupParts(const RowResult& row, const QString& leftOut)
{
    const TextMap& tags = row.spec.setup.tags;
    if (!row.visit || tags.isEmpty() || row.setupName() != Setup{.tags = tags}.label())
        return row.setupName().isEmpty() ? QStringList() : QStringList{row.setupName()};
    QStringList parts;
    for (auto tag = tags.begin(); tag != tags.end(); ++tag) {
        const bool namesMachine = tag.key() == machineTag && *tag == row.visit->run.machine.name;
        if (tag.key() != leftOut && !namesMachine)
            parts << tagWords(tag.key(), *tag);
    }
    return parts;
}

QString setupAsSubject(const QStringList& parts)
{
    static const QRegularExpression count(R"(\A\d+ [a-z ]+\z)");
    if (parts.value(0).contains(count))
        return "the setup with " + parts.join(" and ");
    return parts.size() > 1 ? parts.first() + " with " + parts.mid(1).join(" and ") : parts.value(0);
}

} // namespace twinbench
