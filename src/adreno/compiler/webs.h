// A web is a group in the making: a row of cells, each a future register with the gaps in which it
// is taken. Two webs can merge if the cells that would coincide are never taken at once.

#pragma once

#include "adreno/compiler/liveness.h"

namespace halfpipe::adreno {

struct Place {
   GroupId group;
   int offset = 0;

   friend bool operator==(Place, Place) = default;
};

class Webs {
public:
   struct Cell {
      SmallVector<Segment, 3> taken; ///< In rising order.
      bool read_late = false; ///< Writing it again would have to wait for a sample or a store.

      bool is_free(std::span<const Segment> segments) const;
      void take(std::span<const Segment> segments);
   };

   enum class LateReads : uint8_t { Avoid, Ignore };

   /// Keeps the groups of `function`, and its values' places in them, up to date.
   explicit Webs(Function& function) : f_(function) {}

   GroupId add(int length);
   int length(GroupId group) const { return static_cast<int>(webs_[group].cells.size()); }
   Cell& operator[](Place place) { return webs_[place.group].cells[place.offset]; }
   const Cell& operator[](Place place) const { return webs_[place.group].cells[place.offset]; }

   Place place_of(Value value) const { return {f_[value].group, f_[value].offset}; }
   /// For a value that has no place yet. The web grows to reach it.
   void put(Value value, Place place, std::span<const Segment> segments);

   /// Whether the two cells could become one.
   bool can_merge(Place a, Place b, LateReads late_reads) const;
   void merge(Place a, Place b);

private:
   struct Web {
      std::vector<Cell> cells;
      SmallVector<Value, 6> members;
   };

   bool is_fixed(GroupId group) const { return f_.groups[group].fixed_base != Group::anywhere; }
   bool absorbs(GroupId a, GroupId b) const;
   bool may_extend(GroupId large, GroupId small, int shift) const;
   void grow_at_front(GroupId group, int cells);

   Function& f_;
   IdVector<GroupId, Web> webs_;
};

} // namespace halfpipe::adreno
