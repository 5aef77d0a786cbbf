#include "models/views/warnings.h"

#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/views/model_rows.h"
#include "models/views/provenance.h"
#include "models/views/wording.h"

#include <algorithm>
#include <map>
#include <set>

namespace twinbench {
namespace {

/// What a mark means for the figures that carry it.
struct MarkMeaning {
    const char* consequence;
    bool measuringAgainHelps = false;
};

MarkMeaning meaningOfMark(FindingCode code)
{
    switch (code) {
    case FindingCode::MachineBusy:
    case FindingCode::MachineSuspect:
    case FindingCode::MemoryPressure:
    case FindingCode::Thermal:
    case FindingCode::Hoarding:
        return {"Speeds may read low.", true};
    case FindingCode::CheckSkipped:
        return {"A fault of the machine would have gone unseen.", true};
    case FindingCode::WarmUpSkipped:
    case FindingCode::SlowWarmUp:
        return {"Speeds may read low.", true};
    case FindingCode::Drift:
        return {"Earlier and later figures may not be comparable.", true};
    case FindingCode::OffCurve:
        return {"Answers and predictions leave such figures out.", true};
    case FindingCode::FlatTtft:
        return {"Prefill reads too high. Answers and predictions leave such figures out."};
    case FindingCode::TrialsDisagree:
        return {"The median may be a speed that no trial had.", true};
    case FindingCode::LongGap:
        return {"Decode speed reads low in those trials.", true};
    case FindingCode::Bursts:
        return {"The wait may read long, and prefill low."};
    case FindingCode::OneBlock:
        return {"The wait includes writing that block, so there is no prefill or decode speed."};
    case FindingCode::CountMismatch:
        return {"Decode speed does not rest on the server's count alone."};
    case FindingCode::TimerMismatch:
        return {"The figures may not be the model's own speed."};
    case FindingCode::CacheMismatch:
        return {"The wait is real, but the cache is unproven, so a follow-up has no prefill speed."};
    case FindingCode::ServerChanged:
    case FindingCode::MachineChanged:
        return {"The figures mix trials from before and after the change."};
    case FindingCode::CacheUnproven:
        return {"If a cache was used, prefill reads high and the wait short."};
    case FindingCode::OffTier:
        return {"The figures are for another context than their column says."};
    case FindingCode::ShortOutput:
        return {"Those trials give no decode speed."};
    case FindingCode::Speculative:
    case FindingCode::SyntheticPrompt:
        return {"Decode speed will differ on other text."};
    case FindingCode::MultiTokenEvents:
    case FindingCode::TokensEstimated:
        return {"Speeds are less exact than usual."};
    case FindingCode::ServerOverhead:
    case FindingCode::OverNetwork:
        return {"The wait includes that time, so prefill reads low."};
    case FindingCode::OnCpu:
        return {"These are not the GPU's speeds."};
    case FindingCode::RanInTurn:
        return {"The wait includes time in the queue."};
    case FindingCode::SpeculationUnknown:
        return {"If it did, decode speed will differ on other text."};
    case FindingCode::DraftedReplay:
        return {"Decode speed may read high there. The wait is not affected."};
    case FindingCode::PartialReplay:
        return {"The wait depends on where the prompt ends in its block."};
    case FindingCode::CoarseStart:
        return {"The wait may read up to a second long."};
    case FindingCode::PromptCompressed:
        return {"At long contexts, prefill and decode read high."};
    case FindingCode::OtherMachines:
        return {"These are not this machine's speeds."};
    case FindingCode::PrefixNotKept:
        return {"Those figures are right, but each took a whole prefill, as with new prompts."};
    case FindingCode::PassGap:
        return {"TTFT and prefill take that stretch at the speed of the steps around it.", true};
    case FindingCode::SlowStep:
        return {"The wait reads long there, and prefill low.", true};
    case FindingCode::ConversationCut:
        return {"The figures are those of its start, and compare only with rows that were cut at the same turn."};
    case FindingCode::ShortReplies:
        return {"Where there is a decode speed, the conversation's time is corrected to the full length."};
    case FindingCode::TurnsFailed:
        return {"Each counts as a miss of the limits, and its play has no total time.", true};
    case FindingCode::KlLowerBound:
        return {"The true divergence may be several times as large."};
    case FindingCode::FewerPositions:
        return {"Its figures are of an easier or harder part of the text than those beside it."};
    case FindingCode::PassDiffers:
        return {"New prompts may differ as much at the other tiers."};
    default:
        return {"Read those figures with care."};
    }
}

/// The cells that one cause has touched.
struct Touched {
    QList<const CellResult*> cells;
    /// The worst sign of it, or the first.
    Finding example{};
    const CellResult* exampleCell = nullptr;
    /// Whether it reads differently in different cells, so that the example has to say where it is from.
    bool varies = false;
};

/// Whether the hardware checks that went badly found nothing but other programs at work.
bool checksOnlyFoundLoad(const Session& session)
{
    const QList<LoggedProbe>& probes = session.machineLog().probes;
    return std::all_of(probes.begin(), probes.end(), [](const LoggedProbe& probe) {
        return !probe.doubt || verdictOf(probe.record) == Health::Busy;
    });
}

/// Whether the finding is no warning, or only follows from another of the cell's.
bool goesWithoutSaying(FindingCode code, const CellResult& cell)
{
    switch (code) {
    case FindingCode::ExcludedByHand:
        return true;
    case FindingCode::CacheUnproven:
        return cell.origin == Origin::Imported;
    case FindingCode::Speculative:
        return hasCode(cell.findings, FindingCode::SyntheticPrompt);
    case FindingCode::MultiTokenEvents:
        return hasCode(cell.findings, FindingCode::Speculative);
    case FindingCode::RoundIncomplete:
        return std::any_of(cell.findings.begin(), cell.findings.end(), [&](const Finding& other) {
            return other.code != code && infoOf(other.code).effect != Status::Accepted;
        });
    default:
        return false;
    }
}

/// "Qwen 32B Q4 and Q8", or a count where names would be too many to read.
QString touchedRowsText(const Session& session, const QList<const CellResult*>& cells)
{
    constexpr int mostNamed = 3;
    QStringList keys;
    for (const CellResult* cell : cells) {
        if (keys.isEmpty() || keys.last() != cell->key.row)
            keys << cell->key.row;
    }
    if (keys.size() > mostNamed)
        return counted(keys.size(), "row");
    QStringList names;
    QString model;
    for (const QString& key : keys) {
        const RowResult& row = session.result(key);
        const bool repeatsModel =
            std::exchange(model, row.modelName()) == row.modelName() && !row.label.quant.isEmpty();
        names << oneLine(repeatsModel ? row.title().mid(model.size()).trimmed() : row.title(), 80) +
                     (session.plan().servers.size() > 1 ? " on " + oneLine(row.serverName(), 40) : QString());
    }
    return listWithAnd(names);
}

/// Cells are counted as the grid shows them, where all modes share a box.
CellKey boxOf(CellKey cell)
{
    cell.mode = baselineMode;
    return cell;
}

QString touchedPlaceText(const Session& session, const QList<const CellResult*>& cells, qsizetype cellCount)
{
    if (cells.size() == 1)
        return text("In %1 %2.", touchedRowsText(session, cells), placeInWords(cells.first()->key));
    std::set<CellKey> boxes;
    std::set<Mode> modes;
    for (const CellResult* cell : cells) {
        boxes.insert(boxOf(cell->key));
        modes.insert(cell->key.mode);
    }
    const bool namesMode = modes.size() == 1 && session.plan().modes.size() > 1;
    const QString mode = namesMode ? text(", with %1", modePlural(*modes.begin())) : QString();
    if (std::ssize(boxes) < cellCount)
        return text("In %1 of %2 cells%3: %4.", boxes.size(), cellCount, mode, touchedRowsText(session, cells));
    return text("In %1%2.",
                cellCount == 1   ? "the only cell"
                : cellCount == 2 ? "both cells"
                                 : text("all %1 cells", cellCount),
                mode);
}

/// With its gravity: the lower, the graver.
std::pair<int, Warning> warningAbout(const Session& session, const Touched& touched, qsizetype cellCount)
{
    const FindingCode code = touched.example.code;
    const CodeInfo info = infoOf(code);
    Warning warning{.code = code,
                    .heading = headingOf(code),
                    .example = oneLine(touched.example.detail, 600),
                    .advice = text("%1 %2", info.likelyCause, info.nextStep)};
    if (touched.varies) {
        warning.example = text("%1 %2: %3", touchedRowsText(session, {touched.exampleCell}),
                               placeInWords(touched.exampleCell->key), warning.example);
    }
    qsizetype empty = 0;
    bool lacksTrials = false;
    for (const CellResult* cell : touched.cells) {
        warning.cells << cell->key;
        empty += !hasFigures(*cell);
        // Another try at scoring would give the same; a resume takes up what failed.
        lacksTrials |=
            !scores(cell->key.mode) &&
            cell->roundsAccepted < session.plan().trialsInAll(session.result(cell->key.row).spec, cell->key.context);
    }
    QString consequence;
    int gravity = 0;
    if (info.effect == Status::Accepted) {
        const MarkMeaning meaning = meaningOfMark(code);
        consequence = meaning.consequence;
        // An agent is meant to use the cache, so only the account of its waits is in doubt.
        if (session.plan().playsConversations() &&
            (code == FindingCode::CacheUnproven || code == FindingCode::CacheMismatch))
            consequence = "The waits are real, but a small loss to rereading would go unseen.";
        warning.measuringAgainHelps = meaning.measuringAgainHelps;
        gravity = meaning.measuringAgainHelps ? 2 : 4;
    } else if (info.effect == Status::Skipped) {
        consequence = touched.cells.size() == 1 ? "It was not measured." : "They were not measured.";
        gravity = 5;
    } else {
        consequence = empty == 0 ? "The trials that it touched do not count, and the figures come from the others."
                                 : text("That leaves %1 without a figure.", counted(empty, "cell"));
        warning.measuringAgainHelps = lacksTrials;
        gravity = empty == 0 ? 3 : info.effect == Status::Failed ? 0 : 1;
    }
    warning.measuringAgainHelps &= !session.isImported();
    warning.extent = touchedPlaceText(session, touched.cells, cellCount) + ' ' + consequence;
    return {gravity, warning};
}

} // namespace

Findings findingsThatMatter(const CellResult& cell)
{
    if (cell.roundsDropped == 0)
        return cell.findings;
    Findings findings = cell.findings;
    findings.removeIf([](const Finding& finding) { return infoOf(finding.code).effect == Status::Accepted; });
    return cell.roundsAccepted > 0 ? findings + marksOf(cell) : findings;
}

QList<Warning> warningsOf(const Session& session)
{
    std::map<FindingCode, Touched> causes;
    std::optional<bool> checksFoundLoad;
    std::set<CellKey> boxes;
    for (const RowResult* row : session.results()) {
        for (const CellResult& cell : row->cells) {
            if (cell.hasOutcome())
                boxes.insert(boxOf(cell.key));
            for (const Finding& finding : findingsThatMatter(cell)) {
                if (goesWithoutSaying(finding.code, cell))
                    continue;
                if (finding.code == FindingCode::MachineSuspect && hasCode(cell.findings, FindingCode::MachineBusy)) {
                    checksFoundLoad = checksFoundLoad ? *checksFoundLoad : checksOnlyFoundLoad(session);
                    if (*checksFoundLoad)
                        continue;
                }
                Touched& touched = causes[finding.code];
                touched.varies |= !touched.cells.isEmpty() && finding.detail != touched.example.detail;
                if (touched.cells.isEmpty() || finding.factor > touched.example.factor) {
                    touched.example = finding;
                    touched.exampleCell = &cell;
                }
                touched.cells << &cell;
            }
        }
    }
    std::multimap<int, Warning> byGravity;
    for (const auto& [code, touched] : causes)
        byGravity.insert(warningAbout(session, touched, std::ssize(boxes)));
    QList<Warning> warnings;
    for (const auto& [gravity, warning] : byGravity)
        warnings << warning;
    return warnings;
}

} // namespace twinbench
