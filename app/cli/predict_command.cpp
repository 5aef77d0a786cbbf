#include "app/cli/predict_command.h"

#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/formats/table_formats.h"
#include "models/import/text/typed_numbers.h"
#include "models/plan/spelling.h"
#include "models/predict/prediction_table.h"

#include <algorithm>

namespace twinbench {
namespace {

void declarePredict(QCommandLineParser& parser)
{
    parser.addPositionalArgument("SESSION", "A measured or imported session.");
    parser.addOptions({{"contexts", "The prompt lengths to predict. Without it, 32K,64K,128K.", "LIST", "32K,64K,128K"},
                       {"min-decode", "Say which rows keep this many tok/s.", "TPS"},
                       {"max-ttft", "Say which rows keep the TTFT under this.", "SECONDS"},
                       {"format", "text (the default) or csv.", "FORMAT"}});
}

Result<QList<int>> predictedContexts(const QString& typed)
{
    constexpr qsizetype mostContexts = 100;
    QList<int> contexts;
    for (const QString& item : splitList(typed)) {
        const auto tier = parseTier(item);
        if (!tier)
            return tier.error();
        if (!contexts.contains(*tier))
            contexts << *tier;
    }
    if (contexts.isEmpty() || contexts.size() > mostContexts)
        return Error{text("--contexts takes 1 to %1 prompt lengths.", mostContexts), "Write it like 64K,128K."};
    return contexts;
}

Result<std::optional<SpeedRequirement>> requirementOf(const QCommandLineParser& parser)
{
    std::optional<SpeedRequirement> requirement;
    for (const auto& [option, member] :
         {std::pair{"min-decode", &SpeedRequirement::leastDecodeTps}, {"max-ttft", &SpeedRequirement::mostTtftS}}) {
        if (!parser.isSet(option))
            continue;
        const auto number = readNumber(parser.value(option));
        if (!number || !number->unit.isEmpty())
            return Error{text("--%1 cannot be “%2”.", option, oneLine(parser.value(option), 40)),
                         "Write a number above 0."};
        requirement = requirement.value_or(SpeedRequirement());
        (*requirement).*member = number->value;
    }
    return requirement;
}

int runPredict(const QCommandLineParser& parser)
{
    const auto format = choiceOf(parser, "format", {"text", "csv"});
    const auto contexts = predictedContexts(parser.value("contexts"));
    const auto requirement = requirementOf(parser);
    if (!format || !contexts || !requirement)
        return refuse(!format ? format.error() : !contexts ? contexts.error() : requirement.error());
    if (parser.positionalArguments().size() != 1)
        return refuse({"Predict takes one session.", "Write “twinbench predict SESSION --contexts 64K,128K”."});
    const auto loaded = loadSession(parser.positionalArguments().first());
    if (!loaded)
        return refuse(loaded.error());
    if (!loaded->damage.isEmpty())
        printNote(loaded->damage);
    if (*format == "text") {
        const auto delivered = deliver(predictionReport(loaded->session, *contexts, *requirement).toUtf8(), {}, false);
        return delivered ? exitCode::done : refuse(delivered.error());
    }
    const Table table = predictionTable(loaded->session, *contexts, *requirement);
    qsizetype empty = 0;
    for (size_t line = 0; line < table.rows.size(); ++line)
        empty += table.at(line, "decode_tps").number() || table.at(line, "ttft_ms").number() ? 0 : 1;
    if (empty > 0)
        printNote(
            text("Too few points for a prediction in %1: it takes three uncached tiers, or two in each of two quants.",
                 counted(empty, "line")));
    const auto delivered = deliver(toCsv(table), {}, false);
    return delivered ? exitCode::done : refuse(delivered.error());
}

} // namespace

Command predictCommand()
{
    return {"predict", "Predict decode and TTFT at contexts that were not measured.", declarePredict, runPredict};
}

} // namespace twinbench
