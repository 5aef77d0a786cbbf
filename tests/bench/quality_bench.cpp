// Quality on real servers beside llama-perplexity, what scoring costs, and how much memory it takes.
// quality_bench [perplexity] [cache] [mlx] [memory]; without a word, all four.

#include "models/plan/default_plan.h"
#include "models/plan/plan_json.h"
#include "models/views/figure_text.h"
#include "tests/bench/report.h"
#include "tests/support/imported.h"
#include "tests/support/run_sweep.h"
#include "tests/support/toy_model_server.h"
#include "tests/support/trained_model.h"

#include <QCoreApplication>

#include <sys/resource.h>

using namespace twinbench;
using namespace twinbench::test;

namespace {

/// Any English prose of 2,100 tokens would do.
constexpr const char* textFile = TWINBENCH_FIXTURES "/../../LICENSE";

QString ggufOf(const QString& quant)
{
    const auto path = trainedGguf(quant);
    if (!path)
        qFatal("%s", qPrintable(path.error().message()));
    return *path;
}

Plan planOfRows(const ServerSpec& server, const QStringList& models, int tier, int positions)
{
    Plan plan{.contexts = {tier}, .modes = {Mode::Quality}, .quality = {.positions = positions}};
    plan.servers["server"] = server;
    for (const QString& model : models)
        plan.rows << RowSpec{.server = "server", .id = model};
    plan.assignRowKeys();
    return plan;
}

CellResult scoredCell(const SweepRun& sweep, int row)
{
    CellResult cell = sweep.cell(sweep.session.plan().contexts.value(0), Mode::Quality, 1, row);
    if (!cell.agreement)
        qFatal("A row was not scored. %s %s", qPrintable(sweep.outcome.error.message()),
               qPrintable(cell.findings.value(0).detail));
    return cell;
}

/// 1 if the later row is clearly further from the reference.
int orderOfRows(const SweepRun& sweep, int earlier, int later)
{
    return pairedAgreement(scoredCell(sweep, earlier).passages, scoredCell(sweep, later).passages).value().order();
}

CellResult byLlamaPerplexity(const QString& quant, const QString& base)
{
    const ProgramRun run = runProgram(llamaTool("llama-perplexity"), {"-m", ggufOf(quant), "-c", "512",
                                                                      "--kl-divergence-base", base, "--kl-divergence"});
    return importedSession((run.err + run.out).toUtf8()).results().front()->cells.front();
}

/// Each passage is also prefilled, which a trial of the same tier times.
double scoringOverDecoding(const CellResult& scored, const CellResult& timed)
{
    std::vector<double> ratios;
    for (const auto& [number, passage] : scored.passages) {
        const auto positions = static_cast<double>(passage.record->positions.size());
        const double prefillMs = timed.ttftMs.value().median * (1 - positions / timed.key.context);
        ratios.push_back((static_cast<double>(passage.record->durationMs) - prefillMs) /
                         (positions / timed.decodeTps.value().median * 1000));
    }
    return median(ratios).value();
}

void measureBesideLlamaPerplexity(bench::Report& report)
{
    const QStringList quants{"F16", "Q8_0", "Q4_K_M", "Q4_0", "Q2_K"};
    QStringList models;
    for (const QString& quant : quants)
        models << ggufOf(quant);
    Plan plan = planOfRows(launchedLlamaServer(), models, 512, 1020);
    plan.modes.prepend(Mode::Uncached);
    plan.promptFile = textFile;
    plan.outputTokens = 33;
    SweepRun sweep;
    sweep.request.skipsWarmUps = true;
    sweep.run(plan);
    const QString base = sweep.folder.filePath("base.kld");
    runProgram(llamaTool("llama-perplexity"),
               {"-m", models.first(), "-f", textFile, "-c", "512", "--chunks", "4", "--kl-divergence-base", base});
    report.note("F16: its divergence from itself, × 1,000", scoredCell(sweep, 0).kl->median * 1000, "nats");
    for (int row = 1; row < quants.size(); ++row) {
        const CellResult own = scoredCell(sweep, row);
        const CellResult other = byLlamaPerplexity(quants[row], base);
        const auto about = [&](const char* what) { return quants[row].toUtf8() + ": " + what; };
        std::printf("       %s: KL %s against %s, top-1 %s%% against %s%%\n", qPrintable(quants[row]),
                    qPrintable(figureText(own, Metric::Kl)), qPrintable(figureText(other, Metric::Kl)),
                    qPrintable(figureText(own, Metric::Top1)), qPrintable(figureText(other, Metric::Top1)));
        if (row > 1) {
            report.atMost(about("KL apart from llama-perplexity's"),
                          std::abs(own.kl->median / other.kl.value().median - 1) * 100, 10, "%");
            report.atMost(about("top-1 agreement apart"), std::abs(own.top1->median - other.top1.value().median) * 100,
                          2, "points");
            report.atLeast(about("is clearly further than the quant before it"), orderOfRows(sweep, row - 1, row), 1,
                           "");
        }
        report.atMost(about("scoring ÷ decoding as many tokens"),
                      scoringOverDecoding(own, sweep.cell(512, Mode::Uncached, 1, row)), 2, "×");
    }
}

void measureCacheTypes(bench::Report& report)
{
    Plan plan = planOfRows(launchedLlamaServer(), QStringList(3, ggufOf("Q8_0")), 256, 200);
    plan.rows[1].setup.args = QStringList{"-fa", "on", "-ctk", "f16", "-ctv", "f16"};
    plan.rows[2].setup.args = QStringList{"-fa", "on", "-ctk", "q4_0", "-ctv", "q4_0"};
    const SweepRun sweep(plan);
    report.note("the noise floor of Q8_0", scoredCell(sweep, 0).kl->median, "nats");
    report.note("with a q4_0 cache", scoredCell(sweep, 2).kl->median, "nats");
    report.atLeast("an f16 cache is within the noise", scoredCell(sweep, 1).agreement->isWithinNoise(), 1, "");
    report.atLeast("a q4_0 cache is clearly further", orderOfRows(sweep, 1, 2), 1, "");
}

void measureMlxQuants(bench::Report& report)
{
    const QTemporaryDir folder;
    QStringList models{toolsFolder() + "/mlx-test-model"};
    for (const QString bits : {"8", "4"}) {
        models << folder.filePath("smol-" + bits + "bit");
        runProgram(toolsFolder() + "/mlx/bin/mlx_lm.convert",
                   {"--hf-path", models.first(), "--mlx-path", models.last(), "-q", "--q-bits", bits});
    }
    Plan plan = planOfRows(launchedMlxServer(), models, 48, 50);
    plan.quality.reference = "r1";
    const SweepRun sweep(plan);
    report.note("MLX: the noise floor of bfloat16", scoredCell(sweep, 0).kl->median, "nats");
    report.note("8-bit", scoredCell(sweep, 1).kl->median, "nats");
    report.note("4-bit", scoredCell(sweep, 2).kl->median, "nats");
    report.atLeast("4-bit is clearly further than 8-bit", orderOfRows(sweep, 1, 2), 1, "");
}

/// The program is run by itself, and before any other child, so that the peak of the children is its own.
void measureMemory(bench::Report& report)
{
    const ToyModelServer reference({.vocabulary = 250'000});
    const ToyModelServer quant({"toy-Q4_0", 1, 250'000});
    const QTemporaryDir folder;
    Plan plan = qualityPlanFor({&reference, &quant}, 128 * 1024, 510);
    plan.promptFile = folder.filePath("own.txt");
    QByteArray words;
    for (int word = 0; word < 300'000; ++word)
        words += " w" + QByteArray::number(word % 250'000);
    const bool isWritten =
        writeFile(plan.promptFile, words) && writeFile(folder.filePath("plan.json"), serializePlan(plan));
    const ProgramRun run =
        runTwinbench({"run", folder.filePath("plan.json"), "--no-probe", "-o", folder.filePath("a.twinbench")});
    if (!isWritten || run.exitCode != 0 || quant.positionsTold().size() != 510)
        qFatal("The run failed. %s", qPrintable(run.out + run.err));
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    report.atMost("peak memory at 128K, with a vocabulary of 250,000",
                  static_cast<double>(usage.ru_maxrss) / (QSysInfo::kernelType() == "darwin" ? 1 << 20 : 1 << 10), 200,
                  "MiB");
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    qputenv("TWINBENCH_GUARD", TWINBENCH_PROGRAM);
    const QStringList chosen = QCoreApplication::arguments().mid(1);
    bench::Report report;
    for (const auto& [name, measure] : {std::pair("memory", &measureMemory),
                                        {"perplexity", &measureBesideLlamaPerplexity},
                                        {"cache", &measureCacheTypes},
                                        {"mlx", &measureMlxQuants}}) {
        if (chosen.isEmpty() || chosen.contains(name))
            measure(report);
    }
    return report.exitCode();
}
