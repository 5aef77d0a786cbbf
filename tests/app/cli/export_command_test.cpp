#include "app/platform/paths.h"
#include "models/export/export_content.h"
#include "models/records/session_reader.h"
#include "tests/support/export_sessions.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

/// Skips where a tool is missing, except in CI.
#define NEEDS(found, what)                                                                                             \
    if (!(found)) {                                                                                                    \
        QVERIFY2(qEnvironmentVariable("CI") != "true", what " is missing");                                            \
        QSKIP(what " is missing");                                                                                     \
    }

class ExportCommandTest : public QObject {
    Q_OBJECT

    struct Ended {
        int code = -1;
        QByteArray out;
        QString err;
    };

    /// With no display, and a platform that would need one.
    Ended run(const QString& program, const QStringList& arguments, const QString& locale = "C.UTF-8") const
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.remove("DISPLAY");
        for (const auto& [name, value] : {std::pair<QString, QString>{"QT_QPA_PLATFORM", "xcb"},
                                          {"LC_ALL", locale},
                                          {"TWINBENCH_HOME", m_folder.filePath("home")},
                                          {"TWINBENCH_PORTS", "none"}})
            environment.insert(name, value);
        QProcess process;
        process.setProcessEnvironment(environment);
        process.setWorkingDirectory(m_folder.path());
        process.start(program, arguments);
        if (!process.waitForStarted() || !process.waitForFinished(120'000))
            return {};
        return {process.exitCode(), process.readAllStandardOutput(), process.readAllStandardError()};
    }

    Ended twinbench(const QString& words, const QString& locale = "C.UTF-8") const
    {
        return run(TWINBENCH_PROGRAM, words.split(' '), locale);
    }

    static QByteArray bytesAt(const QString& path)
    {
        QFile file(path);
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    QByteArray read(const QString& name) const { return bytesAt(m_folder.filePath(name)); }
    static QByteArray projectFile(const QString& name) { return bytesAt(TWINBENCH_FIXTURES "/../../" + name); }

    void write(const QString& name, const QByteArray& bytes) const
    {
        QFile file(m_folder.filePath(name));
        QVERIFY(file.open(QIODevice::WriteOnly));
        QVERIFY(file.write(bytes) == bytes.size());
    }

    QString pythonWithValidator() const
    {
        // The first is where the installer puts it on a Mac.
        const QStringList pythons{toolsFolder() + "/jsonschema/bin/python", "/usr/bin/python3", "python3"};
        for (const QString& python : pythons) {
            if (run(python, {"-c", "from jsonschema import Draft202012Validator"}).code == 0)
                return python;
        }
        return {};
    }

    Ended validate(const QStringList& files) const
    {
        return run(pythonWithValidator(), QStringList{TWINBENCH_FIXTURES "/../app/cli/validate.py",
                                                      TWINBENCH_FIXTURES "/../../resources/schemas"} +
                                              files);
    }

    QTemporaryDir m_folder;

private slots:
    void initTestCase()
    {
        write("a.twinbench", labelledSession(trickyNames()).bytes());
        write("b.twinbench", labelledSession(trickyNames(), "studio-b").bytes());
    }

    void theHtmlIsOneFileThatLoadsNothing()
    {
        QCOMPARE(twinbench("export a.twinbench b.twinbench -o report.html").code, 0);
        const QString page = read("report.html");
        QVERIFY(page.count("<svg ") >= 2);
        QVERIFY(page.contains("default-src 'none'"));
        QVERIFY(
            !page.contains(QRegularExpression("<(script|link|img|iframe|b)\\b|src=|url\\(|@import|href=\"[^#]|xmlns")));
        QVERIFY(page.section("<h2", -1).contains("What this does not prove"));
    }

    void pdfsHoldRealTextAndNoBitmap()
    {
        NEEDS(run("pdftotext", {"-v"}).code == 0, "pdftotext (poppler-utils)")
        const bool hasHanFont = !run("fc-list", {":lang=zh"}).out.isEmpty();
        for (const char* what : {"--chart ttft", "--chart grid --size column", "--theme dark --appendix b.twinbench"}) {
            QCOMPARE(twinbench(QString("export a.twinbench --force -o out.pdf ") + what).code, 0);
            const QString words = run("pdftotext", {"out.pdf", "-"}).out;
            for (const QString& name : trickyNames().first(hasHanFont ? 5 : 4) + QStringList{"3 trials"})
                QVERIFY2(words.simplified().contains(name), qPrintable(name));
            QVERIFY(!read("out.pdf").contains("/Subtype /Image"));
        }
        const QString report = run("pdftotext", {"out.pdf", "-"}).out;
        for (const char* part : {"Context (tokens)", "hardware checks", "Appendix: method", "No trial was excluded",
                                 "every cell", "What this does not prove"})
            QVERIFY2(report.contains(part), part);
    }

    void aGermanLocaleChangesNoByte()
    {
        for (const char* what : {"--table trials", "--format json", "--table grid --format md", "--chart ttft",
                                 "--format html", "--chart grid --format png"}) {
            const QString command = QString("export a.twinbench ") + what;
            const Ended plain = twinbench(command);
            QVERIFY2(plain.code == 0, what);
            QVERIFY2(plain.out.size() > 200, what);
            QVERIFY2(twinbench(command, "de_DE.UTF-8").out == plain.out, what);
        }
    }

    void markdownBringsItsImagesAndReplacesOnlyItsOwn()
    {
        QCOMPARE(twinbench("export a.twinbench -o post.md").code, 0);
        write("post-images/mine.png", "mine");
        QCOMPARE(twinbench("export b.twinbench -o post.md --force").code, 0);
        QStringList linked{"mine.png"};
        for (const auto& link : QRegularExpression(R"(\]\(post-images/(.+)\))").globalMatch(QString(read("post.md")))) {
            QVERIFY(read("post-images/" + link.captured(1)).startsWith("<svg xmlns"));
            linked << link.captured(1);
        }
        linked.sort();
        QVERIFY(linked.size() > 3);
        QCOMPARE(QDir(m_folder.filePath("post-images")).entryList(QDir::Files), linked);
    }

    void aFailedWriteLeavesTheOldFile()
    {
        for (const QString name : {"old.html", "old.md", "old.png", "old.svg"}) {
            write(name, "old");
            const QStringList before = QDir(m_folder.path()).entryList();
            const Ended full = run(
                "sh", {"-c", R"(ulimit -f 4; exec "$0" export a.twinbench --force -o "$1")", TWINBENCH_PROGRAM, name});
            QVERIFY2(full.code == 2, qPrintable(name + ": " + full.err));
            QVERIFY2(full.err.contains("Cannot write"), qPrintable(full.err));
            QCOMPARE(read(name), "old");
            QCOMPARE(QDir(m_folder.path()).entryList(), before);
        }
    }

    void mistakesAreRefusedWithTheWayOut()
    {
        write("empty.twinbench", sessionHeader());
        const QByteArray original = read("a.twinbench");
        for (const auto& [words, message] : std::initializer_list<std::pair<const char*, const char*>>{
                 {"a.twinbench -o b.twinbench", "--force"},
                 {"a.twinbench --anonymize --force -o ./a.twinbench", "original stays"},
                 {"a.twinbench -o nowhere/a.csv", "Cannot write nowhere/a.csv"},
                 {"a.twinbench -o a.docx", "html"},
                 {"a.twinbench --chart ttft -o a.csv", "png, svg, pdf"},
                 {"a.twinbench --chart speed", "prefill"},
                 {"a.twinbench --scale 4 -o a.png", "1 to 3"},
                 {"a.twinbench --row r1 -o a.html", "--row has no effect"},
                 {"empty.twinbench -o empty.png", "export the report"}}) {
            const Ended ended = twinbench(QString("export ") + words);
            QVERIFY2(ended.code == 2, qPrintable(words + (": " + ended.err)));
            QVERIFY2(ended.err.contains(message), qPrintable(words + (": " + ended.err)));
        }
        QCOMPARE(read("a.twinbench"), original);
    }

    void aGridOfPlainNumbersComesWithItsWarnings()
    {
        SessionBuilder builder(planOf({"model"}, {1024}));
        for (const double ttftMs : {100, 1100, 1100})
            builder.addTrial(trialOf({"r1", 1024}, ttftMs));
        write("uneven.twinbench", builder.bytes());
        const Ended ended = twinbench("export uneven.twinbench --table grid");
        QVERIFY2(ended.err.contains("Trials of one cell disagree"), qPrintable(ended.err));
        QVERIFY(!ended.out.contains("disagree"));
    }

    void anonymizingShowsWhatRemains()
    {
        const Ended ended = twinbench("export a.twinbench --anonymize -o shared.twinbench");
        QVERIFY(ended.err.contains("machine.name: machine-1"));
        QVERIFY(!read("shared.twinbench").contains("studio-a"));
        const QString figures = " --columns context,mode,ttft_ms,decode_tps_low,findings";
        QCOMPARE(twinbench("export shared.twinbench" + figures).out, twinbench("export a.twinbench" + figures).out);
    }

    void everyStoredFieldIsInTheSchemas()
    {
        NEEDS(!pythonWithValidator().isEmpty(), "Python's jsonschema")
        const QByteArray session = sessionOfEveryField("text");
        write("every.twinbench", session);
        QCOMPARE(twinbench("export every.twinbench --anonymize -o every-shared.twinbench").code, 0);
        const Ended valid = validate({"every.twinbench", "every-shared.twinbench"});
        QVERIFY2(valid.code == 0, qPrintable(valid.out + valid.err));
        for (const char* wrong : {R"("context":-1)", R"("context":1,"extra":1)"}) {
            write("wrong.twinbench", QByteArray(session).replace(R"("context":1)", wrong));
            QVERIFY(validate({"wrong.twinbench"}).out.contains("wrong.twinbench:"));
        }
    }

    void aStrangerRunsTheContractAndTheRealOutputIsValid()
    {
        const ScriptedServer server;
        const QString url = " --url " + server.url();
        const Ended first =
            twinbench("run --contexts 256 --trials 1 --output-tokens 4 --no-probe -o first.twinbench" + url);
        QVERIFY2(first.code == 0, qPrintable(first.err));
        QCOMPARE(twinbench("contract first.twinbench -o contract.json").code, 0);
        QVERIFY(twinbench("contract contract.json").err.contains("--model once for each row"));
        const QString model = Script().models.first();
        QCOMPARE(twinbench("contract contract.json -o plan.json --model " + model + url).code, 0);
        QCOMPARE(twinbench("run plan.json --no-probe -o second.twinbench").code, 0);
        const QString fingerprint = QJsonDocument::fromJson(read("contract.json"))["fingerprint"].toString();
        QVERIFY(QString(twinbench("compare first.twinbench second.twinbench").out)
                    .contains("Both kept contract " + fingerprint));
        NEEDS(!pythonWithValidator().isEmpty(), "Python's jsonschema")
        const Ended valid = validate({"first.twinbench", "second.twinbench", "contract.json", "plan.json"});
        QVERIFY2(valid.code == 0, qPrintable(valid.out + valid.err));
    }

    void theManualDefinesEveryFieldAndColumn()
    {
        const QString manual = projectFile("docs/file-formats.md");
        QStringList names;
        for (const char* schema : {"plan", "contract", "session-record"}) {
            const QString json = projectFile(QString("resources/schemas/%1.schema.json").arg(schema));
            for (const auto& field : QRegularExpression("\"(\\w+)\": \\{.*\"description\"").globalMatch(json))
                names << field.captured(1);
        }
        names.removeAll("tier");
        QVERIFY(names.size() > 200);
        for (const QString& table : namesOf<TableKind>())
            names << columnsOf(*fromName<TableKind>(table));
        names.removeIf([&](const QString& name) { return manual.contains('`' + name + '`'); });
        QCOMPARE(names, QStringList());

        write("manual.twinbench", manual.section("```jsonl\n", 1).section("```", 0, 0).toUtf8());
        QCOMPARE(twinbench("export manual.twinbench --columns ttft_ms,decode_tps").out,
                 "ttft_ms,decode_tps\r\n500,50\r\n");
    }
};

TWINBENCH_SUITE(ExportCommandTest)
#include "export_command_test.moc"
