#include "models/analysis/prefill_reports.h"
#include "models/records/record_json.h"
#include "models/records/session_reader.h"
#include "models/schedule/pass_cost.h"
#include "models/schedule/pass_ladder.h"
#include "models/views/pass_words.h"
#include "models/views/session_tables.h"
#include "models/views/trace_charts.h"
#include "tests/models/schedule/played_pass.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test::passes {

class OnePassTest : public QObject {
    Q_OBJECT

private slots:
    void givesEveryTierInLittleMoreThanTheLongestPrefill_data()
    {
        QTest::addColumn<bool>("hasCounter");
        QTest::addColumn<bool>("hasTimer");
        QTest::addColumn<int>("block");
        QTest::newRow("counter and timer") << true << true << 1;
        QTest::newRow("counter") << true << false << 1;
        QTest::newRow("only the clock") << false << false << 1;
        QTest::newRow("blocks of 256") << true << false << 256;
        QTest::newRow("blocks of 256 that nothing counts") << false << false << 256;
    }

    void givesEveryTierInLittleMoreThanTheLongestPrefill()
    {
        QFETCH(bool, hasCounter);
        QFETCH(bool, hasTimer);
        QFETCH(int, block);
        PlayedPass run(PlayedPass::planTo(top));
        run.hasCounter = hasCounter;
        run.hasTimer = hasTimer;
        run.keeps = [=](int held) { return (held - 1) / block * block; };
        run.play();
        verifyEveryTier(run);
        QVERIFY2(run.busyMs < 1.25 * run.trueTtftMs(top),
                 qPrintable(QString::number(run.busyMs / run.trueTtftMs(top))));
        QCOMPARE(run.row().curve.points.size(), 33U);
        QCOMPARE(codesOf(run.cell(top).findings).join(' '), hasCounter ? "" : "cache-unproven");
        QVERIFY(!run.cell(top).ttftMs->interval);
        QVERIFY(!run.cell(top).totalMs);
        VERIFY_WITHIN(run.cell(top).marginalPrefillTps->median, 1000 / run.tokenMs(top - 2 * k), 0.005);
        QVERIFY(run.row().curve.cliffs.empty());
        QCOMPARE(run.row().cells.size(), 7U);
    }

    void whatAStepPaysBesideItsNewTokensIsNotSummed_data()
    {
        QTest::addColumn<bool>("hasCounter");
        QTest::addColumn<double>("overheadPerTokenMs");
        QTest::addColumn<int>("block");
        QTest::addColumn<int>("mostCached");
        QTest::newRow("overhead that grows with the prompt") << true << 0.05 << 1 << top;
        QTest::newRow("the same, with no counter") << false << 0.05 << 1 << top;
        QTest::newRow("large blocks that nothing counts") << false << 0.0 << 1500 << top;
        QTest::newRow("a small cache") << true << 0.0 << 1 << 40'000;
        QTest::newRow("a small cache that nothing counts") << false << 0.0 << 1 << 40'000;
    }

    void whatAStepPaysBesideItsNewTokensIsNotSummed()
    {
        QFETCH(bool, hasCounter);
        QFETCH(double, overheadPerTokenMs);
        QFETCH(int, block);
        QFETCH(int, mostCached);
        PlayedPass run(PlayedPass::planTo(top));
        run.hasCounter = hasCounter;
        run.overheadPerTokenMs = overheadPerTokenMs;
        run.keeps = [=](int held) { return std::min(mostCached, held == 512 ? 511 : (held - 1) / block * block); };
        run.play();
        verifyEveryTier(run, 0.01);
        QCOMPARE(hasCode(run.cell(top).findings, FindingCode::PrefixNotKept), mostCached < top);
        QVERIFY(run.busyMs < 2 * run.trueTtftMs(top));
    }

    void aBlockThatOnlyTheEmptyStepsReadAgainIsNotSubtracted()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.hasCounter = false;
        run.keeps = [&](int held) {
            const RoundRequest& request = run.sent.last();
            return request.role == Role::EmptyStep && request.cell.context == 12 * k ? held - 2000 : held - 1;
        };
        run.play();
        verifyEveryTier(run, 0.02);
    }

    void aStepThatWasHeldUpMarksTheWaitsThatItLengthens_data()
    {
        QTest::addColumn<int>("passes");
        QTest::newRow("one pass") << 1;
        QTest::newRow("the median of three") << 3;
    }

    void aStepThatWasHeldUpMarksTheWaitsThatItLengthens()
    {
        QFETCH(int, passes);
        PlayedPass run(PlayedPass::planTo(top, passes));
        run.then = [](TrialRecord& trial) {
            if (trial.role == Role::Step && trial.cell.context == 12 * k && trial.trial == 1)
                trial.events.gapsUs.front() += 20'000'000;
        };
        run.play();
        for (const int tier : run.builder.session().plan().contexts) {
            QCOMPARE(hasCode(run.cell(tier).findings, FindingCode::SlowStep),
                     run.cell(tier).ttftMs->median > 1.04 * run.trueTtftMs(tier));
        }
        QCOMPARE(hasCode(run.cell(16 * k).findings, FindingCode::SlowStep), passes == 1);
    }

    void anUncachedCellThatLiesDeeperIsWhatThePassIsHeldAgainst()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.play();
        run.builder.addTrial(trialOf({"r1", top}, run.trueTtftMs(top) / 1.3));
        QCOMPARE(run.row().curve.crossCheck->depth, top);
        QVERIFY(hasCode(run.cell(top).findings, FindingCode::PassDiffers));
    }

    void aMachineThatGotFasterHasDriftedToo()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.then = [&](const TrialRecord& trial) { run.slowdown = trial.cell.context >= 60 * k ? 0.8 : run.slowdown; };
        run.play();
        QVERIFY(hasCode(run.cell(top).findings, FindingCode::Drift));
    }

    void aTierAddedLaterIsClimbedToFromASmallOne()
    {
        Plan plan = planIn({Mode::OnePass}, {k, 16 * k});
        PlayedPass run(plan);
        run.hasTimer = true;
        run.play();
        plan.contexts = {k, 2 * k, 16 * k, 20 * k};
        run.resume(plan);
        run.play();
        verifyEveryTier(run, 0.01);
        QVERIFY2(run.cell(20 * k).findings.isEmpty(), qPrintable(run.cell(20 * k).findings.value(0).detail));
    }

    void checksItselfBeforeAndAfter()
    {
        PlayedPass run(PlayedPass::planTo(top, 2));
        run.hasTimer = true;
        const QString steps = joined(run.play());
        QVERIFY2(steps.startsWith("open r1, warm up, cross-check 8,192, one-pass 2,048 #1, one-pass 4,096 #1, "
                                  "one-pass 8,192 #1, step 12,288,"),
                 qPrintable(steps));
        QVERIFY(steps.contains("one-pass 131,072 #1, sentinel 2,048, one-pass 2,048 #2"));
        QVERIFY(steps.endsWith("one-pass 131,072 #2, sentinel 2,048, close, finish"));
        QCOMPARE(run.count(Role::CrossCheck), 1);
        QVERIFY(run.cell(top).ttftMs->interval);
        QVERIFY(run.row().curve.points[10].cell.decodeTps->interval);
        QVERIFY2(answersIn(run).contains("Against an ordinary trial at 8K, the pass's TTFT and decode are the same."),
                 qPrintable(answersIn(run)));
        std::set<quint64> salts;
        for (const RoundRequest& request : std::as_const(run.sent))
            salts.insert(request.salts.front());
        QCOMPARE(std::ssize(salts), run.sent.size());
    }

    void ordinaryTrialsAreNeitherPooledWithItNorSentWithinIt()
    {
        Plan plan = PlayedPass::planTo(16 * k, 2);
        plan.modes = {Mode::Uncached, Mode::OnePass, Mode::Cached};
        PlayedPass run(plan);
        run.then = [](TrialRecord& trial) {
            if (trial.cell.mode == Mode::Cached)
                trial = trialOf(trial.cell, 5);
        };
        run.play();
        verifyEveryTier(run);
        QCOMPARE(run.cell(16 * k).roundsAccepted, 2);
        QCOMPARE(run.builder.cell({"r1", 16 * k}).roundsAccepted, 2);
        QCOMPARE(std::ranges::count_if(
                     run.row().steps,
                     [](const PassStep& step) { return !cacheExpectationOf(*step.trial.record).isReplay(); }),
                 2);
    }

    void aPassThatAnOrdinaryTrialContradictsIsMarked()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.then = [](TrialRecord& trial) {
            if (trial.role == Role::CrossCheck)
                trial.events.gapsUs.front() = trial.events.gapsUs.front() * 4 / 5;
        };
        run.play();
        QVERIFY(hasCode(run.cell(top).findings, FindingCode::PassDiffers));
        QVERIFY(hasCode(run.row().curve.points[10].cell.findings, FindingCode::PassDiffers));
        QVERIFY(answersIn(run).contains("TTFT is 25% longer"));
    }

    void heatIsNotTakenForTheCostOfDepth()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.then = [&](const TrialRecord& trial) { run.slowdown = trial.cell.context >= 60 * k ? 1.4 : run.slowdown; };
        run.play();
        QVERIFY(hasCode(run.cell(top).findings, FindingCode::Drift));
        QCOMPARE(run.row().curve.cliffs.at(0).cause, Cliff::Cause::Drift);
        QVERIFY2(answersIn(run).contains("the first step's TTFT is 38% longer"), qPrintable(answersIn(run)));
    }

    void aServerThatDoesNotKeepThePromptFallsBack_data()
    {
        QTest::addColumn<bool>("hasCounter");
        QTest::addColumn<bool>("repeatsWork");
        QTest::addColumn<bool>("lies");
        QTest::addColumn<int>("stepsThatBuild");
        QTest::newRow("no cache") << true << false << false << 1;
        QTest::newRow("no cache and no counter") << false << false << false << 1;
        QTest::newRow("only exact repeats are cached") << true << true << false << 1;
        QTest::newRow("the counter lies") << true << false << true << 1;
        QTest::newRow("the counter lies only of longer prompts") << true << true << true << 2;
    }

    void aServerThatDoesNotKeepThePromptFallsBack()
    {
        QFETCH(bool, hasCounter);
        QFETCH(bool, repeatsWork);
        QFETCH(bool, lies);
        QFETCH(int, stepsThatBuild);
        PlayedPass run(PlayedPass::planTo(top, 2));
        run.hasCounter = hasCounter;
        run.keeps = [=](int held) { return repeatsWork && held == 512 ? 511 : 0; };
        if (lies)
            run.claims = [](int held) { return held - 1; };
        run.play();
        verifyEveryTier(run);
        QCOMPARE(std::ranges::count_if(run.sent, [](const RoundRequest& sent) { return sent.base.has_value(); }),
                 stepsThatBuild);
        QCOMPARE(run.count(Role::Step), 0);
        const Findings& findings = run.cell(top).findings;
        const auto reason = std::ranges::find(findings, FindingCode::PrefixNotKept, &Finding::code);
        QVERIFY(reason != findings.end());
        QVERIFY2(reason->detail.startsWith("At the step after 2,048 tokens"), qPrintable(reason->detail));
        QVERIFY(!run.cell(top).marginalPrefillTps);
    }

    void oneEvictionCostsOnePrefillAndNoFigure()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.hasTimer = true;
        run.keeps = [](int held) { return held / k == 20 ? 0 : held - 1; };
        run.play();
        verifyEveryTier(run);
        QCOMPARE(run.row().curve.points.size(), 33U);
        QVERIFY(run.cell(top).findings.isEmpty());
    }

    void aStepThatDoesNotCountIsCoveredByTheNext()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.hasTimer = true;
        run.then = [](TrialRecord& trial) {
            if ((trial.cell.context == 20 * k) || (trial.cell.context == 32 * k && trial.attempt == 1)) {
                trial.sleptMs = 60'000;
                trial.events.gapsUs.front() += 60'000'000;
            }
        };
        QVERIFY(joined(run.play())
                    .contains("step 20,480, step 24,576, step 28,672, one-pass 32,768 #1, one-pass 32,768 #1 again"));
        verifyEveryTier(run);
        QVERIFY(!run.cell(32 * k).rounds.front().streams.front().figures.ttftMs);
    }

    void aServerWhoseStepsNeverCountCostsNoMoreThanItsTiers()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.then = [](TrialRecord& trial) { trial.traffic.requests = 2; };
        run.play();
        QCOMPARE(run.count(Role::Step), 0);
        QCOMPARE(run.count(Role::Measure), 7 * 3);
        QVERIFY(run.cell(top).hasFailed());
    }

    void aMarkStaysWhileItsStepMatters()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.then = [](TrialRecord& trial) { trial.machineShared = trial.cell.context == 12 * k; };
        run.play();
        for (const int tier : {8 * k, 16 * k, 64 * k, top})
            QCOMPARE(hasCode(run.cell(tier).findings, FindingCode::MachineBusy), tier == 16 * k || tier == 64 * k);
    }

    void aStepExcludedLaterIsEstimatedAndSaidToBe()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.play();
        run.builder.add(AnnotationRecord{AnnotationKind::Exclude, run.cell(8 * k).rounds[0].streams[0].number, "Odd."});
        QVERIFY(!run.cell(8 * k).ttftMs);
        QVERIFY(hasCode(run.cell(32 * k).findings, FindingCode::PassGap));
        VERIFY_WITHIN(run.cell(32 * k).ttftMs->median, run.trueTtftMs(32 * k), 0.005);
        QVERIFY(!run.row().curve.points[2].cell.ttftMs);
        QVERIFY(run.row().curve.points[2].cell.decodeTps);
    }

    void theTokenThatTheShortestRequestReadsIsNoOverhead()
    {
        PlayedPass run(PlayedPass::planTo(16 * k));
        run.hasTimer = true;
        run.then = [&](const TrialRecord&) { run.overheadMs = 2; };
        run.overheadMs = 40;
        run.play();
        verifyEveryTier(run);
    }

    void aTimerThatLeavesWorkOutIsMarked()
    {
        PlayedPass run(PlayedPass::planTo(top));
        run.hasTimer = true;
        run.then = [](TrialRecord& trial) { *trial.usage.prefillMs /= 2; };
        run.play();
        QVERIFY(hasCode(run.cell(top).findings, FindingCode::TimerMismatch));
    }

    void anInterruptedPassKeepsItsPointsAndAResumeClimbsOn()
    {
        const Plan plan = planIn({Mode::OnePass}, {top});
        PlayedPass run(plan);
        run.hasTimer = true;
        run.play(11);
        QCOMPARE(curveTable(run.builder.session()).rows.size(), 10U);
        QCOMPARE(chartOf({{&run.builder.session()}}, Metric::Ttft).series.at(0).points.size(), 10U);
        QVERIFY(firstStepSentence({&run.row()}).contains("has not been measured again"));
        run.resume(plan);
        QVERIFY2(joined(run.play()).startsWith("open r1, warm up, step 45,056, step 49,152"),
                 qPrintable(joined(run.steps)));
        verifyEveryTier(run);
        QCOMPARE(run.row().curve.points.size(), 32U);
        QVERIFY(run.row().curve.firstStepAgain);
        // It was read from the start, so its rate is an average.
        QVERIFY(!run.row().curve.points[10].cell.marginalPrefillTps);
    }

    void aStoredSessionGivesTheSameCurve()
    {
        PlayedPass run(PlayedPass::planTo(16 * k, 2));
        run.noise = 0.05;
        run.play();
        Session read;
        for (const QByteArray& line : run.builder.bytes().split('\n').mid(1)) {
            if (const auto record = parseRecord(line))
                read.apply(*record);
        }
        QVERIFY(curveTable(read).rows == curveTable(run.builder.session()).rows);
        QVERIFY(cellsTable(read).rows == cellsTable(run.builder.session()).rows);
    }

    void tiersThatLieCloseOrFillTheWindowAreReached()
    {
        PlayedPass run(planIn({Mode::OnePass}, {16, 1000, 1010, 1024, 8 * k, 16 * k}));
        run.contextLimit = 8 * k;
        run.play();
        for (const int tier : {16, 1000, 1010, 1024})
            VERIFY_WITHIN(run.cell(tier).ttftMs->median, run.trueTtftMs(tier), 0.005);
        VERIFY_WITHIN(run.cell(8 * k).ttftMs->median, run.trueTtftMs(8 * k - 65), 0.005);
        QCOMPARE(run.cell(16 * k).skip->code, FindingCode::TooBig);
    }

    void slowDecodingIsCutDownToSixteenPoints()
    {
        PlayedPass run(PlayedPass::planTo(16 * k));
        run.decodeMs = [](int) { return 60; };
        run.play();
        const auto& points = run.row().curve.points;
        QCOMPARE(std::ranges::count_if(points, [](auto& point) { return point.cell.marginalPrefillTps.has_value(); }),
                 33);
        QCOMPARE(std::ranges::count_if(points, [](auto& point) { return point.cell.decodeTps.has_value(); }), 18);
    }

    void stepsAreWholeBatchesOnAGpu()
    {
        QCOMPARE(PassLadder({4 * k}, {.chip = "Apple M3 Ultra", .cores = 32}).spacing, 512);
        QCOMPARE(PassLadder({4 * k}, {}).spacing, 512);
        QVERIFY(PassLadder({4 * k}, {}).isBetterSentWhole(512, 256));
        QVERIFY(!PassLadder({4 * k}, {}).isBetterSentWhole(1024, 512));
        QCOMPARE(PassLadder({4 * k}, {.cores = 2}).spacing, 128);
        QCOMPARE(PassLadder({100'000}, {}).depths.size(), 49);
    }

    void reportsOfProgressAreAnchoredOnTheFirstToken()
    {
        const auto msOf = [](const PrefillReports& reports) {
            QList<int> ms;
            for (const PrefillStretch& stretch : anchoredStretches(reports, 4000, 4600, 4700))
                ms << qRound(stretch.ms);
            return ms;
        };
        const std::vector left{4000, 3000, 2000, 1000, 0};
        QCOMPARE(msOf({left, {100'000, 1'100'000, 2'200'000, 3'400'000, 4'699'000}}), (QList{1000, 1100, 1200, 1300}));
        // A GPU's reports come 300 ms before their work is done.
        QCOMPARE(msOf({left, {100'000, 800'000, 1'900'000, 3'100'000, 4'400'000}}), (QList{1100, 1100, 1200, 1200}));
        // All work was only queued when it was reported, or the reports were held back.
        QCOMPARE(msOf({left, {100'000, 110'000, 120'000, 130'000, 140'000}}), QList{4600});
        QCOMPARE(msOf({left, {4'695'000, 4'696'000, 4'697'000, 4'698'000, 4'699'000}}), QList{4600});
        QCOMPARE(msOf({{4000, 2000, 0}, {100'000, 1'900'000, 4'400'000}}), QList{4600});
        QCOMPARE(msOf({left, {}}), QList{4600});
    }

    void reportsOfProgressGiveFinerPoints()
    {
        PlayedPass run(PlayedPass::planTo(top, 2));
        run.hasTimer = true;
        run.then = [&](TrialRecord& trial) {
            const int cached = trial.usage.cachedTokens.value_or(0);
            for (int depth = cached; depth < trial.sentTokens + k; depth += k) {
                const int done = std::min(depth, trial.sentTokens);
                trial.prefill.tokensLeft.push_back(trial.sentTokens - done);
                trial.prefill.atUs.push_back(qRound64(1000 * (run.overheadMs + run.prefillMs(cached, done))));
            }
        };
        run.play();
        verifyEveryTier(run);
        QCOMPARE(run.row().curve.points.size(), 128U);
        for (const auto& [cell, isTier, newTokens] : run.row().curve.points) {
            VERIFY_WITHIN(cell.ttftMs->median, run.trueTtftMs(cell.key.context), 0.005);
            VERIFY_WITHIN(cell.marginalPrefillTps->median, 1000 / run.tokenMs(cell.key.context - newTokens / 2), 0.005);
        }
    }

    void anOrdinaryTrialsPrefillIsDrawnWhileItRuns()
    {
        Progress progress{.cell = CellKey{"r1", 8000}};
        progress.streams << LiveStream{.prefill = {{8000, 6000, 4000, 2000}, {0, 900'000, 2'900'000, 6'900'000}},
                                       .promptTokens = 8000};
        const std::vector<ChartPoint> points = liveChart(progress, 0).series.at(0).points;
        QCOMPARE(points.size(), 2U);
        QCOMPARE(QPointF(points[0].x, points[0].y), QPointF(4000, 1000));
        QCOMPARE(QPointF(points[1].x, points[1].y), QPointF(6000, 500));
    }
};

TWINBENCH_SUITE(OnePassTest)

} // namespace twinbench::test::passes

#include "one_pass_test.moc"
