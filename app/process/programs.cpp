#include "app/process/programs.h"

#include "app/platform/paths.h"
#include "app/platform/platform.h"
#include "app/settings/settings.h"
#include "models/common/text.h"

#include <QDir>
#include <QStandardPaths>

namespace twinbench {
namespace {

QStringList usualProgramFolders()
{
    const QString home = QDir::homePath();
    QStringList folders{"/opt/homebrew/bin",
                        "/usr/local/bin",
                        "/opt/local/bin",
                        home + "/.local/bin",
                        home + "/.lmstudio/bin",
                        "/Applications/Ollama.app/Contents/Resources",
                        toolsFolder() + "/llama.cpp/bin",
                        toolsFolder() + "/ollama/bin",
                        toolsFolder() + "/mlx/bin",
                        home + "/.pyenv/shims",
                        home + "/miniforge3/bin",
                        home + "/miniconda3/bin",
                        home + "/anaconda3/bin"};
    // Where “pip install --user” puts programs on a Mac.
    for (const QFileInfo& python :
         QDir(home + "/Library/Python").entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time))
        folders << python.filePath() + "/bin";
    return folders;
}

QString howToGet(const QString& name)
{
    if (name == "llama-server")
        return "Install it with “brew install llama.cpp” or installers/bootstrap.sh, or locate it in the window.";
    if (name.startsWith("mlx_lm"))
        return "Install it with “pip install mlx-lm”, or locate it in the window.";
    return "Install it, or give its full path.";
}

bool isProgram(const QString& path)
{
    const QFileInfo info(path);
    return info.isFile() && info.isExecutable();
}

} // namespace

QStringList searchPath()
{
    QStringList path = qEnvironmentVariable("PATH").split(':', Qt::SkipEmptyParts);
    QStringList usual = usualProgramFolders();
    usual.removeIf([&](const QString& folder) { return path.contains(folder); });
    // From Finder and over ssh, PATH holds only Apple's folders, whose python3 has none of the analyst's packages.
    const qsizetype system = platform::macRoot() ? path.indexOf("/usr/bin") : -1;
    return system < 0 ? path + usual : path.first(system) + usual + path.sliced(system);
}

Result<QString> findProgram(const QString& name)
{
    if (name.contains('/')) {
        if (isProgram(name))
            return name;
        return Error{text("%1 is not a program that can be run.", name), "Check the path and its permissions."};
    }
    const QString located = Settings().get(setting::programPath(name));
    for (const QString& path : {located, QStandardPaths::findExecutable(name, searchPath())}) {
        if (isProgram(path))
            return path;
    }
    return Error{text("%1 was not found.", oneLine(name, 80)), howToGet(name)};
}

void rememberProgram(const QString& name, const QString& path)
{
    Settings().set(setting::programPath(name), path);
}

} // namespace twinbench
