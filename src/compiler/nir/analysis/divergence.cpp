// Everything starts as uniform, and a sweep in program order marks what is not. Only a back edge
// can affect what has already been swept, so each outermost loop is swept until nothing changes.

#include "compiler/nir/analysis/divergence.h"

#include "compiler/nir/control_flow.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// Real loops take two or three sweeps. One that needs more than this counts as divergent
/// throughout.
constexpr unsigned max_sweeps = 8;

constexpr Modes per_invocation_modes = local_modes | Mode::Input | Mode::Output;
constexpr Modes device_memory = Mode::Ssbo | Mode::Global | Mode::Image;

bool writes_device_memory(const Shader& shader)
{
   return any_instr(shader, [&](const Instr& instr) {
      return instr.is(Trait::Writes) && shader.accessed_modes(instr).has_any(device_memory);
   });
}

} // namespace

class Divergence::Sweep {
public:
   explicit Sweep(Divergence& result)
      : result_(result), shader_(result.shader_), nesting_(result.nesting_),
        writes_device_memory_(writes_device_memory(shader_))
   {
   }

   void run()
   {
      const std::vector<BlockId>& order = nesting_.order();
      for (size_t i = 0; i < order.size();) {
         const BlockId block = order[i];
         if (const ConstructId loop = nesting_.loop(block)) {
            sweep_to_fixed_point(loop);
            i += nesting_.blocks(loop).size();
         } else {
            visit(block);
            ++i;
         }
      }
   }

private:
   /// A construct around the current block.
   struct OpenConstruct {
      bool has_diverged = false;
      uint32_t outermost_exit = UINT32_MAX; ///< The least depth that a divergent break leaves.
      uint32_t uniform_until = UINT32_MAX;
   };

   void sweep_to_fixed_point(ConstructId loop)
   {
      for (unsigned sweep = 1;; ++sweep) {
         changed_ = false;
         for (const BlockId block : nesting_.blocks(loop))
            visit(block);
         close(loop);
         if (!changed_ || is_pessimistic_)
            break;
         is_pessimistic_ = sweep == max_sweeps;
         open(loop);
      }
      is_pessimistic_ = false;
   }

   void visit(BlockId block)
   {
      const ConstructId closed = nesting_.closed_by(block);
      if (open_.size() > nesting_.depth(block))
         close(closed);
      result_.blocks_[block] = {.uniform_until = uniform_until(),
                                .diverged_depth = diverged_.empty() ? 0 : diverged_.front()};

      const bool joins_diverged = closed ? result_.constructs_[closed] : is_pessimistic_;
      for (const Value phi : shader_[block].phis) {
         if (reads_divergent(shader_[phi]) || joins_diverged)
            mark(phi);
      }
      for (const Value value : shader_[block].instrs) {
         if (varies(shader_[value]))
            mark(value);
      }
      follow_exit(block);
   }

   void follow_exit(BlockId block)
   {
      const Exit exit = shader_[block].exit;
      if (exit.kind == Exit::Kind::Enter) {
         open(exit.construct);
      } else if (exit.kind == Exit::Kind::Repeat) {
         const BlockId header = shader_[exit.construct].first;
         for (const Value phi : shader_[header].phis) {
            if (read(shader_[phi].source(1), block))
               changed_ |= mark(phi);
         }
      } else if (exit.kind == Exit::Kind::Break && result_.has_divergent_break(block)) {
         const uint32_t depth = nesting_.depth(shader_[exit.construct].first);
         open_.back().outermost_exit = std::min(open_.back().outermost_exit, depth);
         diverge_at(depth);
         if (shader_[exit.construct].kind != Construct::Kind::Loop)
            result_.constructs_[exit.construct] = true;
      }
   }

   void open(ConstructId id)
   {
      const Construct& construct = shader_[id];
      const bool is_loop = construct.kind == Construct::Kind::Loop;
      const bool diverges =
         is_loop ? result_.constructs_[id] || is_pessimistic_
                 : construct.condition && read(construct.condition, nesting_.before(id));
      open_.push_back({.uniform_until = is_loop && diverges ? nesting_.position(construct.after)
                                                            : uniform_until()});
      if (diverges) {
         result_.constructs_[id] = true;
         diverge_at(open_.size());
      }
   }

   void close(ConstructId id)
   {
      const OpenConstruct closed = open_.back();
      if (shader_[id].kind == Construct::Kind::Loop && closed.outermost_exit <= open_.size())
         changed_ |= !std::exchange(result_.constructs_[id], true);
      if (closed.has_diverged) {
         std::pop_heap(diverged_.begin(), diverged_.end());
         diverged_.pop_back();
      }
      open_.pop_back();
      if (!open_.empty())
         open_.back().outermost_exit = std::min(open_.back().outermost_exit, closed.outermost_exit);
   }

   void diverge_at(uint32_t depth)
   {
      if (std::exchange(open_[depth - 1].has_diverged, true))
         return;
      diverged_.push_back(depth);
      std::push_heap(diverged_.begin(), diverged_.end());
   }

   uint32_t uniform_until() const
   {
      return open_.empty() ? UINT32_MAX : open_.back().uniform_until;
   }

   bool varies(const Instr& instr)
   {
      const bool has_divergent_source = reads_divergent(instr);
      if (instr.is(Trait::Uniform))
         return false;
      if (instr.op == Op::load_deref && per_invocation_modes.has_any(shader_.accessed_modes(instr)))
         return true;
      return has_divergent_source || instr.is(Trait::Divergent) || instr.op == Op::load_param ||
             may_tear(instr);
   }

   /// The invocations of a subgroup do not load at one instant. If another subgroup writes the
   /// address meanwhile, they get different values. Any two bindings may be the same memory.
   bool may_tear(const Instr& instr) const
   {
      if (!instr.is(Trait::Reads) || !instr.has_index(Index::access))
         return false;
      const Modes modes = shader_.accessed_modes(instr);
      const bool others_write = instr.access().has_any(AccessFlag::Volatile | AccessFlag::Coherent);
      return modes.has(Mode::Shared) ||
             (modes.has_any(device_memory) && (writes_device_memory_ || others_write));
   }

   bool reads_divergent(const Instr& instr)
   {
      bool any = false;
      for (const Value source : instr.sources())
         any |= read(source, instr.block);
      return any;
   }

   /// Notes a use, and returns whether the value is divergent there.
   bool read(Value value, BlockId block)
   {
      if (!result_.is_divergent_at(value, block))
         return false;
      result_.values_[value] = std::max(result_.values_[value], Variation::AfterLoop);
      return true;
   }

   bool mark(Value value)
   {
      return std::exchange(result_.values_[value], Variation::Everywhere) != Variation::Everywhere;
   }

   Divergence& result_;
   const Shader& shader_;
   const Nesting& nesting_;
   const bool writes_device_memory_;
   std::vector<OpenConstruct> open_; ///< Outermost first.
   std::vector<uint32_t> diverged_;  ///< A heap of the depths of those that have diverged.
   bool changed_ = false;
   bool is_pessimistic_ = false;
};

Divergence::Divergence(const Shader& shader)
   : shader_(shader), nesting_(shader), values_(shader.num_values()), blocks_(shader.blocks.size()),
     constructs_(shader.constructs.size())
{
   Sweep(*this).run();
}

} // namespace halfpipe::nir
