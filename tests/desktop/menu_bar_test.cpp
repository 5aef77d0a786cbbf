#include "app/desktop/manual_window.h"
#include "tests/desktop/window_tour.h"
#include "tests/support/test_main.h"
#include "ui/export/picture_view.h"
#include "ui/grid/grid_view.h"
#include "ui/tables/table_view.h"

#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMenuBar>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTest>
#include <QTextBrowser>

namespace twinbench::test {
namespace {

QList<QAction*> itemsBelow(const QWidget& menu)
{
    QList<QAction*> items;
    for (QAction* action : menu.actions()) {
        if (action->menu())
            items << itemsBelow(*action->menu());
        else if (!action->isSeparator())
            items << action;
    }
    return items;
}

/// Such a key types or moves something in many widgets.
bool isBareKey(const QKeySequence& keys)
{
    return !keys.isEmpty() && !(keys[0].keyboardModifiers() & Qt::ControlModifier) && keys[0].key() != Qt::Key_F1;
}

bool claims(const QWidget& widget, const QAction& item)
{
    return std::ranges::any_of(widget.actions(), [&](const QAction* own) { return own->text() == item.text(); });
}

const QStringList standardEditTitles{"Cut", "Copy", "Paste", "Select All"};

} // namespace

/// Cocoa gives a key to the enabled item of the menu bar that has it, whatever the item's shortcut context. These tests
/// do the same.
class MenuBarTest : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowFixture> m_app;

    QList<QAction*> items() const { return itemsBelow(*m_app->window().menuBar()); }

    /// False if no item takes the key.
    bool press(const QKeySequence& key) const
    {
        for (QAction* item : items()) {
            if (item->isEnabled() && item->shortcut() == key) {
                item->trigger();
                return true;
            }
        }
        return false;
    }

    static void focus(QWidget& widget)
    {
        widget.activateWindow();
        widget.setFocus();
        waitUntil([&] { return widget.hasFocus(); }, "the focus");
    }

    /// The items that are enabled for a widget that they are not meant for.
    QStringList thievesFrom(const QWidget& focused) const
    {
        QStringList thieves;
        for (const QAction* item : items()) {
            const bool isForOneWidget = item->shortcutContext() != Qt::WindowShortcut || isBareKey(item->shortcut());
            if (item->isEnabled() && isForOneWidget && !standardEditTitles.contains(item->text()) &&
                !claims(focused, *item))
                thieves << item->text();
        }
        return thieves;
    }

private slots:
    void init() { m_app = std::make_unique<WindowFixture>(); }
    void cleanup() { m_app.reset(); }

    void noItemTakesAKeyFromAnyWidgetOnAnyPage()
    {
        m_app->grid().selectAll();
        QStringList thefts;
        QSet<const QWidget*> visited;
        tourPages(*m_app, [&](const QString& page, QWidget& window) {
            for (QWidget* widget : window.findChildren<QWidget*>()) {
                if (!widget->isVisible() || !widget->isEnabled() || widget->focusPolicy() == Qt::NoFocus ||
                    widget->focusProxy())
                    continue;
                focus(*widget);
                visited << widget;
                for (const QString& thief : thievesFrom(*widget))
                    thefts << page + ": " + thief + " in " + widget->metaObject()->className();
            }
        });
        QVERIFY(visited.size() > 50);
        QVERIFY2(thefts.isEmpty(), qPrintable(thefts.join('\n')));
    }

    /// This also covers items that the tour never finds enabled.
    void noItemIsAWidgetsOwnActionOrSharesItsKey()
    {
        QSet<QKeySequence> keys;
        const QList<QAction*> all = items();
        for (const QAction* item : all) {
            const QByteArray title = item->text().toUtf8();
            QVERIFY2(item->shortcut().isEmpty() || !keys.contains(item->shortcut()), title);
            keys << item->shortcut();
            if (item->shortcutContext() != Qt::WindowShortcut) {
                for (const QObject* holder : item->associatedObjects())
                    QVERIFY2(qobject_cast<const QMenu*>(holder), title);
                continue;
            }
            QVERIFY2(!isBareKey(item->shortcut()), title);
            for (const QAction* other : m_app->window().findChildren<QAction*>())
                QVERIFY2(other == item || item->shortcut().isEmpty() || other->shortcut() != item->shortcut(), title);
        }
    }

    void macosFindsTheStandardItemsAndMovesNoOthers()
    {
        const QRegularExpression moved("^(about|config|preference|options|setting|setup|quit|exit)|about$",
                                       QRegularExpression::CaseInsensitiveOption);
        QStringList menus;
        for (const QAction* menu : m_app->window().menuBar()->actions())
            menus << menu->text().remove('&');
        QCOMPARE(menus, (QStringList{"File", "Edit", "View", "Sweep", "Window", "Help"}));
        QStringList standard;
        QStringList inProgramMenu;
        for (const QAction* item : items()) {
            if (item->menuRole() == QAction::TextHeuristicRole && standardEditTitles.contains(item->text()))
                standard << item->text();
            if (item->menuRole() != QAction::NoRole && item->text().contains(moved))
                inProgramMenu << item->text();
        }
        QCOMPARE(standard, standardEditTitles);
        QCOMPARE(inProgramMenu, (QStringList{"Settings…", "Quit", "About Twinbench"}));
    }

    void theGridsKeysActOnlyInTheGrid()
    {
        const auto rows = [&] { return m_app->document().plan().rows.size(); };
        const auto before = rows();
        focus(m_app->grid());
        QVERIFY(!press(Qt::Key_Backspace));
        QVERIFY(press(QKeySequence::SelectAll));
        QVERIFY(press(QKeySequence::Copy));
        focus(named<QListView>(m_app->window(), "Sessions"));
        QVERIFY(!press(Qt::Key_Backspace));
        QVERIFY(!press(Qt::Key_Space));
        QVERIFY(!press(QKeySequence::Paste));
        focus(m_app->grid());
        QVERIFY(press(Qt::Key_Backspace));
        QCOMPARE(rows(), 0);
        QVERIFY(press(QKeySequence::Paste));
        QCOMPARE(rows(), before);
        QVERIFY(press(QKeySequence::Undo));
        QCOMPARE(rows(), 0);
    }

    void aTextFieldGetsTheStandardItemsAndKeepsItsOwnUndo()
    {
        focus(m_app->grid());
        m_app->grid().selectAll();
        QVERIFY(press(Qt::Key_Space));
        const Plan edited = m_app->document().plan();
        auto& field = named<QLineEdit>(m_app->window(), "Add tier");
        focus(field);
        QTest::keyClicks(&field, "48K");
        QVERIFY(press(QKeySequence::SelectAll));
        QVERIFY(press(QKeySequence::Cut));
        QCOMPARE(field.text(), "");
        QVERIFY(press(QKeySequence::Undo));
        QCOMPARE(field.text(), "48K");
        QVERIFY(press(Qt::CTRL | Qt::SHIFT | Qt::Key_Z));
        QCOMPARE(field.text(), "");
        QVERIFY(press(QKeySequence::Paste));
        QCOMPARE(field.text(), "48K");
        QVERIFY(m_app->document().plan() == edited);
    }

    void copyTakesWhatHasTheFocus()
    {
        m_app->open(":/examples/1-quants.twinbench");
        m_app->grid().setCurrentIndex(m_app->grid().model()->index(0, GridModel::FirstTierColumn));
        QClipboard& clipboard = *QApplication::clipboard();

        click(m_app->window(), "Trials");
        auto& trials = named<TableView>(m_app->window(), "Trials");
        focus(trials);
        QVERIFY(press(QKeySequence::Copy));
        const QString table = clipboard.text();
        QVERIFY(table.startsWith(trials.table().columns.first() + '\t'));
        // Where Qt delivers the key, the item must not get in the way.
        clipboard.clear();
        QTest::keySequence(&trials, QKeySequence::Copy);
        QCOMPARE(clipboard.text(), table);

        auto& answer = *m_app->window().findChild<QLabel*>("Answer");
        focus(answer);
        QVERIFY(press(QKeySequence::SelectAll));
        QVERIFY(press(QKeySequence::Copy));
        QCOMPARE(clipboard.text(), answer.text());
        QVERIFY(!press(QKeySequence::Cut));

        focus(named<PictureView>(m_app->window(), "Figure"));
        QVERIFY(press(QKeySequence::Copy));
        waitUntil([&] { return !clipboard.image().isNull(); }, "the picture");
    }

    void closeLeavesTheSessionAndNotTheProgram()
    {
        const MainWindow& window = m_app->window();
        const QString path = m_app->write("own.twinbench", [] {
            QFile example(":/examples/1-quants.twinbench");
            return example.open(QIODevice::ReadOnly) ? example.readAll() : QByteArray();
        }());
        m_app->open(path);
        QCOMPARE(window.windowTitle(), m_app->document().name());
        QCOMPARE(window.windowFilePath(), path);
        QVERIFY(press(QKeySequence::Close));
        QVERIFY(window.isVisible());
        QVERIFY(window.showsStartPage());
        QCOMPARE(window.windowFilePath(), "");
        m_app->trigger("Zoom");
        QVERIFY(window.isMaximized());
        QVERIFY(press(Qt::CTRL | Qt::Key_M));
        QVERIFY(window.isMinimized());
    }

    void helpShowsTheManualWhoseLinksAllLeadSomewhere()
    {
        QVERIFY(press(QKeySequence::HelpContents));
        auto& manual = *m_app->window().findChild<ManualWindow*>();
        auto& page = named<QTextBrowser>(manual, "Manual");
        QVERIFY(page.toPlainText().startsWith("Six questions"));
        QVERIFY(manual.follow(QUrl("#which-settings")));
        QVERIFY(page.verticalScrollBar()->value() > page.verticalScrollBar()->maximum() / 2);
        QVERIFY(!manual.follow(QUrl("window.md#no-such-heading")));
        const QRegularExpression link(R"(\]\(([\w-]+\.md(#[\w-]+)?)\))");
        QSet<QString> links;
        for (const QFileInfo& info : QDir(":/docs").entryInfoList({"*.md"})) {
            QFile file(info.filePath());
            QVERIFY(file.open(QIODevice::ReadOnly));
            for (const QRegularExpressionMatch& match : link.globalMatch(QString::fromUtf8(file.readAll())))
                links << match.captured(1);
        }
        QVERIFY(links.size() > 20);
        for (const QString& target : std::as_const(links))
            QVERIFY2(manual.follow(QUrl(target)), qPrintable(target));

        QVERIFY(manual.follow(QUrl("window.md")));
        QVERIFY(!page.document()
                     ->resource(QTextDocument::ImageResource, QUrl("images/sweep.png"))
                     .value<QImage>()
                     .isNull());
        focus(page);
        QVERIFY(press(QKeySequence::Close));
        QVERIFY(!manual.isVisible());
        QVERIFY(!m_app->window().showsStartPage());
    }
};

TWINBENCH_SUITE(MenuBarTest)

} // namespace twinbench::test

#include "menu_bar_test.moc"
