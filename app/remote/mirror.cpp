#include "app/remote/mirror.h"

#include "app/storage/files.h"
#include "models/common/json.h"
#include "models/common/text.h"

#include <QFileInfo>

#include <algorithm>
#include <map>

namespace twinbench {
namespace {

constexpr const char* originFormat = "twinbench-origin/1";

QString originPathOf(const QString& sessionPath)
{
    return sessionPath + ".remote";
}

/// None if the first run's record has not arrived yet, or is damaged. It reads only the start of the file.
std::optional<quint64> seedOfFirstRun(const QString& path)
{
    QFile file(path);
    SessionReader reader;
    std::optional<quint64> seed;
    const auto look = [&](const Record& record) {
        if (const auto* run = std::get_if<RunRecord>(&record.body); run && !seed)
            seed = run->seed;
    };
    constexpr int mostLines = 1000;
    for (int line = 0; line < mostLines && !seed && (file.isOpen() || file.open(QIODevice::ReadOnly)); ++line) {
        const QByteArray bytes = file.readLine();
        if (bytes.isEmpty() || !reader.feed(bytes, look))
            break;
    }
    return seed;
}

std::optional<MirrorOrigin> originStoredBeside(const QString& sessionPath)
{
    const auto bytes = readFile(originPathOf(sessionPath), 1 << 20);
    const Json json = bytes ? parseJson(*bytes) : Json();
    if (textAt(json, "format") != originFormat)
        return std::nullopt;
    MirrorOrigin origin{textAt(json, "host"),
                        textAt(json, "run"),
                        textAt(json, "seed").toULongLong(nullptr, 16),
                        flagAt(json, "open").value_or(true),
                        {},
                        sizeAt(json, "last_far_annotation").value_or(0)};
    for (const Json& shift : listAt(json, "shifts"))
        origin.shifts[sizeAt(shift, "from").value_or(0)] = sizeAt(shift, "by").value_or(0);
    return seedOfFirstRun(sessionPath).value_or(origin.seed) == origin.seed ? std::optional(origin) : std::nullopt;
}

/// A run that was to replace this session, and lost this machine before its first trial, goes on over there.
/// It counts only while the session has not been touched since.
std::optional<MirrorOrigin> originOfDraft(const QString& sessionPath)
{
    const QFileInfo draft(draftPathOf(sessionPath));
    if (!draft.exists() || draft.lastModified() < QFileInfo(sessionPath).lastModified())
        return std::nullopt;
    return originStoredBeside(draft.filePath());
}

} // namespace

std::optional<MirrorOrigin> mirrorOrigin(const QString& sessionPath)
{
    const auto ofDraft = originOfDraft(sessionPath);
    return ofDraft ? ofDraft : originStoredBeside(sessionPath);
}

Result<std::unique_ptr<Mirror>> Mirror::create(const QString& path, MirrorOrigin origin, bool replace)
{
    auto file = SessionFile::create(path, replace);
    if (!file)
        return file.error();
    auto mirror = std::make_unique<Mirror>();
    mirror->m_file = std::move(*file);
    mirror->m_origin = std::move(origin);
    if (const auto stored = mirror->storeOrigin(); !stored) {
        mirror->discard();
        return stored.error();
    }
    return mirror;
}

Result<std::unique_ptr<Mirror>> Mirror::open(const QString& path, const std::atomic_bool* cancelled)
{
    if (const auto draft = originOfDraft(path))
        return create(path, {draft->host, draft->run, draft->seed}, true);
    const auto origin = originStoredBeside(path);
    if (!origin)
        return Error{text("%1 was not measured on another machine.", path), "Resume it by itself."};
    qint64 lastFetched = 0;
    const auto note = [&](const Record& record) {
        if (!std::holds_alternative<AnnotationRecord>(record.body))
            lastFetched = record.number;
    };
    auto file = SessionFile::open(path, note, cancelled);
    if (!file)
        return file.error();
    auto mirror = std::make_unique<Mirror>();
    mirror->m_file = std::move(*file);
    mirror->m_origin = *origin;
    mirror->m_originPath = originPathOf(path);
    mirror->m_newest = std::max(mirror->remoteNumberAtOrBefore(lastFetched), origin->lastRemoteAnnotation);
    const SessionReader& reader = mirror->m_file->reader();
    // Where the damage cost no numbered record, fetching the last one again still leads to a clean file.
    const qint64 firstLacking = reader.firstMissing().value_or(mirror->session().lastNumber());
    mirror->m_isDamaged = !reader.damage().isEmpty();
    mirror->m_fetched = mirror->m_isDamaged
                            ? std::clamp<qint64>(mirror->remoteNumberAtOrBefore(firstLacking - 1), 0, mirror->m_newest)
                            : mirror->m_newest;
    return mirror;
}

Result<> Mirror::take(const QList<Record>& remoteRecords)
{
    QList<Record> fetchedAgain;
    QList<Record> added;
    qint64 fetched = m_fetched;
    std::optional<qint64> lastAnnotation;
    for (Record record : remoteRecords) {
        const qint64 remoteNumber = record.number;
        if (remoteNumber <= fetched)
            continue;
        fetched = remoteNumber;
        const bool isNew = remoteNumber > m_newest;
        // The shift is stored first: after a crash in between, the records are fetched again under the same numbers.
        if (isNew && ownNumber(remoteNumber) <= session().lastNumber()) {
            m_origin.shifts[remoteNumber] = session().lastNumber() + 1 - remoteNumber;
            if (auto stored = storeOrigin(); !stored)
                return stored;
        }
        record.number = ownNumber(remoteNumber);
        if (auto* trial = std::get_if<TrialRecord>(&record.body))
            trial->round = ownNumber(trial->round);
        if (auto* annotation = std::get_if<AnnotationRecord>(&record.body)) {
            annotation->target = ownNumber(annotation->target);
            lastAnnotation = std::max(remoteNumber, m_origin.lastRemoteAnnotation);
        }
        (isNew ? added : fetchedAgain) << std::move(record);
    }
    if (auto restored = m_isDamaged && fetched > m_fetched ? restoreLost(fetchedAgain) : Result<>(); !restored)
        return restored;
    if (auto appended = added.isEmpty() ? Result<>() : m_file->appendNumbered(added); !appended)
        return appended;
    m_fetched = fetched;
    m_newest = std::max(m_newest, fetched);
    m_origin.lastRemoteAnnotation = lastAnnotation.value_or(m_origin.lastRemoteAnnotation);
    return lastAnnotation ? storeOrigin() : keepOriginBesideFile();
}

Result<> Mirror::restoreLost(const QList<Record>& records)
{
    std::map<qint64, Record> merged;
    const auto loaded = loadRecords(m_file->path(), nullptr, [&](Record record) {
        const qint64 number = record.number;
        merged.emplace(number, std::move(record));
    });
    if (!loaded)
        return loaded.error();
    std::erase_if(merged, [&](const auto& entry) { return loaded->follower.reader().isStandIn(entry.first); });
    for (const Record& record : records) {
        // A wrong number on the last line looks like a gap before it, until that record comes under its true one.
        if (const auto last = merged.rbegin();
            last != merged.rend() && last->first > record.number && last->second.body == record.body) {
            merged.erase(last->first);
            m_newest = record.number;
        }
        merged.insert_or_assign(record.number, record);
    }
    QList<Record> all;
    for (auto& entry : merged)
        all << std::move(entry.second);
    m_isDamaged = !all.isEmpty() && all.last().number != all.size();
    return m_file->rewrite(all);
}

Result<> Mirror::annotate(std::vector<RecordBody> annotations)
{
    const auto appended = m_file->append(std::move(annotations));
    return appended ? keepOriginBesideFile() : appended.error();
}

Result<> Mirror::setOpen(bool open)
{
    return std::exchange(m_origin.open, open) == open ? keepOriginBesideFile() : storeOrigin();
}

void Mirror::discard()
{
    m_file->discard();
    QFile::remove(originPathOf(m_file->path()));
}

qint64 Mirror::ownNumber(qint64 remoteNumber) const
{
    const auto after = m_origin.shifts.upperBound(remoteNumber);
    return after == m_origin.shifts.begin() ? remoteNumber : remoteNumber + *std::prev(after);
}

qint64 Mirror::remoteNumberAtOrBefore(qint64 ownNumber) const
{
    qint64 shift = 0;
    for (auto from = m_origin.shifts.begin(); from != m_origin.shifts.end(); ++from) {
        if (from.key() + *from > ownNumber)
            return std::min(ownNumber - shift, from.key() - 1);
        shift = *from;
    }
    return ownNumber - shift;
}

Result<> Mirror::storeOrigin()
{
    Json json{{"format", originFormat},        {"host", jsonText(m_origin.host)},
              {"run", jsonText(m_origin.run)}, {"seed", jsonText("0x" + QString::number(m_origin.seed, 16))},
              {"open", m_origin.open},         {"last_far_annotation", m_origin.lastRemoteAnnotation}};
    for (auto from = m_origin.shifts.begin(); from != m_origin.shifts.end(); ++from)
        json["shifts"].push_back({{"from", from.key()}, {"by", *from}});
    const QString path = originPathOf(m_file->path());
    if (auto written = writeFile(path, dumpJson(json) + '\n'); !written)
        return written;
    if (const QString before = std::exchange(m_originPath, path); !before.isEmpty() && before != path)
        QFile::remove(before);
    return {};
}

/// The file moves when a draft is committed or a session is rescued, and the origin can be deleted along with it.
Result<> Mirror::keepOriginBesideFile()
{
    return m_originPath == originPathOf(m_file->path()) && QFile::exists(m_originPath) ? Result<>() : storeOrigin();
}

} // namespace twinbench
