#include "adreno/compiler/dependences.h"

#include "adreno/compiler/delays.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

constexpr uint32_t none = UINT32_MAX;
constexpr unsigned fixed_cells = isa::reg::discard - isa::reg::a0;
constexpr unsigned num_memories = 8;

} // namespace

class Dependences::Builder {
public:
   Builder(Dependences& graph, const Function& function)
      : g_(graph), f_(function), local_of_(function.values.size(), none)
   {
      uint32_t cells = fixed_cells;
      first_cell_.reserve(f_.groups.size());
      for (const Group& group : f_.groups)
         first_cell_.add(std::exchange(cells, cells + group.length));
      occupant_.resize(cells, none);

      const size_t size = f_.instrs.size();
      g_.nodes.reserve(size + 1);
      g_.edges_.reserve(2 * size);
      g_.reads_.reserve(2 * size);
      g_.locals.reserve(size);
      states_.reserve(size);
      readers_.reserve(2 * size);
      earlier_reader_.reserve(2 * size);
      has_successor_.reserve(size);
   }

   void add_block(BlockId block, const Liveness& liveness);
   void finish();

private:
   struct State {
      NodeId def = none;
      uint32_t last_read = none; ///< Into readers_.
   };
   struct Accesses {
      NodeId write = none;
      std::vector<NodeId> reads;
   };

   uint32_t* occupant(Value value);
   uint32_t local(Value value, NodeId def = none);
   void add_edge(NodeId from, int delay = 0, bool awaited = false);
   void add_node(InstrId id);
   void add_read(const Instr& instr, unsigned source, Value value);
   void add_write(Value value);
   void order_accesses(const Instr& instr);
   void count_pressure(BlockId block, const Liveness& liveness);

   Dependences& g_;
   const Function& f_;
   Region region_;
   NodeId node_ = 0;
   IdVector<Value, uint32_t> local_of_;
   IdVector<GroupId, uint32_t> first_cell_;
   std::vector<uint32_t> occupant_; ///< The local that each shared register holds.
   std::vector<State> states_;
   std::vector<Keyed<NodeId>> readers_;
   std::vector<uint32_t> earlier_reader_;
   std::vector<uint8_t> has_successor_;
   std::array<Accesses, num_memories> accesses_;
};

/// Null for a value that has a register to itself.
uint32_t* Dependences::Builder::occupant(Value value)
{
   const ValueInfo& info = f_[value];
   if (info.file == File::Fixed)
      return &occupant_[info.reg - isa::reg::a0];
   return info.group ? &occupant_[first_cell_[info.group] + info.offset] : nullptr;
}

uint32_t Dependences::Builder::local(Value value, NodeId def)
{
   uint32_t& index = local_of_[value];
   if (index == none || index < region_.first_local) {
      index = g_.locals.size();
      g_.locals.push_back({value, uint8_t(units_of(f_[value].file)), false, def == none});
      states_.push_back({def});
      if (uint32_t* held = occupant(value))
         *held = index;
   }
   return index;
}

void Dependences::Builder::add_edge(NodeId from, int delay, bool awaited)
{
   if (from == none || from == node_)
      return;
   has_successor_[from] = true;
   g_.edges_.push_back({from, static_cast<uint8_t>(delay), awaited});
}

void Dependences::Builder::add_read(const Instr& instr, unsigned source, Value value)
{
   const uint32_t index = local(value);
   State& state = states_[index];
   if (state.def != none) {
      const Instr& def = f_[g_.nodes[state.def].instr];
      const bool counted = def.info().wait == isa::Wait::None && def.macro != Macro::ArrayBegin;
      add_edge(state.def,
               counted ? delay_slots(instr.info(), source, f_[value].file != File::Fixed) : 0,
               def.info().wait != isa::Wait::None);
   }
   if (state.last_read != none && readers_[state.last_read].item == node_)
      return;
   earlier_reader_.push_back(std::exchange(state.last_read, readers_.size()));
   readers_.push_back({index, node_});
   g_.reads_.push_back(index);
}

/// A value that shares a register waits until the one before it is done with.
void Dependences::Builder::add_write(Value value)
{
   const uint32_t* held = occupant(value);
   if (held && *held != none && *held >= region_.first_local) {
      const State& before = states_[*held];
      add_edge(before.def);
      for (uint32_t read = before.last_read; read != none; read = earlier_reader_[read])
         add_edge(readers_[read].item);
   }
   local(value, node_);
}

void Dependences::Builder::order_accesses(const Instr& instr)
{
   for_each_bit((instr.reads | instr.writes).bits, [&](unsigned bit) {
      Accesses& accesses = accesses_[bit];
      const bool writes = instr.writes.bits >> bit & 1;
      const bool is_register = Memory(1 << bit) == Memory::Arrays;
      add_edge(accesses.write, is_register && !writes ? delay_slots(instr.info(), 0, true) : 0);
      if (!writes)
         return accesses.reads.push_back(node_);
      for (const NodeId read : accesses.reads)
         add_edge(read);
      accesses.reads.clear();
      accesses.write = node_;
   });
}

void Dependences::Builder::add_node(InstrId id)
{
   const Instr& instr = f_[id];
   node_ = g_.nodes.size();
   g_.nodes.push_back({.instr = id,
                       .first_predecessor = static_cast<uint32_t>(g_.edges_.size()),
                       .first_read = static_cast<uint32_t>(g_.reads_.size())});
   has_successor_.push_back(false);

   const std::span<const Value> uses = f_.uses(instr);
   const unsigned third = instr.run_length[2] ? Function::run_start(instr, 2) : none;
   for (unsigned i = 0; i < uses.size(); ++i) {
      if (uses[i])
         add_read(instr, i == third ? 2 : 0, uses[i]);
   }
   for (const Value value : f_.defs(instr)) {
      if (value)
         add_write(value);
   }
   order_accesses(instr);
   if (instr.is_branch()) {
      for (NodeId other = region_.begin; other < node_; ++other) {
         if (!has_successor_[other])
            add_edge(other);
      }
   }
}

void Dependences::Builder::count_pressure(BlockId block, const Liveness& liveness)
{
   const auto find = [&](Value value) {
      const uint32_t index = local_of_[value];
      return index != none && index >= region_.first_local ? index : none;
   };
   for (const Value value : liveness.live_in(block))
      region_.entry_pressure += units_of(f_[value].file);
   for_each_entry_def(f_, block, [&](Value value) { local(value); });
   for (const Value value : liveness.live_out(block)) {
      if (find(value) != none)
         g_.locals[find(value)].live_out = true;
   }

   const auto is_unread = [&](uint32_t index) {
      return states_[index].last_read == none && !g_.locals[index].live_out;
   };
   for_each_entry_def(f_, block, [&](Value value) {
      (is_unread(find(value)) ? region_.unread_inputs : region_.entry_pressure) +=
         units_of(f_[value].file);
   });
   for (uint32_t index = region_.first_local; index < g_.locals.size(); ++index) {
      if (states_[index].def == none)
         continue;
      Node& node = g_.nodes[states_[index].def];
      node.written = static_cast<int16_t>(node.written + g_.locals[index].units);
      if (is_unread(index))
         node.unread = static_cast<int16_t>(node.unread + g_.locals[index].units);
   }
}

void Dependences::Builder::add_block(BlockId block, const Liveness& liveness)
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

void Dependences::Builder::finish()
{
   g_.nodes.push_back({.first_predecessor = static_cast<uint32_t>(g_.edges_.size()),
                       .first_read = static_cast<uint32_t>(g_.reads_.size())});
   std::vector<Keyed<Edge>> reversed;
   reversed.reserve(g_.edges_.size());
   for (NodeId node = 0; node < g_.size(); ++node) {
      for (const Edge& edge : g_.predecessors(node))
         reversed.push_back({edge.node, {node, edge.delay, edge.awaited}});
   }
   g_.successors_ = {reversed, g_.size()};
   g_.readers_ = {readers_, static_cast<uint32_t>(g_.locals.size())};
}

Dependences::Dependences(const Function& function, const Liveness& liveness)
{
   Builder builder(*this, function);
   for (const BlockId block : function.blocks.keys())
      builder.add_block(block, liveness);
   builder.finish();
}

void apply_order(Function& function, const Dependences& graph, const Order& order)
{
   for (const BlockId block : function.blocks.keys()) {
      NodeId place = graph.regions[block].begin;
      for (InstrId& instr : function[block].instrs)
         instr = graph.nodes[order[place++]].instr;
   }
}

} // namespace halfpipe::adreno
