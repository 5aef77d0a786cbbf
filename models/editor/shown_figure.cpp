#include "models/editor/shown_figure.h"

#include <algorithm>

namespace twinbench {

ShownFigure::ShownFigure(SweepSelection& selection, QObject* parent)
    : QObject(parent), m_selection(selection), m_document(selection.document())
{
    connect(&m_document, &SweepDocument::replaced, this, [this] {
        m_form = {};
        m_kept.clear();
        m_restored.reset();
        m_picked.reset();
        m_slice = m_document.slice();
    });
    for (const auto signal : {&SweepSelection::viewChanged, &SweepSelection::choiceChanged})
        connect(&selection, signal, this, [this] { setForm(m_form); });
    connect(&m_document, &SweepDocument::selectionChanged, this, &ShownFigure::followPickedCell);
}

void ShownFigure::followPickedCell()
{
    const auto picked = m_document.isCellPicked() ? m_document.selectedCell() : std::nullopt;
    if (std::exchange(m_picked, picked) != picked && picked)
        m_form.tier = picked->context;
    const SweepDocument::Slice before = std::exchange(m_slice, m_document.slice());
    if (before != m_slice)
        m_restored.reset();
    // These forms have their own metric, so they would hide the one that was just asked for.
    const bool hasOwnMetric =
        m_form.offer && (m_form.offer->showsEveryMode ||
                         (m_form.offer->chart != ChartKind::Curves && m_form.offer->chart != ChartKind::Ranking &&
                          !(m_form.offer->chart == ChartKind::ByText && isQuality(m_slice.figure))));
    if (hasOwnMetric && before.figure != m_slice.figure)
        m_form.offer.reset();
    emit changed();
}

SourceRows ShownFigure::rowsOf(const QStringList& keys) const
{
    SourceRows rows = sourceRowsOf({{&m_document.session()}});
    rows.removeIf([&](const SourceRow& row) { return !keys.contains(row.id); });
    return rows;
}

QList<FigureOffer> ShownFigure::offers() const
{
    return figureOffers(rowsOf(m_selection.rowsInView()));
}

QList<int> ShownFigure::tiers() const
{
    const bool showsQuality =
        m_form.offer && (m_form.offer->chart == ChartKind::ByText || isSplitIntoParts(m_form.offer->chart))
            ? m_form.offer->chart == ChartKind::ByText
            : scores(m_document.slice().mode);
    std::set<int> tiers;
    for (const SourceRow& row : rowsOf(m_selection.chosenRows())) {
        for (const CellResult& cell : row.result->cells) {
            if (hasFigures(cell) && scores(cell.key.mode) == showsQuality)
                tiers.insert(cell.key.context);
        }
    }
    return {tiers.begin(), tiers.end()};
}

QList<Metric> ShownFigure::otherMetrics() const
{
    QList<Metric> metrics = metricsHeld(rowsOf(m_selection.rowsInView()), m_document.slice().mode);
    metrics.removeAll(m_document.slice().figure);
    return metrics;
}

ShownFigure::Form ShownFigure::form() const
{
    Form form = m_form;
    const QList<FigureOffer> offered = offers();
    if (!form.offer || !offered.contains(*form.offer)) {
        const bool isLadder = m_document.tiers().size() == 1 && offered.value(1).across == Across::Concurrency;
        // A cold start or a follow-up means little without the wait for a new prompt beside it.
        const auto everyMode = std::ranges::find_if(offered, &FigureOffer::showsEveryMode);
        const QList<Mode> modes = m_document.modes();
        const bool comparesModes = everyMode != offered.end() && m_document.slice().figure == Metric::Ttft &&
                                   (modes.contains(Mode::ColdStart) || modes.contains(Mode::FollowUp));
        form.offer = isLadder ? offered.at(1) : comparesModes ? *everyMode : offered.value(0);
        // Quality is there to be weighed against speed.
        if (const auto tradeOff = std::ranges::find_if(offered, &FigureOffer::isTradeOff);
            tradeOff != offered.end() && isQuality(m_document.slice().figure) &&
            otherMetrics().contains(Metric::Decode))
            form.offer = *tradeOff;
        // Once they are over, several conversations are there to be compared, until one of them is picked.
        const bool comparesPlays = offered.value(1).chart == ChartKind::Conversation && !m_document.isCellPicked() &&
                                   m_document.state() != SweepDocument::State::Running &&
                                   (m_selection.chosenRows().size() > 1 || m_document.concurrencies().size() > 1);
        const auto byAgents = std::ranges::find(offered, Across::Concurrency, &FigureOffer::across);
        // Bars can show several rows or several numbers of agents, but not both.
        if (comparesPlays)
            form.offer = byAgents != offered.end() && m_selection.chosenRows().size() > 1 ? *byAgents : offered.at(1);
    }
    form.asTable &= form.offer->canBeTable();
    if (form.offer->isAtOneTier()) {
        const QList<int> held = tiers();
        if (!form.tier || !held.contains(*form.tier))
            form.tier = held.isEmpty() ? std::nullopt : std::optional(held.first());
    }
    if (form.offer->isTradeOff) {
        const QList<Metric> others = otherMetrics();
        const Metric ofOtherKind = isQuality(m_document.slice().figure) ? Metric::Decode : Metric::Top1;
        QList<Metric> liked =
            QList{form.against.value_or(ofOtherKind), ofOtherKind, Metric::PeakMemory, Metric::Weights, Metric::Ttft} +
            others;
        liked.removeIf([&](Metric metric) { return !others.contains(metric); });
        form.against = liked.value(0);
    }
    return form;
}

/// Of the cell that was picked, or else of the one that was played last among the chosen rows.
Figure ShownFigure::figureOfTurns() const
{
    std::optional<CellKey> shown = m_document.isCellPicked() ? m_document.selectedCell() : std::nullopt;
    qint64 latest = 0;
    for (const SourceRow& row : shown ? SourceRows() : rowsOf(m_selection.chosenRows())) {
        for (const CellResult& cell : row.result->cells) {
            for (const auto* played : {&cell.rounds, &cell.unfinished}) {
                if (!played->empty() && played->back().streams.back().number > latest) {
                    latest = played->back().streams.back().number;
                    shown = cell.key;
                }
            }
        }
    }
    if (!shown)
        return {.chart = ChartKind::Turns, .rows = m_selection.chosenRows()};
    return {.chart = ChartKind::Turns,
            .rows = {shown->row},
            .slice = {.tiers = {shown->context}, .concurrency = shown->concurrency}};
}

Figure ShownFigure::figureOfChoices() const
{
    const Form chosen = form();
    const FigureOffer& offer = *chosen.offer;
    const SweepDocument::Slice slice = m_document.slice();
    const SweepSelection::Choice& choice = m_selection.choice();
    Figure figure{.chart = chosen.asTable ? ChartKind::Grid : offer.chart, .across = offer.across, .tag = offer.tag};
    // One cell narrows the figure to its model, unless the figure is there to set models against each other.
    // Quality does not compare across models, whose references differ.
    const bool spansModels = (offer.isTradeOff || offer.chart == ChartKind::Ranking || offer.across == Across::Model) &&
                             !isQuality(slice.figure);
    figure.rows = choice.isAroundCell && spansModels ? m_selection.rowsInView() : m_selection.chosenRows();
    figure.rows.removeIf([&](const QString& key) { return !m_document.result(key); });
    if (figure.rows.size() == m_document.session().rows().size())
        figure.rows.clear();

    if (offer.chart == ChartKind::Turns)
        return figureOfTurns();
    if (showsSearch(offer.chart))
        return {.chart = offer.chart, .rows = choice.isAroundCell ? QStringList() : figure.rows};
    const bool takesMetric = offer.chart == ChartKind::Curves || offer.chart == ChartKind::Ranking;
    if (takesMetric)
        figure.slice.figures = {{offer.showsEveryMode ? Metric::Ttft : slice.figure}};
    if (offer.chart == ChartKind::ByText && slice.figure == Metric::Kl)
        figure.slice.figures = {{Metric::Kl}};
    const bool takesMode =
        (takesMetric && !offer.showsEveryMode) || (offer.chart == ChartKind::Wait && !scores(slice.mode));
    if (takesMode && m_document.modes().size() > 1)
        figure.slice.mode = slice.mode;
    const bool showsEveryCount = offer.across == Across::Concurrency ||
                                 (offer.chart == ChartKind::Conversation && m_selection.chosenRows().size() == 1);
    if (!showsEveryCount && m_document.concurrencies().size() > 1)
        figure.slice.concurrency = slice.concurrency;
    figure.slice.tiers = choice.tiers;
    // The wait of one row has a bar for each tier.
    if (offer.isAtOneTier() && chosen.tier && (!isSplitIntoParts(offer.chart) || m_selection.chosenRows().size() > 1))
        figure.slice.tiers = {*chosen.tier};
    if (offer.isTradeOff)
        figure.x = chosen.against;
    if (!chosen.asTable && !offer.isTradeOff && offer.chart != ChartKind::Ranking && offer.chart != ChartKind::ByText &&
        !isSplitIntoParts(offer.chart))
        figure.panels = chosen.panels;
    if (figure.chart == ChartKind::Curves && !offer.isTradeOff) {
        figure.singleTrials = chosen.singleTrials;
        if (!offer.isAtOneTier() && choice.tiers.isEmpty())
            figure.predictedTiers = m_document.predictedTiers();
    }
    return figure;
}

Figure ShownFigure::figure() const
{
    Figure figure = m_restored ? *m_restored : figureOfChoices();
    for (const Figure& kept : m_kept) {
        if (kept.showsTheSameAs(figure)) {
            std::tie(figure.title, figure.subtitle, figure.credit, figure.footer) =
                std::tie(kept.title, kept.subtitle, kept.credit, kept.footer);
        }
    }
    return figure;
}

Result<Picture> ShownFigure::pictureFor(const Figure& figure) const
{
    const QStringList inView = m_selection.rowsInView();
    if (std::none_of(inView.begin(), inView.end(), [&](const QString& key) { return m_document.result(key); }))
        return Error{"No row with figures is in view.", "Change the filter."};
    const auto rows = chosenRows(sourceRowsOf({{&m_document.session()}}), figure.rows);
    return rows ? pictureOf(*rows, figure) : rows.error();
}

void ShownFigure::setForm(Form form)
{
    m_form = std::move(form);
    m_restored.reset();
    emit changed();
}

void ShownFigure::setKept(QList<Figure> figures)
{
    m_kept = std::move(figures);
    emit changed();
}

void ShownFigure::keep(const Figure& figure)
{
    if (m_kept.contains(figure))
        return;
    m_kept.removeIf([&](const Figure& kept) { return kept.showsTheSameAs(figure); });
    m_kept << figure;
    emit keepRequested(figure);
    emit changed();
}

void ShownFigure::forget(const Figure& figure)
{
    m_kept.removeIf([&](const Figure& kept) { return kept.showsTheSameAs(figure); });
    emit forgetRequested(figure);
    setForm(m_form);
}

void ShownFigure::restore(const Figure& figure)
{
    const SweepDocument::Slice now = m_document.slice();
    Form form{.asTable = figure.chart == ChartKind::Grid,
              .against = figure.x,
              .panels = figure.panels,
              .singleTrials = figure.singleTrials};
    m_selection.setNameFilter({});
    const bool showsEveryMode = figure.chart == ChartKind::Curves && !figure.slice.mode &&
                                figure.slice.figure() == Metric::Ttft && figure.across == Across::Context &&
                                !figure.x && m_document.modes().size() > 1;
    for (const FigureOffer& offer : offers()) {
        const FigureOffer wanted{offer.title,          form.asTable ? ChartKind::Curves : figure.chart,
                                 figure.across,        figure.tag,
                                 figure.x.has_value(), showsEveryMode};
        if (offer == wanted)
            form.offer = offer;
    }
    const bool isAtOneTier = form.offer && form.offer->isAtOneTier() && figure.slice.tiers.size() == 1;
    if (isAtOneTier)
        form.tier = figure.slice.tiers.first();
    m_document.unpickCell();
    m_document.setSlice({figure.slice.figures.isEmpty() ? now.figure : figure.slice.figure(),
                         figure.slice.mode.value_or(now.mode), figure.slice.concurrency.value_or(now.concurrency)});
    m_selection.choose({figure.rows, isAtOneTier ? QList<int>() : figure.slice.tiers});
    m_form = form;
    m_restored = figure;
    emit changed();
}

} // namespace twinbench
