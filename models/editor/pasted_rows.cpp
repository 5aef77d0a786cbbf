#include "models/editor/pasted_rows.h"

#include "models/common/text.h"
#include "models/editor/plan_edits.h"
#include "models/plan/default_plan.h"
#include "models/plan/spelling.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

constexpr int mostPastedLines = 1000;

QStringList pastedFields(const QString& line, QChar separator)
{
    QStringList fields{QString()};
    bool quoted = false;
    for (qsizetype index = 0; index < line.size(); ++index) {
        const QChar letter = line[index];
        if (letter == '"' && quoted && line.mid(index + 1, 1) == "\"")
            fields.last() += line[++index];
        else if (letter == '"' && (quoted || fields.last().isEmpty()))
            quoted = !quoted;
        else if (letter == separator && !quoted)
            fields << QString();
        else
            fields.last() += letter;
    }
    for (QString& field : fields)
        field = field.trimmed();
    return fields;
}

bool sameWords(const QString& a, const QString& b)
{
    return a.compare(b, Qt::CaseInsensitive) == 0;
}

Result<ModelChoice> findPasted(const Plan& plan, const TextMap& line, const Catalogue& catalogue)
{
    const QString name = line["id"].isEmpty() ? line["model"] : line["id"];
    const QString server = line["server"];
    QList<ModelChoice> known;
    for (const RowSpec& row : plan.rows) {
        const ModelLabel label = labelFromId(row.id);
        known << ModelChoice{
            row.server,
            plan.servers.value(row.server),
            {row.id, {row.model.isEmpty() ? label.model : row.model, row.quant.isEmpty() ? label.quant : row.quant}}};
    }
    known << modelChoices(catalogue);
    known.removeIf([&](const ModelChoice& choice) {
        const ModelLabel& label = choice.info.label;
        const bool byLabel =
            sameWords(label.model, name) && (line["quant"].isEmpty() || sameWords(label.quant, line["quant"]));
        const bool onServer = server.isEmpty() || sameWords(choice.serverName, server) ||
                              sameWords(choice.serverName.section('-', 0, -2), server) || choice.server.url == server;
        return !onServer || (choice.info.id != name && !byLabel);
    });
    const auto isOtherQuant = [&](const ModelChoice& choice) { return choice.info.label != known[0].info.label; };
    if (std::any_of(known.begin(), known.end(), isOtherQuant))
        return Error{text("“%1” comes in several quants.", oneLine(name, 80)), "Add a column with the quant."};
    if (!known.isEmpty())
        return known.first();
    const ModelInfo info{name, labelFromId(name)};
    if (plan.servers.contains(server))
        return ModelChoice{server, plan.servers[server], info};
    if (server.contains(':') && parseEndpoint(server))
        return ModelChoice{"server", {parseEndpoint(server)->url()}, info};
    if (name.endsWith(".gguf", Qt::CaseInsensitive))
        return choiceOf({info, llamaServerName});
    return Error{text("No server or folder has “%1”.", oneLine((name + ' ' + line["quant"]).trimmed(), 80)),
                 "Give a model's id or name as Add Models lists it, or the path of a GGUF file."};
}

} // namespace

Result<Plan> withPastedRows(Plan plan, const QString& pasted, const Catalogue& catalogue)
{
    static const QRegularExpression lineEnd("[\r\n]+");
    static const QRegularExpression unticked("^(|0|no|false|-|–)$", QRegularExpression::CaseInsensitiveOption);
    QStringList lines = pasted.size() > limits::maxPlanBytes ? QStringList() : pasted.split(lineEnd);
    lines.replaceInStrings(QString(QChar::ByteOrderMark), QString());
    lines.removeIf([](const QString& line) { return line.trimmed().isEmpty(); });
    if (lines.isEmpty() || lines.size() > mostPastedLines)
        return Error{text("The clipboard must hold from 1 to %1 rows.", mostPastedLines), "Copy models, one a line."};
    const QChar separator = pasted.contains('\t') ? '\t' : lines[0].contains(';') ? ';' : ',';
    QStringList header = pastedFields(lines[0].toLower(), separator);
    const bool hasHeader = header.contains("id") || header.contains("model");
    if (!hasHeader)
        header = {"model", "quant", "setup"};

    for (int number = hasHeader; number < lines.size(); ++number) {
        const QStringList fields = pastedFields(lines[number], separator);
        TextMap line;
        QList<int> offered;
        QList<int> ticked;
        for (int column = 0; column < header.size(); ++column) {
            line[header[column]] = fields.value(column);
            if (const auto tier = parseTier(header[column])) {
                offered << *tier;
                if (!unticked.match(fields.value(column)).hasMatch())
                    ticked << *tier;
            }
        }
        const auto choice = findPasted(plan, line, catalogue);
        if (!choice)
            return Error{text("Line %1: %2", number + 1, choice.error().cause), choice.error().remedy};
        // Added to an empty copy, so that a model which the plan has can come again under another setup.
        Plan alone = plan;
        alone.rows.clear();
        alone = withModels(alone, {*choice});
        RowSpec row = alone.rows.first();
        row.setup.name = line["setup"];
        if (!offered.isEmpty())
            row.contexts = ticked;
        plan.servers = alone.servers;
        if (std::none_of(plan.rows.begin(), plan.rows.end(), [&](const RowSpec& other) {
                return other.server == row.server && other.id == row.id && other.setup.label() == row.setup.name;
            }))
            plan.rows << row;
    }
    return withTicks(plan, {}, true);
}

} // namespace twinbench
