#pragma once

// The sweep of a large system. A start belongs to a block of a GPU, whose threads share the levels of the
// tape and the vectors, or to a SIMD lane.

#include "kernel/arguments.hpp"
#include "kernel/sparse/certificate.hpp"
#include "kernel/sparse/newton.hpp"
#include "kernel/starts.hpp"

namespace rootsweep::kernel {

template <class Real>
class SparseWorker {
public:
    static constexpr int lanes = LaneTraits<Real>::count;

    RS_INLINE SparseWorker(const Arguments<double>& arguments, Real* workspace, Real* shared)
        : arguments_(arguments),
          plan_(arguments.sparse),
          exact_(reinterpret_cast<MidRad<Real>*>(workspace)),
          slots_(plan_.near_is_shared ? shared : workspace + 2 * plan_.exact.map.free),
          vectors_(slots_ + plan_.slot_count),
          quick_(vectors_ + vectors_size(plan_)),
          factors_(plan_, slots_) {
        load_constants(plan_.quick, quick_);
        if (!plan_.certifies) return;
        load_constants(plan_.exact, exact_);
        const WorkspaceMap& map = plan_.exact.map;
        const int parameters = plan_.parameter_count;
        each(parameters, GroupCount{map.constants - map.uniforms}, [&](int k) RS_LAMBDA {
            exact_[map.uniforms + k] = with_error(k, Real(plan_.exact_constants[k - parameters]));
        });
    }

    /// Solves from the `count` starts at this offset in the launch.
    RS_INLINE void solve(u32 offset, int count) {
        load_starts(offset, count);
        NewtonInLanes<Real> newton(plan_, factors_, vectors_, quick_);
        newton.run(arguments_.settings.tolerance, arguments_.settings.max_iterations);
        Certifier<Real> certifier(plan_, factors_, vectors_, exact_);
        Real certified = Real(0);
        if (plan_.certifies && any(newton.has_converged()))
            certified = truth<Real>(certifier.test(newton.has_converged()));

        const Results<double>& results = arguments_.results;
        const int n = plan_.unknowns;
        const int size = plan_.certifies ? certificate_size(n) : n;
        for (int lane = 0; lane < count; ++lane) {
            double* const endpoint = results.endpoints + u64(offset + lane) * size;
            const bool is_certified = LaneTraits<Real>::get(certified, lane) != 0;
            each(GroupCount{n}, [&](int i) RS_LAMBDA {
                for (int first = 0; first < (is_certified ? 3 * n : n); first += n)
                    endpoint[first + plan_.steps[i].unknown] =
                        LaneTraits<Real>::get(vectors_[first + i], lane);
            });
            if (!leads(GroupCount{1})) continue;
            if (is_certified) endpoint[size - 1] = LaneTraits<Real>::get(certifier.residual(), lane);
            results.fates[offset + lane] = {is_certified ? certified_root : no_root,
                                            static_cast<unsigned short>(newton.steps(lane)),
                                            newton.outcome(lane), 0};
            atomic_add(results.counters + Counter::outcomes + int(newton.outcome(lane)), 1U);
        }
    }

private:
    template <class Number>
    static RS_INLINE void load_constants(const TapeData<double>& tape, Number* workspace) {
        each(GroupCount{tape.map.constant_count},
             [&](int k) RS_LAMBDA { workspace[tape.map.constants + k] = Number(tape.constants[k]); });
    }

    RS_INLINE MidRad<Real> with_error(int uniform, const Real& value) const {
        const UniformError error = plan_.uniform_errors[uniform];
        return {value, Real(error.absolute) + Real(error.relative) * magnitude(value)};
    }

    /// Lanes that have no start of their own repeat the last.
    RS_INLINE void load_starts(u32 offset, int count) {
        const StartPlan<double>& starts = arguments_.starts;
        const WorkspaceMap& map = plan_.quick.map;
        for (int lane = 0; lane < lanes; ++lane) {
            const u64 index = arguments_.first + offset + (lane < count ? lane : count - 1);
            const double* const start =
                starts.given + (index * starts.stride - starts.first_given) * plan_.unknowns;
            each(GroupCount{plan_.unknowns}, [&](int i) RS_LAMBDA {
                LaneTraits<Real>::set(vectors_[i], lane, start[plan_.steps[i].unknown]);
            });
            const u64 point =
                divide(divide(index, starts.starts_per_point).quotient, starts.points).remainder;
            const double* const values = starts.uniforms + point * starts.uniform_count;
            each(GroupCount{starts.uniform_count},
                 [&](int k) RS_LAMBDA { LaneTraits<Real>::set(quick_[map.uniforms + k], lane, values[k]); });
        }
        each(GroupCount{plan_.certifies ? plan_.parameter_count : 0}, [&](int k) RS_LAMBDA {
            exact_[plan_.exact.map.uniforms + k] = with_error(k, quick_[map.uniforms + k]);
        });
    }

    const Arguments<double>& arguments_;
    const SparsePlan& plan_;
    MidRad<Real>* exact_;
    Real* slots_;
    Real* vectors_;
    Real* quick_;
    FixedFactors<Real> factors_;
};

template <class Real>
RS_INLINE void sweep_sparse(const Arguments<double>& arguments, Real* shared = nullptr) {
    constexpr u32 lanes = SparseWorker<Real>::lanes;
    const auto take = [&](int counter, u32 amount) RS_LAMBDA {
        return claim(GroupCount{1}, arguments.results.counters + counter, amount);
    };
    Real* const workspace = reinterpret_cast<Real*>(arguments.workspaces) +
                            take(Counter::next_workspace, 1) * sparse_workspace(arguments.sparse);
    SparseWorker<Real> worker(arguments, workspace, shared);
    for (u32 offset = 0; (offset = take(Counter::next_start, lanes)) < arguments.count;)
        worker.solve(offset, int(arguments.count - offset < lanes ? arguments.count - offset : lanes));
}

}  // namespace rootsweep::kernel
