#pragma once

#include <cstdint>
#include <iterator>

namespace halfpipe::verify {

/// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same
/// on every host. For the same reason, no two arguments of one call may both draw: compilers
/// evaluate them in different orders.
class Random {
public:
   /// Each stream of a seed is a sequence of its own.
   explicit Random(uint64_t seed, uint64_t stream = 0) : state_(seed) { state_ = next() + stream; }

   uint64_t next()
   {
      uint64_t bits = state_ += 0x9e3779b97f4a7c15;
      bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
      bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
      return bits ^ bits >> 31;
   }

   unsigned below(unsigned limit) { return (next() >> 32) * limit >> 32; }
   /// Both ends included.
   unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
   bool chance(unsigned percent) { return below(100) < percent; }
   float real(float low, float high) { return low + (high - low) * (below(1 << 24) * 0x1p-24f); }
   const auto& pick(const auto& items) { return std::data(items)[below(std::size(items))]; }

private:
   uint64_t state_;
};

} // namespace halfpipe::verify
