#pragma once

#include "models/export/export_source.h"
#include "tests/support/twin_sessions.h"

namespace twinbench::test {

/// Names that would be read as a formula or as markup if an export did not escape them.
QStringList trickyNames();

/// A warm session with a row of each of these model labels, at 1K and 4K.
SessionBuilder labelledSession(const QStringList& labels, const QString& machine = "studio-a");

ExportSource sourceOf(const QByteArrayList& sessions, const SourceOptions& options = {});

/// A session with records of every type, in which every field is set and every value of every enumeration occurs.
/// Each text field holds `words`.
QByteArray sessionOfEveryField(const QString& words);

} // namespace twinbench::test
