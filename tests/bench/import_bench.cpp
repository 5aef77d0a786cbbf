#include "tests/bench/report.h"
#include "tests/support/run_program.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QTemporaryDir>

#include <algorithm>
#include <cmath>

using namespace twinbench;

namespace {

constexpr int rowCount = 100'000;

struct Shape {
    const char* what;
    const char* header;
    /// With the model's number, the context and a rate.
    const char* row;
    int contextsOfModel;
};

constexpr Shape shapes[] = {
    {"100,000 rows of CSV, 10,000 models", "model,quant,nodes,context,prefill_tps,decode_tps,ttft_ms\n",
     "model %d,Q4,1,%d,412.5,%.2f,2480.5\n", 10},
    {"100,000 rows of CSV, 100,000 models", "model,context,decode_tps\n", "model %d,%d,%.2f\n", 1},
    {"100,000 rows of JSON Lines", "",
     "{\"model\": \"model %d\", \"quant\": \"Q4\", \"context\": %d, \"decode_tps\": %.2f}\n", 100},
    {"100,000 rows of llama-bench Markdown",
     "| model | size | params | backend | threads | test | t/s |\n|-|-|-|-|-|-|-|\n",
     "| llama %dB Q4_0 | 3.56 GiB | 6.74 B | Metal | 8 | tg32 @ d%d | %.2f ± 0.25 |\n", 100},
};

/// Four times the input should take about four times as long.
constexpr Shape growingShapes[] = {
    {"From 5,000 to 20,000 models", "model,context,decode_tps\n", "model %d,%d,%.2f\n", 1},
    {"From 5,000 to 20,000 tables under headings", "", "## Try %d\n|context|decode_tps|\n|-|-|\n|%d|%.2f|\n", 1},
    {"From 5,000 to 20,000 runs of Ollama", "",
     "ollama run m%d\nprompt eval count: %d token(s)\neval rate: %.2f tokens/s\n", 1},
};

bool writeRows(QFile& file, const Shape& shape, int rows)
{
    if (!file.open(QIODevice::WriteOnly))
        return false;
    file.write(shape.header);
    for (int row = 0; row < rows; ++row) {
        const int tier = 1 + row % shape.contextsOfModel;
        file.write(
            QString::asprintf(shape.row, row / shape.contextsOfModel, tier * 1024, 1000 / (30 + 0.6 * tier)).toUtf8());
    }
    file.close();
    return true;
}

/// The best of three runs of the whole command, or NaN if it ends otherwise than expected.
double secondsToImport(const QString& path, int exitCode)
{
    double best = HUGE_VAL;
    for (int run = 0; run < 3; ++run) {
        QElapsedTimer clock;
        clock.start();
        if (test::runTwinbench({"import", path, "-o", path + ".twinbench", "--force"}).exitCode != exitCode)
            return NAN;
        best = std::min(best, static_cast<double>(clock.elapsed()) / 1000);
    }
    return best;
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const QTemporaryDir folder;
    bench::Report report;
    QFile file(folder.filePath("results"));
    for (const Shape& shape : shapes) {
        if (!writeRows(file, shape, rowCount))
            return 2;
        report.atMost(shape.what, secondsToImport(file.fileName(), 0), 2, "s");
    }
    for (const Shape& shape : growingShapes) {
        const auto secondsFor = [&](int rows) {
            return writeRows(file, shape, rows) ? secondsToImport(file.fileName(), 0) : NAN;
        };
        report.atMost(shape.what, secondsFor(rowCount / 5) / secondsFor(rowCount / 20), 5.5, "×");
    }
    file.resize(qint64{1} << 30);
    report.atMost("Refusing a file of 1 GiB", secondsToImport(file.fileName(), 2), 0.5, "s");
    return report.exitCode();
}
