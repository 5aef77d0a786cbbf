#include "models/views/pass_answers.h"

#include "models/common/text.h"
#include "models/views/pass_words.h"

#include <algorithm>

namespace twinbench {

std::vector<const CellResult*> withDeepestPoint(std::vector<const CellResult*> cells, const RowResult& row,
                                                Metric metric)
{
    const auto& points = row.curve.points;
    const auto deepest = std::find_if(points.rbegin(), points.rend(),
                                      [&](const PassCurve::Point& point) { return isQuotable(&point.cell, metric); });
    if (!cells.empty() && deepest != points.rend() && !deepest->isTier && cells.back()->key < deepest->cell.key)
        cells.push_back(&deepest->cell);
    return cells;
}

bool slowsAllAlong(const RowResult& row, const CellResult& from, const CellResult& to, Metric metric)
{
    constexpr size_t fewestPoints = 5;
    constexpr size_t mostPoints = 200;
    std::vector<const CellResult*> along;
    for (const PassCurve::Point& point : row.curve.points) {
        if (!(point.cell.key < from.key) && !(to.key < point.cell.key) && isQuotable(&point.cell, metric))
            along.push_back(&point.cell);
    }
    if (along.size() < fewestPoints || along.size() > mostPoints || hasCode(to.findings, FindingCode::Drift))
        return false;
    size_t slowerPairs = 0;
    for (size_t later = 1; later < along.size(); ++later) {
        for (size_t earlier = 0; earlier < later; ++earlier)
            slowerPairs += timesAsFast(*along[earlier], *along[later], metric) > 1 ? 1 : 0;
    }
    return 20 * slowerPairs >= 9 * along.size() * (along.size() - 1);
}

QStringList passAnswers(const ModelRows& model)
{
    constexpr int mostCliffs = 4;
    QStringList sentences;
    for (const auto& [clause, rows] : namedCliffsOf(model.rows())) {
        QStringList names;
        for (const RowResult* row : rows)
            names << model.nameOf(*row);
        const QString which =
            rows.size() > 2 ? text("%1 of %2 rows", rows.size(), model.rows().size()) : names.join(" and ");
        sentences << capitalized(clause) + (which.isEmpty() ? "." : text(" (%1).", which));
    }
    if (const qsizetype more = sentences.size() - mostCliffs; more > 1)
        sentences = sentences.first(mostCliffs) << text("The curve table names %1 more cliffs.", more);
    sentences << crossCheckSentence(model.rows()) << firstStepSentence(model.rows());
    sentences.removeAll(QString());
    return sentences;
}

QStringList withPassNamedOnce(QStringList sentences, const ModelRows& model)
{
    const QString opening = openingFor({Mode::OnePass});
    bool isSaid = gaveEachTierItsOwnPrompt(model.rows());
    for (QString& sentence : sentences) {
        if (sentence.startsWith(opening) && std::exchange(isSaid, true))
            sentence = capitalized(sentence.mid(opening.size()));
    }
    return sentences;
}

} // namespace twinbench
