#include "models/predict/memory_need.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class MemoryNeedTest : public QObject {
    Q_OBJECT

    static constexpr qint64 gib = 1 << 30;
    static constexpr int k = 1024;

    /// A Mac of 64 GiB, of which the GPU gets 48. The weights take 40 GiB, and 4K tokens take one more.
    static MemoryBudget budget(const QStringList& arguments = {}, const TextMap& environment = {})
    {
        ServerRecord server;
        server.shape.kvBytesPerToken = gib / (4 * k);
        server.weightsBytes = 40 * gib;
        server.arguments = QStringList{"/opt/homebrew/bin/llama-server"} + arguments;
        MachineIdentity machine;
        machine.memoryBytes = 64 * gib;
        machine.gpuMemoryBytes = 48 * gib;
        return budgetOf(server, machine, environment);
    }

private slots:
    void metalsLimitDecidesAndTheAdviceLeavesRoom()
    {
        QVERIFY(!budget().excess(28 * k, 1));
        QCOMPARE(budget().excess(40 * k, 1)->detail,
                 "42.9 GB of weights and 10.7 GB of KV cache exceed the GPU's share of memory. Metal lets the GPU use "
                 "51.5 GB; "
                 "“sudo sysctl iogpu.wired_limit_mb=52736” raises that until the Mac restarts.");
        // No setting helps beyond the machine's memory.
        QVERIFY(!budget().excess(80 * k, 1)->detail.contains("sysctl"));
    }

    void anUnknownLimitRefusesNothing()
    {
        MemoryBudget unknown = budget();
        unknown.machine.gpuMemoryBytes.reset();
        QVERIFY(!unknown.excess(40 * k, 1));
    }

    void metalsLimitHoldsWhereTheMachinesMemoryIsUnknown()
    {
        MemoryBudget partial = budget();
        partial.machine.memoryBytes.reset();
        QVERIFY(partial.excess(40 * k, 1));
    }

    void aModelThatIsSplitOnPurposeIsTried()
    {
        QVERIFY(!budget({"-ngl", "20"}).excess(40 * k, 1));
        QVERIFY(!budget({"--cpu-moe"}).excess(40 * k, 1));
        QVERIFY(budget({"-ngl", "99"}).excess(40 * k, 1));
    }

    void buffersAndHelperModelsCount()
    {
        QCOMPARE(budget({"-ub", "4096"}).excess(28 * k, 1)->detail.section(" exceed", 0, 0),
                 "42.9 GB of weights, 7.52 GB of KV cache and about 4.29 GB of buffers");
        MemoryBudget withDraft = budget();
        withDraft.helperWeightsBytes = gib;
        QVERIFY(withDraft.excess(28 * k, 1));
    }

    void theCacheTypeCanComeFromTheEnvironmentButArgumentsWin()
    {
        const TextMap halved{{"LLAMA_ARG_CACHE_TYPE_K", "q8_0"}, {"LLAMA_ARG_CACHE_TYPE_V", "q8_0"}};
        QVERIFY(!budget({}, halved).excess(40 * k, 1));
        QVERIFY(budget({"-ctk", "f16", "-ctv", "f16"}, halved).excess(40 * k, 1));
    }

    void ollamasCacheTypeCounts()
    {
        QCOMPARE(budget({}, {{"OLLAMA_KV_CACHE_TYPE", "q8_0"}}).cacheBytes(4 * k), gib * 8.5 / 16);
    }

    void anArchitectureThatIsNotUnderstoodSkipsNoTier()
    {
        MemoryBudget unknown = budget();
        unknown.shape = {};
        unknown.logged = {.cacheBytes = 40 * gib, .cacheTokens = 4 * k};
        const Plan plan{.contexts = {k, 1024 * k}};
        QCOMPARE(withFittingTiers(plan, {}, unknown).contexts, plan.contexts);
        QCOMPARE(withFittingTiers(plan, {}, budget()).contexts, QList{k});
    }

    void loggedSizesComeBeforeTheEstimate()
    {
        MemoryBudget told = budget();
        told.slotCount = 2;
        told.logged = {.cacheBytes = gib, .cacheTokens = 16 * k};
        QCOMPARE(told.cacheBytes(8 * k), 0.5 * gib);
        QCOMPARE(told.cacheBytes(80 * k), 5.0 * gib);
        QVERIFY(!told.excess(80 * k, 1));
        told.logged.bufferBytes = 4 * gib;
        QVERIFY(told.excess(80 * k, 1));

        // A surplus is shared out within the window, and does not grow beyond it.
        told.logged.cacheBytes = 6 * gib;
        QCOMPARE(told.cacheBytes(4 * k), 1.5 * gib);
        QCOMPARE(told.cacheBytes(8 * k), 3.0 * gib);
        QCOMPARE(told.cacheBytes(80 * k), 21.0 * gib);
    }

    void aLookupTableCanStayOnDisk()
    {
        MemoryBudget withTable = budget();
        withTable.shape.lookupTableBytes = 10 * gib;
        QVERIFY(!withTable.excess(68 * k, 1));
        QVERIFY(withTable.excess(72 * k, 1));
    }

    void mlxLmKeepsEarlierCaches()
    {
        MemoryBudget mlx = budget();
        mlx.isLlamaCpp = false;
        mlx.arguments = {"mlx_lm.server", "--prompt-cache-size", "8"};
        QVERIFY(!mlx.excess(10 * k, 1));
        QCOMPARE(mlx.excess(12 * k, 1)->detail.section(" exceed", 0, 0),
                 "42.9 GB of weights and 9.66 GB of KV cache (with 2 earlier prompts kept by --prompt-cache-size)");
        mlx.arguments += QStringList{"--prompt-cache-bytes", "1G"};
        QVERIFY(!mlx.excess(12 * k, 1));
    }

    void mlxLmQuantisesItsCacheOnlyFromItsStart()
    {
        const MemoryBudget late = budget({"--kv-bits", "4", "--quantized-kv-start", "5000"});
        QCOMPARE(late.cacheBytes(4 * k), 1.0 * gib);
        QCOMPARE(late.cacheBytes(8 * k), 2 * gib * 4.5 / 16);
    }

    void aSlidingWindowIsWholeWithSwaFullAndCopiedWithout()
    {
        ModelShape shape;
        shape.kvBytesPerToken = 100;
        shape.slidingKvBytesPerToken = gib / k;
        shape.slidingWindow = k;
        QCOMPARE(kvCacheBytes(shape, 8 * k, {}), 800.0 * k + gib);
        QCOMPARE(kvCacheBytes(shape, 8 * k, {"--swa-full"}), 800.0 * k + 8.0 * gib);

        // At 128K there are 18 checkpoints of 1 GiB each.
        MemoryBudget sliding = budget();
        sliding.shape = shape;
        QVERIFY(sliding.excess(128 * k, 1));
        sliding.arguments << "--ctx-checkpoints"
                          << "4";
        QVERIFY(!sliding.excess(128 * k, 1));
    }
};

TWINBENCH_SUITE(MemoryNeedTest)

} // namespace twinbench::test

#include "memory_need_test.moc"
