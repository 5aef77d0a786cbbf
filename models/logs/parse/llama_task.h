#pragma once

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

/// Reads one of llama-server's lines about the task in a slot.
class LlamaTaskLine {
public:
    /// A `slot` of -1 stands for one that the log does not name.
    LlamaTaskLine(LogRecorder& recorder, int slot, std::optional<int> task);

    /// False if the message is none of those about a task.
    bool read(LogCursor message);

private:
    struct Timing {
        double milliseconds = 0;
        std::optional<int> tokens;
    };

    std::optional<Timing> readTiming(LogCursor message);
    void begin();
    void launch();
    void prefilled(const Timing& timing);
    void decoded(const Timing& timing);
    void totalled(const Timing& timing);
    void release(LogCursor message);
    void shift();
    void judgePrefill(double milliseconds, int tokens);
    void countCached();

    LogRecorder& m_recorder;
    LogStream& m_stream;
    int m_slot;
    LogTask& m_task;
};

} // namespace twinbench
