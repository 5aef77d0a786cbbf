#include "ui/sweep/plan_bar.h"

#include "models/common/text.h"
#include "models/editor/launch_words.h"
#include "models/editor/presets.h"
#include "models/plan/spelling.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/dialogs/model_picker.h"
#include "ui/dialogs/plan_dialogs.h"

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>

namespace twinbench {
namespace {

QPushButton* presetButton(SweepDocument& document)
{
    auto* button = new QPushButton("Presets");
    auto* menu = new QMenu(button);
    for (const Preset& preset : presets()) {
        menu->addAction(preset.name + " — " + preset.description, &document,
                        [&document, preset] { document.edit(preset.name, withPreset(document.plan(), preset)); });
    }
    QMenu* tiers = menu->addMenu("Add One Tier");
    menu->insertSeparator(tiers->menuAction());
    for (int tier = 256; tier <= 256 * 1024; tier *= 2) {
        tiers->addAction(tierText(tier), &document, [&document, tier] {
            document.edit("Add Tier", withTypedTiers(document.plan(), tierText(tier)));
        });
    }
    button->setMenu(menu);
    return button;
}

} // namespace

PlanBar::PlanBar(SweepDocument& document)
    : m_document(document), m_tier(new QLineEdit), m_temperature(new Segments("Warm or cold", {"Warm", "Cold"})),
      m_evict(new QCheckBox("Read from Disk")), m_explanation(quietLabel()), m_controls(new QWidget)
{
    QAction* addModels = addAction("Add Models…", Qt::CTRL | Qt::SHIFT | Qt::Key_M, this, [this] { pickModels(); });
    addAction("Add Tier", Qt::CTRL | Qt::Key_T, m_tier, [this] {
        emit wanted();
        m_tier->setFocus();
    });
    QAction* options = addAction("Options…", Qt::CTRL | Qt::ALT | Qt::Key_Comma, this,
                                 [this] { openOptionsDialog(this, m_document); });
    // Because of its name, macOS would move this action to the application menu as Preferences.
    options->setMenuRole(QAction::NoRole);
    options->setToolTip("Trials, launches, order, output length, streams or agents, and limits");
    m_evict->setToolTip("Drop the weights from the page cache before each launch, as after a reboot.");
    m_gridControls = {buttonFor(addModels), tierField(), presetButton(document)};
    QBoxLayout* controls =
        across({m_gridControls[0], m_gridControls[1], m_gridControls[2], buttonFor(options), BoxItem::space()});
    for (const Mode mode : allModes) {
        if (modeInfo(mode).checkBox && !scores(mode))
            controls->addWidget(modeBox(mode));
    }
    controls->addWidget(m_evict);
    controls->addWidget(m_temperature);
    m_controls->setLayout(controls);
    // Quality goes with warm and cold alike, so it stands apart from their boxes.
    setLayout(down({m_controls, across({{m_explanation, 1}, modeBox(Mode::Quality)})}, 6, {16, 4, 16, 4}));

    connect(m_temperature, &Segments::currentChanged, this, [this](int cold) {
        Plan plan = withCold(m_document.plan(), cold);
        // Switching between Warm and Cold must not remove the modes that the session has already planned.
        for (const Mode mode :
             m_document.session().runs().isEmpty() ? QList<Mode>() : m_document.session().plan().modes)
            plan = withMode(plan, mode, true);
        if (m_document.edit(cold ? "Choose Cold" : "Choose Warm", plan))
            m_document.setSlice({cold ? Metric::Ttft : Metric::Decode, cold ? Mode::ColdStart : baselineMode,
                                 m_document.slice().concurrency});
        refresh();
    });
    connect(m_evict, &QCheckBox::clicked, this,
            [this](bool evict) { m_document.edit("Read from Disk", withEviction(m_document.plan(), evict)); });
    connect(&document, &SweepDocument::changed, this, &PlanBar::refresh);
    connect(&document, &SweepDocument::selectionChanged, this, &PlanBar::refresh);
    refresh();
}

void PlanBar::pickModels(const QString& search)
{
    auto* picker = new ModelPicker(this, m_document, search);
    if (search.isEmpty() && m_document.plan().rows.isEmpty())
        picker->suggest();
    connect(picker, &ModelPicker::pathChosen, this, &PlanBar::modelPathChosen);
    connect(picker, &QDialog::accepted, this, &PlanBar::modelsAdded);
}

QWidget* PlanBar::tierField()
{
    m_tier->setAccessibleName("Add tier");
    m_tier->setPlaceholderText("Add tier: 48K");
    m_tier->setToolTip("Type a prompt length or several, such as 4K, 48K, and press Return.");
    m_tier->setFixedWidth(fontMetrics().horizontalAdvance(m_tier->placeholderText()) + 28);
    connect(m_tier, &QLineEdit::returnPressed, this, [this] {
        if (m_document.edit("Add Tier", withTypedTiers(m_document.plan(), m_tier->text())))
            m_tier->clear();
    });
    return m_tier;
}

QCheckBox* PlanBar::modeBox(Mode mode)
{
    const QString title = modeInfo(mode).checkBox;
    auto* box = new QCheckBox(title);
    box->setToolTip(modeInfo(mode).checkBoxTip);
    m_modes.append({box, mode});
    connect(box, &QCheckBox::clicked, this,
            [this, title, mode](bool on) { m_document.edit(title, withMode(m_document.plan(), mode, on)); });
    return box;
}

void PlanBar::refresh()
{
    const Plan& plan = m_document.plan();
    const bool cold = isCold(plan);
    const QSignalBlocker quiet(m_temperature);
    m_temperature->setCurrentIndex(cold);
    for (const auto& [box, mode] : std::as_const(m_modes)) {
        const bool planned = plan.modes.contains(mode);
        box->setChecked(planned);
        box->setEnabled(plan.modes != QList{mode} && m_document.isEditable());
        // A plan from a file may mix warm and cold modes, so the box of a planned mode is always shown. One pass is
        // chosen as a preset, and the two boxes then offer the way back.
        const bool hasPass = plan.modes.contains(Mode::OnePass);
        box->setVisible(
            !plan.playsConversations() && !plan.tune &&
            (modeInfo(mode).isBaseline() ? cold || hasPass : planned || scores(mode) || (!cold && !climbs(mode))));
        if (modeInfo(mode).isBaseline())
            box->setText(cold ? modeInfo(mode).checkBox : "New Prompts");
    }
    m_temperature->setVisible(!plan.playsConversations() && !plan.tune);
    // A search is of one model at one context.
    for (QWidget* control : std::as_const(m_gridControls))
        control->setVisible(!plan.tune);
    m_evict->setVisible(cold);
    m_evict->setChecked(
        std::any_of(plan.rows.begin(), plan.rows.end(), [](const RowSpec& row) { return row.setup.evict; }));
    m_controls->setEnabled(m_document.isEditable());
    for (QAction* action : actions())
        action->setEnabled(m_document.isEditable());
    // It explains the mode that the grid shows, since it stands right above that mode's figures.
    const Mode shown = m_document.slice().mode;
    m_explanation->setText(
        plan.tune ? "A search for settings: the first row is the baseline, and the others are held against it."
                  : text("%1 %2", modeInfo(shown).hint, trialsText(plan, shown)));
}

} // namespace twinbench
