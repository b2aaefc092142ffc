#include "compiler/spirv/writer/capabilities.h"

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using spv::Capability;

/// The capability for arithmetic on a scalar type, if it needs one.
std::optional<Capability> capability_of(Instruction type)
{
   if (type.op() == OpTypeFloat && type[0] != 32)
      return type[0] == 16 ? Capability::Float16 : Capability::Float64;
   if (type.op() == OpTypeInt && type[0] != 32)
      return type[0] == 8    ? Capability::Int8
             : type[0] == 16 ? Capability::Int16
                             : Capability::Int64;
   return std::nullopt;
}

/// What the capabilities for 8 and 16-bit storage allow.
bool only_moves(spv::Op op)
{
   return op == OpLoad || op == OpCopyObject || op == OpFConvert || op == OpSConvert ||
          op == OpUConvert;
}

class Search {
public:
   explicit Search(const Declarations& declarations) : declarations_(declarations) {}

   std::set<Capability> missing;

   /// The source's own declarations need nothing that it lacks.
   void add_declaration(Instruction declaration)
   {
      if (declaration.result_id() < declarations_.source.id_bound())
         return;
      if (declaration.op() == OpTypeFloat || declaration.op() == OpTypeInt)
         need(declaration);
      else if (declaration.has_type())
         need_scalar_of(declaration.type_id());
   }

   void add_instruction(Instruction instruction)
   {
      if (instruction.has_type() && !only_moves(instruction.op()))
         need_scalar_of(instruction.type_id());
   }

private:
   void need_scalar_of(uint32_t id)
   {
      const Instruction type = declarations_[id];
      need(type.op() == OpTypeVector ? declarations_[type[0]] : type);
   }

   void need(Instruction scalar)
   {
      const std::optional<Capability> capability = capability_of(scalar);
      if (capability && !declarations_.source.has_capability(*capability))
         missing.insert(*capability);
   }

   const Declarations& declarations_;
};

} // namespace

std::set<Capability> missing_capabilities(const Declarations& declarations, const BitSet& is_used,
                                          std::span<const WrittenFunction> functions)
{
   Search search(declarations);
   for (const Instruction declaration : declarations.all()) {
      if (is_used.contains(declaration.result_id()))
         search.add_declaration(declaration);
   }
   for (const WrittenFunction& function : functions) {
      for (const Instruction instruction : instructions_in(function.words))
         search.add_instruction(instruction);
   }
   return search.missing;
}

} // namespace halfpipe::spirv
