#include "app/cli/rename_command.h"

#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/library/renaming.h"

namespace twinbench {
namespace {

void declareRename(QCommandLineParser& parser)
{
    parser.addPositionalArgument("SESSION", "The session. With no option, its names are listed.");
    for (const QString& kind : namesOf<LabelSubject>())
        parser.addOption({kind, text("Rename a %1. An empty NEW restores it. May be repeated.", kind), "OLD=NEW"});
    parser.addOption({"name", "Rename the session itself.", "NEW"});
}

QByteArray nameListOf(const Session& session)
{
    QString lines = "session  " + oneLine(session.name()) + '\n';
    for (const SessionName& name : namesIn(session)) {
        const QString recorded = name.recorded.isEmpty() ? recordedNameText(name) : oneLine(name.recorded, 2000);
        lines += nameOf(name.subject).leftJustified(9) +
                 (name.given.isEmpty() ? recorded : text("%1 (recorded as %2)", oneLine(name.given), recorded)) + '\n';
    }
    return lines.toUtf8();
}

Result<QList<AnnotationRecord>> renamingsAskedFor(const QCommandLineParser& parser, const Session& session)
{
    const QList<SessionName> present = namesIn(session);
    QList<SessionName> wanted = present;
    for (const QString& kind : namesOf<LabelSubject>()) {
        for (const QString& typed : parser.values(kind)) {
            if (const auto applied = applyTypedRenaming(typed, *fromName<LabelSubject>(kind), present, wanted);
                !applied)
                return applied.error();
        }
    }
    auto annotations = annotationsToRename(session, wanted);
    if (!annotations || !parser.isSet("name"))
        return annotations;
    const QString name = parser.value("name").simplified();
    if (name.isEmpty())
        return Error{"--name is empty.", "Give the session a name, or leave the option out."};
    *annotations << AnnotationRecord{.kind = AnnotationKind::Rename, .text = name};
    return annotations;
}

int runRename(const QCommandLineParser& parser)
{
    if (parser.positionalArguments().size() != 1)
        return refuse({"Rename takes one session.", "Write “twinbench rename SESSION --model OLD=NEW”, with quotes "
                                                    "around names that hold spaces."});
    const QString path = parser.positionalArguments().first();
    // Read first without the lock, so that a list or a refusal leaves the file alone.
    const auto loaded = loadSession(path);
    if (!loaded)
        return refuse(loaded.error());
    if (!loaded->damage.isEmpty())
        printNote(loaded->damage);
    const auto annotations = renamingsAskedFor(parser, loaded->session);
    if (!annotations)
        return refuse(annotations.error());
    if (annotations->isEmpty()) {
        printResult(nameListOf(loaded->session));
        return exitCode::done;
    }

    const auto file = SessionFile::open(path);
    if (!file)
        return refuse(file.error());
    std::vector<RecordBody> records;
    for (AnnotationRecord annotation : *annotations) {
        annotation.madeAt = QDateTime::currentDateTimeUtc();
        records.emplace_back(std::move(annotation));
    }
    if (const auto appended = (*file)->append(std::move(records)); !appended)
        return refuse(appended.error());
    printResult(nameListOf((*file)->session()));
    return exitCode::done;
}

} // namespace

Command renameCommand()
{
    return {"rename", "Rename a session's models, setups, servers and machines.", declareRename, runRename};
}

} // namespace twinbench
