#pragma once

#include "models/import/draft/draft.h"
#include "models/input/raw_table.h"

class QRegularExpression;

namespace twinbench {

/// The first group of the last match; empty if there is none.
QString lastCapture(const QRegularExpression& pattern, const QString& text);

/// A subject with the model and machine that the lines above a table name, such as "Model: …" or "Device 0: …", or
/// else its headings.
ImportSubject subjectNamedAbove(const QString& tool, const RawTable& table);

/// What llama.cpp's tools print above a table: "main: n_kv_max = 2048, n_batch = 2048, …".
TextMap announcedSettings(const QString& before);

/// Reads the figures of a table's rows by column.
class FigureCells {
public:
    /// The decimal mark is told from these columns.
    FigureCells(const RawTable& table, std::initializer_list<const char*> figureKeys);

    /// "12.3 ± 0.4", or just the value. Unknown if the column or the number is missing.
    ReportedFigure figure(const RawRow& row, const char* key) const;
    std::optional<double> number(const RawRow& row, const char* key) const { return figure(row, key).value; }
    /// From three columns; `samplesKey` holds a list.
    ReportedFigure figure(const RawRow& row, const char* key, const char* deviationKey, const char* samplesKey) const;

private:
    const RawTable& m_table;
    QChar m_decimalMark;
};

/// Leaves the row out unless it has a cell for each column.
bool isWholeRow(const RawTable& table, const RawRow& row, ImportDraft& draft);

} // namespace twinbench
