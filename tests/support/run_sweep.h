#pragma once

// Header only: it uses app/, which the test support library does not link.

#include "app/runner/sweep_job.h"
#include "app/storage/session_file.h"

#include <QEventLoop>
#include <QTemporaryDir>

namespace twinbench::test {

/// A plan of one row and one trial on a running server. Its replies are so short that they are not reported as
/// buffered, even if a busy machine receives them in one read.
inline Plan planFor(const QString& url, const QList<int>& contexts = {256}, const QString& model = {})
{
    Plan plan{.name = "Test", .contexts = contexts, .trials = 1, .outputTokens = 4};
    plan.servers["server"] = {.url = url};
    plan.rows << RowSpec{.server = "server", .id = model};
    plan.assignRowKeys();
    return plan;
}

/// Runs sweeps into a file of its own, and keeps what they report.
struct SweepRun {
    SweepRun() = default;
    explicit SweepRun(const Plan& plan) { run(plan); }

    void run(const std::optional<Plan>& plan)
    {
        request.plan = plan;
        request.sessionPath = folder.filePath("test.twinbench");
        QEventLoop loop;
        SweepJob job(request);
        QObject::connect(&job, &SweepJob::recorded, [&](const Record& record) {
            session.apply(record);
            if (const auto* trial = std::get_if<TrialRecord>(&record.body)) {
                trials << *trial;
                if (onTrial)
                    onTrial(job, *trial);
            }
        });
        QObject::connect(&job, &SweepJob::progressed, [&](const Progress& progress) {
            if (onProgress)
                onProgress(job, progress);
        });
        QObject::connect(&job, &SweepJob::warned, [&](const QString& message) { warnings += message + '\n'; });
        QObject::connect(&job, &SweepJob::finished, [&](const RunOutcome& how) {
            outcome = how;
            loop.quit();
        });
        running = &job;
        job.start();
        loop.exec();
        running = nullptr;
    }

    void resume(const std::optional<Plan>& revised = std::nullopt)
    {
        request.resume = true;
        run(revised);
    }

    /// Returns an empty cell if the row has no such cell, so that a failed run fails the test's checks and does not
    /// crash it.
    CellResult cell(int tier, Mode mode = Mode::Uncached, int streams = 1, int row = 0) const
    {
        const CellResult* found = session.cell({session.plan().rows.value(row).key, tier, mode, streams});
        return found ? *found : CellResult();
    }

    ServerRecord server(int row = 0) const
    {
        const auto visit = session.result(session.plan().rows.value(row).key).visit;
        return visit ? visit->server : ServerRecord();
    }

    QList<TrialRecord> trialsAs(Role role) const
    {
        QList<TrialRecord> chosen = trials;
        chosen.removeIf([&](const TrialRecord& trial) { return trial.role != role; });
        return chosen;
    }

    bool finished() const { return outcome.kind == RunOutcome::Kind::Finished; }

    QTemporaryDir folder;
    RunRequest request;
    /// Null between runs.
    SweepJob* running = nullptr;
    std::function<void(SweepJob&, const TrialRecord&)> onTrial;
    std::function<void(SweepJob&, const Progress&)> onProgress;
    Session session;
    QList<TrialRecord> trials;
    QString warnings;
    RunOutcome outcome;
};

} // namespace twinbench::test

#define VERIFY_FINISHED(sweep) QVERIFY2((sweep).finished(), qPrintable((sweep).outcome.error.message()))
