#include "models/plan/reference_model.h"

namespace twinbench {

std::optional<ReferenceModel> ReferenceModel::fromId(const QString& id)
{
    const QStringList parts = id.split(':');
    if (!id.startsWith(referencePrefix) || parts.size() != 3)
        return std::nullopt;
    const auto size = fromName<ReferenceSize>(parts[1].toLower());
    const auto quant = fromName<ReferenceQuant>(parts[2].toUpper());
    if (!size || !quant)
        return std::nullopt;
    return ReferenceModel{*size, *quant};
}

QList<ReferenceModel> ReferenceModel::quantsOf(ReferenceSize size)
{
    return {{size, ReferenceQuant::Q4}, {size, ReferenceQuant::Q8}, {size, ReferenceQuant::F16}};
}

} // namespace twinbench
