#include "models/quality/starts.h"

#include <array>

namespace twinbench {
namespace {

/// In the order of `TextKind`, three times over. Each stops in mid-thought, so that a model has to go on. A change
/// here changes every figure, and gives the passages other fingerprints, so that Compare will not mix them.
constexpr std::array startTexts{
    R"text(# inventory.py: stock levels for a small bicycle workshop
from dataclasses import dataclass

@dataclass
class Part:
    name: str
    in_stock: int
    reorder_below: int
    unit_price: float

def parts_to_reorder(parts: list[Part], budget: float) -> list[Part]:
    """Return the parts that are running low, scarcest first, as far as the budget allows."""
    low = [part for part in)text",

    "The ferry to the outer islands ran twice a day in summer, and in winter whenever the skipper thought it wise. "
    "Those who lived out there had long ago stopped reading the timetable. They looked at the colour of the water "
    "beyond the breakwater, and at whether smoke rose from the harbour office. On the morning that the new teacher "
    "arrived with two suitcases and a crate of books, the water was",

    "Problem: A bakery sells rolls in bags of 6 and bags of 10. On Monday it sold 47 bags, which held 374 rolls in "
    "all. How many bags of each size did it sell?\n\nLet us work through this step by step. Call the number of small "
    "bags s and the number of large bags l. The count of bags gives s + l = 47, and the count of rolls gives a second "
    "equation. To solve the two together, we first",

    R"text(Tools: find_trains(origin, destination, date), book_seat(train, class), send_message(to, body)
User: Get me from Lyon to Turin on 14 March, second class, and tell the office when I arrive.
Assistant: {"tool": "find_trains", "arguments": {"origin": "Lyon", "destination": "Turin", "date": "03-14"}}
Result: [{"train": "9241", "leaves": "08:35", "arrives": "12:20"}]
Assistant: {"tool":)text",

    "Wer im Herbst einen Apfelbaum pflanzen möchte, sollte zuerst den Boden prüfen. Schwere, nasse Erde verträgt der "
    "junge Baum schlecht, und auch der Abstand zum Nachbarn will bedacht sein. Das Pflanzloch wird etwa doppelt so "
    "breit ausgehoben wie der Wurzelballen. Bevor man den Baum hineinsetzt, schlägt man einen Pfahl ein, damit der "
    "Wind ihn nicht lockert. Danach",

    R"text(// A queue of fixed size that overwrites its oldest entry when it is full.
template <typename T, std::size_t Capacity>
class RingBuffer {
public:
    bool empty() const { return count_ == 0; }
    std::size_t size() const { return count_; }

    // Adds a value at the back, and drops the front one if there is no room.
    void push(const T& value) {
        const std::size_t)text",

    "Before refrigeration, ice was a crop. It was cut from northern lakes in January, packed in sawdust, and sent by "
    "ship to ports that had never seen a frost. A third of the cargo might melt on the way, and the trade still paid, "
    "because the ships would otherwise have sailed with stones for ballast. The customers had to be taught what ice "
    "was for, and so the merchants",

    "Question: A backup job that took twenty minutes last month now takes three hours. The amount of data has grown "
    "by only five percent, and the network is as fast as before. What is the likeliest cause, and how could we check "
    "it?\n\nAnswer: Let me think about what could have changed. If the size is nearly the same, the time must be going "
    "to something other than copying bytes. One possibility is that",

    R"text(The assistant can call read_file(path), search(pattern) and run_tests(target).
User: The login test fails since the last change. Find out why.
<tool_call>{"name": "run_tests", "arguments": {"target": "tests/test_login.py"}}</tool_call>
<tool_result>KeyError: 'session_id' in auth/session.py, line 48</tool_result>
<tool_call>{"name":)text",

    "Sehr geehrte Damen und Herren,\n\nam vergangenen Dienstag habe ich in Ihrem Geschäft eine Waschmaschine gekauft, "
    "die zwei Tage später geliefert wurde. Leider bleibt das Gerät seit dem ersten Waschgang mitten im Programm stehen "
    "und pumpt das Wasser nicht ab. Am Telefon konnte mir bisher niemand weiterhelfen. Ich bitte Sie deshalb, mir bis "
    "zum Ende der nächsten Woche",

    R"text(// Fetches a URL, and tries again with a growing pause if the server is busy.
export async function fetchWithRetry(url, { attempts = 4, firstPauseMs = 250 } = {}) {
  let lastError;
  for (let attempt = 0; attempt < attempts; attempt++) {
    try {
      const response = await fetch(url);
      if (response.status !== 429 && response.status < 500) {
        return)text",

    "A town that wants fewer cars in its centre has two kinds of tool. It can make driving there harder, with tolls "
    "and fewer places to park, or it can make everything else easier, with frequent buses and safe lanes for "
    "bicycles. The first kind is cheap and unpopular, and the second is popular and slow. Most councils that have "
    "succeeded began with neither. Instead, they",

    "Puzzle: Three boxes are labelled NAILS, SCREWS and MIXED, and every label is on the wrong box. You may take one "
    "item from one box without looking inside. How can you put all the labels right?\n\nReasoning: The key fact is "
    "that no label is correct. Suppose that we draw from the box labelled MIXED. That box cannot be the mixed one, so "
    "whatever we draw tells us",

    R"text(Functions: query_orders(customer_id, status), refund(order_id, amount), open_ticket(summary, priority)
Customer 5821: My kettle came with a cracked lid. I would like my money back.
Thought: I need to find the order before I can refund it.
Action: query_orders(customer_id=5821, status="delivered")
Observation: [{"order_id": 90417, "item": "kettle", "amount": 34.90}]
Thought:)text",

    "Warum ist der Himmel am Tag blau und am Abend rot? Das Licht der Sonne enthält alle Farben, doch auf dem Weg "
    "durch die Luft werden sie nicht gleich behandelt. Die kurzen, blauen Wellen werden an den Molekülen viel stärker "
    "gestreut als die langen, roten. Steht die Sonne tief, so muss ihr Licht eine weit längere Strecke zurücklegen, "
    "und deshalb",
};

} // namespace

Start builtInStart(int passage)
{
    constexpr auto kindCount = static_cast<size_t>(TextKind::Own);
    static_assert(startTexts.size() == builtInStartCount && builtInStartCount % kindCount == 0);
    const auto own = static_cast<size_t>(passage - 1);
    QByteArrayList parts;
    for (size_t offset = 1; offset <= startTexts.size(); ++offset)
        parts << startTexts[(own + offset) % startTexts.size()];
    return {static_cast<TextKind>(own % kindCount), parts.join(" …\n\n\n"), parts.last()};
}

QString textKindName(TextKind kind)
{
    constexpr std::array names{"code", "prose", "reasoning", "tool calls", "German", "your own text"};
    return names[static_cast<size_t>(kind)];
}

} // namespace twinbench
