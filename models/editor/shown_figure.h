#pragma once

#include "models/editor/sweep_selection.h"
#include "models/figures/figure_offers.h"
#include "models/figures/picture.h"

namespace twinbench {

/// The figure of the Sweep page: the selection, in the form that the analyst chose, under any titles that were kept
/// for it. The screen, Copy, Save and the command all start from `figure()`.
class ShownFigure : public QObject {
    Q_OBJECT

public:
    /// What the analyst chooses beside the figure. The grid gives the rows, the metric and the mode.
    struct Form {
        /// Absent, or no longer on offer: the usual one for the session.
        std::optional<FigureOffer> offer;
        bool asTable = false;
        /// For a figure at one tier. Absent: the smallest.
        std::optional<int> tier;
        /// For a trade-off. Absent: the one that suits the metric.
        std::optional<Metric> against;
        Panels panels = Panels::Auto;
        bool singleTrials = false;
    };

    explicit ShownFigure(SweepSelection& selection, QObject* parent = nullptr);

    /// For the rows in view. Empty while they have no figure.
    QList<FigureOffer> offers() const;
    /// With the offer, the tier and the second metric that are in effect.
    Form form() const;
    /// The tiers and the second metrics that there is a choice of.
    QList<int> tiers() const;
    QList<Metric> otherMetrics() const;
    Figure figure() const;
    Result<Picture> picture() const { return pictureFor(figure()); }
    Result<Picture> pictureFor(const Figure& figure) const;
    /// The oldest first. No two show the same.
    const QList<Figure>& kept() const { return m_kept; }

    void setForm(Form form);
    /// Those that the session holds.
    void setKept(QList<Figure> figures);
    /// Replaces a kept figure that shows the same.
    void keep(const Figure& figure);
    void forget(const Figure& figure);
    /// Turns the grid and the form to a kept figure.
    void restore(const Figure& figure);

signals:
    void changed();
    /// For whoever writes the session.
    void keepRequested(const twinbench::Figure& figure);
    void forgetRequested(const twinbench::Figure& figure);

private:
    SourceRows rowsOf(const QStringList& keys) const;
    Figure figureOfTurns() const;
    Figure figureOfChoices() const;
    void followPickedCell();

    SweepSelection& m_selection;
    SweepDocument& m_document;
    Form m_form;
    QList<Figure> m_kept;
    /// A restored figure may have choices that the page has no control for, so it stands until the analyst changes one.
    std::optional<Figure> m_restored;
    std::optional<CellKey> m_picked;
    SweepDocument::Slice m_slice;
};

} // namespace twinbench
