#include "compiler/spirv/specialization.h"

#include "compiler/spirv/decorations.h"

#include <algorithm>

namespace halfpipe::spirv {

Specialization::Specialization(const Module& module, std::span<const SpecConstant> given,
                               Others others)
   : given(given), module_(module), causes_(module.num_slots())
{
   using enum spv::Op;
   for (const Instruction constant : module.declarations) {
      const uint32_t id = constant.result_id();
      uint32_t& cause = causes_[module.slot(id)];
      switch (constant.op()) {
      case OpSpecConstantTrue:
      case OpSpecConstantFalse:
      case OpSpecConstant:
         if (others == Others::StayOpen && decorations_of(module, id).spec_id && !given_bits(id))
            cause = id;
         break;
      case OpSpecConstantComposite:
      case OpSpecConstantCompositeReplicateEXT:
      case OpSpecConstantOp:
         for (uint32_t i = 0; i < constant.num_operands() && !cause; ++i)
            cause = constant.is_id(i) ? open_cause(constant[i]) : 0;
         break;
      default: break;
      }
   }
}

std::optional<uint64_t> Specialization::given_bits(uint32_t id) const
{
   const auto found =
      std::ranges::find(given, decorations_of(module_, id).spec_id, &SpecConstant::id);
   return found == given.end() ? std::nullopt : std::optional(found->bits);
}

void Specialization::refuse(uint32_t cause) const
{
   const std::string_view name = module_.name(cause);
   unsupported("specialization constant {}{} sizes an array that must be laid out here: give its "
               "value (--spec), or take the defaults (--freeze)",
               decorations_of(module_, cause).spec_id.value_or(0),
               name.empty() ? "" : fmt::format(" ('{}')", name));
}

} // namespace halfpipe::spirv
