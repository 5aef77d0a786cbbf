#include "models/import/draft/columns.h"

#include <QHash>
#include <QRegularExpression>

namespace twinbench {
namespace {

/// Within a role, the names that say most come first.
QHash<QString, ColumnGuess> knownColumns()
{
    QHash<QString, ColumnGuess> known;
    const auto add = [&](ColumnRole role, const char* names, bool doubtful = false) {
        for (const QString& name : QString(names).split(' '))
            known.insert(name, {role, Statistic::Unstated, static_cast<int>(known.size()), doubtful});
    };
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
    add(ColumnRole::TtftMs, "ttft_ms ttft_msec ttft_milliseconds");
    add(ColumnRole::TtftS, "ttft_s ttft_sec ttft_secs ttft_seconds");
    add(ColumnRole::TtftS, "ttft ttft_min ttft_minutes", true);
    add(ColumnRole::PrefillTps,
        "prefill_tps prompt_tps pp_tps prompt_processing_tps prompt_eval_tps processing_tps input_tps prefill "
        "prompt_eval_rate pp");
    add(ColumnRole::DecodeTps,
        "decode_tps generation_tps gen_tps tg_tps eval_tps output_tps decode eval_rate tps generation tg");
    add(ColumnRole::TokenMs, "tpot_ms ms_per_token ms_token");
    add(ColumnRole::AggregateTps, "aggregate_tps");
    add(ColumnRole::LoadMs, "load_ms");
    add(ColumnRole::PeakMemoryGb, "peak_memory_gb peak_mem_gb peak_memory memory_gb");
    add(ColumnRole::WeightsGb, "weights_gb model_size_gb size_gb");
    add(ColumnRole::Setting,
        "threads n_threads nodes node n_nodes topology workers gpus n_gpus flash_attn flash_attention fa "
        "batch batch_size n_batch ubatch n_ubatch ngl n_gpu_layers gpu_layers kv_bits kv_type kv_quant "
        "kv_cache_type type_k type_v speculation draft draft_model tp tensor_parallel temperature version "
        "build power_mode prompt_tier n_ctx num_ctx");
    return known;
}

} // namespace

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
