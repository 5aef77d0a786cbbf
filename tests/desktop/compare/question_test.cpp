#include "app/settings/settings.h"
#include "tests/desktop/compare/compare_steps.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/sweep/sweep_page.h"

#include <QComboBox>
#include <QLabel>
#include <QSignalSpy>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class AskingWhichIsFaster : public QObject, CompareSteps {
    Q_OBJECT

    FormDialog& question() { return m_app->dialog("Is B really faster than A?"); }

    void chooseModel(const QString& side, const ScriptedServer& server)
    {
        auto& box = named<QComboBox>(question(), "Model of " + side);
        box.setCurrentIndex(box.findText(QString("port %1").arg(server.port()), Qt::MatchEndsWith));
    }

private slots:
    void init() { m_app.emplace(); }
    void cleanup() { m_app.reset(); }

    void twoEnginesRunAndTheAnswerComesByItself()
    {
        const ScriptedServer slow({.decodeTps = 500});
        const ScriptedServer fast({.decodeTps = 1500});
        m_app->workbench().settings().set(setting::addedServers, {slow.url(), fast.url()});
        m_app->restart();
        m_app->trigger("Is B Really Faster Than A?");
        chooseModel("A", slow);
        chooseModel("B", fast);
        type(question(), "Prompt lengths", "256");
        QTRY_COMPARE(named<QLabel>(question(), "Time to run").text(), "10 loads, time not known yet");
        const QSignalSpy finished(&m_app->workbench(), &PageHost::sweepFinished);
        click(question(), "Run");
        waitUntil([&] { return !finished.isEmpty(); }, "the end of the sweep");
        QTRY_VERIFY2(label("headline").contains("× faster"), qPrintable(label("headline")));
        QVERIFY2(label("caveats").contains("5 launches a side, taken in turn"), qPrintable(label("caveats")));

        const QString answer = label("headline");
        const QString path = m_app->document().path();
        find<ComparePage>()->compare({});
        m_app->restart();
        m_app->open(path);
        QVERIFY(m_app->window().sweepPage().findChild<QLabel*>("Answer")->text().startsWith(answer));
        press("Show Comparison");
        QTRY_COMPARE(label("headline"), answer);

        m_app->trigger("Is B Really Faster Than A?");
        chooseModel("B", fast);
        type(question(), "Prompt lengths", "256");
        QTRY_VERIFY(named<QLabel>(question(), "Time to run").text().contains(" to run"));
    }

    void whatCannotRunKeepsTheDialogOpen()
    {
        m_app->trigger("Is B Really Faster Than A?");
        click(question(), "Run");
        QVERIFY(question().problem().startsWith("A and B are the same."));
        type(question(), "Request fields of B", "[");
        click(question(), "Run");
        QVERIFY(question().problem().startsWith("Request fields of B: "));
        type(question(), "Request fields of B", "");
        type(question(), "Program of A", TWINBENCH_PROGRAM);
        type(question(), "Program of B", m_app->path("gone/llama-server"));
        click(question(), "Run");
        QVERIFY(question().problem().contains("gone/llama-server is not a program"));
    }
};

TWINBENCH_SUITE(AskingWhichIsFaster)
#include "question_test.moc"
