#include "app/cli/predict_command.h"

#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/views/prediction_table.h"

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

int runPredict(const QCommandLineParser& parser)
{
    const auto format = choiceOf(parser, "format", {"text", "csv"});
    const auto contexts = parsePredictedTiers(parser.value("contexts"));
    const auto requirement = parseRequirement(parser.value("min-decode"), parser.value("max-ttft"));
    if (!format || !contexts || !requirement)
        return refuse(!format ? format.error() : !contexts ? contexts.error() : requirement.error());
    if (parser.positionalArguments().size() != 1 || contexts->isEmpty())
        return refuse(
            {"Predict takes one session and some contexts.", "Write “twinbench predict SESSION --contexts 64K,128K”."});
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
        printNote(text("Too few points for %1. %2", counted(empty, "line"), tooFewPoints));
    const auto delivered = deliver(toCsv(table), {}, false);
    return delivered ? exitCode::done : refuse(delivered.error());
}

} // namespace

Command predictCommand()
{
    return {"predict", "Predict decode and TTFT at contexts that were not measured.", declarePredict, runPredict};
}

} // namespace twinbench
