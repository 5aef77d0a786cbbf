#include "models/import/table_caption.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

constexpr auto captionCase = QRegularExpression::CaseInsensitiveOption;

ModelLabel modelInCaption(const QString& line)
{
    static const QRegularExpression opening(
        R"(^[#*\s]*(?:\d+\. )?([A-Z][\w.\- ]*?)\**(?: [—–-] | ?[:,(\t;]| (?:TTFT|TPS|tok/s|decode|prefill|on|by)\b|$))",
        captionCase);
    // A size or a version. "M3 Ultra" and "Run 2" have neither.
    static const QRegularExpression modelLike(R"(\d[BT]\b|[A-Z]-?\d+\.\d)", captionCase);
    const QString name = opening.match(line).captured(1).trimmed();
    return name.count(' ') < 4 && name.contains(modelLike) && !line.contains(" vs") ? labelFromWords(name)
                                                                                    : ModelLabel();
}

} // namespace

TableCaption captionOf(const RawTable& table)
{
    static const QRegularExpression ttft(R"(\bTTFT\b|first token)", captionCase);
    static const QRegularExpression prefill(R"(\bprefill\b|\bprompt (processing|eval|tps|tok/s))", captionCase);
    static const QRegularExpression decode(R"(\b(decode|generation)\b)", captionCase);
    static const QRegularExpression rate(R"(\b(tps|tok/s|t/s|tokens/s|tokens per second)\b)", captionCase);
    static const QRegularExpression unit(R"((?:\(|\bin |, )(ms|milliseconds|s|seconds)\b)");
    const QString line = table.before.trimmed().section('\n', -1).left(200).remove('"');
    TableCaption caption{modelInCaption(line)};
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
    return caption;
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
