#include "ui/sweep/figure_pane.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "ui/common/export_event.h"
#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/common/widget_parts.h"
#include "ui/export/picture_view.h"
#include "ui/sweep/titles_dialog.h"

#include <QComboBox>
#include <QMenu>
#include <QPushButton>

namespace twinbench {
namespace {

void addTick(QMenu* menu, const QString& title, bool isTicked, const std::function<void()>& act)
{
    QAction* action = menu->addAction(title, menu, act);
    action->setCheckable(true);
    action->setChecked(isTicked);
}

} // namespace

FigurePane::FigurePane(ShownFigure& figure, SweepSelection& selection)
    : m_figure(figure), m_selection(selection), m_form(choiceBox("Form of the figure", 8)),
      m_against(choiceBox("Second metric", 8)), m_tier(choiceBox("Tier of the figure", 4)),
      m_shape(new Segments("Chart or table", {"Chart", "Table"})), m_showAll(new QPushButton), m_more(new QMenu(this)),
      m_picture(new PictureView), m_problem(quietParagraph("Why there is no figure"))
{
    addCommands();
    auto* more = new QPushButton("More");
    more->setMenu(m_more);
    m_showAll->setAccessibleName("Show all rows");
    m_showAll->setToolTip("Show all rows again (Esc in the grid)");
    m_showAll->setIcon(glyphIcon(Glyph::Close));
    m_picture->setAccessibleName("Figure");
    m_problem->setAlignment(Qt::AlignCenter);
    m_problem->setMargin(24);
    setLayout(down({across({m_form, m_against, m_tier, m_shape, m_showAll, BoxItem::space(), more, buttonFor(m_copy),
                            buttonFor(m_save)},
                           6, {16, 6, 16, 0}),
                    {m_picture, 1},
                    {m_problem, 1}}));

    for (QComboBox* choice : {m_form, m_against, m_tier})
        connect(choice, &QComboBox::activated, this, &FigurePane::takeChoices);
    connect(m_shape, &Segments::currentChanged, this, &FigurePane::takeChoices);
    connect(m_showAll, &QAbstractButton::clicked, &selection, &SweepSelection::clear);
    connect(m_more, &QMenu::aboutToShow, this, &FigurePane::fillMoreMenu);
    connect(m_picture, &PictureView::spotClicked, this,
            [this](const QVariant& payload) { m_selection.document().selectCell(payload.value<CellKey>()); });
}

void FigurePane::addCommands()
{
    m_copy = m_picture->addAction("Copy", this, &FigurePane::copyPicture);
    m_copy->setToolTip("Copy this figure as a picture");
    m_save = m_picture->addAction("Save…", this, &FigurePane::savePicture);
    m_save->setToolTip("Save this figure as PNG, SVG or PDF");
    m_titles = m_picture->addAction("Title and Credit…", this, &FigurePane::editTitles);
    m_command = m_picture->addAction("Copy the Command That Draws It", this, &FigurePane::commandRequested);
    m_copy->setShortcut(QKeySequence::Copy);
    m_copy->setShortcutContext(Qt::WidgetShortcut);
    m_picture->setContextMenuPolicy(Qt::ActionsContextMenu);
}

void FigurePane::takeChoices()
{
    ShownFigure::Form form = m_figure.form();
    form.offer = m_figure.offers().value(m_form->currentIndex());
    form.asTable = m_shape->currentIndex() == 1;
    if (!m_tier->isHidden())
        form.tier = m_figure.tiers().value(m_tier->currentIndex());
    if (!m_against->isHidden())
        form.against = m_figure.otherMetrics().value(m_against->currentIndex());
    m_figure.setForm(form);
}

void FigurePane::showChoicesOf(const ShownFigure::Form& form)
{
    const FigureOffer& chosen = *form.offer;
    const QList<FigureOffer> offers = m_figure.offers();
    QStringList titles;
    for (const FigureOffer& offer : offers)
        titles << capitalized(offer.title);
    showChoices(m_form, titles, offers.indexOf(chosen));
    m_form->setVisible(offers.size() > 1);

    const QList<Metric> others = chosen.isTradeOff ? m_figure.otherMetrics() : QList<Metric>();
    titles.clear();
    for (const Metric metric : others)
        titles << metricName(metric);
    showChoices(m_against, titles, form.against ? others.indexOf(*form.against) : -1);
    m_against->setVisible(!others.isEmpty());

    const QList<int> tiers =
        chosen.isAtOneTier() && m_figure.figure().slice.tiers.size() == 1 ? m_figure.tiers() : QList<int>();
    titles.clear();
    for (const int tier : tiers)
        titles << "at " + tierText(tier);
    showChoices(m_tier, titles, tiers.indexOf(form.tier.value_or(0)));
    m_tier->setVisible(tiers.size() > 1);

    const QSignalBlocker quiet(m_shape);
    m_shape->setCurrentIndex(form.asTable ? 1 : 0);
    m_shape->setVisible(chosen.canBeTable());
}

void FigurePane::refresh()
{
    const SweepDocument& document = m_selection.document();
    showChoicesOf(m_figure.form());
    const Figure figure = m_figure.figure();
    const qsizetype inView = m_selection.rowsInView().size();
    // A figure of turns always shows one cell, so it has nothing more to show.
    const bool hasFewerRows = !figure.rows.isEmpty() && figure.rows.size() < inView && figure.chart != ChartKind::Turns;
    m_showAll->setText(hasFewerRows ? text("%1 of %2 rows", figure.rows.size(), inView)
                                    : counted(m_selection.choice().tiers.size(), "tier"));
    m_showAll->setVisible(hasFewerRows || !m_selection.choice().tiers.isEmpty());

    auto picture = m_figure.pictureFor(figure);
    m_picture->setVisible(static_cast<bool>(picture));
    setTextOrHide(m_problem, picture ? QString() : picture.error().message());
    for (QAction* action : m_picture->actions())
        action->setEnabled(static_cast<bool>(picture));
    if (picture)
        m_picture->setPicture(std::move(*picture));
    m_picture->setSelectedPayload(document.isCellPicked() ? QVariant::fromValue(*document.selectedCell()) : QVariant());
}

bool FigurePane::hasPicture() const
{
    return m_copy->isEnabled();
}

void FigurePane::copyPicture()
{
    std::visit([this](const auto& shown) { requestChartCopy(this, shown); }, m_picture->picture());
}

void FigurePane::savePicture()
{
    requestExport(this,
                  ExportRequest{.kind = ExportKind::Chart, .format = FileFormat::Png, .figure = m_figure.figure()});
}

void FigurePane::editTitles()
{
    Figure untitled = m_figure.figure();
    untitled.title = untitled.subtitle = untitled.credit = std::nullopt;
    if (const auto picture = m_figure.pictureFor(untitled))
        askForTitles(this, m_figure.figure(), headingsOf(*picture),
                     [this](const Figure& titled) { m_figure.keep(titled); });
}

void FigurePane::fillMoreMenu()
{
    m_more->clear();
    qDeleteAll(m_more->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    const ShownFigure::Form form = m_figure.form();
    m_more->addActions({m_titles, m_command});
    addKeptMenu();
    m_more->addSeparator();
    if (hasPicture() && std::holds_alternative<ChartSpec>(m_picture->picture()) && !form.offer->isTradeOff) {
        addPanelsMenu(form);
        if (!m_selection.document().session().isImported() && form.offer->chart == ChartKind::Curves) {
            addTick(m_more, "Single Trials", form.singleTrials, [this] {
                ShownFigure::Form changed = m_figure.form();
                changed.singleTrials = !changed.singleTrials;
                m_figure.setForm(changed);
            });
        }
    }
    m_more->addSeparator();
    m_more->addActions(m_furtherActions);
}

void FigurePane::addPanelsMenu(const ShownFigure::Form& form)
{
    QMenu* menu = m_more->addMenu("Panels");
    for (const auto& entry : {std::pair(Panels::Auto, "Automatic"),
                              {Panels::Model, "One for Each Model"},
                              {Panels::Machine, "One for Each Machine"},
                              {Panels::None, "All in One"}}) {
        addTick(menu, entry.second, form.panels == entry.first, [this, panels = entry.first] {
            ShownFigure::Form changed = m_figure.form();
            changed.panels = panels;
            m_figure.setForm(changed);
        });
    }
}

void FigurePane::addKeptMenu()
{
    const Figure shown = m_figure.figure();
    const QList<Figure>& kept = m_figure.kept();
    if (std::any_of(kept.begin(), kept.end(), [&](const Figure& one) { return one.showsTheSameAs(shown); }))
        m_more->addAction("Forget This Figure", this, [this, shown] { m_figure.forget(shown); });
    else
        m_more->addAction("Keep This Figure", this, [this, shown] { m_figure.keep(shown); })->setEnabled(hasPicture());
    if (kept.isEmpty())
        return;
    QMenu* menu = m_more->addMenu("Kept Figures");
    for (const Figure& figure : kept) {
        const auto picture = m_figure.pictureFor(figure);
        QString title = oneLine(picture ? headingsOf(*picture).title : figure.title.value_or(QString()), 90);
        // A menu reads "&" as the mark of a shortcut.
        addTick(menu, title.isEmpty() ? "Untitled" : title.replace('&', "&&"), figure.showsTheSameAs(shown),
                [this, figure] { m_figure.restore(figure); });
    }
}

} // namespace twinbench
