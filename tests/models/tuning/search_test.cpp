#include "models/tuning/search.h"

#include "models/common/random.h"
#include "tests/support/test_main.h"

#include <QTest>

#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

namespace twinbench::test {

/// Seeded simulations: 24 candidates, 3% of noise between launches, and a machine that drifts.
class SearchTest : public QObject {
    Q_OBJECT

    static constexpr int candidateCount = 24;
    static constexpr int runCount = 600;

    /// It slows by up to 10% over fifty launches, swings by 3% as a fan does, and wanders.
    class Machine {
    public:
        explicit Machine(quint64 seed) : m_random(seed), m_slope(-0.002 * uniform()), m_phase(7 * uniform()) {}

        double logSpeed(double effect)
        {
            ++m_launches;
            m_wander += 0.004 * normal();
            return effect + m_slope * m_launches + 0.03 * std::sin(m_phase + m_launches / 5.0) + m_wander +
                   0.03 * normal();
        }

        int launches() const { return m_launches; }

    private:
        double uniform() { return (m_random.below(1 << 30) + 0.5) / (1 << 30); }
        double normal()
        {
            const double radius = std::sqrt(-2 * std::log(uniform()));
            return radius * std::cos(2 * std::numbers::pi * uniform());
        }

        Random m_random;
        double m_slope;
        double m_phase;
        double m_wander = 0;
        int m_launches = 0;
    };

    using Effect = std::function<double(int row, const QStringList& changes)>;

    /// 24 values of one setting, or all combinations of four settings with 3, 2, 2 and 2 values.
    static Search searchOf(bool isCrossed)
    {
        Search search{{Search::Row()}};
        for (int number = 0; number < candidateCount; ++number) {
            const auto value = [&](const char* name, int step, int count) {
                return name + QString::number(number / step % count);
            };
            search.rows.push_back(
                {isCrossed ? QStringList{value("a=", 8, 3), value("b=", 4, 2), value("c=", 2, 2), value("d=", 1, 2)}
                           : QStringList{value("a=", 1, candidateCount)}});
        }
        return search;
    }

    static int playOut(Search& search, const Effect& effect, quint64 seed)
    {
        Machine machine(seed);
        while (auto stage = nextStage(search, {.confirmingPairs = 6}, seed)) {
            for (int place = 0; place < std::ssize(stage->rows); ++place) {
                const int row = stage->rows[place];
                search.rows[row].wasTried = true;
                search.launches.push_back({row, static_cast<int>(search.stages.size()), place, 0,
                                           machine.logSpeed(effect(row, search.rows[row].changes))});
            }
            stage->isOver = true;
            search.stages.push_back(*stage);
        }
        return machine.launches();
    }

    /// The full grid's test: the best candidate's lead over the baseline in standard errors, from laps in random order.
    static std::pair<int, double> bestOfGrid(int laps, int planted, quint64 seed)
    {
        Machine machine(seed);
        Random random(~seed);
        std::vector<std::vector<double>> speeds(candidateCount + 1);
        for (int lap = 0; lap < laps; ++lap) {
            std::vector<int> order(speeds.size());
            std::iota(order.begin(), order.end(), 0);
            random.shuffle(order);
            double sum = 0;
            for (const int row : order)
                sum += speeds[row].emplace_back(machine.logSpeed(row == planted ? std::log(1.1) : 0));
            for (std::vector<double>& own : speeds)
                own.back() = std::exp(own.back() - sum / static_cast<double>(speeds.size()));
        }
        double variance = 0;
        int best = 1;
        for (int row = 0; row <= candidateCount; ++row) {
            variance += logSample(speeds[row]).variance / (candidateCount + 1);
            best = row > 0 && logSample(speeds[row]).mean > logSample(speeds[best]).mean ? row : best;
        }
        return {best, (logSample(speeds[best]).mean - logSample(speeds[0]).mean) / std::sqrt(2 * variance / laps)};
    }

    /// With its threshold set by simulation to 5% of false gains, which no real grid could do better.
    static double powerOfGrid(int laps)
    {
        std::vector<double> leads;
        for (int run = 0; run < runCount; ++run)
            leads.push_back(bestOfGrid(laps, -1, run).second);
        const double threshold = *quantile(leads, 0.95);
        int found = 0;
        for (int run = 0; run < runCount; ++run) {
            const auto [best, lead] = bestOfGrid(laps, 1 + run % candidateCount, runCount + run);
            found += best == 1 + run % candidateCount && lead > threshold;
        }
        return 1.0 * found / runCount;
    }

private slots:
    void equalCandidatesRarelyGiveAGain_data()
    {
        QTest::addColumn<bool>("isCrossed");
        QTest::newRow("one setting") << false;
        QTest::newRow("four settings") << true;
    }

    void equalCandidatesRarelyGiveAGain()
    {
        QFETCH(bool, isCrossed);
        int gains = 0;
        for (int run = 0; run < runCount; ++run) {
            Search search = searchOf(isCrossed);
            playOut(
                search, [](int, const QStringList&) { return 0.0; }, run);
            gains += winnerOf(search).has_value();
        }
        qInfo("False gains: %.1f%%", 100.0 * gains / runCount);
        QCOMPARE_LE(gains, runCount / 20);
    }

    void aPlantedGainIsFoundWithHalfTheLaunchesOfAGrid_data() { equalCandidatesRarelyGiveAGain_data(); }

    void aPlantedGainIsFoundWithHalfTheLaunchesOfAGrid()
    {
        QFETCH(bool, isCrossed);
        int found = 0;
        int covered = 0;
        int mostLaunches = 0;
        double sum = 0;
        for (int run = 0; run < runCount; ++run) {
            Search search = searchOf(isCrossed);
            const int planted = 1 + run % candidateCount;
            const Effect effect = [&](int row, const QStringList&) { return row == planted ? std::log(1.1) : 0; };
            mostLaunches = std::max(mostLaunches, playOut(search, effect, runCount + run));
            if (const auto winner = winnerOf(search); winner && winner->row == planted) {
                ++found;
                sum += winner->ratio.mean;
                covered += winner->ratio.interval().low < 1.1 && winner->ratio.interval().high > 1.1;
            }
        }
        const double power = 1.0 * found / runCount;
        int laps = 2;
        while (powerOfGrid(laps) < power)
            ++laps;
        qInfo("Found: %.1f%%, as %.3f times the speed, with the truth in %.1f%% of intervals; at most %d launches. A "
              "grid "
              "needs %d (with %d it finds %.1f%%).",
              100 * power, std::exp(sum / found), 100.0 * covered / found, mostLaunches, laps * (candidateCount + 1),
              (laps - 1) * (candidateCount + 1), 100 * powerOfGrid(laps - 1));
        QCOMPARE_GE(power, 0.9);
        QCOMPARE_LE(2 * mostLaunches, laps * (candidateCount + 1));
        QCOMPARE_LT(std::abs(std::exp(sum / found) - 1.1), 0.005);
        QCOMPARE_GE(1.0 * covered / found, 0.93);
    }

    void theWinnerCarriesNoUselessSettingAlong()
    {
        int simple = 0;
        constexpr int runs = 100;
        for (int run = 0; run < runs; ++run) {
            Search search = searchOf(true);
            for (Search::Row& row : search.rows)
                row.changes.removeIf([](const QString& change) { return change.endsWith("=0"); });
            search.rows.erase(search.rows.begin());
            playOut(
                search, [](int, const QStringList& changes) { return changes.contains("a=2") ? 0.12 : 0; }, run);
            const auto winner = winnerOf(search);
            simple += winner && search.rows[winner->row].changes == QStringList{"a=2"};
        }
        qInfo("Only the setting that helps: %d of %d", simple, runs);
        QCOMPARE_GE(simple, runs * 3 / 4);
    }

    void clearLosersGetOneLaunch()
    {
        Search search = searchOf(true);
        const int launches = playOut(
            search, [](int row, const QStringList&) { return row == Search::baseline ? 0 : -0.5; }, 1);
        QCOMPARE(launches, candidateCount + 3);
        QVERIFY(!winnerOf(search));
    }
};

TWINBENCH_SUITE(SearchTest)

} // namespace twinbench::test

#include "search_test.moc"
