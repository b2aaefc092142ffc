// Layout: turns the blocks of an allocated function into a list of lines with labels.
//
// Blocks keep their order, so the work is to spend as few branches as possible. An empty block is
// skipped, a jump to the next block is left out, and a branch is inverted if that lets it fall
// through. A loop that ends in a conditional break then needs just one branch:
//
//    b1:  ...                             loop:  ...
//         br p0.x -> b2, b3       ->             br !p0.x, loop
//    b2:  -> b4                                  ...
//    b3:  -> b1
//    b4:  ...
//
// Macros expand here too, since some of them contain branches that the scheduler must not see. The
// invariant is that layout needs no register that was not allocated. A macro has only its own
// operands, and the shared registers from `exchange_register` on.

#include "adreno/compiler/aliases.h"
#include "adreno/compiler/assembly.h"
#include "adreno/compiler/launch.h"
#include "util/bits.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using isa::Type;

constexpr int bits_per_register = 32;

RegisterRange range_of(int reg, bool half, int count = 1)
{
   return {static_cast<uint8_t>(reg), static_cast<uint8_t>(count), 0, half};
}

bool is_half_register(const ValueInfo& value)
{
   return value.reg_class == RegClass::Half ||
          (value.reg_class == RegClass::Fixed && value.reg < isa::reg::p0);
}

RegisterRange range_of(const Function& function, std::span<const Value> vector)
{
   const auto first = std::ranges::find_if(vector, [](Value value) { return bool(value); });
   return range_of(base_register(function, vector), is_half_register(function[*first]),
                   static_cast<int>(vector.size()));
}

/// Leaves out the components that are none.
RegisterRange masked_range(const Function& function, std::span<const Value> vector)
{
   RegisterRange range = range_of(function, vector);
   while (!vector[range.count - 1])
      --range.count;
   for (unsigned i = 0; i < std::min<unsigned>(range.count, 4); ++i)
      range.skipped |= !vector[i] << i;
   return range;
}

void set_register(Operand& operand, RegisterRange range)
{
   operand.kind = Operand::Kind::Register;
   operand.value = range.first;
   operand.half = range.half;
}

void invert(AsmLine& branch)
{
   for (Operand& condition : std::span(branch.code.src).first(branch.info().sources))
      condition.neg = !condition.neg;
   if (branch.code.opcode != br)
      branch.code.opcode = branch.code.opcode == braa ? brao : braa;
}

class Layout {
public:
   Layout(Assembly& assembly, const Function& function, uint32_t wave_size, Label end)
      : assembly_(assembly), f_(function), wave_size_(wave_size), end_(end),
        array_reaches_(array_reaches(function))
   {
   }

   void run();

private:
   void skip_empty_blocks();
   BlockId next_kept(BlockId block) const;
   void add_exit(BlockId block);
   AsmLine line_of(const Instr& instr) const;
   void add(AsmLine line);
   void add_instr(const Instr& instr);
   void add_array_access(const Instr& instr, AsmLine line);
   void add_move(RegisterRange to, std::optional<RegisterRange> from, int immediate = 0);
   Label add_branch(AsmLine line, Label target = {});
   Label add_branch_unless(const AsmLine& instr, unsigned source);
   void add_ballot(const AsmLine& line);
   void add_read_first(const Instr& instr, const AsmLine& line);
   void place_label(Label label) { assembly_.labels[label] = assembly_.lines.size(); }

   Assembly& assembly_;
   const Function& f_;
   uint32_t wave_size_;
   Label end_;
   std::vector<RegisterRange> array_reaches_;
   IdVector<BlockId, Label> labels_;
   IdVector<BlockId, BlockId>
      destinations_; ///< The block itself, or where it leads if it is skipped.
   IdVector<BlockId, uint32_t> num_predecessors_; ///< Once the empty blocks are skipped.
   bool unconditional_ = false;
   uint32_t source_line_ = 0;
};

/// The last block of a loop stays even if it is empty. Invocations must reconverge there before the
/// next iteration.
void Layout::skip_empty_blocks()
{
   destinations_.resize(f_.blocks.size());
   num_predecessors_.resize(f_.blocks.size());
   for (BlockId id = f_.last_block(); id; --id.index) {
      const Block& block = f_[id];
      const bool skipped = block.instrs.empty() && block.successors.size() == 1 &&
                           block.successors[0] > id && id != f_.first_block();
      destinations_[id] = skipped ? destinations_[block.successors[0]] : id;
   }
   for (const BlockId id : f_.blocks.keys()) {
      labels_.add(assembly_.labels.add(0));
      for (const BlockId successor : f_[id].successors)
         num_predecessors_[destinations_[successor]] += destinations_[id] == id;
   }
}

BlockId Layout::next_kept(BlockId block) const
{
   do
      ++block.index;
   while (block <= f_.last_block() && destinations_[block] != block);
   return block;
}

void Layout::add(AsmLine line)
{
   line.source_line = source_line_;
   line.unconditional = unconditional_;
   line.uses_helpers |= line.info().needs_helpers;
   assembly_.lines.push_back(line);
}

/// With no target, it makes a label for the caller to place.
Label Layout::add_branch(AsmLine line, Label target)
{
   line.dst = {};
   line.code.dst = {};
   line.target = target ? target : assembly_.labels.add(0);
   add(line);
   return line.target;
}

void Layout::add_exit(BlockId id)
{
   const Block& block = f_[id];
   if (block.successors.empty()) {
      if (id != f_.last_block())
         add_branch({{.opcode = jump}}, end_);
      return;
   }
   BlockId next = next_kept(id);
   BlockId taken = destinations_[block.successors.front()];
   BlockId otherwise = destinations_[block.successors.back()];
   if (taken != otherwise) {
      AsmLine branch = line_of(f_[block.instrs.back()]);
      branch.divergent = block.divergent;
      source_line_ = f_[block.instrs.back()].line;
      if (taken == next) {
         invert(branch);
         std::swap(taken, otherwise);
      }
      // If the branch only skips the jump at the end of a loop, its inverse can be the back edge.
      if (otherwise == next && num_predecessors_[next] == 1 && f_[next].instrs.empty() &&
          f_[next].successors.size() == 1 && taken == next_kept(next)) {
         invert(branch);
         otherwise = std::exchange(taken, destinations_[f_[next].successors[0]]);
         destinations_[next] = {};
         next = otherwise;
      }
      add_branch(branch, labels_[taken]);
   }
   if (otherwise != next)
      add_branch({{.opcode = jump}}, labels_[otherwise]);
}

AsmLine Layout::line_of(const Instr& instr) const
{
   AsmLine line{instr.code};
   line.cached_read = instr.code.opcode == isam && instr.reads.has(Memory::Global);
   line.uses_helpers = instr.sees_other_invocations();
   line.changes_memory = instr.writes.has(Memory::Global);
   if (instr.num_defs) {
      line.dst = masked_range(f_, f_.defs(instr));
      set_register(line.code.dst, line.dst);
      if (instr.info().category == isa::cat::texture)
         line.code.mask = bit_mask(line.dst.count) & ~line.dst.skipped;
   }
   line.is_scalar = f_.is_scalar && is_alu(instr.info()) && line.code.dst.is_shared();
   if (instr.aliased)
      name_sources(f_, instr, line, assembly_);
   for (unsigned i = 0; i < Instr::max_sources; ++i) {
      if (instr.source_length[i] && !instr.aliased)
         set_register(line.code.src[i], line.src[i] = range_of(f_, f_.source(instr, i)));
   }
   if (const Value address = f_.address(instr))
      line.src.back() = range_of(f_[address].reg, true);
   return line;
}

/// Moves `from` if there is one, and otherwise the immediate. It converts if the widths differ.
void Layout::add_move(RegisterRange to, std::optional<RegisterRange> from, int immediate)
{
   const bool from_half = from ? from->half : to.half;
   AsmLine line{{.opcode = from_half == to.half ? mov : cov,
                 .type = to.half ? Type::U16 : Type::U32,
                 .src_type = from_half ? Type::U16 : Type::U32}};
   set_register(line.code.dst, line.dst = to);
   if (from)
      set_register(line.code.src[0], line.src[0] = *from);
   else
      line.code.src[0] = Operand::immediate(immediate, from_half);
   line.uses_helpers = to.first == exchange_register;
   add(line);
}

/// Skips to the label returned in the invocations for which that source, a predicate, is false.
Label Layout::add_branch_unless(const AsmLine& instr, unsigned source)
{
   AsmLine branch{{.opcode = br}};
   branch.code.src[0] = instr.code.src[source];
   branch.src[0] = instr.src[source];
   branch.divergent = true;
   invert(branch);
   return add_branch(branch);
}

void Layout::add_array_access(const Instr& instr, AsmLine line)
{
   const RegisterRange array = range_of(f_, f_.arrays[instr.array]);
   const bool is_load = instr.macro == Macro::ArrayLoad;
   Operand& element = is_load ? line.code.src[0] : line.code.dst;
   element.value += array.first;
   (is_load ? line.src[0] : line.dst) = element.kind == Operand::Kind::Register
                                           ? range_of(element.value, array.half)
                                           : array_reaches_[instr.array];
   add(line);
}

/// movmsk writes the mask of the active invocations, so only those that vote true may reach it. The
/// mask is cleared first, in case none does. Without a source, all vote true.
void Layout::add_ballot(const AsmLine& line)
{
   const int words = static_cast<int>(wave_size_) / bits_per_register;
   const bool has_condition = line.src[0].count;
   for (int i = 0; has_condition && i < words; ++i)
      add_move(range_of(exchange_register + i, false), std::nullopt);
   const Label skip = has_condition ? add_branch_unless(line, 0) : Label();
   AsmLine mask{
      {.opcode = movmsk, .repeat = uint8_t(words - 1), .type = Type::U32, .src_type = Type::U32}};
   set_register(mask.code.dst, mask.dst = range_of(exchange_register, false, words));
   add(mask);
   if (skip)
      place_label(skip);
   for_each_bit(bit_mask(line.dst.count) & ~line.dst.skipped, [&](int i) {
      add_move(range_of(line.dst.first + i, false),
               i < words ? std::optional(range_of(exchange_register + i, false)) : std::nullopt);
   });
}

/// A move to a shared register takes the value of the first active invocation, and movs that of the
/// one it names. The register is always a full one, because moves to half shared ones are faulty.
void Layout::add_read_first(const Instr& instr, const AsmLine& line)
{
   const RegisterRange exchange = range_of(exchange_register, false);
   const Label skip = instr.source_length[1] ? add_branch_unless(line, 1) : Label();
   add_move(exchange, line.src[0]);
   if (instr.code.opcode == movs) {
      AsmLine& move = assembly_.lines.back();
      move.code.opcode = movs;
      move.code.src[1] = line.code.src[1];
      move.src.back() = line.src.back();
   }
   if (skip)
      place_label(skip);
   add_move(line.dst, exchange);
}

void Layout::add_instr(const Instr& instr)
{
   source_line_ = instr.line;
   if (instr.macro == Macro::ArrayBegin || instr.macro == Macro::ArrayEnd)
      return;
   AsmLine line = line_of(instr);
   // Gives `if_jumping` to the invocations that take the branch, and its opposite to the rest.
   const auto boolean_from_branch = [&](const AsmLine& branch, int if_jumping) {
      add_move(line.dst, std::nullopt, if_jumping);
      const Label skip = add_branch(branch);
      const bool unconditional = std::exchange(unconditional_, false);
      add_move(line.dst, std::nullopt, 1 - if_jumping);
      unconditional_ = unconditional;
      place_label(skip);
   };

   switch (instr.macro) {
   case Macro::ArrayLoad:
   case Macro::ArrayStore: return add_array_access(instr, line);
   case Macro::Elect:
      return boolean_from_branch(
         {.code = {.opcode = getone}, .divergent = true, .uses_helpers = true}, 0);
   case Macro::Vote: return boolean_from_branch(line, 1);
   case Macro::Ballot: return add_ballot(line);
   case Macro::ReadFirst: return add_read_first(instr, line);
   case Macro::FineDerivative:
      add(line);
      line.code.projected = line.completes_pair = true;
      return add(line);
   case Macro::QuadGradients:
      for (const Opcode opcode : {samgp0, samgp1, samgp2, samgp3}) {
         line.code.opcode = opcode;
         line.completes_pair = opcode == samgp1;
         add(line);
      }
      return;
   case Macro::KillAndExit:
      add(line);
      line.code.opcode = br;
      line.divergent = true;
      add_branch(line, end_);
      return;
   default: return add(line);
   }
}

void Layout::run()
{
   skip_empty_blocks();
   for (BlockId id = f_.first_block(); id <= f_.last_block(); id = next_kept(id)) {
      place_label(labels_[id]);
      unconditional_ = f_[id].unconditional;
      for (const InstrId instr : f_[id].instrs) {
         if (!f_[instr].is_branch())
            add_instr(f_[instr]);
      }
      add_exit(id);
   }
   place_label(end_);
}

/// (ei) frees the varyings' storage. It goes on the last fetch, provided that all fetches are in
/// the first block and no kill comes before it.
void mark_last_fetch(const Function& body, std::span<AsmLine> lines)
{
   for (BlockId id(1); id <= body.last_block(); ++id.index) {
      if (std::ranges::any_of(body[id].instrs,
                              [&](InstrId i) { return body[i].is_varying_fetch(); }))
         return;
   }
   AsmLine* last = nullptr;
   bool killed = false;
   for (AsmLine& line : lines) {
      killed |= line.code.opcode == Opcode::kill;
      if (line.code.opcode == bary_f || line.code.opcode == flat_b)
         last = killed ? nullptr : &line;
   }
   if (last)
      last->code.ei = true;
}

/// (ul) goes on the last use of each value of a0.x.
void mark_last_a0_uses(std::span<AsmLine> lines)
{
   bool is_last = true;
   for (size_t i = lines.size(); i--;) {
      if (lines[i].code.opcode == mova)
         is_last = true;
      else if (lines[i].src.back().count && lines[i].src.back().first == isa::reg::a0)
         lines[i].code.ul = std::exchange(is_last, false);
   }
}

/// One invocation of one wave runs it, and the others skip to the body.
void add_preamble(Assembly& assembly, const PreambleParts& parts, uint32_t wave_size)
{
   std::vector<AsmLine>& lines = assembly.lines;
   const auto append = [&](std::span<const AsmLine> part) {
      lines.insert(lines.end(), part.begin(), part.end());
   };
   lines.push_back({.code = {.opcode = shps}, .target = assembly.body});
   lines.push_back({.code = {.opcode = getone}, .target = assembly.body, .divergent = true});
   append(parts.constant_copies);
   append(parts.descriptor_prefetches);
   if (parts.function) {
      const size_t first = lines.size();
      Layout(assembly, *parts.function, wave_size, assembly.labels.add(0)).run();
      if (!parts.constant_copies.empty() && first < lines.size())
         lines[first].waits_for_all = true; // The function reads the copies.
   }
   append(parts.color_aliases);
   lines.push_back({.code = {.opcode = shpe}, .waits_for_all = true});
   assembly.labels[assembly.body] = lines.size();
   for (AsmLine& line : lines)
      line.unconditional = false;
}

} // namespace

int base_register(const Function& function, std::span<const Value> vector)
{
   const auto first = std::ranges::find_if(vector, [](Value value) { return bool(value); });
   assert(first != vector.end());
   return function[*first].reg - static_cast<int>(first - vector.begin());
}

void Assembly::insert(uint32_t position, AsmLine line)
{
   line.is_target = std::exchange(lines[position].is_target, false);
   lines.insert(lines.begin() + position, line);
   for (uint32_t& place : labels)
      place += place > position;
}

Assembly lay_out(const Function& body, const PreambleParts& preamble, uint32_t wave_size)
{
   Assembly assembly;
   assembly.lines.reserve(body.instrs.size() +
                          (preamble.function ? preamble.function->instrs.size() : 0) + 16);
   assembly.body = assembly.labels.add(0);
   if (!preamble.empty())
      add_preamble(assembly, preamble, wave_size);
   Layout(assembly, body, wave_size, assembly.labels.add(0)).run();
   assembly.lines.push_back({{.opcode = end}});

   for (const AsmLine& line : assembly.lines) {
      if (line.target)
         assembly.lines[assembly.labels[line.target]].is_target = true;
   }
   for (const ShaderInput& input : body.inputs) {
      if (input.kind != ShaderInput::Kind::Prefetch)
         continue;
      RegisterRange& written = assembly.prefetched.emplace_back(masked_range(body, input.values));
      written.skipped = ~input.prefetch.mask;
   }
   for (const ShaderOutput& output : body.outputs)
      assembly.outputs.push_back(masked_range(body, output.values));
   mark_last_fetch(body, assembly.lines);
   mark_last_a0_uses(assembly.lines);
   return assembly;
}

} // namespace halfpipe::adreno
