#include "models/common/text.h"
#include "models/import/draft/tool_reader.h"
#include "models/import/draft/tool_text.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace twinbench::tools {
namespace {

constexpr const char* llamaBench = "llama-bench";

/// "qwen2 7B Q4_K - Medium", or "llama 7B mostly Q4_0".
ModelLabel labelFromType(const QString& type)
{
    static const QRegularExpression quant(
        R"( (?:mostly |all |\(guessed\) )*((?:[IT]?Q\d\w*|B?F(?:16|32)|(?:MX|NV)FP4))(?: [-–—] (Small|Medium|Large))?)",
        QRegularExpression::CaseInsensitiveOption);
    const auto match = quant.match(type);
    if (!match.hasMatch())
        return {type, {}};
    QString name = match.captured(1).toUpper();
    // llama.cpp describes plain Q2_K as medium.
    if (const QString size = match.captured(2).left(1).toUpper(); !size.isEmpty() && name + size != "Q2_KM")
        name += '_' + size;
    return {type.left(match.capturedStart()), name};
}

std::optional<qint64> scaledCount(const QString& cell)
{
    static const QHash<QString, double> scales{{"", 1}, {"mib", 1 << 20}, {"gib", 1 << 30}, {"m", 1e6}, {"b", 1e9}};
    const auto number = readNumber(cell);
    const double count = number ? number->value * scales.value(number->unit) : 0;
    return count >= 1 && count < 4e12 ? std::optional(std::llround(count)) : std::nullopt;
}

/// The names of the Markdown table, so that every format gives the same setups.
QString shortSettingName(const QString& key)
{
    static const TextMap names{{"n_threads", "threads"},  {"n_gpu_layers", "ngl"}, {"flash_attn", "fa"},
                               {"backends", "backend"},   {"use_mmap", "mmap"},    {"split_mode", "sm"},
                               {"no_kv_offload", "nkvo"}, {"tensor_split", "ts"}};
    return names.value(key, key);
}

struct BenchTest {
    int prompt = 0;
    int output = 0;
    int depth = 0;
};

std::optional<BenchTest> testOf(const RawTable& table, const RawRow& row)
{
    static const QRegularExpression spelled(R"(^(?:pp ?(\d{1,7}))?\+?(?:tg ?(\d{1,7}))?(?: ?@ ?d(\d{1,7}))?$)",
                                            QRegularExpression::CaseInsensitiveOption);
    if (table.has("test")) {
        const auto match = spelled.match(table.cell(row, "test"));
        return match.hasMatch() ? std::optional(BenchTest{match.captured(1).toInt(), match.captured(2).toInt(),
                                                          match.captured(3).toInt()})
                                : std::nullopt;
    }
    const auto prompt = readCount(table.cell(row, "n_prompt"));
    const auto output = readCount(table.cell(row, "n_gen"));
    const QString depthCell = table.cell(row, "n_depth");
    const auto depth = depthCell.isEmpty() ? 0 : readCount(depthCell);
    return prompt && output && depth ? std::optional(BenchTest{*prompt, *output, *depth}) : std::nullopt;
}

/// Some published CSV has more or fewer values than headers. The model's columns are found by the file name and the
/// results from the right; the row counts only if its rate then agrees with its time.
std::optional<RawRow> realigned(const RawTable& table, const RawRow& row)
{
    const qsizetype file = table.indexOf("model_filename");
    const qsizetype tail = table.columns.size() - table.indexOf("n_prompt");
    const qsizetype found =
        std::find_if(row.cells.begin(), row.cells.end(), [](const QString& cell) { return cell.endsWith(".gguf"); }) -
        row.cells.begin();
    const qsizetype settings = table.columns.size() - tail - file - 4;
    const QStringList between = row.cells.mid(found + 4, std::max<qsizetype>(0, row.cells.size() - tail - found - 4));
    if (file < 0 || settings < 1 || between.isEmpty())
        return std::nullopt;
    RawRow aligned{row.line, row.cells.first(std::min(found, file))};
    aligned.cells.resize(file);
    for (qsizetype back = 1; back <= std::min(found, file) - 2; ++back)
        aligned.cells[file - back] = row.cells[found - back];
    aligned.cells << row.cells.mid(found, 4) << (between.size() == settings ? between : QStringList{between.join(' ')});
    aligned.cells.resize(table.columns.size() - tail);
    aligned.cells << row.cells.last(tail);
    const auto test = testOf(table, aligned);
    const auto number = [&](const char* key) {
        const QString cell = table.cell(aligned, key);
        // A very long test has more nanoseconds than `readNumber` takes for a figure.
        return readNumber(cell).value_or(TypedNumber{cell.toDouble()}).value;
    };
    const double tokens = number("avg_ts") * number("avg_ns") / 1e9;
    return test && std::abs(tokens / (test->prompt + test->output) - 1) < 0.1 ? std::optional(aligned) : std::nullopt;
}

ImportSubject benchSubject(const RawTable& table, const RawRow& row, const QList<int>& describing)
{
    static const QRegularExpression footer(R"(^build: \w+ \((\d+)\))", QRegularExpression::MultilineOption);
    static const QStringList facts{"model",    "params",   "model_type",   "model_size",   "model_n_params",
                                   "cpu_info", "gpu_info", "build_number", "build_commit", "model_filename",
                                   "chip",     "hardware", "machine"};
    ImportSubject subject = subjectNamedAbove(llamaBench, table);
    const bool isMarkdown = table.has("test");
    const ModelLabel typed = labelFromType(table.cell(row, isMarkdown ? "model" : "model_type"));
    const QString file = table.cell(row, "model_filename").replace('\\', '/');
    const QString named = labelFromId(file).model;
    // A file's name tells more than the architecture's, unless it is a converter's default or a hash.
    const bool namesModel =
        !named.isEmpty() && !named.startsWith("ggml-model") && !named.startsWith("sha256") && named != "model";
    if (!isMarkdown || table.has("model"))
        subject.label = bestLabel({namesModel ? named : typed.model, typed.quant}, file);
    subject.weightsBytes = scaledCount(table.cell(row, isMarkdown ? "size" : "model_size"));
    subject.parameters = scaledCount(table.cell(row, isMarkdown ? "params" : "model_n_params"));
    const QString build = isMarkdown ? footer.match(table.after).captured(1) : table.cell(row, "build_number");
    if (const auto number = readCount(build))
        subject.version = 'b' + QString::number(*number);
    for (const char* key : {"cpu_info", "gpu_info", "chip", "hardware", "machine"}) {
        if (const QString device = table.cell(row, key); !device.isEmpty())
            subject.machine = device;
    }
    // llama-bench lists its BLAS library among the processors.
    static const QRegularExpression blas("^(Accelerate|MKL|OpenBLAS|BLIS|NVPL|BLAS), ");
    subject.machine.remove(blas);
    for (const int column : describing) {
        if (!facts.contains(table.keys[column]) && !row.cells[column].isEmpty())
            subject.settings[shortSettingName(table.keys[column])] = row.cells[column];
    }
    if (!isMarkdown) {
        subject.settings["file"] = file.section('/', -1);
        subject.settings["commit"] = table.cell(row, "build_commit");
    }
    return subject;
}

bool readLlamaBench(const RawTable& table, ImportDraft& draft)
{
    // People drop the columns that do not vary. llama-benchy's table has these too, and estimates the prefill time.
    const auto isTest = [&](const RawRow& row) { return testOf(table, row).has_value(); };
    const bool isMarkdown = table.has("test") && table.has("t_s") && !table.has("est_ppt_ms") &&
                            (table.has("model") || std::any_of(table.rows.begin(), table.rows.end(), isTest));
    if (!isMarkdown && !(table.has("avg_ts") && table.has("n_prompt") && table.has("n_gen")))
        return false;
    draft.sawTool(llamaBench);
    static const QStringList outcomes{"test",   "t_s",       "n_prompt", "n_gen",     "n_depth",    "test_time",
                                      "avg_ns", "stddev_ns", "avg_ts",   "stddev_ts", "samples_ns", "samples_ts"};
    QList<int> describing;
    for (int column = 0; column < table.keys.size(); ++column) {
        if (!outcomes.contains(table.keys[column]))
            describing << column;
    }
    const FigureCells cells(table, {"t_s", "avg_ts", "stddev_ts"});
    // The lines around a table name the machine and the build, so equal rows of tables with different surroundings stay
    // apart.
    const QString place = QString::number(qHash(table.before + table.after + (table.keys + table.headings).join(' ')));
    for (const RawRow& given : table.rows) {
        const auto aligned =
            given.cells.size() == table.columns.size() || isMarkdown ? std::nullopt : realigned(table, given);
        if (aligned)
            draft.note("The header does not match the number of values. They were matched by position, and each rate "
                       "agrees with its time.");
        const RawRow& row = aligned ? *aligned : given;
        if (!isWholeRow(table, row, draft))
            continue;
        const auto test = testOf(table, row);
        const ReportedFigure rate =
            isMarkdown ? cells.figure(row, "t_s") : cells.figure(row, "avg_ts", "stddev_ts", "samples_ts");
        if (!test || test->prompt + test->output == 0 || !rate.value) {
            draft.leaveOut(row.line, rate.value ? "the test is neither pp nor tg" : "no rate");
            continue;
        }
        if (test->prompt > 0 && test->output > 0) {
            draft.leaveOut(row.line, "pp+tg blends prefill and decode in one rate");
            continue;
        }
        QString identity = place;
        for (const int column : describing)
            identity.append('\n').append(row.cells[column]);
        const int subject = draft.subjectFor(identity, [&] {
            draft.sawDate(QDateTime::fromString(table.cell(row, "test_time"), Qt::ISODate));
            return benchSubject(table, row, describing);
        });
        SummaryRecord summary{{{}, test->depth}, row.line, TimedAt::InProcess, DecodeRule::Unstated, Statistic::Mean};
        if (test->output > 0) {
            summary.decodeRule = DecodeRule::Steps;
            summary.outputTokens = test->output;
            summary.decodeTps = rate;
        } else {
            summary.cell = test->depth > 0 ? CellKey{{}, test->depth, Mode::FollowUp} : CellKey{{}, test->prompt};
            summary.promptTokens = test->prompt;
            summary.prefillTps = rate;
        }
        draft.results.push_back({subject, std::move(summary)});
    }
    return true;
}

} // namespace

ToolReader llama_bench()
{
    return {.name = llamaBench, .readTable = readLlamaBench, .headerKeys = "test t_s avg_ts model_type"};
}

} // namespace twinbench::tools
