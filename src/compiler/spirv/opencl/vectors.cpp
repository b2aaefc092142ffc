// OpenCL.std's vector loads and stores, selects and shuffles.

#include "compiler/nir/conversions/conversions.h"
#include "compiler/spirv/formulas.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/pointers.h"

#include <bit>

namespace halfpipe::spirv {
namespace {

using namespace OpenCLLIB;

enum class Packing : uint8_t {
   Tight,   ///< Aligned only to a scalar.
   Aligned, ///< As a vector type is, so three components take the room of four.
};

void require_numbers(const Type& type)
{
   if (!type.is_scalar_or_vector() || type.scalar == Scalar::Bool)
      fail("type %{} must be integers or floats", type.id);
}

const Type& numeric_result(Context& c)
{
   require_numbers(c.result_type());
   return c.result_type();
}

/// Vector number `in[first]` from the pointer `in[first + 1]`, as one deref.
Value vector_at(Context& c, uint32_t first, uint32_t count, unsigned bit_size, Packing packing)
{
   Builder& b = c.builder();
   const Operand& pointer = c.arg(first + 1);
   const Type& scalar = c.pointee(*pointer.type);
   require_numbers(scalar);
   if (scalar.kind != Type::Kind::Scalar || scalar.bit_size != bit_size)
      fail("%{} must point to {}-bit numbers", c.in[first + 1], bit_size);
   require_addresses(c, *pointer.type);

   const uint32_t bytes = bit_size / 8;
   const uint32_t stride = bytes * (packing == Packing::Aligned ? std::bit_ceil(count) : count);
   const Value base = deref_of(c, pointer);
   const nir::Mode mode = b[base].mode();
   const Value start =
      b.deref_ptr_as_array(base, c.index_arg(first), {b[base].type(), mode, stride});
   nir::Types& types = c.shader.types;
   const nir::TypeId element = types.scalar(scalar.base_type(), bit_size);
   if (count == 1)
      return start;
   return b.deref_cast(start, {.type = types.vector(element, count),
                               .mode = mode,
                               .align = packing == Packing::Aligned ? stride : bytes});
}

void read_load(Context& c)
{
   const Type& type = numeric_result(c);
   const Value deref = vector_at(c, 0, type.num_scalars, type.bit_size, Packing::Tight);
   c.define(c.builder().load_deref(deref));
}

void read_half_load(Context& c, Packing packing)
{
   Builder& b = c.builder();
   nir::Values values =
      b.load_deref(vector_at(c, 0, c.result_type(Scalar::Float).num_scalars, 16, packing));
   for (Value& value : values)
      value = b.unpack_half(value);
   c.define(values);
}

void store_vector(Context& c, Scalars values, Packing packing)
{
   Builder& b = c.builder();
   const Value deref = vector_at(c, 1, values.size(), b.size_of(values[0]), packing);
   require_writable(c, deref);
   b.store_deref(deref, values);
}

void read_store(Context& c)
{
   require_numbers(*c.arg(0).type);
   store_vector(c, c.scalars(c.arg(0)), Packing::Tight);
}

void read_half_store(Context& c, Packing packing)
{
   const nir::ConversionRounding rounding = c.in.num_operands() > 3
                                               ? rounding_of(c.in.as<spv::FPRoundingMode>(3))
                                               : nir::ConversionRounding::NearestEven;
   ScalarList halves;
   for (const Value value : c.arg(0, Scalar::Float, 0, 32))
      halves.push_back(nir::build_pack_half(c.builder(), value, rounding));
   store_vector(c, halves, packing);
}

/// A vector's condition is its top bit, and a scalar's is any bit.
void read_select(Context& c)
{
   Builder& b = c.builder();
   const Type& type = numeric_result(c);
   ScalarList results(c.scalars(c.arg(0, type)));
   const Scalars chosen = c.scalars(c.arg(1, type));
   const Scalars conditions = c.arg(2, Scalar::Int, type.num_scalars);
   for (uint32_t i = 0; i < results.size(); ++i) {
      const Op test = results.size() == 1 ? Op::ine : Op::ilt;
      const Value holds = b.alu(test, conditions[i], b.imm_like(conditions[i], 0));
      results[i] = b.bcsel(holds, chosen[i], results[i]);
   }
   c.define(results);
}

Value select_bits(Builder& b, Value x, Value y, Value mask)
{
   return b.ixor(x, b.iand(b.ixor(x, y), mask));
}

void read_shuffle(Context& c, uint32_t num_sources)
{
   Builder& b = c.builder();
   const Type& type = numeric_result(c);
   ScalarList sources;
   for (uint32_t i = 0; i < num_sources; ++i)
      sources.append(c.arg(i, type.scalar, 0, type.bit_size));
   ScalarList results;
   for (const Value index : c.arg(num_sources, Scalar::Int, type.num_scalars)) {
      const Value word = b.u2u(index, 32);
      results.push_back(pick(b, sources, b.iand(word, b.imm(sources.size() - 1))));
   }
   c.define(results);
}

} // namespace

bool read_opencl_vector(Context& c, Entrypoints number)
{
   switch (number) {
   case Vloadn: read_load(c); break;
   case Vstoren: read_store(c); break;
   case Vload_half:
   case Vload_halfn: read_half_load(c, Packing::Tight); break;
   case Vloada_halfn: read_half_load(c, Packing::Aligned); break;
   case Vstore_half:
   case Vstore_half_r:
   case Vstore_halfn:
   case Vstore_halfn_r: read_half_store(c, Packing::Tight); break;
   case Vstorea_halfn:
   case Vstorea_halfn_r: read_half_store(c, Packing::Aligned); break;
   case Select: read_select(c); break;
   case Bitselect: c.map(numeric_result(c).scalar, select_bits); break;
   case Shuffle: read_shuffle(c, 1); break;
   case Shuffle2: read_shuffle(c, 2); break;
   case Prefetch: break;
   default: return false;
   }
   return true;
}

} // namespace halfpipe::spirv
