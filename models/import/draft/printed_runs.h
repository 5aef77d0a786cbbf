#pragma once

#include "models/import/draft/tool_reader.h"

namespace twinbench {

/// Output in which each run prints a reply, and then a few lines of figures.
struct PrintedRuns {
    TableMeaning meaning;
    /// A regular expression for any of those lines. Its groups are named for the roles of what they hold, such as
    /// `decode_tps`, and stand in the order in which they are printed. "#" stands for a number.
    const char* figures;
    /// A regular expression for the command, with the model as its first group. Null if there is none.
    const char* command = nullptr;
    /// The command's options that are settings, separated by "|".
    const char* options = nullptr;
    /// It has a chat, whose turns and commands follow ">>> ".
    bool hasChat = false;
};

/// Adds a row for each run, with the model of the command or the heading above it. Any other words between two
/// runs end the reach of that name.
void readPrintedRuns(const PrintedRuns& format, ToolOutput& output, ImportDraft& draft);

} // namespace twinbench
