#pragma once

#include "tests/support/imported.h"

namespace twinbench::test {

inline QByteArray importFixture(const QString& name)
{
    return bytesOfFile(TWINBENCH_FIXTURES "/import/" + name);
}

/// A line a cell: "row | context mode streams | TTFT prefill decode".
inline QStringList importedCells(const Session& session)
{
    const auto shown = [](const std::optional<Estimate>& figure) {
        return figure ? QString::number(figure->median) : "-";
    };
    QStringList lines;
    for (const RowSpec& spec : session.rows()) {
        const RowResult& row = session.result(spec.key);
        for (const CellResult& cell : row.cells) {
            lines << QStringList{row.title(),
                                 "|",
                                 QString::number(cell.key.context),
                                 nameOf(cell.key.mode),
                                 QString::number(cell.key.concurrency),
                                 "|",
                                 shown(cell.ttftMs),
                                 shown(cell.prefillTps),
                                 shown(cell.decodeTps)}
                         .join(' ');
        }
    }
    return lines;
}

inline QString importProblem(const QByteArray& bytes, const ImportOptions& options = {})
{
    return importResults(bytes, options).problem.value_or(Error()).message();
}

inline QString importReport(const QByteArray& bytes, const ImportOptions& options = {})
{
    return importResults(bytes, options).report().join('\n');
}

} // namespace twinbench::test
