#pragma once

#include <QString>

#include <optional>

namespace twinbench {

/// A number by which quants sort from the narrowest to the widest: the bits that the name states, a little more or less
/// for a variant such as "_XL", "_XS" or "-DWQ". 0 if it states none.
double quantWidth(const QString& quant);

/// The quant's step in the ramp of `chartColour::shade`. It follows from the name alone, so a quant has one colour in
/// every model, chart and session. None if the name states no bits.
std::optional<int> quantStep(const QString& quant);

} // namespace twinbench
