// Random expressions over what is in scope. They have no side effects and no undefined results.

#pragma once

#include "execution/verify/random.h"
#include "execution/verify/random_shader/tree.h"

#include <optional>
#include <string_view>

namespace halfpipe::verify::random_shader {

/// What one shader may use. Each shader gets a random subset, since the features that remain then
/// meet each other more often.
struct Features {
   std::vector<Base> bases; ///< Numeric ones. Some stand twice, to be picked more often.
   unsigned mediump_percent = 0;
   unsigned max_width = 4;
   bool textures = false;
   bool subgroups = false;
   bool libraries = false; ///< Division and the built-in functions that have long expansions.
};

/// Something that can be read by name. Its text is a pattern for Expressions::expand().
struct Variable {
   std::string text;
   Type type;
   bool writable = true;
};

class Expressions {
public:
   Expressions(Random& random, const Features& features) : random_(random), features_(features) {}

   std::vector<Variable> scope;
   /// Whether whole quads are running, so that derivatives are defined.
   bool whole_quads = false;

   Type any_type();
   Type numeric_type(unsigned width);
   Node make(Type type, unsigned depth);
   Node constant(Type type);

   /// Fills the holes of `pattern` with expressions, for a result of `type`:
   ///
   /// | $T `type`   | $S its scalar | $V booleans of its width | $N some number of its width |
   /// | $F a float  | $I an int     | $U a uint                | $B a boolean                |
   /// | $2 a vec2   | $3 a vec3     | $4 a vec4                | $$ the next of `given`      |
   ///
   /// $X is an index below 8. #T and #S are the names of those types, #M is the highest shift
   /// count, and #C is a constant.
   Node expand(std::string_view pattern, Type type, unsigned depth, std::vector<Node> given = {});

   /// Swizzles `value` to the width of `type`, and keeps it within that range.
   Node convert(Node value, Type type);

private:
   Node index(unsigned depth);
   Node leaf(Type type, unsigned depth);
   Node operation(Type type, unsigned depth);
   Node comparison(Type type, unsigned depth);
   Node special(Type type, unsigned depth);
   Node resize(Node value, unsigned width);
   Type type_of_hole(char letter, Type type);

   Random& random_;
   const Features& features_;
};

} // namespace halfpipe::verify::random_shader
