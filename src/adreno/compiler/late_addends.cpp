// mad reads its addend later than add.f reads either source, and 1.0 * a + b is exactly a + b. So
// an addition that would wait for one source becomes a mad. That saves two slots on the 6xx, as
// here, and one on the 7xx:
//
//    b = mul.f x y                b = mul.f x y
//    (3 nops)             ->      (1 nop)
//    c = add.f a b                c = mad.f32 1.0 a b

#include "adreno/compiler/critical_paths.h"
#include "adreno/compiler/delays.h"
#include "adreno/compiler/passes.h"
#include "adreno/nir/constant_file.h"

#include <algorithm>
#include <bit>

namespace halfpipe::adreno {
namespace {

constexpr int index_of_one = 2;
constexpr isa::FloatTableEntry one = isa::float_table[index_of_one];
static_assert(one.f32 == std::bit_cast<uint32_t>(1.0F));

class LateAddends {
public:
   LateAddends(Function& function, ConstantFile& constants, const Delays& delays)
      : f_(function), constants_(constants), delays_(delays), paths_(function, delays)
   {
   }

   void rewrite_block(BlockId block);

private:
   std::optional<unsigned> late_source(const Instr& add) const;
   std::optional<Operand> in_constant_file(Operand operand);
   std::optional<Draft> as_mad(const Instr& add, unsigned late);
   Value one_in_register(bool half);

   Function& f_;
   ConstantFile& constants_;
   const Delays& delays_;
   CriticalPaths paths_;
   BlockId block_;
   std::array<Value, 2> ones_;
   std::vector<InstrId> code_;
};

/// The source that arrives last, if it is the result of an ALU instruction of this block.
std::optional<unsigned> LateAddends::late_source(const Instr& add) const
{
   if (add.code.opcode != Opcode::add_f || add.code.src[0].abs || add.code.src[1].abs ||
       f_.address(add))
      return std::nullopt;
   const auto arrival = [&](unsigned source) {
      return add.source_length[source] ? paths_.arrival(f_.source(add, source)[0]) : 0;
   };
   const unsigned late = arrival(1) >= arrival(0);
   if (arrival(late) == 0 || f_[f_[f_.source(add, late)[0]].def].info().wait != isa::Wait::None)
      return std::nullopt;
   return late;
}

std::optional<Operand> LateAddends::in_constant_file(Operand operand)
{
   if (operand.kind == Operand::Kind::Const)
      return operand;
   const std::optional<uint32_t> word =
      operand.kind == Operand::Kind::FloatTable
         ? constants_.add_immediate(isa::float_table[operand.value].f32)
         : std::nullopt;
   if (!word)
      return std::nullopt;
   operand.kind = Operand::Kind::Const;
   operand.value = static_cast<int32_t>(*word);
   return operand;
}

Value LateAddends::one_in_register(bool half)
{
   if (!ones_[half]) {
      Draft draft = move_draft(ones_[half] = f_.add_value(class_of(half)), half);
      draft.code.src[0] = Operand::immediate(static_cast<int32_t>(half ? one.f16 : one.f32), half);
      code_.push_back(f_.add(draft, block_));
   }
   return ones_[half];
}

/// A mad takes one factor from the constant file, and the other from a register. If the early
/// source is a register, the constant is 1.0. If it is a constant, 1.0 has to be moved into a
/// register.
std::optional<Draft> LateAddends::as_mad(const Instr& add, unsigned late)
{
   const Value addend = f_.source(add, late)[0];
   const bool half = f_.is_half(addend);
   const Operand early = add.code.src[1 - late];
   const bool early_in_register = add.source_length[1 - late];
   const std::optional<Operand> factor = in_constant_file(
      early_in_register ? Operand::make(Operand::Kind::FloatTable, index_of_one, half) : early);
   if (!factor)
      return std::nullopt;

   Draft mad(half ? Opcode::mad_f16 : Opcode::mad_f32);
   mad.line = add.line;
   mad.code.sat = add.code.sat;
   mad.code.src = {*factor, early_in_register ? early : Operand(), add.code.src[late]};
   mad.defs = Vector(f_.defs(add));
   mad.sources[2] = {addend};
   mad.sources[1] = {early_in_register ? f_.source(add, 1 - late)[0] : one_in_register(half)};
   return mad;
}

void LateAddends::rewrite_block(BlockId block)
{
   block_ = block;
   ones_ = {};
   std::vector<InstrId>& instrs = f_[block].instrs;
   if (std::ranges::none_of(instrs,
                            [&](InstrId id) { return f_[id].code.opcode == Opcode::add_f; }))
      return;
   paths_.measure(block);
   std::vector<std::pair<size_t, unsigned>> chosen;
   for (size_t position = 0; position < instrs.size(); ++position) {
      const Instr& add = f_[instrs[position]];
      const std::optional<unsigned> late = late_source(add);
      // That move pays only on or near the critical path, in a block with an idle slot for it.
      const bool is_critical = paths_.idle() > 0 && paths_.slack(position) <= delays_.forwarded();
      if (late && (add.source_length[1 - *late] || is_critical))
         chosen.emplace_back(position, *late);
   }

   code_.clear();
   size_t next = 0;
   for (const auto& [position, late] : chosen) {
      code_.insert(code_.end(), instrs.begin() + std::exchange(next, position + 1),
                   instrs.begin() + position);
      const std::optional<Draft> mad = as_mad(f_[instrs[position]], late);
      code_.push_back(mad ? f_.add(*mad, block) : instrs[position]);
   }
   instrs.erase(instrs.begin(), instrs.begin() + next);
   instrs.insert(instrs.begin(), code_.begin(), code_.end());
}

} // namespace

void use_late_addends(Function& function, ConstantFile& constants, const Delays& delays)
{
   LateAddends pass(function, constants, delays);
   for (const BlockId block : function.blocks.keys())
      pass.rewrite_block(block);
}

} // namespace halfpipe::adreno
