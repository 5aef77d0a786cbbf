#include "models/conversation/trace.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/conversation/prefix_tree.h"

#include <QStringTokenizer>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr int longestTracePrompt = 2 << 20;
constexpr int longestTraceReply = 128 << 10;
constexpr double longestPauseMs = 86'400'000;
constexpr const char* traceFormats = "A trace is agentperf-local's or Mooncake's JSONL, or WEKA's JSON.";

enum class TraceFormat { AgentPerf, Weka, Mooncake };

std::optional<TraceFormat> formatOf(const Json& entry)
{
    if (entry.contains("requests"))
        return TraceFormat::Weka;
    if (entry.contains("messages"))
        return TraceFormat::AgentPerf;
    return entry.contains("input_length") ? std::optional(TraceFormat::Mooncake) : std::nullopt;
}

/// A request of a WEKA trace, or of one of its sub-agents.
struct WekaRequest {
    const Json* json = nullptr;
    QString place;
    int conversation = 1;
    double startS = 0;
};

/// Reads on after an error within an entry and keeps the first, so that each format is a plain list of fields.
class TraceReader {
public:
    explicit TraceReader(std::optional<int> mostTurns) : m_mostTurns(mostTurns) {}

    void read(const Json& entry, const QString& place);
    bool isDone() const { return m_error || std::ssize(m_tree.conversation.turns) == m_mostTurns; }
    Result<Conversation> result();

private:
    void fail(const QString& cause, const QString& remedy = "Correct it, or remove it.");
    int lengthAt(const Json& entry, const char* field, int least, int most);
    std::vector<PromptBlock> hashedBlocks(const Json& entry, int promptTokens, int blockTokens);
    int conversationNamed(const Json& name);
    void add(Turn turn, double pauseMs, const std::vector<PromptBlock>& blocks);
    void readAgentPerf(const Json& entry);
    void readMooncake(const Json& entry);
    void gatherWeka(const Json& agent, const QString& place, double offsetS, std::vector<WekaRequest>& requests);
    void readWeka(const Json& trace);

    std::optional<int> m_mostTurns;
    std::optional<TraceFormat> m_format;
    std::optional<Error> m_error;
    QString m_place;
    PrefixTree m_tree;
    QHash<QByteArray, int> m_conversationsByName;
    int m_conversations = 0;
    /// What the last entry says of the time after it: agentperf-local's delay, or Mooncake's time of arrival.
    std::optional<double> m_lastMs;
};

void TraceReader::fail(const QString& cause, const QString& remedy)
{
    if (!m_error)
        m_error = Error{text("%1: %2", m_place, cause), remedy};
}

int TraceReader::lengthAt(const Json& entry, const char* field, int least, int most)
{
    const std::optional<double> number = numberAt(entry, field);
    if (number >= least && number <= most && *number == std::floor(*number))
        return static_cast<int>(*number);
    fail(jsonAt(entry, field).is_null() ? text("%1 is missing.", field)
                                        : text("%1 is not a whole number from %2 to %3.", field, least, most));
    return least;
}

std::vector<PromptBlock> TraceReader::hashedBlocks(const Json& entry, int promptTokens, int blockTokens)
{
    const Json& ids = jsonAt(entry, "hash_ids");
    std::vector<PromptBlock> blocks;
    if (!ids.is_array() || !std::ranges::all_of(ids, [](const Json& id) { return id.is_number_integer(); })) {
        fail("hash_ids is not a list of whole numbers, so nothing shows what the prompt shares with earlier ones.");
    } else if (std::abs(std::ssize(ids) * blockTokens - promptTokens) > blockTokens) {
        fail(text("a prompt of %1 tokens is not %2 of %3.", promptTokens, counted(std::ssize(ids), "block"),
                  blockTokens));
    } else {
        for (const Json& id : ids)
            blocks.push_back({id.get<quint64>(), blockTokens});
    }
    return blocks;
}

int TraceReader::conversationNamed(const Json& name)
{
    int& number = m_conversationsByName[dumpJson(name)];
    if (number == 0)
        number = ++m_conversations;
    return number;
}

void TraceReader::add(Turn turn, double pauseMs, const std::vector<PromptBlock>& blocks)
{
    if (m_tree.conversation.turns.size() == limits::maxTurns) {
        fail(text("a trace may have %1 turns, and this is one more.", limits::maxTurns),
             "Play only its start, with turns in the plan or --turns.");
    }
    // A request that was cut off before its first token still had its prompt read.
    turn.outputTokens = std::max(turn.outputTokens, 1);
    turn.pauseMs = m_tree.conversation.turns.empty() ? 0 : qRound64(std::clamp(pauseMs, 0.0, longestPauseMs));
    if (!m_error)
        m_tree.add(std::move(turn), blocks);
}

void TraceReader::readAgentPerf(const Json& entry)
{
    // Between prose and JSON. The server's own count replaces this as soon as there is one.
    constexpr int bytesPerToken = 3;
    const Json& messages = listAt(entry, "messages");
    const auto lacksRole = [](const Json& message) { return textAt(message, "role").isEmpty(); };
    if (messages.empty() || std::ranges::any_of(messages, lacksRole))
        return fail("messages is not a list of objects that each have a role.");
    Turn turn{.conversation = conversationNamed(jsonAt(entry, "conversation_id")), .messages = dumpJson(messages)};
    std::vector<PromptBlock> blocks;
    const auto addBlock = [&](const QByteArray& bytes) {
        blocks.push_back({qHash(bytes), 1 + static_cast<int>(bytes.size() / bytesPerToken)});
        turn.promptTokens += blocks.back().tokens;
    };
    // Where the tools stand depends on the chat template, so a change in them counts as a change at the head.
    if (const Json& tools = listAt(entry, "tools"); !tools.empty())
        addBlock(turn.tools = dumpJson(tools));
    for (const Json& message : messages)
        addBlock(dumpJson(message));
    if (turn.promptTokens > longestTracePrompt)
        fail(text("its messages hold about %1 tokens; the limit is %2.", turn.promptTokens, longestTracePrompt));
    const char* length = "target_output_tokens";
    for (const char* other : {"recorded_completion_tokens", "output_length", "max_output_tokens"})
        length = jsonAt(entry, length).is_null() && !jsonAt(entry, other).is_null() ? other : length;
    turn.outputTokens = lengthAt(entry, length, 0, longestTraceReply);
    const auto pauseMs = std::exchange(m_lastMs, numberAt(entry, "simulated_tool_delay_ms_after"));
    add(std::move(turn), pauseMs.value_or(0), blocks);
}

void TraceReader::readMooncake(const Json& entry)
{
    constexpr int blockTokens = 512;
    const Turn turn{.promptTokens = lengthAt(entry, "input_length", 1, longestTracePrompt),
                    .outputTokens = lengthAt(entry, "output_length", 0, longestTraceReply)};
    const std::optional<double> atMs = numberAt(entry, "timestamp");
    const std::optional<double> beforeMs = std::exchange(m_lastMs, atMs);
    add(turn, numberAt(entry, "delay").value_or(atMs && beforeMs ? *atMs - *beforeMs : 0),
        hashedBlocks(entry, turn.promptTokens, blockTokens));
    if (m_error)
        return;
    // The file names no conversations. Nearly all share their first block, so only more than that continues one.
    std::vector<Turn>& turns = m_tree.conversation.turns;
    Turn& added = turns.back();
    added.conversation = entry.contains("session_id")       ? conversationNamed(entry["session_id"])
                         : added.sharedTokens > blockTokens ? turns[*added.base].conversation
                                                            : ++m_conversations;
}

void TraceReader::gatherWeka(const Json& agent, const QString& place, double offsetS,
                             std::vector<WekaRequest>& requests)
{
    const int conversation = ++m_conversations;
    int number = 0;
    for (const Json& request : listAt(agent, "requests")) {
        m_place = text("%1, request %2", place, ++number);
        const std::optional<double> atS = numberAt(request, "t");
        if (!(atS >= 0))
            return fail("t is not a time in seconds.");
        if (!request.contains("requests")) {
            requests.push_back({&request, m_place, conversation, offsetS + *atS});
            continue;
        }
        // A sub-agent's times count from its own start in WEKA's files, and from the trace's in AgentX's.
        const bool isRelative = numberAt(request, "requests.0.t") < offsetS + *atS;
        gatherWeka(request, m_place + " (a sub-agent)", isRelative ? offsetS + *atS : 0, requests);
    }
}

void TraceReader::readWeka(const Json& trace)
{
    const int blockTokens = trace.contains("block_size") ? lengthAt(trace, "block_size", 1, 1 << 16) : 64;
    std::vector<WekaRequest> requests;
    gatherWeka(trace, QString(m_place), 0, requests);
    std::ranges::stable_sort(requests, {}, &WekaRequest::startS);
    if (textAt(trace, "hash_id_scope") != "global")
        m_tree.forgetPrompts();
    const WekaRequest* last = nullptr;
    for (const WekaRequest& request : requests) {
        if (isDone())
            return;
        m_place = request.place;
        const Turn turn{.conversation = request.conversation,
                        .promptTokens = lengthAt(*request.json, "in", 1, longestTracePrompt),
                        .outputTokens = lengthAt(*request.json, "out", 0, longestTraceReply)};
        // From start to start, the recorded server's time would be counted on top of this one's.
        double pauseS = last ? request.startS - last->startS - numberAt(*last->json, "api_time").value_or(0) : 0;
        if (last && last->conversation == request.conversation)
            pauseS = numberAt(*request.json, "think_time").value_or(pauseS);
        add(turn, 1000 * pauseS, hashedBlocks(*request.json, turn.promptTokens, blockTokens));
        last = &request;
    }
}

void TraceReader::read(const Json& entry, const QString& place)
{
    m_place = place;
    if (!entry.is_object())
        return fail("it is not a whole JSON object.", "Check its quotes and brackets, and that all was saved.");
    const std::optional<TraceFormat> format = formatOf(entry);
    if (!format && entry.contains("tasks"))
        return fail("it is a manifest of agentperf-local.", "Name one of the files in its traces folder.");
    if (!format)
        return fail("it has no messages, requests or input_length.", traceFormats);
    if (std::exchange(m_format, format).value_or(*format) != format)
        return fail("it has another format than the entries before it.", "Keep each trace in a file of its own.");
    if (format == TraceFormat::AgentPerf)
        readAgentPerf(entry);
    else if (format == TraceFormat::Mooncake)
        readMooncake(entry);
    else
        readWeka(entry);
}

Result<Conversation> TraceReader::result()
{
    if (m_error)
        return *m_error;
    if (m_tree.conversation.turns.empty())
        return Error{"It holds no request.", traceFormats};
    return std::move(m_tree.conversation);
}

/// A first line that is cut short, or is a comment, must be refused as that line. So this looks at others too.
bool hasAnEntryOnEachLine(QStringView content)
{
    const QStringView last = content.sliced(content.lastIndexOf('\n') + 1);
    if (!content.startsWith('{') && last.size() < content.size() && parseJson(last.toUtf8()).is_object())
        return true;
    const qsizetype end = content.indexOf('\n');
    const QStringView first = (end < 0 ? content : content.first(end)).trimmed();
    const bool opensList = first.endsWith('[') || first.endsWith(u"},");
    return first.startsWith('{') && !opensList && (end < 0 || content.sliced(end).trimmed().startsWith('{'));
}

} // namespace

Result<Conversation> readTrace(const QString& content, std::optional<int> mostTurns)
{
    TraceReader reader(mostTurns);
    if (const QStringView whole = QStringView(content).trimmed(); whole.isEmpty() || hasAnEntryOnEachLine(whole)) {
        int number = 0;
        for (const QStringView line : QStringTokenizer(content, u'\n')) {
            if (++number; !line.trimmed().isEmpty())
                reader.read(parseJson(line.toUtf8()), text("Line %1", number));
            if (reader.isDone())
                break;
        }
        return reader.result();
    }
    const Result<Json> json = parseTypedJson(content.toUtf8());
    if (!json)
        return Error{json.error().cause, json.error().remedy + ' ' + traceFormats};
    if (!json->is_array())
        reader.read(*json, "The trace");
    for (size_t index = 0; json->is_array() && index < json->size() && !reader.isDone(); ++index)
        reader.read((*json)[index], text("Entry %1", index + 1));
    return reader.result();
}

} // namespace twinbench
