#include "models/views/quant_order.h"

#include "models/analysis/family.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace twinbench {

double quantWidth(const QString& quant)
{
    constexpr std::array<std::pair<const char*, double>, 7> variants{
        {{"_XXS", -0.4}, {"_XS", -0.3}, {"_0", -0.2}, {"_S", -0.1}, {"_1", 0.1}, {"_L", 0.2}, {"_XL", 0.3}}};
    const double bits = std::floor(bitsPerWeight(quant).value_or(0));
    for (const auto& [ending, nudge] : variants) {
        if (bits > 0 && bits < 8 && quant.endsWith(QLatin1String(ending), Qt::CaseInsensitive))
            return bits + nudge;
    }
    // MLX's recipes can be combined. Smaller groups take more room; a method takes none, and only sets it apart.
    constexpr std::array<std::pair<const char*, double>, 7> recipes{{{"gs256", -0.37},
                                                                     {"gs128", -0.25},
                                                                     {"GPTQ", -0.12},
                                                                     {"DWQ", 0.15},
                                                                     {"AWQ", 0.25},
                                                                     {"mixed", 0.32},
                                                                     {"gs32", 0.55}}};
    double width = bits;
    for (const auto& [word, nudge] : recipes)
        width += bits > 0 && quant.contains(QLatin1String(word)) ? nudge : 0;
    // Of two recipes that start at one width, "mixed-3-6bit" is wider than "mixed-3-4bit".
    const qsizetype mixed = quant.indexOf("mixed-");
    const double widest = mixed < 0 ? 0 : std::floor(bitsPerWeight(quant.mid(mixed).section('-', 2)).value_or(0));
    return width + std::max(0.0, widest - bits) / 20;
}

std::optional<int> quantStep(const QString& quant)
{
    // The usual quants are spread evenly, whatever lies between their widths.
    constexpr std::array<std::pair<double, double>, 8> stops{
        {{2, 0}, {3, 20}, {4, 40}, {5, 52}, {6, 63}, {8, 81}, {9, 89}, {16, 99}}};
    if (quantWidth(quant) == 0)
        return std::nullopt;
    const double width = std::clamp(quantWidth(quant), stops.front().first, stops.back().first);
    const auto above =
        std::find_if(stops.begin() + 1, stops.end(), [&](const auto& stop) { return stop.first >= width; });
    const auto below = above - 1;
    return qRound(std::lerp(below->second, above->second, (width - below->first) / (above->first - below->first)));
}

} // namespace twinbench
