// What each rule claims. tables/claims.py says what the texts compute.

#pragma once

#include "compiler/nir/rules/matcher.h"

namespace halfpipe::nir::rules {

/// A rule at one choice of sizes, under one float behaviour.
struct Claim {
   /// The results of the subject.
   enum Result : uint8_t { Pattern, Replacement, Applies, KeepsFlags };

   const char* variant;
   const char* subject;
   const char* comparison;
   unsigned constants; ///< A bit for each parameter that must be one.
};

struct RuleClaims {
   const char* source;
   const char* pattern;
   Phase phase;
   bool is_real; ///< It holds for real numbers, and not for their roundings.
   bool needs_analysis;
   std::span<const Claim> claims;
};

std::span<const RuleClaims> table_claims();
std::span<const RuleClaims> wrong_claims();

} // namespace halfpipe::nir::rules
