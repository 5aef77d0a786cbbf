#pragma once

#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "tests/support/run_program.h"

#include <QDir>
#include <QTemporaryDir>

namespace twinbench::test {

inline QString mlxTestModel()
{
    return toolsFolder() + "/mlx-test-model";
}

/// Fills the folder with the test model, with one change to its config.json.
inline bool copyMlxTestModel(const QTemporaryDir& folder, const QByteArray& before, const QByteArray& after)
{
    for (const QFileInfo& file : QDir(mlxTestModel()).entryInfoList(QDir::Files)) {
        if (file.fileName() != "config.json")
            QFile::link(file.filePath(), folder.filePath(file.fileName()));
    }
    return static_cast<bool>(writeFile(folder.filePath("config.json"),
                                       readFile(mlxTestModel() + "/config.json", 1 << 20)->replace(before, after)));
}

/// A model with the test model's tokenizer and a few random weights, which is quick even on a CPU.
inline ProgramRun writeSmallMlxModel(const QString& folder)
{
    return runProgram(toolsFolder() + "/mlx/bin/python",
                      {TWINBENCH_FIXTURES "/../bench/small_mlx_model.py", mlxTestModel(), folder});
}

} // namespace twinbench::test
