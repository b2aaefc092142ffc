#pragma once

#include <cassert>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <span>
#include <type_traits>

namespace halfpipe {

/// A vector of trivially copyable elements that holds its first N without the heap.
template <typename T, unsigned N>
class SmallVector {
   static_assert(std::is_trivially_copyable_v<T>);

public:
   using value_type = T;

   SmallVector() {} // Not defaulted, so that value initialisation does not clear the storage.
   SmallVector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
   explicit SmallVector(std::span<const T> items) { append(items); }
   explicit SmallVector(size_t count, T value = {}) { resize(count, value); }
   SmallVector(const SmallVector& other) { append(other); }
   SmallVector(SmallVector&& other) noexcept { take(other); }
   ~SmallVector() { release(); }

   SmallVector& operator=(const SmallVector& other)
   {
      if (this != &other) {
         clear();
         append(other);
      }
      return *this;
   }

   SmallVector& operator=(SmallVector&& other) noexcept
   {
      if (this != &other) {
         release();
         take(other);
      }
      return *this;
   }

   T* data() { return data_; }
   const T* data() const { return data_; }
   T* begin() { return data_; }
   const T* begin() const { return data_; }
   T* end() { return data_ + size_; }
   const T* end() const { return data_ + size_; }
   uint32_t size() const { return size_; }
   bool empty() const { return size_ == 0; }

   T& operator[](size_t i) { return assert(i < size_), data_[i]; }
   const T& operator[](size_t i) const { return assert(i < size_), data_[i]; }
   T& front() { return (*this)[0]; }
   const T& front() const { return (*this)[0]; }
   T& back() { return (*this)[size_ - 1]; }
   const T& back() const { return (*this)[size_ - 1]; }

   void clear() { size_ = 0; }

   void pop_back()
   {
      assert(size_ > 0);
      --size_;
   }

   void push_back(T item)
   {
      reserve(size_ + size_t{1});
      data_[size_++] = item;
   }

   /// `items` must not lie in this vector.
   void append(std::span<const T> items)
   {
      assert(items.empty() || items.data() < begin() || items.data() >= end());
      reserve(size_ + items.size());
      for (const T& item : items)
         data_[size_++] = item;
   }

   void resize(size_t count, T value = {})
   {
      reserve(count);
      for (size_t i = size_; i < count; ++i)
         data_[i] = value;
      size_ = count;
   }

   /// Removes one element and keeps the order of the rest.
   void erase(T* position)
   {
      assert(position >= begin() && position < end());
      std::memmove(position, position + 1, (end() - position - 1) * sizeof(T));
      --size_;
   }

   /// The position of the first element equal to `item`, or size().
   uint32_t index_of(const T& item) const
   {
      uint32_t i = 0;
      while (i < size_ && !(data_[i] == item))
         ++i;
      return i;
   }

   bool contains(const T& item) const { return index_of(item) < size_; }

   void reserve(size_t count)
   {
      if (count > capacity_) [[unlikely]]
         grow(count);
   }

private:
   T* inline_data() { return reinterpret_cast<T*>(storage_); }

   [[gnu::noinline]] void grow(size_t count)
   {
      const size_t capacity = count > size_t{2} * capacity_ ? count : size_t{2} * capacity_;
      T* larger = static_cast<T*>(::operator new(capacity * sizeof(T)));
      std::memcpy(static_cast<void*>(larger), data_, size_ * sizeof(T));
      release();
      data_ = larger;
      capacity_ = capacity;
   }

   void release()
   {
      if (capacity_ > N)
         ::operator delete(data_);
   }

   void take(SmallVector& other)
   {
      size_ = other.size_;
      capacity_ = other.capacity_;
      data_ = capacity_ > N ? other.data_ : inline_data();
      if (capacity_ == N)
         std::memcpy(storage_, other.storage_, size_ * sizeof(T));
      other.data_ = other.inline_data();
      other.size_ = 0;
      other.capacity_ = N;
   }

   T* data_ = inline_data();
   uint32_t size_ = 0;
   uint32_t capacity_ = N;
   alignas(T) std::byte storage_[N * sizeof(T)];
};

} // namespace halfpipe
