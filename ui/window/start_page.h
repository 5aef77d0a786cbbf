#pragma once

#include <QScrollArea>

namespace twinbench {

/// The first screen: the questions that Twinbench answers, and other ways in.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    struct Entry {
        QAction* action;
        QString title;
        /// Shown for a question.
        QString explanation;
    };

    struct Content {
        QList<Entry> questions;
        /// They get a link each, and no card.
        QList<Entry> moreQuestions;
        QList<Entry> examples;
        QList<Entry> ownFiles;
        QString footnote;
    };

    explicit StartPage(const Content& content);
};

} // namespace twinbench
