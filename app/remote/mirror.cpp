#include "app/remote/mirror.h"

#include "app/storage/files.h"
#include "models/common/json.h"
#include "models/common/text.h"

namespace twinbench {
namespace {

constexpr const char* originFormat = "twinbench-origin/1";

QString originPath(const QString& sessionPath)
{
    return sessionPath + ".remote";
}

void forEachRecord(const QString& path, const std::function<bool(const Record&)>& wantsMore)
{
    QFile file(path);
    SessionReader reader;
    for (bool more = file.open(QIODevice::ReadOnly); more && !file.atEnd();) {
        if (!reader.feed(file.readLine(), [&](const Record& record) { more = wantsMore(record); }))
            return;
    }
}

} // namespace

std::optional<MirrorOrigin> mirrorOrigin(const QString& sessionPath)
{
    const auto bytes = readFile(originPath(sessionPath), 1 << 20);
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
    quint64 seed = origin.seed;
    forEachRecord(sessionPath, [&](const Record& record) {
        const auto* run = std::get_if<RunRecord>(&record.body);
        seed = run ? run->seed : seed;
        return !run;
    });
    return seed == origin.seed ? std::optional(origin) : std::nullopt;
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

Result<std::unique_ptr<Mirror>> Mirror::open(const QString& path)
{
    auto file = SessionFile::open(path);
    if (!file)
        return file.error();
    const auto origin = mirrorOrigin(path);
    if (!origin)
        return Error{text("%1 was not measured on another machine.", path), "Resume it by itself."};
    auto mirror = std::make_unique<Mirror>();
    mirror->m_file = std::move(*file);
    mirror->m_origin = *origin;

    qint64 last = 0;
    forEachRecord(path, [&](const Record& record) {
        last = std::holds_alternative<AnnotationRecord>(record.body) ? last : record.number;
        return true;
    });
    qint64 shift = 0;
    for (auto from = origin->shifts.begin(); from != origin->shifts.end() && from.key() + *from <= last; ++from)
        shift = *from;
    mirror->m_fetched = std::max(last - shift, origin->lastFarAnnotation);
    return mirror;
}

Result<> Mirror::take(Record record)
{
    const qint64 farNumber = record.number;
    if (farNumber <= m_fetched)
        return {};
    if (ownNumber(farNumber) <= session().lastNumber()) {
        m_origin.shifts[farNumber] = session().lastNumber() + 1 - farNumber;
        if (auto stored = storeOrigin(); !stored)
            return stored;
    }
    record.number = ownNumber(farNumber);
    auto* annotation = std::get_if<AnnotationRecord>(&record.body);
    if (auto* trial = std::get_if<TrialRecord>(&record.body))
        trial->round = ownNumber(trial->round);
    else if (annotation)
        annotation->target = ownNumber(annotation->target);
    if (auto appended = m_file->appendNumbered({record}); !appended)
        return appended;
    m_fetched = farNumber;
    if (!annotation)
        return {};
    m_origin.lastFarAnnotation = farNumber;
    return storeOrigin();
}

Result<> Mirror::annotate(const AnnotationRecord& annotation)
{
    const auto appended = m_file->append({annotation});
    return appended ? Result<>() : appended.error();
}

Result<> Mirror::setOpen(bool open)
{
    return std::exchange(m_origin.open, open) == open ? Result<>() : storeOrigin();
}

void Mirror::discard()
{
    QFile::remove(path());
    QFile::remove(originPath(path()));
}

qint64 Mirror::ownNumber(qint64 farNumber) const
{
    const auto after = m_origin.shifts.upperBound(farNumber);
    return after == m_origin.shifts.begin() ? farNumber : farNumber + *std::prev(after);
}

Result<> Mirror::storeOrigin() const
{
    Json json{{"format", originFormat},        {"host", jsonText(m_origin.host)},
              {"run", jsonText(m_origin.run)}, {"seed", jsonText("0x" + QString::number(m_origin.seed, 16))},
              {"open", m_origin.open},         {"last_far_annotation", m_origin.lastFarAnnotation}};
    for (auto from = m_origin.shifts.begin(); from != m_origin.shifts.end(); ++from)
        json["shifts"].push_back({{"from", from.key()}, {"by", *from}});
    return writeFile(originPath(path()), dumpJson(json) + '\n');
}

} // namespace twinbench
