#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QProcess>
#include <QTest>

#include <atomic>
#include <csignal>

namespace twinbench::test {

/// What the runner tries before it gives up on a server, and how soon it gives up on a dead one.
class FailingServerTest : public QObject {
    Q_OBJECT

    static Reply silence() { return {.pieces = {{0, ": keep-alive\n\n"}}, .finish = Reply::Finish::StaySilent}; }

    static void breakInMidReply(Reply& reply)
    {
        reply.pieces.resize(2);
        reply.pieces.last().bytes = sse({{"error", QJsonObject{{"code", 500}, {"message", "Failed to parse input"}}}});
    }

private slots:
    void tokenIdsThatBreakInMidReplyGiveWayToText_data()
    {
        QTest::addColumn<int>("shortest");
        QTest::addColumn<int>("longest");
        QTest::newRow("at the first request") << 0 << 10'000;
        QTest::newRow("in the warm-up") << 100 << 10'000;
        QTest::newRow("in a trial") << 1024 << 1024;
    }

    void tokenIdsThatBreakInMidReplyGiveWayToText()
    {
        QFETCH(int, shortest);
        QFETCH(int, longest);
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            if (completion.body["prompt"].isArray() && completion.promptTokens >= shortest &&
                completion.promptTokens <= longest)
                breakInMidReply(reply);
        }});
        const SweepRun sweep(planFor(server.url(), {256, 1024}));
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        for (const Mode mode : {Mode::Uncached, Mode::Cached}) {
            QCOMPARE(sweep.cell(1024, mode).roundsAccepted, 1);
            QCOMPARE(sweep.cell(1024, mode).rounds.back().first().promptKind, PromptKind::Text);
            QCOMPARE(sweep.cell(1024, mode).cacheProof, CacheProof::Counter);
        }
    }

    void completionsThatHangGiveWayToChat_data()
    {
        QTest::addColumn<int>("longestReply");
        QTest::newRow("at the first request") << 0;
        QTest::newRow("in the warm-up") << 8;
    }

    void completionsThatHangGiveWayToChat()
    {
        QFETCH(int, longestReply);
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            if (!completion.chat && completion.maxTokens > longestReply)
                reply = silence();
        }});
        SweepRun sweep;
        sweep.request.timeouts = {.prefillMs = 1500, .prefillPerTokenMs = 0};
        sweep.run(planFor(server.url()));
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        QCOMPARE(sweep.trials.last().promptKind, PromptKind::Chat);
    }

    void warmUpOrItsReplayThatFailsOnceIsRetried()
    {
        for (const int failing : {1, 2}) {
            const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
                if (completion.index == failing)
                    reply = Reply::plain("busy", 500);
            }});
            Plan plan = planFor(server.url(), {1024});
            plan.modes = {Mode::Uncached};
            const CellResult cell = SweepRun(plan).cell(1024);
            QCOMPARE(cell.cacheProof, CacheProof::Counter);
            QCOMPARE(cell.rounds.back().first().promptKind, PromptKind::TokenIds);
        }
    }

    void replayThatWasNeverAnsweredIsNotCited()
    {
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            if (completion.cachedTokens > 100)
                reply = Reply::plain("busy", 500);
        }});
        Plan plan = planFor(server.url());
        plan.modes = {Mode::Uncached};
        QVERIFY(SweepRun(plan).cell(256).findings.value(0).detail.contains("no repeated prompt has shown"));
    }

    void tiersBeyondALimitAreLeftOutWithTheCause_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QString>("code");
        QTest::addColumn<int>("tries");
        QTest::newRow("empty reply") << closingEvents({.maxTokens = 4}, 0) << "empty-reply" << 2;
        QTest::newRow("clean close") << QByteArray(": keep-alive\n\n") << "empty-reply" << 2;
        QTest::newRow("plain words") << QByteArray("data: The prompt is too long\n\n") << "over-context" << 1;
        QTest::newRow("compute error") << sse({{"error", "Compute error."}}) << "out-of-memory" << 1;
    }

    void tiersBeyondALimitAreLeftOutWithTheCause()
    {
        QFETCH(QByteArray, body);
        QFETCH(QString, code);
        QFETCH(int, tries);
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            if (completion.promptTokens > 3000)
                reply.pieces = {{1, body}};
        }});
        const SweepRun sweep(planFor(server.url(), {256, 4096, 8192, 16'384}));
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        QCOMPARE(codesOf(sweep.cell(4096).findings), QStringList{code});
        QVERIFY(sweep.cell(16'384).skip.value().detail.contains("4K"));
        const auto isLong = [](const Completion& completion) { return completion.promptTokens > 3000; };
        QCOMPARE(std::ranges::count_if(server.completions(), isLong), tries);
    }

    void serverThatHangsWithItsHttpUpEndsTheRowAfterOneShortCheck()
    {
        std::atomic_int hung = 0;
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            if (completion.promptTokens == 4096 || hung > 0) {
                ++hung;
                reply = silence();
            }
        }});
        SweepRun sweep;
        sweep.request.timeouts = {.prefillMs = 2000, .prefillPerTokenMs = 0, .afterStallMs = 100};
        sweep.run(planFor(server.url(), {256, 4096, 8192}));
        QCOMPARE(hung.load(), 2);
        QCOMPARE(sweep.cell(256).roundsAccepted, 1);
        QVERIFY(hasCode(sweep.cell(4096).findings, FindingCode::Stalled));
        QVERIFY(sweep.cell(8192).skip.value().detail.contains("The server has hung"));
    }

    void serverWhoseWarmUpsWereQuickIsNotWaitedForByTheToken()
    {
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            if (completion.promptTokens == 4096)
                reply = silence();
        }});
        Plan plan = planFor(server.url(), {4096});
        plan.modes = {Mode::Uncached};
        SweepRun sweep;
        // By the token, it would wait for an hour.
        sweep.request.timeouts = {.prefillMs = 1500, .prefillPerTokenMs = 1000};
        sweep.run(plan);
        QVERIFY(hasCode(sweep.cell(4096).findings, FindingCode::Stalled));
    }

    void serverWhoseGenerationThreadDiedIsQuotedAndLeft()
    {
        std::atomic_bool died = false;
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply& reply) {
            if (died)
                reply = Reply::plain(R"({"error":"generation thread died"})", 404);
            else if ((died = completion.promptTokens == 4096))
                reply.pieces.resize(1);
        }});
        const SweepRun sweep(planFor(server.url(), {256, 4096, 8192}));
        QVERIFY(sweep.cell(8192).rounds.empty());
        QVERIFY(sweep.cell(8192).skip.value().detail.contains("generation thread died"));
    }

    void trialThatSpansASuspensionIsExcludedAndRepeated()
    {
        std::atomic<pid_t> client = 0;
        const ScriptedServer server({.alter = [&](const Completion& completion, Reply&) {
            if (const pid_t process = completion.promptTokens == 300 ? client.exchange(0) : 0) {
                ::kill(process, SIGSTOP);
                // The length of the suspension is the subject of the test.
                std::this_thread::sleep_for(std::chrono::seconds(2));
                ::kill(process, SIGCONT);
            }
        }});
        const QTemporaryDir folder;
        const QString path = folder.filePath("s.twinbench");
        QProcess run;
        run.start(TWINBENCH_PROGRAM, {"run", "--url", server.url(), "--contexts", "300", "--modes", "uncached",
                                      "--trials", "1", "--output-tokens", "4", "--no-probe", "-o", path});
        client = static_cast<pid_t>(run.processId());
        QVERIFY(run.waitForFinished(60'000));
        const auto loaded = loadSession(path);
        QVERIFY(loaded);
        const CellResult& cell = *loaded->session.cell({"r1", 300});
        QVERIFY(cell.rounds.front().hasFinding(FindingCode::Suspended));
        QCOMPARE(cell.rounds.front().status, Status::Excluded);
        QCOMPARE(cell.roundsAccepted, 1);
    }
};

TWINBENCH_SUITE(FailingServerTest)

} // namespace twinbench::test

#include "failing_server_test.moc"
