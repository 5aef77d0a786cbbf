#include "models/export/figure_options.h"

#include "models/plan/spelling.h"

namespace twinbench {
namespace {

/// As it can be typed in a list: "1,500" would be two tiers.
QString tierOption(int tier)
{
    return tierText(tier).remove(',');
}

QString acrossOption(const Figure& figure)
{
    if (figure.across != Across::Tag)
        return nameOf(figure.across);
    const QString name = figure.tag.toLower();
    const bool isAmbiguous =
        fromName<Across>(name) || name == "streams" || name == "agents" || name.startsWith(tagPrefix);
    return isAmbiguous ? tagPrefix + figure.tag : figure.tag;
}

} // namespace

QString tiersOption(const QList<int>& tiers)
{
    QStringList words;
    for (const int tier : tiers)
        words << tierOption(tier);
    return words.join(',');
}

QString figuresOption(const QList<FigureChoice>& figures)
{
    QStringList words;
    for (const FigureChoice& choice : figures)
        words << metricInfo(choice.figure).option + (choice.tier ? '@' + tierOption(*choice.tier) : QString());
    return words.join(',');
}

QStringList optionsOf(const Figure& figure)
{
    const FigureSlice& slice = figure.slice;
    const bool isCurves = figure.chart == ChartKind::Curves;
    QStringList options{"--chart", isCurves ? metricInfo(slice.figure()).option : nameOf(figure.chart)};
    const auto add = [&options](bool isNeeded, const char* option, const QString& value) {
        if (isNeeded)
            options << option << value;
    };
    add(!isCurves && !slice.figures.isEmpty(), "--figure", figuresOption(slice.figures));
    add(figure.x.has_value(), "--x", metricInfo(figure.x.value_or(Metric::Ttft)).option);
    add(figure.across != Across::Context, "--across", acrossOption(figure));
    for (const QString& row : figure.rows)
        options << "--row" << row;
    add(!slice.tiers.isEmpty(), "--contexts", tiersOption(slice.tiers));
    add(slice.mode.has_value(), "--mode", nameOf(slice.mode.value_or(baselineMode)));
    add(slice.concurrency.has_value(), "--concurrency", QString::number(slice.concurrency.value_or(1)));
    add(slice.down != GridDown::Rows, "--down", nameOf(slice.down));
    add(slice.ratio != GridRatio::None, "--ratio", nameOf(slice.ratio));
    add(slice.timeUnit != TimeUnit::Auto, "--time-unit", nameOf(slice.timeUnit));
    add(slice.decimals.has_value(), "--decimals", QString::number(slice.decimals.value_or(0)));
    add(figure.panels != Panels::Auto, "--panels", nameOf(figure.panels));
    add(!figure.predictedTiers.isEmpty(), "--predict", tiersOption(figure.predictedTiers));
    if (figure.singleTrials)
        options << "--single-trials";
    add(figure.title.has_value(), "--title", figure.title.value_or(QString()));
    add(figure.subtitle.has_value(), "--subtitle", figure.subtitle.value_or(QString()));
    add(figure.credit.has_value(), "--credit", figure.credit.value_or(QString()));
    add(figure.footer != Footer::Short, "--footer", nameOf(figure.footer));
    return options;
}

} // namespace twinbench
