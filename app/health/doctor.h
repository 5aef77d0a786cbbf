#pragma once

#include "app/async/task.h"

#include <QString>

namespace twinbench {

/// The tools found, a second of readings as Twinbench understands them, and the raw text behind those.
/// It is fit to paste in public: it has no serial number, and the home folder is written as ~.
Task<QString> doctorReport();

} // namespace twinbench
