#include "codegen/special_text.hpp"

#include <fmt/core.h>

#include <cctype>
#include <map>
#include <set>

#include "expr/special/special.hpp"
#include "kernel/embedded.hpp"

namespace rootsweep {
namespace {

/// The immediates of the real parts.
std::set<int> calls_in(const Graph& graph) {
    std::set<int> calls;
    for (NodeId id = 0; id < graph.size() && graph.holds(Op::special); ++id) {
        if (graph[id].op != Op::special) continue;
        special::Call call = special::Call::of(graph[id].immediate);
        call.is_imaginary = false;
        calls.insert(call.immediate());
    }
    return calls;
}

/// The same code with floats for its doubles, literals and library functions.
std::string narrowed(std::string_view code) {
    static const std::map<std::string_view, std::string_view> words{{"double", "float"},
                                                                    {"j0", "j0f"},
                                                                    {"j1", "j1f"},
                                                                    {"y0", "y0f"},
                                                                    {"y1", "y1f"},
                                                                    {"tgamma", "tgammaf"},
                                                                    {"lgamma_r", "lgammaf_r"}};
    std::string text;
    for (std::size_t at = 0, end = 0; at < code.size(); at = end) {
        const bool is_number = std::isdigit(static_cast<unsigned char>(code[at])) != 0;
        const auto goes_on = [&](char next) {
            const bool is_exponent_sign =
                (next == '-' || next == '+') && (code[end - 1] == 'e' || code[end - 1] == 'p');
            return std::isalnum(static_cast<unsigned char>(next)) != 0 || next == '_' ||
                   (is_number && (next == '.' || is_exponent_sign));
        };
        end = at + 1;
        if (goes_on(code[at])) {
            while (end < code.size() && goes_on(code[end])) ++end;
        }
        const std::string_view word = code.substr(at, end - at);
        const auto other = words.find(word);
        text += other != words.end() ? other->second : word;
        if ((is_number && word.find_first_of(".ep") != std::string_view::npos) ||
            (word == "lgamma" && text.ends_with(" ::lgamma")))
            text += 'f';
    }
    return text;
}

}  // namespace

void add_headers_for(const Graph& graph, std::vector<std::string_view>& headers) {
    for (const int call : calls_in(graph))
        headers.push_back(special::functions()[special::Call::of(call).function].header);
    if (graph.holds(Op::integral)) headers.emplace_back("kernel/quadrature.hpp");
}

std::string kernel_source_for(const Graph& graph, std::vector<std::string_view> headers, bool in_floats) {
    if (!in_floats || !graph.holds(Op::special)) {
        add_headers_for(graph, headers);
        return kernel_source(headers);
    }
    headers.emplace_back("kernel/complex.hpp");
    if (graph.holds(Op::integral)) headers.emplace_back("kernel/quadrature.hpp");
    const std::string common = kernel_source(headers);
    add_headers_for(graph, headers);
    return common + narrowed(kernel_source(headers).substr(common.size()));
}

std::string special_statement(int immediate, std::string_view arguments, std::string_view re,
                              std::string_view im) {
    const special::Call call = special::Call::of(immediate);
    const special::Function& function = special::functions()[call.function];
    std::string value = fmt::format("special::{}(n, {})", function.name, call.is_complex ? "z" : "z.re");
    if (call.by_order > 0) {
        value = fmt::format("special::by_order({}, n, {}, [z](auto n) {{ return {}; }})", call.by_order,
                            function.order == special::Order::positive ? "smaller(n, decltype(n)(1))" : "1.0",
                            value);
    }
    return fmt::format("special::on_lanes({}, {}, {}, [](auto n, special::Complex z) {{ return {}; }});",
                       arguments, re, im, value);
}

std::string tape_source_for(const Graph& graph, const std::vector<std::string_view>& headers) {
    const std::string loops = graph.holds(Op::integral) ? "#define RS_LOOPS\n" : "";
    if (!graph.holds(Op::special) && loops.empty()) return kernel_source(headers);
    std::vector<std::string_view> all = headers;
    if (!loops.empty()) all.insert(all.begin(), "kernel/quadrature.hpp");
    std::string cases;
    for (const int call : calls_in(graph))
        cases += fmt::format("    if (call / 2 == {}) {}\n", call / 2,
                             special_statement(call, "n, x, y", "re", "im"));
    return loops + "#define RS_SPECIAL\n" + kernel_source_for(graph, all) +
           "namespace rootsweep::kernel {\nRS_ELSEWHERE double special_value(int call, double n, double x, "
           "double y) {\n    double re = 0, im = 0;\n" +
           cases + "    return call % 2 == 0 ? re : im;\n}\n}\n";
}

}  // namespace rootsweep
