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

Metrics/AbcSize:
  Max: 20

Metrics/BlockLength:
  Exclude:
    - "spec/**/*_spec.rb"

Metrics/ParameterLists:
  CountKeywordArgs: false

Style/Documentation:
  AllowedConstants: [CodebaseIndexFlow]
  Exclude:
    - "examples/**/*"
    - "spec/**/*"

Style/HashSyntax:
  EnforcedShorthandSyntax: either

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes
