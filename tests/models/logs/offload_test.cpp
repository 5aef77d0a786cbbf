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
