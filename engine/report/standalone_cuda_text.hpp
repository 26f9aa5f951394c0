#pragma once

#include <string_view>

namespace rootsweep {

/// The exported file, as a format for fmt.
inline constexpr std::string_view standalone_cuda_text =
    R"cuda(// A standalone CUDA solver, written by Rootsweep. Method: {method}. Precision: {precision}.
//
{description}//
// Include this file, and call {name}_solve from your own kernel. It builds as C++17 with CUDA 12 or 13.
// To run it by itself:  nvcc -std=c++17 -arch=native -D{name}_MAIN THIS_FILE.cu && ./a.out [parameter...]

#ifndef {name}_INCLUDED
#define {name}_INCLUDED

namespace {name}_solver {{

using real = {real};
constexpr int unknown_count = {unknowns};
constexpr int parameter_count = {parameters};
constexpr real default_tolerance = real({tolerance});
constexpr int default_max_iterations = {max_iterations};

/// Iterates from `x` and leaves the last point there. `parameters` may be null for their defaults.
/// `tolerance` is the relative size of the step at which the iteration has converged. Returns
///   0  converged, anywhere      2  stalled at a non-root   3  diverged
///   4  singular Jacobian        5  left the domain         6  ran out of iterations
inline __device__ int {name}_solve(real* x, const real* parameters, real tolerance, int max_iterations);

/// Whether `x` lies in the search box and meets the system's conditions.
inline __device__ bool {name}_accepts(const real* x, const real* parameters);

}}  // namespace {name}_solver

using {name}_real = {name}_solver::real;
using {name}_solver::{name}_accepts;
using {name}_solver::{name}_solve;

// ---- The method. It is the same for every system. ----

#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 177  // Each method leaves some of the shared parts unused.
#endif

namespace {name}_solver {{

{solver}
// ---- This system. ----

namespace rootsweep::kernel {{

{equations}
{uniforms_function}
{conditions_function}
RS_INLINE Array<Span, unknown_count> spans() {{
    return {{{{
{spans}    }}}};
}}

/// The unknowns, then the parameters.
RS_INLINE Array<real, unknown_count + parameter_count> gather(const real* x, const real* parameters) {{
    const real defaults[] = {{{defaults}}};
    Array<real, unknown_count + parameter_count> inputs;
    for (int i = 0; i != unknown_count; ++i) inputs[i] = x[i];
    for (int k = 0; k != parameter_count; ++k) inputs[unknown_count + k] = parameters ? parameters[k] : defaults[k];
    return inputs;
}}

}}  // namespace rootsweep::kernel

inline __device__ int {name}_solve(real* x, const real* parameters, real tolerance, int max_iterations) {{
    namespace kernel = rootsweep::kernel;
    kernel::Array<real, kernel::Equations::uniforms> uniforms{{}};
    kernel::compute_uniforms(kernel::gather(x, parameters).at, uniforms.at);
    const kernel::Settings<real> settings{{nullptr, tolerance, real({relaxation}), max_iterations, {keep_in_box}}};
    return int(kernel::{iterate}<kernel::Equations, kernel::{method_class}>(x, uniforms.at, kernel::spans().at, settings));
}}

inline __device__ bool {name}_accepts(const real* x, const real* parameters) {{
    namespace kernel = rootsweep::kernel;
    const auto spans = kernel::spans();
    for (int i = 0; i != unknown_count; ++i) {{
        const double margin = default_tolerance * spans[i].near_zero + 4 * kernel::Limits<real>::epsilon * kernel::magnitude(x[i]);
        if (!(x[i] >= spans[i].low - margin && x[i] <= spans[i].high + margin)) return false;
    }}
    kernel::Array<real, {conditions}> truths{{}};
    kernel::compute_conditions(kernel::gather(x, parameters).at, truths.at);
    for (int k = 0; k != {conditions}; ++k) {{
        if (truths[k] != 1) return false;
    }}
    return true;
}}

}}  // namespace {name}_solver

{undefinitions}
#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

// ---- An example: solves from many starts in the box, and prints each distinct root with its hits. ----

{main_switch}

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {name}_solver {{

struct Attempt {{
    real x[unknown_count];
    real blur[unknown_count];  // Endpoints this close are one root.
    int hits;
}};

struct Parameters {{
    real values[parameter_count + 1] = {{{defaults}}};
}};

__global__ void try_starts(Attempt* attempts, Parameters parameters) {{
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    const auto spans = rootsweep::kernel::spans();
    Attempt attempt;
    for (int i = 0; i != unknown_count; ++i) {{
        unsigned long long bits = index * 1ULL * unknown_count + i + 1;
        for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15ULL;
        const double share = double(bits >> 11) * 0x1p-53, low = spans[i].low, high = spans[i].high;
        attempt.x[i] = real(spans[i].log ? low * pow(high / low, share) : low + share * (high - low));
    }}
    attempt.hits = {name}_solve(attempt.x, parameters.values, default_tolerance, default_max_iterations) == 0 &&
                   {name}_accepts(attempt.x, parameters.values);
    for (int i = 0; i != unknown_count; ++i) {{
        attempt.blur[i] = real(10 * default_tolerance * (fabs(attempt.x[i]) + 100 * spans[i].near_zero));
        if (spans[i].periodic && attempt.x[i] > spans[i].high - attempt.blur[i]) attempt.x[i] -= real(spans[i].high - spans[i].low);
    }}
    attempts[index] = attempt;
}}

inline void check(cudaError_t status) {{
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    std::exit(3);
}}

inline bool is_same_root(const Attempt& a, const Attempt& b) {{
    for (int i = 0; i != unknown_count; ++i) {{
        if (std::abs(a.x[i] - b.x[i]) > a.blur[i] + b.blur[i]) return false;
    }}
    return true;
}}

}}  // namespace {name}_solver

int main(int argc, char** argv) {{
    using namespace {name}_solver;
    Parameters parameters;
    for (int k = 1; k < argc; ++k) {{
        char* end = argv[k];
        if (k <= parameter_count) parameters.values[k - 1] = real(std::strtod(argv[k], &end));
        if (end == argv[k] || *end != 0) {{
            std::fprintf(stderr, "give up to %d numbers, the parameters' values\n", parameter_count);
            return 2;
        }}
    }}

    constexpr int blocks = 512, threads = 128;
    std::vector<Attempt> attempts(blocks * threads), roots;
    Attempt* on_device = nullptr;
    check(cudaMalloc(&on_device, attempts.size() * sizeof(Attempt)));
    try_starts<<<blocks, threads>>>(on_device, parameters);
    check(cudaGetLastError());
    check(cudaMemcpy(attempts.data(), on_device, attempts.size() * sizeof(Attempt), cudaMemcpyDeviceToHost));
    check(cudaFree(on_device));

    for (const Attempt& attempt : attempts) {{
        if (attempt.hits == 0) continue;
        const auto known = std::find_if(roots.begin(), roots.end(), [&](const Attempt& root) {{ return is_same_root(root, attempt); }});
        if (known == roots.end()) {{
            roots.push_back(attempt);
        }} else {{
            ++known->hits;
        }}
    }}
    std::sort(roots.begin(), roots.end(), [](const Attempt& a, const Attempt& b) {{
        return std::lexicographical_compare(a.x, a.x + unknown_count, b.x, b.x + unknown_count);
    }});
    for (const Attempt& root : roots) {{
        for (const real coordinate : root.x) std::printf("%.17g ", double(coordinate));
        std::printf("# %d hits\n", root.hits);
    }}
}}

#endif
#endif  // {name}_INCLUDED
)cuda";

}  // namespace rootsweep
