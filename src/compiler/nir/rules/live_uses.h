// Use counts that stay right while a sweep replaces values. An ALU instruction that nothing uses
// does not count as a use itself, so dead code never keeps a single-use rule from applying.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir::rules {

class LiveUses {
public:
   LiveUses(Shader& shader, std::span<const BlockId> blocks);

   uint32_t operator[](Value value) const { return counts_.has(value) ? counts_[value] : 0; }
   bool is_dead(Value value) const { return shader_[value].is_alu() && !(*this)[value]; }

   /// Gives the uses of `old` to `replacement`. Call it before Shader::replace.
   void transfer(Value old, Value replacement);

private:
   /// Adds to a count, and passes it on to the sources if that brings an instruction to life or
   /// kills it.
   void adjust(Value value, int32_t change);

   Shader& shader_;
   IdVector<Value, uint32_t> counts_;
   std::vector<Value> pending_;
};

} // namespace halfpipe::nir::rules
