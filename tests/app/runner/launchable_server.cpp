#include "tests/app/runner/launchable_server.h"

#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "models/plan/secrets.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"

#include <QCoreApplication>
#include <QDir>

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace twinbench::test {

Plan launchPlan(const QStringList& options, const QList<int>& contexts)
{
    Plan plan = planFor({}, contexts);
    plan.servers["server"].launch =
        QStringList{QCoreApplication::applicationFilePath(), "serve", "--port", "{port}"} + options;
    return plan;
}

int serveUntilEnded(const QStringList& arguments)
{
    const auto value = [&](const char* flag) { return flagValue(arguments, {flag}).value_or(QString()); };
    std::fprintf(stderr, "pid %d\n%s\n%s\n", ::getpid(), qPrintable(arguments.join('|')),
                 qgetenv("SCRIPTED_SETTING").constData());
    if (arguments.contains("--fail-start")) {
        std::fputs("error: the weights are damaged\n", stderr);
        return 3;
    }
    if (arguments.contains("--ignore-term"))
        std::signal(SIGTERM, SIG_IGN);
    if (arguments.contains("--exit-slowly")) {
        static const int delayMs = value("--exit-slowly").toInt();
        std::signal(SIGTERM, [](int) {
            ::poll(nullptr, 0, delayMs);
            ::_exit(0);
        });
    }
    if (QFile mark(value("--listen-once")); arguments.contains("--listen-once") && !mark.open(QIODevice::NewOnly)) {
        std::fputs("hanging\n", stderr);
        return QCoreApplication::exec();
    }
    Script script{.apiKey = value("--api-key"), .reportsCache = !arguments.contains("--no-counter")};
    script.port = value("--port").toInt();
    if (arguments.contains("--first-token-ms"))
        script.firstTokenMs = value("--first-token-ms").toDouble();
    script.alter = [&](const Completion& completion, Reply&) {
        const int tokens = completion.promptTokens;
        const auto strikes = [&](const char* flag) {
            return arguments.contains(flag) && tokens >= value(flag).toInt();
        };
        if (arguments.contains("--log-cache"))
            std::fprintf(stderr, "prompt eval time = 1.00 ms / %d tokens\n", tokens - completion.cachedTokens);
        if (QFile mark(value("--exit-once"));
            tokens == 1000 && arguments.contains("--exit-once") && mark.open(QIODevice::NewOnly))
            ::_exit(1);
        if (tokens == value("--exit-at").toInt())
            ::_exit(1);
        if (strikes("--oom-at")) {
            std::fputs("Insufficient Memory (kIOGPUCommandBufferCallbackErrorOutOfMemory)\n", stderr);
            ::_exit(1);
        }
        if (strikes("--kill-at"))
            std::raise(SIGKILL);
    };
    std::atomic_int requests = 0;
    script.route = [&](const Request&) -> std::optional<Reply> {
        if (!arguments.contains("--hang-from") || ++requests < value("--hang-from").toInt())
            return std::nullopt;
        std::fputs("hanging\n", stderr);
        return Reply{.finish = Reply::Finish::StaySilent, .sendsHead = false};
    };
    const ScriptedServer server(script);
    return QCoreApplication::exec();
}

QList<int> survivorsIn(const QByteArray& logs)
{
    QList<int> alive;
    for (const QByteArray& line : logs.split('\n')) {
        if (const int pid = line.mid(4).toInt(); line.startsWith("pid ") && ::kill(pid, 0) == 0)
            alive << pid;
    }
    return alive;
}

QByteArray serverLogsOf(const QString& sessionPath)
{
    QByteArray logs;
    for (const QFileInfo& log : QDir(serverLogFolder(sessionPath)).entryInfoList(QDir::Files))
        logs += *readFile(log.filePath(), 1 << 24);
    return logs;
}

} // namespace twinbench::test
