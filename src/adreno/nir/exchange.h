// The steps by which invocations exchange values of any size, on any GPU. Shuffles, reductions and
// scans are built from them.

#pragma once

#include "adreno/isa/gpu.h"
#include "compiler/nir/builder.h"

namespace halfpipe::nir {

class Exchange {
public:
   Exchange(Builder& builder, const isa::GpuInfo& gpu) : b(builder), gpu(gpu) {}

   Builder& b;
   const isa::GpuInfo& gpu;

   /// The index of the invocation within its subgroup.
   Value own_index() const;

   /// The same subgroup operation on another value.
   Value repeat_on(Instr instr, Value value) const;
   Value first_where(Value value, Value condition) const;
   /// `index` must be uniform.
   Value from_invocation(Value value, Value index) const;
   /// `op` is one of shuffle_xor_adreno and its kin. `distance` must be uniform.
   Value at_distance(Op op, Value value, Value distance) const;
   /// As brcst_active_adreno.
   Value from_lower_half(Value value, Value fallback, uint32_t cluster_size) const;

private:
   Values split(Value value) const;
   Value join(const Values& parts, unsigned bit_size) const;
};

} // namespace halfpipe::nir
