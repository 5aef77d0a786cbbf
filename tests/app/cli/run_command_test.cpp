#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/model_files.h"
#include "models/plan/plan_json.h"
#include "tests/app/runner/launchable_server.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QTest>

#include <csignal>

namespace twinbench::test {

class RunCommandTest : public QObject {
    Q_OBJECT

    QString session() const { return m_folder->filePath("s.twinbench"); }

    QStringList quickRun(const QString& url, const QStringList& more = {}) const
    {
        return QStringList{"run", "--url",      url,  "--trials", "1", "--output-tokens",
                           "4",   "--no-probe", "-o", session()} +
               more;
    }

    void expectRefusal(const QStringList& arguments, const QString& words)
    {
        const ProgramRun run = runTwinbench(arguments);
        QVERIFY2(run.exitCode == 2, qPrintable(run.err));
        QVERIFY2(run.err.contains(words), qPrintable(run.err));
        // A Mac names that step first, since it can take seconds.
        QCOMPARE(QString(run.err).remove("Waking the GPU…\n").count('\n'), 1);
        QVERIFY(run.out.isEmpty());
        QVERIFY(!QFile::exists(session()));
    }

    /// Starts a long launched sweep, and returns once it has reported its fifth trial.
    void startLongRun(QProcess& process)
    {
        Plan plan = launchPlan();
        plan.trials = 1000;
        QVERIFY(writeFile(m_folder->filePath("plan.json"), serializePlan(plan)));
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.start(TWINBENCH_PROGRAM, {"run", m_folder->filePath("plan.json"), "--no-probe", "-o", session()});
        for (QByteArray output; !output.contains("[5/2,000]"); output += process.readAll())
            QVERIFY2(process.waitForReadyRead(60'000), output);
    }

    std::unique_ptr<QTemporaryDir> m_folder;

private slots:
    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void runsPrintsATableAndExports()
    {
        const ScriptedServer server;
        const ProgramRun run = runTwinbench(
            quickRun(server.url(), {"--contexts", "1k, 2048", "--machine", "studio-a", "--max-ttft", "600"}));
        QVERIFY2(run.exitCode == 0, qPrintable(run.err));
        QVERIFY(run.err.contains("[1/4]"));
        QVERIFY(run.err.contains(" left"));
        QVERIFY(run.out.contains("decode tok/s"));
        QVERIFY(run.out.contains("Cache saving"));
        QVERIFY(run.out.contains("Warnings\nThe reply was too short (short-output)\n  In both cells."));
        const QStringList csv = runTwinbench({"export", session()}).out.split("\r\n", Qt::SkipEmptyParts);
        QCOMPARE(csv.size(), 5);
        QVERIFY2(csv[2].startsWith("studio-a,"), qPrintable(csv[2]));
        QVERIFY2(csv[2].contains(",scripted-7b,Q4_K_M,,2048,uncached,1,1,"), qPrintable(csv[2]));
    }

    void urlIsTakenInAnyUsualSpelling()
    {
        const ScriptedServer server;
        const QString host = "127.0.0.1:" + QString::number(server.port());
        for (const QString& url : QStringList{host, "http://" + host + '/', "http://" + host + "/v1", host + "/v1/"})
            QCOMPARE(runTwinbench(quickRun(url, {"--contexts", "64", "--force"})).exitCode, 0);
    }

    void eachObstacleGetsOneSentenceAndLeavesNoFile()
    {
        const ScriptedServer locked({.apiKey = "sk-right"});
        const ScriptedServer several({.models = {"alpha", "beta"}});
        const HttpServer web([](const Request&) { return Reply::plain("<html>Hello</html>", 200, "text/html"); });
        expectRefusal(quickRun(QString::number(unusedPort())), "Cannot reach");
        expectRefusal(quickRun(locked.url()), "wants an API key");
        expectRefusal(quickRun(locked.url(), {"--api-key-env", "NO_SUCH_VARIABLE"}), "NO_SUCH_VARIABLE");
        expectRefusal(quickRun(web.url()), "not an LLM server");
        expectRefusal(quickRun(several.url(), {"--model", "gamma"}), "has no model “gamma”. Choose from alpha, beta.");
        expectRefusal(quickRun(several.url()), "Choose from alpha, beta.");
        expectRefusal(quickRun(several.url(), {"--contexts", "4G"}), "--contexts");
        expectRefusal(quickRun(several.url(), {"--contexts", "3M"}), "--contexts");
        expectRefusal(quickRun(several.url(), {"--concurrency", "65"}), "1 to 64");
        expectRefusal(quickRun(several.url(), {"--modes", "hot"}), "uncached");
        expectRefusal({"run", m_folder->filePath("missing.json")}, "missing.json");
        QVERIFY(several.completions().isEmpty());
    }

    void cellWithoutAnAcceptedTrialGivesExitCode1()
    {
        const ScriptedServer server({.alter = [](const Completion&, Reply& reply) { reply.pieces.removeLast(); }});
        const ProgramRun run = runTwinbench(quickRun(server.url(), {"--contexts", "64"}));
        QCOMPARE(run.exitCode, 1);
        QVERIFY(run.out.contains("The reply broke off (cut-stream)"));
    }

    void existingFileStaysWithoutForce()
    {
        const ScriptedServer server;
        QVERIFY(writeFile(session(), "precious"));
        const ProgramRun run = runTwinbench(quickRun(server.url()));
        QVERIFY(run.exitCode == 2);
        QVERIFY(run.err.contains("--force"));
        QCOMPARE(runTwinbench(quickRun(QString::number(unusedPort()), {"--force"})).exitCode, 2);
        QCOMPARE(*readFile(session(), 100), "precious");
    }

    void keyReachesNoFileOrMessage()
    {
        const ScriptedServer server({.apiKey = "sk-right-key", .alter = [](const Completion& completion, Reply& reply) {
                                         if (completion.promptTokens == 128)
                                             reply = Reply::plain("no quota for sk-right-key", 429);
                                     }});
        const auto runWithKey = [&](const char* key) {
            qputenv("TEST_KEY", key);
            return runTwinbench(quickRun(server.url(), {"--contexts", "64,128", "--api-key-env", "TEST_KEY"}));
        };
        const ProgramRun refused = runWithKey("sk-wrong-key");
        QVERIFY2(refused.err.contains("refused the API key"), qPrintable(refused.err));
        QVERIFY(!(refused.out + refused.err).contains("sk-wrong-key"));
        const ProgramRun accepted = runWithKey("sk-right-key");
        QVERIFY2(accepted.out.contains("no quota for <redacted>"), qPrintable(accepted.out));
        QVERIFY(!(accepted.out + accepted.err).contains("sk-right-key"));
        QVERIFY(!readFile(session(), 1 << 20)->contains("right-key"));
    }

    void killLosesOnlyTheRunningTrialAndLeavesNoServer()
    {
        QProcess process;
        startLongRun(process);
        process.kill();
        process.waitForFinished();
        const auto loaded = loadSession(session());
        QVERIFY(loaded);
        QVERIFY(!loaded->session.end());
        QVERIFY(!loaded->follower.isBeingWritten());
        QVERIFY(loaded->session.cell({loaded->session.plan().rows[0].key, 256})->roundsAccepted >= 3);
        QVERIFY(serverLogsOf(session()).contains("pid "));
        QTRY_VERIFY_WITH_TIMEOUT(survivorsIn(serverLogsOf(session())).isEmpty(), 30'000);
        QCOMPARE(runTwinbench({"run", "--resume", session(), "--trials", "4", "--no-probe"}).exitCode, 0);
        QCOMPARE(loadSession(session())->session.runs().size(), 2);
    }

    void interruptStopsInGoodOrderAndASecondWriterIsRefused()
    {
        QProcess process;
        startLongRun(process);
        ::kill(static_cast<pid_t>(process.processId()), SIGSTOP);
        const ProgramRun second = runTwinbench({"run", "--resume", session(), "--no-probe"});
        ::kill(static_cast<pid_t>(process.processId()), SIGINT);
        ::kill(static_cast<pid_t>(process.processId()), SIGCONT);
        QCOMPARE(second.exitCode, 2);
        QVERIFY(process.waitForFinished(60'000));
        QCOMPARE(process.exitCode(), 130);
        QCOMPARE(loadSession(session())->session.end()->reason, RunEnd::Stopped);
    }

    void fullDiskStopsTheRunWithAMessage()
    {
        const ScriptedServer server;
        const ProgramRun run =
            runProgram("/bin/sh", QStringList{"-c", R"(ulimit -f 32; exec "$0" "$@")", TWINBENCH_PROGRAM} +
                                      quickRun(server.url(), {"--contexts", "64", "--trials", "1000"}));
        QVERIFY2(run.exitCode == 1, qPrintable(run.err));
        QVERIFY2(run.err.contains("Cannot write"), qPrintable(run.err));
        const auto loaded = loadSession(session());
        QVERIFY(loaded);
        QVERIFY(loaded->damage.isEmpty());
        QVERIFY(loaded->session.lastNumber() > 8);
    }

    void aDiskThatIsFullFromTheStartLeavesNothingToResume()
    {
        const ScriptedServer server;
        const ProgramRun run =
            runProgram("/bin/sh", QStringList{"-c", R"(ulimit -f 1; exec "$0" "$@")", TWINBENCH_PROGRAM} +
                                      quickRun(server.url(), {"--contexts", "64", "--name", QString(2000, 'n')}));
        QVERIFY2(run.err.contains("Cannot write"), qPrintable(run.err));
        QVERIFY2(!run.err.contains("resume"), qPrintable(run.err));
        QVERIFY(!QFileInfo::exists(session()));
    }

    void contextsOnTheCommandLineCompleteAPlan()
    {
        const ScriptedServer server;
        const QString plan = m_folder->filePath("plan.json");
        QVERIFY(writeFile(plan, R"({"servers": {"s": ")" + server.url().toUtf8() +
                                    R"("}, "rows": [{}], "trials": 1, "output_tokens": 4})"));
        const QStringList command{"run", plan, "--no-probe", "-o", session()};
        QVERIFY(runTwinbench(command).err.contains("contexts: it is missing"));
        const ProgramRun run = runTwinbench(command + QStringList{"--contexts", "64"});
        QVERIFY2(run.exitCode == 0, qPrintable(run.err));
        QCOMPARE(loadSession(session())->session.plan().contexts, QList{64});
    }

    void controlCharactersInNamesReachNoTerminalOrChart()
    {
        const ScriptedServer server;
        const QString plan = m_folder->filePath("plan.json");
        QVERIFY(
            writeFile(plan, QByteArray(R"({"name": "n@", "servers": {"s@": "URL"}, "contexts": [64, 128], "trials": 1,
                                               "output_tokens": 4, "rows": [{"model": "m@", "quant": "q@", "setup": "a@"},
                                               {"model": "m@", "quant": "q@", "setup": {"tags": {"t@": "b@"}}}]})")
                                .replace("@", R"(\u001b[2J\u009b\u202e\u2067z)")
                                .replace("URL", server.url().toUtf8())));
        const QList<QStringList> commands{
            {"run", plan, "--no-probe", "-o", session()},
            {"export", session(), "--format", "csv"},
            {"export", session(), "--format", "tsv", "--table", "trials"},
            {"export", session(), "--format", "json"},
            {"export", session(), "--format", "md", "--table", "cells"},
            {"export", session(), "--format", "html"},
            {"export", session(), "--format", "svg", "--chart", "ttft"},
            {"export", session(), "--format", "svg", "--chart", "grid", "--figure", "ttft"},
            {"compare", session(), "--row", "r1", "--row", "r2"},
            {"contract", session()},
            {"predict", session(), "--contexts", "256"}};
        const QRegularExpression control(R"([\x{1b}\x{9b}\x{202e}\x{2067}])");
        QStringList leaks;
        for (const QStringList& command : commands) {
            const ProgramRun run = runTwinbench(command);
            QVERIFY2(run.exitCode == 0, qPrintable(command.join(' ') + run.err));
            leaks += QString(run.out + run.err).split('\n').filter(control).mid(0, 3);
        }
        QCOMPARE(leaks.join('\n'), "");
    }

    void serversListsPortsAndDiskWithoutLoadingAnything()
    {
        const ScriptedServer server({.ownedBy = "vllm", .contextLimit = 8192});
        const ScriptedServer locked({.apiKey = "key"});
        const HttpServer web([](const Request&) { return Reply::plain("<html>", 200, "text/html"); });
        const ReferenceModel model{ReferenceSize::Small, ReferenceQuant::Q4};
        QVERIFY(ensureReferenceModel(model, false));
        for (const char* part : {"Tiny-Q4_0-00001-of-00002.gguf", "Tiny-Q4_0-00002-of-00002.gguf"})
            QVERIFY(QFile::copy(referenceModelPath(model), m_folder->filePath(part)));
        const QString hub = m_folder->filePath("models--mlx-community--Small-4bit/snapshots/abc");
        QDir().mkpath(hub);
        QVERIFY(writeFile(
            hub + "/config.json",
            R"({"architectures":["LlamaForCausalLM"],"quantization":{"bits":4},"max_position_embeddings":2048})"));
        QVERIFY(writeFile(hub + "/model.safetensors", "weights"));

        const QString ports =
            QString("%1,%2,%3,%4").arg(server.port()).arg(locked.port()).arg(web.port()).arg(unusedPort());
        const QStringList command{"TWINBENCH_PORTS=" + ports, "TWINBENCH_MODEL_FOLDERS=" + m_folder->path(),
                                  TWINBENCH_PROGRAM, "servers"};
        const QString csv = runProgram("env", command + QStringList{"--format", "csv"}).out;
        QVERIFY2(csv.contains(server.url() + ",vllm,,scripted-7b-Q4_K_M,scripted-7b,Q4_K_M,,8192,"), qPrintable(csv));
        QVERIFY2(csv.contains(",Small,4bit,7,2048,"), qPrintable(csv));
        QCOMPARE(csv.count(".gguf"), 1);
        QVERIFY(csv.contains(QString(",Q4_0,%1,").arg(2 * QFileInfo(referenceModelPath(model)).size())));
        const QString shown = runProgram("env", command).out;
        QVERIFY(shown.contains(locked.url() + " wants an API key"));
        QVERIFY(!shown.contains(web.url()));
        for (const Request& request : server.requests())
            QCOMPARE(request.method, "GET");
        QCOMPARE(runTwinbench({"servers", "--ports", "eighty"}).exitCode, 2);
    }

    void helpAndVersionNeedNoDisplay()
    {
        QCOMPARE(runTwinbench({"--version"}).out, "twinbench " TWINBENCH_VERSION "\n");
        QVERIFY(runTwinbench({"--help"}).out.contains("  run "));
        QVERIFY(runTwinbench({"run", "--help"}).out.contains("--output-tokens"));
        QVERIFY(runTwinbench({"exprot"}).err.contains("Did you mean “export”?"));
    }
};

TWINBENCH_SUITE(RunCommandTest)

} // namespace twinbench::test

#include "run_command_test.moc"
