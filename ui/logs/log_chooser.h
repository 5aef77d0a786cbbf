#pragma once

#include <QWidget>

#include <functional>

namespace twinbench {

/// Asks for one or more files without blocking. `chosen` is not called if the analyst cancels.
void chooseLogFiles(QWidget* parent, const QString& title, std::function<void(const QStringList& paths)> chosen);

} // namespace twinbench
