#pragma once

#include "models/common/result.h"
#include "models/session/session.h"

namespace twinbench {

constexpr const char* contractFormat = "twinbench-contract/1";

struct ContractRow {
    ModelLabel label;
    QString setup;
    bool evict = false;
    QList<int> contexts;

    /// "Qwen 32B Q4_K_M (workers=3)".
    QString title() const;
    /// The same for every spelling of one model, quant and setup.
    QString identity() const;
    bool operator==(const ContractRow&) const = default;
};

/// What two people must agree on for their figures to be comparable: a plan without servers and paths.
struct Contract {
    QString name;
    int definitions = definitionsVersion;
    QList<ContractRow> rows;
    QList<Mode> modes;
    int trials = 0;
    int outputTokens = 0;
    QList<int> concurrency;
    double cooldownS = 0;
    /// SHA-256 of the prompt file. Empty: synthetic prompts.
    QString promptHash;
    /// For an agent, whose trace is the prompt file. The limits only judge the figures, and so are no terms.
    std::optional<int> turns;
    std::optional<double> think;
    /// Its reference is a quant's name, since keys and paths mean nothing on another machine.
    QualityOptions quality;

    /// Such as "3f9a-21c0". It ignores the name, the order of lists and how a model is spelled.
    QString fingerprint() const;
    /// "2 rows · 1K, 4K · uncached, cached · 3 trials · 129 output tokens · synthetic prompts".
    QString summary() const;
    bool operator==(const Contract&) const = default;
};

Contract contractOf(const Plan& plan, const QString& promptHash);

/// With the models as their servers named them, where the plan does not.
Contract contractOf(const Session& session);

QByteArray serializeContract(const Contract& contract);

/// Refuses terms that this version cannot keep, and a fingerprint that is not that of the terms.
Result<Contract> parseContract(const QByteArray& bytes);

/// Whether the file names the contract format. `parseContract` may still refuse it.
bool looksLikeContract(const QByteArray& bytes);

/// Where one row of a contract is to be measured. Without a server name, the row is left out.
struct RowMapping {
    QString serverName;
    ServerSpec server;
    QString id;
};

/// A reference model needs no choice: every Twinbench makes the same one.
std::optional<RowMapping> builtInMapping(const ContractRow& row);

struct PromptSource {
    QString path;
    QString hash;
};

/// A plan that remembers the contract. `mappings` has an entry for each of its rows.
Result<Plan> planFromContract(const Contract& contract, const QList<RowMapping>& mappings,
                              const PromptSource& prompts = {});

/// What the analyst must see to by hand before the plan keeps its contract, a sentence each.
QStringList mappingNotes(const Contract& contract, const QList<RowMapping>& mappings);

} // namespace twinbench
