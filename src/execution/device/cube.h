// The geometry of cube maps, from the table in Vulkan's "Cube Map Face Selection".

#pragma once

#include <array>
#include <cmath>

namespace halfpipe::device {

/// A vector in the axes of a face: across it, down it, and out through it.
struct FaceVector {
   double s;
   double t;
   double major;
};

using Direction = std::array<double, 3>;

/// Faces are +x, -x, +y, -y, +z, -z. Ties go to z, then y.
inline int face_of(const Direction& direction)
{
   const double x = std::abs(direction[0]), y = std::abs(direction[1]), z = std::abs(direction[2]);
   const int axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
   return 2 * axis + (direction[axis] < 0);
}

inline FaceVector to_face(int face, const Direction& direction)
{
   const auto [x, y, z] = direction;
   switch (face) {
   case 0: return {-z, -y, x};
   case 1: return {z, -y, -x};
   case 2: return {x, z, y};
   case 3: return {x, -z, -y};
   case 4: return {x, -y, z};
   default: return {-x, -y, -z};
   }
}

inline Direction from_face(int face, const FaceVector& vector)
{
   const auto [s, t, major] = vector;
   switch (face) {
   case 0: return {major, -t, -s};
   case 1: return {-major, -t, s};
   case 2: return {s, major, t};
   case 3: return {s, -major, -t};
   case 4: return {s, -t, major};
   default: return {-s, -t, -major};
   }
}

} // namespace halfpipe::device
