#pragma once

#include "models/common/result.h"
#include "models/session/session.h"

namespace twinbench {

/// One of a session's models, setups, servers or machines.
struct SessionName {
    LabelSubject subject = LabelSubject::Model;
    /// A row that bears the name.
    QString row;
    /// Empty for rows without a setup, and where an import named nothing.
    QString recorded;
    /// Empty unless it has been renamed.
    QString given;

    QString shown() const { return given.isEmpty() ? recorded : given; }
};

/// Each once: the models first, then setups, servers and machines.
QList<SessionName> namesIn(const Session& session);

/// The annotations that turn the session's names into `wanted`, which is `namesIn` with other given names. An empty
/// one restores the recorded name. It refuses a name that two things of a kind would share.
Result<QList<AnnotationRecord>> annotationsToRename(const Session& session, QList<SessionName> wanted);

/// Applies "OLD=NEW", where OLD is the present or the recorded name of one of `present`, to the same entry of `wanted`.
Result<> applyTypedRenaming(const QString& typed, LabelSubject subject, const QList<SessionName>& present,
                            QList<SessionName>& wanted);

/// The recorded name, or words for the lack of one.
QString recordedNameText(const SessionName& name);

} // namespace twinbench
