#include "execution/simulator/descriptors.h"

namespace halfpipe::sim {
namespace {

using Kind = Descriptor::Kind;

const char* name_of(Kind kind)
{
   switch (kind) {
   case Kind::None: break;
   case Kind::Sampler: return "a sampler";
   case Kind::Image: return "an image";
   case Kind::UniformBuffer: return "a uniform buffer";
   case Kind::StorageBuffer: return "a storage buffer";
   case Kind::ByteBuffer: return "a storage buffer's 8-bit descriptor";
   case Kind::WordBuffer: return "a storage buffer's 32-bit descriptor";
   }
   return "nothing";
}

} // namespace

const DescriptorTable& bindless_table(const Wave& wave, unsigned number)
{
   if (number >= wave.executable.gpu.bindless_tables)
      fault(Cause::OutOfRange, "there is no descriptor table {}", number);
   return wave.resources.bindless[number];
}

uint32_t read_a1(const Wave& wave)
{
   wave.require_defined(a1_cell, 1, Cause::UndefinedAddress);
   return wave.registers.read(a1_cell, 0);
}

DescriptorRef::DescriptorRef(const Wave& wave, const DescriptorTable& table, uint32_t entry)
   : wave_(&wave), table_(&table), entry_(entry)
{
}

DescriptorRef::DescriptorRef(const Wave& wave, const DescriptorTable& table, Cell index,
                             isa::IndexMode mode)
   : wave_(&wave), table_(&table), index_(index),
     defined_(wave.require_defined(index, 1, Cause::UndefinedAddress))
{
   if (mode == isa::IndexMode::Uniform)
      wave.require_uniform(index, "the .uniform index");
}

DescriptorRef DescriptorRef::of_memory_access(const Wave& wave, const Instruction& in)
{
   const Resources& resources = wave.resources;
   const bool uniform_buffer = is_one_of(in.opcode, Opcode::ldc, Opcode::ldc_k);
   const DescriptorTable& table = in.bindless      ? bindless_table(wave, in.table)
                                  : uniform_buffer ? resources.bound_uniform_buffers
                                                   : resources.bound_storage;
   if (in.index_mode == isa::IndexMode::Immediate)
      return {wave, table, static_cast<uint32_t>(in.src[2].value)};
   return {wave, table, cell_of(in.src[2]), in.index_mode};
}

// Of a pair of indices, the texture's is the first if bindless, and the second if not.
DescriptorRef DescriptorRef::of_texture(const Wave& wave, const Instruction& in)
{
   const DescriptorTable& table =
      in.bindless ? bindless_table(wave, in.table) : wave.resources.bound_textures;
   if (in.index_mode == isa::IndexMode::Immediate) {
      // The index in a1.x is the texture's on the 6xx, and the sampler's on the 7xx. Even without a
      // sampler, a program must load it.
      const uint32_t a1 = in.a1 ? read_a1(wave) : 0;
      return {wave, table, in.a1 && !wave.executable.gpu.is_7xx() ? a1 >> 3 : in.texture};
   }
   return {wave, table, cell_of(in.src[2]) + (in.bindless ? 0 : 1), in.index_mode};
}

DescriptorRef DescriptorRef::of_sampler(const Wave& wave, const Instruction& in)
{
   const DescriptorTable& table = in.bindless
                                     ? bindless_table(wave, in.a1 ? read_a1(wave) & 7 : in.table)
                                     : wave.resources.bound_samplers;
   if (in.index_mode == isa::IndexMode::Immediate)
      return {wave, table, in.a1 && wave.executable.gpu.is_7xx() ? read_a1(wave) >> 3 : in.sampler};
   return {wave, table, cell_of(in.src[2]) + (in.bindless ? 1 : 0), in.index_mode};
}

void DescriptorRef::check_in_table(unsigned fiber) const
{
   if (index_ && has_invocation(wave_->registers.undefined(*index_).any(), fiber)) {
      return wave_->complain(Cause::UndefinedAddress,
                             "takes an index from {}, which is undefined in fiber {}",
                             index_->name(), fiber);
   }
   const uint32_t entry = index_ ? wave_->registers.read(*index_, fiber) : entry_;
   if (entry >= table_->size())
      fault(Cause::OutOfRange, "descriptor {} lies outside its table of {}", entry, table_->size());
}

Kind DescriptorRef::kind(unsigned fiber) const
{
   const uint32_t entry = index_ ? wave_->registers.read(*index_, fiber) : entry_;
   return entry < table_->size() ? (*table_)[entry].kind : Kind::None;
}

const Descriptor* DescriptorRef::find(unsigned fiber, Kind kind, Kind other) const
{
   if (index_ && !has_invocation(defined_, fiber))
      return nullptr;
   const uint32_t entry = index_ ? wave_->registers.read(*index_, fiber) : entry_;
   const Kind found = this->kind(fiber);
   if (found == kind || found == other) [[likely]]
      return &(*table_)[entry];
   // An undefined index has had its warning.
   if (index_ && has_invocation(wave_->helpers | wave_->registers.undefined(*index_).any(), fiber))
      return nullptr;
   fault(Cause::OutOfRange, "descriptor {} holds {}, but fiber {} needs {}", entry, name_of(found),
         fiber, name_of(kind));
}

} // namespace halfpipe::sim
