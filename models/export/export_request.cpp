#include "models/export/export_request.h"

namespace twinbench {
QList<FileFormat> formatsOf(ExportKind kind)
{
    switch (kind) {
    case ExportKind::Report:
        return {FileFormat::Html, FileFormat::Pdf, FileFormat::Markdown};
    case ExportKind::Chart:
        return {FileFormat::Png, FileFormat::Svg, FileFormat::Pdf};
    case ExportKind::Table:
        return {FileFormat::Csv, FileFormat::Markdown, FileFormat::Json, FileFormat::Tsv};
    default:
        return {FileFormat::Session};
    }
}

} // namespace twinbench
