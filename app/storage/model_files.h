#pragma once

#include "models/common/result.h"
#include "models/plan/inventory.h"
#include "models/plan/reference_model.h"

#include <atomic>
#include <functional>

namespace twinbench {

/// A model on this machine's disk: a GGUF file with its further parts, or an MLX folder.
struct ModelFiles {
    ModelInfo info;
    QStringList weights;
    bool isGguf = false;
    QString architecture;
    QList<int> eosTokens;
    /// Of a GGUF file, with the output layer.
    std::optional<int> layers;
    /// The file holds only the layers that draft tokens for another.
    bool isOnlyDraftHead = false;
};

Result<ModelFiles> inspectModel(const QString& path);

/// From a GGUF file, a config.json or its folder. It needs no weights.
Result<ModelShape> readModelShape(const QString& path);

/// Tells different weights apart without reading them whole: a hash of the sizes and of each file's two ends.
QString sampledDigest(const QStringList& weights);

QString hubCacheFolder();

/// The folder of a hub id such as "mlx-community/Qwen3-4B-4bit" in the Hugging Face cache; empty if it is not there.
QString hubSnapshot(const QString& id);

QString referenceModelPath(const ReferenceModel& model);

/// A file that is about to be written, in words for the analyst.
struct WriteNotice {
    /// "Writing the reference model (586 MB)".
    QString activity;
    /// The same as a sentence, with where it goes.
    QString sentence;
    /// Enough to matter on a full disk.
    bool isLarge = false;
};

using WriteAnnouncer = std::function<void(const WriteNotice&)>;

/// What `ensureReferenceModel` would write. Nothing if the file is there already.
std::optional<WriteNotice> noticeOfWriting(const ReferenceModel& model);

/// Writes the file unless it is there already.
Result<> ensureReferenceModel(const ReferenceModel& model, const std::atomic_bool& cancelled);

} // namespace twinbench
