#include "adreno/nir/exchange.h"

namespace halfpipe::nir {

/// The waves of a workgroup take its invocations in order, and not every GPU has getfiberid.
Value Exchange::own_index() const
{
   const ShaderInfo& info = b.shader.info;
   if (!has_workgroups(info.stage) || !info.subgroup_size)
      return b.load_subgroup_invocation();
   return b.iand(b.load_local_invocation_index(), b.imm(info.subgroup_size - 1));
}

/// Registers have 16 or 32 bits, so other sizes travel widened or in halves.
Values Exchange::split(Value value) const
{
   switch (b.size_of(value)) {
   case 1: return {b.b2i32(value)};
   case 8: return {b.u2u32(value)};
   case 64: return {b.unpack_64_2x32_x(value), b.unpack_64_2x32_y(value)};
   default: return {value};
   }
}

Value Exchange::join(const Values& parts, unsigned bit_size) const
{
   switch (bit_size) {
   case 1: return b.ine(parts[0], b.imm(0));
   case 8: return b.u2u8(parts[0]);
   case 64: return b.pack_64_2x32(parts[0], parts[1]);
   default: return parts[0];
   }
}

Value Exchange::repeat_on(Instr instr, Value value) const
{
   Values operands(instr.sources());
   instr.operands = operands.data();
   Values parts = split(value);
   for (Value& part : parts) {
      operands[0] = part;
      instr.bit_size = b.size_of(part);
      part = b.add(instr);
   }
   return join(parts, b.size_of(value));
}

Value Exchange::first_where(Value value, Value condition) const
{
   Values parts = split(value);
   for (Value& part : parts)
      part = b.read_first_where(b.size_of(part), part, condition);
   return join(parts, b.size_of(value));
}

Value Exchange::from_invocation(Value value, Value index) const
{
   if (!gpu.has_movs)
      return first_where(value, b.ieq(own_index(), index));
   Values parts = split(value);
   for (Value& part : parts)
      part = b.read_invocation_adreno(b.size_of(part), part, index);
   return join(parts, b.size_of(value));
}

Value Exchange::at_distance(Op op, Value value, Value distance) const
{
   std::array operands{value, distance};
   return repeat_on({.op = op,
                     .num_components = 1,
                     .num_sources = operands.size(),
                     .position = b.position,
                     .operands = operands.data()},
                    value);
}

Value Exchange::from_lower_half(Value value, Value fallback, uint32_t cluster_size) const
{
   Values parts = split(value);
   const Values fallbacks = split(fallback);
   for (unsigned i = 0; i < parts.size(); ++i)
      parts[i] = b.brcst_active_adreno(b.size_of(parts[i]), parts[i], fallbacks[i], {cluster_size});
   return join(parts, b.size_of(value));
}

} // namespace halfpipe::nir
