#include "ui/health/evidence_pane.h"

#include "models/health/diagnosis.h"
#include "models/views/probe_tables.h"
#include "ui/common/layouts.h"
#include "ui/common/widget_parts.h"

namespace twinbench {

CheckEvidencePane::CheckEvidencePane()
{
    constexpr std::array titles{"What was seen", "What was ruled out", "What could not be read"};
    QList<BoxItem> parts;
    for (size_t index = 0; index < titles.size(); ++index) {
        m_headings[index] = titleLabel(1);
        m_headings[index]->setText(titles[index]);
        m_headings[index]->setContentsMargins(0, 10, 0, 0);
        m_bodies[index] = paragraph(titles[index]);
        parts << m_headings[index] << m_bodies[index];
    }
    setWidget(panelOf(down(parts << BoxItem::space(), 4, {16, 0, 16, 16})));
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAccessibleName("Evidence");
}

void CheckEvidencePane::showProbe(const ProbeRecord& probe)
{
    const Diagnosis diagnosis = diagnose(probe);
    const std::array sections{diagnosis.evidence, diagnosis.ruledOut, unavailableLines(probe)};
    for (size_t index = 0; index < sections.size(); ++index) {
        const QStringList& lines = sections[index];
        m_headings[index]->setVisible(!lines.isEmpty());
        setTextOrHide(m_bodies[index], lines.isEmpty() ? QString() : "•  " + lines.join("\n•  "));
    }
}

} // namespace twinbench
