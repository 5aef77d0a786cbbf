#pragma once

#include "models/editor/sweep_document.h"

#include <QSet>

namespace twinbench {

/// The rows of one model, from the widest quant to the narrowest.
struct ModelGroup {
    QString model;
    QList<RowSpec> rows;
};

/// Which rows of a document are in view, and which of them the analyst has chosen. The grid, the answer, the figure and
/// the exports all follow it. It starts anew with each session.
class SweepSelection : public QObject {
    Q_OBJECT

public:
    /// Empty lists stand for all.
    struct Choice {
        QStringList rows;
        QList<int> tiers;
        /// Only one cell was chosen, and `rows` are those of its model, to give it company.
        bool isAroundCell = false;

        bool operator==(const Choice&) const = default;
    };

    explicit SweepSelection(SweepDocument& document, QObject* parent = nullptr);

    SweepDocument& document() const { return m_document; }
    /// The rows that pass both filters, folded or not. Models come in the order of the plan.
    QList<ModelGroup> groups() const;
    QStringList rowsInView() const;
    /// The chosen rows that are in view, or all in view if there is no such row.
    QStringList chosenRows() const;
    const Choice& choice() const { return m_choice; }
    QString nameFilter() const { return m_nameFilter; }
    bool isFolded(const QString& model) const { return m_folded.contains(model); }

    /// Keeps the rows whose model, quant, setup or server hold every typed word. Commas separate alternatives.
    void setNameFilter(const QString& typed);
    /// The rows that miss a required speed.
    void setHiddenRows(const QSet<QString>& keys);
    void setFolded(const QString& model, bool folded);
    void choose(Choice choice);
    void chooseAround(const QString& rowKey);
    /// Back to all rows in view, with no cell picked.
    void clear();

signals:
    /// A filter or a fold has changed.
    void viewChanged();
    void choiceChanged();

private:
    SweepDocument& m_document;
    QString m_nameFilter;
    QSet<QString> m_hidden;
    QSet<QString> m_folded;
    Choice m_choice;
};

/// A row's setup as the grid names it, after its server where the rows differ in that. By the row's key.
QHash<QString, QString> setupLabelsOf(const SweepDocument& document);

} // namespace twinbench
