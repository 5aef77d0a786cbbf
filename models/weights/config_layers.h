#pragma once

#include "models/weights/attention_sum.h"

#include <QString>

#include <nlohmann/json_fwd.hpp>

namespace twinbench {

/// The layers of a `config.json` whose family is known. Each family has words of its own for the same few things, so
/// most answers try several keys.
class ConfigLayers {
public:
    enum class Kind { Full, Sliding, WithoutCache, Unknown };

    /// It points to `config`, which must outlive it.
    explicit ConfigLayers(const nlohmann::ordered_json& config) : m_config(config) {}

    /// The first of these keys that holds a number above 0.
    double number(std::initializer_list<const char*> keys, double otherwise = 0) const;
    bool isSet(const char* flag) const;
    /// Whether the list under this key holds this number.
    bool lists(const char* key, int value) const;

    double count() const;
    double slidingWindow() const;
    Kind kindOf(int layer) const;
    /// Of a full or sliding layer.
    AttentionLayer attention(int layer) const;

private:
    std::optional<Kind> listedKind(int layer) const;
    std::optional<bool> hybridAttends(int layer) const;
    AttentionLayer headsOf(int layer) const;
    double sparseValues(int layer) const;

    const nlohmann::ordered_json& m_config;
};

} // namespace twinbench
