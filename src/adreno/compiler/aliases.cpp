#include "adreno/compiler/aliases.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using enum Opcode;

/// Free names are sought from r40.x up. A name need not be a register that the program has.
constexpr int first_free_name = 160;

/// Samples with gradients are left out, since a group has room for only 15 aliases.
bool takes_aliases(const Instr& instr)
{
   return instr.info().has_texture && instr.code.opcode != samgq && !instr.code.offset;
}

using Components = SmallVector<NamedRegister, 12>;

/// The components of a source, were its first one called `first`.
Components named_from(const Function& function, std::span<const Value> source, int first)
{
   Components components;
   for (const Value value : source) {
      components.push_back({.name = static_cast<uint8_t>(first + components.size()),
                            .reg = function[value].reg,
                            .half = function.is_half(value)});
   }
   return components;
}

/// A sample looks up all its sources in one table, so a name can stand for only one register.
bool can_join(std::span<const NamedRegister> table, std::span<const NamedRegister> added)
{
   return std::ranges::all_of(added, [&](NamedRegister own) {
      const auto clashes = [own](NamedRegister other) {
         return other.name == own.name && other.half == own.half &&
                (own.is_alias() || other.is_alias());
      };
      return own.name < isa::reg::first_shared && std::ranges::none_of(table, clashes);
   });
}

} // namespace

bool allows_aliases(const Function& function, BlockId block, const isa::GpuInfo& gpu)
{
   // An alias can hang the GPU while a0.x is in use (erratum 3 of the 7xx).
   return gpu.has_alias_tex && std::ranges::none_of(function[block].instrs, [&](InstrId id) {
             return function[id].code.opcode == mova;
          });
}

unsigned aliasable_uses(const Function& function, const Instr& instr)
{
   if (!takes_aliases(instr))
      return 0;
   const std::span<const Value> uses = function.uses(instr);
   unsigned aliasable = 0;
   for (unsigned i = 0; i < uses.size(); ++i)
      aliasable |= unsigned{!function.is_rematerializable(uses[i])} << i;
   return aliasable;
}

void name_sources(const Function& function, const Instr& sample, AsmLine& line, Assembly& assembly)
{
   Components table;
   const auto try_name = [&](unsigned source, int first) {
      const Components added = named_from(function, function.source(sample, source), first);
      if (!can_join(table, added))
         return false;
      for (const NamedRegister component : added)
         table.push_back(component);
      line.code.src[source] = Operand::reg(first, added[0].half);
      return true;
   };

   // A source is named after its components that are in place, which then need no alias. If there
   // are none, or another source has one of those names, the whole of it takes free names.
   for (unsigned source = 0; source < Instr::max_sources; ++source) {
      const Vector in_place = function.source_in_place(sample, source);
      const bool has_base = std::ranges::any_of(in_place, [](Value value) { return bool(value); });
      if (in_place.empty() || (has_base && try_name(source, base_register(function, in_place))))
         continue;
      for (int first = first_free_name; !try_name(source, first); ++first)
         assert(first < isa::reg::first_shared);
   }

   line.first_named = assembly.named.size();
   line.num_named = table.size();
   line.has_aliases = std::ranges::any_of(table, &NamedRegister::is_alias);
   assembly.named.insert(assembly.named.end(), table.begin(), table.end());
}

} // namespace halfpipe::adreno
