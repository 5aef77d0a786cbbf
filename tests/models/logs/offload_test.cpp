#include "models/health/readings/gpu_devices.h"
#include "models/logs/parse/logged_offload.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class OffloadTest : public QObject {
    Q_OBJECT

    const QString m_metal = "I device_info:\nI   - MTL0    : Apple M4 Max (98304 MiB, 98303 MiB free)\n";
    const QString m_fitting = "I common_init_result: fitting params to device memory ...\n";

private slots:
    void theDeviceListNamesMetalsLimit()
    {
        const QString blas = "Available devices:\n  BLAS: Accelerate (0 MiB, 0 MiB free)\n";
        QVERIFY(!firstGpuIn(blas));
        QCOMPARE(firstGpuIn(blas + "  MTL0: Apple M3 Ultra (475136 MiB, 475135 MiB free)\n")->memoryBytes,
                 qint64{475'136} << 20);
        QVERIFY(firstGpuIn("  Metal: Apple M1 (10922 MiB, 10922 MiB free)\n")->isMetal());
    }

    void theRealLoadCountsAndNeitherARehearsalNorTheDraftModel()
    {
        const QString log = m_metal + m_fitting +
                            "offloaded 49/49 layers to GPU\nfitting params to free memory took 0.3 seconds\n"
                            "offloaded 40/49 layers to GPU\noffloaded 25/25 layers to GPU\n";
        QCOMPARE(readOffload(log, {}, 49), (Offload{40, 49}));
    }

    void expertsOnTheCpuHideBehindAFullCountOfLayers()
    {
        const QString log = m_metal +
                            "MTL0 (Apple M4 Max): 49 layers (12 overflowing)\nfitting params to free memory took 1 s\n"
                            "offloaded 49/49 layers to GPU\n";
        QVERIFY(readOffload(log, {}, 49).tensorsOnCpu);
        QVERIFY(readOffload(m_metal, {"-ncmoe", "8"}, 49).tensorsOnCpu);
    }

    void sizesAreThoseOfTheRealLoad()
    {
        const auto load = [](const QString& tokens, const QString& cache, const QString& compute) {
            return "I llama_context: n_ctx         = " + tokens + "\nI llama_context: n_ctx_seq     = 16\n" +
                   "I llama_kv_cache:       MTL0 KV buffer size = " + cache + " MiB\n" +
                   "I sched_reserve:       MTL0 compute buffer size =   " + compute + " MiB\n";
        };
        const QString log = load("131072", "0.00", "900.00") + "fitting params to free memory took 0.3 seconds\n" +
                            load("8192", "1024.00", "300.00") +
                            "I llama_kv_cache:       MTL0 KV buffer size =    40.00 MiB\n"
                            "I llama_memory_recurrent:       MTL0 RS buffer size =    50.00 MiB\n"
                            "I sched_reserve:       MTL0 compute buffer size =   300.00 MiB\n"
                            "I sched_reserve:        CPU compute buffer size =    20.00 MiB\n";
        QCOMPARE(readLoggedMemory(log), (LoggedMemory{1064 << 20, 8192, 350 << 20}));
        QCOMPARE(readLoggedMemory(log + load("8192", "64.00", "100.00")), (LoggedMemory{1064 << 20, 8192, 514 << 20}));
        QCOMPARE(readLoggedMemory(load("131072", "0.00", "900.00")), LoggedMemory());
        QCOMPARE(readLoggedMemory(m_metal), LoggedMemory());
    }

    void ollamasOwnEngineTellsItsSizes()
    {
        const QString log =
            R"(level=INFO source=runner.go:1 msg=load request="{Operation:commit Parallel:1 KvSize:4096 GPULayers:9}")"
            "\n"
            R"(level=DEBUG source=device.go:1 msg="kv cache" device=Metal size="9.0 GiB")"
            "\n"
            R"(level=INFO source=device.go:1 msg="kv cache" device=Metal size="1.5 GiB")"
            "\n"
            R"(level=INFO source=device.go:2 msg="compute graph" device=Metal size="120.0 MiB")";
        QCOMPARE(readLoggedMemory(log), (LoggedMemory{1536 << 20, 4096, 120 << 20}));
    }

    void aQuietLogIsReadWithTheArguments()
    {
        QCOMPARE(readOffload(m_metal, {}, 49), (Offload{49, 49}));
        QCOMPARE(readOffload(m_metal + m_fitting, {"-ngl", "20"}, 49), (Offload{20, 49}));
        QCOMPARE(readOffload(m_metal + m_fitting, {}, 49), (Offload{.layers = 49, .untold = true}));
        QCOMPARE(readOffload("I device_info:\nI   - CPU : Apple M4 Max (131072 MiB, 131072 MiB free)\n", {}, 49),
                 (Offload{0, 49}));
        QCOMPARE(readOffload("another server's log\n", {}, 49), Offload());
    }
};

TWINBENCH_SUITE(OffloadTest)

} // namespace twinbench::test

#include "offload_test.moc"
