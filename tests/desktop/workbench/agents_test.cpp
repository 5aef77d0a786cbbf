#include "models/editor/presets.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"
#include "ui/dialogs/form_dialog.h"

#include <QSpinBox>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class AgentsInTheWindow : public QObject {
    Q_OBJECT

    static void planPreset(const WindowFixture& app, const ScriptedServer& server, const QString& name)
    {
        const QList<Preset> all = presets();
        Plan plan = withPreset(planFor(server.url(), {512}), *std::ranges::find(all, name, &Preset::name));
        plan.contexts = {512};
        app.document().resetDraft(plan, false);
    }

    static bool showsWaste(const Bar& bar)
    {
        return std::ranges::find(bar.parts, "Wasted prefill", &BarPart::name) != bar.parts.end();
    }

private slots:
    void aConversationIsSetUpPlayedAndDrawnByTurn()
    {
        const ScriptedServer server({.hasCache = false, .prefillTps = 6000});
        const WindowFixture app;
        planPreset(app, server, "Agent conversation");
        app.trigger("Options…");
        const FormDialog& options = app.dialog("Sweep Options");
        named<QSpinBox>(options, "Plays").setValue(1);
        named<QSpinBox>(options, "Turns").setValue(4);
        named<QSpinBox>(options, "Usual reply").setValue(4);
        click(options, "OK");
        app.runToEnd();
        QTRY_VERIFY(std::holds_alternative<BarSpec>(app.picture()));
        const std::vector<Bar> bars = std::get<BarSpec>(app.picture()).bars;
        QCOMPARE(std::ssize(bars), 4);
        QCOMPARE(bars.back().label, "Turn 4");
        QVERIFY(!showsWaste(bars.front()));
        QVERIFY(showsWaste(bars.back()));
    }

    void limitsAreTypedWithTheirUnitsAndABadOneKeepsTheDialog()
    {
        const ScriptedServer server;
        const WindowFixture app;
        planPreset(app, server, "Agents at once");
        app.trigger("Options…");
        const FormDialog& options = app.dialog("Sweep Options");
        type(options, "Acceptable wait", "soon");
        click(options, "OK");
        QVERIFY(options.isVisible());
        type(options, "Acceptable wait", "5 s");
        type(options, "Pauses", "0");
        type(options, "Agents", "1, 3");
        click(options, "OK");
        const Plan& plan = app.document().plan();
        QCOMPARE(plan.play.limits.maxWaitS, 5.0);
        QCOMPARE(plan.play.limits.minDecodeTps, 10.0);
        QCOMPARE(plan.play.think, 0.0);
        QCOMPARE(plan.concurrency, QList({1, 3}));
    }
};

TWINBENCH_SUITE(AgentsInTheWindow)
#include "agents_test.moc"
