#include "app/desktop/export/figure_keeper.h"

#include "app/cli/export_options.h"
#include "app/desktop/export/export_controller.h"
#include "app/desktop/workbench/page_host.h"
#include "models/editor/typed_fields.h"
#include "models/export/figure_options.h"
#include "ui/common/notice.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QJsonArray>
#include <QJsonDocument>

namespace twinbench {

FigureKeeper::FigureKeeper(PageHost& host)
    : m_host(host), m_document(host.document()), m_figure(host.mainWindow().sweepPage().figure())
{
    connect(&m_document, &SweepDocument::replaced, this, [this] {
        m_stored.clear();
        m_isNewSession = true;
    });
    connect(&m_document, &SweepDocument::changed, this, &FigureKeeper::readKeptFigures);
    connect(&m_figure, &ShownFigure::keepRequested, this, [this](const Figure& figure) {
        const QJsonDocument options(QJsonArray::fromStringList(optionsOf(figure)));
        write({.kind = AnnotationKind::Figure, .text = QString::fromUtf8(options.toJson(QJsonDocument::Compact))});
    });
    connect(&m_figure, &ShownFigure::forgetRequested, this, &FigureKeeper::forget);
    connect(&host.mainWindow().sweepPage(), &SweepPage::commandRequested, this, &FigureKeeper::copyCommand);
}

void FigureKeeper::openPreview(const ExportRequest& request)
{
    const QString path = m_document.path();
    openExportDialog(m_host.window(), {path}, request, [this, path](const ExportRequest& saved) {
        if (saved.kind == ExportKind::Chart && m_document.path() == path)
            m_figure.keep(saved.figure);
    });
}

void FigureKeeper::readKeptFigures()
{
    std::map<qint64, Figure> stored;
    for (const auto& [number, annotation] : m_document.session().annotations()) {
        if (annotation.kind != AnnotationKind::Figure)
            continue;
        // A figure with options from a later version stays in the file, and is not listed.
        if (const auto known = m_stored.find(number); known != m_stored.end())
            stored.insert(*known);
        else if (const auto figure =
                     figureOfOptions(QJsonDocument::fromJson(annotation.text.toUtf8()).toVariant().toStringList()))
            stored[number] = *figure;
    }
    const bool isNewSession = std::exchange(m_isNewSession, false);
    if (std::exchange(m_stored, stored) == stored)
        return;
    QList<Figure> figures;
    for (const auto& entry : stored) {
        figures.removeIf([&](const Figure& earlier) { return earlier.showsTheSameAs(entry.second); });
        figures << entry.second;
    }
    m_figure.setKept(figures);
    // A session opens on the figure that was kept last.
    if (isNewSession && !figures.isEmpty())
        m_figure.restore(figures.last());
}

void FigureKeeper::write(const AnnotationRecord& annotation)
{
    if (m_document.state() == SweepDocument::State::ReadOnly)
        showNotice(m_host.window(), "This session cannot be changed, so the figure is kept only while it stays open.");
    else
        m_host.annotate(m_document.path(), annotation);
}

void FigureKeeper::forget(const Figure& figure)
{
    for (const auto& [number, stored] : std::map(m_stored)) {
        if (stored.showsTheSameAs(figure))
            write({AnnotationKind::Undo, number});
    }
}

void FigureKeeper::copyCommand()
{
    const QStringList words = QStringList{"twinbench", "export", m_document.path()} + optionsOf(m_figure.figure());
    QGuiApplication::clipboard()->setText(shellCommandText(words + QStringList{"-o", "figure.png"}));
    showNotice(m_host.window(), "Copied the command.");
}

} // namespace twinbench
