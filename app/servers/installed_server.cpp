#include "app/servers/installed_server.h"

#include "app/async/spawn.h"
#include "app/process/programs.h"
#include "app/process/tool_process.h"
#include "app/servers/discovery.h"
#include "models/common/text.h"

namespace twinbench {
namespace {

Task<Result<InstalledServer>> askForHelp(Plan plan)
{
    // On a Mac, a new build of llama-server compiles its shaders before it prints anything.
    constexpr qint64 helpMs = 60'000;
    QStringList command = helpCommandOf(plan);
    if (command.isEmpty())
        co_return InstalledServer();
    const auto program =
        findProgram(command.first().contains('/') ? plan.absolutePath(command.first()) : command.first());
    if (!program)
        co_return program.error();
    command.first() = *program;
    const CommandOutput output = co_await runGuarded(command, helpMs, toolOptions());
    if (!output.exit || !output.exit->succeeded()) {
        co_return Error{text("%1 did not list its settings when asked with --help.", oneLine(*program, 200)),
                        "Check that it runs, or name the settings to try, with vary in a plan."};
    }
    co_return InstalledServer{.help = QString::fromUtf8(output.bytes)};
}

} // namespace

void askInstalledServer(const Plan& plan, const QString& apiKey, QObject* context,
                        const std::function<void(Result<InstalledServer>)>& done)
{
    const ServerSpec server = plan.serverOf(plan.rows.first());
    if (server.isLaunched())
        return spawn(askForHelp(plan), context, done);
    describeServer(server.url, apiKey, context, [done](const Result<FoundServer>& found) {
        done(found ? Result<InstalledServer>(InstalledServer{.dialect = found->dialect}) : found.error());
    });
}

} // namespace twinbench
