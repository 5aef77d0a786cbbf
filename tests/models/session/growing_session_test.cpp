#include "models/analysis/metrics.h"
#include "models/common/random.h"
#include "models/common/text.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

/// Records of every kind, with the faults that make a later record change the verdict on an earlier one.
class RandomRecords {
public:
    explicit RandomRecords(quint64 seed) : m_random(seed)
    {
        m_plan.modes = {Mode::Uncached, Mode::Cached};
        add(PlanRecord{m_plan});
        add(RunRecord{m_now, "test", 1, {"studio-a", "Test chip", 8}});
        while (records.size() < 120)
            addAny();
    }

    std::vector<Record> records;

private:
    bool oneIn(quint32 chances) { return m_random.below(chances) == 0; }
    int below(int bound) { return static_cast<int>(m_random.below(bound)); }
    void add(RecordBody body) { records.push_back({std::ssize(records) + 1, std::move(body)}); }

    CellKey anyCell()
    {
        return {m_plan.rows[below(2)].key, 1000 << below(4), oneIn(3) ? Mode::Cached : Mode::Uncached,
                oneIn(8) ? 2 : 1};
    }

    void addAny()
    {
        const int kind = below(30);
        if (kind < 2) {
            const ModelLabel label{oneIn(6) ? "other" : "m", oneIn(2) ? "Q4_0" : "Q8_0"};
            add(ServerRecord{.row = anyCell().row, .label = label, .contextLimit = oneIn(4) ? 16384 : 32768});
        } else if (kind < 6) {
            m_now = m_now.addMSecs(1);
            const qint64 spanMs = m_lastReading.msecsTo(m_now);
            add(HostRecord{.at = m_lastReading = m_now,
                           .spanMs = spanMs,
                           .otherCores = oneIn(3) ? 6 : 0,
                           .gpuWatts = 20 + below(20)});
        } else if (kind == 6) {
            add(SkipRecord{anyCell(), "too-big", "It does not fit."});
        } else if (kind == 7) {
            const auto target = below(static_cast<int>(records.size())) + 1;
            add(AnnotationRecord{oneIn(3) ? AnnotationKind::Undo : AnnotationKind::Exclude, target, "By hand."});
        } else if (kind == 8 && oneIn(4)) {
            m_plan.contexts = oneIn(2) ? QList{1000, 2000} : QList{1000, 2000, 4000, 8000};
            add(PlanRecord{m_plan});
        } else {
            addRound();
        }
    }

    void addRound()
    {
        CellKey cell = anyCell();
        const Role role = oneIn(6) ? Role::Sentinel : oneIn(8) ? Role::WarmUp : Role::Measure;
        if (role == Role::Sentinel)
            cell = {cell.row, 1000};
        const qint64 round = std::ssize(records) + 1;
        const int number = 1 + below(4);
        for (int stream = 1; stream <= cell.concurrency; ++stream) {
            TrialRecord trial = trialOf(cell, cell.context * (oneIn(5) ? 0.9 : 0.1), oneIn(9) ? 15 : 100, 20);
            trial.role = role;
            trial.trial = number;
            trial.stream = stream;
            trial.round = round;
            trial.salt = below(60);
            trial.startedAt = m_now;
            trial.ending = oneIn(12) ? Ending::Cut : Ending::Complete;
            if (oneIn(3))
                trial.usage.cachedTokens.reset();
            if (oneIn(8))
                trial.usage.loadMs = below(400);
            // One row's server mostly sends text before its prefill.
            if (cell.row == "r2" && cell.context > 1000 && !oneIn(3))
                std::swap(trial.events.gapsUs[0], trial.events.gapsUs[1]);
            add(trial);
        }
        m_now = m_now.addMSecs(9000);
        // Now and then a short reading, which lies within the round just sent.
        if (oneIn(4))
            add(HostRecord{.at = m_lastReading = m_now.addMSecs(-8920), .spanMs = 50, .gpuWatts = 30});
    }

    Random m_random;
    Plan m_plan = planOf({"m-Q4_0", "m-Q8_0"}, {1000, 2000, 4000, 8000});
    QDateTime m_now = QDateTime::fromSecsSinceEpoch(1'800'000'000);
    QDateTime m_lastReading = m_now;
};

class GrowingSessionTest : public QObject {
    Q_OBJECT

    static QString described(const Findings& findings)
    {
        QString words;
        for (const Finding& finding : findings)
            words += nameOf(finding.code) + ": " + finding.detail + ' ';
        return words;
    }

    static void describe(const std::vector<RoundResult>& rounds, QStringList& lines)
    {
        for (const RoundResult& round : rounds) {
            for (const TrialResult& trial : round.streams) {
                lines << text("trial %1 %2 %3 %4", trial.number, nameOf(trial.status), nameOf(trial.cacheProof),
                              described(trial.findings));
            }
        }
    }

    static QStringList described(const Session& session)
    {
        QStringList lines{text("%1 of %2 rounds", session.roundCount().roundsDone, session.roundCount().roundsPlanned)};
        for (const RowSpec& spec : session.rows()) {
            const RowResult& row = session.result(spec.key);
            lines << row.title();
            describe(row.preparation, lines);
            for (const CellResult& cell : row.cells) {
                describe(cell.rounds, lines);
                lines << text("cell %1 %2 %3 %4 %5 %6", cell.key.context, nameOf(cell.key.mode), cell.roundsAccepted,
                              cell.progress.finished, cell.planned ? "planned" : "", described(cell.findings));
                for (const Metric metric : allMetrics()) {
                    if (const auto figure = figureOf(cell, metric))
                        lines << nameOf(metric) + ' ' + estimateText(metric, *figure);
                }
            }
        }
        return lines;
    }

private slots:
    void readingAfterEachRecordGivesWhatReadingOnceGives()
    {
        QString seen;
        for (quint64 seed = 1; seed <= 25; ++seed) {
            const RandomRecords random(seed);
            Session growing;
            Session neverRead;
            for (const Record& record : random.records) {
                growing.apply(record);
                neverRead.apply(record);
                growing.deriveAll();
                if (record.number % 10 == 0)
                    QCOMPARE(described(growing), described(Session(neverRead)));
            }
            seen += described(growing).join('\n');
        }
        // Each of these rests on more than its own trial, so the records must have brought it about.
        for (const char* effect : {"drift:", "window-changed:", "off-curve:", "machine-busy:", "excluded-by-hand:",
                                   "model-reloaded:", "as its longer prompts show", "prefill_j_per_token"})
            QVERIFY2(seen.contains(effect), effect);
    }

    void cacheIsJudgedByWhatTheTrialExpectedAndNotByItsMode()
    {
        SessionBuilder builder(planOf({"m"}, {1000}));
        TrialRecord trial = trialOf({"r1", 1000}, 100);
        trial.usage.cachedTokens = 600;
        QVERIFY(hasCode(builder.trial(builder.addTrial(trial)).findings, FindingCode::CacheHit));

        trial.expectedCachedTokens = 600;
        const TrialResult expected = builder.trial(builder.addTrial(trial));
        QCOMPARE(codesOf(expected.findings), QStringList());
        QCOMPARE(*expected.figures.prefillTps, 4000.0);

        trial.usage.cachedTokens = 0;
        QVERIFY(hasCode(builder.trial(builder.addTrial(trial)).findings, FindingCode::ReplayNotCached));
    }
};

TWINBENCH_SUITE(GrowingSessionTest)

} // namespace twinbench::test

#include "growing_session_test.moc"
