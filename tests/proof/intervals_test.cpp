#include <fmt/core.h>

#include <QTest>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "arithmetic/box_evaluator.hpp"
#include "expr/operations.hpp"
#include "kernel/embedded.hpp"
#include "kernel/interval/bands.hpp"
#include "kernel/interval/inverses.hpp"
#include "oracle.hpp"
#include "support/backends.hpp"

using namespace rootsweep;
using namespace rootsweep::interval;
using testing::Exact;

namespace {

// One text for the host and for the device's compiler.
#define WITH_ITS_TEXT(...) __VA_ARGS__ constexpr const char* trial_source = #__VA_ARGS__;
// clang-format off
WITH_ITS_TEXT(
    struct Trial {
        Code code;
        int exponent;
        Interval a, b, wanted;
        Enclosure found;
        Operands narrowed;
        Band band;
    };
    struct Trials {
        Trial* first;
        unsigned count;
        unsigned* next;
    };
)
// clang-format on

constexpr const char* trial_entry = R"(
RS_ENTRY(Trials, trials) {
    for (unsigned at; (at = rootsweep::kernel::atomic_add(trials.next, 1U)) < trials.count;) {
        Trial& t = trials.first[at];
        t.found = enclose(t.code, t.a, t.b, t.exponent);
        const Interval value = intersect(t.found.range, t.wanted);
        if (is_empty(value)) continue;
        t.narrowed = narrow(t.code, t.a, t.b, t.exponent, value);
        const Interval image = t.found.grade == Grade::continuous ? t.found.range : whole();
        t.band = band_of(t.code, t.a, t.b, t.exponent, image, value);
    }
})";

void run_on_device(std::vector<Trial>& trials) {
    Device& device = testing::engine().device();
    const auto program =
        device.compile(kernel_source({"kernel/interval/bands.hpp", "kernel/interval/inverses.hpp"}) +
                           "using namespace rootsweep::interval;\n" + trial_source + trial_entry,
                       {});
    const auto memory = device.allocate(trials.size() * sizeof(Trial));
    const auto next = device.allocate(sizeof(unsigned));
    const auto queue = device.make_queue();
    std::copy(trials.begin(), trials.end(), memory->host<Trial>());
    queue->upload(*memory, memory->size());
    queue->zero(*next, next->size());
    const Trials arguments{memory->device<Trial>(), static_cast<unsigned>(trials.size()),
                           next->device<unsigned>()};
    queue->launch(*program, &arguments, {.workers = trials.size()});
    queue->download(*memory, memory->size());
    queue->wait();
    std::copy_n(memory->host<Trial>(), trials.size(), trials.begin());
}

/// Seeded boxes that favour poles, edges of domains, turning points, overflow and underflow.
class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    int pick(int count) { return static_cast<int>(engine_() % count); }
    double between(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }

    double number() {
        const double sign = pick(2) == 0 ? 1 : -1;
        switch (pick(10)) {
            case 0:
                return nudged(sign * pick(3));
            case 1:
                return nudged(sign * pick(pick(2) == 0 ? 9 : 1'000'000) * std::numbers::pi / 2);
            case 2:
                return sign * std::exp2(between(-1074, 1023));
            case 3:
                return sign * std::exp2(between(-60, 60));
            case 4:
                return sign * between(690, 760);
            case 5:
            case 6:
                return between(-1, 1);
            default:
                return between(-8, 8);
        }
    }

    Interval box() {
        const double one = number();
        const int kind = pick(16);
        if (kind == 0) return pick(2) == 0 ? at_least(one) : at_most(one);
        double other = kind < 3 ? nudged(one) : number();
        if (kind > 7) other = one * (1 - std::exp2(between(kind > 12 ? -50 : -6, 0)));
        return {std::min(one, other), std::max(one, other)};
    }

    double point_of(Interval x) {
        const int kind = pick(8);
        double point = number();
        if (kind < 2) point = kind == 0 ? x.low : x.high;
        if (kind > 3 && is_bounded(x)) point = std::lerp(x.low, x.high, between(0, 1));
        if (kind == 3) point = std::round(point);
        return std::clamp(std::clamp(point, -largest, largest), x.low, x.high);
    }

private:
    double nudged(double x) {
        for (int count = pick(3); count > 0; --count)
            x = std::nextafter(x, pick(2) == 0 ? HUGE_VAL : -HUGE_VAL);
        return x;
    }

    std::mt19937_64 engine_;
};

/// A point of a trial's box, with the operation's true value if it has one there.
struct Witness {
    double a;
    double b;
    std::optional<Exact> value;
};

std::string fault_at_point(const Trial& trial, const Witness& witness) {
    if (!witness.value) return trial.found.grade == Grade::maybe_undefined ? "" : "a hole is graded defined";
    if (!contains(trial.found.range, witness.value->in_doubles())) return "the range misses a value";
    if (!contains(trial.narrowed.a, witness.a) || !contains(trial.narrowed.b, witness.b)) {
        return "narrowing lost a point";
    }
    Exact rest = *witness.value;
    rest.subtract_product(trial.band.slope_a, witness.a);
    rest.subtract_product(trial.band.slope_b, witness.b);
    // The relaxation discards a band that overflowed.
    return !is_bounded(trial.band.rest) || rest.meets(trial.band.rest) ? "" : "the band misses a value";
}

std::string described(const std::string& fault, const Trial& trial, const Witness& witness) {
    return fmt::format("{}: a = {} in [{}, {}], b = {} in [{}, {}], exponent {}, range [{}, {}]", fault,
                       witness.a, trial.a.low, trial.a.high, witness.b, trial.b.low, trial.b.high,
                       trial.exponent, trial.found.range.low, trial.found.range.high);
}

struct Experiment {
    std::vector<Trial> trials;
    std::vector<Witness> witnesses;

    Experiment(Op op, int count) {
        Dice dice(static_cast<unsigned>(op));
        for (int index = 0; index < count; ++index) add(op, dice);
        run_on_device(trials);
    }

    void add(Op op, Dice& dice) {
        Trial trial{.code = code_of(op),
                    .exponent = dice.pick(8) == 0 ? dice.pick(2001) - 1000 : dice.pick(13) - 5};
        const bool unary = operation(op).arity == 1;
        trial.a = dice.box();
        trial.b = unary ? trial.a : dice.box();
        Witness witness{dice.point_of(trial.a), dice.point_of(trial.b)};
        const double rounded =
            apply_to_doubles({.op = op, .immediate = trial.exponent}, witness.a, witness.b, 0);
        trial.wanted = dice.box();
        if (!std::isnan(rounded)) {
            witness.value.emplace(
                testing::value_by_mpfi(op, witness.a, unary ? trial.exponent : witness.b, rounded));
            const Interval tightest = witness.value->in_doubles();
            trial.wanted = dice.pick(2) == 0 ? tightest : hull(tightest, trial.wanted);
        }
        trials.push_back(trial);
        witnesses.push_back(witness);
    }
};

Enclosure on_device(Code code, Interval a, Interval b) {
    std::vector<Trial> trials{{.code = code, .a = a, .b = b}};
    run_on_device(trials);
    return trials.front().found;
}

}  // namespace

class IntervalsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { testing::add_backend_rows(); }
    void init() { testing::skip_unless_backend_works(); }

    void agrees_with_mpfi_data() {
        QTest::addColumn<int>("index");
        for (const Operation& row : operations()) {
            if ((row.arity == 1 || row.arity == 2) && row.op != Op::integral)
                QTest::newRow(row.name.data()) << static_cast<int>(row.op);
        }
    }

    void agrees_with_mpfi() {
        QFETCH(int, index);
        const auto op = static_cast<Op>(index);
        const Experiment experiment(op, std::max(4000, qEnvironmentVariableIntValue("ROOTSWEEP_TRIALS")));
        int compared = 0;
        int loose = 0;
        for (std::size_t at = 0; at < experiment.trials.size(); ++at) {
            const Trial& trial = experiment.trials[at];
            const Witness& witness = experiment.witnesses[at];
            const std::string fault = fault_at_point(trial, witness);
            QVERIFY2(fault.empty(), described(fault, trial, witness).c_str());

            const std::optional<Exact> exact = testing::range_by_mpfi(op, trial.a, trial.b);
            if (!exact || trial.found.grade == Grade::maybe_undefined) continue;
            if (!exact->is_number() && !(is_bounded(trial.a) && is_bounded(trial.b))) continue;
            const Interval range = exact->in_doubles();
            QVERIFY2(exact->is_number() && contains(trial.found.range, range),
                     described("MPFI's range is wider", trial, witness).c_str());
            ++compared;
            loose +=
                contains(outward(range.low - 1e-300, range.high + 1e-300, 1e-13), trial.found.range) ? 0 : 1;
        }
        QVERIFY2(loose <= compared / 20, fmt::format("{} of {} ranges are loose", loose, compared).c_str());
    }

    void grades_jumps_as_defined_only() {
        QCOMPARE(on_device(Code::sign, {-1, 1}, {}).grade, Grade::defined);
        QCOMPARE(on_device(Code::sign, {0, 1}, {}).grade, Grade::defined);
        QCOMPARE(on_device(Code::less, {0, 1}, {1, 2}).grade, Grade::defined);
        QCOMPARE(on_device(Code::less_equal, {0, 1}, {1, 2}).grade, Grade::continuous);
        QCOMPARE(on_device(Code::atan2, {-1, 0}, {-2, -1}).grade, Grade::defined);
        QCOMPARE(on_device(Code::atan2, {0, 1}, {-2, -1}).grade, Grade::continuous);
        QCOMPARE(on_device(Code::abs, {-1, 1}, {}).grade, Grade::continuous);
    }

    void gives_nothing_outside_the_domain() {
        QVERIFY(is_empty(on_device(Code::log, {-1, 0}, {}).range));
        QVERIFY(is_empty(on_device(Code::sqrt, {-2, -1}, {}).range));
        QVERIFY(is_empty(on_device(Code::divide, {1, 2}, {0, 0}).range));
        QVERIFY(is_empty(on_device(Code::pow, {-2, -1}, {0.25, 0.75}).range));
        QVERIFY(is_empty(on_device(Code::atanh, {1, 2}, {}).range));
    }
};

QTEST_GUILESS_MAIN(IntervalsTest)
#include "intervals_test.moc"
