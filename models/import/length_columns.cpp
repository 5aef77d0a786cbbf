#include "models/import/length_columns.h"

#include "models/input/typed_numbers.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <functional>

namespace twinbench {
namespace {

/// Speeds are seldom whole, and hardly ever all round.
bool holdsRoundLengths(const RawTable& table, int column)
{
    bool any = false;
    for (const RawRow& row : table.rows) {
        const QString cell = row.cells.value(column);
        if (isBlankCell(cell))
            continue;
        const auto count = cell.contains('.') ? std::nullopt : readCount(cell);
        if (!count || (*count % 32 != 0 && *count % 100 != 0))
            return false;
        any = true;
    }
    return any;
}

/// "pp1024/tg128" is one request with a prompt of 1,024 tokens.
std::optional<int> promptOfTest(const QString& cell)
{
    static const QRegularExpression test(R"(^pp ?(\d+k?) ?/ ?tg ?\d+$)", QRegularExpression::CaseInsensitiveOption);
    return readCount(test.match(cell).captured(1));
}

class LengthSettler {
public:
    LengthSettler(const RawTable& table, std::vector<ColumnGuess>& guesses) : m_table(table), m_guesses(guesses) {}

    LengthDoubts settle()
    {
        findLengthsNamedLikeSpeeds();
        findUnnamedPrompts();
        static const QRegularExpression countedName("^(usage_)?(n_)?(prompt|input|pp)");
        const int counted = best(ColumnRole::Context, [&](const QString& key) { return key.contains(countedName); });
        const int depth = best(ColumnRole::Context, [](const QString& key) { return key.endsWith("depth"); });
        const int other = best(ColumnRole::Context, [&](const QString& key) { return !key.contains(countedName); });
        const int prefilled = best(ColumnRole::PrefillTokens);
        if (depth >= 0 && !isChosen(depth) && (depth != other || counted >= 0 || prefilled >= 0))
            settleDepth(depth, prefilled >= 0 ? prefilled : counted, depth == other);
        else if (counted >= 0 && other >= 0 && !isChosen(counted) && !isChosen(other))
            settlePair(counted, other);
        else if (prefilled >= 0 && best(ColumnRole::Context) < 0 && best(ColumnRole::CachedTokens) < 0)
            m_guesses[prefilled].role = ColumnRole::Context;
        return m_doubts;
    }

private:
    bool isChosen(int column) const { return m_guesses[column].rank < 0; }
    std::optional<int> tokens(const RawRow& row, int column, int unit) const
    {
        return tokensIn(row.cells.value(column), unit);
    }

    int best(ColumnRole role, const std::function<bool(const QString&)>& fits = {}) const
    {
        int found = -1;
        for (int column = 0; column < std::ssize(m_guesses); ++column) {
            if (m_guesses[column].role == role && (!fits || fits(m_table.keys[column])) &&
                (found < 0 || m_guesses[column].rank < m_guesses[found].rank))
                found = column;
        }
        return found;
    }

    void findLengthsNamedLikeSpeeds()
    {
        static const QStringList eitherWay{"pp", "tg", "prefill", "decode", "generation"};
        for (int column = 0; column < std::ssize(m_guesses); ++column) {
            ColumnGuess& guess = m_guesses[column];
            if (isChosen(column) || !eitherWay.contains(m_table.keys[column]) || !holdsRoundLengths(m_table, column))
                continue;
            guess.role = guess.role == Metric::Prefill ? ColumnRole::Context : ColumnRole::OutputTokens;
            m_doubts.notASpeed = column;
        }
    }

    /// "Test" and "Prompt" can hold anything, and are the context only if their cells plainly are.
    void findUnnamedPrompts()
    {
        const bool hasPrefill = best(Metric::Prefill) >= 0;
        const auto isLength = [&](const QString& cell) {
            return !cell.contains('.') && tokensIn(cell) >= 16 &&
                   (hasPrefill || !cell.back().isDigit() || *tokensIn(cell) % 32 == 0);
        };
        for (const char* key : {"test", "prompt", "input"}) {
            const int column = m_table.indexOf(key);
            const auto holdsLength = [&](const RawRow& row) { return isLength(row.cells.value(column)); };
            if (column >= 0 && !isChosen(column) && best(ColumnRole::Context) < 0 &&
                std::count_if(m_table.rows.begin(), m_table.rows.end(), holdsLength) * 2 >= std::ssize(m_table.rows)) {
                m_guesses[column].role = ColumnRole::Context;
                m_doubts.unnamed = column;
            }
        }
    }

    /// Beside a prompt's length, "depth" is what was cached before it. A small one is something else, such as a
    /// draft's.
    void settleDepth(int depth, int prompt, bool isOnlyOther)
    {
        const auto isDeep = [&](const RawRow& row) { return tokens(row, depth, 1) >= 128; };
        const bool isCached = isOnlyOther && std::any_of(m_table.rows.begin(), m_table.rows.end(), isDeep);
        m_guesses[depth].role = isCached ? ColumnRole::CachedTokens : ColumnRole::Setting;
        if (isCached)
            m_guesses[prompt].role = ColumnRole::PrefillTokens;
        else if (isOnlyOther)
            m_guesses[prompt].role = ColumnRole::Context;
    }

    void settlePair(int counted, int other)
    {
        const int countedUnit = tokensPerUnit(m_table.keys[counted]);
        const int otherUnit = tokensPerUnit(m_table.keys[other]);
        QHash<int, int> promptAt;
        int firstPrompt = 0;
        bool disagree = false;
        bool promptVaries = false;
        bool follows = true;
        for (const RawRow& row : m_table.rows) {
            const auto prompt = tokens(row, counted, countedUnit);
            const auto meant = tokens(row, other, otherUnit);
            if (!prompt || !meant)
                continue;
            firstPrompt = promptAt.isEmpty() ? *prompt : firstPrompt;
            disagree = disagree || lengthsDisagree(*prompt, *meant);
            promptVaries = promptVaries || lengthsDisagree(*prompt, firstPrompt);
            follows = follows && !lengthsDisagree(*prompt, promptAt.value(*meant, *prompt));
            promptAt[*meant] = *prompt;
        }
        if (!disagree)
            return;
        if (promptAt.size() == 1 || (promptVaries && follows)) {
            m_guesses[other].role = ColumnRole::Ignored;
            m_doubts.intended = promptAt.size() > 1 || !m_guesses[other].doubtful ? other : -1;
        } else if (m_guesses[other].doubtful) {
            m_guesses[other].role = ColumnRole::Setting;
        } else {
            m_guesses[other].role = ColumnRole::Ignored;
            m_doubts.unexplained = other;
        }
    }

    const RawTable& m_table;
    std::vector<ColumnGuess>& m_guesses;
    LengthDoubts m_doubts;
};

} // namespace

LengthDoubts settleLengthColumns(const RawTable& table, std::vector<ColumnGuess>& guesses)
{
    return LengthSettler(table, guesses).settle();
}

std::optional<int> tokensIn(const QString& cell, int unit)
{
    if (cell.startsWith("pp", Qt::CaseInsensitive))
        return promptOfTest(cell);
    const auto number = unit > 1 ? readNumber(cell) : std::nullopt;
    if (!number || !number->unit.isEmpty())
        return readCount(cell);
    const double tokens = number->value * unit;
    return tokens <= limits::maxTier ? std::optional(static_cast<int>(std::lround(tokens))) : std::nullopt;
}

bool lengthsDisagree(int a, int b)
{
    constexpr int chatTemplate = 64;
    return std::min(a, b) < 0.75 * std::max(a, b) - chatTemplate;
}

} // namespace twinbench
