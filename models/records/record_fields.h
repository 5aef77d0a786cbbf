#pragma once

// The stored name of every field, once, for writing and reading alike. `fields(visitor, record)` calls
// `visitor(name, member)` for each.

#include "models/records/records.h"

namespace twinbench {

template <class Visitor>
void fields(Visitor& field, CellKey& cell)
{
    field("row", cell.row);
    field("context", cell.context);
    field("mode", cell.mode);
    field("concurrency", cell.concurrency);
}

template <class Visitor>
void fields(Visitor& field, MachineIdentity& machine)
{
    field("name", machine.name);
    field("chip", machine.chip);
    field("cores", machine.cores);
    field("memory_bytes", machine.memoryBytes);
    field("os", machine.os);
    field("gpu_cores", machine.gpuCores);
    field("power_mode", machine.powerMode);
    field("gpu_memory_bytes", machine.gpuMemoryBytes);
}

template <class Visitor>
void fields(Visitor& field, PlanRecord& record)
{
    field("plan", record.plan);
    field("folder", record.plan.folder);
}

template <class Visitor>
void fields(Visitor& field, RunRecord& run)
{
    field("started_at", run.startedAt);
    field("program_version", run.programVersion);
    field("seed", run.seed);
    field("machine", run.machine);
    field("prompt_file_sha256", run.promptFileHash);
    field("definitions", run.definitions);
    field("anonymized", run.anonymized);
    field("imported_from", run.importedFrom);
    field("credit", run.credit);
}

template <class Visitor>
void fields(Visitor& field, ModelShape& shape)
{
    field("parameters", shape.parameters);
    field("active_parameters", shape.activeParameters);
    field("kv_bytes_per_token", shape.kvBytesPerToken);
    field("sliding_kv_bytes_per_token", shape.slidingKvBytesPerToken);
    field("sliding_window", shape.slidingWindow);
    field("attention_ops", shape.attentionOps);
    field("sliding_attention_ops", shape.slidingAttentionOps);
    field("lookup_table_bytes", shape.lookupTableBytes);
}

template <class Visitor>
void fields(Visitor& field, ServerRecord& server)
{
    field("row", server.row);
    field("dialect", server.dialect);
    field("version", server.version);
    field("model", server.label.model);
    field("quant", server.label.quant);
    field("window", server.contextLimit);
    field("slots", server.slotCount);
    field("weights_bytes", server.weightsBytes);
    field("digest", server.digest);
    field("arguments", server.arguments);
    field("settings", server.settings);
    field("first_token_id", server.firstTokenId);
    field("end_token_id", server.endTokenId);
    field("speculative", server.speculative);
    field("omits_zero_cached", server.omitsZeroCached);
    field("cache_outlives_load", server.cacheOutlivesLoad);
    field("other_models", server.otherModels);
    field("ignored_fields", server.ignoredFields);
    field("held_cache_bytes", server.heldCacheBytes);
    field("round_trip_ms", server.roundTripMs);
    field("opening_ms", server.openingMs);
    field("identity", server.identity);
    field("digest_skipped", server.digestSkipped);
    field("shape", server.shape);
    field("gpu_layers", server.offload.gpuLayers);
    field("layers", server.offload.layers);
    field("tensors_on_cpu", server.offload.tensorsOnCpu);
    field("offload_untold", server.offload.untold);
    field("helper_weights_bytes", server.helperWeightsBytes);
    field("logged_cache_bytes", server.loggedMemory.cacheBytes);
    field("logged_cache_tokens", server.loggedMemory.cacheTokens);
    field("logged_buffer_bytes", server.loggedMemory.bufferBytes);
}

template <class Visitor>
void fields(Visitor& field, Usage& usage)
{
    field("prompt_tokens", usage.promptTokens);
    field("cached_tokens", usage.cachedTokens);
    field("output_tokens", usage.outputTokens);
    field("prefill_ms", usage.prefillMs);
    field("decode_ms", usage.decodeMs);
    field("decode_steps", usage.decodeSteps);
    field("load_ms", usage.loadMs);
    field("draft_tokens", usage.draftTokens);
    field("draft_accepted", usage.draftAccepted);
    field("reasoning_tokens", usage.reasoningTokens);
}

template <class Visitor>
void fields(Visitor& field, ServerTraffic& traffic)
{
    field("prompt_tokens", traffic.promptTokens);
    field("output_tokens", traffic.outputTokens);
    field("requests", traffic.requests);
    field("changed_slots", traffic.changedSlots);
    field("busy_before", traffic.busyBefore);
    field("busy_after", traffic.busyAfter);
}

template <class Visitor>
void fields(Visitor& field, TokenEvents& events)
{
    field("gaps_us", events.gapsUs);
    field("text_bytes", events.textBytes);
    field("tokens", events.tokens);
}

template <class Visitor>
void fields(Visitor& field, PrefillReports& reports)
{
    field("tokens_left", reports.tokensLeft);
    field("at_us", reports.atUs);
}

template <class Visitor>
void fields(Visitor& field, TurnRecord& turn)
{
    field("number", turn.number);
    field("planned_turns", turn.plannedTurns);
    field("conversation", turn.conversation);
    field("base", turn.base);
    field("keeps_reply", turn.keepsReply);
    field("own_text", turn.hasOwnText);
    field("case", turn.auditCase);
    field("pause_ms", turn.pauseMs);
    field("late_us", turn.lateUs);
    field("play_end", turn.end);
}

template <class Visitor>
void fields(Visitor& field, TrialRecord& trial)
{
    fields(field, trial.cell);
    field("role", trial.role);
    field("launch", trial.laterLaunch);
    field("trial", trial.trial);
    field("attempt", trial.attempt);
    field("stream", trial.stream);
    field("round", trial.round);
    field("salt", trial.salt);
    field("started_at", trial.startedAt);
    field("offset_us", trial.offsetUs);
    field("prompt_kind", trial.promptKind);
    field("sent_tokens", trial.sentTokens);
    field("prompt_units", trial.promptUnits);
    field("asked_tokens", trial.askedTokens);
    field("expected_cached_tokens", trial.expectedCachedTokens);
    field("usage", trial.usage);
    field("ending", trial.ending);
    field("finish_reason", trial.finishReason);
    field("http_status", trial.httpStatus);
    field("error", trial.error);
    field("streamed_reasoning", trial.streamedReasoning);
    field("other_model", trial.otherModel);
    field("log_processed_tokens", trial.logProcessedTokens);
    field("log_cached_tokens", trial.logCachedTokens);
    field("fresh_load", trial.freshLoad);
    field("loaded_before", trial.loadedBefore);
    field("load_us", trial.loadUs);
    field("resident_share", trial.residentShare);
    field("traffic", trial.traffic);
    field("slept_ms", trial.sleptMs);
    field("suspended_ms", trial.suspendedMs);
    field("peak_memory_bytes", trial.peakMemoryBytes);
    field("machine_shared", trial.machineShared);
    field("check_skipped", trial.checkSkipped);
    field("warm_up_skipped", trial.warmUpSkipped);
    field("warm_up_tps", trial.warmUpTps);
    field("usual_warm_up_tps", trial.usualWarmUpTps);
    field("prefill_reports", trial.prefill);
    field("turn", trial.turn);
    field("text_number", trial.textNumber);
    // Last, where the reader's fast path looks for it.
    field("events", trial.events);
}

template <class Visitor>
void fields(Visitor& field, PassageRecord& passage)
{
    fields(field, passage.cell);
    field("reference", passage.reference);
    field("passage", passage.passage);
    field("text_kind", passage.kind);
    field("fingerprint", passage.fingerprint);
    field("held_as", passage.heldAs);
    field("prompt_tokens", passage.promptTokens);
    field("alternatives", passage.alternatives);
    field("offered_positions", passage.offeredPositions);
    field("floor_kl", passage.floorKl);
    field("duration_ms", passage.durationMs);
    field("positions", passage.positions);
    field("kl", passage.kl);
    field("common_kl", passage.commonKl);
    field("mass_covered", passage.massCovered);
    field("same_top", passage.sameTop);
}

template <class Visitor>
void fields(Visitor& field, ReportedFigure& figure)
{
    field("value", figure.value);
    field("deviation", figure.deviation);
    field("low", figure.low);
    field("high", figure.high);
    field("samples", figure.samples);
    field("step", figure.step);
}

template <class Visitor>
void fields(Visitor& field, NamedFigure& named)
{
    field("metric", named.metric);
    fields(field, named.figure);
}

template <class Visitor>
void fields(Visitor& field, SummaryRecord& summary)
{
    fields(field, summary.cell);
    field("line", summary.line);
    field("timed", summary.timedAt);
    field("decode_rule", summary.decodeRule);
    field("statistic", summary.statistic);
    field("prompt_tokens", summary.promptTokens);
    field("output_tokens", summary.outputTokens);
    field("caveat", summary.caveat);
    field("findings", summary.findings);
    field("ttft_ms", summary.ttftMs);
    field("prefill_tps", summary.prefillTps);
    field("decode_tps", summary.decodeTps);
    field("aggregate_tps", summary.aggregateTps);
    field("load_ms", summary.loadMs);
    field("peak_memory_gb", summary.peakMemoryGb);
    field("other_figures", summary.otherFigures);
    field("joined_from", summary.joinedFrom);
}

template <class Visitor>
void fields(Visitor& field, IdentityRecord& reading)
{
    field("row", reading.row);
    field("confirmed_through", reading.confirmedThrough);
    field("identity", reading.identity);
}

template <class Visitor>
void fields(Visitor& field, StageRecord& stage)
{
    field("kind", stage.kind);
    field("rows", stage.rows);
}

template <class Visitor>
void fields(Visitor& field, SkipRecord& skip)
{
    fields(field, skip.cell);
    field("code", skip.code);
    field("detail", skip.detail);
}

template <class Visitor>
void fields(Visitor& field, AnnotationRecord& annotation)
{
    field("kind", annotation.kind);
    field("target", annotation.target);
    field("text", annotation.text);
    field("made_at", annotation.madeAt);
    field("row", annotation.row);
    field("subject", annotation.subject);
}

template <class Visitor>
void fields(Visitor& field, EndRecord& end)
{
    field("reason", end.reason);
    field("ended_at", end.endedAt);
}

template <class Visitor>
void fields(Visitor& field, ProcessReading& process)
{
    field("pid", process.pid);
    field("name", process.name);
    field("cores", process.cores);
    field("memory_bytes", process.memoryBytes);
}

template <class Visitor>
void fields(Visitor& field, HostRecord& host)
{
    field("at", host.at);
    field("span_ms", host.spanMs);
    field("load", host.load);
    field("own_cores", host.ownCores);
    field("other_cores", host.otherCores);
    field("processes", host.processes);
    field("server_nice", host.serverNice);
    field("memory_pressure", host.memoryPressure);
    field("available_bytes", host.availableBytes);
    field("wired_bytes", host.wiredBytes);
    field("swapped_bytes", host.swappedBytes);
    field("thermal_level", host.thermalLevel);
    field("gpu_mhz", host.gpuMhz);
    field("gpu_watts", host.gpuWatts);
    field("gpu_active", host.gpuActive);
}

template <class Visitor>
void fields(Visitor& field, ProbeSeries& series)
{
    field("gauge", series.microbenchmark);
    field("kind", series.kind);
    field("version", series.version);
    field("on_gpu", series.onGpu);
    field("values", series.values);
    field("start_seconds", series.startSeconds);
    field("end_seconds", series.endSeconds);
    field("first_try", series.firstTry);
}

template <class Visitor>
void fields(Visitor& field, ProbeReference& reference)
{
    field("name", reference.name);
    field("twin", reference.twin);
    field("series", reference.series);
}

template <class Visitor>
void fields(Visitor& field, ProbeRecord& probe)
{
    field("started_at", probe.startedAt);
    field("occasion", probe.occasion);
    field("sustained", probe.sustained);
    field("machine", probe.machine);
    field("booted_at", probe.bootedAt);
    field("series", probe.series);
    field("unavailable", probe.unavailable);
    field("host", probe.host);
    field("telemetry", probe.telemetry);
    field("reference", probe.reference);
}

/// The `type` of each alternative of `RecordBody` but the unknown one, in order.
constexpr std::array recordTypes{"plan",    "run",  "server", "trial",    "skip",    "annotation", "end",
                                 "summary", "host", "probe",  "identity", "passage", "stage"};

} // namespace twinbench
