// Indexed arrays. One that stays in registers owns them from before its first access until after
// its last, and is read and written through a0.x.

#include "adreno/compiler/select/selector.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::adreno {

/// Arrays cannot be spilled, so together they get at most half of the register file.
void Selector::place_arrays()
{
   int room = static_cast<int>(options_.max_footprint) * units_per_vec4 / 2;
   for (const nir::Array& array : shader_.arrays) {
      ArrayHome home{.length = array.length, .half = array.bit_size < 32};
      const int units = static_cast<int>(array.length) * units_of(file_of(home.half));
      if (units <= room && array.length < isa::reg::first_shared) {
         room -= units;
      } else {
         home.private_offset = align_up(function_.private_bytes, 4);
         function_.private_bytes = *home.private_offset + 2 * units;
      }
      arrays_.push_back(home);
   }
}

/// Loads, or stores `stored`. With no `index`, the element is `base`.
Source Selector::access_array(uint32_t array, nir::Value index, uint32_t base,
                              std::optional<Source> stored)
{
   ArrayHome& home = arrays_[array];
   const Value loaded = stored ? Value() : function_.add_value(file_of(home.half));
   if (stored && stored->half != home.half)
      stored = e_.resize_boolean(*stored, home.half);
   const Source at = index ? source(index).shared_out() : Source::immediate(0);

   Draft draft = move_draft(loaded, home.half);
   if (home.private_offset) {
      const unsigned shift = home.half ? 1 : 2;
      draft.code.opcode = stored ? Opcode::stp : Opcode::ldp;
      draft.code.src_type = {};
      draft.code.count = 1;
      (stored ? draft.writes : draft.reads) = Memory::Private;
      set_offset_address(draft,
                         at.is_immediate() ? Source::immediate(at.bits << shift)
                                           : e_.alu(Opcode::shl_b, at, shift),
                         *home.private_offset + (base << shift), 0, gpu_.max_address_offset);
      if (stored)
         draft.runs[1] = {e_.in_register(*stored)};
      e_.emit(draft);
      return stored ? Source{} : e_.fresh(loaded);
   }

   const std::optional<uint32_t> fixed =
      at.is_immediate() ? std::optional(std::min(at.bits + base, home.length - 1)) : std::nullopt;
   if (home.known_in != e_.block() || (stored && !fixed))
      home.known.assign(home.length, {});
   home.known_in = e_.block();
   if (fixed && !stored && home.known[*fixed].kind != Source::Kind::Undefined)
      return home.known[*fixed];
   if (fixed)
      home.known[*fixed] = (stored ? *stored : e_.fresh(loaded)).shared_out();

   draft.macro = stored ? Macro::ArrayStore : Macro::ArrayLoad;
   draft.array = array;
   (stored ? draft.writes : draft.reads) = Memory::Arrays;
   if (stored && stored->is_immediate())
      draft.code.src[0] = Operand::immediate(static_cast<int32_t>(stored->bits), home.half);
   else if (stored)
      draft.runs[0] = {e_.in_register(*stored)};

   Operand& element = stored ? draft.code.dst : draft.code.src[0];
   if (fixed) {
      element = Operand::reg(static_cast<int32_t>(*fixed), home.half);
   } else {
      // The offset of a relative destination is unsigned, and must not leave the file.
      const auto inside = static_cast<int32_t>(base < home.length ? base : 0);
      draft.address =
         e_.index_register(scaled_offset(index, 0, true), static_cast<int32_t>(base) - inside);
      element = Operand::make(Operand::Kind::RelativeRegister, inside, home.half);
   }
   e_.emit(draft);
   if (!home.first_access)
      home.first_access = e_.block();
   home.last_access = e_.block();
   return stored ? Source{} : e_.fresh(loaded).shared_out();
}

/// Gives each array a value for each element, alive between two blocks that every fiber runs.
void Selector::reserve_array_registers()
{
   function_.arrays.resize(arrays_.size());
   for (uint32_t array = 0; array < arrays_.size(); ++array) {
      const ArrayHome& home = arrays_[array];
      if (!home.first_access)
         continue;
      BlockId first = home.first_access;
      while (!function_[first].unconditional)
         --first.index;
      BlockId last = home.last_access;
      while (!function_[last].unconditional && last != function_.last_block())
         ++last.index;

      const Run elements = function_.arrays[array] = e_.new_run(home.length, home.half);
      const auto accesses = [&](InstrId id) {
         const Instr& instr = function_[id];
         return (instr.macro == Macro::ArrayLoad || instr.macro == Macro::ArrayStore) &&
                instr.array == array;
      };
      Draft begin(Opcode::nop);
      begin.macro = Macro::ArrayBegin;
      begin.writes = Memory::Arrays;
      Draft end = begin;
      end.macro = Macro::ArrayEnd;
      begin.defs = end.runs[0] = elements;

      std::vector<InstrId>& opening = function_[first].instrs;
      const InstrId begin_id = function_.add(begin, first);
      opening.insert(std::ranges::find_if(opening, accesses), begin_id);
      std::vector<InstrId>& closing = function_[last].instrs;
      const InstrId end_id = function_.add(end, last);
      closing.insert(std::find_if(closing.rbegin(), closing.rend(), accesses).base(), end_id);
   }
}

} // namespace halfpipe::adreno
