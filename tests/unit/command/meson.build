unit_tests = {
  'advice': {},
  'blas_sharing': {},
  'capacity': {},
  'caveats': {},
  'checkup': {},
  'code_bounds': {},
  'comparison': {},
  'conservation': {},
  'coverage': {},
  'damage': {},
  'few_cpus': {},
  'figures': {},
  'finding_codes': {},
  'folding': {},
  'format_growth': {},
  'imbalance': {},
  'launches': {},
  'names': {},
  'noise': {},
  'phases': {},
  'recent': {},
  'relay': {},
  'roofline': {},
  'sensors': {},
  'site': {},
  'text': {},
  'tracks': {},
  'verdicts': {},
}

if has_decoder
  unit_tests += {'counter_gaps': {}}
endif
