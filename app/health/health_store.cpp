#include "app/health/health_store.h"

#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/health/probe_files.h"
#include "models/health/reference.h"
#include "models/records/record_json.h"

#include <QDir>

namespace twinbench {
namespace {

constexpr const char* probesName = "probes.jsonl";
constexpr const char* warmUpsName = "warm-ups.jsonl";

QString twinPath()
{
    return healthFolder() + "/twin.json";
}

/// Reads only the end of the file, about a thousand probes, so that years of history do not slow the program down.
QByteArray latestLines(const char* name)
{
    constexpr qint64 mostBytes = 8 << 20;
    QFile file(healthFolder() + '/' + name);
    const bool open = file.open(QIODevice::ReadOnly) && file.seek(std::max<qint64>(0, file.size() - mostBytes));
    return open ? file.read(mostBytes) : QByteArray();
}

Result<> appendLine(const char* name, QByteArray line)
{
    QDir().mkpath(healthFolder());
    QFile file(healthFolder() + '/' + name);
    const bool open = file.open(QIODevice::ReadWrite | QIODevice::Append | QIODevice::Unbuffered);
    if (open && file.size() > 0 && file.seek(file.size() - 1) && file.read(1) != "\n")
        line.prepend('\n');
    if (open && file.write(line) == line.size())
        return {};
    return Error{text("Cannot add to %1: %2.", file.fileName(), file.errorString()),
                 "Check that folder's permissions and free space."};
}

Result<ProbeRecord> probeOfSession(const QString& path)
{
    const auto loaded = loadSession(path);
    if (!loaded)
        return loaded.error();
    const QList<LoggedProbe>& probes = loaded->session.machineLog().probes;
    if (probes.isEmpty()) {
        return Error{text("%1 holds no hardware check.", path),
                     "Run “twinbench probe -o FILE” on that machine, and use that file."};
    }
    const auto sound = std::find_if(probes.rbegin(), probes.rend(),
                                    [](const LoggedProbe& probe) { return canBeBaseline(probe.record); });
    return sound == probes.rend() ? probes.last().record : sound->record;
}

} // namespace

QString healthFolder()
{
    return QFileInfo(libraryFolder()).path() + "/health";
}

QList<ProbeRecord> loadProbeHistory()
{
    return parseProbeHistory(latestLines(probesName));
}

Result<> keepProbe(const ProbeRecord& probe)
{
    return appendLine(probesName, serializeRecord({1, probe}));
}

void chooseReference(ProbeRecord& probe, const std::optional<ProbeRecord>& twin)
{
    probe.unavailable.remove("twin");
    if (twin) {
        const auto reference = twinReference(probe, *twin);
        if (reference) {
            probe.reference = *reference;
            return;
        }
        probe.unavailable["twin"] = reference.error().message();
    }
    probe.reference = ownPastReference(probe, loadProbeHistory());
}

std::optional<ProbeRecord> keptTwinProbe()
{
    const auto twin = loadProbe(twinPath());
    return twin ? std::optional(*twin) : std::nullopt;
}

Result<> keepTwinProbe(const ProbeRecord& twin)
{
    QDir().mkpath(healthFolder());
    return writeFile(twinPath(), probeJson(twin));
}

void forgetTwinProbe()
{
    QFile::remove(twinPath());
}

Result<ProbeRecord> loadProbe(const QString& path)
{
    QFile file(path);
    if (const Result<> opened = openToRead(file); !opened)
        return opened.error();
    if (file.peek(200).contains("twinbench-session/"))
        return probeOfSession(path);
    const auto bytes = readFile(path, maxRecordBytes);
    if (!bytes)
        return bytes.error();
    auto probe = parseProbeJson(*bytes);
    return probe ? probe : aboutFile(path, probe.error());
}

QList<WarmUp> loadWarmUps()
{
    return parseWarmUps(latestLines(warmUpsName));
}

Result<> keepWarmUp(const WarmUp& warmUp)
{
    return appendLine(warmUpsName, warmUpLine(warmUp));
}

} // namespace twinbench
