#include "app/storage/log_excerpt.h"
#include "app/storage/log_reader.h"
#include "tests/support/llama_log.h"
#include "tests/support/test_main.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

#include <zlib.h>

using namespace twinbench;
using namespace twinbench::test;

class LogsCommandTest : public QObject {
    Q_OBJECT

    struct Outcome {
        int exitCode = -1;
        QByteArray out;
        QString err;

        QJsonObject json() const { return QJsonDocument::fromJson(out).object(); }
    };

    static Outcome logs(const QStringList& arguments, const QByteArray& input = {})
    {
        QProcess program;
        program.start(TWINBENCH_PROGRAM, QStringList{"logs"} + arguments);
        program.write(input);
        program.closeWriteChannel();
        program.waitForFinished(120'000);
        return {program.exitCode(), program.readAllStandardOutput(), program.readAllStandardError()};
    }

    static QByteArray request(int task) { return LoggedRequest{.end = 10.0 * task, .task = task}.lines(); }

    QString write(const QString& name, const QByteArray& bytes, QIODevice::OpenMode mode = QIODevice::Append) const
    {
        QFile file(m_folder.filePath(name));
        return file.open(mode) && file.write(bytes) == bytes.size() ? file.fileName() : QString();
    }

    QString appendGzip(const QString& name, const QByteArray& bytes) const
    {
        gzFile file = gzopen(QFile::encodeName(m_folder.filePath(name)).constData(), "ab");
        gzwrite(file, bytes.constData(), static_cast<unsigned>(bytes.size()));
        gzclose(file);
        return m_folder.filePath(name);
    }

    QTemporaryDir m_folder;

private slots:
    void writesAReportInEachFormat()
    {
        const QString log = TWINBENCH_FIXTURES "/logs/mlx-lm-crash.log";
        const auto saved = [&](const QString& name) {
            QFile file(m_folder.filePath(name));
            return logs({log, "-o", file.fileName()}).exitCode == 0 && file.open(QIODevice::ReadOnly) ? file.readAll()
                                                                                                      : QByteArray();
        };
        const QByteArray html = saved("report.html");
        for (const char* words : {"out of memory, once", "--prompt-cache-size", "<svg", "Other error"})
            QVERIFY2(html.contains(words), words);
        QVERIFY(!html.contains("secret"));
        QVERIFY(saved("report.pdf").startsWith("%PDF"));
        QVERIFY(saved("report.md").contains("## Trouble"));

        const QString taken = m_folder.filePath("report.html");
        QCOMPARE(logs({log, "-o", taken}).exitCode, 2);
        QCOMPARE(logs({log, "-o", taken, "--force", "--theme", "dark"}).exitCode, 0);
        QVERIFY(logs({log, "-o", m_folder.filePath("report.csv")}).err.contains(".html, .pdf or .md"));
        const QString own = write("own.md", request(1));
        QCOMPARE(logs({own, "-o", own, "--force"}).exitCode, 2);
    }

    void unreadErrorsAreQuotedBesideTheOutputAndNotInIt()
    {
        const Outcome outcome = logs({TWINBENCH_FIXTURES "/logs/mlx-lm-crash.log", "--format", "json"});
        QCOMPARE(outcome.json()["unread_error_lines"].toInt(), 1);
        QCOMPARE(outcome.err, "Line 3: JSONDecodeError: Expecting value - Raw body: secret\n");
        QVERIFY(!outcome.out.contains("secret"));
    }

    void jsonHasItsPromisedFields()
    {
        const QJsonObject timed = logs({TWINBENCH_FIXTURES "/logs/llama-trouble.log", "--format", "json"}).json();
        QCOMPARE(timed["requests"].toInt(), 1);
        for (const char* field : {"median", "p10", "p90", "max"})
            QCOMPARE(timed["decode_tps"][field].toDouble(), 20.0);
        QCOMPARE(timed["best_10s_tps"].toDouble(), 4.0);
        QCOMPARE(timed["duty_cycle"].toDouble(), 2 / 32.9);
        QCOMPARE(timed["findings"]["context-checkpoint"].toInt(), 2);
        QCOMPARE(timed["kv_retry_lines"].toInt(), 3);

        const Outcome untimed = logs({TWINBENCH_FIXTURES "/logs/llama-no-clock.log", "--format", "json"});
        QCOMPARE(untimed.exitCode, 0);
        QVERIFY(untimed.json()["best_10s_tps"].isNull());
        QVERIFY(untimed.json()["duty_cycle"].isNull());
        QVERIFY(untimed.json()["findings"].isObject());
    }

    void readsSeveralFilesGzipAndStandardInput()
    {
        QByteArray many;
        for (int task = 1; task <= 5000; ++task)
            many += request(task);
        appendGzip("old.log.gz", many);
        const QString packed = appendGzip("old.log.gz", request(5001));
        const QString plain = write("=new.log", request(1));
        const QList<QByteArray> rows = logs({packed, plain, plain, "-", "--format", "csv"}, request(2)).out.split('\n');
        QCOMPARE(rows.size(), 1 + 5003 + 1);
        QVERIFY(rows[0].startsWith(
            "file,first_line,last_line,time,slot,prompt_tokens,cached_tokens,output_tokens,prefill_tps,decode_tps,"));
        QCOMPARE(rows[5002], "'=new.log,1,3,0:00:10.000,0,100,0,101,200,100,500,1000,100,,,1,500,,false\r");
        QVERIFY(rows[5003].startsWith("standard input,"));

        QVERIFY(QFile::resize(packed, QFile(packed).size() / 2));
        const QJsonObject cut = logs({packed, "--format", "json"}).json();
        QVERIFY(cut["requests"].toInt() > 1000);
        QVERIFY(cut["requests"].toInt() < 5000);
        QVERIFY(cut["notes"][0].toString().contains("ends early"));
    }

    void joinsRotationsOldestFirstAndWarnsOfCopies()
    {
        const QString newest = write("r.log", request(3));
        const QJsonObject joined =
            logs({newest, write("r.log.1", request(2)), appendGzip("r.log.2.gz", request(1)), "--format", "json"})
                .json();
        QCOMPARE(joined["files"].toArray(), (QJsonArray{"r.log.2.gz", "r.log.1", "r.log"}));
        QCOMPARE(joined["span_s"].toDouble(), 21.5);
        QVERIFY(logs({newest, appendGzip("r.log.gz", request(3))}).out.contains("r.log.gz begins like r.log"));
    }

    void comparesWithAnEarlierLog()
    {
        const QStringList arguments{"--before", TWINBENCH_FIXTURES "/logs/llama-trouble.log"};
        QVERIFY(logs(arguments, request(1)).out.contains("Zero counts prove little yet"));
        const QJsonObject json = logs(arguments + QStringList{"--format", "json"}, request(1)).json();
        QCOMPARE(json["comparison"]["changes"][0]["verdict"].toString(), "too-early");
        QCOMPARE(json["comparison"]["after"]["decode_tps"]["median"].toDouble(), 100.0);
        QVERIFY(logs({"--split", "restart", "--format", "csv"}, request(2) + request(1))
                    .out.startsWith("code,before,after,"));
    }

    void refusesWithCauseAndWayOut_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("words");
        QTest::newRow("no log") << QStringList{write("notes.txt", "hello\n")}
                                << "reads the logs of llama-server, Ollama";
        QTest::newRow("missing") << QStringList{m_folder.filePath("none.log")} << "There is no file";
        QTest::newRow("folder") << QStringList{m_folder.path()} << "is a folder";
        QTest::newRow("endless line") << QStringList{"/dev/zero"} << "limit of 16 MiB";
        QTest::newRow("zip") << QStringList{write("a.zip", "PK\x03\x04 and so on")} << "Unpack it first";
        QTest::newRow("bad gzip") << QStringList{write("a.gz", "\x1f\x8b and so on")} << "is corrupt";
        QTest::newRow("format") << QStringList{"--format", "xml"} << "text, csv, json";
        QTest::newRow("table") << QStringList{"--format", "json", "--table", "requests"} << "--table is for CSV";
        QTest::newRow("two ways") << QStringList{"--split", "restart", "--before", "a"} << "Give one of them";
    }

    void refusesWithCauseAndWayOut()
    {
        QFETCH(QStringList, arguments);
        QFETCH(QString, words);
        const Outcome outcome = logs(arguments);
        QCOMPARE(outcome.exitCode, 2);
        QVERIFY2(outcome.err.contains(words), qPrintable(outcome.err));
        QVERIFY2(outcome.out.isEmpty(), qPrintable(outcome.err));
    }

    void followsThroughRotationAndStillFindsTheLines()
    {
        const QString path = write("live.log", request(1) + request(2).first(200));
        LogReader reader({path});
        const auto tasks = [&] {
            QString ids = *reader.follow() ? "" : "still ";
            const auto log = reader.snapshot();
            for (const LogRequest& each : log->requests)
                ids += QString::number(*each.task);
            return ids;
        };
        QCOMPARE(tasks(), "1");
        write("live.log", request(2).mid(200));
        QCOMPARE(tasks(), "12");
        QVERIFY(QFile::rename(path, path + ".1"));
        QCOMPARE(tasks(), "still 12");
        write("live.log.1", request(3));
        write("live.log", request(4));
        QCOMPARE(tasks(), "1234");
        write("live.log", request(5) + request(6), QIODevice::WriteOnly);
        QCOMPARE(tasks(), "123456");

        const ServerLog log = *reader.snapshot();
        QCOMPARE(log.runs.size(), 1);
        const auto linesOfRequest = [&](size_t index) {
            const LogRequest& chosen = log.requests[index];
            return readLogExcerpt(path, log.sourceOf(chosen.lastLine), linesOf(chosen), false);
        };
        const LogExcerpt rotated = *linesOfRequest(1);
        QCOMPARE(rotated.size(), 9);
        QVERIFY(!rotated[2].isOwn);
        QVERIFY(rotated[3].isOwn);
        QVERIFY(rotated[3].words.contains("task 2 | prompt eval"));
        QVERIFY(linesOfRequest(3).error().cause.contains("no longer holds these lines"));
        QCOMPARE(linesOfRequest(5)->back().number, 6);
    }

    void reportsProgressAndCancels()
    {
        const QByteArray bytes = request(1).repeated(5000);
        std::vector<std::pair<qint64, qint64>> heard;
        const auto log = LogReader({write("large.log", bytes)}).readAll([&](qint64 done, qint64 all) {
            heard.emplace_back(done, all);
            return heard.size() < 2;
        });
        QVERIFY(!log);
        QCOMPARE(heard.size(), 2);
        QVERIFY(heard[0].first < heard[1].first);
        QVERIFY(heard[1].first < bytes.size());
        QVERIFY(heard[1].second == bytes.size());
    }
};

TWINBENCH_SUITE(LogsCommandTest)
#include "logs_command_test.moc"
