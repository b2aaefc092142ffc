// An OpenCL `constant` pointer leads either into a buffer of the host's, which has an address, or
// into one of the kernel's own tables, which lie in the constant file. The SPIR-V reader gives both
// Mode::Constant. This pass finds out which each is. Where it may be either, it adds a run-time
// test.

#include "compiler/nir/derefs.h"
#include "compiler/nir/lower/lower.h"

namespace halfpipe::nir {
namespace {

enum Origin : uint8_t { table = 1, host = 2 };

/// Device addresses have 48 bits, and a pointer into a table has higher ones set.
constexpr uint32_t first_tagged_word = 1 << 16;

class Origins {
public:
   explicit Origins(Shader& shader)
      : shader_(shader), origins_(shader.num_values()),
        unknown_(has_variables(shader, Mode::Constant) ? table | host : host)
   {
      const std::vector<BlockId> blocks = all_blocks(shader);
      for (bool changed = true; std::exchange(changed, false);) {
         shader.spend(shader.num_values());
         for (const BlockId block : blocks) {
            for (const Value phi : shader[block].phis)
               changed |= update(phi);
            for (const Value value : shader[block].instrs)
               changed |= update(value);
         }
      }
   }

   uint8_t operator[](Value value) const { return origins_[value]; }

private:
   bool update(Value value)
   {
      if (shader_[value].bit_size != 64)
         return false;
      const uint8_t found = origin_of(shader_[value]);
      return std::exchange(origins_[value], found) != found;
   }

   uint8_t origin_of(const Instr& instr) const
   {
      if (instr.is(Trait::Deref) && instr.mode() != Mode::Constant)
         return host;
      if (instr.is(Trait::Deref))
         return instr.op == Op::deref_var ? uint8_t{table} : origins_[instr.source(0)];
      if (instr.op != Op::phi && instr.op != Op::bcsel)
         return unknown_;
      uint8_t all = 0;
      for (const Value source : instr.sources())
         all |= origins_[source];
      return all;
   }

   const Shader& shader_;
   IdVector<Value, uint8_t> origins_;
   const uint8_t unknown_;
};

Values load_either(Builder& b, Value pointer)
{
   const Value in_table = b.uge(b.unpack_64_2x32_y(pointer), b.imm(first_tagged_word));
   const ConstructId branch = b.push_if(in_table);
   Values values = b.load_deref(b.deref_cast(pointer, {b[pointer].type(), Mode::Constant}));
   b.push_else(branch);
   const Values from_host = b.load_deref(pointer, AccessFlag::CanReorder);
   b.pop(branch);
   for (unsigned i = 0; i < values.size(); ++i)
      values[i] = b.phi(values[i], from_host[i]);
   return values;
}

} // namespace

bool lower_constant_pointers(Shader& shader)
{
   if (!shader.info.is_kernel)
      return false;
   const Origins origins(shader);
   IdVector<Value, uint8_t> moved(shader.num_values());
   bool progress = false;
   const auto visit = [&](Builder& b, Value value, Instr& instr) -> Rewritten {
      if (instr.is(Trait::Deref) && instr.mode() == Mode::Constant && origins[value] != table) {
         instr.set_mode(Mode::Global);
         moved[value] = true;
         progress = true;
      } else if (instr.op == Op::load_deref && moved[instr.source(0)]) {
         if (origins[instr.source(0)] & table)
            return load_either(b, instr.source(0));
         instr.set_access(instr.access() | AccessFlag::CanReorder);
      }
      return {};
   };
   return rewrite(shader, visit, Builder::Style::Verbatim) || progress;
}

} // namespace halfpipe::nir
