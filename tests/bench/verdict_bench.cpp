// Whether verdicts hold on a real llama-server: verdict_bench [quiet|hog|launches|alternate]... [SESSION...]
// Without arguments it runs all four parts, in about half an hour. Sessions that are named are taken as
// identical sweeps that were measured elsewhere. To keep its own, set TWINBENCH_BENCH_KEEP to a folder.

#include "app/process/programs.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/compare/gate.h"
#include "models/compare/joined_sides.h"
#include "models/compare/launch_history.h"
#include "models/compare/ratio_words.h"
#include "models/plan/default_plan.h"
#include "models/plan/plan_json.h"
#include "tests/bench/handicap.h"
#include "tests/bench/report.h"
#include "tests/support/run_program.h"

#include <QCoreApplication>
#include <QTemporaryDir>

#include <algorithm>

using namespace twinbench;
using namespace twinbench::bench;
using namespace twinbench::test;

namespace {

using Sessions = std::vector<Session>;

/// One row for each share of the full speed. Those below 1 run llama-server under this program.
Plan planAt(const QList<double>& shares, int launches = 1)
{
    Plan plan{.contexts = {256, 512}, .modes = {Mode::Uncached}, .trials = 5, .launches = launches, .outputTokens = 33};
    ServerSpec& server = plan.servers[llamaServerName] = launchedLlamaServer();
    // One thread leaves a core for the rest of the machine. The small context limit spares the long warm-up.
    server.launch.replaceInStrings("{context}", "1024") << "-t"
                                                        << "1";
    for (const double share : shares) {
        RowSpec& row = plan.rows.emplace_back(RowSpec{.server = llamaServerName, .id = "reference:small:Q4_0"});
        row.setup.name = shares.size() > 1 ? text("row %1", plan.rows.size()) : QString();
        if (share < 1) {
            row.setup.program = QCoreApplication::applicationFilePath();
            row.setup.env = {{"HANDICAP_SHARE", QString::number(share)},
                             {"HANDICAP_PROGRAM", *findProgram(llamaServerName)}};
        }
    }
    plan.assignRowKeys();
    return plan;
}

Session loaded(const QString& path)
{
    auto read = loadSession(path);
    if (!read)
        qFatal("%s", qPrintable(read.error().message()));
    return std::move(read->session);
}

Session measure(const Plan& plan, const QString& name)
{
    static const QTemporaryDir folder;
    const QString path = qEnvironmentVariable("TWINBENCH_BENCH_KEEP", folder.path()) + '/' + name + ".twinbench";
    std::ignore = writeFile(folder.filePath("plan.json"), serializePlan(plan));
    const ProgramRun run = runTwinbench({"run", folder.filePath("plan.json"), "--no-probe", "--force", "-o", path});
    if (run.exitCode != 0)
        qFatal("%s", qPrintable(run.err));
    return loaded(path);
}

Sessions measureOften(const Plan& plan, int count, const QString& name)
{
    Sessions sessions;
    for (int number = 1; number <= count; ++number)
        sessions.push_back(measure(plan, text("%1-%2", name, number)));
    return sessions;
}

bool claimsADifference(const SessionComparison& comparison)
{
    const auto differs = [](const JudgedRatio& ratio) { return ratio.differs(); };
    return std::any_of(comparison.cells.begin(), comparison.cells.end(), differs) ||
           std::any_of(comparison.pooled.begin(), comparison.pooled.end(), differs);
}

/// With `repeats` as the library.
SessionComparison compared(const Session& a, const Session& b, const Sessions& repeats)
{
    LaunchHistory history;
    history.addCompared(a.runs().first());
    history.addCompared(b.runs().first());
    for (const Session& repeat : repeats)
        history.addRepeats(repeat);
    return compareSides({&a}, {&b}, {.history = &history});
}

void checkIdentical(Report& report, const QString& what, const Sessions& sessions, const Sessions& repeats = {})
{
    double pairs = 0;
    double claimed = 0;
    double tripped = 0;
    for (auto a = sessions.begin(); a != sessions.end(); ++a) {
        for (auto b = a + 1; b != sessions.end(); ++b) {
            const SessionComparison comparison = compared(*a, *b, repeats);
            ++pairs;
            claimed += claimsADifference(comparison);
            tripped += applyGate(comparison, 0.9).outcome == GateResult::Outcome::Trips;
        }
    }
    report.atMost(qPrintable(text("%1: of %2 pairs, faster or slower", what, qRound(pairs))), 100 * claimed / pairs, 5,
                  "%");
    report.atMost("    --fail-below 0.9 trips", 100 * tripped / pairs, 5, "%");
}

/// Each side is some sessions in a row, as a user would measure them, so the machine's slow changes fall on one side.
void checkJoined(Report& report, const QString& what, const Sessions& sessions)
{
    QList<const Session*> all;
    for (const Session& session : sessions)
        all << &session;
    double pairs = 0;
    double claimed = 0;
    for (qsizetype size = 2; size <= 5; ++size) {
        for (qsizetype a = 0; a + 2 * size <= all.size(); ++a) {
            for (qsizetype b = a + size; b + size <= all.size(); ++b) {
                const QList<CompareSide> sides = *joinedSides(all.mid(a, size), all.mid(b, size));
                ++pairs;
                claimed += claimsADifference(compareSides(sides[0], sides[1]));
            }
        }
    }
    if (pairs > 0) {
        report.atMost(
            qPrintable(text("%1, 2 to 5 sessions a side: of %2 pairs, faster or slower", what, qRound(pairs))),
            100 * claimed / pairs, 5, "%");
    }
}

void checkSingleLaunches(Report& report, const QString& what, const Sessions& sessions)
{
    std::vector<double> rates;
    for (const Session& session : sessions)
        rates.push_back(session.results().front()->cells.front().decodeTps.value().median);
    report.note(qPrintable(what + ": spread of decode between launches"), 100 * std::sqrt(logSample(rates).variance),
                "%");
    checkIdentical(report, what + ", assumed", sessions);
    checkIdentical(report, what + ", with history", sessions, sessions);
    checkJoined(report, what, sessions);
}

void checkHandicap(Report& report, double share, const Sessions& full, const Sessions& slowed)
{
    std::vector<double> gaps;
    double found = 0;
    double foundWithHistory = 0;
    for (const Session& a : full) {
        for (const Session& b : slowed) {
            const SessionComparison comparison = compared(a, b, {});
            gaps.push_back(1 / *comparison.overall(Mode::Uncached, Metric::Decode)->multiple());
            found += comparison.verdict == RatioVerdict::Slower;
            foundWithHistory += compared(a, b, full).verdict == RatioVerdict::Slower;
        }
    }
    const auto pairs = static_cast<double>(gaps.size());
    report.note(qPrintable(text("A server that runs %1 of the time decodes slower by", percentText(share))),
                *median(gaps), "x");
    // A gap of about 2× or more must be found, whether it was asked for or came about. Smaller ones are only reported.
    const bool mustBeFound = share <= 0.5 || *median(gaps) >= 1.9;
    for (const auto& [what, count] : {std::pair("    found from one launch a side, assumed", found),
                                      std::pair("    found from one launch a side, with history", foundWithHistory)}) {
        if (mustBeFound)
            report.atLeast(what, 100 * count / pairs, 90, "%");
        else
            report.note(what, 100 * count / pairs, "%");
    }
}

void onAQuietMachine(Report& report)
{
    const QList<double> shares{0.4, 0.5, 0.6, 0.7};
    Sessions full;
    std::map<double, Sessions> slowed;
    for (int number = 1; number <= 20; ++number) {
        full.push_back(measure(planAt({1}), text("quiet-%1", number)));
        const double share = shares[number % shares.size()];
        slowed[share].push_back(measure(planAt({share}), text("slowed-%1", number)));
    }
    checkSingleLaunches(report, "Quiet", full);
    for (const auto& [share, sessions] : slowed)
        checkHandicap(report, share, full, sessions);
}

void besideAHog(Report& report)
{
    const CpuHog hog;
    checkSingleLaunches(report, "Beside a hog", measureOften(planAt({1}), 20, "hog"));
    const Session session = measure(planAt({1, 1, 1, 1, 1}, 5), "hog-alternating");
    int claimed = 0;
    for (int a = 1; a <= 5; ++a) {
        for (int b = a + 1; b <= 5; ++b)
            claimed +=
                claimsADifference(compareSides(rowSide(session, text("r%1", a)), rowSide(session, text("r%1", b))));
    }
    report.note("Beside a hog, five alternating launches: of 10 pairs of rows", claimed, "differ");
}

void smallestGapFound(Report& report)
{
    constexpr int runs = 3;
    const QList<double> shares{1, 1, 0.95, 0.9, 0.8, 0.7};
    const Sessions sessions = measureOften(planAt(shares, 5), runs, "alternating");
    for (int row = 2; row <= shares.size(); ++row) {
        int found = 0;
        std::vector<double> speeds;
        for (const Session& session : sessions) {
            const auto comparison = compareSides(rowSide(session, "r1"), rowSide(session, text("r%1", row)));
            found += comparison.verdict == RatioVerdict::Slower;
            speeds.push_back(*comparison.overall(Mode::Uncached, Metric::Decode)->multiple());
        }
        report.note(qPrintable(text("Five alternating launches, running %1 of the time (decode %2x)",
                                    percentText(shares[row - 1]), std::exp(logSample(speeds).mean))),
                    found, qPrintable(text("of %1 found slower", runs)));
    }
}

} // namespace

int main(int argc, char** argv)
{
    if (qEnvironmentVariableIsSet("HANDICAP_SHARE"))
        return runHandicapped(qgetenv("HANDICAP_PROGRAM").constData(), argv, qgetenv("HANDICAP_SHARE").toDouble());
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments().mid(1);
    const auto isWanted = [&](const char* part) { return arguments.isEmpty() || arguments.contains(part); };
    Report report;
    Sessions named;
    for (const QString& path : arguments.filter(".twinbench"))
        named.push_back(loaded(path));
    if (named.size() > 1)
        checkSingleLaunches(report, "Named", named);
    if (isWanted("quiet"))
        onAQuietMachine(report);
    if (isWanted("hog"))
        besideAHog(report);
    if (isWanted("launches"))
        checkIdentical(report, "Quiet, three launches a session", measureOften(planAt({1}, 3), 10, "launches"));
    if (isWanted("alternate"))
        smallestGapFound(report);
    return report.exitCode();
}
