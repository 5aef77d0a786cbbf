#include "models/library/short_name.h"

#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

/// Words with the separators after them. A long word comes in several pieces, so that a part of it can be shown.
QStringList piecesOfName(const QString& name)
{
    static const QRegularExpression piece(R"([^ _/-]{1,10}\p{M}*[ _/-]*|[ _/-]+)");
    QStringList pieces;
    for (const QRegularExpressionMatch& match : piece.globalMatch(name))
        pieces << match.captured();
    return pieces;
}

/// The pieces in which the name first departs from one of the others.
std::set<qsizetype> tellingPieces(const QString& name, const QStringList& pieces, const QStringList& others)
{
    std::set<qsizetype> telling;
    for (const QString& other : others) {
        if (other == name)
            continue;
        qsizetype shared = std::mismatch(name.begin(), name.end(), other.begin(), other.end()).first - name.begin();
        qsizetype place = 0;
        while (place < pieces.size() - 1 && shared >= pieces[place].size())
            shared -= pieces[place++].size();
        telling.insert(place);
    }
    return telling;
}

QString withOnlyPieces(const QStringList& pieces, const std::set<qsizetype>& kept)
{
    QString shown;
    for (qsizetype place = 0; place < pieces.size(); ++place) {
        if (kept.contains(place))
            shown += pieces[place];
        else if (place == 0 || kept.contains(place - 1))
            shown = shown.trimmed() + "…";
    }
    return shown;
}

} // namespace

QString shortNameAmong(const QString& name, const QStringList& others, const std::function<bool(const QString&)>& fits)
{
    if (fits(name))
        return name;
    const QStringList pieces = piecesOfName(name);
    std::set<qsizetype> kept;
    const auto keep = [&](qsizetype place) {
        std::set<qsizetype> more = kept;
        more.insert(place);
        if (!fits(withOnlyPieces(pieces, more)))
            return false;
        kept = more;
        return true;
    };
    // The latest difference comes first, since it parts the name from the one that is most like it.
    const std::set<qsizetype> telling = tellingPieces(name, pieces, others);
    std::for_each(telling.rbegin(), telling.rend(), keep);
    qsizetype next = 0;
    while (next < pieces.size() && keep(next))
        ++next;
    return withOnlyPieces(pieces, kept);
}

} // namespace twinbench
