<%
from claims import claims_of
from language import Flags

def needs_analysis(rule):
    return any(fact.operands and fact.kind != "Holds" for fact in rule.when)
%>\
#include "compiler/nir/rules/tests/claims.h"

namespace halfpipe::nir::rules {
namespace {

% for i, typed in enumerate(rules):
const Claim claims_${i}[] = {
% for claim in claims_of(typed):
   {"${claim.variant}", R"(${claim.subject})", R"(${claim.comparison})", ${claim.constants}},
% endfor
};
% endfor

const RuleClaims all[] = {
% for i, typed in enumerate(rules):
<% rule = typed.rule %>\
   {"${rule.source}", "${rule.pattern}", Phase::${rule.phase.name},
    ${int(Flags.Reassociate in rule.needs)}, ${int(needs_analysis(rule))}, claims_${i}},
% endfor
};

} // namespace

std::span<const RuleClaims> ${output}()
{
   return all;
}

} // namespace halfpipe::nir::rules
