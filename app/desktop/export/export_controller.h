#pragma once

// Exports from the window. None is written over one of its `sessionPaths`, or over a session that is being measured.

#include "models/export/export_content.h"
#include <functional>

class QWidget;

namespace twinbench {

class ExportDialog;

/// The export preview for a session, or for several against the first. `initial.margin` holds for every comparison.
/// `saved` is told what was written.
void openExportDialog(QWidget* parent, const QStringList& sessionPaths, const ExportRequest& initial = {},
                      const std::function<void(const ExportRequest&)>& saved = {});

/// Answers a preview's Save: asks for a place, suggesting `name`, writes the file, and closes the preview if that
/// worked.
void saveFromPreview(ExportDialog& dialog, const QString& name, const ExportContent& content,
                     const ExportRequest& request, const QStringList& sessionPaths);

/// Asks for a place, suggesting `fileName`, and writes the bytes there. A failure is shown.
void saveBytesAs(QWidget* parent, const QString& title, const QString& fileName, const QByteArray& bytes,
                 const QStringList& sessionPaths);

/// Asks for a place and writes the HTML report there, with no further question.
void saveReportOf(QWidget* parent, const QString& sessionPath);

} // namespace twinbench
