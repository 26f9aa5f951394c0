#include <fmt/format.h>

#include <QTest>

#include <cmath>
#include <random>

#include "dynamics/trajectory.hpp"
#include "language/import/import.hpp"
#include "language/read.hpp"
#include "support/files.hpp"
#include "sweep/job.hpp"

using namespace rootsweep;

namespace {

Problem problem_of(const std::string& file) {
    return Problem(read_system(import_model(file, "model.ode").value().text));
}

std::vector<double> end_of(const std::string& file, double until) {
    const Problem problem = problem_of(file);
    return trace_orbit(problem, {.method = Method::flow, .until = until},
                       starting_point(problem, problem.parameter_values()))
        .path.back();
}

double value_of(const std::string& formula) {
    const Problem problem = problem_of("x'=0\npar a=2\naux v=" + formula);
    return Evaluator(problem.shown())(std::vector{3.0}, problem.parameter_values()).front();
}

QString refusal_of(const std::string& file) try {
    problem_of(file);
    return "none";
} catch (const InputError& error) {
    return error.what();
}

bool is_near(double found, double wanted) {
    return std::abs(found - wanted) <= 1e-6 * std::abs(wanted);
}

}  // namespace

class XppTest : public QObject {
    Q_OBJECT

private slots:
    /// These are the values that XPPAUT 6.11 prints.
    void operators_bind_as_they_do_there() {
        const std::pair<const char*, double> values[] = {{"1<a+5", 6},
                                                         {"a^3^2", 64},
                                                         {"-a^2", -4},
                                                         {"a*x<4", 2},
                                                         {"1|0+1", 2},
                                                         {"x&a*5", 5},
                                                         {"not(0)+1", 2},
                                                         {"a**(-1)", 0.5},
                                                         {"x>a^2", 1},
                                                         {"mod(-1,x)", 2},
                                                         {"heav(x-3)", 1},
                                                         {"6/a*x", 9},
                                                         {"x-(a-1)", 2},
                                                         {"FLR(X/A)", 1},
                                                         {"if(x-3)then(1)else(.7e01)", 7},
                                                         {"sum(1,4)of(i'*a)", 20},
                                                         {"x/(a/4)", 6}};
        for (const auto& [formula, value] : values) QVERIFY2(value_of(formula) == value, formula);
    }

    void a_chain_of_decays_ends_at_its_closed_form_in_any_units() {
        std::mt19937 random(1);
        for (const double size : {1e-9, 1.0, 1e7}) {
            const int last = 2 + static_cast<int>(random() % 5);
            const double rate = 0.5 + static_cast<double>(random() % 100) / 100;
            const double offset = size * static_cast<double>(random() % 4);
            const std::vector<double> end =
                end_of(fmt::format("dU0/dt=-k*(u0-o)\r\nu[1..{}]'=k*(u[j-1]- \\\r\n U[j])\r\npar K = {}  "
                                   "o={}\r\ninit u[1..{}]={}\r\nu0(0)={}\r\nd\r\nprose",
                                   last, rate, offset, last, offset, offset + size),
                       2);
            for (int j = 0; j <= last; ++j)
                QVERIFY(is_near(end.at(j), offset + size * std::pow(2 * rate, j) * std::exp(-2 * rate) /
                                                        std::tgamma(j + 1)));
        }
    }

    void an_event_assigns_in_turn_and_may_set_a_parameter() {
        const std::vector<double> end =
            end_of("x'=v\ny'=0\nz'=0\nold=y+100\npar v=1\nglobal 1 x-.5 {y=5;z=y+old;v=3}", 1);
        QVERIFY(is_near(end.at(0), 2) && end.at(1) == 5 && end.at(2) == 105 && end.at(3) == 3);
        QVERIFY(is_near(end_of("x'=-1\ninit x=1\nglobal -1 {x} {x=1}", 2.25).at(0), 0.75));
    }

    void maps_blocks_shifts_and_algebraic_equations_are_read() {
        QCOMPARE(end_of("x(t+1)=x+t", 4).at(1), 6.0);
        QCOMPARE(end_of("%[1..3]\nu[j]'=sum(0,2)of(shift(u1,i'))+[j]\n%\n@ meth=disc", 2),
                 (std::vector{7.0, 8.0, 9.0}));
        QVERIFY(is_near(end_of("x'=y\n0=y+2*x\nsolv y=-1\ninit x=1", 1).at(0), std::exp(-2)));
        QVERIFY(is_near(end_of("x'=t\n@ t0=3", 2).at(0), 8));
    }

    void names_keep_their_meaning_and_options_give_ranges() {
        const Problem problem = problem_of(
            "when'=flr(floor)+in\nE'=-e\nshow=1\npar floor=2.5,in=1\naux P.E.=show\nglobal 1 when {e=1}\n"
            "@ xp=e,xlo=-1,xhi=4,total=7,s1=floor,slo1=0,shi1=9");
        const System& system = problem.system();
        QVERIFY(system.unknowns.at(0).name == "when" && system.unknowns[0].range_is_assumed);
        QVERIFY(system.unknowns.at(1).name == "E" && system.unknowns[1].range.width() == 5);
        QCOMPARE(system.parameters.at(0).range.value().width(), 9.0);
        QVERIFY(system.shown.at(0).name == "P_E" && system.graph.exact_value(system.time.value().end) == 7.0);
        QCOMPARE(Evaluator(problem.residuals())(std::vector{0.0, 0.0}, problem.parameter_values()).front(),
                 3.0);
    }

    void the_rest_is_refused_by_name() {
        const std::pair<const char*, const char*> refused[] = {
            {"x'=-delay(x,1)", "line 1: delays"},
            {"x'=w\nwiener w", "line 2: 'wiener'"},
            {"x'=ran(1)", "random"},
            {"x'=int{exp(-t)#x}", "Volterra"},
            {"table f f.tab\nx'=f(x)", "'table'"},
            {"#include a.ode", "#include"},
            {"x'=y", "'y' is not defined"},
            {"x'=a\npar a=1/3", "plain number"},
            {"x'=1\nX=2", "already defined"},
            {"x'=1\nglobal 0 x {x=1}", "global 0"},
            {"x'=1\nglobal 1 x {arret=1}", "arret"},
            {"par a=1", "no differential"},
            {"x'=1\ny'=0\nf(u)=u+x\nglobal 1 x {x=0;y=f(1)}", "just set"},
            {"x'=1\n@ dt=-.1", "negative"},
            {"x[1..999999]'=1", "more than"},
            {"x'=sum(1,999999)of(x*i')", "too long"},
            {"x'=shift(x,1)", "1 places"}};
        for (const auto& [file, cause] : refused) VERIFY_CONTAINS(refusal_of(file), cause);
        VERIFY_CONTAINS(refusal_of("x'=" + std::string(5000, '(')), "nested");
    }
};

QTEST_GUILESS_MAIN(XppTest)
#include "xpp_test.moc"
