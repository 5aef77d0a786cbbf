#include "ui/compare/machines_strip.h"

#include "models/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/thin_bar.h"
#include "ui/common/widget_parts.h"

#include <QGridLayout>
#include <QPushButton>

namespace twinbench {

MachinesStrip::MachinesStrip(QWidget* parent)
    : QWidget(parent), m_grid(new QGridLayout), m_warnings(paragraph("warnings")), m_stop(new QPushButton("Stop All")),
      m_resume(new QPushButton("Resume"))
{
    m_grid->setColumnStretch(2, 1);
    m_grid->setHorizontalSpacing(12);
    m_grid->setVerticalSpacing(4);
    m_resume->setToolTip("Connects again, fetches what is missing, and goes on measuring.");
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(m_grid, 0, 0);
    layout->addWidget(m_stop, 0, 1, Qt::AlignTop);
    layout->addWidget(m_resume, 0, 2, Qt::AlignTop);
    layout->addWidget(m_warnings, 1, 0, 1, 3);
    layout->setColumnStretch(0, 1);
    connect(m_stop, &QPushButton::clicked, this, &MachinesStrip::stopRequested);
    connect(m_resume, &QPushButton::clicked, this, &MachinesStrip::resumeRequested);
    hide();
}

void MachinesStrip::setState(const MachineRunState& state)
{
    while (m_lines.size() > state.machines.size()) {
        const Line line = m_lines.takeLast();
        qDeleteAll(QList<QWidget*>{line.host, line.bar, line.status});
    }
    for (int index = 0; index < state.machines.size(); ++index) {
        if (index == m_lines.size()) {
            const Line line = m_lines.emplace_back(Line{new PlainLabel, new ThinBar(160), paragraph("status")});
            m_grid->addWidget(line.host, index, 0);
            m_grid->addWidget(line.bar, index, 1);
            m_grid->addWidget(line.status, index, 2);
        }
        const MachineRunState::Machine& machine = state.machines[index];
        const Line& line = m_lines[index];
        line.host->setText(machine.host);
        line.bar->setAccessibleName(text("Progress of %1", machine.host));
        line.bar->setRange(0, std::max(1, machine.progress.roundsPlanned));
        line.bar->setValue(machine.progress.roundsDone);
        line.status->setText(machine.status);
    }
    const qsizetype earlier = state.warnings.size() - 1;
    setTextOrHide(m_warnings, earlier > 0
                                  ? text("%1 (and %2 before)", state.warnings.last(), counted(earlier, "warning"))
                                  : state.warnings.value(0));
    m_warnings->setToolTip(plainTip(state.warnings.mid(std::max<qsizetype>(0, earlier - 20)).join('\n')));
    m_stop->setVisible(state.running);
    m_resume->setVisible(!state.running && state.resumable);
    setVisible(!state.machines.isEmpty());
}

} // namespace twinbench
