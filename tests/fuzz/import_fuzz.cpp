// Seeds: tests/fixtures/import

#include "models/import/import.h"

using namespace twinbench;

namespace {

bool isStorable(double value)
{
    return value > 0 && value <= 1LL << 42;
}

bool isSound(const SummaryRecord& summary)
{
    // A step of a pass, or a figure of quality, may be all that a result has.
    bool any = !summary.otherFigures.empty();
    for (const ReportedFigure& figure : {summary.ttftMs, summary.prefillTps, summary.decodeTps, summary.aggregateTps}) {
        any |= figure.isKnown();
        if (!isStorable(figure.value.value_or(1)) || !isStorable(1 + figure.deviation.value_or(0)) ||
            !std::all_of(figure.samples.begin(), figure.samples.end(), isStorable))
            return false;
    }
    return any && summary.cell.context >= 0 && summary.cell.context <= 1 << 28 && summary.cell.concurrency >= 1;
}

} // namespace

/// An import is refused with a cause, or each of its results has a place and positive figures that a session can store.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    // Output that names no prompt length is read to its end only when one is given.
    const ImportOptions options{.context = size % 2 == 0 ? std::optional(512) : std::nullopt};
    const Import imported = importResults({reinterpret_cast<const char*>(data), static_cast<qsizetype>(size)}, options);
    if (imported.problem ? imported.problem->cause.isEmpty() : imported.resultCount == 0)
        qFatal("An import has neither a result nor a reason.");
    for (const RecordBody& record : imported.records) {
        if (const auto* summary = std::get_if<SummaryRecord>(&record); summary && !isSound(*summary))
            qFatal("A result is unsound.");
    }
    return 0;
}
