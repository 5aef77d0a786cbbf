#pragma once

#include <QProcessEnvironment>

namespace twinbench {

/// What tells whether a window can be opened.
struct DisplayFacts {
    /// As `QSysInfo::kernelType` spells it.
    QString kernel;
    QStringList arguments;
    QProcessEnvironment environment;
    /// On macOS, the console belongs to whoever is logged in at the screen.
    bool ownsConsole = false;
};

DisplayFacts displayFactsHere(const QStringList& arguments);

/// Asked before Qt starts, which without a display aborts with a confusing message.
bool lacksDisplay(const DisplayFacts& facts);

} // namespace twinbench
