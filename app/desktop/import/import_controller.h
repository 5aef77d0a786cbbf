#pragma once

// Imports the results of other benchmark tools: a preview first, then a session in the library.

#include <QString>

class QAction;

namespace twinbench {

class PageHost;

bool looksLikeResultsFile(const QString& path);
void importFile(PageHost& host, const QString& path);

bool looksLikeResultsText(const QString& pasted);
void importText(PageHost& host, const QString& pasted);

/// File ▸ Import Results.
QAction* addImportAction(PageHost& host);

} // namespace twinbench
