#include "models/plan/default_plan.h"
#include "models/plan/labels.h"
#include "models/plan/launch_command.h"
#include "models/plan/plan_json.h"
#include "models/plan/secrets.h"
#include "models/plan/spelling.h"
#include "tests/support/test_main.h"

#include <QFile>
#include <QStringEncoder>
#include <QTest>

namespace twinbench::test {

class PlanFileTest : public QObject {
    Q_OBJECT

    static QByteArray planWith(const QByteArray& fields)
    {
        return R"({"servers": {"s": {"url": "localhost:8080"}}, "rows": [{"id": "m"}], )" + fields + '}';
    }

private slots:
    void everyFieldSurvivesSavingAndOpening()
    {
        QFile file(TWINBENCH_FIXTURES "/format-1/plan.json");
        QVERIFY(file.open(QIODevice::ReadOnly));
        const auto plan = parsePlan(file.readAll(), "/plans");
        QVERIFY2(plan, plan ? "" : qPrintable(plan.error().message()));
        QCOMPARE(plan->tiersOf(plan->rows[1]), (QList{1024, 4096, 262'079}));
        QCOMPARE(plan->trialsOf(plan->rows[0], 1024), 7);
        QCOMPARE(plan->absolutePath(plan->rows[1].id), "/plans/models/q.gguf");
        QVERIFY(*parsePlan(serializePlan(*plan), "/plans") == *plan);
    }

    void opensAsEditorsSaveIt()
    {
        const QByteArray plain = planWith("\r\n// tiers\r\n\"contexts\": [\"1K\"]");
        const QByteArray wide = QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(QString(plain));
        for (const QByteArray& bytes : {plain, "\xEF\xBB\xBF" + plain, wide}) {
            const auto plan = parsePlan(bytes, "/");
            QVERIFY(plan);
            QVERIFY(plan->contexts == QList{1024});
            QVERIFY(plan->rows[0].server == "s");
        }
    }

    void aPlanCopiedWithItsMarkdownFenceSaysSo()
    {
        const auto plan = parsePlan("```json\n" + planWith("\"trials\": 3") + "\n```", "/");
        QVERIFY(!plan);
        QVERIFY2(plan.error().remedy.contains("backticks"), qPrintable(plan.error().message()));
    }

    void badPlanNamesTheFieldAndWhatIsRight_data()
    {
        QTest::addColumn<QByteArray>("fields");
        QTest::addColumn<QString>("field");
        QTest::addColumn<QString>("remedy");
        const auto row = [](const char* fields, const char* field, const char* remedy) {
            QTest::newRow(fields) << QByteArray(fields) << field << remedy;
        };
        row(R"("name": "x")", "contexts", "1K");
        row(R"("contexts": ["4Q"])", "contexts[0]", "4K");
        row(R"("contexts": [99999999])", "contexts[0]", "2M");
        row(R"("contexts": [256], "trails": 3)", "trails", "trials");
        row(R"("contexts": [256], "trials": 0)", "trials", "1 to 1,000");
        row(R"("contexts": [256], "modes": ["cold"])", "modes[0]", "cold-start");
        row(R"("contexts": [256], "format": "twinbench-plan/2")", "twinbench-plan/2", "Twinbench");
        row("\n\"contexts\": [256", "Line 2", "brackets");
    }

    void badPlanNamesTheFieldAndWhatIsRight()
    {
        QFETCH(QByteArray, fields);
        QFETCH(QString, field);
        QFETCH(QString, remedy);
        const auto plan = parsePlan(planWith(fields), "/");
        QVERIFY(!plan);
        QVERIFY2(plan.error().cause.contains(field), qPrintable(plan.error().message()));
        QVERIFY2(plan.error().message().contains(remedy), qPrintable(plan.error().message()));
    }

    void tooManyCellsAreRefused()
    {
        QByteArrayList tiers;
        for (int tier = 100; tier <= 5100; ++tier)
            tiers << QByteArray::number(tier);
        QVERIFY(parsePlan(planWith(R"("contexts": [)" + tiers.join(',') + ']'), "/").error().cause.contains("10,000"));
    }

    void tiersAndAddressesInAnyUsualSpelling()
    {
        for (const char* typed : {"4k", "4K", "4096", " 4 K ", "4,096"})
            QCOMPARE(*parseTier(typed), 4096);
        for (const char* typed : {"", "0", "-4K", "4KB4", "1e9"})
            QVERIFY2(!parseTier(typed), typed);
        for (const char* typed : {"127.0.0.1:8080", "8080", "http://127.0.0.1:8080/", "HTTP://127.0.0.1:8080/v1/",
                                  "127.0.0.1:8080/v1/chat/completions"})
            QCOMPARE(parseEndpoint(typed)->url(), "http://127.0.0.1:8080");
        QVERIFY(!parseEndpoint("http://user:key@127.0.0.1:8080"));
        QVERIFY(!parseEndpoint("ftp://127.0.0.1"));
    }

    void launchGivesEachSlotItsWindowAndHidesKeys()
    {
        Plan plan = defaultPlan();
        plan.contexts = {8192};
        plan.concurrency = {1, 4};
        plan.rows[0].setup = {.args = {"--api-key", "sk-hidden"}, .env = {{"HF_TOKEN", "hf-hidden"}}};
        const LaunchCommand command = launchCommand(plan, plan.rows[0], "/a b.gguf", std::nullopt);
        QCOMPARE(flagValue(command.arguments, {"-c"})->toInt(), 4 * 8448);
        QVERIFY(command.shown().contains("-m '/a b.gguf'"));
        QVERIFY(!command.shown().contains("hidden"));
        QVERIFY(!serializePlan(plan).contains("hidden"));
    }

    void mlxLmIsLaunchedToMeasureWhatTheRowSays()
    {
        Plan plan{.servers = {{"s", launchedMlxServer()}}, .contexts = {1024}, .concurrency = {1, 4}};
        const auto flagOf = [&](const QStringList& arguments, const QString& flag) {
            const RowSpec row{.server = "s", .setup = {.args = arguments}};
            return flagValue(launchCommand(plan, row, "/mlx_lm/a mlx_lm", {}).arguments, {flag}).value_or("none");
        };
        QCOMPARE(flagOf({}, "--prompt-cache-size"), "8");
        QCOMPARE(flagOf({"--prompt-cache-size=3"}, "--prompt-cache-size"), "3");
        QCOMPARE(flagOf({}, "--quantized-kv-start"), "none");
        QCOMPARE(flagOf({"--kv-bits", "4"}, "--quantized-kv-start"), "0");
        QCOMPARE(flagOf({"--kv-bits", "4", "--quantized-kv-start", "99"}, "--quantized-kv-start"), "99");
        plan.servers["s"].launch = {"python3", "-m", "mlx_lm", "server", "--model", "{model}"};
        QCOMPARE(flagOf({}, "--prompt-cache-size"), "8");
        plan.servers["s"].launch = {"/envs/mlx_lm/bin/other-server", "--model", "{model}"};
        QCOMPARE(flagOf({}, "--prompt-cache-size"), "none");
        plan.servers["s"] = launchedLlamaServer();
        QCOMPARE(flagOf({}, "--prompt-cache-size"), "none");
    }

    void aRequestCannotChangeTheOutputLength_data()
    {
        QTest::addColumn<QString>("culprit");
        QTest::newRow(R"({"max_tokens": 7})") << "max_tokens";
        QTest::newRow(R"({"max_tokens": null})") << "max_tokens";
        QTest::newRow(R"({"max_tokens": 129, "n_predict": -1})") << "n_predict";
        QTest::newRow(R"({"options": {"num_predict": 7}})") << "options.num_predict";
        QTest::newRow(R"({"max_tokens": null, "max_completion_tokens": 129})") << "";
        QTest::newRow(R"({"top_k": 1, "options": 5})") << "";
    }

    void aRequestCannotChangeTheOutputLength()
    {
        QFETCH(QString, culprit);
        const auto plan = parsePlan(R"({"contexts": [64], "rows": [{"id": "m", "setup": {"request": )" +
                                        QByteArray(QTest::currentDataTag()) + "}}]}",
                                    "/");
        QCOMPARE(plan ? QString() : plan.error().message(),
                 culprit.isEmpty() ? QString()
                                   : "rows[0].setup.request." + culprit +
                                         " would replace the plan's output length of 129 tokens. Remove it, and set "
                                         "output_tokens instead.");
    }

    void spacesAroundAServersNameDoNotHideIt()
    {
        const auto plan = parsePlan(R"({"servers": {"local": "localhost:1", " far ": "localhost:2"}, "contexts": [64],
                                        "rows": [{"server": " local "}, {"server": "far"}]})",
                                    "/");
        QVERIFY2(plan, plan ? "" : qPrintable(plan.error().message()));
        QCOMPARE(plan->serverOf(plan->rows[0]).url, "localhost:1");
        QCOMPARE(plan->serverOf(plan->rows[1]).url, "localhost:2");
    }

    void labelsComeFromIds()
    {
        QCOMPARE(labelFromId("/m/Mistral-Small-24B-UD-IQ2_XXS-00001-of-00003.gguf"),
                 (ModelLabel{"Mistral-Small-24B", "UD-IQ2_XXS"}));
        QCOMPARE(labelFromId("mlx-community/Phi-5-8bit"), (ModelLabel{"Phi-5", "8bit"}));
        QCOMPARE(labelFromId("granite:8b-q5_K_S").quant, "Q5_K_S");
        QCOMPARE(labelFromId("house-model"), (ModelLabel{"house-model", ""}));
    }
};

TWINBENCH_SUITE(PlanFileTest)

} // namespace twinbench::test

#include "plan_file_test.moc"
