#include "ui/sweep/winner_bar.h"

#include "models/views/winner_command.h"
#include "ui/common/layouts.h"
#include "ui/common/notice.h"
#include "ui/common/widget_parts.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>

namespace twinbench {

WinnerBar::WinnerBar()
    : m_details(quietParagraph("Details of the search")), m_copy(new QPushButton("Copy Server Command")),
      m_add(new QPushButton("Add to Grid"))
{
    m_add->setToolTip("Adds the winner and its baseline to a plan, to measure them at other contexts.");
    setLayout(across({{m_details, 1}, m_copy, m_add}, 8, {16, 0, 16, 4}));
    connect(m_copy, &QPushButton::clicked, this, [this] {
        QGuiApplication::clipboard()->setText(m_command);
        showNotice(this, "Copied. Its context window is that of the search: raise it if you need more.");
    });
    connect(m_add, &QPushButton::clicked, this, &WinnerBar::rowRequested);
    hide();
}

void WinnerBar::showSearch(const Session& session, const QStringList& details)
{
    if (!holdsSearch(session))
        return hide();
    const bool hasWinner = winnerOf(tuningOf(session).search).has_value();
    m_command = hasWinner ? bestCommand(session, tuningResultOf(session)) : QString();
    m_details->setText(details.join(' '));
    m_copy->setText(m_command.startsWith("curl") ? "Copy Request" : "Copy Server Command");
    m_copy->setToolTip("<p>" + m_command.toHtmlEscaped() + "</p>");
    m_copy->setVisible(hasWinner);
    m_add->setVisible(hasWinner);
    setVisible(hasWinner || !details.isEmpty());
}

} // namespace twinbench
