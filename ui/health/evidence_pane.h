#pragma once

#include "models/records/records.h"

#include <QScrollArea>

#include <array>

class QLabel;

namespace twinbench {

/// Why a check got its verdict: the evidence, what was ruled out, and what could not be read.
class CheckEvidencePane : public QScrollArea {
public:
    CheckEvidencePane();

    void showProbe(const ProbeRecord& probe);

private:
    std::array<QLabel*, 3> m_headings{};
    std::array<QLabel*, 3> m_bodies{};
};

} // namespace twinbench
