// Arrays in registers cannot be spilled, so those that are live together share a limited budget.
//
// An array is live from the last block outside all loops that lies on every path to its accesses,
// and until its last access, or the end of the outermost loop around that.

#pragma once

#include "compiler/nir/shader.h"

#include <functional>

namespace halfpipe::nir {

class ArrayBudget {
public:
   /// The number of the array that an instruction accesses, if any.
   using ArrayOf = std::function<std::optional<uint32_t>(const Instr&)>;

   ArrayBudget(const Shader& shader, uint32_t num_arrays, const ArrayOf& array_of,
               uint32_t capacity);

   /// Returns whether the array fits beside those taken so far. It is then taken too.
   bool take(uint32_t array, uint32_t size);
   /// Where the array starts to live. None if it is never accessed.
   BlockId first_block(uint32_t array) const { return lifetimes_[array].first_block; }

private:
   /// From `begin` to `end` inclusive, counting accesses and the ends of blocks in program order.
   struct Lifetime {
      BlockId first_block;
      uint32_t begin = 0;
      uint32_t end = 0;
   };

   std::vector<Lifetime> lifetimes_;
   std::vector<uint32_t> room_; ///< What is left of the budget at each of those positions.
};

} // namespace halfpipe::nir
