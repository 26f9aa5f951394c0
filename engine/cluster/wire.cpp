#include "cluster/wire.hpp"
#include "base/text.hpp"

namespace rootsweep::cluster {

void Wire<Graph>::put(Writer& out, const Graph& graph) {
    out.put(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
        out.put(graph[id]);
        if (graph[id].op == Op::literal) out.put(graph.literal_of(id));
    }
}

void Wire<Graph>::get(Reader& in, Graph& graph) {
    for (NodeId id = 0, size = in.next<NodeId>(); id < size; ++id) {
        const auto node = in.next<Node>();
        const NodeId added = node.op == Op::literal ? graph.literal(in.next<Literal>()) : graph.add(node);
        if (added != id) throw std::logic_error("the equations changed on their way to another rank");
    }
}

void Wire<RowSet>::put(Writer& out, const RowSet& rows) {
    out.put(rows.text());
}

void Wire<RowSet>::get(Reader& in, RowSet& rows) {
    for (const std::string& run : split_list(in.next<std::string>())) {
        // The last number of "17..20", or the only one.
        if (!run.empty()) rows.add(std::stoull(run), std::stoull(run.substr(run.rfind('.') + 1)));
    }
}

/// In hexadecimal, which is exact.
void Wire<Real>::put(Writer& out, const Real& number) {
    const auto print = [&number](char* text, std::size_t size) {
        return mpfr_snprintf(text, size, "%Ra", static_cast<mpfr_srcptr>(number));
    };
    std::string text(print(nullptr, 0), '\0');
    print(text.data(), text.size() + 1);
    out.put_all(number.precision(), text);
}

void Wire<Real>::get(Reader& in, Real& number) {
    number = Real(0.0, in.next<Bits>());
    mpfr_set_str(number, in.next<std::string>().c_str(), 0, MPFR_RNDN);
}

void Wire<Interval>::put(Writer& out, const Interval& interval) {
    out.put_all(Real(interval.low(), interval.precision()), Real(interval.high(), interval.precision()));
}

void Wire<Interval>::get(Reader& in, Interval& interval) {
    const auto low = in.next<Real>();
    const auto high = in.next<Real>();
    interval = Interval(low.precision());
    mpfr_set(interval.low(), static_cast<mpfr_srcptr>(low), MPFR_RNDD);
    mpfr_set(interval.high(), static_cast<mpfr_srcptr>(high), MPFR_RNDU);
}

static_assert(member_count<PointRoot>() == 5, "its base and four members are named below");

void Wire<PointRoot>::put(Writer& out, const PointRoot& root) {
    out.put_all(static_cast<const Root&>(root), root.spectrum, root.no_stability, root.branch, root.sheet);
}

void Wire<PointRoot>::get(Reader& in, PointRoot& root) {
    in.get_all(static_cast<Root&>(root), root.spectrum, root.no_stability, root.branch, root.sheet);
}

}  // namespace rootsweep::cluster
