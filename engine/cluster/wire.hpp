#pragma once

#include "cluster/message.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"
#include "model/simulation.hpp"
#include "roots/judge/refine.hpp"
#include "study/point.hpp"
#include "sweep/homotopy.hpp"
#include "sweep/watch.hpp"

// How the types travel that `Writer` and `Reader` cannot take apart by themselves.

namespace rootsweep::cluster {

/// The nodes keep their ids, so every rank generates the same code and rounds alike.
template <>
struct Wire<Graph> {
    static void put(Writer& out, const Graph& graph);
    static void get(Reader& in, Graph& graph);
};

template <>
struct Wire<RowSet> {
    static void put(Writer& out, const RowSet& rows);
    static void get(Reader& in, RowSet& rows);
};

template <>
struct Wire<Real> {
    static void put(Writer& out, const Real& number);
    static void get(Reader& in, Real& number);
};

template <>
struct Wire<Interval> {
    static void put(Writer& out, const Interval& interval);
    static void get(Reader& in, Interval& interval);
};

template <>
struct Wire<PointRoot> {
    static void put(Writer& out, const PointRoot& root);
    static void get(Reader& in, PointRoot& root);
};

}  // namespace rootsweep::cluster
