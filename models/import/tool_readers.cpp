#include "models/import/tool_readers.h"

#include <array>

namespace twinbench {

namespace tools {
#define TWINBENCH_TOOL(name) ToolReader name();
#include "tool_list.inc"
#undef TWINBENCH_TOOL
} // namespace tools

std::span<const ToolReader> toolReaders()
{
    static const std::array readers{
#define TWINBENCH_TOOL(name) tools::name(),
#include "tool_list.inc"
#undef TWINBENCH_TOOL
    };
    return readers;
}

} // namespace twinbench
