#include "app/health/model_probe.h"

#include "app/async/offload.h"
#include "app/health/gpu_device.h"
#include "app/platform/paths.h"
#include "app/process/programs.h"
#include "app/process/tool_process.h"
#include "app/servers/launched_server.h"
#include "app/storage/model_files.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/health/probe_files.h"
#include "models/health/probe_series.h"

#include <QElapsedTimer>

namespace twinbench {
namespace {

/// The size of each request. It depends only on the kind of device, never on its speed, so that the readings of a
/// slow machine can be compared with those of a healthy one.
struct ModelProbeLoad {
    int promptTokens;
    int decodeSteps;
};

QByteArray modelProbeRequest(ModelProbeLoad load, int repeat)
{
    constexpr int firstPlainToken = 1000;
    Json prompt = Json::array();
    for (int index = 0; index < load.promptTokens; ++index)
        prompt.push_back(firstPlainToken + (repeat * 37 + index * 101) % 1000);
    return dumpJson({{"prompt", prompt},
                     {"n_predict", load.decodeSteps + 1},
                     {"cache_prompt", false},
                     {"ignore_eos", true},
                     {"temperature", 0}});
}

/// False unless the server's timers cover exactly the work that was asked for.
bool printTimings(const QByteArray& body, ModelProbeLoad load, const QString& device, double from,
                  const ProbeLineSink& print)
{
    const Json reply = parseJson(body);
    const double prefillMs = numberAt(reply, "timings.prompt_ms").value_or(0);
    const double decodeMs = numberAt(reply, "timings.predicted_ms").value_or(0);
    if (prefillMs <= 0 || decodeMs <= 0 || countAt(reply, "timings.prompt_n") != load.promptTokens ||
        countAt(reply, "timings.predicted_n") != load.decodeSteps + 1)
        return false;
    const double to = static_cast<double>(QDateTime::currentMSecsSinceEpoch()) / 1000;
    const auto report = [&](Microbenchmark microbenchmark, int tokens, double milliseconds) {
        const QString kind =
            text("llama-server, 1B Q4_0, %1, %2", counted(tokens, "token"), device.isEmpty() ? "CPU" : device);
        print(probeLine({microbenchmark, kind, {}, !device.isEmpty()}, tokens * 1000 / milliseconds, from, to));
    };
    report(Microbenchmark::ModelPrefill, load.promptTokens, prefillMs);
    report(Microbenchmark::ModelDecode, load.decodeSteps, decodeMs);
    return true;
}

} // namespace

Task<Result<>> probeReferenceModel(const ProbeOptions& options, ProbeLineSink print)
{
    const qint64 timeoutMs = options.timeoutMs;
    const auto program = findProgram("llama-server");
    if (!program)
        co_return program.error();
    // Silence must not pass for the lack of a GPU.
    const auto gpu = co_await askLlamaServerForGpu(options.startMs());
    if (!gpu)
        co_return gpu.error();
    const ReferenceModel model{ReferenceSize::Billion, ReferenceQuant::Q4};
    const auto write = [model](const std::atomic_bool& cancelled) { return ensureReferenceModel(model, cancelled); };
    const std::optional<WriteNotice> notice = noticeOfWriting(model);
    if (notice && options.writing)
        options.writing(*notice);
    const Result<> written = co_await offload(write);
    if (notice && options.written)
        options.written();
    if (!written)
        co_return written;

    const QString device = *gpu ? (*gpu)->backend : QString();
    // No verdict uses this model's speed on a CPU. There, one token is enough to record that it did not run on a GPU.
    const ModelProbeLoad load = device.isEmpty() ? ModelProbeLoad{1, 1} : ModelProbeLoad{256, 8};
    const LaunchCommand command{{*program, "-m", referenceModelPath(model), "-c", "512", "-np", "1", "-ngl", "99",
                                 "--host", "127.0.0.1", "--port", "{port}"}};
    const QString logPath = cacheFolder() + "/probe-server.log";
    QFile::remove(logPath);

    TimingThread thread;
    HttpClient client(thread, {false, "127.0.0.1"}, {});
    LaunchedServer server(command, {}, logPath, {});
    const Result<> ready = co_await server.waitUntilReady(client, options.startMs());
    if (!ready)
        co_return Error{ready.error().cause};

    const ProbeLineSink discard = [](const QByteArray&) {};
    const double seconds = device.isEmpty() ? 0 : std::max(2.5, static_cast<double>(options.sustainSeconds));
    // The first request warms the server up, so it is neither reported nor timed.
    QElapsedTimer timed;
    for (int repeat = 0; repeat <= static_cast<int>(fewestRepeats) || timed.elapsed() < qRound64(seconds * 1000);
         ++repeat) {
        const double from = static_cast<double>(QDateTime::currentMSecsSinceEpoch()) / 1000;
        const QByteArray request = modelProbeRequest(load, repeat);
        const HttpReply reply =
            co_await client.post("/completion", request, repeat == 0 ? options.startMs() : timeoutMs);
        if (!printTimings(reply.body, load, device, from, repeat == 0 ? discard : print))
            co_return Error{text("llama-server gave no timings: %1", oneLine(reply.failure + reply.body, 160))};
        if (repeat == 0)
            timed.start();
    }
    co_await server.stop();
    co_return Result<>();
}

} // namespace twinbench
