- id: flinklab-check
  name: flinklab check
  description: Finds the mistakes in a Flink configuration and submit script, with no cluster. flinklab has to be on PATH, and args name the inputs.
  entry: flinklab check
  language: system
  pass_filenames: false
  files: \.(ya?ml|sh|sql)$|baseline
