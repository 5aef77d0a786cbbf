#pragma once

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

/// Reads one of llama-server's lines about the task in a slot.
class LlamaTaskLine {
public:
    /// `slot` is -1 if the log does not name the slot.
    LlamaTaskLine(LogRecorder& recorder, int slot, std::optional<int> task);

    /// False if the message is not about a task.
    bool read(LogCursor message);

private:
    struct Timing {
        double milliseconds = 0;
        std::optional<int> tokens;
    };

    std::optional<Timing> readTiming(LogCursor message);
    void begin();
    void launch();
    void onPrefillTiming(const Timing& timing);
    void onDecodeTiming(const Timing& timing);
    void onTotalTiming(const Timing& timing);
    void release(LogCursor message);
    void shift();
    LogRequest& progress();
    void onPrefillProgress(LogCursor message);
    void onDecodeProgress(LogCursor message);
    void judgePrefill(double milliseconds, int tokens);
    void countCached();

    LogRecorder& m_recorder;
    LogProcess& m_process;
    int m_slot;
    LogTask& m_task;
};

} // namespace twinbench
