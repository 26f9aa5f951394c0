#pragma once

// Where a descent keeps its matrices. As a rule each thread has its own. But a GPU's threads that share a
// start with many unknowns would fill the caches with copies, so they keep one in shared memory, and share
// out the loops that write to it.

#include "kernel/minima/layout.hpp"
#include "kernel/small_space.hpp"

namespace rootsweep::kernel {

struct Solo {
    static constexpr int team_size = 1;
    static RS_INLINE int member() { return 0; }
    static RS_INLINE void meet() {}
};

template <class Model, class = void>
struct MatrixOwners {
    using Team = Solo;
};
template <class Model>
struct MatrixOwners<Model, decltype(void(sizeof(typename Model::MatrixTeam)))> {
    using Team = typename Model::MatrixTeam;
};

/// Each turn of the loop is taken by one member.
template <class Team, class Count, class Body>
RS_INLINE void each_in_team(int from, Count count, const Body& body) {
    if constexpr (Team::team_size == 1) {
        each(from, count, body);
    } else {
        Team::meet();
        RS_ROLLED
        for (int i = from + Team::member(); i < count; i += Team::team_size) body(i);
        Team::meet();
    }
}

/// Those that are in use at one time have different slots.
enum class MatrixSlot { here, there, factors };

template <class Team, class Scalar, int Size, bool IsShared = (Team::team_size > 1)>
struct MatrixStore : Array<Scalar, Size> {
    RS_INLINE explicit MatrixStore(MatrixSlot /*slot*/) {}
};

#if RS_GPU
/// A block is one warp.
template <class Team, class Scalar, int Size>
struct MatrixStore<Team, Scalar, Size, true> {
    Scalar* at;

    RS_INLINE explicit MatrixStore(MatrixSlot slot) {
        __shared__ Scalar memory[warp_size / Team::team_size][int(MatrixSlot::factors) + 1][Size];
        at = memory[threadIdx.x / Team::team_size][int(slot)];
    }
    RS_INLINE Scalar& operator[](int i) const { return at[i]; }
};
#endif

/// It has room for an expansion.
template <class Model>
using MatrixOf =
    MatrixStore<typename MatrixOwners<Model>::Team, typename Model::Scalar, expansion_size(Model::capacity)>;

}  // namespace rootsweep::kernel
