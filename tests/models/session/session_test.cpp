#include "models/display/table_formats.h"
#include "models/records/session_reader.h"
#include "models/session/mode_ratios.h"
#include "models/views/session_tables.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class SessionTest : public QObject {
    Q_OBJECT

    const CellKey m_key{"r1", 1024};

    struct Reading {
        Session session;
        Result<> outcome;
        QString damage;
    };

    static Reading read(const QByteArray& bytes)
    {
        Reading reading;
        SessionReader reader;
        const auto sink = [&](Record record) { reading.session.apply(std::move(record)); };
        reading.outcome = reader.feed(bytes, sink);
        if (reading.outcome)
            reading.outcome = reader.finish(sink);
        reading.damage = reader.damage();
        return reading;
    }

    SessionBuilder withTtfts(const QList<double>& ttfts) const
    {
        SessionBuilder builder(planOf({"m-Q8_0"}, {1024}));
        for (const double ttft : ttfts)
            builder.addTrial(trialOf(m_key, ttft));
        return builder;
    }

private slots:
    void cellIsTheMedianWithALogInterval()
    {
        const Estimate ttft = *withTtfts({100, 110, 200}).cell(m_key).ttftMs;
        QCOMPARE(ttft.median, 110.0);
        // exp(mean ± 4.3027 × sd ÷ √3) of the three logarithms, worked out apart.
        QVERIFY(std::abs(ttft.interval->low - 51.15) < 0.01);
        QVERIFY(std::abs(ttft.interval->high - 330.73) < 0.01);
        QVERIFY(!withTtfts({100}).cell(m_key).ttftMs->interval);
    }

    void modesMeetOnlyInTheirLabelledRatios()
    {
        SessionBuilder builder = withTtfts({100});
        builder.addTrial(trialOf({"r1", 1024, Mode::Cached}, 5));
        for (const double ttft : {900, 1100})
            builder.addTrial(trialOf({"r1", 1024, Mode::ColdStart}, ttft));
        QCOMPARE(builder.cell(m_key).ttftMs->median, 100.0);
        QVERIFY(!builder.cell({"r1", 1024, Mode::Cached}).prefillTps);
        QVERIFY(!builder.cell({"r1", 1024, Mode::ColdStart}).prefillTps);
        QCOMPARE(modeRatios(builder.session(), ModeRatioKind::CacheSaving).at(0).ratio, 20.0);
        QCOMPARE(modeRatios(builder.session(), ModeRatioKind::ColdStartPenalty).at(0).points,
                 (std::vector<double>{9, 11}));
    }

    void zeroCountsOnlyFromACounterThatHasRisen()
    {
        SessionBuilder builder(planOf({"m"}, {1024}), "studio-a", false);
        builder.addTrial(trialOf(m_key, 100));
        QVERIFY(builder.cell(m_key).cacheProof == CacheProof::None);
        QVERIFY(hasCode(builder.cell(m_key).findings, FindingCode::CacheUnproven));
        builder.addTrial(trialOf({"r1", 1024, Mode::Cached}, 5));
        QVERIFY(builder.cell(m_key).cacheProof == CacheProof::Counter);
        QVERIFY(builder.cell(m_key).findings.isEmpty());
    }

    void aFirstTokenSharedByChanceIsNoCacheHit()
    {
        SessionBuilder builder = withTtfts({});
        TrialRecord trial = trialOf(m_key, 100);
        trial.usage.cachedTokens = 1;
        const qint64 byChance = builder.addTrial(trial);
        trial.usage.cachedTokens = 2;
        const qint64 hit = builder.addTrial(trial);
        QCOMPARE(builder.trial(byChance).figures.prefillTps, 10'230.0);
        QCOMPARE(codesOf(builder.trial(byChance).findings), QStringList());
        QCOMPARE(codesOf(builder.trial(hit).findings), QStringList{"cache-hit"});
    }

    void aggregateIsNeverASumOfRates()
    {
        SessionBuilder builder = withTtfts({});
        const CellKey key{"r1", 1024, Mode::Uncached, 2};
        // Each decodes 64 tokens in 640 ms; the second begins halfway through the first.
        builder.addRound({trialOf(key, 100), trialOf(key, 420)});
        QCOMPARE(builder.cell(key).decodeTps->median, 100.0);
        QCOMPARE(builder.cell(key).aggregateTps->median, 128 / 0.96);
        QCOMPARE(builder.cell(key).overlap, 1280.0 / 960);
    }

    void rateThatDecaysFromTrialToTrialIsDrift()
    {
        for (const double lastTtft : {205.0, 297.0}) {
            SessionBuilder builder = withTtfts({200, 203});
            TrialRecord again = trialOf(m_key, lastTtft);
            again.role = Role::Sentinel;
            builder.addTrial(again);
            QCOMPARE(hasCode(builder.cell(m_key).findings, FindingCode::Drift), lastTtft > 250);
            QCOMPARE(trialsTable(builder.session()).rows.size(), 2U);
        }
    }

    void earlyEventOfLongPromptsExcludesTheReplayToo()
    {
        SessionBuilder builder = withTtfts({});
        TrialRecord early = trialOf(m_key, 1);
        early.events.gapsUs[1] = 300'000;
        for (int trial = 0; trial < 3; ++trial)
            builder.addTrial(early);
        builder.addTrial(trialOf({"r1", 1024, Mode::Cached}, 1));
        QVERIFY(builder.cell({"r1", 1024, Mode::Cached}).hasFailed());
    }

    void exclusionByHandCanBeUndone()
    {
        SessionBuilder builder = withTtfts({100});
        const qint64 exclusion =
            builder.add(AnnotationRecord{AnnotationKind::Exclude, builder.addTrial(trialOf(m_key, 900)), "backup ran"});
        QCOMPARE(builder.cell(m_key).ttftMs->median, 100.0);
        builder.add(AnnotationRecord{AnnotationKind::Undo, exclusion});
        QCOMPARE(builder.cell(m_key).roundsAccepted, 2);
    }

    void fileCutAnywhereLosesOnlyItsLastLine()
    {
        const QByteArray bytes = withTtfts({100, 110}).bytes();
        const qsizetype lastLine = bytes.lastIndexOf('\n', -2) + 1;
        for (qsizetype size = lastLine + 1; size < bytes.size() - 1; size += 7) {
            const Reading reading = read(bytes.left(size));
            QVERIFY(reading.outcome);
            QVERIFY(!reading.damage.isEmpty());
            QCOMPARE(reading.session.cell(m_key)->roundsAccepted, 1);
        }
        QCOMPARE(read(bytes.chopped(1)).session.cell(m_key)->roundsAccepted, 2);
    }

    void laterFieldsAndRecordsAreIgnoredButALaterFormatIsNot()
    {
        const SessionBuilder builder = withTtfts({100});
        QByteArray bytes = builder.bytes().replace(R"("type":"trial",)", R"("type":"trial","colour":[1],)");
        bytes += R"({"n":)" + QByteArray::number(builder.session().lastNumber() + 1) + R"(,"type":"weather"})" + '\n';
        const Reading reading = read(bytes);
        QCOMPARE(reading.damage, "");
        QCOMPARE(cellsTable(reading.session), cellsTable(builder.session()));
        QVERIFY(read(bytes.replace("session/1", "session/2")).outcome.error().message().contains("newer"));
    }

    void csvKeepsItsColumnsAndLeavesUnknownEmpty()
    {
        const Session session = withTtfts({100}).session();
        const QByteArrayList trials = toCsv(trialsTable(session)).split('\n');
        QVERIFY(trials[0].startsWith(
            "machine,server,model,quant,setup,context,mode,concurrency,trial,stream,status,findings,cache_proof,"
            "salt,started_at,prompt_tokens,cached_tokens,output_tokens,ttft_ms,prefill_tps,decode_tps,load_ms,"
            "server_prefill_tps,server_decode_tps"));
        QVERIFY2(trials[1].contains(
                     ",accepted,,counter,0x0000000000000081,2026-01-02T03:04:05.000Z,1024,0,65,100,10240,100,,,"),
                 trials[1]);
        QVERIFY(toCsv(cellsTable(session))
                    .startsWith("machine,server,model,quant,setup,context,mode,concurrency,trials_accepted,trials_"
                                "dropped,findings,cache_proof,"
                                "ttft_ms,ttft_ms_low,ttft_ms_high,prefill_tps,prefill_tps_low,prefill_tps_high,decode_"
                                "tps,decode_tps_low,decode_tps_high,"
                                "load_ms,first_prefill_ms,aggregate_tps,overlap,peak_memory_gb,weights_gb,window,"
                                "server_version,draft_acceptance,origin"));
    }
};

TWINBENCH_SUITE(SessionTest)

} // namespace twinbench::test

#include "session_test.moc"
