#include "gui/panels/profile_view.hpp"

#include <QComboBox>
#include <QLabel>

#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/panels/sheet_plots.hpp"
#include "gui/plot/navigable_plot.hpp"
#include "gui/studies/settings_bar.hpp"
#include "gui/widgets/controls.hpp"
#include "model/print.hpp"
#include "report/root_columns.hpp"
#include "report/root_values.hpp"

namespace rootsweep::gui {
namespace {

constexpr int fewestRowsOfPicture = 4;
constexpr std::size_t mostLines = 12;
constexpr std::size_t mostMarkedElements = 40;

struct ProfileSettings {
    static constexpr std::string_view key = "profile";
    std::string array;

    friend Fields rows_of(ProfileSettings& settings) { return {{"array", &settings.array}}; }
};

/// "3" from "u[3]", and "1,2" from "re(t[1,2])".
QString indexIn(const std::string& name) {
    return toQt(name).section('[', 1).section(']', 0, 0);
}

/// Against the last index. Each row of a table of elements is a stretch of its own.
std::vector<QPointF> profileOf(std::span<const double> values, const std::vector<std::string>& names,
                               const std::vector<std::size_t>& elements) {
    std::vector<QPointF> points;
    QString row;
    for (const std::size_t element : elements) {
        const QString index = indexIn(names[element]);
        const QString leading = index.left(index.lastIndexOf(',') + 1);
        if (std::exchange(row, leading) != leading && !points.empty()) points.emplace_back(NAN, NAN);
        points.emplace_back(index.mid(leading.size()).toDouble(), values[element]);
    }
    return points;
}

/// Whether the elements have two indices, and more rows than lines could show.
bool suitsPicture(const std::vector<std::string>& names, const std::vector<std::size_t>& elements) {
    const QStringList first = indexIn(names[elements.front()]).split(',');
    const QStringList last = indexIn(names[elements.back()]).split(',');
    return first.size() == 2 && last.size() == 2 &&
           std::min(last[0].toInt() - first[0].toInt(), last[1].toInt() - first[1].toInt()) >=
               fewestRowsOfPicture - 1;
}

Sheet sheetOf(std::span<const double> values, const std::vector<std::string>& names,
              const std::vector<std::size_t>& elements) {
    std::vector<QPoint> places;
    std::vector<double> heights;
    for (const std::size_t element : elements) {
        const QString index = indexIn(names[element]);
        places.emplace_back(index.section(',', 0, 0).toInt(), index.section(',', 1).toInt());
        heights.push_back(values[element]);
    }
    return {std::move(places), std::move(heights)};
}

}  // namespace

std::map<std::string, std::vector<std::size_t>> arraysOf(const System& system) {
    std::map<std::string, std::vector<std::size_t>> arrays;
    if (system.boundary) {
        for (const Equation& rate : system.boundary->rates)
            arrays[part_name(system.unknowns[*rate.rate_of])] = {static_cast<std::size_t>(*rate.rate_of)};
        return arrays;
    }
    const std::vector<std::string> names = value_names(system);
    for (std::size_t position = 0; position < names.size(); ++position) {
        const std::string& name = names[position];
        const std::size_t open = name.find('[');
        const std::size_t close = name.find_first_not_of("-0123456789,", open + 1);
        if (open != std::string::npos && close != std::string::npos && name[close] == ']')
            arrays[name.substr(0, open) + name.substr(close + 1)].push_back(position);
    }
    std::erase_if(arrays, [](const auto& array) { return array.second.size() < 2; });
    return arrays;
}

ProfileView::ProfileView(Workspace& workspace)
    : workspace_(workspace),
      bar_(new SettingsBar(workspace.document)),
      array_(makeChoice(tr("Profiled name"), tr("The indexed unknown or show value to plot"))),
      note_(makeLabel({}, "muted")),
      plot_(new NavigablePlot(tr("Profile"))),
      sheets_(new SheetPlots) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(plot_);
    bar_->addWidget(array_);
    bar_->addWidget(note_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(bar_);
    layout->addWidget(plot_, 1);
    layout->addWidget(sheets_, 1);
    sheets_->hide();

    connect(array_, &QComboBox::textActivated, this, [this](const QString& name) {
        plot_->resetView();
        bar_->change(&ProfileSettings::array, name.toStdString());
    });
    connect(bar_, &SettingsBar::settingsChanged, this, &ProfileView::draw);
    connect(&workspace.search, &RootSearch::resultChanged, this, &ProfileView::draw);
    connect(&workspace.selection, &RootSelection::changed, this, &ProfileView::draw);
}

void ProfileView::showEvent(QShowEvent* /*event*/) {
    draw();
}

void ProfileView::draw() {
    if (!isVisible()) return;
    const auto& found = workspace_.search.result();
    const auto arrays = found ? arraysOf(found->problem.system()) : decltype(arraysOf({}))();
    std::vector<std::string> choices;
    choices.reserve(arrays.size());
    for (const auto& array : arrays) choices.push_back(array.first);
    setItems(array_, choices);
    array_->setCurrentText(toQt(bar_->settings<ProfileSettings>().array));
    plot_->setPlaceholder(!found           ? tr("Searching…")
                          : arrays.empty() ? tr("A profile needs indexed unknowns, as in: var u[1..20]")
                          : found->summary.roots.empty() ? tr("No root")
                                                         : QString());
    note_->clear();
    const std::vector<std::string> names =
        found ? value_names(found->problem.system()) : std::vector<std::string>();
    const std::vector<std::size_t> elements =
        arrays.empty() ? std::vector<std::size_t>() : arrays.at(array_->currentText().toStdString());
    const bool hasPictures =
        elements.size() > 1 && !found->summary.roots.empty() && suitsPicture(names, elements);
    plot_->setVisible(!hasPictures);
    sheets_->setVisible(hasPictures);
    if (arrays.empty()) return plot_->setSeries({});

    RootValues values(found->problem);
    std::vector<Series> lines;
    std::vector<std::pair<QString, Sheet>> sheets;
    const std::size_t most = hasPictures ? SheetPlots::most : mostLines;
    std::size_t wanted = 0;
    for (std::size_t number = 0; const Root& root : found->summary.roots) {
        const QString title = tr("root %1").arg(++number);
        const int colour = found->colours[root.id];
        if ((!workspace_.selection.isEmpty() && !workspace_.selection.contains(colour)) || ++wanted > most)
            continue;
        if (hasPictures) {
            sheets.emplace_back(title, sheetOf(values.at(root), names, elements));
            continue;
        }
        lines.push_back(
            {.points = root.profile ? profileLine(*root.profile, elements.front())
                                    : profileOf(values.at(root), names, elements),
             .colour = QColor(root_colour(colour)),
             .width = 2,
             .marker = !root.profile && elements.size() <= mostMarkedElements ? Marker::disc : Marker::none,
             .name = title});
    }
    note_->setText((wanted > most ? tr("The first %1 of %2 roots. ").arg(most).arg(wanted) : QString()) +
                   tr("Select roots in the table to see only those."));
    if (hasPictures) return sheets_->setSheets(sheets, array_->currentText());
    plot_->setSeries(std::move(lines));
    plot_->setLabels(
        found->problem.system().boundary ? toQt(place_name(found->problem.system())) : tr("index"),
        array_->currentText());
    const auto [across, up] = plot_->seriesRanges();
    plot_->setHome(across, up);
}

}  // namespace rootsweep::gui
