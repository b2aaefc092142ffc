#pragma once

#include <cassert>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace halfpipe {

using std::size_t;

/// A typed index into a table. The default one refers to nothing, and is false.
template <typename Tag>
struct Id {
   static constexpr uint32_t none = ~uint32_t{0};

   uint32_t index = none;

   constexpr Id() = default;
   constexpr explicit Id(uint32_t index) : index(index) {}
   constexpr explicit operator bool() const { return index != none; }
   friend constexpr bool operator==(Id, Id) = default;
   friend constexpr auto operator<=>(Id, Id) = default;
};

/// A vector that only one kind of id can index.
template <typename Key, typename T>
class IdVector {
public:
   IdVector() = default;
   explicit IdVector(size_t size, const T& initial = T()) : items_(size, initial) {}

   T& operator[](Key key) { return assert(key.index < items_.size()), items_[key.index]; }
   const T& operator[](Key key) const
   {
      return assert(key.index < items_.size()), items_[key.index];
   }

   /// Invalidates references to the other elements.
   Key add(T item)
   {
      items_.push_back(std::move(item));
      return Key(items_.size() - 1);
   }

   /// The element for `key`, growing the vector if `key` is newer than it.
   T& at_or_grow(Key key)
   {
      assert(key);
      if (key.index >= items_.size()) [[unlikely]]
         items_.resize(key.index + size_t{1} + key.index / 2);
      return items_[key.index];
   }

   bool has(Key key) const { return key.index < items_.size(); }
   uint32_t size() const { return items_.size(); }
   bool empty() const { return items_.empty(); }
   void resize(size_t size, const T& initial = T()) { items_.resize(size, initial); }
   void reserve(size_t size) { items_.reserve(size); }
   void clear() { items_.clear(); }
   auto begin() { return items_.begin(); }
   auto begin() const { return items_.begin(); }
   auto end() { return items_.end(); }
   auto end() const { return items_.end(); }

   struct Keys {
      struct Iterator {
         Key key;
         Key operator*() const { return key; }
         void operator++() { ++key.index; }
         bool operator==(const Iterator&) const = default;
      };
      uint32_t count;
      Iterator begin() const { return {Key(0)}; }
      Iterator end() const { return {Key(count)}; }
   };

   /// The ids that exist now, for a range-based loop.
   Keys keys() const { return {size()}; }

private:
   std::vector<T> items_;
};

} // namespace halfpipe
