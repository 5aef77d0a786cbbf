#include "models/figures/figure_forms.h"

#include "models/common/text.h"
#include "models/figures/figure_words.h"
#include "models/plan/tuning_plan.h"
#include "models/views/gap_words.h"
#include "models/views/tuning_words.h"

namespace twinbench {
namespace {

Bar barOfStanding(const Session& session, const TuningResult& result, const Standing& standing)
{
    const RowResult& row = *result.tuning.rows[standing.row];
    const QString output = outputChangeWords(standing);
    Bar bar{.label = row.setupName(),
            .value = *standing.ratio,
            .interval = standing.interval,
            .colour = standing.status == Standing::Status::Winner     ? chartColour::good
                      : standing.status == Standing::Status::Baseline ? chartColour::neutral
                                                                      : 0,
            .note = standingWords(standing) + (output.isEmpty() ? QString() : " · " + output),
            .payload = QVariant::fromValue(searchedCell(session.plan(), row.spec.key))};
    bar.tip = text("%1\n%2\nFrom %3", oneLine(bar.label), bar.note, counted(standing.launches, "launch"));
    return bar;
}

std::vector<Bar> barsOfRanking(const SourceRows& rows, const TuningResult& result)
{
    std::vector<Bar> bars;
    for (const Standing& standing : result.standings) {
        const RowResult* row = result.tuning.rows[standing.row];
        if (standing.isRanked() && (standing.row == Search::baseline || resultsOf(rows).contains(row)))
            bars.push_back(barOfStanding(*rows.first().session, result, standing));
    }
    return bars;
}

std::vector<Bar> barsOfSettings(const TuningResult& result)
{
    std::vector<Bar> bars;
    for (const SettingEffect& effect : settingEffects(result)) {
        const QString against = effect.against.isEmpty() ? QString() : ", against " + effect.against;
        Bar& bar = bars.emplace_back(
            Bar{.label = effect.value,
                .value = effect.ratio,
                .note = "about " + signedGap(effect.ratio) + (effect.changesOutput ? " · changes the output" : ""),
                .group = oneLine(effect.tag + against, 80)});
        bar.tip = text("%1 %2\n%3, from %4 of combinations that differ only in this", oneLine(effect.tag),
                       oneLine(effect.value), bar.note, counted(effect.pairs, "pair"));
    }
    return bars;
}

} // namespace

Result<BarSpec> searchForm(const SourceRows& rows, const Figure& figure)
{
    if (rows.isEmpty() || !holdsSearch(*rows.first().session) || rows.first().session != rows.last().session)
        return Error{"This chart shows one search for settings.", "Choose one session of “twinbench tune”."};
    const Session& session = *rows.first().session;
    const TuningResult result = tuningResultOf(session);
    const TuneGoal goal = session.plan().tune->goal;
    const bool isRanking = figure.chart == ChartKind::Tuning;
    BarSpec spec{.axisLabel = isRanking ? "Speed ÷ the baseline's" : "Speed with the setting ÷ without",
                 .bars = isRanking ? barsOfRanking(rows, result) : barsOfSettings(result),
                 .reference = 1};
    if (spec.bars.empty())
        return Error{"No setting has been held against the baseline yet.", "The first comes after two launches."};
    // The titles and the marks are those of the cells behind the bars.
    const CellKey cell = searchedCell(session.plan(), {});
    const SourceRows all = sourceRowsOf({{&session}});
    const auto readings = readingsOf(all, {.slice = {{{metricOf(goal)}}, {cell.context}, cell.mode, cell.concurrency}});
    if (!readings)
        return readings.error();
    FormWords words{.topic = (isRanking ? "settings ranked by " : "what each setting did to ") + goalWords(goal),
                    .lead = "longer is faster",
                    .markSign = "In some rows",
                    .countsTrials = false};
    if (!isRanking)
        words.notes << "Each bar is an average over the combinations that were measured with and without the setting.";
    else if (result.confirmation)
        words.notes << text("Whiskers are 95% intervals, from %1 of fresh launches.",
                            counted(result.confirmation->pairs, "pair"));
    if (const QString note = unconfirmedNote(result); !note.isEmpty())
        words.notes << note;
    if (const QString unranked = unrankedSentence(result); !unranked.isEmpty())
        words.notes << unranked;
    if (const int untried = result.count(Standing::Status::Untried); untried > 0)
        words.notes << text("Not tried: %1.", counted(untried, "candidate"));
    FigureReadings behind = *readings;
    behind.lostCells = 0;
    wordsOf(behind, figure, words).writeInto(spec);
    return spec;
}

} // namespace twinbench
