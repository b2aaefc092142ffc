// The walk over blocks and instructions, and control flow.

#include "adreno/compiler/select/selector.h"
#include "adreno/compiler/stages.h"
#include "compiler/nir/control_flow.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using nir::Op;

/// Booleans and bytes live in half registers too.
bool is_half(const nir::Instr& instr)
{
   return instr.bit_size < 32;
}

void set_predicate(Draft& draft, unsigned slot, Predicate predicate)
{
   draft.sources[slot] = {predicate.value};
   draft.code.src[slot].neg = predicate.inverted;
}

/// Whether the scalar ALU has the instruction, and an early preamble may hold it. That preamble
/// runs even if no invocation does, so it must not compute the index of a descriptor.
bool is_scalar(const Instr& instr)
{
   using enum Opcode;
   const Opcode op = instr.code.opcode;
   if (instr.macro != Macro::None || instr.is_varying_fetch())
      return false;
   switch (instr.info().category) {
   case isa::cat::move: return op == mov || op == cov || op == mova1;
   case isa::cat::alu2:
   case isa::cat::special_function: return true;
   case isa::cat::alu3: return op == sel_b16 || op == sel_b32 || is_shift_and_mask(op);
   default: return op == stc || (op == ldc && instr.code.index_mode == isa::IndexMode::Immediate);
   }
}

} // namespace

Selector::Selector(const nir::Shader& shader, ConstantFile& constants, const SelectOptions& options,
                   Program& program)
   : shader_(shader), options_(options), gpu_(options.gpu), program_(program),
     e_(function_, constants, options.gpu), blocks_(shader.blocks.size()),
     sources_(shader.num_values())
{
   function_.is_scalar = options.scalar;
}

Function Selector::run(nir::FunctionId function)
{
   function_.private_bytes = function == shader_.entry_point ? shader_.info.scratch_bytes : 0;
   uses_ = nir::count_uses(shader_, function);
   add_blocks(function);
   if (function == shader_.entry_point && !shader_.arrays.empty())
      place_arrays();
   e_.move_to(function_.first_block());
   track_demotes();
   for (const nir::BlockId block : order_)
      select_block(block);
   select_outputs();
   reserve_array_registers();
   for (const BlockId block : function_.blocks.keys()) {
      if (branches_[block])
         function_[block].instrs.push_back(branches_[block]);
   }
   function_.is_scalar = options_.scalar && std::ranges::all_of(function_.instrs, is_scalar);
   return std::move(function_);
}

void Selector::add_blocks(nir::FunctionId function)
{
   size_t size = 0;
   for (const nir::BlockId block : nir::blocks_of(shader_, function)) {
      // A function that never ends still needs a last block, for the `end` that nothing reaches.
      if (shader_[block].exit.kind == nir::Exit::Kind::Unreachable &&
          block != nir::last_block(shader_, shader_.functions[function].first))
         continue;
      order_.push_back(block);
      blocks_[block] = function_.blocks.add({});
      function_[blocks_[block]].instrs.reserve(shader_[block].instrs.size());
      size += shader_[block].instrs.size();
   }
   branches_.resize(order_.size());
   // Generous guesses, so that these seldom have to grow.
   function_.instrs.reserve(size + size / 4 + 16);
   function_.values.reserve(size + size / 2 + 32);
   function_.operands.reserve(4 * size + 32);

   // To count the back edges around each block, and the forward edges that bypass it, each edge
   // adds 1 at the first block that it spans and subtracts 1 after the last. Prefix sums give the
   // counts.
   std::vector<int> loop_steps(order_.size() + 1);
   std::vector<int> bypass_steps(order_.size() + 1);
   for (const nir::BlockId from : order_) {
      Block& block = function_[blocks_[from]];
      const uint32_t here = blocks_[from].index;
      for (const nir::BlockId predecessor : shader_[from].predecessors)
         block.predecessors.push_back(blocks_[predecessor]);
      for (const nir::BlockId successor : nir::successors(shader_, from)) {
         const uint32_t there = blocks_[successor].index;
         block.successors.push_back(blocks_[successor]);
         if (there <= here) {
            ++loop_steps[there], --loop_steps[here + 1], ++function_.loops;
            last_loop_end_ = blocks_[from];
         } else {
            ++bypass_steps[here + 1], --bypass_steps[there];
         }
      }
      for (const nir::Value phi : shader_[from].phis) {
         const Value def = function_.add_value(class_of(is_half(shader_[phi])));
         function_[def].block = blocks_[from];
         block.phis.push_back({def, Vector(block.predecessors.size())});
         define(phi, e_.as_source(def));
      }
   }

   int loops = 0;
   int bypasses = 0;
   for (const BlockId id : function_.blocks.keys()) {
      function_[id].loop_depth = loops += loop_steps[id.index];
      bypasses += bypass_steps[id.index];
      function_[id].unconditional = loops == 0 && bypasses == 0;
   }
}

void Selector::select_block(nir::BlockId block)
{
   current_ = block;
   e_.move_to(blocks_[block]);
   scaled_.clear();
   for (const nir::Value value : shader_[block].instrs) {
      const nir::Instr& instr = shader_[value];
      e_.line = instr.position.line;
      if (instr.bit_size > 32)
         refuse(instr);
      if (instr.is_alu())
         define(value, select_alu(instr));
      else
         select_instr(value, instr);
   }
   flush_preamble_stores();
   if (nir::entered_if(shader_, block))
      select_branch(shader_[block].exit.construct);
   else if (function_[e_.block()].successors.size() == 1)
      select_phi_sources(block);
}

void Selector::select_instr(nir::Value value, const nir::Instr& instr)
{
   switch (instr.op) {
   case Op::extract:
      return define(value, components_[sources_[instr.source(0)].bits + instr.component()]);
   case Op::descriptor: return; // Each use reads the descriptor's own source.

   case Op::load_ubo:
   case Op::load_push_constant:
   case Op::load_constant: return select_uniform_load(value, instr);
   case Op::load_preamble: return define(value, select_load_preamble(instr));
   case Op::store_preamble: return select_store_preamble(instr);

   case Op::load_ssbo:
   case Op::load_global:
   case Op::load_shared:
   case Op::load_scratch:
   case Op::store_ssbo:
   case Op::store_global:
   case Op::store_shared:
   case Op::store_scratch: return select_access(value, instr);
   case Op::ssbo_atomic:
   case Op::global_atomic:
   case Op::ssbo_atomic_pair:
   case Op::global_atomic_pair:
   case Op::shared_atomic:
   case Op::image_atomic: return select_atomic(value, instr);
   case Op::image_load:
   case Op::image_store: return select_image_access(value, instr);
   case Op::ssbo_size:
   case Op::image_size: return select_size_query(value, instr);
   case Op::barrier: return select_barrier(instr);
   case Op::load_array:
      return define(value, access_array(instr.array().index, instr.source(0), instr.base(), {}));
   case Op::store_array:
      access_array(instr.array().index, instr.source(0), instr.base(), source(instr, 1));
      return;

   case Op::load_attribute: return define(value, select_attribute(instr));
   case Op::load_barycentric: {
      const auto kind = static_cast<Preload::Kind>(nir::to_word(Preload::Kind::PerspPixel) +
                                                   nir::to_word(instr.barycentric()));
      return define(value, Vector{preloaded(kind, 0), preloaded(kind, 1)});
   }
   case Op::load_interpolated_input:
   case Op::load_flat_input: return define(value, select_varying(instr));
   case Op::store_output: return outputs_.push_back(&instr);
   case Op::demote_if:
   case Op::terminate_if: return select_kill(instr);

   case Op::ballot: return select_ballot(value, instr);
   case Op::load_sample_offset: return select_sample_offset(value, instr);
   default: break;
   }
   if (instr.is(nir::Trait::Texture))
      select_texture(value, instr);
   else if (instr.info().traits.has_any(nir::Trait::Subgroup | nir::Trait::NeedsHelpers))
      define(value, select_subgroup_op(instr));
   else
      define(value, select_system_value(instr));
}

void Selector::select_branch(nir::ConstructId branch)
{
   nir::Value condition = shader_[branch].condition;
   Block& block = function_[e_.block()];
   block.divergent = divergence().has_divergent_condition(branch);
   if (const nir::Instr* negation = single_use_def(condition, Op::inot)) {
      condition = negation->source(0);
      std::swap(block.successors[0], block.successors[1]);
   }

   // A branch can combine two predicates itself.
   const nir::Instr* both = single_use_def(condition, Op::iand);
   const nir::Instr* pair = both ? both : single_use_def(condition, Op::ior);
   if (pair && pair->block != current_)
      pair = nullptr;
   Draft draft(!pair ? Opcode::br : both ? Opcode::braa : Opcode::brao);
   set_predicate(draft, 0,
                 e_.predicate(pair ? source(*pair, 0) : source(condition), branch_predicate));
   if (pair)
      set_predicate(draft, 1, e_.predicate(source(*pair, 1), branch_predicate + 1));
   draft.line = shader_[branch].position.line;
   branches_[e_.block()] = function_.add(draft, e_.block());
}

void Selector::select_phi_sources(nir::BlockId block)
{
   const BlockId successor = function_[blocks_[block]].successors[0];
   const std::vector<nir::Value>& phis = shader_[order_[successor.index]].phis;
   const unsigned edge = phis.empty() ? 0 : function_.edge_index(blocks_[block]);
   for (size_t i = 0; i < phis.size(); ++i) {
      const nir::Instr& phi = shader_[phis[i]];
      Source incoming = source(phi, edge);
      // A binning program must compute the same position as the full one, even from undefined
      // values. So in such a stage they become zero.
      if (incoming.kind == Source::Kind::Undefined && !has_binning_program(shader_.info.stage))
         continue;
      if (phi.bit_size == 1)
         incoming = e_.resize_boolean(incoming, true);
      function_[successor].phis[i].sources[edge] = e_.in_register(incoming);
   }
}

void Selector::select_kill(const nir::Instr& instr)
{
   program_.kills = true;
   Source condition = source(instr, 0);
   if (helper_array_) {
      condition = condition.multi_use();
      const Source before = access_array(*helper_array_, {}, 0, {});
      access_array(*helper_array_, {}, 0,
                   e_.resize_boolean(select_logic(Op::ior, before, condition), true));
   }

   Draft draft(Opcode::kill);
   set_predicate(draft, 0,
                 e_.predicate(condition, kill_predicate + static_cast<int>(kills_++ % 2)));
   draft.writes = Memory::Global | Memory::Varyings;
   // kill does not stop an invocation, so a terminated one must also branch to the end in two
   // cases. It might never leave a later loop, or a subgroup operation that includes helpers might
   // see it.
   const bool may_spin = last_loop_end_ && e_.block() <= last_loop_end_;
   if (instr.op == Op::terminate_if && (may_spin || shader_.info.full_quads)) {
      draft.macro = Macro::KillAndExit;
      draft.writes |= Memory::Invocations;
   }
   e_.emit(draft);
}

Source Selector::source(nir::Value value) const
{
   const nir::Instr& instr = shader_[value];
   if (instr.is_constant())
      return Source::immediate(instr.bits(), is_half(instr));
   if (instr.op == Op::undef)
      return {.half = is_half(instr)};

   // Selection may ask for a boolean twice, and may have changed its width after the first time.
   Source result = sources_[value];
   if (result.single_use && result.is_register())
      result.half = function_.is_half(result.value());
   return result;
}

Sources Selector::sources(std::span<const nir::Value> values) const
{
   Sources result;
   for (const nir::Value value : values)
      result.push_back(source(value));
   return result;
}

void Selector::define(nir::Value value, Source source)
{
   source.single_use = source.single_use && uses_[value] == 1;
   sources_[value] = source;
}

void Selector::define(nir::Value value, std::span<const Source> components)
{
   if (shader_[value].num_components == 1)
      return define(value, components[0]);
   sources_[value].bits = components_.size();
   for (const Source& component : components)
      components_.push_back(component.multi_use());
}

void Selector::define(nir::Value value, const Vector& vector)
{
   Sources components;
   for (const Value component : vector)
      components.push_back(e_.as_source(component));
   define(value, std::span<const Source>(components));
}

const nir::Instr* Selector::single_use_def(nir::Value value, nir::Op op) const
{
   return shader_[value].op == op && uses_[value] == 1 ? &shader_[value] : nullptr;
}

const nir::Divergence& Selector::divergence()
{
   if (!divergence_)
      divergence_.emplace(shader_);
   return *divergence_;
}

void Selector::refuse(const nir::Instr& instr) const
{
   const nir::SourcePosition at = instr.position;
   throw Unsupported(fmt::format("the {} has no instruction for a {}-bit '{}'", gpu_.product_name,
                                 instr.bit_size, instr.info().name),
                     at.file < shader_.files.size() ? shader_.files[at.file] : "", at.line);
}

Function select(const nir::Shader& shader, nir::FunctionId function, ConstantFile& constants,
                const SelectOptions& options, Program& program)
{
   return Selector(shader, constants, options, program).run(function);
}

} // namespace halfpipe::adreno
