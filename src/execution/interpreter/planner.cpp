#include "execution/interpreter/planner.h"

#include "execution/interpreter/steps.h"

#include <cassert>

namespace halfpipe::interp {

using namespace nir;

Program::Program(const Shader& shader, const Regions& regions, const PipelineKey& key, Hook* hook)
   : entries(shader.functions.size()), registers(shader.num_values(), no_register),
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
      params_.add(add_registers(function.param_sizes.size()));
}

Register Planner::add_registers(unsigned count)
{
   registers_.resize(registers_.size() + count);
   program_.outlives_loop.resize(registers_.size());
   return registers_.size() - count;
}

Register Planner::add_constant(Scalar value)
{
   const Register reg = add_registers(1);
   program_.constants.push_back({reg, value});
   if (!value.undefined)
      registers_[reg].constant = value.bits;
   return reg;
}

std::optional<uint64_t> Planner::constant_in(Register reg) const
{
   return registers_[reg].constant;
}

Register Planner::register_of(Value value)
{
   Register& reg = program_.registers[value];
   if (reg == no_register) {
      const Instr& instr = shader_[value];
      reg = instr.is_constant()     ? add_constant({instr.bits()})
            : instr.op == Op::undef ? add_constant({0, bit_mask(instr.bit_size)})
                                    : add_registers(instr.num_components);
   }
   return reg;
}

Register Planner::define(Value value)
{
   const Register first = register_of(value);
   for (unsigned i = 0; i < shader_[value].num_components; ++i)
      registers_[first + i].loop = loop_;
   return first;
}

Register Planner::use(Value value)
{
   const Register reg = register_of(value);
   if (registers_[reg].loop && closed_[registers_[reg].loop])
      program_.outlives_loop[reg] = true;
   return reg;
}

Step& Planner::emit(Execute execute, uint32_t detail)
{
   return program_.steps.emplace_back(
      Step{.execute = execute, .position = position_, .block_list = list_, .detail = detail});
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

/// For an arm of an if, `entered_from` is the block before the if. The list then starts with the
/// step that activates the arm's invocations.
void Planner::plan_list(BlockId first, BlockId entered_from)
{
   const uint32_t outer = std::exchange(list_, program_.list_ends.size());
   program_.list_ends.push_back(0);
   if (entered_from) {
      const ConstructId id = shader_[entered_from].exit.construct;
      const Register condition = use(shader_[id].condition);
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
         plan_edge(from, shader_[id].after, execute_exit_move, id.index);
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
   emit(execute_reconverge, id.index);
}

/// The phis of a block are a parallel copy. So a phi that is the source of another is first saved
/// in a spare register.
void Planner::plan_edge(BlockId from, BlockId to, Execute move, uint32_t construct)
{
   const auto emit_move = [&](Execute execute, Register result, Register source) {
      Step& step = emit(execute, construct);
      step.result = result;
      step.sources = {source};
      return result;
   };
   const Block& block = shader_[to];
   if (block.phis.empty())
      return;
   const uint32_t edge = block.predecessors.index_of(from);
   assert(edge < block.predecessors.size());
   SmallVector<Register, 16> sources;
   for (const Value phi : block.phis) {
      const Value source = shader_[phi].source(edge);
      const bool is_sibling = shader_[source].op == Op::phi && shader_[source].block == to;
      const Register reg = use(source);
      sources.push_back(is_sibling ? emit_move(execute_move, add_registers(1), reg) : reg);
   }
   for (size_t i = 0; i < sources.size(); ++i)
      emit_move(move, register_of(block.phis[i]), sources[i]);
}

/// Shaders do not recurse, so each function has one set of registers.
void Planner::plan_call(const Instr& call)
{
   const uint32_t construct = program_.constructs++;
   SmallVector<Register, 4> arguments;
   for (const Value argument : call.sources())
      arguments.push_back(use(argument));
   Step& step = emit(execute_call, construct);
   step.instr = &call;
   step.result = params_[call.callee()];
   step.sources = std::move(arguments);
   emit(execute_reconverge, construct);
}

} // namespace halfpipe::interp
