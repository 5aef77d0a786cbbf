#include "models/plan/labels.h"

#include "models/plan/reference_model.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

constexpr auto anyCase = QRegularExpression::CaseInsensitiveOption;

QString withoutPackaging(QString name)
{
    static const QRegularExpression hubCache("models--[^/]+?--([^/]+)/snapshots/[^/]+/?$");
    static const QRegularExpression fileTail(R"((-\d{5}-of-\d{5})?\.gguf$|:latest$|/+$)", anyCase);
    static const QRegularExpression format(R"([-_.](gguf|mlx|hf|[\d.]+bpw)(?=$|[-:@]))", anyCase);
    // Some quantisers put the publisher in front of the file name.
    static const QRegularExpression publisher("^([A-Za-z]{3,}_(?=[A-Za-z]{2})|Meta-(?=Llama)|NVIDIA-(?=Nemotron))");
    if (const auto match = hubCache.match(name); match.hasMatch())
        name = match.captured(1);
    const bool isFile = name.endsWith(".gguf", Qt::CaseInsensitive);
    name = name.remove(fileTail).section('/', -1).remove(format);
    return isFile || !name.contains('_') ? name.remove(publisher) : name;
}

QString quantSpelling(const QString& words)
{
    static const QRegularExpression recipe(R"(MIXED[-_](\d)[-_](\d)(?:-?BIT)?)");
    static const QRegularExpression groupSize(R"((?<=-)GS?(?=\d))");
    QString spelled = words.toUpper().replace(recipe, R"(MIXED-\1-\2BIT)").replace(groupSize, "gs");
    for (const QString word : {"bit", "dynamic", "mixed"})
        spelled.replace(word.toUpper(), word);
    QStringList parts = spelled.split('-');
    if (parts.removeAll("AUTOROUND") > 0)
        parts.prepend("AutoRound");
    // "4bit-mxfp4" says the same thing twice.
    if (parts.size() == 2 && parts[0].endsWith("bit") && parts[1].contains("FP"))
        parts.removeFirst();
    return parts.join('-');
}

QString bitsOf(const QString& quant)
{
    static const QRegularExpression digits(R"(\d+)");
    return digits.match(quant).captured();
}

} // namespace

ModelLabel labelFromId(const QString& id)
{
    if (const auto reference = ReferenceModel::fromId(id))
        return {reference->name(), nameOf(reference->quant)};
    static const QString word = R"((?:(?:UD-)?[IT]?Q\d(?:_[A-Z0-9]{1,3}){0,3}|B?FP?(?:16|32)|(?:MX|NV)?FP[48]|INT[2-8])"
                                R"(|\d{1,2}bit|AWQ|GPTQ|DWQ|AutoRound|mixed[-_]\d[-_]\d(?:-?bit)?))";
    // These say something only after one of those: a group size, for example, or the date of a second attempt.
    static const QString detail = R"(dynamic|mixed|gs?(?:16|32|128|256)|(?<=DWQ-)\d{4,8})";
    static const QRegularExpression tail("[-_.:@](" + word + "(?:-(?:" + word + '|' + detail + "))*)$", anyCase);
    const QString name = withoutPackaging(id);
    const auto match = tail.match(name);
    if (!match.hasMatch() || match.capturedStart() == 0)
        return {name, {}};
    return {name.left(match.capturedStart()), quantSpelling(match.captured(1))};
}

ModelLabel bestLabel(const ModelLabel& metadata, const QString& id)
{
    const ModelLabel named = labelFromId(id);
    const bool nameIsFiner = named.quant.size() >= metadata.quant.size() &&
                             bitsOf(named.quant) == bitsOf(metadata.quant) &&
                             (named.quant.startsWith("UD-") || named.quant.endsWith('L'));
    return withMlxRecipe({metadata.model.isEmpty() ? named.model : metadata.model,
                          metadata.quant.isEmpty() || nameIsFiner ? named.quant : metadata.quant},
                         id);
}

ModelLabel withMlxRecipe(const ModelLabel& label, const QString& id)
{
    static const QRegularExpression method("DWQ|AWQ|GPTQ|AutoRound|dynamic");
    static const QRegularExpression plain(R"(^\d+bit$)");
    if (!label.quant.contains("bit") || label.quant.contains(method))
        return label;
    const ModelLabel named = labelFromId(id);
    // A file does not say how its values were tuned, so only the name can. It does give its widths and group size, and
    // the name adds those only where they were not read.
    const bool addsMethod = named.quant.contains(method);
    const bool addsLayout =
        label.quant.contains(plain) && (named.quant.contains("mixed") || named.quant.contains("-gs"));
    if (!addsMethod && !addsLayout)
        return label;
    // Older sessions have what was not recognised as a quant at the end of the model's name.
    const QString model = labelFromId(label.model) == named ? named.model : label.model;
    if (bitsOf(named.quant) == bitsOf(label.quant) || named.quant.startsWith("mixed"))
        return {model, named.quant};
    return {model, addsMethod ? label.quant + '-' + method.match(named.quant).captured() : label.quant};
}

} // namespace twinbench
