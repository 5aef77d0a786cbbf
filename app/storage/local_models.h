#pragma once

#include "models/plan/inventory.h"

namespace twinbench {

/// TWINBENCH_MODEL_FOLDERS (separated by colons), else the usual places and those in the settings.
QStringList modelFolders();

/// GGUF files and MLX folders below these folders. It reads the disk, so keep it off the window's thread.
QList<LocalModel> findLocalModels(const QStringList& folders);

/// The same for one file or folder.
std::optional<LocalModel> describeLocalModel(const QString& path);

} // namespace twinbench
