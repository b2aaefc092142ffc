// for_each_field_pair(cpp, c, visit) calls visit(cpp_field, c_field) for each field of a C++ struct
// and its counterpart in C. For a vector it calls visit(cpp_field, c_pointer, c_count).

#pragma once

#include "halfpipe/halfpipe.h"
#include "pipeline/fields.h"

namespace halfpipe::library {

using pipeline::MaybeConst;
% for name, pairs in api.pairs.items():

template <MaybeConst<${name}> Cpp, MaybeConst<${c_name(name)}> C, typename Visit>
void for_each_field_pair(Cpp& cpp, C& c, Visit&& visit)
{
   % for pair in pairs:
   visit(cpp.${pair.cpp}, ${", ".join("c." + each for each in pair.c)});
   % endfor
}
% endfor

} // namespace halfpipe::library
