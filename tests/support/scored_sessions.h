#pragma once

#include "models/plan/quality_plan.h"
#include "tests/support/session_builder.h"

namespace twinbench::test {

/// What a row's passages are to show.
struct Scores {
    /// Of every 100 positions.
    int misses = 0;
    double kl = 0;
    int alternatives = 2048;
    /// Changes the text that the passages are of.
    quint64 text = 0;
    int passages = 10;
    int tier = 1024;
};

/// A plan whose rows are these quants of one model.
inline Plan quantPlanOf(const QStringList& quants, const QList<int>& tiers = {1024})
{
    QStringList models;
    for (const QString& quant : quants)
        models << "toy-" + quant;
    Plan plan = planOf(models, tiers);
    plan.modes = {Mode::Uncached, Mode::Quality};
    plan.quality.positions = 1000;
    return plan;
}

/// Passages of 100 positions, held against the row "r1". The noise floor is 0.0001.
inline void addScores(SessionBuilder& builder, const QString& row, const Scores& scores)
{
    for (int passage = 1; passage <= scores.passages; ++passage) {
        PassageRecord record{.cell = {row, scores.tier, Mode::Quality},
                             .reference = "r1",
                             .passage = passage,
                             .kind = static_cast<TextKind>(passage % 5),
                             .fingerprint = scores.text + passage,
                             .promptTokens = 1023,
                             .alternatives = scores.alternatives,
                             .offeredPositions = 100,
                             .floorKl = 0.0001};
        for (int position = 0; position < 100; ++position) {
            const double kl = scores.kl * (passage % 2 == 0 ? 1.1 : 0.9);
            record.positions.push_back(position);
            record.kl.push_back(kl);
            record.commonKl.push_back(scores.alternatives == commonAlternatives ? kl : kl / 2);
            record.massCovered.push_back(scores.alternatives == commonAlternatives ? 0.8 : 0.98);
            record.sameTop.push_back(position >= scores.misses);
        }
        builder.add(record);
    }
}

inline void addSpeed(SessionBuilder& builder, const QString& row, int tier, double decodeTps)
{
    for (const double luck : {0.99, 1.0, 1.01})
        builder.addTrial(trialOf({row, tier}, tier / luck, decodeTps * luck));
}

} // namespace twinbench::test
