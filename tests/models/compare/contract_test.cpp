#include "models/compare/contract_verdict.h"
#include "models/plan/plan_json.h"
#include "tests/support/export_sessions.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class ContractTest : public QObject {
    Q_OBJECT

    static Plan authorsPlan()
    {
        return planOf({"/Users/ada/Qwen2.5-32B-Q4_K_M.gguf", "/Users/ada/Qwen2.5-32B-Q8_0.gguf"}, {1024, 4096});
    }

    static Plan strangersPlan(const QStringList& ids = {"qwen2.5:32b-q4_K_M", "qwen2.5:32b-q8_0"})
    {
        QList<RowMapping> mappings;
        for (const QString& id : ids)
            mappings << RowMapping{"ollama", {"http://127.0.0.1:2"}, id};
        const Plan mapped =
            *planFromContract(*parseContract(serializeContract(contractOf(authorsPlan(), {}))), mappings);
        return *parsePlan(serializePlan(mapped), {});
    }

    static QString verdict(const Plan& theirs, int trials = 3)
    {
        const Session a = sessionFromBytes(twinSession(authorsPlan(), "a").bytes());
        const Session b = sessionFromBytes(twinSession(theirs, "b", {.trials = trials}).bytes());
        return contractVerdict(a, "a", b, "b").sentence;
    }

private slots:
    void itHoldsNoServerOrPath()
    {
        Plan plan = authorsPlan();
        plan.rows[0].setup.args = {"-md", "/Users/ada/draft.gguf", "-fa", "on"};
        const QByteArray bytes = serializeContract(contractOf(plan, {}));
        for (const char* word : {"ada", "127.0.0.1", "gguf", "server"})
            QVERIFY2(!bytes.contains(word), word);
        QCOMPARE(*parseContract(bytes), contractOf(plan, {}));
        QVERIFY(looksLikeContract(bytes));
        QVERIFY(!looksLikeContract(serializePlan(strangersPlan())));
        QVERIFY(parsePlan(bytes, {}).error().remedy.contains("twinbench contract"));
    }

    void theFingerprintIsPinnedAndFollowsEveryTerm()
    {
        const Contract terms = contractOf(authorsPlan(), {});
        QCOMPARE(terms.fingerprint(), "b06f-d79c");
        const std::function<void(Contract&)> changes[] = {[](auto& one) { one.definitions = 2; },
                                                          [](auto& one) { one.trials = 5; },
                                                          [](auto& one) { one.outputTokens = 9; },
                                                          [](auto& one) { one.modes.removeLast(); },
                                                          [](auto& one) { one.concurrency << 4; },
                                                          [](auto& one) { one.cooldownS = 5; },
                                                          [](auto& one) { one.promptHash = "ab"; },
                                                          [](auto& one) { one.rows[0].contexts << 8192; },
                                                          [](auto& one) { one.rows[0].label.quant = "4bit"; },
                                                          [](auto& one) { one.rows[0].evict = true; }};
        for (const auto& change : changes) {
            Contract changed = terms;
            change(changed);
            QVERIFY(changed.fingerprint() != terms.fingerprint());
            QCOMPARE(departuresFrom(terms, changed).size(), 1);
        }
        Plan respelled = planOf({"qwen2.5:32b-q8_0", "qwen2.5:32b-q4_K_M"}, {4096, 1024});
        respelled.name = "Another";
        QCOMPARE(contractOf(respelled, {}).fingerprint(), terms.fingerprint());
    }

    void aStrangerKeepsItOnOtherServers() { QCOMPARE(verdict(strangersPlan()), "Both kept contract b06f-d79c."); }

    void departuresAreNamed()
    {
        Plan shorter = strangersPlan();
        shorter.outputTokens = 33;
        shorter.contexts = {1024};
        QCOMPARE(verdict(shorter), "a kept contract b06f-d79c. b departed from contract b06f-d79c: output tokens 33 "
                                   "instead of 65; tiers 1K instead of 1K, 4K.");
        QVERIFY(verdict(strangersPlan(), 2).endsWith("fewer than 3 accepted trials in 8 of 8 cells."));
        QVERIFY(verdict(strangersPlan({"qwen2.5:32b-4bit", "qwen2.5:32b-q8_0"}))
                    .endsWith("Qwen2.5-32B 4bit instead of Qwen2.5-32B Q4_K_M."));
        QVERIFY(verdict(strangersPlan({"llama3:8b-q4_K_M", "qwen2.5:32b-q8_0"}))
                    .endsWith("b measured “llama3:8b” for “Qwen2.5-32B”."));
    }

    void whatCannotBeKeptIsRefused()
    {
        const QByteArray bytes = serializeContract(contractOf(authorsPlan(), {}));
        const auto problem = [&](const char* before, const char* after) {
            const auto read = parseContract(QByteArray(bytes).replace(before, after));
            return read ? QString() : read.error().message();
        };
        QVERIFY(problem("\"trials\": 3", "\"trials\": 4").contains("fingerprint"));
        QVERIFY(problem("\"definitions\": 1", "\"definitions\": 2").contains("Update Twinbench"));
        QVERIFY(problem("ladder", "none").startsWith("warm_up"));
        QVERIFY(problem("\"trials\"", "\"trails\"").contains("Did you mean"));
        QVERIFY(problem("\"trials\": 3", R"("servers": {"x": {"launch": ["sh", "{port}"]}})")
                    .contains("belongs in a plan"));
        const Contract fromFile = contractOf(authorsPlan(), QString(64, 'a'));
        const QList<RowMapping> mapping{{"local", {"8080"}, "m"}};
        QVERIFY(planFromContract(fromFile, mapping, {"mine.txt", QString(64, 'b')})
                    .error()
                    .cause.contains("not the contract's"));
        QCOMPARE(planFromContract(fromFile, mapping, {"theirs.txt", QString(64, 'a')})->promptFile, "theirs.txt");
    }
};

TWINBENCH_SUITE(ContractTest)
#include "contract_test.moc"
