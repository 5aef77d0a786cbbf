#pragma once

#include "models/common/result.h"
#include "models/import/draft/columns.h"
#include "models/import/draft/draft.h"
#include "models/input/raw_table.h"

namespace twinbench {

/// What is known of a table beyond the names of its columns. The default is a plain table, of which nothing is.
struct TableMeaning {
    /// Empty for a plain table.
    QString tool;
    TimedAt timedAt = TimedAt::Unstated;
    DecodeRule decodeRule = DecodeRule::Unstated;
    Statistic statistic = Statistic::Unstated;
    /// What else a reader must know of the definition.
    QString caveat;
    /// By `columnKey`. The other columns are read by their names.
    QMap<QString, ColumnRole> roles;
    /// These hold for all rows.
    QString server;
    TextMap settings;
    /// Rows of one cell are runs of one thing. Otherwise each repeat gets a row of the grid.
    bool poolsRepeats = true;
    /// Each row adds a step to the prompt of the row before, so the steps' times add up to the whole prompt's.
    bool isOnePass = false;
    /// Decode is timed on the cached tokens, before the new ones are added.
    bool decodesFirst = false;
    /// The speeds are those of all streams together.
    bool sumsStreams = false;
    /// A reader wrote the table from its tool's text, so the analyst has no columns to choose.
    bool isWrittenByReader = false;
};

/// A file's text, and the tables that the readers make of it.
class ToolOutput {
public:
    explicit ToolOutput(QString content) : m_content(std::move(content)) {}

    const QString& content() const { return m_content; }
    /// Marks lines as read, so that they are not read again as a plain table.
    void take(int firstLine, int lastLine);
    /// The text, with the lines that were taken left empty.
    QString rest() const;

    /// `before` is the text above it, which may name the model and the machine.
    void startTable(TableMeaning meaning, const QString& before = {});
    /// Adds to the last table. Cells go by the names of their roles, such as "decode_tps"; any other name is a setting.
    void addRow(int line, const TextMap& cells);

    std::vector<RawTable> tables;
    /// One for each table.
    std::vector<TableMeaning> meanings;
    /// Set for a form of a tool's output that is known, and cannot be read.
    std::optional<Error> refusal;

private:
    QString m_content;
    std::vector<bool> m_isTaken;
};

/// How to read the output of one benchmarking tool. It sets the functions that it needs. Readers are tried in no
/// particular order, so each must pass over what is another's.
struct ToolReader {
    /// As people call the tool.
    const char* name;
    /// For a table with a line for each result: what its columns mean, if it is the tool's.
    std::optional<TableMeaning> (*meaningOf)(const RawTable& table) = nullptr;
    /// For any other table. Returns whether it is the tool's, and if so adds its results to the draft.
    bool (*readTable)(const RawTable& table, ImportDraft& draft) = nullptr;
    /// For output that is no table: adds tables to `output`, or results to the draft.
    void (*readText)(ToolOutput& output, ImportDraft& draft) = nullptr;
    /// Column names, separated by spaces, by which the header of its CSV is found below other lines.
    const char* headerKeys = "";
};

} // namespace twinbench
