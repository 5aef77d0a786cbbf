#include "tests/desktop/window_tour.h"
#include "tests/support/test_main.h"
#include "tests/ui/look.h"

#include <QAbstractScrollArea>
#include <QAbstractSpinBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTest>

#include <cmath>

namespace twinbench::test {
namespace {

constexpr QSize smallScreen(1100, 700);

bool isLabelOrControl(const QWidget* widget)
{
    const QWidget* parent = widget->parentWidget();
    const bool isPartOfField = qobject_cast<const QAbstractSpinBox*>(parent) ||
                               qobject_cast<const QComboBox*>(parent) || qobject_cast<const QLineEdit*>(parent);
    return !isPartOfField && (qobject_cast<const QLabel*>(widget) || qobject_cast<const QAbstractButton*>(widget) ||
                              qobject_cast<const QComboBox*>(widget) || qobject_cast<const QLineEdit*>(widget) ||
                              qobject_cast<const QAbstractSpinBox*>(widget) || qobject_cast<const QTabBar*>(widget));
}

QString wordsOn(const QWidget& widget)
{
    const QString words = widget.property("text").toString().left(40);
    return QString(widget.metaObject()->className()) + " “" + (words.isEmpty() ? widget.accessibleName() : words) + "”";
}

QSize sizeNeededBy(const QWidget& widget)
{
    const auto* label = qobject_cast<const QLabel*>(&widget);
    if (label && label->text().isEmpty())
        return {0, 0};
    return label && label->wordWrap() ? QSize(1, label->heightForWidth(label->width())) : widget.minimumSizeHint();
}

/// What scrolls may reach beyond its view.
bool sticksOut(const QWidget& widget)
{
    for (const QWidget* inner = &widget; !inner->isWindow(); inner = inner->parentWidget()) {
        const QWidget* outer = inner->parentWidget();
        if (const auto* area = qobject_cast<QAbstractScrollArea*>(outer->parentWidget());
            area && area->viewport() == outer)
            return false;
        if (!outer->rect().contains(QRect(widget.mapTo(outer, QPoint()), widget.size())))
            return true;
    }
    return false;
}

QStringList clippedIn(const QWidget& window)
{
    QStringList clipped;
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        if (widget->window() != &window || !widget->isVisible())
            continue;
        const bool isView = qobject_cast<const QAbstractScrollArea*>(widget);
        if (!isView && !isLabelOrControl(widget))
            continue;
        const QSize needed = isView ? QSize(0, 0) : sizeNeededBy(*widget);
        if (widget->width() < needed.width() || widget->height() < needed.height())
            clipped << wordsOn(*widget) + QString::asprintf(" has %dx%d and needs %dx%d", widget->width(),
                                                            widget->height(), needed.width(), needed.height());
        else if (sticksOut(*widget))
            clipped << wordsOn(*widget) + " sticks out";
    }
    return clipped;
}

/// As the Web Content Accessibility Guidelines define it. They ask 4.5 for text.
double contrastOf(const QColor& ink, const QColor& paper)
{
    const auto luminance = [](const QColor& colour) {
        const auto linear = [](double c) { return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4); };
        return 0.2126 * linear(colour.redF()) + 0.7152 * linear(colour.greenF()) + 0.0722 * linear(colour.blueF());
    };
    const double ratio = (luminance(blend(paper, ink, ink.alphaF())) + 0.05) / (luminance(paper) + 0.05);
    return std::max(ratio, 1 / ratio);
}

QStringList faintIn(const QWidget& window)
{
    QStringList faint;
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        const bool hasHint = widget->foregroundRole() == QPalette::PlaceholderText ||
                             !widget->property("placeholderText").toString().isEmpty();
        const QPalette& colours = widget->palette();
        if (hasHint && widget->isVisible() &&
            contrastOf(colours.placeholderText().color(), colours.base().color()) < 4.5)
            faint << wordsOn(*widget) + " is faint";
    }
    return faint;
}

/// Gives placeholders a quarter of the text's strength, as macOS does.
void fadePlaceholders()
{
    QPalette palette = QApplication::palette();
    QColor faded = palette.text().color();
    faded.setAlphaF(0.25F);
    palette.setColor(QPalette::PlaceholderText, faded);
    QApplication::setPalette(palette);
}

} // namespace

/// A Mac uses neither our style nor this system's font, so no layout may depend on them.
class LooksTest : public QObject {
    Q_OBJECT

    QString m_style = QApplication::style()->name();
    QFont m_font = QApplication::font();
    QPalette m_palette = QApplication::palette();

private slots:
    void cleanupTestCase()
    {
        useLook(m_style + ',' + qEnvironmentVariable("TWINBENCH_TEST_LOOK"));
        QApplication::setFont(m_font);
        QApplication::setPalette(m_palette);
    }

    void theChecksSeeWhatIsCutOffOrFaint()
    {
        useLook("light");
        fadePlaceholders();
        QWidget window;
        auto* narrow = new QPushButton("A long title", &window);
        auto* outside = new QLabel("Outside", &window);
        outside->setForegroundRole(QPalette::PlaceholderText);
        window.resize(200, 100);
        window.show();
        narrow->resize(20, 30);
        outside->move(190, 50);
        QCOMPARE(clippedIn(window).size(), 2);
        QCOMPARE(faintIn(window).size(), 1);
    }

    void hintsStayReadableWhenTheSystemTurnsDark()
    {
        useLook("light");
        const WindowFixture app(WindowFixture::Shows::WhatALaunchShows);
        useLook("dark");
        fadePlaceholders();
        QCoreApplication::processEvents();
        QVERIFY(Theme(named<QLineEdit>(app.window(), "Search sessions").palette()).dark);
        QCOMPARE(faintIn(app.window()), QStringList());
    }

    void everythingFitsASmallScreenAndIsReadable_data()
    {
        QTest::addColumn<QString>("look");
        const QString asked = qEnvironmentVariable("TWINBENCH_TEST_LOOK");
        const QStringList usual{"Flat,12,light", "Fusion,15,dark", "Windows,13,light"};
        for (const QString& look : asked.isEmpty() ? usual : QStringList{asked})
            QTest::newRow(qPrintable(look)) << look;
    }

    void everythingFitsASmallScreenAndIsReadable()
    {
        QFETCH(const QString, look);
        useLook(look);
        fadePlaceholders();
        const WindowFixture app;
        app.window().resize(smallScreen);
        const QString pictures = qEnvironmentVariable("TWINBENCH_TEST_PICTURES");
        QStringList problems;
        const auto inspect = [&](const QString& name, QWidget& window) {
            QStringList found = clippedIn(window) + faintIn(window);
            if (window.size().expandedTo(smallScreen) != smallScreen)
                found << QString::asprintf("takes %dx%d", window.width(), window.height());
            for (const QString& problem : std::as_const(found))
                problems << name + ": " + problem;
            if (!pictures.isEmpty())
                QVERIFY(window.grab().save(pictures + '/' + look + ' ' + name + ".png"));
        };
        tourPages(app, inspect);
        tourDialogs(app, inspect);
        for (const QString& problem : std::as_const(problems))
            qWarning("%s", qPrintable(problem));
        QCOMPARE(problems.size(), 0);
    }
};

TWINBENCH_SUITE(LooksTest)

} // namespace twinbench::test

#include "looks_test.moc"
