#pragma once

#include "util/bits.h"

#include <vector>

namespace halfpipe {

/// A set of the integers below a size that is chosen at run time.
class BitSet {
public:
   explicit BitSet(size_t size = 0) : words_((size + 63) / 64) {}

   bool contains(size_t i) const { return words_[i / 64] >> (i % 64) & 1; }
   void erase(size_t i) { words_[i / 64] &= ~(uint64_t{1} << (i % 64)); }

   /// Returns whether `i` is new.
   bool insert(size_t i)
   {
      const bool is_new = !contains(i);
      words_[i / 64] |= uint64_t{1} << (i % 64);
      return is_new;
   }

private:
   std::vector<uint64_t> words_;
};

} // namespace halfpipe
