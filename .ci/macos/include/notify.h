#pragma once

// The part of this libSystem header that Twinbench uses. zig lacks the header, but the link checks the names.

#include <stdint.h>

#define NOTIFY_STATUS_OK 0

extern "C" {
uint32_t notify_register_check(const char* name, int* token);
uint32_t notify_get_state(int token, uint64_t* state);
}
