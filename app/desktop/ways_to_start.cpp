#include "app/desktop/ways_to_start.h"

#include "app/desktop/workbench.h"
#include "app/platform/paths.h"
#include "app/settings/settings.h"
#include "models/common/text.h"
#include "models/editor/first_questions.h"
#include "models/weights/reference_gguf.h"
#include "ui/window/main_window.h"
#include "ui/window/start_page.h"

#include <QDir>
#include <QMenu>

namespace twinbench {
namespace {

StartPage::Content addQuestions(Workbench& workbench, QWidget* healthPage)
{
    MainWindow& window = workbench.mainWindow();
    QMenu& menu = *window.menus().questions;
    const auto asking = [&workbench](SweepQuestion question, QAction* action) {
        QObject::connect(action, &QAction::triggered, &workbench, [&workbench, question] {
            workbench.startPlan(planToAnswer(question, workbench.catalogue()));
        });
        return action;
    };
    const QList<StartPage::Entry> cards{
        {asking(SweepQuestion::ByContext, window.commands().newSweep), "How fast is it, by context?",
         "Prefill, decode and the wait for the first token, for each model and quant."},
        {window.commands().askWhichIsFaster, "Is B really faster than A?",
         "Two builds, engines, quants or settings take turns, so that luck does not decide."},
        {asking(SweepQuestion::AgentWait, menu.addAction("How Long Will My Agent Wait?")),
         "How long will my agent wait?",
         "A coding agent's conversation turn by turn, and the time lost to reading its prompt again."},
        {asking(SweepQuestion::AgentCapacity, menu.addAction("How Many Agents Can It Carry?")),
         "How many agents can it carry?", "The most that keep to your limits, and what gives way with one more."},
        {asking(SweepQuestion::Quant, menu.addAction("Which Quant?")), "Which quant?",
         "How often each quant picks the same token as the widest, beside its speed and memory."},
        {window.commands().askWhichSettings, "Which settings?",
         "A search of the server's flags within a time budget, with the winner confirmed."}};
    menu.addAction(window.commands().askWhichSettings);
    menu.addSeparator();
    return {
        cards,
        {{asking(SweepQuestion::CacheSaving, menu.addAction("What Does the Cache Save?")), "What does the cache save?"},
         {asking(SweepQuestion::ColdStart, menu.addAction("How Long Is a Cold Start?")), "How long is a cold start?"},
         {asking(SweepQuestion::Streams, menu.addAction("How Many Streams at Once?")), "How many streams at once?"},
         {menu.addAction("Is This Machine Healthy?", &window, [&window, healthPage] { window.showPage(healthPage); }),
          "Is this machine healthy?"}}};
}

QList<StartPage::Entry> addExamples(Workbench& workbench)
{
    const MainWindow::Menus& menus = workbench.mainWindow().menus();
    auto* menu = new QMenu("Open Example", menus.file);
    menus.file->insertMenu(menus.recent->menuAction(), menu);
    const auto opening = [&](const QString& title, QStringList files) {
        for (QString& file : files)
            file.prepend(":/examples/");
        return menu->addAction(title, &workbench, [&workbench, files] { workbench.openFiles(files); });
    };
    return {{opening("Four Models on an M3 Ultra", {"0-m3-ultra.twinbench"}), "Four models on an M3 Ultra"},
            {opening("Twins Compared", {"4-twin-a.twinbench", "5-twin-b.twinbench"}),
             "Twins compared, one with a handicap"},
            {opening("A llama-server Log", {"llama-server.log"}), "A llama-server log"}};
}

bool hasOwnWork(const Settings& settings)
{
    return !settings.get(setting::lastPlan).isEmpty() || !QDir(libraryFolder()).entryList({"*.twinbench"}).isEmpty();
}

QString hardwareCheckNote()
{
    return text("A sweep on this machine begins with a hardware check, which you can skip. Without MLX, that writes a "
                "test model of %1 to the cache folder, once.",
                sizeText(referenceFileBytes({ReferenceSize::Billion, ReferenceQuant::Q4})));
}

} // namespace

void addWaysToStart(Workbench& workbench, const OtherStarts& others)
{
    MainWindow& window = workbench.mainWindow();
    StartPage::Content content = addQuestions(workbench, others.healthPage);
    content.examples = addExamples(workbench);
    content.ownFiles = {{others.importResults, "Import another tool's results…"},
                        {others.openLog, "Read a server's log…"},
                        {window.commands().open, "Open a session or a plan…"}};
    content.footnote = hardwareCheckNote();
    window.setStartPage(new StartPage(content));
    QMenu& menu = *window.menus().questions;
    menu.addSeparator();
    menu.addAction("From Another Tool's Results…", others.importResults, &QAction::trigger);
    menu.addAction("From a Server's Log…", others.openLog, &QAction::trigger);
    if (!hasOwnWork(workbench.settings()))
        window.showStartPage();
}

} // namespace twinbench
