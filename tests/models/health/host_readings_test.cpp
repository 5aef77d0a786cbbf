#include "models/health/readings/gpu_telemetry.h"
#include "models/health/readings/linux_text.h"
#include "models/health/readings/load_ledger.h"
#include "models/health/readings/macos_text.h"
#include "models/health/readings/process_names.h"
#include "tests/support/gpu_totals.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class HostReadingsTest : public QObject {
    Q_OBJECT

    /// Process 10 is Twinbench, which runs a server under a guard process. Processes 20 and 30 are unrelated.
    static LoadLedger startedLedger(OwnProcesses own)
    {
        LoadLedger ledger;
        ledger.setOwn(own);
        ledger.noteProcesses({{10, 1, "twinbench", 5},
                              {11, 10, "twinbench"},
                              {12, 11, "server", 50},
                              {20, 1, "ffmpeg", 100},
                              {30, 1, "ollama", 7, 0, 9'000'000'000, 5}},
                             true, 1);
        ledger.closeSpan({.busySeconds = 1000}, 1);
        return ledger;
    }

private slots:
    void readsMacText()
    {
        const MemoryCounters memory =
            parseVmStat("Mach Virtual Memory Statistics: (page size of 16384 bytes)\nPages free:   10.\n"
                        "Pages wired down:  7.\nPages purgeable: 1.\nFile-backed pages: 100.\n"
                        "Swapins:   5000000000.\nSwapouts:  2.\n");
        QCOMPARE(memory.availableBytes, 111 * 16384);
        QCOMPARE(memory.wiredBytes, 7 * 16384);
        QCOMPARE(memory.swappedBytes, 5'000'000'002 * 16384);
        QCOMPARE(parsePowerMode(" sleep  0\n powermode   2\n"), "high");
        QCOMPARE(parsePowerMode(" lowpowermode  1\n"), "low");
        const GpuRegistry gpu = parseIoreg(
            R"re({"In use system memory (driver)"=0,"Device Utilization %"=40,"In use system memory"=12} "gpu-core-count" = 76)re");
        QCOMPARE(gpu.bytesInUse, 12);
        QCOMPARE(gpu.utilisation, 0.4);
        QCOMPARE(gpu.cores, 76);
        const QString profile =
            "Graphics/Displays:\n\n  Chipset Model: Apple M2 Ultra\n  Bus: Built-In\n  Total Number of Cores: 76\n\n"
            "Hardware:\n\n  Chip: Apple M2 Ultra\n  Total Number of Cores: 24 (16 performance and 8 efficiency)\n"
            "  Memory: 192 GB\n  Serial Number (system): SECRET\n  Hardware UUID: SECRET\n  Provisioning UDID: "
            "SECRET\n";
        QVERIFY(parseSystemProfiler(profile) == (MachineIdentity{{}, "Apple M2 Ultra", 24, 192LL << 30, {}, 76}));
        QVERIFY(!withoutSerialNumbers(profile + " -InternalBattery-0 (id=SECRET) 80%").contains("SECRET"));
        QVERIFY(withoutSerialNumbers(profile).contains("192 GB"));
        QCOMPARE(macPressureLevel(4), 2);

        const auto processes =
            parsePs("  501     1  -5 125:03.50  2048 /Applications/LM Studio.app/Contents/MacOS/LM Studio\n"
                    "    7     0   0 1-02:00:01    16 launchd\nrubbish\n");
        QCOMPARE(processes.size(), size_t{2});
        QCOMPARE(processes[0].name, "LM Studio");
        QCOMPARE(processes[0].cpuSeconds, 7503.5);
        QCOMPARE(processes[0].nice, short{-5});
        QCOMPARE(processes[1].cpuSeconds, 93'601.0);
    }

    void readsLinuxText()
    {
        const HostCounters counters =
            parseProc({"cpu  100 20 30 9000 500 4 6 77 0 0\ncpu0 1 1 1 1 1 1 1\n", "1.25 0.5 0.1 1/2 3",
                       "MemTotal: 9 kB\nMemAvailable:   4 kB\n", "pswpin 1\npswpout 2\n",
                       "some avg10=12.00 avg60=0\nfull avg10=1.00 avg60=0\n"},
                      {});
        QCOMPARE(*counters.busySeconds, 1.6);
        QCOMPARE(counters.load, 1.25);
        QCOMPARE(counters.memory.availableBytes, 4096);
        QCOMPARE(counters.memory.swappedBytes, 3 * 4096);
        QCOMPARE(counters.memoryPressure, 1);
        const auto process =
            parseProcessStat("42 (a) b (c) S 7 1 1 0 -1 0 0 0 0 0 150 50 30 20 20 5 1 0 9 999 3 0", {});
        QCOMPARE(process->name, "a) b (c");
        QCOMPARE(process->parent, 7);
        QCOMPARE(process->cpuSeconds, 2.0);
        QCOMPARE(process->childSeconds, 0.5);
        QCOMPARE(process->nice, short{5});
        QCOMPARE(process->memoryBytes, 3 * 4096);
    }

    void readsGpuMeters()
    {
        QCOMPARE(meterLine(R"({"gpu_freq_mhz":0,"gpu_usage":[900,0.4],"gpu_power":0.0,"gpu_active_ratio":0.0})"),
                 "1: 0 0 0 -");
        QCOMPARE(meterLine(R"({"gpu_usage":[900,0.4],"gpu_power":12.5})"), "1: 900 12.5 - -");
        QCOMPARE(meterLine("1980, [N/A], 97\n"), "1: 1980 - 0.97 -");
        QCOMPARE(totals(parsePowermetrics(
                     "*** Sampled system activity (Mon Jan  5 10:00:00 2026 -0800) (1001.20ms elapsed) ***\n"
                     "GPU Power: 9 mW\nCurrent pressure level: Heavy\nGPU active frequency: 700 MHz\n"
                     "GPU active residency:   .50% (396 MHz: .01%)\nGPU Power: 2500 mW\n")),
                 "1: 700 2.5 0.005 2");
        const auto plist = parsePowermetrics(
            "<plist><key>timestamp</key><date>2026-01-05T18:00:00Z</date><key>freq_hz</key><real>2e9</real>"
            "<key>gpu_power</key>\n<real>500</real><key>gpu</key><dict><key>freq_hz</key><real>1300</real>"
            "<key>idle_ratio</key><real>0.25</real></dict></plist>");
        QCOMPARE(totals(plist), "1: 1300 0.5 0.75 -");
        QCOMPARE(plist[0].at.toSecsSinceEpoch(), 1'767'636'000);
    }

    void rubbishIsUnavailableNeverZero()
    {
        for (const char* rubbish :
             {"", "a, b, c", "{}", R"({"gpu_power":"high","gpu_freq_mhz":-4})", "nan, inf, -1", "\xff\xfe)("}) {
            QCOMPARE(meterLine(rubbish), "none");
            QVERIFY(parsePowermetrics(rubbish).empty());
            QVERIFY(parsePs(rubbish).empty());
            QVERIFY(!parseProcessStat(rubbish, {}));
            QVERIFY(!parseVmStat(rubbish).wiredBytes);
            QVERIFY(!parseIoreg(rubbish).utilisation);
            QVERIFY(parsePowerMode(rubbish).isEmpty());
            const HostCounters counters = parseProc({rubbish, rubbish, rubbish, rubbish, rubbish, rubbish}, {});
            QVERIFY(!counters.busySeconds);
            QVERIFY(!counters.load);
            QVERIFY(!counters.memoryPressure);
            QVERIFY(!counters.memory.swappedBytes);
        }
    }

    void namesScriptsButNoArguments()
    {
        QCOMPARE(scriptName("Python", {"/opt/Python.app/Python", "-u", "-m", "mlx_lm.server", "--key", "k"}),
                 "mlx_lm.server");
        QCOMPARE(scriptName("python3", {"python3", "/home/me/train.py"}), "train.py");
        QCOMPARE(scriptName("python3", {"python3", "-c", "secret"}), "python3");
        QVERIFY(isInferenceServer("mlx_lm.server"));
        QVERIFY(isInferenceServer("LM Studio Helper"));
        QVERIFY(!isInferenceServer("exodus"));
    }

    void theServersOwnLoadIsNotBusy()
    {
        LoadLedger ledger = startedLedger({10});
        ledger.noteProcesses({{12, 11, "server", 56}, {20, 1, "ffmpeg", 101.5}}, false, 2);
        const HostRecord reading = ledger.reading({.busySeconds = 1007.6}, 2);
        QCOMPARE(reading.ownCores, 6.0);
        QCOMPARE(reading.otherCores, 1.6);
        QVERIFY(reading.processes == (std::vector<ProcessReading>{{20, "ffmpeg", 1.5}}));
        QCOMPARE(ledger.residentServers().at(0).name, "ollama");
    }

    void aServerThatEndsOrBeginsIsStillOurs()
    {
        LoadLedger ledger = startedLedger({10});
        ledger.noteEnded(12);
        ledger.noteProcesses({{11, 10, "twinbench", 0, 52}, {13, 11, "server", 1}}, false, 2);
        QCOMPARE(ledger.reading({.busySeconds = 1003}, 2).otherCores, 0.0);
        QCOMPARE(ledger.reading({.busySeconds = 1004}, 2).otherCores, 1.0);
    }

    void theShaderCompilerWorksForUs()
    {
        LoadLedger ledger = startedLedger({10});
        ledger.noteProcesses(parsePs("  50  1  0  0:04.00  9000 /System/Library/XPCServices/MTLCompilerService\n"),
                             false, 2);
        QCOMPARE(ledger.reading({.busySeconds = 1004}, 2).otherCores, 0.0);
    }

    void anotherServerBesideTheAttachedOneIsNotOurs()
    {
        LoadLedger ledger = startedLedger({10, 30, true});
        ledger.noteProcesses({{60, 1, "llama-server", 0.87}}, false, 2);
        const HostRecord reading = ledger.reading({.busySeconds = 1000.87}, 2);
        QCOMPARE(reading.otherCores, 0.87);
        QCOMPARE(reading.processes.at(0).name, "llama-server");
    }

    void anAttachedServerIsOursOnlyIfItCanBeToldApart()
    {
        LoadLedger ledger = startedLedger({10, 30, true});
        ledger.noteProcesses({{30, 1, "ollama", 7, 0, 1, 5}, {31, 30, "runner", 4}}, false, 2);
        QCOMPARE(ledger.reading({.busySeconds = 1004}, 2).otherCores, 0.0);
        QCOMPARE(ledger.reading({.busySeconds = 1004}, 2).serverNice, short{5});

        ledger.setOwn({10, std::nullopt, true});
        ledger.noteProcesses({{10, 1, "twinbench", 5}, {40, 1, "unknown", 4}}, true, 3);
        ledger.closeSpan({.busySeconds = 1004}, 3);
        QVERIFY(!ledger.reading({.busySeconds = 1008}, 4).otherCores);
    }
};

TWINBENCH_SUITE(HostReadingsTest)

#include "host_readings_test.moc"
