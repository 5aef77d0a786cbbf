#pragma once

#include "models/figures/readings.h"

namespace twinbench {

/// The warnings that bear on the cells of a figure. One that holds for all of them is said once, below the figure, and
/// marks no cell.
class FigureMarks {
public:
    explicit FigureMarks(const std::vector<FigureReading>& readings);

    bool isMarked(const CellResult* cell) const { return m_marked.contains(cell); }
    /// `sign` names the mark: "Hollow points" or "†".
    QStringList sentences(const QString& sign) const;

private:
    std::set<FindingCode> m_onAll;
    std::set<FindingCode> m_onSome;
    std::set<const CellResult*> m_marked;
};

/// What a form of figure has to say for itself. The rest of its words follow from its readings.
struct FormWords {
    /// The title after model and machine: "decode speed by context".
    QString topic;
    /// The start of the subtitle.
    QString lead;
    /// How intervals are drawn, if they are: "Bands" or "Whiskers".
    QString intervals;
    QString markSign = "†";
    /// Further sentences for the footer.
    QStringList notes;
    /// Off where the notes say what the figure rests on.
    bool countsTrials = true;
};

struct FigureWords {
    QString title;
    QString subtitle;
    QString footer;
    QString credit;

    template <class Spec>
    void writeInto(Spec& spec) const
    {
        if constexpr (requires { spec.table; })
            spec.table.title = title;
        else
            spec.title = title;
        spec.subtitle = subtitle;
        spec.caption = footer;
        spec.credit = credit;
    }
};

/// The analyst's own words where the figure has them, else those that it says of itself.
FigureWords wordsOf(const FigureReadings& readings, const Figure& figure, const FormWords& form);

/// "tokens per second", for a grid, which has no axis to state its unit. Empty for times, which each carry theirs.
QString unitWords(Metric metric);

/// "higher is better".
QString directionWords(Better better);

/// "context", "streams", "model", or the tag's name.
QString acrossWords(const FigureReadings& readings, const Figure& figure);

} // namespace twinbench
