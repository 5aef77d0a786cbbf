#pragma once

// Header only: it uses app/, which the test support library does not link.

#include "app/process/programs.h"

#include <QFile>

namespace twinbench::test {

/// Writes a shell script that Twinbench runs in place of the program of that name. In the script, `repeats
/// MICROBENCHMARK VALUE` prints a whole series as a GPU probe would.
inline QString playTool(const QString& folder, const QString& name, const QByteArray& script)
{
    QFile file(folder + '/' + name);
    if (file.open(QIODevice::WriteOnly)) {
        file.write(
            "#!/bin/sh\nrepeats() {\n now=$(($(date +%s) + 1))\n for repeat in 1 2 3 4 5 6 7 8 9 10; do\n"
            "  printf '{\"gauge\":\"%s\",\"kind\":\"played\",\"on_gpu\":true,\"value\":%s,\"from\":%s,\"to\":%s}\\n' "
            "$1 $2 $now $now\n done\n}\n" +
            script + '\n');
    }
    file.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    rememberProgram(name, file.fileName());
    return file.fileName();
}

} // namespace twinbench::test
