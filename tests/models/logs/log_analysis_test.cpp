#include "models/logs/views/log_overview.h"
#include "models/logs/views/log_speed_charts.h"
#include "models/logs/views/log_timeline.h"
#include "models/logs/views/log_words.h"
#include "tests/models/logs/log_fixtures.h"
#include "tests/support/llama_log.h"
#include "tests/support/test_main.h"

#include <QTest>

#include <numeric>
#include <random>

using namespace twinbench;
using namespace twinbench::test;

class LogAnalysisTest : public QObject {
    Q_OBJECT

    static QByteArray idleAt(double uptime) { return llamaLogLine(uptime, "srv  update_slots: all slots are idle"); }

    /// One run of the server from 0 to `seconds`.
    static QByteArray runOf(const std::vector<LoggedRequest>& requests, double seconds)
    {
        QByteArray bytes = idleAt(0);
        for (const LoggedRequest& request : requests)
            bytes += request.lines();
        return bytes + idleAt(seconds);
    }

    /// Evenly spaced requests, of which every `troubleEvery`th follows a slow cache update.
    static QByteArray steadyRun(double seconds, int requests, int troubleEvery)
    {
        QByteArray bytes = idleAt(0);
        for (int index = 1; index <= requests; ++index) {
            const double end = seconds * index / requests;
            if (troubleEvery > 0 && index % troubleEvery == 0)
                bytes += llamaLogLine(end - 2, "srv  get_availabl: prompt cache update took 500.00 ms");
            bytes += LoggedRequest{.end = end, .task = index}.lines();
        }
        return bytes;
    }

    static LogComparison splitOf(const QByteArray& bytes, const QString& where)
    {
        const LogReport report = reportOfLog(bytes);
        const auto split = splitLog(report.log, report.axis, where);
        return split ? *split : LogComparison{split.error().message()};
    }

private slots:
    void neverSumsTheRatesOfSlotsThatTookTurns()
    {
        const LogReport report = reportOfLog(runOf({{12, 2, 201, 0}, {17, 2, 201, 1}}, 100));
        const LogDelivery& delivery = *report.summary.delivery;
        QCOMPARE(delivery.bestTps[0], 100.0);
        QCOMPARE(delivery.bestTps[1], 40.0);
        QCOMPARE(delivery.bestTps[2], 400.0 / 60);
        QCOMPARE(delivery.dutyCycle, 0.04);
        QCOMPARE(delivery.busyShare, 0.05);
        QCOMPARE(delivery.overlap, 1.0);
        QCOMPARE(report.summary.prefillShare(), 0.2);
        QVERIFY(notesSay(report, "floors"));
    }

    void addsOnlyWhatOverlaps()
    {
        const LogReport report = reportOfLog(runOf({{14, 4, 201, 0}, {16, 4, 101, 1}, {30, 1, 71, 0, 1}}, 40));
        const LogDelivery& delivery = *report.summary.delivery;
        QCOMPARE(delivery.bestTps[0], 75.0);
        QCOMPARE(delivery.secondsAtConcurrency, (std::vector<double>{33, 5, 2}));
        QCOMPARE(delivery.overlap, 9.0 / 7);
        QCOMPARE(report.summary.decodeTps->median, 50.0);
        QCOMPARE(report.summary.aloneDecodeTps->count, 1);
        QCOMPARE(report.summary.aloneDecodeTps->median, 70.0);
    }

    void agreesWithPlainBinning()
    {
        std::mt19937 draw(7);
        std::vector<LoggedRequest> requests;
        std::vector<double> bins(20'000);
        for (double end = 200; requests.size() < 300;) {
            end += static_cast<double>(draw() % 20 == 0 ? 90'000 : draw() % 9000) / 1000;
            const LoggedRequest request{end, static_cast<double>(1 + draw() % 100'000) / 1000,
                                        static_cast<int>(2 + draw() % 900), 0, static_cast<int>(requests.size())};
            requests.push_back(request);
            const double from = end - request.decodeSeconds;
            for (int second = static_cast<int>(from); second < end; ++second)
                bins[second] += (std::min(end, second + 1.0) - std::max(from, 1.0 * second)) / request.decodeSeconds *
                                (request.outputTokens - 1);
        }
        const LogReport report = reportOfLog(runOf(requests, 19'000));
        for (size_t length = 0; length < logPeakSeconds.size(); ++length) {
            double best = 0;
            for (auto first = bins.begin(); first + 60 != bins.end(); ++first)
                best = std::max(best,
                                std::accumulate(first, first + logPeakSeconds[length], 0.0) / logPeakSeconds[length]);
            QVERIFY(std::abs(report.summary.delivery->bestTps[length] / best - 1) < 1e-5);
        }
    }

    void noIntervalSpansARestart()
    {
        const QByteArray run = runOf({{3, 2, 201}}, 3);
        const LogReport report = reportOfLog(run + run);
        QCOMPARE(report.summary.seconds, 6.0);
        QCOMPARE(report.summary.delivery->bestTps[1], 20.0);
        QVERIFY(notesSay(report, "2 unrelated clocks"));
    }

    void leavesShortRequestsOutOfRatesAndSaysSo()
    {
        const LogReport report = reportOfLog(runOf({{5, 0.01, 7}, {10, 1, 8, 0, 1, 0.01, 1, 2000}}, 100));
        QCOMPARE(report.summary.requests, 2);
        QCOMPARE(report.summary.decodeTps->max, 7.0);
        QCOMPARE(report.summary.prefillTps->count, 1);
        QVERIFY(notesSay(report, "leave out 1 request of under 8 output tokens"));
        QCOMPARE(report.summary.byContext.back().upTo, 2048);
        QCOMPARE(report.summary.byContext.back().decodeTps->median, 7.0);
    }

    void fiveCleanMinutesProveLittleAgainst29Hours()
    {
        const QByteArray before = steadyRun(29 * 3600, 300, 10);
        const LogComparison early = splitOf(before + steadyRun(300, 10, 0), "restart");
        const LogTroubleChange& change = early.changes.at(0);
        QCOMPARE(change.before.perRequest, 0.1);
        QCOMPARE(change.before.perHour, 30.0 / 29);
        QCOMPARE(change.verdict, LogVerdict::tooEarly);
        // At a constant rate, the chance that all 30 events fall in the first 29 of 32.05 hours is 5%.
        QCOMPARE(qRound(*change.waitSeconds / 60), 178);
        QCOMPARE(change.waitRequests, 22);
        QVERIFY(logCautions(early).first().startsWith(
            "Zero counts prove little yet: 5.00 min (10 requests) after stand against 29 h"));
        QVERIFY(logCautions(early).first().endsWith("another 2 h 58 min and 22 requests."));

        const LogComparison longEnough = splitOf(before + steadyRun(4 * 3600, 40, 0), "restart");
        QCOMPARE(longEnough.changes.at(0).verdict, LogVerdict::gone);
        QVERIFY(logCautions(longEnough).isEmpty());
        // However many incidents there were before, five minutes are too short to be typical of the traffic.
        QCOMPARE(splitOf(steadyRun(29 * 3600, 2000, 1) + steadyRun(300, 100, 0), "restart").changes.at(0).verdict,
                 LogVerdict::tooEarly);
    }

    void reportsOnlySignificantChanges()
    {
        const auto verdict = [](int before, int after) {
            return splitOf(steadyRun(99'000, 100, before) + steadyRun(99'000, 100, after), "restart")
                .changes.at(0)
                .verdict;
        };
        QCOMPARE(verdict(2, 20), LogVerdict::fewer);
        QCOMPARE(verdict(0, 5), LogVerdict::more);
        QCOMPARE(verdict(10, 14), LogVerdict::unresolved);
    }

    void splitsAtATime()
    {
        const QByteArray run = steadyRun(3600, 10, 0);
        QCOMPARE(splitOf(run, "20m").before.requests, 3);
        QCOMPARE(splitOf(run, "0:20:00").after.seconds, 2400.0);
        QVERIFY(splitOf(run, "2h").basis.contains("lies outside the log"));
        QVERIFY(splitOf(run, "14:00").basis.contains("between 0:00:00 and 1:00:00"));
        QVERIFY(splitOf(run, "restart").basis.contains("no restart"));
        QVERIFY(splitOf(run + run, "restart:2").basis.contains("shows 1 restart"));
        QVERIFY(splitOf(logFixture("llama-no-clock.log"), "1m").basis.contains("no clock"));
        for (const char* where : {"10:10", "2026-09-01 10:10", "2026-09-01T08:10:00Z", "10m"}) {
            const LogComparison split = splitOf(logFixture("ollama.log"), where);
            QCOMPARE(split.basis, "split at 2026-09-01 10:10:00");
            QCOMPARE(troubleCounts(split.before) + " / " + troubleCounts(split.after),
                     "truncated 1 / model-reloaded 1");
        }
    }

    void theTimelineKeepsPeaksAndSharpensOnZoom()
    {
        const LogReport report = reportOfLog(runOf({{1002, 2, 201}, {9000, 1, 51, 0, 1}}, 10'000));
        const auto highest = [](const ChartSeries& series) {
            return std::max_element(series.points.begin(), series.points.end(),
                                    [](const auto& a, const auto& b) { return a.y < b.y; })
                ->y;
        };
        const LogTimeline whole = logTimeline(report, std::nullopt);
        QCOMPARE(highest(whole.throughput.series[0]), 100.0);
        QCOMPARE(whole.throughput.series[1].name, "Mean of 30 s");
        QCOMPARE(highest(whole.throughput.series[1]), 200.0 / 30);
        const LogTimeline near = logTimeline(report, Interval{950, 1050});
        QCOMPARE(near.throughput.series.size(), 1);
        QCOMPARE(highest(near.throughput.series[0]), 100.0);
        QCOMPARE(near.requests.lines, (std::vector<LogLineRange>{{2, 4, 0}}));
    }

    void aHistogramDrawsEachRequestAtItsSpeedOrNamesIt()
    {
        const auto withOneAt = [](double decodeSeconds) {
            return logSpreadChart(reportOfLog(steadyRun(1000, 30, 0) + LoggedRequest{1100, decodeSeconds, 101}.lines()),
                                  LogMetric::decode);
        };
        const ChartSeries near = withOneAt(0.2).series.at(0);
        QCOMPARE(near.points.size(), 2U);
        QVERIFY(std::abs(near.points[1].x - 500) <= near.barWidth);
        const ChartSpec far = withOneAt(0.01);
        QCOMPARE(far.series.at(0).points.size(), 1U);
        QCOMPARE(far.series[0].points[0].y, 30.0);
        QVERIFY2(far.caption.endsWith("Off the chart: 1 request at up to 10,000 tok/s."), qPrintable(far.caption));
    }

    void ttftIsTheServersTimeForThePrompt()
    {
        QByteArray lines;
        for (const int ms : {100, 300, 2000})
            lines += "prompt eval time = " + QByteArray::number(ms) +
                     ".00 ms / 100 tokens\n"
                     "       eval time = 1000.00 ms / 21 tokens\n      total time = 1.00 ms / 121 tokens\n";
        const LogReport report = reportOfLog(lines);
        QCOMPARE(report.summary.ttftMs.value().median, 300.0);
        QCOMPARE(
            logAnswer(report.summary),
            "The median request got its first token in 300 ms (plus any time in a queue) and decoded at 20.0 tok/s.");
        const ChartSpec curve = logSpreadChart(report, LogMetric::ttft);
        QVERIFY(curve.x.isDuration);
        QCOMPARE(curve.series.at(0).points.back().x, 2000.0);
        QCOMPARE(curve.series[0].points.back().y, 100.0);
    }
};

TWINBENCH_SUITE(LogAnalysisTest)
#include "log_analysis_test.moc"
