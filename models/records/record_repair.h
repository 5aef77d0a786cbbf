#pragma once

#include "models/records/records.h"

namespace twinbench {

/// Gives the records that follow number `after` rising numbers again. The longest rising series among them is taken
/// to be right. Any other record gets the number that its place in the file leaves free, or else is dropped.
struct Renumbering {
    std::vector<Record> records;
    /// The positions in the input of the records whose number was wrong.
    std::vector<size_t> corrected;
    std::vector<size_t> dropped;
};
Renumbering renumber(std::vector<Record> records, qint64 after);

/// Stands in for a lost plan record: `known` with a row for each further row that these records name. Absent if they
/// name none. Such a row shows its figures, but has no server or model id, so it cannot be measured again.
std::optional<Plan> standInPlan(const std::optional<Plan>& known, const std::vector<Record>& records);

/// Stands in for a lost first run record, with what these records tell of that run.
RunRecord standInRun(const std::vector<Record>& records);

} // namespace twinbench
