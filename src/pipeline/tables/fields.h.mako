// Walks the fields of the public API's structs, for code that must handle every one of them.

#pragma once

#include "halfpipe/compiler.h"

#include <concepts>
#include <type_traits>

namespace halfpipe::pipeline {

/// `T` is `Struct` or `const Struct`.
template <typename T, typename Struct>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Struct>;

// for_each_field(value, visit) calls visit(name, field) in the order of the header.
% for name, fields in api.structs.items():

template <MaybeConst<${name}> T, typename Visit>
void for_each_field(T& value, Visit&& visit)
{
   auto& [${", ".join(field.name + "_" for field in fields)}] = value;
   % for field in fields:
   visit("${field.name}", ${field.name}_);
   % endfor
}
% endfor

/// Whether for_each_field() takes it.
template <typename T>
concept HasFields = requires(T& value) { for_each_field(value, 0); };

// is_enumerator(value) is false for any other number that was cast to the enum.
% for name, enumerators in api.enums.items():

constexpr bool is_enumerator(${name} value)
{
   return value <= ${name}::${enumerators[-1]};
}
% endfor

// enumerator_name(value) is its name in snake case.
% for name, enumerators in api.enums.items():

constexpr const char* enumerator_name(${name} value)
{
   switch (value) {
   % for enumerator in enumerators:
   case ${name}::${enumerator}: return "${snake_case(enumerator)}";
   % endfor
   }
   return "";
}
% endfor

} // namespace halfpipe::pipeline
