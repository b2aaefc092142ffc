// Values as bytes, to pass from a Child to its parent. The two have the same code at the same
// addresses, so this is no format: a plain struct is its bytes, even if it points to a literal.

#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace halfpipe::tools {

/// Takes plain values, and strings, vectors and tuples of what it takes.
template <typename T>
void pack(const T& value, std::string& bytes)
{
   if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([&](const auto&... parts) { (pack(parts, bytes), ...); }, value);
   } else if constexpr (std::is_trivially_copyable_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
   } else {
      pack(value.size(), bytes);
      if constexpr (sizeof(value[0]) == 1) {
         bytes.append(reinterpret_cast<const char*>(value.data()), value.size());
      } else {
         for (const auto& element : value)
            pack(element, bytes);
      }
   }
}

/// Takes from the front of `bytes` what pack() made of a value of the same type.
template <typename T>
void unpack(T& value, std::string_view& bytes)
{
   const auto take = [&](void* to, size_t size) {
      bytes.remove_prefix(bytes.copy(static_cast<char*>(to), size));
   };
   if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([&](auto&... parts) { (unpack(parts, bytes), ...); }, value);
   } else if constexpr (std::is_trivially_copyable_v<T>) {
      take(&value, sizeof value);
   } else {
      size_t size = 0;
      unpack(size, bytes);
      value.resize(size);
      if constexpr (sizeof(value[0]) == 1) {
         take(value.data(), size);
      } else {
         for (auto& element : value)
            unpack(element, bytes);
      }
   }
}

/// `members` is a tuple of references, as std::tie makes.
template <typename Members>
std::string packed(const Members& members)
{
   std::string bytes;
   pack(members, bytes);
   return bytes;
}

template <typename Members>
void unpack_into(Members members, std::string_view bytes)
{
   unpack(members, bytes);
}

} // namespace halfpipe::tools
