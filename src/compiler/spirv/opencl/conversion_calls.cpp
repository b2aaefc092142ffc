// llvm-spirv 19 does not translate a conversion between integers that names a rounding mode, such
// as convert_int4_sat_rte(long4). It leaves a call to a function that nothing defines. The mode has
// no effect on integers, so the mangled name says all that matters.

#include "compiler/spirv/opencl/opencl.h"

namespace halfpipe::spirv {

bool read_conversion_call(Context& c, std::string_view name)
{
   using enum nir::BaseType;
   constexpr std::string_view prefix = "convert_";
   constexpr std::string_view unsigned_types = "htjm"; // As mangled: uchar, ushort, uint and ulong.

   const auto has = [&](std::string_view part) {
      return name.find(part) != std::string_view::npos;
   };
   if (!name.starts_with(prefix) || !has("_rt"))
      return false;
   const nir::BaseType from =
      unsigned_types.find(name.back()) != std::string_view::npos ? Uint : Int;
   const nir::BaseType to = name[prefix.size()] == 'u' ? Uint : Int;

   const Type& type = c.result_type(Scalar::Int);
   ScalarList results;
   for (const Value value : c.arg(1, Scalar::Int, type.num_scalars)) {
      results.push_back(c.builder().convert_alu_types(
         type.bit_size, value, {from, to, nir::ConversionRounding::Undefined, has("_sat")}));
   }
   c.define(results);
   return true;
}

} // namespace halfpipe::spirv
