- id: flinklab-check
  name: flinklab check
  description: Finds the mistakes in a Flink configuration and submit script, with no cluster. Name the inputs in args.
  entry: flinklab check
  language: golang
  pass_filenames: false
  files: \.(ya?ml|sh|sql)$|baseline
