#pragma once

#include "models/tuning/search.h"

namespace twinbench {

/// What the launches before the confirmation say of each row. It steers the search, and proves nothing: the best of
/// many looks better than it is.
struct SearchFit {
    struct Row {
        int launches = 0;
        /// The logarithm of its speed ÷ the baseline's, with the machine's drift taken out. None until both have a
        /// launch.
        std::optional<double> measured;
        /// The same, leaning on the rows that share its settings, and discounted for luck.
        double expected = 0;
    };

    std::vector<Row> rows;
    /// The standard deviation of a launch's logarithm.
    double noise = 0;

    /// The standard error of the gap between two rows that have been measured.
    double errorOfGap(int row, int other) const;
    /// Both have been measured, and luck cannot explain the gap.
    bool isClearlyAhead(int row, int other) const;
};

SearchFit fitSearch(const Search& search);

} // namespace twinbench
