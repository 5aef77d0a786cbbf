#pragma once

#include "models/common/names.h"

#include <QList>

#include <array>
#include <optional>

namespace twinbench {

constexpr const char* referencePrefix = "reference:";

enum class ReferenceSize { Small, Billion };
enum class ReferenceQuant { F16, Q8, Q4 };

template <>
struct EnumNames<ReferenceSize> {
    static constexpr std::array names{"small", "1b"};
};

template <>
struct EnumNames<ReferenceQuant> {
    static constexpr std::array names{"F16", "Q8_0", "Q4_0"};
};

/// A llama-architecture model with seeded random weights: real timing, meaningless text.
struct ReferenceModel {
    static constexpr int contextLimit = 131'072;

    ReferenceSize size = ReferenceSize::Small;
    ReferenceQuant quant = ReferenceQuant::F16;

    /// Reads "reference:small:Q4_0".
    static std::optional<ReferenceModel> fromId(const QString& id);
    static QList<ReferenceModel> quantsOf(ReferenceSize size);
    QString id() const { return referencePrefix + nameOf(size) + ':' + nameOf(quant); }
    QString name() const { return size == ReferenceSize::Small ? "Reference 10M" : "Reference 1B"; }
};

} // namespace twinbench
