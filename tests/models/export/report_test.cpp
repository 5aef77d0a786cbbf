#include "models/export/report_html.h"
#include "models/plan/plan_json.h"
#include "models/records/session_reader.h"
#include "tests/support/export_sessions.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class ReportTest : public QObject {
    Q_OBJECT

    static Report reportOf(const QByteArrayList& sessions, const ExportRequest& request = {})
    {
        return *buildReport(sourceOf(sessions), request);
    }

    static QString markdown(const QByteArrayList& sessions)
    {
        return QString::fromUtf8(markdownOf(reportOf(sessions), {}));
    }

    /// The opening words of each caveat.
    static QStringList caveats(const QByteArrayList& sessions)
    {
        QStringList openings;
        const Report report = reportOf(sessions);
        for (const QString& line : std::get<ReportText>(report.blocks.back()).lines)
            openings << line.section('.', 0, 0);
        return openings;
    }

    /// Three trials, a proven cache, checked traffic, real text and a watched and healthy machine.
    static QByteArray soundSession(const std::function<void(RecordBody&)>& spoil = {}, int trials = 3,
                                   const QString& machine = "studio-a")
    {
        SessionBuilder builder = twinSession(uncachedPlanOf({"m-Q4_0"}, {1024}), machine, {.trials = trials});
        const QDateTime start = builder.session().runs().first().startedAt;
        builder.add(HostRecord{.at = start.addSecs(4), .spanMs = 4000});
        const ProbeSeries steady{.kind = "test", .values = std::vector<double>(12, 100)};
        builder.add(ProbeRecord{.startedAt = start, .series = {steady}, .reference = {.series = {steady}}});
        return editedBytes(builder.bytes(), [&](RecordBody& body) {
            if (auto* run = std::get_if<RunRecord>(&body))
                run->promptFileHash = QString(64, 'a');
            if (auto* trial = std::get_if<TrialRecord>(&body))
                trial->traffic = {.changedSlots = 1, .busyBefore = 0, .busyAfter = 0};
            if (spoil)
                spoil(body);
        });
    }

    template <class Body>
    static QByteArray spoiled(void (*spoil)(Body&))
    {
        return soundSession(
            [&](RecordBody& body) {
                if (auto* found = std::get_if<Body>(&body))
                    spoil(*found);
            },
            3, "studio-b");
    }

private slots:
    void soundEvidenceRaisesNoCaveat()
    {
        QCOMPARE(caveats({soundSession()}), {"The evidence raises none of the caveats that Twinbench looks for"});
    }

    void eachFlawRaisesItsOwnCaveatAlone()
    {
        QCOMPARE(caveats({soundSession({}, 1)}), {"Single trials"});
        QCOMPARE(caveats({spoiled<TrialRecord>([](auto& trial) {
                     trial.usage.cachedTokens.reset();
                     if (trial.cell.mode == Mode::Cached)
                         trial.events.gapsUs[0] = 5000;
                 })}),
                 {"Unproven cache"});
        QCOMPARE(caveats({spoiled<TrialRecord>([](auto& trial) { trial.traffic = {}; })}), {"Unchecked contention"});
        QCOMPARE(caveats({spoiled<RunRecord>([](auto& run) { run.promptFileHash.clear(); })}), {"Synthetic prompts"});
        QCOMPARE(caveats({spoiled<HostRecord>([](auto& host) { host.memoryPressure = 2; })}), {"Memory pressure"});
        QCOMPARE(caveats({spoiled<HostRecord>([](auto& host) { host.thermalLevel = 2; })}), {"Heat"});
        QCOMPARE(caveats({spoiled<ProbeRecord>([](auto& probe) { probe.reference = {}; })}),
                 {"No reference for the hardware"});
        const QByteArray slow = spoiled<ProbeRecord>([](auto& probe) { probe.series[0].values.assign(12, 30); });
        QCOMPARE(caveats({slow}), {"Unhealthy machine"});
        QVERIFY(markdown({slow}).contains("## Findings\n\n- The hardware check said "));
        QCOMPARE(caveats({soundSession() + "{\"n\":99,\"ty\n"}), {"Damaged file"});
    }

    void aComparisonNamesWhatDiffers()
    {
        QCOMPARE(caveats({soundSession(), soundSession({}, 3, "studio-b")}).size(), 1);
        QCOMPARE(caveats({soundSession(), spoiled<ServerRecord>([](auto& server) { server.speculative = true; })}),
                 {"Speculation on one side"});
        const QByteArrayList versions{soundSession(),
                                      spoiled<ServerRecord>([](auto& server) { server.version = "b2"; })};
        QCOMPARE(caveats(versions), {"Differing hardware, versions or settings"});
        QVERIFY(markdown(versions).contains("llama-server b2 against llama-server b1"));
        QVERIFY(markdown(versions).contains("Both kept contract"));
    }

    void findingsQuoteTheFigures()
    {
        SessionBuilder builder(planOf({"m-Q8_0", "m-Q4_0"}, {1024}));
        builder.addTrial(trialOf({"r1", 1024}, 2000, 20));
        builder.addTrial(trialOf({"r2", 1024}, 1000, 50));
        builder.addTrial(trialOf({"r2", 1024, Mode::Cached}, 10, 50));
        const QString words = markdown({builder.bytes()});
        QVERIFY2(words.contains("Decode, uncached: at 1K, from 20.0 tok/s (m Q8_0) to 50.0 tok/s (m Q4_0), a factor of "
                                "2.50 (with no interval)."),
                 qPrintable(words));
        QVERIFY(words.contains("The largest cache saving is 100×, for m Q4_0 at 1K"));
        QVERIFY(words.contains("Figures for 3 of 4 cells, from 3 accepted trials"));
    }

    void everyDroppedTrialHasItsReason()
    {
        SessionBuilder builder(uncachedPlanOf({"m"}, {1024, 2048}));
        TrialRecord hit = trialOf({"r1", 1024}, 100);
        hit.usage.cachedTokens = 900;
        builder.addTrial(hit);
        builder.addTrial({.cell = {"r1", 1024}, .trial = 2, .ending = Ending::ServerError, .error = "It broke."});
        builder.add(
            AnnotationRecord{AnnotationKind::Exclude, builder.addTrial(trialOf({"r1", 1024}, 100)), "A backup ran."});
        builder.add(SkipRecord{{"r1", 2048}, "too-slow", "About 20 min."});
        const QString words = markdown({builder.bytes()});
        for (const char* reason :
             {"excluded | cache-hit: 900 of 1,024", "failed | server-error: It broke.",
              "excluded | excluded-by-hand: A backup ran.", "skipped | too-slow: About 20 min.",
              "No trial was accepted, so this report has no figure: 3 trials excluded or failed, 1 cell skipped."})
            QVERIFY2(words.contains(reason), reason);
        QVERIFY(reportOf({builder.bytes()}).charts().isEmpty());
    }

    void anEmptySessionSaysSo()
    {
        for (const QByteArray& bytes : {sessionHeader(), SessionBuilder(planOf({"m"}, {1024})).bytes()}) {
            QVERIFY(markdown({bytes}).contains("Nothing was measured"));
            QCOMPARE(caveats({bytes}), {"Anything about speed: no trial was accepted"});
            QVERIFY(reportOf({bytes}).charts().isEmpty());
        }
    }

    void thePrintedPlanIsThePlan()
    {
        Plan plan = planOf({"a ``` b", "模型"}, {1024, 1000});
        const QString code = markdown({twinSession(plan, "studio-a").bytes()}).section("````", 1, 1);
        const auto read = parsePlan(code.toUtf8(), {});
        QVERIFY2(read, qPrintable(code));
        plan.contexts = {1000, 1024};
        QCOMPARE(*read, plan);
    }

    void namesAndNotesStayTextInThePage()
    {
        SessionBuilder builder = labelledSession(trickyNames(), "<script>m</script>");
        builder.add(AnnotationRecord{.text = "<img src=x> %1\n# two"});
        const Report report = reportOf({builder.bytes()}, {.figure = {.title = "</title><i>"}, .notes = "<a href=y>"});
        const QByteArray page = webPageOf(report, {}, {.heat = [](double) { return "#fff"; }});
        for (const char* markup : {"<b>", "<script", "<img", "<i>", "<a href=y"})
            QVERIFY2(!page.contains(markup), markup);
        QVERIFY(page.contains("&lt;b&gt;x&lt;/b&gt;"));
        QVERIFY(page.contains("&lt;img src=x&gt; %1<br># two"));
        QVERIFY(page.contains("&lt;a href=y&gt;"));
        QVERIFY(markdownOf(report, {}).contains("> \\<img src=x\\> %1  \n> \\# two"));
    }
};

TWINBENCH_SUITE(ReportTest)
#include "report_test.moc"
