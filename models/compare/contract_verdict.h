#pragma once

#include "models/compare/contract.h"

namespace twinbench {

/// Where the terms that were kept are not those agreed, a clause each: "output tokens 65 instead of 129".
QStringList departuresFrom(const Contract& agreed, const Contract& kept);

/// The contract that the session's plan was made from, if any.
std::optional<Contract> agreedContract(const Session& session);

struct ContractVerdict {
    bool kept = false;
    /// "Both kept contract 3f9a-21c0.", or who departed from it and where.
    QString sentence;
    /// For the window and reports. It speaks of a contract only to those who have agreed on one.
    QString inPlainWords;
};

/// Checks both sessions against the contract that either was made from, or else against a's own terms. Missing trials
/// count as a departure.
ContractVerdict contractVerdict(const Session& a, const QString& nameA, const Session& b, const QString& nameB);

/// One session against the contract that it was made from, else against its own plan.
ContractVerdict contractVerdict(const Session& session);

} // namespace twinbench
