// mad reads its addend two cycles later than add.f reads either source, and 1.0 * a + b is exactly
// a + b. So an addition that waits for one source becomes a mad, and waits two slots less.

#include "adreno/compiler/delays.h"
#include "adreno/compiler/passes.h"
#include "adreno/compiler/paths.h"
#include "adreno/nir/constant_file.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

constexpr isa::FloatTableEntry one = isa::float_table[2];

class LateAddends {
public:
   LateAddends(Function& function, ConstantFile& constants, Stage stage)
      : f_(function), constants_(constants), paths_(function, stage)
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
   Paths paths_;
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
      return add.run_length[source] ? paths_.arrival(f_.run(add, source)[0]) : 0;
   };
   const unsigned late = arrival(1) >= arrival(0);
   if (arrival(late) == 0 || f_[f_[f_.run(add, late)[0]].def].info().wait != isa::Wait::None)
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
      Draft draft = move_draft(ones_[half] = f_.add_value(file_of(half)), half);
      draft.code.src[0] = Operand::immediate(static_cast<int32_t>(half ? one.f16 : one.f32), half);
      code_.push_back(f_.add(draft, block_));
   }
   return ones_[half];
}

/// One factor must be a register, so adding a constant takes a register that holds 1.
std::optional<Draft> LateAddends::as_mad(const Instr& add, unsigned late)
{
   const Value addend = f_.run(add, late)[0];
   const bool half = f_.is_half(addend);
   const Operand early = add.code.src[1 - late];
   const bool early_in_register = add.run_length[1 - late];
   const std::optional<Operand> factor = in_constant_file(
      early_in_register ? Operand::make(Operand::Kind::FloatTable, 2, half) : early);
   if (!factor)
      return std::nullopt;

   Draft mad(half ? Opcode::mad_f16 : Opcode::mad_f32);
   mad.line = add.line;
   mad.code.sat = add.code.sat;
   mad.code.src = {*factor, early_in_register ? early : Operand(), add.code.src[late]};
   mad.defs = Run(f_.defs(add));
   mad.runs[2] = {addend};
   mad.runs[1] = {early_in_register ? f_.run(add, 1 - late)[0] : one_in_register(half)};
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
   for (size_t place = 0; place < instrs.size(); ++place) {
      const Instr& add = f_[instrs[place]];
      const std::optional<unsigned> late = late_source(add);
      // The move that puts 1 in a register pays only where it has an idle slot to hide in.
      const bool is_critical = paths_.idle() > 0 && paths_.slack(place) <= forwarded_delay;
      if (late && (add.run_length[1 - *late] || is_critical))
         chosen.emplace_back(place, *late);
   }

   code_.clear();
   size_t next = 0;
   for (const auto& [place, late] : chosen) {
      code_.insert(code_.end(), instrs.begin() + std::exchange(next, place + 1),
                   instrs.begin() + place);
      const std::optional<Draft> mad = as_mad(f_[instrs[place]], late);
      code_.push_back(mad ? f_.add(*mad, block) : instrs[place]);
   }
   instrs.erase(instrs.begin(), instrs.begin() + next);
   instrs.insert(instrs.begin(), code_.begin(), code_.end());
}

} // namespace

void use_late_addends(Function& function, ConstantFile& constants, Stage stage)
{
   LateAddends pass(function, constants, stage);
   for (const BlockId block : function.blocks.keys())
      pass.rewrite_block(block);
}

} // namespace halfpipe::adreno
