#include "app/cli/probe_command.h"

#include "app/async/run_to_completion.h"
#include "app/health/cpu_probe.h"
#include "app/health/health_store.h"
#include "app/health/mlx_python.h"
#include "app/health/remote_probe.h"
#include "app/health/take_probe.h"
#include "app/host/machine.h"
#include "app/storage/files.h"
#include "app/storage/machine_lock.h"
#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_files.h"
#include "models/health/probe_series.h"
#include "models/health/reference.h"
#include "models/views/probe_tables.h"

#include <QFileInfo>

namespace twinbench {
namespace {

void declareProbe(QCommandLineParser& parser)
{
    parser.addOptions(
        {{"against", "A twin's probe file or session, as the reference.", "FILE"},
         {"against-host", "Have a twin take its check over ssh, as the reference.", "HOST"},
         {"sustained", "Keep up the load for a minute, to show throttling."},
         {"seconds", "The same, for 5 to 3600 seconds.", "N"},
         {"gpu", "How to probe the GPU: auto (the default), mlx, model or none.", "KIND"},
         {"python", "A Python that has MLX. It is remembered.", "PATH"},
         {"install-mlx", "First make a venv with MLX for the probe. This needs the network."},
         {"powermetrics", "Run the sustained check, then read powermetrics' output from this file.", "FILE"},
         {"machine", "This machine's name, in place of its host name.", "NAME"},
         {"format", "text (the default) or json.", "FORMAT"},
         {{"o", "output"}, "Also save the probe as JSON, for --against.", "FILE"},
         {"force", "Replace the file if it exists."}});
}

Result<ProbeOptions> probeOptionsOf(const QCommandLineParser& parser)
{
    if (!parser.positionalArguments().isEmpty())
        return Error{text("“%1” is not an option of probe.", oneLine(parser.positionalArguments().first(), 60)),
                     "Name a twin's file with --against."};
    const auto gpu = choiceOf(parser, "gpu", namesOf<GpuProbe>());
    if (!gpu)
        return gpu.error();
    ProbeOptions options{.gpu = *fromName<GpuProbe>(*gpu), .machineName = parser.value("machine")};
    if (parser.isSet("sustained") || parser.isSet("powermetrics"))
        options.sustainSeconds = usualSustainSeconds;
    if (parser.isSet("powermetrics") && options.gpu == GpuProbe::None)
        return Error{"powermetrics says nothing without work on the GPU.", "Leave out --gpu none."};
    if (parser.isSet("seconds")) {
        options.sustainSeconds = parser.value("seconds").toInt();
        if (options.sustainSeconds < 5 || options.sustainSeconds > 3600)
            return Error{text("--seconds cannot be “%1”.", oneLine(parser.value("seconds"), 40)),
                         "Give a whole number from 5 to 3600."};
    }
    return options;
}

/// Checks the output path and sets up Python first, so that a mistake does not cost a probe of seconds or minutes.
Result<> prepareProbe(const QCommandLineParser& parser)
{
    if (const QString output = parser.value("output"); !output.isEmpty() && output != "-") {
        if (QFileInfo(output).isDir())
            return Error{text("%1 is a folder.", output), "Name a file, such as probe.json."};
        if (QFileInfo::exists(output) && !parser.isSet("force"))
            return deliver({}, output, false);
        if (!QFileInfo(QFileInfo(output).absolutePath()).isDir())
            return Error{text("The folder of %1 does not exist.", output), "Make it, or choose another."};
    }
    if (parser.isSet("python"))
        return runToCompletion(chooseMlxPython(parser.value("python")));
    if (!parser.isSet("install-mlx"))
        return {};
    printNote("Installing MLX into a venv of Twinbench's own…");
    return runToCompletion(installMlx());
}

Result<ProbeRecord> namedTwin(const QCommandLineParser& parser)
{
    if (!parser.isSet("against-host"))
        return loadProbe(parser.value("against"));
    if (parser.isSet("against"))
        return Error{"There can be only one reference.", "Give --against or --against-host."};
    printNote(text("Checking %1…", oneLine(parser.value("against-host"), 60)));
    return runToCompletion(probeOverSsh(parser.value("against-host")));
}

void addPowermetricsFile(ProbeRecord& probe, const QString& path)
{
    const auto bytes = readFile(path, 64 << 20);
    const auto confirmed = bytes ? withPowermetrics(probe, decodeAndWarn(*bytes, path)) : bytes.error();
    if (confirmed)
        probe = *confirmed;
    else
        probe.unavailable["powermetrics"] = confirmed.error().message();
}

int runProbe(const QCommandLineParser& parser)
{
    const auto format = choiceOf(parser, "format", {"text", "json"});
    auto options = probeOptionsOf(parser);
    if (!format || !options)
        return refuse(format ? options.error() : format.error());
    if (const Result<> prepared = prepareProbe(parser); !prepared)
        return refuse(prepared.error());
    if (parser.isSet("against") || parser.isSet("against-host")) {
        const Result<ProbeRecord> named = namedTwin(parser);
        if (!named)
            return refuse(named.error());
        if (const Result<> fit = checkTwin(thisMachine({}), *named); !fit)
            return refuse(fit.error());
        options->twin = *named;
    }

    // Scripts may start two commands at once on purpose, so the command line warns where the window refuses.
    const MachineLock lock("a hardware check on the command line");
    if (const QString others = lock.others(); !others.isEmpty())
        printNote(text("This machine is already measuring: %1. The two will slow each other down.", others));

    const QString powermetrics = parser.value("powermetrics");
    printNote(options->sustainSeconds > 0
                  ? text("Checking the hardware, with %1 s of sustained load…", options->sustainSeconds)
                  : "Checking the hardware…");
    options->progress = [&powermetrics, told = false](const ProbeRecord& soFar, Microbenchmark) mutable {
        const ProbeSeries* compute = computeSeries(soFar);
        if (!powermetrics.isEmpty() && compute && compute->onGpu && !std::exchange(told, true))
            printNote(text("The GPU is loaded. In another terminal, run now: %1 > %2", QString(powermetricsCommand),
                           powermetrics));
    };
    options->writing = [](const WriteNotice& notice) { printNote(notice.sentence); };
    ProbeRecord probe = runToCompletion(takeProbe(*options));
    if (!powermetrics.isEmpty())
        addPowermetricsFile(probe, powermetrics);
    chooseReference(probe, options->twin ? options->twin : keptTwinProbe());
    for (const char* asked : {"twin", "powermetrics"}) {
        if (probe.unavailable.contains(asked))
            printNote(probe.unavailable[asked]);
    }
    if (const Result<> kept = keepProbe(probe); !kept)
        printNote(kept.error().message());

    const QString output = parser.value("output");
    Result<> delivered;
    if (output != "-")
        delivered = deliver(*format == "json" ? probeJson(probe) : probeText(probe).toUtf8(), {}, false);
    if (delivered && !output.isEmpty())
        delivered = deliver(probeJson(probe), output, parser.isSet("force"));
    if (!delivered)
        return refuse(delivered.error());
    const bool judgedAsAsked = !options->twin || probe.reference.twin;
    return isFine(verdictOf(probe)) && computeSeries(probe) && judgedAsAsked ? exitCode::done : exitCode::flawed;
}

int runCpuProbe(const QCommandLineParser& parser)
{
    constexpr double matmulSeconds = 2;
    constexpr double bandwidthSeconds = 1;
    const double sustained = parser.positionalArguments().value(0).toDouble();
    probeCpuMatmul(std::max(sustained, matmulSeconds), printResult);
    if (sustained <= 0)
        probeCpuBandwidth(bandwidthSeconds, printResult);
    return exitCode::done;
}

} // namespace

Command probeCommand()
{
    return {"probe", "Check this machine's hardware against a twin or its own past.", declareProbe, runProbe};
}

Command cpuProbeCommand()
{
    return {"probe-cpu", "", [](QCommandLineParser&) {}, runCpuProbe};
}

} // namespace twinbench
