// Seeds: tests/fixtures/format-1

#include "models/export/export_content.h"
#include "models/records/record_json.h"
#include "models/records/session_reader.h"
#include "models/views/prediction_table.h"
#include "models/views/session_tables.h"

using namespace twinbench;

/// Whatever records a file holds can be written again, and survive every derivation.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    SessionInput input;
    SessionReader reader;
    const auto keep = [&](Record record) {
        if (!parseRecord(serializeRecord(record)))
            qFatal("A record that was read cannot be read once it is written.");
        input.records.push_back(std::move(record));
    };
    if (!reader.feed({data, static_cast<qsizetype>(size)}, keep) || !reader.finish(keep))
        return 0;
    const ExportSource source = exportSourceOf({input, input}, {.anonymize = size % 2 == 0});
    const Session& session = *source.sessions.front();
    trialsTable(session);
    predictionTable(session, {4096});
    std::ignore = buildReport(source, {});
    return 0;
}
