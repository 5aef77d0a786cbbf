#include "ui/compare/run_on_dialog.h"

#include "models/common/text.h"
#include "ui/common/layouts.h"
#include "ui/common/widget_parts.h"
#include "ui/dialogs/questions.h"
#include "ui/tables/table_view.h"

#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QVBoxLayout>

namespace twinbench {
namespace {

constexpr const char* uncheckedHint =
    "Name the machines and press Check. It makes sure that each has the models before anything runs.";

} // namespace

RunOnDialog::RunOnDialog(Plan plan, const QString& hosts, QWidget* parent)
    : QDialog(parent), m_plan(std::move(plan)), m_hosts(new QLineEdit(hosts)), m_rows(new TableView),
      m_notes(paragraph("notes")), m_check(new QPushButton("Check"))
{
    setWindowTitle("Run on Several Machines");
    m_hosts->setAccessibleName("Machines");
    m_hosts->setPlaceholderText("studio-a, studio-b");
    m_rows->setSortingEnabled(false);
    m_rows->setSelectionBehavior(QAbstractItemView::SelectItems);
    m_rows->setSelectionMode(QAbstractItemView::SingleSelection);
    m_rows->setFrameShape(QFrame::StyledPanel);
    m_notes->setAlignment(Qt::AlignTop);
    auto* notes = new QScrollArea;
    notes->setWidget(m_notes);
    notes->setWidgetResizable(true);
    notes->setFrameShape(QFrame::NoFrame);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_setPath = buttons->addButton("Set Path…", QDialogButtonBox::ResetRole);
    m_setPath->setToolTip("Select a row under a machine, to say where its model lies there.");
    m_run = buttons->addButton("Run", QDialogButtonBox::AcceptRole);

    auto* names = new QHBoxLayout;
    names->addWidget(new PlainLabel("Machines"));
    names->addWidget(m_hosts, 1);
    names->addWidget(m_check);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(20, 18, 20, 16);
    layout->addWidget(headingOf(*this));
    layout->setSpacing(10);
    layout->addWidget(
        paragraph("about", text("Runs the plan in the grid (%1) on each machine at once, through your own ssh. "
                                "Each needs Twinbench, and measures its own servers. “local” is this machine.",
                                counted(m_plan.rows.size(), "row"))));
    layout->addLayout(names);
    layout->addWidget(m_rows, 3);
    layout->addWidget(notes, 2);
    layout->addWidget(buttons);
    resize(780, 520);

    connect(m_hosts, &QLineEdit::textChanged, this, [this] { forgetCheck(uncheckedHint); });
    connect(m_check, &QPushButton::clicked, this, &RunOnDialog::check);
    connect(m_setPath, &QPushButton::clicked, this, &RunOnDialog::askForPath);
    connect(m_rows, &TableView::rowActivated, m_setPath, &QPushButton::click);
    connect(m_rows->selectionModel(), &QItemSelectionModel::currentChanged, this, [this](const QModelIndex& index) {
        m_setPath->setEnabled(index.column() > 0 && !m_plan.rows[index.row()].id.isEmpty());
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    forgetCheck(uncheckedHint);
}

QString RunOnDialog::hosts() const
{
    return m_hosts->text();
}

void RunOnDialog::check()
{
    forgetCheck("Asking each machine…");
    emit checkRequested();
}

void RunOnDialog::showCheck(const PreflightResult& checked)
{
    const QStringList notes = checked.obstacles + checked.warnings;
    m_rows->setTable(checked.rows);
    m_rows->setEmptyHint("No machine has answered.");
    const QString verdict = notes.isEmpty()
                                ? "Every row was found on every machine, and nothing that they report differs."
                                : "• " + notes.join("\n• ");
    m_notes->setText(checked.launches.isEmpty() ? verdict
                                                : verdict + "\n\nRun starts:\n" + checked.launches.join('\n'));
    m_run->setText(checked.warnings.isEmpty() || !checked.obstacles.isEmpty() ? "Run" : "Run Anyway");
    m_run->setEnabled(checked.obstacles.isEmpty());
    (notes.isEmpty() ? m_run : m_check)->setDefault(true);
}

void RunOnDialog::forgetCheck(const QString& hint)
{
    emit checkDropped();
    m_rows->setTable({});
    m_rows->setEmptyHint(hint);
    m_notes->clear();
    m_setPath->setEnabled(false);
    m_run->setText("Run");
    m_run->setEnabled(false);
    m_check->setDefault(true);
}

void RunOnDialog::askForPath()
{
    const QString host = m_rows->table().columns[m_rows->currentIndex().column()];
    const QString id = m_plan.rows[m_rows->currentIndex().row()].id;
    askForLine(this, "Set Path", text("Where this model lies on %1, or what its server calls it there.", host), "Path",
               m_plan.pathsOn.value(host).value(id, id), [this, host, id](const QString& typed) {
                   m_plan.pathsOn[host][id] = typed;
                   check();
               });
}

} // namespace twinbench
