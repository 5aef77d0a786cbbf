#pragma once

// Header only: it uses app/, which the test support library does not link.

#include "app/platform/paths.h"
#include "tests/support/real_ollama.h"

#include <QDir>

namespace twinbench::test {

/// A program of llama.cpp that lies beside llama-server.
inline QString llamaTool(const QString& name)
{
    const auto server = findProgram("llama-server");
    return server ? QFileInfo(*server).dir().filePath(name) : name;
}

/// SmolLM2-135M-Instruct as a GGUF file, made once from the MLX test model and kept beside it. Ollama converts
/// safetensors to F16, and llama-quantize makes the rest.
inline Result<QString> trainedGguf(const QString& quant)
{
    const QString source = toolsFolder() + "/mlx-test-model";
    const QString path = toolsFolder() + "/test-ggufs/SmolLM2-135M-Instruct-" + quant + ".gguf";
    if (QFile::exists(path))
        return path;
    QDir().mkpath(QFileInfo(path).path());
    const QString draft = path + ".part";
    QFile::remove(draft);
    if (quant == "F16") {
        const RealOllama ollama;
        if (const Result<> created = ollama.create("trained", source); !created)
            return created.error();
        QFile::copy(
            QDir(ollama.home.filePath("models/blobs")).entryInfoList(QDir::Files, QDir::Size).value(0).filePath(),
            draft);
    } else {
        Result<QString> widest = trainedGguf("F16");
        if (!widest)
            return widest;
        if (const ProgramRun made = runProgram(llamaTool("llama-quantize"), {*widest, draft, quant});
            made.exitCode != 0)
            return Error{"llama-quantize failed. " + made.err.right(300)};
    }
    return QFile::rename(draft, path) ? Result<QString>(path) : Error{"Cannot write " + path};
}

} // namespace twinbench::test
