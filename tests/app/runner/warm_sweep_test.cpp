#include "app/storage/files.h"
#include "models/display/table_formats.h"
#include "models/prompts/prompt.h"
#include "models/views/session_tables.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QJsonArray>
#include <QTest>

#include <atomic>

namespace twinbench::test {

class WarmSweepTest : public QObject {
    Q_OBJECT

    static void delay(Reply& reply, double milliseconds)
    {
        for (Piece& piece : reply.pieces)
            piece.atMs += milliseconds;
    }

private slots:
    void secondRunFindsNothingCachedEither()
    {
        const ScriptedServer server;
        for (int run = 0; run < 2; ++run) {
            const SweepRun sweep(planFor(server.url(), {256, 1024}));
            VERIFY_FINISHED(sweep);
            for (const int tier : {256, 1024}) {
                const TrialFigures unseen = sweep.cell(tier).rounds.back().streams[0].figures;
                QCOMPARE(unseen.promptTokens, tier);
                QCOMPARE(unseen.cachedTokens, 0);
                QCOMPARE(sweep.cell(tier).cacheProof, CacheProof::Counter);
                QCOMPARE(sweep.cell(tier, Mode::Cached).rounds.back().streams[0].figures.cachedTokens, tier - 1);
            }
        }
    }

    void warmsUpClimbsShufflesAndMeasuresTheSmallestAgain()
    {
        const ScriptedServer server;
        Plan plan = planFor(server.url(), {100, 200, 300, 400, 500, 600});
        plan.trials = 2;
        SweepRun sweep;
        sweep.request.seed = 1;
        sweep.run(plan);
        QStringList warmUps;
        for (const TrialRecord& trial : sweep.trialsAs(Role::WarmUp))
            warmUps << nameOf(trial.cell.mode) + QString::number(trial.cell.context);
        QCOMPARE(warmUps, (QStringList{"uncached512", "cached512", "uncached2560"}));
        QList<int> order[2];
        QSet<quint64> salts;
        quint64 lastSalt = 0;
        for (const TrialRecord& trial : std::as_const(sweep.trials)) {
            if (trial.cell.mode == Mode::Cached)
                QCOMPARE(trial.salt, lastSalt);
            else
                QVERIFY(!salts.contains(trial.salt));
            salts << (lastSalt = trial.salt);
            if (trial.role == Role::Measure && trial.cell.mode == Mode::Uncached && trial.attempt == 1)
                order[trial.trial - 1] << trial.cell.context;
        }
        QCOMPARE(order[0], plan.contexts);
        QVERIFY(order[1] != plan.contexts);
        QVERIFY(std::is_permutation(order[1].begin(), order[1].end(), order[0].begin(), order[0].end()));
        QCOMPARE(sweep.trials.last().role, Role::Sentinel);
        QCOMPARE(sweep.trials.last().cell.context, 100);
    }

    void storedSaltRegeneratesThePrompt()
    {
        const ScriptedServer server;
        const SweepRun sweep(planFor(server.url()));
        const TrialRecord trial = sweep.trials.last();
        QJsonArray ids;
        for (const int id :
             idPrompt(trial.salt, trial.promptUnits, {sweep.server().firstTokenId, sweep.server().endTokenId}))
            ids << id;
        QCOMPARE(server.completions().last().body["prompt"].toArray(), ids);
    }

    void liveSessionEqualsTheReloadedOne()
    {
        const ScriptedServer server;
        const SweepRun sweep(planFor(server.url(), {256, 512}));
        const auto loaded = loadSession(sweep.request.sessionPath);
        QVERIFY(loaded);
        QVERIFY(!loaded->follower.isBeingWritten());
        QVERIFY(trialsTable(sweep.session).rows.size() >= 4);
        QCOMPARE(toCsv(trialsTable(loaded->session)), toCsv(trialsTable(sweep.session)));
        QCOMPARE(toCsv(cellsTable(loaded->session)), toCsv(cellsTable(sweep.session)));
        QVERIFY(!loaded->session.machine().os.isEmpty());
        QVERIFY(loaded->session.machine().cores > 0);
    }

    void blockedWindowDoesNotHoldUpTheSweep()
    {
        const ScriptedServer server;
        SweepRun sweep;
        bool endedWhileBlocked = false;
        sweep.onTrial = [&](SweepJob&, const TrialRecord&) {
            for (const QDeadlineTimer timeouts(60'000); !endedWhileBlocked && !timeouts.hasExpired();
                 QThread::msleep(10))
                endedWhileBlocked = loadSession(sweep.request.sessionPath)->session.end().has_value();
        };
        sweep.run(planFor(server.url()));
        QVERIFY(endedWhileBlocked);
    }

    void fallsBackToTextThenChatAndHitsTheTier()
    {
        for (const bool hasCompletions : {true, false}) {
            const ScriptedServer server(
                {.models = {"qwen3:4b"}, .takesTokenIds = false, .hasCompletions = hasCompletions, .longWord = 5});
            const SweepRun sweep(planFor(server.url(), {256, 1024, 16'384}, "qwen3:4b"));
            VERIFY_FINISHED(sweep);
            for (const int tier : {256, 1024, 16'384}) {
                const CellResult cell = sweep.cell(tier);
                QCOMPARE(cell.roundsAccepted, 1);
                const TrialRecord trial = cell.rounds.back().first();
                QCOMPARE(trial.promptKind, hasCompletions ? PromptKind::Text : PromptKind::Chat);
                QVERIFY2(std::abs(*trial.usage.promptTokens - tier) <= tier / 100,
                         QByteArray::number(*trial.usage.promptTokens));
                QCOMPARE(cell.cacheProof, CacheProof::Counter);
            }
            for (const TrialRecord& calibration : sweep.trialsAs(Role::Calibration))
                QVERIFY(calibration.usage.promptTokens < 4000);
        }
    }

    void dropsFieldsThatTheServerRefuses()
    {
        const ScriptedServer server({.route = [](const Request& request) {
            return request.body.contains("ignore_eos")
                       ? std::optional(Reply::plain(R"({"error":"unknown field"})", 400))
                       : std::nullopt;
        }});
        const SweepRun sweep(planFor(server.url()));
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        QCOMPARE(sweep.trials.last().promptKind, PromptKind::TokenIds);
    }

    void serverWithoutAModelListStillRuns()
    {
        const ScriptedServer server({.route = [](const Request& request) {
            return request.method == "GET" ? std::optional(Reply::plain("", 404)) : std::nullopt;
        }});
        QCOMPARE(SweepRun(planFor(server.url(), {256}, "any")).cell(256).roundsAccepted, 1);
    }

    void setupFieldsReachEveryRequest()
    {
        const ScriptedServer server;
        Plan plan = planFor(server.url());
        plan.rows[0].setup.request = R"({"top_k":7,"draft_model":"tiny"})";
        const SweepRun sweep(plan);
        for (const Completion& completion : server.completions())
            QCOMPARE(completion.body["top_k"].toInt(), 7);
        QVERIFY(hasCode(sweep.cell(256).findings, FindingCode::Speculative));
        QVERIFY(hasCode(sweep.cell(256).findings, FindingCode::SyntheticPrompt));
    }

    void missingCounterIsUnprovenNotZero()
    {
        const ScriptedServer server({.reportsCache = false});
        const CellResult cell = SweepRun(planFor(server.url())).cell(256);
        QCOMPARE(cell.cacheProof, CacheProof::None);
        QVERIFY(cell.roundsAccepted == 1);
        QVERIFY(hasCode(cell.findings, FindingCode::CacheUnproven));
        QVERIFY(!cell.rounds.back().streams[0].figures.cachedTokens);
        QVERIFY(!cell.rounds.back().streams[0].trafficChecked);
    }

    void cacheHitIsRetriedTwiceWithNewSalts()
    {
        const ScriptedServer server({.alter = [](const Completion& completion, Reply& reply) {
            if (completion.promptTokens == 300)
                reply.pieces.last().bytes =
                    closingEvents({.promptTokens = 300, .cachedTokens = 100}, completion.maxTokens);
        }});
        Plan plan = planFor(server.url(), {256, 300});
        plan.modes = {Mode::Uncached};
        const CellResult cell = SweepRun(plan).cell(300);
        QCOMPARE(cell.roundsDropped, 3);
        QVERIFY(cell.hasFailed());
        QVERIFY(hasCode(cell.findings, FindingCode::CacheHit));
        QVERIFY(!cell.ttftMs);
        QVERIFY(cell.rounds[0].first().salt != cell.rounds[1].first().salt);
    }

    void retriedReplayRepeatsThePair()
    {
        std::atomic_bool missed = false;
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            if (completion.cachedTokens == 255 && !missed.exchange(true))
                reply.pieces.last().bytes = closingEvents({.promptTokens = 256}, completion.maxTokens);
        }});
        const SweepRun sweep(planFor(server.url()));
        const CellResult cached = sweep.cell(256, Mode::Cached);
        QVERIFY(hasCode(cached.rounds.front().findings(), FindingCode::ReplayNotCached));
        QCOMPARE(cached.roundsAccepted, 1);
        QCOMPARE(cached.rounds.back().first().salt, sweep.trialsAs(Role::Primer).last().salt);
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
    }

    void serverThatCachesNothingHasItsCachedCellsSkippedOnce()
    {
        // Slow enough that no pause of the machine makes the replay look faster.
        const ScriptedServer server(
            {.contextLimit = 1024, .hasCache = false, .alter = [](const Completion& completion, Reply& reply) {
                 delay(reply, completion.index == 2 ? 400 : 0);
             }});
        const SweepRun sweep(planFor(server.url(), {256, 512}));
        for (const int tier : {256, 512}) {
            const CellResult cached = sweep.cell(tier, Mode::Cached);
            QVERIFY(cached.rounds.empty());
            QVERIFY(cached.skip);
            QVERIFY(cached.skip->code == FindingCode::ReplayNotCached);
            QCOMPARE(sweep.cell(tier).cacheProof, CacheProof::None);
        }
    }

    void followUpAdds512TokensToTheCachedTier()
    {
        const ScriptedServer server;
        Plan plan = planFor(server.url(), {1024});
        plan.modes = {Mode::FollowUp};
        const CellResult cell = SweepRun(plan).cell(1024, Mode::FollowUp);
        QCOMPARE(cell.roundsAccepted, 1);
        const TrialFigures figures = cell.rounds.back().streams[0].figures;
        QCOMPARE(figures.promptTokens, 1536);
        QCOMPARE(figures.cachedTokens, 1024);
        QCOMPARE(figures.prefillTps, 512'000 / *figures.ttftMs);
    }

    void tierAtTheWindowShrinksAndOneBeyondIsSkipped()
    {
        const ScriptedServer server({.contextLimit = 2048});
        const SweepRun sweep(planFor(server.url(), {2048, 4096}));
        QCOMPARE(sweep.cell(2048).rounds.back().first().usage.promptTokens, 2044);
        QCOMPARE(sweep.cell(4096).skip->code, FindingCode::TooBig);
        QVERIFY(!sweep.cell(4096).hasFailed());
    }

    void failedCellsNeverEndTheSweep()
    {
        const ScriptedServer server({.alter = [](const Completion& completion, Reply& reply) {
            if (completion.promptTokens == 700)
                reply = Reply::plain(R"({"error":{"message":"exceeds the context size"}})", 400);
            else if (completion.promptTokens == 300)
                reply = Reply::plain("oops", 500);
            else if (completion.promptTokens == 400)
                reply.pieces.removeLast();
            else if (completion.promptTokens == 500)
                reply.pieces.last().bytes = closingEvents({.promptTokens = 250}, completion.maxTokens);
        }});
        Plan plan = planFor(server.url(), {100, 300, 400, 500, 600, 700});
        plan.modes = {Mode::Uncached};
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.cell(700).findings.first().code, FindingCode::OverContext);
        QCOMPARE(sweep.cell(300).findings.first().code, FindingCode::ServerError);
        QCOMPARE(sweep.cell(400).findings.first().code, FindingCode::CutStream);
        QVERIFY(hasCode(sweep.cell(500).findings, FindingCode::Truncated));
        QVERIFY(sweep.cell(500).hasFailed());
        QCOMPARE(sweep.cell(400).roundsDropped, 3);
        QCOMPARE(sweep.cell(600).roundsAccepted, 1);
        QCOMPARE(sweep.trialsAs(Role::Sentinel).size(), 3);
    }

    void afterAStallItWaitsUntilTheServerAnswers()
    {
        const ScriptedServer server({.alter = [](const Completion& completion, Reply& reply) {
            if (completion.promptTokens == 300)
                reply = {.pieces = {{0, ": keep-alive\n\n"}}, .finish = Reply::Finish::StaySilent};
        }});
        Plan plan = planFor(server.url(), {256, 300, 400});
        plan.modes = {Mode::Uncached};
        SweepRun sweep;
        sweep.request.timeouts = {.prefillMs = 1500, .prefillPerTokenMs = 0};
        sweep.run(plan);
        QCOMPARE(sweep.cell(300).findings.first().code, FindingCode::Stalled);
        const auto stalled = std::find_if(sweep.trials.begin(), sweep.trials.end(),
                                          [](const TrialRecord& trial) { return trial.ending == Ending::Stalled; });
        QCOMPARE(stalled[1].role, Role::FirstRequest);
        QCOMPARE(sweep.cell(400).roundsAccepted, 1);
    }

    void slowdownAfterALongPromptIsDrift()
    {
        std::atomic_bool afterLong = false;
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            delay(reply, afterLong.exchange(completion.promptTokens == 8192) ? 700 : 0);
        }});
        Plan plan = planFor(server.url(), {256, 8192});
        plan.modes = {Mode::Uncached};
        QVERIFY(hasCode(SweepRun(plan).cell(8192).findings, FindingCode::Drift));
    }

    void tierPredictedTooSlowIsSkipped()
    {
        const ScriptedServer server({.prefillTps = 20'000});
        Plan plan = planFor(server.url(), {256, 1 << 20});
        plan.maxTtftS = 10;
        const SweepRun sweep(plan);
        QCOMPARE(sweep.cell(1 << 20).skip->code, FindingCode::TooSlow);
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
    }

    void ownTextIsSaltedCutAndHashedButNotStored()
    {
        const ScriptedServer server;
        SweepRun sweep;
        Plan plan = planFor(server.url(), {512, 100'000});
        plan.promptFile = sweep.folder.filePath("notes.txt");
        QVERIFY(writeFile(plan.promptFile, QByteArray("the confidential merger is on and on ").repeated(200)));
        sweep.run(plan);
        const CellResult cell = sweep.cell(512);
        QVERIFY(cell.roundsAccepted == 1);
        QVERIFY(std::abs(*cell.rounds.back().first().usage.promptTokens - 512) <= 5);
        const QString sent = server.completions().last().body["prompt"].toString();
        QVERIFY(sent.contains("confidential merger"));
        QVERIFY(!sent.startsWith("the confidential"));
        QVERIFY(sweep.cell(100'000).skip->detail.contains("prompt file"));
        QCOMPARE(sweep.session.runs().first().promptFileHash.size(), 64);
        QVERIFY(!readFile(sweep.request.sessionPath, 1 << 20)->contains("merger"));
    }

    void streamsStartTogetherEachWithItsOwnSalt()
    {
        const ScriptedServer server({.decodeTps = 50});
        Plan plan = planFor(server.url(), {64});
        plan.modes = {Mode::Uncached};
        plan.outputTokens = 24;
        plan.concurrency = {64};
        const CellResult cell = SweepRun(plan).cell(64, Mode::Uncached, 64);
        QVERIFY2(cell.roundsAccepted == 1, qPrintable(codesOf(cell.findings).join(' ')));
        QSet<quint64> salts;
        for (const TrialResult& stream : cell.rounds.back().streams)
            salts << stream.record->salt;
        QCOMPARE(salts.size(), 64);
        // Beyond the six connections of a pooling client.
        QVERIFY(cell.overlap > 8);
        QVERIFY(!hasCode(cell.findings, FindingCode::RanInTurn));
    }

    void oneSlotRunsItsStreamsInTurn()
    {
        const ScriptedServer server({.slotCount = 1, .firstTokenMs = 60, .decodeTps = 200});
        Plan plan = planFor(server.url(), {64});
        plan.modes = {Mode::Uncached};
        plan.outputTokens = 12;
        plan.concurrency = {4};
        const CellResult cell = SweepRun(plan).cell(64, Mode::Uncached, 4);
        QVERIFY(cell.overlap);
        QVERIFY(*cell.overlap <= 1);
        QVERIFY(cell.aggregateTps->median < 200);
        QVERIFY(hasCode(cell.findings, FindingCode::RanInTurn));
    }
};

TWINBENCH_SUITE(WarmSweepTest)

} // namespace twinbench::test

#include "warm_sweep_test.moc"
