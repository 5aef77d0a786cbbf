#include "app/runner/resolve_rows.h"

#include "app/async/spawn.h"
#include "app/host/machine.h"
#include "app/process/tool_process.h"
#include "app/runner/row_target.h"
#include "models/plan/plan_check.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

/// llama-server's version, spelled as its /props would. No other server is asked, since an unknown program may take
/// --version for anything.
Task<QString> llamaVersion(QString program)
{
    static const QRegularExpression printed(R"(version: (\S+) \((\w+)\))");
    if (!program.endsWith("llama-server"))
        co_return QString();
    const QStringList command{program, "--version"};
    const ProcessOptions options = toolOptions();
    const CommandOutput output = co_await runGuarded(command, 30'000, options);
    const auto match = printed.match(QString::fromUtf8(output.bytes));
    co_return match.hasMatch() ? 'b' + match.captured(1) + '-' + match.captured(2) : QString();
}

Task<QList<ResolvedRow>> resolveAll(Plan plan, TextMap apiKeys)
{
    TimingThread thread;
    const Result<> checked = checkPlan(plan);
    const WriteAnnouncer nobodyToTell;
    const MachineIdentity machine = thisMachine();
    TextMap versions;
    QList<ResolvedRow> rows;
    for (const RowSpec& row : std::as_const(plan.rows)) {
        Result<RowTarget> target = RowTarget();
        if (checked)
            target = co_await findTarget(thread, plan, row, apiKeys, machine, nobodyToTell);
        if (!checked || !target) {
            rows << ResolvedRow{.row = row.key, .error = checked ? target.error() : checked.error()};
            continue;
        }
        const QString program = target->command.arguments.value(0);
        if (!versions.contains(program))
            versions[program] = co_await llamaVersion(program);
        rows << ResolvedRow{row.key,
                            {row.model.isEmpty() ? target->model.label.model : row.model,
                             row.quant.isEmpty() ? target->model.label.quant : row.quant},
                            target->model.bytes,
                            target->files ? sampledDigest(target->files->weights) : QString(),
                            program.isEmpty() ? target->serverVersion : versions[program]};
    }
    co_return rows;
}

} // namespace

void resolveRows(const Plan& plan, const TextMap& apiKeys, QObject* context,
                 std::function<void(QList<ResolvedRow>)> done)
{
    spawn(resolveAll(plan, apiKeys), context, std::move(done));
}

} // namespace twinbench
