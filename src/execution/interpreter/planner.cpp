#include "execution/interpreter/planner.h"

#include "execution/interpreter/steps.h"

namespace halfpipe::interp {

using namespace nir;

Program::Program(const Shader& shader, const Regions& regions, const PipelineKey& key, Hook* hook)
   : entries(shader.functions.size()), slots(shader.num_values(), no_slot),
     constructs(shader.constructs.size())
{
   Planner(*this, shader, regions, key, hook).plan_functions();
}

Planner::Planner(Program& program, const Shader& shader, const Regions& regions,
                 const PipelineKey& key, Hook* hook)
   : program_(program), shader_(shader), regions_(regions), key_(key), hook_(hook),
     closed_(shader.constructs.size()), loop_tops_(shader.constructs.size())
{
   for (const Function& function : shader.functions)
      params_.add(add_slots(function.param_sizes.size()));
}

Slot Planner::add_slots(unsigned count)
{
   slots_.resize(slots_.size() + count);
   program_.outlives_loop.resize(slots_.size());
   return slots_.size() - count;
}

Slot Planner::add_constant(Scalar value)
{
   const Slot slot = add_slots(1);
   program_.constants.push_back({slot, value});
   if (!value.undefined)
      slots_[slot].constant = value.bits;
   return slot;
}

std::optional<uint64_t> Planner::constant_in(Slot slot) const
{
   return slots_[slot].constant;
}

Slot Planner::slot_of(Value value)
{
   Slot& slot = program_.slots[value];
   if (slot == no_slot) {
      const Instr& instr = shader_[value];
      slot = instr.is_constant()     ? add_constant({instr.bits()})
             : instr.op == Op::undef ? add_constant({0, bit_mask(instr.bit_size)})
                                     : add_slots(instr.num_components);
   }
   return slot;
}

Slot Planner::define(Value value)
{
   const Slot first = slot_of(value);
   for (unsigned i = 0; i < shader_[value].num_components; ++i)
      slots_[first + i].loop = loop_;
   return first;
}

Slot Planner::use(Value value)
{
   const Slot slot = slot_of(value);
   if (slots_[slot].loop && closed_[slots_[slot].loop])
      program_.outlives_loop[slot] = true;
   return slot;
}

Step& Planner::emit(Execute execute, uint32_t detail)
{
   return program_.steps.emplace_back(
      Step{.execute = execute, .position = position_, .list = list_, .detail = detail});
}

void Planner::plan_functions()
{
   for (const FunctionId function : shader_.functions.keys()) {
      if (!shader_.functions[function].first)
         continue;
      function_ = function;
      program_.entries[function] = program_.steps.size();
      plan_list(shader_.functions[function].first, {});
      emit(execute_return);
   }
}

/// If there is an `entered_from`, the list starts with the step that picks the fibers of an if.
void Planner::plan_list(BlockId first, BlockId entered_from)
{
   const uint32_t outer = std::exchange(list_, program_.list_ends.size());
   program_.list_ends.push_back(0);
   if (entered_from) {
      const ConstructId id = shader_[entered_from].exit.construct;
      const Slot condition = use(shader_[id].condition);
      position_ = shader_[id].position;
      emit(first == shader_[id].first ? execute_if : execute_else, id.index).sources = {condition};
      plan_edge(entered_from, first, execute_move);
   }

   for (BlockId block = first; block;) {
      for (const Value phi : shader_[block].phis)
         define(phi);
      for (const Value value : shader_[block].instrs)
         plan_instr(value);

      const BlockId from = std::exchange(block, {});
      const auto [kind, id] = shader_[from].exit;
      if (kind == Exit::Kind::Enter) {
         plan_construct(id, from);
         block = shader_[id].after;
      } else if (kind == Exit::Kind::Break) {
         plan_edge(from, shader_[id].after, execute_move_and_join, id.index);
         emit(execute_break, id.index);
      } else if (kind == Exit::Kind::Repeat) {
         plan_edge(from, shader_[id].first, execute_move);
         position_ = shader_[id].position;
         emit(execute_repeat, loop_tops_[id]);
      }
   }
   program_.list_ends[std::exchange(list_, outer)] = program_.steps.size();
}

void Planner::plan_construct(ConstructId id, BlockId from)
{
   const Construct& construct = shader_[id];
   if (construct.kind == Construct::Kind::If) {
      plan_list(construct.first, from);
      plan_list(construct.else_first, from);
   } else {
      plan_edge(from, construct.first, execute_move);
      const ConstructId outer = loop_;
      if (construct.kind == Construct::Kind::Loop)
         loop_ = id;
      loop_tops_[id] = program_.steps.size();
      plan_list(construct.first, {});
      closed_[id] = true;
      loop_ = outer;
   }
   emit(execute_join, id.index);
}

/// Phis take their sources all at once, so one that is the source of another is first saved.
void Planner::plan_edge(BlockId from, BlockId to, Execute move, uint32_t construct)
{
   const auto emit_move = [&](Execute execute, Slot result, Slot source) {
      Step& step = emit(execute, construct);
      step.result = result;
      step.sources = {source};
      return result;
   };
   const Block& block = shader_[to];
   if (block.phis.empty())
      return;
   const uint32_t edge = block.predecessors.index_of(from);
   SmallVector<Slot, 16> sources;
   for (const Value phi : block.phis) {
      const Value source = shader_[phi].source(edge);
      const bool is_sibling = shader_[source].op == Op::phi && shader_[source].block == to;
      const Slot slot = use(source);
      sources.push_back(is_sibling ? emit_move(execute_move, add_slots(1), slot) : slot);
   }
   for (size_t i = 0; i < sources.size(); ++i)
      emit_move(move, slot_of(block.phis[i]), sources[i]);
}

/// Shaders do not recurse, so each function has one set of slots.
void Planner::plan_call(const Instr& call)
{
   const uint32_t construct = program_.constructs++;
   SmallVector<Slot, 4> arguments;
   for (const Value argument : call.sources())
      arguments.push_back(use(argument));
   Step& step = emit(execute_call, construct);
   step.instr = &call;
   step.result = params_[call.callee()];
   step.sources = std::move(arguments);
   emit(execute_join, construct);
}

} // namespace halfpipe::interp
