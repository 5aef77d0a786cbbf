#pragma once

#include <QWidget>

namespace twinbench {

/// Asks where to save a file, starting in the folder used last. Empty if the analyst cancels.
/// `fileName` is the suggestion; its extension is the kind of file.
QString askSavePath(QWidget* parent, const QString& title, const QString& fileName);

/// Shows a cause and its way out, as plain text, without blocking.
void showProblem(QWidget* parent, const QString& cause, const QString& remedy);

} // namespace twinbench
