#include "models/weights/mlx_quant.h"

#include "models/common/json.h"

#include <QMap>
#include <QRegularExpression>
#include <QSet>

#include <set>
#include <vector>

namespace twinbench {
namespace {

/// mlx-lm keeps these few weights at 8 bits in every quant, the plain ones too.
bool isRouter(const QString& layer)
{
    static const QRegularExpression router(R"([._](gate|router)(\.(proj|gate|layer))?$)");
    return layer.contains(router);
}

/// The settings of each quantised layer. Those without an entry of their own use the general ones, and only the index
/// shows whether there is any such layer: a mixed recipe leaves a general "4" that nothing uses.
std::vector<const Json*> settingsInUse(const Json& general, const Json& index)
{
    std::vector<const Json*> settings;
    QSet<QString> listed;
    for (const auto& entry : general.items()) {
        const QString layer = QString::fromStdString(entry.key());
        listed << layer + ".scales";
        if (countAt(entry.value(), "bits") && !isRouter(layer))
            settings.push_back(&entry.value());
    }
    const Json& tensors = jsonAt(index, "weight_map");
    bool usesGeneral = settings.empty() || !tensors.is_object();
    for (auto tensor = tensors.begin(); !usesGeneral && tensor != tensors.end(); ++tensor)
        usesGeneral = tensor.key().ends_with(".scales") && !listed.contains(QString::fromStdString(tensor.key()));
    if (usesGeneral)
        settings.push_back(&general);
    return settings;
}

} // namespace

QString quantOfConfig(const Json& config, const Json& index)
{
    static const QMap<QString, QString> floats{{"bfloat16", "BF16"}, {"float16", "FP16"}, {"float32", "FP32"}};
    constexpr int usualGroupSize = 64;
    const Json& general = jsonAt(config, "quantization");
    if (!countAt(general, "bits")) {
        return jsonAt(config, "quantization_config").is_null()
                   ? floats.value(textAt(config, "dtype"), floats.value(textAt(config, "torch_dtype")))
                   : QString();
    }
    std::set<int> widths;
    std::set<int> groupSizes;
    for (const Json* settings : settingsInUse(general, index)) {
        widths.insert(*countAt(*settings, "bits"));
        groupSizes.insert(countAt(*settings, "group_size").value_or(usualGroupSize));
    }
    const QString mixed = widths.size() > 1 ? QString("mixed-%1-%2bit").arg(*widths.begin()).arg(*widths.rbegin()) : "";
    // These modes each have one group size.
    if (const QString mode = textAt(general, "mode").toUpper(); !mode.isEmpty() && mode != "AFFINE")
        return mixed.isEmpty() ? mode : mode + '-' + mixed;
    const QString bits = mixed.isEmpty() ? QString("%1bit").arg(*widths.begin()) : mixed;
    const int groupSize =
        groupSizes.size() == 1 ? *groupSizes.begin() : countAt(general, "group_size").value_or(usualGroupSize);
    return groupSize == usualGroupSize ? bits : bits + "-gs" + QString::number(groupSize);
}

} // namespace twinbench
