#pragma once

#include <QHash>
#include <QRegularExpression>
#include <QStringList>

namespace twinbench {

/// Numbered stand-ins for what is removed: things that differed still differ, and equal things stay equal.
class Aliases {
public:
    /// "machine-1" for the first name of the kind "machine".
    QString of(const QString& kind, const QString& original);
    /// "<removed-1>". Paths that end alike get the same one, since twins keep one file in different folders.
    QString removed(const QString& original);

private:
    QHash<QString, QHash<QString, int>> m_numbers;
};

/// The names of people and hosts, to be taken out of the labels that an anonymized export keeps.
class PrivateWords {
public:
    void addName(const QString& name);
    /// Takes the users and hosts out of any paths and addresses in the text.
    void learnFrom(const QString& words);

    /// The label without those names, and without anything shaped like a path or an address.
    QString cleaned(const QString& label, Aliases& aliases);

private:
    QStringList m_names;
    std::optional<QRegularExpression> m_pattern;
};

/// Removes only paths and addresses. It is for the names of chips and systems: a host called "debian" must not erase
/// "Debian" there.
QString withoutAddresses(const QString& words, Aliases& aliases);

} // namespace twinbench
