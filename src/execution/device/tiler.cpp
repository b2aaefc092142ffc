#include "execution/device/tiler.h"

namespace halfpipe::device {
namespace {

constexpr int32_t tile_rows = 16;
/// Fewer pixels take less time than it does to wake another core and load its constants.
constexpr uint64_t fewest_shared_pixels = 2048;

} // namespace

Tiler::Tiler(Cores& cores, const GraphicsState& state, const Framebuffer& framebuffer,
             const Draw& call, DrawCounts& counts)
   : cores_(cores), state_(state), framebuffer_(framebuffer), counts_(counts),
     filter_({0, 0, framebuffer.width, framebuffer.height},
             cores.interface().fragment_writes_memory ? std::nullopt : call.regions),
     stages_(cores.count())
{
}

void Tiler::add(const Surface& surface, const Rect& scissor)
{
   Scanner scanner(surface.shape, scissor.intersection(filter_.bounds()), framebuffer_.samples);
   if (scanner.bounds().empty())
      return;
   pixels_ += uint64_t{scanner.bounds().width} * scanner.bounds().height;
   pieces_.push_back({surface, std::move(scanner)});
}

std::vector<Tiler::Tile> Tiler::make_tiles() const
{
   const auto height = static_cast<int32_t>(framebuffer_.height);
   const int32_t rows = cores_.count() > 1 && pixels_ >= fewest_shared_pixels ? tile_rows : height;
   std::vector<Tile> tiles;
   for (int32_t top = 0; top < height; top += rows)
      tiles.push_back({top, top + rows});
   for (const Piece& piece : pieces_) {
      const Rect& bounds = piece.scanner.bounds();
      for (int64_t n = bounds.y / rows; n * rows < bounds.bottom(); ++n)
         tiles[n].pieces.push_back(&piece);
   }
   std::erase_if(tiles, [](const Tile& tile) { return tile.pieces.empty(); });
   return tiles;
}

void Tiler::shade(const Tile& tile, FragmentStage& fragments) const
{
   for (const Piece* piece : tile.pieces) {
      const Rect& bounds = piece->scanner.bounds();
      const int64_t bottom = std::min<int64_t>(bounds.bottom(), tile.bottom);
      for (int32_t y = std::max(bounds.y & ~1, tile.top); y < bottom; y += 2) {
         for (int32_t x = bounds.x & ~1; x < bounds.right(); x += 2) {
            if (!filter_.wants(x, y))
               continue;
            const QuadCoverage coverage = piece->scanner.coverage(x, y);
            if (coverage != QuadCoverage{})
               fragments.add_quad(piece->surface, x, y, coverage);
         }
      }
   }
   fragments.flush();
}

void Tiler::flush()
{
   const std::vector<Tile> tiles = make_tiles();
   cores_.share(tiles.size(), [&](unsigned core, Engine& engine, uint64_t index) {
      if (!stages_[core])
         stages_[core] =
            std::make_unique<FragmentStage>(engine, state_, framebuffer_, cores_.warnings());
      shade(tiles[index], *stages_[core]);
   });
   for (const std::unique_ptr<FragmentStage>& stage : stages_) {
      if (stage)
         stage->move_counts_to(counts_);
   }
   pieces_.clear();
   pixels_ = 0;
}

} // namespace halfpipe::device
