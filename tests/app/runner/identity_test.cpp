#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QJsonArray>
#include <QTest>

#include <atomic>

namespace twinbench::test {

class IdentityTest : public QObject {
    Q_OBJECT

    /// A server of two models whose events name what `nameFor` returns.
    static Script naming(const std::function<QByteArray(const Completion&)>& nameFor)
    {
        return {.models = {"org/small-Q4_0.gguf", "org/large-Q8_0.gguf"},
                .alter = [=](const Completion& completion, Reply& reply) {
                    for (Piece& piece : reply.pieces)
                        piece.bytes.replace("data: {", "data: {\"model\":\"" + nameFor(completion) + "\",");
                }};
    }

    static Plan smallModelOn(const ScriptedServer& server)
    {
        Plan plan = planFor(server.url(), {256, 4096, 8192}, "org/small-Q4_0.gguf");
        plan.modes = {Mode::Uncached};
        plan.trials = 2;
        return plan;
    }

    /// A server that goes on under its alias with other weights, from the request after its first trial at 300 tokens.
    struct SwappingServer {
        std::atomic_int requestsSinceTrial = -1;
        std::atomic_bool restored = false;
        ScriptedServer server{
            {.alter =
                 [this](const Completion& completion, Reply&) {
                     if (completion.promptTokens == 300 || requestsSinceTrial >= 0)
                         ++requestsSinceTrial;
                 },
             .route = [this](const Request& request) -> std::optional<Reply> {
                 if (request.path != "/v1/models")
                     return std::nullopt;
                 const char* root = requestsSinceTrial > 0 && !restored ? "/m/b" : "/m/a";
                 return Reply::json({{"data", QJsonArray{QJsonObject{{"id", "alias"}, {"root", root}}}}});
             }}};

        Plan plan() const
        {
            Plan plan = planFor(server.url(), {300});
            plan.modes = {Mode::Uncached};
            plan.trials = 3;
            return plan;
        }
    };

private slots:
    void repliesFromAnotherListedModelFailAndNameIt()
    {
        const ScriptedServer server(naming([](const Completion&) { return "org/large-Q8_0.gguf"; }));
        const SweepRun sweep(smallModelOn(server));
        QCOMPARE(sweep.cell(256).roundsAccepted, 0);
        const Finding finding = sweep.cell(256).rounds.at(0).findings().first();
        QCOMPARE(finding.code, FindingCode::OtherModel);
        QVERIFY(finding.detail.contains("org/large-Q8_0.gguf"));
        QVERIFY(sweep.cell(8192).rounds.empty());
        QVERIFY(sweep.cell(8192).hasFailed());
    }

    void anotherModelForLongPromptsCostsOnlyThose()
    {
        const ScriptedServer server(naming([](const Completion& completion) {
            return completion.promptTokens >= 4096 ? "large-Q8_0" : "org/small-Q4_0.gguf";
        }));
        const SweepRun sweep(smallModelOn(server));
        QCOMPARE(sweep.cell(256).roundsAccepted, 2);
        QCOMPARE(sweep.cell(4096).roundsDropped, 2);
        QVERIFY(hasCode(sweep.cell(4096).findings, FindingCode::OtherModel));
        QVERIFY(sweep.cell(8192).hasFailed());
    }

    void pathOrAliasIsNoAlarm()
    {
        for (const char* name : {"small-Q4_0", "/models/org/small-Q4_0.gguf", "gpt-3.5-turbo"}) {
            const ScriptedServer server(naming([=](const Completion&) { return name; }));
            QCOMPARE(SweepRun(smallModelOn(server)).cell(8192).roundsAccepted, 2);
        }
    }

    void weightsSwappedInACoolDownCostOnlyTheTrialAfterIt()
    {
        SwappingServer swapping;
        Plan plan = swapping.plan();
        plan.cooldownS = 0.001;
        SweepRun sweep(plan);
        QCOMPARE(sweep.cell(300).roundsAccepted, 1);
        QCOMPARE(sweep.cell(300).roundsDropped, 1);
        QCOMPARE(sweep.cell(300).skip.value().code, FindingCode::OtherModel);
        QVERIFY2(sweep.warnings.contains("weights from “/m/a” to “/m/b”"), qPrintable(sweep.warnings));

        sweep.resume();
        QCOMPARE(sweep.cell(300).roundsAccepted, 1);
        swapping.restored = true;
        sweep.resume();
        QCOMPARE(sweep.cell(300).roundsAccepted, 3);
    }

    void swapWithoutABreakIsFoundAtTheEndOfTheRow()
    {
        SwappingServer swapping;
        const SweepRun sweep(swapping.plan());
        // The first trial stands only if a slow machine made a break after it, and so a check.
        QCOMPARE_LE(sweep.cell(300).roundsAccepted, 1);
        QVERIFY(hasCode(sweep.cell(300).rounds.back().findings(), FindingCode::OtherModel));
    }
};

TWINBENCH_SUITE(IdentityTest)

} // namespace twinbench::test

#include "identity_test.moc"
