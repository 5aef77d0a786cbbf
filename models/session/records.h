#pragma once

#include "models/plan/labels.h"
#include "models/session/summary.h"
#include "models/session/trial.h"
#include "models/weights/model_shape.h"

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

    bool operator==(const RunRecord&) const = default;
};

/// What a row's server said about itself. It holds for the row's trials until the next such record.
struct ServerRecord {
    QString row;
    QString dialect;
    QString version;
    ModelLabel label;
    /// The limit of one request, prompt and output together.
    std::optional<int> window;
    std::optional<int> slotCount;
    std::optional<qint64> weightsBytes;
    QString digest;
    /// The command line, where Twinbench launched the server or the server tells it.
    QStringList arguments;
    /// What it really applied, read back.
    TextMap settings;
    /// Prompts of token ids draw from [firstTokenId, endTokenId).
    int firstTokenId = 0;
    int endTokenId = 0;
    bool speculative = false;
    /// This server leaves its cached count out when it is zero.
    bool omitsZeroCached = false;
    /// Its cache is on disk, so a fresh load proves nothing.
    bool cacheOutlivesLoad = false;
    /// Other models that it holds in memory.
    QStringList otherModels;
    std::optional<qint64> heldCacheBytes;
    /// Present when it was reached over the network: the time to open a connection.
    std::optional<double> roundTripMs;
    ModelShape shape;

    bool operator==(const ServerRecord&) const = default;
};

/// A cell left out. `code` is a finding's.
struct SkipRecord {
    CellKey cell;
    QString code;
    QString detail;

    bool operator==(const SkipRecord&) const = default;
};

enum class AnnotationKind { Exclude, Undo, Rename, Note, Pair };

template <>
struct EnumNames<AnnotationKind> {
    static constexpr std::array names{"exclude", "undo", "rename", "note", "pair"};
};

struct AnnotationRecord {
    AnnotationKind kind = AnnotationKind::Note;
    /// The number of the trial to exclude, or of the annotation to undo.
    qint64 target = 0;
    /// The reason, the new name, the note, or the other session's row that `row` pairs with.
    QString text;
    QDateTime madeAt;
    QString row;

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

/// A record of a later release. It keeps its number and its place in the file, and means nothing here.
struct UnknownRecord {
    QByteArray line;

    bool operator==(const UnknownRecord&) const = default;
};

using RecordBody = std::variant<PlanRecord, RunRecord, ServerRecord, TrialRecord, SkipRecord, AnnotationRecord,
                                EndRecord, SummaryRecord, UnknownRecord>;

struct Record {
    /// Rises through the file, from 1.
    qint64 number = 0;
    RecordBody body;

    bool operator==(const Record&) const = default;
};

} // namespace twinbench
