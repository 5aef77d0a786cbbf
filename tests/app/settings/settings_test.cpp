#include "app/platform/paths.h"
#include "app/settings/settings.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "models/plan/plan_json.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QFile>
#include <QTemporaryDir>
#include <QTest>

namespace twinbench::test {

class SettingsTest : public QObject {
    Q_OBJECT

    const QByteArray m_formerHome = qgetenv("TWINBENCH_HOME");
    std::optional<QTemporaryDir> m_home;

private slots:
    void init() { qputenv("TWINBENCH_HOME", m_home.emplace().path().toUtf8()); }
    void cleanup() { qputenv("TWINBENCH_HOME", m_formerHome); }

    /// The released window wrote this file, after every one of its settings had been used.
    void everyKeyOfFormatOneStillReads()
    {
        QVERIFY(QFile::copy(TWINBENCH_FIXTURES "/format-1/settings.ini", settingsFile()));
        QStringList unread = QSettings(settingsFile(), QSettings::IniFormat).allKeys();
        const auto read = [&](auto key) {
            unread.removeAll(key.name);
            return Settings().get(key);
        };
        QCOMPARE(read(setting::machineName), "north-desk");
        QCOMPARE(read(setting::probeBeforeSweep), false);
        QCOMPARE(read(setting::twinHost), "studio-b");
        QCOMPARE(read(setting::serverPorts), QStringList{"18431, 18432"});
        QCOMPARE(read(setting::addedServers), QStringList{"http://127.0.0.1:18431"});
        QCOMPARE(read(setting::modelFolders), QStringList{"/tmp/analyst/models"});
        QCOMPARE(read(setting::approvedLaunches).size(), 3);
        QCOMPARE(read(setting::programPath("llama-server")), "/tmp/analyst/bin/llama-server");
        QCOMPARE(read(setting::lastPlanFolder), "/tmp/analyst/plans");
        // The stored value is also the default, so it is read against the opposite one.
        QCOMPARE(read(SettingKey<bool>{setting::lastPlanIsFromFile.name, false}), true);
        const auto plan = parsePlan(read(setting::lastPlan), {});
        QVERIFY(plan);
        QCOMPARE(plan->name, "Evening sweep");
        QCOMPARE(plan->contexts, (QList{256, 1024}));
        QCOMPARE(read(setting::recentFiles), QStringList{"/tmp/analyst/plans/plan.json"});
        QCOMPARE(read(setting::comparedSessions),
                 QStringList{"/tmp/analyst/sessions/2026-12-25-171005-local-reference-model-by-quant.twinbench"});
        QCOMPARE(read(setting::runOnHosts), "local");
        QCOMPARE(read(setting::appearance), "dark");
        QVERIFY(!read(setting::windowLayout).value("geometry").toByteArray().isEmpty());
        QVERIFY(!read(setting::windowLayout).value("sidebar").toByteArray().isEmpty());
        QCOMPARE(unread, QStringList());
    }

    void aKeyHasItsDefaultUntilItIsSetAndAfterItIsReset()
    {
        Settings settings;
        QCOMPARE(settings.get(setting::probeBeforeSweep), true);
        settings.set(setting::probeBeforeSweep, false);
        QCOMPARE(Settings().get(setting::probeBeforeSweep), false);
        settings.reset(setting::probeBeforeSweep);
        QCOMPARE(Settings().get(setting::probeBeforeSweep), true);
    }

    void theCommandLineUsesTheMachinesName_data()
    {
        QTest::addColumn<QString>("stored");
        QTest::addColumn<QStringList>("options");
        QTest::addColumn<QString>("expected");
        QTest::newRow("no name") << "" << QStringList() << shortHostName();
        QTest::newRow("the setting") << "north-desk" << QStringList() << "north-desk";
        QTest::newRow("--machine") << "north-desk" << QStringList{"--machine", "other"} << "other";
        QTest::newRow("--on local") << "north-desk" << QStringList{"--on", "local"} << "north-desk";
    }

    void theCommandLineUsesTheMachinesName()
    {
        QFETCH(QString, stored);
        QFETCH(QStringList, options);
        QFETCH(QString, expected);
        Settings().set(setting::machineName, stored);
        const ScriptedServer server;
        const QString plan = m_home->filePath("plan.json");
        QVERIFY(writeFile(plan, serializePlan(planFor(server.url()))));
        const QString session = m_home->filePath("local.twinbench");
        const QString output = options.contains("--on") ? m_home->path() : session;
        const ProgramRun run = runTwinbench(QStringList{"run", plan, "--no-probe", "-o", output} + options);
        const auto loaded = loadSession(session);
        QVERIFY2(loaded, qPrintable(run.err));
        QCOMPARE(loaded->session.machine().name, expected);
    }
};

TWINBENCH_SUITE(SettingsTest)

} // namespace twinbench::test

#include "settings_test.moc"
