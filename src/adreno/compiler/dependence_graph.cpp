#include "adreno/compiler/dependence_graph.h"

#include "adreno/compiler/delays.h"
#include "util/bits.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::adreno {
namespace {

constexpr uint32_t none = UINT32_MAX;
constexpr unsigned num_fixed_registers = isa::reg::discard - isa::reg::a0;
constexpr unsigned num_memories = 8;

} // namespace

class DependenceGraph::Builder {
public:
   Builder(DependenceGraph& graph, const Function& function, const Delays& delays)
      : g_(graph), f_(function), delays_(delays), local_of_(function.values.size(), none)
   {
      uint32_t registers = num_fixed_registers;
      first_register_.reserve(f_.webs.size());
      for (const Web& web : f_.webs)
         first_register_.add(std::exchange(registers, registers + web.length));
      occupant_.resize(registers, none);

      const size_t size = f_.instrs.size();
      g_.nodes.reserve(size + 1);
      g_.edges_.reserve(2 * size);
      g_.uses_.reserve(2 * size);
      g_.locals.reserve(size);
      states_.reserve(size);
      users_.reserve(2 * size);
      previous_use_.reserve(2 * size);
      has_successor_.reserve(size);
   }

   void add_block(BlockId block, const Liveness& liveness);
   void finish();

private:
   struct LocalState {
      NodeId def = none;
      uint32_t last_use = none; ///< Into users_.
   };
   /// The latest write to one kind of memory, and the reads since.
   struct Accesses {
      NodeId write = none;
      std::vector<NodeId> reads;
   };

   uint32_t* occupant(Value value);
   uint32_t local(Value value, NodeId def = none);
   void add_edge(NodeId from, int delay = 0, bool needs_sync = false);
   void add_node(InstrId id);
   void add_use(const Instr& instr, unsigned source, Value value);
   void add_definition(Value value);
   void order_memory_accesses(const Instr& instr);
   void count_pressure(BlockId block, const Liveness& liveness);

   DependenceGraph& g_;
   const Function& f_;
   const Delays& delays_;
   Region region_;
   NodeId node_ = 0;
   IdVector<Value, uint32_t> local_of_;
   IdVector<WebId, uint32_t> first_register_; ///< Into occupant_.
   /// The local that was last seen in each fixed register, and in each virtual register of a web.
   std::vector<uint32_t> occupant_;
   std::vector<LocalState> states_;
   std::vector<Keyed<NodeId>> users_;
   std::vector<uint32_t> previous_use_; ///< Links the entries of users_ that have the same local.
   std::vector<uint8_t> has_successor_;
   std::array<Accesses, num_memories> accesses_;
};

/// Null for a value that has a register to itself.
uint32_t* DependenceGraph::Builder::occupant(Value value)
{
   const ValueInfo& info = f_[value];
   if (info.reg_class == RegClass::Fixed)
      return &occupant_[info.reg - isa::reg::a0];
   return info.web ? &occupant_[first_register_[info.web] + info.offset] : nullptr;
}

/// Adds the local if the block has not met the value yet.
uint32_t DependenceGraph::Builder::local(Value value, NodeId def)
{
   uint32_t& index = local_of_[value];
   if (index == none || index < region_.first_local) {
      index = g_.locals.size();
      g_.locals.push_back({value, uint8_t(units_of(f_[value].reg_class)), false, def == none});
      states_.push_back({def});
      if (uint32_t* current = occupant(value))
         *current = index;
   }
   return index;
}

void DependenceGraph::Builder::add_edge(NodeId from, int delay, bool needs_sync)
{
   if (from == none || from == node_)
      return;
   assert(from >= region_.begin && from < node_);
   has_successor_[from] = true;
   g_.edges_.push_back({from, static_cast<uint8_t>(delay), needs_sync});
}

void DependenceGraph::Builder::add_use(const Instr& instr, unsigned source, Value value)
{
   const uint32_t index = local(value);
   LocalState& state = states_[index];
   if (state.def != none) {
      const Instr& def = f_[g_.nodes[state.def].instr];
      const bool has_delay = def.info().wait == isa::Wait::None && def.macro != Macro::ArrayBegin;
      add_edge(state.def,
               has_delay
                  ? delays_.slots(instr.info(), source, f_[value].reg_class != RegClass::Fixed)
                  : 0,
               def.info().wait != isa::Wait::None);
   }
   if (state.last_use != none && users_[state.last_use].item == node_)
      return;
   previous_use_.push_back(std::exchange(state.last_use, users_.size()));
   users_.push_back({index, node_});
   g_.uses_.push_back(index);
}

/// A value that shares its register comes after the definition and all uses of the previous one.
void DependenceGraph::Builder::add_definition(Value value)
{
   const uint32_t* current = occupant(value);
   if (current && *current != none && *current >= region_.first_local) {
      const LocalState& previous = states_[*current];
      add_edge(previous.def);
      for (uint32_t use = previous.last_use; use != none; use = previous_use_[use])
         add_edge(users_[use].item);
   }
   local(value, node_);
}

void DependenceGraph::Builder::order_memory_accesses(const Instr& instr)
{
   for_each_bit((instr.reads | instr.writes).bits, [&](unsigned bit) {
      Accesses& accesses = accesses_[bit];
      const bool writes = instr.writes.bits >> bit & 1;
      // An array lives in registers, so a load from it has the delay of an ordinary use.
      const bool is_register = Memory(1 << bit) == Memory::Arrays;
      add_edge(accesses.write, is_register && !writes ? delays_.slots(instr.info(), 0, true) : 0);
      if (!writes)
         return accesses.reads.push_back(node_);
      for (const NodeId read : accesses.reads)
         add_edge(read);
      accesses.reads.clear();
      accesses.write = node_;
   });
}

void DependenceGraph::Builder::add_node(InstrId id)
{
   const Instr& instr = f_[id];
   node_ = g_.nodes.size();
   g_.nodes.push_back({.instr = id,
                       .first_predecessor = static_cast<uint32_t>(g_.edges_.size()),
                       .first_use = static_cast<uint32_t>(g_.uses_.size())});
   has_successor_.push_back(false);

   const std::span<const Value> uses = f_.uses(instr);
   const unsigned third = instr.source_length[2] ? Function::source_start(instr, 2) : none;
   for (unsigned i = 0; i < uses.size(); ++i) {
      if (uses[i])
         add_use(instr, i == third ? 2 : 0, uses[i]);
   }
   for (const Value value : f_.defs(instr)) {
      if (value)
         add_definition(value);
   }
   order_memory_accesses(instr);
   if (instr.is_branch()) {
      for (NodeId other = region_.begin; other < node_; ++other) {
         if (!has_successor_[other])
            add_edge(other);
      }
   }
}

void DependenceGraph::Builder::count_pressure(BlockId block, const Liveness& liveness)
{
   const auto find = [&](Value value) {
      const uint32_t index = local_of_[value];
      return index != none && index >= region_.first_local ? index : none;
   };
   for (const Value value : liveness.live_in(block))
      region_.entry_pressure += units_of(f_[value].reg_class);
   for_each_entry_def(f_, block, [&](Value value) { local(value); });
   for (const Value value : liveness.live_out(block)) {
      if (find(value) != none)
         g_.locals[find(value)].live_out = true;
   }

   const auto is_unused = [&](uint32_t index) {
      return states_[index].last_use == none && !g_.locals[index].live_out;
   };
   for_each_entry_def(f_, block, [&](Value value) {
      (is_unused(find(value)) ? region_.unused_entry_units : region_.entry_pressure) +=
         units_of(f_[value].reg_class);
   });
   for (uint32_t index = region_.first_local; index < g_.locals.size(); ++index) {
      if (states_[index].def == none)
         continue;
      Node& node = g_.nodes[states_[index].def];
      node.result_units = static_cast<int16_t>(node.result_units + g_.locals[index].units);
      if (is_unused(index))
         node.unused_units = static_cast<int16_t>(node.unused_units + g_.locals[index].units);
   }
}

void DependenceGraph::Builder::add_block(BlockId block, const Liveness& liveness)
{
   region_ = {.begin = static_cast<NodeId>(g_.nodes.size()),
              .first_local = static_cast<uint32_t>(g_.locals.size())};
   for (Accesses& accesses : accesses_) {
      accesses.write = none;
      accesses.reads.clear();
   }
   for (const InstrId id : f_[block].instrs)
      add_node(id);
   count_pressure(block, liveness);
   region_.end = g_.nodes.size();
   region_.end_local = g_.locals.size();
   g_.regions.add(region_);
}

void DependenceGraph::Builder::finish()
{
   g_.nodes.push_back({.first_predecessor = static_cast<uint32_t>(g_.edges_.size()),
                       .first_use = static_cast<uint32_t>(g_.uses_.size())});
   std::vector<Keyed<Edge>> reversed;
   reversed.reserve(g_.edges_.size());
   for (NodeId node = 0; node < g_.size(); ++node) {
      for (const Edge& edge : g_.predecessors(node))
         reversed.push_back({edge.node, {node, edge.delay, edge.needs_sync}});
   }
   g_.successors_ = {reversed, g_.size()};
   g_.users_ = {users_, static_cast<uint32_t>(g_.locals.size())};
}

DependenceGraph::DependenceGraph(const Function& function, const Liveness& liveness,
                                 const Delays& delays)
{
   Builder builder(*this, function, delays);
   for (const BlockId block : function.blocks.keys())
      builder.add_block(block, liveness);
   builder.finish();
}

void apply_order(Function& function, const DependenceGraph& graph, const Order& order)
{
   for (const BlockId block : function.blocks.keys()) {
      NodeId position = graph.regions[block].begin;
      for (InstrId& instr : function[block].instrs)
         instr = graph.nodes[order[position++]].instr;
   }
}

} // namespace halfpipe::adreno
