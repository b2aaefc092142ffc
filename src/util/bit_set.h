#pragma once

#include "util/bits.h"

#include <cassert>
#include <vector>

namespace halfpipe {

/// A set of the integers below a size that is chosen at run time.
class BitSet {
public:
   explicit BitSet(size_t size = 0) : words_((size + 63) / 64), size_(size) {}

   bool contains(size_t i) const
   {
      assert(i < size_);
      return words_[i / 64] >> (i % 64) & 1;
   }

   void erase(size_t i)
   {
      assert(i < size_);
      words_[i / 64] &= ~(uint64_t{1} << (i % 64));
   }

   /// Returns whether `i` is new.
   bool insert(size_t i)
   {
      const bool is_new = !contains(i);
      words_[i / 64] |= uint64_t{1} << (i % 64);
      return is_new;
   }

private:
   std::vector<uint64_t> words_;
   [[maybe_unused]] size_t size_; ///< Only the assertions read it.
};

} // namespace halfpipe
