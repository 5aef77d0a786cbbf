#pragma once

// Settings with several values to try, and the setups that their combinations make.

#include "models/common/result.h"
#include "models/plan/plan.h"

#include <nlohmann/json_fwd.hpp>

namespace twinbench {

namespace limits {
constexpr int maxCombinations = 64;
} // namespace limits

/// Where a setting goes.
enum class SettingPlace { Args, Env, Request };

template <>
struct EnumNames<SettingPlace> {
    static constexpr std::array names{"args", "env", "request"};
};

/// The value that leaves a setting as the row has it.
constexpr const char* unchangedValue = "default";
/// The value that takes a flag out of the row's arguments.
constexpr const char* removedValue = "absent";

struct VariedSetting {
    SettingPlace place = SettingPlace::Args;
    /// One flag, or several that get the same value; a variable; or the keys that lead to a field of the request.
    QStringList names;
    /// As they are typed. For a flag, an empty one stands for the flag alone. For a request, they are JSON or else
    /// text.
    QStringList values;
    /// The tag that the setups get. Empty: it is made from the name.
    QString tag;

    QString tagName() const;
    bool operator==(const VariedSetting&) const = default;
};

using Variations = QList<VariedSetting>;

/// Whether an argument is a flag, and not a value such as "-1".
bool isFlag(const QString& word);

/// Reads a plan's `vary`.
Result<Variations> variationsFromJson(const nlohmann::ordered_json& vary);

/// A named and tagged setup for each combination of values, on top of `base`.
Result<QList<Setup>> combinationsOf(const Setup& base, const Variations& variations);

/// The same for a search, where all share one base, so that each is named by its own changes alone.
Result<QList<Setup>> candidatesOf(const Setup& baseline, const Variations& variations);

/// The plan with these setups in place of the row at that index. Keys are left to `assignRowKeys`.
Plan withSetups(Plan plan, qsizetype row, const QList<Setup>& setups);

/// What `setup` sets otherwise than `base`: the value of each flag, variable and request field, by its name. A
/// field inside another is named like "options.num_batch".
TextMap changedSettings(const Setup& base, const Setup& setup);

/// Ollama passes over its runner's settings in silence unless they stand under `options`, so they are moved there.
QByteArray withOllamaOptionsInPlace(const QByteArray& requestFields);

} // namespace twinbench
