// Loads of uniform memory: from the constant file where it holds the range, or else with ldc.

#include "adreno/compiler/select/selector.h"
#include "util/bits.h"
#include "util/error.h"

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using nir::Op;

/// The offsets of a relative operand are 10 bits, signed.
constexpr int32_t relative_reach = 512;

} // namespace

void Selector::select_uniform_load(nir::Value value, const nir::Instr& load)
{
   const nir::Value offset = uniform_offset(load);
   const std::optional<uint64_t> known = shader_.as_constant(offset);
   const uint32_t bytes = load.bit_size / 8;
   const auto narrowed = [&](Source word) {
      return integer_to_integer(word, 32, load.bit_size, false);
   };

   Sources components;
   if (known || load.align() >= (e_.constants.origin(load) ? 4 : 16)) {
      const uint32_t begin = load.base() + known.value_or(0);
      const uint32_t skipped = begin % 4;
      const Sources words = aligned_words(load, static_cast<int32_t>(begin) >> 2,
                                          div_round_up(skipped + bytes * load.num_components, 4));
      for (uint32_t at = skipped; components.size() < load.num_components; at += bytes) {
         const Source word = words[at / 4].multi_use();
         components.push_back(narrowed(at % 4 ? e_.alu(shr_b, word, at % 4 * 8) : word));
      }
   } else {
      for (uint32_t i = 0; i < load.num_components; ++i) {
         const Source address = add_constant(source(offset), load.base() + i * bytes).multi_use();
         const Source word = word_at(load, address);
         // A shift counts modulo 32, so `address * 8` is the position of the byte within its word.
         components.push_back(
            narrowed(bytes < 4 ? e_.alu(shr_b, word, e_.alu(shl_b, address, 3)) : word));
      }
   }
   define(value, std::span<const Source>(components));
}

/// Loads `count` words. `first_word` is relative to the load's offset if that is variable, and
/// includes the offset if it is constant.
Sources Selector::aligned_words(const nir::Instr& load, uint32_t first_word, unsigned count)
{
   const nir::Value offset = uniform_offset(load);
   const bool known = shader_[offset].is_constant();
   Sources words;
   if (const std::optional<int32_t> origin = e_.constants.origin(load)) {
      for (uint32_t word = *origin + first_word; words.size() < count; ++word) {
         words.push_back(
            known ? Source::constant(word)
                  : relative_constant(scaled_offset(offset, 2, true), static_cast<int32_t>(word)));
      }
      return words;
   }

   const Source vec4 = known ? Source::immediate(0) : scaled_offset(offset, 4);
   while (words.size() < count) {
      const uint32_t word = first_word + words.size();
      const unsigned length = std::min(count - words.size(), 4 - word % 4);
      const Source index = add_constant(vec4, static_cast<int32_t>(word) >> 2);
      for (const Value loaded : load_from_buffer(load, index, word % 4, length))
         words.push_back(e_.as_source(loaded));
   }
   return words;
}

/// The word that holds the byte at `address`.
Source Selector::word_at(const nir::Instr& load, Source address)
{
   if (const std::optional<int32_t> origin = e_.constants.origin(load))
      return relative_constant(e_.resize_integer(e_.alu(shr_b, address, 2), true), *origin);

   const Vector vec4 = load_from_buffer(load, e_.alu(shr_b, address, 4), 0, 4);
   const Source odd = e_.alu(and_b, address, 4);
   const auto word_of_pair = [&](unsigned first) {
      const Source even = e_.as_source(vec4[first]);
      return e_.alu(sel_b32, e_.as_source(vec4[first + 1]), odd, even);
   };
   const Source low = word_of_pair(0);
   const Source high = word_of_pair(2);
   return e_.alu(sel_b32, high, e_.alu(and_b, address, 8), low);
}

Source Selector::relative_constant(Source index, int32_t word)
{
   const bool in_reach = word >= -relative_reach && word < relative_reach;
   const int32_t bias = in_reach ? 0 : word & -relative_reach;
   Draft draft = move_draft(function_.add_value(RegClass::Full), false);
   draft.address = e_.index_register(index, bias);
   draft.code.src[0] = Operand::make(Operand::Kind::RelativeConst, word - bias);
   e_.emit(draft);
   return e_.as_source(draft.defs[0]).multi_use();
}

Vector Selector::load_from_buffer(const nir::Instr& load, Source vec4, unsigned first,
                                  unsigned count)
{
   if (load.op == Op::load_push_constant)
      fail("a push constant is read from an offset that no layout can have");
   Draft draft(ldc);
   draft.code.type = isa::Type::U32;
   draft.code.offset = static_cast<int32_t>(first);
   draft.code.count = count;
   draft.code.u = function_.is_scalar;
   draft.defs = e_.new_vector(count, false);
   if (vec4.is_immediate() && vec4.bits <= uint32_t(gpu_.max_cat6_immediate))
      draft.code.src[0] = Operand::immediate(static_cast<int32_t>(vec4.bits));
   else
      draft.sources[0] = {e_.in_register(vec4)};
   set_descriptor(
      draft, load.op == Op::load_ubo
                ? descriptor(load.source(0))
                : Descriptor{.entry = Source::immediate(constant_data_buffer), .bindless = false});
   e_.emit(draft);
   return draft.defs;
}

Source Selector::select_load_preamble(const nir::Instr& load)
{
   Source result = Source::constant(e_.constants.preamble_word(load.slot()), load.bit_size < 32);
   result.stored_as_f32 = result.half && load.base_type() == nir::BaseType::Float;
   return result;
}

/// Consecutive words of one vec4 are collected, and stored by a single stc.
void Selector::select_store_preamble(const nir::Instr& store)
{
   const Source value = store.base_type() == nir::BaseType::Float
                           ? e_.resize_float(source(store, 0), false)
                           : e_.resize_integer(source(store, 0), false);
   const uint32_t word = e_.constants.preamble_word(store.slot());
   if (word % options_.preamble_store_words == 0 ||
       word != pending_stores_word_ + pending_stores_.size())
      flush_preamble_stores();
   if (pending_stores_.empty())
      pending_stores_word_ = word;
   pending_stores_.push_back(e_.in_register(value));
}

void Selector::flush_preamble_stores()
{
   if (pending_stores_.empty())
      return;
   const uint32_t low = pending_stores_word_ & gpu_.max_cat6_immediate;
   Draft draft(stc);
   draft.code.type = isa::Type::U32;
   draft.code.count = pending_stores_.size();
   draft.code.dst = Operand::constant(static_cast<int32_t>(low));
   draft.sources[1] = std::exchange(pending_stores_, {});
   draft.writes = Memory::Constants;
   draft.code.a1 = pending_stores_word_ != low;
   if (draft.code.a1)
      draft.address = e_.descriptor_register(pending_stores_word_ - low);
   e_.emit(draft);
}

} // namespace halfpipe::adreno
