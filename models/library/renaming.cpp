#include "models/library/renaming.h"

#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr int longestGivenName = 100;

SessionName nameInRow(const Session& session, const RowResult& row, LabelSubject subject)
{
    switch (subject) {
    case LabelSubject::Model:
        return {subject, row.spec.key, row.label.model, row.given.model};
    case LabelSubject::Setup:
        return {subject, row.spec.key, row.spec.setup.label(), row.given.setup};
    case LabelSubject::Server:
        return {subject, row.spec.key, row.spec.server, row.given.server};
    case LabelSubject::Machine:
        return {subject, row.spec.key, (row.visit ? row.visit->run.machine : session.machine()).name,
                row.given.machine};
    }
    Q_UNREACHABLE();
}

qsizetype placeOfName(const QList<SessionName>& names, const SessionName& sought)
{
    const auto found = std::find_if(names.begin(), names.end(), [&](const SessionName& name) {
        return name.subject == sought.subject && name.recorded == sought.recorded;
    });
    return found == names.end() ? -1 : found - names.begin();
}

/// Case, spacing and characters of no width do not tell two names apart for a reader.
QString asRead(const QString& name)
{
    QString read = name.normalized(QString::NormalizationForm_KC).toCaseFolded();
    read.removeIf([](QChar letter) { return letter.category() == QChar::Other_Format; });
    return read.simplified();
}

Result<> checkGivenName(const SessionName& name, const QList<SessionName>& all)
{
    const QString kind = nameOf(name.subject);
    if (name.given.size() > longestGivenName) {
        return Error{text("The new name of the %1 “%2” is too long.", kind, recordedNameText(name)),
                     text("Use at most %1 characters.", longestGivenName)};
    }
    const auto isControl = [](QChar letter) { return letter.category() == QChar::Other_Control; };
    if (std::any_of(name.given.begin(), name.given.end(), isControl) ||
        (!name.given.isEmpty() && asRead(name.given).isEmpty())) {
        return Error{
            text("The new name of the %1 “%2” has characters that cannot be shown.", kind, recordedNameText(name)),
            "Type it again."};
    }
    for (const SessionName& other : all) {
        // Recorded names may be alike, and can always be restored.
        const bool bothAsRecorded = name.given.isEmpty() && other.given.isEmpty();
        if (other.subject == name.subject && other.recorded != name.recorded && !bothAsRecorded &&
            asRead(other.shown()) == asRead(name.shown())) {
            return Error{text("The %1s “%2” and “%3” would both be called “%4”.", kind, recordedNameText(name),
                              recordedNameText(other), oneLine(name.shown())),
                         "Give each a name of its own, so that their figures can be told apart."};
        }
    }
    return {};
}

} // namespace

QList<SessionName> namesIn(const Session& session)
{
    QList<SessionName> names;
    const std::vector<const RowResult*> rows = session.results();
    const bool hasSetups =
        std::any_of(rows.begin(), rows.end(), [](const RowResult* row) { return !row->setupName().isEmpty(); });
    for (const auto subject : {LabelSubject::Model, LabelSubject::Setup, LabelSubject::Server, LabelSubject::Machine}) {
        if (subject == LabelSubject::Setup && !hasSetups)
            continue;
        for (const RowResult* row : rows) {
            const SessionName name = nameInRow(session, *row, subject);
            const qsizetype place = placeOfName(names, name);
            // A row that has not begun can still be removed, and would take the new name with it.
            if (place < 0)
                names << name;
            else if (row->visit && !session.result(names[place].row).visit)
                names[place] = name;
        }
    }
    return names;
}

Result<QList<AnnotationRecord>> annotationsToRename(const Session& session, QList<SessionName> wanted)
{
    const QList<SessionName> present = namesIn(session);
    QList<SessionName> after = present;
    for (SessionName& name : wanted) {
        const qsizetype place = placeOfName(present, name);
        if (place < 0) {
            return Error{text("The session no longer has the %1 “%2”.", nameOf(name.subject), recordedNameText(name)),
                         "Cancel, and rename it again."};
        }
        name.given = name.given.simplified();
        after[place].given = name.given == name.recorded.simplified() ? QString() : name.given;
    }
    QList<AnnotationRecord> labels;
    for (qsizetype place = 0; place < after.size(); ++place) {
        const SessionName& name = after.at(place);
        if (name.given == present[place].given)
            continue;
        if (const Result<> checked = checkGivenName(name, after); !checked)
            return checked.error();
        labels << AnnotationRecord{
            .kind = AnnotationKind::Label, .text = name.given, .row = name.row, .subject = name.subject};
    }
    return labels;
}

Result<> applyTypedRenaming(const QString& typed, LabelSubject subject, const QList<SessionName>& present,
                            QList<SessionName>& wanted)
{
    // A name may hold "=" itself, as the setup "threads=8" does, so the longest name that fits is the one meant.
    qsizetype chosen = -1;
    qsizetype length = -1;
    QStringList known;
    for (const bool asRecorded : {false, true}) {
        for (qsizetype place = 0; place < present.size(); ++place) {
            const QString old = asRecorded ? present[place].recorded : present[place].shown();
            if (present[place].subject != subject)
                continue;
            if (!asRecorded)
                known << "“" + oneLine(old, 60) + "”";
            if (old.size() > length && typed.startsWith(old + '=')) {
                chosen = place;
                length = old.size();
            }
        }
    }
    const QString kind = nameOf(subject);
    if (known.isEmpty())
        return Error{text("The session has no %1.", kind), text("Leave --%1 out.", kind)};
    if (chosen < 0) {
        return Error{text("--%1 “%2” does not begin with the name of a %1 and “=”.", kind, oneLine(typed, 80)),
                     text("Write OLD=NEW, where OLD is one of %1.", known.join(", "))};
    }
    wanted[chosen].given = typed.mid(length + 1);
    return {};
}

QString recordedNameText(const SessionName& name)
{
    if (name.recorded.isEmpty())
        return name.subject == LabelSubject::Setup ? "(no setup)" : "(unnamed)";
    return oneLine(name.recorded, 60);
}

} // namespace twinbench
