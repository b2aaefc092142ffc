// The state of instruction selection. Each file of this folder implements one topic of it.
//
// Selection walks the IR once, in order, and maps each value to a Source (emitter.h). It folds
// backwards: an instruction looks at the definitions of its sources, and may absorb them. What it
// absorbs has already been emitted, and is left for dead code elimination.

#pragma once

#include "adreno/compiler/select/emitter.h"
#include "adreno/compiler/select/select.h"
#include "compiler/nir/analysis/divergence.h"
#include "compiler/nir/analysis/use_counts.h"
#include "compiler/nir/tex.h"
#include "util/bit_set.h"

namespace halfpipe::adreno {

// Predicates are not allocated. A block's branch has p0.x and p0.y. Kills take p0.z and p0.w in
// turn, so that two can overlap, and subgroup operations take p0.z.
constexpr int branch_predicate = 0;
constexpr int kill_predicate = 2;
constexpr int subgroup_predicate = 2;

using Sources = SmallVector<Source, 4>;

isa::Type machine_type(nir::BaseType base, bool half);

class Selector {
public:
   Selector(const nir::Shader& shader, ConstantFile& constants, const SelectOptions& options,
            Program& program);

   Function run(nir::FunctionId function);

private:
   /// An entry of a descriptor table, or of the bound table of uniform buffers.
   struct Descriptor {
      Source entry;
      uint8_t table = 0;
      bool bindless = true;
      bool divergent = false;
   };

   /// Where an indexed array lives.
   struct ArrayStorage {
      uint32_t length = 0;
      bool half = false;
      std::optional<uint32_t> private_offset;
      BlockId first_block; ///< Where it starts to live.
      std::vector<BlockId> accessed_in;
      /// What each element was last seen to hold. It saves loads, within the block `known_in` only.
      std::vector<Source> known;
      BlockId known_in;
   };

   // select.cpp: control flow, and the values of the IR.
   void add_blocks(nir::FunctionId function);
   void select_block(nir::BlockId block);
   void select_instr(nir::Value value, const nir::Instr& instr);
   void select_branch(nir::ConstructId branch);
   void select_phi_sources(nir::BlockId block);
   void select_kill(const nir::Instr& instr);
   Source source(nir::Value value) const;
   Source source(const nir::Instr& instr, unsigned i) const { return source(instr.source(i)); }
   Sources sources(std::span<const nir::Value> values) const;
   void define(nir::Value value, Source source);
   void define(nir::Value value, std::span<const Source> components);
   void define(nir::Value value, const Vector& vector);
   /// The value's definition, if it has this opcode and the value has only one use.
   const nir::Instr* single_use_def(nir::Value value, nir::Op op) const;
   const nir::Divergence& divergence();
   [[noreturn]] void refuse(const nir::Instr& instr) const;

   // alu.cpp
   Source select_alu(const nir::Instr& instr);
   Source select_add(const nir::Instr& instr);
   std::optional<Source> select_sum_of_three(const nir::Instr& instr);
   Source select_bitwise(const nir::Instr& instr, Opcode opcode);
   std::optional<Source> select_mask_and_shift(const nir::Instr& instr);
   std::optional<Source> select_shift_and_mask(const nir::Instr& instr, Opcode opcode);
   Source select_logic(nir::Op op, Source a, Source b);
   Source select_select(const nir::Instr& instr);
   Source select_conversion(const nir::Instr& instr);
   Source integer_to_integer(Source value, unsigned from, unsigned to, bool is_signed);

   // dot_product.cpp
   Source select_dot_product(const nir::Instr& dot, Source accumulator);
   Source select_saturating_add(const nir::Instr& instr);

   // address.cpp
   Descriptor descriptor(nir::Value value);
   Descriptor byte_descriptor(nir::Value value);
   void set_descriptor(Draft& draft, const Descriptor& descriptor);
   Source scaled_offset(nir::Value offset, unsigned shift, bool half = false);
   Source scale(nir::Value offset, unsigned shift, bool half);
   Source add_constant(Source value, uint32_t constant);
   void set_offset_address(Draft& draft, Source base, uint32_t offset, int min, int max);
   void set_global_address(Draft& draft, const nir::Instr& instr, bool takes_offset);

   // uniforms.cpp
   void select_uniform_load(nir::Value value, const nir::Instr& load);
   Sources aligned_words(const nir::Instr& load, uint32_t first_word, unsigned count);
   Source word_at(const nir::Instr& load, Source address);
   Source relative_constant(Source index, int32_t word);
   Vector load_from_buffer(const nir::Instr& load, Source vec4, unsigned first, unsigned count);
   Source select_load_preamble(const nir::Instr& load);
   void select_store_preamble(const nir::Instr& store);
   void flush_preamble_stores();

   // memory.cpp
   void select_access(nir::Value value, const nir::Instr& instr);
   void select_byte_access(nir::Value value, const nir::Instr& instr);
   void set_address(Draft& draft, const nir::Instr& instr, unsigned bit_size, unsigned element = 0);
   bool may_use_texture_cache(nir::Value load);
   void select_cached_load(nir::Value value, const nir::Instr& load);
   void select_atomic(nir::Value value, const nir::Instr& instr);
   void select_image_access(nir::Value value, const nir::Instr& instr);
   void select_cached_texel(nir::Value value, const nir::Instr& load);
   void set_image_address(Draft& draft, const nir::Instr& instr);
   void select_size_query(nir::Value value, const nir::Instr& instr);
   const Instr* last_access(bool skips_bars) const;
   void select_barrier(const nir::Instr& instr);

   // arrays.cpp
   void place_arrays();
   Source access_array(uint32_t array, nir::Value index, uint32_t base,
                       std::optional<Source> stored);
   void reserve_array_registers();

   // texture.cpp
   void select_texture(nir::Value value, const nir::Instr& instr);
   bool select_prefetch(nir::Value value, const nir::Tex& tex);
   void select_texture_query(nir::Value value, const nir::Tex& tex);
   void set_texture_operands(Draft& draft, const nir::Tex& tex);
   void set_texture_descriptors(Draft& draft, const nir::Tex& tex);

   // io.cpp
   Value preloaded(Preload::Kind kind, unsigned component = 0);
   Source select_system_value(const nir::Instr& instr);
   Source select_local_index();
   Source select_attribute(const nir::Instr& load);
   Source select_varying(const nir::Instr& load);
   bool alias_color(uint32_t component, const Source& value);
   void select_outputs();
   void track_demotes();

   // subgroup.cpp
   Source select_subgroup_op(const nir::Instr& instr);
   void set_broadcast(Draft& draft, const nir::Instr& instr);
   void select_ballot(nir::Value value, const nir::Instr& instr);
   void select_sample_offset(nir::Value value, const nir::Instr& instr);
   void need_helpers(Program::Helpers helpers);

   const nir::Shader& shader_;
   const SelectOptions& options_;
   const isa::GpuInfo& gpu_;
   Program& program_;
   Function function_;
   Emitter e_;
   nir::UseCounts uses_;
   std::optional<nir::Divergence> divergence_;
   std::optional<BitSet> after_writes_;

   std::vector<nir::BlockId> order_;
   IdVector<nir::BlockId, BlockId> blocks_;
   IdVector<BlockId, InstrId> branches_; ///< Kept apart while blocks may still grow.
   nir::BlockId current_;
   BlockId last_loop_end_;

   /// For a value with several results, `bits` is the index of the first in `components_`.
   IdVector<nir::Value, Source> sources_;
   std::vector<Source> components_;

   struct Scaled {
      nir::Value offset;
      unsigned shift = 0;
      Source result;
   };
   std::vector<Scaled> scaled_; ///< The latest results of scaled_offset() in this block.

   /// Results of the preamble for the next stc, and the word of the constant file where they begin.
   Vector pending_stores_;
   uint32_t pending_stores_word_ = 0;

   std::vector<ArrayStorage> arrays_;
   std::optional<uint32_t>
      helper_array_; ///< One element: whether the invocation is a helper by now.
   std::vector<const nir::Instr*> outputs_;
   unsigned kills_ = 0;
   unsigned prefetches_ = 0;
};

} // namespace halfpipe::adreno
