#include "models/export/report_html.h"
#include "models/plan/plan_json.h"
#include "models/records/session_reader.h"
#include "tests/support/export_sessions.h"
#include "tests/support/imported.h"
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

    static QString markdown(const QByteArrayList& sessions, bool appendix = false)
    {
        return QString::fromUtf8(markdownOf(reportOf(sessions, {.appendix = appendix}), {}));
    }

    static QStringList chartTitles(const Report& report)
    {
        QStringList titles;
        for (const ReportChart* chart : report.charts())
            titles << chart->title();
        return titles;
    }

    /// Decode speeds that guruswami-ai published for an M3 Ultra.
    static QByteArray publishedGrid()
    {
        const Import imported = importResults("model,quant,context,decode_tps\n"
                                              "Qwen 32B,F16,1K,10.4\nQwen 32B,F16,128K,5.5\nQwen 32B,Q2,1K,47.6\n"
                                              "Qwen 32B,Q2,128K,9.3\nKimi K2.5,Q4,1K,11.1\nKimi K2.5,Q4,8K,9.8\n",
                                              {.source = "post.csv", .machine = "M3 Ultra"});
        QByteArray bytes = sessionHeader();
        qint64 number = 0;
        for (RecordBody body : imported.records) {
            if (auto* run = std::get_if<RunRecord>(&body))
                run->credit = "guruswami-ai";
            bytes += serializeRecord({++number, body});
        }
        return bytes;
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
        QCOMPARE(caveats({spoiled<TrialRecord>([](auto& trial) { trial.traffic = {}; })}), {"Other clients"});
        QCOMPARE(caveats({spoiled<RunRecord>([](auto& run) { run.promptFileHash.clear(); })}), {"Random prompts"});
        QCOMPARE(caveats({spoiled<HostRecord>([](auto& host) { host.memoryPressure = 2; })}), {"Memory ran short"});
        QCOMPARE(caveats({spoiled<HostRecord>([](auto& host) { host.thermalLevel = 2; })}), {"The machine was hot"});
        QCOMPARE(caveats({spoiled<ProbeRecord>([](auto& probe) { probe.reference = {}; })}),
                 {"No reference for the hardware"});
        const QByteArray slow = spoiled<ProbeRecord>([](auto& probe) { probe.series[0].values.assign(12, 30); });
        QCOMPARE(caveats({slow}), {"Unhealthy machine"});
        QVERIFY(markdown({slow}).section("\n\n", 2, 2).startsWith("The hardware check said "));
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
        QVERIFY(markdown(versions).contains("Both ran the same plan."));
    }

    void theShortFormHasAnswersAChartAndAGridForEachModel()
    {
        const Report report = reportOf({publishedGrid()});
        QCOMPARE(std::get<ReportText>(report.blocks.front()).lines,
                 (QStringList{"Qwen 32B: Q2 decodes 4.6× as fast as F16 at 1K, and 1.7× at 128K.",
                              "Kimi K2.5: Decode falls from 11.1 tok/s at 1K to 9.8 tok/s at 8K."}));
        QCOMPARE(chartTitles(report), (QStringList{"Qwen 32B on M3 Ultra: decode speed by context",
                                                   "Kimi K2.5 Q4 on M3 Ultra: decode speed by context"}));
        const QString words = markdown({publishedGrid()});
        QStringList headings = words.split('\n').filter(QRegularExpression("^## "));
        QCOMPARE(headings, (QStringList{"## Qwen 32B", "## Kimi K2.5", "## Where the figures come from",
                                        "## What this does not prove"}));
        QCOMPARE(words.count(": decode speed, tokens per second"), 2);
    }

    void importedFiguresAreCreditedAndGainNoDigit()
    {
        QVERIFY(reportOf({publishedGrid()}).subtitle.startsWith("Source: guruswami-ai"));
        const QString words = markdown({publishedGrid()}, true);
        QVERIFY(words.contains(" 9.8 |"));
        QVERIFY(!words.contains("9.80"));
        QVERIFY(!words.contains("†"));
    }

    void theAppendixFollowsTheShortFormUnchanged()
    {
        const QString whole = markdown({soundSession()}, true);
        QVERIFY(whole.startsWith(markdown({soundSession()})));
        QVERIFY(whole.contains("## Appendix: method"));
        QVERIFY(!markdown({soundSession()}).contains("Appendix"));
    }

    void aTrialExcludedByHandIsOwnedUpToWithoutTheAppendix()
    {
        SessionBuilder builder = labelledSession({"m"});
        builder.add(
            AnnotationRecord{AnnotationKind::Exclude, builder.addTrial(trialOf({"r1", 1024}, 100)), "A backup"});
        QVERIFY(markdown({builder.bytes()}).contains("The analyst excluded 1 trial: “A backup”."));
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
        const QString words = markdown({builder.bytes()}, true);
        for (const char* reason :
             {"excluded | Part of a new prompt came from the cache: 900 of 1,024",
              "failed | The server failed: It broke.", "excluded | A trial was excluded on request: A backup ran.",
              "skipped | Left out as too slow: About 20 min.",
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
        const QString code = markdown({twinSession(plan, "studio-a").bytes()}, true).section("````", 1, 1);
        const auto read = parsePlan(code.toUtf8(), {});
        QVERIFY2(read, qPrintable(code));
        plan.contexts = {1000, 1024};
        QCOMPARE(*read, plan);
    }

    void aReportIsOfTheChosenRows()
    {
        const ExportSource source =
            sourceOf({twinSession(uncachedPlanOf({"x-Q4_0", "y-Q4_0"}, {1024, 4096}), "studio-a").bytes()});
        const auto report = buildReport(source, {.kind = ExportKind::Report, .figure = {.rows = {"r2"}}});
        QCOMPARE(chartTitles(*report), QStringList{"y Q4_0 on studio-a: decode speed by context"});
    }

    void twinsShareAChartForEachModel()
    {
        const Report report =
            reportOf({labelledSession({"x", "y"}).bytes(), labelledSession({"y", "x"}, "studio-b").bytes()});
        QCOMPARE(chartTitles(report), (QStringList{"x on studio-a and studio-b: prefill speed by context",
                                                   "y on studio-a and studio-b: prefill speed by context"}));
    }

    void manyModelsOfOneRowEachAreRanked()
    {
        QStringList labels;
        for (int row = 0; row < 30; ++row)
            labels << QString("model %1").arg(row);
        const Report report = reportOf({labelledSession(labels).bytes()});
        QCOMPARE(report.charts().size(), 1);
        QCOMPARE(std::get<BarSpec>(report.charts().first()->picture).bars.size(), 30);
    }

    void namesAndNotesStayTextInThePage()
    {
        SessionBuilder builder = labelledSession(trickyNames(), "<script>m</script>");
        builder.add(AnnotationRecord{.text = "<img src=x> %1\n# two"});
        const Report report =
            reportOf({builder.bytes()}, {.figure = {.title = "</title><i>"}, .notes = "<a href=y>", .appendix = true});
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
