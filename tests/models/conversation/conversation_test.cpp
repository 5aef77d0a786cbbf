#include "models/common/statistics.h"
#include "models/common/text.h"
#include "models/conversation/built_in.h"
#include "models/conversation/trace.h"
#include "models/prompts/turn_prompts.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class ConversationTest : public QObject {
    Q_OBJECT

    static QString fixture(const QString& name) { return bytesOfFile(TWINBENCH_FIXTURES "/traces/" + name); }

    static QString summaryOf(const Conversation& conversation)
    {
        QStringList turns;
        for (const Turn& turn : conversation.turns) {
            turns << QString("%1: %2/%3→%4 after %5")
                         .arg(turn.conversation)
                         .arg(turn.sharedTokens)
                         .arg(turn.promptTokens)
                         .arg(turn.outputTokens)
                         .arg(turn.pauseMs);
        }
        return turns.join("; ");
    }

private slots:
    void theBuiltInConversationHasThePublishedShape()
    {
        const Conversation conversation = builtInConversation(24 * 1024, 600, usualReplyTokens);
        std::vector<double> added;
        std::vector<double> replies;
        double edits = 0;
        double deepCuts = 0;
        for (size_t index = 1; index < conversation.turns.size(); ++index) {
            const Turn& turn = conversation.turns[index];
            const Turn& last = conversation.turns[index - 1];
            const int dropped = last.promptTokens - turn.sharedTokens;
            if (dropped > 0)
                ++(dropped > 2048 ? deepCuts : edits);
            else
                added.push_back(turn.promptTokens - turn.sharedTokens);
            replies.push_back(turn.outputTokens);
        }
        QVERIFY2(std::abs(*median(added) / 770 - 1) < 0.1, qPrintable(significant(median(added))));
        QVERIFY(std::abs(*quantile(added, 0.9) / 4814 - 1) < 0.15);
        QVERIFY(std::abs(*median(replies) / usualReplyTokens - 1) < 0.05);
        QVERIFY2(edits / 600 > 0.04, qPrintable(significant(edits)));
        QVERIFY2(edits / 600 < 0.06, qPrintable(significant(edits)));
        QVERIFY2(deepCuts / 600 > 0.01, qPrintable(significant(deepCuts)));
        QVERIFY2(deepCuts / 600 < 0.04, qPrintable(significant(deepCuts)));
        QCOMPARE(conversation.turns.front().promptTokens, 24 * 1024);
        QVERIFY(conversation.longestRequest() < 6 * 24 * 1024);
    }

    void aShorterConversationIsTheStartOfALongerOneAndAgentsDiffer()
    {
        const Conversation shorter = builtInConversation(4096, 10, 200);
        const Conversation longer = builtInConversation(4096, 30, 200);
        QVERIFY(std::ranges::equal(shorter.turns, std::span(longer.turns).first(10)));
        QVERIFY(shorter.turns != builtInConversation(4096, 10, 200, 2).turns);
    }

    void promptsShareExactlyWhatTheirTurnsSay_data()
    {
        QTest::addColumn<QString>("source");
        for (const char* source : {"built-in", "smallest", "audit", "smallest audit", "weka.json", "mooncake.jsonl"})
            QTest::newRow(source) << source;
    }

    void promptsShareExactlyWhatTheirTurnsSay()
    {
        QFETCH(QString, source);
        const Conversation conversation = source == "built-in"         ? builtInConversation(1024, 40, 50)
                                          : source == "smallest"       ? builtInConversation(16, 40, 1)
                                          : source == "audit"          ? auditConversation(4096)
                                          : source == "smallest audit" ? auditConversation(16)
                                                                       : *readTrace(fixture(source));
        TurnPrompts prompts(conversation, PromptMaker(QString()), 7, true);
        std::vector<std::vector<int>> seen;
        for (int index = 0; index < std::ssize(conversation.turns); ++index) {
            const Turn& turn = conversation.turns[index];
            std::vector<int> ids = prompts.promptOf(index).ids;
            QCOMPARE(std::ssize(ids), turn.promptTokens);
            std::ptrdiff_t shared = 0;
            for (const std::vector<int>& earlier : seen)
                shared = std::max(shared, std::ranges::mismatch(ids, earlier).in1 - ids.begin());
            QCOMPARE(prompts.expectedCachedTokens(index), shared);
            // Every third reply stops early, and the server never reads a reply's last token.
            const std::vector<int> reply(index % 3 == 2 ? (turn.outputTokens + 1) / 2 : turn.outputTokens, 5);
            prompts.addReply({{}, reply}, static_cast<int>(reply.size()));
            ids.insert(ids.end(), reply.begin(), reply.end() - 1);
            seen.push_back(ids);
        }
    }

    void wekaSubAgentsArePlayedInTheOrderOfTheirTimes_data()
    {
        QTest::addColumn<QString>("trace");
        QTest::newRow("relative times") << fixture("weka.json");
        QTest::newRow("absolute times") << fixture("weka.json")
                                               .replace(R"("t": 0, "type": "n", "in": 140)", R"("t": 2, "in": 140)")
                                               .replace(R"("t": 4, "type": "n")", R"("t": 6)");
        QTest::newRow("on one line") << fixture("weka.json").remove('\n');
    }

    void wekaSubAgentsArePlayedInTheOrderOfTheirTimes()
    {
        QFETCH(QString, trace);
        QCOMPARE(summaryOf(*readTrace(trace)),
                 "1: 0/200→20 after 0; 2: 0/140→10 after 1000; 1: 192/330→16 after 1000; 2: 128/260→14 after 1000; "
                 "1: 128/300→1 after 2000");
    }

    void mooncakeConversationsAreToldByTheirBlocks()
    {
        const QString expected = "1: 0/1100→20 after 0; 2: 512/700→12 after 400; 1: 1024/1600→16 after 500";
        QCOMPARE(summaryOf(*readTrace(fixture("mooncake.jsonl"))), expected);
        QCOMPARE(summaryOf(*readTrace(fixture("mooncake.jsonl").replace("\n", "\r\n\r\n"))), expected);
        QCOMPARE(summaryOf(*readTrace('[' + fixture("mooncake.jsonl").trimmed().replace("\n", ",\n") + ']')), expected);
        QCOMPARE(readTrace(fixture("mooncake.jsonl") + "not read", 2)->turns.size(), 2U);
    }

    void recordedMessagesAreSentWithASaltAtTheirHead()
    {
        const Conversation trace = *readTrace(fixture("agentperf.jsonl"));
        QCOMPARE(trace.turns[2].sharedTokens, trace.turns[1].promptTokens);
        QCOMPARE(trace.turns[2].pauseMs, 80);
        QCOMPARE(trace.turns[2].outputTokens, 16);
        const Prompt one = TurnPrompts(trace, PromptMaker(QString()), 1, true).promptOf(2);
        const Prompt other = TurnPrompts(trace, PromptMaker(QString()), 2, true).promptOf(2);
        QVERIFY(one.recordedMessages.contains("Put six aside"));
        QVERIFY(one.recordedTools.contains("count_part"));
        QVERIFY(one.recordedMessages.left(50) != other.recordedMessages.left(50));
        QVERIFY(one.recordedTools != other.recordedTools);
        const TurnPrompts plain(trace, PromptMaker(QString()), 1, false);
        QVERIFY(plain.promptOf(2).text.startsWith(plain.promptOf(1).text));
    }

    void aBadTraceIsRefusedWithItsPlace_data()
    {
        QTest::addColumn<QString>("trace");
        QTest::addColumn<QString>("cause");
        const QString mooncake = fixture("mooncake.jsonl");
        const auto with = [&](const char* from, const char* to) { return QString(mooncake).replace(from, to); };
        QTest::newRow("empty") << " \n"
                               << "It holds no request.";
        QTest::newRow("prose") << "Dear all,"
                               << "Line 1 is not valid JSON";
        QTest::newRow("cut short") << mooncake.chopped(9) << "Line 3: it is not a whole JSON object.";
        QTest::newRow("first line cut") << with("[0, 1, 2]}", "[0") << "Line 1: it is not a whole JSON object.";
        QTest::newRow("a comment") << "// mine\n" + mooncake << "Line 1: it is not a whole JSON object.";
        QTest::newRow("negative") << with("700", "-7") << "Line 2: input_length is not a whole number from 1 to";
        QTest::newRow("huge") << with("700", "7e12") << "Line 2: input_length is not a whole number from 1 to";
        QTest::newRow("no length") << with(R"("output_length": 12,)", "") << "Line 2: output_length is missing.";
        QTest::newRow("other blocks") << with("700", "32") << "Line 2: a prompt of 32 tokens is not 2 blocks of 512.";
        QTest::newRow("no ids") << with("[0, 3]", "[\"a\"]") << "Line 2: hash_ids is not a list of whole numbers";
        QTest::newRow("mixed") << mooncake + fixture("agentperf.jsonl") << "Line 4: it has another format";
        QTest::newRow("manifest") << R"({"tasks": []})"
                                  << "Line 1: it is a manifest of agentperf-local.";
        QTest::newRow("no role") << R"({"messages": [1]})"
                                 << "Line 1: messages is not a list of objects";
        QTest::newRow("in a sub-agent") << fixture("weka.json").replace("260", "null")
                                        << "The trace, request 2 (a sub-agent), request 2: in is missing.";
        QTest::newRow("too long") << mooncake.repeated(7000) << "Line 20,001: a trace may have 20,000 turns";
    }

    void aBadTraceIsRefusedWithItsPlace()
    {
        QFETCH(QString, trace);
        QFETCH(QString, cause);
        const auto read = readTrace(trace);
        QVERIFY(!read);
        QVERIFY2(read.error().cause.startsWith(cause), qPrintable(read.error().cause));
    }
};

TWINBENCH_SUITE(ConversationTest)

} // namespace twinbench::test

#include "conversation_test.moc"
