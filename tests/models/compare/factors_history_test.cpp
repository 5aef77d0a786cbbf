#include "models/compare/factors.h"
#include "models/compare/history.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class FactorsAndHistoryTest : public QObject {
    Q_OBJECT

    static std::vector<FactorStudy> studiesOf(const QList<std::pair<TextMap, double>>& rows)
    {
        Plan plan = uncachedPlanOf(QStringList(rows.size(), "qwen-27b-8bit"), {1024});
        for (qsizetype index = 0; index < rows.size(); ++index)
            plan.rows[index].setup.tags = rows[index].first;
        SessionBuilder builder(plan);
        for (qsizetype index = 0; index < rows.size(); ++index)
            builder.addTrial(trialOf({plan.rows[index].key, 1024}, 2000, rows[index].second));
        return factorStudies(builder.session());
    }

    static Session nightly(int day, double prefillTps, const QString& version, const QString& machine = "studio-b",
                           const QString& id = "m-Q4_0")
    {
        const auto built = twinSession(uncachedPlanOf({id}, {4096}), machine,
                                       {.prefillTps = prefillTps, .seed = static_cast<quint64>(day)});
        return sessionFromBytes(editedBytes(built.bytes(), [&](RecordBody& body) {
            if (auto* run = std::get_if<RunRecord>(&body))
                run->startedAt = run->startedAt.addDays(day);
            else if (auto* server = std::get_if<ServerRecord>(&body))
                server->version = version;
        }));
    }

private slots:
    void workersAndSpeculationInteract()
    {
        const auto at = [](const char* workers, const char* speculation) {
            return TextMap{{"workers", workers}, {"speculation", speculation}};
        };
        const FactorStudy study = studiesOf({{at("3", "dflash"), 141.42},
                                             {at("1", "dflash"), 75.82},
                                             {at("2", "dflash"), 125.26},
                                             {at("2", "plain"), 32.59},
                                             {at("1", "plain"), 18.68},
                                             {at("3", "plain"), 40.79}})
                                      .front();
        QCOMPARE(study.summary,
                 "workers give 2.18× (73%), speculation 4.06×, both 7.57× where independence would give 8.86×");
        const Table table = factorTable(study);
        QStringList efficiencies;
        for (size_t row = 0; row < table.rows.size(); ++row)
            efficiencies << table.at(row, "efficiency").display();
        QCOMPARE(efficiencies.join(' '), "100% 87% 73% 100% 83% 62%");
        QCOMPARE(table.at(5, "interaction").display(), "0.854×");
    }

    void anUntaggedRowIsTheBaselineButHasNoWorkerCount()
    {
        QCOMPARE(studiesOf({{{{"speculation", "mtp"}}, 30}, {{}, 20}}).front().summary, "speculation gives 1.50×");
        QCOMPARE(studiesOf({{{}, 5}, {{{"nodes", "10"}}, 40}, {{{"nodes", "2"}}, 10}}).front().summary,
                 "nodes give 4.00× (80%)");
        QVERIFY(studiesOf({{{{"workers", "2"}}, 30}}).empty());
    }

    void aMissingCornerLeavesTheInteractionUnknown()
    {
        const FactorStudy study =
            studiesOf({{{{"workers", "1"}, {"fa", "off"}}, 10}, {{{"workers", "2"}, {"fa", "on"}}, 30}}).front();
        QVERIFY(!study.lines.back().ifIndependent);
        QVERIFY(!study.lines.back().efficiency);
        QCOMPARE(study.summary, "no row changes one factor alone");
    }

    void historyMarksTheFallAndTheRecovery()
    {
        const std::vector<Session> nights{nightly(4, 118, "b2"),
                                          nightly(1, 377, "b1"),
                                          nightly(5, 377, "b2"),
                                          nightly(3, 118, "b2"),
                                          nightly(2, 379, "b1"),
                                          nightly(6, 50, "b2", "studio-a"),
                                          nightly(7, 50, "b2", "studio-b", "m-Q4_K_M")};
        QList<const Session*> all;
        for (const Session& night : nights)
            all << &night;
        const CellHistory history = cellHistory(nights[0], {"r1", 4096}, Metric::Prefill, all);
        QStringList changes;
        for (const HistoryPoint& point : history.points)
            changes << (point.change.differs() ? nameOf(point.change.verdict) : "-");
        QCOMPARE(changes.join(' '), "- - slower - faster");
        QVERIFY(history.sentences().first().endsWith("slower. Also new: server llama-server b2, was llama-server b1."));
    }
};

TWINBENCH_SUITE(FactorsAndHistoryTest)
#include "factors_history_test.moc"
