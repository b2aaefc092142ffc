#pragma once

#include <cstdint>

namespace halfpipe::nir {

enum class Op : uint16_t {
% for op in [*opcodes, *intrinsics]:
   ${op.name},
% endfor
};

constexpr unsigned num_alu_ops = ${len(opcodes)};
constexpr unsigned num_ops = ${len(opcodes) + len(intrinsics)};

enum class Index : uint8_t {
% for name in indices:
   ${name},
% endfor
};

constexpr unsigned num_index_kinds = ${len(indices)};

/// Calls X(name, Type) for each kind of index.
#define HALFPIPE_NIR_INDICES(X) ${" ".join(f"X({name}, {type})" for name, type in indices.items())}

} // namespace halfpipe::nir
