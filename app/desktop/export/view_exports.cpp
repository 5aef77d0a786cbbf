#include "app/desktop/export/view_exports.h"

#include "app/desktop/export/export_controller.h"
#include "models/figures/figure_words.h"
#include "ui/common/notice.h"
#include "ui/common/save_dialog.h"
#include "ui/export/export_dialog.h"
#include "ui/export/picture_files.h"

namespace twinbench {
namespace {

/// On screen, the title names the unit and the y axis has no label. The analyst may replace an exported title, so the
/// axis gets the label.
ChartSpec withLabelledAxis(ChartSpec spec)
{
    if (spec.y.label.isEmpty() && spec.y.scale != AxisScale::Category)
        spec.y.label = spec.title;
    return spec;
}

template <class Spec>
Spec withEditedWords(Spec spec, const Figure& figure, const ExportForm& form)
{
    const PictureHeadings own = headingsOf(spec);
    FigureWords{figure.title.value_or(own.title), figure.subtitle.value_or(own.subtitle), form.footer(),
                figure.credit.value_or(own.credit)}
        .writeInto(spec);
    return spec;
}

ChartSpec editedChart(ChartSpec spec, const ExportRequest& request, const ExportForm& form)
{
    const QStringList before = spec.seriesNames();
    const QStringList after = form.rowNames();
    std::erase_if(spec.series, [&](const ChartSeries& series) {
        return !request.figure.rows.isEmpty() && before.contains(series.name) &&
               !request.figure.rows.contains(series.name);
    });
    for (ChartSeries& series : spec.series)
        series.name = after.value(before.indexOf(series.name));
    return withEditedWords(std::move(spec), request.figure, form);
}

/// Bars can share a label, so the form's rows are identified by their positions.
BarSpec editedBars(BarSpec spec, const ExportRequest& request, const ExportForm& form)
{
    const QStringList labels = form.rowNames();
    const std::vector<Bar> all = std::exchange(spec.bars, {});
    for (int index = 0; index < labels.size(); ++index) {
        if (request.figure.rows.isEmpty() || request.figure.rows.contains(QString::number(index)))
            spec.bars.emplace_back(all.at(index)).label = labels[index];
    }
    return withEditedWords(std::move(spec), request.figure, form);
}

void openViewExport(ExportDialog* dialog, const QString& name, const QStringList& shownSessions,
                    const std::function<Result<ExportContent>(const ExportRequest&)>& contentOf)
{
    const auto refresh = [=] {
        const auto request = dialog->form().request();
        dialog->showContent(request ? contentOf(*request) : request.error());
    };
    QObject::connect(&dialog->form(), &ExportForm::changed, dialog, refresh);
    QObject::connect(dialog, &ExportDialog::saveRequested, dialog,
                     [=](const ExportContent& content, const ExportRequest& request) {
                         saveFromPreview(*dialog, name, content, request, shownSessions);
                     });
    dialog->open();
    refresh();
}

} // namespace

void copyChart(QWidget* view, const ViewExport& chart)
{
    const auto* bars = std::get_if<BarSpec>(&chart);
    const auto* grid = std::get_if<FigureGrid>(&chart);
    const Picture picture = bars   ? Picture(*bars)
                            : grid ? Picture(*grid)
                                   : Picture(withLabelledAxis(std::get<ChartSpec>(chart)));
    if (const auto copied = copyPicture(picture, {}); !copied)
        showProblem(view, copied.error().cause, copied.error().remedy);
    else
        showNotice(view, "Copied the figure.");
}

void exportChart(QWidget* view, const ChartSpec& spec, const QStringList& shownSessions)
{
    if (spec.isEmpty())
        return showProblem(view, "This chart has nothing to show yet.", spec.emptyHint);
    auto* dialog = new ExportDialog(view, ExportSubject::View, {ExportKind::Chart});
    dialog->form().setRows(spec.seriesNames(), spec.seriesNames());
    dialog->form().setFooter(spec.caption);
    openViewExport(dialog, spec.title, shownSessions,
                   [dialog, whole = withLabelledAxis(spec)](const ExportRequest& request) {
                       return ExportContent(Picture(editedChart(whole, request, dialog->form())));
                   });
}

void exportBars(QWidget* view, const BarSpec& spec, const QStringList& shownSessions)
{
    QStringList positions;
    QStringList labels;
    for (const Bar& bar : spec.bars) {
        positions << QString::number(positions.size());
        labels << bar.label;
    }
    auto* dialog = new ExportDialog(view, ExportSubject::View, {ExportKind::Chart});
    dialog->form().setRows(labels, positions);
    dialog->form().setFooter(spec.caption);
    openViewExport(dialog, spec.title, shownSessions, [dialog, spec](const ExportRequest& request) {
        return ExportContent(Picture(editedBars(spec, request, dialog->form())));
    });
}

void exportGrid(QWidget* view, const FigureGrid& grid, const QStringList& shownSessions)
{
    auto* dialog = new ExportDialog(view, ExportSubject::View, {ExportKind::Chart});
    dialog->form().setFooter(grid.caption);
    openViewExport(dialog, grid.table.title, shownSessions, [dialog, grid](const ExportRequest& request) {
        return ExportContent(Picture(withEditedWords(grid, request.figure, dialog->form())));
    });
}

void exportTable(QWidget* view, const Table& table, const QStringList& shownSessions)
{
    auto* dialog = new ExportDialog(view, ExportSubject::View, {ExportKind::Table});
    dialog->form().setColumns(table.columns);
    openViewExport(dialog, table.title, shownSessions, [table](const ExportRequest& request) -> Result<ExportContent> {
        const auto shown = withColumns(table, request.columns);
        if (!shown)
            return shown.error();
        return ExportContent(tableBytes(*shown, tableStyleOf(request.format, request.decimalComma)));
    });
}

void exportReport(QWidget* view, const Report& report, const QStringList& shownFiles)
{
    auto* dialog = new ExportDialog(view, ExportSubject::View, {ExportKind::Report});
    openViewExport(dialog, report.title, shownFiles, [report](const ExportRequest& request) {
        Report edited = report;
        edited.title = request.figure.title.value_or(report.title);
        if (!request.notes.trimmed().isEmpty()) {
            edited.add(ReportText::Kind::Heading, "Notes");
            edited.add(ReportText::Kind::Quote, request.notes.trimmed().split('\n'));
        }
        return ExportContent(std::move(edited));
    });
}

} // namespace twinbench
