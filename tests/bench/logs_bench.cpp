#include "app/storage/log_reader.h"
#include "tests/bench/report.h"
#include "tests/support/llama_log.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QJsonDocument>
#include <QProcess>
#include <QTemporaryDir>

#include <sys/resource.h>

using namespace twinbench;
using namespace twinbench::test;

namespace {

constexpr qint64 logBytes = qint64{1} << 30;

/// The lines that a current llama-server writes for a request, on four busy slots. Returns how many requests it holds.
int writeLog(QFile& file)
{
    int task = 0;
    for (; file.pos() < logBytes; ++task) {
        const LoggedRequest request{20 + task * 2.5,  2 + task % 61 * 0.1, 50 + task % 400, task % 4, task, 0.3,
                                    20 + task % 3000, task % 7 * 900};
        const auto line = [&](const QByteArray& message) { return llamaLogLine(request.end, message); };
        QByteArray lines = line("srv  params_from_: Chat format: peg-native") +
                           line("slot get_availabl: id  0 | task -1 | selected slot by LCP similarity, sim_best = "
                                "0.912 (> 0.100 thold), f_keep = 0.870") +
                           line("slot launch_slot_: " + request.about() + "processing task, is_child = 0");
        if (task % 3 == 0)
            lines += line("srv  get_availabl: updating prompt cache") +
                     line("srv  get_availabl: prompt cache update took 31.20 ms") +
                     line("slot create_check: " + request.about() +
                          "created context checkpoint 1 of 32 (pos_min = 0, pos_max = 811, n_tokens = 812, size = "
                          "149.626 MiB)");
        lines += line("slot print_timing: " + request.about() + "n_decoded =    100, tg =  31.20 t/s") +
                 request.lines() + line("slot print_timing: " + request.about() + "   graphs reused =      46551") +
                 line("srv  update_slots: all slots are idle");
        if (file.write(lines) != lines.size())
            qFatal("There is no room for a log of 1 GiB.");
    }
    return task;
}

double secondsOf(const QString& program, const QStringList& arguments, QByteArray& output)
{
    QElapsedTimer timer;
    timer.start();
    QProcess process;
    process.start(program, arguments);
    process.waitForFinished(300'000);
    output = process.readAllStandardOutput();
    return static_cast<double>(timer.nsecsElapsed()) / 1e9;
}

double peakMebibytesOfChildren()
{
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
#ifdef Q_OS_MACOS
    return static_cast<double>(usage.ru_maxrss) / (1 << 20);
#else
    return static_cast<double>(usage.ru_maxrss) / 1024;
#endif
}

/// Reads half the log and cancels. A cancel is heard at the next report of progress.
void measureCancel(bench::Report& report, const QString& path)
{
    QElapsedTimer sinceProgress;
    sinceProgress.start();
    qint64 longestGap = 0;
    const auto log = LogReader({path}).readAll([&](qint64 done, qint64 all) {
        longestGap = std::max(longestGap, sinceProgress.restart());
        return done < all / 2;
    });
    report.atMost("longest wait for progress", static_cast<double>(longestGap), 100, "ms");
    report.atMost("from cancel to return", log ? qInf() : static_cast<double>(sinceProgress.elapsed()), 100, "ms");
}

/// Requests that never end and errors that never stop: the lines that make the reader remember the most.
double secondsToReadUnfinished(int requests)
{
    QByteArray bytes;
    for (int request = 0; request < requests; ++request) {
        const QByteArray number = QByteArray::number(request + 10);
        bytes += "INFO:vllm_mlx.engine_core:[stream_outputs] " + number + " first token after 1.0s\n" +
                 "2026-01-01 10:00:00,000 - INFO - Prompt processing progress: 1/" + number + '\n' +
                 "ERROR:vllm_mlx.server:request " + number + " went wrong\n";
    }
    QElapsedTimer timer;
    timer.start();
    return parseServerLog(bytes, "log") ? static_cast<double>(timer.nsecsElapsed()) / 1e9 : qQNaN();
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const QTemporaryDir folder;
    QFile file(folder.filePath("server.log"));
    if (!file.open(QIODevice::WriteOnly))
        qFatal("Cannot write a log.");
    const int requests = writeLog(file);
    file.close();

    double grep = qInf();
    double logs = qInf();
    for (int round = 0; round < 3; ++round) {
        QByteArray output;
        if (const double seconds = secondsOf("grep", {"-c", "eval time", file.fileName()}, output);
            output.trimmed().toInt() == 2 * requests)
            grep = std::min(grep, seconds);
        const double seconds = secondsOf(TWINBENCH_PROGRAM, {"logs", file.fileName(), "--format", "json"}, output);
        if (QJsonDocument::fromJson(output)["requests"].toInt() == requests)
            logs = std::min(logs, seconds);
    }
    bench::Report report;
    report.note("requests in 1 GiB of log", requests, "");
    report.note("grep -c 'eval time', best of three", grep, "s");
    report.note("twinbench logs, best of three", logs, "s");
    report.atMost("twinbench logs against grep", qIsInf(grep) ? grep : logs / grep, 5, "x");
    report.atMost("peak memory", peakMebibytesOfChildren(), 150, "MiB");
    measureCancel(report, file.fileName());
    report.atMost("four times the unfinished requests and errors",
                  secondsToReadUnfinished(400'000) / secondsToReadUnfinished(100'000), 6, "x");
    return report.exitCode();
}
