#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "models/editor/plan_edits.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"
#include "ui/compare/compare_view.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/sweep/sweep_page.h"

#include <QApplication>
#include <QLabel>
#include <QListView>
#include <QTest>

#include <algorithm>

namespace twinbench::test {

/// The sidebar, and what the window keeps about the sessions in it.
class SidebarTest : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowFixture> m_app;

    QListView& list() const { return named<QListView>(m_app->window(), "Sessions"); }
    QModelIndex entry(const QString& path) const { return qobject_cast<LibraryModel*>(list().model())->indexOf(path); }
    QString detail(const QString& path) const { return entry(path).data(LibraryModel::DetailRole).toString(); }

    QString addSession(const QString& machine, const TwinSpeeds& speeds = {}) const
    {
        SessionBuilder builder =
            twinSession(uncachedPlanOf({"alpha-7b-Q4_K_M", "beta-3b-Q8_0"}, {1024}), machine, speeds);
        builder.add(EndRecord{});
        QString path = m_app->write("sessions/" + machine + ".twinbench", builder.bytes());
        waitUntil([&] { return entry(path).isValid(); }, "the new file");
        return path;
    }

    bool comparisonSays(const QString& words) const
    {
        const QList<QLabel*> labels = m_app->window().findChild<CompareView*>()->findChildren<QLabel*>();
        return std::any_of(labels.begin(), labels.end(),
                           [&](const QLabel* label) { return label->isVisible() && label->text().contains(words); });
    }

private slots:
    void init() { m_app = std::make_unique<WindowFixture>(); }
    void cleanup() { m_app.reset(); }

    void selectingTwoComparesThemByKeyboard()
    {
        const QString slow = addSession("studio-b", {.decodeTps = 10, .hoursLater = 1});
        const QString fast = addSession("studio-a", {.hoursLater = 2});
        m_app->trigger("Search Sessions");
        QTest::keyClicks(QApplication::focusWidget(), "alpha");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Down);
        waitUntil([&] { return m_app->document().path() == fast; }, "the first match");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Down, Qt::ShiftModifier);
        waitUntil([&] { return comparisonSays("slower"); }, "the comparison");
        QCOMPARE(list().selectionModel()->selectedIndexes().size(), 2);

        QTest::mouseClick(list().viewport(), Qt::LeftButton, {}, list().visualRect(entry(slow)).center());
        waitUntil([&] { return m_app->document().path() == slow; }, "the second session");
        QVERIFY(m_app->window().sweepPage().isVisible());
    }

    void aSessionThatAnotherProgramWritesIsRunning()
    {
        const QString path = m_app->write("sessions/s.twinbench", SessionBuilder(planOf({"alpha"}, {1024})).bytes());
        auto writer = SessionFile::open(path);
        waitUntil([&] { return detail(path).startsWith("Running"); }, "the writer to be seen");
        writer->reset();
        waitUntil([&] { return detail(path).startsWith("Unfinished"); }, "the writer to leave");
    }

    void additionsOutlastQuittingAndLeaveTheFileAlone()
    {
        const QString path = addSession("studio-a");
        const QByteArray measured = *readFile(path, 1 << 20);
        m_app->open(path);
        m_app->document().edit("Add Tier", withTypedTiers(m_app->document().plan(), "8K"));
        m_app->restart();
        m_app->open(path);
        QCOMPARE(m_app->document().plan().contexts, QList({1024, 8192}));
        QVERIFY(m_app->action("Resume").isEnabled());
        QCOMPARE(*readFile(path, 1 << 20), measured);

        m_app->document().undo();
        m_app->restart();
        m_app->open(path);
        QCOMPARE(m_app->document().plan().contexts, QList({1024}));
    }

    void newNamesAreCheckedKeptAndFound()
    {
        const QString path = addSession("studio-a");
        m_app->open(path);
        m_app->trigger("Rename Models, Servers and Machines…");
        const FormDialog& dialog = m_app->dialog("Rename Models, Servers and Machines");
        type(dialog, "Model alpha-7b", "beta-3b");
        type(dialog, "Machine studio-a", "Big Mac");
        click(dialog, "Rename");
        QVERIFY(dialog.problem().contains("would both be called"));
        type(dialog, "Model alpha-7b", "Falcon");
        click(dialog, "Rename");
        waitUntil([&] { return m_app->document().session().machineName() == "Big Mac"; }, "the new names");
        waitUntil([&] { return detail(path).endsWith("Big Mac"); }, "the sidebar");

        m_app->restart();
        type(m_app->window(), "Search sessions", "falcon");
        QVERIFY(entry(path).isValid());
        m_app->open(path);
        QCOMPARE(m_app->document().session().result("r1").title(), "Falcon Q4_K_M");
    }

    void anExampleIsRenamedInACopy()
    {
        m_app->open(":/examples/2-cold-starts.twinbench");
        m_app->trigger("Rename Models, Servers and Machines…");
        const FormDialog& dialog = m_app->dialog("Rename Models, Servers and Machines");
        type(dialog, "Machine linux-vm", "A small VM");
        click(dialog, "Save a Copy to the Library");
        waitUntil([&] { return m_app->document().session().machineName() == "A small VM"; }, "the copy");
        QVERIFY(m_app->document().path().startsWith(libraryFolder()));
    }
};

TWINBENCH_SUITE(SidebarTest)

} // namespace twinbench::test

#include "sidebar_test.moc"
