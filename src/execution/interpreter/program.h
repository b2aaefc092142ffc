// A shader laid out for running: one flat list of steps, with a slot for each scalar.

#pragma once

#include "execution/interpreter/regions.h"
#include "execution/interpreter/registers.h"

namespace halfpipe::interp {

class Hook;
class Wave;
struct Step;

using Execute = void (*)(Wave& wave, const Step& step);

constexpr Slot no_slot = ~Slot{0};

struct Step {
   Execute execute = nullptr;
   const nir::Instr* instr = nullptr; ///< Null in steps that only steer.
   nir::Value value;
   nir::SourcePosition position;
   Slot result = no_slot;
   /// Once no fiber is active, the wave goes to the end of this list of blocks.
   uint32_t list = 0;
   /// What `execute` needs beyond the instruction: a construct, a size, or a place in a table.
   uint32_t detail = 0;
   SmallVector<Slot, 4> sources;
};

/// How an instruction finds its memory, its image or its sampler.
struct Address {
   enum class Form : uint8_t {
      Pointer, ///< In `low`.
      Global,  ///< `high` and `low` are the halves of an address.
      Offset,  ///< `high` numbers a region.
   };
   /// What is harmless, so that it reads zero and writes nothing.
   enum class Protection : uint8_t { None, PastTheEnd, AnyIndex };

   /// An index on the way to a deref.
   struct Index {
      Slot slot;
      uint32_t length;
   };

   Form form = Form::Pointer;
   Protection protection = Protection::None;
   nir::Mode mode = nir::Mode::Function;
   Slot low = no_slot;
   Slot high = no_slot;
   uint32_t base = 0;
   uint32_t scale = 1;  ///< The bytes in a unit of `low` and `base`.
   uint32_t bytes = 0;  ///< Of each component.
   uint32_t stride = 0; ///< Between components.
   SmallVector<Index, 2> indices;

   /// For the destination of a copy: which bytes go where.
   struct Piece {
      uint32_t to;
      uint32_t from;
      uint32_t bytes;
   };
   std::vector<Piece> pieces;
};

struct Program {
   Program(const nir::Shader& shader, const Regions& regions, const PipelineKey& key, Hook* hook);

   struct Constant {
      Slot slot;
      Scalar value;
   };

   std::vector<Step> steps;
   std::vector<uint32_t> list_ends;
   IdVector<nir::FunctionId, uint32_t> entries;
   std::vector<Address> addresses;
   std::vector<Constant> constants;
   /// For each slot, whether it is read after the loop that writes it. Only then must fibers that
   /// are not active keep their values.
   std::vector<uint8_t> outlives_loop;
   IdVector<nir::Value, Slot> slots;
   uint32_t constructs = 0; ///< The shader's own, and then one for each call.
   bool has_barrier = false;
   bool needs_helpers = false;
};

} // namespace halfpipe::interp
