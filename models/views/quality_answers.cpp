#include "models/views/quality_answers.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/quality/starts.h"
#include "models/views/figure_text.h"
#include "models/views/like_scorings.h"
#include "models/views/quality_words.h"
#include "models/views/wording.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A row with what it is judged by.
struct Contender {
    const RowResult* row = nullptr;
    QString name;
    const CellResult* quality = nullptr;
    /// At the tier that the answer is about. Null if it has no decode speed there.
    const CellResult* speed = nullptr;
    bool doesNotFit = false;

    const Agreement& agreement() const { return *quality->agreement; }
    bool keepsAgreement() const
    {
        return agreement().top1.interval && agreement().top1.interval->low >= wantedAgreement;
    }
    bool mayKeepAgreement() const
    {
        const Estimate& top1 = agreement().top1;
        return !keepsAgreement() && (top1.interval ? top1.interval->high : top1.median) >= wantedAgreement;
    }
};

using Contenders = std::vector<Contender>;

/// The names as a sentence's subject, then the verb that fits their number, then the rest. Empty without a name.
QString sentenceAboutRows(const QStringList& names, const char* singular, const char* plural, const QString& rest)
{
    if (names.isEmpty())
        return {};
    return text("%1 %2 %3.", capitalized(listWithAnd(names)), names.size() == 1 ? singular : plural, rest);
}

QString nameInModel(const ModelRows& model, const RowResult& row)
{
    const QString name = model.nameOf(row);
    return name.isEmpty() ? oneLine(row.label.quant.isEmpty() ? row.title() : row.label.quant, 100) : name;
}

/// The deepest cell with a decode speed, in the most usual mode that has one. Only its place counts.
std::optional<CellKey> deepestTimedPlace(const ModelRows& model)
{
    const auto rank = [](const CellKey& key) { return std::tuple(key.mode, key.concurrency, -key.context); };
    std::optional<CellKey> deepest;
    for (const RowResult* row : model.rows()) {
        for (const CellResult& cell : row->cells) {
            if (isQuotable(&cell, Metric::Decode) && (!deepest || rank(cell.key) < rank(*deepest)))
                deepest = cell.key;
        }
    }
    return deepest;
}

class QualityAnswers {
public:
    QualityAnswers(const Session& session, const ModelRows& model)
        : m_session(session), m_place(deepestTimedPlace(model))
    {
        for (const RowResult* row : model.rows()) {
            const Contender contender = contenderOf(session.result(row->spec.key), nameInModel(model, *row));
            if (contender.quality && !contender.agreement().isOfReference)
                m_others.push_back(contender);
            else if (contender.quality)
                m_reference = contender;
        }
        if (m_others.empty())
            return;
        const Contender& first = m_others.front();
        const QString reference = first.agreement().reference;
        m_referenceName = referenceName(session, *first.row, first.agreement());
        if (m_reference.row && m_reference.row->spec.key == reference)
            m_referenceName = m_reference.name;
        m_reference = contenderOf(session.result(reference), m_referenceName);
        std::erase_if(m_others, [&](const Contender& other) { return other.agreement().reference != reference; });
        m_all = m_others;
        std::vector<ScoredCell> cells;
        for (const Contender& other : m_others)
            cells.push_back({other.quality, m_reference.row});
        m_scoredApart = scoredApart(cells);
        std::erase_if(m_others, [&](const Contender& other) { return m_scoredApart.contains(other.quality); });
        // At a number of alternatives that all have.
        m_isMixed = std::ranges::any_of(m_others, [&](const Contender& other) {
            return other.agreement().alternatives != m_others.front().agreement().alternatives;
        });
        std::stable_sort(m_others.begin(), m_others.end(),
                         [&](const Contender& a, const Contender& b) { return divergenceOf(a) < divergenceOf(b); });
    }

    QStringList sentences() const
    {
        if (m_others.empty()) {
            if (!m_reference.quality)
                return {};
            return {text("%1 is the reference, and no other row has been held against it yet.", m_reference.name)};
        }
        const Contender* best = bestThatKeepsAgreement();
        const Contender& subject = best ? *best : m_others.front();
        QStringList all{best ? choiceSentence(*best) : noChoiceSentence(),
                        undecidedSentence(best),
                        misfitSentence(),
                        orderSentence(),
                        noiseSentence(),
                        apartSentence(),
                        widerSentence(),
                        kindSentence(),
                        depthSentence(subject),
                        closenessSentence(m_session, *subject.row, subject.agreement())};
        all.removeAll(QString());
        return all;
    }

private:
    Contender contenderOf(const RowResult& row, const QString& name) const
    {
        CellKey place = m_place.value_or(CellKey{.context = limits::maxTier});
        place.row = row.spec.key;
        const CellResult* timed = m_place ? row.cell(place) : nullptr;
        const CellResult* quality = cellBeside(row, {.key = place}, Metric::Top1);
        const bool doesNotFit =
            timed && !timed->decodeTps &&
            (hasCode(timed->findings, FindingCode::TooBig) || hasCode(timed->findings, FindingCode::OutOfMemory) ||
             hasCode(timed->findings, FindingCode::OverContext));
        return {&row, name, quality && quality->agreement ? quality : nullptr,
                isQuotable(timed, Metric::Decode) ? timed : nullptr, doesNotFit};
    }

    double divergenceOf(const Contender& one) const
    {
        return (m_isMixed ? one.agreement().commonKl : one.agreement().kl).median;
    }

    bool anyHasSpeed() const
    {
        return std::ranges::any_of(m_others, [](const Contender& one) { return one.speed || one.doesNotFit; });
    }

    template <class Test>
    QStringList namesOf(Test holds) const
    {
        QStringList names;
        for (const Contender& one : m_all) {
            if (std::invoke(holds, one))
                names << one.name;
        }
        return names;
    }

    /// The faster, or without speeds the smaller.
    bool isPreferred(const Contender& a, const Contender& b) const
    {
        return anyHasSpeed() ? a.speed && (!b.speed || timesAsFast(*a.speed, *b.speed, Metric::Decode) > 1)
                             : a.quality->weightsGb && a.quality->weightsGb < b.quality->weightsGb;
    }

    const Contender* bestThatKeepsAgreement() const
    {
        const Contender* best = nullptr;
        for (const Contender& other : m_others) {
            if (other.keepsAgreement() && !other.doesNotFit && (!best || isPreferred(other, *best)))
                best = &other;
        }
        return best;
    }

    /// "picks the same token 97.5% (96.1 to 98.4%) of the time, at 1.7× the speed, with 145 MB at peak".
    QString meritClause(const Contender& one) const
    {
        QString clause = text("picks the same token %1 of the time", agreementText(one.agreement().top1));
        if (std::ranges::count_if(one.row->cells, [](const CellResult& cell) { return cell.agreement.has_value(); }) >
            1)
            clause += ' ' + atTier(one.quality->key.context);
        if (one.speed && m_reference.speed) {
            clause += clearLead(*one.speed, *m_reference.speed, Metric::Decode) == 0
                          ? QString(", with no clear change in speed")
                          : text(", at %1 the speed",
                                 timesAsText(timesAsFast(*one.speed, *m_reference.speed, Metric::Decode)));
        } else if (one.speed) {
            clause += ", at " + figureTextWithUnit(*one.speed, Metric::Decode);
        }
        const QString memory = memoryWords(*one.row, one.speed ? *one.speed : *one.quality);
        return memory.isEmpty() ? clause : text("%1, and takes %2", clause, memory);
    }

    QString choiceSentence(const Contender& best) const
    {
        bool leads = best.speed || (!anyHasSpeed() && best.quality->weightsGb);
        const bool anyMisfit = m_reference.doesNotFit || !namesOf(&Contender::doesNotFit).isEmpty();
        if (best.speed && m_reference.speed)
            leads = clearLead(*best.speed, *m_reference.speed, Metric::Decode) > 0;
        for (const Contender& other : m_others) {
            if (&other == &best || !other.keepsAgreement() || other.doesNotFit)
                continue;
            leads &= best.speed ? other.speed && clearLead(*best.speed, *other.speed, Metric::Decode) > 0
                                : isPreferred(best, other);
        }
        const QString place = !best.speed ? QString() : (anyMisfit ? " and fits " : " ") + atTier(m_place->context);
        return text("%1 %2keeps %3 agreement with %4%5: it %6.", capitalized(best.name),
                    !leads       ? ""
                    : best.speed ? "is the fastest that "
                                 : "is the smallest that ",
                    wholePercentText(wantedAgreement), m_referenceName, place, meritClause(best));
    }

    QString noChoiceSentence() const
    {
        const auto closest = std::ranges::find(m_others, false, &Contender::doesNotFit);
        const Contender& shown = closest == m_others.end() ? m_others.front() : *closest;
        if (m_others.size() == 1 || closest == m_others.end())
            return text("Held against %1, %2 %3.", m_referenceName, shown.name, meritClause(shown));
        const bool anyMisfit = !namesOf(&Contender::doesNotFit).isEmpty();
        const bool isOpen = std::ranges::any_of(m_others, &Contender::mayKeepAgreement);
        return text("No row%1 %2 %3 agreement with %4. The closest, %5, %6.",
                    anyMisfit ? " that fits " + atTier(m_place->context) : QString(),
                    isOpen ? "is shown to keep" : "keeps", wholePercentText(wantedAgreement), m_referenceName,
                    shown.name, meritClause(shown));
    }

    QString undecidedSentence(const Contender* best) const
    {
        QStringList names;
        for (const Contender& other : m_others) {
            if (other.mayKeepAgreement() && !other.doesNotFit && (!best || isPreferred(other, *best)))
                names << other.name;
        }
        return names.isEmpty()
                   ? QString()
                   : text("More positions would tell whether %1 %2 %3%4.", listWithAnd(names),
                          names.size() == 1 ? "keeps" : "keep", wholePercentText(wantedAgreement), best ? " too" : "");
    }

    QString misfitSentence() const
    {
        const QStringList names =
            (m_reference.doesNotFit ? QStringList{m_referenceName} : QStringList()) + namesOf(&Contender::doesNotFit);
        return m_place ? sentenceAboutRows(names, "does", "do", "not fit " + atTier(m_place->context)) : QString();
    }

    QString orderSentence() const
    {
        QStringList entries;
        QStringList ties;
        const Contender* before = nullptr;
        for (const Contender& other : m_others) {
            if (other.agreement().isWithinNoise())
                continue;
            const bool isLowerBound = m_isMixed || other.agreement().isLowerBound();
            entries << text("%1 (%2)", other.name, qualityText(Metric::Kl, divergenceOf(other), isLowerBound));
            const auto pair =
                before ? pairedAgreement(before->quality->passages, other.quality->passages) : std::nullopt;
            if (before && (!pair || pair->order() <= 0))
                ties << text("%1 from %2", before->name, other.name);
            before = &other;
        }
        if (entries.size() < 2)
            return entries.isEmpty()
                       ? QString()
                       : text("The KL divergence of %1 is %2.", before->name, divergenceText(before->agreement()));
        return text("By KL divergence%1, the closest first: %2.%3",
                    m_isMixed ? text(" over %1 alternatives", commonAlternatives) : QString(), entries.join(", "),
                    ties.isEmpty() ? QString() : text(" The passages do not tell %1.", ties.join(", or ")));
    }

    QString noiseSentence() const
    {
        QStringList names;
        for (const Contender& other : m_others) {
            if (other.agreement().isWithinNoise())
                names << other.name;
        }
        return sentenceAboutRows(
            names, "is", "are",
            text("not clearly further from %1 than that is from itself, and so not ranked", m_referenceName));
    }

    QString apartSentence() const
    {
        const QStringList names =
            namesOf([&](const Contender& one) { return m_scoredApart.contains(one.quality) && !one.doesNotFit; });
        return sentenceAboutRows(names, "was", "were",
                                 "scored on fewer or other passages than the rest, and so not ranked");
    }

    QString widerSentence() const
    {
        const auto bitsOf = [](const Contender& one) { return bitsPerWeight(one.row->label.quant); };
        const QStringList names = namesOf(
            [&](const Contender& one) { return bitsOf(m_reference) && bitsOf(one) >= *bitsOf(m_reference) + 1; });
        return sentenceAboutRows(
            names, "is", "are",
            text("wider than the reference, so the divergence is mostly what %1 has lost", m_referenceName));
    }

    /// Of the closest row in which the kinds clearly differ.
    QString kindSentence() const
    {
        for (const Contender& other : m_others) {
            const auto kinds = agreementByKind(*other.quality);
            const auto [worst, best] =
                std::minmax_element(kinds.begin(), kinds.end(), [](const auto& a, const auto& b) {
                    return a.second.top1.median < b.second.top1.median;
                });
            const Estimate& least = worst->second.top1;
            const Estimate& most = best->second.top1;
            if (least.interval && most.interval && least.interval->high < most.interval->low) {
                return text("%1 agrees most on %2 (%3), and least on %4 (%5).", capitalized(other.name),
                            textKindName(best->first), agreementText(most.median), textKindName(worst->first),
                            agreementText(least.median));
            }
        }
        return {};
    }

    QString depthSentence(const Contender& subject) const
    {
        const int tier = subject.quality->key.context;
        if (m_place && tier < m_place->context) {
            return text("Quality was scored %1, not %2.%3", atTier(tier), atTier(m_place->context),
                        m_session.plan().promptFile.isEmpty() ? " Longer contexts need your own text." : "");
        }
        for (const Contender& other : m_others) {
            const auto cells = quotableCells(*other.row, {Mode::Quality}, Metric::Kl);
            const auto shallow = cells.empty() ? std::nullopt : cells.front()->kl->interval;
            const auto deep = cells.empty() ? std::nullopt : cells.back()->kl->interval;
            if (shallow && deep && shallow->high < deep->low && !other.agreement().isWithinNoise()) {
                return text("The divergence of %1 grows from %2 %3 to %4 %5.", other.name,
                            figureText(*cells.front(), Metric::Kl), atTier(cells.front()->key.context),
                            figureText(*cells.back(), Metric::Kl), atTier(cells.back()->key.context));
            }
        }
        return {};
    }

    const Session& m_session;
    std::optional<CellKey> m_place;
    Contender m_reference;
    QString m_referenceName;
    /// The rows that were held against it.
    Contenders m_all;
    std::set<const CellResult*> m_scoredApart;
    /// Those that compare with one another, from the closest to the furthest.
    Contenders m_others;
    /// Their servers list different numbers of alternatives.
    bool m_isMixed = false;
};

/// Imported figures have no intervals to rank them by, so they are only listed, at the tier that most rows have.
QString importedSentence(const Session& session, const ModelRows& model)
{
    for (const Metric metric : {Metric::Kl, Metric::Perplexity}) {
        std::map<int, QStringList> byTier;
        for (const RowResult* row : model.rows()) {
            for (const CellResult& cell : session.result(row->spec.key).cells) {
                if (cell.origin == Origin::Imported && hasFigure(cell, metric))
                    byTier[cell.key.context] << text("%1 for %2", figureText(cell, metric), nameInModel(model, *row));
            }
        }
        if (byTier.empty())
            continue;
        const auto& [tier, entries] =
            *std::ranges::max_element(byTier, {}, [](const auto& atOne) { return atOne.second.size(); });
        return text("The imported %1%2 is %3.", metric == Metric::Kl ? "KL divergence" : "perplexity",
                    tier > 0 ? ' ' + atTier(tier) : QString(), listWithAnd(entries));
    }
    return {};
}

} // namespace

QStringList qualityAnswers(const Session& session, const ModelRows& model)
{
    QStringList sentences = QualityAnswers(session, model).sentences() << importedSentence(session, model);
    sentences.removeAll(QString());
    return sentences;
}

} // namespace twinbench
