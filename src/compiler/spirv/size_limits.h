// Past one of these a module is refused, so that no input costs unbounded time, memory or stack.
// docs/limits.md states them.

#pragma once

#include "util/error.h"

#include <cstdint>

namespace halfpipe::spirv {
namespace limits {

constexpr uint32_t module_words = 1 << 24;
constexpr uint32_t ids = 1 << 22;
/// Decorations in the whole module, counting those that groups apply, and on one id without its
/// members.
constexpr uint32_t decorations = 1 << 22;
constexpr uint32_t decorations_of_one_id = 256;
/// Of types in types, and of constants in constants.
constexpr uint32_t declaration_depth = 256;
/// The types in one type, each as often as it occurs. An array counts its element once.
constexpr uint32_t type_nodes = 1 << 20;
/// The scalars and composites in one value, or in a variable that no buffer holds.
constexpr uint32_t value_parts = 1 << 20;
constexpr uint32_t parameter_scalars = UINT16_MAX;
/// Ifs, loops and scopes around one block.
constexpr uint32_t nesting = 2048;
/// Loops with several entries, in one function of a kernel.
constexpr uint32_t dispatchers = 256;
/// Steps of any kind whose number can outgrow the module: see Work.
constexpr uint64_t work = 1 << 26;

} // namespace limits

/// Bounds the work that is not proportional to the size of the module: the scalars of values, and
/// the steps of searches through phis and the flow graph.
class Work {
public:
   void charge(uint64_t steps)
   {
      steps_ += steps;
      if (steps_ > limits::work) [[unlikely]]
         fail("its values and branches pass the limit of {} steps to read", limits::work);
   }

private:
   uint64_t steps_ = 0;
};

} // namespace halfpipe::spirv
