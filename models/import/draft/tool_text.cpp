#include "models/import/draft/tool_text.h"

#include "models/common/text.h"
#include "models/import/draft/table_caption.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>

namespace twinbench {

QString lastCapture(const QRegularExpression& pattern, const QString& text)
{
    QString captured;
    for (const auto& match : pattern.globalMatch(text))
        captured = match.captured(1).trimmed();
    return captured;
}

ImportSubject subjectNamedAbove(const QString& tool, const RawTable& table)
{
    constexpr auto options = QRegularExpression::MultilineOption | QRegularExpression::CaseInsensitiveOption;
    static const QRegularExpression model(
        R"((?|^[-* ]*(?:Benchmark )?Model\**:[*` ]*([^\s`*]+(?: [\w.]*\d[\w.]*(?![\w-]))*)|)"
        R"((?:bench\S* .{0,500}?(?:-m|--model) |loaded meta data .{0,100} from )["']?([^\s`"'$%][^\s`"']*)))",
        options);
    static const QRegularExpression machine(
        R"(^[-* ]*(?:Hardware|Machine|Device 0|ggml_metal\w*: GPU name)\**:[* ]*([^,\n]+))", options);
    const TableCaption caption = captionOf(table);
    const QString namedModel = lastCapture(model, table.before);
    const QString namedMachine = lastCapture(machine, table.before);
    // Any other last line may be the tool's own output, which differs from run to run.
    const bool hasLabel = table.caption.endsWith(':');
    return {.tool = tool,
            .machine = namedMachine.isEmpty() ? caption.machine : namedMachine,
            .label = namedModel.isEmpty() ? caption.label : labelFromWords(namedModel),
            .headings = withoutFigureWords(hasLabel ? table.headings + QStringList{table.caption} : table.headings)};
}

TextMap announcedSettings(const QString& before)
{
    static const QRegularExpression line(R"(: (n_kv_max = .*))");
    TextMap settings;
    for (const QString& pair : lastCapture(line, before).split(',', Qt::SkipEmptyParts))
        settings[pair.section('=', 0, 0).trimmed()] = pair.section('=', 1).trimmed();
    return settings;
}

FigureCells::FigureCells(const RawTable& table, std::initializer_list<const char*> figureKeys) : m_table(table)
{
    QList<int> columns;
    for (const char* key : figureKeys)
        columns << table.indexOf(key);
    columns.removeAll(-1);
    // These tools print two or six decimals, never three, so a decimal mark cannot be mistaken for a thousands
    // separator.
    const auto mark = decimalMarkOf(table, columns);
    m_decimalMark = mark ? *mark : QChar('.');
}

ReportedFigure FigureCells::figure(const RawRow& row, const char* key) const
{
    const auto number = readNumber(m_table.cell(row, key), m_decimalMark);
    return number && number->unit.isEmpty() ? ReportedFigure{number->value, number->deviation} : ReportedFigure();
}

ReportedFigure FigureCells::figure(const RawRow& row, const char* key, const char* deviationKey,
                                   const char* samplesKey) const
{
    ReportedFigure reported{number(row, key), number(row, deviationKey)};
    const QString list = m_table.cell(row, samplesKey);
    for (const QStringView sample : list.tokenize(u' ', Qt::SkipEmptyParts)) {
        const auto read = readNumber(sample);
        if (read && reported.samples.size() < limits::maxTrials)
            reported.samples.push_back(read->value);
    }
    return reported;
}

bool isWholeRow(const RawTable& table, const RawRow& row, ImportDraft& draft)
{
    if (row.cells.size() != table.columns.size())
        draft.leaveOut(row.line,
                       text("%1 under a header of %2", counted(row.cells.size(), "field"), table.columns.size()));
    return row.cells.size() == table.columns.size();
}

} // namespace twinbench
