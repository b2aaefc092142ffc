<%
def size(type):
    return type.size or "bits"

def read(type, word):
    return {
        "f": f"double {{}} = read_float({word}, {size(type)}, mode)",
        "i": f"int64_t {{}} = sign_extend({word}, {size(type)})",
        "u": f"uint64_t {{}} = {word}",
        "b": f"bool {{}} = {word}",
    }[type.base]

def write(op):
    if op.result.base != "f":
        return f"static_cast<uint64_t>({op.expression}) & bit_mask({size(op.result)})"
    exact = op.expression
    if op.conversion and op.sources[0].base in "iu":
        exact = f"integer_to_double({exact}, {size(op.result)}, {op.rounding})"
    return f"write_float({exact}, {size(op.result)}, {op.rounding}, mode)"
%>\
#include "compiler/nir/evaluate.h"

#include "compiler/nir/arithmetic.h"

namespace halfpipe::nir {

void evaluate_lanes(Op op, unsigned bits, const uint64_t* const* sources, uint64_t* results,
                    size_t lanes, FloatMode mode)
{
   switch (op) {
% for op in opcodes:
   case Op::${op.name}:
      for (size_t lane = 0; lane < lanes; ++lane) {
% for i, type in enumerate(op.sources):
         const ${read(type, f"sources[{i}][lane]").format("abcd"[i])};
% endfor
         results[lane] = ${write(op)};
      }
      break;
% endfor
   default: assert(!"not an ALU opcode");
   }
}

} // namespace halfpipe::nir
