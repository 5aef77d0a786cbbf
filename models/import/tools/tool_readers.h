#pragma once

#include "models/import/draft/draft.h"
#include "models/input/raw_table.h"

#include <span>

namespace twinbench {

/// How to read the output of one benchmarking tool. Each reader returns whether what it was given is its tool's, and
/// if so adds the results to the draft.
struct ToolReader {
    /// As people call the tool.
    const char* name;
    /// For output that is CSV, JSON or a Markdown table.
    bool (*readTable)(const RawTable& table, ImportDraft& draft) = nullptr;
    /// For output that is no table at all.
    bool (*readText)(const QString& output, ImportDraft& draft) = nullptr;
    /// For a tool that prints one form and saves another: turns what it prints into the table that `readTable` takes.
    std::optional<RawTable> (*tableInText)(const QString& output) = nullptr;
    /// Column names, separated by spaces, by which the header of its CSV is found below other lines.
    const char* headerKeys = "";
};

/// In the order in which they are tried. A table that none takes is read by the names of its columns.
std::span<const ToolReader> toolReaders();

bool readLlamaBench(const RawTable& table, ImportDraft& draft);
bool readBatchedBench(const RawTable& table, ImportDraft& draft);
bool readLlamaBenchy(const RawTable& table, ImportDraft& draft);
bool readVllmBench(const RawTable& table, ImportDraft& draft);
std::optional<RawTable> vllmConsoleTable(const QString& output);
bool readMlxBenchmark(const QString& output, ImportDraft& draft);

} // namespace twinbench
