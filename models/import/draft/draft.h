#pragma once

#include "models/analysis/metrics.h"
#include "models/records/records.h"

#include <QHash>

namespace twinbench {

/// The tool of results that come from Twinbench's own CSV.
inline constexpr const char* ownCsvTool = "Twinbench CSV";

/// What was measured, and under which settings.
struct ImportSubject {
    /// The program that printed the results, such as "llama-bench".
    QString tool;
    /// Empty: the tool.
    QString server;
    QString version;
    QString machine;
    ModelLabel label;
    QString setupName;
    TextMap settings;
    std::optional<qint64> weightsBytes;
    std::optional<qint64> parameters;
    std::optional<int> contextLimit;
    /// What its table stands under. Results under different headings are never pooled.
    QStringList headings;
};

struct ImportedResult {
    int subject = 0;
    SummaryRecord summary;
    /// It is a single run, not a mean, so other results for its cell are pooled with it and do not get rows of their
    /// own.
    bool isSample = false;
    /// It comes from the same line as the one before, whose figures belong to several cells.
    bool continuesLast = false;
};

struct LeftOutRows {
    QString reason;
    int count = 0;
    /// The first few.
    QList<int> lines;
};

/// What the readers of the different kinds of file have found.
class ImportDraft {
public:
    /// The index of the subject with this identity. `make` is called to create it if it is new.
    template <class Make>
    int subjectFor(const QString& identity, Make make)
    {
        if (const auto known = m_places.constFind(identity); known != m_places.cend())
            return *known;
        subjects.push_back(make());
        return m_places[identity] = static_cast<int>(subjects.size()) - 1;
    }

    int subjectFor(const ImportSubject& subject);
    void leaveOut(int line, const QString& reason);
    void note(const QString& sentence);
    /// Says what was assumed, where the file could mean something else. Only the first on each topic is kept.
    void guess(const QString& topic, const QString& sentence);
    /// The prompt's length that the analyst gave, for a result that has none.
    std::optional<int> useGivenContext();
    void sawTool(const QString& tool);
    /// Keeps the first valid one.
    void sawDate(const QDateTime& date);

    std::vector<ImportSubject> subjects;
    std::vector<ImportedResult> results;
    QList<LeftOutRows> leftOut;
    QStringList notes;
    QStringList guesses;
    QStringList tools;
    std::optional<int> givenContext;
    /// A result lacked the prompt's length.
    bool wantedContext = false;
    QDateTime measuredAt;
    /// What the last grid of tiers held. A post says so once, and lets further grids follow.
    std::optional<Metric> gridMetric;

private:
    QHash<QString, int> m_places;
    QStringList m_guessedTopics;
};

} // namespace twinbench
