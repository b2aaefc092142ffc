#include "compiler/nir/demote_values.h"

#include "compiler/nir/rewrite.h"

namespace halfpipe::nir {
namespace {

class Demoter {
public:
   Demoter(Shader& shader, const Nesting& nesting, const IsOutOfReach& is_out_of_reach)
      : shader_(shader), nesting_(nesting), is_out_of_reach_(is_out_of_reach),
        variables_(shader.num_values()), rewriter_(shader, Builder::Style::Verbatim),
        b_(rewriter_.builder), at_definition_(shader, Builder::Style::Verbatim)
   {
   }

   void run()
   {
      for (const BlockId block : nesting_.order()) {
         rewriter_.rewrite_block(
            block, [&](Builder&, Value value, Instr& instr) { return visit(value, instr); });
         if (Construct* branch = entered_if(shader_, block))
            reload(branch->condition);
      }
      for (const BlockId block : nesting_.order()) {
         for (const Value phi : shader_[block].phis) {
            for (unsigned i = 0; i < shader_[phi].num_sources; ++i) {
               b_.move_to(shader_[block].predecessors[i]);
               reload(shader_[phi].source(i));
            }
         }
      }
   }

private:
   Rewritten visit(Value value, Instr& instr)
   {
      // The variables hold only scalars, so an extract moves up to the definition of its vector.
      if (instr.op == Op::extract && is_out_of_reach(instr.source(0))) {
         at_definition_.move_to(shader_[instr.source(0)].block);
         at_definition_.keep(value);
         return value;
      }
      for (Value& source : instr.sources())
         reload(source);
      return {};
   }

   bool is_out_of_reach(Value value) const
   {
      const BlockId home = shader_[value].block;
      return home && is_out_of_reach_(home, b_.block());
   }

   /// A deref would lose its type and its variable in memory, a descriptor its table, and an index
   /// its warning.
   bool must_rebuild(Value value) const
   {
      const Instr& instr = shader_[value];
      return instr.is(Trait::Deref) || instr.op == Op::descriptor || instr.op == Op::non_uniform;
   }

   void reload(Value& source)
   {
      if (!is_out_of_reach(source))
         return;
      if (must_rebuild(source))
         rebuild_chain(source);
      else
         source = b_.load_deref(b_.deref_var(variable_for(source)))[0];
   }

   void rebuild_chain(Value& deref)
   {
      Values chain;
      for (Value* link = &deref; must_rebuild(*link) && is_out_of_reach(*link);) {
         *link = shader_.add(shader_[*link]);
         chain.push_back(*link);
         if (shader_[*link].op == Op::deref_var)
            break;
         link = &shader_[*link].source(0);
      }
      for (; !chain.empty(); chain.pop_back()) {
         for (Value& operand : shader_[chain.back()].sources())
            reload(operand);
         b_.keep(chain.back());
      }
   }

   VariableId variable_for(Value value)
   {
      VariableId& variable = variables_[value];
      if (variable)
         return variable;
      const Instr& instr = shader_[value];
      const BaseType base = instr.bit_size == 1 ? BaseType::Bool : BaseType::Uint;
      variable = shader_.variables.add({.type = shader_.types.scalar(base, instr.bit_size),
                                        .function = shader_.entry_point,
                                        .relaxed = instr.flags.has(Flag::Relaxed),
                                        .position = instr.position});
      at_definition_.move_to(instr.block);
      at_definition_.store_deref(at_definition_.deref_var(variable), std::array{value});
      return variable;
   }

   Shader& shader_;
   const Nesting& nesting_;
   const IsOutOfReach& is_out_of_reach_;
   IdVector<Value, VariableId> variables_;
   Rewriter rewriter_;
   Builder& b_;
   Builder at_definition_;
};

} // namespace

void demote_values(Shader& shader, const Nesting& nesting, const IsOutOfReach& is_out_of_reach)
{
   Demoter(shader, nesting, is_out_of_reach).run();
}

void demote_loop_results(Shader& shader, const Nesting& nesting, const BitSet& loops)
{
   demote_values(shader, nesting, [&](BlockId definition, BlockId use) {
      const ConstructId loop = nesting.loop(definition);
      return loop && loops.contains(loop.index) && !nesting.contains(loop, use);
   });
}

} // namespace halfpipe::nir
