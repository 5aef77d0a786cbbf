#include "models/editor/faster_question.h"
#include "models/editor/presets.h"
#include "models/plan/default_plan.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;

class FasterQuestion : public QObject {
    Q_OBJECT

    static ModelChoice onDisk(const QString& path = "/m/Qwen-7B-Q4_0.gguf")
    {
        return choiceOf({{path, labelFromId(path)}, llamaServerName});
    }

    static QStringList setupNames(const Contender& a, const Contender& b)
    {
        const Plan plan = *planOfQuestion(a, b, {1024});
        return {plan.rows[0].setup.name, plan.rows[1].setup.name};
    }

    static QStringList buildNames(const QString& a, const QString& b)
    {
        return setupNames({onDisk(), {.program = a}}, {onDisk(), {.program = b}});
    }

private slots:
    void itIsAnOrdinaryPlanOfTwoRowsInTurn()
    {
        const auto plan = planOfQuestion({onDisk()}, {onDisk("/m/Qwen-7B-Q8_0.gguf")}, {512, 2048});
        QVERIFY(plan);
        QVERIFY(plan->asksWhichIsFaster());
        QCOMPARE(plan->launches, 5);
        QCOMPARE(plan->modes, QList{Mode::Uncached});
        QCOMPARE(plan->servers.size(), 1);
        QCOMPARE(plan->rows[1].id, "/m/Qwen-7B-Q8_0.gguf");
        QCOMPARE(plan->rows[1].setup.label(), "");
        QVERIFY2(plan->name.endsWith(": Q8_0 against Q4_0"), qPrintable(plan->name));
        QCOMPARE(withPreset(*plan, presets().first()).launches, 5);
    }

    void rowsAreNamedByWhatDiffers()
    {
        QCOMPARE(buildNames("/b6000/bin/llama-server", "/b6100/bin/llama-server"), QStringList({"b6000", "b6100"}));
        QCOMPARE(buildNames("/old/llama.cpp/build/bin/llama-server", "/new/llama.cpp/build/bin/llama-server"),
                 QStringList({"old", "new"}));
        QCOMPARE(buildNames({}, "/b6100/bin/llama-server"), QStringList({"llama-server", "b6100"}));
        QCOMPARE(setupNames({onDisk()}, {onDisk(), {.args = {"-ub", "2048"}}}), QStringList({"default", "-ub 2048"}));
        QCOMPARE(setupNames({onDisk()}, {onDisk("/other/Qwen-7B-Q4_0.gguf")}), QStringList({"m", "other"}));
        const ModelChoice ollama{"ollama-11434", {"http://127.0.0.1:11434"}, {"qwen:7b", labelFromId("qwen:7b")}};
        QCOMPARE(setupNames({onDisk()}, {ollama}), QStringList({"llama-server", "ollama-11434"}));
        const QString alike(80, 'x');
        QCOMPARE(setupNames({onDisk(), {.args = {alike, "1"}}}, {onDisk(), {.args = {alike, "2"}}}),
                 QStringList({"A", "B"}));
    }

    void theSameThingTwiceIsRefused()
    {
        QVERIFY(!planOfQuestion({onDisk()}, {onDisk(), {.program = llamaServerName}}, {1024}));
    }
};

TWINBENCH_SUITE(FasterQuestion)
#include "faster_question_test.moc"
