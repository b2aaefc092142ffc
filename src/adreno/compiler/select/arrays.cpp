// Indexed arrays. An array in registers is read and written through a0.x. It reserves its registers
// from before its first access until after its last. An array that does not fit is in private
// memory.

#include "adreno/compiler/select/selector.h"
#include "adreno/nir/array_budget.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

/// Arrays cannot be spilled, so those live together get at most 1 / this of the register file.
constexpr int array_share_divisor = 2;
constexpr int bytes_per_unit = 2;

} // namespace

void Selector::place_arrays()
{
   const auto array_of = [](const nir::Instr& instr) {
      const bool accesses = instr.op == nir::Op::load_array || instr.op == nir::Op::store_array;
      return accesses ? std::optional(instr.array().index) : std::nullopt;
   };
   nir::ArrayBudget budget(shader_, shader_.arrays.size(), array_of,
                           options_.max_footprint * units_per_vec4 / array_share_divisor);
   for (const nir::Array& array : shader_.arrays) {
      const uint32_t index = arrays_.size();
      ArrayStorage storage{.length = array.length, .half = array.bit_size < 32};
      const uint32_t units = array.length * units_of(class_of(storage.half));
      if (array.length < isa::reg::first_shared && budget.take(index, units)) {
         if (const nir::BlockId first = budget.first_block(index))
            storage.first_block = blocks_[first];
      } else {
         storage.private_offset = align_up(function_.private_bytes, 4);
         function_.private_bytes = *storage.private_offset + bytes_per_unit * units;
      }
      arrays_.push_back(storage);
   }
}

/// Stores `stored` if there is one, and otherwise loads. The element is `base`, plus any `index`.
Source Selector::access_array(uint32_t array, nir::Value index, uint32_t base,
                              std::optional<Source> stored)
{
   ArrayStorage& storage = arrays_[array];
   const Value loaded = stored ? Value() : function_.add_value(class_of(storage.half));
   if (stored && stored->half != storage.half)
      stored = e_.resize_boolean(*stored, storage.half);
   const Source at = index ? source(index).multi_use() : Source::immediate(0);

   Draft draft = move_draft(loaded, storage.half);
   if (storage.private_offset) {
      const unsigned shift = storage.half ? 1 : 2;
      draft.code.opcode = stored ? Opcode::stp : Opcode::ldp;
      draft.code.src_type = {};
      draft.code.count = 1;
      (stored ? draft.writes : draft.reads) = Memory::Private;
      set_offset_address(draft,
                         at.is_immediate() ? Source::immediate(at.bits << shift)
                                           : e_.alu(Opcode::shl_b, at, shift),
                         *storage.private_offset + (base << shift), 0, gpu_.max_address_offset);
      if (stored)
         draft.sources[1] = {e_.in_register(*stored)};
      e_.emit(draft);
      return stored ? Source{} : e_.as_source(loaded);
   }

   const std::optional<uint32_t> fixed =
      at.is_immediate() ? std::optional(std::min(at.bits + base, storage.length - 1))
                        : std::nullopt;
   if (storage.known_in != e_.block() || (stored && !fixed))
      storage.known.assign(storage.length, {});
   storage.known_in = e_.block();
   if (fixed && !stored && storage.known[*fixed].kind != Source::Kind::Undefined)
      return storage.known[*fixed];
   if (fixed)
      storage.known[*fixed] = (stored ? *stored : e_.as_source(loaded)).multi_use();

   draft.macro = stored ? Macro::ArrayStore : Macro::ArrayLoad;
   draft.array = array;
   (stored ? draft.writes : draft.reads) = Memory::Arrays;
   if (stored && stored->is_immediate())
      draft.code.src[0] = Operand::immediate(static_cast<int32_t>(stored->bits), storage.half);
   else if (stored)
      draft.sources[0] = {e_.in_register(*stored)};

   Operand& element = stored ? draft.code.dst : draft.code.src[0];
   if (fixed) {
      element = Operand::reg(static_cast<int32_t>(*fixed), storage.half);
   } else {
      // The offset of a relative destination is unsigned, and must not leave the file.
      const auto inside = static_cast<int32_t>(base < storage.length ? base : 0);
      draft.address =
         e_.index_register(scaled_offset(index, 0, true), static_cast<int32_t>(base) - inside);
      element = Operand::make(Operand::Kind::RelativeRegister, inside, storage.half);
   }
   e_.emit(draft);
   if (storage.accessed_in.empty() || storage.accessed_in.back() != e_.block())
      storage.accessed_in.push_back(e_.block());
   return stored ? Source{} : e_.as_source(loaded).multi_use();
}

/// Gives each element of an array a value, which only reserves its register. They are defined
/// before all accesses, and used after the last access of each block.
void Selector::reserve_array_registers()
{
   function_.arrays.resize(arrays_.size());
   for (uint32_t array = 0; array < arrays_.size(); ++array) {
      const ArrayStorage& storage = arrays_[array];
      if (storage.accessed_in.empty())
         continue;
      const Vector elements = function_.arrays[array] = e_.new_vector(storage.length, storage.half);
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
      begin.defs = end.sources[0] = elements;

      std::vector<InstrId>& opening = function_[storage.first_block].instrs;
      const InstrId begin_id = function_.add(begin, storage.first_block);
      opening.insert(std::ranges::find_if(opening, accesses), begin_id);
      for (const BlockId block : storage.accessed_in) {
         std::vector<InstrId>& code = function_[block].instrs;
         const InstrId end_id = function_.add(end, block);
         code.insert(std::find_if(code.rbegin(), code.rend(), accesses).base(), end_id);
      }
   }
}

} // namespace halfpipe::adreno
