#include "gui/widgets/method_chooser.hpp"

#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "gui/widgets/controls.hpp"
#include "roots/stability.hpp"

namespace rootsweep::gui {

MethodChooser::MethodChooser(const QString& name, const std::function<void(const std::string&)>& chosen) {
    described(this, name, tr("A line such as 'next king: z = ...' adds an iteration of your own"));
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(11);
    connect(this, &QComboBox::activated, this,
            [this, chosen] { chosen(currentData().toString().toStdString()); });
}

MethodChooser::MethodChooser(const QString& name, Document& document)
    : MethodChooser(name, [&document](const std::string& method) { chooseMethod(document, method); }) {
    const auto follow = [this, &document] {
        present(document.problem() != nullptr ? &document.problem()->system() : nullptr,
                method_name(document.options().iteration));
    };
    connect(&document, &Document::optionsChanged, this, follow);
    connect(&document, &Document::problemChanged, this, follow);
}

void MethodChooser::present(const System* system, const std::string& method) {
    QStringList own;
    if (system != nullptr) {
        for (const NamedIteration& iteration : system->iterations) own << toQt(iteration.name);
    }
    QStringList names;
    std::vector<std::string> titles;
    for (const std::string_view name : names_of<Method>()) {
        const auto builtIn = named<Method>(name);
        const bool isMap = system != nullptr && system->is_map;
        const bool lacksNext = builtIn == Method::custom && (system == nullptr || system->next.empty());
        const bool lacksRates =
            builtIn == Method::flow && !isMap && (system == nullptr || !why_no_flow(*system).empty());
        const bool isOfNoUse = name != method && (lacksNext || lacksRates);
        if (isOfNoUse || own.contains(toQt(name), Qt::CaseInsensitive)) continue;
        names << toQt(name);
        titles.emplace_back(title_of(builtIn));
    }
    if (!(names + own).contains(toQt(method), Qt::CaseInsensitive)) own << toQt(method);
    for (const QString& name : own) titles.push_back(name.toStdString());
    names << own;
    setItems(this, titles);
    for (int index = 0; index < names.size(); ++index) setItemData(index, names[index]);
    setCurrentIndex(findData(toQt(method), Qt::UserRole, Qt::MatchFixedString));
}

void chooseMethod(Document& document, const std::string& method) {
    Options options = document.options();
    options.iteration = with_method(options.iteration, method);
    document.setOptions(options);
}

}  // namespace rootsweep::gui
