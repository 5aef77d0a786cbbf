#include "app/health/remote_probe.h"

#include "app/process/guarded_process.h"
#include "app/process/programs.h"
#include "app/process/ssh.h"
#include "models/common/text.h"
#include "models/health/probe_files.h"

namespace twinbench {

Task<Result<ProbeRecord>> probeOverSsh(QString host)
{
    constexpr qint64 timeoutMs = 180'000;
    if (const Result<> checked = checkHost(host); !checked)
        co_return checked.error();
    const auto program = findProgram("ssh");
    if (!program)
        co_return program.error();

    // ssh does not keep the order between two streams, so a note could land in the middle of the JSON. Joined on the
    // other machine, they arrive in the order in which they were written.
    const QStringList command = QStringList{*program} + sshArguments(host, "probe --format json 2>&1");
    const ProcessOptions options;
    const CommandOutput output = co_await runGuarded(command, timeoutMs, options);
    if (output.timedOut)
        co_return Error{text("%1 did not finish its check within three minutes.", host),
                        "Run “twinbench probe” there."};

    // Notes, and whatever the login shell prints, can stand before and after the JSON.
    const QByteArray& bytes = output.bytes;
    const qsizetype format = bytes.indexOf("twinbench-probe/");
    if (format < 0) {
        const int exitCode = output.exit && !output.exit->signalled ? output.exit->number : -1;
        co_return explainSshExit(host, exitCode, QString::fromUtf8(bytes)).error;
    }
    co_return parseProbeJson(bytes.left(bytes.lastIndexOf('}') + 1).mid(bytes.lastIndexOf('{', format)));
}

} // namespace twinbench
