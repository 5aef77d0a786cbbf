#pragma once

#include "models/compare/contract.h"
#include "models/export/export_source.h"
#include "ui/export/report_files.h"

#include <atomic>

namespace twinbench {

/// Reads the sessions, and anonymizes them if asked; this machine's own host and user names are removed too.
Result<ExportSource> loadExportSource(const QStringList& paths, SourceOptions options,
                                      const std::atomic_bool* cancelled = nullptr);

/// Refuses a path that is one of the sessions, or any session that is being measured.
Result<> checkExportPath(const QString& path, const QStringList& sessionPaths);

/// After `checkExportPath`, writes the last file to `path` and the others beside it, each whole or not at all. If one
/// fails, the new ones are removed. If all succeed, images left over from an earlier report of that name are removed.
Result<> writeExportFiles(const QString& path, const QList<ExportFile>& files, const QStringList& sessionPaths);

/// Draws a report's charts and makes its files, all on the main thread.
QList<ExportFile> drawnReportFiles(const Report& report, FileFormat format, bool dark, const QString& fileName);

Result<PromptSource> promptSourceAt(const QString& path);

/// The plan's contract, including the hash of its prompt file, which is read for that.
Result<Contract> contractOfPlan(const Plan& plan, bool anonymized);

/// Refuses a session that was imported, or has no plan.
Result<Contract> exportedContract(const Session& session);

} // namespace twinbench
