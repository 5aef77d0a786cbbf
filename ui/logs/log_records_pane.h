#pragma once

#include "models/logs/views/log_overview.h"
#include "models/logs/views/log_timeline.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;

namespace twinbench {

class Banner;
class Segments;
class TableView;

/// The tables of trouble, incidents and requests, beside the log lines of the chosen row.
class LogRecordsPane : public QWidget {
    Q_OBJECT

public:
    LogRecordsPane();

    void setOverview(const LogOverview& overview);
    void setTimeline(const LogTimeline& timeline, bool isZoomed);
    /// Call it when another log is opened. It clears the lines, and turns to the most informative table.
    void startOver();
    /// The table that is shown.
    TableView* table() const;
    void showLines(const QString& title, const Result<LogExcerpt>& excerpt);

signals:
    void linesChosen(const twinbench::LogLineRange& lines);

private:
    struct Listing {
        TableView* view = nullptr;
        std::vector<LogLineRange> lines;
        QString caption;
    };

    void setListing(size_t index, const LogListing& listing, bool isZoomed);
    void showCaption();

    std::array<Listing, 3> m_listings;
    Segments* m_tabs;
    QLabel* m_caption;
    Banner* m_advice;
    QLabel* m_linesTitle;
    QPlainTextEdit* m_lines;
};

} // namespace twinbench
