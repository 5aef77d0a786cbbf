#include "app/cli/doctor_command.h"

#include "app/async/spawn.h"
#include "app/health/doctor.h"

#include <QCoreApplication>

namespace twinbench {
namespace {

int runDoctor(const QCommandLineParser&)
{
    spawn(doctorReport(), QCoreApplication::instance(), [](const QString& report) {
        printResult(report.toUtf8());
        QCoreApplication::exit(exitCode::done);
    });
    return QCoreApplication::exec();
}

} // namespace

Command doctorCommand()
{
    return {"doctor", "Print every raw reading of this machine and every tool found.", [](QCommandLineParser&) {},
            runDoctor};
}

} // namespace twinbench
