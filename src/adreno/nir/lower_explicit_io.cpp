// Every deref becomes an Address, kept beside the IR while the walk goes on, and each instruction
// that takes one is rebuilt on that address. Only a pointer that reaches a phi, a select, memory
// or arithmetic is packed into a 64-bit value.

#include "adreno/nir/lower.h"
#include "adreno/nir/place_variables.h"
#include "adreno/nir/split_access.h"
#include "compiler/nir/derefs.h"
#include "util/error.h"

namespace halfpipe::nir {
namespace {

class AddressLowering {
public:
   AddressLowering(Shader& shader, std::span<const DescriptorSlot> descriptors, bool robust,
                   const isa::GpuInfo& gpu, uint32_t registers)
      : shader_(shader), gpu_(gpu), placement_(place_variables(shader, descriptors, registers)),
        addresses_(placement_, robust), robust_(robust)
   {
   }

   bool run()
   {
      Rewriter rewriter(shader_);
      for (const BlockId block : all_blocks(shader_)) {
         rewriter.rewrite_block(
            block, [&](Builder& b, Value value, Instr& instr) { return lower(b, value, instr); });
         pack_phi_sources(rewriter.builder);
      }
      return rewriter.finish();
   }

private:
   bool is_deref(Value value) const
   {
      return shader_[value].bit_size == 64 && shader_[value].is(Trait::Deref);
   }

   Rewritten lower(Builder& b, Value value, Instr& instr)
   {
      const bool is_access = instr.op == Op::load_deref || instr.op == Op::store_deref ||
                             instr.op == Op::deref_atomic || instr.op == Op::deref_array_length;
      for (unsigned i = is_access || instr.is(Trait::Deref); i < instr.num_sources; ++i) {
         if (is_deref(instr.source(i)))
            instr.source(i) = operand_for(b, instr, i);
      }
      if (instr.is(Trait::Deref)) {
         addresses_.add(b, value, instr);
         return Rewritten::removed();
      }
      if (!is_access)
         return {};

      Values results = access(b, instr);
      return results.empty() ? Rewritten::removed() : Rewritten(std::move(results));
   }

   Value operand_for(Builder& b, Instr& user, unsigned source)
   {
      if (interpolates(user.op))
         fail("only an input can be interpolated");
      const Address& address = addresses_[user.source(source)];
      if (address.space != Space::Image)
         return to_pointer(b, address);
      if (user.is_alu() || user.op == Op::store_deref)
         unsupported("a variable pointer to an image or a sampler");
      if (user.has_index(Index::access))
         user.set_access(user.access() | address.access);

      b.flags = {};
      const bool is_sampler = user.is(Trait::Texture) && source == 1;
      const Value entry = b.iadd(address.handle, b.imm(is_sampler && address.has_sampler_after));
      return b.descriptor(entry, {address.table});
   }

   void pack_phi_sources(Builder& b)
   {
      for (const BlockId successor : successors(shader_, b.block())) {
         for (const Value phi : shader_[successor].phis) {
            if (shader_[phi].bit_size != 64)
               continue;
            const Value source = phi_source(shader_, phi, b.block());
            if (is_deref(source))
               phi_source(shader_, phi, b.block()) = to_pointer(b, addresses_[source]);
         }
      }
   }

   Values access(Builder& b, const Instr& instr)
   {
      const Address& address = addresses_[instr.source(0)];
      if (address.space == Space::Image)
         fail("an image or a sampler cannot be loaded or stored like memory");
      if (address.space != Space::Ubo && address.space != Space::Ssbo)
         return access_with(b, instr, {});
      b.flags = {};
      if (address.table != Address::unknown_table)
         return access_with(b, instr, b.descriptor(address.handle, {address.table}));
      return access_any_table(b, instr, std::max(placement_.escaping_tables, 1U));
   }

   /// An instruction names one descriptor table. If a pointer may lead into several, this builds a
   /// branch for each.
   Values access_any_table(Builder& b, const Instr& instr, uint32_t tables)
   {
      const Value handle = addresses_[instr.source(0)].handle;
      const uint32_t table = std::countr_zero(tables);
      const auto access_here = [&] {
         return access_with(b, instr, b.descriptor(entry_of_handle(b, handle), {table}));
      };
      if (std::has_single_bit(tables))
         return access_here();

      const ConstructId branch = b.push_if(b.ieq(table_of_handle(b, handle), b.imm(table)));
      Values results = access_here();
      b.push_else(branch);
      const Values others = access_any_table(b, instr, tables & (tables - 1));
      b.pop(branch);
      for (unsigned i = 0; i < results.size(); ++i)
         results[i] = b.phi(results[i], others[i]);
      return results;
   }

   Values access_with(Builder& b, const Instr& instr, Value descriptor)
   {
      Address address = addresses_[instr.source(0)];
      const Type& type = shader_.types[b[instr.source(0)].type()];
      if (instr.op == Op::deref_array_length)
         return {array_length(b, address, descriptor, type)};

      if (robust_ && address.is_computed)
         keep_in_memory(b, address, type);
      address.access |= instr.access();
      b.flags = instr.flags;
      MemoryAccess memory(b, address, descriptor);
      if (instr.op == Op::load_deref)
         return memory.load(type);
      if (instr.op == Op::deref_atomic)
         return {memory.atomic(instr.atomic(), instr.source(1), instr.source(2))};
      memory.store(type, instr.variadic_sources());
      return {};
   }

   /// Nothing in the hardware bounds shared or scratch memory. The size of a kernel's shared
   /// memory is not known until its arguments are.
   void keep_in_memory(Builder& b, Address& address, const Type& type) const
   {
      const ShaderInfo& info = shader_.info;
      const bool is_shared = address.space == Space::Shared && !info.is_kernel;
      if (!is_shared && address.space != Space::Scratch)
         return;
      const uint32_t size = is_shared ? info.shared_bytes : info.scratch_bytes;
      b.flags = {};
      confine(b, address, size - std::min(size, bytes_spanned(type)));
   }

   Value array_length(Builder& b, Address address, Value descriptor, const Type& array) const
   {
      if (address.space != Space::Ssbo)
         unsupported("the length of an array outside a storage buffer");
      // The size is rounded up to whole elements, which would add to an array of smaller things.
      if (!gpu_.has_8bit_storage && array.stride < buffer_element_bytes(shader_)) {
         unsupported(
            "the length of an array with a stride of {}: the {} measures a buffer in steps "
            "of {} bytes, so pass the length as a uniform",
            array.stride, gpu_.product_name, buffer_element_bytes(shader_));
      }
      fold_base(b, address);
      const Value size = b.ssbo_size(descriptor);
      const bool at_start = b.shader.as_constant(address.offset) == 0;
      return b.udiv(at_start ? size : b.usub_sat(size, address.offset), b.imm(array.stride));
   }

   Shader& shader_;
   const isa::GpuInfo& gpu_;
   Placement placement_;
   AddressBuilder addresses_;
   bool robust_;
};

} // namespace

bool lower_explicit_io(Shader& shader, std::span<const DescriptorSlot> descriptors,
                       const PipelineKey& key, const isa::GpuInfo& gpu, uint32_t registers)
{
   const bool progress =
      AddressLowering(shader, descriptors, key.robust_buffer_access, gpu, registers).run();
   for (Variable& variable : shader.variables)
      variable.removed = true;
   return progress;
}

} // namespace halfpipe::nir
