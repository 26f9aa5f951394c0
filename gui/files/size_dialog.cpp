#include "gui/files/size_dialog.hpp"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QSpinBox>

#include "report/view.hpp"

namespace rootsweep::gui {
namespace {

QSpinBox* addSide(QFormLayout& form, const QString& id, const QString& label, int pixels) {
    auto* side = new QSpinBox;
    side->setObjectName(id);
    side->setRange(1, longest_image_side);
    side->setSuffix(QObject::tr(" pixels"));
    side->setValue(pixels);
    form.addRow(label, side);
    return side;
}

}  // namespace

std::optional<QSize> askForSize(QWidget* parent, const QString& title, const QString& explanation,
                                QSize size) {
    QDialog dialog(parent);
    dialog.setWindowTitle(title);
    auto* form = new QFormLayout(&dialog);
    auto* label = new QLabel(explanation);
    label->setWordWrap(true);
    label->setMinimumWidth(44 * label->fontMetrics().averageCharWidth());
    form->addRow(label);
    QSpinBox* width = addSide(*form, "width", QObject::tr("&Width"), size.width());
    QSpinBox* height = addSide(*form, "height", QObject::tr("&Height"), size.height());
    auto* proportional = new QCheckBox(QObject::tr("&Keep the proportions"));
    proportional->setObjectName("proportional");
    proportional->setChecked(true);
    form->addRow(QString(), proportional);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);

    const auto follow = [proportional](QSpinBox* leader, QSpinBox* follower, double ratio) {
        QObject::connect(leader, &QSpinBox::valueChanged, follower, [=](int pixels) {
            const QSignalBlocker quiet(follower);
            if (proportional->isChecked()) follower->setValue(qRound(pixels * ratio));
        });
    };
    follow(width, height, 1.0 * size.height() / size.width());
    follow(height, width, 1.0 * size.width() / size.height());
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);

    width->setFocus();
    width->selectAll();
    if (dialog.exec() != QDialog::Accepted) return std::nullopt;
    return QSize(width->value(), height->value());
}

}  // namespace rootsweep::gui
