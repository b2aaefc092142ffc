// Gathers the surfaces of a draw, and has the cores scan and shade them a tile at a time. A tile is
// a band of whole rows. One core does all of it, taking the surfaces in order, so each pixel sees
// its fragments in the order of the draw.

#pragma once

#include "execution/device/cores.h"
#include "execution/device/fragment_stage.h"

#include <deque>
#include <memory>

namespace halfpipe::device {

class Tiler {
public:
   Tiler(Cores& cores, const GraphicsState& state, const Framebuffer& framebuffer, const Draw& call,
         DrawCounts& counts);

   /// Keeps the part of the surface that lies in `scissor`.
   void add(const Surface& surface, const Rect& scissor);
   /// Shades and writes all that was added.
   void flush();

private:
   struct Piece {
      Surface surface;
      Scanner scanner;
   };

   /// Rows from `top` up to but without `bottom`. `top` is even.
   struct Tile {
      int32_t top;
      int32_t bottom;
      std::vector<const Piece*> pieces;
   };

   std::vector<Tile> make_tiles() const;
   void shade(const Tile& tile, FragmentStage& fragments) const;

   Cores& cores_;
   const GraphicsState& state_;
   const Framebuffer& framebuffer_;
   DrawCounts& counts_;
   QuadFilter filter_;
   std::deque<Piece> pieces_;
   uint64_t pixels_ = 0;                                ///< In the bounds of all the pieces.
   std::vector<std::unique_ptr<FragmentStage>> stages_; ///< For each core that has had a tile.
};

} // namespace halfpipe::device
