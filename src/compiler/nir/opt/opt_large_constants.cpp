// Front ends index a constant table by copying it into a local array first. If each position of a
// variable only ever receives one constant, every read gives that constant or is undefined, so the
// variable can hold them all from the start, outside the registers.

#include "compiler/nir/derefs.h"
#include "compiler/nir/opt/opt.h"

namespace halfpipe::nir {
namespace {

struct Table {
   bool varies = false;
   std::vector<uint64_t> bits;
   std::vector<bool> known;

   void write(uint32_t size, uint32_t position, uint64_t value)
   {
      bits.resize(size);
      known.resize(size);
      varies |= known[position] && bits[position] != value;
      bits[position] = value;
      known[position] = true;
   }
};

class TableFinder {
public:
   explicit TableFinder(Shader& shader) : shader_(shader), tables_(shader.variables.size()) {}

   IdVector<VariableId, Table> run() &&
   {
      for (const VariableId id : shader_.variables.keys()) {
         const Variable& variable = shader_.variables[id];
         if (variable.mode == Mode::Private && !variable.removed)
            tables_[id] = {.bits = variable.initializer,
                           .known = std::vector(variable.initializer.size(), true)};
      }
      for_each_deref_use(shader_, [&](const Instr& user, unsigned source, Value deref) {
         const bool reads = user.op == Op::load_deref || (user.op == Op::copy_deref && source == 1);
         if (reads || !local_modes.has(shader_[deref].mode()))
            return;
         const ScalarRange range = scalar_range(shader_, deref);
         if (range.variable && !tables_[range.variable].varies &&
             !(range.exact && source == 0 && record(user, range)))
            tables_[range.variable].varies = true;
      });
      return std::move(tables_);
   }

private:
   /// Returns whether `user` writes constants.
   bool record(const Instr& user, const ScalarRange& to)
   {
      Table& table = tables_[to.variable];
      const uint32_t size = shader_.types[shader_.variables[to.variable].type].num_scalars;
      shader_.spend(to.count + (table.bits.empty() ? size : 0));
      if (user.op == Op::store_deref) {
         for (uint32_t i = 0; i < to.count; ++i) {
            const Instr& value = shader_[user.variadic_sources()[i]];
            if (value.is_constant())
               table.write(size, to.first + i, value.bits());
            else if (value.op != Op::undef)
               return false;
         }
         return true;
      }
      if (user.op != Op::copy_deref || shader_[user.source(1)].mode() != Mode::Constant)
         return false;
      const ScalarRange from = scalar_range(shader_, user.source(1));
      if (!from.exact || shader_.variables[from.variable].initializer.empty())
         return false;
      const std::vector<uint64_t>& bits = shader_.variables[from.variable].initializer;
      for (uint32_t i = 0; i < to.count; ++i)
         table.write(size, to.first + i, bits[from.first + i]);
      return true;
   }

   Shader& shader_;
   IdVector<VariableId, Table> tables_;
};

} // namespace

bool opt_large_constants(Shader& shader)
{
   if (!has_variables(shader, local_modes))
      return false;

   IdVector<VariableId, Table> tables = TableFinder(shader).run();
   bool progress = false;
   for (const VariableId id : tables.keys()) {
      if (tables[id].varies || tables[id].bits.empty())
         continue;
      Variable& variable = shader.variables[id];
      variable.mode = Mode::Constant;
      variable.function = {};
      variable.initializer = std::move(tables[id].bits);
      progress = true;
   }
   if (!progress)
      return false;

   update_deref_modes(shader);
   rewrite(shader, [](Builder& b, Value, Instr& instr) {
      const bool writes = instr.op == Op::store_deref || instr.op == Op::copy_deref;
      return writes && b[instr.source(0)].mode() == Mode::Constant ? Rewritten::removed()
                                                                   : Rewritten{};
   });
   return true;
}

} // namespace halfpipe::nir
