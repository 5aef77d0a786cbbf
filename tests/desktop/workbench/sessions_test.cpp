#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "models/display/table_formats.h"
#include "models/views/session_tables.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"
#include "ui/common/segments.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/sweep_page.h"
#include "ui/tables/table_view.h"

#include <QApplication>
#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QListView>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QTest>
#include <QTextEdit>

using namespace twinbench;
using namespace twinbench::test;

namespace {

SessionBuilder finishedSession(const QString& name, const QString& machine = "studio-a")
{
    Plan plan = planOf({"alpha-7b-Q4_K_M", "alpha-7b-Q8_0"}, {1024, 4096});
    plan.name = name;
    SessionBuilder builder(plan, machine);
    for (int trial = 0; trial < 3; ++trial) {
        for (const RowSpec& row : plan.rows) {
            for (const int tier : plan.contexts) {
                const double pace = row.key == "r1" ? 1 : 2;
                builder.addTrial(trialOf({row.key, tier}, pace * tier + trial, 100 / pace));
                builder.addTrial(trialOf({row.key, tier, Mode::Cached}, 32, 100 / pace));
            }
        }
    }
    builder.add(EndRecord{});
    return builder;
}

} // namespace

class SessionsInTheWindow : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowFixture> m_app;

    QString evidence() const { return named<QTextEdit>(m_app->window(), "Evidence").toPlainText(); }

    QStringList listed() const
    {
        const QAbstractItemModel* model = named<QListView>(m_app->window(), "Sessions").model();
        QStringList names;
        for (int row = 1; row < model->rowCount(); ++row) {
            if (!model->index(row, 0).data(LibraryModel::PathRole).toString().startsWith(':'))
                names << model->index(row, 0).data().toString();
        }
        return names;
    }

    static void clickRow(QAbstractItemView& view, int row)
    {
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(view.model()->index(row, 0)).center());
    }

private slots:
    void init() { m_app = std::make_unique<WindowFixture>(); }
    void cleanup() { m_app.reset(); }

    void theLibraryIsSearchedRenamedAndTrashed()
    {
        const QString path = m_app->write("sessions/a.twinbench", finishedSession("First").bytes());
        m_app->write("sessions/b.twinbench", finishedSession("Second", "studio-b").bytes());
        waitUntil([&] { return listed().size() == 2; }, "the new files");
        type(m_app->window(), "Search sessions", "STUDIO-A q8");
        QCOMPARE(listed(), QStringList{"First"});
        clickRow(named<QListView>(m_app->window(), "Sessions"), 1);
        waitUntil([&] { return m_app->document().path() == path; }, "the session");

        m_app->trigger("Rename Session…");
        type(m_app->dialog("Rename Session"), "Name", "Before the update");
        click(m_app->dialog("Rename Session"), "Rename");
        m_app->trigger("Notes…");
        named<QPlainTextEdit>(m_app->dialog("Notes"), "Notes").setPlainText("fans blocked");
        click(m_app->dialog("Notes"), "Save");
        type(m_app->window(), "Search sessions", "fans");
        waitUntil([&] { return listed() == QStringList{"Before the update"}; }, "the name and the note");
        QTRY_COMPARE(m_app->document().name(), "Before the update");

#ifdef Q_OS_LINUX
        // Elsewhere the trash is the user's own.
        const QByteArray dataHome = qgetenv("XDG_DATA_HOME");
        qputenv("XDG_DATA_HOME", m_app->path({}).toUtf8());
        m_app->trigger("Move to Trash");
        qputenv("XDG_DATA_HOME", dataHome);
        QVERIFY(QFile::exists(m_app->path("Trash/files/a.twinbench")));
        waitUntil([&] { return listed().isEmpty(); }, "the list");
        QCOMPARE(m_app->document().state(), SweepDocument::State::Draft);
#endif
    }

    void filesOpenByDialogDropAndFinder()
    {
        const QString asked = m_app->write("asked.twinbench", finishedSession("Asked").bytes());
        m_app->chooseFile(asked, [&] { m_app->trigger("Open…"); });
        waitUntil([&] { return m_app->document().name() == "Asked"; }, "the chosen file");

        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(m_app->write("dropped copy.jsonl", finishedSession("Dropped").bytes()))});
        QDragEnterEvent enter({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&m_app->window(), &enter);
        QApplication::sendEvent(&m_app->window(), &drop);
        waitUntil([&] { return m_app->document().name() == "Dropped"; }, "the dropped file");

        QFileOpenEvent finder(asked);
        QApplication::sendEvent(qApp, &finder);
        waitUntil([&] { return m_app->document().name() == "Asked"; }, "Finder's file");
        QVERIFY(!m_app->workbench().isSweepRunning());
    }

    void aTrialIsExcludedWithAReasonAndRestored()
    {
        const QString path = m_app->write("s.twinbench", finishedSession("S").bytes());
        m_app->open(path);
        m_app->document().selectCell({"r1", 1024});
        QVERIFY2(evidence().contains("0 of 1,024 prompt tokens came from the cache"), qPrintable(evidence()));
        const auto accepted = [&] { return m_app->document().cell({"r1", 1024})->roundsAccepted; };
        click(m_app->window(), "Trials");
        QCoreApplication::processEvents();
        clickRow(named<TableView>(m_app->window(), "Trials"), 1);
        click(m_app->window(), "Exclude Trial…");
        FormDialog& dialog = m_app->dialog("Exclude Trial");
        click(dialog, "Exclude");
        QCOMPARE(dialog.problem(), "Give a reason.");
        type(dialog, "Reason", "Backup was running");
        click(dialog, "Exclude");
        waitUntil([&] { return evidence().contains("Backup was running"); }, "the exclusion");
        QCOMPARE(accepted(), 2);
        QVERIFY(toCsv(trialsTable(loadSession(path)->session)).contains("excluded,excluded-by-hand"));

        click(m_app->window(), "Undo Exclusion");
        waitUntil([&] { return accepted() == 3; }, "the undo");
    }

    void additionsToASessionOutlastALookAtAnother()
    {
        const QString path = m_app->write("s.twinbench", finishedSession("S").bytes());
        m_app->open(path);
        named<Segments>(m_app->window(), "Warm or cold").setCurrentIndex(1);
        QCOMPARE(m_app->document().plan().modes, QList({Mode::Uncached, Mode::Cached, Mode::ColdStart}));
        // Warm figures must not stand under the word Cold.
        QCOMPARE(m_app->grid().model()->index(0, GridModel::FirstTierColumn).data(), "");
        const Plan extended = m_app->document().plan();
        m_app->workbench().showSession({});
        m_app->open(path);
        QCOMPARE(m_app->document().plan(), extended);
    }

    void damagedAndNewerFilesSaySoAndStayAsTheyAre()
    {
        const QByteArray torn = finishedSession("Torn").bytes().chopped(300);
        const QString path = m_app->write("torn.twinbench", torn);
        m_app->open(path);
        QVERIFY(m_app->banner("Warning").contains("cut off"));
        QVERIFY(m_app->banner("State").contains("interrupted after 23 of 24"));
        m_app->workbench().openFile(m_app->write("new.twinbench", "{\"format\":\"twinbench-session/2\"}\n"));
        QVERIFY(m_app->takeProblem().contains("newer format"));
        QCOMPARE(m_app->document().path(), path);
        QCOMPARE(*readFile(path, 1 << 20), torn);
    }

    void anotherWritersSessionIsWatchedAndNotWritten()
    {
        const QString path = m_app->write("s.twinbench", SessionBuilder(planOf({"alpha"}, {1024})).bytes());
        auto writer = SessionFile::open(path);
        m_app->open(path);
        QVERIFY(m_app->banner("State").contains("Another Twinbench"));
        QVERIFY(!m_app->action("Resume").isEnabled());
        QVERIFY(!m_app->action("Rename Session…").isEnabled());
        TrialRecord trial = trialOf({"r1", 1024}, 500);
        trial.trial = 1;
        QVERIFY((*writer)->append({trial}));
        const auto shown = [&] { return m_app->grid().model()->index(0, GridModel::FirstTierColumn).data(); };
        waitUntil([&] { return shown() == "100"; }, "the new trial");
        writer->reset();
        waitUntil([&] { return m_app->action("Resume").isEnabled(); }, "the writer to leave");
    }

    void aLongerRunCopiedOverTheOpenOneIsNotPooledWithIt()
    {
        const Plan plan = uncachedPlanOf({"m"}, {1024});
        m_app->open(m_app->write("s.twinbench", twinSession(plan, "a", {.decodeTps = 30, .trials = 3}).bytes()));
        const SessionBuilder longer = twinSession(plan, "b", {.decodeTps = 60, .trials = 9});
        m_app->write("s.twinbench", longer.bytes());
        waitUntil([&] { return m_app->document().session().machine().name == "b"; }, "the other run");
        waitUntil([&] { return m_app->document().cell({"r1", 1024})->roundsAccepted == 9; }, "all its trials");
        QVERIFY(m_app->document().cell({"r1", 1024})->decodeTps == longer.cell({"r1", 1024}).decodeTps);
    }

    void namesAreNeverMarkup()
    {
        const QString markup = "<h1>big</h1><img src=x>";
        Plan plan = uncachedPlanOf({"m"}, {1024});
        plan.name = plan.rows[0].model = markup;
        SessionBuilder builder = twinSession(plan, markup);
        builder.add(ServerRecord{.row = "r1", .version = markup});
        builder.addTrial(trialOf({"r1", 1024}, 100));
        m_app->open(m_app->write("s.twinbench", builder.bytes()));
        m_app->document().selectCell({"r1", 1024});
        QVERIFY(evidence().contains(markup));
        int labels = 0;
        for (const QLabel* label : m_app->window().findChildren<QLabel*>()) {
            if (label->text().contains(markup)) {
                QCOMPARE(label->textFormat(), Qt::PlainText);
                ++labels;
            }
        }
        QVERIFY(labels >= 3);
    }

    void examplesOpenAndSayWhereTheyWereRecorded()
    {
        int examples = 0;
        for (const SessionEntry& entry : m_app->workbench().librarySessions()) {
            m_app->open(entry.path);
            QVERIFY(entry.example);
            QVERIFY(entry.finished);
            QVERIFY(m_app->banner("State").contains(
                m_app->document().session().isImported() ? "Published by guruswami-ai" : "Recorded on"));
            QCOMPARE(m_app->banner("Warning"), "");
            QVERIFY(!m_app->action("Move to Trash").isEnabled());
            QVERIFY(!headingsOf(m_app->picture()).title.isEmpty());
            ++examples;
        }
        QVERIFY(examples >= 2);
        const Plan plan = m_app->document().plan();
        click(m_app->window(), "Edit a Copy");
        QCOMPARE(m_app->document().state(), SweepDocument::State::Draft);
        QCOMPARE(m_app->document().plan().rows, plan.rows);
    }
};

TWINBENCH_SUITE(SessionsInTheWindow)
#include "sessions_test.moc"
