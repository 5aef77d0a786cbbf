#include "app/process/ssh.h"
#include "app/remote/host_request.h"
#include "app/remote/mirror.h"
#include "app/remote/preflight.h"
#include "app/remote/remote_paths.h"
#include "app/storage/files.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class RemotePartsTest : public QObject {
    Q_OBJECT

private slots:
    void hostsAreOnlyEverHosts()
    {
        QCOMPARE(*parseHosts("studio-a, me@studio-b.local ssh://me@[::1]:22,büro"),
                 (QStringList{"studio-a", "me@studio-b.local", "ssh://me@[::1]:22", "büro"}));
        for (const char* typed :
             {"-oProxyCommand=true", "me@-v", "a$(true)", "a`true`", "a|b", "../a", "", "a,a", "1,2,3,4,5,6,7,8,9"})
            QVERIFY2(!parseHosts(typed), typed);
        QCOMPARE(sshArguments("a").mid(sshArguments("a").size() - 3, 2), (QStringList{"--", "a"}));
    }

    void pathsDifferByMachine()
    {
        Plan plan = planOf({"/m/a.gguf", "/m/big/b.gguf", "/m-old/c.gguf", "qwen:7b", "/plans/d.gguf"}, {1024});
        plan.folder = "/plans";
        plan.pathsOn["b"] = {{"/m/", "/n"}, {"/m/big", "/fast"}, {"qwen:7b", "qwen:latest"}, {"d.gguf", "/e.gguf"}};
        QStringList ids;
        for (const RowSpec& row : planOnHost(plan, "me@b").rows)
            ids << row.id;
        QCOMPARE(ids.join(' '), "/n/a.gguf /fast/b.gguf /m-old/c.gguf qwen:latest /e.gguf");
        QVERIFY(planOnHost(plan, "a") == plan);
        QCOMPARE(planAtHome(plan, "/m").rows[0].id, QDir::homePath() + "/a.gguf");
    }

    void requestsAreCheckedAndSurviveTheWire()
    {
        RemoteRequest request{RemoteRequest::Kind::Start, "run-1", 7, {.plan = planOf({"m"}, {1024}), .seed = ~0ULL}};
        request.sweep.plan->servers["local"].env["API_KEY"] = "kept on the wire";
        request.sweep.apiKeys["a.b"] = "key";
        const auto parsed = parseRequest(serializeRequest(request));
        QVERIFY(parsed);
        QVERIFY(parsed->sweep.plan == request.sweep.plan);
        QVERIFY(parsed->sweep.seed == ~0ULL);
        QCOMPARE(parsed->sweep.apiKeys, request.sweep.apiKeys);
        QVERIFY(!parseRequest(serializeRequest(request).replace("remote/1", "remote/2")));
        QVERIFY(parseRequest(serializeRequest(request).replace("output_tokens", "novelty"))
                    .error()
                    .cause.contains("novelty"));
        request.run = "../elsewhere";
        QVERIFY(!parseRequest(serializeRequest(request)));
    }

    void theCheckNamesWhatIsMissingAndWhatDiffers()
    {
        const Plan plan = planOf({"/m/one.gguf", "/m/two.gguf"}, {1024});
        const ResolvedRow one{"r1", {"one", "Q8_0"}, 1'000'000, "aaa", "b1"};
        const Resolution a{"a", "1", {one, {"r2", {"two", "Q8_0"}}}};
        const Resolution b{
            "b", "1", {{"r1", one.label, one.weightsBytes, "bbb", "b2"}, {.row = "r2", .error = Error{"No file."}}}};
        const PreflightResult checked = preflightResultOf(plan, {{"a", a}, {"b", b}});
        QCOMPARE(checked.warnings, (QStringList{"one.gguf differs in server: b1 on a, b2 on b.",
                                                "one.gguf differs in weights digest: aaa on a, bbb on b."}));
        QVERIFY(checked.obstacles.value(0).startsWith("two.gguf cannot run on b: No file."));
        QCOMPARE(checked.rows.at(1, "b").display(), "missing");
        QVERIFY(
            preflightResultOf(plan, {{"a", a}, {"also-a", a}}).warnings.value(0).contains("both call themselves a"));
    }

    void typedKeysAndThisMachinesNameGoOnlyToLocal()
    {
        RunRequest sweep{.plan = planOf({"m"}, {1024})};
        sweep.needsIdleMachine = true;
        sweep.machineName = "Desk";
        sweep.apiKeys["local"] = "typed";
        const RunRequest here = sweepOnHost(sweep, localHost);
        QCOMPARE(here.machineName, "Desk");
        QCOMPARE(here.apiKeys, sweep.apiKeys);
        QVERIFY(parseRequest(serializeRequest({RemoteRequest::Kind::Resolve, {}, 0, here}))->sweep.needsIdleMachine);
        const RunRequest there = sweepOnHost(sweep, "me@b");
        QCOMPARE(there.machineName, "b");
        QCOMPARE(there.apiKeys, TextMap());
        QVERIFY(!there.needsIdleMachine);
    }

    void anyDamagedLineOfAMirrorIsFetchedAgain()
    {
        const SessionBuilder remote = twinSession(uncachedPlanOf({"m"}, {1024, 4096}), "b");
        QList<Record> records;
        QVERIFY(SessionReader().feed(remote.bytes(), [&](Record record) { records << record; }));
        const QTemporaryDir folder;
        const QString path = folder.filePath("b.twinbench");
        QVERIFY(Mirror::create(path, {"b", "run", remote.session().runs().first().seed}, false));
        const QByteArrayList whole = remote.bytes().split('\n');
        for (qsizetype line = 0; line < whole.size() - 1; ++line) {
            for (const QByteArray& damaged : {whole[line].left(15), QByteArray(whole[line]).insert(5, '9')}) {
                QByteArrayList lines = whole;
                lines[line] = damaged;
                QVERIFY(writeFile(path, lines.join('\n')));
                const auto mirror = Mirror::open(path);
                QVERIFY(mirror);
                for (const Record& record : records.mid((*mirror)->fetched()))
                    QVERIFY((*mirror)->take({record}));
                QCOMPARE(*readFile(path, 1 << 20), remote.bytes());
            }
        }
    }

    void aReplacingMirrorThatWasCutOffIsTakenUpAgain()
    {
        const SessionBuilder remote = twinSession(uncachedPlanOf({"m"}, {1024}), "b");
        QList<Record> records;
        QVERIFY(SessionReader().feed(remote.bytes(), [&](Record record) { records << record; }));
        const QTemporaryDir folder;
        const QString path = folder.filePath("b.twinbench");
        QVERIFY(writeFile(path, "old"));
        const MirrorOrigin origin{"b", "new-run", remote.session().runs().first().seed};
        QVERIFY((*Mirror::create(path, origin, true))->take(records.first(2)));
        QCOMPARE(*readFile(path, 1 << 20), "old");
        QVERIFY((*Mirror::open(path))->take(records));
        QCOMPARE(*readFile(path, 1 << 20), remote.bytes());
        QCOMPARE(mirrorOrigin(path)->run, "new-run");
        QCOMPARE(QDir(folder.path()).entryList(QDir::Files), (QStringList{"b.twinbench", "b.twinbench.remote"}));
    }

    void annotationsMadeHereCostNoRemoteRecord()
    {
        SessionBuilder remote = twinSession(uncachedPlanOf({"m"}, {1024, 4096}), "b");
        remote.add(AnnotationRecord{AnnotationKind::Exclude, remote.session().lastNumber(), "noisy"});
        QList<Record> records;
        QVERIFY(SessionReader().feed(remote.bytes(), [&](Record record) { records << record; }));
        const QTemporaryDir folder;
        const QString path = folder.filePath("b.twinbench");
        QVERIFY(Mirror::create(path, {"b", "run", 1}, false));
        for (const qsizetype reached : {qsizetype(6), qsizetype(8), records.size(), records.size()}) {
            {
                const auto mirror = Mirror::open(path);
                QVERIFY((*mirror)->take(records.first(reached)));
            }
            QVERIFY((*SessionFile::open(path))->append({AnnotationRecord{.text = "a note"}}));
            QCOMPARE((*Mirror::open(path))->fetched(), reached);
        }
        const auto loaded = loadSession(path);
        QCOMPARE(loaded->damage, "");
        QCOMPARE(loaded->session.lastNumber(), records.size() + 4);
        for (const int tier : {1024, 4096})
            QVERIFY(loaded->session.cell({"r1", tier})->decodeTps == remote.cell({"r1", tier}).decodeTps);
        QCOMPARE(loaded->session.cell({"r1", 4096})->roundsAccepted, 2);
    }
};

TWINBENCH_SUITE(RemotePartsTest)
#include "remote_parts_test.moc"
