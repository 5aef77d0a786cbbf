#include "models/logs/views/log_overview.h"
#include "models/logs/views/log_words.h"
#include "tests/models/logs/log_fixtures.h"
#include "tests/support/llama_log.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class ErrorLinesTest : public QObject {
    Q_OBJECT

    /// Each incident with its lines and cost.
    static QString incidentsOf(const QByteArray& bytes)
    {
        const ServerLog log = reportOfLog(bytes).log;
        QStringList all;
        for (const LogIncident& incident : log.incidents)
            all << QStringList{nameOf(incident.trouble), logLinesText(log, incident), incidentCost(incident)}.join('|');
        return all.join("; ");
    }

private slots:
    void findsTroubleOnEveryServer_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("incidents");
        const auto row = [](const char* name, const QByteArray& bytes, const char* incidents) {
            QTest::newRow(name) << bytes << QString(incidents);
        };
        const QByteArray metal = "error: Insufficient Memory (00000008:kIOGPUCommandBufferCallbackErrorOutOfMemory)\n";
        const QByteArray ollama = "time=2026-09-01T10:00:00.000Z level=";
        const QByteArray failed = "[GIN] 2026/09/01 - 10:00:01 | 500 | 1.5s | 127.0.0.1 | POST \"/api/chat\"\n";
        const QByteArray mlx = "2026-08-01 10:00:00,000 - INFO - Starting httpd at 127.0.0.1 on port 8080...\n";
        const QByteArray lmStudio = "[2026-07-01 09:00:00][INFO][LM STUDIO SERVER] Streaming response...\n";
        const QByteArray served = LoggedRequest().lines();

        row("llama-server", logFixture("llama-out-of-memory.log"), "out-of-memory|5–13|3 requests failed");
        row("twice", served + metal + LoggedRequest{.end = 20, .task = 1}.lines() + metal,
            "out-of-memory|4|cost unknown; out-of-memory|8|cost unknown");
        row("before the server is known", metal + served, "out-of-memory|1|cost unknown");
        row("Ollama's runner", metal + "srv    send_error: task id = 0, error: Compute error.\n" + failed,
            "out-of-memory|1–3|1 request failed");
        row("Ollama's load",
            ollama + R"(INFO source=sched.go:1 msg="Load failed" error="model requires more system memory")" + '\n' +
                failed,
            "out-of-memory|1–2|1 request failed");
        row("LM Studio", lmStudio + "2026-07-01 09:00:05 [DEBUG]\n " + metal, "out-of-memory|3|cost unknown");
        row("LM Studio's guard",
            lmStudio + "[2026-07-01 09:00:05][ERROR] Loading stopped due to insufficient system resources.\n",
            "out-of-memory|2|cost unknown");
        row("MLX's traceback",
            mlx + "Traceback (most recent call last):\n" +
                QByteArray("  File \"a.py\", line 1\n    step()\n").repeated(10) +
                "RuntimeError: [metal::malloc] Attempting to allocate 99000000000 bytes\n",
            "out-of-memory|2–23|cost unknown");
        row("vLLM",
            "INFO 05-09 09:52:10 [core.py:1] Initializing a V1 LLM engine with config: model='a'\n"
            "ERROR 05-09 09:52:20 [core.py:2] torch.OutOfMemoryError: CUDA out of memory.\n",
            "out-of-memory|2|cost unknown");

        row("a GPU hang",
            served + "0.11.000.000 E error: Caused GPU Hang Error (00000003)\n" +
                "0.11.000.100 E srv    send_error: task id = 1, error: Compute error.\n",
            "unread-error|4–5|2 lines not understood");
        row("far apart", served + "0.11.000.000 E one\n1.11.000.000 E two\n",
            "unread-error|4|1 line not understood; unread-error|5|1 line not understood");
        row("a panic", ollama + "INFO source=a.go:1 msg=hello\npanic: nil pointer\n",
            "unread-error|2|1 line not understood");

        row("advice", served + "0.11.000.000 W a large batch may run out of memory\n", "");
        row("a fallback", served + "0.11.000.000 W ggml_cuda_host_malloc: failed to allocate 9 MiB of pinned memory\n",
            "");
        row("a prompt", lmStudio + "    \"content\": \"Why do I get error: out of memory?\"\n", "");
        row("another program in the journal", "Mar  3 08:00:00 studio browser[7]: error: out of memory\n" + served, "");
    }

    void findsTroubleOnEveryServer()
    {
        QFETCH(QByteArray, bytes);
        QTEST(incidentsOf(bytes), "incidents");
    }

    void unreadErrorsAreCountedAndTheFirstFewQuoted()
    {
        QByteArray bytes = LoggedRequest().lines();
        for (int minute = 1; minute <= 9; ++minute)
            bytes += QByteArray::number(minute) + ".00.000.000 E fault " + QByteArray::number(minute / 2) + '\n';
        const LogReport report = reportOfLog(bytes + "20.00.000.000 E fault 99\n");
        QVERIFY(logAnswer(report.summary).endsWith("10 lines look like errors."));
        QCOMPARE(quotedLogErrors(report.log), (QStringList{"Line 4: fault 0", "Line 5: fault 1", "Line 7: fault 2",
                                                           "Line 9: fault 3", "Line 11: fault 4"}));
        QVERIFY(!logText(report, {}).contains("No trouble"));
    }

    void knowsTheWordsOfLinesWithoutALevel()
    {
        for (const char* line :
             {"Error: no", "init: failed to open", "panic: no", "FATAL: no",
              "Traceback (most recent call last):", "Exception in thread 1", "ggml.c:9: GGML_ASSERT(n > 0)",
              "Segmentation fault: 11", "zsh: killed     llama-server"})
            QVERIFY2(incidentsOf(LoggedRequest().lines() + line + '\n').startsWith("unread-error|4"), line);
        for (const char* line : {"CUDA: out of memory", "Insufficient Memory"})
            QVERIFY2(incidentsOf(LoggedRequest().lines() + line + '\n').startsWith("out-of-memory|4"), line);
    }

    void aCrashWithoutItsServerIsRefusedButNamed()
    {
        const auto log = parseServerLog("hello\nRuntimeError: [METAL] Insufficient Memory\n", "paste.txt");
        QCOMPARE(log.error().cause, "paste.txt says from line 2 that memory ran out, but is no known server log.");
    }
};

TWINBENCH_SUITE(ErrorLinesTest)
#include "error_lines_test.moc"
