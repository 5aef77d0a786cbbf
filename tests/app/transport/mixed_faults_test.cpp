#include "models/common/random.h"
#include "tests/app/transport/playback.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QJsonArray>
#include <QTest>

#include <cmath>

namespace twinbench::test {

/// One reply of a server whose true speeds and whose habits are drawn at random. The prompt has 1,000 tokens.
class MixedReply {
public:
    explicit MixedReply(quint64 seed) : m_random(seed)
    {
        gapMs = between(2, 100);
        // Reading a prompt takes at least a few decode steps.
        ttftMs = std::max(100.0, gapMs * between(3, 300));
        asked = static_cast<int>(between(33, 258));
        generate();
        deliver();
    }

    double gapMs = 0;
    double ttftMs = 0;
    int asked = 0;
    Reply reply;
    QStringList habits;

private:
    double between(double low, double high)
    {
        return low * std::pow(high / low, static_cast<double>(m_random.below(10'000)) / 10'000);
    }
    int upTo(int low, int high) { return low + static_cast<int>(m_random.below(high - low + 1)); }

    bool has(const char* habit, int oneIn = 9)
    {
        const bool drawn = m_random.below(oneIn) == 0;
        if (drawn)
            habits << habit;
        return drawn;
    }

    QByteArray event(const char* field, const QString& text) const
    {
        return sse({{"id", m_padding}, {"choices", QJsonArray{QJsonObject{{"delta", QJsonObject{{field, text}}}}}}});
    }

    /// The events at the times when the server sends them.
    void generate()
    {
        m_padding = QString(upTo(0, 600), 'x');
        const int tokens = has("stops early") ? upTo(1, asked) : asked;
        const int reasoning = has("reasons", 4) ? upTo(0, tokens * 2 / 3) : 0;
        const bool hidesReasoning = reasoning > 1 && has("hides reasoning", 3);
        const int firstChunk = has("large first chunk") ? upTo(2, 30) : 1;
        const int laterChunks = has("chunks") ? upTo(2, 8) : 1;
        const int pauseAt = has("pauses") ? upTo(1, asked) : -1;
        const double pauseMs = std::max(between(60, 3000), 5 * gapMs * laterChunks);
        const int prompt = has("truncates", 20) ? upTo(100, 990) : 1000;
        const int cached = has("reuses its cache", 20) ? upTo(20, 99) : 0;
        const double prefillMs = ttftMs * (prompt - cached) / 1000;

        if (has("sends a role first", 3))
            reply.pieces << Piece{0.5, event("role", "assistant")};
        if (has("keeps alive", 3))
            reply.pieces << Piece{0.6, ": keep-alive\n\n"} << Piece{prefillMs / 2, event("content", "")};
        if (reply.pieces.size() < 2 && has("sends text before its prefill", 15))
            reply.pieces << Piece{1, event("content", "<think>")};
        int written = hidesReasoning ? reasoning : 0;
        for (int chunk = firstChunk; written < tokens; chunk = laterChunks) {
            const char* field = written < reasoning ? "reasoning_content" : "content";
            chunk = std::min(chunk, tokens - written);
            written += chunk;
            const double atMs = prefillMs + (written - 1) * gapMs + (pauseAt > 0 && written > pauseAt ? pauseMs : 0);
            reply.pieces << Piece{atMs, event(field, QString(" ab").repeated(chunk))};
        }

        // Tokens that have no event of their own and are not counted either leave no trace. The manual says so.
        const bool wouldLeaveNoTrace = hidesReasoning || (firstChunk > 1 && tokens < asked);
        const int uncounted = wouldLeaveNoTrace                    ? 0
                              : has("does not count reasoning", 3) ? reasoning
                              : has("counts one short")            ? 1
                                                                   : 0;
        QJsonObject usage{{"prompt_tokens", prompt},
                          {"completion_tokens", tokens - uncounted},
                          {"prompt_tokens_details", QJsonObject{{"cached_tokens", cached}}}};
        if (has("tells of reasoning", 2))
            usage["completion_tokens_details"] = QJsonObject{{"reasoning_tokens", reasoning}};
        QJsonObject last{{"choices", QJsonArray{QJsonObject{{"finish_reason", tokens < asked ? "stop" : "length"}}}}};
        if (!has("counts nothing", 20))
            last["usage"] = usage;
        if (has("has timers", 2))
            last["timings"] = QJsonObject{{"prompt_ms", prefillMs}, {"predicted_ms", (tokens - 1) * gapMs}};
        reply.pieces << Piece{reply.pieces.last().atMs,
                              sse(last) + (has("leaves its end marker out") ? "" : "data: [DONE]\n\n")};
    }

    /// What the way to the client does to them.
    void deliver()
    {
        QList<Piece>& pieces = reply.pieces;
        if (has("holds its first events")) {
            const double releasedMs = pieces[std::min<qsizetype>(upTo(2, 12), pieces.size() - 1)].atMs;
            for (Piece& piece : pieces)
                piece.atMs = std::max(piece.atMs, releasedMs);
        }
        if (has("passes a proxy", 6))
            pieces = inBlocks(pieces, 1024 << upTo(0, 4));
        if (has("breaks off", 30)) {
            pieces.resize(pieces.size() / 2 + 1);
            reply.finish = Reply::Finish::HangUp;
        }
    }

    static QList<Piece> inBlocks(const QList<Piece>& pieces, int blockBytes)
    {
        QList<Piece> blocks;
        QByteArray held;
        for (const Piece& piece : pieces) {
            for (held += piece.bytes; held.size() >= blockBytes; held.remove(0, blockBytes))
                blocks << Piece{piece.atMs, held.first(blockBytes)};
        }
        return held.isEmpty() ? blocks : blocks << Piece{pieces.last().atMs, held};
    }

    Random m_random;
    QString m_padding;
};

class MixedFaultsTest : public QObject {
    Q_OBJECT

private slots:
    void everyUnmarkedFigureIsWithinFivePercentOfTheTruth()
    {
        const int replies = std::max(2000, qEnvironmentVariableIntValue("TWINBENCH_TEST_REPLIES"));
        const QStringList harmless{"reasons",    "sends a role first",       "keeps alive", "tells of reasoning",
                                   "has timers", "leaves its end marker out"};
        int unmarked = 0;
        QStringList wrong;
        for (int seed = 1; seed <= replies; ++seed) {
            const MixedReply mixed(seed);
            const TrialResult trial = verdictOn(readAtSendTimes(mixed.reply), mixed.asked);
            // Marking everything would pass too, so a server with only harmless habits must have no finding.
            const auto isHarmless = [&](const QString& habit) { return harmless.contains(habit); };
            if (std::ranges::all_of(mixed.habits, isHarmless))
                QCOMPARE(codesOf(trial.findings), QStringList());
            if (!trial.findings.isEmpty())
                continue;
            ++unmarked;
            const double errors[] = {trial.figures.ttftMs.value_or(0) / mixed.ttftMs - 1,
                                     trial.figures.prefillTps.value_or(0) * mixed.ttftMs / 1e6 - 1,
                                     trial.figures.decodeTps.value_or(0) * mixed.gapMs / 1000 - 1};
            if (std::ranges::any_of(errors, [](double error) { return std::abs(error) > 0.05; })) {
                wrong << QString("seed %1 (%2; %3 ms, gap %4): TTFT %5, decode %6")
                             .arg(seed)
                             .arg(mixed.habits.join(", "))
                             .arg(mixed.ttftMs)
                             .arg(mixed.gapMs)
                             .arg(errors[0])
                             .arg(errors[2]);
            }
        }
        qInfo("%d of %d replies had no finding", unmarked, replies);
        QVERIFY2(wrong.isEmpty(),
                 qPrintable(QString::number(wrong.size()) + " wrong:\n" + wrong.mid(0, 12).join('\n')));
        QCOMPARE_GT(unmarked, 0);
    }
};

TWINBENCH_SUITE(MixedFaultsTest)

} // namespace twinbench::test

#include "mixed_faults_test.moc"
