#include "backend/cpu_program.hpp"
#include "codegen/methods.hpp"
#include "kernel/methods/all.hpp"
#include "kernel/methods/flow.hpp"
#include "kernel/methods/watched.hpp"
#include "kernel/sweep_large.hpp"
#include "sweep/plan.hpp"
#include "sweep/wide_kernels.hpp"

namespace rootsweep {
namespace {

template <class Scalar, template <class> class Iteration>
void run(const void* untyped) {
    const auto& arguments = *static_cast<const kernel::Arguments<Scalar>*>(untyped);
    kernel::sweep_large<Scalar, Iteration>(arguments, kernel::claim_workspace(arguments));
}

template <class Scalar>
CpuProgram::Entry entry_for(Method method) {
#define RS_ROW(name, Class, file, needed) \
    if (method == Method::name) return run<Scalar, kernel::Class>;
    RS_METHODS(RS_ROW)
#undef RS_ROW
    return nullptr;
}

CpuProgram::Entry watching_entry(const KernelChoice& choice) {
    if (choice.watching == Watching::stiff_orbits) return run<double, kernel::StiffFlow>;
    if (choice.method == Method::flow) return run<double, kernel::Flow>;
    return choice.method == Method::newton ? run<double, kernel::WatchedNewton>
                                           : run<double, kernel::WatchedFormula>;
}

}  // namespace

std::shared_ptr<const Program> builtin_kernel(const KernelChoice& choice) {
    if (choice.watching != Watching::nothing) return std::make_shared<CpuProgram>(watching_entry(choice));
    return std::make_shared<CpuProgram>(choice.single_precision ? entry_for<float>(choice.method)
                                                                : entry_for<double>(choice.method));
}

std::shared_ptr<const Program> builtin_kernel_in_lanes(const Lowered& lowered, const KernelChoice& choice) {
    const WideKernels* const wide = wide_kernels();
    if (wide == nullptr || !lowered.suits_lanes() || lowered.unknowns > kernel::most_unknowns_in_lanes ||
        choice.watching != Watching::nothing || choice.single_precision || !choice.plane.empty())
        return nullptr;
#define RS_ROW(name, ...) \
    if (choice.method == Method::name) return std::make_shared<CpuProgram>(wide->name);
    RS_METHODS(RS_ROW)
#undef RS_ROW
    return nullptr;
}

}  // namespace rootsweep
