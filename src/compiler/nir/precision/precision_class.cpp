#include "compiler/nir/control_flow.h"
#include "compiler/nir/precision/precision.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr Modes host_modes =
   Mode::Ubo | Mode::Ssbo | Mode::PushConstant | Mode::Global | Mode::Constant;

bool touches_halves(const Shader& shader, const Instr& instr)
{
   return instr.bit_size == 16 || std::ranges::any_of(instr.sources(), [&](Value source) {
             return shader[source].bit_size == 16;
          });
}

/// For an instruction that touches halves: whether it needs them to have just 16 bits.
bool needs_exact_halves(const Shader& shader, const Instr& instr)
{
   switch (instr.op) {
   case Op::pack_32_2x16:
   case Op::unpack_32_2x16_x:
   case Op::unpack_32_2x16_y:
   case Op::pack_half:
   case Op::unpack_half:
   case Op::load_ubo:
   case Op::load_push_constant:
   case Op::load_constant: return true;
   case Op::b2f16:
   case Op::b2i16: return false;
   case Op::convert_alu_types: return instr.bit_size == 16;
   default:
      if (instr.is(Trait::Conversion))
         return instr.bit_size == 16 && !instr.is(Trait::MayNarrow);
      return shader.accessed_modes(instr).has_any(host_modes);
   }
}

} // namespace

bool note_precision_class(Shader& shader)
{
   PrecisionClass& kind = shader.info.precision_class;
   for_each_instr(shader, [&](Value, const Instr& instr) {
      if (touches_halves(shader, instr)) {
         kind = std::max(kind, needs_exact_halves(shader, instr) ? PrecisionClass::Native16
                                                                 : PrecisionClass::MinPrecision);
      }
   });
   return false; // No instruction has changed, so nothing needs to run again.
}

std::string_view name_of(PrecisionClass kind)
{
   constexpr std::string_view names[] = {"32-bit", "min-precision", "native-16-bit"};
   return names[static_cast<size_t>(kind)];
}

} // namespace halfpipe::nir
