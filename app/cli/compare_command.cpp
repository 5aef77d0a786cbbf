#include "app/cli/compare_command.h"

#include "app/storage/library_history.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/compare/comparison_tables.h"
#include "models/compare/gate.h"
#include "models/compare/joined_sides.h"
#include "models/display/table_formats.h"

#include <QFileInfo>

#include <algorithm>
#include <future>

namespace twinbench {
namespace {

void declareCompare(QCommandLineParser& parser)
{
    parser.addPositionalArgument("A B...", "Two to eight sessions; the first is the baseline. One alone shows its "
                                           "factors, or compares its two rows if they took turns.");
    parser.addOptions(
        {{"a", "A session of the baseline, in place of A. Repeat it to pool several.", "FILE"},
         {"b", "A session of the other side. It may be repeated too.", "FILE"},
         {"no-history", "Assume the spread between launches, and do not take it from the library's repeats."},
         {"format", "text (the default), csv or json.", "NAME"},
         {"fail-below",
          "Exit with 1 if B is shown to be below this share of A's speed in any cell, such as 0.9, or lacks a cell.",
          "RATIO"},
         {"margin", "How close counts as the same, in percent. The default is 3.", "PERCENT"},
         {"row", "Compare these rows of one session, by key or name. Give it twice or more.", "ROW"},
         {"pair", "Pair a row of A with a row of B, by key or name. =ROW or ROW= leaves a row out.", "ROW=ROW"},
         {{"o", "output"}, "The file to write. Without it, standard output.", "FILE"},
         {"force", "Replace the file if it exists."}});
}

/// Takes "0.9", "0,9" and "90%". A bare number is multiplied by `unit`.
Result<std::optional<double>> shareOption(const QCommandLineParser& parser, const QString& option, double unit,
                                          Interval allowed, const QString& remedy)
{
    if (!parser.isSet(option))
        return std::optional<double>();
    QString typed = parser.value(option).trimmed().replace(',', '.');
    const bool isPercent = typed.endsWith('%');
    const double share = typed.left(typed.size() - (isPercent ? 1 : 0)).toDouble() * (isPercent ? 0.01 : unit);
    if (share >= allowed.low && share <= allowed.high)
        return std::optional(share);
    return Error{text("--%1 cannot be “%2”.", option, oneLine(parser.value(option), 40)), remedy};
}

QStringList comparedPaths(const QCommandLineParser& parser)
{
    return parser.positionalArguments() + parser.values("a") + parser.values("b");
}

Result<std::vector<Session>> loadCompared(const QCommandLineParser& parser)
{
    const QStringList paths = comparedPaths(parser);
    const bool hasSides = parser.isSet("a") || parser.isSet("b");
    if (paths.isEmpty())
        return Error{"No session is named.", "Write “twinbench compare A B”."};
    if (hasSides &&
        (!parser.isSet("a") || !parser.isSet("b") || !parser.positionalArguments().isEmpty() || parser.isSet("row"))) {
        return Error{"--a and --b go together, with one file each time, and without --row or other files.",
                     "Write “twinbench compare --a A1 --a A2 --b B1 --b B2”."};
    }
    if (const int limit = hasSides ? mostJoinedSessions : mostComparedSessions; paths.size() > limit)
        return Error{text("%1 sessions are named; the limit is %2.", paths.size(), limit), "Name fewer."};
    std::vector<std::future<Result<LoadedSession>>> loading;
    for (const QString& path : paths)
        loading.push_back(std::async(std::launch::async, [path] { return loadSession(path); }));
    std::vector<Session> sessions;
    for (const QString& path : paths) {
        auto loaded = loading[sessions.size()].get();
        if (!loaded)
            return loaded.error();
        if (!loaded->damage.isEmpty())
            printNote(text("%1: %2", path, loaded->damage));
        sessions.push_back(std::move(loaded->session));
    }
    return sessions;
}

Result<QList<CompareSide>> chosenSides(const QCommandLineParser& parser, const QList<const Session*>& sessions)
{
    const QStringList rows = parser.values("row");
    if (const qsizetype ofA = parser.values("a").size(); ofA > 0)
        return joinedSides(sessions.first(ofA), sessions.mid(ofA));
    if (rows.isEmpty() && sessions.size() == 1 && sessions.front()->plan().asksWhichIsFaster())
        return sidesOfQuestion(*sessions.front());
    if (rows.isEmpty())
        return sidesOf(sessions);
    if (sessions.size() > 1 || rows.size() < 2 || rows.size() > mostComparedSessions) {
        return Error{"--row compares two to eight rows of one session.",
                     "Write “twinbench compare SESSION --row A --row B”, or use --pair across sessions."};
    }
    QList<CompareSide> sides;
    for (const QString& typed : rows) {
        const auto key = findRow(*sessions.front(), typed);
        if (!key)
            return key.error();
        if (std::any_of(sides.begin(), sides.end(), [&](const CompareSide& side) { return side.row == *key; }))
            return Error{text("“%1” names a row that is named already.", oneLine(typed, 60)), "Name each row once."};
        sides << rowSide(*sessions.front(), *key);
    }
    return sides;
}

/// A row's name can hold "=" itself, as in "workers=3".
Result<RowPair> typedPair(const Session& a, const Session& b, const QString& typed)
{
    std::optional<Error> firstError;
    for (qsizetype at = typed.indexOf('='); at >= 0; at = typed.indexOf('=', at + 1)) {
        const auto rowA = at == 0 ? Result<QString>(QString()) : findRow(a, typed.left(at));
        const auto rowB = at > 0 && at + 1 == typed.size() ? Result<QString>(QString()) : findRow(b, typed.mid(at + 1));
        if (rowA && rowB)
            return RowPair{*rowA, *rowB};
        firstError = firstError.value_or(rowA ? rowB.error() : rowA.error());
    }
    return firstError.value_or(Error{text("--pair cannot be “%1”.", oneLine(typed, 60)), "Write it like r1=r2."});
}

int exitCodeOfGate(const SessionComparisons& comparisons, double share)
{
    using Outcome = GateResult::Outcome;
    Outcome worst = comparisons.empty() ? Outcome::CannotJudge : Outcome::Passes;
    bool hasNothingToJudge = comparisons.empty();
    for (const SessionComparison& comparison : comparisons) {
        const GateResult gate = applyGate(comparison, share);
        for (const QString& note : gate.notes)
            printNote(note);
        worst = std::max(worst, gate.outcome);
        hasNothingToJudge |= gate.hasNothingToJudge;
    }
    if (worst != Outcome::CannotJudge)
        return worst == Outcome::Trips ? exitCode::flawed : exitCode::done;
    if (hasNothingToJudge) {
        return refuse({"--fail-below has nothing to judge.",
                       "It needs a cell that both sides measured, with two accepted trials or more each."});
    }
    return refuse({"--fail-below cannot judge a cell that seems to be below it.",
                   "Measure again on a quiet machine, with several trials and launches."});
}

/// --format, or else the output's extension.
Result<QString> comparedFormat(const QCommandLineParser& parser)
{
    const QFileInfo output(parser.value("output"));
    const QString suffix = output.suffix().toLower();
    const QStringList inputs = comparedPaths(parser);
    const auto isOutput = [&](const QString& input) { return output.exists() && QFileInfo(input) == output; };
    if (suffix == "twinbench" || std::any_of(inputs.begin(), inputs.end(), isOutput))
        return Error{text("-o names a session, %1.", output.filePath()), "Name a .txt, .csv or .json file."};
    if (parser.isSet("format") || QStringList{"", "txt", "log"}.contains(suffix))
        return choiceOf(parser, "format", {"text", "csv", "json"});
    if (suffix == "csv" || suffix == "json")
        return suffix;
    return Error{text("compare does not write .%1.", oneLine(suffix, 20)),
                 "Name a .txt, .csv or .json file, or make a report with “twinbench export”."};
}

Result<SessionComparisons> compareAsAsked(const QCommandLineParser& parser, const QList<CompareSide>& sides,
                                          double margin, const LaunchHistory& history)
{
    if (sides.size() == 1 && (*comparedFormat(parser) == "csv" || factorStudies(*sides.first().session).empty())) {
        return Error{"One session is named, and there is nothing to set it against.",
                     "Name a second session, or two of its rows with --row A --row B."};
    }
    SessionComparisons comparisons;
    for (const CompareSide& side : sides.mid(1)) {
        CompareOptions options{margin, {}, &history};
        for (const QString& typed : parser.values("pair")) {
            const auto pair = typedPair(*sides.first().session, *side.session, typed);
            if (!pair)
                return pair.error();
            options.pairs << *pair;
        }
        comparisons.push_back(compareSides(sides.first(), side, options));
    }
    return comparisons;
}

int runCompare(const QCommandLineParser& parser)
{
    const auto format = comparedFormat(parser);
    if (!format)
        return refuse(format.error());
    const auto margin =
        shareOption(parser, "margin", 0.01, {0.001, 0.5}, "Give a percentage from 0.1 to 50, such as 3.");
    if (!margin)
        return refuse(margin.error());
    const auto gate = shareOption(parser, "fail-below", 1, {0.01, 10}, "Give a ratio from 0.01 to 10, such as 0.9.");
    if (!gate)
        return refuse(gate.error());
    const auto sessions = loadCompared(parser);
    if (!sessions)
        return refuse(sessions.error());
    QList<const Session*> all;
    for (const Session& session : *sessions)
        all << &session;
    const auto sides = chosenSides(parser, all);
    if (!sides)
        return refuse(sides.error());
    const LaunchHistory history = parser.isSet("no-history") ? LaunchHistory() : loadLaunchHistory(all);
    const auto comparisons = compareAsAsked(parser, *sides, margin->value_or(defaultMargin), history);
    if (!comparisons)
        return refuse(comparisons.error());

    const QByteArray bytes = *format == "csv"    ? toCsv(comparisonTable(*comparisons))
                             : *format == "json" ? comparisonJson(*comparisons, *sides)
                                                 : compareReport(*comparisons, *sides).toUtf8();
    if (const auto delivered = deliver(bytes, parser.value("output"), parser.isSet("force")); !delivered)
        return refuse(delivered.error());
    for (const SessionComparison& comparison : *comparisons) {
        if (!comparison.hasRatios() && *format != "text")
            printNote(comparison.headline);
    }
    return *gate ? exitCodeOfGate(*comparisons, **gate) : exitCode::done;
}

} // namespace

Command compareCommand()
{
    return {"compare", "Set sessions, or rows of one, side by side, with a verdict for each cell.", declareCompare,
            runCompare};
}

} // namespace twinbench
