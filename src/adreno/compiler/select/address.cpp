// Descriptors and addresses. The IR counts bytes; the hardware counts elements, words or vec4s.

#include "adreno/compiler/select/selector.h"
#include "compiler/nir/rules/ranges.h"
#include "util/error.h"

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using nir::Op;

/// How many scaled offsets a block remembers for reuse.
constexpr size_t max_scaled = 16;
/// A factor below this means the same to a signed and to an unsigned 24-bit multiplication.
constexpr uint32_t end_of_24_bit_factors = 1U << 23;

/// The constant by which an instruction multiplies its first source, or 0.
uint32_t constant_factor(const nir::Shader& shader, const nir::Instr& instr)
{
   const bool is_product = instr.op == Op::imul24 || instr.op == Op::umul24;
   const std::optional<uint64_t> by =
      is_product || instr.op == Op::ishl ? shader.as_constant(instr.source(1)) : std::nullopt;
   if (!by)
      return 0;
   return !is_product ? 1U << *by % 32 : *by < end_of_24_bit_factors ? *by : 0;
}

bool may_wrap(const nir::Shader& shader, const nir::Instr& instr)
{
   if (instr.flags.has(nir::Flag::NoSignedWrap))
      return false;
   const uint32_t factor = constant_factor(shader, instr);
   if (!factor)
      return true;
   const nir::IntegerRange range = nir::integer_range(shader, instr.source(0));
   return range.min < 0 || range.max > INT32_MAX / factor;
}

} // namespace

Selector::Descriptor Selector::descriptor(nir::Value value)
{
   const nir::Instr& instr = shader_[value];
   if (instr.op != Op::descriptor)
      unsupported("a resource is chosen at run time among several descriptor sets");
   Source entry = source(instr, 0).multi_use();
   if (entry.kind == Source::Kind::Undefined)
      entry = Source::immediate(0);
   return {.entry = entry,
           .table = static_cast<uint8_t>(instr.table()),
           .divergent = entry.is_register() && divergence().is_divergent_at(value, current_)};
}

/// The second descriptor of a storage buffer.
Selector::Descriptor Selector::byte_descriptor(nir::Value value)
{
   Descriptor second = descriptor(value);
   second.entry = add_constant(second.entry, 1);
   return second;
}

void Selector::set_descriptor(Draft& draft, const Descriptor& descriptor)
{
   draft.code.bindless = descriptor.bindless;
   draft.code.table = descriptor.table;
   // Atomics are known to work only with the index in a register.
   if (descriptor.entry.is_immediate() && !draft.info().atomic &&
       descriptor.entry.bits <= uint32_t(gpu_.max_cat6_immediate)) {
      draft.code.src[2] = Operand::immediate(static_cast<int32_t>(descriptor.entry.bits));
      return;
   }
   draft.code.src[2] = Operand::reg(0);
   draft.sources[2] = {e_.in_register(descriptor.entry)};
   draft.code.index_mode =
      descriptor.divergent ? isa::IndexMode::Nonuniform : isa::IndexMode::Uniform;
}

/// `offset >> shift`, for an offset that is a multiple of `1 << shift`.
Source Selector::scaled_offset(nir::Value offset, unsigned shift, bool half)
{
   for (const Scaled& known : scaled_) {
      if (known.offset == offset && known.shift == shift && known.result.half == half)
         return known.result;
   }
   const Source result = e_.resize_integer(scale(offset, shift, half), half).multi_use();
   if (scaled_.size() == max_scaled)
      scaled_.erase(scaled_.begin());
   scaled_.push_back({offset, shift, result});
   return result;
}

/// If the offset is a product, such as `index * 16`, this divides the factor instead of shifting
/// the result. Any shift is arithmetic, because an offset may be negative until its base is added.
///
/// Offsets wrap modulo 2^32 bytes. If the product wrapped, a smaller factor would bring back the
/// high bits that it lost. So the product must not wrap, unless only the low half of the result is
/// wanted.
Source Selector::scale(nir::Value offset, unsigned shift, bool half)
{
   const Source whole = source(offset).multi_use();
   if (shift == 0 || whole.kind == Source::Kind::Undefined)
      return whole;
   if (whole.is_immediate())
      return Source::immediate(static_cast<int32_t>(whole.bits) >> shift);

   const auto is_multiple = [&](const nir::Instr& instr) {
      const uint32_t factor = constant_factor(shader_, instr);
      return factor && factor % (1U << shift) == 0 && (half || !may_wrap(shader_, instr));
   };
   const nir::Instr& instr = shader_[offset];
   if (is_multiple(instr)) {
      const Source index = source(instr, 0).multi_use();
      const auto by = static_cast<uint32_t>(shader_[instr.source(1)].bits());
      if (instr.op == Op::ishl)
         return by % 32 == shift ? index : e_.alu(shl_b, index, by % 32 - shift);
      return e_.alu(instr.op == Op::imul24 ? mul_s24 : mul_u24, index, by >> shift);
   }
   // The shift rounds down by itself.
   if (instr.op == Op::iand && shader_.as_constant(instr.source(1)) == ~0U << shift)
      return e_.alu(ashr_b, source(instr, 0).multi_use(), shift);
   if (instr.op == Op::iadd && uses_[offset] == 1 && (half || !may_wrap(shader_, instr)) &&
       is_multiple(shader_[instr.source(0)]) && is_multiple(shader_[instr.source(1)])) {
      const Source right = scale(instr.source(1), shift, half);
      return e_.alu(add_u, scale(instr.source(0), shift, half), right);
   }
   return e_.alu(ashr_b, whole, shift);
}

Source Selector::add_constant(Source value, uint32_t constant)
{
   if (value.is_immediate())
      return Source::immediate(value.bits + constant, value.half);
   return constant ? e_.alu(add_u, value, constant) : value;
}

/// Addresses `base + offset`, with as much as fits of the offset in the instruction.
void Selector::set_offset_address(Draft& draft, Source base, uint32_t offset, int min, int max)
{
   if (base.is_immediate())
      offset += std::exchange(base.bits, 0);
   const auto wanted = static_cast<int32_t>(offset);
   // Rounding lets neighbouring accesses share the register.
   draft.code.offset = wanted >= min && wanted <= max ? wanted : wanted & max;
   draft.sources[0] = {e_.in_register(add_constant(base, offset - draft.code.offset))};
}

void Selector::set_global_address(Draft& draft, const nir::Instr& instr, bool takes_offset)
{
   Source low = source(instr, 0).multi_use();
   Source high = source(instr, 1).multi_use();
   const auto base = static_cast<int32_t>(instr.base());
   if (takes_offset && base >= gpu_.min_address_offset && base <= gpu_.max_address_offset) {
      draft.code.offset = base;
   } else if (base) {
      low = e_.alu(add_u, low, instr.base()).multi_use();
      const Source carry =
         e_.compare(cmps_u, isa::Condition::Lt, low, Source::immediate(instr.base()));
      const Source carried = e_.resize_boolean(carry, false);
      high = e_.alu(add_u, add_constant(high, base < 0 ? ~0U : 0), carried);
   }
   draft.sources[0] = e_.in_registers(std::array{low, high});
}

} // namespace halfpipe::adreno
