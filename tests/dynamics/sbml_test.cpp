// SBML: seeded models with known answers, the meaning of each construct, and what is refused.

#include <fmt/core.h>

#include <QTest>

#include <cmath>
#include <random>

#include "base/file.hpp"
#include "dynamics/trajectory.hpp"
#include "language/import/import.hpp"
#include "support/files.hpp"
#include "support/problems.hpp"
#include "support/program.hpp"
#include "task/project.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Strings = std::initializer_list<std::string>;

std::string element(const std::string& name, const std::string& attributes, const std::string& content = "") {
    return fmt::format("<{0} {1}>{2}</{0}>", name, attributes, content);
}

std::string all_of(Strings parts) {
    std::string text;
    for (const std::string& part : parts) text += part;
    return text;
}

std::string list_of(const std::string& things, Strings items) {
    return element("listOf" + things, "", all_of(items));
}

std::string id(const std::string& name) {
    return element("ci", "", name);
}

std::string number(double value) {
    return fmt::format("<cn>{}</cn>", value);
}

std::string op(const std::string& name, Strings arguments) {
    return element("apply", "", "<" + name + "/>" + all_of(arguments));
}

std::string symbol(const std::string& name) {
    return element("csymbol", "encoding='text' definitionURL='http://www.sbml.org/sbml/symbols/" + name + "'",
                   name);
}

std::string math(const std::string& content) {
    return element("math", "xmlns='http://www.w3.org/1998/Math/MathML'", content);
}

std::string parameter(const std::string& name, double value, bool is_constant = false) {
    return element("parameter", fmt::format("id='{}' value='{}' constant='{}'", name, value, is_constant));
}

std::string compartment(const std::string& name, double size, bool is_constant = true) {
    return element("compartment", fmt::format("id='{}' size='{}' constant='{}'", name, size, is_constant));
}

std::string species(const std::string& name, const std::string& place, double amount,
                    bool is_amount = false) {
    return element("species",
                   fmt::format("id='{}' compartment='{}' initialAmount='{}' hasOnlySubstanceUnits='{}' "
                               "boundaryCondition='false' constant='false'",
                               name, place, amount, is_amount));
}

std::string rule(const std::string& kind, const std::string& variable, const std::string& formula) {
    return element(kind + "Rule", variable.empty() ? "" : "variable='" + variable + "'", math(formula));
}

std::string event_of(const std::string& trigger, const std::string& variable, const std::string& value,
                     const std::string& more = "", bool starts_true = true) {
    return element(
        "event", "useValuesFromTriggerTime='true'",
        element("trigger", fmt::format("initialValue='{}' persistent='true'", starts_true), math(trigger)) +
            more +
            list_of("EventAssignments",
                    {element("eventAssignment", "variable='" + variable + "'", math(value))}));
}

std::string document(Strings lists, int level = 3, const std::string& attributes = "") {
    const char* version = level == 3
                              ? "xmlns='http://www.sbml.org/sbml/level3/version2/core' level='3' version='2' "
                              : "xmlns='http://www.sbml.org/sbml/level2/version4' level='2' version='4' ";
    return "<?xml version='1.0' encoding='UTF-8'?>\n" +
           element("sbml", version + attributes, element("model", "", all_of(lists)));
}

std::string after(double time) {
    return op("gt", {symbol("time"), number(time)});
}

/// Each state and shown value at that time.
std::map<std::string, double> values_at(const std::string& xml, double time) {
    const Problem problem = problem_from(read_document(xml, "model.xml").setup.text);
    const std::vector<double> x = trace_orbit(problem, {.method = Method::flow, .until = time},
                                              starting_point(problem, problem.parameter_values()))
                                      .path.back();
    const System& system = problem.system();
    std::vector<double> parameters(problem.parameter_values().begin(), problem.parameter_values().end());
    if (system.time) parameters[system.time->parameter] = time;
    Evaluator evaluate(problem.shown());
    const std::span<const double> shown = evaluate(x, parameters);
    std::map<std::string, double> values;
    for (std::size_t i = 0; i < x.size(); ++i) values[system.unknowns[i].name] = x[i];
    for (std::size_t i = 0; i < shown.size(); ++i) values[system.shown[i].name] = shown[i];
    return values;
}

bool agrees(double found, double wanted) {
    return std::abs(found - wanted) <= 1e-6 * std::abs(wanted);
}

QString refusal_of(const std::string& xml) {
    return message_of<InputError>([&] { read_document(xml, "model.xml"); });
}

std::string decay(const std::string& name = "x") {
    return document({list_of("Parameters", {parameter(name, 1)}),
                     list_of("Rules", {rule("rate", name, op("minus", {id(name)}))})});
}

}  // namespace

class SbmlTest : public QObject {
    Q_OBJECT

private slots:
    void transport_keeps_amounts_in_any_units() {
        std::mt19937 source(1);
        const auto size = [&] { return std::pow(10.0, static_cast<double>(source() % 1200) / 100 - 6); };
        for (unsigned choice = 0; choice < 64; ++choice) {
            const int level = 2 + static_cast<int>(choice & 1);
            const bool a_is_amount = (choice & 2) != 0;
            const bool b_is_amount = (choice & 4) != 0;
            const bool grows = (choice & 8) != 0;
            const double inner = size();
            const double outer = size();
            const double amount = size();
            const double rate = size();
            const double made = 1 + static_cast<double>(source() % 3);
            const char* fixed = level == 3 ? " constant='true'" : "";
            const std::string local = level == 3 ? "localParameter" : "parameter";
            const std::string law =
                math(op("times", {id("k"), id("A"), a_is_amount ? number(1) : id("inner")})) +
                list_of(level == 3 ? "LocalParameters" : "Parameters",
                        {element(local, fmt::format("id='k' value='{}'", rate))});
            const std::string reaction = element(
                "reaction", "id='out' reversible='false'",
                list_of("Reactants", {element("speciesReference",
                                              fmt::format("species='A' stoichiometry='1'{}", fixed))}) +
                    list_of("Products",
                            {element("speciesReference",
                                     fmt::format("species='B' stoichiometry='{}'{}", made, fixed))}) +
                    element("kineticLaw", "", law));
            const auto values = values_at(
                document({list_of("Compartments",
                                  {compartment("inner", inner), compartment("outer", outer, !grows)}),
                          list_of("Species", {species("A", "inner", amount, a_is_amount),
                                              species("B", "outer", 0, b_is_amount)}),
                          list_of("Parameters", {parameter("k", 99, true)}),
                          grows ? list_of("Rules", {rule("rate", "outer", number(outer * rate))}) : "",
                          list_of("Reactions", {reaction})},
                         level),
                1 / rate);
            QVERIFY(agrees(values.at("A"), amount / M_E / (a_is_amount ? 1 : inner)));
            QVERIFY(agrees(values.at("B"),
                           made * amount * (1 - 1 / M_E) / (b_is_amount ? 1 : outer * (grows ? 2 : 1))));
        }
    }

    void formulas_keep_their_values() {
        const std::string x = id("x");
        const std::string two = number(2);
        const std::pair<std::string, double> formulas[] = {
            {op("minus", {two, op("minus", {x, two})}), 3.5},
            {op("plus", {two, op("minus", {op("minus", {x}), two})}), -0.5},
            {op("divide", {two, op("times", {x, number(8)})}), 0.5},
            {op("power", {number(-3), two}), 9},
            {op("power", {op("power", {x, two}), number(3)}), 1.0 / 64},
            {op("root", {element("degree", "", number(4)), x}), std::pow(0.5, 0.25)},
            {op("log", {x}), std::log10(0.5)},
            {op("log", {element("logbase", "", two), x}), -1},
            {op("arccoth", {two}), std::atanh(0.5)},
            {op("sech", {x}), 1 / std::cosh(0.5)},
            {op("factorial", {number(4)}), 24},
            {op("quotient", {number(-7), two}), -3},
            {op("rem", {number(-7), two}), -1},
            {op("xor", {"<true/>", op("lt", {x, two}), op("not", {"<false/>"})}), 1},
            {op("lt", {x, two, number(1)}), 0},
            {op("times", {}), 1},
            {element("piecewise", "",
                     element("piece", "", two + op("gt", {x, two})) + element("otherwise", "", "<pi/>")),
             M_PI},
            {"<cn type='e-notation'>1.5<sep/>-3</cn>", 1.5e-3},
            {"<cn type='rational'>1<sep/>4</cn>", 0.25},
        };
        for (const auto& [formula, value] : formulas) {
            const std::string xml =
                document({list_of("Parameters", {parameter("x", 0.5, true), parameter("y", 0)}),
                          list_of("Rules", {rule("assignment", "y", formula)})});
            QVERIFY2(agrees(values_at(xml, 1).at("y"), value), formula.c_str());
        }
    }

    void ids_keep_their_meaning() {
        for (const std::string name :
             {"t",     "time", "e",   "pi",    "i",    "exp",  "when",   "show", "var",    "let",
              "param", "data", "fit", "for",   "at",   "log",  "E",      "inf",  "import", "print",
              "solve", "end",  "dt",  "gamma", "next", "Data", "lambda", "and",  "in"}) {
            const std::string reaction = element(
                "reaction", "id='r' reversible='false'",
                list_of("Reactants", {element("speciesReference",
                                              "constant='true' stoichiometry='1' species='" + name + "'")}) +
                    element("kineticLaw", "", math(id(name))));
            const auto values = values_at(
                document(
                    {list_of("Compartments", {compartment("c", 1)}),
                     list_of("Species", {species(name, "c", 1)}), list_of("Parameters", {parameter("y", 0)}),
                     list_of("Rules", {rule("assignment", "y",
                                            op("times", {"<pi/>", op("exp", {symbol("time")}), id(name)}))}),
                     list_of("Reactions", {reaction}),
                     list_of("Events", {event_of(after(0.5), name, op("times", {number(2), id(name)}))})}),
                1);
            QVERIFY2(agrees(values.at("y"), 2 * M_PI), name.c_str());
            QVERIFY(values.contains(name == "and" || name == "in" ? name + "_" : name));
        }
    }

    void initial_assignments_see_the_start() {
        const auto assign = [](const std::string& name, const std::string& formula) {
            return element("initialAssignment", "symbol='" + name + "'", math(formula));
        };
        const std::string twice =
            element("lambda", "", element("bvar", "", id("x")) + op("times", {number(2), id("x")}));
        const auto values = values_at(
            document(
                {list_of("FunctionDefinitions", {element("functionDefinition", "id='twice'", math(twice))}),
                 list_of("Parameters", {parameter("x", 9), parameter("y", 0), parameter("k", 0, true),
                                        parameter("z", 1), parameter("v", 0)}),
                 list_of("InitialAssignments",
                         {assign("k", element("apply", "", id("twice") + id("y"))), assign("x", number(3))}),
                 list_of("Rules",
                         {rule("rate", "x", id("k")),
                          rule("assignment", "y", op("plus", {id("x"), symbol("time")})),
                          rule("algebraic", "", op("minus", {op("times", {id("z"), id("z")}), id("x")})),
                          rule("assignment", "v", element("apply", "", symbol("rateOf") + id("x")))})}),
            1);
        QVERIFY(agrees(values.at("k"), 6) && agrees(values.at("y"), 10) && agrees(values.at("z"), 3) &&
                agrees(values.at("v"), 6));
    }

    void events_follow_the_standard() {
        const auto with = [](Strings events) {
            return document(
                {list_of("Parameters", {parameter("a", 1), parameter("b", 2)}), list_of("Events", events)});
        };
        const auto priority = [](double value) { return element("priority", "", math(number(value))); };
        const auto swapped =
            values_at(with({event_of(after(1), "a", id("b")), event_of(after(1), "b", id("a"))}), 2);
        QVERIFY(swapped.at("a") == 2 && swapped.at("b") == 1);
        QCOMPARE(values_at(with({event_of(after(1), "a", number(5), priority(-1)),
                                 event_of(after(1), "a", number(6), priority(3))}),
                           2)
                     .at("a"),
                 5.0);
        QCOMPARE(values_at(with({event_of(after(-1), "a", number(5))}), 2).at("a"), 1.0);
        QCOMPARE(values_at(with({event_of(after(-1), "a", number(5), "", false)}), 2).at("a"), 5.0);
        QCOMPARE(
            values_at(with({event_of(op("eq", {symbol("time"), number(0)}), "a", number(5))}), 2).at("a"),
            1.0);
        VERIFY_CONTAINS(refusal_of(with({event_of(after(1), "a", number(5), priority(1)),
                                         event_of(after(1), "a", number(6), priority(1))})),
                        "random order");
        VERIFY_CONTAINS(
            refusal_of(with({event_of(after(1), "a", number(5), element("delay", "", math(number(1))))})),
            "has a delay");

        const std::string resized =
            document({list_of("Compartments", {compartment("c", 2, false)}),
                      list_of("Species", {species("A", "c", 8), species("B", "c", 8)}),
                      list_of("Rules", {rule("rate", "B", number(1))}),
                      list_of("Events", {event_of(after(1), "c", number(4))})});
        QVERIFY(agrees(values_at(resized, 2).at("A"), 2) && agrees(values_at(resized, 2).at("B"), 3.5));
    }

    void what_cannot_be_honoured_is_refused_by_name() {
        const auto with_rate = [](const std::string& formula) {
            return document(
                {list_of("Parameters", {parameter("x", 1), element("parameter", "id='u' constant='true'")}),
                 list_of("Rules", {rule("rate", "x", formula)})});
        };
        const auto with_reaction = [](const std::string& attributes, const std::string& law) {
            return document(
                {list_of("Compartments", {compartment("c", 1)}), list_of("Species", {species("A", "c", 1)}),
                 list_of(
                     "Reactions",
                     {element("reaction", "id='r' " + attributes,
                              list_of("Reactants", {element("speciesReference", "species='A'")}) + law)})},
                2);
        };
        std::string deep = id("x");
        for (int level = 0; level < 300; ++level) deep = op("minus", {deep});
        std::string wide;
        for (int count = 0; count < 3000; ++count) wide += id("x");
        std::string doubling = id("x");
        for (int level = 0; level < 40; ++level) doubling = op("rem", {doubling, number(2)});
        const std::pair<std::string, const char*> refused[] = {
            {with_rate(element("apply", "", symbol("delay") + id("x") + number(1))), "delay()"},
            {with_rate(id("u")), "'u' has no value"},
            {with_rate(id("w")), "does not define it"},
            {with_rate("<infinity/>"), "infinity"},
            {with_rate(deep), "nested more than"},
            {with_rate(op("plus", {wide})), "operands"},
            {with_rate(doubling), "longer than 4 MB"},
            {with_reaction("fast='true'", element("kineticLaw", "", math(id("A")))), "fast reaction"},
            {with_reaction("", ""), "no kinetic law"},
            {document({}, 3,
                      "xmlns:c='http://www.sbml.org/sbml/level3/version1/comp/version1' c:required='true'"),
             "package 'c'"},
            {document({list_of("Parameters", {element("parameter", "id='x'")})}), "not valid SBML"},
            {"<!DOCTYPE sbml [<!ENTITY a 'b'>]><sbml level='3'>&a;</sbml>", "DOCTYPE"},
            {"<sbml level='1'/>", "Level 1"},
            {"<html/>", "not SBML"},
            {decay().substr(0, 200), "not well-formed"},
            {std::string(33 << 20, ' '), "32 MB"},
        };
        for (const auto& [xml, cause] : refused) VERIFY_CONTAINS(refusal_of(xml), cause);
    }

    void a_title_stays_a_comment() {
        std::string xml = decay();
        xml.replace(xml.find("<model "), 7, "<model name='a&#10;y = 1&#x2028;z = 2' ");
        QCOMPARE(read_system(read_document(xml, "-").setup.text).listed().size(), 1U);
    }

    void commands_open_it_and_never_write_over_it() {
        const Scratch scratch;
        write_file(scratch.file("decay.XML"), decay());
        const auto command = [&](const QString& line) {
            return Run(QProcess::splitCommand(line)).in_folder(scratch.path()).finish();
        };
        const Finished converted = command("convert decay.XML");
        VERIFY_CONTAINS(converted.out, "x' = -x\n");
        write_file(scratch.file("decay.eqs"), converted.out.toStdString());
        for (const QString file : {"decay.XML --save kept.rsproj", "decay.eqs", "kept.rsproj"})
            QVERIFY(agrees(command("trace --until 1 --json " + file).json().at("x").at(0), 1 / M_E));
        QCOMPARE(command("trace decay.XML --csv decay.XML").status, 2);
        QCOMPARE(command("trace decay.XML --save decay.XML").status, 2);
        QVERIFY_THROWS_EXCEPTION(
            InputError, save_project(load_document(scratch.file("decay.XML")), scratch.file("decay.XML")));
        QCOMPARE(read_file(scratch.file("decay.XML")), decay());
    }
};

QTEST_GUILESS_MAIN(SbmlTest)
#include "sbml_test.moc"
