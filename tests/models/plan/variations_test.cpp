#include "models/editor/settings_question.h"
#include "models/plan/default_plan.h"
#include "models/plan/plan_json.h"
#include "models/plan/revision.h"
#include "models/plan/tuning_plan.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;

class VariationsTest : public QObject {
    Q_OBJECT

    static Result<Plan> planWith(const QByteArray& fields, bool tunes = false)
    {
        const QByteArray rows = fields.contains("\"rows\"") ? "" : R"("rows": ["m.gguf"], )";
        return parsePlan(R"({"contexts": ["1K", "8K"], )" + rows + fields + "}", {}, {.tunes = tunes});
    }

    static QStringList namesIn(const Plan& plan)
    {
        QStringList names;
        for (const RowSpec& row : plan.rows)
            names << row.setup.name;
        return names;
    }

    static QStringList offersOf(const Plan& plan, const InstalledServer& server)
    {
        QStringList offers;
        for (const OfferedSetting& offer : offeredSettings(plan, server))
            offers << offer.setting.tag + ": " + offer.setting.values.join(' ') +
                          (offer.suitsGoal ? "" : " (not ticked)");
        return offers;
    }

    static Plan baselineOn(const ServerSpec& server, TuneGoal goal, const QStringList& arguments = {})
    {
        return baselinePlan({"server", server, {"m.gguf"}}, arguments, goal, 4096);
    }

    static constexpr const char* llamaHelp =
        "-ub, --ubatch-size N\n-fa, --flash-attn [on|off|auto]\n-ctk TYPE f32, f16, q8_0\n"
        "--spec-type none,ngram-simple,ngram-map-k";

private slots:
    void eachRowGetsEveryCombination()
    {
        const Plan plan = *planWith(
            R"("rows": ["a.gguf", {"id": "b.gguf", "setup": {"name": "mine", "args": ["-ub", "8", "-t", "2"]}}],
            "vary": {"args": {"-ub": [512, "2048", 512], "--no-mmap": [false, true]}})");
        QCOMPARE(namesIn(plan),
                 (QStringList{"-ub 512", "-ub 512 --no-mmap", "-ub 2048", "-ub 2048 --no-mmap", "mine -ub 512",
                              "mine -ub 512 --no-mmap", "mine -ub 2048", "mine -ub 2048 --no-mmap"}));
        QCOMPARE(plan.rows.last().setup.args, (QStringList{"-t", "2", "-ub", "2048", "--no-mmap"}));
        QCOMPARE(plan.rows.last().setup.tags, (TextMap{{"ub", "2048"}, {"no-mmap", "on"}}));
        QCOMPARE(*parsePlan(serializePlan(plan), {}), plan);
    }

    void falseTakesAFlagOutOfTheRow()
    {
        const QByteArray fields =
            R"("rows": [{"id": "m.gguf", "setup": {"args": ["--x", "-t", "2"], "env": {"MY_KEY": "secret"}}}],
                                     "vary": {"args": {"--x": [false, true]}})";
        const Plan plan = *planWith(fields);
        QCOMPARE(namesIn(plan), (QStringList{"-t 2 MY_KEY=<redacted> without --x", "-t 2 MY_KEY=<redacted> --x"}));
        QCOMPARE(plan.rows[0].setup.args, (QStringList{"-t", "2"}));
        QCOMPARE(namesIn(*planWith(fields, true)).mid(1), QStringList{"without --x"});
    }

    void valuesGoWhereTheyBelong()
    {
        const Plan plan = *planWith(R"("vary": {"args": {"-ctk -ctv": ["q8_0"]}, "env": {"A": [1]},
            "request": {"options": {"num_batch": [512]}, "speculative.n_max": [4], "label": ["12"], "cache_prompt": [false]}})");
        QCOMPARE(plan.rows.size(), 1);
        QCOMPARE(plan.rows[0].setup.args, (QStringList{"-ctk", "q8_0", "-ctv", "q8_0"}));
        QCOMPARE(plan.rows[0].setup.env, (TextMap{{"A", "1"}}));
        QCOMPARE(plan.rows[0].setup.request,
                 R"({"options":{"num_batch":512},"speculative.n_max":4,"label":"12","cache_prompt":false})");
        QCOMPARE(withOllamaOptionsInPlace(R"({"num_batch":64,"options":{"top_k":1}})"),
                 R"({"options":{"top_k":1,"num_batch":64}})");
    }

    void aSearchKeepsItsRowAsTheBaselineAndHasOneCell()
    {
        const Plan plan = *planWith(R"("launches": 1, "vary": {"args": {"-ub": [null, 2048]}})", true);
        QCOMPARE(plan.launches, 6);
        QCOMPARE(namesIn(plan), (QStringList{"defaults", "-ub 2048"}));
        QCOMPARE(plan.cellsOf(plan.rows[1]), (QList{CellKey{"r2", 8192, Mode::Uncached}}));
        QCOMPARE(*parsePlan(serializePlan(plan), {}), plan);
        QVERIFY(!plan.asksWhichIsFaster());
        QVERIFY(!checkRevision(plan, plan.rows, withTuneGoal(plan, TuneGoal::Prefill)));
        QVERIFY(!checkRevision(plan, plan.rows, withoutSearch(plan)));
    }

    void badInputNamesItsCause_data()
    {
        QTest::addColumn<QString>("fields");
        QTest::addColumn<QString>("words");
        const auto add = [](const char* words, const char* fields) { QTest::newRow(words) << fields << words; };
        add("vary is not an object", R"("vary": ["-ub"])");
        add("vary.-ub: there is no such field", R"("vary": {"-ub": [1]})");
        add("vary.args.ub is not a flag", R"("vary": {"args": {"ub": [1]}})");
        add("vary.args.-ub lists no values", R"("vary": {"args": {"-ub": "1,2"}})");
        add("a list or an object", R"("vary": {"env": {"A": [[1]]}})");
        add("holds a key", R"("vary": {"args": {"--api-key": ["a", "b"]}})");
        add("varied twice", R"("vary": {"args": {"-ctk": ["f16"], "-ctk -ctv": ["q8_0"]}})");
        add("more than 64 combinations", R"("vary": {"args": {"-a": [1,2,3,4,5], "-b": [1,2,3,4,5], "-c": [1,2,3]}})");
        add("already running", R"("servers": {"s": "127.0.0.1:1"}, "vary": {"args": {"-ub": [1]}})");
        add("own launch command", R"("vary": {"args": {"--metrics": [false]}})");
        add("too short to search for decode", R"("tune": {}, "output_tokens": 4)");
        add("at one context", R"("tune": {}, "rows": ["m.gguf", {"id": "m.gguf", "setup": "b", "contexts": [64]}])");
        add("starts from one row", R"("rows": ["a.gguf", "b.gguf"], "tune": {}, "vary": {"args": {"-ub": [1]}})");
        add("one model on one server", R"("rows": ["a.gguf", "b.gguf"], "tune": {})");
        add("nothing to try", R"("tune": {}, "vary": {"args": {"-ub": [null]}})");
        add("nothing to tune for", R"("tune": {"for": "speed"})");
        add("The budget is 0 minutes", R"("tune": {"budget_minutes": 0})");
        add("cannot confirm a winner", R"("tune": {}, "launches": 2)");
        add("measures only new prompts", R"("tune": {}, "modes": ["cold-start"])");
        add("finish_by does not go with a search", R"("tune": {}, "finish_by": "07:00")");
    }

    void badInputNamesItsCause()
    {
        QFETCH(QString, fields);
        QFETCH(QString, words);
        const auto plan = planWith(fields.toUtf8());
        QVERIFY(!plan);
        QVERIFY2(plan.error().message().contains(words), qPrintable(plan.error().message()));
    }

    void aServerOffersWhatItsVersionHas()
    {
        QCOMPARE(offersOf(baselineOn(launchedLlamaServer(), TuneGoal::Decode), {llamaHelp}),
                 (QStringList{"micro-batch: 256 1024 2048 4096 (not ticked)", "flash attention: off",
                              "cache type: q8_0", "speculation: ngram-simple"}));
        QCOMPARE(offersOf(baselineOn(launchedLlamaServer(), TuneGoal::Prefill, {"--ubatch-size", "256"}),
                          {"-ub N\n-fa, --flash-attn  enable Flash Attention"}),
                 QStringList{"micro-batch: 512 1024 2048 4096"});
        QCOMPARE(
            offersOf(baselineOn(launchedMlxServer(), TuneGoal::Ttft), {"--prefill-step-size N --num-draft-tokens N"}),
            QStringList{"prefill step: 512 1024 4096"});
        QCOMPARE(helpCommandOf(
                     baselineOn({.launch = {"python", "-m", "mlx_lm.server", "--port", "{port}"}}, TuneGoal::Decode)),
                 (QStringList{"python", "-m", "mlx_lm.server", "--help"}));
    }

    void anAttachedServerOffersOnlyWhatARequestCanChange()
    {
        const Plan attached = baselineOn({.url = "http://127.0.0.1:1"}, TuneGoal::Prefill);
        QCOMPARE(offersOf(attached, {.dialect = "ollama"}), QStringList{"batch: 256 1024 2048 4096"});
        QCOMPARE(offersOf(attached, {.dialect = "llama-server"}), QStringList());
    }

    void offeredCombinationsCanAllStart()
    {
        const Plan baseline = baselineOn(launchedLlamaServer(), TuneGoal::Prefill);
        const Plan plan = *planOfSearch(baseline, *parseOtherSettings("-ub 4096 -fa=off -ctv q8_0"));
        QCOMPARE(namesIn(plan), (QStringList{"defaults", "-ctv q8_0", "-fa off", "-ub 4096 -b 4096",
                                             "-ub 4096 -ctv q8_0 -b 4096", "-ub 4096 -fa off -b 4096"}));
        QCOMPARE(outputChangesOf(plan, plan.rows[1]), (TextMap{{"-ctv", "q8_0"}}));
        QVERIFY(outputChangesOf(plan, plan.rows[2]).isEmpty());
    }
};

TWINBENCH_SUITE(VariationsTest)
#include "variations_test.moc"
