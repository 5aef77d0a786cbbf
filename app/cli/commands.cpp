#include "app/cli/commands.h"

#include "app/cli/command_list.h"
#include "app/process/guard.h"
#include "models/common/text.h"

#include <QApplication>
#include <QFileInfo>
#include <QLoggingCategory>

namespace twinbench {
namespace {

QStringList shownCommandNames()
{
    QStringList names;
    for (const Command& command : allCommands()) {
        if (*command.summary != '\0')
            names << command.name;
    }
    return names;
}

QByteArray overview()
{
    QString help = "Twinbench measures local LLM servers and shows its evidence for every number.\n\n"
                   "Usage: twinbench [FILE...]          open the window\n"
                   "       twinbench COMMAND [options]  needs no display\n\nCommands:\n";
    for (const Command& command : allCommands()) {
        if (*command.summary != '\0')
            help += text("  %1%2\n", QString(command.name).leftJustified(10), command.summary);
    }
    help += "\n“twinbench COMMAND --help” lists a command's options; --version prints the version.\n"
            "Exit code 0: done. 1: done, but a cell failed or a gate tripped. 2: could not start.\n";
    return help.toUtf8();
}

int execute(const Command& command, int& argc, char** argv)
{
    // On Linux, Qt would run its event loops through GLib, which only desktop themes need, and which costs CPU time on
    // every wake-up.
    qputenv("QT_NO_GLIB", "1");
    auto application = std::make_unique<QCoreApplication>(argc, argv);
    QCommandLineParser parser;
    parser.setApplicationDescription(command.summary);
    parser.addOption({{"h", "help"}, "Show this help."});
    command.declare(parser);
    QStringList arguments = QCoreApplication::arguments();
    arguments.removeAt(1);
    if (!parser.parse(arguments))
        return refuse({parser.errorText(), text("See “twinbench %1 --help”.", command.name)});
    if (parser.isSet("help")) {
        const QString help = parser.helpText();
        printResult(text("Usage: twinbench %1 %2", command.name, help.mid(help.indexOf("[options]"))).toUtf8());
        return exitCode::done;
    }
    // Qt is shown none of the arguments, since it takes some, such as --title, for its own.
    int programOnly = 1;
    if (command.paints && command.paints(parser)) {
        application.reset();
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qunsetenv("QT_QPA_PLATFORMTHEME");
        // Without a desktop session Qt warns of folders that drawing does not need.
        QLoggingCategory::setFilterRules("default.warning=false");
        const QApplication painting(programOnly, argv);
        // On macOS Qt warns that it took a while to look for "Sans Serif", a font that its own offscreen theme names.
        QLoggingCategory::setFilterRules("qt.qpa.fonts.warning=false");
        return command.run(parser);
    }
    return command.run(parser);
}

} // namespace

std::optional<int> runCommandLine(int& argc, char** argv)
{
    const QString first = argc > 1 ? QString::fromLocal8Bit(argv[1]) : QString();
    if (first == "--help" || first == "-h" || first == "help") {
        printResult(overview());
        return exitCode::done;
    }
    if (first == "--version" || first == "-v") {
        printResult("twinbench " TWINBENCH_VERSION "\n");
        return exitCode::done;
    }
    if (first == "guard")
        return runGuard(argv + 2);
    for (const Command& command : allCommands()) {
        if (first == command.name)
            return execute(command, argc, argv);
    }
    // Qt's own options, such as -platform, have one dash.
    const bool isForWindow = first.isEmpty() || first.contains('.') || first.contains('/') ||
                             QFileInfo::exists(first) || first.startsWith('-');
    if (isForWindow && !first.startsWith("--"))
        return std::nullopt;
    const auto meant = nearestWord(first, shownCommandNames());
    return refuse({text("“%1” is neither a command nor a file.", oneLine(first, 60)),
                   meant ? text("Did you mean “%1”?", *meant) : "See “twinbench --help”."});
}

} // namespace twinbench
