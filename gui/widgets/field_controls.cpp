#include "gui/widgets/field_controls.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>

#include "gui/models/text.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {

QWidget* FieldControls::add(QFormLayout& form, const Field& field) {
    const QString title = toQt(field.title);
    const auto set = [set = set_, &field](std::string_view text) { set(field, text); };
    if (const auto* choice = std::get_if<Choice>(&field.target)) {
        QComboBox* list = makeChoice(title, toQt(field.help));
        for (const std::string_view item : choice->titles) list->addItem(toQt(item));
        QObject::connect(list, &QComboBox::activated,
                         [set, choice](int index) { set(choice->names[index]); });
        presenters_.emplace_back([list, choice] { list->setCurrentIndex(choice->get()); });
        form.addRow(title, list);
        return list;
    }
    if (const auto* on = std::get_if<bool*>(&field.target)) {
        auto* box = described(new QCheckBox(title), title, toQt(field.help));
        QObject::connect(box, &QCheckBox::clicked, [set](bool checked) { set(checked ? "true" : "false"); });
        presenters_.emplace_back([box, on] { box->setChecked(**on); });
        form.addRow(box);
        return box;
    }
    auto* line = described(new QLineEdit, title, toQt(field.help));
    line->setPlaceholderText(toQt(field.automatic.empty() ? field.usual : field.automatic));
    const auto report = [set, line] {
        if (line->isModified()) set(line->text().toStdString());
    };
    if (live_) {
        QObject::connect(line, &QLineEdit::textEdited,
                         [set](const QString& text) { set(text.toStdString()); });
    } else {
        QObject::connect(line, &QLineEdit::editingFinished, line, report);
    }
    presenters_.emplace_back(
        [line, &field] { line->setText(field.text() == field.usual ? QString() : toQt(field.text())); });
    form.addRow(title, line);
    return line;
}

void FieldControls::present() const {
    for (const auto& present : presenters_) present();
}

}  // namespace rootsweep::gui
