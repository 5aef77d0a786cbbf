#include "app/process/programs.h"
#include "models/editor/readiness.h"
#include "tests/desktop/window_fixture.h"
#include "tests/models/tuning/played_search.h"
#include "tests/support/test_main.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/sweep/sweep_page.h"

#include <QCheckBox>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QTest>

namespace twinbench::test {

class WhichSettingsTest : public QObject {
    Q_OBJECT

    /// A llama-server that only lists these settings.
    static void installServer(const WindowFixture& app, const QByteArray& help)
    {
        const QString path = app.write("llama-server", "#!/bin/sh\necho '" + help + "'\n");
        QFile::setPermissions(path, QFile::ReadOwner | QFile::ExeOwner);
        rememberProgram("llama-server", path);
    }

    static QStringList ticksIn(const FormDialog& dialog)
    {
        QStringList ticks;
        for (const QCheckBox* box : dialog.findChildren<QCheckBox*>())
            ticks << (box->isChecked() ? "[x] " : "[ ] ") + box->text();
        return ticks;
    }

private slots:
    void theDialogOffersWhatIsInstalledAndKeepsWhatWasTyped()
    {
        const WindowFixture app;
        installServer(app, "-ub N -ctk f16, q8_0");
        app.trigger("Which Settings?");
        const FormDialog& dialog = app.dialog("Which settings?");
        QTRY_COMPARE(ticksIn(dialog), (QStringList{"[ ] Micro-batch", "[x] Cache type"}));
        choose(dialog, "Make faster", "Prefill");
        type(dialog, "Micro-batch values", "64, 128");
        type(dialog, "At a context of", "2M");
        click(dialog, "Find the Best");
        QVERIFY2(dialog.problem().contains("context window ends at"), qPrintable(dialog.problem()));
        type(dialog, "At a context of", "8K");
        QCOMPARE(named<QLineEdit>(dialog, "Micro-batch values").text(), "64, 128");
        QVERIFY(named<QLabel>(dialog, "Size of the search").text().startsWith("5 combinations"));
        type(dialog, "Other flags to try", "4,8");
        click(dialog, "Find the Best");
        QVERIFY2(dialog.problem().contains("follows no flag"), qPrintable(dialog.problem()));
        type(dialog, "Other flags to try", "-t 4");
        click(dialog, "Put All in the Grid");
        const Plan& plan = app.document().plan();
        QCOMPARE(plan.rows.size(), 12);
        QVERIFY(!plan.tune);
        QCOMPARE(plan.rows.last().setup.tags, (TextMap{{"micro-batch", "128"}, {"cache type", "q8_0"}, {"t", "4"}}));
    }

    void aFinishedSearchShowsItsRankingAndHandsOverItsWinner()
    {
        PlayedSearch run(searchPlan(R"("vary": {"args": {"-ub": [256, 2048]}})"), {{"-ub 2048", 120}});
        run.onOpen = [&](ServerRecord& server) {
            server.arguments = QStringList{"llama-server"} + run.builder.session().plan().row(server.row)->setup.args;
        };
        run.playToEnd();
        const WindowFixture app;
        app.open(app.write("search.twinbench", run.builder.bytes()));
        QTRY_VERIFY(
            app.window().sweepPage().findChild<QLabel*>("Answer")->text().startsWith("“-ub 2048” decodes 20% faster"));
        QVERIFY(headingsOf(app.picture()).title.endsWith("settings ranked by decode speed"));
        QCOMPARE(readinessOf(app.document()).action, Readiness::Action::RunAgain);
        click(app.window(), "Copy Server Command");
        QCOMPARE(QGuiApplication::clipboard()->text(), "llama-server -ub 2048");
        const qsizetype before = app.document().draft().plan.rows.size();
        click(app.window(), "Add to Grid");
        QCOMPARE(app.document().state(), SweepDocument::State::Draft);
        QCOMPARE(app.document().plan().rows.size(), before + 2);
    }
};

TWINBENCH_SUITE(WhichSettingsTest)

} // namespace twinbench::test

#include "which_settings_test.moc"
