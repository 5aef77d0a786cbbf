#include "models/prompts/growing_prompt.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class GrowingPromptTest : public QObject {
    Q_OBJECT

    static PromptMaker makerOf(PromptKind kind, const QString& ownText = {})
    {
        PromptMaker maker(ownText);
        maker.kind = kind;
        return maker;
    }

private slots:
    void idsKeepTheReplyAndMakeUpForLostOnes()
    {
        const PromptMaker maker = makerOf(PromptKind::TokenIds);
        GrowingPrompt growing;
        std::vector<int> held = growing.start(maker, 1, 100).ids;
        growing.keep(7, {"ab", {11, 12}}, 3, 0);
        held.insert(held.end(), {11, 12});
        const Prompt next = growing.extend(maker, {7}, 2, 97);
        QCOMPARE(next.ids.size(), 200U);
        QVERIFY(std::equal(held.begin(), held.end(), next.ids.begin()));
        QCOMPARE(growing.extend(maker, {7, false}, 3, 30).ids.size(), 130U);
    }

    void anotherAttemptAddsOtherTextToTheSameStart()
    {
        const PromptMaker maker = makerOf(PromptKind::Text);
        GrowingPrompt growing;
        const QString held = growing.start(maker, 1, 100).text + " there wás";
        growing.keep(7, {" there wás"}, 2, 0);
        const QString first = growing.extend(maker, {7}, 2, 100).text;
        growing.keep(8, {" more"}, 1, 0);
        const QString again = growing.extend(maker, {7}, 3, 100).text;
        QVERIFY(first.startsWith(held));
        QVERIFY(again.startsWith(held));
        QCOMPARE(again.size(), first.size());
        QVERIFY(again != first);
    }

    void aReplyGetsBackTheSpaceThatItsServerDropped()
    {
        const PromptMaker maker = makerOf(PromptKind::Text);
        for (const auto& [reply, kept] : {std::pair("there was", "a time there was"), {", a king", "a time, a king"}}) {
            GrowingPrompt growing;
            growing.start(maker, 1, 100);
            growing.keep(7, {reply}, 2, 0);
            QVERIFY(growing.extend(maker, {7}, 2, 100).text.contains(kept));
        }
    }

    void aChatGrowsByTurns()
    {
        const PromptMaker maker = makerOf(PromptKind::Chat);
        GrowingPrompt growing;
        const QString question = growing.start(maker, 1, 100).text;
        growing.keep(7, {"An answer."}, 3, 0);
        QCOMPARE(growing.extend(maker, {7}, 2, 100).earlierMessages, (QStringList{question, "An answer."}));
    }

    void ownTextGoesOnWhereItStopped()
    {
        const PromptMaker maker = makerOf(PromptKind::Text, QString(100, 'a') + QString(1000, 'b'));
        GrowingPrompt growing;
        growing.start(maker, 1, 100);
        growing.keep(7, {"!"}, 1, 0);
        QVERIFY(growing.extend(maker, {7}, 2, 27).text.endsWith(' ' + QString(100, 'b')));
    }
};

TWINBENCH_SUITE(GrowingPromptTest)

} // namespace twinbench::test

#include "growing_prompt_test.moc"
