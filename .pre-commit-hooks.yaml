- id: flinklab-check
  name: flinklab check
  description: Finds the mistakes in every Flink job of the repository, with no cluster. flinklab has to be on PATH.
  entry: flinklab check
  language: system
  pass_filenames: false
