// SPIR-V's numbers, spelled as in Khronos's spirv.hpp11. They are generated, so that the reader
// sees the same ones whichever headers a system has.

#pragma once

namespace halfpipe::spv {

constexpr unsigned MagicNumber = ${magic_number};
constexpr unsigned OpCodeMask = 0xffff;
constexpr unsigned WordCountShift = 16;

% for enum, members in enums.items():
enum class ${enum} : unsigned {
% for name, number in members.items():
   ${name} = ${number},
% endfor
   Max = 0x7fffffff,
};

% endfor
} // namespace halfpipe::spv
