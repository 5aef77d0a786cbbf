#include "models/records/record_repair.h"

#include "models/records/record_json.h"

#include <algorithm>
#include <map>
#include <set>

namespace twinbench {
namespace {

/// The positions of the longest series of rising numbers above `after`, by patience sorting.
std::vector<size_t> longestRisingSeries(const std::vector<Record>& records, qint64 after)
{
    std::vector<size_t> endOfLength;
    std::vector<size_t> predecessor(records.size());
    for (size_t index = 0; index < records.size(); ++index) {
        if (records[index].number <= after)
            continue;
        const auto place = std::partition_point(endOfLength.begin(), endOfLength.end(), [&](size_t end) {
            return records[end].number < records[index].number;
        });
        predecessor[index] = place == endOfLength.begin() ? index : *std::prev(place);
        if (place == endOfLength.end())
            endOfLength.push_back(index);
        else
            *place = index;
    }
    std::vector<size_t> series = endOfLength;
    for (size_t length = series.size(); length > 1; --length)
        series[length - 2] = predecessor[series[length - 1]];
    return series;
}

const CellKey* cellNamedBy(const RecordBody& body)
{
    if (const auto* trial = std::get_if<TrialRecord>(&body))
        return trial->role == Role::Measure ? &trial->cell : nullptr;
    if (const auto* summary = std::get_if<SummaryRecord>(&body))
        return &summary->cell;
    if (const auto* passage = std::get_if<PassageRecord>(&body))
        return &passage->cell;
    const auto* skip = std::get_if<SkipRecord>(&body);
    return skip ? &skip->cell : nullptr;
}

template <class T>
void insertSortedOnce(QList<T>& values, T value)
{
    if (!values.contains(value))
        values.insert(std::lower_bound(values.cbegin(), values.cend(), value), value);
}

} // namespace

Renumbering renumber(std::vector<Record> records, qint64 after)
{
    Renumbering result;
    std::map<qint64, size_t> positionOfNumber;
    std::vector<size_t> outOfPlace;
    std::vector<size_t> series = longestRisingSeries(records, after);
    series.push_back(records.size());
    size_t first = 0;
    qint64 last = after;
    for (const size_t next : series) {
        const bool atEnd = next == records.size();
        // At the end of the file, no later number says how many are free. One wrong digit accounts for one record.
        const qint64 freeNumbers = atEnd ? 1 : records[next].number - last - 1;
        for (size_t index = first; index < next; ++index) {
            const bool fits = std::cmp_less_equal(next - first, freeNumbers);
            (fits ? result.corrected : outOfPlace).push_back(index);
            if (fits)
                positionOfNumber[++last] = index;
        }
        if (!atEnd)
            positionOfNumber[last = records[next].number] = next;
        first = next + 1;
    }
    for (const size_t index : outOfPlace) {
        // A line that was moved still has its right number, which is then free.
        const qint64 number = records[index].number;
        if (number <= after || number > last + 1 || !positionOfNumber.emplace(number, index).second)
            result.dropped.push_back(index);
    }
    for (const auto& [number, index] : positionOfNumber)
        result.records.push_back({number, std::move(records[index].body)});
    return result;
}

std::optional<Plan> standInPlan(const std::optional<Plan>& known, const std::vector<Record>& records)
{
    constexpr qsizetype mostEntries = 1000;
    const QString unknownServer = "unknown";
    Plan plan = known.value_or(Plan{.modes = {}, .trials = 1, .concurrency = {}});
    std::set<QString> plannedRows;
    const auto notePlanned = [&](const Plan& stored) {
        for (const RowSpec& row : stored.rows)
            plannedRows.insert(row.key);
    };
    notePlanned(plan);
    const qsizetype knownRows = plan.rows.size();
    for (const Record& record : records) {
        if (const auto* revision = std::get_if<PlanRecord>(&record.body))
            notePlanned(revision->plan);
        const CellKey* cell = cellNamedBy(record.body);
        if (!cell || plannedRows.contains(cell->row) || plan.rows.size() + plan.contexts.size() > mostEntries)
            continue;
        if (!plan.row(cell->row))
            plan.rows << RowSpec{.key = cell->row, .server = unknownServer};
        insertSortedOnce(plan.contexts, std::clamp(cell->context, limits::minTier, limits::maxTier));
        insertSortedOnce(plan.modes, cell->mode);
        insertSortedOnce(plan.concurrency, std::clamp(cell->concurrency, 1, limits::maxConcurrency));
        if (const auto* trial = std::get_if<TrialRecord>(&record.body); trial && !known) {
            plan.trials = std::clamp(trial->trial, plan.trials, limits::maxTrials);
            plan.launches = std::clamp(trial->launch(), plan.launches, limits::maxLaunches);
            plan.outputTokens =
                trial->askedTokens > 1 ? std::min(trial->askedTokens, limits::maxOutputTokens) : plan.outputTokens;
        }
    }
    if (plan.rows.size() == knownRows)
        return std::nullopt;
    plan.servers[unknownServer];
    // An export writes it out, so it has to be a plan that can be read again.
    return parseRecord(serializeRecord({1, PlanRecord{plan}})) ? std::optional(plan) : std::nullopt;
}

RunRecord standInRun(const std::vector<Record>& records)
{
    RunRecord run;
    for (const Record& record : records) {
        if (const auto* trial = std::get_if<TrialRecord>(&record.body); trial && !run.startedAt.isValid())
            run.startedAt = trial->startedAt;
        if (std::holds_alternative<SummaryRecord>(record.body))
            run.importedFrom = "an unknown file";
        // The first run names the session's machine, and a resume is the best evidence of it that is left.
        if (const auto* resume = std::get_if<RunRecord>(&record.body)) {
            run.machine = resume->machine;
            break;
        }
    }
    return run;
}

} // namespace twinbench
