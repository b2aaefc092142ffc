// Invocations that have diverged wait at the end of each construct around the running code. The
// hardware has room for only so many such *places*. Nested ifs take one for each level, and a
// switch takes one for each case that is fallen into.
//
// Where that is too many, this pass *dissolves* the nest into a sequence of *pieces*, each in an if
// of its own. A variable tells each invocation which piece it runs next.
//
//    if (a) {                      next = a ? 1 : 4
//       A                          if (next == 1) { A; next = b ? 2 : 3 }
//       if (b) { B }      ->       if (next == 2) { B; next = 3 }
//       C                          if (next == 3) { C; next = 4 }
//    }
//
// The pieces keep their order, so the same invocations run each block together as before. Loops
// cannot be dissolved; they stay whole inside a piece, and so do shallow ifs and scopes.

#include "compiler/nir/analysis/divergence.h"
#include "compiler/nir/demote_values.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/rewrite.h"

#include <algorithm>
#include <map>

namespace halfpipe::nir {
namespace {

/// A construct that needs at most 1 / shallow_share of the places is not worth dissolving.
constexpr uint32_t shallow_share = 16;
/// For the branches that a backend adds: one to leave after a kill, and one inside a ballot.
constexpr uint32_t reserved_places = 2;
constexpr uint32_t max_places_of_a_construct = 2;

/// Consecutive blocks. A piece begins at the start of an arm or after a dissolved construct, and
/// ends where the next piece begins.
struct Piece {
   BlockId first;
   uint32_t end = 0;  ///< The position after its last block.
   ConstructId guard; ///< The new construct around it.
};

/// Dissolved constructs that lie directly inside one another.
struct Nest {
   ConstructId root;
   std::vector<ConstructId> constructs; ///< In program order, the root first.
   std::vector<Piece> pieces;           ///< Likewise.
};

class NestFinder {
public:
   NestFinder(const Shader& shader, const Divergence& divergence)
      : shader_(shader), divergence_(divergence), nesting_(divergence.nesting()),
        facts_(shader.constructs.size())
   {
      for (const BlockId block : nesting_.order()) {
         if (shader[block].exit.kind == Exit::Kind::Enter)
            constructs_.push_back(shader[block].exit.construct);
      }
   }

   std::vector<Nest> run(uint32_t max_places)
   {
      count_places();
      const uint32_t shallow = max_places / shallow_share;
      std::vector<Nest> nests;
      for (const ConstructId id : constructs_) {
         Facts& facts = facts_[id];
         if (shader_[id].kind == Construct::Kind::Loop || facts.own + facts.inside <= shallow ||
             facts.outside + facts.own + facts.inside + reserved_places <= max_places)
            continue;
         if (const ConstructId outer = parent(id))
            facts.nest = facts_[outer].nest;
         if (!facts.nest && facts.own && is_left(id)) {
            facts.nest = nests.size();
            nests.push_back({id});
         }
         if (facts.nest)
            nests[*facts.nest].constructs.push_back(id);
      }
      for (Nest& nest : nests)
         cut(nest);
      return nests;
   }

private:
   /// How many places a construct needs itself, and how many those around it and inside it need.
   struct Facts {
      uint32_t own = 0;
      uint32_t outside = 0;
      uint32_t inside = 0;
      std::optional<size_t> nest;
   };

   ConstructId parent(ConstructId id) const { return nesting_.parent(shader_[id].after); }
   bool is_left(ConstructId id) const { return !shader_[shader_[id].after].predecessors.empty(); }

   uint32_t own_places(ConstructId id) const
   {
      if (!divergence_.is_divergent(id))
         return 0;
      // Those that break out of an if's first arm wait at its end, and others at the second arm.
      const Construct& construct = shader_[id];
      const auto breaks_early = [&](BlockId from) { return nesting_.parent(from) != id; };
      const bool has_two = construct.kind == Construct::Kind::If &&
                           std::ranges::any_of(shader_[construct.after].predecessors, breaks_early);
      return has_two ? max_places_of_a_construct : 1;
   }

   void count_places()
   {
      for (const ConstructId id : constructs_) {
         facts_[id].own = own_places(id);
         if (const ConstructId outer = parent(id))
            facts_[id].outside = facts_[outer].outside + facts_[outer].own;
      }
      for (auto id = constructs_.rbegin(); id != constructs_.rend(); ++id) {
         if (const ConstructId outer = parent(*id)) {
            facts_[outer].inside =
               std::max(facts_[outer].inside, facts_[*id].own + facts_[*id].inside);
         }
      }
   }

   /// Divides the nest into pieces. No branch leads to the start of an inner scope, so no piece
   /// begins there.
   void cut(Nest& nest) const
   {
      std::vector<Piece>& pieces = nest.pieces;
      for (const ConstructId id : nest.constructs) {
         const Construct& construct = shader_[id];
         if (id == nest.root || construct.else_first)
            pieces.push_back({construct.first});
         if (construct.else_first)
            pieces.push_back({construct.else_first});
         if (id != nest.root && is_left(id))
            pieces.push_back({construct.after});
      }
      std::ranges::sort(pieces, {}, [&](const Piece& p) { return nesting_.position(p.first); });
      for (size_t i = 0; i < pieces.size(); ++i) {
         const bool is_last = i + 1 == pieces.size();
         pieces[i].end =
            nesting_.position(is_last ? shader_[nest.root].after : pieces[i + 1].first);
      }
   }

   const Shader& shader_;
   const Divergence& divergence_;
   const Nesting& nesting_;
   std::vector<ConstructId> constructs_; ///< In program order.
   IdVector<ConstructId, Facts> facts_;
};

/// A piece may be skipped, so what it defines no longer dominates the code after it.
void demote_results(Shader& shader, const Nesting& nesting, std::span<const Nest> nests)
{
   std::vector<uint32_t> ends(nesting.order().size(), UINT32_MAX);
   for (const Nest& nest : nests) {
      for (const Piece& piece : nest.pieces)
         std::fill(&ends[nesting.position(piece.first)], &ends[piece.end], piece.end);
   }
   demote_values(shader, nesting, [&](BlockId definition, BlockId use) {
      return nesting.position(use) >= ends[nesting.position(definition)];
   });
}

/// The positions that it takes from `nesting` are those from before any nest was flattened. The
/// position of a piece's first block is also the number by which `next` names it.
class Flattener {
public:
   Flattener(Shader& shader, const Nesting& nesting)
      : shader_(shader), nesting_(nesting), b_(shader, Builder::Style::Verbatim),
        next_(add_variable(32))
   {
   }

   void flatten(Nest& nest)
   {
      const Construct root = shader_[nest.root];
      const BlockId before = shader_[root.first].predecessors[0];
      b_.position = root.position;
      add_guards(nest);
      for (const ConstructId id : nest.constructs)
         remove_phis(shader_[id].after);
      redirect_breaks(nest);
      // Backwards, so that each scope has taken in those that it begins with.
      for (auto id = nest.constructs.rbegin(); id != nest.constructs.rend(); ++id)
         dissolve(nest, *id);
      link_guards(nest, before);
   }

private:
   VariableId add_variable(unsigned bit_size)
   {
      const BaseType base = bit_size == 1 ? BaseType::Bool : BaseType::Uint;
      return shader_.variables.add(
         {.type = shader_.types.scalar(base, bit_size), .function = shader_.entry_point});
   }

   Value number_of(BlockId block) { return b_.imm(nesting_.position(block)); }
   void store(VariableId variable, Value value)
   {
      b_.store_deref(b_.deref_var(variable), std::array{value});
   }

   /// Every invocation runs the first piece of a scope, so that one needs no test.
   void add_guards(Nest& nest)
   {
      const Construct root = shader_[nest.root];
      for (Piece& piece : nest.pieces) {
         Construct guard{.first = piece.first, .position = root.position};
         if (piece.first != root.first || root.else_first) {
            guard.kind = Construct::Kind::If;
            guard.else_first = shader_.blocks.add({});
         }
         guard.after = &piece == &nest.pieces.back() ? root.after : shader_.blocks.add({});
         piece.guard = shader_.constructs.add(guard);
      }
   }

   /// An invocation is on its way to only one block at a time, so the phis of all blocks share
   /// their variables. Otherwise each case of a switch would hold registers from the start.
   void remove_phis(BlockId block)
   {
      const std::vector<Value> rest = std::exchange(shader_[block].instrs, {});
      std::map<unsigned, unsigned> count_by_size;
      for (const Value phi : std::exchange(shader_[block].phis, {})) {
         const unsigned size = shader_[phi].bit_size;
         VariableId& variable = carried_[{size, count_by_size[size]++}];
         if (!variable)
            variable = add_variable(size);
         for (uint32_t i = 0; i < shader_[phi].num_sources; ++i) {
            b_.move_to(shader_[block].predecessors[i]);
            store(variable, shader_[phi].source(i));
         }
         b_.move_to(block);
         shader_.replace(phi, b_.load_deref(b_.deref_var(variable))[0]);
      }
      shader_[block].instrs.insert(shader_[block].instrs.end(), rest.begin(), rest.end());
   }

   /// Ends `block` by leaving its piece, for the one that `number` names.
   void leave_piece(const Nest& nest, BlockId block, Value number)
   {
      store(next_, number);
      const auto piece =
         std::ranges::upper_bound(nest.pieces, nesting_.position(block), {}, &Piece::end);
      set_exit(shader_, block, {Exit::Kind::Break, piece->guard});
   }

   /// The root comes first, since the breaks from the last piece lead to the block after it too.
   void redirect_breaks(const Nest& nest)
   {
      for (const ConstructId id : nest.constructs) {
         const BlockId after = shader_[id].after;
         const auto predecessors = shader_[after].predecessors;
         for (const BlockId from : predecessors) {
            b_.move_to(from);
            leave_piece(nest, from, number_of(after));
         }
      }
   }

   void dissolve(const Nest& nest, ConstructId id)
   {
      const Construct construct = shader_[id];
      const BlockId entry = nesting_.before(id);
      if (construct.kind == Construct::Kind::Scope) {
         if (id != nest.root)
            join_blocks(shader_, entry, construct.first);
         return;
      }
      b_.move_to(entry);
      const Value if_true = number_of(construct.first);
      const Value arm = b_.bcsel(construct.condition, if_true, number_of(construct.else_first));
      if (id == nest.root)
         store(next_, arm);
      else
         leave_piece(nest, entry, arm);
   }

   void link_guards(const Nest& nest, BlockId before)
   {
      for (const Piece& piece : nest.pieces) {
         set_exit(shader_, before, {Exit::Kind::Enter, piece.guard});
         if (const BlockId skip = shader_[piece.guard].else_first) {
            b_.move_to(before);
            const Value next = b_.load_deref(b_.deref_var(next_))[0];
            shader_[piece.guard].condition = b_.ieq(next, number_of(piece.first));
            set_exit(shader_, skip, {Exit::Kind::Break, piece.guard});
         }
         before = shader_[piece.guard].after;
      }
   }

   Shader& shader_;
   const Nesting& nesting_;
   Builder b_;
   VariableId next_;
   std::map<std::pair<unsigned, unsigned>, VariableId> carried_; ///< By size, then by number.
};

} // namespace

bool dissolve_deep_nests(Shader& shader, uint32_t max_places)
{
   if (max_places_of_a_construct * shader.constructs.size() + reserved_places <= max_places)
      return false;
   const Divergence divergence(shader);
   std::vector<Nest> nests = NestFinder(shader, divergence).run(max_places);
   if (nests.empty())
      return false;

   demote_results(shader, divergence.nesting(), nests);
   Flattener flattener(shader, divergence.nesting());
   for (Nest& nest : nests)
      flattener.flatten(nest);
   shader.apply_replacements();
   return true;
}

} // namespace halfpipe::nir
