#pragma once

#include "models/common/result.h"

#include <QList>

namespace twinbench {

/// The words by which someone can name a row on the command line.
struct RowNames {
    /// The key, with the session's number in front where there are several: "2:r1".
    QString id;
    QString key;
    QString name;
    /// The name as a list of choices shows it.
    QString title;
    /// More text of which a part may be typed, such as the model's path.
    QString details;

    /// By its id, its key or its whole name.
    bool isCalled(const QString& typed) const;
};

/// The indexes of the rows that are called `typed`, or else of those whose title or details contain it. Never empty.
Result<QList<qsizetype>> rowsMatching(const QList<RowNames>& rows, const QString& typed);

/// "Choose from r1 (…), r2 (…)."
QString rowChoicesText(const QList<RowNames>& rows);

} // namespace twinbench
