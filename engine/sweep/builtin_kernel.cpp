#include "backend/cpu_program.hpp"
#include "codegen/methods.hpp"
#include "kernel/methods/damped.hpp"
#include "kernel/methods/flow.hpp"
#include "kernel/methods/formula.hpp"
#include "kernel/methods/hybrid.hpp"
#include "kernel/methods/levenberg_marquardt.hpp"
#include "kernel/methods/newton.hpp"
#include "kernel/methods/watched.hpp"
#include "kernel/sweep_large.hpp"
#include "sweep/plan.hpp"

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

}  // namespace rootsweep
