#include "models/compare/differences.h"

#include "models/analysis/imported_cells.h"
#include "models/common/text.h"
#include "models/compare/disturbances.h"
#include "models/views/probe_tables.h"
#include "models/views/provenance.h"

#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

struct DifferenceList {
    QList<SideDifference> all;

    /// An empty value is unknown. The line is still shown, but is not offered as a cause of a difference in speed.
    void add(const QString& what, const QString& a, const QString& b, bool affectsSpeed = true)
    {
        const auto shown = [](const QString& value) { return value.isEmpty() ? "unknown" : oneLine(value); };
        if (a != b)
            all << SideDifference{what, shown(a), shown(b), {}, affectsSpeed && !a.isEmpty() && !b.isEmpty()};
    }

    template <class Source, class Read>
    void addRead(const QString& what, const Source& a, const Source& b, Read read, bool affectsSpeed = true)
    {
        add(what, read(a), read(b), affectsSpeed);
    }
};

QString countOrUnknown(std::optional<qint64> count)
{
    return count ? grouped(*count) : QString();
}

QString wordsOrNone(const QStringList& words, const char* separator = ", ")
{
    return words.isEmpty() ? "none" : words.join(separator);
}

QString textOrNone(const QString& words)
{
    return words.isEmpty() ? "none" : words;
}

/// Something that is read from each side as text, and listed where the texts differ. Empty is unknown.
template <class Source>
struct ComparedFact {
    const char* what;
    QString (*read)(const Source&);
    bool affectsSpeed = true;
};

constexpr ComparedFact<Session> sessionFacts[] = {
    {"chip", [](const Session& session) { return session.machine().chip; }},
    {"CPU cores", [](const Session& session) { return countOrUnknown(session.machine().cores); }},
    {"GPU cores", [](const Session& session) { return countOrUnknown(session.machine().gpuCores); }},
    {"memory", [](const Session& session) { return memoryText(session.machine()); }},
    {"OS", [](const Session& session) { return session.machine().os; }},
    {"power mode", [](const Session& session) { return session.machine().powerMode; }},
};

constexpr ComparedFact<RowResult> rowFacts[] = {
    {"setup", [](const RowResult& row) { return textOrNone(row.spec.setup.label()); }},
    {"request fields", [](const RowResult& row) { return textOrNone(row.spec.setup.request); }},
};

/// An unwell machine is listed even if the other side is just as unwell.
void addHealth(DifferenceList& list, const Session& a, const Session& b)
{
    const auto shown = [](const Session& session) { return textOrNone(sessionHealthText(session).section(':', 0, 0)); };
    if (&a != &b && !(sessionAilment(a) + sessionAilment(b)).isEmpty())
        list.all << SideDifference{"hardware check", shown(a), shown(b)};
    if (!serverNiceText(a).isEmpty() && !serverNiceText(b).isEmpty())
        list.addRead("server's nice value", a, b, serverNiceText);
}

/// Each flag with its values. Ports and folders differ between healthy twins, and the weights have lines of their own.
QStringList tuningFlags(const QStringList& arguments)
{
    static const QRegularExpression flag("^--?[A-Za-z]");
    static const QRegularExpression incidental(
        "^(--port|--host|-m|--model|-a|--alias|--api-key|--log-file|--slot-save-path)([ =]|$)");
    QStringList flags;
    for (const QString& argument : arguments) {
        if (flag.match(argument).hasMatch())
            flags << argument;
        else if (!flags.isEmpty())
            flags.last() += ' ' + (argument.startsWith('/') ? argument.section('/', -1) : argument);
    }
    flags.removeIf([](const QString& entry) { return incidental.match(entry).hasMatch(); });
    return flags;
}

QStringList assignments(const TextMap& map)
{
    QStringList words;
    for (auto entry = map.begin(); entry != map.end(); ++entry)
        words << entry.key() + '=' + entry.value();
    return words;
}

void addUnshared(DifferenceList& list, const QString& what, const QStringList& a, const QStringList& b)
{
    const auto only = [](QStringList own, const QStringList& other) {
        own.removeIf([&](const QString& word) { return other.contains(word); });
        return wordsOrNone(own, " ");
    };
    list.add(what, only(a, b), only(b, a));
}

void addWeights(DifferenceList& list, const ServerRecord& a, const ServerRecord& b)
{
    // An older session may have a coarser name for the same files.
    const bool sameFiles = !a.digest.isEmpty() && a.digest == b.digest;
    if (!sameFiles && quantSpellingKey(a.label.quant) != quantSpellingKey(b.label.quant))
        list.add("weights", a.label.quant, b.label.quant);
    // Different servers report one file's size with or without its header, and hash different parts of it. So exact
    // sizes and digests are compared only within one kind of server.
    const bool sameCounting = a.dialect == b.dialect;
    if (a.weightsBytes && b.weightsBytes) {
        const auto [small, large] = std::minmax(*a.weightsBytes, *b.weightsBytes);
        if (large - small > (sameCounting ? 0 : large / 20)) {
            const bool looksEqual = sizeText(small) == sizeText(large);
            list.addRead("weights size", *a.weightsBytes, *b.weightsBytes,
                         [&](qint64 bytes) { return looksEqual ? counted(bytes, "byte") : sizeText(bytes); });
        }
    }
    if (sameCounting && !a.digest.isEmpty() && !b.digest.isEmpty())
        list.add("weights digest", a.digest, b.digest);
}

ServerRecord labelledServer(const RowResult& row)
{
    ServerRecord server = row.visit ? row.visit->server : ServerRecord();
    server.label = row.label;
    return server;
}

/// What a row's measured trials had in common.
struct RowConditions {
    QStringList outputLengths;
    QStringList promptKinds;
    QStringList findings;
    bool speculates = false;
};

RowConditions conditionsOf(const RowResult& row)
{
    std::set<int> lengths;
    std::set<PromptKind> kinds;
    Findings findings;
    for (const CellResult& cell : row.cells) {
        mergeFindings(findings, cell.findings);
        for (const RoundResult& round : cell.rounds) {
            // The turns of a conversation differ in length, and the contract's terms tell conversations apart.
            if (!round.play)
                lengths.insert(round.first().askedTokens);
            kinds.insert(round.first().promptKind);
        }
    }
    RowConditions conditions{.findings = codesOf(findings), .speculates = hasCode(findings, FindingCode::Speculative)};
    conditions.findings.removeAll(nameOf(FindingCode::Speculative));
    conditions.findings.sort();
    for (const int length : lengths)
        conditions.outputLengths << counted(length, "token");
    for (const PromptKind kind : kinds)
        conditions.promptKinds << nameOf(kind);
    return conditions;
}

void addConditions(DifferenceList& list, const RowConditions& a, const RowConditions& b)
{
    if (a.promptKinds.isEmpty() || b.promptKinds.isEmpty())
        return;
    list.add("output length", a.outputLengths.join(", "), b.outputLengths.join(", "));
    list.add("prompt kind", a.promptKinds.join(", "), b.promptKinds.join(", "));
    list.add("speculation", a.speculates ? "on" : "off", b.speculates ? "on" : "off");
    list.add("findings", wordsOrNone(a.findings), wordsOrNone(b.findings), false);
}

void addVisits(DifferenceList& list, const Visit& a, const Visit& b)
{
    if (a.server.arguments.isEmpty() == b.server.arguments.isEmpty())
        addUnshared(list, "arguments", tuningFlags(a.server.arguments), tuningFlags(b.server.arguments));
    else
        list.addRead("arguments", a, b,
                     [](const Visit& visit) { return tuningFlags(visit.server.arguments).join(' '); });
    if (a.server.dialect == b.server.dialect)
        addUnshared(list, "settings", assignments(a.server.settings), assignments(b.server.settings));
    list.add("window", countOrUnknown(a.server.contextLimit), countOrUnknown(b.server.contextLimit), false);
    list.addRead("prompt text", a.run.promptFileHash, b.run.promptFileHash,
                 [](const QString& hash) { return hash.isEmpty() ? "synthetic" : "file " + hash.left(12); });
    if (a.server.roundTripMs || b.server.roundTripMs) {
        list.addRead("connection", a.server.roundTripMs, b.server.roundTripMs, [](std::optional<double> roundTrip) {
            return roundTrip ? text("over the network, round trip %1", durationText(roundTrip)) : "loopback";
        });
    }
}

/// Where one side is imported: how the figures of the cells that both have are defined.
void addDefinitions(DifferenceList& list, const RowResult& a, const RowResult& b)
{
    QSet<QString> listed;
    for (const CellResult& cell : a.cells) {
        const CellResult* counterpart = b.cell({b.spec.key, cell.key.context, cell.key.mode, cell.key.concurrency});
        if (!counterpart || (cell.origin != Origin::Imported && counterpart->origin != Origin::Imported))
            continue;
        for (const DefinitionPart& own : definitionOf(cell)) {
            for (const DefinitionPart& other : definitionOf(*counterpart)) {
                if (own.aspect == other.aspect && own != other && !listed.contains(own.aspect)) {
                    listed << own.aspect;
                    list.add("definition: " + own.aspect, own.value, other.value);
                }
            }
        }
    }
}

QList<SideDifference> rowDifferences(const Plan& planA, const RowResult& a, const Plan& planB, const RowResult& b)
{
    DifferenceList list;
    for (const auto& fact : rowFacts)
        list.addRead(fact.what, a, b, fact.read, fact.affectsSpeed);
    if (!a.visit || !b.visit)
        return list.all;
    list.all << serverDifferences(labelledServer(a), labelledServer(b));
    const auto environment = [](const Plan& plan, const RowSpec& row) {
        return assignments(plan.servers.value(row.server).env) + assignments(row.setup.env);
    };
    addUnshared(list, "environment", environment(planA, a.spec), environment(planB, b.spec));
    addDefinitions(list, a, b);
    addVisits(list, *a.visit, *b.visit);
    addConditions(list, conditionsOf(a), conditionsOf(b));
    return list.all;
}

/// Like an unwell machine, they are listed even if both sides have the same.
void addDisturbances(DifferenceList& list, const CompareSide& a, const CompareSide& b)
{
    const auto wordsOf = [](const CompareSide& side) {
        QStringList words;
        for (const RowResult* row : side.rows()) {
            for (const CellResult& cell : row->cells) {
                for (const Finding& mark : disturbancesOf(cell)) {
                    if (!words.contains(nameOf(mark.code)))
                        words << nameOf(mark.code);
                }
            }
        }
        words.sort();
        return words;
    };
    if (const QStringList ofA = wordsOf(a), ofB = wordsOf(b); !ofA.isEmpty() || !ofB.isEmpty())
        list.all << SideDifference{"disturbances", wordsOrNone(ofA), wordsOrNone(ofB), {}, false};
}

/// The sessions of one side are meant to be repeats of one another.
void addDifferencesWithin(DifferenceList& list, const CompareSide& side, bool isB)
{
    const CompareSide first{side.session};
    QStringList within;
    for (const Session* other : side.others) {
        if (other->machine().name != side.session->machine().name)
            within << "machine";
        QList<ComparedRow> rows;
        for (const RowPair& pair : pairRows(first, {other}))
            rows << ComparedRow{pair};
        for (const SideDifference& one : differencesBetween(first, {other}, rows)) {
            if (one.affectsSpeed)
                within << one.what;
        }
    }
    within.removeDuplicates();
    if (!within.isEmpty())
        list.add("among a side's sessions", isB ? "–" : within.join(", "), isB ? within.join(", ") : "–");
}

} // namespace

QList<SideDifference> serverDifferences(const ServerRecord& a, const ServerRecord& b)
{
    DifferenceList list;
    if (modelSpellingKey(a.label.model) != modelSpellingKey(b.label.model))
        list.add("model", a.label.model, b.label.model);
    addWeights(list, a, b);
    list.addRead("server", a, b,
                 [](const ServerRecord& server) { return (server.dialect + ' ' + server.version).trimmed(); });
    return list.all;
}

bool haveDifferentWeights(const RowResult& a, const RowResult& b)
{
    DifferenceList list;
    addWeights(list, labelledServer(a), labelledServer(b));
    return std::any_of(list.all.begin(), list.all.end(), [](const SideDifference& one) { return one.affectsSpeed; });
}

bool isSameReference(const RowResult& a, const RowResult& b)
{
    return &a == &b || (!haveDifferentWeights(a, b) && a.spec.setup.label() == b.spec.setup.label() &&
                        quantSpellingKey(a.label.quant) == quantSpellingKey(b.label.quant));
}

QList<SideDifference> differencesBetween(const CompareSide& sideA, const CompareSide& sideB,
                                         const QList<ComparedRow>& rows)
{
    const Session& a = *sideA.session;
    const Session& b = *sideB.session;
    DifferenceList list;
    addHealth(list, a, b);
    for (const auto& fact : sessionFacts)
        list.addRead(fact.what, a, b, fact.read, fact.affectsSpeed);
    QHash<QStringList, qsizetype> positions;
    qsizetype pairs = 0;
    for (const ComparedRow& row : rows) {
        if (!row.isPair())
            continue;
        ++pairs;
        for (const SideDifference& one : rowDifferences(a.plan(), sideA.result(row.a), b.plan(), sideB.result(row.b))) {
            const QStringList identity{one.what, one.a, one.b};
            if (!positions.contains(identity)) {
                positions[identity] = list.all.size();
                list.all << one;
            }
            list.all[positions[identity]].rows << row.nameA;
        }
    }
    for (SideDifference& one : list.all) {
        if (one.rows.size() == pairs)
            one.rows.clear();
    }
    addDisturbances(list, sideA, sideB);
    for (const CompareSide* side : {&sideA, &sideB})
        addDifferencesWithin(list, *side, side == &sideB);
    return list.all;
}

} // namespace twinbench
