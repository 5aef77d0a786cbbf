#pragma once

// Header only: it uses app/, which the test support library does not link.

#include "app/storage/files.h"
#include "tests/support/real_servers.h"
#include "tests/support/run_program.h"

namespace twinbench::test {

/// A real Ollama with a home of its own, and no models at first.
struct RealOllama {
    /// Gives the tag these weights, whether or not it had others.
    Result<> create(const QString& tag, const QString& gguf) const
    {
        const QString modelfile = home.filePath("Modelfile");
        if (!server.ready)
            return server.ready;
        if (auto written = writeFile(modelfile, "FROM " + gguf.toUtf8() + "\nPARAMETER num_thread 1\n"); !written)
            return written;
        const ProgramRun created = runProgram(
            "env", {"HOME=" + home.path(), "OLLAMA_HOST=" + server.url(), program, "create", tag, "-f", modelfile});
        return created.exitCode == 0 ? Result<>() : Error{created.err, {}};
    }

    static QString foundProgram()
    {
        const auto found = findProgram("ollama");
        return found ? *found : "ollama";
    }

    QTemporaryDir home;
    QString program = foundProgram();
    RealServer server{LaunchCommand{{program, "serve"},
                                    {{"HOME", home.path()},
                                     {"OLLAMA_MODELS", home.filePath("models")},
                                     {"OLLAMA_HOST", "127.0.0.1:{port}"},
                                     {"OLLAMA_NO_CLOUD", "1"},
                                     {"OLLAMA_DEBUG", "1"}}}};
};

} // namespace twinbench::test
