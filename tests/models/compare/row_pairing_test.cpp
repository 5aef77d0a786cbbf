#include "models/compare/comparison.h"
#include "models/plan/plan_json.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class RowPairingTest : public QObject {
    Q_OBJECT

    static SessionBuilder holding(const QStringList& ids, const QString& machine)
    {
        return twinSession(uncachedPlanOf(ids, {1024}), machine);
    }

    static QString pairsOf(const SessionBuilder& a, const SessionBuilder& b, const QList<RowPair>& chosen = {})
    {
        QStringList pairs;
        for (const RowPair& pair : pairRows({&a.session()}, {&b.session()}, chosen))
            pairs << pair.a + '=' + pair.b;
        return pairs.join(' ');
    }

private slots:
    void spellings_data()
    {
        QTest::addColumn<QString>("a");
        QTest::addColumn<QString>("b");
        QTest::addColumn<QString>("outcome");
        const auto row = [](const char* a, const char* b, const char* outcome) {
            QTest::addRow("%s, %s", a, b) << a << b << outcome;
        };
        row("qwen2.5:32b-instruct-q4_K_M", "/Volumes/x/Qwen2.5-32B-Instruct-Q4_K_M.gguf", "same");
        row("llama3.2:3b-instruct-fp16", "Llama-3.2-3B-Instruct-F16.gguf", "same");
        row("Meta-Llama-3.1-8B-Instruct-Q8_0.gguf", "llama3.1:8b-q8_0", "same");
        row("Llama-3_1-8B-Q8_0.gguf", "llama_3.1_8b-Q8_0.gguf", "same");
        row("qwen/qwen3-coder-30b@q8_0", "Qwen3-Coder-30B-A3B-Instruct-Q8_0-00001-of-00002.gguf", "same");
        row("gemma3:4b-it-q4_K_M", "mlx-community/gemma-3-4b-it-4bit", "other weights");
        row("Qwen3-8B-4bit", "Qwen3-8B-4bit-DWQ", "other weights");
        row("Qwen3-8B-4bit", "Qwen3-8B-4bit-gs32", "other weights");
        row("Qwen3-8B-Q4_K_M.gguf", "Qwen3-8B-Q8_0.gguf", "apart");
        row("Qwen3-0.6B-Q8_0.gguf", "Qwen3-6B-Q8_0.gguf", "apart");
        row("Qwen3.5-27B-Q8_0.gguf", "Qwen3-527B-Q8_0.gguf", "apart");
        row("Qwen3-30B-Q8_0.gguf", "Qwen3-Coder-30B-Q8_0.gguf", "apart");
        row("通义-7B-Q8_0.gguf", "书生-7B-Q8_0.gguf", "apart");
    }
    void spellings()
    {
        QFETCH(QString, a);
        QFETCH(QString, b);
        const ComparedRow row =
            compareSides({&holding({a}, "a").session()}, {&holding({b}, "b").session()}).rows.first();
        QTEST(QString(!row.isPair() ? "apart" : row.differentWeights ? "other weights" : "same"), "outcome");
    }

    void theExactQuantWinsWhateverTheOrder()
    {
        QCOMPARE(pairsOf(holding({"m-7b-Q4_0", "m-7b-Q4_K_M", "m-7b-Q8_0"}, "a"),
                         holding({"m-7b-Q8_0", "m-7b-Q4_K_M"}, "b")),
                 "r2=r2 r3=r1");
    }

    void rowsStoredUnderACoarseMlxLabelPairWithTheirLike()
    {
        const auto stored = [](const QStringList& ids, const QStringList& quants, const QStringList& digests) {
            return sessionFromBytes(editedBytes(holding(ids, "a").bytes(), [&](RecordBody& body) {
                if (auto* server = std::get_if<ServerRecord>(&body)) {
                    const int row = server->row.mid(1).toInt() - 1;
                    server->label = {"m-7b", quants[row]};
                    server->digest = digests[row];
                }
            }));
        };
        const Session old =
            stored({"m-7b-4bit-DWQ", "m-7b-4bit", "own"}, {"4bit", "4bit", "4bit"}, {"", "", "sampled:1"});
        const Session now = stored({"/moved", "/m/m-7b-4bit", "/m/m-7b-4bit-DWQ"}, {"mixed-3-6bit", "4bit", "4bit-DWQ"},
                                   {"sampled:1", "", ""});
        QCOMPARE(old.result("r1").label.quant, "4bit-DWQ");
        QStringList pairs;
        for (const ComparedRow& row : compareSides({&old}, {&now}).rows)
            pairs << row.a + (row.differentWeights ? "≠" : "=") + row.b;
        QCOMPARE(pairs.join(' '), "r1=r3 r2=r2 r3=r1");
    }

    void setupsPairWithTheirLike()
    {
        Plan plan = uncachedPlanOf({"m-Q8_0", "m-Q8_0"}, {1024});
        plan.rows[0].setup.name = "flash";
        const SessionBuilder a = twinSession(plan, "a");
        std::swap(plan.rows[0].setup, plan.rows[1].setup);
        QCOMPARE(pairsOf(a, twinSession(plan, "b")), "r1=r2 r2=r1");
    }

    void aStoredPairingHoldsFromBothSidesUntilUndone()
    {
        const SessionBuilder a = holding({"m-7b-Q8_0", "other"}, "a");
        SessionBuilder b = holding({"m-7b-Q8_0", "renamed"}, "b");
        const qint64 number = b.add(pairingAnnotation(a.session(), {"r2", "r2"}));
        QCOMPARE(sessionFromBytes(b.bytes()).annotations(), b.session().annotations());
        QCOMPARE(pairsOf(b, a), "r1=r1 r2=r2");
        QCOMPARE(pairsOf(a, b, {{"r1", "r2"}}), "r1=r2");
        b.add(pairingAnnotation(a.session(), {"", "r1"}));
        QCOMPARE(pairsOf(a, b), "r2=r2");
        b.add(AnnotationRecord{AnnotationKind::Undo, number});
        QCOMPARE(pairsOf(a, b), "");
    }

    void rowsAreFoundByKeyNameOrPart()
    {
        const SessionBuilder builder = holding({"m-7b-Q4_0", "m-7b-Q8_0"}, "a");
        QCOMPARE(*findRow(builder.session(), "r2"), "r2");
        QCOMPARE(*findRow(builder.session(), "q4"), "r1");
        QCOMPARE(findRow(builder.session(), "7b").error().message(),
                 "Several rows match “7b”. Choose from r1 (m-7b Q4_0), r2 (m-7b Q8_0).");
    }

    void sessionsOfOneMachineGetDistinctNames()
    {
        const SessionBuilder before = holding({"m"}, "studio");
        SessionBuilder after = holding({"m"}, "studio");
        QCOMPARE(sidesOf({&before.session(), &after.session()})[1].name, "studio (2)");
        after.add(AnnotationRecord{.kind = AnnotationKind::Rename, .text = "after reboot"});
        QCOMPARE(sidesOf({&before.session(), &after.session()})[1].name, "studio (after reboot)");
    }

    void pathsByMachineSurviveTheFile()
    {
        const auto plan =
            parsePlan(R"({"rows": ["/m/a.gguf"], "contexts": ["1K"], "paths_on": {"b": {"/m": "/n"}}})", "/");
        QCOMPARE(parsePlan(serializePlan(*plan), "/")->pathsOn["b"]["/m"], "/n");
        QVERIFY(parsePlan(R"({"rows": ["a"], "contexts": ["1K"], "paths_on": ["b"]})", "/")
                    .error()
                    .cause.startsWith("paths_on"));
    }
};

TWINBENCH_SUITE(RowPairingTest)
#include "row_pairing_test.moc"
