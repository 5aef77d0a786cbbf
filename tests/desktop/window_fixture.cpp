#include "tests/desktop/window_fixture.h"

#include "app/settings/settings.h"
#include "ui/common/banner.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/export/picture_view.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/sweep_page.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QSignalSpy>
#include <QTest>
#include <QThreadPool>

namespace twinbench::test {
namespace {

template <class Widget>
Widget& awaited(const QWidget& window, const QString& title)
{
    Widget* found = nullptr;
    waitUntil(
        [&] {
            for (Widget* widget : window.findChildren<Widget*>()) {
                if (widget->isVisible() && (title.isEmpty() || widget->windowTitle() == title))
                    found = widget;
            }
            return found != nullptr;
        },
        "a dialog");
    return *found;
}

} // namespace

void waitUntil(const std::function<bool()>& condition, const char* what)
{
    if (!QTest::qWaitFor(condition, 90'000))
        throw std::runtime_error(std::string("gave up waiting for ") + what);
}

void click(const QWidget& parent, const QString& text)
{
    for (QAbstractButton* button : parent.findChildren<QAbstractButton*>()) {
        if (button->text() == text && button->isVisible() && button->isEnabled())
            return QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
    }
    throw std::runtime_error("no button to click says " + text.toStdString());
}

void type(const QWidget& parent, const QString& accessibleName, const QString& text)
{
    auto& line = named<QLineEdit>(parent, accessibleName);
    line.clear();
    QTest::keyClicks(&line, text);
}

void choose(const QWidget& parent, const QString& accessibleName, const QString& item)
{
    auto& choice = named<QComboBox>(parent, accessibleName);
    if (choice.findText(item) < 0)
        throw std::runtime_error("nothing offers " + item.toStdString());
    choice.setCurrentText(item);
    emit choice.activated(choice.currentIndex());
}

const Picture& WindowFixture::picture() const
{
    return named<PictureView>(window().sweepPage(), "Figure").picture();
}

WindowFixture::WindowFixture(Shows shows) : m_shows(shows), m_formerHome(qgetenv("TWINBENCH_HOME"))
{
    qputenv("TWINBENCH_HOME", m_home.path().toUtf8());
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    restart();
}

WindowFixture::~WindowFixture()
{
    m_workbench.reset();
    QThreadPool::globalInstance()->waitForDone();
    qputenv("TWINBENCH_HOME", m_formerHome);
}

GridView& WindowFixture::grid() const
{
    return window().sweepPage().grid();
}

QString WindowFixture::write(const QString& name, const QByteArray& bytes) const
{
    QFile file(path(name));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size())
        throw std::runtime_error("cannot write " + name.toStdString());
    return file.fileName();
}

void WindowFixture::restart()
{
    if (m_workbench)
        window().close();
    m_workbench.reset();
    m_workbench = std::make_unique<Workbench>();
    // A hardware check takes seconds, and has tests of its own.
    workbench().settings().set(setting::probeBeforeSweep, false);
    for (QAbstractItemView* view : window().findChildren<QAbstractItemView*>()) {
        if (QByteArray(view->model()->metaObject()->className()).startsWith("twinbench"))
            new QAbstractItemModelTester(view->model(), view->model());
    }
    const QSignalSpy scans(m_workbench.get(), &PageHost::libraryChanged);
    if (m_shows == Shows::SweepPage)
        window().showPage(&window().sweepPage());
    window().show();
    window().activateWindow();
    waitUntil([&] { return window().isActiveWindow() && !scans.isEmpty() && !document().catalogue().searching; },
              "the window");
}

void WindowFixture::open(const QString& path) const
{
    workbench().openFile(path);
    waitUntil([&] { return document().path() == path; }, "the session");
}

QAction& WindowFixture::action(const QString& text) const
{
    QAction* found = nullptr;
    for (QAction* action : window().findChildren<QAction*>()) {
        if (action->text() == text && (!found || !found->isEnabled()))
            found = action;
    }
    if (found)
        return *found;
    throw std::runtime_error("no action says " + text.toStdString());
}

void WindowFixture::trigger(const QString& text) const
{
    if (!action(text).isEnabled())
        throw std::runtime_error(text.toStdString() + " is disabled");
    action(text).trigger();
}

void WindowFixture::chooseFile(const QString& path, const std::function<void()>& ask) const
{
    QTimer answer;
    QObject::connect(&answer, &QTimer::timeout, &answer, [&] {
        if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
            dialog->setOption(QFileDialog::DontConfirmOverwrite);
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
            static_cast<QDialog*>(dialog)->accept();
        }
    });
    answer.start(10);
    ask();
}

FormDialog& WindowFixture::dialog(const QString& title) const
{
    return awaited<FormDialog>(window(), title);
}

QString WindowFixture::takeProblem() const
{
    auto& box = awaited<QMessageBox>(window(), {});
    QString message = box.text();
    box.accept();
    return message;
}

QString WindowFixture::banner(const QString& accessibleName) const
{
    return named<Banner>(window().sweepPage(), accessibleName).message();
}

void WindowFixture::runToEnd(const QString& button) const
{
    const QSignalSpy ended(m_workbench.get(), &PageHost::sweepEnded);
    click(window(), button);
    waitUntil([&] { return !ended.isEmpty(); }, "the end of the sweep");
}

} // namespace twinbench::test
