#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// An import with several machines keeps its rows apart by this tag.
constexpr const char* machineTag = "machine";

/// "DFlash" says enough, but a bare value needs its name: "3 workers", "flash attention on".
QString tagWords(const QString& name, const QString& value);

/// The name of the row's setup. If only its tags name it, the words of each tag but `leftOut`.
QStringList setupParts(const RowResult& row, const QString& leftOut = {});

/// Such parts as the subject of a sentence: "DFlash with 3 workers", "the setup with 3 workers".
QString setupAsSubject(const QStringList& parts);

} // namespace twinbench
