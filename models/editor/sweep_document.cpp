#include "models/editor/sweep_document.h"

#include "models/plan/quality_plan.h"
#include "models/plan/secrets.h"
#include "models/tuning/tuning.h"

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

/// With `ofQuality`, only cells of quality count, or only the others.
template <class T>
QList<T> plannedOrMeasured(const QList<T>& planned, const Session& session, T CellKey::*member,
                           std::optional<bool> ofQuality = {})
{
    std::set<T> values(planned.begin(), planned.end());
    for (const RowSpec& row : session.rows()) {
        for (const CellResult& cell : session.result(row.key).cells) {
            if (ofQuality && *ofQuality != scores(cell.key.mode))
                continue;
            if (cell.wasAttempted() || !cell.unfinished.empty() || cell.origin == Origin::Imported)
                values.insert(cell.key.*member);
        }
    }
    return {values.begin(), values.end()};
}

const CellResult* firstMeasured(const Session& session)
{
    for (const RowSpec& row : session.rows()) {
        for (const CellResult& cell : session.result(row.key).cells) {
            if (cell.wasAttempted() || cell.origin == Origin::Imported)
                return &cell;
        }
    }
    return nullptr;
}

} // namespace

SweepDocument::SweepDocument(QObject* parent) : QObject(parent)
{
    m_announcement.setSingleShot(true);
    m_announcement.setInterval(100);
    connect(&m_announcement, &QTimer::timeout, this, &SweepDocument::announce);
}

QString SweepDocument::name() const
{
    const QString name = m_session.name().isEmpty() ? plan().name : m_session.name();
    return name.isEmpty() ? "Untitled" : name;
}

QList<RowSpec> SweepDocument::rows() const
{
    QList<RowSpec> rows = plan().rows;
    for (const RowSpec& row : m_session.rows()) {
        if (!plan().row(row.key) && !m_session.plan().row(row.key))
            rows << row;
    }
    return rows;
}

QList<int> SweepDocument::tiers() const
{
    if (!scores(slice().mode))
        return plannedOrMeasured(allTiers(plan()) + m_predictedTiers, m_session, &CellKey::context, false);
    // Imported quality has tiers of its own, which say nothing about those of the speeds.
    QList<int> planned;
    if (plan().scoresQuality() && !m_session.isImported()) {
        planned = allTiers(plan());
        for (const RowSpec& row : plan().rows)
            planned << scoredTiersOf(plan(), row);
    }
    return plannedOrMeasured(planned, m_session, &CellKey::context, true);
}

QList<Metric> SweepDocument::metrics() const
{
    QList<const RowResult*> results;
    for (const RowSpec& row : m_session.rows()) {
        if (const RowResult* known = result(row.key))
            results << known;
    }
    QList<Metric> metrics = offeredMetrics(results);
    metrics.removeIf([&](Metric metric) { return m_session.isImported() && !anyCellHas(results, metric); });
    // Of the usual metrics, a conversation has only some.
    metrics.removeIf([&](Metric metric) { return plan().playsConversations() && !anyCellHas(results, metric); });
    // Quality is offered before its first figure, so that it can be watched from the start.
    for (const Metric metric : {Metric::Top1, Metric::Kl}) {
        if (plan().scoresQuality() && !m_session.isImported() && !metrics.contains(metric))
            metrics << metric;
    }
    // The shown metric stays in the menu even if its last trial has just been excluded.
    if (!metrics.contains(m_slice.figure))
        metrics << m_slice.figure;
    return metrics;
}

QList<Mode> SweepDocument::modes() const
{
    return plannedOrMeasured(plan().modes, m_session, &CellKey::mode);
}

QList<int> SweepDocument::concurrencies() const
{
    return plannedOrMeasured(plan().concurrency, m_session, &CellKey::concurrency);
}

const RowResult* SweepDocument::result(const QString& row) const
{
    return m_session.rowRevision(row) > 0 ? &m_session.result(row) : nullptr;
}

const CellResult* SweepDocument::cell(const CellKey& key) const
{
    return result(key.row) ? m_session.cell(key) : nullptr;
}

ModelLabel SweepDocument::labelOf(const RowSpec& row) const
{
    const RowResult* known = result(row.key);
    ModelLabel label = rowLabel(row, known ? known->visit.get() : nullptr);
    if (label.model.isEmpty())
        label.model = row.server;
    return label;
}

QString SweepDocument::modelNameOf(const RowSpec& row) const
{
    const RowResult* known = result(row.key);
    return known && !known->given.model.isEmpty() ? known->given.model : labelOf(row).model;
}

SweepDocument::Slice SweepDocument::slice() const
{
    Slice slice = m_slice;
    if (!plan().modes.contains(slice.mode) && !modes().contains(slice.mode))
        slice.mode = modes().value(0);
    if (!plan().concurrency.contains(slice.concurrency) && !concurrencies().contains(slice.concurrency))
        slice.concurrency = concurrencies().value(0, 1);
    if (scores(slice.mode))
        slice.concurrency = 1;
    return slice;
}

std::optional<CellKey> SweepDocument::selectedCell() const
{
    if (!m_spot || (!plan().row(m_spot->row) && !result(m_spot->row)) || !tiers().contains(m_spot->tier))
        return std::nullopt;
    return keyOf(*m_spot);
}

void SweepDocument::resetDraft(Plan plan, bool fromFile)
{
    plan.assignRowKeys();
    m_draft = PlanHistory({std::move(plan), fromFile});
    announce();
}

void SweepDocument::replaceDraft(const QString& label, Plan plan, bool fromFile)
{
    plan.assignRowKeys();
    if (plan != draft().plan)
        m_draft.push({std::move(plan), fromFile, label});
    showDraft();
}

void SweepDocument::showDraft()
{
    setAdditionsAside();
    startOver({}, {}, State::Draft);
}

void SweepDocument::showSession(Session session, const QString& path, State state)
{
    setAdditionsAside();
    const Additions kept = m_additions.take(path);
    const bool stillFit = state == State::Saved && !kept.storedPlan.rows.isEmpty() && kept.storedPlan == session.plan();
    m_revision = stillFit ? kept.history : PlanHistory({session.plan(), true});
    startOver(std::move(session), path, state);
}

void SweepDocument::beginRun(const QString& path)
{
    m_revision = PlanHistory(PlanHistory::Step(history().now()));
    if (m_state == State::Draft)
        return startOver({}, path, State::Running);
    m_following = true;
    setState(State::Running);
}

void SweepDocument::setState(State state)
{
    m_state = state;
    m_progress = {};
    announce();
    emit progressChanged();
}

void SweepDocument::apply(const Record& record)
{
    m_session.apply(record);
    if (std::holds_alternative<PlanRecord>(record.body) && withoutSecrets(plan()) != m_session.plan())
        m_revision = PlanHistory({m_session.plan(), true});
    const auto* trial = std::get_if<TrialRecord>(&record.body);
    if (trial && trial->role == Role::Measure && m_following)
        m_spot = GridSpot{trial->cell.row, trial->cell.context};
    if (const auto* passage = std::get_if<PassageRecord>(&record.body); passage && m_following)
        m_spot = GridSpot{passage->cell.row, passage->cell.context};
    if (!m_announcement.isActive())
        m_announcement.start();
}

void SweepDocument::setProgress(Progress progress)
{
    m_progress = std::move(progress);
    emit progressChanged();
}

void SweepDocument::setCatalogue(Catalogue catalogue)
{
    m_catalogue = std::move(catalogue);
    announce();
}

void SweepDocument::setPredictedTiers(QList<int> tiers)
{
    m_predictedTiers = std::move(tiers);
    announce();
}

Result<> SweepDocument::allows(const Plan& edited) const
{
    if (isEditable())
        return checkEdit(m_session, edited);
    return Error{m_state == State::ReadOnly ? "This session cannot be changed." : "This sweep is running.",
                 "Edit a copy of the plan instead."};
}

bool SweepDocument::edit(const QString& label, Result<Plan> edited)
{
    if (edited && *edited == plan())
        return true;
    if (const Result<> allowed = edited ? allows(*edited) : edited.error(); !allowed) {
        emit refused(allowed.error());
        // The control that made the edit still shows it, so the views are told to show the plan again.
        announce();
        return false;
    }
    // A new row must not reuse a key that the session has seen, or it would inherit that row's trials.
    const qsizetype count = edited->rows.size();
    edited->rows << m_session.rows();
    edited->assignRowKeys();
    edited->rows.resize(count);
    editedHistory().push({std::move(*edited), history().now().fromFile, label});
    announce();
    return true;
}

void SweepDocument::undo()
{
    editedHistory().undo();
    announce();
}

void SweepDocument::redo()
{
    editedHistory().redo();
    announce();
}

void SweepDocument::setSlice(Slice slice)
{
    // Figures of quality are in cells of their own, so whichever of metric and mode was chosen takes the other along.
    if (const QList<Mode> held = modes(); isQuality(slice.figure) != scores(slice.mode)) {
        const auto fitting = std::ranges::find(held, isQuality(slice.figure), scores);
        if (slice.figure != m_slice.figure && fitting != held.end())
            slice.mode = *fitting;
        else
            slice.figure = scores(slice.mode) ? bestQualityMetric() : Metric::Decode;
    }
    m_slice = slice;
    m_trial = 0;
    emit selectionChanged();
}

void SweepDocument::selectCell(const CellKey& cell)
{
    if (!std::exchange(m_following, false) && selectedCell() == cell)
        return;
    m_spot = GridSpot{cell.row, cell.context};
    setSlice({m_slice.figure, cell.mode, cell.concurrency});
}

void SweepDocument::selectTrial(qint64 number)
{
    m_following = false;
    m_trial = number;
    emit selectionChanged();
}

void SweepDocument::unpickCell()
{
    m_following = true;
    m_trial = 0;
    emit selectionChanged();
}

void SweepDocument::startOver(Session session, const QString& path, State state)
{
    m_session = std::move(session);
    m_path = path;
    m_state = state;
    m_progress = {};
    m_predictedTiers.clear();
    m_spot.reset();
    m_trial = 0;
    m_following = true;
    if (const CellResult* first = firstMeasured(m_session))
        m_spot = GridSpot{first->key.row, first->key.context};
    m_slice = firstSlice();
    m_kindOfPlan = {isCold(plan()), plan().workload()};
    emit replaced();
    setState(state);
}

Metric SweepDocument::bestQualityMetric() const
{
    const auto results = m_session.results();
    for (const Metric metric : {Metric::Top1, Metric::Kl, Metric::Perplexity}) {
        if (anyCellHas({results.begin(), results.end()}, metric))
            return metric;
    }
    return Metric::Top1;
}

SweepDocument::Slice SweepDocument::firstSlice() const
{
    // Cold starts and follow-ups are measured for the time to the first token, and so is a ladder of streams at one
    // tier.
    const bool isLadder = concurrencies().size() > 1 && tiers().size() == 1 && !m_session.isImported();
    Slice first{isCold(plan()) || isLadder || plan().modes.contains(Mode::FollowUp) ? Metric::Ttft : Metric::Decode,
                isCold(plan()) ? Mode::ColdStart : baselineMode};
    if (!isCold(plan()) && plan().modes.contains(Mode::OnePass) && !plan().modes.contains(baselineMode))
        first = {Metric::Decode, Mode::OnePass};
    if (plan().workload() == WorkloadKind::Agent)
        first = {concurrencies().size() > 1 ? Metric::Ttft : Metric::PlayTime, Mode::Agent};
    else if (plan().workload() == WorkloadKind::CacheAudit)
        first = {Metric::Lost, Mode::CacheAudit};
    else if (plan().scoresQuality() && (!m_session.isImported() || plan().modes.size() == 1))
        return {bestQualityMetric(), Mode::Quality};
    if (plan().tune)
        first.figure = metricOf(plan().tune->goal);
    if (m_session.isImported()) {
        const auto results = m_session.results();
        const QList<Metric> liked =
            QList{first.figure, Metric::Decode, Metric::Aggregate, Metric::Prefill} + allMetrics();
        const auto held = std::find_if(liked.begin(), liked.end(), [&](Metric metric) {
            return anyCellHas({results.begin(), results.end()}, metric);
        });
        first.figure = held == liked.end() ? first.figure : *held;
    }
    return first;
}

void SweepDocument::setAdditionsAside()
{
    if (m_state == State::Saved && plan() != m_session.plan())
        m_additions[m_path] = {m_session.plan(), m_revision};
}

void SweepDocument::announce()
{
    m_announcement.stop();
    // A switch, a preset and Undo can each turn the plan from warm to cold, or to another workload.
    if (const std::pair kind(isCold(plan()), plan().workload()); std::exchange(m_kindOfPlan, kind) != kind)
        m_slice = firstSlice();
    emit changed();
}

} // namespace twinbench
