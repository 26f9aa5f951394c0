#pragma once

#include <functional>
#include <map>

#include "language/meaning/matrices.hpp"
#include "language/meaning/names.hpp"
#include "language/syntax/declarations.hpp"

namespace rootsweep::language {

/// Turns syntax trees into graph nodes, expanding definitions, calls, sums and derivatives.
/// It keeps its own stack, so neither a long sum nor a long chain of definitions can overflow the thread's.
/// Its methods throw Fault.
class Expander {
public:
    /// Gives a value to a name that is not declared, or refuses it.
    using Undeclared = std::function<Value(const std::string& name, Span span)>;

    Expander(Graph& graph, const Declarations& declarations, Names& names, Undeclared undeclared);

    /// One value: of a whole array, the component whose turn it is in `for_each_component`.
    Value expand(const Syntax& root, const Bindings& bindings);
    /// Expands a definition, unless that has been done.
    Value define(Element& definition);
    /// An index, or a bound of one.
    long long whole_number(const Syntax& root, const Bindings& bindings);
    /// Calls `body` for each turn of the statement's loops, or once when it has none.
    void repeat(const Statement& statement, const std::function<void(const Bindings&)>& body,
                Bindings outer = {});
    /// The names that a target such as u[1..3] stands for.
    std::vector<std::string> names_of(const Target& target, const Bindings& bindings,
                                      std::vector<std::size_t>* shape = nullptr);
    /// Calls `body` once, or for each component if it expands whole arrays, which must have one shape.
    void for_each_component(const std::function<void()>& body);
    /// "[2]" during the second of those calls, and empty without arrays.
    std::string component_label() const;

    /// Copies `node` with each leaf replaced by what `replace` returns for it.
    NodeId substitute(NodeId node, const std::function<NodeId(NodeId)>& replace, Span span);
    /// Counts work towards the limits.
    void spend(std::size_t steps, Span span);

    /// What `sum` makes of a single value, if anything.
    std::function<std::optional<Value>(Value)> sum_over_rows;
    /// Raises those limits for a large system.
    void allow_for(int unknowns) { large_unknowns_ = unknowns; }

    Arithmetic& arithmetic() { return arithmetic_; }
    bool has_used(std::string_view constant) const { return constants_.contains(constant); }

private:
    /// A node being expanded. The values of its finished arguments are on top of `values_`.
    struct Frame {
        const Syntax* node = nullptr;
        std::size_t stage = 0;
        long long index = 0;  ///< Of a sum.
        long long last = 0;
        Element* definition = nullptr;
        Value* call = nullptr;        ///< Where the result of a call is remembered.
        std::size_t outer_scope = 0;  ///< To go back to after a definition or a call.
    };

    struct Components {
        Value model;  ///< The first array that was met.
        std::size_t position = 0;
        std::map<const Syntax*, Value> expanded;
    };

    Value expand_whole(const Syntax& root, const Bindings& bindings);
    void step(Frame& frame);
    void step_select(Frame& frame);
    void step_loop(Frame& frame);
    void step_diff(Frame& frame);
    void look_up(Frame& frame, const std::string& name);
    void call(Frame& frame);
    void enter(Frame& frame, const Syntax& body, const Bindings& bindings);
    void leave(Frame& frame);
    void descend(const Syntax* node) { frames_.push_back({node}); }
    void finish(Value value);
    Value pop();
    std::vector<Value> pop(std::size_t count);
    Binding* find_binding(const Syntax& node);

    [[noreturn]] void refuse_circle(const Element& definition, Span span) const;
    long long to_whole(Value value, Span span);
    Value index_value(long long index);
    std::pair<long long, long long> index_range(const RangeSyntax& bounds, const Bindings& bindings,
                                                long long fewest);
    void check_turns(long long low, long long high, Span span) const;
    Value differentiate(Value value, NodeId leaf, long long order, Span span);

    // Defined in integrals.cpp.
    void step_integral(Frame& frame);
    NodeId close_integral(NodeId integrand, const std::function<NodeId(NodeId)>& replace, NodeId divisor,
                          Span span);

    // Defined in arrays.cpp.
    Value value_of(Array array);
    Array array_of(Value value) const;
    /// Refuses an array.
    Value single(Value value, Span span) const;
    Value define_nested(Element& definition, Span span);
    Value whole_array(const Syntax& node);
    /// What `let c[1..3] = A*v` gives one of its elements.
    Value part_for(const Element& definition, Value value) const;
    Value element_of(const Syntax& node, Value whole, const std::vector<long long>& indices) const;
    Value component_of(const Syntax& root, Value value);
    /// An argument that is one value serves every entry.
    Value for_each_entry(std::span<const Value> arguments, Span span,
                         const std::function<Value(std::span<const Value>)>& apply);
    static void check_shapes(const Array& a, const Array& b, Span span);
    Value operate_on_arrays(const Syntax& node, std::span<const Value> arguments);

    // Defined in operators.cpp.
    Value number(const Syntax& node);
    Value constant(std::string_view name);
    Value operate(const Syntax& node, std::span<const Value> arguments);
    Value apply_builtin(const Syntax& node, std::span<const Value> arguments);
    Value apply(Op op, std::span<const Value> arguments, const Syntax& node);
    Value remainder(const Syntax& node, Value top, Value period);
    Value apply_special(const Syntax& node, std::span<const Value> arguments);
    Value by_order(const Syntax& node, std::span<const Value> arguments);
    [[noreturn]] static void refuse_complex(const Syntax& node);
    NodeId truth(Value value, const Syntax& node);

    Graph& graph_;
    Arithmetic arithmetic_;
    const Declarations& declarations_;
    Names& names_;
    Undeclared undeclared_;

    std::deque<Frame> frames_;
    std::vector<Value> values_;
    Bindings bindings_;
    std::size_t scope_ = 0;  ///< Bindings before this position are the callers', and hidden.
    std::deque<Array> arrays_;
    std::map<std::string_view, std::pair<Value, std::size_t>>
        whole_arrays_;  ///< With the count of names then.
    std::optional<Components> components_;
    int open_arrays_ = 0;
    int open_integrals_ = 0;
    int open_calls_ = 0;
    int open_placeholders_ = 0;
    std::map<std::pair<const Clause*, std::vector<NodeId>>, Value> calls_;
    std::unordered_map<std::string_view, NodeId> numbers_;
    std::vector<NodeId> index_nodes_;  ///< The graph finds a number by hashing, which loops cannot afford.
    long long steps_ = 0;
    long long large_unknowns_ = 0;
    NodeId derivative_nodes_ = 0;
    std::unordered_set<std::string_view> constants_;
};

}  // namespace rootsweep::language
