#include "app/storage/files.h"
#include "models/editor/plan_edits.h"
#include "models/plan/default_plan.h"
#include "models/plan/spelling.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"
#include "ui/common/segments.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/dialogs/plan_dialogs.h"
#include "ui/grid/grid_painting.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/sweep_page.h"

#include <QAbstractButton>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>
#include <QSplitter>
#include <QTest>
#include <QTreeWidget>

using namespace twinbench;
using namespace twinbench::test;

namespace {

/// A word for each row: "x" where a tier is ticked, "." where not.
QString ticksOf(const Plan& plan)
{
    QStringList rows;
    for (const RowSpec& row : plan.rows) {
        rows << QString();
        for (const int tier : plan.contexts)
            rows.last() += plan.tiersOf(row).contains(tier) ? 'x' : '.';
    }
    return rows.join(' ');
}

QPoint boxCentre(const GridView& grid, int row, int column)
{
    const QModelIndex index = grid.model()->index(row, column);
    return boxRect(grid.gridModel(), index, grid.visualRect(index)).center();
}

} // namespace

class GridEditing : public QObject {
    Q_OBJECT

    static constexpr int first = GridModel::FirstTierColumn;
    std::unique_ptr<WindowFixture> m_app;

    const Plan& plan() const { return m_app->document().plan(); }

    void addTier(const QString& typed) const
    {
        type(m_app->window(), "Add tier", typed);
        QTest::keyClick(&named<QLineEdit>(m_app->window(), "Add tier"), Qt::Key_Return);
    }

private slots:
    void init()
    {
        m_app = std::make_unique<WindowFixture>();
        m_app->document().resetDraft(planOf({"alpha-7b-Q8_0", "alpha-7b-Q4_K_M", "beta-3b-F16"}, {256, 512, 1024}),
                                     false);
    }

    void cleanup() { m_app.reset(); }

    void mouseTogglesCellRowColumnAndRange()
    {
        GridView& grid = m_app->grid();
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, {}, boxCentre(grid, 0, first + 1));
        QCOMPARE(ticksOf(plan()), "x.x xxx xxx");
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, {}, boxCentre(grid, 2, 0));
        QCOMPARE(ticksOf(plan()), "x.x xxx ...");
        const auto* header = static_cast<GridHeader*>(grid.horizontalHeader());
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, header->boxRect(first + 1).center());
        QCOMPARE(ticksOf(plan()), "xxx xxx .x.");
        QTest::mousePress(grid.viewport(), Qt::LeftButton, {}, boxCentre(grid, 0, first));
        QTest::mouseMove(grid.viewport(), boxCentre(grid, 1, first + 1));
        QTest::mouseRelease(grid.viewport(), Qt::LeftButton, {}, boxCentre(grid, 1, first + 1));
        QCOMPARE(ticksOf(plan()), "..x ..x .x.");
        // Beside the box, a click only selects.
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, {}, boxCentre(grid, 2, first + 2) + QPoint(30, 0));
        QCOMPARE(ticksOf(plan()), "..x ..x .x.");
        QCOMPARE(m_app->document().selectedCell(), CellKey({"r3", 1024}));
    }

    void keysEditAndUndo()
    {
        GridView& grid = m_app->grid();
        grid.setFocus();
        grid.setCurrentIndex(grid.model()->index(0, first));
        QTest::keyClick(&grid, Qt::Key_Right, Qt::ShiftModifier);
        QTest::keyClick(&grid, Qt::Key_Space);
        QCOMPARE(ticksOf(plan()), "..x xxx xxx");
        QTest::keyClick(&grid, Qt::Key_Down);
        QTest::keyClick(&grid, Qt::Key_Backspace);
        QCOMPARE(ticksOf(plan()), "..x xxx");
        QTest::keyClick(&grid, Qt::Key_Backspace, Qt::ShiftModifier);
        QCOMPARE(plan().contexts, QList({256, 1024}));
        QTest::keyClick(&grid, Qt::Key_Z, Qt::ControlModifier);
        QTest::keyClick(&grid, Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(ticksOf(plan()), "..x xxx xxx");
        QTest::keyClick(&grid, Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        QCOMPARE(ticksOf(plan()), "..x xxx");
    }

    void tiersAreTypedAndAWrongOneIsExplained()
    {
        addTier("48k");
        QCOMPARE(plan().contexts.last(), 48 * 1024);
        addTier("lots");
        QVERIFY(m_app->banner("Refused edit").contains("lots"));
        QCOMPARE(named<QLineEdit>(m_app->window(), "Add tier").text(), "lots");
        addTier("2K, 4K");
        QCOMPARE(plan().contexts.size(), 6);
        QCOMPARE(m_app->banner("Refused edit"), "");
    }

    void pickerAddsSeveralModelsBySearch()
    {
        click(m_app->window(), "Add Models…");
        FormDialog& picker = m_app->dialog("Add Models");
        type(picker, "Search models", "reference 1b");
        auto& tree = named<QTreeWidget>(picker, "Models");
        QCOMPARE(tree.itemAt(0, 0)->text(0), "Reference 1B");
        tree.itemAt(0, 0)->setCheckState(0, Qt::Checked);
        click(picker, "Add 3 Models");
        QCOMPARE(plan().rows.size(), 6);
        QCOMPARE(plan().rows[3].id, "reference:1b:Q4_0");
        QVERIFY(plan().servers[plan().rows[3].server].isLaunched());
    }

    void tickingAModelTicksOnlyTheQuantsThatTheSearchShows()
    {
        const qsizetype before = plan().rows.size();
        click(m_app->window(), "Add Models…");
        FormDialog& picker = m_app->dialog("Add Models");
        type(picker, "Search models", "reference 1b q8");
        QTreeWidgetItem* group = named<QTreeWidget>(picker, "Models").itemAt(0, 0);
        group->setCheckState(0, Qt::Checked);
        type(picker, "Search models", "reference 1b");
        QCOMPARE(group->checkState(0), Qt::PartiallyChecked);
        click(picker, "Add 1 Model");
        QCOMPARE(plan().rows.size(), before + 1);
        QCOMPARE(plan().rows.last().id, "reference:1b:Q8_0");
    }

    void aListOfValuesBecomesARowEach()
    {
        m_app->document().resetDraft(defaultPlan(), false);
        openRowDialog(&m_app->window(), m_app->document(), copyAsNewSetup(plan().rows[0]));
        FormDialog& dialog = m_app->dialog("New Setup");
        click(dialog, "Add Row");
        QVERIFY(dialog.problem().contains("the same setup"));
        type(dialog, "Arguments", "-ub 128,256,512");
        QVERIFY(named<QLabel>(dialog, "Listed values").text().contains("3 rows"));
        click(dialog, "Add Row");
        QStringList setups;
        for (const RowSpec& row : plan().rows.mid(1, 3))
            setups << row.setup.label();
        QCOMPARE(setups, (QStringList{"-ub 128", "-ub 256", "-ub 512"}));
    }

    void copiedRowsPasteIntoAnotherPlan()
    {
        m_app->document().resetDraft(withTicks(defaultPlan(), {{"r2", 512}}, false), false);
        m_app->grid().selectAll();
        m_app->trigger("Copy Rows");
        m_app->trigger("Remove Rows");
        QVERIFY(m_app->banner("State").contains("no model"));
        QVERIFY(!m_app->action("Run").isEnabled());
        m_app->trigger("Paste");
        QCOMPARE(ticksOf(plan()), "xxx x.x xxx");
        QCOMPARE(plan().rows[0].id, defaultPlan().rows[2].id);
    }

    void aRowIsDuplicatedAsANewSetup()
    {
        m_app->document().resetDraft(defaultPlan(), false);
        m_app->grid().setCurrentIndex(m_app->grid().model()->index(2, 0));
        m_app->trigger("Duplicate as New Setup…");
        FormDialog& dialog = m_app->dialog("New Setup");
        type(dialog, "Setup name", "q8 cache");
        type(dialog, "Arguments", "-ctk 'q8_0");
        click(dialog, "Add Row");
        QVERIFY(dialog.problem().contains("not closed"));
        type(dialog, "Arguments", "-ctk q8_0");
        click(dialog, "Add Row");
        QCOMPARE(plan().rows[1].setup.args, QStringList({"-ctk", "q8_0"}));
        QCOMPARE(m_app->grid().model()->index(3, GridModel::SetupColumn).data(), "q8 cache");
        QVERIFY(!m_app->grid().isColumnHidden(GridModel::SetupColumn));
    }

    void presetsTemperatureAndOptionsChangeThePlan()
    {
        m_app->trigger("Long context — 4K to 256K, new and repeated prompts, 65 tokens");
        QCOMPARE(tierText(plan().contexts.last()), "256K");
        auto& temperature = named<Segments>(m_app->window(), "Warm or cold");
        QTest::mouseClick(&temperature, Qt::LeftButton, {}, temperature.tabRect(1).center());
        click(m_app->window(), "Also Warm");
        QCOMPARE(plan().modes, QList({Mode::Uncached, Mode::ColdStart}));

        click(m_app->window(), "Options…");
        FormDialog& options = m_app->dialog("Sweep Options");
        named<QSpinBox>(options, "Trials").setValue(5);
        type(options, "Streams", "1, 99");
        type(options, "Cool-down", "1,5 s");
        type(options, "Finish by", "7:00 am");
        click(options, "OK");
        QVERIFY(options.problem().startsWith("Streams: “99”"));
        type(options, "Streams", "4 1");
        click(options, "OK");
        QCOMPARE(plan().concurrency, QList({1, 4}));
        QCOMPARE(plan().trials, 5);
        QCOMPARE(plan().cooldownS, 1.5);
        QCOMPARE(plan().finishBy, QTime(7, 0));
    }

    void aMissingProgramDisablesRunUntilItIsLocated()
    {
        Plan launching = defaultPlan();
        launching.servers.first().launch[0] = "server-in-a-venv";
        m_app->document().resetDraft(launching, false);
        QVERIFY(!m_app->action("Run").isEnabled());
        QVERIFY(m_app->banner("State").contains("server-in-a-venv was not found"));
        QCOMPARE(m_app->grid().model()->index(0, first).data(), "no program");
        m_app->chooseFile(TWINBENCH_PROGRAM, [&] { click(m_app->window(), "Locate…"); });
        QVERIFY(m_app->action("Run").isEnabled());
        QCOMPARE(m_app->banner("State"), "");
    }

    void plansAreSavedOpenedAndRemembered()
    {
        addTier("8K");
        const Plan edited = plan();
        m_app->chooseFile(m_app->path("plan.json"), [&] { m_app->trigger("Save Plan…"); });
        QCOMPARE(loadPlan(m_app->path("plan.json"))->contexts, edited.contexts);
        addTier("16K");
        m_app->window().resize(1100, 700);
        m_app->window().findChild<QSplitter*>("sidebar")->setSizes({190, 2000});
        const int sidebar = m_app->window().findChild<QSplitter*>("sidebar")->sizes().first();
        m_app->restart();
        QCOMPARE(plan().contexts.last(), 16384);
        // A newer Qt shrinks the restored window to the small screen of the tests, which squeezes the sidebar.
        m_app->window().resize(1100, 700);
        QTRY_VERIFY(std::abs(m_app->window().findChild<QSplitter*>("sidebar")->sizes().first() - sidebar) <= 2);
        m_app->trigger("plan.json");
        QCOMPARE(plan().contexts, edited.contexts);

        m_app->workbench().openFile(m_app->write("bad.json", R"({"rows": [], "contexts": ["1K"], "trails": 3})"));
        QVERIFY(m_app->takeProblem().contains("trails"));
        QCOMPARE(plan().contexts, edited.contexts);
    }

    void everyControlHasAnAccessibleName()
    {
        int controls = 0;
        QList<QWidget*> widgets = m_app->window().sweepPage().findChildren<QWidget*>();
        for (QWidget* widget : m_app->window().findChildren<QWidget*>()) {
            if (widget->isVisible())
                widgets << widget;
        }
        for (QWidget* widget : widgets) {
            const bool inPopup = widget->window() != &m_app->window();
            if (inPopup || !(widget->focusPolicy() & Qt::TabFocus) || widget->focusProxy())
                continue;
            ++controls;
            const auto* button = qobject_cast<QAbstractButton*>(widget);
            QVERIFY2(!widget->accessibleName().isEmpty() || (button && !button->text().isEmpty()),
                     widget->metaObject()->className());
        }
        QVERIFY(controls > 20);
    }
};

TWINBENCH_SUITE(GridEditing)
#include "grid_editing_test.moc"
