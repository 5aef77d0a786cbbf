#include "app/health/remote_probe.h"

#include "app/async/wakeup.h"
#include "app/process/programs.h"
#include "app/process/ssh.h"
#include "models/common/text.h"
#include "models/health/probe_files.h"

#include <QProcess>

namespace twinbench {

Task<Result<ProbeRecord>> probeOverSsh(QString host)
{
    constexpr qint64 patienceMs = 180'000;
    if (const Result<> checked = checkHost(host); !checked)
        co_return checked.error();
    const auto program = findProgram("ssh");
    if (!program)
        co_return program.error();

    Wakeup ended;
    QProcess ssh;
    QObject::connect(&ssh, &QProcess::stateChanged, [&ended](QProcess::ProcessState state) {
        if (state == QProcess::NotRunning)
            ended.notify();
    });
    ssh.start(*program, sshArguments(host, "probe --format json"), QIODevice::ReadOnly);
    const bool answered = co_await ended.wait(patienceMs);
    if (!answered)
        co_return Error{text("%1 did not finish its check within three minutes.", host),
                        "Run “twinbench probe” there."};

    // A login shell may have had its say first.
    const QByteArray output = ssh.readAllStandardOutput();
    const qsizetype format = output.indexOf("twinbench-probe/");
    if (format < 0)
        co_return explainSshExit(host, ssh.exitCode(), QString::fromUtf8(ssh.readAllStandardError())).error;
    co_return parseProbeJson(output.mid(output.lastIndexOf('{', format)));
}

} // namespace twinbench
