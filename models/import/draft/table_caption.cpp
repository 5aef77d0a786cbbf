#include "models/import/draft/table_caption.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

constexpr auto captionCase = QRegularExpression::CaseInsensitiveOption;

ModelLabel modelInCaption(const QString& line)
{
    static const QRegularExpression opening(
        R"(^[#*\s]*(?:\d+\. )?(?:Model: )?([A-Z](?:[\w./\- ]|:(?=\w))*?)\**(?: [—–-] | ?[,(\t;]|:(?!\w)|)"
        R"( (?:TTFT|TPS|tok/s|decode|prefill|on|by|with|benchmarks?|results?|performance|speeds?)\b|$))",
        captionCase);
    const QString name = opening.match(line).captured(1).trimmed();
    return looksLikeModel(name) && !line.contains(" vs") ? labelFromWords(name) : ModelLabel();
}

QString machineInCaption(const QString& line)
{
    static const QRegularExpression beyondName(R"(^.* on (an? |my )?|[:.]$)");
    const QString name = withoutFigureWords({QString(line).remove(beyondName)}).value(0);
    return looksLikeMachine(name) && !line.contains(" vs") ? name : QString();
}

/// Returns whether the line names any speed.
bool readFigureWords(const QString& line, TableCaption& caption)
{
    static const QRegularExpression ttft(R"(\bTTFT\b|first token)", captionCase);
    static const QRegularExpression prefill(R"(\bprefill\b|\bprompt (processing|eval|tps|tok/s))", captionCase);
    static const QRegularExpression decode(R"(\b(decode|generation)\b)", captionCase);
    static const QRegularExpression rate(R"(\b(tps|tok/s|t/s|tokens/s|tokens per second)\b)", captionCase);
    static const QRegularExpression unit(R"((?:\(|\bin |, )(ms|milliseconds|s|seconds)\b)");
    const bool prefills = line.contains(prefill);
    const bool decodes = line.contains(decode) || (line.contains(rate) && !prefills);
    const QString timeUnit = unit.match(line).captured(1);
    if (line.contains(ttft)) {
        caption.namesTtft = !prefills && !decodes;
        if (caption.namesTtft && !timeUnit.isEmpty())
            caption.figures = timeUnit.startsWith('m') ? ColumnRole(Metric::Ttft) : ColumnRole(ColumnRole::TtftS);
    } else if (prefills != decodes && timeUnit.isEmpty()) {
        caption.figures = prefills ? Metric::Prefill : Metric::Decode;
    }
    return line.contains(ttft) || prefills || decodes;
}

} // namespace

TableCaption captionOf(const RawTable& table)
{
    TableCaption caption;
    for (const QString& line : table.headings + QStringList{table.caption}) {
        if (const ModelLabel label = modelInCaption(line); !label.model.isEmpty())
            caption.label = label;
        if (const QString machine = machineInCaption(line); !machine.isEmpty())
            caption.machine = machine;
    }
    const QString corner = table.columns.value(0).left(100);
    for (const QString& line : {table.caption, table.headings.value(table.headings.size() - 1), corner}) {
        if (readFigureWords(line, caption))
            break;
    }
    return caption;
}

QStringList withoutFigureWords(QStringList headings)
{
    static const QRegularExpression figureWords(
        R"(\b(ttft|time to first token|prefill|prompt processing|decode|(token |text )?generation|tps|tok/s|t/s|)"
        R"(tokens/s|tokens per second|speeds?|grid|results?|benchmarks?)\b|\((ms|s|seconds)\))",
        captionCase);
    static const QRegularExpression leftOver(R"(\( *\)|^[\s:,—–]+|[\s:,—–-]+$)");
    for (QString& heading : headings)
        heading = heading.remove(figureWords).remove(leftOver).remove(leftOver).simplified();
    headings.removeAll(QString());
    return headings;
}

bool looksLikeHeading(const QString& line)
{
    static const QRegularExpression marked(
        R"(^#{1,6} |^\*\*[^*]+\*\*:?$|<summary>|\w.*:$|^(Model|Hardware|Machine): )");
    return line.size() <= 100 && (line.contains(marked) || looksLikeModel(line) || looksLikeMachine(line));
}

bool looksLikeModel(const QString& words)
{
    // A size or a version. "M3 Ultra" and "Run 2" have neither, and the version of an engine is not a model's.
    static const QRegularExpression modelLike(R"(\d[BT](?![a-z])|[A-Z]-?\d+\.\d)", captionCase);
    static const QRegularExpression engine(
        R"(^(llama\.cpp|ollama|mlx|mlx.lm|omlx|vllm|lm studio|macos|version)\b(?!-comm)|^v\d)", captionCase);
    return words.count(' ') < 4 && words.contains(modelLike) && !words.contains(engine);
}

bool looksLikeMachine(const QString& words)
{
    static const QRegularExpression machineLike(
        R"(^\W*(Apple M\d|M[1-9]\b(?!\.)|Mac ?(Book|mini|Studio|Pro)\b|iMac|(NVIDIA )?(GeForce |RTX ?\d|DGX )|(AMD )?(Radeon|Ryzen)))",
        captionCase);
    static const QRegularExpression modelSize(R"(\dB\b)", captionCase);
    return words.count(' ') < 9 && words.contains(machineLike) && !words.contains(modelSize);
}

bool looksLikeQuant(const QString& word)
{
    static const QRegularExpression quantLike(R"(^(I?Q\d|B?FP?\d|\d+.?bit))", captionCase);
    return word.contains(quantLike);
}

ModelLabel labelFromWords(const QString& words)
{
    const qsizetype space = words.lastIndexOf(' ');
    if (space > 0 && looksLikeQuant(words.sliced(space + 1)))
        return {words.first(space).trimmed(), words.sliced(space + 1)};
    return labelFromId(words);
}

} // namespace twinbench
