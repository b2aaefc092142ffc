// glslang counts lines from the top of each unit, but diagnostics must count from the top of the
// file that the unit is a section of. It also pastes the names of included files into directives
// and messages, where a quote or a colon would be misread. So it is given a label in place of each
// name, and its messages and positions are translated back.

#pragma once

#include "compiler/glsl/glsl.h"
#include "util/error.h"

namespace halfpipe::glsl {

class Editor;

class Labels {
public:
   struct Origin {
      std::string file;
      unsigned first_line = 1;

      friend bool operator==(const Origin&, const Origin&) = default;
   };

   std::string label_for(const Origin& origin);
   std::string label_for(const Source& unit)
   {
      return label_for(Origin{unit.file, unit.first_line});
   }

   /// Null for anything but a label.
   const Origin* find(std::string_view label) const;

private:
   std::vector<Origin> origins_;
};

/// Rewrites OpString and OpLine. Lines that have no label are taken to be those of `unit`.
void translate_positions(Editor& module, const Source& unit, const Labels& labels);

/// The first error of a log. One with no position is blamed on the file of `unit`.
Error first_error(std::string_view log, const Source& unit, const Labels& labels);

} // namespace halfpipe::glsl
