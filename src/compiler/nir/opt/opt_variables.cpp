// Removes two kinds of variable that SSA construction had to leave in memory.
//
// A variable that is never read goes, with its stores. A variable that only ever holds a copy of
// read-only memory is replaced by that memory. glslang makes such copies to pass an array, or to
// index a constant one. It does not matter where the copy is, since a read before it is undefined.

#include "compiler/nir/opt/opt.h"
#include "compiler/nir/place.h"
#include "compiler/nir/rewrite.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr unsigned max_copy_chain = 16;

bool is_candidate(const Shader& shader, const Variable& variable)
{
   // Shared blocks alias one another.
   return !variable.removed && (local_modes | Mode::Shared | Mode::Constant).has(variable.mode) &&
          !shader.types[variable.type].is_block;
}

class VariableOptimizer {
public:
   explicit VariableOptimizer(Shader& shader)
      : shader_(shader), usages_(shader.variables.size()), places_(shader.num_values())
   {
   }

   bool run()
   {
      const std::vector<BlockId> order = all_blocks(shader_);
      for (const BlockId block : order) {
         for (const Value value : shader_[block].instrs)
            scan(value, shader_[value]);
      }
      for (const BlockId block : order) {
         for (const Value phi : shader_[block].phis)
            note_escapes(shader_[phi].sources());
      }

      bool progress = false;
      for (const VariableId variable : shader_.variables.keys())
         progress |= decide(variable);
      if (progress)
         rewrite(
            shader_, [&](Builder& b, Value value, Instr& instr) { return visit(b, value, instr); },
            Builder::Style::Verbatim);
      return progress;
   }

private:
   enum class Fate : uint8_t { Stays, Unread, Alias };

   struct Usage {
      bool is_read = false;
      bool has_unknown_contents = false;

      Value original; ///< The deref that all of it is copied from.
      Fate fate = Fate::Stays;
   };

   void scan(Value value, const Instr& instr)
   {
      if (instr.op == Op::deref_var) {
         places_[value] = {instr.variable(), 0};
      } else if (instr.op == Op::deref_struct || instr.op == Op::deref_array) {
         places_[value] = child_place(shader_, places_[instr.source(0)], instr);
      } else if (instr.op == Op::load_deref) {
         note_read(instr.source(0));
      } else if (instr.op == Op::store_deref) {
         note_store(instr.source(0));
      } else if (instr.op == Op::copy_deref) {
         note_read(instr.source(1));
         note_copy(instr.source(0), instr.source(1));
      }
      note_escapes(instr.sources().subspan(num_plain_addresses(instr)));
   }

   void note_read(Value deref)
   {
      if (const VariableId variable = places_[deref].variable)
         usages_[variable].is_read = true;
   }

   void note_escapes(std::span<const Value> pointers)
   {
      for (const Value pointer : pointers) {
         if (const VariableId variable = places_[pointer].variable)
            usages_[variable].is_read = usages_[variable].has_unknown_contents = true;
      }
   }

   void note_store(Value deref)
   {
      if (const VariableId variable = places_[deref].variable)
         usages_[variable].has_unknown_contents = true;
   }

   void note_copy(Value to, Value from)
   {
      if (!places_[to].variable)
         return;
      Usage& usage = usages_[places_[to].variable];
      usage.has_unknown_contents |= shader_[to].op != Op::deref_var || !places_[from].is_direct() ||
                                    (usage.original && !is_same_place(usage.original, from));
      usage.original = from;
   }

   bool is_same_place(Value a, Value b) const
   {
      return places_[a].variable == places_[b].variable && places_[a].scalar == places_[b].scalar;
   }

   /// Whether a variable's contents never change after its first write. A cycle of copies fails.
   bool is_fixed(VariableId id, unsigned depth = 0) const
   {
      const Variable& variable = shader_.variables[id];
      const Usage& usage = usages_[id];
      if (!local_modes.has(variable.mode))
         return read_only_modes.has(variable.mode);
      return usage.original && !usage.has_unknown_contents && variable.initializer.empty() &&
             depth < max_copy_chain && is_fixed(places_[usage.original].variable, depth + 1);
   }

   bool decide(VariableId id)
   {
      Variable& variable = shader_.variables[id];
      Usage& usage = usages_[id];
      if (!is_candidate(shader_, variable))
         return false;
      if (!usage.is_read)
         usage.fate = Fate::Unread;
      else if (local_modes.has(variable.mode) && is_fixed(id))
         usage.fate = Fate::Alias;
      variable.removed = usage.fate != Fate::Stays;
      return variable.removed;
   }

   Fate fate(Value deref) const
   {
      const VariableId variable = places_.has(deref) ? places_[deref].variable : VariableId{};
      return variable ? usages_[variable].fate : Fate::Stays;
   }

   Rewritten visit(Builder& b, Value value, const Instr& instr)
   {
      if (instr.op == Op::store_deref || instr.op == Op::copy_deref)
         return fate(instr.source(0)) == Fate::Stays ? Rewritten{} : Rewritten::removed();
      if (fate(value) == Fate::Stays)
         return {};
      if (fate(value) == Fate::Unread)
         return Rewritten::removed();

      const Place place = places_[value];
      const Value rebuilt =
         instr.op == Op::deref_var ? rebuild(b, value) : with_parent(b, instr, instr.source(0));
      places_.at_or_grow(rebuilt) = place;
      return rebuilt;
   }

   /// Rebuilds a chain of derefs with constant indices, on the memory that replaces its variable.
   Value rebuild(Builder& b, Value deref)
   {
      const Instr& instr = shader_[deref];
      if (instr.op != Op::deref_var)
         return with_parent(b, instr, rebuild(b, instr.source(0)));
      const Usage& usage = usages_[instr.variable()];
      return usage.fate == Fate::Alias ? rebuild(b, usage.original) : b.deref_var(instr.variable());
   }

   static Value with_parent(Builder& b, const Instr& deref, Value parent)
   {
      return deref.op == Op::deref_struct ? b.deref_struct(parent, deref.member())
                                          : b.deref_array(parent, deref.source(1));
   }

   Shader& shader_;
   IdVector<VariableId, Usage> usages_;
   IdVector<Value, Place> places_;
};

} // namespace

bool opt_variables(Shader& shader)
{
   const auto matters = [&](const Variable& variable) { return is_candidate(shader, variable); };
   return std::ranges::any_of(shader.variables, matters) && VariableOptimizer(shader).run();
}

} // namespace halfpipe::nir
