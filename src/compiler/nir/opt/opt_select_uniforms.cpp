// Turns selects among uniforms into indexed loads. Choosing among several uniform vectors takes a
// tree of selects for every component. Often those trees have the same conditions, and their leaves
// lie the same distances apart in one buffer. Then a single tree can choose the offset instead:
//
//    x = c ? u[0] : u[16]              i = c ? 0 : 16
//    y = c ? u[4] : u[20]      ->      x = u[i]
//    ...                               y = u[i + 4]
//                                      ...

#include "compiler/nir/analysis/use_counts.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/rewrite.h"
#include "compiler/nir/rules/uniform_values.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr int32_t max_distance = 1024;
constexpr uint32_t max_selects = 31;
/// How many of the latest trees are searched for an equal one.
constexpr uint32_t window = 64;

using TreeId = Id<struct TreeTag>;

/// A shape of selects, with offsets from its first leaf. None stands for a leaf.
struct Tree {
   Value condition;
   TreeId if_true;
   TreeId if_false;
   int32_t distance = 0; ///< From the first leaf of `if_true` to that of `if_false`.

   int32_t lowest = 0;
   int32_t highest = 0;
   uint32_t selects = 0;
   uint32_t roots = 0; ///< Selects of this shape that are not part of a larger tree.
};

/// A value that is a uniform, or a choice of uniforms.
struct Choice {
   Value load; ///< Of the first leaf.
   uint32_t offset = 0;
   TreeId tree;
   bool is_root = true;
};

class Indexer {
public:
   explicit Indexer(Shader& shader)
      : shader_(shader), uniform_(shader), stride_(shader.options.target.limits.uniform_line_bytes)
   {
   }

   bool run()
   {
      for_each_instr(shader_, [&](Value value, const Instr& instr) {
         if (instr.op == Op::bcsel && instr.bit_size == 32)
            scan(value, instr);
      });
      if (std::ranges::none_of(trees_, [&](const Tree& tree) { return pays(tree); }))
         return false;
      return rewrite(shader_, [&](Builder& b, Value value, Instr& instr) {
         const Choice choice = choices_[value];
         const bool is_wanted = choice.tree && choice.is_root && pays(trees_[choice.tree]);
         return is_wanted && !uniform_.contains(value) ? load(b, choice, instr) : Value{};
      });
   }

private:
   bool pays(const Tree& tree) const
   {
      const Costs& costs = shader_.options.target.costs;
      const uint32_t indexing = costs.register_index.total() + costs.indexed_uniform.issue;
      return tree.roots * tree.selects >= tree.selects + indexing;
   }

   Choice leaf(Value value) const
   {
      const Instr& instr = shader_[value];
      const Value load = instr.op == Op::extract ? instr.source(0) : value;
      if (shader_[load].op != Op::load_ubo && shader_[load].op != Op::load_push_constant)
         return {};
      const auto offset = shader_.as_constant(shader_[load].sources().back());
      const uint32_t component = load == value ? 0 : instr.component();
      return offset ? Choice{load, uint32_t(*offset) + shader_[load].base() + 4 * component}
                    : Choice{};
   }

   Choice choice_of(Value value, BlockId block)
   {
      const bool is_subtree = choices_.has(value) && choices_[value].tree && uses_[value] == 1 &&
                              shader_[value].block == block;
      return is_subtree ? choices_[value] : leaf(value);
   }

   void scan(Value value, const Instr& select)
   {
      const Choice a = choice_of(select.source(1), select.block);
      const Choice b = choice_of(select.source(2), select.block);
      if (!a.load || !b.load || shader_[a.load].op != shader_[b.load].op ||
          (shader_[a.load].op == Op::load_ubo &&
           shader_[a.load].source(0) != shader_[b.load].source(0)))
         return;
      const auto distance = static_cast<int32_t>(b.offset - a.offset);
      if (a.offset % 4 || distance % static_cast<int32_t>(stride_) || distance < -max_distance ||
          distance > max_distance || shape(a.tree).selects + shape(b.tree).selects >= max_selects)
         return;

      if (choices_.empty()) {
         choices_.resize(shader_.num_values());
         uses_ = count_uses(shader_);
      }
      choices_[value] = {a.load, a.offset,
                         find_or_add({select.source(0), a.tree, b.tree, distance})};
      ++trees_[choices_[value].tree].roots;
      for (const Value part : select.sources().subspan(1)) {
         if (choices_[part].tree) {
            choices_[part].is_root = false;
            --trees_[choices_[part].tree].roots;
         }
      }
   }

   Tree shape(TreeId id) const { return id ? trees_[id] : Tree{}; }

   TreeId find_or_add(Tree tree)
   {
      for (uint32_t i = trees_.size() - std::min(trees_.size(), window); i < trees_.size(); ++i) {
         const Tree& known = trees_[TreeId(i)];
         if (known.condition == tree.condition && known.if_true == tree.if_true &&
             known.if_false == tree.if_false && known.distance == tree.distance)
            return TreeId(i);
      }
      const Tree a = shape(tree.if_true);
      const Tree b = shape(tree.if_false);
      tree.lowest = std::min(a.lowest, b.lowest + tree.distance);
      tree.highest = std::max(a.highest, b.highest + tree.distance);
      tree.selects = a.selects + b.selects + 1;
      return trees_.add(tree);
   }

   /// In words, and in the 16 bits of the address register. The builder shares it among the roots.
   Value index(Builder& b, TreeId id, int32_t first_leaf)
   {
      if (!id)
         return b.imm(first_leaf / 4, 16);
      const Tree& tree = trees_[id];
      const Value if_true = index(b, tree.if_true, first_leaf);
      return b.bcsel(shader_.resolve(tree.condition), if_true,
                     index(b, tree.if_false, first_leaf + tree.distance));
   }

   Value load(Builder& b, const Choice& choice, const Instr& select)
   {
      const Tree& tree = trees_[choice.tree];
      b.flags = {};
      const Value offset = b.ishl(b.u2u32(index(b, choice.tree, -tree.lowest)), b.imm(2));
      const uint32_t begin = choice.offset + tree.lowest;
      const uint32_t end = choice.offset + tree.highest + 4;
      b.flags = select.flags;
      const Instr& first = shader_[choice.load];
      if (first.op == Op::load_ubo)
         return b.load_ubo({32, 1}, first.source(0), offset, {begin, stride_, begin, end})[0];
      return b.load_push_constant({32, 1}, offset, {begin, stride_, begin, end})[0];
   }

   Shader& shader_;
   rules::UniformValues uniform_;
   const uint32_t stride_; ///< Leaves lie a multiple of this apart, so that loads stay cheap.
   UseCounts uses_;        ///< Empty until a select of uniforms is found.
   IdVector<Value, Choice> choices_; ///< Likewise.
   IdVector<TreeId, Tree> trees_;
};

} // namespace

bool opt_select_uniforms(Shader& shader)
{
   return Indexer(shader).run();
}

} // namespace halfpipe::nir
