#include "models/import/draft/columns.h"

#include "models/input/typed_numbers.h"

#include <QHash>
#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <utility>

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
    RoleWords{ColumnRole::PrefillTokens, "prefill_tokens", "Tokens prefilled"},
    RoleWords{ColumnRole::CachedTokens, "cached_tokens", "Tokens cached"},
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
    add(ColumnRole::Machine, "machine machine_name hardware gpu_name chip chip_info soc mac device gpu platform system "
                             "host hostname computer");
    add(ColumnRole::Server, "server engine framework runtime backend");
    add(ColumnRole::Model, "model model_name model_id model_path llm");
    add(ColumnRole::Quant,
        "quant quantization quantisation quant_type precision model_quant_str model_quantization dtype");
    add(ColumnRole::Setup, "setup variant config configuration");
    add(ColumnRole::Context,
        "context prompt_tokens context_tokens input_tokens n_prompt prompt_length prompt_len prompt_size "
        "input_length input_len prompt_eval_count prompt_token_count prompt_tok prompt_toks input_tok pp_tokens tier "
        "ctx ctx_tokens context_size context_size_tokens context_tok prompt_length_tokens prompt_size_tokens depth "
        "n_depth");
    add(ColumnRole::Context, "context_length context_length_tokens context_len ctx_len ctx_size", true);
    add(ColumnRole::Mode, "mode");
    add(ColumnRole::Concurrency, "concurrency streams parallel concurrent_requests");
    add(ColumnRole::OutputTokens, "output_tokens generation_tokens gen_tokens completion_tokens n_gen eval_count "
                                  "predicted_n generated_tokens tg_tokens "
                                  "gen_tok output_tok max_tokens output_len");
    add(ColumnRole::PrefillTokens, "prefill_tokens delta_tokens delta_tok new_prompt_tokens prompt_n");
    add(ColumnRole::CachedTokens, "cached_tokens cached_tok cached_prompt_tokens prompt_eval_cached_count cache_n");
    add(ColumnRole::Status, "status feasibility error state success ok cancelled canceled aborted warmup is_warmup");
    add(Metric::Ttft, "ttft_msec ttft_milliseconds");
    add(ColumnRole::TtftS, "ttft_s ttft_sec ttft_secs ttft_seconds");
    add(ColumnRole::TtftS, "ttft ttft_min ttft_minutes", true);
    add(Metric::Prefill, "incremental_prompt_tps inc_prefill_tps prompt_tps pp_tps prompt_processing_tps "
                         "prompt_eval_tps processing_tps input_tps prompt_per_second prefill prompt_eval_rate "
                         "prefill_rate prompt_rate prompt_processing pp");
    add(Metric::Decode, "generation_tps gen_tps tg_tps eval_tps output_tps decoding_tps generate_tps "
                        "token_generation_tps text_generation_tps predicted_per_second decode eval_rate decode_rate "
                        "generation_rate tps generation token_generation text_generation tg");
    add(ColumnRole::TokenMs, "tpot_ms ms_per_token ms_token tpot_ms_tok tpot_ms_token decode_ms_per_token "
                             "decode_ms_token decode_ms_tok itl_ms");
    add(Metric::PeakMemory, "peak_mem_gb peak_memory peak_mem memory_gb");
    add(Metric::Kl, "kld kl_div kl_divergence kl_nats kl_divergence_nats");
    add(Metric::KlP99, "kld_p99 p99_kl p99_kld kld_99 kl_99");
    add(Metric::Top1, "top_1 top1_agreement top_1_agreement same_top_p same_top");
    add(Metric::Perplexity, "ppl ppl_q wikitext_ppl ppl_wikitext perplexity_ppl");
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

bool ColumnRole::isQualityResult() const
{
    return *this == Metric::Kl || *this == Metric::Perplexity;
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
    // As llama-perplexity prints it: "99.0% KLD".
    if (key == "99_0_kld" || key == "99_kld")
        return known["kld_p99"];
    if (key.isEmpty() || key.size() > longestName || key.front().isDigit())
        return std::nullopt;
    static const QRegularExpression filler(
        "^(timings|usage|stats)_|(?<=.)_(steady_state|steady|sustained|rate|throughput)(?=_tps$)");
    static const QRegularExpression unit("_(in_)?(k|k_tokens|ktok|thousands|bytes|mb|mib|gib)$");
    QString name = key;
    const auto stated = statistic.match(name);
    name.remove(stated.capturedStart(), stated.capturedLength());
    name.replace("time_to_first_token", "ttft");
    name.replace(rate, "tps").replace("speed_tps", "tps").replace("tps_tps", "tps");
    const bool isExact = known.contains(name);
    const bool hasUnit = !isExact && name.contains(unit);
    const auto found = known.find(isExact ? name : name.remove(filler).remove(unit));
    if (found == known.end() || (hasUnit && found->role != ColumnRole::Context && found->role != Metric::PeakMemory))
        return std::nullopt;
    ColumnGuess guess = *found;
    guess.rank += isExact ? 0 : static_cast<int>(known.size());
    if (stated.hasMatch())
        guess.statistic = stated.captured().contains("median") || stated.captured().contains("p50") ? Statistic::Median
                                                                                                    : Statistic::Mean;
    // A few positions carry much of a divergence, so its median is far below the mean that the figure stands for.
    return guess.role.isQualityResult() && guess.statistic == Statistic::Median ? std::nullopt : std::optional(guess);
}

bool isBareRate(const QString& key)
{
    static const int bareRank = guessColumn("tps")->rank;
    const auto guess = guessColumn(key);
    return guess && guess->rank == bareRank;
}

std::optional<double> gigabytesIn(const QString& unit)
{
    static const QHash<QString, double> bytes{
        {"bytes", 1}, {"mb", 1e6}, {"mib", 1 << 20}, {"gb", 1e9}, {"gib", 1 << 30}};
    return bytes.contains(unit) ? std::optional(bytes[unit] / 1e9) : std::nullopt;
}

int tokensPerUnit(const QString& key)
{
    static const QRegularExpression kilo("_k(_?tok(ens)?)?$");
    return key.contains(kilo) ? 1024 : key.endsWith("_thousands") ? 1000 : 1;
}

std::optional<SpeedAtLength> speedAtLength(const QString& name)
{
    static const QRegularExpression context(R"((?:@|[ _]at[ _]) ?d?(\d[\d,]*k?)(?: ?(?:ctx|context|tokens))?)",
                                            QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression length(R"((?<=^pp|^tg|[ _(])(\d[\d,]*k?)(?: (?:ctx|context|tokens))?(?![a-z\d.]))",
                                           QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression benchTest(R"(^(pp|tg)[ _]?\d)", QRegularExpression::CaseInsensitiveOption);
    QString rest = name.left(100);
    const auto takeCount = [&](const QRegularExpression& pattern) {
        const auto match = pattern.match(rest);
        const auto count = readCount(match.captured(1));
        if (count)
            rest.replace(match.capturedStart(), match.capturedLength(), " ");
        return count;
    };
    SpeedAtLength found{.context = takeCount(context), .isBenchTest = name.contains(benchTest)};
    // A small number counts runs or streams, as in "Decode 1" and "Decode 2".
    found.length = takeCount(length);
    if ((!found.length && !found.context) || found.length.value_or(16) < 16)
        return std::nullopt;
    found.speed =
        columnKey(rest.replace("prompt", "prefill", Qt::CaseInsensitive).remove("processing", Qt::CaseInsensitive));
    found.role = guessColumn(found.speed).value_or(ColumnGuess()).role;
    // No reply is thousands of tokens long where a column says "Decode 32K".
    if (found.role == Metric::Decode && !found.isBenchTest && !found.context &&
        (found.length > 1024 || name.contains("1k", Qt::CaseInsensitive)))
        found.context = std::exchange(found.length, {});
    return found.role.isRequestSpeed() ? std::optional(found) : std::nullopt;
}

} // namespace twinbench
