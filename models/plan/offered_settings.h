#pragma once

#include "models/plan/variations.h"

namespace twinbench {

/// One of the few settings of a server that move its speed, with the values that are worth a try.
struct OfferedSetting {
    VariedSetting setting;
    /// A search for the plan's goal tries it unless the analyst chooses otherwise.
    bool suitsGoal = false;
    QString explanation;
};

/// What is known of the server of a plan's first row.
struct InstalledServer {
    /// For a launched one: what `helpCommandOf` printed.
    QString help;
    /// For an attached one.
    QString dialect;
};

/// The command that lists the settings of the first row's server. Empty if it is attached, or of an unknown kind.
QStringList helpCommandOf(const Plan& plan);

/// For the first row of a search. It leaves out what the installed version lacks, and the values that the row has.
QList<OfferedSetting> offeredSettings(const Plan& plan, const InstalledServer& server);

/// Why `offeredSettings` has nothing for that plan.
Error nothingOnOffer(const Plan& plan);

/// The combinations in which each setting has one of its values or is left alone, as far as they can start.
Result<QList<Setup>> practicalCombinations(const Plan& plan, Variations variations);

} // namespace twinbench
