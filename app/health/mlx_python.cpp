#include "app/health/mlx_python.h"

#include "app/platform/paths.h"
#include "app/process/programs.h"
#include "app/process/tool_process.h"
#include "models/common/text.h"

#include <QFileInfo>
#include <QOperatingSystemVersion>

namespace twinbench {
namespace {

constexpr bool onMac = QOperatingSystemVersion::currentType() == QOperatingSystemVersion::MacOS;

QString ownVenv()
{
    return cacheFolder() + "/probe-venv";
}

bool hasMlx(const QString& python)
{
    const QString question = "import importlib.util; print('yes' if importlib.util.find_spec('mlx') else 'no')";
    return QFileInfo(python).isExecutable() && toolOutput({python, "-c", question}, 2000).trimmed() == "yes";
}

QStringList usualPythons()
{
    QStringList pythons;
    if (const auto onPath = findProgram("python3"))
        pythons << *onPath;
    pythons << "/opt/homebrew/bin/python3"
            << "/usr/local/bin/python3";
    // Apple's is too old for MLX, and without the developer tools it opens a dialog.
    if (onMac)
        pythons.removeAll("/usr/bin/python3");
    pythons.removeIf([](const QString& python) { return !QFileInfo(python).isExecutable(); });
    pythons.removeDuplicates();
    return pythons;
}

Task<Result<>> runStep(QStringList command, QString remedy)
{
    constexpr qint64 patienceMs = 600'000;
    ToolProcess step(command, [](const QByteArray&) { return false; });
    const bool succeeded = co_await step.finish(patienceMs, patienceMs);
    if (succeeded)
        co_return Result<>();
    co_return Error{"MLX could not be installed: " + step.account(), remedy};
}

} // namespace

Result<QString> findMlxPython()
{
    if (auto chosen = findProgram(mlxPythonName))
        return chosen;
    QStringList candidates{ownVenv() + "/bin/python"};
    if (const auto server = findProgram("mlx_lm.server"))
        candidates << QFileInfo(QFileInfo(*server).canonicalFilePath()).path() + "/python";
    for (const QString& python : candidates + usualPythons()) {
        if (hasMlx(python))
            return python;
    }
    return Error{
        "No Python with MLX was found.",
        "Choose one, or let Twinbench make a venv: in Health, or with “twinbench probe --python” or “--install-mlx”."};
}

Result<> chooseMlxPython(const QString& path)
{
    // Not the canonical path: a venv's python is a link that must not be followed.
    const auto python = findProgram(path.contains('/') ? QFileInfo(path).absoluteFilePath() : path);
    if (!python)
        return python.error();
    if (!hasMlx(*python))
        return Error{text("%1 is not a Python that has MLX.", *python),
                     "Install mlx with that Python's pip, or choose another."};
    rememberProgram(mlxPythonName, *python);
    return {};
}

Task<Result<>> installMlx()
{
    const QStringList pythons = usualPythons();
    if (pythons.isEmpty())
        co_return Error{"No Python 3 was found.", "Install one, such as with “brew install python”."};
    const QString python = ownVenv() + "/bin/python";
    const QStringList makeVenv{pythons.first(), "-m", "venv", "--clear", ownVenv()};
    const QStringList install{
        python, "-m", "pip", "install", "--disable-pip-version-check", onMac ? "mlx" : "mlx[cpu]"};
    Result<> done = co_await runStep(makeVenv, "On Debian, install python3-venv.");
    if (done)
        done = co_await runStep(install, "MLX needs the network to install, and a native Python 3.10 or later.");
    co_return done ? chooseMlxPython(python) : done;
}

QStringList mlxProbeCommand(const QString& python, int sustainSeconds)
{
    QFile script(":/probe/mlx_probe.py");
    std::ignore = script.open(QIODevice::ReadOnly);
    return {python, "-c", QString::fromUtf8(script.readAll()), QString::number(sustainSeconds)};
}

} // namespace twinbench
