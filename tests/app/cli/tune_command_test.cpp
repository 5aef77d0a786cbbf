#include "app/storage/files.h"
#include "models/common/json.h"
#include "models/plan/plan_json.h"
#include "models/plan/tuning_plan.h"
#include "tests/app/runner/launchable_server.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

/// Whether a gain is found is tested on recorded times, in `TuningTest`. Here no verdict depends on the clock.
class TuneCommandTest : public QObject {
    Q_OBJECT

    QString session() const { return m_folder->filePath("s.twinbench"); }

    QString planFile(const Plan& plan, const char* vary) const
    {
        Json json = parseJson(serializePlan(plan));
        json["vary"] = parseJson(vary);
        std::ignore = writeFile(m_folder->filePath("plan.json"), dumpJson(json));
        return m_folder->filePath("plan.json");
    }

    ProgramRun tune(const QStringList& arguments) const
    {
        return runTwinbench(QStringList{"tune", "--for", "ttft", "--no-probe", "-o", session()} + arguments);
    }

    std::unique_ptr<QTemporaryDir> m_folder;

private slots:
    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void runMeasuresEveryCombination()
    {
        const QString plan = planFile(launchPlan(), R"({"env": {"SCRIPTED_SETTING": ["first", "second"]}})");
        const ProgramRun run = runTwinbench({"run", plan, "--no-probe", "-o", session()});
        QVERIFY2(run.exitCode == 0, qPrintable(run.err));
        QCOMPARE(loadSession(session())->session.rows().size(), 2);
        QVERIFY(serverLogsOf(session()).contains("\nsecond\n"));
    }

    void candidatesThatBreakLeaveTheOthersTheirRanking()
    {
        const QString plan = planFile(launchPlan(), R"({"args": {"--fail-start": [false, true], "--oom-at": [null, 200],
                                                                 "--first-token-ms": [null, 50]}})");
        const ProgramRun run = tune({plan, "--format", "json", "--launches", "3"});
        QVERIFY2(run.exitCode == 0, qPrintable(run.err));
        const Json json = parseJson(run.out.toUtf8());
        QVERIFY(json["verdict"].is_string());
        QVERIFY(textAt(json, "command").contains(" serve --port 8080"));
        QStringList ranked;
        for (const Json& row : json["ranking"]) {
            if (textAt(row, "standing") != "failed")
                ranked << textAt(row, "name");
        }
        ranked.sort();
        QCOMPARE(ranked, (QStringList{"--first-token-ms 50", "defaults"}));
        QCOMPARE(survivorsIn(serverLogsOf(session())), QList<int>());

        const ProgramRun again = runTwinbench({"tune", "--resume", session(), "--no-probe"});
        QVERIFY2(again.err.contains("Nothing is left to measure."), qPrintable(again.err));
        QVERIFY(again.out.contains("Ranking by the time to first token"));
        QCOMPARE(runTwinbench({"export", session(), "--table", "tuning"}).out.count("\r\n"), 9);
        for (const QString chart : {"tuning", "settings"})
            QCOMPARE(runTwinbench({"export", session(), "--chart", chart, "-o", m_folder->filePath(chart + ".svg")})
                         .exitCode,
                     0);
        QCOMPARE(runTwinbench({"export", session(), "-o", m_folder->filePath("report.html")}).exitCode, 0);
        const QByteArray report = *readFile(m_folder->filePath("report.html"), 1 << 24);
        QVERIFY(report.contains("Ranking by the time to first token"));
        QVERIFY(!report.contains("random words"));
        QVERIFY(runTwinbench({"contract", session()}).err.contains("has no contract"));
    }

    void aServerThatStaysUpNeverSeesAnEndingTwice()
    {
        const ScriptedServer server;
        const ProgramRun run =
            tune({planFile(planFor(server.url(), {1024}), R"({"request": {"top_k": [1, 2]}})"), "--launches", "3"});
        QVERIFY2(run.exitCode == 0, qPrintable(run.err));
        QStringList endings;
        for (const Completion& completion : server.completions()) {
            if (completion.maxTokens == 4 && completion.promptTokens > 800)
                endings << completion.body["prompt"].toString().right(40);
        }
        QCOMPARE_GE(endings.size(), 3);
        QCOMPARE(endings.removeDuplicates(), 0);
    }

    void refusalsNameTheWayOut()
    {
        const ScriptedServer server;
        const QString text = m_folder->filePath("short.txt");
        QVERIFY(writeFile(text, QByteArray("A few words. ").repeated(200)));
        const QString plan = planFile(planFor(server.url(), {256}), R"({"request": {"top_k": [1]}})");
        for (const auto& [arguments, words] :
             QList<std::pair<QStringList, QString>>{{{"--url", server.url()}, "so that Twinbench starts the server"},
                                                    {{plan, "--budget", "1h"}, "--budget: “1h” is not a number"},
                                                    {{plan, "--format", "csv"}, "text, json"},
                                                    {{plan, "--workload", "quality"}, "measures only new prompts"}}) {
            const ProgramRun run = tune(arguments);
            QVERIFY2(run.exitCode == 2, qPrintable(run.err));
            QVERIFY2(run.err.contains(words), qPrintable(run.err));
            QVERIFY(!QFile::exists(session()));
        }
        const ProgramRun run = tune({plan, "--prompt-file", text});
        QCOMPARE(run.exitCode, 1);
        QVERIFY2(run.out.contains("4,000 characters more than one prompt"), qPrintable(run.out));
    }
};

TWINBENCH_SUITE(TuneCommandTest)

} // namespace twinbench::test

#include "tune_command_test.moc"
