#include "compiler/spirv/writer/vectorize.h"

#include "compiler/nir/control_flow.h"

#include <algorithm>
#include <deque>
#include <ranges>

namespace halfpipe::spirv {
namespace {

using nir::Instr;
using nir::Op;
using nir::Value;
using nir::Values;

constexpr unsigned max_members = 4;
/// How many instructions apart the members of a pack that has no seed may be.
constexpr unsigned search_distance = 12;

class Vectorizer {
public:
   Vectorizer(nir::Shader& shader, const Selection& selection, const Origins& origins,
              const ValueTypes& value_types, const TypeTable& types)
      : shader_(shader), selection_(selection), origins_(origins), value_types_(value_types),
        types_(types), positions_(shader.num_values()), local_users_(shader.num_values())
   {
   }

   Packs run() &&
   {
      const std::vector<nir::BlockId> blocks = nir::all_blocks(shader_);
      for (const nir::BlockId block : blocks)
         survey(shader_[block]);
      for (const nir::BlockId block : std::views::reverse(blocks)) {
         for (const Value value : std::views::reverse(shader_[block].instrs))
            add_seeds_of(value);
      }
      grow_seeds();
      for (const nir::BlockId block : std::views::reverse(blocks))
         pack_neighbours(shader_[block].instrs);
      return std::move(packs_);
   }

private:
   void survey(const nir::Block& block)
   {
      uint32_t position = 0;
      for (const Value phi : block.phis)
         positions_[phi] = position++;
      for (const Value value : block.instrs) {
         positions_[value] = position++;
         for (const Value operand : operands_of(shader_, selection_, value)) {
            if (selection_[operand] && shader_[operand].block == shader_[value].block)
               local_users_[operand].push_back(value);
         }
      }
   }

   // Seeds.

   void add_seed(std::span<const Value> values)
   {
      if (values.size() > 1 && values.size() <= max_members)
         seeds_[values.size()].emplace_back(values);
   }

   void add_seeds(std::span<const Value> values, size_t length)
   {
      for (; values.size() >= length; values = values.subspan(length))
         add_seed(values.first(length));
   }

   void add_seeds_of(Value value)
   {
      const Instr& instr = shader_[value];
      if (const Operation& operation = selection_[value]; operation.op == spv::Op::OpDot)
         add_seeds(operation.operands, operation.operands.size() / 2);
      else if (instr.op == Op::store_deref)
         add_seed(instr.variadic_sources());
      else if (instr.has_index(nir::Index::origin) && !is_arithmetic(instr))
         add_seeds_of_carried(instr);
   }

   void add_seeds_of_carried(const Instr& opaque)
   {
      std::span<const Value> sources = opaque.sources();
      for (const Carried::Operand& operand : origins_.instructions[opaque.origin()].operands) {
         if (operand.count > 1) {
            const bool is_matrix = types_.kind(operand.word) == spv::Op::OpTypeMatrix;
            add_seeds(sources.first(operand.count),
                      operand.count / (is_matrix ? types_.num_children(operand.word) : 1));
         }
         sources = sources.subspan(operand.count);
      }
   }

   /// The longest first, so that a use of `v.xy` does not split the pack that a use of `v` needs.
   void grow_seeds()
   {
      for (unsigned length = max_members; length > 1;) {
         if (seeds_[length].empty()) {
            --length;
            continue;
         }
         const Values seed = std::move(seeds_[length].front());
         seeds_[length].pop_front();
         grow(seed);
      }
   }

   void grow(const Values& seed)
   {
      for (const Value first : seed) {
         if (!is_candidate(first))
            continue;
         Values members;
         for (const Value other : seed) {
            if (is_candidate(other) && are_alike(first, other) && !members.contains(other))
               members.push_back(other);
         }
         try_pack(members, members.size() == seed.size() ? Order::AsGiven : Order::OfProgram);
      }
   }

   // Packs.

   bool is_candidate(Value value) const
   {
      const bool has_vector_form = shader_[value].op == Op::phi ||
                                   (selection_[value] && selection_[value].op != spv::Op::OpDot);
      return has_vector_form && !packs_.is_packed(value) && !types_.is_pointer(value_types_[value]);
   }

   bool are_alike(Value a, Value b) const
   {
      const auto key = [&](Value value) {
         const Instr& instr = shader_[value];
         const Operation& operation = selection_[value];
         const unsigned operand_size = operation ? shader_[operation.operands.back()].bit_size : 0;
         return std::tuple(instr.block, operation.op, operation.function, operation.operands.size(),
                           operation.takes, operand_size, value_types_[value],
                           instr.flags.has(nir::Flag::Relaxed));
      };
      return key(a) == key(b);
   }

   bool can_wait(Value value, uint32_t position)
   {
      shader_.spend(local_users_[value].size());
      return std::ranges::all_of(
         local_users_[value], [&](Value user) { return positions_[packs_.last(user)] > position; });
   }

   /// Of a pack's members in its vector. The program's is mostly that of the source's vector.
   enum class Order : uint8_t { AsGiven, OfProgram };

   bool try_pack(const Values& given, Order order)
   {
      Values members = given;
      std::ranges::sort(members, {}, [&](Value member) { return positions_[member]; });
      const auto can_join_last = [&](Value member) {
         return can_wait(member, positions_[members.back()]);
      };
      while (members.size() > 1 && !std::ranges::all_of(members, can_join_last))
         members.pop_back();
      if (members.size() < 2)
         return false;
      const Value last = members.back();
      if (order == Order::AsGiven && members.size() == given.size())
         members = given;
      packs_.add(members, last);
      for (unsigned i = 0; i < operands_of(shader_, selection_, members[0]).size(); ++i)
         add_seed(column(shader_, selection_, members, i));
      return true;
   }

   // Arithmetic whose results are only used one by one.

   /// The instruction whose vector holds the value, if there is one.
   Value vector_of(Value value) const
   {
      return shader_[value].op == Op::extract ? shader_[value].source(0) : packs_.last(value);
   }

   bool share_vector(Value a, Value b) const
   {
      const Value vector = vector_of(a);
      return vector == vector_of(b);
   }

   /// Whether two operands could be taken from one vector, as it is or once more are packed.
   bool lie_together(Value a, Value b) const
   {
      return (!shader_[a].block && !shader_[b].block) || share_vector(a, b) ||
             (is_candidate(a) && is_candidate(b) && are_alike(a, b));
   }

   /// Floats are worth it only if gathering the operands takes no instruction. For halves it is
   /// enough that one operand is a vector already.
   bool is_worth_packing(Value a, Value b) const
   {
      const bool are_halves = shader_[a].bit_size == 16 || shader_[a].flags.has(nir::Flag::Relaxed);
      bool all_together = true;
      for (unsigned i = 0; i < selection_[a].operands.size(); ++i) {
         const Value x = selection_[a].operands[i];
         const Value y = selection_[b].operands[i];
         if (are_halves && x != y && share_vector(x, y))
            return true;
         all_together &= lie_together(x, y);
      }
      return all_together;
   }

   void pack_neighbours(std::span<const Value> instrs)
   {
      for (size_t end = instrs.size(); end > 0; --end) {
         const Value last = instrs[end - 1];
         if (!is_candidate(last))
            continue;
         Values members{last};
         const size_t first = end - std::min<size_t>(end, search_distance);
         for (size_t i = end - 1; i-- > first;) {
            const Value other = instrs[i];
            if (members.size() < max_members && is_candidate(other) && are_alike(last, other) &&
                is_worth_packing(last, other) && can_wait(other, positions_[last]))
               members.push_back(other);
         }
         if (try_pack(members, Order::OfProgram))
            grow_seeds();
      }
   }

   nir::Shader& shader_;
   const Selection& selection_;
   const Origins& origins_;
   const ValueTypes& value_types_;
   const TypeTable& types_;
   IdVector<Value, uint32_t> positions_;                   ///< In its block.
   IdVector<Value, SmallVector<Value, 2>> local_users_;    ///< Of an operation, in its block.
   std::array<std::deque<Values>, max_members + 1> seeds_; ///< By their lengths.
   Packs packs_;
};

} // namespace

void Packs::add(const Values& members, Value last)
{
   const PackId pack = packs_.add({members, last});
   for (const Value member : members)
      pack_of_.at_or_grow(member) = pack;
}

Packs vectorize(nir::Shader& shader, const Selection& selection, const Origins& origins,
                const ValueTypes& value_types, const TypeTable& types)
{
   return Vectorizer(shader, selection, origins, value_types, types).run();
}

Values column(const nir::Shader& shader, const Selection& selection, std::span<const Value> members,
              unsigned i)
{
   Values operands;
   for (const Value member : members)
      operands.push_back(operands_of(shader, selection, member)[i]);
   return operands;
}

} // namespace halfpipe::spirv
