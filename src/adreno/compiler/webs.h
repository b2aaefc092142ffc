// Builds the webs that coalescing asks for, and knows which of them interfere.
//
// A web is a row of *virtual registers*, which the allocator will map to consecutive real ones.
// Several values may share a virtual register. The invariant is that their live ranges do not
// overlap, so each virtual register keeps the segments in which it is occupied.
//
// To merge two webs is to lay one over the other, so that two given virtual registers coincide.
// Their neighbours then coincide too, and every such pair must keep the invariant:
//
//    web 0:    a [1,4)    b [2,4)
//    web 1:               c [4,9)    d [5,9)
//    merged:   a          b, c       d
//
// Had c been live from point 3, it would interfere with b, and the merge would be refused.

#pragma once

#include "adreno/compiler/liveness.h"

namespace halfpipe::adreno {

/// Names one virtual register.
struct Location {
   WebId web;
   int offset = 0;

   friend bool operator==(Location, Location) = default;
};

class WebBuilder {
public:
   struct VirtualRegister {
      SmallVector<Segment, 3> occupied; ///< In rising order.
      /// A sample or a store reads it, so the next value to be written here would wait for (ss).
      bool read_asynchronously = false;

      bool is_free(std::span<const Segment> segments) const;
      void occupy(std::span<const Segment> segments);
   };

   /// Whether a merge may put a second value into a register that is read asynchronously.
   enum class AsyncReads : uint8_t { Avoid, Ignore };

   /// Keeps `function.webs`, and the web and offset of each value, up to date.
   explicit WebBuilder(Function& function) : f_(function) {}

   WebId add(int length);
   int length(WebId web) const { return static_cast<int>(contents_[web].registers.size()); }
   VirtualRegister& operator[](Location at) { return contents_[at.web].registers[at.offset]; }
   const VirtualRegister& operator[](Location at) const
   {
      return contents_[at.web].registers[at.offset];
   }

   Location location_of(Value value) const { return {f_[value].web, f_[value].offset}; }
   /// Adds a value that is in no web yet. The web grows if the location lies past its end.
   void put(Value value, Location location, std::span<const Segment> segments);

   /// Whether the two webs can be merged so that `a` and `b` become one virtual register.
   bool can_merge(Location a, Location b, AsyncReads async_reads) const;
   void merge(Location a, Location b);

private:
   struct Contents {
      std::vector<VirtualRegister> registers;
      SmallVector<Value, 6> members;
   };

   bool is_fixed(WebId web) const { return f_.webs[web].fixed_base != Web::anywhere; }
   bool absorbs(WebId a, WebId b) const;
   bool may_extend(WebId large, WebId small, int shift) const;
   void grow_at_front(WebId web, int registers);

   Function& f_;
   IdVector<WebId, Contents> contents_;
};

} // namespace halfpipe::adreno
