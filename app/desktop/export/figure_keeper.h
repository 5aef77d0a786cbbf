#pragma once

#include "models/export/export_request.h"

#include <QObject>

namespace twinbench {

class PageHost;
class ShownFigure;
class SweepDocument;

/// Keeps the Sweep page's figures with the open session, as annotations, and gives the command that draws one.
class FigureKeeper : public QObject {
public:
    explicit FigureKeeper(PageHost& host);

    /// The export preview for the open session. A figure that is saved from it is kept.
    void openPreview(const ExportRequest& request);

private:
    void readKeptFigures();
    void write(const AnnotationRecord& annotation);
    void forget(const Figure& figure);
    void copyCommand();

    PageHost& m_host;
    SweepDocument& m_document;
    ShownFigure& m_figure;
    /// The session's figures by the number of their annotation, as they were last read.
    std::map<qint64, Figure> m_stored;
    bool m_isNewSession = false;
};

} // namespace twinbench
