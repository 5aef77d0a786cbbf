#pragma once

#include "models/records/records.h"

namespace twinbench::test {

/// Twenty samples over four seconds, each within about 1% of the value.
inline ProbeSeries steadySeries(Microbenchmark microbenchmark, double value, bool onGpu, double startSeconds = 0)
{
    ProbeSeries series{
        .microbenchmark = microbenchmark, .kind = "test kind", .onGpu = onGpu, .startSeconds = startSeconds};
    for (int index = 0; index < 20; ++index) {
        series.values.push_back(value * (1 + 0.01 * (index * 7 % 3 - 1)));
        series.endSeconds.push_back(startSeconds + 0.2 * (index + 1));
    }
    return series;
}

/// How many times slower than a healthy M3 Ultra.
struct Slowdown {
    double gpu = 1;
    double cpu = 1;
    double bandwidth = 1;
};

/// The probe of an otherwise idle M3 Ultra. With slowdowns of 3.3 and 2.4, MLX gives 7.23 TFLOP/s on the GPU and 3.10
/// on the CPU. The CPU is measured in the first four seconds, and the GPU from second 5 to second 9.
inline ProbeRecord studioProbe(Slowdown slow = {}, int day = 1, const QString& name = "studio-a")
{
    ProbeRecord probe;
    probe.startedAt = QDateTime::fromString("2026-03-01T12:00:00.000Z", Qt::ISODateWithMs).addDays(day - 1);
    probe.machine = {name, "Apple M3 Ultra", 32, 256LL << 30, "macOS 26.2 (25C56)", 80, "automatic"};
    probe.series = {steadySeries(Microbenchmark::GpuMatmul, 7230 * 3.3 / slow.gpu, true, 5),
                    steadySeries(Microbenchmark::GpuBandwidth, 620 / slow.bandwidth, true, 9),
                    steadySeries(Microbenchmark::MlxCpuMatmul, 3100 * 2.4 / slow.cpu, false, 13),
                    steadySeries(Microbenchmark::CpuMatmul, 4000 / slow.cpu, false),
                    steadySeries(Microbenchmark::CpuBandwidth, 250 / slow.bandwidth, false, 1)};
    for (int second = 1; second <= 10; ++second) {
        probe.host.push_back({.at = probe.startedAt.addSecs(second),
                              .spanMs = 1000,
                              .otherCores = 0.1,
                              .memoryPressure = 0,
                              .availableBytes = 57'000'000'000,
                              .swappedBytes = 0,
                              .thermalLevel = 0});
    }
    return probe;
}

inline ProbeRecord besideHealthyTwin(ProbeRecord probe)
{
    probe.reference = {"studio-b", true, studioProbe().series};
    return probe;
}

inline ProbeRecord wedgedProbe(int day = 2)
{
    return besideHealthyTwin(studioProbe({3.3, 2.4, 1}, day));
}

} // namespace twinbench::test
