#pragma once

// Header only: it uses app/, which the test support library does not link.

#include "app/async/run_to_completion.h"
#include "app/process/programs.h"
#include "app/servers/launched_server.h"
#include "app/storage/model_files.h"

#include <QTemporaryDir>
#include <QTest>

namespace twinbench::test {

/// The small reference model's file.
inline QString referenceFile(ReferenceQuant quant = ReferenceQuant::Q4)
{
    const ReferenceModel model{ReferenceSize::Small, quant};
    return ensureReferenceModel(model, false) ? referenceModelPath(model) : QString();
}

/// A real server that the test starts itself, for Twinbench to attach to.
class RealServer {
public:
    explicit RealServer(const LaunchCommand& command)
        : m_process(command, m_folder.path(), log(), {}),
          ready(runToCompletion(m_process.waitUntilReady(client, 120'000)))
    {
    }

    QString url() const { return client.endpoint().url(); }
    QString log() const { return m_folder.filePath("server.log"); }

private:
    QTemporaryDir m_folder;
    TimingThread m_thread;
    LaunchedServer m_process;

public:
    HttpClient client{m_thread, {false, "127.0.0.1"}, {}};
    const Result<> ready;
};

} // namespace twinbench::test

/// Skips the test if something that it needs is not installed. Under CI=true it fails instead.
#define REQUIRE_FOUND(result)                                                                                          \
    do {                                                                                                               \
        if (const auto& found = (result); !found) {                                                                    \
            QVERIFY2(qgetenv("CI") != "true", qPrintable(found.error().message()));                                    \
            QSKIP(qPrintable(found.error().message()));                                                                \
        }                                                                                                              \
    } while (false)

#define VERIFY_READY(server)                                                                                           \
    QVERIFY2((server).ready, (server).ready ? "" : qPrintable((server).ready.error().message()))
