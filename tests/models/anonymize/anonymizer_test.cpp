#include "models/compare/contract.h"
#include "models/export/export_content.h"
#include "models/views/session_tables.h"
#include "tests/support/export_sessions.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class AnonymizerTest : public QObject {
    Q_OBJECT

    static constexpr std::array secrets{"lovelace", "adas-studio", "10.1.2.3",  "corp.example", "/Volumes",
                                        "Zoom",     "divorce",     "project-x", "4711"};

    static QByteArray privateSession(const QString& machine = "Adas-Studio.local")
    {
        Plan plan =
            planOf({"/Users/lovelace/models/Qwen2.5-32B-Q4_K_M.gguf", "lovelace/lovelace-tune-4bit"}, {1024, 4096});
        plan.name = "project-x";
        plan.folder = "/Volumes/project-x";
        plan.servers["local"] = {.launch = {"/Users/lovelace/bin/llama-server", "-m", "{model}", "--rpc",
                                            "10.1.2.3:50052", "--port", "{port}"},
                                 .env = {{"LLAMA_ARG_CACHE_RAM", "0"}, {"CLIENT", "project-x"}}};
        plan.servers["project-x"] = {.url = "https://gpu.corp.example:4711", .log = "/Volumes/a.log"};
        plan.rows[0].setup.args = {"-ctk", "q8_0", "--slot-save-path=/Volumes/slots", "--alias", "project-x"};
        plan.rows[0].setup.tags = {{"node", "Zoom"}};
        plan.rows[1].server = "project-x";
        plan.rows[1].setup = {
            .name = "on adas-studio via gpu.corp.example",
            .request =
                R"({"top_k":1,"user":"project-x","metadata":{"divorce":[{"Zoom":1}]},"options":{"num_batch":8}})"};
        SessionBuilder builder = twinSession(plan, machine, {.noise = 0.05});
        for (const char* error :
             {"out of memory in /Users/lovelace", "10.1.2.3: exceeds the context size", "gpu.corp.example is down"})
            builder.addTrial({.cell = {"r2", 4096}, .trial = 0, .ending = Ending::ServerError, .error = error});
        builder.add(ServerRecord{.row = "r1",
                                 .dialect = "llama-server",
                                 .version = "b1",
                                 .label = {"Qwen2.5-32B", "Q4_K_M"},
                                 .digest = "sampled:0123abcd",
                                 .arguments = {"llama-server", "--port", "4711", "-lproject-x"},
                                 .settings = {{"n_batch", "512"}, {"path", "/Volumes/x"}},
                                 .otherModels = {"project-x"}});
        builder.add(AnnotationRecord{AnnotationKind::Exclude, 9, "divorce call"});
        builder.add(AnnotationRecord{AnnotationKind::Undo,
                                     builder.add(AnnotationRecord{AnnotationKind::Exclude, 11, "divorce"})});
        builder.add(AnnotationRecord{.kind = AnnotationKind::Note, .text = "divorce"});
        builder.add(AnnotationRecord{.kind = AnnotationKind::Rename, .text = "project-x"});
        builder.add(HostRecord{.processes = {{7, "Zoom", 2}}});
        builder.add(SkipRecord{{"r2", 8192}, "server-error", "Cannot reach 10.1.2.3."});
        return builder.bytes() + R"({"n":)" + QByteArray::number(builder.session().lastNumber() + 1) +
               R"(,"type":"later","user":"lovelace"})" + '\n';
    }

    static QString leaks(const QByteArray& bytes)
    {
        QStringList found;
        for (const char* secret : secrets) {
            if (QString::fromUtf8(bytes)
                    .remove(QRegularExpression(R"(\d{5,}|\.\d{4,}|0x\w+)"))
                    .contains(secret, Qt::CaseInsensitive))
                found << secret;
        }
        return found.join(' ');
    }

    /// Without the columns that name things.
    static Table figuresOf(Table table)
    {
        QStringList columns = table.columns;
        for (const char* name : {"machine", "server", "model", "setup", "exclusion_reason"})
            columns.removeAll(name);
        return *withColumns(table, columns);
    }

private slots:
    void nothingPrivateReachesAnyExport()
    {
        QCOMPARE(leaks(privateSession()).count(' ') + 1, secrets.size());
        const ExportSource source =
            sourceOf({privateSession(), privateSession("other")}, {.anonymize = true, .keepSessionFile = true});
        QCOMPARE(leaks(source.sessionFile), "");
        QCOMPARE(leaks(markdownOf(*buildReport(source, {.notes = "divorce", .appendix = true}), {})), "");
        QCOMPARE(leaks(serializeContract(contractOf(*source.sessions[0]))), "");
        QCOMPARE(leaks(toCsv(comparisonTable(source.comparisons(0.03))) + toCsv(trialsTable(*source.sessions[0]))), "");
        QCOMPARE(source.sessions[1]->machine().name, "machine-2");
    }

    void figuresAndFindingsStayIdentical()
    {
        const Session before = *sourceOf({privateSession()}).sessions[0];
        const ExportSource reloaded =
            sourceOf({sourceOf({privateSession()}, {.anonymize = true, .keepSessionFile = true}).sessionFile});
        QCOMPARE(reloaded.damage, {""});
        QCOMPARE(toCsv(figuresOf(cellsTable(*reloaded.sessions[0]))), toCsv(figuresOf(cellsTable(before))));
        QCOMPARE(toCsv(figuresOf(trialsTable(*reloaded.sessions[0]))), toCsv(figuresOf(trialsTable(before))));
        QVERIFY(toCsv(cellsTable(before)).contains("out-of-memory;over-context;server-error"));
    }

    void whatTunesAServerStaysAndIsShown()
    {
        const ExportSource source = sourceOf({privateSession()}, {true});
        const QString remains = remainsText(*source.remains);
        for (const char* kept : {"machine.chip: Test chip", "Qwen2.5-32B-Q4_K_M", "-ctk", "q8_0", "n_batch=512",
                                 "LLAMA_ARG_CACHE_RAM", "top_k", "num_batch", "process-1", "sampled:0123abcd"})
            QVERIFY2(remains.contains(kept), kept);
    }

    void onlyListedFieldsKeepFreeText()
    {
        const ExportSource source =
            sourceOf({sessionOfEveryField("Free text!")}, {.anonymize = true, .keepSessionFile = true});
        QStringList holders;
        for (const auto& row : source.remains->rows) {
            if (row[1].display().contains("Free text"))
                holders << row[0].display();
        }
        // Labels would keep it too, but here it is also the machine's name.
        QCOMPARE(holders,
                 QStringList({"machine.chip", "machine.os", "run.program_version", "series.kind", "series.version"}));
        QCOMPARE(sourceOf({source.sessionFile}).damage, {""});
    }

    void setupsThatDifferedStillDiffer()
    {
        Plan plan = uncachedPlanOf({"m", "m"}, {1024});
        plan.rows[0].setup.args = {"-md", "/a/small.gguf"};
        plan.rows[1].setup.args = {"-md", "/a/large.gguf"};
        const ExportSource source = sourceOf({twinSession(plan, "a").bytes()}, {true});
        QVERIFY(source.sessions[0]->rows()[0].setup.label() != source.sessions[0]->rows()[1].setup.label());
        QCOMPARE(contractOf(*source.sessions[0]).fingerprint(), contractOf(plan, {}).fingerprint());
    }
};

TWINBENCH_SUITE(AnonymizerTest)
#include "anonymizer_test.moc"
