#include "app/cli/remote_command.h"

#include "app/remote/protocol.h"
#include "app/remote/remote_agent.h"

#include <QFile>

#include <cstdio>

namespace twinbench {
namespace {

void declareRemote(QCommandLineParser& parser)
{
    QCommandLineOption sweep("sweep", {}, "LOCK");
    sweep.setFlags(QCommandLineOption::HiddenFromHelp);
    parser.addOption(sweep);
}

QByteArray readRequestLine()
{
    QFile input;
    return input.open(stdin, QIODevice::ReadOnly) ? input.readLine(4 * limits::maxPlanBytes) : QByteArray();
}

int runRemote(const QCommandLineParser& parser)
{
    if (parser.isSet("sweep"))
        return sweepForRemoteRequest(readRequestLine(), parser.value("sweep").toInt()) ? exitCode::done
                                                                                       : exitCode::notStarted;
    const auto send = [](const QByteArray& bytes) {
        printResult(bytes);
        return std::ferror(stdout) == 0;
    };
    send(remoteGreeting());
    return serveRemoteRequest(readRequestLine(), send) ? exitCode::done : exitCode::notStarted;
}

} // namespace

Command remoteCommand()
{
    return {"remote", "The far side of “run --on”: ssh starts it, and it reads JSON.", declareRemote, runRemote};
}

} // namespace twinbench
