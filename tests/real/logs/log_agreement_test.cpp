#include "app/platform/paths.h"
#include "app/storage/log_reader.h"
#include "models/logs/views/log_report.h"
#include "models/plan/default_plan.h"
#include "tests/support/real_servers.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"

#include <QDir>

namespace twinbench::test {

class RealLogAgreementTest : public QObject {
    Q_OBJECT

    /// What the client saw of all its requests, by its own clock.
    struct Seen {
        std::vector<double> decodeTps;
        std::vector<double> serverPrefillTps;
        double tokens = 0;
        double streamSeconds = 0;
        double decodingSeconds = 0;

        void add(const RoundResult& round)
        {
            std::map<double, int> changes;
            for (const TrialResult& stream : round.streams) {
                const StreamTiming& timing = stream.timing;
                const double first = static_cast<double>(stream.record->offsetUs + timing.firstUs) / 1e6;
                const double seconds = static_cast<double>(timing.lastUs - timing.firstUs) / 1e6;
                ++changes[first];
                --changes[first + seconds];
                streamSeconds += seconds;
                tokens += timing.tokens - timing.firstTokens;
                if (timing.tokens >= fewestTokensForLogRate && seconds > 0)
                    decodeTps.push_back((timing.tokens - timing.firstTokens) / seconds);
                const Usage& usage = stream.record->usage;
                if (const int processed = *usage.promptTokens - *usage.cachedTokens;
                    processed >= fewestTokensForLogRate)
                    serverPrefillTps.push_back(processed * 1000 / *usage.prefillMs);
            }
            int decoding = 0;
            double last = 0;
            for (const auto& [time, change] : changes) {
                decodingSeconds += decoding > 0 ? time - last : 0;
                decoding += change;
                last = time;
            }
        }
    };

private slots:
    void theLogOfAConcurrentSweepAgreesWithItsSession()
    {
        REQUIRE_FOUND(findProgram(llamaServerName));
        Plan plan = defaultPlan();
        plan.rows = {plan.rows.last()};
        plan.rows[0].setup.args = QStringList{"-t", "1", "-c", "2048", "-np", "4", "--log-prefix", "--log-timestamps"};
        plan.contexts = {64};
        plan.modes = {Mode::Uncached};
        plan.concurrency = {1, 4};
        plan.trials = 1;
        plan.outputTokens = 129;
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        Seen seen;
        const RowResult& row = sweep.session.result(plan.rows[0].key);
        for (const RoundResult& round : row.preparation)
            seen.add(round);
        for (const CellResult& cell : row.cells) {
            for (const RoundResult& round : cell.rounds)
                seen.add(round);
        }

        const QFileInfoList files = QDir(serverLogFolder(sweep.request.sessionPath)).entryInfoList(QDir::Files);
        QCOMPARE(files.size(), 1);
        auto log = LogReader({files[0].filePath()}).readAll();
        QVERIFY(log);
        const LogSummary logged = LogReport(std::move(*log)).summary;
        QCOMPARE(logged.requests, sweep.trials.size());
        QVERIFY(logged.delivery);
        QVERIFY(logged.delivery->overlap > 1.5);
        QCOMPARE(logged.delivery->secondsAtConcurrency.size(), 1 + 4);
        const auto agrees = [](const char* what, double inLog, double inSession) {
            qInfo("%s: %.4g in the log, %.4g in the session", what, inLog, inSession);
            return std::abs(inLog / inSession - 1) < 0.03;
        };
        QVERIFY(agrees("Median decode", logged.decodeTps->median, *median(seen.decodeTps)));
        QVERIFY(agrees("Median prefill", logged.prefillTps->median, *median(seen.serverPrefillTps)));
        QVERIFY(agrees("Aggregate decode", logged.delivery->decodingTps, seen.tokens / seen.decodingSeconds));
        QVERIFY(agrees("Overlap", logged.delivery->overlap, seen.streamSeconds / seen.decodingSeconds));
    }
};

TWINBENCH_SUITE(RealLogAgreementTest)

} // namespace twinbench::test

#include "log_agreement_test.moc"
