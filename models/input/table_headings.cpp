#include "models/input/table_headings.h"

#include <QHash>
#include <QRegularExpression>

#include <algorithm>
#include <map>

namespace twinbench {
namespace {

/// The headings that are in force at a point of a text.
class Outline {
public:
    /// Returns the last line with words in it, unless that is a heading.
    QString read(QStringView text)
    {
        QString caption;
        forEachLine(text, [&](QStringView whole, int) {
            const QString line = whole.left(200).trimmed().toString();
            if (line.startsWith("```")) {
                m_isFenced = !m_isFenced;
                return;
            }
            const QString words = wordsOf(line);
            if (std::none_of(words.begin(), words.end(), [](QChar letter) { return letter.isLetterOrNumber(); }))
                return;
            const int level = levelOf(line);
            caption = level > 0 ? QString() : words;
            if (level > 0) {
                m_open.erase(m_open.lower_bound(level), m_open.end());
                m_open[level] = words;
            }
        });
        return caption;
    }

    QStringList headings() const
    {
        QStringList words;
        for (const auto& heading : m_open)
            words << heading.second;
        return words;
    }

private:
    static QString wordsOf(QString line)
    {
        static const QRegularExpression markup(R"(^#+|</?[a-z][^<>]*>|\*\*|[`"]|[,;\t]+$)");
        return line.remove(markup).trimmed();
    }

    /// 0 for a line that is no heading. Below Markdown's six levels come a fold, a bold line and a comment in code.
    int levelOf(const QString& line) const
    {
        static const QRegularExpression heading(R"(^(#{1,6}) |(<summary>)|^\*\*[^*]+\*\*:?$)");
        const auto match = heading.match(line);
        if (match.capturedLength(1) > 0)
            return m_isFenced ? 9 : static_cast<int>(match.capturedLength(1));
        return match.capturedLength(2) > 0 ? 7 : match.hasMatch() ? 8 : 0;
    }

    std::map<int, QString> m_open;
    bool m_isFenced = false;
};

} // namespace

void placeUnderHeadings(std::vector<RawTable>& tables)
{
    Outline outline;
    QHash<QStringList, int> tablesUnder;
    QStringView earlier;
    for (RawTable& table : tables) {
        // A table in prose has the whole text before it, of which only the end is new.
        const bool repeats = table.before.size() > earlier.size() && table.before.startsWith(earlier);
        table.caption = outline.read(QStringView(table.before).sliced(repeats ? earlier.size() : 0));
        table.headings = outline.headings();
        ++tablesUnder[table.headings];
        earlier = table.before;
    }
    QHash<QStringList, int> seen;
    for (RawTable& table : tables) {
        table.place = table.headings;
        if (tablesUnder[table.headings] > 1 && !table.caption.isEmpty())
            table.place << table.caption;
        // Files that were joined have nothing between them, and stay one.
        if (const int count = ++seen[table.place]; count > 1 && !table.before.trimmed().isEmpty())
            table.place << "table " + QString::number(count);
    }
}

} // namespace twinbench
