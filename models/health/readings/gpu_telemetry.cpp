#include "models/health/readings/gpu_telemetry.h"

#include "models/common/json.h"
#include "models/health/readings/text_fields.h"

#include <QLocale>
#include <QRegularExpression>
#include <QTimeZone>

#include <algorithm>

namespace twinbench {
namespace {

/// Drops impossible values from the reading. None if no value is left.
std::optional<HostRecord> validReading(HostRecord reading)
{
    for (std::optional<double>* value : {&reading.gpuMhz, &reading.gpuWatts, &reading.gpuActive}) {
        if (*value && !(**value >= 0 && **value < 100'000))
            value->reset();
    }
    const bool saysSomething = reading.gpuMhz || reading.gpuWatts || reading.gpuActive || reading.thermalLevel;
    return saysSomething ? std::optional(reading) : std::nullopt;
}

std::optional<int> thermalLevelNamed(const QString& name)
{
    const qsizetype level = QStringList{"Nominal", "Moderate", "Heavy", "Trapping", "Sleeping"}.indexOf(name);
    return level < 0 ? std::nullopt : std::optional(static_cast<int>(level));
}

/// "Mon Aug 10 10:45:43 2026 +0930"
QDateTime sampleTime(const QString& stamp)
{
    const QStringList words = stamp.split(' ', Qt::SkipEmptyParts);
    const int zone = words.value(5).toInt();
    return QDateTime(QLocale::c().toDate(words.value(2) + ' ' + words.value(1) + ' ' + words.value(4), "d MMM yyyy"),
                     QTime::fromString(words.value(3), "HH:mm:ss"), QTimeZone(zone / 100 * 3600 + zone % 100 * 60));
}

HostRecord textSample(const QString& sample)
{
    HostRecord reading;
    reading.at = sampleTime(capturedIn(sample, R"(activity \(([^)]+)\))"));
    reading.spanMs = qRound64(numberIn(sample, R"(\(([\d.]+)ms elapsed\))").value_or(0));
    reading.thermalLevel = thermalLevelNamed(capturedIn(sample, R"(pressure level: (\w+))"));
    reading.gpuMhz = numberIn(sample, R"(GPU (?:HW )?active frequency: +([\d.]+) MHz)");
    // With the cpu_power sampler on, "GPU Power" is printed twice. The last one comes from the GPU sampler.
    reading.gpuWatts = scaled(
        numberIn(sample.mid(std::max<qsizetype>(0, sample.lastIndexOf("GPU Power:"))), R"(GPU Power: +([\d.]+) mW)"),
        0.001);
    reading.gpuActive = scaled(numberIn(sample, R"(GPU (?:HW )?active residency: +([\d.]+)%)"), 0.01);
    if (const auto idle = numberIn(sample, R"(GPU idle residency: +([\d.]+)%)"); idle && !reading.gpuActive)
        reading.gpuActive = 1 - *idle / 100;
    return reading;
}

HostRecord plistSample(const QString& sample)
{
    const auto valueOf = [](const QString& part, const QString& key) {
        return capturedIn(part, "<key>" + key + R"(</key>\s*<\w+>([^<]*))");
    };
    const QString gpu = sample.section("<key>gpu</key>", 1);
    HostRecord reading;
    reading.at = QDateTime::fromString(valueOf(sample, "timestamp"), Qt::ISODate);
    reading.spanMs = qRound64(readingOf(valueOf(sample, "elapsed_ns")).value_or(0) / 1e6);
    reading.thermalLevel = thermalLevelNamed(valueOf(sample, "thermal_pressure"));
    // Despite its name, the GPU's freq_hz is in MHz.
    reading.gpuMhz = readingOf(valueOf(gpu, "freq_hz"));
    reading.gpuWatts = scaled(readingOf(valueOf(sample, "gpu_power")), 0.001);
    if (const auto idle = readingOf(valueOf(gpu, "idle_ratio")))
        reading.gpuActive = 1 - *idle;
    return reading;
}

} // namespace

std::optional<HostRecord> parseMacmon(QByteArrayView line)
{
    const Json json = parseJson(line);
    HostRecord reading;
    reading.at = QDateTime::fromString(textAt(json, "timestamp"), Qt::ISODateWithMs);
    reading.gpuMhz = numberAt(json, "gpu_freq_mhz");
    // Older versions print gpu_usage as [MHz, usage]. That usage is scaled by frequency, so it is not the share of time
    // that the GPU was active, and is not read.
    if (!reading.gpuMhz)
        reading.gpuMhz = numberAt(json, "gpu_usage.0");
    reading.gpuWatts = numberAt(json, "gpu_power");
    reading.gpuActive = numberAt(json, "gpu_active_ratio");
    return validReading(reading);
}

std::optional<HostRecord> parseNvidiaSmi(QByteArrayView line)
{
    const QStringList values = QString::fromUtf8(line).split(',');
    if (values.size() != 3)
        return std::nullopt;
    return validReading({.gpuMhz = readingOf(values[0]),
                         .gpuWatts = readingOf(values[1]),
                         .gpuActive = scaled(readingOf(values[2]), 0.01)});
}

std::vector<HostRecord> parsePowermetrics(const QString& output)
{
    const bool isPlist = output.contains("<plist");
    // Output that was copied from an email or a web page can have no-break spaces.
    const QString plain = QString(output).replace(QChar::Nbsp, ' ').replace('\t', ' ');
    std::vector<HostRecord> readings;
    for (const QString& sample : plain.split(isPlist ? "<plist" : "Sampled system")) {
        if (const auto reading = validReading(isPlist ? plistSample(sample) : textSample(sample)))
            readings.push_back(*reading);
    }
    return readings;
}

} // namespace twinbench
