// From SPIR-V's pointers and handles to derefs, and whole values to and from memory.

#pragma once

#include "compiler/spirv/context.h"

namespace halfpipe::spirv {

/// Whether a value is an aggregate so large that it moves by copy_deref.
bool moves_whole(const Type& type);

/// Where a pointer of some type points.
struct Space {
   nir::Mode mode;
   Layout layout;
};
Space space_of(Context& c, const Type& pointer);

/// Whether a pointer of this type is a number, which may be cast to another type.
bool is_physical(const Context& c, const Type& pointer);
/// Throws unless the memory that the pointer leads into has addresses to step over or compare.
void require_addresses(Context& c, const Type& pointer);

/// A deref of the pointer's own type, which is a cast if the pointer is not one already.
/// The cast promises `alignment`, or with 0, the type's own.
Value deref_of(Context& c, const Operand& pointer, uint32_t alignment = 0);
/// A deref of an object that is laid out as OpenCL C says.
Value cast_to(Context& c, Value pointer, const Type& pointee, nir::Mode mode);
/// A deref of an image or a sampler. `part` is 1 for the sampler of a sampled image.
Value handle_of(Context& c, const Operand& handle, unsigned part = 0);

/// These two are from the optional memory operands at `i`. The alignment is 0 if they give none.
nir::Access access_operands(const Context& c, uint32_t i);
uint32_t alignment_operand(const Context& c, uint32_t i);

/// Adds a variable that holds a `type`, with all the bytes and the alignment that OpenCL C gives
/// it.
nir::VariableId declare(Context& c, nir::Variable variable, const Type& type);
nir::TypeId temporary_type(Context& c, const Type& type);
/// A new variable of the current function.
Value temporary(Context& c, const Type& type, std::string_view name,
                const Decorations& decorations = {});

void load_scalars(Context& c, Value deref, const Type& type, nir::Access access, ScalarList& out);
void store_scalars(Context& c, Value deref, const Type& type, nir::Access access, Scalars scalars);
/// A value as it is at this moment.
Operand load(Context& c, const Operand& pointer, nir::Access access = {}, uint32_t alignment = 0);
/// The same from memory that does not change while the value is in use.
Operand load_stable(Context& c, Value deref, const Type& type);
/// Throws if the deref leads into memory that can only be read.
void require_writable(const Context& c, Value deref);
void store(Context& c, Value deref, Operand& value, nir::Access access = {});
/// Stores through operand `i`, which must point to such scalars.
void store_through_arg(Context& c, uint32_t i, Scalars scalars);

/// The bits of each scalar of a constant.
std::vector<uint64_t> initializer_of(Context& c, const Operand& constant);

} // namespace halfpipe::spirv
