#pragma once

// A search for settings as bare numbers: which launch gave which speed, and what to launch next.

#include "models/analysis/ratio_statistics.h"
#include "models/records/records.h"

#include <array>

namespace twinbench {

struct Search {
    static constexpr int baseline = 0;

    struct Row {
        /// What sets it apart from the baseline, such as "micro-batch=2048". Rows that share one tend to share its
        /// effect.
        QStringList changes;
        /// Nothing speaks against it: it starts, and its settings were applied.
        bool canWin = true;
        bool wasTried = false;
    };

    struct Stage {
        StageKind kind = StageKind::Screen;
        /// The row of each launch.
        std::vector<int> rows;
        /// None of its launches is still to come.
        bool isOver = false;
    };

    struct Launch {
        int row = 0;
        int stage = 0;
        /// Its index in that stage.
        int place = 0;
        /// The run that it was part of. Between two runs, the machine may have changed in any way.
        int run = 0;
        double logSpeed = 0;
    };

    std::vector<Row> rows;
    std::vector<Stage> stages;
    /// Those that gave a speed, in the order in which they were made.
    std::vector<Launch> launches;
};

/// A candidate's speed ÷ the baseline's, from pairs of launches that took no part in choosing it.
struct Confirmation {
    int row = 0;
    int stage = 0;
    int pairs = 0;
    LogRatio ratio;

    /// By the rule of Compare: clearly faster, and by more than the margin.
    bool showsGain() const;
};

/// Of each stage that confirms, is over, and has enough whole pairs. Each is judged more strictly than the one before.
std::vector<Confirmation> confirmationsOf(const Search& search);

/// The confirmed gain that is surest to be large.
std::optional<Confirmation> winnerOf(const Search& search);

/// How many candidates get a second launch, and how many a third. The baseline gets one each time too.
constexpr std::array survivorCounts{6, 3};
constexpr int mostNarrowingLaunches = survivorCounts[0] + survivorCounts[1] + 2;

/// What the budget still has time for.
struct Allowance {
    bool canSearch = true;
    /// 0 if there is no time to confirm.
    int confirmingPairs = 0;
};

/// None once there is nothing left to do, or no time for it. `seed` shuffles the launches.
std::optional<Search::Stage> nextStage(const Search& search, Allowance allowance, quint64 seed);

/// About how many launches the stages after the current one will make, before the confirmation.
int launchesBeforeConfirming(const Search& search);

} // namespace twinbench
