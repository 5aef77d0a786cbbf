#pragma once

#include "models/figures/figure.h"

namespace twinbench {

/// After `--across`, it marks a tag whose name is also one of the option's own words.
inline constexpr QLatin1String tagPrefix("tag:");

/// The options of `twinbench export` that draw this figure. A session keeps a figure in this form.
QStringList optionsOf(const Figure& figure);

/// "1K,32K", as `--contexts` takes them.
QString tiersOption(const QList<int>& tiers);

/// "decode@1K,ttft", as `--figure` takes them.
QString figuresOption(const QList<FigureChoice>& figures);

} // namespace twinbench
