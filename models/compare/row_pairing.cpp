#include "models/compare/row_pairing.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

/// Ollama and LM Studio often leave out the tuning and the active parameters.
QString modelFamilyKey(QString model)
{
    static const QRegularExpression optionalWords(R"((?<=[-_: ])(instruct|it|chat|qat|mtp|a\d+(\.\d+)?b)(?=$|[-_: ]))",
                                                  QRegularExpression::CaseInsensitiveOption);
    return modelSpellingKey(model.remove(optionalWords));
}

struct RowTraits {
    const RowResult* row;
    QString model;
    QString family;
    QString quant;
    QString bits;
    QString digest;
    QString dialect;
    QString setup;
};

std::vector<RowTraits> traitsOf(const CompareSide& side)
{
    static const QRegularExpression digits(R"(\d+)");
    std::vector<RowTraits> traits;
    for (const RowResult* row : side.rows()) {
        traits.push_back({row, modelSpellingKey(row->label.model), modelFamilyKey(row->label.model),
                          quantSpellingKey(row->label.quant), digits.match(row->label.quant).captured(),
                          row->visit ? row->visit->server.digest : QString(),
                          row->visit ? row->visit->server.dialect : QString(), row->spec.setup.label()});
    }
    return traits;
}

/// Higher is better; 0 if the rows do not hold the same model at the same width.
int likeness(const RowTraits& a, const RowTraits& b)
{
    const RowSpec& specA = a.row->spec;
    const RowSpec& specB = b.row->spec;
    const bool sameId = !specA.id.isEmpty() && specA.id == specB.id;
    const bool sameFile = !a.digest.isEmpty() && a.digest == b.digest;
    const bool sameFamily = !a.family.isEmpty() && a.family == b.family;
    // A row that has not begun knows only its id, while its counterpart has the server's name for the model.
    const bool samePlanRow = sameId && (!a.row->visit || !b.row->visit);
    const bool sameWidth = a.bits == b.bits || a.quant.isEmpty() || b.quant.isEmpty();
    if (!sameFile && !samePlanRow && !(sameFamily && sameWidth))
        return 0;
    const bool known = sameFile || samePlanRow;
    int score = 1;
    for (const bool agrees :
         {known || a.quant == b.quant, known || a.model == b.model, known || a.bits == b.bits, a.setup == b.setup,
          specA.server == specB.server, a.dialect == b.dialect, sameFile, sameId, specA.key == specB.key})
        score = score * 2 + (agrees ? 1 : 0);
    return score;
}

/// Takes the pairs that were chosen `byHand` first.
QList<RowPair> pairedRows(const CompareSide& a, const CompareSide& b, const QList<RowPair>& byHand)
{
    if (!a.row.isEmpty() && !b.row.isEmpty())
        return {{a.row, b.row}};
    const std::vector<RowTraits> ofA = traitsOf(a);
    const std::vector<RowTraits> ofB = traitsOf(b);
    QHash<QString, qsizetype> freeA;
    QSet<QString> freeB;
    for (const RowTraits& traits : ofA)
        freeA.insert(traits.row->spec.key, freeA.size());
    for (const RowTraits& traits : ofB)
        freeB << traits.row->spec.key;

    std::map<qsizetype, RowPair> byPosition;
    const auto take = [&](const RowPair& pair) {
        if (freeA.contains(pair.a) && freeB.remove(pair.b))
            byPosition[freeA.take(pair.a)] = pair;
    };
    for (const RowPair& pair : byHand) {
        take({pair.a, pair.b, true});
        if (pair.a.isEmpty())
            freeB.remove(pair.b);
        if (pair.b.isEmpty())
            freeA.remove(pair.a);
    }
    // The sessions of one multi-machine run have the same row keys, even if the model files are named differently on
    // each machine.
    if (!a.session->plan().pathsOn.isEmpty() && a.session->runs().value(0).seed == b.session->runs().value(0).seed) {
        for (const RowTraits& traits : ofA)
            take({traits.row->spec.key, traits.row->spec.key});
    }
    std::vector<std::pair<int, RowPair>> candidates;
    for (const RowTraits& first : ofA) {
        for (const RowTraits& second : ofB) {
            if (const int score = likeness(first, second); score > 0)
                candidates.emplace_back(score, RowPair{first.row->spec.key, second.row->spec.key});
        }
    }
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const auto& x, const auto& y) { return x.first > y.first; });
    for (const auto& candidate : candidates)
        take(candidate.second);

    QList<RowPair> pairs;
    for (const auto& entry : byPosition)
        pairs << entry.second;
    return pairs;
}

} // namespace

QString sessionAnchor(const RunRecord& firstRun)
{
    return firstRun.startedAt.toUTC().toString(Qt::ISODateWithMs) + '/' + QString::number(firstRun.seed, 16) + '/';
}

QString modelSpellingKey(const QString& model)
{
    static const QRegularExpression word(R"(\d+(?:[._]\d(?![\db]))*(?:\.\d+)?|\p{L}+)");
    QStringList words;
    for (const auto& match : word.globalMatch(model.toLower()))
        words << match.captured().replace('_', '.');
    return words.join(' ');
}

QString quantSpellingKey(const QString& quant)
{
    return quant.toUpper().remove('-').remove(' ').replace("FP16", "F16").replace("FP32", "F32");
}

QList<RowPair> storedPairs(const Session& a, const Session& b)
{
    std::vector<std::pair<QDateTime, RowPair>> stored;
    for (const Session* holder : {&a, &b}) {
        const QString anchor = sessionAnchor((holder == &b ? a : b).runs().value(0));
        for (const auto& [number, annotation] : holder->annotations()) {
            if (annotation.kind != AnnotationKind::Pair || !annotation.text.startsWith(anchor))
                continue;
            const QString other = annotation.text.mid(anchor.size());
            stored.emplace_back(annotation.madeAt,
                                holder == &b ? RowPair{other, annotation.row} : RowPair{annotation.row, other});
        }
    }
    std::stable_sort(stored.begin(), stored.end(), [](const auto& x, const auto& y) { return x.first < y.first; });
    QList<RowPair> pairs;
    for (const auto& entry : stored)
        pairs.prepend(entry.second);
    return pairs;
}

QList<RowPair> pairRows(const CompareSide& a, const CompareSide& b, const QList<RowPair>& chosen)
{
    return pairedRows(a, b, chosen + storedPairs(*a.session, *b.session));
}

QList<RowPair> pairRowsByLikeness(const CompareSide& a, const CompareSide& b)
{
    return pairedRows(a, b, {});
}

AnnotationRecord pairingAnnotation(const Session& a, const RowPair& pair)
{
    return {.kind = AnnotationKind::Pair, .text = sessionAnchor(a.runs().value(0)) + pair.a, .row = pair.b};
}

} // namespace twinbench
