#pragma once

#include <QString>
#include <QStringList>

#include <optional>

namespace twinbench {

/// Specialise with `static constexpr std::array names`, in the enum's order, to give it its public spellings.
template <class Enum>
struct EnumNames;

template <class Enum>
concept NamedEnum = requires
{
    EnumNames<Enum>::names;
};

template <NamedEnum Enum>
QString nameOf(Enum value)
{
    return QString::fromLatin1(EnumNames<Enum>::names[static_cast<size_t>(value)]);
}

template <NamedEnum Enum>
QStringList namesOf()
{
    return {EnumNames<Enum>::names.begin(), EnumNames<Enum>::names.end()};
}

template <NamedEnum Enum>
std::optional<Enum> fromName(const QString& name)
{
    const auto& names = EnumNames<Enum>::names;
    for (size_t index = 0; index < names.size(); ++index) {
        if (name == QLatin1String(names[index]))
            return static_cast<Enum>(index);
    }
    return std::nullopt;
}

} // namespace twinbench
