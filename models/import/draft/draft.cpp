#include "models/import/draft/draft.h"

#include <algorithm>

namespace twinbench {

int ImportDraft::subjectFor(const ImportSubject& subject)
{
    const QStringList identity =
        QStringList{subject.tool,        subject.server,      subject.version,  subject.machine,
                    subject.label.model, subject.label.quant, subject.setupName} +
        subject.settings.keys() + subject.settings.values() + subject.headings;
    return subjectFor(identity.join('\n'), [&] { return subject; });
}

void ImportDraft::leaveOut(int line, const QString& reason)
{
    constexpr qsizetype mostReasons = 20;
    constexpr qsizetype linesKept = 5;
    const auto withReason = [&](const QString& sought) {
        return std::find_if(leftOut.begin(), leftOut.end(),
                            [&](const LeftOutRows& rows) { return rows.reason == sought; });
    };
    const QString filed =
        leftOut.size() >= mostReasons && withReason(reason) == leftOut.end() ? "other reasons" : reason;
    const auto known = withReason(filed);
    LeftOutRows& rows = known != leftOut.end() ? *known : leftOut.emplace_back(LeftOutRows{filed});
    if (++rows.count <= linesKept)
        rows.lines << line;
}

void ImportDraft::note(const QString& sentence)
{
    constexpr qsizetype mostNotes = 20;
    if (notes.size() <= mostNotes && !notes.contains(sentence))
        notes << (notes.size() < mostNotes ? sentence : "There are more such notes, which are not shown.");
}

void ImportDraft::guess(const QString& topic, const QString& sentence)
{
    if (m_guessedTopics.contains(topic))
        return;
    m_guessedTopics << topic;
    guesses << sentence;
}

std::optional<int> ImportDraft::useGivenContext()
{
    wantedContext = true;
    return givenContext;
}

void ImportDraft::sawTool(const QString& tool)
{
    if (!tools.contains(tool))
        tools << tool;
}

void ImportDraft::sawDate(const QDateTime& date)
{
    if (!measuredAt.isValid())
        measuredAt = date;
}

} // namespace twinbench
