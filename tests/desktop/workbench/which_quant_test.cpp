#include "tests/desktop/window_fixture.h"
#include "tests/support/scored_sessions.h"
#include "tests/support/test_main.h"
#include "tests/support/toy_model_server.h"
#include "ui/dialogs/form_dialog.h"

#include <QCheckBox>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <QTest>

namespace twinbench::test {

class WhichQuantTest : public QObject {
    Q_OBJECT

    static bool showsWords(const WindowFixture& app, const QString& words)
    {
        return std::ranges::any_of(app.window().findChildren<QLabel*>(), [&](const QLabel* label) {
            return label->isVisible() && label->text().contains(words);
        });
    }

    static QString titleOfFigure(const WindowFixture& app) { return headingsOf(app.picture()).title; }

private slots:
    void qualityIsTickedOntoAGridAndScoredAgainstTheChosenReference()
    {
        const ToyModelServer widest({});
        const ToyModelServer wide({"toy-Q8_0", 0.1});
        const ToyModelServer narrow({"toy-Q4_0", 1});
        Plan plan = qualityPlanFor({&widest, &wide, &narrow});
        plan.modes = {Mode::Uncached};
        plan.quality = {};
        plan.rows[1].id = wide.model().name;
        const WindowFixture app;
        app.document().resetDraft(plan, false);
        click(app.window(), "Quality");
        app.trigger("Options…");
        const FormDialog& options = app.dialog("Sweep Options");
        choose(options, "Reference", "toy Q8_0 on server2");
        named<QSpinBox>(options, "Positions").setValue(50);
        click(options, "OK");
        app.runToEnd();
        QCOMPARE(app.document().slice().figure, Metric::Top1);
        QCOMPARE(app.document().cell({"r3", 64, Mode::Quality})->agreement.value().reference, "r2");
        QTRY_VERIFY(showsWords(app, "agreement with Q8_0"));
    }

    void theMetricAndTheModeTakeEachOtherAlong()
    {
        SessionBuilder builder(quantPlanOf({"F16", "Q4_0"}));
        for (const auto& [row, misses] : {std::pair("r1", 0), {"r2", 20}}) {
            addScores(builder, row, {misses, misses / 100.0});
            addSpeed(builder, row, 1024, 20 + misses);
        }
        const WindowFixture app;
        app.open(app.write("scored.twinbench", builder.bytes()));
        QTRY_VERIFY(titleOfFigure(app).endsWith("top-1 agreement against decode speed"));
        choose(app.window(), "Shown metric", "Prefill (tok/s)");
        QCOMPARE(app.document().slice().mode, Mode::Uncached);
        choose(app.window(), "Shown mode", "Quality");
        QCOMPARE(app.document().slice().figure, Metric::Top1);
    }

    void importedQualityIsJoinedToTheOpenSession()
    {
        SessionBuilder builder(planOf({"toy-F16", "toy-Q4_0"}, {1024}));
        addSpeed(builder, "r2", 1024, 40);
        const WindowFixture app;
        app.open(app.write("speeds.twinbench", builder.bytes()));
        app.workbench().openFiles({app.write("kld.csv", "quant,kld\nQ4_0,0.07\n")});
        const FormDialog& dialog = app.dialog("Import Results");
        QTRY_VERIFY(dialog.findChild<QCheckBox*>()->isChecked());
        click(dialog, "Import");
        QTRY_VERIFY(app.document().cell({"r2", 0, Mode::Quality}));
        QCOMPARE(app.document().cell({"r2", 0, Mode::Quality})->kl.value().median, 0.07);
        choose(app.window(), "Shown mode", "New prompts");
        QCOMPARE(app.document().tiers(), QList{1024});
        choose(app.window(), "Shown mode", "Quality");
        QCOMPARE(app.document().tiers(), QList{0});
    }
};

TWINBENCH_SUITE(WhichQuantTest)

} // namespace twinbench::test

#include "which_quant_test.moc"
