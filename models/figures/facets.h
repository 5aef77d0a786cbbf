#pragma once

#include "models/figures/source_rows.h"

#include <array>
#include <set>

namespace twinbench {

/// The ways in which rows can differ. `Tag` is one chosen tag, which is then no part of `Setup`.
enum class Facet { Model, Quant, Setup, Tag, Server, Machine };

using Facets = std::set<Facet>;

/// Tells the rows of a figure apart with as few words as possible. Rows are given by their index.
class RowFacets {
public:
    explicit RowFacets(const SourceRows& rows, const QString& tag = {});

    const QString& of(int row, Facet facet) const { return m_values[row][static_cast<size_t>(facet)]; }
    /// Each once, in the order of the rows, and without the empty one.
    QStringList valuesOf(Facet facet, const QList<int>& rows) const;
    /// The facets in which these rows differ.
    Facets varying(const QList<int>& rows) const;
    /// The facets that differ between rows which have the same value of `within`.
    Facets varyingWithin(Facet within, const QList<int>& rows) const;
    /// "Qwen 32B Q4, fast, studio-b", from these facets alone.
    QString words(int row, const Facets& facets) const;
    /// A label for each row. Rows that these facets do not tell apart, within a value of `within`, are numbered.
    QHash<int, QString> labels(const QList<int>& rows, const Facets& facets, std::optional<Facet> within = {}) const;
    /// A colour for each row. Quants follow their ramp, and whatever else differs among `facets` gets a hue.
    QHash<int, int> colours(const QList<int>& rows, Facets facets) const;
    /// By model, in the order in which the models first appear, and from the widest quant to the narrowest.
    QList<int> inOrder(QList<int> rows) const;

private:
    std::vector<std::array<QString, 6>> m_values;
};

/// The names of the tags whose values differ between these rows.
QStringList varyingTags(const SourceRows& rows);

} // namespace twinbench
