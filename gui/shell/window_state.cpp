#include "gui/shell/window_state.hpp"

#include "formats/numbers.hpp"
#include "gui/basins/basin_plot.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/workbench.hpp"

namespace rootsweep::gui {
namespace {

constexpr int retryMs = 100;
constexpr double mostColours = 1e9;

/// A point is its coordinates, with spaces between.
struct Stance {
    static constexpr std::string_view key = "main";

    std::string tab;
    std::vector<std::string> zooms;    ///< "Plot's name=low high log low high log".
    std::vector<std::string> colours;  ///< Each is a colour and its place.
    std::string selection;             ///< Colours.
    std::string path;
    std::string path_method;  ///< Where that is not the document's.
    bool path_from_guess = false;
    std::vector<std::string> trajectories;
    int chosen_trajectory = 0;

    friend Fields rows_of(Stance& stance) {
        return {{"tab", &stance.tab},
                {"zooms", &stance.zooms},
                {"colours", &stance.colours},
                {"selection", &stance.selection},
                {"path", &stance.path},
                {"path-method", &stance.path_method},
                {"path-from-guess", &stance.path_from_guess},
                {"trajectories", &stance.trajectories},
                {"chosen-trajectory", &stance.chosen_trajectory}};
    }
};

template <class Number>
std::string numbersText(const std::vector<Number>& numbers) {
    std::string text;
    for (const Number number : numbers) text.append(text.empty() ? "" : " ").append(exact_text(number));
    return text;
}

/// Empty if it is damaged.
std::vector<double> numbersIn(const QString& text) {
    std::vector<double> numbers;
    for (const QString& word : text.split(' ', Qt::SkipEmptyParts)) {
        bool isNumber = false;
        if (!std::isfinite(numbers.emplace_back(word.toDouble(&isNumber))) || !isNumber) return {};
    }
    return numbers;
}

int colourOf(double number) {
    return static_cast<int>(std::clamp(number, 0.0, mostColours));
}

/// The document's view holds the zoom of the basins.
QList<NavigablePlot*> ownZoomPlots(const Workbench& workbench) {
    QList<NavigablePlot*> plots = workbench.findChildren<NavigablePlot*>();
    plots.removeIf([](NavigablePlot* plot) { return qobject_cast<BasinPlot*>(plot) != nullptr; });
    return plots;
}

}  // namespace

WindowState::WindowState(Workbench& workbench, Workspace& workspace)
    : QObject(&workbench), workbench_(workbench), workspace_(workspace) {
    connect(&workspace.document, &Document::gathering, this, &WindowState::gather);
    connect(&workspace.document, &Document::loaded, this, &WindowState::begin);
    connect(&workspace.document, &Document::textRead, this, &WindowState::restore);
    connect(&workspace.document, &Document::systemReplaced, this, [this] { zooms_.clear(); });
    connect(&retry_, &QTimer::timeout, this, &WindowState::restoreZooms);
}

void WindowState::gather(Studies& window) const {
    if (!isRestored_) return;
    const PathTracer& paths = workspace_.paths;
    Stance stance{.tab = workbench_.nameOf(workbench_.frontView()).toLower().toStdString(),
                  .selection = numbersText(workspace_.selection.colours()),
                  .path = numbersText(paths.start()),
                  .path_method = paths.ownIteration() ? method_name(*paths.ownIteration()) : "",
                  .path_from_guess = paths.isFromGuess(),
                  .chosen_trajectory = std::max(workspace_.trajectories.chosen(), 0)};
    auto zooms = zooms_;
    for (const NavigablePlot* plot : ownZoomPlots(workbench_)) {
        if (!plot->isAtHome()) zooms[plot->accessibleName()] = plot->figureRanges(false);
    }
    for (const auto& [name, ranges] : zooms) {
        const auto& [x, y] = ranges;
        stance.zooms.push_back(
            name.toStdString() + '=' +
            numbersText<double>({x.low, x.high, x.log ? 1.0 : 0, y.low, y.high, y.log ? 1.0 : 0}));
    }
    for (const RootColours::Known& known : workspace_.colours.known())
        stance.colours.push_back(std::to_string(known.colour) + ' ' + numbersText(known.place));
    for (const Trajectories::Start& start : workspace_.trajectories.starts())
        stance.trajectories.push_back(numbersText(start));
    window.set(stance);
}

/// What must be in place before the first result.
void WindowState::begin() {
    const auto stance = workspace_.document.project().window.get<Stance>();
    isRestored_ = false;
    std::vector<RootColours::Known> known;
    for (const std::string& entry : stance.colours) {
        const std::vector<double> numbers = numbersIn(toQt(entry));
        if (!numbers.empty())
            known.push_back({{numbers.begin() + 1, numbers.end()}, colourOf(numbers.front())});
    }
    workspace_.colours.inherit(std::move(known));

    for (NavigablePlot* plot : ownZoomPlots(workbench_)) {
        plot->resetView();
        plot->forgetHistory();
    }
    zooms_.clear();
    for (const std::string& zoom : stance.zooms) {
        const std::vector<double> ends = numbersIn(toQt(zoom).section('=', -1));
        if (ends.size() != 6) continue;
        zooms_[toQt(zoom).section('=', 0, -2)] = {{ends[0], ends[1], ends[2] != 0},
                                                  {ends[3], ends[4], ends[5] != 0}};
    }
}

void WindowState::restore() {
    const Document& document = workspace_.document;
    if (document.problem() == nullptr || std::exchange(isRestored_, true)) return;
    const auto stance = document.project().window.get<Stance>();

    std::vector<int> selection;
    for (const double colour : numbersIn(toQt(stance.selection))) selection.push_back(colourOf(colour));
    if (!selection.empty()) workspace_.selection.set(selection);
    if (stance.path_from_guess) {
        workspace_.paths.pinGuess();
    } else if (!stance.path.empty()) {
        std::optional<Iteration> own;
        try {
            if (!stance.path_method.empty())
                own = with_method(document.options().iteration, stance.path_method);
        } catch (const InputError&) {
            own.reset();
        }
        workspace_.paths.pin(numbersIn(toQt(stance.path)), own);
    }
    std::vector<Trajectories::Start> starts;
    starts.reserve(stance.trajectories.size());
    for (const std::string& start : stance.trajectories) starts.push_back(numbersIn(toQt(start)));
    if (!starts.empty()) workspace_.trajectories.setStarts(starts, stance.chosen_trajectory);

    if (!stance.tab.empty()) workbench_.reveal(workbench_.partTitled(toQt(stance.tab)));
    if (!zooms_.empty()) retry_.start(retryMs);
}

void WindowState::restoreZooms() {
    if (zooms_.empty()) return retry_.stop();
    if (!isRestored_ || !workspace_.compute.isIdle() || !workspace_.search.isSettled()) return;
    for (NavigablePlot* plot : ownZoomPlots(workbench_)) {
        const auto zoom =
            plot->isVisible() ? zooms_.extract(plot->accessibleName()) : decltype(zooms_)::node_type();
        if (!zoom || !plot->isAtHome()) continue;
        const auto& [x, y] = zoom.mapped();
        if (x.log == plot->map().x.log && y.log == plot->map().y.log) plot->navigateTo(x, y);
    }
}

}  // namespace rootsweep::gui
