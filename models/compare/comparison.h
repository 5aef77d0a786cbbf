#pragma once

#include "models/analysis/metrics.h"
#include "models/compare/contract_verdict.h"
#include "models/compare/launch_ratio.h"
#include "models/compare/row_pairing.h"

namespace twinbench {

class LaunchHistory;

constexpr int mostComparedSessions = 8;

/// Whether it has any metric that Compare reads. An imported cell can have a rate and no TTFT.
bool hasComparedFigure(const CellResult& cell);

/// "Aggregate": the metric's name in Compare's headings.
QString comparedTitle(Metric metric);

/// What b is, relative to a. A speed is faster or slower; any other metric is higher or lower.
enum class RatioVerdict { Faster, Slower, Higher, Lower, Same, Unresolved, NotComparable };

template <>
struct EnumNames<RatioVerdict> {
    static constexpr std::array names{"faster", "slower", "higher", "lower", "same", "unresolved", "not-comparable"};
};

/// What is known of b ÷ a for one metric in one mode. Modes are never pooled.
struct JudgedRatio {
    Mode mode = Mode::Uncached;
    Metric metric = Metric::Ttft;
    /// b's figure ÷ a's. For a time, above 1 means that b is slower.
    std::optional<double> ratio;
    std::optional<LogRatio> logRatio;
    RatioVerdict verdict = RatioVerdict::NotComparable;
    /// These three describe `logRatio`, and mean nothing without it.
    Basis basis = Basis::Assumed;
    int launches = 1;
    bool isPaired = false;
    /// Other load or drift could have made the whole gap, so it gets no verdict.
    bool isWithheld = false;

    /// Takes the reading that suits the margin.
    void setRatio(const LaunchRatio& judged, double margin);
    std::optional<Interval> interval() const;
    /// The ratio as people say it. For a speed it is b's speed as a multiple of a's, so the ratio of a time is
    /// inverted. For any other metric it is the ratio itself.
    std::optional<double> multiple() const;
    std::optional<Interval> multipleInterval() const;
    /// b is shown to be better or worse than a.
    bool differs() const;
    bool isBetter() const;
    /// The estimate lies beyond the margin, and its interval leaves out 1. A verdict needs more than that.
    bool seemsToDiffer(double margin) const;
};

struct CellRatio : JudgedRatio {
    /// Index into `SessionComparison::rows`.
    int row = 0;
    int context = 0;
    int concurrency = 1;
    /// With several launches, `median` is the geometric mean of the medians of those that are compared.
    std::optional<Estimate> a;
    std::optional<Estimate> b;
    LaunchEvidence evidence;
    /// See `disturbancesOf`.
    Findings disturbancesOfA;
    Findings disturbancesOfB;
    /// b's mode where it is not a's, which makes the cell not comparable.
    std::optional<Mode> otherMode;
    /// Why it has this verdict, and how to read it. Whole sentences.
    QStringList reasons;
    /// For an unresolved cell: the alternating launches to add on each side that would settle it.
    std::optional<int> moreLaunches;
    /// Decode with speculation on one side only.
    bool servingResult = false;
    /// That side tried the cell and got no accepted trial, while the other has a figure.
    bool failedOnA = false;
    bool failedOnB = false;
    /// That side skipped the cell, has not reached it or does not have it, while the other has a figure.
    bool missingOnA = false;
    bool missingOnB = false;
    /// That side has a figure, but its server broke in some of the launches.
    bool lostLaunchOnA = false;
    bool lostLaunchOnB = false;

    /// The sides played other turns, which makes the cell not comparable too.
    bool isOtherConversation = false;

    bool hasLikeFigures() const { return a && b && !otherMode && !isOtherConversation; }
    /// "4K", or "4K ×4" under concurrency.
    QString tier() const;
};

struct PooledRatio : JudgedRatio {
    /// Empty: over all models.
    QString model;
    int cells = 0;
};

/// A pair of rows, or a row that found no partner, whose other key is then empty.
struct ComparedRow : RowPair {
    ModelLabel label;
    QString setup;
    QString nameA;
    QString nameB;
    bool differentWeights = false;
    /// Paired automatically, with the same weights and setup, so the names differ at most in spelling.
    bool alike = false;
    /// It has no partner because the analyst said so.
    bool isLeftOut = false;
    /// The model's name as the analyst gave it, or else as in `label`.
    QString modelName;

    bool isPair() const { return !a.isEmpty() && !b.isEmpty(); }
    /// One name, or both where they mean different things. It says if the weights differ.
    QString title() const;
};

/// A cell of quality that both sides have.
struct QualityPair {
    /// Index into `SessionComparison::rows`.
    int row = 0;
    int context = 0;
    /// Its name.
    QString reference;
    /// Where they are not comparable, each side's figures on its own positions.
    PairedAgreement figures;
    /// Of b's KL divergence: higher, lower, unresolved or not comparable.
    RatioVerdict verdict = RatioVerdict::NotComparable;
    QString reason;
};

/// Something that is not the same on both sides.
struct SideDifference {
    QString what;
    QString a;
    QString b;
    /// The rows that it holds for; empty if for all.
    QStringList rows;
    /// It could explain a gap by itself.
    bool affectsSpeed = true;
};

struct PatternHint {
    /// "compute", "load", "long-context" or "bandwidth".
    QString code;
    QString reading;
    QString nextCheck;
};

/// b against the baseline a. It holds only values, so it may outlive the sessions.
struct SessionComparison {
    QString nameA;
    QString nameB;
    /// As recorded, which tells whether it is one machine.
    QString machineA;
    QString machineB;
    double margin = defaultMargin;
    QList<SideDifference> differences;
    QList<ComparedRow> rows;
    /// Every measured cell of either side, by row: what cannot be compared is here too, with its reason.
    std::vector<CellRatio> cells;
    /// Over all models first, then by model.
    std::vector<PooledRatio> pooled;
    RatioVerdict verdict = RatioVerdict::NotComparable;
    /// "studio-b prefills 9% faster (6 to 12%) at every tier; decode is the same within 3%."
    QString answer;
    /// The answer, then what was not compared, what disturbed the figures, and what the verdict rests on.
    QString headline;
    std::optional<PatternHint> hint;
    /// Whether both kept one contract, or who departed from it and where. Empty for rows of one session.
    ContractVerdict contract;
    /// What the analyst calls the machines.
    QString machineNameA;
    QString machineNameB;
    /// The sides are two rows of one session.
    bool ofRows = false;
    /// They stand beside the speeds, and have no part in `verdict`.
    std::vector<QualityPair> quality;

    /// Whether any speed could be compared.
    bool hasRatios() const;
    /// The speeds pooled over all models, by mode and metric.
    std::vector<const PooledRatio*> overallSpeeds() const;
    /// Over all models. Null if no such cell has a ratio.
    const PooledRatio* overall(Mode mode, Metric metric) const;
    /// One line for each cell that has this flag set, however many metrics the cell has.
    std::vector<const CellRatio*> cellsThatAre(bool CellRatio::*flag) const;
    /// The name to show for a pool's model.
    QString shownModel(const QString& model) const;
    /// A side's name, or "both sides".
    QString sidesText(bool onA, bool onB) const;
    /// The cells of this mode and metric that have a ratio.
    std::vector<const CellRatio*> ratiosOf(Mode mode, Metric metric) const;
};

struct CompareOptions {
    double margin = defaultMargin;
    QList<RowPair> pairs;
    /// For sides with one launch. Null: the spread between launches is assumed.
    const LaunchHistory* history = nullptr;
};

SessionComparison compareSides(const CompareSide& a, const CompareSide& b, const CompareOptions& options = {});

constexpr const char* launchCaveat =
    "Trials of one launch share its luck, so a ratio's interval covers the spread between launches.";

} // namespace twinbench
