// Loop rotation: turns `while (test) body` into `if (test) do body while (test)`.
//
// With the test at the top, each iteration takes a branch and a jump, and nothing can fill the wait
// for the comparison. At the bottom it takes one branch, and the comparison overlaps the body.
//
//    loop {                             if (0 < n) {
//       i = phi(0, j)                      loop {
//       if (!(i < n)) break                   i = phi(0, j)
//       j = i + 1               ->            j = i + 1
//    }                                        if (!(j < n)) break
//    use i                                 }
//                                       }
//                                       use phi(j, 0)
//
// The same instructions run in the same order as before. The pass takes only loops whose one exit
// is that test, so only the phis of the header can be used after the loop.

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/analysis/use_counts.h"
#include "compiler/nir/cloner.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/opt.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// The test is there twice afterwards, so it may have only this many instructions.
constexpr size_t max_test_size = 6;

struct Rotation {
   ConstructId loop;
   bool exits_if_true = false;
   ConstructId guard;
};

BlockId arm(const Construct& branch, bool condition)
{
   return condition ? branch.first : branch.else_first;
}

bool only_breaks(const Shader& shader, BlockId block, ConstructId from)
{
   return shader[block].instrs.empty() && shader[block].exit == Exit{Exit::Kind::Break, from};
}

/// Whether nothing outside the header uses the results of its instructions.
bool holds_only_the_test(const Shader& shader, BlockId header, const UseCounts& uses)
{
   const std::vector<Value>& instrs = shader[header].instrs;
   return std::ranges::all_of(instrs, [&](Value value) {
      size_t own = entered_if(shader, header)->condition == value;
      for (const Value user : instrs)
         own += std::ranges::count(shader[user].sources(), value);
      return own == uses[value];
   });
}

size_t count_exits(const Shader& shader, const Nesting& nesting, ConstructId loop)
{
   return std::ranges::count_if(nesting.blocks(loop), [&](BlockId block) {
      const Exit exit = shader[block].exit;
      return exit.kind == Exit::Kind::Break &&
             !nesting.contains(loop, shader[exit.construct].after);
   });
}

std::optional<Rotation> plan(const Shader& shader, const Nesting& nesting, const UseCounts& uses,
                             ConstructId loop)
{
   const BlockId header = shader[loop].first;
   const Construct* test = entered_if(shader, header);
   if (!test || shader[header].instrs.size() > max_test_size)
      return std::nullopt;
   const Block& body = shader[test->after];
   const bool has_body = !body.instrs.empty() || body.exit.kind != Exit::Kind::Repeat;
   const bool exits_if_true = only_breaks(shader, test->first, loop);
   if (!has_body || !body.phis.empty() || !shader[shader[loop].after].phis.empty() ||
       !only_breaks(shader, arm(*test, exits_if_true), loop) ||
       !only_breaks(shader, arm(*test, !exits_if_true), shader[header].exit.construct) ||
       count_exits(shader, nesting, loop) != 1 || !holds_only_the_test(shader, header, uses))
      return std::nullopt;
   return Rotation{loop, exits_if_true};
}

class Rotator {
public:
   explicit Rotator(Shader& shader)
      : shader_(shader), cloner_(shader, Builder::Style::Verbatim), results_(shader.num_values())
   {
   }

   void add_guard(Rotation& rotation);
   void use_results_after_loops();
   void move_test(const Rotation& rotation);

private:
   /// The phi after the guard that stands for a phi of `loop` from there on.
   struct Result {
      ConstructId loop;
      Value phi;
   };

   Value copy_test(BlockId header, unsigned edge, BlockId to);

   Shader& shader_;
   Cloner cloner_;
   IdVector<Value, Result> results_;
};

/// Wraps the loop in an if, whose condition and phis move_test() fills in. The loop goes in the
/// last arm, so that its exit needs no jump.
void Rotator::add_guard(Rotation& rotation)
{
   const BlockId header = shader_[rotation.loop].first;
   const BlockId after_loop = shader_[rotation.loop].after;
   rotation.guard = insert_construct(shader_, shader_[header].predecessors[0], Construct::Kind::If,
                                     shader_.constant(1, 1));
   shader_[rotation.guard].position = shader_[shader_[header].exit.construct].position;
   const Construct guard = shader_[rotation.guard];
   const BlockId entry = guard.else_first;
   set_exit(shader_, entry, {});
   move_exit(shader_, guard.after, entry);
   move_instrs(shader_, after_loop, guard.after);
   move_exit(shader_, after_loop, guard.after);
   set_exit(shader_, after_loop, {Exit::Kind::Break, rotation.guard});

   for (const Value phi : shader_[header].phis) {
      const Value result = add_phi(shader_, guard.after, shader_[phi].bit_size);
      shader_[result].flags = shader_[phi].flags;
      shader_[result].position = shader_[phi].position;
      results_[phi] = {rotation.loop, result};
   }
}

void Rotator::use_results_after_loops()
{
   const Nesting nesting(shader_);
   for (const BlockId block : nesting.order()) {
      for_each_use(shader_, block, [&](Value& use) {
         if (results_.has(use) && results_[use].phi && !nesting.contains(results_[use].loop, block))
            use = results_[use].phi;
      });
   }
}

/// Returns the condition, computed at the end of `to` from what the phis get along that edge.
Value Rotator::copy_test(BlockId header, unsigned edge, BlockId to)
{
   for (const Value phi : shader_[header].phis)
      cloner_.map(phi, shader_[phi].source(edge));
   cloner_.b.move_to(to);
   cloner_.clone_instrs(header);
   return cloner_.copy_of(entered_if(shader_, header)->condition);
}

void Rotator::move_test(const Rotation& rotation)
{
   const Construct loop = shader_[rotation.loop];
   const BlockId header = loop.first;
   const BlockId skip = shader_[rotation.guard].first;
   for (const Value phi : shader_[header].phis) {
      phi_source(shader_, results_[phi].phi, skip) = shader_[phi].source(0);
      phi_source(shader_, results_[phi].phi, loop.after) = shader_[phi].source(1);
   }
   const Value at_entry = copy_test(header, 0, shader_[skip].predecessors[0]);
   shader_[rotation.guard].condition = rotation.exits_if_true ? at_entry : cloner_.b.inot(at_entry);

   const Construct top = *entered_if(shader_, header);
   const BlockId latch = shader_[header].predecessors[1];
   const Value at_end = copy_test(header, 1, latch);
   const ConstructId bottom = insert_construct(shader_, latch, Construct::Kind::If, at_end);
   shader_[bottom].position = top.position;
   set_exit(shader_, arm(shader_[bottom], rotation.exits_if_true),
            {Exit::Kind::Break, rotation.loop});

   set_exit(shader_, arm(top, rotation.exits_if_true), {});
   shader_[header].instrs.clear();
   join_blocks(shader_, header, top.after);
}

} // namespace

bool opt_rotate_loops(Shader& shader)
{
   if (is_straight_line(shader))
      return false;
   const Nesting nesting(shader);
   const std::vector<ConstructId> loops = innermost_loops(shader, nesting);
   if (loops.empty())
      return false;

   const UseCounts uses = count_uses(shader);
   std::vector<Rotation> rotations;
   for (const ConstructId loop : loops) {
      if (const std::optional<Rotation> rotation = plan(shader, nesting, uses, loop))
         rotations.push_back(*rotation);
   }
   if (rotations.empty())
      return false;

   Rotator rotator(shader);
   for (Rotation& rotation : rotations)
      rotator.add_guard(rotation);
   rotator.use_results_after_loops();
   for (const Rotation& rotation : rotations)
      rotator.move_test(rotation);
   return true;
}

} // namespace halfpipe::nir
