// Makes vectors of the IR's scalars again. That keeps the module short, and some GPUs run halves
// only in pairs.
//
// A *pack* is two to four values of one block that one vector instruction computes. The search
// starts at *seeds*: lists of values that something takes as a vector, such as a store. The values
// of a seed that have the same operation become a pack, and its operands are the next seeds. This
// is Larsen and Amarasinghe's superword-level parallelism, from the uses up.
//
//    x = fmul a.x, s
//    y = fmul a.y, s                    xy = OpVectorTimesScalar a, s
//    p = fadd x, b.x         ->         pq = OpFAdd xy, b
//    q = fadd y, b.y                    OpStore out, pq
//    store out, p, q
//
// A pack is written where its last member stands. So it is legal only if no member is needed before
// that place. This also rules out a member that depends on another.

#pragma once

#include "compiler/spirv/writer/value_types.h"

namespace halfpipe::spirv {

class Packs {
public:
   /// The members of the value's pack, or else the value alone.
   nir::Values members(nir::Value value) const
   {
      return is_packed(value) ? packs_[pack_of_[value]].members : nir::Values{value};
   }
   bool is_packed(nir::Value value) const { return pack_of_.has(value) && pack_of_[value]; }
   /// The member at whose place the value's pack is written.
   nir::Value last(nir::Value value) const
   {
      return is_packed(value) ? packs_[pack_of_[value]].last : value;
   }

   void add(const nir::Values& members, nir::Value last);

private:
   using PackId = Id<struct PackTag>;
   struct Pack {
      nir::Values members;
      nir::Value last;
   };

   IdVector<nir::Value, PackId> pack_of_;
   IdVector<PackId, Pack> packs_;
};

Packs vectorize(nir::Shader& shader, const Selection& selection, const Origins& origins,
                const ValueTypes& value_types, const TypeTable& types);

/// Operand `i` of each member.
nir::Values column(const nir::Shader& shader, const Selection& selection,
                   std::span<const nir::Value> members, unsigned i);

} // namespace halfpipe::spirv
