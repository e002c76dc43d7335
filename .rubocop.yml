AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false
  Exclude:
    - "{pkg,target,tmp,vendor}/**/*"
    - "examples/*/tmp/**/*"
    - "fuzz/*/**/*"

Lint/EmptyClass:
  Enabled: false

# A stub has the shape of its gem, and is read but never run.
Metrics:
  Exclude:
    - "ext/flow_core/stubs/*"

Lint/UnusedMethodArgument:
  Exclude:
    - "ext/flow_core/stubs/*"

Metrics/AbcSize:
  Max: 20

Metrics/BlockLength:
  Exclude:
    - "ext/flow_core/stubs/*"
    - "spec/**/*_spec.rb"

Metrics/ParameterLists:
  CountKeywordArgs: false

Style/Documentation:
  AllowedConstants: [CodebaseIndexFlow]
  Exclude:
    - "examples/**/*"
    - "ext/flow_core/stubs/*"
    - "spec/**/*"

Style/HashSyntax:
  EnforcedShorthandSyntax: either

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes
