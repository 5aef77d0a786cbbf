#include "models/health/probe_files.h"

#include "models/common/decoding.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_signs.h"
#include "models/health/readings/gpu_telemetry.h"
#include "models/records/record_json.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

Json jsonTexts(const QStringList& texts)
{
    Json list = Json::array();
    for (const QString& one : texts)
        list.push_back(jsonText(one));
    return list;
}

std::optional<ProbeRecord> probeInLine(QByteArrayView line)
{
    auto record = parseRecord(line);
    auto* probe = record ? std::get_if<ProbeRecord>(&record->body) : nullptr;
    return probe && probe->startedAt.isValid() ? std::optional(std::move(*probe)) : std::nullopt;
}

double toDigits(double value, int digits)
{
    return QString::number(value, 'g', digits).toDouble();
}

} // namespace

QByteArray probeJson(const ProbeRecord& probe)
{
    const Diagnosis diagnosis = diagnose(probe);
    Json json{{"format", probeFormat},
              {"machine", jsonText(probe.machine.name)},
              {"verdict", jsonText(nameOf(diagnosis.verdict))},
              {"summary", jsonText(diagnosis.summary)}};
    for (size_t index = 0; index < EnumNames<Microbenchmark>::names.size(); ++index) {
        const auto microbenchmark = static_cast<Microbenchmark>(index);
        const ProbeSeries* series = findSeries(probe.series, microbenchmark);
        // If a GPU tool ran on the CPU, the gpu_* fields are null, so that a script cannot take its result for the
        // GPU's.
        const bool known = series && (series->onGpu || microbenchmark > Microbenchmark::GpuDispatch);
        json[infoOf(microbenchmark).field] = known ? Json(toDigits(medianOf(*series), 5)) : Json();
    }
    json["reference"] = probe.reference.name.isEmpty() ? Json() : jsonText(probe.reference.name);
    json["evidence"] = jsonTexts(diagnosis.evidence);
    json["ruled_out"] = jsonTexts(diagnosis.ruledOut);
    json["next_step"] = jsonText(diagnosis.nextStep);
    json["probe"] = parseJson(serializeRecord({1, probe}));
    return dumpJson(json, 2) + '\n';
}

Result<ProbeRecord> parseProbeJson(const QByteArray& bytes)
{
    const QString remedy = "Make one with “twinbench probe -o FILE”, or name a session.";
    const Json json = parseJson(decodeText(bytes).text.toUtf8());
    const QString format = textAt(json, "format");
    if (format.startsWith("twinbench-probe/") && format != probeFormat)
        return Error{text("This probe is of a later format, %1.", oneLine(format, 40)), "Update Twinbench."};
    if (format != probeFormat)
        return Error{"This is not a whole probe file.", remedy};
    const auto probe = probeInLine(dumpJson(jsonAt(json, "probe")));
    if (!probe)
        return Error{"The samples in this probe file are missing or damaged.", remedy};
    return *probe;
}

QList<ProbeRecord> parseProbeHistory(const QByteArray& lines)
{
    QList<ProbeRecord> probes;
    for (const QByteArray& line : lines.split('\n')) {
        if (auto probe = probeInLine(line)) {
            probes.removeIf([&](const ProbeRecord& earlier) { return earlier.startedAt == probe->startedAt; });
            probes << std::move(*probe);
        }
    }
    return probes;
}

std::optional<Microbenchmark> addProbeLine(ProbeRecord& probe, QByteArrayView line)
{
    constexpr size_t mostRepeats = 10'000;
    const Json json = parseJson(line);
    const auto microbenchmark = fromName<Microbenchmark>(textAt(json, "gauge"));
    if (const QString error = textAt(json, "error"); microbenchmark && !error.isEmpty()) {
        probe.unavailable[nameOf(*microbenchmark)] = oneLine(error);
        return microbenchmark;
    }
    const double start = static_cast<double>(probe.startedAt.toMSecsSinceEpoch()) / 1000;
    const double value = numberAt(json, "value").value_or(0);
    const double from = numberAt(json, "from").value_or(0) - start;
    const double to = numberAt(json, "to").value_or(0) - start;
    if (!microbenchmark || !(value > 0 && value < 1e9) || from < 0 || to < from || to > 1e6)
        return std::nullopt;

    auto series = std::find_if(probe.series.begin(), probe.series.end(),
                               [&](const ProbeSeries& one) { return one.microbenchmark >= *microbenchmark; });
    if (series == probe.series.end() || series->microbenchmark != *microbenchmark) {
        series = probe.series.insert(series, {.microbenchmark = *microbenchmark,
                                              .kind = oneLine(textAt(json, "kind")),
                                              .version = oneLine(textAt(json, "version"), 40),
                                              .onGpu = flagAt(json, "on_gpu").value_or(false),
                                              .startSeconds = std::round(from * 1000) / 1000});
    }
    if (series->values.size() >= mostRepeats)
        return std::nullopt;
    series->values.push_back(toDigits(value, 5));
    series->endSeconds.push_back(std::round(to * 1000) / 1000);
    return microbenchmark;
}

QByteArray probeLine(const ProbeSeries& series, double value, double from, double to)
{
    return dumpJson({{"gauge", jsonText(nameOf(series.microbenchmark))},
                     {"kind", jsonText(series.kind)},
                     {"version", jsonText(series.version)},
                     {"on_gpu", series.onGpu},
                     {"value", value},
                     {"from", from},
                     {"to", to}}) +
           '\n';
}

QByteArray probeErrorLine(Microbenchmark microbenchmark, const QString& reason)
{
    return dumpJson({{"gauge", jsonText(nameOf(microbenchmark))}, {"error", jsonText(reason)}}) + '\n';
}

Result<ProbeRecord> withPowermetrics(ProbeRecord probe, const QString& output)
{
    const QString remedy = text("Run “%1” while the sustained check holds the GPU loaded, and give all that it prints.",
                                QString(powermetricsCommand));
    const std::vector<HostRecord> samples = parsePowermetrics(output);
    if (std::none_of(samples.begin(), samples.end(), [](const HostRecord& one) { return one.gpuMhz && one.gpuWatts; }))
        return Error{"This holds no sample with the GPU's frequency and power.", remedy};
    const ProbeSeries* compute = computeSeries(probe);
    if (!compute || !compute->onGpu)
        return Error{"This probe did no work on a GPU, and an idle GPU's readings mean nothing.",
                     "Install MLX, and probe again."};
    const auto inside = readingsDuring(samples, probe, *compute);
    if (inside.empty())
        return Error{"None of these samples is dated inside the GPU work, and an idle GPU's readings mean nothing.",
                     remedy};
    probe.telemetry.clear();
    for (const HostRecord* sample : inside)
        probe.telemetry.push_back(*sample);
    probe.unavailable.remove("gpu-telemetry");
    return probe;
}

} // namespace twinbench
