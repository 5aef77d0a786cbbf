#include "models/display/table_formats.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_files.h"
#include "models/records/session_reader.h"
#include "models/session/warm_ups.h"
#include "models/views/session_tables.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

/// Files that a release wrote in real runs. Every later one must open them, so they are never edited.
class ReleasedFilesTest : public QObject {
    Q_OBJECT

    static QByteArray formatOne(const QString& name) { return bytesOfFile(TWINBENCH_FIXTURES "/format-1/" + name); }

private slots:
    void sessionOpensWholeWithItsFigures()
    {
        Session session;
        int unknownRecords = 0;
        SessionReader reader;
        QVERIFY(reader.feed(formatOne("session.twinbench"), [&](Record record) {
            unknownRecords += std::holds_alternative<UnknownRecord>(record.body);
            session.apply(std::move(record));
        }));
        QCOMPARE(reader.damage(), "");
        QCOMPARE(unknownRecords, 0);
        QVERIFY(session.end());
        QVERIFY(session.note().startsWith("Recorded on"));
        QCOMPARE(nameOf(verdictOf(session.machineLog().probes.at(0).record)), "healthy");

        const QByteArrayList then = formatOne("cells.csv").trimmed().split('\n');
        const QByteArrayList now = toCsv(cellsTable(session)).trimmed().split('\n');
        QCOMPARE(now.size(), then.size());
        // Columns may be added at the end.
        for (qsizetype line = 0; line < then.size(); ++line)
            QVERIFY2((now[line].trimmed() + ',').startsWith(then[line].trimmed() + ','), now[line]);
    }

    void healthHistoryOpensWhole()
    {
        const QList<ProbeRecord> probes = parseProbeHistory(formatOne("probes.jsonl"));
        QCOMPARE(probes.size(), 2);
        QCOMPARE(nameOf(verdictOf(probes[0])), "no-reference");
        QCOMPARE(nameOf(verdictOf(probes[1])), "healthy");
        QCOMPARE(parseWarmUps(formatOne("warm-ups.jsonl")).size(), 1);
    }
};

TWINBENCH_SUITE(ReleasedFilesTest)

} // namespace twinbench::test

#include "released_files_test.moc"
