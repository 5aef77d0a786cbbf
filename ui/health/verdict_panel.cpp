#include "ui/health/verdict_panel.h"

#include "models/common/text.h"
#include "models/health/diagnosis.h"
#include "models/views/probe_tables.h"
#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/common/theme.h"
#include "ui/common/thin_bar.h"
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

VerdictPanel::VerdictPanel()
    : m_sign(new Sign), m_title(new PlainLabel), m_subtitle(quietLabel()), m_progress(new ThinBar(220)),
      m_summary(paragraph("summary")), m_nextStep(quietParagraph("next step"))
{
    setAccessibleName("Diagnosis");
    m_title->setAccessibleName("Verdict");
    m_title->setFont(scaledFont(font(), 1.4, QFont::DemiBold));
    m_summary->setFont(scaledFont(font(), 1.1));
    m_progress->setAccessibleName("Progress");
    setLayout(
        down({across({m_sign, m_title, m_progress, {m_subtitle, 1}}, 10), m_summary, m_nextStep}, 4, {16, 4, 16, 10}));
    // Drawing uses the machine that is being measured, so the bar moves only once a second.
    m_tick.setInterval(1000);
    m_tick.callOnTimeout(this, &VerdictPanel::showElapsed);
    m_progress->hide();
}

void VerdictPanel::showProbe(const ProbeRecord& probe)
{
    const Diagnosis diagnosis = diagnose(probe);
    m_sign->showGlyph(diagnosis.verdict == Health::Healthy ? Glyph::Proven
                      : isFine(diagnosis.verdict)          ? Glyph::Unproven
                                                           : Glyph::Flagged);
    m_title->setText(titleOf(diagnosis.verdict));
    m_subtitle->setText(text("%1 · %2 check", probeLabel(probe), QString(probe.sustained ? "sustained" : "quick")));
    setTextOrHide(m_summary, diagnosis.summary);
    setTextOrHide(m_nextStep, "Next: " + diagnosis.nextStep);
}

void VerdictPanel::showNotice(const QString& title, const QString& words)
{
    m_sign->showGlyph(std::nullopt);
    m_title->setText(title);
    if (!m_tick.isActive())
        m_subtitle->setText({});
    setTextOrHide(m_summary, words);
    m_nextStep->hide();
}

void VerdictPanel::expect(int seconds)
{
    m_progress->setVisible(seconds > 0);
    if (seconds <= 0)
        return m_tick.stop();
    m_progress->setRange(0, seconds);
    m_elapsed.start();
    m_tick.start();
    showElapsed();
}

void VerdictPanel::showElapsed()
{
    const auto seconds = static_cast<int>((m_elapsed.elapsed() + 500) / 1000);
    const int expected = m_progress->maximum();
    m_progress->setValue(std::min(seconds, expected - 1));
    m_subtitle->setText(seconds <= expected ? text("%1 s of about %2", seconds, expected)
                                            : text("%1 s, and still at work", seconds));
}

} // namespace twinbench
