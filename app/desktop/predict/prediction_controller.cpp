#include "app/desktop/predict/prediction_controller.h"

#include "app/async/background.h"
#include "app/desktop/workbench/desk.h"
#include "app/desktop/workbench/page_host.h"
#include "app/host/machine.h"
#include "app/settings/settings.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/editor/remeasure_edits.h"
#include "models/editor/sweep_document.h"
#include "models/plan/spelling.h"
#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"
#include "ui/sweep/prediction_dialogs.h"

#include <QAbstractButton>
#include <QAction>

namespace twinbench {
namespace {

/// The cost of the grid's plan, from its own session and from this machine's earlier ones with the same models.
class CostEstimator : public QObject {
public:
    explicit CostEstimator(PageHost& host)
        : m_host(host), m_document(host.document()), m_label(new PlainLabel), m_hostName(thisMachine().name)
    {
        setParent(m_label);
        m_label->setAccessibleName("Cost estimate");
        m_label->setToolTip("Predicted from this session and this machine's earlier sessions of the same "
                            "models.\nLoading and warm-ups come on top.");
        m_label->setContentsMargins(0, 0, 8, 0);
        host.addGridControl(m_label);
        host.addRunCheck([this](const Plan&, const std::function<void()>& proceed) {
            m_waiting = proceed;
            refresh();
        });
        connect(&m_document, &SweepDocument::changed, this, &CostEstimator::refresh);
        connect(&host, &PageHost::libraryChanged, this, &CostEstimator::refresh);
        connect(&host, &PageHost::sweepEnded, this, [this] { m_paths.clear(); });
    }

private:
    QStringList earlierPaths() const
    {
        constexpr qsizetype mostSessions = 5;
        const QString named = m_host.settings().get(setting::machineName);
        const QList<RowSpec>& rows = m_document.plan().rows;
        QStringList paths;
        for (const SessionEntry& entry : m_host.librarySessions()) {
            const auto isIn = [&](const RowSpec& row) {
                return !row.id.isEmpty() &&
                       entry.models.contains(labelFromId(row.id).model.left(5), Qt::CaseInsensitive);
            };
            if (paths.size() < mostSessions && !entry.example && entry.path != m_document.path() &&
                (entry.machine == named || entry.machine == m_hostName) && std::any_of(rows.begin(), rows.end(), isIn))
                paths << entry.path;
        }
        return paths;
    }

    void load(const QStringList& paths)
    {
        m_paths = paths;
        m_loading.start(
            [paths](const std::atomic_bool& cancelled) {
                std::vector<Session> sessions;
                for (const QString& path : paths) {
                    if (auto loaded = loadSession(path, &cancelled); loaded && !loaded->session.isImported()) {
                        // Derives its rows here, off the window's thread.
                        loaded->session.rowRevision({});
                        sessions.push_back(std::move(loaded->session));
                    }
                }
                return sessions;
            },
            [this](std::vector<Session> sessions) {
                m_earlier = std::move(sessions);
                refresh();
            });
    }

    void refresh()
    {
        if (const QStringList paths = m_document.isEditable() ? earlierPaths() : m_paths; paths != m_paths)
            load(paths);
        if (m_loading.isRunning())
            return;
        const RunCost cost =
            m_document.isEditable() ? costOfRun(m_document.plan(), m_document.session(), m_earlier) : RunCost();
        m_label->setText(cost.summary());
        m_label->setVisible(!cost.summary().isEmpty());
        const auto proceed = std::exchange(m_waiting, {});
        if (proceed && cost.costly.isEmpty())
            proceed();
        else if (proceed)
            askAboutCostlyCells(m_host.window(), cost,
                                [this, cost, proceed](bool keep) { keep ? proceed() : dropAndRun(cost); });
    }

    void dropAndRun(const RunCost& cost)
    {
        QList<GridSpot> spots;
        for (const CostlyCell& cell : cost.costly)
            spots << GridSpot{cell.row, cell.tier};
        if (m_document.edit("Drop Slow Cells", withTicks(m_document.plan(), spots, false)))
            m_host.resumeSession(m_document.path());
    }

    PageHost& m_host;
    SweepDocument& m_document;
    QLabel* m_label;
    QString m_hostName;
    QStringList m_paths;
    std::vector<Session> m_earlier;
    BackgroundJob m_loading;
    /// A run that waits for the estimate.
    std::function<void()> m_waiting;
};

/// Further tiers to predict, and the filter of rows.
class GridQuestions : public QObject {
public:
    explicit GridQuestions(PageHost& host)
        : m_host(host), m_document(host.document()), m_filter(new QAction("Filter Rows…", this)),
          m_predict(new QAction("Predict Tiers…", this)), m_filterButton(buttonFor(m_filter)),
          m_predictButton(buttonFor(m_predict))
    {
        setParent(m_filterButton);
        m_filterButton->setAccessibleName("Filter");
        m_predictButton->setAccessibleName("Predict");
        host.addGridControl(m_filterButton);
        host.addGridControl(m_predictButton);
        host.addAction(PageHost::Menu::Sweep, m_predict);
        host.addAction(PageHost::Menu::Sweep, m_filter);
        connect(m_filter, &QAction::triggered, this, [this] {
            askForRequirement(m_host.window(), m_requirement,
                              [this](const std::optional<SpeedRequirement>& requirement) {
                                  m_requirement = requirement;
                                  showTiers();
                                  if (requirement)
                                      m_document.setSlice({m_document.slice().figure});
                              });
        });
        connect(m_predict, &QAction::triggered, this, [this] {
            askForPredictedTiers(m_host.window(), m_tiers, [this](const QList<int>& tiers) {
                m_tiers = tiers;
                showTiers();
            });
        });
        connect(&m_document, &SweepDocument::replaced, this, [this] {
            m_requirement.reset();
            m_tiers.clear();
        });
        connect(&m_document, &SweepDocument::changed, this, &GridQuestions::refresh);
        refresh();
    }

private:
    void showTiers()
    {
        m_document.setPredictedTiers(m_requirement ? m_tiers + QList{m_requirement->context} : m_tiers);
    }

    void refresh()
    {
        const bool hasSession = m_document.state() != SweepDocument::State::Draft;
        m_filter->setEnabled(hasSession);
        m_predict->setEnabled(hasSession);
        m_filterButton->setVisible(hasSession);
        m_predictButton->setVisible(hasSession);
        const RowFilter filter = m_requirement ? filterRows(m_document.session(), *m_requirement) : RowFilter();
        m_host.hideRows(filter.hidden);
        m_predictButton->setText("Predict…");
        m_filterButton->setText(m_requirement ? filter.summary : "Filter…");
    }

    PageHost& m_host;
    SweepDocument& m_document;
    QAction* m_filter;
    QAction* m_predict;
    QAbstractButton* m_filterButton;
    QAbstractButton* m_predictButton;
    std::optional<SpeedRequirement> m_requirement;
    QList<int> m_tiers;
};

void addSecondChances(PageHost& host)
{
    SweepDocument& document = host.document();
    auto* again = new QAction("Measure Off-Curve Cells Again", host.window());
    auto* anyway = new QAction("Run Anyway", host.window());
    QAbstractButton* againButton = buttonFor(again);
    QAbstractButton* anywayButton = buttonFor(anyway);
    again->setToolTip("Excludes their trials, which stay on record, and plans as many new ones. Resume measures them.");
    anyway->setToolTip(
        "Plans the selected cell although it is predicted to be too slow or too big. Resume measures it.");
    host.addGridControl(againButton);
    host.addGridControl(anywayButton);
    host.addAction(PageHost::Menu::Sweep, again);
    host.addAction(PageHost::Menu::Cell, anyway);
    QObject::connect(again, &QAction::triggered, again, [&host, &document] {
        const Remeasurement redo = remeasureOffCurve(document.plan(), document.session());
        if (!document.edit("Measure Off-Curve Cells Again", redo.plan))
            return;
        for (const AnnotationRecord& exclusion : redo.exclusions)
            host.annotate(document.path(), exclusion);
    });
    QObject::connect(anyway, &QAction::triggered, anyway, [&document] {
        document.edit("Run Anyway", withRunAnyway(document.plan(), *document.selectedCell()));
    });
    const auto refresh = [=, &document] {
        const bool saved = document.state() == SweepDocument::State::Saved;
        const auto key = saved ? document.selectedCell() : std::nullopt;
        const CellResult* cell = key ? document.cell(*key) : nullptr;
        anyway->setEnabled(cell && canRunAnyway(document.plan(), *cell));
        again->setEnabled(saved && !remeasureOffCurve(document.plan(), document.session()).exclusions.isEmpty());
        anywayButton->setVisible(anyway->isEnabled());
        againButton->setVisible(again->isEnabled());
    };
    QObject::connect(&document, &SweepDocument::changed, again, refresh);
    QObject::connect(&document, &SweepDocument::selectionChanged, again, refresh);
    refresh();
}

} // namespace

void addPredictions(PageHost& host)
{
    new GridQuestions(host);
    addSecondChances(host);
    new CostEstimator(host);
}

} // namespace twinbench
