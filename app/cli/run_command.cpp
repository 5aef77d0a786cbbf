#include "app/cli/run_command.h"

#include "app/cli/interrupts.h"
#include "app/cli/progress_printer.h"
#include "app/cli/run_on.h"
#include "app/cli/run_options.h"
#include "app/platform/paths.h"
#include "app/runner/sweep_job.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/editor/faster_question.h"
#include "models/tuning/standings.h"
#include "models/views/session_text.h"
#include "models/views/tuning_tables.h"

#include <QEventLoop>

#include <algorithm>

namespace twinbench {
namespace {

RunOutcome runToEnd(const RunRequest& request, ProgressPrinter& printer)
{
    RunOutcome outcome;
    QEventLoop loop;
    SweepJob job(request);
    QObject::connect(&job, &SweepJob::recorded, [&](const Record& record) { printer.add(record); });
    QObject::connect(&job, &SweepJob::progressed, [&](const Progress& progress) { printer.show(progress); });
    QObject::connect(&job, &SweepJob::warned, [&](const QString& message) { printer.say(message); });
    QObject::connect(&job, &SweepJob::finished, [&](const RunOutcome& how) {
        outcome = how;
        loop.quit();
    });
    const Interrupts interrupts([&] { job.stop(); });
    job.start();
    loop.exec();
    printer.redraw({});
    return outcome;
}

int runSweep(const QCommandLineParser& parser, const SearchOptions* search)
{
    if (parser.isSet("no-warm-up") && parser.isSet("on"))
        return refuse({"--no-warm-up cannot go with --on.", "Leave it out: other machines always warm up."});
    if (const auto code = runOnOtherMachines(parser, search))
        return *code;
    auto request = runRequestFrom(parser, search, parser.value("resume"));
    if (!request)
        return refuse(request.error());
    if (request->sessionPath.isEmpty() && request->plan)
        request->sessionPath = newSessionPath(request->plan->name);
    auto earlier = request->resume ? loadSession(request->sessionPath) : LoadedSession();
    if (!earlier)
        return refuse(earlier.error());

    ProgressPrinter printer(std::move(earlier->session));
    request->progressMs = printer.progressMs();
    const RunOutcome outcome = runToEnd(*request, printer);
    if (outcome.kind == RunOutcome::Kind::NotStarted)
        return refuse(outcome.error);
    const bool broken = outcome.kind == RunOutcome::Kind::Broken;
    if (outcome.savedIn.isEmpty()) {
        if (broken)
            printNote("twinbench: " + outcome.error.message());
        if (QFile::exists(request->sessionPath))
            printNote(text("It ended before the first trial was complete, so %1 is as it was.", request->sessionPath));
        return broken ? exitCode::flawed : exitCode::interrupted;
    }
    printResult(search && search->printsJson ? tuningJson(printer.session(), outcome.savedIn)
                                             : sessionText(printer.session()).toUtf8());
    if (outcome.kind == RunOutcome::Kind::Finished) {
        if (const QString answer = answerOfQuestion(printer.session()); !answer.isEmpty())
            printResult(('\n' + answer + '\n').toUtf8());
        printNote(text("Saved in %1", request->sessionPath));
        return isFlawed(printer.session()) ? exitCode::flawed : exitCode::done;
    }
    printNote(broken ? "twinbench: " + outcome.error.message() : "Stopped.");
    printNote(text("What was measured is saved. To go on: twinbench %1 --resume %2", search ? "tune" : "run",
                   outcome.savedIn));
    return broken ? exitCode::flawed : exitCode::interrupted;
}

void declareTuneOptions(QCommandLineParser& parser)
{
    declareRunOptions(parser);
    parser.addOptions({
        {"for", "What to make faster: decode (the default), prefill, ttft, or an agent's turn.", "GOAL"},
        {"budget", text("The time for the whole search. Without it, %1.", qRound(TuneOptions().budgetMinutes)),
         "MINUTES"},
        {"format", "text (the default) or json.", "FORMAT"},
    });
}

int runSearch(const QCommandLineParser& parser)
{
    auto search = searchOptionsFrom(parser);
    const auto format = choiceOf(parser, "format", {"text", "json"});
    if (!search || !format)
        return refuse(search ? format.error() : search.error());
    search->printsJson = *format == "json";
    return runSweep(parser, &*search);
}

} // namespace

bool isFlawed(const Session& session)
{
    if (holdsSearch(session))
        return !tuningResultOf(session).hasVerdict;
    return std::any_of(session.plan().rows.begin(), session.plan().rows.end(), [&](const RowSpec& row) {
        const QList<CellKey> cells = session.plan().cellsOf(row);
        return std::any_of(cells.begin(), cells.end(),
                           [&](const CellKey& cell) { return session.cell(cell)->hasFailed(); });
    });
}

Command runCommand()
{
    return {"run", "Measure a plan, a running server or the reference model.", declareRunOptions,
            [](const QCommandLineParser& parser) { return runSweep(parser, nullptr); }};
}

Command tuneCommand()
{
    return {"tune", "Search a server's settings for the fastest, and confirm the winner.", declareTuneOptions,
            runSearch};
}

} // namespace twinbench
