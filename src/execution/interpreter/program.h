// A shader translated for the interpreter: one flat list of steps, with a register for each scalar.
// A step is an instruction of the IR, a move for a phi, or a change of the wave's masks (see
// wave.h).
//
//    IR                       steps
//
//    if c {                   if c
//       a = fadd x, y         fadd a, x, y
//                             exit_move p, a
//                             break
//    } else {                 else
//                             exit_move p, x
//                             break
//    }                        reconverge
//    p = phi a, x

#pragma once

#include "execution/interpreter/regions.h"
#include "execution/interpreter/registers.h"

namespace halfpipe::interp {

class Hook;
class Wave;
struct Step;

using Execute = void (*)(Wave& wave, const Step& step);

constexpr Register no_register = ~Register{0};

struct Step {
   Execute execute = nullptr;
   const nir::Instr* instr = nullptr; ///< Null for control flow, moves and pointer sums.
   nir::Value value;
   nir::SourcePosition position;
   Register result = no_register;
   /// The list of blocks that the step lies in: an arm of an if, or the body of a loop, a scope or
   /// a function. It is an index into Program::list_ends.
   uint32_t block_list = 0;
   /// What `execute` needs beyond the instruction: a construct, a size, or an index. steps.h says
   /// which.
   uint32_t detail = 0;
   SmallVector<Register, 4> sources;
};

/// How an instruction finds its memory, its image or its sampler.
struct Address {
   enum class Form : uint8_t {
      Pointer, ///< In `low`.
      Global,  ///< `high` and `low` are the halves of an address.
      Offset,  ///< `high` is the number of a region, and `low` an offset into it.
   };
   /// Which accesses out of range read zero and write nothing. The others are a Fault.
   enum class Robustness : uint8_t { None, PastTheEnd, AnyIndex };

   /// An array index in the deref chain, which must be below `length`.
   struct Index {
      Register reg;
      uint32_t length;
   };

   Form form = Form::Pointer;
   Robustness robustness = Robustness::None;
   nir::Mode mode = nir::Mode::Function;
   Register low = no_register;
   Register high = no_register;
   uint32_t base = 0;
   uint32_t scale = 1;  ///< The bytes in a unit of `low` and `base`.
   uint32_t bytes = 0;  ///< Of each component.
   uint32_t stride = 0; ///< Between components.
   SmallVector<Index, 2> indices;

   /// For the destination of a copy: which bytes go where.
   struct CopyRange {
      uint32_t to;
      uint32_t from;
      uint32_t bytes;
   };
   std::vector<CopyRange> copy_ranges;
};

struct Program {
   Program(const nir::Shader& shader, const Regions& regions, const PipelineKey& key, Hook* hook);

   struct Constant {
      Register reg;
      Scalar value;
   };

   std::vector<Step> steps;
   std::vector<uint32_t> list_ends; ///< For each list of blocks, the first step after it.
   IdVector<nir::FunctionId, uint32_t> entries; ///< Each function's first step.
   std::vector<Address> addresses;
   std::vector<Constant> constants;
   /// For each register, whether it has a use after the loop that defines it. Only then must a
   /// write preserve the values of inactive invocations.
   std::vector<uint8_t> outlives_loop;
   IdVector<nir::Value, Register> registers;
   uint32_t constructs = 0; ///< How many: the shader's own, and then one for each call.
   bool has_barrier = false;
   bool needs_helpers = false;
};

} // namespace halfpipe::interp
