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
    QStringList parts = words.toUpper().replace("BIT", "bit").replace("DYNAMIC", "dynamic").split('-');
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
                                R"(|\d{1,2}bit|AWQ|GPTQ|DWQ|AutoRound))";
    static const QRegularExpression tail("[-_.:@](" + word + "(?:-(?:" + word + "|dynamic))*)$", anyCase);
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
    return {metadata.model.isEmpty() ? named.model : metadata.model,
            metadata.quant.isEmpty() || nameIsFiner ? named.quant : metadata.quant};
}

} // namespace twinbench
