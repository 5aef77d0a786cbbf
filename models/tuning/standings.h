#pragma once

#include "models/tuning/tuning.h"

namespace twinbench {

/// Where a row stands in its search.
struct Standing {
    enum class Status {
        Winner,
        /// It was the finalist, and fresh launches showed no gain.
        NotConfirmed,
        Searched,
        Baseline,
        SameAsBaseline,
        Untried,
        /// Its launches gave no figure, although nothing failed.
        NoFigure,
        NotApplied,
        NotJudged,
        Failed,
    };

    /// An index into the plan's rows.
    int row = 0;
    Status status = Status::Untried;
    /// Its speed ÷ the baseline's: from its confirmation if it had one, and then with an interval. Else from the
    /// search.
    std::optional<double> ratio;
    std::optional<Interval> interval;
    /// Those that the ratio rests on.
    int launches = 0;
    /// Why it is not ranked, or why the baseline could not go on.
    QString reason;
    bool changesOutput = false;
    /// The cell of quality that stands for it. Null if there is none.
    const CellResult* quality = nullptr;

    bool isRanked() const { return ratio && status != Status::SameAsBaseline; }
};

template <>
struct EnumNames<Standing::Status> {
    static constexpr std::array names{"winner",  "not-confirmed", "searched",    "baseline",   "same-as-baseline",
                                      "untried", "no-figure",     "not-applied", "not-judged", "failed"};
};

/// All that a search has to show. It lasts until the session changes.
struct TuningResult {
    Tuning tuning;
    /// The winner, then the other ranked rows from the fastest, and then those that are not ranked.
    std::vector<Standing> standings;
    std::optional<Confirmation> winner;
    /// The winner's, or else the latest.
    std::optional<Confirmation> confirmation;
    /// Nothing is left that more time would add.
    bool isComplete = false;
    /// It is complete, has a winner, or ended with its budget. Never, if the baseline or every candidate failed.
    bool hasVerdict = false;

    const Standing& standingOf(int row) const;
    /// Of the candidates.
    int count(Standing::Status status) const;
    /// The winner, or else the baseline.
    int bestRow() const { return winner ? winner->row : Search::baseline; }
};

/// Of a session that `holdsSearch`.
TuningResult tuningResultOf(const Session& session);

/// What one value of a setting did, on average over the combinations that were measured with and without it.
struct SettingEffect {
    QString tag;
    QString value;
    /// The value that it is held against. Empty: the baseline's.
    QString against;
    double ratio = 1;
    int pairs = 0;
    /// All the combinations with this value do.
    bool changesOutput = false;
};

/// By the name of the setting, and its values in the order of the plan.
std::vector<SettingEffect> settingEffects(const TuningResult& result);

} // namespace twinbench
