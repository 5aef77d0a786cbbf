// Seeds: tests/fixtures/logs

#include "tests/fuzz/logs_properties.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    if (const char* broken = twinbench::test::brokenLogProperty({data, static_cast<qsizetype>(size)}))
        qFatal("%s", broken);
    return 0;
}
