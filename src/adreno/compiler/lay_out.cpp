// From blocks of allocated instructions to a list of lines.

#include "adreno/compiler/code.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using isa::Type;

Extent extent_of(int reg, bool half, int count = 1)
{
   return {static_cast<uint8_t>(reg), static_cast<uint8_t>(count), 0, half};
}

bool is_half_register(const ValueInfo& value)
{
   return value.file == File::Half || (value.file == File::Fixed && value.reg < isa::reg::p0);
}

Extent extent_of(const Function& function, std::span<const Value> run)
{
   const auto first = std::ranges::find_if(run, [](Value value) { return bool(value); });
   return extent_of(base_register(function, run), is_half_register(function[*first]),
                    static_cast<int>(run.size()));
}

/// Leaves out the components that are none.
Extent masked_extent(const Function& function, std::span<const Value> run)
{
   Extent extent = extent_of(function, run);
   while (!run[extent.count - 1])
      --extent.count;
   for (unsigned i = 0; i < std::min<unsigned>(extent.count, 4); ++i)
      extent.skipped |= !run[i] << i;
   return extent;
}

void name(Operand& operand, Extent extent)
{
   operand.kind = Operand::Kind::Register;
   operand.value = extent.first;
   operand.half = extent.half;
}

void invert(Line& branch)
{
   for (Operand& condition : std::span(branch.code.src).first(branch.info().sources))
      condition.neg = !condition.neg;
   if (branch.code.opcode != br)
      branch.code.opcode = branch.code.opcode == braa ? brao : braa;
}

class Layout {
public:
   Layout(Code& code, const Function& function, uint32_t wave_size, Label end)
      : code_(code), f_(function), wave_size_(wave_size), end_(end)
   {
   }

   void run();

private:
   void skip_empty_blocks();
   BlockId next_kept(BlockId block) const;
   void add_exit(BlockId block);
   Line line_of(const Instr& instr) const;
   void add(Line line);
   void add_instr(const Instr& instr);
   void add_array_access(const Instr& instr, Line line);
   void add_move(Extent to, std::optional<Extent> from, int immediate = 0);
   Label add_branch(Line line, Label target = {});
   Label add_branch_unless(const Line& instr, unsigned source);
   void add_ballot(const Line& line);
   void add_read_first(const Instr& instr, const Line& line);
   void place(Label label) { code_.labels[label] = code_.lines.size(); }

   Code& code_;
   const Function& f_;
   uint32_t wave_size_;
   Label end_;
   IdVector<BlockId, Label> labels_;
   IdVector<BlockId, BlockId> destinations_; ///< Where a jump to each block really goes.
   IdVector<BlockId, uint32_t> arrivals_;
   bool unconditional_ = false;
   uint32_t source_line_ = 0;
};

/// The end of a loop stays, so that all fibers rejoin there before the next iteration.
void Layout::skip_empty_blocks()
{
   destinations_.resize(f_.blocks.size());
   arrivals_.resize(f_.blocks.size());
   for (BlockId id = f_.last_block(); id; --id.index) {
      const Block& block = f_[id];
      const bool skipped = block.instrs.empty() && block.successors.size() == 1 &&
                           block.successors[0] > id && id != f_.first_block();
      destinations_[id] = skipped ? destinations_[block.successors[0]] : id;
   }
   for (const BlockId id : f_.blocks.keys()) {
      labels_.add(code_.labels.add(0));
      for (const BlockId successor : f_[id].successors)
         arrivals_[destinations_[successor]] += destinations_[id] == id;
   }
}

BlockId Layout::next_kept(BlockId block) const
{
   do
      ++block.index;
   while (block <= f_.last_block() && destinations_[block] != block);
   return block;
}

void Layout::add(Line line)
{
   line.source_line = source_line_;
   line.unconditional = unconditional_;
   line.uses_helpers |= line.info().needs_helpers;
   code_.lines.push_back(line);
}

/// With no target, it makes a label for the caller to place.
Label Layout::add_branch(Line line, Label target)
{
   line.dst = {};
   line.code.dst = {};
   line.target = target ? target : code_.labels.add(0);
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
      Line branch = line_of(f_[block.instrs.back()]);
      branch.divergent = block.divergent;
      source_line_ = f_[block.instrs.back()].line;
      if (taken == next) {
         invert(branch);
         std::swap(taken, otherwise);
      }
      // A branch over the bare jump at the end of a loop becomes the back edge itself.
      if (otherwise == next && arrivals_[next] == 1 && f_[next].instrs.empty() &&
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

Line Layout::line_of(const Instr& instr) const
{
   Line line{instr.code};
   line.cached_read = instr.code.opcode == isam && instr.reads.has(Memory::Global);
   line.changes_memory = instr.writes.has(Memory::Global);
   if (instr.num_defs) {
      line.dst = masked_extent(f_, f_.defs(instr));
      name(line.code.dst, line.dst);
      if (instr.info().category == 5)
         line.code.mask = bit_mask(line.dst.count) & ~line.dst.skipped;
   }
   for (unsigned i = 0; i < Instr::max_runs; ++i) {
      if (instr.run_length[i])
         name(line.code.src[i], line.src[i] = extent_of(f_, f_.run(instr, i)));
   }
   if (const Value address = f_.address(instr))
      line.src.back() = extent_of(f_[address].reg, true);
   return line;
}

/// From registers, or else of the immediate. A half is widened or narrowed on the way.
void Layout::add_move(Extent to, std::optional<Extent> from, int immediate)
{
   const bool from_half = from ? from->half : to.half;
   Line line{{.opcode = from_half == to.half ? mov : cov,
              .type = to.half ? Type::U16 : Type::U32,
              .src_type = from_half ? Type::U16 : Type::U32}};
   name(line.code.dst, line.dst = to);
   if (from)
      name(line.code.src[0], line.src[0] = *from);
   else
      line.code.src[0] = Operand::immediate(immediate, from_half);
   line.uses_helpers = to.first == exchange_register;
   add(line);
}

Label Layout::add_branch_unless(const Line& instr, unsigned source)
{
   Line branch{{.opcode = br}};
   branch.code.src[0] = instr.code.src[source];
   branch.src[0] = instr.src[source];
   branch.divergent = true;
   invert(branch);
   return add_branch(branch);
}

void Layout::add_array_access(const Instr& instr, Line line)
{
   const Extent array = extent_of(f_, f_.arrays[instr.array]);
   const bool is_load = instr.macro == Macro::ArrayLoad;
   Operand& element = is_load ? line.code.src[0] : line.code.dst;
   element.value += array.first;
   (is_load ? line.src[0] : line.dst) =
      element.kind == Operand::Kind::Register ? extent_of(element.value, array.half) : array;
   add(line);
}

void Layout::add_ballot(const Line& line)
{
   const int words = static_cast<int>(wave_size_) / 32;
   for (int i = 0; i < words; ++i)
      add_move(extent_of(exchange_register + i, false), std::nullopt);
   const Label skip = add_branch_unless(line, 0);
   Line mask{
      {.opcode = movmsk, .repeat = uint8_t(words - 1), .type = Type::U32, .src_type = Type::U32}};
   name(mask.code.dst, mask.dst = extent_of(exchange_register, false, words));
   add(mask);
   place(skip);
   for_each_bit(bit_mask(line.dst.count) & ~line.dst.skipped, [&](int i) {
      add_move(extent_of(line.dst.first + i, false),
               i < words ? std::optional(extent_of(exchange_register + i, false)) : std::nullopt);
   });
}

/// A move to a shared register takes the value of the lowest active fiber. That register is always
/// a full one, because half moves to them are faulty.
void Layout::add_read_first(const Instr& instr, const Line& line)
{
   const Extent exchange = extent_of(exchange_register, false);
   const Label skip = instr.run_length[1] ? add_branch_unless(line, 1) : Label();
   add_move(exchange, line.src[0]);
   if (skip)
      place(skip);
   add_move(line.dst, exchange);
}

void Layout::add_instr(const Instr& instr)
{
   source_line_ = instr.line;
   if (instr.macro == Macro::ArrayBegin || instr.macro == Macro::ArrayEnd)
      return;
   Line line = line_of(instr);
   // Gives `if_jumping` to the fibers that take the branch, and its opposite to the rest.
   const auto boolean_by = [&](const Line& branch, int if_jumping) {
      add_move(line.dst, std::nullopt, if_jumping);
      const Label skip = add_branch(branch);
      const bool unconditional = std::exchange(unconditional_, false);
      add_move(line.dst, std::nullopt, 1 - if_jumping);
      unconditional_ = unconditional;
      place(skip);
   };

   switch (instr.macro) {
   case Macro::ArrayLoad:
   case Macro::ArrayStore: return add_array_access(instr, line);
   case Macro::Elect:
      return boolean_by({.code = {.opcode = getone}, .divergent = true, .uses_helpers = true}, 0);
   case Macro::Vote: return boolean_by(line, 1);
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
   case Macro::KillAndLeave:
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
      place(labels_[id]);
      unconditional_ = f_[id].unconditional;
      for (const InstrId instr : f_[id].instrs) {
         if (!f_[instr].is_branch())
            add_instr(f_[instr]);
      }
      add_exit(id);
   }
   place(end_);
}

/// (ei) frees the varyings' storage. It goes on the last fetch, if all are in the first block.
void mark_last_fetch(const Function& body, std::span<Line> lines)
{
   for (BlockId id(1); id <= body.last_block(); ++id.index) {
      if (std::ranges::any_of(body[id].instrs,
                              [&](InstrId i) { return body[i].is_varying_fetch(); }))
         return;
   }
   Line* last = nullptr;
   bool killed = false;
   for (Line& line : lines) {
      killed |= line.code.opcode == Opcode::kill;
      if (line.code.opcode == bary_f || line.code.opcode == flat_b)
         last = killed ? nullptr : &line;
   }
   if (last)
      last->code.ei = true;
}

/// (ul) goes on the last reader of each value of a0.x.
void mark_last_indexing(std::span<Line> lines)
{
   bool is_last = true;
   for (size_t i = lines.size(); i--;) {
      if (lines[i].code.opcode == mova)
         is_last = true;
      else if (lines[i].src.back().count && lines[i].src.back().first == isa::reg::a0)
         lines[i].code.ul = std::exchange(is_last, false);
   }
}

} // namespace

int base_register(const Function& function, std::span<const Value> run)
{
   const auto first = std::ranges::find_if(run, [](Value value) { return bool(value); });
   return function[*first].reg - static_cast<int>(first - run.begin());
}

Code lay_out(const Function& body, const Function* preamble, uint32_t wave_size)
{
   Code code;
   code.lines.reserve(body.instrs.size() + (preamble ? preamble->instrs.size() : 0) + 4);
   if (preamble) {
      const Label start = code.labels.add(0);
      code.lines.push_back({.code = {.opcode = shps}, .target = start});
      code.lines.push_back({.code = {.opcode = getone}, .target = start, .divergent = true});
      Layout(code, *preamble, wave_size, code.labels.add(0)).run();
      code.lines.push_back({{.opcode = shpe, .sy = true, .ss = true}});
      code.labels[start] = code.lines.size();
      for (Line& line : code.lines)
         line.unconditional = false;
   }
   Layout(code, body, wave_size, code.labels.add(0)).run();
   code.lines.push_back({{.opcode = end}});

   for (const Line& line : code.lines) {
      if (line.target)
         code.lines[code.labels[line.target]].is_target = true;
   }
   for (const Input& input : body.inputs) {
      if (input.kind != Input::Kind::Prefetch)
         continue;
      Extent& written = code.prefetched.emplace_back(masked_extent(body, input.values));
      written.skipped = ~input.prefetch.mask;
   }
   for (const Result& result : body.results)
      code.outputs.push_back(masked_extent(body, result.values));
   mark_last_fetch(body, code.lines);
   mark_last_indexing(code.lines);
   return code;
}

} // namespace halfpipe::adreno
