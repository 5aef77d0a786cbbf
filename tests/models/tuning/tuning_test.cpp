#include "models/anonymize/anonymizer.h"
#include "models/common/json.h"
#include "models/editor/settings_question.h"
#include "models/figures/picture.h"
#include "models/plan/launch_command.h"
#include "models/records/record_json.h"
#include "models/tuning/budget.h"
#include "models/tuning/real_prompts.h"
#include "models/views/answers.h"
#include "models/views/tuning_tables.h"
#include "models/views/tuning_words.h"
#include "tests/models/tuning/played_search.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

/// A search as the scheduler plays it, and what is then shown of it.
class TuningTest : public QObject {
    Q_OBJECT

    static constexpr const char* batches = R"("vary": {"args": {"-ub": [256, 1024, 2048, 4096]}})";

    static QString answerOf(const PlayedSearch& run)
    {
        return answersOf(run.builder.session()).value(0).sentences.join(' ');
    }
    static Json jsonOf(const PlayedSearch& run) { return parseJson(tuningJson(run.builder.session(), "s.twinbench")); }

    static QString standingOf(const PlayedSearch& run, const QString& name)
    {
        const Table table = tuningTable(run.builder.session());
        for (size_t line = 0; line < table.rows.size(); ++line) {
            if (table.at(line, "setup") == name)
                return table.at(line, "standing").display() + (table.at(line, "ratio").number() ? "" : ", unranked");
        }
        return {};
    }

    static BarSpec barsOf(const PlayedSearch& run, ChartKind chart)
    {
        return std::get<BarSpec>(*pictureOf(sourceRowsOf({{&run.builder.session()}}), {.chart = chart}));
    }

private slots:
    void onlyTheConfirmationGivesTheFigure()
    {
        PlayedSearch run(searchPlan(batches), {{"-ub 2048", 114}, {"-ub 256", 60}});
        run.spoil = [&](TrialRecord& trial) {
            if (run.nameOfRow(trial.cell.row) == "-ub 2048" && trial.launch() == 1)
                trial.events = trialOf(trial.cell, 9360, 170).events;
        };
        run.playToEnd();
        QVERIFY2(
            answerOf(run).startsWith("“-ub 2048” decodes 14% faster (13 to 15%) than the defaults, at 1K. With it, "
                                     "prefill is the same within 3%"),
            qPrintable(answerOf(run)));
        const Json json = jsonOf(run);
        QCOMPARE(textAt(json, "verdict"), "gain");
        QCOMPARE(textsAt(json, "winner.args"), (QStringList{"-ub", "2048"}));
        QCOMPARE_LT(std::abs(*numberAt(json, "ratio") - 1.14), 0.005);
        QCOMPARE_LT(*numberAt(json, "ratio_low"), *numberAt(json, "ratio_high"));
        QCOMPARE(run.launchesOf("-ub 256"), 1);
        QCOMPARE(barsOf(run, ChartKind::Tuning).bars.front().label, "-ub 2048");
        QVERIFY(barsOf(run, ChartKind::Tuning).bars.back().note.startsWith("about 0.6"));
    }

    void aLuckyLaunchIsNotConfirmedAndTiesGoToTheDefaults()
    {
        PlayedSearch run(searchPlan(batches), {{"-ub 1024", 102}});
        run.spoil = [&](TrialRecord& trial) {
            if (run.nameOfRow(trial.cell.row) == "-ub 1024" && trial.launch() == 1)
                trial.events = trialOf(trial.cell, 9360, 140).events;
        };
        run.playToEnd();
        QVERIFY2(answerOf(run).startsWith("Nothing beat the defaults for decode speed, at 1K."),
                 qPrintable(answerOf(run)));
        QCOMPARE(textAt(jsonOf(run), "verdict"), "no-gain");
        QVERIFY(jsonOf(run)["winner"].is_null());
        QCOMPARE(standingOf(run, "-ub 1024"), "not-confirmed");
    }

    void theConfirmationHasPromptsOfItsOwnWhichBothSidesShare()
    {
        PlayedSearch run(searchPlan(batches), {{"-ub 2048", 120}});
        run.playToEnd();
        const QList<RoundRequest> confirming = run.sent.last(24);
        QSet<int> ofSearch;
        for (const RoundRequest& request : run.sent.first(run.sent.size() - 24))
            ofSearch << *request.textNumber;
        QSet<int> ofConfirmation;
        for (int index = 0; index < confirming.size(); ++index) {
            ofConfirmation << *confirming[index].textNumber;
            QCOMPARE(confirming[index].textNumber, confirming[index ^ 2].textNumber);
            QCOMPARE_NE(confirming[index].cell.row, confirming[index ^ 2].cell.row);
        }
        QCOMPARE(ofConfirmation.size(), 12);
        QVERIFY(!ofConfirmation.intersects(ofSearch));
        QCOMPARE(run.steps.filter("fit").size(), 1);
    }

    void noTwoPromptsEndAlike()
    {
        QString own;
        for (int number = 0; number < 6000; ++number)
            own += QString::number(number) + ' ';
        for (const bool isOwn : {false, true}) {
            QSet<QString> endings;
            for (int number = 0; number < 60; ++number) {
                const QString prompt = realPrompt(PromptMaker(own), isOwn, 1, 2000, number).text;
                QCOMPARE(prompt.size(), filePrompt(1, own, 2000).size());
                endings << prompt.right(60);
            }
            QCOMPARE(endings.size(), 60);
        }
    }

    void whatFailsOrIsNotAppliedCostsOnlyItself()
    {
        PlayedSearch run(searchPlan(R"("vary": {"args": {"-ub": [64, 256, 512, 1024, 2048, 4096]}})"),
                         {{"-ub 256", 115}, {"-ub 4096", 200}, {"-ub 1024", 300}, {"-ub 512", 200}});
        run.onOpen = [&](ServerRecord& server) {
            const QString asked = run.nameOfRow(server.row).section(' ', 1);
            server.settings["n_ubatch"] = asked.isEmpty() ? "512" : asked == "4096" ? "2048" : asked;
            if (asked == "64")
                run.state.open->gaveUp = Error{"It exited with code 1."};
        };
        // The fastest runs out of memory only while it is being confirmed.
        run.spoil = [&](TrialRecord& trial) {
            if (run.nameOfRow(trial.cell.row) == "-ub 1024" && trial.launch() == 3) {
                trial.events = {};
                trial.ending = Ending::ServerError;
                trial.error = "Insufficient Memory (kIOGPUCommandBufferCallbackErrorOutOfMemory)";
            }
        };
        run.playToEnd();
        QCOMPARE(standingOf(run, "-ub 64"), "failed, unranked");
        QCOMPARE(standingOf(run, "-ub 1024"), "failed, unranked");
        QCOMPARE(standingOf(run, "-ub 4096"), "not-applied, unranked");
        QCOMPARE(standingOf(run, "-ub 512"), "same-as-baseline, unranked");
        QCOMPARE(standingOf(run, "-ub 256"), "winner");
        QCOMPARE(run.launchesOf("-ub 4096"), 0);
        QVERIFY(answerOf(run).endsWith(
            "Not ranked: 2 that failed, 1 that the server did not apply and 1 that ran just like the baseline."));
    }

    void aBrokenBaselineEndsTheRunAndAResumeTriesItAgain()
    {
        const Plan plan = searchPlan(batches);
        PlayedSearch run(plan, {{"-ub 2048", 120}});
        run.onOpen = [&](ServerRecord&) { run.state.open->gaveUp = Error{"No such model."}; };
        run.playToEnd();
        QCOMPARE(run.steps.filter("open"), QStringList{"open r1"});
        QVERIFY(jsonOf(run)["verdict"].is_null());
        QVERIFY(answerOf(run).startsWith("The baseline gave no figure"));
        run.onOpen = {};
        run.resume(plan);
        run.playToEnd();
        QCOMPARE(standingOf(run, "-ub 2048"), "winner");
    }

    void aBaselineThatDiesWhileConfirmingIsNamed()
    {
        PlayedSearch run(searchPlan(batches), {{"-ub 2048", 120}});
        run.onOpen = [&](ServerRecord& server) {
            if (server.row == "r1" && run.state.open->errand.launch == 4)
                run.state.open->gaveUp = Error{"It exited with code 1."};
        };
        run.playToEnd();
        QVERIFY2(answerOf(run).startsWith("The baseline could not go on"), qPrintable(answerOf(run)));
        QVERIFY(jsonOf(run)["verdict"].is_null());
    }

    void aRowWithoutAFigureNamesWhatTookItAway()
    {
        PlayedSearch run(searchPlan(batches));
        run.spoil = [](TrialRecord& trial) {
            if (trial.cell.row == "r2")
                trial.usage = {.promptTokens = 64, .outputTokens = 65};
        };
        run.playToEnd();
        QVERIFY(tuningTable(run.builder.session(), "r2").at(0, "reason").display().contains("counted 64 of the 1,024"));
    }

    void oneLuckyLaunchDoesNotAddASettingToTheWinner()
    {
        PlayedSearch run(searchPlan(R"("vary": {"args": {"-ub": [null, 64], "-ctk": [null, "q8_0"]}})"),
                         {{"-ub 64", 200}, {"-ub 64 -ctk q8_0", 200}});
        run.spoil = [&](TrialRecord& trial) {
            if (run.nameOfRow(trial.cell.row) == "-ub 64 -ctk q8_0" && trial.launch() == 1)
                trial.events = trialOf(trial.cell, 9360, 230).events;
        };
        run.playToEnd();
        QCOMPARE(standingOf(run, "-ub 64"), "winner");
    }

    void aCandidateThatHangsDoesNotMakeTheRestLookSlow()
    {
        PlayedSearch run(searchPlan(QByteArray(batches) + R"(, "tune": {"budget_minutes": 15})"), {{"-ub 2048", 120}});
        run.onOpen = [&](ServerRecord& server) {
            if (run.nameOfRow(server.row) == "-ub 256") {
                run.state.now = run.state.now.addSecs(480);
                run.state.open->gaveUp = Error{"It hung."};
            }
        };
        run.playToEnd();
        QCOMPARE(standingOf(run, "-ub 2048"), "winner");
    }

    void aSearchThatIsStoppedAnywhereResumesToTheSameAnswer()
    {
        const Plan plan = searchPlan(batches);
        for (const int rounds : {1, 4, 9, 15, 27}) {
            PlayedSearch run(plan, {{"-ub 2048", 120}});
            run.play(rounds);
            QVERIFY(jsonOf(run)["verdict"].is_null());
            QVERIFY(rounds > 1 || answerOf(run).startsWith("0 of 4 candidates tried."));
            QVERIFY2(!answerOf(run).contains("faster"), qPrintable(answerOf(run)));
            run.resume(plan);
            run.playToEnd();
            QCOMPARE(standingOf(run, "-ub 2048"), "winner");
            QCOMPARE(run.sent.size(), 2 * *countAt(jsonOf(run), "launches"));
        }
    }

    void theBudgetHoldsAndKeepsTimeToConfirm()
    {
        Plan plan = searchPlan(R"("vary": {"args": {"-ub": [1, 2, 3, 4, 5, 6, 7, 8], "-t": [1, 2, 3]}})");
        QMap<QString, double> speeds;
        for (const RowSpec& row : plan.rows.mid(1))
            speeds[row.setup.name] = 120;
        for (const int minutes : {1, 3, 5, 10}) {
            plan.tune->budgetMinutes = minutes;
            PlayedSearch run(plan, speeds);
            run.playToEnd();
            QCOMPARE_LE(run.sent.size() * 10, minutes * 60);
            QCOMPARE(textAt(jsonOf(run), "verdict"), minutes > 1 ? "gain" : "no-gain");
            QCOMPARE(flagAt(jsonOf(run), "complete"), false);
            QVERIFY2(answerOf(run).contains("There was no time for"), qPrintable(answerOf(run)));
            QVERIFY(!answerOf(run).contains("Nothing beat"));
            Plan longer = plan;
            longer.tune->budgetMinutes = minutesToFinish(run.builder.session(), tuningOf(run.builder.session()));
            run.resume(longer);
            run.playToEnd();
            QCOMPARE(textAt(jsonOf(run), "verdict"), "gain");
            QCOMPARE(flagAt(jsonOf(run), "complete"), true);
        }
    }

    void onlyAWinnerIsScoredBeyondTheBudget()
    {
        for (const double speed : {80, 120}) {
            PlayedSearch run(searchPlan(R"("vary": {"args": {"-ctk": ["q8_0"]}})"), {{"-ctk q8_0", speed}});
            run.state.scoring.references = {{"r1", "r1"}, {"r2", "r1"}};
            const auto next = [&] { return nextStep(run.builder.session(), run.state); };
            for (int steps = 0; steps < 500 && !(run.state.open && run.state.open->errand.scores); ++steps)
                std::visit([&](const auto& step) { run.carryOut(step); }, next());
            QVERIFY(std::holds_alternative<step::Score>(next()));
            run.state.now = run.state.now.addSecs(3600);
            QCOMPARE(std::holds_alternative<step::Score>(next()), speed > 100);
        }
    }

    void speculationIsNotJudgedOnRandomWordsOrWeights()
    {
        const QByteArray speculating = R"("vary": {"args": {"--spec-type": ["ngram-mod"]}})";
        QCOMPARE(searchPlan(speculating).trials, 5);
        QCOMPARE(searchPlan(batches).trials, 2);
        for (const Plan& plan : {searchPlan(speculating, R"("reference:small:Q4_0")"),
                                 searchPlan(speculating + R"(, "workload": "agent")")}) {
            PlayedSearch run(plan);
            run.play();
            QCOMPARE(run.steps, QStringList{"finish"});
            QCOMPARE(standingOf(run, "--spec-type ngram-mod"), "not-judged, unranked");
            QCOMPARE(answerOf(run).section(". ", 0, 0), "No candidate could be held against the defaults");
        }
    }

    void oneWellGuessedTextDoesNotOutweighTheOthers()
    {
        PlayedSearch run(searchPlan(R"("vary": {"args": {"--spec-type": ["ngram-mod"]}})"));
        run.spoil = [&](TrialRecord& trial) {
            if (trial.cell.row == "r2")
                trial.events = trialOf(trial.cell, 9360, *trial.textNumber % 5 == 0 ? 900 : 80).events;
        };
        run.playToEnd();
        QCOMPARE(textAt(jsonOf(run), "verdict"), "no-gain");
    }

    void eachSettingGetsItsOwnEffect()
    {
        PlayedSearch run(searchPlan(R"("vary": {"args": {"-ub": [null, 2048], "-fa": [null, "off"]}})"),
                         {{"-ub 2048", 120}, {"-fa off", 75}, {"-ub 2048 -fa off", 90}});
        run.playToEnd();
        const std::vector<Bar> bars = barsOf(run, ChartKind::Settings).bars;
        QCOMPARE(bars.size(), 2);
        QCOMPARE(bars[0].group + '=' + bars[0].label, "fa=off");
        QCOMPARE_LT(std::abs(bars[0].value - 0.75), 0.01);
        QCOMPARE_LT(std::abs(bars[1].value - 1.2), 0.015);
    }

    void theWinnerIsACommandAndARow()
    {
        const Plan plan = searchPlan("\"vary\": {\"env\": {\"A_B\": [\"it's {x,y}\"]}}");
        PlayedSearch run(plan, {{"A_B=it's {x,y}", 120}});
        run.onOpen = [&](ServerRecord& server) {
            server.arguments = launchCommand(plan, *plan.row(server.row), "/my models/m.gguf", {}).arguments;
        };
        run.playToEnd();
        QCOMPARE(textAt(jsonOf(run), "command"),
                 "env 'A_B=it'\\''s {x,y}'"
                 " llama-server -m '/my models/m.gguf' -c 4096 -np 1 --metrics --host 127.0.0.1 --port 8080");
        QVERIFY(answerOf(run).contains("The server does not say whether it applied A_B."));
        const Plan grid = withWinnerAdded(planOf({"other"}, {512}), run.builder.session());
        QCOMPARE(grid.rows.size(), 3);
        QCOMPARE(grid.rows.last().id, "/plans/m-Q4_0.gguf");
        QCOMPARE(grid.rows.last().setup, plan.rows.last().setup);
        QCOMPARE(withWinnerAdded(grid, run.builder.session()), grid);
        QVERIFY(!withWinnerAdded(plan, run.builder.session()).tune);
    }

    void anonymizingReachesTheValuesInNamesAndTags()
    {
        const auto plan =
            parsePlan(R"({"contexts": [64], "rows": [{"id": "m.gguf", "setup": {"args": ["--alias", "acme"]}}],
            "vary": {"args": {"--tenant": ["big bank"], "-ub": [64]}, "env": {"CUSTOMER": ["zorg"]}, "request": {"label": ["hush"]}}})",
                      {});
        std::vector<Records> sessions{{{1, PlanRecord{*plan}}}};
        anonymize(sessions, {});
        const QByteArray stored = serializeRecord(sessions[0][0]);
        for (const char* word : {"acme", "bank", "zorg", "CUSTOMER", "hush"})
            QVERIFY2(!stored.contains(word), stored);
        QVERIFY(std::get<PlanRecord>(sessions[0][0].body).plan.rows[0].setup.name.contains("-ub 64"));
    }

    void anAnonymizedSearchKeepsItsAnswer()
    {
        PlayedSearch run(searchPlan(batches), {{"-ub 2048", 120}});
        run.playToEnd();
        std::vector<Records> sessions(1);
        for (const QByteArray& line : run.builder.bytes().split('\n').mid(1)) {
            if (const auto record = parseRecord(line))
                sessions[0].push_back(*record);
        }
        anonymize(sessions, {});
        Session copy;
        for (const Record& record : sessions[0])
            copy.apply(record);
        QCOMPARE(answersOf(copy).first().sentences, answersOf(run.builder.session()).first().sentences);
    }
};

TWINBENCH_SUITE(TuningTest)

} // namespace twinbench::test

#include "tuning_test.moc"
