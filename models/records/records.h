#pragma once

#include "models/plan/labels.h"
#include "models/plan/model_shape.h"
#include "models/records/logged_memory.h"
#include "models/records/offload.h"
#include "models/records/passage_record.h"
#include "models/records/summary.h"
#include "models/records/trial.h"

#include <variant>

namespace twinbench {

struct MachineIdentity {
    QString name;
    QString chip;
    std::optional<int> cores;
    std::optional<qint64> memoryBytes;
    QString os;
    std::optional<int> gpuCores;
    /// As the system names it: "low", "automatic", "high"…
    QString powerMode;
    /// How much of a Mac's memory Metal lets the GPU use: its recommended working set.
    std::optional<qint64> gpuMemoryBytes;

    bool hasGpu() const { return gpuCores || gpuMemoryBytes || chip.startsWith("Apple M"); }
    bool operator==(const MachineIdentity&) const = default;
};

/// The plan, or a revision that replaces it.
struct PlanRecord {
    Plan plan;

    bool operator==(const PlanRecord&) const = default;
};

/// The version of the timing points, prompts and order of trials.
constexpr int definitionsVersion = 1;

/// A start or a resume.
struct RunRecord {
    QDateTime startedAt;
    QString programVersion;
    quint64 seed = 0;
    /// The machine that the servers ran on. It has only a name when they were reached over the network.
    MachineIdentity machine;
    /// SHA-256 of the plan's prompt file.
    QString promptFileHash;
    /// Set when nothing was run: the name of the file that the figures were imported from.
    QString importedFrom;
    int definitions = definitionsVersion;
    bool anonymized = false;
    /// Whose figures an import holds, as charts and reports are to credit them.
    QString credit;

    bool operator==(const RunRecord&) const = default;
};

/// What a row's server said about itself. It holds for the row's trials until the next such record.
struct ServerRecord {
    QString row;
    QString dialect;
    QString version;
    ModelLabel label;
    /// The limit of one request, prompt and output together.
    std::optional<int> contextLimit;
    std::optional<int> slotCount;
    std::optional<qint64> weightsBytes;
    QString digest;
    /// The command line, where Twinbench launched the server or the server tells it.
    QStringList arguments;
    /// The settings that the server says it applied.
    TextMap settings;
    /// Prompts of token ids draw from [firstTokenId, endTokenId).
    int firstTokenId = 0;
    int endTokenId = 0;
    bool speculative = false;
    /// This server leaves its cached count out when it is zero.
    bool omitsZeroCached = false;
    /// Its prefix cache is on disk, so a prompt may be cached even just after a load.
    bool cacheOutlivesLoad = false;
    /// Other models that it holds in memory.
    QStringList otherModels;
    std::optional<qint64> heldCacheBytes;
    /// Present when it was reached over the network: the time to open a connection.
    std::optional<double> roundTripMs;
    ModelShape shape;
    /// How long it took to start or greet the server and to load the model.
    std::optional<qint64> openingMs;
    /// The facts by which it tells its engine and weights, such as their path or size.
    TextMap identity;
    /// The analyst skipped hashing the weights.
    bool digestSkipped = false;
    Offload offload;
    /// The weights that it holds beside the model's: a draft model and a vision projector.
    std::optional<qint64> helperWeightsBytes;
    LoggedMemory loggedMemory;
    /// The fields of the row's request that the server shows no sign of having applied.
    QStringList ignoredFields;

    bool operator==(const ServerRecord&) const = default;
};

/// A later reading of `ServerRecord::identity`. It is stored only if it differs.
struct IdentityRecord {
    QString row;
    /// The number of the last record at the time of the last reading that agreed.
    qint64 confirmedThrough = 0;
    TextMap identity;

    bool operator==(const IdentityRecord&) const = default;
};

/// A cell left out. `code` is a finding's.
struct SkipRecord {
    CellKey cell;
    QString code;
    QString detail;

    bool operator==(const SkipRecord&) const = default;
};

/// `Screen` gives candidates their first launch, `Narrow` gives the best of them another, and `Confirm` holds one
/// against the baseline in pairs of launches.
enum class StageKind { Screen, Narrow, Confirm };

template <>
struct EnumNames<StageKind> {
    static constexpr std::array names{"screen", "narrow", "confirm"};
};

/// The launches that a search for settings is about to make. They are put on record first, so that no later reading of
/// the session can choose which launches count as the confirmation.
struct StageRecord {
    StageKind kind = StageKind::Screen;
    /// The row of each launch, in order.
    QStringList rows;

    bool operator==(const StageRecord&) const = default;
};

enum class AnnotationKind { Exclude, Undo, Rename, Note, Pair, Label, Figure };

template <>
struct EnumNames<AnnotationKind> {
    static constexpr std::array names{"exclude", "undo", "rename", "note", "pair", "label", "figure"};
};

/// What a `Label` annotation renames.
enum class LabelSubject { Model, Setup, Server, Machine };

template <>
struct EnumNames<LabelSubject> {
    static constexpr std::array names{"model", "setup", "server", "machine"};
};

struct AnnotationRecord {
    AnnotationKind kind = AnnotationKind::Note;
    /// The number of the trial to exclude, or of the annotation to undo.
    qint64 target = 0;
    /// The reason, the new name, the note, the other session's row that `row` pairs with, or a figure's options.
    QString text;
    QDateTime madeAt;
    /// A label also holds for every other row that was recorded with the same name as this one.
    QString row;
    std::optional<LabelSubject> subject;

    bool operator==(const AnnotationRecord&) const = default;
};

enum class RunEnd { Finished, Stopped, OutOfTime };

template <>
struct EnumNames<RunEnd> {
    static constexpr std::array names{"finished", "stopped", "out-of-time"};
};

/// How a run ended. A run without one is under way, or was killed.
struct EndRecord {
    RunEnd reason = RunEnd::Finished;
    QDateTime endedAt;

    bool operator==(const EndRecord&) const = default;
};

/// One process, by the name of its program alone: a command line can hold secrets.
struct ProcessReading {
    qint64 pid = 0;
    QString name;
    /// CPU time ÷ wall time.
    std::optional<double> cores;
    std::optional<qint64> memoryBytes;

    bool operator==(const ProcessReading&) const = default;
};

/// The machine during the `spanMs` that ended `at`. What could not be read is absent.
struct HostRecord {
    QDateTime at;
    qint64 spanMs = 0;
    std::optional<double> load;
    /// CPU time ÷ wall time of Twinbench, its probes and the server under test; and of everything else.
    std::optional<double> ownCores;
    std::optional<double> otherCores;
    /// The other processes that used the most CPU. A probe also lists inference servers that are merely in memory.
    std::vector<ProcessReading> processes;
    std::optional<short> serverNice;
    /// 0 normal, 1 warning, 2 critical.
    std::optional<int> memoryPressure;
    std::optional<qint64> availableBytes;
    std::optional<qint64> wiredBytes;
    /// Swapped in and out during the span.
    std::optional<qint64> swappedBytes;
    /// 0 nominal, 1 moderate, 2 heavy, 3 and 4 worse.
    std::optional<int> thermalLevel;
    std::optional<double> gpuMhz;
    std::optional<double> gpuWatts;
    /// The share of the time that the GPU was active.
    std::optional<double> gpuActive;

    bool operator==(const HostRecord&) const = default;
};

/// What a probe measures.
enum class Microbenchmark {
    GpuMatmul,
    GpuQuantMatmul,
    GpuBandwidth,
    GpuDispatch,
    MlxCpuMatmul,
    ModelPrefill,
    ModelDecode,
    CpuMatmul,
    CpuBandwidth,
};

template <>
struct EnumNames<Microbenchmark> {
    static constexpr std::array names{"gpu-matmul",   "gpu-4bit-matmul", "gpu-bandwidth",
                                      "gpu-dispatch", "mlx-cpu-matmul",  "model-prefill",
                                      "model-decode", "cpu-matmul",      "cpu-bandwidth"};
};

/// The timed repeats of one microbenchmark.
struct ProbeSeries {
    Microbenchmark microbenchmark = Microbenchmark::CpuMatmul;
    /// The library, sizes and device. Series of different kinds are never compared.
    QString kind;
    QString version;
    bool onGpu = false;
    std::vector<double> values;
    /// When the first repeat began and each one ended, counted from the start of the probe.
    double startSeconds = 0;
    std::vector<double> endSeconds;
    /// If a first reading looked bad and was repeated, that first reading's samples.
    std::vector<double> firstTry;

    bool operator==(const ProbeSeries&) const = default;
};

/// What a probe is judged against: a twin's probe, or the machine's own healthy past.
struct ProbeReference {
    QString name;
    bool twin = false;
    std::vector<ProbeSeries> series;

    bool operator==(const ProbeReference&) const = default;
};

enum class ProbeOccasion { OnRequest, BeforeSweep, BetweenRows, AfterServerDeath };

template <>
struct EnumNames<ProbeOccasion> {
    static constexpr std::array names{"on-request", "before-sweep", "between-rows", "after-server-death"};
};

/// A check of the hardware. It holds all that its verdict is derived from.
struct ProbeRecord {
    QDateTime startedAt;
    ProbeOccasion occasion = ProbeOccasion::OnRequest;
    bool sustained = false;
    MachineIdentity machine;
    QDateTime bootedAt;
    std::vector<ProbeSeries> series;
    /// Why a reading could not be had, by its name.
    TextMap unavailable;
    std::vector<HostRecord> host;
    /// GPU readings with the times of the tool that took them.
    std::vector<HostRecord> telemetry;
    ProbeReference reference;

    bool operator==(const ProbeRecord&) const = default;
};

/// A record of a later release. It keeps its number and its place in the file, and means nothing here.
struct UnknownRecord {
    QByteArray line;

    bool operator==(const UnknownRecord&) const = default;
};

using RecordBody =
    std::variant<PlanRecord, RunRecord, ServerRecord, TrialRecord, SkipRecord, AnnotationRecord, EndRecord,
                 SummaryRecord, HostRecord, ProbeRecord, IdentityRecord, PassageRecord, StageRecord, UnknownRecord>;

struct Record {
    /// Rises through the file, from 1.
    qint64 number = 0;
    RecordBody body;

    bool operator==(const Record&) const = default;
};

} // namespace twinbench
