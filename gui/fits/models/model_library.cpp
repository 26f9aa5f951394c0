// In a model's lines, @x is the column and "fit @" the start of its `fit` line. @t counts from the first row
// where that is far from zero, and @u from the middle. The other placeholders are ranges that the data give.

#include "gui/fits/models/model_library.hpp"

#include <QRegularExpression>

#include <numbers>

#include "gui/models/text.hpp"
#include "report/fit_curve.hpp"

namespace rootsweep::gui {
namespace {

struct PeakShape {
    const char* name;
    const char* formula;
    const char* area;
    const char* shared;  ///< An unknown that all its peaks have in common.
};

constexpr PeakShape peakShapes[] = {
    {"Gaussian", "h*exp(-log(16)*((@x - c)/w)^2)", "sqrt(pi/log(16))", ""},
    {"Lorentzian", "h/(1 + 4*((@x - c)/w)^2)", "pi/2", ""},
    {"pseudo-Voigt", "h*(mix/(1 + 4*((@x - c)/w)^2) + (1 - mix)*exp(-log(16)*((@x - c)/w)^2))",
     "(mix*pi/2 + (1 - mix)*sqrt(pi/log(16)))", "var mix in [0, 1]\n"}};
constexpr int mostPeaks = 5;

LibraryModel peaks(const PeakShape& shape, int count) {
    const auto each = [count](const QString& pattern, const char* separator) {
        QStringList parts;
        for (int peak = 1; peak <= count; ++peak)
            parts << QString(pattern).replace('#', count > 1 ? QString::number(peak) : "");
        return parts.join(separator);
    };
    return {QObject::tr("Peaks"),
            count == 1 ? QObject::tr("1 %1 peak").arg(shape.name)
                       : QObject::tr("%1 %2 peaks").arg(count).arg(shape.name),
            "var " + each("centre#", ", ") + " in @places\nvar " + each("fwhm#", ", ") +
                " in @widths log\nvar " + each("height#", ", ") + ", base, slope\n" + shape.shared +
                "let peak(h, c, w) = " + shape.formula + "\nfit @ base + slope*@u + " +
                each("peak(height#, centre#, fwhm#)", " + ") + '\n' +
                each(QString("show area# = height#*fwhm#*") + shape.area + '\n', "")};
}

// clang-format off
constexpr const char* listedModels[][3] = {
    {"Lines", "Straight line", "var intercept, slope\nfit @ intercept + slope*@x\n"},
    {"Lines", "Parabola", "var a0, a1, a2\nfit @ a0 + a1*@t + a2*@t^2\n"},
    {"Lines", "Cubic", "var a0, a1, a2, a3\nfit @ a0 + a1*@t + a2*@t^2 + a3*@t^3\n"},
    {"Lines", "Power law", "var a\nvar power in [-8, 8]\nfit @ a*@x^power\n"},
    {"Decays", "Exponential decay",
     "var A, plateau\nvar k in @rates log\nfit @ plateau + A*exp(-k*@t)\nshow half_life = log(2)/k\n"},
    {"Decays", "Two exponential decays",
     "var A1, A2, plateau\nvar k1, k2 in @rates log\nfit @ plateau + A1*exp(-k1*@t) + A2*exp(-k2*@t)\n"
     "show half_life1 = log(2)/k1\nshow half_life2 = log(2)/k2\n"},
    {"Decays", "Stretched exponential",
     "var A, plateau\nvar k in @rates log\nvar stretch in [0.1, 2]\nfit @ plateau + A*exp(-(k*@t)^stretch)\n"},
    {"Decays", "Damped oscillation",
     "var A, B, offset\nvar k in @rates log\nvar omega in @frequencies\n"
     "fit @ offset + exp(-k*@t)*(A*cos(omega*@t) + B*sin(omega*@t))\n"
     "show amplitude = hypot(A, B)\nshow period = 2*pi/omega\n"},
    {"Dose-response", "Four parameters, against the dose",
     "var EC50 in @doses log\nvar hill in [0.1, 10] log\nvar start_level, end_level\n"
     "fit @ start_level + (end_level - start_level)/(1 + (EC50/@x)^hill)\nshow logEC50 = log10(EC50)\n"},
    {"Dose-response", "Four parameters, against its logarithm",
     "var logEC50 in @places\nvar hill in [0.1, 10] log\nvar start_level, end_level\n"
     "fit @ start_level + (end_level - start_level)/(1 + 10^(hill*(logEC50 - @x)))\nshow EC50 = 10^logEC50\n"},
    {"Dose-response", "Three parameters, with a slope of 1",
     "var EC50 in @doses log\nvar start_level, end_level\n"
     "fit @ start_level + (end_level - start_level)*@x/(EC50 + @x)\nshow logEC50 = log10(EC50)\n"},
    {"Dose-response", "Five parameters, asymmetric",
     "var K in @doses log\nvar hill, skew in [0.1, 10] log\nvar start_level, end_level\n"
     "fit @ start_level + (end_level - start_level)/(1 + (K/@x)^hill)^skew\n"
     "show EC50 = K/(2^(1/skew) - 1)^(1/hill)\n"},
    {"Kinetics", "Michaelis-Menten", "var Vmax\nvar Km in @doses log\nfit @ Vmax*@x/(Km + @x)\n"},
    {"Kinetics", "Substrate inhibition", "var Vmax\nvar Km, Ki in @doses log\nfit @ Vmax*@x/(Km + @x*(1 + @x/Ki))\n"},
    {"Kinetics", "Hill's cooperative binding",
     "var Bmax\nvar K in @doses log\nvar hill in [0.1, 10] log\nfit @ Bmax/(1 + (K/@x)^hill)\n"},
    {"Kinetics", "Association in one phase",
     "var initial, plateau\nvar k in @rates log\nfit @ plateau + (initial - plateau)*exp(-k*@t)\n"
     "show half_time = log(2)/k\n"},
    {"Kinetics", "Absorption and elimination",
     "var A\nvar ka, ke in @rates log\nka > ke\nfit @ A*(exp(-ke*@t) - exp(-ka*@t))\n"
     "show peak_time = log(ka/ke)/(ka - ke)\nshow half_life = log(2)/ke\n"},
    {"Kinetics", "Logistic growth",
     "var capacity\nvar r in @rates log\nvar middle in @places\nfit @ capacity/(1 + exp(-r*(@x - middle)))\n"},
    {"Impedance", "A resistor and one RC arc",
     "var Rs, Rp in @resistances log\nvar C in @capacitances log\nlet s = 2i*pi*@x\nfit @ Rs + Rp/(1 + s*Rp*C)\n"
     "show tau = Rp*C\n"},
    {"Impedance", "One arc with a constant phase element",
     "var Rs, Rp in @resistances log\nvar Q in @capacitances log\nvar alpha in [0.3, 1]\n"
     "fit @ Rs + 1/(1/Rp + Q*(2*pi*@x)^alpha*exp(0.5i*pi*alpha))\n"},
    {"Impedance", "Randles circuit with diffusion",
     "var Rs, Rct, Aw in @resistances log\nvar Cdl in @capacitances log\nlet omega = 2*pi*@x\n"
     "fit @ Rs + 1/(1i*omega*Cdl + 1/(Rct + Aw*(1 - 1i)/sqrt(omega)))\n"},
    {"Impedance", "A resistor and two RC arcs",
     "var Rs, R1, R2 in @resistances log\nvar C1, C2 in @capacitances log\nlet s = 2i*pi*@x\n"
     "fit @ Rs + R1/(1 + s*R1*C1) + R2/(1 + s*R2*C2)\nshow tau1 = R1*C1\nshow tau2 = R2*C2\n"}};
// clang-format on

/// The sizes in the data from which ranges follow. All but the ends are positive.
struct DataScales {
    double low = 0;
    double high = 1;
    double step = 1;  ///< The least gap between neighbours, though no less than a hundredth of the usual one.
    double usualStep = 1;
    double leastPositive = 1;
    double largestValue = 0;

    DataScales(const ModelTarget& target, const TablePoints& points) {
        std::vector<double> places = points.columns[target.x].own;
        std::ranges::sort(places);
        places.erase(std::unique(places.begin(), places.end()), places.end());
        for (const int column : target.values) {
            for (const double value : points.columns[column].own)
                largestValue = std::max(largestValue, std::abs(value));
        }
        if (largestValue == 0) largestValue = 1;
        if (places.size() < 2) return;
        low = places.front();
        high = places.back();
        std::vector<double> gaps;
        for (std::size_t at = 1; at < places.size(); ++at) gaps.push_back(places[at] - places[at - 1]);
        std::ranges::sort(gaps);
        usualStep = gaps[gaps.size() / 2];
        step = std::max(gaps.front(), usualStep / 100);
        if (high > 0) leastPositive = *std::ranges::upper_bound(places, 0.0);
    }

    double span() const { return high - low; }
    /// A place with the digits that a hundredth of the span needs, rounded as `round` does.
    QString place(double value, double (*round)(double)) const {
        const double grain = std::pow(10.0, std::floor(std::log10(span())) - 1);
        return numberText(round(value / grain) * grain + 0.0, 14);
    }
};

/// Widened to one digit at each end.
QString roughRange(double low, double high) {
    const auto rough = [](double value, double (*round)(double)) {
        const double grain = std::pow(10.0, std::floor(std::log10(value)));
        return numberText(round(value / grain) * grain, 2);
    };
    return '[' + rough(low, std::floor) + ", " + rough(high, std::ceil) + ']';
}

QString countedFrom(const QString& x, const QString& origin) {
    if (origin == "0") return x;
    return '(' + x + (origin.startsWith('-') ? " + " + origin.mid(1) : " - " + origin) + ')';
}

}  // namespace

ModelTarget targetFor(const DataSource& source, const ColumnRoles& roles) {
    ModelTarget target{.columns = source.names, .values = {1}, .left = source.names[1]};
    if (!roles.sigma.empty()) target.options = " sigma " + source.names.back();
    if (roles.imaginary.empty()) return target;
    // Instruments often save -Z'', and say so in its title.
    const bool isNegated = roles.imaginary.starts_with('-') || roles.imaginary.starts_with("−");
    target.left += (isNegated ? " - 1i*" : " + 1i*") + source.names[2];
    target.values.push_back(2);
    target.isComplex = true;
    return target;
}

std::optional<ModelTarget> targetIn(const System& system) {
    const Objective* objective = system.objective.get();
    const FitLine* line =
        objective != nullptr && objective->sources.size() == 1 ? firstLineWithData(*objective) : nullptr;
    if (line == nullptr) return std::nullopt;
    const std::size_t position = line - objective->lines.data();
    ModelTarget target{.columns = objective->sources.front().names,
                       .values = columns_in(system, line->left),
                       .left = leftSideOf(*objective, position),
                       .isComplex = isComplexPair(*objective, position)};
    const std::string start = "fit " + target.left + " = " + line->right_text;
    if (line->text.starts_with(start)) target.options = line->text.substr(start.size());
    std::vector<int> free = columns_in(system, line->right);
    for (int column = 0; column < std::ssize(target.columns); ++column) {
        if (std::ranges::count(target.values, column) == 0) free.push_back(column);
    }
    if (free.empty()) return std::nullopt;
    target.x = free.front();
    return target;
}

std::string LibraryModel::textFor(const ModelTarget& target, const TablePoints& points) const {
    QString text = lines;
    for (const std::string& column : target.columns) {
        const QString word = toQt(column);
        text.replace(QRegularExpression(R"((?<![\w@]))" + QRegularExpression::escape(word) + R"(\b)"),
                     word + "_fit");
    }
    const DataScales data(target, points);
    const QString x = toQt(target.columns[target.x]);
    const double highest = std::max(data.high, data.leastPositive);
    const double size = data.largestValue;
    constexpr double turn = 2 * std::numbers::pi;
    const std::pair<const char*, QString> fillings[] = {
        {"@places", '[' + data.place(data.low, std::floor) + ", " + data.place(data.high, std::ceil) + ']'},
        {"@widths", roughRange(data.usualStep, data.span())},
        {"@rates", roughRange(0.01 / data.span(), 5 / data.step)},
        {"@frequencies", roughRange(1 / data.span(), std::numbers::pi / data.usualStep)},
        {"@doses", roughRange(data.leastPositive / 100, highest * 100)},
        {"@resistances", roughRange(size / 1e5, size * 100)},
        {"@capacitances",
         roughRange(0.01 / (turn * highest * size), 1e3 / (turn * data.leastPositive * size))},
        {"@t", countedFrom(x, std::abs(data.low) > data.span() ? data.place(data.low, std::floor) : "0")},
        {"@u", countedFrom(x, data.place(data.low + data.span() / 2, std::round))},
        {"@x", x}};
    for (const auto& [placeholder, filling] : fillings) text.replace(placeholder, filling);
    const qsizetype fit = text.indexOf("fit @");
    text.insert(text.indexOf('\n', fit), toQt(target.options));
    text.replace(fit, 5, "fit " + toQt(target.left) + " =");
    return text.insert(fit, "# " + name + '\n').toStdString();
}

const std::vector<LibraryModel>& modelLibrary() {
    static const std::vector<LibraryModel> library = [] {
        std::vector<LibraryModel> models;
        for (const auto& [family, name, lines] : listedModels)
            models.push_back(
                {QObject::tr(family), QObject::tr(name), lines, std::string_view(family) == "Impedance"});
        auto place = std::ranges::find(models, QObject::tr("Decays"), &LibraryModel::family);
        for (const PeakShape& shape : peakShapes) {
            for (int count = 1; count <= mostPeaks; ++count)
                place = models.insert(place, peaks(shape, count)) + 1;
        }
        return models;
    }();
    return library;
}

}  // namespace rootsweep::gui
