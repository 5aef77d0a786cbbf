#pragma once

#include "tests/desktop/window_fixture.h"
#include "tests/support/played_tools.h"

namespace twinbench::test {

/// What the GPU shows to ioreg and macmon.
struct GpuState {
    double activeShare = 0;
    int megahertz = 0;
    double watts = 0;
};

/// How a stand-in Mac behaves. The default is an idle, healthy one after a plain bootstrap, which installs no MLX.
struct MacScript {
    /// How long llama-server's first start compiles shaders.
    int compileSeconds = 0;
    bool listsDevices = true;
    bool macmonAnswers = true;
    GpuState atRest;
    GpuState atWork{1, 1398, 60};
    /// With this, it has MLX.
    std::optional<int> matmulGflops;
    /// From a prompt of this length on, llama-server answers "Compute error." to everything.
    std::optional<int> outOfMemoryAt;
};

/// Plays a Mac Studio with an M2 Ultra and 64 GiB, by scripts in the place of its tools, for as long as it exists.
class StandInMac {
public:
    /// What Metal gives the GPU by default: three quarters of the memory.
    static constexpr qint64 gpuMemoryMib = 49'152;

    StandInMac(const WindowFixture& app, const MacScript& script);
    Q_DISABLE_COPY_MOVE(StandInMac)
    ~StandInMac();

    /// As the sysctl does.
    void setGpuMemory(qint64 mib) const;
    /// The command line of each llama-server that has served a model.
    QStringList launches() const;

private:
    void playSystemTools(const MacScript& script) const;
    void playProbes(const MacScript& script);
    void playLlamaServer(const MacScript& script) const;

    QString m_root;
    std::optional<PlayedCpuProbe> m_cpuProbe;
};

/// What the stand-in's llama-server runs.
int serveAsMetalServer(const QStringList& arguments);

} // namespace twinbench::test
