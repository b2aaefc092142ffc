// Our code finds its buffers in bindless tables, and has a driver fill its constants. Computerator
// has four bound buffers, no textures, and constants that the file spells out. So these change:
//
//    ldib.b...imm.base1 r0.x, r1.x, 5       ldib.b...imm r0.x, r1.x, 0    (any buffer access)
//    isam.v.base0 (u32)(xy)r0.x, r1.x, t#2  ldib.b...2.imm r0.x, r1.x, 1
//    stsc.u32 c[0], 0, 4                    nop, and @const(c0.x)
//    ldc.1.k.imm c[a1.x], 0, 1              nop, and @numwg(c4.x)         (driver values)
//
// Each word is replaced by one word with the same flags, and ldib is awaited as isam is. So the
// registers, the branches and the schedule stay the compiler's.

#include "adreno/isa/decode.h"
#include "adreno/isa/encode.h"
#include "adreno/isa/opcode_info.h"
#include "execution/computerator/job.h"
#include "execution/simulator/opcodes.h"
#include "util/bits.h"
#include "util/error.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <set>

namespace halfpipe::computerator {
namespace {

using enum isa::Opcode;
using isa::Instruction;
using isa::Operand;
using sim::is_one_of;
using Source = ConstantLoad::Source;

/// A shader does not say how long its buffers are. Past the end, loads give 0 and stores do
/// nothing.
constexpr uint32_t default_buffer_words = 256;
/// Computerator's parser holds all values of a buffer on its stack, which overflows near 5,000.
constexpr uint32_t max_listed_words = 4096;

[[noreturn]] void lacks(std::string_view what)
{
   unsupported("computerator has no {}", what);
}

/// Where the compiled code looks for a buffer.
struct Place {
   BufferKind kind = BufferKind::Storage;
   bool bindless = true;
   uint32_t table = 0;
   uint32_t entry = 0;

   friend auto operator<=>(const Place&, const Place&) = default;
};

constexpr Place driver_values_place = {BufferKind::Uniform, false, 0, driver_values_buffer};

constexpr uint32_t storage_table = 0;
constexpr uint32_t other_table = 1;

bool is_storage_buffer(const DescriptorSlot& slot)
{
   return is_one_of(slot.binding.type, DescriptorType::StorageBuffer,
                    DescriptorType::DynamicStorageBuffer);
}

bool is_uniform_access(const Instruction& in)
{
   return is_one_of(in.opcode, ldc, ldc_k);
}

bool is_storage_access(const Instruction& in)
{
   return is_one_of(in.opcode, ldib_b, stib_b, resinfo_b) || sim::is_buffer_atomic(in.opcode);
}

/// As every atomic does, even where the index is fixed.
bool has_index_register(const Instruction& in)
{
   return in.index_mode != isa::IndexMode::Immediate;
}

/// Nothing for an instruction that takes no buffer, or has the index in a register.
std::optional<Place> place_of(const Instruction& in)
{
   if ((!is_uniform_access(in) && !is_storage_access(in)) || has_index_register(in))
      return std::nullopt;
   return Place{is_uniform_access(in) ? BufferKind::Uniform : BufferKind::Storage, in.bindless,
                in.table, static_cast<uint32_t>(in.src[2].value)};
}

/// Keeps only the flags that wait and that rejoin.
Instruction replacement_for(const Instruction& in, isa::Opcode opcode)
{
   return {.opcode = opcode, .sy = in.sy, .ss = in.ss, .jp = in.jp};
}

bool is_cross_lane(isa::Opcode op)
{
   return is_one_of(op, movmsk, movs, getfiberid, getlast, getone, bany, ball, brcst_active,
                    quad_shuffle_brcst, quad_shuffle_horiz, quad_shuffle_vert, quad_shuffle_diag,
                    shfl_xor, shfl_up, shfl_down, shfl_rup, shfl_rdown, dsx, dsy, dsxpp_1, dsypp_1);
}

/// Whether its result depends on which invocations share a wave.
bool sees_wave(const Instruction& in)
{
   const Operand& source = in.src[0];
   const bool reads_first_fiber = in.dst.is_shared() && source.kind == Operand::Kind::Register &&
                                  source.value < isa::reg::first_shared;
   return reads_first_fiber || is_cross_lane(in.opcode);
}

class JobMaker {
public:
   explicit JobMaker(const CompiledPipeline& pipeline)
      : slots_(pipeline.descriptors), program_(pipeline.programs.front()),
        gpu_(isa::gpu_info(pipeline.gpu)), job_{.gpu = pipeline.gpu, .program = program_}
   {
   }

   Job run()
   {
      check_launch();
      decode();
      for (const ConstantLoad& load : program_.constant_loads)
         add_constants(load);
      for (size_t index = 0; index < code_.size(); ++index)
         adapt(index);
      // A uniform buffer that is only copied need not take one of the few places.
      if (places().size() > max_buffers) {
         for (size_t index = 0; index < code_.size(); ++index)
            fold_copy(index);
      }
      bind_buffers();
      encode();
      check_wave_size();
      return std::move(job_);
   }

private:
   void check_launch() const
   {
      if (program_.stage != Stage::Compute)
         lacks("stage but compute");
      if (program_.is_kernel)
         lacks("way to pass the arguments of an OpenCL kernel");
      if (!program_.workgroup_size[0])
         lacks("variable workgroup size");
      if (std::ranges::count(program_.preloads, Preload::Kind::LocalIndex, &Preload::kind))
         lacks("preloaded local index");
   }

   void decode()
   {
      for (const uint64_t word : program_.code) {
         const std::optional<Instruction> in = isa::decode(word, gpu_.generation);
         assert(in);
         code_.push_back(in.value_or(Instruction{}));
         if (code_.back().opcode == end)
            break;
      }
   }

   void encode()
   {
      Program& program = job_.program;
      program.code = isa::encode_program(code_, gpu_.generation);
      program.code.resize(code_.size());
      program.constant_loads.clear();
      program.immediates.clear();
      program.constant_data.clear();
   }

   const DescriptorSlot& slot_at(uint32_t table, uint32_t entry) const
   {
      const auto found = std::ranges::find_if(slots_, [&](const DescriptorSlot& slot) {
         return slot.table == table && entry - slot.first < slot.binding.count * slot.stride;
      });
      assert(found != slots_.end());
      return *found;
   }

   std::string binding_name(uint32_t table, uint32_t entry) const
   {
      const DescriptorSlot& slot = slot_at(table, entry);
      std::string name = fmt::format("set {}, binding {}", slot.binding.set, slot.binding.binding);
      if (slot.binding.count > 1)
         name += fmt::format(", element {}", (entry - slot.first) / slot.stride);
      return name;
   }

   /// A word of the shader's tables, or 0 past their end.
   uint32_t constant_data_word(size_t offset) const
   {
      const std::vector<uint8_t>& data = program_.constant_data;
      uint32_t word = 0;
      if (offset < data.size())
         std::memcpy(&word, &data[offset], std::min(sizeof(word), data.size() - offset));
      return word;
   }

   /// What the user must supply is 0. So are the base groups.
   uint32_t word_of(Source source, uint32_t offset) const
   {
      const uint32_t index = offset / 4;
      switch (source) {
      case Source::ConstantData: return constant_data_word(offset);
      case Source::Immediates:
         return index < program_.immediates.size() ? program_.immediates[index] : 0;
      case Source::DriverValues:
      case Source::PushConstants:
      case Source::UniformBuffer: break;
      }
      return 0;
   }

   std::string comment_on(const ConstantLoad& load, uint32_t offset) const
   {
      if (load.source == Source::PushConstants)
         return fmt::format("push constants, byte {}", offset);
      if (load.source == Source::UniformBuffer)
         return fmt::format("{}, byte {}", binding_name(load.table, load.entry), offset);
      return {};
   }

   void add_constants(const ConstantLoad& load)
   {
      static_assert(static_cast<int>(DriverValue::GroupCountX) == 0);
      if (load.source == Source::DriverValues && load.offset == 0)
         job_.group_counts = load.first_word / 4;
      for (uint32_t word = 0; word < load.words; word += 4) {
         Constant& constant = job_.constants[(load.first_word + word) / 4];
         constant.comment = comment_on(load, load.offset + 4 * word);
         for (uint32_t i = 0; i < 4; ++i)
            constant.words[i] = word_of(load.source, load.offset + 4 * (word + i));
      }
   }

   /// The immediate that a1.x holds at an instruction, if it was set since the last join.
   std::optional<uint32_t> a1_at(size_t index) const
   {
      while (index > 0 && !code_[index].jp) {
         const Instruction& in = code_[--index];
         if (in.dst.kind != Operand::Kind::Register || in.dst.value != isa::reg::a1)
            continue;
         if (in.opcode == mova1 && in.src[0].kind == Operand::Kind::Immediate)
            return in.src[0].value;
         break;
      }
      return std::nullopt;
   }

   /// Turns an ldc.k between fixed places into constants of the file.
   void fold_copy(size_t index)
   {
      Instruction& in = code_[index];
      if (in.opcode != ldc_k || in.src[0].kind != Operand::Kind::Immediate)
         return;
      const std::optional<uint32_t> first_word = a1_at(index);
      if (!first_word)
         return;
      const auto entry = static_cast<uint32_t>(in.src[2].value);
      const Source source = in.bindless                     ? Source::UniformBuffer
                            : entry == driver_values_buffer ? Source::DriverValues
                                                            : Source::ConstantData;
      add_constants({.source = source,
                     .table = in.table,
                     .entry = entry,
                     .offset = 16 * static_cast<uint32_t>(in.src[0].value),
                     .first_word = *first_word,
                     .words = 4U * in.count});
      in = replacement_for(in, nop);
   }

   void fold_push_constants(Instruction& in)
   {
      add_constants({.source = Source::PushConstants,
                     .offset = 4 * static_cast<uint32_t>(in.offset),
                     .first_word = static_cast<uint32_t>(in.dst.value),
                     .words = in.count});
      in = replacement_for(in, nop);
   }

   /// The ldib that reads what an isam.v reads through the texture cache.
   Instruction as_uncached_load(const Instruction& in, bool has_aliases) const
   {
      const int skipped = std::countr_zero(in.mask);
      const int count = std::popcount(in.mask);
      if (has_aliases || in.a1 || unsigned{in.mask} >> skipped != bit_mask(count) ||
          in.offset + skipped > gpu_.max_image_offset)
         lacks("texture cache, and no ldib can do what an isam of this shader does");

      Instruction load = replacement_for(in, ldib_b);
      load.type = in.type;
      load.bindless = in.bindless;
      load.table = in.table;
      load.dimensions = 1;
      load.count = count;
      load.offset = in.offset + skipped;
      load.dst = Operand::reg(in.dst.value + skipped, in.dst.half);
      load.src[0] = Operand::reg(in.src[0].value);
      load.index_mode = in.index_mode;
      load.src[2] =
         has_index_register(in) ? Operand::reg(in.src[2].value) : Operand::immediate(in.texture);
      return load;
   }

   /// Computerator's storage buffers have the 32-bit format.
   void check_storage_access(const Instruction& in) const
   {
      if (in.table != storage_table)
         lacks("images or texel buffers");
      if (in.opcode == resinfo_b) {
         if (gpu_.has_16bit_storage && in.dst.value != isa::reg::discard)
            lacks("buffers of 16-bit format, in whose elements this GPU's code counts a length");
      } else if (in.typed || isa::is_half(in.type) || in.type == isa::Type::U64) {
         lacks("8-, 16- or 64-bit access to storage buffers");
      }
   }

   void adapt(size_t index)
   {
      Instruction& in = code_[index];
      if (in.opcode == stsc)
         fold_push_constants(in);
      if (in.opcode == isam && in.vector)
         in = as_uncached_load(in, index > 0 && code_[index - 1].opcode == alias_tex);
      if (isa::info(in.opcode).has_texture)
         lacks("textures");
      if (sim::has_global_address(in.opcode))
         lacks("way to put a device address in a buffer or a push constant");

      if (is_uniform_access(in) && has_index_register(in))
         lacks("arrays of uniform buffers");
      if (is_storage_access(in))
         check_storage_access(in);
      if (place_of(in) == driver_values_place)
         fold_copy(index);
   }

   /// An index in a register cannot be renumbered, so with one every storage buffer keeps its
   /// entry.
   std::set<Place> places() const
   {
      std::set<Place> used;
      bool keeps_entries = false;
      for (const Instruction& in : code_) {
         if (const std::optional<Place> place = place_of(in))
            used.insert(*place);
         keeps_entries |= is_storage_access(in) && has_index_register(in);
      }
      for (const DescriptorSlot& slot : slots_) {
         if (!keeps_entries || !is_storage_buffer(slot))
            continue;
         for (uint32_t element = 0; element < slot.binding.count; ++element)
            used.insert({.table = storage_table, .entry = slot.first + element});
      }
      return used;
   }

   Buffer buffer_for(const Place& place) const
   {
      if (place.bindless)
         return {place.kind, default_buffer_words, {}, binding_name(place.table, place.entry)};
      if (place == driver_values_place)
         lacks("buffer of driver values");
      Buffer tables = {place.kind,
                       div_round_up(program_.constant_data.size(), 4),
                       {},
                       "the shader's constant data"};
      if (tables.words > max_listed_words)
         lacks(fmt::format("room for more than {} words of constant data", max_listed_words));
      for (size_t word = 0; word < tables.words; ++word)
         tables.contents.push_back(constant_data_word(4 * word));
      return tables;
   }

   void bind_buffers()
   {
      const std::set<Place> used = places();
      if (used.size() > max_buffers)
         unsupported("computerator has {} buffers, and this needs {}", max_buffers, used.size());
      std::map<Place, int32_t> entries;
      for (const Place& place : used) {
         entries[place] =
            static_cast<int32_t>(std::ranges::count(job_.buffers, place.kind, &Buffer::kind));
         job_.buffers.push_back(buffer_for(place));
      }
      for (Instruction& in : code_) {
         if (const std::optional<Place> place = place_of(in))
            in.src[2].value = entries[*place];
         in.bindless = false;
         in.table = 0;
      }
   }

   /// Most code is right at either wave size.
   void check_wave_size()
   {
      const auto preamble_end = std::ranges::find(code_, shpe, &Instruction::opcode);
      const std::span body(preamble_end == code_.end() ? code_.begin() : preamble_end, code_.end());
      const bool can_tell = std::ranges::any_of(body, sees_wave);
      const uint32_t size = job_.program.wave_size = wave_size_of(job_);
      if (can_tell && program_.tiled_workgroup)
         lacks("tiled workgroups");
      if (size == program_.wave_size)
         return;
      if (can_tell)
         throw OtherWaveSize(size, "which its subgroup operations are not compiled for");
      const std::array<uint32_t, 3>& workgroup = program_.workgroup_size;
      if (std::ranges::count(body, bar, &Instruction::opcode) &&
          (program_.footprint > isa::max_footprint_with_barrier(gpu_, workgroup, size) ||
           program_.branch_stack > isa::max_branch_stack_with_barrier(gpu_, workgroup, size)))
         throw OtherWaveSize(size, "in which its barrier would hang");
   }

   const std::vector<DescriptorSlot>& slots_;
   const Program& program_;
   const isa::GpuInfo& gpu_;
   std::vector<Instruction> code_;
   Job job_;
};

} // namespace

void place_descriptors(std::span<DescriptorSlot> slots)
{
   std::array<uint32_t, 2> entries{};
   for (DescriptorSlot& slot : slots) {
      slot.table = is_storage_buffer(slot) ? storage_table : other_table;
      // A storage buffer's second descriptor serves only accesses that make_job refuses.
      if (is_storage_buffer(slot))
         slot.stride = 1;
      slot.first = entries[slot.table];
      entries[slot.table] += slot.binding.count * slot.stride;
   }
}

Job make_job(const CompiledPipeline& pipeline)
{
   return JobMaker(pipeline).run();
}

} // namespace halfpipe::computerator
