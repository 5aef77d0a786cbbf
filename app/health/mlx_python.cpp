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

Task<bool> hasMlx(QString python)
{
    // A Mac checks a program for malware at its first start.
    constexpr qint64 timeoutMs = 15'000;
    if (!QFileInfo(python).isExecutable())
        co_return false;
    const QStringList command{python, "-c",
                              "import importlib.util; print('yes' if importlib.util.find_spec('mlx') else 'no')"};
    const ProcessOptions options = toolOptions();
    const CommandOutput answer = co_await runGuarded(command, timeoutMs, options);
    // Warnings can stand before or after the answer.
    co_return answer.bytes.split('\n').contains("yes");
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
    constexpr qint64 timeoutMs = 600'000;
    ToolProcess step(command, [](const QByteArray&) { return false; });
    const bool succeeded = co_await step.finish({timeoutMs, timeoutMs, timeoutMs});
    if (succeeded)
        co_return Result<>();
    co_return Error{"MLX could not be installed: " + step.failureReport(), remedy};
}

} // namespace

Task<Result<QString>> findMlxPython()
{
    if (auto chosen = findProgram(mlxPythonName))
        co_return chosen;
    QStringList candidates{ownVenv() + "/bin/python"};
    if (const auto server = findProgram("mlx_lm.server"))
        candidates << QFileInfo(QFileInfo(*server).canonicalFilePath()).path() + "/python";
    candidates << usualPythons();
    for (const QString& python : std::as_const(candidates)) {
        const bool found = co_await hasMlx(python);
        if (found)
            co_return python;
    }
    co_return Error{
        "No Python with MLX was found.",
        "Choose one, or let Twinbench make a venv: in Health, or with “twinbench probe --python” or “--install-mlx”."};
}

Task<bool> canRunMlx()
{
    const Result<QString> python = co_await findMlxPython();
    if (!python)
        co_return false;
    const bool found = co_await hasMlx(*python);
    co_return found;
}

Task<Result<>> chooseMlxPython(QString path)
{
    // Not the canonical path: a venv's python is a link, and the Python that it points to lacks the venv's packages.
    const auto python = findProgram(path.contains('/') ? QFileInfo(path).absoluteFilePath() : path);
    if (!python)
        co_return python.error();
    const bool found = co_await hasMlx(*python);
    if (!found)
        co_return Error{text("%1 is not a Python that has MLX.", *python),
                        "Install mlx with that Python's pip, or choose another."};
    rememberProgram(mlxPythonName, *python);
    co_return Result<>();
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
    if (done)
        done = co_await chooseMlxPython(python);
    co_return done;
}

QStringList mlxProbeCommand(const QString& python, int sustainSeconds)
{
    QFile script(":/probe/mlx_probe.py");
    std::ignore = script.open(QIODevice::ReadOnly);
    return {python, "-c", QString::fromUtf8(script.readAll()), QString::number(sustainSeconds)};
}

} // namespace twinbench
