#include "models/health/chip_table.h"

namespace twinbench {
namespace {

struct ChipRow {
    const char* name;
    int fewestGpuCores;
    int mostGpuCores;
    double leastBandwidth;
    double mostBandwidth;
    /// The peak with all GPU cores, which is the same in fp16 and fp32. Some published tables double it for fp16;
    /// against those, every machine would look too slow. 0 where there is no single figure.
    double peakTflops;
};

constexpr std::array chipRows{ChipRow{"M1", 7, 8, 68, 68, 2.6},          ChipRow{"M1 Pro", 14, 16, 200, 200, 5.2},
                              ChipRow{"M1 Max", 24, 32, 400, 400, 10.4}, ChipRow{"M1 Ultra", 48, 64, 800, 800, 21},
                              ChipRow{"M2", 8, 10, 100, 100, 3.6},       ChipRow{"M2 Pro", 16, 19, 200, 200, 6.8},
                              ChipRow{"M2 Max", 30, 38, 400, 400, 13.5}, ChipRow{"M2 Ultra", 60, 76, 800, 800, 27.2},
                              ChipRow{"M3", 8, 10, 100, 100, 3.5},       ChipRow{"M3 Pro", 14, 18, 150, 150, 6.4},
                              ChipRow{"M3 Max", 30, 40, 300, 400, 14.2}, ChipRow{"M3 Ultra", 60, 80, 819, 819, 28.4},
                              ChipRow{"M4", 8, 10, 120, 120, 4.0},       ChipRow{"M4 Pro", 16, 20, 273, 273, 8.1},
                              ChipRow{"M4 Max", 32, 40, 410, 546, 16.2}, ChipRow{"M5", 8, 10, 153, 153, 0},
                              ChipRow{"M5 Pro", 16, 20, 307, 307, 0},    ChipRow{"M5 Max", 32, 40, 460, 614, 0}};

} // namespace

std::optional<ChipBand> chipBand(const MachineIdentity& machine)
{
    constexpr double leastShareOfPeak = 0.6;
    for (const ChipRow& row : chipRows) {
        if (machine.chip != QString("Apple ") + row.name)
            continue;
        const int fewest = machine.gpuCores.value_or(row.fewestGpuCores);
        const int most = machine.gpuCores.value_or(row.mostGpuCores);
        const auto bandwidth = [&](int cores) {
            return cores < row.mostGpuCores ? row.leastBandwidth : row.mostBandwidth;
        };
        const double gflopsPerCore = row.peakTflops * 1000 / row.mostGpuCores;
        ChipBand band{.gigabytesPerSecond = {leastShareOfPeak * bandwidth(fewest), bandwidth(most)}};
        if (gflopsPerCore > 0)
            band.gflops = Interval{leastShareOfPeak * gflopsPerCore * fewest, gflopsPerCore * most};
        return band;
    }
    return std::nullopt;
}

} // namespace twinbench
