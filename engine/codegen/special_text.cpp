#include "codegen/special_text.hpp"

#include <fmt/core.h>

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

}  // namespace

void add_headers_for(const Graph& graph, std::vector<std::string_view>& headers) {
    for (const int call : calls_in(graph))
        headers.push_back(special::functions()[special::Call::of(call).function].header);
    if (graph.holds(Op::integral)) headers.emplace_back("kernel/quadrature.hpp");
}

std::string kernel_source_for(const Graph& graph, std::vector<std::string_view> headers) {
    add_headers_for(graph, headers);
    return kernel_source(headers);
}

std::string special_statement(int immediate, std::string_view arguments, std::string_view re,
                              std::string_view im) {
    const special::Call call = special::Call::of(immediate);
    const special::Function& function = special::functions()[call.function];
    std::string value = fmt::format("special::{}(n, {})", function.name, call.is_complex ? "z" : "z.re");
    if (call.by_order > 0) {
        value = fmt::format("special::by_order({}, n, {}, [z](double n) {{ return {}; }})", call.by_order,
                            function.order == special::Order::positive ? "smaller(n, 1.0)" : "1.0", value);
    }
    return fmt::format("special::on_lanes({}, {}, {}, [](double n, special::Complex z) {{ return {}; }});",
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
