#include "models/display/table_formats.h"
#include "models/records/session_reader.h"
#include "models/views/session_tables.h"
#include "models/weights/gguf.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"

#include <QBuffer>
#include <QDataStream>
#include <QTest>

namespace twinbench::test {

/// Damage to a session file costs only the line that it is in.
class DamagedSessionTest : public QObject {
    Q_OBJECT

    static constexpr int trialCount = 30;
    const CellKey m_key{"r1", 1024};

    struct Reading {
        Session session;
        SessionReader reader;
        Result<> outcome;
    };

    static Reading read(const QByteArray& bytes, qsizetype pieceSize = 1 << 20)
    {
        Reading reading;
        const auto sink = [&](Record record) { reading.session.apply(std::move(record)); };
        for (qsizetype start = 0; start < bytes.size() && reading.outcome; start += pieceSize)
            reading.outcome = reading.reader.feed(bytes.mid(start, pieceSize), sink);
        if (reading.outcome)
            reading.outcome = reading.reader.finish(sink);
        return reading;
    }

    /// The index of a line is the number of its record.
    QByteArrayList wholeLines(const QString& model = "small-Q8_0", int trials = trialCount) const
    {
        SessionBuilder builder(planOf({model}, {1024}));
        for (int trial = 0; trial < trials; ++trial)
            builder.addTrial(trialOf(m_key, 100 + trial));
        builder.add(EndRecord());
        return builder.bytes().split('\n');
    }

    static QByteArray withNumber(QByteArray line, qsizetype number)
    {
        return line.replace(0, line.indexOf(','), R"({"n":)" + QByteArray::number(number));
    }

    int accepted(const Reading& reading) const
    {
        const CellResult* cell = reading.session.cell(m_key);
        return cell ? cell->roundsAccepted : -1;
    }

private slots:
    void aWrongRecordNumberCostsNoTrial()
    {
        const QByteArrayList whole = wholeLines("small-Q8_0", 12);
        const QByteArray trials = toCsv(trialsTable(read(whole.join('\n')).session));
        for (qsizetype line = 1; line < whole.size() - 1; ++line) {
            for (const qsizetype wrong : {qsizetype(2), line - 1, line + 1, line + 10, qsizetype(90)}) {
                if (wrong == line)
                    continue;
                QByteArrayList lines = whole;
                lines[line] = withNumber(lines[line], wrong);
                const Reading reading = read(lines.join('\n'), 500);
                const QByteArray where = QString("record %1 as %2").arg(line).arg(wrong).toUtf8();
                QVERIFY2(toCsv(trialsTable(reading.session)) == trials, where);
                QVERIFY2(!reading.reader.damage().isEmpty(), where);
            }
        }
    }

    void linesThatWereRepeatedOrMovedCountOnce()
    {
        QByteArrayList lines = wholeLines();
        lines.swapItemsAt(10, 11);
        lines.move(25, 15);
        lines.insert(20, lines[19]);
        lines.insert(30, lines[8]);
        QCOMPARE(accepted(read(lines.join('\n'))), trialCount);
    }

    void anyOneLineCostsAtMostItself()
    {
        const QByteArrayList whole = wholeLines();
        for (qsizetype line = 0; line < whole.size() - 1; ++line) {
            for (const QByteArray& damaged : {whole[line].left(20), QByteArray(200, '\0')}) {
                QByteArrayList lines = whole;
                lines[line] = damaged;
                const Reading reading = read(lines.join('\n'));
                QVERIFY(reading.outcome);
                QCOMPARE(accepted(reading), trialCount - whole[line].count(R"("role":"measure")"));
                QCOMPARE(reading.session.rows().size(), 1);
                QCOMPARE(reading.session.runs().size(), 1);
                QVERIFY(!reading.reader.damage().isEmpty());
                QCOMPARE(reading.reader.hasLostPlan(), line == 1);
            }
        }
    }

    void aRecordThatHasLostItsRowMakesNoNamelessRow()
    {
        for (const QByteArray type : {"server", "trial", "identity", "skip", "summary"}) {
            QByteArrayList lines = wholeLines();
            lines[10] = QByteArray(R"({"type":"TYPE","n":10,"context":1024,"round":10})").replace("TYPE", type);
            const Reading reading = read(lines.join('\n'));
            QCOMPARE(reading.session.rows().size(), 1);
            QVERIFY2(!reading.reader.damage().isEmpty(), type);
        }
    }

    void aPlanLineThatIsStillJsonCountsAsDamagedToo()
    {
        for (const auto& [whole, damaged] :
             {std::pair(R"("type":"plan")", R"("type":"plbn")"), std::pair(R"("plan":{)", R"("plbn":{)")}) {
            const Reading reading = read(wholeLines().join('\n').replace(whole, damaged));
            QCOMPARE(reading.session.rows().size(), 1);
            QCOMPARE(accepted(reading), trialCount);
            QVERIFY(reading.reader.hasLostPlan());
        }
    }

    void aLostLineEndCostsOnlyTheLineBeforeIt()
    {
        QByteArrayList lines = wholeLines();
        const QByteArray next = lines.takeAt(21);
        lines[20] += '*' + next;
        QCOMPARE(accepted(read(lines.join('\n'))), trialCount - 1);
    }

    void rowsOfALostRevisionAreShown()
    {
        SessionBuilder builder(planOf({"a"}, {1024}));
        const qint64 revision = builder.add(PlanRecord{planOf({"a", "b"}, {1024})});
        builder.addTrial(trialOf({"r2", 1024}, 100));
        QByteArrayList lines = builder.bytes().split('\n');
        lines[revision].chop(10);
        const Reading reading = read(lines.join('\n'));
        QCOMPARE(reading.session.rows().size(), 2);
        QCOMPARE(reading.session.rows().first().id, "a");
        QCOMPARE(reading.session.cell({"r2", 1024})->roundsAccepted, 1);
    }

    void readingStopsAtASecondSession()
    {
        const QByteArray first = wholeLines("small-Q8_0", 3).join('\n');
        const QByteArray second = wholeLines("big-Q8_0").join('\n');
        const QByteArray headless = second.mid(sessionHeader().size());
        for (const QByteArray& joined :
             {QByteArray(first + second), QByteArray(first.chopped(5) + second), QByteArray(first + headless)}) {
            const Reading reading = read(joined);
            QCOMPARE(accepted(reading), 3);
            QVERIFY2(reading.reader.damage().contains("second session"), qPrintable(reading.reader.damage()));
        }
    }

    void otherFilesAreStillNoSession()
    {
        for (const QByteArray& bytes : {QByteArray(), QByteArray("a,b\n1,2\n"), QByteArray(2 << 20, '\0'),
                                        QByteArray(R"({"n":1,"type":"weather"})").append('\n').repeated(100)})
            QVERIFY(!read(bytes).outcome);
    }

    void endlessGarbageIsGivenUpAtAStatedLimit()
    {
        for (const char filler : {'\0', '\n'}) {
            Reading reading;
            const auto sink = [&](Record record) { reading.session.apply(std::move(record)); };
            QVERIFY(reading.reader.feed(wholeLines().join('\n'), sink));
            const QByteArray mebibyte(1 << 20, filler);
            for (int piece = 0; piece < 100; ++piece)
                QVERIFY(reading.reader.feed(mebibyte, sink));
            QVERIFY(reading.reader.whyStopped().contains("limit of 64 MiB"));
            QCOMPARE(accepted(reading), trialCount);
        }
    }

    void aGgufWithEndlessStringsIsRefusedAtAStatedLimit()
    {
        QBuffer file;
        QVERIFY(file.open(QIODevice::ReadWrite));
        QDataStream stream(&file);
        stream.setByteOrder(QDataStream::LittleEndian);
        file.write("GGUF");
        // Version, tensors, keys; then one key without a name, whose value is a list of strings.
        stream << quint32(3) << quint64(0) << quint64(1) << quint64(0) << quint32(GgufType::Array)
               << quint32(GgufType::String) << (quint64(1) << 28);
        file.write(QByteArray(1 << 16, '\0'));
        file.seek(0);
        const auto header = readGgufHeader(file);
        QVERIFY(!header);
        QVERIFY2(header.error().cause.contains("limit of 4 million"), qPrintable(header.error().cause));
    }
};

TWINBENCH_SUITE(DamagedSessionTest)

} // namespace twinbench::test

#include "damaged_session_test.moc"
