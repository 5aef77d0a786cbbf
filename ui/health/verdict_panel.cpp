#include "ui/health/verdict_panel.h"

#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/views/probe_tables.h"
#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/common/widget_parts.h"

#include <QPainter>

namespace twinbench {

class VerdictPanel::Sign : public QWidget {
public:
    Sign() { setFixedSize(24, 24); }

    void showGlyph(std::optional<Glyph> glyph)
    {
        m_glyph = glyph.value_or(m_glyph);
        setVisible(glyph.has_value());
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        paintGlyph(painter, m_glyph, QRectF(rect()).adjusted(1, 1, -1, -1), glyphColour(m_glyph, Theme(palette())));
    }

private:
    Glyph m_glyph = Glyph::Unproven;
};

void VerdictPanel::Section::setLines(const QStringList& lines) const
{
    heading->setVisible(!lines.isEmpty());
    twinbench::setTextOrHide(body, lines.size() > 1 ? "•  " + lines.join("\n•  ") : lines.join(""));
}

VerdictPanel::VerdictPanel()
    : m_sign(new Sign), m_title(titleLabel(1.7)), m_subtitle(quietLabel()), m_summary(paragraph("summary"))
{
    m_title->setAccessibleName("Verdict");
    m_summary->setFont(scaledFont(font(), 1.1));
    m_summary->setContentsMargins(0, 8, 0, 0);
    QList<BoxItem> parts{across({m_sign, {m_title, 1}}, 10), m_subtitle, m_summary};
    for (const char* name : {"Next step", "Evidence", "Ruled out", "Unavailable"}) {
        const Section section{titleLabel(1), paragraph(name)};
        section.heading->setText(name);
        section.heading->setContentsMargins(0, 14, 0, 0);
        m_sections << section;
        parts << section.heading << section.body;
    }
    setWidget(panelOf(down(parts << BoxItem::space(), 4, {20, 16, 18, 16})));
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(280);
    setAccessibleName("Diagnosis");
}

void VerdictPanel::showProbe(const ProbeRecord& probe)
{
    const Diagnosis diagnosis = diagnose(probe);
    m_sign->showGlyph(diagnosis.verdict == Health::Healthy ? Glyph::Proven
                      : isFine(diagnosis.verdict)          ? Glyph::Unproven
                                                           : Glyph::Flagged);
    m_title->setText(titleOf(diagnosis.verdict));
    setTextOrHide(m_subtitle,
                  text("%1 · %2 check", probeLabel(probe), QString(probe.sustained ? "sustained" : "quick")));
    setTextOrHide(m_summary, diagnosis.summary);
    m_sections[0].setLines({diagnosis.nextStep});
    m_sections[1].setLines(diagnosis.evidence);
    m_sections[2].setLines(diagnosis.ruledOut);
    m_sections[3].setLines(unavailableLines(probe));
}

void VerdictPanel::showNotice(const QString& title, const QString& words)
{
    m_sign->showGlyph(std::nullopt);
    m_title->setText(title);
    m_subtitle->hide();
    setTextOrHide(m_summary, words);
    for (const Section& section : std::as_const(m_sections))
        section.setLines({});
}

} // namespace twinbench
