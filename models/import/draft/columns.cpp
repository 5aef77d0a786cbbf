#include "models/import/draft/columns.h"

#include <QHash>
#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace twinbench {
namespace {

struct RoleWords {
    ColumnRole::Kind kind;
    const char* name;
    const char* title;
};

/// The words of a `Figure` are its metric's.
constexpr std::array roleWords{
    RoleWords{ColumnRole::Ignored, "ignore", "Ignore"},
    RoleWords{ColumnRole::Setting, "setting", "A setting"},
    RoleWords{ColumnRole::Machine, "machine", "Machine"},
    RoleWords{ColumnRole::Server, "server", "Server"},
    RoleWords{ColumnRole::Model, "model", "Model"},
    RoleWords{ColumnRole::Quant, "quant", "Quant"},
    RoleWords{ColumnRole::Setup, "setup", "Setup"},
    RoleWords{ColumnRole::Context, "context", "Context"},
    RoleWords{ColumnRole::Mode, "mode", "Mode"},
    RoleWords{ColumnRole::Concurrency, "concurrency", "Streams"},
    RoleWords{ColumnRole::OutputTokens, "output_tokens", "Output tokens"},
    RoleWords{ColumnRole::Status, "status", "Status"},
    RoleWords{ColumnRole::WeightsGb, "weights_gb", "Weights (GB)"},
    RoleWords{ColumnRole::TtftS, "ttft_s", "TTFT (s)"},
    RoleWords{ColumnRole::TokenMs, "ms_per_token", "Decode (ms per token)"},
};

const RoleWords& wordsOfRole(ColumnRole::Kind kind)
{
    return *std::find_if(roleWords.begin(), roleWords.end(),
                         [&](const RoleWords& words) { return words.kind == kind; });
}

/// The column names that are recognised. Where a table has several for one role, the one listed first here wins.
QHash<QString, ColumnGuess> knownColumns()
{
    QHash<QString, ColumnGuess> known;
    const auto add = [&](ColumnRole role, const char* names, bool doubtful = false) {
        for (const QString& name : QString(names).split(' '))
            known.insert(name, {role, Statistic::Unstated, static_cast<int>(known.size()), doubtful});
    };
    for (const Metric metric : allMetrics()) {
        if (metricInfo(metric).importable)
            add(metric, metricInfo(metric).id);
    }
    add(ColumnRole::Machine,
        "machine machine_name hardware gpu_name chip device gpu platform system host hostname computer");
    add(ColumnRole::Server, "server engine framework runtime backend");
    add(ColumnRole::Model, "model model_name model_id model_path llm");
    add(ColumnRole::Quant,
        "quant quantization quantisation quant_type precision model_quant_str model_quantization dtype");
    add(ColumnRole::Setup, "setup variant config configuration");
    add(ColumnRole::Context,
        "context prompt_tokens context_tokens input_tokens n_prompt prompt_length prompt_len prompt_size "
        "input_length input_len tier ctx context_size depth n_depth");
    add(ColumnRole::Context, "context_length context_len ctx_len ctx_size", true);
    add(ColumnRole::Mode, "mode");
    add(ColumnRole::Concurrency, "concurrency streams parallel");
    add(ColumnRole::OutputTokens,
        "output_tokens generation_tokens gen_tokens completion_tokens n_gen max_tokens output_len");
    add(ColumnRole::Status, "status feasibility error");
    add(Metric::Ttft, "ttft_msec ttft_milliseconds");
    add(ColumnRole::TtftS, "ttft_s ttft_sec ttft_secs ttft_seconds");
    add(ColumnRole::TtftS, "ttft ttft_min ttft_minutes", true);
    add(Metric::Prefill, "prompt_tps pp_tps prompt_processing_tps prompt_eval_tps processing_tps input_tps prefill "
                         "prompt_eval_rate pp");
    add(Metric::Decode, "generation_tps gen_tps tg_tps eval_tps output_tps decode eval_rate tps generation tg");
    add(ColumnRole::TokenMs, "tpot_ms ms_per_token ms_token");
    add(Metric::PeakMemory, "peak_mem_gb peak_memory memory_gb");
    add(ColumnRole::WeightsGb, "weights_gb model_size_gb size_gb");
    add(ColumnRole::Setting,
        "threads n_threads nodes node n_nodes topology workers gpus n_gpus flash_attn flash_attention fa "
        "batch batch_size n_batch ubatch n_ubatch ngl n_gpu_layers gpu_layers kv_bits kv_type kv_quant "
        "kv_cache_type type_k type_v speculation draft draft_model tp tensor_parallel temperature version "
        "build power_mode prompt_tier n_ctx num_ctx");
    return known;
}

} // namespace

QString ColumnRole::name() const
{
    return kind == Figure ? nameOf(metric) : wordsOfRole(kind).name;
}

QString ColumnRole::title() const
{
    return kind == Figure ? metricTitle(metric) : wordsOfRole(kind).title;
}

bool ColumnRole::isRequestSpeed() const
{
    return kind == TtftS || kind == TokenMs ||
           (kind == Figure && isSpeed(metric) && !metricInfo(metric).needsColdStart);
}

const QList<ColumnRole>& allColumnRoles()
{
    static const QList<ColumnRole> all = [] {
        QList<ColumnRole> roles;
        for (const RoleWords& words : roleWords)
            roles << words.kind;
        for (const Metric metric : allMetrics()) {
            if (metricInfo(metric).importable)
                roles << metric;
        }
        // Each of these stands right after the metric that it is most like.
        roles.move(roles.indexOf(ColumnRole(ColumnRole::TtftS)), roles.indexOf(ColumnRole(Metric::Ttft)));
        roles.move(roles.indexOf(ColumnRole(ColumnRole::TokenMs)), roles.indexOf(ColumnRole(Metric::Decode)));
        roles.move(roles.indexOf(ColumnRole(ColumnRole::WeightsGb)), roles.indexOf(ColumnRole(Metric::PeakMemory)));
        return roles;
    }();
    return all;
}

QStringList columnRoleNames()
{
    QStringList names;
    for (const ColumnRole role : allColumnRoles())
        names << role.name();
    return names;
}

std::optional<ColumnGuess> guessColumn(const QString& key)
{
    static const QHash<QString, ColumnGuess> known = knownColumns();
    static const QRegularExpression rate("(?<=^|_)((tokens|token|toks|tok|t)_(per_)?(second|sec|s)|speed)$");
    static const QRegularExpression statistic("^(avg|average|mean|median|p50)_|_(avg|mean|median|p50)(?=_|$)");
    constexpr qsizetype longestName = 50;
    if (key.isEmpty() || key.size() > longestName || key.front().isDigit())
        return std::nullopt;
    QString name = key;
    const auto stated = statistic.match(name);
    name.remove(stated.capturedStart(), stated.capturedLength());
    name.replace(rate, "tps").replace("speed_tps", "tps").replace("time_to_first_token", "ttft");
    const auto found = known.find(name);
    if (found == known.end())
        return std::nullopt;
    ColumnGuess guess = *found;
    if (stated.hasMatch())
        guess.statistic = stated.captured().contains("median") || stated.captured().contains("p50") ? Statistic::Median
                                                                                                    : Statistic::Mean;
    return guess;
}

} // namespace twinbench
