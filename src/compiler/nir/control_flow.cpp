#include "compiler/nir/control_flow.h"

namespace halfpipe::nir {
namespace {

void add_edge(Shader& shader, BlockId from, BlockId to)
{
   shader[to].predecessors.push_back(from);
   for (const Value phi : shader[to].phis) {
      Values sources(shader[phi].sources());
      sources.push_back(shader.undef(shader[phi].bit_size));
      shader.set_sources(phi, sources);
   }
}

/// Searches from the back, where a builder's edits fall.
uint32_t edge_index(Shader& shader, BlockId from, BlockId to)
{
   constexpr uint32_t edges_per_step = 16;
   const auto& predecessors = shader[to].predecessors;
   uint32_t index = predecessors.size() - 1;
   while (predecessors[index] != from)
      --index;
   shader.spend((predecessors.size() - index) / edges_per_step);
   return index;
}

void remove_edge(Shader& shader, BlockId from, BlockId to)
{
   Block& target = shader[to];
   const uint32_t index = edge_index(shader, from, to);
   shader.spend(target.phis.size() * (target.predecessors.size() - index));
   target.predecessors.erase(target.predecessors.begin() + index);
   for (const Value phi : target.phis) {
      Instr& instr = shader[phi];
      for (uint32_t i = index + 1; i < instr.num_sources; ++i)
         instr.operands[i - 1] = instr.operands[i];
      --instr.num_sources;
   }
}

void append_blocks(const Shader& shader, BlockId first, std::vector<BlockId>& order)
{
   SmallVector<BlockId, 32> pending{first};
   while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      order.push_back(block);
      if (shader[block].exit.kind != Exit::Kind::Enter)
         continue;
      const Construct& construct = shader[shader[block].exit.construct];
      pending.push_back(construct.after);
      if (construct.kind == Construct::Kind::If)
         pending.push_back(construct.else_first);
      pending.push_back(construct.first);
   }
}

} // namespace

SmallVector<BlockId, 2> successors(const Shader& shader, BlockId block)
{
   const Exit exit = shader[block].exit;
   if (exit.kind == Exit::Kind::Unreachable || exit.kind == Exit::Kind::Return)
      return {};
   const Construct& construct = shader[exit.construct];
   if (exit.kind == Exit::Kind::Break)
      return {construct.after};
   if (construct.kind == Construct::Kind::If)
      return {construct.first, construct.else_first};
   return {construct.first};
}

std::vector<BlockId> blocks_from(const Shader& shader, BlockId first)
{
   std::vector<BlockId> order;
   append_blocks(shader, first, order);
   return order;
}

std::vector<BlockId> blocks_of(const Shader& shader, FunctionId function)
{
   return blocks_from(shader, shader.functions[function].first);
}

std::vector<BlockId> all_blocks(const Shader& shader)
{
   std::vector<BlockId> order;
   order.reserve(shader.blocks.size());
   for (const Function& function : shader.functions) {
      if (function.first)
         append_blocks(shader, function.first, order);
   }
   return order;
}

bool is_straight_line(const Shader& shader)
{
   for (const Function& function : shader.functions) {
      if (function.first && shader[function.first].exit.kind == Exit::Kind::Enter)
         return false;
   }
   return true;
}

BlockId last_block(const Shader& shader, BlockId block)
{
   while (shader[block].exit.kind == Exit::Kind::Enter)
      block = shader[shader[block].exit.construct].after;
   return block;
}

const Construct* entered_if(const Shader& shader, BlockId block)
{
   const Exit exit = shader[block].exit;
   const bool enters_if =
      exit.kind == Exit::Kind::Enter && shader[exit.construct].kind == Construct::Kind::If;
   return enters_if ? &shader[exit.construct] : nullptr;
}

Construct* entered_if(Shader& shader, BlockId block)
{
   return const_cast<Construct*>(entered_if(std::as_const(shader), block));
}

void set_exit(Shader& shader, BlockId block, Exit exit)
{
   if (shader[block].exit == exit)
      return;
   for (const BlockId successor : successors(shader, block))
      remove_edge(shader, block, successor);
   shader[block].exit = exit;
   for (const BlockId successor : successors(shader, block))
      add_edge(shader, block, successor);
}

void move_exit(Shader& shader, BlockId from, BlockId to)
{
   assert(shader[to].exit.kind == Exit::Kind::Unreachable);
   for (const BlockId successor : successors(shader, from))
      shader[successor].predecessors[edge_index(shader, from, successor)] = to;
   shader[to].exit = std::exchange(shader[from].exit, {});
}

void move_instrs(Shader& shader, BlockId from, BlockId to)
{
   std::vector<Value>& moved = shader[from].instrs;
   for (const Value value : moved)
      shader[value].block = to;
   shader[to].instrs.insert(shader[to].instrs.end(), moved.begin(), moved.end());
   moved.clear();
}

void join_blocks(Shader& shader, BlockId block, BlockId next)
{
   move_instrs(shader, next, block);
   shader[next].phis.clear();
   shader[next].predecessors.clear();
   shader[block].exit = {};
   move_exit(shader, next, block);
}

bool prune_if_unreachable(Shader& shader, BlockId block)
{
   Block& pruned = shader[block];
   if (pruned.exit.kind == Exit::Kind::Unreachable)
      return false;
   if (!pruned.predecessors.empty() &&
       shader[pruned.predecessors[0]].exit.kind != Exit::Kind::Repeat)
      return false;
   pruned.phis.clear();
   pruned.instrs.clear();
   set_exit(shader, block, {});
   return true;
}

ConstructId insert_construct(Shader& shader, BlockId block, Construct::Kind kind, Value condition)
{
   Construct construct{.kind = kind, .condition = condition, .first = shader.blocks.add({})};
   if (kind == Construct::Kind::If)
      construct.else_first = shader.blocks.add({});
   construct.after = shader.blocks.add({});
   const ConstructId id = shader.constructs.add(construct);

   move_exit(shader, block, construct.after);
   set_exit(shader, block, {Exit::Kind::Enter, id});
   const bool is_loop = kind == Construct::Kind::Loop;
   set_exit(shader, construct.first, {is_loop ? Exit::Kind::Repeat : Exit::Kind::Break, id});
   if (construct.else_first)
      set_exit(shader, construct.else_first, {Exit::Kind::Break, id});
   return id;
}

Value add_phi(Shader& shader, BlockId block, unsigned bit_size)
{
   const Value phi = shader.add({.op = Op::phi,
                                 .bit_size = static_cast<uint8_t>(bit_size),
                                 .num_components = 1,
                                 .block = block});
   shader.set_sources(phi, Values(shader[block].predecessors.size(), shader.undef(bit_size)));
   shader[block].phis.push_back(phi);
   return phi;
}

Value& phi_source(Shader& shader, Value phi, BlockId predecessor)
{
   Instr& instr = shader[phi];
   return instr.source(edge_index(shader, predecessor, instr.block));
}

Value only_source(Shader& shader, Value phi)
{
   Value only;
   for (Value source : shader[phi].sources()) {
      source = shader.resolve(source);
      if (source == phi || source == only)
         continue;
      if (only)
         return {};
      only = source;
   }
   return only;
}

} // namespace halfpipe::nir
