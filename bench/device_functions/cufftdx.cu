/* cuFFTDx's entrants, with the elements per thread and the transforms per block that it suggests.
 * Real transforms take its folded mode, which computes half as many points as its default does. */
#include "entrant.cuh"
#include "lengths.h"

#include <cufftdx.hpp>

namespace dx = cufftdx;

template <Kind kind> auto describe_kind() {
    using Folded = dx::RealFFTOptions<dx::complex_layout::natural, dx::real_mode::folded>;
    if constexpr (kind == c2c)
        return dx::Type<dx::fft_type::c2c>() + dx::Direction<dx::fft_direction::forward>();
    else
        return dx::Type<(kind == r2c ? dx::fft_type::r2c : dx::fft_type::c2r)>() + Folded();
}

template <Kind its_kind, int its_length> struct Theirs {
    using Plain = decltype(describe_kind<its_kind>() + dx::Size<its_length>() +
                           dx::Precision<float>() + dx::SM<10 * ARCHITECTURE>() + dx::Block());
    using Sized = decltype(Plain() + dx::ElementsPerThread<Plain::suggested_elements_per_thread>());
    using Whole = decltype(Sized() + dx::FFTsPerBlock<Sized::suggested_ffts_per_block>());
    using Value = typename Whole::value_type;

    static constexpr Kind kind = its_kind;
    static constexpr int length = its_length;
    static constexpr int threads = Whole::block_dim.x;
    static constexpr int transforms = Whole::ffts_per_block;
    static constexpr int points = Whole::storage_size;
    static constexpr int shared_bytes = Whole::shared_memory_size;

    static __device__ __forceinline__ void run(Value (&values)[points], void *shared) {
        Whole().execute(values, shared);
    }
};

template <int... lengths> static std::vector<Entrant> entrants_for() {
    return {entrant_of<Theirs<c2c, lengths>>("cuFFTDx")...,
            entrant_of<Theirs<r2c, lengths>>("cuFFTDx")...,
            entrant_of<Theirs<c2r, lengths>>("cuFFTDx")...};
}

std::vector<Entrant> cufftdx_entrants() {
    return entrants_for<LENGTHS>();
}
