#include "tests/desktop/health/stand_in_mac.h"

#include "app/health/mlx_python.h"
#include "app/storage/files.h"
#include "app/storage/model_files.h"
#include "models/plan/secrets.h"
#include "tests/support/scripted_server.h"

#include <QDir>
#include <QJsonArray>

#include <atomic>

namespace twinbench::test {
namespace {

QByteArray printing(const QString& lines)
{
    return "cat <<'END'\n" + lines.toUtf8() + "\nEND";
}

QByteArray macmonLine(const GpuState& gpu)
{
    return QString(R"({"gpu_active_ratio":%1,"gpu_freq_mhz":%2,"gpu_power":%3})")
        .arg(gpu.activeShare)
        .arg(gpu.megahertz)
        .arg(gpu.watts)
        .toUtf8();
}

/// Defines `lasting NAME VALUE`, which prints a series that lasts for nine of macmon's lines, so that some fall inside
/// it.
QByteArray lastingSeries(const QString& root)
{
    return QString(R"(lasting() {
 from=$(($(date +%s) + 1)); wanted=$(($(wc -l < '%1/ticks') + 9))
 while [ $(wc -l < '%1/ticks') -lt $wanted ]; do sleep 0.1; done
 repeats $1 $2 | sed "s/\"from\".*/\"from\":$from,\"to\":$(date +%s)}/"
}
)")
        .arg(root)
        .toUtf8();
}

Reply probeTimings(const QJsonObject& request)
{
    const QJsonObject timings{{"prompt_n", request["prompt"].toArray().size()},
                              {"prompt_ms", 50},
                              {"predicted_n", request["n_predict"]},
                              {"predicted_ms", 30}};
    Reply reply = Reply::json({{"timings", timings}});
    reply.pieces.first().atMs = 80;
    return reply;
}

void logTheLoad(const QStringList& arguments)
{
    std::fputs("I device_info:\nI   - MTL0    : Apple M2 Ultra (49152 MiB, 49151 MiB free)\n", stderr);
    if (flagValue(arguments, {"--fit"}).value_or(qEnvironmentVariable("LLAMA_ARG_FIT", "on")) != "on")
        return;
    std::fputs("I common_init_result: fitting params to device memory ...\n", stderr);
    if (flagValue(arguments, {"-lv"}) == "4")
        std::fputs("I load_tensors: offloaded 3/5 layers to GPU\n", stderr);
}

} // namespace

StandInMac::StandInMac(const WindowFixture& app, const MacScript& script) : m_root(app.path("mac"))
{
    for (const char* folder : {"bin", "usr/bin", "usr/sbin", "opt/homebrew/bin"})
        QDir(m_root).mkpath(QDir(m_root).filePath(folder));
    playSystemTools(script);
    playProbes(script);
    playLlamaServer(script);
    qputenv("TWINBENCH_MAC_ROOT", m_root.toUtf8());
}

StandInMac::~StandInMac()
{
    qunsetenv("TWINBENCH_MAC_ROOT");
}

void StandInMac::setGpuMemory(qint64 mib) const
{
    const QString list = QString("Available devices:\n  MTL0: Apple M2 Ultra (%1 MiB, %1 MiB free)\n").arg(mib);
    std::ignore = writeFile(m_root + "/devices", list.toUtf8());
}

QStringList StandInMac::launches() const
{
    const auto lines = readFile(m_root + "/launches", 1 << 20);
    return lines ? QString::fromUtf8(*lines).split('\n', Qt::SkipEmptyParts) : QStringList();
}

void StandInMac::playSystemTools(const MacScript& script) const
{
    playTool(m_root + "/usr/sbin", "ioreg",
             printing(QString(R"(+-o AGXAcceleratorG14X  <class AGXAcceleratorG14X, registered, matched, active>
    {
      "PerformanceStatistics" = {"Alloc system memory"=900000000,"Device Utilization %"=%1,"In use system memory"=300000000}
      "model" = "Apple M2 Ultra"
      "gpu-core-count" = 60
    })")
                          .arg(qRound(script.atRest.activeShare * 100))));
    playTool(m_root + "/usr/sbin", "system_profiler", printing(R"(Hardware:

    Hardware Overview:

      Model Name: Mac Studio
      Chip: Apple M2 Ultra
      Total Number of Cores: 24 (16 performance and 8 efficiency)
      Memory: 64 GB
      Serial Number (system): STANDIN000)"));
    playTool(m_root + "/usr/sbin", "sysctl", printing("hw.memsize: 68719476736\niogpu.wired_limit_mb: 0"));
    playTool(m_root + "/usr/bin", "pmset",
             printing("Currently in use:\n sleep                1\n lowpowermode         0"));
    playTool(m_root + "/usr/bin", "vm_stat",
             printing("Mach Virtual Memory Statistics: (page size of 16384 bytes)\nPages free: 3000000.\n"
                      "Pages wired down: 200000.\nPages purgeable: 1000.\nFile-backed pages: 500000.\nSwapins: "
                      "0.\nSwapouts: 0."));
    playTool(m_root + "/bin", "ps", printing("    1     0  0   1:02.03  12000 /sbin/launchd"));
}

void StandInMac::playProbes(const MacScript& script)
{
    const QString brew = m_root + "/opt/homebrew/bin";
    const QByteArray root = '\'' + m_root.toUtf8() + '\'';
    const QByteArray meter = "while sleep 0.5; do\n if [ -e " + root + "/working ]; then echo '" +
                             macmonLine(script.atWork) + "'; else echo '" + macmonLine(script.atRest) +
                             "'; fi\n echo >> " + root + "/ticks\ndone";
    playTool(brew, "macmon", script.macmonAnswers ? meter : meter + " >/dev/null");
    std::ignore = writeFile(m_root + "/ticks", "");

    // A series takes real seconds only where macmon has something to tell about it.
    const QByteArray series = lastingSeries(m_root);
    const QByteArray cpuSeries = script.atRest.activeShare > 0 ? "lasting" : "repeats";
    m_cpuProbe.emplace(brew, series + "{ " + cpuSeries +
                                 " cpu-matmul 3000; repeats cpu-bandwidth 220; } | sed s/true/false/");
    if (script.matmulGflops) {
        const QByteArray gpuSeries = script.atWork.megahertz == 0 ? "lasting" : "repeats";
        playTool(brew, mlxPythonName,
                 series + "touch " + root + "/working\n" + gpuSeries + " gpu-matmul " +
                     QByteArray::number(*script.matmulGflops) + "\nrm " + root +
                     "/working\nrepeats gpu-bandwidth 700; repeats mlx-cpu-matmul 1500");
    } else {
        // These hide the MLX that the tests against real servers use.
        playTool(brew, "mlx_lm.server", "exit 127");
        playTool(brew, "python3", "echo no");
    }
}

void StandInMac::playLlamaServer(const MacScript& script) const
{
    setGpuMemory(gpuMemoryMib);
    const QString listing = script.listsDevices ? QString("cat '%1/devices'").arg(m_root) : ":";
    const QString limit = script.outOfMemoryAt ? QString("--oom-at %1").arg(*script.outOfMemoryAt) : QString();
    playTool(m_root + "/opt/homebrew/bin", "llama-server",
             QString(R"([ -e '%1/shaders' ] || { sleep %2; touch '%1/shaders'; }
case $1 in
--list-devices) %3; exit ;;
--version) echo 'version: 9222 (stand-in)'; exit ;;
esac
echo "$*" >> '%1/launches'
exec '%4' serve %5 "$@")")
                 .arg(m_root, QString::number(script.compileSeconds), listing, QCoreApplication::applicationFilePath(),
                      limit)
                 .toUtf8());

    // The stand-in never reads the probe's model, so the small one saves writing the large one.
    const ReferenceModel small{ReferenceSize::Small, ReferenceQuant::Q4};
    std::ignore = ensureReferenceModel(small, std::atomic_bool());
    QFile::link(referenceModelPath(small), referenceModelPath({ReferenceSize::Billion, ReferenceQuant::Q4}));
}

int serveAsMetalServer(const QStringList& arguments)
{
    logTheLoad(arguments);
    const int limit = flagValue(arguments, {"--oom-at"}).value_or("0").toInt();
    std::atomic_bool isBroken = false;
    Script script{.decodeTps = 200, .port = flagValue(arguments, {"--port"}).value_or("").toInt()};
    script.route = [](const Request& request) {
        return request.path == "/completion" ? std::optional(probeTimings(request.json())) : std::nullopt;
    };
    // As llama-server does, it names the cause only in its log and only once, and /health goes on saying that all is
    // well.
    script.alter = [&](const Completion& completion, Reply& reply) {
        if (limit > 0 && completion.promptTokens >= limit && !isBroken.exchange(true))
            std::fputs("error: Insufficient Memory (00000008:kIOGPUCommandBufferCallbackErrorOutOfMemory)\n", stderr);
        if (isBroken)
            reply = Reply::plain(R"({"error":{"code":500,"message":"Compute error.","type":"server_error"}})", 500);
    };
    const ScriptedServer server(script);
    return QCoreApplication::exec();
}

} // namespace twinbench::test
