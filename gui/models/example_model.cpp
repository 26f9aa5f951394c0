#include "gui/models/example_model.hpp"

#include <QDir>
#include <QFile>
#include <numeric>

#include "dynamics/boundary/boundary_search.hpp"
#include "gui/fits/models/fit_thumbnail.hpp"
#include "gui/models/axis_math.hpp"
#include "gui/models/solution_shapes.hpp"
#include "gui/models/thumbnail.hpp"
#include "gui/models/work.hpp"
#include "model/objective.hpp"
#include "roots/sparse/sparse_search.hpp"
#include "roots/stability.hpp"
#include "search/suggested_starts.hpp"
#include "sweep/engine.hpp"
#include "task/data.hpp"

namespace rootsweep::gui {
namespace {

/// Pictures that invite a first look come first; the others follow by name.
constexpr const char* leading[] = {
    "cubic.eqs",           "lagrange-points.eqs", "complex-sine.eqs",       "robot-arm.eqs",
    "power-flow.eqs",      "waves.eqs",           "josephson-junction.eqs", "lorenz-attractor.eqs",
    "fitzhugh-nagumo.eqs", "king-family.eqs",     "spectrum.eqs",           "dose-response.eqs",
    "oral-doses.eqs",      "outbreak.eqs"};

struct Pass {
    int shrink = 1;
    int samples = 1;
};
constexpr Pass passes[] = {{6, 1}, {1, 1}, {1, 2}};
constexpr double secondsPerThumbnail = 8;
constexpr double secondsPerFlow = 60;  // It has no rougher picture to fall back on.

/// With more than two unknowns, a slice through a root, as in the window.
View viewOf(Engine& engine, const Problem& problem, const Stop& stop) {
    constexpr std::uint64_t starts = 512;
    View view;
    if (problem.unknown_count() <= 2 || workOf(problem.system()) != Work::solve) return view;
    const std::vector<Root> roots = solve(engine, problem, {.starts = starts}, {}, stop.within(1)).roots;
    const std::vector<std::string> names = coordinate_names(problem.system());
    for (std::size_t position = 0; position < names.size() && !roots.empty(); ++position)
        view.slice[names[position]] = std::ranges::max_element(roots, {}, &Root::hits)->x[position];
    return view;
}

QImage draw(Engine& engine, const Project& project, int width, const Pass& pass, const Stop& stop) {
    const Problem problem =
        with_suggested_ranges(with_tables(Problem(project.setup.read("")), project.setup.files));
    if (workOf(problem.system()) == Work::fit)
        return pass.samples > 1 || pass.shrink == 1 ? QImage()
                                                    : fitThumbnail(engine, problem, project.setup.files,
                                                                   width, stop.within(secondsPerThumbnail));
    if (hasOnlyShapes(problem.system())) {
        constexpr double effort = 0.3;
        if (pass.samples > 1 || pass.shrink == 1) return {};
        const Stop limit = stop.within(secondsPerThumbnail);
        return shapesThumbnail(
            problem,
            problem.system().boundary
                ? solve_boundary(engine, BoundaryEquations(problem), {}, {effort}, {}, limit).summary
                : solve_sparse(engine, problem, {}, {}, limit, effort / 4),
            width);
    }
    const Iteration roughFlow{.method = Method::flow, .tolerance = 1e-4};
    const bool hasFlow = why_no_flow(problem.system()).empty();
    Scene scene{.problem = problem,
                .iteration = pictureIteration(problem, hasFlow ? roughFlow : project.setup.options.iteration),
                .plane = plane_starts(problem, viewOf(engine, problem, stop), width / pass.shrink, 1)};
    // A flow takes long, and is drawn once.
    if (isDynamical(scene) && (pass.shrink > 1 || pass.samples > 1)) return {};
    // A square box is widened to the card, not stretched.
    Axis& across = scene.plane.box[scene.plane.x_axis];
    if (!isLine(scene.plane) && across == upOf(scene.plane) && !across.log)
        across = partOf(across, -0.25, 1.25);
    RootColours colours;
    return thumbnailOf(engine, colours, scene, pass.samples,
                       stop.within(isDynamical(scene) ? secondsPerFlow : secondsPerThumbnail));
}

ExampleModel::Group groupOf(const System& system) {
    using Group = ExampleModel::Group;
    const Work work = workOf(system);
    if (work != Work::solve) return work == Work::fit ? Group::fit : Group::dynamics;
    return system.next.empty() && system.iterations.empty() ? Group::solve : Group::methods;
}

}  // namespace

ExampleModel::ExampleModel(Compute& compute) : runner_(compute, tr("Drawing the gallery")) {
    const QDir folder(":/resources/examples");
    QStringList names(std::begin(leading), std::end(leading));
    names << folder.entryList({"*.eqs"}, QDir::Files, QDir::Name);
    names.removeDuplicates();
    for (const QString& name : names) {
        QFile file(folder.filePath(name));
        if (!file.open(QIODevice::ReadOnly)) continue;
        const QString text = QString::fromUtf8(file.readAll());
        Example& example = examples_.emplace_back();
        example.title = text.section('\n', 0, 0).mid(1).trimmed();
        example.sentence = text.section('\n', 1, 1).mid(1).trimmed();
        example.project.setup.text = text.toStdString();
        example.project.is_bare_text = true;
        const System system = read_system(example.project.setup.text);
        example.group = groupOf(system);
        for (const DataSource& source :
             system.objective ? system.objective->sources : std::vector<DataSource>()) {
            if (QFile table(folder.filePath(QString::fromStdString(source.path)));
                table.open(QIODevice::ReadOnly))
                example.project.setup.files.carried[source.path] =
                    std::make_shared<const std::string>(table.readAll().toStdString());
        }
        // An example opens with its first iteration.
        if (example.group == Group::methods) {
            example.project.setup.options.iteration.method = Method::custom;
            example.project.setup.options.iteration.name =
                system.next.empty() ? system.iterations.front().name : "";
        }
    }
}

void ExampleModel::drawThumbnails(int width) {
    // The first of each group is on the start page.
    std::vector<int> order(examples_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(), [this](int row) {
        return std::ranges::find(examples_, group(row), &Example::group) - examples_.begin() == row;
    });
    runner_.start([this, examples = examples_, order, width](JobContext& job) {
        const std::unique_ptr<Engine> engine = open_builtin_engine();
        const auto total = static_cast<double>(std::size(passes) * examples.size());
        for (int pass = 0, done = 0; pass < std::ssize(passes); ++pass) {
            for (const int row : order) {
                ++done;
                if (examples[row].passesTried > pass) continue;
                const QImage image = draw(*engine, examples[row].project, width, passes[pass], job.stop());
                if (job.stop().due()) return;
                job.reportProgress(done / total);
                job.post([this, row, pass, image] {
                    examples_[row].passesTried = pass + 1;
                    if (!image.isNull()) examples_[row].thumbnail = image;
                    emit dataChanged(index(row), index(row));
                });
            }
        }
    });
}

int ExampleModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(examples_.size());
}

QVariant ExampleModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Example& example = examples_[index.row()];
    switch (role) {
        case Qt::DisplayRole:
            return example.title;
        case Qt::DecorationRole:
            return example.thumbnail;
        case Qt::ToolTipRole:
        case Qt::AccessibleDescriptionRole:
            return example.sentence;
        default:
            return {};
    }
}

}  // namespace rootsweep::gui
