#pragma once

#include <QSettings>
#include <QStringList>
#include <QVariantMap>

#include <type_traits>

namespace twinbench {

/// A key of the settings file, with the type of its value and the value that holds until one is stored.
template <class T>
struct SettingKey {
    QString name;
    T defaultValue{};
};

/// Every key of the settings file. Released names and types never change.
namespace setting {

/// Empty: the host name. Read it through `thisMachineName`.
inline const SettingKey<QString> machineName{"machine/name"};
inline const SettingKey<bool> probeBeforeSweep{"probe/beforeSweep", true};
/// The host last typed for "Probe a Twin over SSH".
inline const SettingKey<QString> twinHost{"probe/twinHost"};

/// The loopback ports on which to look for servers, as typed. It is a list because that is how an INI file reads
/// "8080, 11434" without quotes.
inline const SettingKey<QStringList> serverPorts{"servers/ports"};
/// The URLs given to "Add Server". Their API keys are never stored.
inline const SettingKey<QStringList> addedServers{"servers/added"};
/// Searched for models, besides the usual places.
inline const SettingKey<QStringList> modelFolders{"models/folders"};
/// The fingerprints of the launch commands that the analyst has approved, the latest first.
inline const SettingKey<QStringList> approvedLaunches{"launches/approved"};
/// Where the analyst located the program of that name.
inline SettingKey<QString> programPath(const QString& program)
{
    return {"programs/" + program};
}

/// The plan that was last in the grid, as JSON, and the folder against which its relative paths are resolved.
inline const SettingKey<QByteArray> lastPlan{"plan/last"};
inline const SettingKey<QString> lastPlanFolder{"plan/folder"};
/// Whether that plan came from a file, so that its launch commands need approval.
inline const SettingKey<bool> lastPlanIsFromFile{"plan/fromFile", true};
/// By a session's path, what was added to its plan and has not been run. See `KeptAdditions`.
inline const SettingKey<QVariantMap> additions{"plan/additions"};

/// The latest first.
inline const SettingKey<QStringList> recentFiles{"files/recent"};
/// The baseline first.
inline const SettingKey<QStringList> comparedSessions{"compare/sessions"};
/// Above 0, those sessions form two sides: this many, and the rest.
inline const SettingKey<int> sessionsOfFirstSide{"compare/sessionsOfFirstSide"};
/// The hosts last typed for "Run on".
inline const SettingKey<QString> runOnHosts{"compare/hosts"};

/// "light" or "dark". Empty follows the system.
inline const SettingKey<QString> appearance{"window/appearance"};
/// See `MainWindow::savedLayout`.
inline const SettingKey<QVariantMap> windowLayout{"window/layout"};

} // namespace setting

/// Reads and writes the settings file. Any thread may make one, and all in a process see the same values at once.
/// Changes reach the disk together, on the next turn of the event loop or when this object is destroyed.
class Settings {
public:
    Settings();

    template <class T>
    T get(const SettingKey<T>& key) const
    {
        return qvariant_cast<T>(m_file.value(key.name, key.defaultValue));
    }

    template <class T>
    void set(const SettingKey<T>& key, const std::type_identity_t<T>& value)
    {
        m_file.setValue(key.name, value);
    }

    /// Its default holds again.
    template <class T>
    void reset(const SettingKey<T>& key)
    {
        m_file.remove(key.name);
    }

private:
    QSettings m_file;
};

/// Without its domain.
QString shortHostName();

/// The name that the analyst gave this machine in the settings, else its host name.
QString thisMachineName();

/// On a Mac, a router can change this one.
QString networkHostName();

/// Sessions from before the machine was named in the settings are under its host name.
inline QStringList namesOfThisMachine()
{
    return {thisMachineName(), shortHostName(), networkHostName()};
}

} // namespace twinbench
