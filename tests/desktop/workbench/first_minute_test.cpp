#include "app/health/mlx_python.h"
#include "app/platform/paths.h"
#include "app/settings/settings.h"
#include "app/storage/session_file.h"
#include "models/editor/readiness.h"
#include "tests/desktop/health/stand_in_mac.h"
#include "tests/desktop/page_checks.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/played_tools.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/grid/grid_view.h"
#include "ui/health/health_view.h"
#include "ui/window/start_page.h"

#include <QAbstractButton>
#include <QApplication>
#include <QDir>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QTest>

namespace twinbench::test {

class FirstMinuteTest : public QObject {
    Q_OBJECT

    using Shows = WindowFixture::Shows;

    static QString focusedButton()
    {
        const auto* button = qobject_cast<QAbstractButton*>(QApplication::focusWidget());
        return button ? button->text() : QString();
    }

    static void press(Qt::Key key) { QTest::keyClick(QApplication::focusWidget(), key); }

    static QString status(const WindowFixture& fixture) { return named<QLabel>(fixture.window(), "Status").text(); }

    static void runWithCheck(const WindowFixture& fixture, const ScriptedServer& server)
    {
        fixture.workbench().settings().set(setting::probeBeforeSweep, true);
        fixture.workbench().showPlan(planFor(server.url(), {256}, "scripted-7b-Q4_K_M"));
        click(fixture.window(), "Run");
    }

private slots:
    void theStartPageIsShownUntilThereIsAPlan()
    {
        WindowFixture fixture(Shows::WhatALaunchShows);
        QVERIFY(fixture.window().showsStartPage());
        fixture.open(":/examples/2-cold-starts.twinbench");
        QVERIFY(!fixture.window().showsStartPage());
        fixture.restart();
        click(fixture.window(), "How long is a cold start?");
        fixture.restart();
        QVERIFY(!fixture.window().showsStartPage());
        QCOMPARE(fixture.document().plan().name, "Cold start");
        fixture.trigger("Start Page");
        QVERIFY(fixture.window().showsStartPage());
    }

    void theKeyboardChoosesAQuestion()
    {
        const WindowFixture fixture(Shows::WhatALaunchShows);
        QCOMPARE(focusedButton(), "How fast is it, by context?");
        press(Qt::Key_Right);
        QCOMPARE(focusedButton(), "Is B really faster than A?");
        press(Qt::Key_Tab);
        press(Qt::Key_Down);
        QCOMPARE(focusedButton(), "Which quant?");
        for (int link = 0; link < 3; ++link)
            press(Qt::Key_Down);
        QCOMPARE(focusedButton(), "How many streams at once?");
        press(Qt::Key_Return);
        QCOMPARE(fixture.document().plan().concurrency, QList({1, 2, 4, 8, 16}));
        QCOMPARE(QApplication::focusWidget(), &fixture.grid());
        QVERIFY(!fixture.workbench().isSweepRunning());
    }

    void withModelsOfOnesOwnAQuestionIsReadyToRunAfterTwoClicks()
    {
        const ScriptedServer server({.models = {"alone-7b-Q4_0", "paired-7b-Q4_0", "paired-7b-Q8_0"}});
        WindowFixture fixture(Shows::WhatALaunchShows);
        fixture.workbench().settings().set(setting::addedServers, {server.url()});
        fixture.restart();
        waitUntil([&] { return !fixture.workbench().catalogue().servers.isEmpty(); }, "the server");
        for (const auto& [question, button] : {std::pair("How fast is it, by context?", "Add 1 Model"),
                                               {"How long will my agent wait?", "Add 1 Model"},
                                               {"How many agents can it carry?", "Add 1 Model"},
                                               {"Which quant?", "Add 2 Models"}}) {
            fixture.window().showStartPage();
            click(fixture.window(), question);
            click(fixture.dialog("Add Models"), button);
            QVERIFY2(!readinessOf(fixture.document()).blocker, question);
        }
        fixture.trigger("How Long Will My Agent Wait?");
        type(fixture.dialog("Add Models"), "Search models", "paired");
        QVERIFY(!fixture.dialog("Add Models").acceptButton()->isEnabled());
    }

    void theMenuAsksTheSameQuestions()
    {
        const WindowFixture fixture(Shows::WhatALaunchShows);
        QStringList inMenu;
        for (const QAction* action : fixture.window().menus().questions->actions())
            inMenu << action->text();
        int questions = 0;
        for (const auto* entry : fixture.window().findChild<StartPage*>()->findChildren<QAbstractButton*>()) {
            if (entry->text().endsWith('?')) {
                QVERIFY2(inMenu.contains(entry->text(), Qt::CaseInsensitive), qPrintable(entry->text()));
                ++questions;
            }
        }
        QCOMPARE(questions, 10);
        fixture.trigger("What Does the Cache Save?");
        QCOMPARE(fixture.document().plan().modes, QList({Mode::Uncached, Mode::Cached, Mode::FollowUp}));
        fixture.trigger("How Long Is a Cold Start?");
        QCOMPARE(fixture.document().plan().modes, QList({Mode::Uncached, Mode::ColdStart}));
        fixture.trigger("Is This Machine Healthy?");
        QVERIFY(fixture.window().findChild<HealthView*>()->isVisible());
    }

    void eachExampleOpensOnItsAnswerAndFitsASmallScreen()
    {
        const WindowFixture fixture(Shows::WhatALaunchShows);
        const QSize small(1100, 700);
        QCOMPARE(sizeWhenSmall(fixture), small);
        QTRY_COMPARE(fixture.window().findChild<StartPage*>()->verticalScrollBar()->maximum(), 0);
        const auto shows = [&](const QString& words) {
            return std::ranges::any_of(fixture.window().findChildren<QLabel*>(), [&](const QLabel* label) {
                return label->isVisible() && label->text().contains(words);
            });
        };
        for (const auto& [example, answer] : {std::pair{"Four Models on an M3 Ultra", "4.6× as fast as F16"},
                                              {"Twins Compared", "twin-b prefills"},
                                              {"A llama-server Log", "its first token in 120 ms"}}) {
            fixture.trigger(example);
            waitUntil([&, words = answer] { return shows(words); }, example);
            QCOMPARE(sizeWhenSmall(fixture), small);
        }
    }

    void theHardwareCheckIsNamedAndSkipped()
    {
        const WindowFixture fixture;
        const ScriptedServer server;
        playTool(fixture.path(""), mlxPythonName, "repeats gpu-matmul 9000; repeats mlx-cpu-matmul 900");
        const PlayedCpuProbe hanging(fixture.path(""), "while :; do repeats cpu-matmul 100; sleep 1; done");
        runWithCheck(fixture, server);
        waitUntil([&] { return status(fixture).startsWith("Checking the hardware · "); }, "the check");
        QVERIFY(named<QLabel>(fixture.window(), "About this step").text().contains("unchecked machine"));
        fixture.runToEnd("Skip This Step");
        QVERIFY(hasCode(fixture.document().cell({"r1", 256})->findings, FindingCode::CheckSkipped));
        QVERIFY(!fixture.action("Skip This Step").isEnabled());
    }

    void aBadCheckIsTakenAgainAndStoppingLeavesNoSession()
    {
        const WindowFixture fixture;
        const ScriptedServer server;
        const StandInMac wedged(fixture, {.atWork = {1, 0, 0}, .matmulGflops = 6000});
        runWithCheck(fixture, server);
        click(fixture.dialog("Go on measuring on this machine?"), "Check Again");
        const FormDialog& again = fixture.dialog("Go on measuring on this machine?");
        QCOMPARE(fixture.document().session().machineLog().probes.size(), 2);
        click(again, "Stop the Sweep");
        waitUntil([&] { return !fixture.workbench().isSweepRunning(); }, "the sweep");
        QVERIFY(server.completions().isEmpty());
        QCOMPARE(QDir(libraryFolder()).entryList(QDir::AllEntries | QDir::NoDotAndDotDot), QStringList());
        QCOMPARE(fixture.document().state(), SweepDocument::State::Draft);
        QVERIFY(status(fixture).contains("no session was saved"));
    }

    void aSweepIsNamedWhileAnotherSessionIsShown()
    {
        const WindowFixture fixture;
        const ScriptedServer server;
        Plan plan = planFor(server.url(), {256}, "scripted-7b-Q4_K_M");
        plan.trials = 1000;
        plan.cooldownS = 1;
        fixture.workbench().showPlan(plan);
        click(fixture.window(), "Run");
        waitUntil([&] { return status(fixture).contains(" trials"); }, "a trial");
        QVERIFY(!status(fixture).startsWith("Test"));
        fixture.open(":/examples/2-cold-starts.twinbench");
        QVERIFY(status(fixture).startsWith("Test: "));
        fixture.runToEnd("Stop");
        QVERIFY2(status(fixture).startsWith("Test: Stopped"), qPrintable(status(fixture)));
    }
};

TWINBENCH_SUITE(FirstMinuteTest)

} // namespace twinbench::test

#include "first_minute_test.moc"
